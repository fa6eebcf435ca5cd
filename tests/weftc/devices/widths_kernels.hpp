// Integers of every width and doubles: in arithmetic, in memory, and across lanes.
#pragma once

#include <weft/kernel.hpp>

namespace widths {
using namespace weft;

template <class In, class Out>
struct MapLayout {
  Storage<In> in;
  MutStorage<Out> out;
};

template <auto Function, class In, class Out = decltype(Function(In{}))>
void map_kernel(MapLayout<In, Out> res, Invocation ctx) {
  if (ctx.global_id.x < res.out.size()) res.out[ctx.global_id.x] = Function(res.in[ctx.global_id.x]);
}

/// Runs a function on each element.
template <auto Function, class In>
inline constexpr Compute<map_kernel<Function, In>, 64> each;

struct Operands {
  u64 a, b;
};

template <class T>
constexpr u64 float_bits(T value) {
  return std::bit_cast<u32>(static_cast<f32>(value));
}

/// Nothing here overflows a signed type.
template <class T>
std::array<u64, 26> arithmetic(Operands given) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto a = static_cast<T>(given.a);
  const auto b = static_cast<T>(given.b);
  const auto bits = static_cast<Unsigned>(a);
  const T divisor = b == 0 || (std::is_signed_v<T> && b == T(-1)) ? T{7} : b;
  const u32 shift = static_cast<u32>(given.b) % (8 * sizeof(T));
  Unsigned stepped = bits;
  const auto result = [](auto value) { return static_cast<u64>(static_cast<T>(value)); };
  return {result(given.a + given.b),
          result(given.a - given.b),
          result(given.a * given.b),
          result(a / divisor),
          result(a % divisor),
          result((a & b) ^ (~a | 5)),
          result(a << shift),
          result(a >> shift),
          result(a >> 3) + result(a << (8 * sizeof(T) - 2)),
          u64{a < b} | u64{a <= b} << 1 | u64{a == b} << 2 | u64{a != b} << 3 | u64{a > b} << 4 | u64{a >= 9} << 5,
          result(std::min(a, b)),
          result(std::max(a, b)),
          result(-bits),
          result(a / 2 < 1 ? -(a / 2) : a),
          static_cast<u64>(std::abs(static_cast<std::make_signed_t<T>>(a) / 2)),
          result(++stepped),
          static_cast<u64>(std::popcount(bits) + 100 * std::countl_zero(bits) + 10000 * std::countr_zero(bits)),
          static_cast<u64>(std::bit_width(bits)) + std::bit_floor(bits) + u64{std::has_single_bit(bits)},
          std::rotl(bits, static_cast<i32>(given.b % 200) - 100),
          multiply_high(given.a, given.b),
          static_cast<u64>(multiply_high(static_cast<i64>(a), static_cast<i64>(b))),
          static_cast<u64>(multiply_high(static_cast<i32>(a), static_cast<i32>(b))),
          float_bits(a),
          result(static_cast<T>(static_cast<f32>(a) * 0.75F)),
          static_cast<u64>(static_cast<i64>(static_cast<u32>(a))) ^ static_cast<u64>(static_cast<i32>(b)),
          u64{static_cast<bool>(a)}};
}

inline constexpr auto of_i8 = each<arithmetic<i8>, Operands>;
inline constexpr auto of_u8 = each<arithmetic<u8>, Operands>;
inline constexpr auto of_i16 = each<arithmetic<i16>, Operands>;
inline constexpr auto of_u16 = each<arithmetic<u16>, Operands>;
inline constexpr auto of_i64 = each<arithmetic<long long>, Operands>;
inline constexpr auto of_u64 = each<arithmetic<u64>, Operands>;

inline constexpr auto thirds = [] {
  std::array<std::pair<f64, u8>, 50> table{};
  for (u32 i = 0; i < table.size(); ++i) table[i] = {i / 3.0, static_cast<u8>(5 * i)};
  return table;
}();

inline std::array<f64, 14> with_doubles(Operands given) {
  const auto a = static_cast<f64>(static_cast<i64>(given.a));
  const auto b = static_cast<f64>(given.b);
  const f64 sum = a + b;
  f64 counter = static_cast<i16>(given.a);
  return {a,
          b,
          sum,
          (a - (sum - (sum - a))) + (b - (sum - a)),
          a * b,
          std::sqrt(b),
          static_cast<f32>(a),
          static_cast<f64>(static_cast<i64>(a * 0.375) >> 9),
          static_cast<f64>(static_cast<u64>(b * 0.875) >> 3),
          static_cast<f64>(static_cast<u32>(b * 0x1p-33)) + static_cast<i8>(a * 0x1p-57),
          std::min(a, -b),
          a < b ? std::numeric_limits<f64>::infinity() : ++counter,
          thirds[given.a % thirds.size()].first + thirds[given.b % thirds.size()].second,
          std::bit_cast<f64>(std::bit_cast<u64>(a) ^ 1) * 0.5 + 0};
}

