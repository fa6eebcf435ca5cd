#pragma once

#include <weft/rigid/rope_span.hpp>

#include "scenes/gltf/model_builder.hpp"

namespace weft::formats {

/// The ropes of pulleys in a glTF animation. Each span is a node, which is moved, turned and scaled.
class RopeAnimation {
 public:
  /// Adds a key.
  void see(std::span<const rigid::RopeSpan> spans);
  bool empty() const { return tracks_.empty(); }

  /// `cylinder` is a mesh along y with a radius and a height of 1, and `times` the accessor of the keys' times.
  void finish(int cylinder, int times, GltfBuilder& builder) const;

 private:
  struct Track {
    rigid::Quat rotation;
    std::vector<float> positions;
    std::vector<float> rotations;
    std::vector<float> scales;
  };

  std::vector<Track> tracks_;
};

}  // namespace weft::formats
