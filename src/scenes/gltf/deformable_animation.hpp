#pragma once

#include "scenes/gltf/model_builder.hpp"
#include "scenes/motion/stage.hpp"

namespace weft::formats {

/// The cloths, soft bodies and fluids in a glTF animation. A cloth or a soft body is a mesh with a morph target for
/// each frame. A fluid has a mesh of its surface for each frame, whose scale is 0 at other times.
class DeformableAnimation {
 public:
  /// Past either of these, every second frame is left out, as often as it takes.
  static constexpr size_t most_frames = 256;
  static constexpr size_t most_bytes = size_t{128} << 20;

  /// Call this for each frame of a run, from its start.
  void see(Stage& stage);
  /// The end of the run is always a frame.
  void finish(Stage& stage, GltfBuilder& builder);

 private:
  using Triangles = std::vector<std::array<u32, 3>>;

  struct Skin {
    std::vector<vec3f> positions;
    std::vector<vec3f> normals;
    Triangles triangles;  ///< Those of a cloth or a soft body are left out here if they are all of the first frame's.
    bool is_whole = false;
  };

  struct Frame {
    float time = 0;
    std::vector<Skin> skins;  ///< In the system's order.
    size_t bytes = 0;
  };

  void take_frame(Stage& stage);
  Skin solid_skin(const deformable::Vertices& read, size_t part) const;
  static Skin fluid_skin(const deformable::Particles& fluid);

  void add_solid(GltfBuilder& builder, size_t part, const std::string& name, int material);
  void add_fluid(GltfBuilder& builder, size_t part, const std::string& name, int material) const;

  std::vector<Frame> frames_;
  size_t seen_ = 0;
  size_t stride_ = 1;
  /// The accessors of the frames' times and of their targets' weights, which all meshes share.
  std::optional<std::pair<int, int>> morph_keys_;
};

}  // namespace weft::formats
