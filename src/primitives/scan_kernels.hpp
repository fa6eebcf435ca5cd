// Instantiates the scans, reductions and compactions that need no operator or predicate from the user. Their code is in
// weft/detail/primitives: passes.hpp has reduce-then-scan, and one_pass.hpp the decoupled look-back.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

using BuiltinTile = ItemTile<PlainItems<BuiltinMonoid>, 256>;

inline constexpr ScanKernels<BuiltinMonoid> builtin_scan;
inline constexpr Compute<scan_in_one_pass<BuiltinTile>, BuiltinTile::threads> builtin_scan_one_pass;
inline constexpr Compute<reduce_in_one_pass<BuiltinTile>, BuiltinTile::threads> builtin_reduce_one_pass;
inline constexpr CompactKernels<CompactData<ByFlags>> compact_by_flags;

}  // namespace weft::detail
