#include "rigid/world/prepare_coupling.hpp"

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

/// Past these, the rounding of one side's coordinate is a large part of a radian or a metre on the other side.
constexpr f32 greatest_ratio = 1e5F;
constexpr f32 least_ratio = 1e-5F;

void set_carriers(Joint& joint, const CoupledBodies& bodies, const Pose& frame_a, const Pose& frame_b) {
  joint.carrier_a = bodies[2].index;
  joint.carrier_b = bodies[3].index;
  joint.coupling.carrier_frame_a = frame_on(&bodies[2].body, frame_a);
  joint.coupling.carrier_frame_b = frame_on(&bodies[3].body, frame_b);
}

void check_coupling(const JointDef& def, const Coupling& coupling, const InputChecker& checker) {
  if (coupling.kind > Coupling::Kind::pulley) checker.refuse("its coupling is no gear, rack or pulley");
  if (!def.a || !def.b) checker.refuse("a gear, a rack or a pulley needs two bodies, of which one may be static");
  if (!def.limits.empty() || !def.drives.empty() || def.friction_force != 0 || def.friction_torque != 0)
    checker.refuse("a gear, a rack or a pulley has no limits, drives or friction. Give them to a hinge or a slider");
  const bool is_pulley = coupling.kind == Coupling::Kind::pulley;
  if (is_pulley) checker.within("its ratio", coupling.ratio, least_ratio, greatest_ratio);
  checker.within("the size of its ratio", abs(coupling.ratio), least_ratio, greatest_ratio);
  if (coupling.length && !is_pulley) checker.refuse("it has a length, which only a pulley can have");
  if (!coupling.carriers) return;
  if (coupling.kind == Coupling::Kind::rack)
    checker.refuse("a rack is measured against its pinion, and has no carriers");
  if ((*coupling.carriers)[0] == def.a || (*coupling.carriers)[1] == def.b)
    checker.refuse("a body cannot be its own carrier");
}

}  // namespace

void seat_gears(Joint& joint, const CoupledBodies& bodies) {
  WEFT_EXPECTS(joint.kind == Joint::gear && bodies[2].index != joint.a && bodies[3].index != joint.b);
  joint.frame_a.position = joint.frame_b.position = {};
  set_carriers(joint, bodies, frame_in_world(bodies[0].body, joint.frame_a),
               frame_in_world(bodies[1].body, joint.frame_b));
}

void seat_rack(Joint& joint, const Body& pinion, const Body& rack, vec3f center) {
  WEFT_EXPECTS(joint.kind == Joint::rack);
  const Pose axle{center, frame_in_world(pinion, joint.frame_a).rotation};
  joint.frame_a.position = frame_on(&pinion, axle).position;
  joint.frame_b.position = frame_on(&rack, axle).position;
  const CoupledBody a{joint.a, pinion};
  const CoupledBody b{joint.b, rack};
  set_carriers(joint, {a, b, b, a}, axle, axle);
}

void prepare_coupling(Joint& joint, const JointDef& def, const CoupledBodies& bodies) {
  WEFT_EXPECTS(def.coupling.has_value());
  const Coupling coupling = def.coupling.value_or(Coupling());
  const InputChecker checker("joint", def.name);
  check_coupling(def, coupling, checker);
  joint.twists = {};
  joint.coupling.ratio = coupling.ratio;
  if (coupling.kind == Coupling::Kind::gear) {
    joint.kind = Joint::gear;
    seat_gears(joint, bodies);
  } else if (coupling.kind == Coupling::Kind::rack) {
    joint.kind = Joint::rack;
    seat_rack(joint, bodies[0].body, bodies[1].body, bodies[0].body.center_of_mass());
  } else {
    joint.kind = Joint::pulley;
    const vec3f ground_a = checker.finite("its first ground anchor", coupling.ground_anchors[0]);
    const vec3f ground_b = checker.finite("its second ground anchor", coupling.ground_anchors[1]);
    set_carriers(joint, bodies, {ground_a}, {ground_b});
    const f32 taut =
        distance(def.frame_a.position, ground_a) + coupling.ratio * distance(def.frame_b.position, ground_b);
    joint.coupling.length = checker.within("the length of its rope", coupling.length.value_or(taut), 0);
    if (joint.coupling.length == 0) checker.refuse("its rope has no length");
  }
}

}  // namespace weft::rigid
