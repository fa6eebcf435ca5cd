// The scans and compactions that need nothing from the user.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

using BuiltinTile = ItemTile<PlainItems<BuiltinAlgebra>, 256>;

inline constexpr ScanKernels<BuiltinAlgebra> builtin_scan;
inline constexpr Compute<scan_in_one_pass<BuiltinTile>, BuiltinTile::threads> builtin_scan_one_pass;
inline constexpr CompactKernels<ByFlags> compact_by_flags;

struct StatusLayout {
  Uniform<u32> tile_items;
  Storage<u32> length;
  MutStorage<vec2u> status;
};

inline void clear_status(StatusLayout res, Invocation ctx) {
  if (ctx.global_id.x <= (res.length.size() - 1) / *res.tile_items) res.status[ctx.global_id.x] = {};
}

inline constexpr Compute<clear_status, 256> clear_tile_status;

}  // namespace weft::detail
