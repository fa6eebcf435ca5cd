// What the IR's types and operations are in CUDA. Most functions here have the name of their operation in ops.def.
// NVRTC takes a function with no annotation for one of the device.
#include "ir/cuda/printer.hpp"

namespace weft::ir {

const std::string_view cuda_prelude = R"cuda(
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using f32 = float; using f64 = double;

template <class To, class From> constexpr To bits_as(From from) { return __builtin_bit_cast(To, from); }
template <class T> constexpr T copied(T value) { return value; }
template <class T> constexpr bool is_float = T(0.5) != T(0);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr u32 width = 8 * sizeof(T);
template <int Bytes> struct WordOf { using Type = u32; };
template <> struct WordOf<8> { using Type = u64; };
template <class T> using Word = typename WordOf<sizeof(T)>::Type;

// A half is computed on as a float, which rounds to the same result.
struct f16 {
  u16 bits;
  f16() = default;
  template <class T> explicit f16(T x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(f32(x))); }
  operator f32() const { f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }
};
template <> constexpr bool is_float<f16> = true;

// A vector of three has a fourth component, so that it is loaded and stored in one piece.
template <class T, int N> struct alignas(sizeof(T) * N > 8 ? 16 : sizeof(T) * (N + N % 2)) vec { T at[N + N % 2]; };
template <class T, int N> struct array { T at[N]; };
using vec3u = vec<u32, 3>;

// Positions.
constexpr u32 size_x = workgroup_size[0], size_y = workgroup_size[1], size_z = workgroup_size[2];
constexpr u32 invocations = size_x * size_y * size_z;
#ifdef LEAST_BLOCKS
#define BOUNDS __launch_bounds__(invocations, LEAST_BLOCKS)
#else
#define BOUNDS __launch_bounds__(invocations)
#endif
inline vec3u thread_in_block() {
  __builtin_assume(threadIdx.x < size_x); __builtin_assume(threadIdx.y < size_y); __builtin_assume(threadIdx.z < size_z);
  return {{size_x > 1 ? threadIdx.x : 0, size_y > 1 ? threadIdx.y : 0, size_z > 1 ? threadIdx.z : 0}};
}
inline u32 thread_number() { const vec3u t = thread_in_block(); return t.at[0] + size_x * (t.at[1] + size_y * t.at[2]); }
inline vec3u thread_in_grid(vec3u g) {
  const vec3u t = thread_in_block();
  return {{g.at[0] * size_x + t.at[0], g.at[1] * size_y + t.at[1], g.at[2] * size_z + t.at[2]}};
}
inline vec3u unfolded(u32 group, vec3u count) {
  if (group < count.at[0]) return {{group}};
  const u32 row = group / count.at[0];
  return {{group % count.at[0], row % count.at[1], row / count.at[1]}};
}

