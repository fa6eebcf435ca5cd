#pragma once

#include <weft/kernel.hpp>

namespace sample {
using namespace weft;

struct InOut {
  Storage<u32> in;
  MutStorage<u32> out;
};

struct Counters {
  MutStorage<Atomic<u32>> counts;
};

inline void double_kernel(InOut res, Invocation ctx) {
  if (ctx.global_id.x < res.in.size()) res.out[ctx.global_id.x] = 2 * res.in[ctx.global_id.x];
}

/// Each invocation marks its own element, found from each of its ids in turn.
inline void mark_kernel(Counters res, Invocation ctx) {
  const vec3u size = ctx.workgroup_count * vec3u(2, 1, 1);
  const vec3u id = ctx.global_id;
  if (id == ctx.workgroup_id * vec3u(2, 1, 1) + ctx.local_id)
    res.counts[id.x + size.x * (id.y + size.y * id.z)].fetch_add(1);
}

struct Ids {
  MutStorage<vec4u> out;
};

inline void ids_kernel(Ids res, Invocation ctx) {
  const vec3u id = ctx.global_id;
  res.out[id.x + 8 * (id.y + 4 * id.z)] = {ctx.local_id, ctx.local_index};
}

struct Record {
  vec3f position;
  f32 mass;
  u32 id;
};

struct alignas(32) Mixed {
  packed_vec3f direction;
  bool32 on;
  std::array<vec3f, 10> path;
  mat3x2f frame;
};

struct Weights {
  std::array<f32, 10> values;
  mat2x2f turn;
};

struct Tables {
  MutStorage<Record> records;
  MutStorage<Mixed> mixed;
};

struct LayoutsLayout {
  Uniform<Weights> weights;
  Uniform<vec3f> offset;
  Tables tables;
};

inline void layouts_kernel(LayoutsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  Record record = res.tables.records[i];
  record.position += *res.offset;
  record.mass = res.weights->values[i % 10];
  res.tables.records[i] = record;
  Mixed mixed = res.tables.mixed[i];
  mixed.path[9] = mixed.direction;
  mixed.on = !mixed.on;
  mixed.frame[2] = res.weights->turn[1];
  res.tables.mixed[i] = mixed;
}

enum class Mode : u32 { sum, product };

struct ConstantsLayout {
  Constant<Mode> mode;
  Constant<u32> count;
  Constant<bool> negated;
  MutStorage<i32> out;
};

inline void constants_kernel(ConstantsLayout res, Invocation /*ctx*/) {
  i32 result = 1;
  WEFT_UNROLL for (u32 i = 2; i <= res.count; ++i) result = res.mode == Mode::sum ? result + i32(i) : result * i32(i);
  res.out[0] = res.negated ? -result : result;
}

template <class T>
struct FillLayout {
  Uniform<T> value;
  MutStorage<T> out;
};

template <class T>
void fill(FillLayout<T> res, Invocation ctx) {
  if (ctx.global_id.x < res.out.size()) res.out[ctx.global_id.x] = *res.value;
}

inline void talk_kernel(InOut res, Invocation ctx) {
  const u32 value = res.in[ctx.global_id.x];
  if (value == 1) print("{} {:.2f} {:#x} {} \"é\"", -i32(value), vec2f(value, 0.5), 255U, value > 0);
  WEFT_ASSERT(value != 2);
}

inline void subgroup_kernel(InOut res, Invocation /*ctx*/) { res.out[0] = subgroup_add(1U); }

inline void greedy_kernel(InOut res, Invocation /*ctx*/, Workgroup<std::array<u32, 5000>> memory) {
  res.out[0] = (*memory)[res.in[0]];
}

inline constexpr Compute<double_kernel, 64> doubled;
inline constexpr Compute<mark_kernel, 2> mark;
inline constexpr Compute<ids_kernel, 4, 2, 2> ids;
inline constexpr Compute<layouts_kernel, 1> layouts;
inline constexpr Compute<constants_kernel, 1> constants;
inline constexpr Compute<fill<u32>, 64> fill_words;
inline constexpr Compute<fill<f16>, 64> fill_halves;
inline constexpr Compute<talk_kernel, 1> talk;
inline constexpr Compute<subgroup_kernel, 1> needs_subgroups;
inline constexpr Compute<greedy_kernel, 1> needs_memory;
inline constexpr Compute<double_kernel, 512> needs_threads;

}  // namespace sample
