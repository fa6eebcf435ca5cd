// Checks a gear, a rack or a pulley, and sets its frames from its bodies as they stand.
#pragma once

#include "rigid/world/prepare.hpp"

namespace weft::rigid {

/// The default stands for the world.
struct CoupledBody {
  u32 index = none;
  Body body;
};

/// A coupling's two bodies, and then their carriers.
using CoupledBodies = std::array<CoupledBody, 4>;

/// `joint` is what `prepare_joint` has made of `def`, which has a coupling.
void prepare_coupling(Joint& joint, const JointDef& def, const CoupledBodies& bodies);

/// These two are for joints that have had no step. `center` is a point in the world on the pinion's axis.
void seat_gears(Joint& joint, const CoupledBodies& bodies);
void seat_rack(Joint& joint, const Body& pinion, const Body& rack, vec3f center);

/// Returns the frame of a joint in the world. A default `Body` stands for the world.
inline Pose frame_in_world(const Body& body, const Pose& frame) {
  return Pose{body.center_of_mass(), body.rotation} * frame;
}

}  // namespace weft::rigid