// Numbers.
template <class T> T lesser(T a, T b) { return b < a ? b : a; }
template <class T> T greater(T a, T b) { return a < b ? b : a; }
template <class T> T magnitude(T x) { return x < 0 ? T(0 - Word<T>(x)) : x; }
inline f32 opaque(f32 x) { asm("" : "+f"(x)); return x; }
inline f64 opaque(f64 x) { asm("" : "+d"(x)); return x; }
inline f32 fast_sin(f32 x) { return __sinf(x); }
inline f32 fast_cos(f32 x) { return __cosf(x); }
inline f32 fast_tan(f32 x) { return __tanf(x); }
inline f32 fast_sqrt(f32 x) { asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
inline f32 fast_exp2(f32 x) { asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
inline f32 fast_log2(f32 x) { asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }
inline f32 fast_exp(f32 x) { return fast_exp2(x * 1.44269504f); }
inline f32 fast_log(f32 x) { return fast_log2(x) * 0.693147181f; }
inline f32 fast_pow(f32 x, f32 y) { return fast_exp2(y * fast_log2(x)); }

// Bits.
template <class T> Word<T> own_bits(T x) { return Word<T>(x) & ~Word<T>(0) >> (width<Word<T>> - width<T>); }
template <class T> T count_one_bits(T x) { return sizeof(T) == 8 ? __popcll(x) : __popc(own_bits(x)); }
template <class T> T count_leading_zeros(T x) { return sizeof(T) == 8 ? __clzll(x) : __clz(own_bits(x)) - (32 - width<T>); }
template <class T> T reverse_bits(T x) { return sizeof(T) == 8 ? __brevll(x) : __brev(x) >> (32 - width<T>) % 32; }
template <class T> T count_trailing_zeros(T x) { return count_leading_zeros(reverse_bits(x)); }
template <class T> T first_trailing_bit(T x) { return (sizeof(T) == 8 ? __ffsll(x) : __ffs(x)) - 1; }
template <class T> T first_leading_bit(T x) { return T(width<T> - 1) - count_leading_zeros(T(x < 0 ? ~x : x)); }
template <class T> T extract_bits(T x, u32 offset, u32 count) {
  if (offset >= width<T> || count == 0) return 0;
  const u32 above = width<T> - offset - lesser(count, width<T> - offset);
  return T(Word<T>(x) << above) >> (above + offset);
}
template <class T> T insert_bits(T x, T bits, u32 offset, u32 count) {
  if (offset >= width<T> || count == 0) return x;
  const Word<T> field = ~Word<T>(0) >> (width<Word<T>> - lesser(count, width<T>)) << offset;
  return (x & ~field) | (Word<T>(bits) << offset & field);
}

// Memory.
template <bool Aligned, class T> array<T, 4> load4(const T* from, u32 quad) {
  if constexpr (Aligned) return bits_as<array<T, 4>>(reinterpret_cast<const vec<T, 4>*>(from)[quad]);
  from += 4 * u64(quad);
  return {{from[0], from[1], from[2], from[3]}};
}
template <bool Aligned, class T> void store4(T* to, u32 quad, array<T, 4> values) {
  if constexpr (Aligned) reinterpret_cast<vec<T, 4>*>(to)[quad] = {{values.at[0], values.at[1], values.at[2], values.at[3]}};
  else for (u32 i = 0; i < 4; ++i) to[4 * u64(quad) + i] = values.at[i];
}
template <class T> T workgroup_uniform_load(const T& place) {
  __syncthreads();
  const T value = place;
  __syncthreads();
  return value;
}

// Atomics. In a buffer, `volatile` would order them for the host too, which is slower.
template <class T> Word<T>* word_at(T& place) { return reinterpret_cast<Word<T>*>(&place); }
template <bool InBuffer, class T> T atomic_load(T& place) {
  Word<T> word;
  if constexpr (!InBuffer) word = *static_cast<volatile Word<T>*>(word_at(place));
  else if constexpr (sizeof(T) == 4) asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(word) : "l"(__cvta_generic_to_global(&place)) : "memory");
  else asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(word) : "l"(__cvta_generic_to_global(&place)) : "memory");
  return bits_as<T>(word);
}
template <bool InBuffer, class T> void atomic_store(T& place, T value) {
  const auto word = bits_as<Word<T>>(value);
  if constexpr (!InBuffer) *static_cast<volatile Word<T>*>(word_at(place)) = word;
  else if constexpr (sizeof(T) == 4) asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" :: "l"(__cvta_generic_to_global(&place)), "r"(word) : "memory");
  else asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" :: "l"(__cvta_generic_to_global(&place)), "l"(word) : "memory");
}
template <class T> T atomic_exchange(T& place, T x) { return bits_as<T>(atomicExch(word_at(place), bits_as<Word<T>>(x))); }
template <class T> vec<T, 2> atomic_compare_exchange(T& place, T expected, T desired) {
  const auto old = atomicCAS(word_at(place), bits_as<Word<T>>(expected), bits_as<Word<T>>(desired));
  return {{bits_as<T>(old), T(old == bits_as<Word<T>>(expected))}};
}
template <class T> T atomic_add(T& place, T x) {
  if constexpr (is_float<T>) return atomicAdd(&place, x);
  else return atomicAdd(word_at(place), Word<T>(x));
}
template <class T> T atomic_sub(T& place, T x) {
  if constexpr (is_float<T>) return atomic_add(place, -x);
  else return atomic_add(place, T(0 - Word<T>(x)));
}
template <bool IsMin, class T> T atomic_extreme(T& place, T x) {
  if constexpr (is_float<T>) {
    Word<T> old = *static_cast<volatile Word<T>*>(word_at(place));
    const auto loses = [&](T held) {
      if (held == x) return IsMin ? old < bits_as<Word<T>>(x) : old > bits_as<Word<T>>(x);  // -0 is less than +0.
      return !(IsMin ? held < x : held > x);
    };
    while (x == x && loses(bits_as<T>(old))) {
      const Word<T> seen = atomicCAS(word_at(place), old, bits_as<Word<T>>(x));
      if (seen == old) break;
      old = seen;
    }
    return bits_as<T>(old);
  } else {
    return IsMin ? atomicMin(&place, x) : atomicMax(&place, x);
  }
}
template <class T> T atomic_min(T& place, T x) { return atomic_extreme<true>(place, x); }
template <class T> T atomic_max(T& place, T x) { return atomic_extreme<false>(place, x); }
template <class T> T atomic_and(T& place, T x) { return atomicAnd(word_at(place), Word<T>(x)); }
template <class T> T atomic_or(T& place, T x) { return atomicOr(word_at(place), Word<T>(x)); }
template <class T> T atomic_xor(T& place, T x) { return atomicXor(word_at(place), Word<T>(x)); }

