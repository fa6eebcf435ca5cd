// The standard library, as a C++ programmer uses it.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <complex>
#include <functional>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>

#include "idiom.hpp"

namespace idioms {

template <std::size_t Count>
std::array<u32, Count> keys_from(Io io, u32 first) {
  std::array<u32, Count> keys{};
  std::copy_n(io.keys.begin() + first, Count, keys.begin());
  return keys;
}

inline bool is_odd(u32 key) { return key % 2 == 1; }

IDIOM(searches) {
  const Storage<u32> table = io.sorted;
  const auto [low, high] = std::equal_range(table.begin(), table.end(), id);
  out.words(std::lower_bound(table.begin(), table.end(), id) - table.begin(), high - low,
            std::upper_bound(table.begin(), table.end(), 3 * id, std::less<>()) - table.begin(),
            std::binary_search(table.begin(), table.end(), id), *std::ranges::lower_bound(table, id));
  const u32* first = &io.keys[id];
  const u32* last = first + 6;
  const auto [least, most] = std::minmax_element(first, last);
  out.words(std::min_element(first, last) - first, *std::max_element(first, last), *least, most - first);
  out.words(std::find(first, last, 7U) - first, std::find_if(first, last, is_odd) - first,
            std::count(first, last, *first), std::any_of(first, last, [&](u32 key) { return key == id; }),
            std::equal(first, first + 1, first + 2), std::is_sorted(first, first + 3),
            std::lexicographical_compare(first, last, first + 1, last));
}

IDIOM(folds) {
  const f32* x = io.reals.data() + id;
  out.results(std::accumulate(x, x + 9, 0.0F), std::reduce(x, x + 9), std::inner_product(x, x + 5, x + 5, 1.0F),
              std::transform_reduce(x, x + 5, 0.0F, std::plus<>(), [](f32 v) { return v * v; }));
  std::array<u32, 6> a{};
  std::iota(a.begin(), a.end(), id);
  std::partial_sum(a.begin(), a.end(), a.begin());
  out.digest(a);
  std::exclusive_scan(&io.keys[id], &io.keys[id + 6], a.begin(), 1U);
  out.digest(a);
  out.words(std::accumulate(a.rbegin(), a.rend(), 0U, [](u32 sum, u32 v) { return 3 * sum + v; }));
}

IDIOM(rearrangements) {
  auto a = keys_from<7>(io, id);
  std::reverse(a.begin(), a.end());
  std::rotate(a.begin(), a.begin() + id % 7, a.end());
  out.digest(a);
  std::transform(a.cbegin(), a.cend(), a.begin(), std::negate<>());
  std::copy_backward(a.begin(), a.begin() + 3, a.begin() + 5);
  std::fill_n(a.begin(), id % 3, 5U);
  out.digest(a);
  out.words(std::remove_if(a.begin(), a.end(), is_odd) - a.begin());
  out.words(a[0]);
  u32* own = &io.words[id * slots + 20];
  std::fill(own, own + 12, id);
  std::copy(std::begin(a), std::next(std::begin(a)), std::make_reverse_iterator(own + 12));
  std::merge(&io.sorted[id], &io.sorted[id + 3], &io.sorted[id / 2], &io.sorted[id / 2 + 3], own);
}

IDIOM(heaps_and_small_sorts) {
  auto a = keys_from<6>(io, id);
  std::make_heap(a.begin(), a.end());
  std::pop_heap(a.begin(), a.end());
  a.back() = id;
  std::push_heap(a.begin(), a.end());
  out.digest(a);
  std::sort(a.begin(), a.end(), std::greater<>());
  out.digest(a);
  std::stable_sort(a.begin(), a.end(), [](u32 x, u32 y) { return x % 3 < y % 3; });
  out.digest(a);
}

/// Equal keys end in the order that the host's introsort gives them.
IDIOM(long_sorts) {
  u32* own = &io.words[id * slots + 1];
  std::copy_n(&io.keys[id], slots - 1, own);
  std::sort(own, own + slots - 1, [](u32 x, u32 y) { return x / 10 < y / 10; });
}

struct Hit {
  f32 distance;
  u32 index;
  bool is_near() const { return distance < 0; }
};

IDIOM(range_algorithms) {
  std::array<Hit, 4> hits{};
  for (u32 i = 0; Hit & hit : hits) hit = {io.reals[id + i], i}, ++i;
  out.words(std::ranges::min_element(hits, {}, &Hit::distance)->index, std::ranges::count_if(hits, &Hit::is_near));
  std::ranges::sort(hits, std::ranges::greater(), &Hit::distance);
  std::array<u32, 4> order{};
  std::ranges::transform(hits, order.begin(), &Hit::index);
  std::ranges::reverse(order);
  out.digest(order);
  std::ranges::copy(std::span(io.keys).subspan(id, 3), order.begin());
  const auto [least, most] = std::ranges::minmax(order);
  out.words(least, most, std::ranges::all_of(order, is_odd), std::ranges::find(order, 3U) - order.begin(),
            std::ranges::equal(order, keys_from<4>(io, id)), std::max({id, least, 9U}, std::greater<>()),
            std::minmax({id, least, 9U}).second, std::ranges::max({id, most}));
}

IDIOM(range_views) {
  const auto a = keys_from<5>(io, id);
  out.digest(std::views::iota(id, id + 4));
  out.digest(a | std::views::reverse);
  out.digest(a | std::views::filter(is_odd) | std::views::transform([&](u32 key) { return key + id; }));
  out.digest(io.keys | std::views::drop(id) | std::views::take(3));
  out.digest(std::initializer_list<u32>{id, 4, a[0]});
}

inline f32 mean(std::span<const f32> values) {
  return std::accumulate(values.begin(), values.end(), 0.0F) / f32(values.size());
}

IDIOM(spans) {
  f32 own[4] = {1, 2, io.reals[id], 4};
  const std::span<const f32> all = io.reals;
  std::span<f32, 4> fixed(own);
  fixed[id % 4] = all.back();
  std::span<const f32> window = all.subspan(id, 8);
  while (window.size() > 1 && window.front() < 0) window = window.subspan(1);
  out.results(mean(own), mean(window), mean(id % 2 == 0 ? all.first(3) : fixed.last(2)), mean({&io.reals[id], 2}));
  out.words(window.size(), window.size_bytes(), window.data() - all.data());
  // The temporary array outlives the branch that makes it.
  out.results(mean(id % 3 == 0 ? std::span<const f32>(std::array{f32(id), 8.0F}) : window));
}

inline std::optional<u32> position_of(Storage<u32> table, u32 key) {
  for (u32 i = 0; i < 40; ++i) {
    if (table[i] == key) return i;
  }
  return std::nullopt;
}

IDIOM(optionals) {
  const std::optional<u32> found = position_of(io.keys, id);
  out.words(found.value_or(~0U), found.has_value(), found == 3U, found < position_of(io.keys, 5), found ? *found : 1);
  std::optional<Hit> nearest;
  for (u32 i = 0; i < 4; ++i) {
    const f32 distance = io.reals[id + i];
    if (distance > 0 && (!nearest || distance < nearest->distance)) nearest = Hit{distance, i};
  }
  std::optional<Hit> other = std::nullopt;
  std::swap(nearest, other);
  if (other) out.words(other.value().index);
  other.reset();
  out.words(other.has_value(), nearest.emplace(Hit{1, id}).index, std::make_optional(id).value());
}

struct Version {
  u32 release;
  std::array<i32, 2> parts;
  auto operator<=>(const Version&) const = default;
};

struct Measure {
  f32 size;
  u32 tags[2];
  auto operator<=>(const Measure&) const = default;
};

IDIOM(ties_and_orderings) {
  u32 a = io.keys[id] % 3;
  u32 b = io.keys[id + 1] % 3;
  out.words(std::tie(a, id) < std::tie(b, io.keys[id]), std::is_lt(a <=> b), (a <=> b) == std::strong_ordering::equal);
  const Version own{a, {i32(b), -1}};
  const Version fixed{1, {1, i32(id % 3) - 2}};
  out.words((own < fixed), own == fixed, own >= fixed, std::pair(a, b) > std::pair(1U, 1U));
  out.words(Measure{f32(a), {b, id}} <= Measure{1, {1, 64}}, (io.reals[id] <=> 0.0F) == std::partial_ordering::less);
  std::tie(a, b) = std::make_tuple(b + 1, a);
  std::tie(std::ignore, b) = std::pair(id, a + b);
  out.words(a, b, std::apply([](u32 x, u32 y) { return x - y; }, std::tuple(a, b)));
}

IDIOM(numeric_functions) {
  const u32 key = io.keys[id];
  const f32 x = io.reals[id];
  out.words(std::gcd(key, id), std::lcm(key, id), std::gcd(-i32(key), 36), std::midpoint(key, id),
            std::midpoint(-i32(id), 7));
  const f32 half = f32(i32(id) - 64) / 2;
  out.words(std::lround(half), llroundf(half), std::lrint(half), std::llrint(1000 * half),
            std::lround(half * 0x1p30F) >> 32);
  f32 sine = 0;
  vec2f both;
  sincosf(10 * x, &sine, &both.y);
  out.results(sine, both.y, std::lerp(1.0F, 5.0F, x), std::midpoint(x, 3.0F));
}

template <class T>
void leave(Out& out, std::initializer_list<std::complex<T>> numbers) {
  for (const std::complex<T>& z : numbers) out.results(z.real(), z.imag());
}

IDIOM(complex_arithmetic) {
  using namespace std::complex_literals;
  const std::complex<float> z(3 * io.reals[id], 2 * io.reals[id + 1]);
  std::complex<float> w = std::polar(2.0F, io.reals[id + 2]);
  leave<f32>(out, {z + w, z - w, z * w, z / w, -z, 2.0F - z, 2.0F / w, z * 0.5F + 1.0if, std::conj(z), std::pow(w, 3),
                   z * 1e30F / (w * 1e30F)});
  w *= w;
  w /= 4.0F;
  w += z;
  w.imag(w.real() - w.imag());
  out.results(std::abs(z), std::arg(z), std::norm(z), std::real(w), std::imag(w));
  out.words(z == w, z != std::conj(z), z - z == 0.0F);  // NOLINT(misc-redundant-expression)
}

IDIOM(complex_functions) {
  // Some arguments lie on the cuts along the real axis, on either side.
  const std::complex<float> z(3 * io.reals[id], id % 8 == 0 ? std::copysign(0.0F, io.reals[id + 1]) : io.reals[id + 1]);
  leave<f32>(out, {std::exp(z), std::log(z), std::sqrt(z), std::pow(z, std::complex(0.5F, 1.0F)), std::sin(z),
                   std::tanh(z), std::acos(z), std::atanh(z)});
}

/// Each of these is made from those above by a turn of the plane.
IDIOM(more_complex_functions) {
  const std::complex<float> z(3 * io.reals[id], 2 * io.reals[id + 1]);
  leave<f32>(out, {std::cos(z), std::tan(z), std::asin(z), std::atan(z), std::asinh(z), std::acosh(z), std::proj(z)});
}

IDIOM(complex_doubles) {
  const std::complex<double> z(std::complex(io.reals[id], io.reals[id + 1]));
  const std::complex<double> error =
      std::exp(std::log(z)) / std::sqrt(z * z * std::conj(z) / z) - z / std::sqrt(z * std::conj(z));
  double sine = 0;
  double cosine = 0;
  sincos(z.real(), &sine, &cosine);
  leave<double>(out, {z * z, error * 1e9, {sine, cosine}});
  out.words(std::lround(z.real() * 1e9));
}

IDIOM(mandelbrot) {
  const std::complex<float> c(f32(id % 16) / 8 - 1.5F, f32(id >> 4) / 8);
  std::complex<float> z = 0;
  u32 n = 0;
  while (n < 12 && std::norm(z) < 4) z = z * z + c, ++n;
  out.words(n);
}

struct Signal {
  MutStorage<std::complex<float>> samples;
};

inline void twiddle_body(Signal res, Invocation ctx) {
  res.samples[ctx.global_id.x] *= std::polar(1.0F, 0.1F * f32(ctx.global_id.x));
}
inline constexpr Compute<twiddle_body, 64> twiddle;

}  // namespace idioms
