// Instantiates the scans and reductions of 64-bit numbers by the built-in operators. Their code is that of
// scan_kernels.hpp.
#pragma once

#include <weft/kernel.hpp>

#include "primitives/wide_monoid.hpp"

namespace weft::detail {

using WideTile = ItemTile<PlainItems<WideMonoid>, 256>;

inline constexpr ScanKernels<WideMonoid> wide_scan;
inline constexpr Compute<scan_in_one_pass<WideTile>, WideTile::threads> wide_scan_one_pass;

}  // namespace weft::detail
