// The bytes of cloths and soft bodies within a snapshot. They hold what defines each solid and its state, but not its
// elements, which are worked out again. solid_format.cpp lists the fields in their order.
#pragma once

#include "deformable/solid/device_solids.hpp"

namespace weft::deformable::solid {

struct SavedSolids {
  std::vector<Solid> solids;
  std::vector<OwnedMemory> memories;
  std::vector<SteadyLoad> loads;  ///< For each body.
};

std::string encode_solids(SavedSolids saved);

/// Checks all but the memories, and makes the elements. It throws an `InputError` at `place`.
SavedSolids decode_solids(std::string_view bytes, u32 version, const std::string& place);

[[noreturn]] void refuse_altered_solids(const std::string& place);

}  // namespace weft::deformable::solid
