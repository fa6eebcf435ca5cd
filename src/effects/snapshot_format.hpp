// A snapshot of effects is the eight bytes "WEFTEFFS", its format's version as a u32, the size and the checksum of the
// rest as u64s, and then each field that snapshot_format.cpp lists, little-endian and with no padding. A list or a text
// starts with its length as a u64.
#pragma once

#include "effects/effect_tree.hpp"

namespace weft::effects {

std::string encode_snapshot(std::vector<TreeState> trees);

/// These throw an `InputError` at `place`. The second checks all that does not depend on the effects' definitions.
void check_snapshot_header(std::string_view bytes, const std::string& place);
std::vector<TreeState> decode_snapshot(std::string_view bytes, const std::string& place);

}  // namespace weft::effects
