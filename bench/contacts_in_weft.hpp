// Runs a contact case in Weft, at its default settings.
#pragma once

#include <weft/rigid.hpp>

#include "contact_cases.hpp"

namespace bench {

inline weft::rigid::Shape weft_shape_of(const CaseBody& body) {
  if (body.shape == CaseBody::Shape::ground) return weft::rigid::Plane();
  if (body.shape == CaseBody::Shape::box) return weft::rigid::Box{body.size};
  if (body.shape == CaseBody::Shape::sphere) return weft::rigid::Sphere{body.size.x};
  return weft::rigid::Capsule{body.size.x, body.size.y};
}

inline Trajectory run_in_weft(const weft::Device& device, const ContactCase& scene) {
  using namespace weft::rigid;
  World world(device, {.gravity = scene.gravity});
  std::vector<BodyId> handles;
  for (const CaseBody& body : scene.bodies) {
    BodyDef def{.motion = body.mass > 0          ? Motion::dynamic
                          : body.spin != vec3f() ? Motion::kinematic
                                                 : Motion::fixed,
                .colliders = {{weft_shape_of(body), {body.offset}, {body.friction, body.restitution}}},
                .position = body.position,
                .rotation = body.rotation,
                .angular_velocity = body.spin,
                .center_of_mass = vec3f()};
    if (body.mass > 0) def.mass = body.mass;
    handles.push_back(world.add(def));
  }
  for (const CaseJoint& joint : scene.joints) {
    const OptionalBody a = joint.a ? OptionalBody(handles[*joint.a]) : std::nullopt;
    const FreeAxis slide{.drives = {motor(joint.velocity, joint.max_force)}};
    world.add(joint.axis ? slider_joint(a, handles[joint.b], joint.anchor, *joint.axis, slide)
                         : ball_joint(a, handles[joint.b], joint.anchor));
  }

  Trajectory steps;
  for (int step = 0; step < scene.steps; ++step) {
    world.step(ContactCase::time_step);
    std::vector<BodyState>& states = steps.emplace_back();
    for (const Body& body : world.bodies().read()) states.push_back({body.position, body.velocity});
  }
  return steps;
}

}  // namespace bench
