// Meshes with textures and materials, which pictures show in place of a body's colliders.
#pragma once

#include <memory>
#include <optional>
#include <weft/device.hpp>
#include <weft/rigid/body.hpp>

namespace weft::render {

struct Picture {
  u32 width = 0;
  u32 height = 0;
  std::vector<u32> pixels;  ///< Rows from the top. Each is sRGB red in the lowest byte, then green, blue and alpha.
};

/// What a texture shows beyond its edges.
enum class Wrap : u32 { repeat, mirror, clamp };

struct MaterialMap {
  std::shared_ptr<const Picture> picture{};  ///< If it is null, the material has no such map.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool is_nearest = false;  ///< Whether texels are drawn as squares.
  u32 coordinates = 0;      ///< Which of a surface's two sets it uses.
  vec2f u_axis{1, 0};       ///< The coordinates (u, v) become u `u_axis` + v `v_axis` + `offset`.
  vec2f v_axis{0, 1};
  vec2f offset{};
};

/// The metallic-roughness material of glTF. Colours are linear, and each map multiplies its factor.
struct Material {
  enum class Alpha : u32 { opaque, masked, blended };

  vec4f color{1, 1, 1, 1};
  f32 metallic = 0;
  f32 roughness = 0.5F;
  vec3f emission{};
  Alpha alpha = Alpha::opaque;
  f32 cutoff = 0.5F;  ///< A masked surface has holes where its alpha is below this.
  f32 normal_scale = 1;
  MaterialMap color_map{};
  MaterialMap metallic_roughness_map{};  ///< Its blue is the metallic part, and its green the roughness.
  MaterialMap normal_map{};
  MaterialMap emission_map{};
};

/// Triangles of one material, which are seen from both sides. Each list but the first and the last may be empty, and
/// otherwise has a value for each position.
struct ModelSurface {
  std::vector<vec3f> positions;
  std::vector<vec3f> normals{};                     ///< With none, the triangles look flat.
  std::array<std::vector<vec2f>, 2> coordinates{};  ///< (0, 0) is a texture's top left corner.
  std::vector<vec4f> colors{};
  std::vector<std::array<u32, 3>> triangles;
  Material material{};
};

using Model = std::vector<ModelSurface>;

struct PlacedModel {
  std::shared_ptr<const Model> model{};   ///< If it is null, this only hides the body's colliders.
  rigid::BodyId body{};                   ///< With none, the model stands still in the world.
  rigid::Pose pose{};                     ///< In the body's frame.
  mat3x3f stretch = mat3x3f::identity();  ///< It comes before the pose.
};

/// Models on a device. Those that share a `Model` or a `Picture` share its memory there. A body that has a model shows
/// none of its colliders, and a model goes when its body is removed.
class Models {
 public:
  /// Throws an `InputError` for a model whose lists do not fit together, or that has a number which is not finite.
  Models(const Device& device, std::vector<PlacedModel> placed);

  const std::vector<PlacedModel>& placed() const;

 private:
  friend struct ModelsOnDevice;
  std::shared_ptr<const struct ModelsOnDevice> state_;
};

}  // namespace weft::render
