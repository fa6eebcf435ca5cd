// The primitives' kernels, with layouts that suit a web page. src/primitives.ts drives them.
//
// Their code is that of the C++ library. There, the runtime fixes each `Constant` and gives each view its length. Here,
// what decides a loop's count is fixed in C++, and the length is a uniform, which a kernel may have written. Grids are
// sized for the buffers' capacity, so nothing is dispatched indirectly.
#pragma once

#include <ir/grid_record.hpp>
#include <primitives/sort_count_kernels.hpp>
#include <primitives/sort_scatter_kernels.hpp>
#include <weft/kernel.hpp>

namespace weft::web {

using namespace detail;

// The module exports these numbers.
inline constexpr u32 scan_threads_each = 256;
inline constexpr u32 scan_rounds = 4;
inline constexpr u32 scan_tile_items = 4 * scan_rounds * scan_threads_each;
inline constexpr u32 small_sort_tile_items = SmallSortTile::threads * SmallSortTile::most_rounds;
inline constexpr u32 large_sort_tile_items = LargeSortTile::threads * LargeSortTile::most_rounds;
inline constexpr u32 sort_digit_bits = digit_bits;

inline constexpr Builtin add_integers = Builtin::add_integers;
inline constexpr Builtin add_floats = Builtin::add_floats;
inline constexpr Builtin min_unsigned = Builtin::min_unsigned;
inline constexpr Builtin min_signed = Builtin::min_signed;
inline constexpr Builtin min_floats = Builtin::min_floats;
inline constexpr Builtin max_unsigned = Builtin::max_unsigned;
inline constexpr Builtin max_signed = Builtin::max_signed;
inline constexpr Builtin max_floats = Builtin::max_floats;

inline constexpr KeyKind unsigned_keys = KeyKind::unsigned_integer;
inline constexpr KeyKind signed_keys = KeyKind::signed_integer;
inline constexpr KeyKind floating_keys = KeyKind::floating;

/// A tile's bindings, with a length that is not theirs.
template <class Data>
struct Counted : Data {
  u32 items;

  u32 size() const { return items; }
};

using ScanTile = ItemTile<Counted<PlainItems<BuiltinMonoid>>, scan_threads_each>;
using SelectionTile = CompactTile<Counted<CompactData<ByFlags>>, scan_threads_each>;

struct ReduceLayout {
  Constant<Builtin> op;
  Uniform<u32> items;
  Storage<u32> input;
  MutStorage<u32> partials;
};

inline void reduce_kernel(ReduceLayout res, Invocation ctx, RunMemory<ScanTile> memory) {
  const PlainItems<BuiltinMonoid> data{{res.op},
                                       Constant(Results::inclusive),
                                       Constant(Widening::none),
                                       Constant(false),
                                       res.input,
                                       res.input,
                                       res.partials,
                                       Constant(false),
                                       res.partials};
  reduce_runs<ScanTile>({{data, *res.items}, Constant(scan_rounds), res.partials}, ctx, memory);
}

struct ScanLayout {
  Constant<Builtin> op;
  Constant<bool> is_exclusive;
  Constant<bool> in_place;
  Uniform<u32> items;
  Storage<u32> input;
  MutStorage<u32> partials;
  MutStorage<u32> output;
  MutStorage<u32> total;
};

inline void scan_kernel(ScanLayout res, Invocation ctx, RunMemory<ScanTile> memory) {
  const Constant results(res.is_exclusive ? Results::exclusive : Results::inclusive);
  const PlainItems<BuiltinMonoid> data{{res.op},  results,    Constant(Widening::none), res.in_place, res.input,
                                       res.input, res.output, Constant(true),           res.total};
  scan_runs<ScanTile>({{data, *res.items}, Constant(scan_rounds), res.partials}, ctx, memory);
}

struct CountFlagsLayout {
  Uniform<u32> items;
  Storage<u32> flags;
  MutStorage<u32> partials;
};

inline void count_flags_kernel(CountFlagsLayout res, Invocation ctx, RunMemory<SelectionTile> memory) {
  const CompactData<ByFlags> data{
      Constant(1U), Constant(Rejected::nowhere), res.flags, res.flags, res.partials, res.partials, res.partials};
  reduce_runs<SelectionTile>({{data, *res.items}, Constant(scan_rounds), res.partials}, ctx, memory);
}

struct CompactLayout {
  Constant<u32> item_words;
  Uniform<u32> items;
  Storage<u32> flags;
  Storage<u32> input;
  MutStorage<u32> partials;
  MutStorage<u32> output;
  MutStorage<u32> total;
};

inline void compact_kernel(CompactLayout res, Invocation ctx, RunMemory<SelectionTile> memory) {
  const CompactData<ByFlags> data{
      res.item_words, Constant(Rejected::nowhere), res.flags, res.input, res.output, res.output, res.total};
  scan_runs<SelectionTile>({{data, *res.items}, Constant(scan_rounds), res.partials}, ctx, memory);
}

inline constexpr Compute<reduce_kernel, scan_threads_each> reduce;
inline constexpr Compute<scan_kernel, scan_threads_each> scan;
inline constexpr Compute<count_flags_kernel, scan_threads_each> count_flags;
inline constexpr Compute<compact_kernel, scan_threads_each> compact;

/// What the kernels of one pass of the sort share.
struct SortPass {
  Constant<KeyKind> kind;
  Constant<bool> descending;
  Uniform<DigitParams> digit;
  Uniform<u32> items;
  Uniform<u32> batch_tiles;
  Storage<u32> keys;