inline constexpr auto of_doubles = each<with_doubles, Operands>;

struct Rgb {
  u8 r, g, b;
  bool operator==(const Rgb&) const = default;
};

inline Rgb rotated(Rgb colour) { return {colour.g, colour.b, static_cast<u8>(~colour.r)}; }
inline u8 grey(Rgb p) { return static_cast<u8>((77 * p.r + 150 * p.g + 29 * p.b) >> 8); }
inline i16 sample(i8 coarse) { return static_cast<i16>(coarse * 255); }

inline constexpr auto rotate_colours = each<rotated, Rgb>;
inline constexpr auto to_grey = each<grey, Rgb>;
inline constexpr auto to_samples = each<sample, i8>;

enum class Kind : i8 { none = -1, some = 100 };

struct Record {
  Kind kind;
  i16 height;
  vec3f position;
  std::array<u8, 41> name;
  i64 serial;
  char letter;
  bool operator==(const Record&) const = default;
};

struct Tallied {
  u8 mark;
  Atomic<i32> least;
  Atomic<f32> sum;
  Atomic<u64> total;
};

struct RecordLayout {
  Uniform<Record> model;
  Uniform<u8> step;
  MutStorage<Record> records;
  MutStorage<Tallied> tally;
};

inline void edit_record(RecordLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.records.size()) return;
  Record& own = res.records[i];
  if (i % 3 == 0) own = *res.model;
  own.name[i % 41] += *res.step;
  own.height = static_cast<i16>(own.height * res.model->height + res.model->name[i % 41]);
  own.serial -= own.letter;
  if (own.kind == Kind::none) own.position.y = own.height;
  Tallied& tally = res.tally[i % 2];
  if (i < 2) tally.mark = 7;
  tally.least.fetch_min(own.height);
  tally.sum += static_cast<f32>(own.name[0]);
  tally.total.fetch_max(static_cast<u64>(own.serial));
}

inline constexpr Compute<edit_record, 32> edit_records;

/// With a word for each byte, this would not fit in WebGPU's least workgroup memory.
struct ByteTile {
  std::array<u8, 6001> bytes;
  bool is_filled;
  Atomic<u32> sum;
};

inline void reverse_kernel(MapLayout<u8, u8> res, Invocation ctx, Workgroup<ByteTile> tile) {
  for (std::size_t i = ctx.local_index; i < res.in.size(); i += 64) tile->sum += tile->bytes[i] += res.in[i];
  if (ctx.local_index == 5) tile->is_filled = true;
  if (!workgroup_uniform_load(tile->is_filled)) return;
  workgroup_barrier();
  for (std::size_t i = ctx.local_index; i < res.out.size(); i += 64)
    res.out[i] = static_cast<u8>(tile->bytes[res.in.size() - 1 - i] + tile->sum);
}

inline constexpr Compute<reverse_kernel, 64> reverse_bytes;

struct ConstantLayout {
  Constant<f64> real;
  Constant<i64> whole;
  Constant<Kind> kind;
  MutStorage<f64> out;
};

inline void constant_kernel(ConstantLayout res, Invocation /*ctx*/) {
  res.out[0] = res.real;
  res.out[1] = static_cast<f64>(res.whole);
  res.out[2] = static_cast<i8>(*res.kind);
}

inline constexpr Compute<constant_kernel, 1> store_constants;

struct PrintLayout {
  Uniform<i64> whole;
  Uniform<f64> real;
};

inline void print_kernel(PrintLayout res, Invocation /*ctx*/) {
  const i64 whole = *res.whole;
  print("{} {:#x} {} {} {} {}", whole, static_cast<u64>(whole), static_cast<i8>(whole), static_cast<u16>(whole),
        static_cast<Kind>(whole), *res.real);
}

inline constexpr Compute<print_kernel, 1> print_widths;

struct LaneResults {
  u32 lane, width;
  std::array<f64, 6> values;
};

inline void lane_kernel(MapLayout<f64, LaneResults> res, Invocation ctx) {
  const f64 own = res.in[ctx.local_index];
  LaneResults& out = res.out[ctx.local_index];
  out = {ctx.subgroup_lane, ctx.subgroup_size};
  out.values[0] = subgroup_add(own);
  out.values[1] = subgroup_exclusive_add(own);
  out.values[2] = subgroup_min(own);
  out.values[3] = subgroup_max(own);
  out.values[4] = subgroup_inclusive_mul(own < 0 ? -2.0 : 0.5);
  out.values[5] = subgroup_shuffle_xor(own, 1);
}

inline constexpr Compute<lane_kernel, 128> doubles_across_lanes;

}  // namespace widths
