#include <weft/deformable.hpp>

#include "scenes/data_keys.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/motion/keys/motion_keys.hpp"

namespace weft::formats::keys {
namespace {

constexpr std::string_view deformable_section = "Cloths, soft bodies and fluids";

// clang-format off
SharedKeys deformable_keys() {
  static const SharedKeys keys = shared({"Deformable", "Cloths, soft bodies and fluids all have these keys", {
    optional("name", text(), "By default it is `cloth_`, `soft_body_` or `fluid_`, and its number"),
    optional("velocity", vector(quantities::speed), components({}), "Its velocity at the start"),
    optional("groups", one_or_list(text()), "The names of its groups, by default `default`"),
    optional("collides_with", one_or_list(text(), 0), "The groups that it meets, by default all"),
    optional("color", color(), "Its colour in pictures"),
  }});
  return keys;
}

Key pins_key() {
  return optional("pins", list(table({"Pin", "It holds the vertices that start in its box, which is in the world's frame", {
    optional("body", text(), "They move with this body and pull on it. By default the world holds them"),
  }, {box_keys()}})), "Boxes whose vertices are held");
}

Key damping_key(f32 value) {
  return optional("damping", number(quantities::decay_rate), value, "The rate at which its velocity decays");
}

ValueType fluid_emitter() {
  const deformable::Emitter emitter;
  return table({"Emitter of a fluid", "The fluid flows out of a disc, which lies across the flow", {
    required("position", vector(quantities::length), "The disc's centre, in the world's frame"),
    required("velocity", vector(quantities::speed), "The velocity of the flow"),
    required("radius", number(quantities::length).positive(), "The disc's radius"),
    optional("start", number(quantities::time), emitter.start, "When the flow starts"),
    optional("stop", number(quantities::time), "When it stops. By default it never does"),
  }});
}

}  // namespace

ValueType cloth() {
  const deformable::ClothDef cloth;
  const ValueType length = number(quantities::length).positive();
  const ValueType vertices = whole(2, deformable::max_grid_vertices);
  const Words mesh{"file", "vertices", "triangles", "scale"};
  return table({"Cloth", "Each entry of `[[cloths]]` is a rectangle of some `size`, or a mesh", {
    optional("size", either({length, list(length, 2, 2)}), "Its lengths along x and z. It lies flat, centred on its origin")
        .excluding(mesh),
    optional("resolution", either({vertices, list(vertices, 2, 2)}),
             "Its vertices along x and z. By default its cells are square, with 40 on the longer side").excluding(mesh),
    optional("scale", extent(length), 1, "The length of a mesh's unit, on all axes or each"),
    optional("density", number(quantities::area_density), cloth.density, "Its mass for each square metre"),
    optional("stretch_stiffness", number(quantities::stiffness), cloth.stretch_stiffness, "Young's modulus times its thickness"),
    optional("bend_stiffness", number(quantities::rigidity), cloth.bend_stiffness, "Its flexural rigidity"),
    damping_key(cloth.damping),
    optional("friction", number(), cloth.friction, "The coefficient of friction"),
    optional("thickness", length, "The distance that it keeps from itself. By default it goes by the mesh"),
    optional("tear_strain", number(), "It tears where it is stretched by more than this share. By default it never does"),
    optional("self_collision", flag(), cloth.self_collision, "Whether it meets itself"),
    optional("wind", vector(quantities::speed), "The velocity of the air. With none, it is in a vacuum"),
    pins_key(),
  }, {deformable_keys(), pose_keys(), mesh_keys()}, deformable_section});
}

ValueType soft_body() {
  const deformable::SoftBodyDef body;
  return table({"Soft body", "Each entry of `[[soft_bodies]]` is an elastic solid", {
    required("shape", collider_shape(), "Its shape at rest, which may be any that is closed"),
    optional("cell", number(quantities::length).positive(),
             "About the length of its tetrahedra's edges. By default it has a few thousand of them"),
    optional("density", number(quantities::density), body.density, "The density"),
    optional("youngs_modulus", number(quantities::pressure), body.youngs_modulus, "Young's modulus"),
    optional("poisson_ratio", number(), body.poisson_ratio, "Poisson's ratio, below 0.5"),
    damping_key(body.damping),
    optional("friction", number(), body.friction, "The coefficient of friction"),
    pins_key(),
  }, {deformable_keys(), pose_keys()}, deformable_section});
}

ValueType fluid() {
  const deformable::FluidDef fluid;
  return table({"Fluid", "Each entry of `[[fluids]]` is a liquid, which needs a `shape`, `emitters` or both", {
    optional("shape", collider_shape(), "It is filled at the start, but for what lies within bodies"),
    required("spacing", number(quantities::length).positive(), "The distance between its particles at rest"),
    optional("density", number(quantities::density), fluid.density, "The density"),
    optional("viscosity", number(quantities::viscosity), fluid.viscosity, "The dynamic viscosity"),
    optional("surface_tension", number(quantities::tension), fluid.surface_tension, "The surface tension"),
    optional("emitters", list(fluid_emitter()), "Nozzles that it flows from"),
    optional("drains", list(table({"Drain", "The fluid that enters its box, which is in the world's frame, is gone", {},
                                   {box_keys()}})), "Boxes that it vanishes in"),
  }, {deformable_keys(), pose_keys()}, deformable_section});
}
// clang-format on

}  // namespace weft::formats::keys
