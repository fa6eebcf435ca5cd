#pragma once

#include "scenes/motion/motion_file.hpp"

namespace weft::formats {

/// A file's scene on a device. It refers to the file.
class Stage {
 public:
  /// What the scene is likely to take on a device, once its bodies have come to rest on one another.
  static double likely_bytes(const MotionFile& file);

  /// What a body takes in main memory on any device: in the scene, and in the world's own lists.
  static double host_bytes(const rigid::BodyDef& body);

  /// Refuses, at its place in the file, whatever the world or the renderer would.
  Stage(const Device& device, const MotionFile& file);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  void step();
  void wait();
  std::uint64_t steps() const { return steps_; }
  double time() const { return static_cast<double>(steps()) / file.scene.rate; }
  render::Subject subject();

  /// Their bodies are handles.
  void add_models(const std::vector<render::PlacedModel>& models);

  /// In the scene's order. They are read once for each step.
  const std::vector<rigid::Body>& bodies();

  /// Of the cloths, soft bodies and fluids that there are now.
  std::vector<deformable::Id> deformable_ids() const {
    return deformables ? deformables->ids() : std::vector<deformable::Id>();
  }

  const MotionFile& file;
  rigid::World world;
  effects::System system;
  /// A world steps more slowly beside such a system, so there is one only if it is needed.
  std::optional<deformable::System> deformables;
  SceneHandles handles;

 private:
  /// It is for a system that steps on its own.
  void keep_effects_in_snapshots();

  std::vector<render::PlacedModel> placed_;
  std::optional<render::Models> models_;  ///< They go to the device when a picture first needs them.
  std::uint64_t steps_ = 0;
  std::vector<rigid::Body> bodies_;
  std::optional<std::uint64_t> read_at_;
};

/// Returns the file's camera, or else one for what `framing` has seen.
render::Camera camera_for(const MotionFile& file, const render::Framing& framing);

}  // namespace weft::formats
