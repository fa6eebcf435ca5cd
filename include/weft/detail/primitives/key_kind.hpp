#pragma once

#include <weft/kernel/scalars.hpp>

namespace weft::detail {

/// How the bits of a sort's key give its order. A `bucket` is unsigned, and counts as the last if it is past it.
enum class KeyKind : u32 { unsigned_integer, signed_integer, floating, bucket };

}  // namespace weft::detail
