// Kernels whose TypeScript module the tests check.
#pragma once

#include <weft/kernel.hpp>

namespace layouts {
using namespace weft;

inline constexpr u32 threads = 64;
inline constexpr f32 half = 0.5F;
inline constexpr u64 huge = ~u64{0};

enum class Phase : u32 { solid, gas = 7 };

/// Its name is one of JavaScript's own.
struct Map {
  i16 small;
  u8 bytes[2];
  packed_vec3f packed;
};

struct Record {
  f32 weight;
  vec3f place;
  mat3x3f turn;
  i64 serial;
  std::array<Map, 2> maps;
};

struct Settings {
  f32 weights[3];
  i32 step;
  bool32 is_on;
};

struct Records {
  Uniform<Settings> settings;
  MutStorage<Record> records;
};

struct AdvanceLayout {
  Constant<bool> turns;
  Constant<u32> unused;
  Records own;
};

inline void advance_kernel(AdvanceLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.own.records.size()) return;
  Record& record = res.own.records[ctx.global_id.x];
  record.weight *= res.own.settings->weights[2];
  if (res.turns && res.own.settings->is_on) record.place = record.turn * record.place;
  record.serial += res.own.settings->step;
  record.maps[1].small = static_cast<i16>(-record.maps[0].bytes[1]);
  record.maps[1].packed = record.place;
}

inline constexpr Compute<advance_kernel, threads> advance;

struct SumLayout {
  Storage<u32> values;
  MutStorage<Atomic<u32>> total;
};

inline void sum_kernel(SumLayout res, Invocation ctx, Workgroup<CollectiveMemory<u32, threads>> memory) {
  const u32 sum = workgroup_reduce(ctx, *memory, ctx.global_id.x < res.values.size() ? res.values[ctx.global_id.x] : 0);
  if (ctx.local_index == 0) res.total[0].fetch_add(sum);
}

inline void subgroup_kernel(SumLayout res, Invocation /*ctx*/) { res.total[0].store(subgroup_add(1U)); }

inline void checking_kernel(SumLayout res, Invocation /*ctx*/) { WEFT_ASSERT(res.values[0] == 0); }

namespace a {
inline constexpr i32 size = -1;
inline constexpr Compute<sum_kernel, threads> sum;
}  // namespace a
namespace b {
inline constexpr i32 size = 2;
inline constexpr Compute<subgroup_kernel, threads> sum;
}  // namespace b
inline constexpr Compute<checking_kernel, 1> function;

struct BytesLayout {
  MutStorage<u8> bytes;
};

inline void bytes_kernel(BytesLayout res, Invocation /*ctx*/) { res.bytes.back() = 1; }

inline constexpr Compute<bytes_kernel, 1> mark_last;
inline constexpr Compute<bytes_kernel, 32, 32> too_wide;

struct StripeLayout {
  MutTexture2D<Rgba8> stripes;
};

inline void stripe_kernel(StripeLayout res, Invocation ctx) {
  res.stripes.store(ctx.global_id.xy(), vec4f(ctx.global_id.x));
}

inline constexpr Compute<stripe_kernel, 1> paint_stripes;

struct CornerLayout {
  PerVertex<vec2f> corners;
};

struct TintLayout {
  Constant<f32> gain;
  Texture2D<vec4f> stripes;
  Sampler sampler;
};

inline vec4f place_corner(CornerLayout res) { return {*res.corners, 0, 1}; }
inline vec4f tint(TintLayout res, vec4f position) { return *res.gain * res.stripes.sample(res.sampler, position.xy()); }

inline constexpr Render<place_corner, tint> draw_tinted;

}  // namespace layouts
