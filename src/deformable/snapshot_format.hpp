// The part of a world's snapshot that is named "weft::deformable". It has a `Seal` that begins "WEFTDEFO", the list of
// members with their serial numbers, kinds and names, and then the bytes of each solver after their size as a u64.
#pragma once

#include "deformable/system_state.hpp"

namespace weft::deformable {

std::string encode_snapshot(const Contents& contents);

/// Throws an `InputError` for bytes that are cut off, altered, or from a newer Weft.
Contents decode_snapshot(const Device& device, std::string_view bytes, const rigid::SnapshotPart::HandleMap& handle_of);

}  // namespace weft::deformable
