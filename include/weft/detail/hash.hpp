#pragma once

#include <weft/kernel/scalars.hpp>

namespace weft::detail {

/// A one-to-one hash, in which each bit of `word` changes about half of the result's. It is Wellons's lowbias32.
constexpr u32 hash32(u32 word) {
  word = (word ^ word >> 16) * 0x7feb352dU;
  word = (word ^ word >> 15) * 0x846ca68bU;
  return word ^ word >> 16;
}

}  // namespace weft::detail
