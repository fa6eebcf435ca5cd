#pragma once

#include <map>
#include <weft/formats/motion_files.hpp>

#include "scenes/description/description.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {

/// Where each element of a list came from, when many come from one place.
class Places {
 public:
  /// It holds from `index` on.
  void mark(size_t index, std::string place) { starts_[index] = std::move(place); }
  const std::string& of(size_t index) const { return std::prev(starts_.upper_bound(index))->second; }

 private:
  std::map<size_t, std::string> starts_;
};

struct OutputRequest {
  enum class Kind {
    bodies,
    trajectory,
    joints,
    events,
    picture,
    frames,
    gif,
    gltf,
    vertex_csv,
    vertex_vtu,
    vertex_vtp,
    vertex_series,
    particle_csv,
    particle_ply,
    particle_vtp,
    particle_series
  };

  Kind kind;
  std::string name;
  std::string place;
  bool is_chosen = true;  ///< Whether the user gave the name.
};

/// A scene, and what else its file says.
struct MotionFile {
  struct Warning {
    std::string place;
    std::string text;
  };

  MotionScene scene;
  std::string place;
  std::vector<std::string> groups{"default"};             ///< The name of each bit of a filter.
  std::vector<std::vector<std::string>> instance_places;  ///< For each of the scene's effects.
  Places body_places;
  Places joint_places;
  Places vehicle_places;
  Places buoyancy_places;
  std::vector<std::string> deformable_places;  ///< Of the cloths, then the soft bodies, and then the fluids.
  std::string world_place;
  std::string picture_place;
  std::string camera_place;
  vec3f seen_from{0.5F, 0.45F, 1};  ///< For a camera that frames the scene.
  bool shows_models = true;
  std::vector<Warning> warnings;

  std::vector<OutputRequest> outputs;
  size_t every = 1;  ///< The steps from one row of a table over time, or one key of an animation, to the next.
  double frame_rate = 30;
  std::vector<Path> inputs;

  bool wants(OutputRequest::Kind kind) const { return std::ranges::count(outputs, kind, &OutputRequest::kind) != 0; }

  /// Adds a body, and notes the place that it came from.
  void add(rigid::BodyDef body, const std::string& from);
};

/// It completes the description with the names of the result files that are written by default.
MotionFile make_motion(Description& description);

}  // namespace weft::formats
