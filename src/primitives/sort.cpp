#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "host_sort_kernels.weft.hpp"
#include "ir/grid_record.hpp"
#include "primitives/radix_sort.hpp"
#include "primitives/tuning.hpp"
#include "runtime/call_checks.hpp"
#include "sort_count_kernels.weft.hpp"
#include "sort_staged_kernels.weft.hpp"
#include "sort_word_kernels.weft.hpp"

namespace weft::detail {
namespace {

template <class Tile>
bool stages(const Tuning& tuning, const RadixSort& sort) {
  const std::size_t value_bytes = sort.values != nullptr ? sort.values->element_bytes : 0;
  return sort.keys.size > tuning.short_items && sort.keys.element_bytes == 4 &&
         value_bytes == 4 * (Tile::item_words - 1) && sizeof(StagedMemory<Tile>) <= tuning.staged_sort_bytes;
}

class SortPasses {
 public:
  SortPasses(Commands& commands, const RadixSort& sort)
      : commands_(commands), sort_(sort), length_(length_of(sort.keys)) {
    const Tuning tuning = tuning_for(commands.device());
    if (commands.device().info().traits.has_serial_workgroups) {
      shape_ = Shape::host;
      tile_items_ = host_tile_items;
    } else if (stages<StagedKeysTile>(tuning, sort)) {
      shape_ = Shape::staged_keys;
      tile_items_ = StagedKeysTile::threads * StagedKeysTile::most_rounds;
    } else if (stages<StagedPairsTile>(tuning, sort)) {
      shape_ = Shape::staged_pairs;
      tile_items_ = StagedPairsTile::threads * StagedPairsTile::most_rounds;
    } else if (tuning.large_sort_tiles) {
      shape_ = Shape::large;
      tile_items_ = LargeSortTile::threads *
                    (sort.keys.size <= tuning.short_items ? tuning.short_sort_rounds : LargeSortTile::most_rounds);
    }
    const u32 tiles = ir::divide_rounding_up(static_cast<u32>(sort.keys.size), tile_items_);
    // A count on the device may turn out small, and then batches would leave most of the GPU idle.
    if (shape_ != Shape::small && shape_ != Shape::host && !sort.keys.count)
      batch_tiles_ = std::clamp(std::bit_floor(tiles / tuning.least_sort_batches), 1U, tuning.most_batch_tiles);
    has_table_ = shape_ == Shape::host || tiles > 1;
    const u32 entries =
        DigitTable{ir::divide_rounding_up(tiles, batch_tiles_)}.tile_entry(0, batch_tiles_ > 1 ? tiles : 0);
    table_ = has_table_ ? raw(commands.scratch<u32>(entries)) : raw(unused(sort.keys));
  }

  /// Sorts `side`. The passes go back and forth between it and `other`, which has the same size.
  void record(const SortSide& side, const SortSide& other) {
    const SortSide* from = &side;
    const SortSide* to = &other;
    for (u32 bit = sort_.options.begin_bit; bit < sort_.options.end_bit; std::swap(from, to)) {
      const u32 bits = std::min({digit_bits, sort_.options.end_bit - bit, 32 - bit % 32});
      pass({bit, (1U << bits) - 1, sort_.last_bucket}, *from, *to);
      bit += bits;
    }
    if (from == &side) return;
    record_copy(commands_, {other.keys}, {side.keys});
    if (side.values.element_bytes != 0) record_copy(commands_, {other.values}, {side.values});
  }

 private:
  enum class Shape { small, large, staged_keys, staged_pairs, host };

  void pass(const DigitParams& digit, const SortSide& from, const SortSide& to) {
    const View<u32> table = typed<u32>(table_);
    const Arguments<SortKeys> keys{
        sort_.kind, sort_.options.descending, static_cast<u32>(from.keys.element_bytes / 4), digit,
        length_,    words_of(from.keys)};
    const Arguments<CountLayout> count{keys, tile_items_, batch_tiles_, table};
    const Arguments<RowLayout> rows{tile_items_ * batch_tiles_, length_, table};
    const Arguments<ScatterLayout> scatter{keys,
                                           tile_items_,
                                           batch_tiles_,
                                           has_table_,
                                           static_cast<u32>(from.values.element_bytes / 4),
                                           table,
                                           words_of(from.values),
                                           words_of(to.keys),
                                           words_of(to.values)};
    const auto run = [&](auto count_kernel, auto scan_kernel, auto scatter_kernel) {
      if (has_table_) {
        commands_.dispatch_over(count_kernel, count, length_, tile_items_ * batch_tiles_);
        commands_.dispatch_groups(scan_kernel, rows, digit_count);
      }
      commands_.dispatch_over(scatter_kernel, scatter, length_, tile_items_);
    };
    if (shape_ == Shape::host) run(host_sort_count, host_sort_scan, host_sort_scatter);
    if (shape_ == Shape::staged_keys) run(sort_count, sort_scan, sort_scatter_staged_keys);
    if (shape_ == Shape::staged_pairs) run(sort_count, sort_scan, sort_scatter_staged_pairs);
    if (shape_ == Shape::large) run(sort_count, sort_scan, sort_scatter_large);
    if (shape_ == Shape::small) run(sort_count, sort_scan, sort_scatter_small);
  }

  Commands& commands_;
  const RadixSort& sort_;
  View<u32> length_;
  Shape shape_ = Shape::small;
  u32 tile_items_ = SmallSortTile::threads * SmallSortTile::most_rounds;

