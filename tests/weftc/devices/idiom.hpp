// What the kernels of idioms_test.cpp share. Each leaves numbers that must equal those of the host's compiler.
#pragma once

#include <weft/kernel.hpp>

namespace idioms {
using namespace weft;

inline constexpr u32 threads = 128;
inline constexpr u32 slots = 48;  ///< How many words and results each invocation may leave.
inline constexpr u32 inputs = 1024;

struct Io {
  Storage<u32> keys;    ///< They are below 100.
  Storage<u32> sorted;  ///< They rise, and some repeat.
  Storage<f32> reals;   ///< They lie between -1 and 1.
  MutStorage<u32> words;
  MutStorage<f32> results;
};

/// Writes to an invocation's own slots. Words must be equal on all devices, and results close.
class Out {
 public:
  Out(Io io, u32 thread) : word_(&io.words[thread * slots]), result_(io.results.data() + thread * slots) {}

  template <class... Values>
  void words(Values... values) {
    ((*word_++ = static_cast<u32>(values)), ...);  // NOLINT(bugprone-signed-char-misuse): the sign is tested
  }

  template <class... Values>
  void results(Values... values) {
    ((*result_++ = static_cast<f32>(values)), ...);
  }

  /// Leaves one word that depends on each item and on their order.
  template <class Range>
  void digest(Range&& items) {
    u32 sum = 0;
    for (auto&& item : items) sum = sum * 31 + static_cast<u32>(item);
    words(sum);
  }

 private:
  u32* word_;
  f32* result_;
};

template <auto Body>
void run_alone(Io io, Invocation ctx) {
  Out out(io, ctx.global_id.x);
  Body(io, ctx.global_id.x, out);
}

template <auto Body, class Shared>
void run_together(Io io, Invocation ctx, Workgroup<Shared> shared) {
  Out out(io, ctx.workgroup_id.x * 64 + ctx.local_index);
  Body(io, ctx, *shared, out);
}

}  // namespace idioms

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define IDIOM(name)                                          \
  inline void name##_body(Io io, u32 id, Out& out);          \
  inline constexpr Compute<run_alone<name##_body>, 64> name; \
  inline void name##_body([[maybe_unused]] Io io, [[maybe_unused]] u32 id, [[maybe_unused]] Out& out)

/// The arguments after the memory's type give the shape of a workgroup of 64.
#define GROUP_IDIOM(name, Shared, ...)                                             \
  inline void name##_body(Io io, const Invocation& ctx, Shared& shared, Out& out); \
  inline constexpr Compute<run_together<name##_body, Shared>, __VA_ARGS__> name;   \
  inline void name##_body(Io io, const Invocation& ctx, [[maybe_unused]] Shared& shared, [[maybe_unused]] Out& out)
// NOLINTEND(bugprone-macro-parentheses)