  SortKeys sort_keys() const { return {kind, descending, Constant(1U), digit, keys, keys}; }

  /// Shrinks the grid to the workgroups that have items, and returns whether the caller's is one.
  bool fit_grid(Invocation& ctx, u32 items_each) const {
    ctx.workgroup_count.x = ir::divide_rounding_up(*items, items_each);
    return ctx.workgroup_id.x < ctx.workgroup_count.x;
  }
};

struct CountDigitsLayout {
  SortPass pass;
  MutStorage<u32> table;
};

template <u32 TileItems>
void count_digits_kernel(CountDigitsLayout res, Invocation ctx, Workgroup<CountMemory> counts) {
  const SortPass& pass = res.pass;
  if (!pass.fit_grid(ctx, TileItems * *pass.batch_tiles)) return;
  count_batch<false>({pass.sort_keys(), Constant(TileItems), Constant(*pass.batch_tiles), res.table}, *pass.items, ctx,
                     counts);
}

struct ScanDigitsLayout {
  Uniform<u32> items;
  Uniform<u32> batch_items;
  MutStorage<u32> table;
};

inline void scan_digits_kernel(ScanDigitsLayout res, Invocation ctx, RowMemory<256> memory) {
  scan_row<256>(res.table, ir::divide_rounding_up(*res.items, *res.batch_items), ctx, memory);
}

struct ScatterDigitsLayout {
  SortPass pass;
  Constant<u32> value_words;
  Storage<u32> table;
  Storage<u32> values;
  MutStorage<u32> keys_out;
  MutStorage<u32> values_out;
};

template <class Shape>
struct StandardTile : Shape {
  static_assert(Shape::threads * Shape::most_rounds % count_threads == 0);
  static constexpr bool has_subgroup_barrier = false;
};

template <class Tile>
void scatter_kernel(ScatterDigitsLayout res, Invocation ctx,
                    Workgroup<ScatterMemory<Tile>, Memory::uninitialized> memory) {
  constexpr u32 tile_items = Tile::threads * Tile::most_rounds;
  const SortPass& pass = res.pass;
  if (!pass.fit_grid(ctx, tile_items)) return;
  const ScatterLayout layout{pass.sort_keys(), Constant(tile_items), Constant(*pass.batch_tiles),
                             Constant(true),   res.value_words,      res.table,
                             res.values,       res.keys_out,         res.values_out};
  scatter_tile(layout, *pass.items, ctx, *memory);
}

inline constexpr Compute<count_digits_kernel<small_sort_tile_items>, count_threads> count_small_tiles;
inline constexpr Compute<count_digits_kernel<large_sort_tile_items>, count_threads> count_large_tiles;
inline constexpr Compute<scan_digits_kernel, 256> scan_digits;
inline constexpr Compute<scatter_kernel<StandardTile<SmallSortTile>>, SmallSortTile::threads> scatter_small_tiles;
inline constexpr Compute<scatter_kernel<StandardTile<LargeSortTile>>, LargeSortTile::threads> scatter_large_tiles;

struct CopyItemsLayout {
  Uniform<u32> items;
  Uniform<u32> item_words;
  Storage<u32> input;
  MutStorage<u32> output;
};

inline void copy_items_kernel(CopyItemsLayout res, Invocation ctx) {
  for (u32 i = ctx.global_id.x; i < *res.items * *res.item_words; i += 256 * ctx.workgroup_count.x)
    res.output[i] = res.input[i];
}

/// A binding starts at a multiple of 256 bytes, so a single word is bound with those before it, and is the last.
struct CopyWordLayout {
  Uniform<u32> most;
  Storage<u32> input;
  MutStorage<u32> output;
};

inline void copy_word_kernel(CopyWordLayout res, Invocation /*ctx*/) {
  res.output.back() = std::min(res.input.back(), *res.most);
}

struct ArgumentsLayout {
  Uniform<u32> items;
  Uniform<u32> threads_per_group;
  MutStorage<u32> output;  ///< The arguments are its last three words.
};

inline void arguments_kernel(ArgumentsLayout res, Invocation /*ctx*/) {
  const vec4u groups = ir::fold_grid({ir::divide_rounding_up(*res.items, *res.threads_per_group), 1, 1}).launch;
  for (u32 axis = 0; axis < 3; ++axis) res.output[res.output.size() - 3 + axis] = groups[axis];
}

inline constexpr Compute<copy_items_kernel, 256> copy_items;
inline constexpr Compute<copy_word_kernel, 1> copy_word;
inline constexpr Compute<arguments_kernel, 1> dispatch_arguments;

}  // namespace weft::web