  u32 batch_tiles_ = 1;
  bool has_table_ = false;
  RawView table_;
};

/// Sorts the keys with their indices, and then gathers the values by those. One block of scratch memory serves first
/// the passes and then the values.
void sort_through_indices(Commands& commands, const RadixSort& sort) {
  const RawView& values = *sort.values;
  WEFT_EXPECTS(values.element_bytes >= sort.keys.element_bytes + sizeof(u32));
  const RawView order = scratch_like(commands, with_length_of({.element_bytes = sizeof(u32)}, values));
  const RawView scratch = scratch_like(commands, values);
  const auto part = [&](std::size_t offset, std::size_t element_bytes) {
    return with_length_of({scratch.buffer, offset, 0, element_bytes}, values);
  };

  iota(commands, typed<u32>(order));
  SortPasses(commands, sort)
      .record({sort.keys, order}, {part(0, sort.keys.element_bytes), part(sort.keys.bytes(), sizeof(u32))});
  record_lookup(commands, Lookup::gather, typed<u32>(order), {values}, {scratch});
  record_copy(commands, {scratch}, {values});
}

/// Sorts integers of 64 bits as pairs of words: first by the low one, and then by the high one. A pass then stores
/// whole sectors, where with whole keys it would store every other word twice over.
void sort_by_words(Commands& commands, const RadixSort& sort) {
  const auto halves_of = [&](const RawView& whole) {
    const auto half = [&](std::size_t offset) {
      return with_length_of({whole.buffer, whole.offset + offset, 0, sizeof(u32)}, sort.keys);
    };
    return std::array{half(0), half(sort.keys.size * sizeof(u32))};
  };
  const std::array words = halves_of(scratch_like(commands, sort.keys));
  const std::array spare = halves_of(sort.keys);
  const auto [low, high] = std::pair(typed<u32>(words[0]), typed<u32>(words[1]));

  commands.dispatch_over(split_keys, {words_of(sort.keys), low, high}, low);
  for (u32 own = 0; own < 2; ++own) {
    const auto within = [&](u32 bit) { return std::clamp(bit, 32 * own, 32 * own + 32) - 32 * own; };
    const RadixSort by_word{words[own],
                            own == 1 ? sort.kind : KeyKind::unsigned_integer,
                            &words[1 - own],
                            {sort.options.descending, within(sort.options.begin_bit), within(sort.options.end_bit)}};
    SortPasses(commands, by_word).record({words[own], words[1 - own]}, {spare[own], spare[1 - own]});
  }
  commands.dispatch_over(join_keys, {low, high, words_of(sort.keys)}, low);
}

/// With a short sort or few passes, taking the keys apart costs more than it saves. The order of a double's low word
/// depends on its high one. With a count on the device, what lies past it must stay, so the keys' memory is not spare.
bool pays_to_sort_by_words(const Device& device, const RadixSort& sort) {
  return sort.keys.element_bytes == 8 && sort.kind != KeyKind::floating && sort.values == nullptr && !sort.keys.count &&
         sort.options.end_bit - sort.options.begin_bit > digit_bits &&
         sort.keys.size > tuning_for(device).short_items && !device.info().traits.has_serial_workgroups;
}

}  // namespace

void record_radix_sort(Commands& commands, const RadixSort& sort) {
  WEFT_EXPECTS(sort.keys.element_bytes == 4 || sort.keys.element_bytes == 8);
  WEFT_EXPECTS(sort.options.begin_bit <= sort.options.end_bit && sort.options.end_bit <= 8 * sort.keys.element_bytes);
  if (sort.keys.size < 2 || sort.options.begin_bit == sort.options.end_bit) return;
  if (sort.values != nullptr && sort.values->element_bytes > most_carried_bytes)
    return sort_through_indices(commands, sort);
  if (pays_to_sort_by_words(commands.device(), sort)) return sort_by_words(commands, sort);
  const RawView none = raw(length_of(sort.keys));
  const SortSide side{sort.keys, sort.values != nullptr ? *sort.values : none};
  const SortSide other{scratch_like(commands, side.keys),
                       sort.values != nullptr ? scratch_like(commands, side.values) : none};
  SortPasses(commands, sort).record(side, other);
}

SortOptions checked_options(const CallChecks& check, const SortOptions& options, const RawView& keys) {
  const auto key_bits = static_cast<u32>(8 * keys.element_bytes);
  const u32 end_bit = options.end_bit == SortOptions().end_bit ? key_bits : options.end_bit;
  if (options.begin_bit > end_bit || end_bit > key_bits) {
    fail("{}: bits {} up to {} are no range within a key of {} bits", check.call(), options.begin_bit, end_bit,
         key_bits);
  }
  return {options.descending, options.begin_bit, end_bit};
}

void check_sort(const CallChecks& check, const RawView& keys, const RawView* values) {
  check.access({}, {{"keys", keys}});
  // The kernels count words in 32 bits.
  check.within_limits({{"keys", keys}}, most_items / ((keys.element_bytes + 3) / 4));
  if (values == nullptr) return;
  check.access({}, {{"keys", keys}, {"values", *values}});
  check.paired({"keys", keys}, {"values", *values});
  check.within_limits({{"values", *values}}, most_items / (values->element_bytes / 4));
}

void record_sort(Commands& commands, const RawView& keys, KeyKind kind, const RawView* values,
                 const SortOptions& options) {
  const CallChecks check(commands, values != nullptr ? "sort_by_key" : "sort");
  check_sort(check, keys, values);
  record_radix_sort(commands, {keys, kind, values, checked_options(check, options, keys)});
}

}  // namespace weft::detail
