// Kernels that fail an assertion, or that `checked` must stop.
#pragma once

#include <optional>
#include <span>
#include <weft/kernel.hpp>

#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <cassert>

namespace failures {
using namespace weft;

struct Values {
  MutStorage<i32> values;
};

inline i32 positive(i32 value) noexcept {
  assert(value > 0 && "in a helper");
  return value;
}

inline void asserts_body(Values res, Invocation ctx) {
  i32& own = res.values[ctx.global_id.x];
  workgroup_barrier();
  assert(own != 13);
  own = positive(own) + 1;
}
inline constexpr Compute<asserts_body, 4> asserts;

inline void assert_outside_a_kernel() { assert(positive(1) == 2); }

#define NDEBUG
#include <cassert>  // NOLINT(readability-duplicate-include): it defines `assert` anew

inline void asserts_nothing_body(Values res, Invocation ctx) {
  assert(++res.values[ctx.global_id.x] < 0);
  res.values[ctx.global_id.x] *= 2;
}
inline constexpr Compute<asserts_nothing_body, 4> asserts_nothing;

inline void takes_value_body(Values res, Invocation /*ctx*/) {
  res.values[1] = (res.values[0] > 0 ? std::optional(5) : std::nullopt).value();
}
inline constexpr Compute<takes_value_body, 1> takes_value;

inline void misuses_body(Values res, Invocation /*ctx*/) {
  const i32 fault = res.values[0];
  i32 local[3] = {};
  i32 single = 0;
  const i32* maybe = fault == 4 ? nullptr : &single;
  const std::optional<i32> some = fault == 6 ? std::nullopt : std::optional(1);
  i32* const item = local + 1;
  res.values[1] = res.values.end()[fault == 1 ? 0 : -1] + item[fault == 2 ? 2 : 1] + maybe[fault == 3 ? 1 : 0] +
                  std::span(local, 2)[fault == 5 ? 2 : 1] + *some;
}
inline constexpr Compute<misuses_body, 1> misuses;

}  // namespace failures

#undef NDEBUG
#pragma pop_macro("NDEBUG")
#include <cassert>  // NOLINT(readability-duplicate-include): it defines `assert` anew
