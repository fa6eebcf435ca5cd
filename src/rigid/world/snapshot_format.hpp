// A snapshot is the eight bytes "WEFTRIGD", its format's version as a u32, the size and the FNV-1a hash of the rest as
// u64s, and then each field that snapshot_format.cpp lists, little-endian and with no padding. A list or a text starts
// with its length as a u32. Format 2 adds the `creation_hash` of each body and joint. Format 3 ends with the bodies'
// definitions, as definition_format.hpp lists them. Format 4 has the parts before those, each with a size in a u64.
// Format 5 adds gears, racks and pulleys.
#pragma once

#include "rigid/world/engine.hpp"

namespace weft::rigid {

std::string encode_snapshot(SnapshotData data);

/// These throw an `InputError` at `place`. The second takes bytes that the first has passed.
void check_snapshot_header(std::string_view bytes, const std::string& place);
SnapshotData decode_snapshot(std::string_view bytes, const std::string& place);

/// Returns whether each index in it leads somewhere, so that no kernel can read out of bounds or loop for ever.
bool is_consistent(const SnapshotData& data);

/// Gives the bodies of a consistent snapshot of format 1 or 2 the definitions that such a snapshot lacks.
void recover_definitions(ModelData& model);

/// Returns whether the definitions in a consistent snapshot have numbers in range, and fit their bodies and colliders.
bool has_valid_definitions(const ModelData& model);

}  // namespace weft::rigid
