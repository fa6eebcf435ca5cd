// Atomics of each type, which invocations of many workgroups contend for.
#pragma once

#include <atomic>
#include <weft/kernel.hpp>

namespace atomics {
using namespace weft;

template <class T>
struct Cell {
  Atomic<T> sum;     ///< Its results are not used.
  Atomic<T> ticket;  ///< Its results are.
  Atomic<T> least;
  Atomic<T> greatest;
  Atomic<T> last;
  Atomic<T> swapped;
};

template <class T>
struct Seen {
  T ticket;
  T last;
};

template <class T>
struct ContendLayout {
  Uniform<T> step;
  Storage<T> values;
  MutStorage<Cell<T>> cells;
  MutStorage<Seen<T>> seen;
  MutStorage<Atomic<T>> total;
};

template <class T>
void contend(ContendLayout<T> res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  const T value = res.values[i];
  Cell<T>& cell = res.cells[i % res.cells.size()];
  cell.sum += value;
  cell.sum -= *res.step;
  res.seen[i].ticket = cell.ticket.fetch_add(*res.step);
  cell.least.fetch_min(value);
  cell.greatest.fetch_max(value, std::memory_order_relaxed);
  res.seen[i].last = cell.last.exchange(value);
  T expected = cell.swapped;
  if (i % 16 == 0) {
    while (!cell.swapped.compare_exchange_weak(expected, expected + value)) {}
  }
  if (i % 3 != 0) res.total[0] += value;
}

inline constexpr Compute<contend<f32>, 64> contend_f32;
inline constexpr Compute<contend<f64>, 64> contend_f64;
inline constexpr Compute<contend<i64>, 64> contend_i64;

struct TableLayout {
  Storage<u64> keys;
  MutStorage<Atomic<u64>> table;
  MutStorage<u32> counts;
};

/// A hash table with linear probing, in which 0 marks an empty slot.
inline void insert_kernel(TableLayout res, Invocation ctx) {
  const u64 key = res.keys[ctx.global_id.x];
  for (std::size_t slot = key * 0x9e3779b97f4a7c15 >> 40;; ++slot) {
    u64 found = 0;
    if (!res.table[slot % res.table.size()].compare_exchange_strong(found, key) && found != key) continue;
    ++std::atomic_ref<u32>(res.counts[slot % res.table.size()]);
    return;
  }
}

inline constexpr Compute<insert_kernel, 256> insert_keys;

struct Node {
  vec3f force;
  u32 touches = 0;
};

struct DepositLayout {
  Storage<vec4f> particles;
  MutStorage<Atomic<f32>> masses;
  MutStorage<Atomic<u32>> counts;
  MutStorage<Node> nodes;
};

inline void deposit_kernel(DepositLayout res, Invocation ctx, Workgroup<std::array<f32, 8>> masses) {
  const vec4f particle = res.particles[ctx.global_id.x];
  const auto cell = static_cast<u32>(particle.x);
  std::atomic_ref<f32>((*masses)[cell]) += particle.w;
  res.counts[cell] += 1;
  const std::atomic_ref along(res.nodes[cell].force[ctx.global_id.x % 3]);
  along.fetch_sub(particle.y, std::memory_order_relaxed);
  std::atomic_ref<u32>(res.nodes[cell].touches) |= 1U << ctx.workgroup_id.x % 32;
  workgroup_barrier();
  if (ctx.local_index < masses->size()) res.masses[ctx.local_index].fetch_add((*masses)[ctx.local_index]);
}

inline constexpr Compute<deposit_kernel, 64> deposit;

struct SumLayout {
  Storage<f32> terms;
  MutStorage<FixedPointSum<>> sums;
};

inline void sum_kernel(SumLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.terms.size()) res.sums[ctx.global_id.x % res.sums.size()] += res.terms[ctx.global_id.x];
}

inline constexpr Compute<sum_kernel, 64> sum_in_fixed_point;

}  // namespace atomics
