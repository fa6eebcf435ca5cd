// What an `ItemTile` reads and writes, for plain scans and reductions and for segmented ones. A segmented scan is a
// plain scan of pairs of a value and its head flags (Blelloch, "Prefix Sums and Their Applications", 1990).
#pragma once

#include <weft/detail/primitives/monoid.hpp>
#include <weft/detail/primitives/passes.hpp>
#include <weft/detail/primitives/segment_table.hpp>

namespace weft::detail {

enum class Results : u32 {
  inclusive,
  exclusive,
  segment_totals,   ///< The output has one total for each segment.
  segment_lengths,  ///< The output has each segment's number of items.
};

template <class Monoid>
struct PlainItems {
  using Value = typename Monoid::Value;
  using Stored = typename Monoid::Stored;
  static constexpr bool commutes = Monoid::commutes;
  /// Values of 64 bits are bound as words, so that they are loaded and stored 16 bytes at a time.
  static constexpr bool is_wide = !std::same_as<Stored, Value>;

  Monoid combine;
  Constant<Results> results;
  Constant<Widening> widening;
  Constant<bool> in_place;  ///< If it is set, `out` is read in place of `in`.
  Storage<u32> length;
  Storage<Stored> in;
  MutStorage<Stored> out;
  Constant<bool> wants_total;
  MutStorage<Value> total;

  Monoid monoid() const { return combine; }
  u32 size() const { return length.size(); }
  bool is_exclusive() const { return results == Results::exclusive; }
  Stored read(u32 i) const { return in_place ? out[i] : in[i]; }
  std::array<Stored, 4> read4(u32 quad) const { return in_place ? out.load4(quad) : in.load4(quad); }

  Value load(u32 i) const {
    if constexpr (is_wide) {
      return widening == Widening::none ? Value(read(2 * i), read(2 * i + 1)) : Monoid::widened(widening, in[i]);
    } else {
      return read(i);
    }
  }

  std::array<Value, 4> load4(u32 quad) const {
    if constexpr (is_wide) {
      const std::array<u32, 4> a = read4(widening == Widening::none ? 2 * quad : quad);
      if (widening != Widening::none) {
        return {Monoid::widened(widening, a[0]), Monoid::widened(widening, a[1]), Monoid::widened(widening, a[2]),
                Monoid::widened(widening, a[3])};
      }
      const std::array<u32, 4> b = read4(2 * quad + 1);
      return {Value(a[0], a[1]), Value(a[2], a[3]), Value(b[0], b[1]), Value(b[2], b[3])};
    } else {
      return read4(quad);
    }
  }

  void store(u32 i, const Value& value) const {
    if constexpr (is_wide) {
      out[2 * i] = value.x;
      out[2 * i + 1] = value.y;
    } else {
      out[i] = value;
    }
  }

  void store4(u32 quad, const std::array<Value, 4>& values) const {
    if constexpr (is_wide) {
      out.store4(2 * quad, {values[0].x, values[0].y, values[1].x, values[1].y});
      out.store4(2 * quad + 1, {values[2].x, values[2].y, values[3].x, values[3].y});
    } else {
      out.store4(quad, values);
    }
  }

  void write_total(const Value& value) const {
    if (wants_total) total[0] = value;
  }
};

/// Sums up a range of items: `heads` segments start in it, and `value` combines the items since the last of those.
template <class T>
struct SegmentedValue {
  T value;
  u32 heads;
};

template <class Monoid>
struct SegmentedMonoid {
  using Value = SegmentedValue<typename Monoid::Value>;

  Monoid inner;

  Value identity() const { return {inner.identity(), 0}; }
  Value operator()(const Value& a, const Value& b) const {
    return {b.heads != 0 ? b.value : inner(a.value, b.value), a.heads + b.heads};
  }
};

template <class Monoid>
struct SegmentedItems {
  using Item = typename Monoid::Value;
  using Value = SegmentedValue<Item>;
  static constexpr bool commutes = false;

  PlainItems<Monoid> plain;  ///< It writes no total.
  Constant<u32> key_words;   ///< The words of a key, or 0 if `keys` are flags that mark the heads.
  Storage<u32> keys;
  MutStorage<u32> segment_keys;
  MutStorage<u32> segment_count;
  SegmentTable table;  ///< If it is given, it takes the place of the keys.

  SegmentedMonoid<Monoid> monoid() const { return {plain.combine}; }
  u32 size() const { return plain.size(); }
  bool is_exclusive() const { return plain.is_exclusive(); }
  bool writes_segments() const { return plain.results >= Results::segment_totals; }

