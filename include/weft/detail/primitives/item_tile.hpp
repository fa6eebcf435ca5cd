// The tile of scans and reductions. Each invocation scans quads of four neighbouring items in its registers, and each
// subgroup scans the quads' totals. passes.hpp says what a tile must have, and items.hpp what `Items` is.
#pragma once

#include <weft/detail/primitives/passes.hpp>

namespace weft::detail {

/// The size of a workgroup, chosen so that a value for each invocation fits in WebGPU's default 16 KiB.
template <class T>
inline constexpr u32 threads_for = std::min(256U, std::bit_floor(u32{(16 << 10) / sizeof(T)}));

template <class Items, u32 Threads>
struct ItemTile {
  using Data = Items;
  using Value = typename Items::Value;
  using Quad = std::array<Value, 4>;
  static constexpr u32 threads = Threads;
  static constexpr bool commutes = Items::commutes;
  static constexpr u32 most_rounds = std::max(1U, u32{(Threads == 1         ? 16
                                                       : sizeof(Value) == 4 ? 96
                                                                            : 32) /
                                                      sizeof(Value)});

  struct Shared {
    std::array<Value, Threads> totals;
  };

  static constexpr u32 items(u32 rounds) { return 4 * rounds * Threads; }

  static Quad load_quad(const Data& data, u32 quad, bool is_whole) {
    if (is_whole) return data.load4(quad);
    Quad quad_values;
    for (u32 k = 0; k < 4; ++k)
      quad_values[k] = 4 * quad + k < data.size() ? data.load(4 * quad + k) : data.monoid().identity();
    return quad_values;
  }

  static Value thread_total(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    const auto combine = data.monoid();
    Value total = combine.identity();
    for_each_quad<Threads>(ctx, rounds, first, data.size(), [&](u32 /*round*/, u32 quad, bool is_whole) {
      const Quad quad_values = load_quad(data, quad, is_whole);
      total = combine(total, combine(combine(quad_values[0], quad_values[1]), combine(quad_values[2], quad_values[3])));
    });
    return total;
  }

  /// Gives what `thread_total` does for a whole tile. It is slower, but takes few registers from the kernel that falls
  /// back on it.
  static Value fallback_total(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    const auto combine = data.monoid();
    Value total = combine.identity();
    WEFT_NO_UNROLL for (u32 i = ctx.local_index; i < items(rounds); i += Threads) total =
        combine(total, data.load(first + i));
    return total;
  }

  Value load(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    const auto combine = data.monoid();
    for_each_quad<Threads>(ctx, rounds, first, data.size(), [&](u32 round, u32 quad, bool is_whole) {
      values[round] = load_quad(data, quad, is_whole);
    });

    Value total = combine.identity();
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) {
      Quad& quad_values = values[round];
      for (u32 k = 1; k < 4; ++k) quad_values[k] = combine(quad_values[k - 1], quad_values[k]);
      const Scanned<Value> lanes = scan_lanes<Threads>(ctx, quad_values[3], combine.identity(), combine);
      const Value before = combine(total, lanes.before);
      for (Value& value : quad_values) value = combine(before, value);
      if (data.is_exclusive()) quad_values = {before, quad_values[0], quad_values[1], quad_values[2]};
      total = combine(total, lanes.total);
    }
    return total;
  }

  void store(const Data& data, const Invocation& ctx, u32 rounds, u32 first, Shared& /*shared*/,
             const Value& before) const {
    const auto combine = data.monoid();
    for_each_quad<Threads>(ctx, rounds, first, data.size(), [&](u32 round, u32 quad, bool is_whole) {
      Quad quad_values = values[round];
      for (Value& value : quad_values) value = combine(before, value);
      if (is_whole) return data.store4(quad, quad_values);
      for (u32 k = 0; k < 4; ++k) {
        if (4 * quad + k < data.size()) data.store(4 * quad + k, quad_values[k]);
      }
    });
  }

  std::array<Quad, most_rounds> values;
};

}  // namespace weft::detail
