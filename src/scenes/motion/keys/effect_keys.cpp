#include <weft/effects/effect.hpp>

#include "scenes/data_keys.hpp"
#include "scenes/motion/keys/motion_keys.hpp"

namespace weft::formats::keys {
namespace {

/// An expression, with the default that the library's own struct has.
Key formula(std::string_view name, const Quantity& quantity, const effects::Formula& value, std::string_view meaning) {
  const std::optional<double> constant = parse_number(value.text);
  return optional(name, expression(quantity), constant ? Default(*constant) : Default(value.text), meaning);
}

Key formula(std::string_view name, const effects::Formula& value, std::string_view meaning) {
  return formula(name, quantities::number, value, meaning);
}

// clang-format off
ValueType spawner() {
  const effects::OnContact contact;
  const ValueType time = expression(quantities::time);
  return table({"Spawner", "A spawner says when particles are born. It needs one of `rate`, `burst`, `per_meter` and `on`", {
    optional("rate", expression(quantities::frequency),
             "The births a second. A child's leaves a trail along its parent's way")
        .excluding({"burst", "per_meter", "on", "count", "min_speed", "groups"}),
    optional("burst", expression(), "So many are born at once, rounded down")
        .excluding({"per_meter", "on", "duration", "count", "min_speed", "groups"}),
    optional("per_meter", expression(), "The births for each metre that the spawner moves")
        .excluding({"on", "start", "duration", "every", "cycles", "count", "min_speed", "groups"}),
    optional("start", time, static_cast<double>(effects::Rate().start), "When the first cycle starts, on the instance's clock"),
    optional("duration", time, "How long a `rate` lasts in each cycle. By default it has no end"),
    optional("every", time, "The time from one cycle's start to the next. By default there is one cycle"),
    optional("cycles", whole(1, 1'000'000'000), "The number of cycles. By default they have no end"),
    optional("on", choice({"death", "collision", "contact"}),
             "Births come where a parent dies, where it first hits something in a step, or where two bodies meet")
        .excluding({"start", "duration", "every", "cycles", "position", "rotation"}),
    formula("count", contact.count, "The births for each such event, rounded down"),
    optional("min_speed", number(quantities::speed), contact.min_speed, "The least closing speed of a `contact`"),
    optional("groups", one_or_list(text()), "One body of a `contact` must be in one of these. By default any will do"),
  }, {pose_keys()}});
}

ValueType emitter() {
  const effects::Emitter emitter;
  const Key radius = formula("radius", quantities::length, emitter.radius, "The radius");
  const Key surface = optional("surface", flag(), emitter.on_surface, "Whether births lie on its boundary alone");
  const Key axis = optional("axis", expression(), "The shape is turned so that its y axis points this way");
  return typed({"Emitter", "An effect's `emit` is the shape over which births are spread evenly"}, {
    {"point", "The origin"},
    {"circle", "A disc in the xz plane", {radius, surface, axis}},
    {"sphere", "A sphere", {radius, surface}},
    {"cone", "A cone that starts at the origin, and opens along y", {
      radius,
      formula("height", quantities::length, emitter.height, "The height"),
      surface,
      formula("start_radius", quantities::length, emitter.start_radius, "The radius at the origin"),
      axis,
    }},
    {"box", "A box", {formula("size", quantities::length, emitter.size, "The lengths of its edges"), surface, axis}},
    {"mesh", "The surface of a mesh", {
      optional("scale", extent(number(quantities::length).positive()), 1, "The length of the mesh's unit"),
      formula("size", emitter.size, "A further factor on each axis, which may vary"),
      axis,
    }, {mesh_keys()}},
  });
}

template <class Collision>
std::vector<Key> collision_keys(std::vector<Key> own) {
  const Collision collision;
  own.push_back(formula("bounce", collision.bounce, "The fraction of the closing speed that is kept"));
  own.push_back(formula("friction", collision.friction, "The coefficient of friction"));
  own.push_back(optional("kill", flag(), collision.kills, "Whether a particle dies where it hits"));
  own.push_back(formula("radius", quantities::length, collision.radius, "The particle's radius"));
  return own;
}

ValueType update() {
  using namespace effects;
  using quantities::acceleration;
  using quantities::length;
  const Attract attract{.position = 0};
  const ConformToSphere conform{.center = 0};
  const Turbulence turbulence;
  const CollideWithPlane plane;
  const Key strength = required("value", expression(acceleration), "The size of the acceleration");
  const Key origin = optional("origin", expression(length), "By default it is the instance's origin");
  return typed({"Update", "Each entry of an effect's `update` acts on its particles in every step"}, {
    {"accelerate", "An acceleration, such as gravity", {required("value", expression(acceleration), "Its vector")}},
    {"accelerate_radially", "An acceleration away from a point", {strength, origin}},
    {"accelerate_tangentially", "An acceleration around a line, by the right hand", {
      strength,
      origin,
      optional("axis", expression(), "By default it is y, which is the instance's y if the origin is the instance's"),
    }},
    {"drag", "The velocity's difference from the wind decays", {
      required("value", expression(), "The rate of the decay, in 1/s"),
      formula("wind", quantities::speed, Drag{.value = 0}.wind, "The velocity of the wind"),
    }},
    {"attract", "An acceleration of strength / distance² toward a point", {
      required("position", expression(length), "The point"),
      formula("strength", attract.strength, "In m³/s²"),
      formula("radius", length, attract.radius, "The acceleration fades out within this distance"),
    }},
    {"conform_to_sphere", "It steers particles onto a sphere, and leaves their motion along it alone", {
      required("center", expression(length), "The sphere's centre"),
      formula("radius", length, conform.radius, "The sphere's radius"),
      formula("acceleration", acceleration, conform.acceleration, "The greatest acceleration"),
      formula("max_speed", quantities::speed, conform.max_speed, "The greatest speed toward the surface"),
      formula("reach", length, conform.reach, "It acts within this distance of the surface"),
    }},
    {"turbulence", "Curl noise, which has no sources and no sinks", {
      formula("strength", acceleration, turbulence.strength, "The root mean square of the acceleration"),
      formula("size", length, turbulence.size, "The size of an eddy"),
      formula("rate", quantities::frequency, turbulence.rate, "The rate at which the eddies change"),
    }},
    {"kill", "It ends particles", {required("when", expression(), "A particle dies where this first holds")}},
    {"set", "It gives an attribute a value", {
      required("attribute", text(), "The attribute's name"),
      required("value", expression(), "Its new value"),
    }},
    {"collide_with_plane", "Particles bounce off all that lies behind a plane", collision_keys<CollideWithPlane>({
      formula("point", length, plane.point, "A point of the plane"),
      formula("normal", plane.normal, "It points out of the solid"),
    })},
    {"collide_with_bodies", "Particles bounce off the scene's bodies",
     collision_keys<CollideWithBodies>({
      optional("groups", one_or_list(text()), "The groups of the bodies that they meet. By default they meet all"),
      optional("mass", expression(quantities::mass), 0, "A particle with a mass pushes the bodies that it hits"),
    })},
  });
}

ValueType look() {
  using Blend = effects::Look::Blend;
  using Opacity = effects::Look::Opacity;
  const effects::Look look;
  return table({"Look", "An effect's `look` says how its particles are drawn", {
    optional("blend", choice<Blend>({{"additive", Blend::additive}, {"alpha", Blend::alpha},
                                     {"premultiplied", Blend::premultiplied}, {"multiply", Blend::multiply},
                                     {"masked", Blend::masked}, {"opaque", Blend::opaque}}),
             look.blend, "How a particle combines with what is behind it"),
    optional("cutoff", number(), look.cutoff, "The alpha from which a `masked` particle is solid"),
    formula("color", look.color, "A linear colour with alpha. Above 1 it blooms"),
    formula("size", quantities::length, look.size, "The whole width, or a width and a height"),
    formula("angle", quantities::angle, look.angle, "It turns a sprite in its plane, and twists a ribbon"),
    formula("frame", look.frame, "The frame of a flipbook"),
    formula("stretch", quantities::time, look.stretch, "The time of motion that a sprite trails behind it"),
    formula("facing", look.facing, "The normal of a flat sprite or ribbon. With 0, it faces the camera"),
    optional("texture", file(), "A PNG file. By default a sprite is a disc"),
    optional("frames", list(whole(1, 4096), 2, 2), {look.texture.frames.x, look.texture.frames.y},
             "The columns and rows of the flipbook in the texture"),
    optional("opacity", choice<Opacity>({{"automatic", Opacity::automatic}, {"alpha", Opacity::alpha},
                                         {"red", Opacity::red}, {"green", Opacity::green}, {"blue", Opacity::blue}}),
             look.opacity, "The texture's channel that gives the opacity"),
    optional("mesh", table({"Particle mesh", "A look's `mesh` is drawn in place of each sprite", {
      optional("scale", extent(number(quantities::length).positive()), 1, "The length of its unit, at a size of 1"),
    }, {mesh_keys()}}), "By default a particle is a sprite").excluding({"texture", "frames", "ribbon"}),
    optional("in_pixels", flag(), look.is_sized_in_pixels, "Whether the size is in pixels, and not in metres"),
    optional("light", number(), look.light, "A factor for the light that it sheds on what is near"),
    optional("shadows", flag(), look.casts_shadows, "Whether it casts a shadow, as far as it hides anything"),
    optional("softness", number(), look.softness, "The fraction of a disc's radius over which it fades out"),
    optional("shading", number(), look.shading, "At 0 it glows, and at 1 the sun and the sky light it like a ball"),
    optional("ribbon", flag(), look.is_ribbon, "Whether particles with the same attribute `ribbon` are joined"),
    optional("visible", flag(), look.is_visible, "Whether pictures show it"),
  }});
}

ValueType map() {
  return table({"Map", "Each of an effect's `maps` is a texture or a field, which `sample(NAME, point)` reads", {
    required("file", file(), "A PNG file, or a `.npy` array `a[x, y]`, `a[x, y, z]` or `a[x, y, z, component]`"),
    optional("low", vector(quantities::length), {0, 0, 0}, "The least corner of the box that its cells fill"),
    optional("high", vector(quantities::length), {1, 1, 1}, "The greatest corner"),
    optional("repeat", flag(), false, "Whether it repeats outside the box"),
    optional("srgb", flag(), "Whether a PNG file's colours are converted from sRGB to linear. By default they are"),
  }});
}

ValueType properties() {
  const ValueType column = list(number(), 2, 4);
  const ValueType constant = either({flag(), number(), column, list(column, 2, 4)})
      .called("constant", "A constant is a number, `true` or `false`, a vector, or a matrix as a list of its columns");
  return named(either({constant, table({"Typed constant", "It gives a property a type other than that of floats", {
    required("type", text(), "Such as `u32` or `vec2i`"),
    required("value", constant, "The value"),
  }})}));
}

}  // namespace

ValueType effect() {
  using effects::Space;
  const effects::Effect effect;
  const ValueType instance = table({"Instance", "An instance is one running copy of an effect, posed within it", {
    optional("seed", whole(0, 0xffff'ffff), "By default it comes from the run's seed and the effect's name"),
    optional("properties", properties(), "The values that differ from the effect's"),
    optional("scale", number().positive(), "By default it is the effect's"),
    optional("body", text(), "By default it is the effect's"),
  }, {pose_keys()}});
  return table({"Effect", "Each entry of `[[effects]]` is a particle effect", {
    optional("name", text(), "By default it is `effect_` and the effect's number"),
    optional("parent", text(), "The name of the effect whose instances and space it shares, as a child")
        .excluding({"position", "rotation", "instances", "space", "prewarm", "scale", "body", "visible_radius"}),
    optional("capacity", whole(1, 500'000'000), effect.capacity, "The most particles of all its instances together"),
    optional("space", choice<Space>({{"world", Space::world}, {"local", Space::local}}), effect.space,
             "In `local` space, particles move with their instance"),
    optional("prewarm", number(quantities::time), effect.prewarm, "How long an instance has run when it starts"),
    required("spawn", one_or_list(spawner()), "When particles are born"),
    optional("emit", emitter(), "Where they are born. By default it is a point"),
    optional("properties", properties(), "Values that each instance has, which expressions can read"),
    optional("attributes", named(text()), "The types of the particles' own attributes, such as `f32` or `vec3f`"),
    optional("init", named(expression()), "The attributes at birth. They may read one another, in any order"),
    optional("update", list(update()), "What acts on the particles, in this order"),
    optional("look", look(), "How they are drawn"),
    optional("maps", named(map()), "Textures and fields that its expressions can sample"),
    optional("scale", number().positive(), 1, "A factor for the lengths of its instances"),
    optional("body", text(), "The name of a body that its instances ride on. Their poses are then in that body's frame"),
    optional("visible_radius", number(quantities::length), "An instance pauses while the camera sees none of a sphere of this radius"),
    optional("instances", list(instance), "By default there is one"),
  }, {pose_keys()}, "Effects"});
}
// clang-format on

}  // namespace weft::formats::keys
