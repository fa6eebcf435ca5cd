#pragma once

#include <weft/kernel.hpp>

namespace wide {
using namespace weft;

struct Settings {
  std::array<f32, 4> weights;
  u32 rounds;
};

struct Layout {
  Constant<bool> is_reversed;
  Uniform<Settings> settings;
  Storage<u32> words;
  Storage<vec3f> points;
  MutStorage<u32> out;  ///< It has 16 words for each of `words`.
};

/// Each gets the number of its invocation, and a function that writes one of its 16 words.
template <auto Body>
void kernel(Layout res, Invocation ctx) {
  const u32 i = ctx.global_id.x + ctx.workgroup_count.x * ctx.global_id.y;
  if (ctx.global_id.y != 0 || i >= res.words.size()) return;
  Body(res, i, [&](u32 slot, auto value) {
    const u32 at = res.is_reversed ? 16 * i + slot : slot * res.words.size() + i;
    if constexpr (std::same_as<decltype(value), f32>) {
      res.out[at] = std::isnan(value) ? 1 : std::bit_cast<u32>(value);
    } else {
      res.out[at] = u32(value);
    }
  });
}

inline constexpr auto integers = [](const Layout& res, u32 i, const auto& put) {
  const u32 a = res.words[i];
  const u32 b = res.words[(7 * i + 1) % res.words.size()];
  const auto x = i32(a);
  const auto y = i32(b);
  put(0, a * b + (a ^ ~b) - ((a & b) | 5));
  put(1, b != 0 ? a / b + a % b : 3);
  if (y != 0 && (y != -1 || a != 0x80000000)) put(2, u32(x / y) + 3 * u32(x % y));
  put(3, (a << b % 32) + (a >> b % 32) + u32(x >> b % 32));
  put(4, (a < b) + 2 * (x < y) + 4 * (a >= b) + 8 * (x <= y) + 16 * (a == b) + 32 * (x > y));
  put(5, min(a, b) ^ u32(max(x, y)));
  put(6, f32(a));
  put(7, f32(x));
  put(8, abs(x / 2));
  put(10,
      std::rotl(a, y) + std::rotr(b, 7) + u32(std::popcount(a) + 64 * std::countl_zero(a) + 4096 * std::countr_one(b)));
  put(9, all(less_than(vec2u(a, b), vec2u(b, 99))) != any(equal(vec3i(x, y, 1), vec3i(-1))));
};

inline constexpr auto floats = [](const Layout& res, u32 i, const auto& put) {
  const f32 a = i % 3 == 0 ? std::bit_cast<f32>(res.words[i]) : res.points[i].x;
  const vec3f p = res.points[i];
  const vec3f q = res.points[res.words[i] % res.points.size()];
  put(0, a * p.y + p.z);
  put(1, -std::sqrt(a) / p.y);
  put(2, std::floor(a) + 2 * std::ceil(a) + 4 * std::trunc(a) + 8 * round_even(a));
  put(3, fract(a) + saturate(a) + step(p.y, a) + sign(a));
  put(4, mix(a, p.y, p.z));
  put(5, length(p) + distance(p, q) + length(a));
  put(6, dot(normalize(p), cross(p.zxy(), q)));
  put(7, std::sin(a) + std::pow(std::abs(p.y), p.z) + std::fma(a, p.y, p.z) + fast::exp(p.z));
  put(8, a > -1 && a < 4e9F ? u32(a) : 0);
  put(9, std::abs(a) < 2e9F ? i32(a) : 0);
  put(10, (a < p.y) + 2 * (a >= p.y) + 4 * (a != p.y) + 8 * bool(a));
  put(11, min(vec2f(a, p.y), vec2f(p.z, a)).y + max(vec2f(a), vec2f(p.z)).x);
  put(13, std::round(a) + std::copysign(p.y, a) + std::fmod(a, p.z));
  put(14, reflect(p, q).y);
  put(15, std::isfinite(a) + 2 * std::signbit(a) + 4 * std::isinf(a));
  put(12, res.settings->weights[res.words[i] % 4] * inverse_sqrt(p.y));
};

inline u32 first_factor(u32 n) {
  for (u32 d = 2; d * d <= n; ++d) {
    if (n % d == 0) return d;
  }
  return n;
}

inline constexpr auto control_flow = [](const Layout& res, u32 i, const auto& put) {
  u32 sum = 0;
  u32 round = 0;
  for (u32 n = res.words[i] % 1000; round < res.settings->rounds && n > 1; ++round) {
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    if (n % 5 == 0) continue;
    switch (n % 7) {
      case 0: sum += first_factor(n); break;
      case 1:
      case 4: sum *= 3; [[fallthrough]];
      case 2: ++sum; continue;
      default:
        for (u32 k = 0; k < n % 4; ++k) {
          sum += k;
          if (sum % 11 == 10) break;
          if (sum % 53 == 52) return put(3, sum);
        }
    }
    if (sum > 5000) break;
    put(2, round);
  }
  put(0, sum);
  put(1, round);
};

/// A lane that loads what its condition forbids would read far outside the buffer.
inline constexpr auto guarded_loads = [](const Layout& res, u32 i, const auto& put) {
  const u32 at = res.words[i] / 2;
  const u32 count = res.words.size();
  put(0, at < count ? res.words[at] : 7);
  put(1, at < count && res.words[at] > 3);
  put(2, at >= count || res.words[at] > 3);
  if (i == 21) put(3, res.words[i - 21] + res.words[i + 1]);
  if (i > count) put(4, res.words[0x7000'0000]);
  put(5, i > 0 ? res.words[i - 1] : 0);
  for (u32 k = 0; k < i % 3; ++k) put(6, res.out[res.is_reversed ? 16 * i + 6 : 6 * count + i] + res.words[k]);
};

inline void ids_kernel(Layout res, Invocation ctx) {
  const vec3u size = ctx.workgroup_count * vec3u(2, 4, 6);
  res.out[ctx.global_id.x + size.x * (ctx.global_id.y + size.y * ctx.global_id.z)] =
      dot(ctx.local_id, vec3u(1, 10, 100)) + dot(ctx.workgroup_id, vec3u(1000, 10'000, 100'000)) +
      (ctx.local_index << 24);
}

inline constexpr Compute<kernel<integers>, 64> of_integers;
inline constexpr Compute<kernel<floats>, 32> of_floats;
inline constexpr Compute<kernel<control_flow>, 48> of_control_flow;
inline constexpr Compute<kernel<guarded_loads>, 8, 2> of_guarded_loads;
inline constexpr Compute<ids_kernel, 2, 4, 6> of_ids;

inline void tanh_kernel(Layout res, Invocation ctx) { res.out[0] = u32(std::tanh(res.points[ctx.global_id.x].x)); }
inline constexpr Compute<tanh_kernel, 16> of_tanh;

}  // namespace wide