  bool is_head(u32 i) const {
    if (i == 0) return true;
    if (key_words == 0) return keys[i] != 0;
    bool differs = false;
    WEFT_UNROLL for (u32 word = 0; word < key_words; ++word) differs =
        differs || keys[i * key_words + word] != keys[(i - 1) * key_words + word];
    return differs;
  }

  Value load_by_keys(u32 i) const {
    const u32 heads = is_head(i) ? 1 : 0;
    if constexpr (std::same_as<Item, u32>) {
      if (plain.results == Results::segment_lengths) return {1, heads};
    }
    return {plain.load(i), heads};
  }

  void store_by_keys(u32 i, const Value& scanned) const {
    if (!writes_segments())
      return plain.store(i, is_exclusive() && is_head(i) ? plain.combine.identity() : scanned.value);
    if (i + 1 < size() && !is_head(i + 1)) return;
    const u32 segment = scanned.heads - 1;
    plain.store(segment, scanned.value);
    WEFT_UNROLL for (u32 word = 0; word < key_words; ++word) segment_keys[segment * key_words + word] =
        keys[i * key_words + word];
  }

  /// Bit 0 of `heads` is the item's.
  Item scan_result(const Value& scanned, u32 heads) const {
    return is_exclusive() && (heads & 1) != 0 ? plain.combine.identity() : scanned.value;
  }

  void store_by_offsets(u32 i, const Value& scanned) const {
    const u32 heads = table.heads_from(i);
    if (!table.covered().contains(i) || (writes_segments() && (heads & 2) == 0)) return;
    plain.store(writes_segments() ? table.segment_of(i) : i, scan_result(scanned, heads));
  }

  void store4_by_offsets(u32 quad, std::array<Value, 4> values) const {
    const u32 heads = table.heads_from(4 * quad);
    if (writes_segments() && (heads & 0b11110) == 0) return;
    const ItemSpan covered = table.covered();
    if (!writes_segments() && covered.first <= 4 * quad && 4 * quad + 4 <= covered.end) {
      return plain.store4(quad, {scan_result(values[0], heads), scan_result(values[1], heads >> 1),
                                 scan_result(values[2], heads >> 2), scan_result(values[3], heads >> 3)});
    }
    // The values move down in place of an index, so that the loop and its search need not be unrolled.
    for (u32 k = 0; k < 4; ++k) {
      store_by_offsets(4 * quad + k, values[0]);
      values = {values[1], values[2], values[3], values[3]};
    }
  }

  Value load(u32 i) const {
    return table.is_given ? Value{plain.load(i), table.heads_in_block_from(i) & 1} : load_by_keys(i);
  }

  void store(u32 i, const Value& scanned) const {
    if (table.is_given) return store_by_offsets(i, scanned);
    store_by_keys(i, scanned);
  }

  std::array<Value, 4> load4(u32 quad) const {
    const u32 i = 4 * quad;
    if (!table.is_given) return {load_by_keys(i), load_by_keys(i + 1), load_by_keys(i + 2), load_by_keys(i + 3)};
    const std::array<Item, 4> items = plain.load4(quad);
    const u32 heads = table.heads_in_block_from(i);
    return {Value{items[0], heads & 1}, Value{items[1], heads >> 1 & 1}, Value{items[2], heads >> 2 & 1},
            Value{items[3], heads >> 3 & 1}};
  }

  void store4(u32 quad, const std::array<Value, 4>& values) const {
    if (table.is_given) return store4_by_offsets(quad, values);
    for (u32 k = 0; k < 4; ++k) store_by_keys(4 * quad + k, values[k]);
  }

  void write_total(const Value& total) const {
    if (writes_segments() && !table.is_given) segment_count[0] = total.heads;
  }

  ItemSpan last_segment(Run run, u32 tile_items) const {
    return table.span_of(std::min(run.end * tile_items, size()) - 1);
  }

  /// Later runs depend only on this one's last segment.
  Run tiles_to_reduce(Run run, u32 tile_items) const {
    if (!table.is_given || run.first == run.end) return run;
    return {std::max(run.first, last_segment(run, tile_items).first / tile_items), run.end};
  }

  /// A segment's total is written by the run where it ends. So for totals the two kernels read most tiles only once.
  Run tiles_to_scan(Run run, u32 tile_items) const {
    if (!table.is_given || !writes_segments() || run.first == run.end) return run;
    const ItemSpan last = last_segment(run, tile_items);
    if (last.end <= run.end * tile_items) return run;
    return {run.first, std::max(run.first, (last.first + tile_items - 1) / tile_items)};
  }
};

}  // namespace weft::detail
