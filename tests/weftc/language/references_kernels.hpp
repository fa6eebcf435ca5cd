#pragma once

#include "probe.hpp"

namespace cases {

struct Pair {
  i32 first;
  i32 second;
};

inline void set_to(i32& place, i32 value) { place = value; }

CASE(references_as_parameters) {
  Pair pair{};
  std::array<Pair, 3> pairs{};
  vec3i v;
  set_to(pair.second, t(1));
  set_to(pairs[t(2U)].first, t(2));
  set_to(t.scratch[t(7U)], t(3));
  set_to(v[t(1)], t(4));
  t.equal(vec4i(pair.second, pairs[2].first, t.scratch[7], v.y), {1, 2, 3, 4});
}

inline i32 add_through_both(i32& a, const i32& b) {
  a += 1;
  return a + b;
}

CASE(references_may_alias) {
  i32 x = t(5);
  t.equal(add_through_both(x, x), 12);
}

CASE(references_keep_their_object) {
  std::array<i32, 3> values{};
  u32 i = t(0U);
  i32& held = values[i];
  ++i;
  held = 5;
  t.equal(vec2i(values[0], values[i]), {5, 0});
  i32 a = t(1);
  const i32 b = t(0);
  const i32& larger = std::max(a, b);
  a = -7;
  t.equal(larger, -7);
}

inline i32& smaller_of(Pair& pair, MutStorage<i32> overflow, u32 slot) {
  if (pair.first == pair.second) return overflow[slot + 1];
  return pair.first < pair.second ? pair.first : pair.second;
}

CASE(references_as_results) {
  Pair pair{t(3), t(2)};
  smaller_of(pair, t.scratch, 4) += 1;
  t.equal(pair.second, 3);
  i32& spilled = smaller_of(pair, t.scratch, t(4U));
  spilled = 9;
  t.equal(t.scratch[5], 9);
  Pair other{};
  (t(false) ? pair : other).second = 8;
  t.equal(other.second, 8);
  const i32 hundred = 100;
  const i32& mixed = t(true) ? std::max(pair.first, hundred) : pair.second;
  t.equal(mixed, 100);
}

/// A struct that holds a binding and a reference.
struct Stack {
  MutStorage<i32> items;
  u32& pushes;
  u32 size = 0;

  void push(i32 value) {
    items[size++] = value;
    ++pushes;
  }
  i32 pop() { return items[--size]; }
};

inline i32 total(Storage<i32> values, u32 count) {
  i32 sum = 0;
  for (u32 i = 0; i < count; ++i) sum += values[i];
  return sum;
}

CASE(bindings_in_helpers_and_structs) {
  u32 pushes = 0;
  Stack stack{t.scratch, pushes};
  for (i32 i = 1; i <= t(4); ++i) stack.push(i);
  Stack copy = stack;
  t.equal(copy.pop(), 4);
  copy.push(10);
  t.equal(vec3u(pushes, stack.size, copy.size), {5, 4, 4});
  t.equal(total(t.scratch, stack.size), 16);
}

template <class F>
void repeat(i32 times, F&& action) {
  for (i32 i = 0; i < times; ++i) action(i);
}

inline auto adder(i32 amount) {
  return [amount](auto x) { return x + amount; };
}

struct Scaler {
  i32 factor;
  i32 scaled_sum(i32 n) const {
    i32 sum = 0;
    repeat(n, [&, this](i32 i) { sum += factor * i; });
    return sum;
  }
};

CASE(lambdas) {
  i32 x = t(1);
  const auto by_value = [x] { return x; };
  const auto by_reference = [&x] { return x; };
  x = 2;
  t.equal(vec2i(by_value(), by_reference()), {1, 2});
  auto counter = [count = t(10)]() mutable { return count++; };
  counter();
  auto copy = counter;
  counter();
  t.equal(copy(), 11);
  t.equal(adder(t(5))(t(vec2i(1, 2))), {6, 7});
  t.equal(Scaler{t(3)}.scaled_sum(t(4)), 18);
  t.equal([](i32 a) { return [&] { return a * a; }(); }(t(9)), 81);
}

inline i32 call_by_value(auto function) { return function(3); }

CASE(constant_and_nested_closures) {
  const auto square = [](i32 x) { return x * x; };
  const auto outer = [=](i32 x) { return square(x) + 1; };
  t.equal(call_by_value(outer), 10);
  const vec2i step(0, -9);
  const auto scaled = [=](i32 x) { return step * x; };
  t.equal(scaled(t(2)), {0, -18});
}

template <class Derived>
struct Writes {
  void write_three() { static_cast<Derived&>(*this).put(3); }
  static i32 unrelated() { return 4; }
};

struct Writer : Writes<Writer> {
  MutStorage<i32> out;
  void put(i32 value) const { out[0] = value; }
};

struct SelfReferring {
  i32 value;
  i32& alias;
  explicit SelfReferring(i32 start) : value(start), alias(value) {}
};

struct Inheriting : SelfReferring {
  using SelfReferring::SelfReferring;
};

CASE(bundles_keep_their_identity) {
  Writer writer{{}, t.scratch};
  writer.write_three();
  t.equal(t.scratch[0], 3);
  i32 calls = 0;
  t.equal((++calls, writer).unrelated(), 4);
  t.equal(calls, 1);
  SelfReferring chosen = t(false) ? SelfReferring(1) : SelfReferring(2);
  chosen.alias = 9;
  t.equal(chosen.value, 9);
  t.equal(Inheriting(t(6)).alias, 6);
  t.equal([](std::initializer_list<i32> list) { return i32(list.size()); }({t(10), 20, 30}), 3);
}

CASE(quads) {
  t.scratch.store4(t(2U), {1, 2, 3, t(4)});
  t.scratch[t(9U)] = 20;
  const auto [a, b, c, d] = t.scratch.load4(t(2U));
  t.equal(vec4i(a, b, c, d), {1, 20, 3, 4});
  t.equal(t.scratch[11], 4);
}

}  // namespace cases
