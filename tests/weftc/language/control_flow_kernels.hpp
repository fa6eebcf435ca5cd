#pragma once

#include "probe.hpp"

namespace cases {

inline i32 classify(i32 x) {
  if (x < 0) return -1;
  if (const i32 half = x / 2; half > 10) {
    return 2;
  }
  return x == 0 ? 0 : 1;
}

CASE(branches) {
  t.equal(classify(t(-5)), -1);
  t.equal(classify(t(0)), 0);
  t.equal(classify(t(7)), 1);
  t.equal(classify(t(70)), 2);
  i32 calls = 0;
  const i32 chosen = t(true) ? ++calls : calls += 10;
  t.equal(chosen, 1);
  t.equal(calls, 1);
}

inline bool set_flag(i32& flag) {
  flag = 1;
  return true;
}

CASE(short_circuits) {
  t.equal(t(false) && set_flag(t.scratch[0]), false);
  t.equal(t(true) || set_flag(t.scratch[0]), true);
  t.equal(t.scratch[0], 0);
  t.equal(t(true) && set_flag(t.scratch[0]), true);
  t.equal(t.scratch[0], 1);
  const u32 beyond = t(100000U);
  t.equal(beyond < t.scratch.size() && t.scratch[beyond] == 0, false);
  t.equal((t(true) && t(false)) || (t(true) && !t(false)), true);
}

inline i32 falls_through(i32 x) {
  i32 sum = 0;
  switch (x) {
    case 0: sum += 1; [[fallthrough]];
    case 1:
    case -2: sum += 10; break;
    default: sum += 100; [[fallthrough]];
    case 3: {
      if (x == 7) break;
      sum += 1000;
    }
  }
  return sum;
}

CASE(switches) {
  t.equal(falls_through(t(0)), 11);
  t.equal(falls_through(t(-2)), 10);
  t.equal(falls_through(t(3)), 1000);
  t.equal(falls_through(t(5)), 1100);
  t.equal(falls_through(t(7)), 100);
  i32 sum = 0;
  for (i32 i = 0; i < t(6); ++i) {
    switch (i % 3) {
      case 0: continue;
      case 1: sum += i; break;
      default: break;
    }
    sum += 100;
  }
  t.equal(sum, 405);
}

/// Appends a digit for each case that runs.
inline i32 cases_run(i32 selector, bool stops_early) {
  i32 digits = 0;
  switch (selector++) {
    i32 passed;
    case 1: digits = 1; [[fallthrough]];
    case 2:
    case 3:
      passed = 2;
      digits = 10 * digits + passed;
      if (stops_early) break;
      [[fallthrough]];
    default: digits = 10 * digits + 3; [[fallthrough]];
    case 4:
      passed = 4;
      selector = 1;
      digits = 10 * digits + passed;
      [[fallthrough]];
    case 5: return 10 * digits + 5;
    case 6: digits = 6; [[fallthrough]];
    case 7: const i32 last = 7; digits = 10 * digits + last;
  }
  return digits;
}

CASE(falling_through) {
  t.equal(
      vec4i(cases_run(t(1), t(false)), cases_run(t(3), t(false)), cases_run(t(9), t(false)), cases_run(t(4), false)),
      {12345, 2345, 345, 45});
  t.equal(vec4i(cases_run(t(5), false), cases_run(t(6), false), cases_run(t(7), false), cases_run(t(1), t(true))),
          {5, 67, 7, 12});
}

CASE(loops) {
  i32 sum = 0;
  for (i32 i = 0, j = t(10); i < j; ++i, --j) sum += i * j;
  t.equal(sum, 70);
  i32 n = t(5);
  while (n-- > 0) sum += n;
  t.equal(sum, 80);
  t.equal(n, -1);
  do {
    if (++n == 1) continue;
    sum += 1;
  } while (n < t(3));
  t.equal(sum, 83);
  for (i32 i = 0;; ++i) {
    if (i % 2 == 0) continue;
    if (i > t(6)) break;
    sum += i;
  }
  t.equal(sum, 92);
  // NOLINTNEXTLINE(bugprone-infinite-loop): the condition is declared anew for each round
  for (i32 left = t(3); const i32 now = left; left = now - 1) sum += now;
  t.equal(sum, 98);
}

CASE(a_loops_body_and_step_have_temporaries_of_their_own) {
  i32 sum = 0;
  i32 steps = 0;
  for (i32 i = 0; i < t(3); ++i, sum += i > 1 ? ++steps : 10) sum += i > 0 ? ++steps : 100;
  t.equal(sum, 120);
}

CASE(locals_start_afresh_in_loops) {
  for (i32 round = 0; round < t(3); ++round) {
    u32 a{};
    a += 1;
    t.equal(a, 1U);
  }
}

CASE(range_for) {
  std::array<i32, 3> values{t(1), t(2), t(3)};
  for (i32& value : values) value *= 10;
  i32 sum = 0;
  for (const i32 value : values) sum += value;
  for (const i32 step : {t(-1), t(5)}) sum += step;
  const f32 plain[2] = {t(0.5F), t(1.5F)};
  for (const auto& value : plain) sum += i32(2 * value);
  t.equal(sum, 68);
  for (i32& word : t.scratch) word = 2;
  t.equal(t.scratch[scratch_words - 1], 2);
}

inline i32 first_square_above(i32 limit) {
  for (i32 i = 0;; ++i) {
    if (i * i > limit) return i;
  }
}

inline void find_pair(i32 product, i32& a, i32& b) {
  for (a = 2; a < 10; ++a) {
    for (b = 2; b < 10; ++b) {
      switch (a * b - product) {
        case 0: return;
        default: break;
      }
    }
  }
  a = b = -1;
}

CASE(early_returns) {
  t.equal(first_square_above(t(50)), 8);
  i32 a = 0;
  i32 b = 0;
  find_pair(t(21), a, b);
  t.equal(vec2i(a, b), {3, 7});
  find_pair(t(97), a, b);
  t.equal(vec2i(a, b), {-1, -1});
}

struct Counter {
  i32 count;
  i32 next() { return count++; }
};

inline i32 bump(i32& x) { return x += 10; }

CASE(effects_keep_their_order) {
  i32 p = t(1);
  p += bump(p);
  t.equal(p, 22);
  Counter counter{t(0)};
  t.scratch[counter.next()] = counter.next();
  t.equal(vec2i(t.scratch[0], t.scratch[1]), {0, 0});
  t.scratch[counter.next()] = counter.next();
  t.equal(t.scratch[3], 2);
  t.equal(vec3i{counter.count, counter.next(), counter.count}, {4, 4, 5});
  i32 x = t(1);
  t.equal(x << bump(x), 2048);
  std::array<i32, 2> a{t(0), t(0)};
  t.equal(a[u32(a[0])] = 1, 1);
  i32 y = 0;
  t.equal(x = y = t(3), 3);
  t.equal((x++, x * 2), 8);
  t.equal(++(++x), 6);
}

CASE(unrolling) {
  std::array<u32, 8> squares{};
  for (u32 i = 0; i < squares.size(); ++i) squares[i] = t(i) * i;
  t.equal(squares[t(7U)], 49U);
  u32 i = 0;
  u32 sum = 0;
  WEFT_UNROLL for (; i < 40; ++i) {
    if (i == t(30U)) break;
    if (i % 2 == t(0U)) continue;
    WEFT_UNROLL for (u32 j = i; j < 2; ++j) sum += 1000;
    sum += i;
  }
  t.equal(i, 30U);
  t.equal(sum, 1225U);
  // Unrolled, the branch that never runs has a constant index out of range, a zero divisor and a shift by 32.
  for (u32 k = 0; k < 9; ++k) {
    if (k < t(8U)) sum += squares[k] / (8 - k) + (t(0U) << (4 * k));
  }
  t.equal(sum, 1305U);
  WEFT_NO_UNROLL for (const u32 square : squares) sum += square;
  t.equal(sum, 1445U);
}

}  // namespace cases
