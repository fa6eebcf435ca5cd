#pragma once

#include <weft/commands.hpp>

#include "deformable/solid/device_solids.hpp"
#include "solid/contacts/pair_kernels.weft.hpp"

namespace weft::deformable::solid {

/// Records the broad phase of solids against solids, in each round of one step.
class SolidSearch {
 public:
  /// Both are scratch memory.
  struct Found {
    View<Crease> creases;
    View<vec2u> pairs;
  };

  /// Records the sort of the patches, whose order lasts through the step.
  SolidSearch(Commands& commands, const DeviceSolids& solids);

  Found record(const weft::detail::Arguments<Features>& features, u32 step) const;

 private:
  Commands& commands_;
  const DeviceSolids& solids_;
  Buffer<u32> order_;
};

}  // namespace weft::deformable::solid
