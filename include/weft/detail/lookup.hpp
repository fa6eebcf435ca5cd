#pragma once

#include <weft/kernel/scalars.hpp>

namespace weft::detail {

/// Which side of a copy goes through a table of indices.
enum class Lookup : u32 { none, gather, scatter };

}  // namespace weft::detail
