#include <weft/rigid/body_def.hpp>

#include "scenes/data_keys.hpp"
#include "scenes/motion/keys/motion_keys.hpp"

namespace weft::formats::keys {
namespace {

// clang-format off
SharedKeys triangle_material_keys() {
  KeyTable material{"Material of triangles", "It has the shape's values for the keys that it leaves out", {
    optional("part", one_or_list(text()),
             "The faces that have it, by a name from an OBJ file's `usemtl`, `g` or `o`. A later material overrides"),
  }};
  for (Key key : collider_keys()->own_keys) {
    key.default_value.reset();
    if (key.name.find("friction") != std::string_view::npos || key.name.starts_with("restitution"))
      material.own_keys.push_back(key);
  }
  static const SharedKeys keys = shared({"Triangle materials", "On a static body, triangles may differ in material", {
    optional("materials", list(table(material), 1), "Materials that take the place of the shape's on some triangles"),
    optional("triangle_materials", list(whole(0, 0xffff'fffe), 1),
             "An index into `materials`, from 0, for each triangle or for each cell of a height field"),
  }});
  return keys;
}

ValueType model() {
  return either({file(), table({"Model", "A model's pose is in its body", {
    required("file", file(), "A `.glb` or `.gltf` file. Its scene's meshes are shown, and any physics in it is passed over"),
    optional("scale", extent(number().positive()), 1, "A factor for its size, on all axes or each"),
  }, {pose_keys()}})});
}

ValueType layout() {
  const ValueType length = number(quantities::length);
  const ValueType spacing = extent(length.positive());
  const ValueType copies = whole(1, most_copies);
  const Key count = required("count", copies, "The number of copies");
  return typed({"Layout", "A layout makes copies of a body about its position, which are named `NAME_0` and so on"}, {
    {"grid", "A grid that is centred along x and z, and rises along y", {
      required("count", list(copies, 3, 3), "The number of copies along each axis"),
      optional("spacing", spacing, "The distance between centres. By default the copies touch"),
    }},
    {"pile", "Layers of copies that are turned at random", {
      count,
      optional("columns", whole(1, 10'000), "The copies along x and z. By default it is three times as high as wide"),
      optional("spacing", spacing, "The distance between centres. By default no two copies can touch"),
    }},
    {"pyramid", "A square pyramid, or a triangular wall", {
      required("levels", whole(1, 10'000), "The number of levels"),
      optional("depth", whole(1, 10'000), "It makes a wall of so many rows"),
      optional("spacing", spacing, "The distance between centres. By default a level's copies are 2% apart"),
    }},
    {"spiral", "A spiral that starts on the x axis and heads toward -z", {
      count,
      required("spacing", length.positive(), "The distance between copies along it"),
      required("radius", length.positive(), "The radius at its start"),
      optional("growth", length, 0, "What the radius gains in each turn"),
    }},
    {"line", "A straight line", {count, required("step", vector(quantities::length), "From one copy to the next")}},
  });
}

}  // namespace

SharedKeys collider_keys() {
  using rigid::Combine;
  const rigid::Collider collider{rigid::Sphere()};
  const rigid::Material& material = collider.material;
  const ValueType rule = choice<Combine>({{"mean", Combine::mean}, {"minimum", Combine::minimum},
                                          {"maximum", Combine::maximum}, {"product", Combine::product},
                                          {"either", Combine::either}});
  static const SharedKeys keys = shared({"Collider", "A body gives these to its shapes, and a shape may have its own", {
    optional("friction", number(), material.friction, "The coefficient of friction"),
    optional("static_friction", number(), "The coefficient while nothing slides. By default it is `friction`"),
    optional("rolling_friction", number(quantities::length), material.rolling_friction,
             "A contact resists rolling with a torque of up to this times its normal force. The greater of two holds"),
    optional("spinning_friction", number(quantities::length), material.spinning_friction,
             "The same for spinning about the contact's normal"),
    optional("restitution", number(), material.restitution, "The fraction of the closing speed that a bounce keeps"),
    optional("friction_rule", rule, material.friction_rule,
             "How two colliders' values combine. Of two rules the earlier in this list holds, and `either` with "
             "`either` is the mean"),
    optional("restitution_rule", rule, material.restitution_rule, "The same for the restitution"),
    optional("density", number(quantities::density), material.density, "The density"),
    optional("sensor", flag(), collider.is_sensor, "A sensor pushes nothing, and reports what enters and leaves it"),
    optional("one_sided", flag(), collider.is_one_sided,
             "A flat shape then stops only what comes from its front, which faces along its y axis or its normal"),
    optional("visible", flag(), collider.is_visible, "Whether pictures show it"),
    optional("groups", one_or_list(text()), "The names of its groups, by default `default`. A scene may have 32"),
    optional("collides_with", one_or_list(text(), 0),
             "The groups that it meets, by default all. Two shapes meet if each collides with a group of the other"),
  }});
  return keys;
}

ValueType collider_shape() {
  const ValueType length = number(quantities::length);
  const Key radius = required("radius", length, "The radius");
  const Key top_radius = optional("top_radius", length, "The radius at the top, if it differs");
  const Key scale = optional("scale", extent(length.positive()), 1, "The length of its data's unit, on all axes or each");
  return typed({"Shape of a body", "A shape is centred on its origin, with its axis along y. Its pose is in its body", {
    optional("color", color(), "Its colour in pictures, in place of the body's"),
  }, {pose_keys(), collider_keys()}}, {
    {"sphere", "A sphere", {radius}},
    {"box", "A box", {required("size", extent(length), "The lengths of its edges, or one length for a cube")}},
    {"capsule", "The hull of two spheres", {
      radius,
      required("height", length, "The distance between the spheres' centres"),
      top_radius,
    }},
    {"cylinder", "A cylinder, or a frustum", {radius, required("height", length, "The whole height"), top_radius}},
    {"cone", "A cone with its tip up", {radius, required("height", length, "The whole height")}},
    {"hull", "The convex hull of `points`, or of the vertices of a `file`", {
      optional("points", list(vector(quantities::length)), "They must not lie in one plane")
          .excluding({"file", "scale"}),
      optional("file", file(), "An OBJ, STL or PLY file"),
      scale,
    }},
    {"plane", "All that lies behind a plane. It is for static bodies", {
      optional("normal", direction(), components(rigid::Plane().normal), "It points out of the solid"),
    }},
    {"mesh", "A surface with two sides, or on a body that moves the solid within it. It may be concave", {
      scale,
    }, {mesh_keys(), triangle_material_keys()}},
    {"height_field", "Ground from `heights` or from a `file`. It is for static bodies", {
      required("size", list(length, 2, 2), "Its lengths along x and z"),
      optional("heights", list(list(length, 2), 2), "The rows of heights, from the least z")
          .excluding({"file", "header", "row_labels", "decimal"}),
      optional("file", file(), "A [table, `.npy` array or PNG picture](data-files.md#heights) of heights"),
      optional("scale", length, 1, "A factor for the heights"),
      optional("row_labels", flag(), "Whether a table's first column labels its rows"),
    }, {text_table_keys(), triangle_material_keys()}},
  });
}

ValueType varying_vector(const Quantity& quantity) {
  return either({list(number(quantity).or_of_time(), 3, 3), text()});
}

ValueType body() {
  using rigid::Motion;
  const rigid::BodyDef body;
  const ValueType motion = choice<Motion>({{"static", Motion::fixed}, {"kinematic", Motion::kinematic},
                                           {"dynamic", Motion::dynamic}});
  return table({"Body", "Each entry of `[[bodies]]` is a rigid body", {
    optional("name", text(), "By default it is `body_` and the body's number"),
    optional("motion", motion, body.motion,
             "A kinematic body keeps its velocities whatever it meets, or follows expressions of `time` in the next four "
             "keys. Text in place of three values is one such expression"),
    optional("position", varying_vector(quantities::length), components(body.position), "Where its origin is"),
    optional("rotation", rotation(), "How it is turned. By default it is not"),
    optional("velocity", varying_vector(quantities::speed), components(body.velocity),
             "The velocity of the centre of mass"),
    optional("angular_velocity", varying_vector(quantities::spin), components(body.angular_velocity),
             "About the world's axes"),
    optional("shape", one_or_list(collider_shape()), "A list makes a compound. Only a body with `inertia` needs none"),
    optional("mass", number(quantities::mass).or_endless(), "By default it comes from the shapes and their densities")
        .excluding({"density"}),
    optional("center_of_mass", vector(quantities::length), "In the body's frame. By default it is that of the shapes"),
    optional("inertia", list(number(quantities::inertia).or_endless(), 3, 3),
             "The principal moments. By default the shapes'"),
    optional("inertia_rotation", rotation(), "It turns the axes of `inertia` away from the body's"),
    optional("linear_damping", number(quantities::decay_rate), body.linear_damping, "The rate at which the velocity decays"),
    optional("angular_damping", number(quantities::decay_rate), body.angular_damping,
             "The same for the angular velocity"),
    optional("gravity_scale", number(), body.gravity_scale, "A factor for gravity"),
    optional("can_sleep", flag(), body.can_sleep, "Whether it may sleep"),
    optional("asleep", flag(), body.starts_asleep, "Whether it starts asleep. It must be dynamic, and at rest"),
    optional("report_contacts", flag(), body.reports_contacts, "Whether its contacts go to `output.events`"),
    optional("report_persisting_contacts", flag(), body.reports_persisting_contacts,
             "It reports its contacts, and also each further step for which one lasts"),
    optional("min_contact_impulse", number(quantities::impulse), body.min_contact_impulse,
             "A contact is reported to begin or to persist only in a step with at least this impulse"),
    optional("tag", whole(0, 0xffff'ffff), body.tag, "A number for your own kernels, in a program that reads the scene"),
    optional("color", either({list(color(), 1), color()}), "Its colour in pictures. A list is a gradient over a layout"),
    optional("model", model(), "What pictures show in place of its shapes"),
    optional("layout", layout(), "It makes copies of the body"),
  }, {collider_keys()}, "Bodies and joints"});
}
// clang-format on

}  // namespace weft::formats::keys
