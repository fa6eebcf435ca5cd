#pragma once

#include <limits>
#include <tuple>
#include <utility>

#include "probe.hpp"

namespace cases {

namespace geometry::flat {
inline i32 area(i32 width, i32 height = 2) { return width * height; }
inline f32 area(f32 radius) { return 3 * radius * radius; }
}  // namespace geometry::flat

CASE(overloads_and_default_arguments) {
  using geometry::flat::area;
  t.equal(area(t(4)), 8);
  t.equal(area(t(4), t(5)), 20);
  t.equal(area(t(2.0F)), 12.0F);
}

class Money {
 public:
  Money() = default;
  explicit Money(i32 whole) : Money(whole, 0) {}
  Money(i32 whole, i32 cents) : cents_(100 * whole + cents) {
    if (cents_ >= 0) return;
    cents_ = 0;
  }

  i32 cents() const { return cents_; }
  Money& operator+=(const Money& other) {
    cents_ += other.cents_;
    return *this;
  }
  friend Money operator+(Money a, const Money& b) { return a += b; }
  bool operator==(const Money&) const = default;
  explicit operator bool() const { return cents_ != 0; }
  static Money dime() { return {0, 10}; }

 private:
  i32 cents_ = 7;
};

CASE(classes) {
  Money sum(t(2));
  (sum += Money(t(1), t(50))) += Money::dime();
  t.equal(sum.cents(), 360);
  t.equal((sum + Money()).cents(), 367);
  t.equal(sum != Money(t(3), 60), false);
  t.equal(bool(Money(t(-1))), false);
  std::array<Money, 20> many;
  many[t(3U)] += many[3];
  t.equal(many[3].cents() + many[19].cents(), 21);
}

struct Settings {
  i32 width = 4;
  i32 height = width * 2;
  vec2f scale{1, 2};
  bool on = true;
};

CASE(default_members_and_designated_initialisers) {
  const Settings wide{.width = t(10), .on = t(false)};
  t.equal(wide.height, 20);
  t.equal(wide.scale, {1, 2});
  t.equal(wide.on, false);
  Settings copy = wide;
  copy = t(true) ? Settings{} : wide;
  t.equal(copy.height, 8);
}

struct Named {
  i32 id;
  i32 twice() const { return 2 * id; }
};

template <class Derived>
struct Describable {
  i32 describe() const { return static_cast<const Derived&>(*this).weight + 1; }
};

struct Crate : Describable<Crate>, Named {
  i32 weight;
  Crate(i32 number, i32 kilos) : Named{number}, weight(kilos) {}
};

CASE(inheritance) {
  Crate crate(t(3), t(40));
  Named& named = crate;
  named.id += 1;
  t.equal(crate.twice(), 8);
  t.equal(crate.describe(), 41);
  t.equal(static_cast<Crate&>(named).weight, 40);
}

template <u32 N, class T>
T power(T x) {
  if constexpr (N == 0) {
    return T(1);
  } else {
    return x * power<N - 1>(x);
  }
}

template <class... T>
auto sum_of(T... x) {
  return (x + ...);
}

template <auto F>
i32 apply_twice(i32 x) {
  return F(F(x));
}

inline i32 triple(i32 x) { return 3 * x; }

CASE(templates) {
  t.equal(power<3>(t(2)), 8);
  t.equal(power<2>(t(vec2f(1.5F, 3))), {2.25F, 9});
  t.equal(sum_of(t(1), t(2), t(3)), 6);
  t.equal(apply_twice<triple>(t(2)), 18);
}

constexpr std::array<u32, 10> make_fibonacci() {
  std::array<u32, 10> table{0, 1};
  for (std::size_t i = 2; i < table.size(); ++i) table[i] = table[i - 1] + table[i - 2];
  return table;
}

inline constexpr auto fibonacci = make_fibonacci();
inline constexpr double third = 1.0 / 3.0;
inline constexpr std::array<vec2i, 2> corners{{{1, 2}, {3, 4}}};
inline constexpr f32 bounds[2] = {-std::numeric_limits<f32>::infinity(), std::numeric_limits<f32>::max()};

CASE(constants_and_tables) {
  t.equal(fibonacci[t(9U)], 34U);
  t.equal(corners[t(1U)].y, 4);
  t.equal(bounds[t(1U)], 3.40282347e38F);
  t.equal(std::isinf(bounds[t(0U)]), true);
  constexpr std::uint64_t big = 1ULL << 40;
  t.equal(t(1U) + u32(big >> 38), 5U);
  t.near(t(3.0F) * f32(third), 1);
  static constexpr i32 grid[2][2] = {{1, 2}, {3, 4}};
  t.equal(grid[t(1)][t(0)], 3);
  t.equal(t(1U) * (0x9e3779b9U * 0x85ebca6bU), 0xc10eda53U);
  t.equal(t(0) + std::numeric_limits<i32>::min(), -2147483647 - 1);
}

enum class Phase : u32 { solid, liquid = 5, gas };
enum Tiny : std::uint8_t { tiny_one = 1, tiny_top = 255 };

CASE(enums) {
  const Phase phase = t(Phase::gas);
  t.equal(u32(phase), 6U);
  t.equal(phase > Phase::liquid, true);
  t.equal(i32(t(true) ? tiny_top : tiny_one), 255);
  t.equal(i32(static_cast<Tiny>(t(257))), 1);
}

inline std::pair<i32, f32> split(f32 x) { return {i32(x), fract(x)}; }

CASE(structured_bindings) {
  const auto [whole, part] = split(t(2.5F));
  t.equal(whole, 2);
  t.equal(part, 0.5F);
  vec3i v = t(vec3i(1, 2, 3));
  auto& [x, y, z] = v;
  y = x + z;
  t.equal(v, {1, 4, 3});
  const std::array<i32, 2> ends{t(5), t(6)};
  auto [low, high] = ends;
  std::swap(low, high);
  t.equal(low - high, 1);
  std::tie(low, high) = std::tuple(t(7), t(9));
  t.equal(low * high, 63);
}

CASE(arrays) {
  std::array<i32, 3> a{t(3), t(1)};
  t.equal(a.back(), 0);
  std::array<i32, 3> b = a;
  b.fill(t(9));
  std::swap(a, b);
  t.equal(a.at(t(2U)) + b.front() + std::get<1>(b), 13);
  t.equal(a == b, false);
  t.equal(u32(std::size(a)), 3U);
  i32 plain[40] = {t(1), t(2)};
  plain[t(39)] = plain[1];
  t.equal(plain[39] + plain[20], 2);
  std::array<std::array<i32, 2>, 2> nested{};
  nested[t(1U)][t(0U)] = 5;
  t.equal(nested[1][0], 5);
}

inline i32 nth(const std::array<i32, 2>& values, std::size_t i) { return values[i]; }

CASE(widening_to_index_and_compare) {
  const std::array<i32, 2> values{t(4), t(5)};
  t.equal(nth(values, t(1U)), 5);
  t.equal(static_cast<std::size_t>(t(-1)) < values.size(), false);
  t.equal(std::int64_t{t(-1)} < std::int64_t{t(0xffffffffU)}, true);
  t.equal(std::uint64_t{t(0xffffffffU)} < (1ULL << 32), true);
}

CASE(names_that_wgsl_reserves) {
  struct Holder {
    i32 target, filter, from, type;
  };
  const Holder self{t(1), t(2), t(3), t(4)};
  const i32 active = self.target + self.filter;
  const i32 ref = self.from + self.type;
  const f32 length = weft::length(t(vec2f(3, 4)));
  const f32 vec2f = weft::length(weft::vec2f(length, 12));
  const i32 _ = active + ref;
  t.equal(_, 10);
  t.near(vec2f, 13);
}

/// A class that holds a reference is not one value in the IR.
struct Limiter {
  Limiter(const i32& given, bool is_strict) : value(given) {
    if (is_strict) most = 1;
  }
  const i32& value;
  i32 most = 100;
  i32 least = -most;
};

CASE(default_members_beside_a_reference) {
  const i32 value = t(7);
  const Limiter loose(value, t(false));
  const Limiter strict(value, t(true));
  t.equal(vec4i(loose.most, loose.least, strict.most, strict.value), {100, -100, 1, 7});
}

/// Code that was written for a layout can be called with constants that the kernel makes.
inline u32 sum_below(Constant<u32> end, Constant<bool> doubles) {
  u32 sum = 0;
  WEFT_UNROLL for (u32 i = 0; i < end; ++i) sum += doubles ? 2 * i : i;
  return sum;
}

inline Constant<u32> next_constant(u32 value) { return Constant(value + 1); }

CASE(constants_that_a_kernel_makes) {
  t.equal(sum_below(Constant(4U), Constant(true)), 12U);
  u32 end = t(5U);
  const Constant kept(end);
  end = 0;
  t.equal(sum_below(Constant(5U), Constant(t(false))) + kept + end, 15U);
  for (u32 i = 0; i < t(2U); ++i) t.equal(*next_constant(i), i + 1);
}

}  // namespace cases
