// Pointers, as a CUDA programmer uses them.
#pragma once

#include <cstring>
#include <utility>

#include "idiom.hpp"

namespace idioms {

inline float dot3(const float a[3], const float b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

inline float row_dot(const float* __restrict__ row, const float* __restrict__ x, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += row[j] * x[j];
  return sum;
}

IDIOM(array_parameters_and_rows) {
  float v[3] = {io.reals[id], 2, 3};
  const int n = int(io.keys[0] % 4 + 3);
  out.results(dot3(v, v), dot3(v, &io.reals[id]), row_dot(&io.reals[id * u32(n)], &io.reals[0], n));
}

IDIOM(pointer_arithmetic) {
  u32 a[6] = {id, 1, 2, 3, 4, 5};
  u32* const end = &a[6];
  u32* p = a + io.keys[id] % 6;
  const u32* const* indirect = &p;
  out.words(end - p, p - end, (p < end), (p >= a), p == a, *p, **indirect, 1 [a], *(2 + a), (p <=> a + 3) < 0);
  for (u32* q = a; q != end; q += 2) *q ^= q[1] + 7;
  p = a;
  *p++ += 1;
  *++p = 9;
  p[-1] *= 3;
  out.digest(a);

  // The pointer leaves its array at either end before the loop stops.
  u32 sum = 0;
  for (const u32* q = io.keys.data() + id; q < io.keys.end(); q += 300) sum = sum * 3 + *q;
  out.words(sum, io.keys.end() - &io.keys[id], io.keys.begin() - &io.keys[id] < 0, io.keys.front(), io.keys.back());
}

inline const u32* find_multiple(const u32* first, const u32* last, u32 step) {
  for (; first != last; ++first) {
    if (*first % step == 0) return first;
  }
  return nullptr;
}

inline void divide(u32 a, u32 b, u32* quotient, u32* rest = nullptr) {
  *quotient = a / b;
  if (rest != nullptr) *rest = a % b;
}

IDIOM(null_and_out_parameters) {
  const u32* found = find_multiple(&io.keys[id], &io.keys[id + 4], 5);
  out.words(found == nullptr, found ? found - io.keys.data() : -1, found && *found > 40);
  vec2u both;
  u32 alone = 0;
  divide(io.keys[id], 7, &both.x, &both.y);
  divide(id, 3, &alone);
  out.words(both.x, both.y, alone);

  const u32* previous = nullptr;
  u32 rises = 0;
  for (u32 i = 0; i < 5; ++i) {
    if (previous && *previous < io.keys[id + i]) ++rises;
    previous = &io.keys[id + i];
  }
  do {
    if (id % 2 == 0) break;
    rises += 10;
    if (id % 3 == 0) continue;  // NOLINT(bugprone-terminating-continue): that is what is tested
    rises += 100;
  } while (false);
  out.words(rises);
}

IDIOM(pointers_chosen_at_run_time) {
  static constexpr u32 primes[4] = {2, 3, 5, 7};
  u32 front[4] = {id, 1, 2, 3};
  u32 back[4] = {};
  u32* from = front;
  u32* to = back;
  for (u32 step = 0; step < io.keys[id] % 4; ++step) {
    for (int i = 0; i < 4; ++i) to[i] = from[i] + 2 * from[(i + 1) % 4];
    std::swap(from, to);
  }
  out.words(from[0], from[3], to[1], from == front);

  const u32* sources[3] = {&primes[1], io.sorted.data() + id, back};
  const u32* chosen = id % 2 == 0 ? sources[id % 3] : &io.keys[id];
  out.words(chosen[0], chosen[2], *std::max(front + 1, front + id % 4));

  // Each pointer takes its target from the one before, so the last has it only in the third round.
  u32 *first = front, *second = front, *third = front;
  for (u32 round = 0; round < 4; ++round) {
    *third += round + 1;
    third = second;
    second = first;
    first = back;
  }
  out.words(front[0], back[0]);
}

inline constexpr u32 low_table[3] = {1, 2, 3};
inline constexpr std::array<u32, 2> high_table{70, 80};
inline constexpr std::array<const u32*, 3> table_starts{low_table + 1, high_table.data(), nullptr};

IDIOM(constant_pointers) {
  static constexpr const char* names[] = {"ab", "cd"};
  const u32* start = table_starts[id % 3];
  out.words(start != nullptr ? start[1] : 0, start == &low_table[1], names[id % 2][1]);
  u32 sum = 0;
  // NOLINTNEXTLINE(modernize-loop-convert): the pointers are what is tested
  for (const auto* each = table_starts.begin(); each != table_starts.end(); ++each) sum += *each ? **each : id;
  u32 own[4] = {id, 1, 2, 3};
  WEFT_UNROLL for (const u32* item = own; item != own + 4; ++item) sum = sum * 3 + *item;
  out.words(sum);
}

struct Point {
  float x, y, z;
  float& operator[](int i) { return (&x)[i]; }
  float at(int i) const { return (&x)[i]; }
};

struct Tag {
  u32 tag;
};

struct Sample : Tag {
  u32 values[3];
  Sample* next;
};

struct Stack {
  u32 items[8] = {};
  u32* top = items;
  void push(u32 item) { *top++ = item; }
  u32 pop() { return *--top; }
  bool empty() const { return top == items; }
};

inline u32 after(const u32& first) { return (&first)[1]; }

IDIOM(pointers_into_structs) {
  Point point{1, io.reals[id], 3};
  point[int(id % 3)] += 10;
  out.results(point.x, point.y, point.at(int(io.keys[id] % 3)));

  Sample samples[3] = {};
  for (u32 i = 0; i < 3; ++i) samples[i] = {{i + id}, {i, io.keys[id + i], 4}, i > 0 ? &samples[i - 1] : nullptr};
  u32 sum = 0;
  for (Sample* sample = &samples[id % 3]; sample; sample = sample->next) {
    const Tag* base = sample;
    const u32* values = sample->values;
    sum = sum * 5 + base->tag + values[1] + static_cast<const Sample*>(base)->values[0];
  }
  const Tag* none = samples[0].next;
  out.words(sum, none == nullptr, &samples[0].values[1] < &samples[id % 3].values[0], after(samples[id % 3].values[0]));

  Stack stack;
  for (u32 i = 0; i < id % 5; ++i) stack.push(io.keys[i]);
  while (!stack.empty()) sum = sum * 3 + stack.pop();
  out.words(sum);
}

inline u32 trace(const u32 (*rows)[3], int count) {
  u32 sum = 0;
  for (int i = 0; i < count; ++i) sum += rows[i][i];
  return sum;
}

IDIOM(rows_of_arrays) {
  u32 grid[3][3];
  u32* flat = &grid[0][0];
  for (u32(*row)[3] = grid; row != grid + 3; ++row) {
    for (u32 i = 0; i < 3; ++i) (*row)[i] = io.keys[id + i] + u32(row - grid);
  }
  u32* row = grid[id % 3];
  row[1] = 77;
  out.words(trace(grid, 3), trace(grid + 1, 2), row - flat, flat[id % 9], reinterpret_cast<u32*>(grid)[7]);
}

IDIOM(memory_functions) {
  u32 a[6];
  std::memcpy(a, &io.keys[id], sizeof a);
  std::memmove(a + id % 3, a + 1, (id % 4) * sizeof(u32));
  out.digest(a);
  std::memset(a + 1, 0, 2 * sizeof(a[0]));
  std::memset(&a[4], 0xab, sizeof(u32));
  out.digest(a);
  std::array<u32, 4> bits{};
  std::memcpy(&bits, io.reals.data() + id, sizeof bits);
  out.words(bits[0], bits[3], "0123456789abcdef"[id % 16]);
}

using Halves = u32[2][64];

GROUP_IDIOM(ping_pong_scan, Halves, 64) {
  const u32 t = ctx.local_index;
  u32* from = shared[0];
  u32* to = shared[1];
  from[t] = io.keys[ctx.global_id.x];
  for (u32 distance = 1; distance < 64; distance *= 2) {
    workgroup_barrier();
    to[t] = t >= distance ? from[t] + from[t - distance] : from[t];
    std::swap(from, to);
  }
  out.words(from[t]);
}

struct Stencil {
  float now[66];
  std::array<float, 66> next;
  Atomic<u32> bins[4];
};

inline void count_in(Atomic<u32>* bins, u32 key) { (bins + key % 4)->fetch_add(1); }

GROUP_IDIOM(ping_pong_between_arrays, Stencil, 64) {
  const u32 t = ctx.local_index + 1;
  float* buffers[2] = {shared.now, shared.next.data()};
  buffers[0][t] = io.reals[ctx.global_id.x];
  count_in(shared.bins, io.keys[ctx.global_id.x]);
  for (u32 step = 0; step < 5; ++step) {
    workgroup_barrier();
    const float* centre = buffers[step & 1] + t;
    buffers[1 - (step & 1)][t] = 0.25F * (centre[-1] + 2 * centre[0] + centre[1]);
  }
  out.results(shared.next[t]);
  out.words(shared.bins[t % 4].load());
}

}  // namespace idioms
