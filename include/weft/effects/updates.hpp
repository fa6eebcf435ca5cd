// What acts on an effect's particles in each step.
#pragma once

#include <functional>
#include <variant>
#include <weft/commands.hpp>
#include <weft/effects/particles.hpp>

namespace weft::effects {

/// Gives an attribute a value: at birth in `Effect::init`, and in each step in `Effect::update`.
struct Set {
  template <class T>
  Set(const Attribute<T>& target, const std::type_identity_t<Expr<T>>& given)
      : attribute(target.text), type(type_name<T>()), value(given) {}
  Set(std::string name, std::string name_of_type, Formula given)
      : attribute(std::move(name)), type(std::move(name_of_type)), value(std::move(given)) {}

  std::string attribute;
  std::string type;  ///< Such as "vec3f". It may be empty for a built-in attribute.
  Formula value;
};

struct Accelerate {
  Expr<vec3f> value;
};

/// Away from `origin`, which is the instance's if it has no text.
struct AccelerateRadially {
  Expr<f32> value;
  Expr<vec3f> origin = "";
};

/// Around the line through `origin`, by the right hand. An origin with no text is the instance's. An axis with no text
/// is y: the instance's if the origin is, and else that of the particles' space.
struct AccelerateTangentially {
  Expr<f32> value;
  Expr<vec3f> origin = "";
  Expr<vec3f> axis = "";
};

/// The velocity's difference from `wind` falls by the factor e in 1 / `value` seconds.
struct Drag {
  Expr<f32> value;
  Expr<vec3f> wind = 0;
};

/// An acceleration of `strength` / distance², which fades out within `radius`.
struct Attract {
  Expr<vec3f> position;
  Expr<f32> strength = 1;
  Expr<f32> radius = 0.1;
};

/// Steers onto a sphere's surface, and leaves the motion along it alone.
struct ConformToSphere {
  Expr<vec3f> center;
  Expr<f32> radius = 1;
  Expr<f32> acceleration = 20;
  Expr<f32> max_speed = 5;
  Expr<f32> reach = 1e30;  ///< From the surface.
};

/// Curl noise: an acceleration with no sources and no sinks, whose root mean square is `strength`.
struct Turbulence {
  Expr<f32> strength = 1;
  Expr<f32> size = 1;  ///< Of an eddy.
  Expr<f32> rate = 0;  ///< At which the eddies change, for each second.
};

/// `terms::inside_sphere` and `terms::inside_box` make it a volume. A particle dies where its way first enters that.
struct Kill {
  Expr<bool> when;
};

/// All that is behind the plane is solid.
struct CollideWithPlane {
  Expr<vec3f> point = 0;
  Expr<vec3f> normal{0, 1, 0};
  Expr<f32> bounce = 0.5;    ///< The share of the closing speed that is kept.
  Expr<f32> friction = 0.2;  ///< Coulomb's.
  bool kills = false;
  Expr<f32> radius = 0;  ///< The particle's.
};

/// With the surfaces that the first camera sees, in the picture that `System::set_depth` gave.
struct CollideWithDepth {
  Expr<f32> bounce = 0.5;
  Expr<f32> friction = 0.2;
  bool kills = false;
  Expr<f32> radius = 0;
  Expr<f32> thickness = 0.25;  ///< A particle that is farther than this behind a surface passes behind it.
};

/// With the colliders of the system's world, and with its cloths and soft bodies.
struct CollideWithBodies {
  Expr<f32> bounce = 0.5;
  Expr<f32> friction = 0.2;
  bool kills = false;
  u32 groups = ~0U;
  Expr<f32> radius = 0;
  Expr<f32> mass = 0;  ///< A particle with a mass pushes the dynamic bodies that it hits.
};

struct KernelStep {
  Commands& commands;   ///< Do not submit it.
  Particles particles;  ///< With this step's newborn and dying, and for this step alone.
  View<f32> seconds;    ///< For which each one moves in it.
};

/// Records your own kernels, and does not use the system. As with `rigid::Callback`, it may be called again for a step.
/// A step with very many births runs it several times, and each particle moves in only one of those.
struct RunKernel {
  std::function<void(const KernelStep&)> record;
};

using Update = std::variant<Accelerate, AccelerateRadially, AccelerateTangentially, Drag, Attract, ConformToSphere,
                            Turbulence, Kill, Set, CollideWithPlane, CollideWithBodies, RunKernel, CollideWithDepth>;

}  // namespace weft::effects