// Subgroups. All lanes of a warp make each call together, but the last warp of a block may have fewer than 32.
inline u32 lane() { return thread_number() % 32; }
inline u32 lane_count() { return invocations % 32 == 0 ? 32 : lesser(32u, invocations - thread_number() / 32 * 32); }
inline u32 lanes() { return ~0u >> (32 - lane_count()); }
template <class T> T subgroup_shuffle(T x, u32 from) { return T(__shfl_sync(lanes(), +x, from)); }
template <class T> T subgroup_shuffle_xor(T x, u32 mask) { return T(__shfl_xor_sync(lanes(), +x, mask)); }
template <class T> T subgroup_shuffle_up(T x, u32 delta) { return T(__shfl_up_sync(lanes(), +x, delta < 32 ? delta : 0)); }
template <class T> T subgroup_shuffle_down(T x, u32 delta) { return T(__shfl_down_sync(lanes(), +x, delta < 32 ? delta : 0)); }
template <class T> T subgroup_broadcast(T x, u32 from) { return subgroup_shuffle(x, from); }
template <class T> T subgroup_broadcast_first(T x) { return subgroup_shuffle(x, 0); }
template <class T> T quad_broadcast(T x, u32 member) { return subgroup_shuffle(x, (lane() & ~3u) + member); }
template <class T> T quad_swap_x(T x) { return subgroup_shuffle_xor(x, 1); }
template <class T> T quad_swap_y(T x) { return subgroup_shuffle_xor(x, 2); }
template <class T> T quad_swap_diagonal(T x) { return subgroup_shuffle_xor(x, 3); }
inline bool subgroup_elect() { return lane() == 0; }
inline bool subgroup_all(bool x) { return __all_sync(lanes(), x); }
inline bool subgroup_any(bool x) { return __any_sync(lanes(), x); }
inline vec<u32, 4> subgroup_ballot(bool x) { return {{__ballot_sync(lanes(), x)}}; }

#define COMBINER(Name, of_floats, of_integers, reduce_words) struct Name { \
  template <class T> static T of(T a, T b) { if constexpr (is_float<T>) return T(of_floats); else return T(of_integers); } \
  template <class T> static T reduce(T x) { return reduce_words; } };
COMBINER(Add, a + b, Word<T>(a) + Word<T>(b), __reduce_add_sync(lanes(), x))
COMBINER(Min, lesser(a, b), lesser(a, b), __reduce_min_sync(lanes(), x))
COMBINER(Max, greater(a, b), greater(a, b), __reduce_max_sync(lanes(), x))
COMBINER(And, a, a & b, __reduce_and_sync(lanes(), Word<T>(x)))
COMBINER(Or, a, a | b, __reduce_or_sync(lanes(), Word<T>(x)))
COMBINER(Xor, a, a ^ b, __reduce_xor_sync(lanes(), Word<T>(x)))
COMBINER(Mul, a * b, Word<T>(a) * Word<T>(b), x)
template <class Combine, class T> T inclusive(T x) {
  _Pragma("unroll") for (u32 delta = 1; delta < 32; delta *= 2) {
    const T earlier = subgroup_shuffle_up(x, delta);
    if (lane() >= delta) x = Combine::of(earlier, x);
  }
  return x;
}
template <class Combine, class T> T exclusive(T x, T identity) {
  const T before = subgroup_shuffle_up(inclusive<Combine>(x), 1);
  return lane() == 0 ? identity : before;
}
template <class Combine, class T> T by_shuffles(T x) {
  if constexpr (invocations % 32 != 0) return subgroup_shuffle(inclusive<Combine>(x), lane_count() - 1);
  _Pragma("unroll") for (u32 mask = 1; mask < 32; mask *= 2) x = Combine::of(x, subgroup_shuffle_xor(x, mask));
  return x;
}
template <class Combine, class T> T reduced(T x) {
  if constexpr (__CUDA_ARCH__ >= 800 && !is_float<T> && sizeof(T) == 4) return Combine::reduce(x);
  else return by_shuffles<Combine>(x);
}
// With a NaN, or zeros of both signs, the lanes could end with different extremes.
template <class T> T agreed(T x) { return is_float<T> ? subgroup_broadcast_first(x) : x; }
template <class T> T subgroup_add(T x) { return reduced<Add>(x); }
template <class T> T subgroup_mul(T x) { return by_shuffles<Mul>(x); }
template <class T> T subgroup_min(T x) { return agreed(reduced<Min>(x)); }
template <class T> T subgroup_max(T x) { return agreed(reduced<Max>(x)); }
template <class T> T subgroup_and(T x) { return reduced<And>(x); }
template <class T> T subgroup_or(T x) { return reduced<Or>(x); }
template <class T> T subgroup_xor(T x) { return reduced<Xor>(x); }
template <class T> T subgroup_inclusive_add(T x) { return inclusive<Add>(x); }
template <class T> T subgroup_inclusive_mul(T x) { return inclusive<Mul>(x); }
template <class T> T subgroup_exclusive_mul(T x) { return exclusive<Mul>(x, T(1)); }
template <class T> T subgroup_exclusive_add(T x) {
  if constexpr (is_float<T>) return exclusive<Add>(x, T(0));
  else return T(Word<T>(inclusive<Add>(x)) - Word<T>(x));
}
)cuda";

}  // namespace weft::ir
