// An effect is data: when its particles are born, how they start, what acts on them, and how they look.
// Units are SI, angles are in radians, and Y is up.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <variant>
#include <weft/commands.hpp>
#include <weft/effects/particles.hpp>
#include <weft/mesh.hpp>
#include <weft/rigid/pose.hpp>

namespace weft::effects {

using rigid::Pose;

inline constexpr double forever = std::numeric_limits<double>::infinity();

/// Birth k of each cycle falls k / `per_second` after the cycle's start.
struct Rate {
  double per_second = 0;
  double start = 0;  ///< On the instance's clock.
  double duration = forever;
  double every = forever;  ///< From one cycle's start to the next.
  double cycles = forever;
  Pose pose{};  ///< In the instance.
};

struct Burst {
  u32 count = 0;
  double start = 0;
  double every = forever;
  double cycles = forever;
  Pose pose{};
};

/// These three are for a child, and their expressions may read `parent`. A count is rounded down.
struct OnDeath {
  Expr<f32> count = 1;
};

/// For the first hit in each step.
struct OnCollision {
  Expr<f32> count = 1;
};

/// Along the parent's way, from its birth on.
struct Trail {
  Expr<f32> per_second = 60;
};

/// Where two colliders of the world begin to touch. Such an effect has one instance at most.
struct OnContact {
  Expr<f32> count = 1;
  f32 min_speed = 0.5F;  ///< At which they close.
  u32 groups = ~0U;      ///< One of the two must be in one of these.
};

/// An effect has any number of the first two, or one of the others.
using Spawner = std::variant<Rate, Burst, OnDeath, OnCollision, Trail, OnContact>;

/// What births are spread evenly over. A circle lies in the xz plane. A cone's tip is at the origin, and it opens along
/// y.
struct Emitter {
  enum class Shape { point, circle, sphere, cone, box, mesh };

  Shape shape = Shape::point;
  bool on_surface = false;  ///< The rim of a circle, or the side of a cone. A mesh always has it.
  Expr<f32> radius = 1;
  Expr<f32> height = 1;
  Expr<vec3f> size = 1;  ///< A box's whole edges, or a mesh's scale.
  Mesh mesh{};
};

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

/// Away from `origin`.
struct AccelerateRadially {
  Expr<f32> value;
  Expr<vec3f> origin = 0;
};

/// Around the line through `origin`, by the right hand.
struct AccelerateTangentially {
  Expr<f32> value;
  Expr<vec3f> origin = 0;
  Expr<vec3f> axis{0, 1, 0};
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

/// `terms::inside_sphere` and `terms::inside_box` make it a volume.
struct Kill {
  Expr<bool> when;
};

/// Particles collide as points, and all that is behind the plane is solid.
struct CollideWithPlane {
  Expr<vec3f> point = 0;
  Expr<vec3f> normal{0, 1, 0};
  Expr<f32> bounce = 0.5;    ///< The share of the closing speed that is kept.
  Expr<f32> friction = 0.2;  ///< Coulomb's.
  bool kills = false;
};

/// With the colliders of the system's world, which feel nothing of it. It needs `Space::world`.
struct CollideWithBodies {
  Expr<f32> bounce = 0.5;
  Expr<f32> friction = 0.2;
  bool kills = false;
  u32 groups = ~0U;
};

struct KernelStep {
  Commands& commands;   ///< Do not submit it.
  Particles particles;  ///< With this step's newborn and dying, and for this step alone.
  View<f32> seconds;    ///< For which each one moves in it.
};

/// Records your own kernels, and does not use the system. As with `rigid::Callback`, it may be called again for a step.
struct RunKernel {
  std::function<void(const KernelStep&)> record;
};

using Update = std::variant<Accelerate, AccelerateRadially, AccelerateTangentially, Drag, Attract, ConformToSphere,
                            Turbulence, Kill, Set, CollideWithPlane, CollideWithBodies, RunKernel>;

/// Rows from the top. Each pixel is sRGB red in the lowest byte, then green, blue and alpha.
struct Texture {
  u32 width = 0;
  u32 height = 0;
  std::vector<u32> pixels{};
  vec2u frames{1, 1};  ///< A flipbook's columns and rows. Its frames go row by row, and then start again.

  friend bool operator==(const Texture&, const Texture&) = default;
};

struct Look {
  enum class Blend { additive, alpha };

  Blend blend = Blend::additive;
  Expr<vec4f> color = "color";  ///< Linear, with alpha. Above 1 it blooms.
  Expr<vec2f> size = "size";    ///< The whole width and height.
  Expr<f32> angle = "angle";
  Expr<f32> frame = "frame";
  Expr<f32> stretch = 0;   ///< The seconds of motion that a sprite trails behind it.
  Expr<vec3f> facing = 0;  ///< A flat sprite's normal, or zero to face the eye.
  Texture texture{};       ///< With none, a sprite is a disc.
  f32 softness = 1;        ///< The share of a disc's radius, or of a ribbon's half width, over which it fades out.
  f32 shading = 0;         ///< From 0, which glows, to 1, which the sun and the sky light like a ball.
  bool is_ribbon = false;  ///< It joins the particles of an instance that have the same `ribbon`, by their ids.
  bool is_visible = true;
};

struct PropertyDef {
  template <class T>
  PropertyDef(const Property<T>& property) : name(property.text), initial(property.initial) {}
  PropertyDef(std::string given, Value value) : name(std::move(given)), initial(std::move(value)) {}

  std::string name;
  Value initial;
};

/// In local space, particles move with their instance after they are born.
enum class Space { world, local };

struct Effect {
  std::string name;
  u32 capacity = 10'000;  ///< For all its instances together. Those that die in a step make room for the next.
  Space space = Space::world;
  double prewarm = 0;  ///< The seconds for which a new instance has run already.
  std::vector<PropertyDef> properties{};
  std::vector<Spawner> spawn{};
  Emitter emit{};
  std::vector<Set> init{};  ///< They may read one another, in any order.
  std::vector<Update> update{};
  Look look{};
  /// They share its instances, its space and its prewarming, and may read its properties.
  std::vector<Effect> children{};
  std::string place{};  ///< Where it was written, for errors.
};

}  // namespace weft::effects
