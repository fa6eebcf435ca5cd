// Scenes of things that move, for programs that step them on their own.
#pragma once

#include <filesystem>
#include <weft/deformable.hpp>
#include <weft/effects/force_field.hpp>
#include <weft/effects/time_function.hpp>
#include <weft/render.hpp>

namespace weft::formats {

struct SceneEffect {
  effects::Effect effect;
  std::vector<effects::InstanceDef> instances;  ///< The `index` of each one's body is into the scene's `bodies`.
};

/// The members of one drive that follow the time, in a run of a scene's joints.
struct VaryingDrives {
  std::size_t first_joint = 0;
  std::size_t joints = 1;
  std::size_t drive = 0;
  std::optional<effects::TimeFunction> position;
  double position_unit = 1;  ///< It converts the value of `position` to metres or radians.
  std::optional<effects::TimeFunction> velocity;
  std::optional<effects::TimeFunction> max_force;
  std::optional<effects::TimeFunction> max_speed;
};

/// A run of a scene's kinematic bodies that follow the time, by their pose or else by their velocities.
struct VaryingBodies {
  std::size_t first_body = 0;
  std::size_t bodies = 1;
  /// Each body moves and turns by as much as these two have changed since time 0.
  std::optional<effects::TimeFunction> position;
  std::optional<effects::TimeFunction> angle;  ///< In degrees, about `axis` in the body's own frame.
  vec3f axis{0, 1, 0};
  std::optional<effects::TimeFunction> velocity;
  std::optional<effects::TimeFunction> angular_velocity;

  bool follows_pose() const { return position || angle; }
};

struct SceneCharacter {
  std::size_t body = 0;  ///< Its index in the scene's `bodies`, where its `rigid::body_of` stands for it.
  rigid::CharacterDef character;
};

/// A run of a scene's characters whose wanted velocity follows the time.
struct VaryingCharacters {
  std::size_t first_character = 0;
  std::size_t characters = 1;
  effects::TimeFunction velocity;
};

struct TimedControl {
  double time = 0;  ///< It holds from then on.
  rigid::VehicleControl control;
};

struct SceneVehicle {
  rigid::VehicleDef vehicle;           ///< The `index` of its body is into the scene's `bodies`.
  std::vector<TimedControl> controls;  ///< Their times rise.
};

struct MotionScene {
  std::uint64_t steps = 0;
  double rate = 60;  ///< Steps a second.
  rigid::Settings world;
  std::vector<rigid::BodyDef> bodies;
  std::vector<rigid::JointDef> joints;  ///< The `index` of each of their two bodies is into `bodies`.
  u32 seed = 0;
  std::vector<SceneEffect> effects;
  std::optional<render::Camera> camera;
  render::Settings picture;
  /// `bodies` and `joints` hold the values of these at time 0.
  std::vector<VaryingBodies> varying_bodies{};
  std::vector<VaryingDrives> varying_drives{};
  std::vector<effects::ForceField> force_fields{};
  std::vector<rigid::Buoyancy> buoyancy{};
  std::vector<render::PlacedModel> models{};   ///< The `index` of each one's body is into `bodies`.
  std::vector<deformable::ClothDef> cloths{};  ///< So is that of each pin's body, here and below.
  std::vector<deformable::SoftBodyDef> soft_bodies{};
  std::vector<deformable::FluidDef> fluids{};
  std::vector<SceneCharacter> characters{};  ///< They are in the order of their bodies.
  std::vector<VaryingCharacters> varying_characters{};
  std::vector<SceneVehicle> vehicles{};

  bool has_deformables() const { return !cloths.empty() || !soft_bodies.empty() || !fluids.empty(); }
  /// Whether it has anything that a `rigid::World` steps. Effects can do without one.
  bool has_world() const { return !bodies.empty() || has_deformables(); }
};

/// In the scene's order.
struct SceneHandles {
  std::vector<rigid::BodyId> bodies;
  std::vector<rigid::JointId> joints;
  std::vector<rigid::CharacterId> characters{};
  std::vector<rigid::VehicleId> vehicles{};
};

/// Reads a `.toml` scene, or a `.gltf` or `.glb` file with physics. `overrides` are as in `JobOptions`.
MotionScene read_motion_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// Adds the bodies, the characters, the vehicles, the joints, the force fields and the buoyancy, and gives the bodies'
/// handles in the scene's order. If one is refused, none stays.
std::vector<rigid::BodyId> add_to(rigid::World& world, const MotionScene& scene);

/// Does the same, and gives the other handles too.
SceneHandles add_with_joints(rigid::World& world, const MotionScene& scene);

/// Call this before each `World::step()`. It gives all that follows an expression or a list of controls its values for
/// that step, and passes over those that have been removed. It waits for nothing and goes only by the world's time, so
/// a world that was restored from a snapshot goes on with the same bits.
void follow_time(rigid::World& world, const MotionScene& scene, const SceneHandles& handles);

/// Adds the effects and starts their instances, whose handles it gives in the scene's order. If one is refused, none
/// stays. Instances that ride on bodies need `bodies`, which are the handles of the scene's.
std::vector<effects::InstanceId> add_to(effects::System& system, const MotionScene& scene,
                                        std::span<const rigid::BodyId> bodies = {});

/// Adds the cloths, then the soft bodies and then the fluids, and gives their handles in that order. If one is refused,
/// none stays. Pins on bodies need `bodies`, which are the handles of the scene's. Add the bodies first in any case, so
/// that no fluid starts within them.
std::vector<deformable::Id> add_to(deformable::System& system, const MotionScene& scene,
                                   std::span<const rigid::BodyId> bodies = {});

/// Returns the scene's models on the bodies with these handles, which is what `render::Models` takes.
std::vector<render::PlacedModel> models_on(const MotionScene& scene, std::span<const rigid::BodyId> bodies);

/// Returns the meshes of a `.gltf` or `.glb` file where its scene has them, with no bodies. It needs no physics.
std::vector<render::PlacedModel> read_models(const std::filesystem::path& file);

/// Of a PNG file, as one frame.
effects::Texture read_texture(const std::filesystem::path& file);

/// Writes under a temporary name and renames.
void write_png(const std::filesystem::path& file, const render::Picture& picture);

}  // namespace weft::formats
