#include <weft/rigid/buoyancy.hpp>

#include "scenes/motion/keys/motion_keys.hpp"

namespace weft::formats::keys {

// clang-format off
ValueType force_field() {
  return table({"Force field",
                "Each entry of `[[force_fields]]` pushes the dynamic bodies, by [expressions](force-fields.md#force-fields) "
                "in the world's axes. It needs `acceleration`, `force` or `torque`", {
    optional("acceleration", expression(quantities::acceleration), "It is the same as a force of `mass` times this"),
    optional("force", expression(quantities::force), "It acts at the centre of mass"),
    optional("torque", expression(quantities::torque), "It turns the body about its centre of mass"),
    optional("groups", one_or_list(text()), "It acts on the bodies that have a shape in one of these, by default on all"),
  }, {}, "Bodies and joints"});
}

ValueType buoyancy() {
  const rigid::Buoyancy fluid;
  return table({"Buoyancy", "Each entry of `[[buoyancy]]` is a fluid under a plane, in which dynamic bodies float or sink", {
    optional("level", number(quantities::length), fluid.level, "The surface's distance from the origin, along `normal`"),
    optional("normal", direction(), "It points out of the fluid. By default it is opposite to gravity"),
    optional("density", number(quantities::density), fluid.density, "The fluid's density"),
    optional("flow", vector(quantities::speed), components(fluid.flow), "The fluid's velocity"),
    optional("drag", number(), fluid.drag, "The drag coefficient of a flat face. A sphere has two thirds of it"),
    optional("viscosity", number(quantities::viscosity), fluid.viscosity, "The dynamic viscosity"),
    optional("wave_damping", number(), fluid.wave_damping, "The damping ratio of a floating body's bobbing"),
    optional("groups", one_or_list(text()), "It acts on the shapes that are in one of these, by default on all"),
  }, {}, "Bodies and joints"});
}
// clang-format on

}  // namespace weft::formats::keys
