// A case states what it expects beside the code, and records both sides of each check. language_test.cpp judges the
// records on Weft's devices, and tests/dawn/run_cases.mjs on Dawn.
#pragma once

#include <weft/kernel.hpp>

namespace cases {
using namespace weft;

struct Check {
  u32 line;
  u32 actual;
  u32 expected;
  f32 tolerance;  ///< Relative, or absolute below 1. With 0 the two sides are compared as bits.
};

struct Tally {
  Atomic<u32> checks;
  Atomic<u32> finished;
};

inline constexpr u32 scratch_words = 256;

struct Probe {
  Storage<u32> zero;
  MutStorage<Tally> tally;
  MutStorage<Check> checks;
  MutStorage<i32> scratch;  ///< Zeroed, for the case's own use.

  /// `value`, in a way that no compiler can know.
  template <class T>
  T operator()(T value) const {
    if constexpr (std::same_as<T, bool>) {
      return value != (zero[0] != 0);
    } else if constexpr (AnyInteger<T> || (std::is_enum_v<T> && sizeof(T) != 4)) {
      return static_cast<T>(static_cast<u64>(value) ^ zero[0] * u64{0x100000001});
    } else if constexpr (Number<T> || std::is_enum_v<T>) {
      return std::bit_cast<T>(std::bit_cast<u32>(value) ^ zero[0]);
    } else {
      return detail::map([this](auto component) { return (*this)(component); }, value);
    }
  }

  template <class T>
  void near(T actual, std::type_identity_t<T> expected, f32 tolerance = 1e-5F, u32 line = __builtin_LINE()) const {
    if constexpr (detail::component_count<T> > 1) {
      for (int i = 0; i < detail::component_count<T>; ++i) near(actual[i], expected[i], tolerance, line);
    } else if constexpr (AnyInteger<T> && sizeof(T) == 8) {
      near(vec2u(actual, actual >> 32), vec2u(expected, expected >> 32), 0, line);
    } else if constexpr (std::same_as<T, f32>) {
      checks[tally[0].checks.fetch_add(1)] = {line, std::bit_cast<u32>(actual), std::bit_cast<u32>(expected),
                                              tolerance};
    } else {
      checks[tally[0].checks.fetch_add(1)] = {line, static_cast<u32>(actual), static_cast<u32>(expected), 0};
    }
  }

  template <class T>
  void equal(T actual, std::type_identity_t<T> expected, u32 line = __builtin_LINE()) const {
    near(actual, expected, 0, line);
  }
};

template <auto Body>
void run_alone(Probe t, Invocation /*ctx*/) {
  Body(t);
  t.tally[0].finished.fetch_add(1);
}

template <auto Body, class Shared>
void run_together(Probe t, Invocation ctx, Workgroup<Shared> shared) {
  Body(t, ctx, *shared);
  t.tally[0].finished.fetch_add(1);
}

}  // namespace cases

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types

/// Runs as one invocation.
#define CASE(name)                                          \
  inline void name##_case(const Probe& t);                  \
  inline constexpr Compute<run_alone<name##_case>, 1> name; \
  inline void name##_case(const Probe& t)

/// Runs as one workgroup of 64.
#define GROUP_CASE(name, Shared)                                                  \
  inline void name##_case(const Probe& t, const Invocation& ctx, Shared& shared); \
  inline constexpr Compute<run_together<name##_case, Shared>, 64> name;           \
  inline void name##_case(const Probe& t, [[maybe_unused]] const Invocation& ctx, [[maybe_unused]] Shared& shared)

// NOLINTEND(bugprone-macro-parentheses)
