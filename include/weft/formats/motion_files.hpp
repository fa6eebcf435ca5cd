// Scenes of things that move, for programs that step them on their own.
#pragma once

#include <filesystem>
#include <weft/effects/force_field.hpp>
#include <weft/render.hpp>

namespace weft::formats {

struct SceneEffect {
  effects::Effect effect;
  std::vector<effects::InstanceDef> instances;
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
  std::vector<effects::ForceField> force_fields;
  std::vector<rigid::Buoyancy> buoyancy;
};

/// Reads a `.toml` scene, or a `.gltf` or `.glb` file with physics. `overrides` are as in `JobOptions`.
MotionScene read_motion_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// Adds the bodies, the joints, the force fields and the buoyancy, and gives the bodies' handles in the scene's order.
/// If one is refused, none stays.
std::vector<rigid::BodyId> add_to(rigid::World& world, const MotionScene& scene);

/// Adds the effects and starts their instances, whose handles it gives in the scene's order. If one is refused, none
/// stays.
std::vector<effects::InstanceId> add_to(effects::System& system, const MotionScene& scene);

/// Of a PNG file, as one frame.
effects::Texture read_texture(const std::filesystem::path& file);

/// Writes under a temporary name and renames.
void write_png(const std::filesystem::path& file, const render::Picture& picture);

}  // namespace weft::formats
