// The kernel whose call python_bench.py times.
#pragma once

#include <weft/kernel.hpp>

struct AddLayout {
  weft::Uniform<weft::f32> amount;
  weft::MutStorage<weft::f32> values;
};

inline void add(AddLayout res, weft::Invocation ctx) {
  if (ctx.global_id.x < res.values.size()) res.values[ctx.global_id.x] += *res.amount;
}
inline constexpr weft::Compute<add, 64> add_to;
