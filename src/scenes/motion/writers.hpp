#pragma once

#include "scenes/motion/motion_output.hpp"
#include "scenes/motion/stage.hpp"

namespace weft::formats {

/// Makes the files of one kind of output, from the moments of a run.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Returns whether it must see the stage after so many steps, from 0 on. `finish` is called at the end in any case.
  virtual bool wants(std::uint64_t /*steps*/) const { return false; }
  virtual void see(Stage& /*stage*/) {}
  virtual void finish(Stage& /*stage*/) {}
};

struct Assignment {
  const MotionFile& file;
  const std::string& name;
  MotionOutput& output;

  bool is_key(std::uint64_t steps) const { return steps % file.every == 0 || steps == file.scene.steps; }
};

Image image_of(const render::Picture& picture);

/// Whether an animation has a frame after so many steps, and how many it has in all.
bool is_frame(const MotionFile& file, std::uint64_t steps);
double frame_count(const MotionFile& file);

std::unique_ptr<Writer> write_bodies(const Assignment& task);
std::unique_ptr<Writer> write_trajectory(const Assignment& task);
std::unique_ptr<Writer> write_joints(const Assignment& task);
std::unique_ptr<Writer> write_events(const Assignment& task);
/// `kind` is any of those that hold particles.
std::unique_ptr<Writer> write_particles(const Assignment& task, OutputRequest::Kind kind);
/// Likewise for vertices.
std::unique_ptr<Writer> write_vertices(const Assignment& task, OutputRequest::Kind kind);
std::unique_ptr<Writer> write_gltf_animation(const Assignment& task);

/// All of a file's pictures, which share a camera and a renderer. `framing` has seen the run, if they need that.
std::unique_ptr<Writer> write_pictures(const MotionFile& file, MotionOutput& output, const Device& device,
                                       const std::optional<render::Framing>& framing);

}  // namespace weft::formats
