// How an effect's particles are drawn.
#pragma once

#include <vector>
#include <weft/effects/expr.hpp>
#include <weft/mesh.hpp>

namespace weft::effects {

/// Rows from the top. Each pixel is sRGB red in the lowest byte, then green, blue and alpha.
struct Texture {
  u32 width = 0;
  u32 height = 0;
  std::vector<u32> pixels{};
  vec2u frames{1, 1};  ///< A flipbook's columns and rows. Its frames go row by row, and then start again.

  friend bool operator==(const Texture&, const Texture&) = default;
};

struct Look {
  enum class Blend {
    additive,
    alpha,
    premultiplied,  ///< Its colour is added, and its alpha hides what is behind it.
    multiply,       ///< It tints what is behind it.
    masked,         ///< It is solid where its alpha reaches `cutoff`, and absent elsewhere.
    opaque,
  };

  /// The channel of the texture that gives the opacity. With any but alpha, the texture gives no colour. `automatic` is
  /// red for a grey texture with no transparency that is blended by its alpha or masked, and else alpha.
  enum class Opacity { automatic, alpha, red, green, blue };

  Blend blend = Blend::additive;
  Expr<vec4f> color = "color";  ///< Linear, with alpha. Above 1 it blooms.
  Expr<vec2f> size = "size";    ///< The whole width and height.
  Expr<f32> angle = "angle";    ///< It turns a sprite in its plane, and twists a ribbon about its way.
  Expr<f32> frame = "frame";
  Expr<f32> stretch = 0;   ///< The seconds of motion that a sprite trails behind it.
  Expr<vec3f> facing = 0;  ///< The normal of a flat sprite or ribbon, or zero to face the eye.
  Texture texture{};       ///< With none, a sprite is a disc.
  f32 softness = 1;        ///< The share of a disc's radius, or of a ribbon's half width, over which it fades out.
  f32 shading = 0;         ///< From 0, which glows, to 1, which the sun and the sky light like a ball.
  bool is_ribbon = false;  ///< It joins the particles of an instance that have the same `ribbon`, by their ids.
  bool is_visible = true;
  Opacity opacity = Opacity::automatic;
  f32 cutoff = 0.5F;
  bool is_sized_in_pixels = false;
  /// It is drawn in place of a sprite. `size` scales it, with the width for x and z. Its z axis is turned to `facing`
  /// if that is given, and `angle` turns it about that axis.
  Mesh mesh{};
  f32 light = 1;  ///< A factor for the light that it sheds on bodies and on shaded particles.
  bool casts_shadows = true;
};

}  // namespace weft::effects
