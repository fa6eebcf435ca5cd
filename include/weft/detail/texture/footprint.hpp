// Which texels a sample takes, and with what weights. It follows "Image Operations" of the Vulkan specification, to
// which WebGPU's sampling maps.
#pragma once

#include <weft/kernel/fast_math.hpp>
#include <weft/kernel/geometry.hpp>
#include <weft/kernel/sampler.hpp>
#include <weft/kernel/texel.hpp>

namespace weft::detail {

/// The faces are in the order +x, -x, +y, -y, +z, -z.
inline u32 cube_face(vec3f direction) {
  const vec3f size = abs(direction);
  const u32 axis = size.z >= size.x && size.z >= size.y ? 2U : size.y >= size.x ? 1U : 0U;
  return 2 * axis + (direction[axis] < 0 ? 1U : 0U);
}

/// Returns a vector's parts to the right of a face, downward on it, and outward through it.
constexpr vec3f in_face_axes(u32 face, vec3f v) {
  const f32 side = face % 2 == 0 ? 1.0F : -1.0F;
  if (face / 2 == 0) return {-side * v.z, -v.y, side * v.x};
  if (face / 2 == 1) return {v.x, side * v.z, side * v.y};
  return {side * v.x, -v.y, side * v.z};
}

constexpr vec3f from_face_axes(u32 face, vec3f v) {
  const f32 side = face % 2 == 0 ? 1.0F : -1.0F;
  if (face / 2 == 0) return {side * v.z, -v.y, -side * v.x};
  if (face / 2 == 1) return {v.x, side * v.z, side * v.y};
  return {side * v.x, -v.y, side * v.z};
}

/// Returns the coordinates on a face, and the face.
inline vec3f cube_coordinates(vec3f direction) {
  const u32 face = cube_face(direction);
  const vec3f along = in_face_axes(face, direction);
  return {0.5F + 0.5F * along.xy() / max(along.z, 1e-30F), face};
}

/// Returns the level whose texels are as large as the longer of two steps in the coordinates.
inline f32 level_of_detail(TextureDimension dimension, vec3u size, vec3f at, vec3f step_x, vec3f step_y) {
  const auto squared_texels = [&](vec3f step) {
    if (dimension == TextureDimension::cube) {
      const vec3f along = in_face_axes(cube_face(at), at);
      const vec3f change = in_face_axes(cube_face(at), step);
      step = vec3f(0.5F * (change.xy() - along.xy() * (change.z / along.z)) / along.z, 0);
    }
    return dot(step * vec3f(size), step * vec3f(size));
  };
  return 0.5F * fast::log2(max(max(squared_texels(step_x), squared_texels(step_y)), 1e-30F));
}

/// Brings a coordinate into one period, so that it fits an integer once it is scaled. A NaN gives 0.
inline f32 in_first_period(Addressing address, f32 coordinate) {
  const f32 period = address == Addressing::mirror ? 2.0F : 1.0F;
  const f32 reduced = address == Addressing::clamp ? coordinate : coordinate - period * floor(coordinate / period);
  return reduced > 0 ? min(reduced, period) : 0.0F;
}

/// `texel` lies in the first period, or just outside it.
constexpr i32 addressed(Addressing address, i32 texel, i32 size) {
  if (address == Addressing::repeat) return texel < 0 ? size - 1 : texel < size ? texel : min(texel - size, size - 1);
  if (address == Addressing::mirror && texel >= size) texel = 2 * size - 1 - texel;
  return clamp(texel, 0, size - 1);
}

/// The corners of the square or the cube of texels around a sample, in one level.
class Footprint {
 public:
  /// `at.z` is the layer of an array, or the face of a cube.
  Footprint(TextureDimension dimension, SamplerModes modes, vec3u size, vec3f at)
      : dimension_(dimension), blends_(modes.blends_texels()), side_(size.x) {
    const auto locate = [&](u32 axis, f32 coordinate, u32 texels, i32& low, i32& high) {
      const bool is_cube = dimension == TextureDimension::cube;
      const Addressing address = is_cube ? Addressing::clamp : modes.address(axis);
      const f32 place = in_first_period(address, coordinate) * static_cast<f32>(texels) - (blends_ ? 0.5F : 0.0F);
      const i32 first = place < 0 ? -1 : static_cast<i32>(place);
      low = is_cube ? first : addressed(address, first, static_cast<i32>(texels));
      high = is_cube ? first + 1 : addressed(address, first + 1, static_cast<i32>(texels));
      return blends_ ? place - static_cast<f32>(first) : 0.0F;
    };
    share_.x = locate(0, at.x, size.x, low_.x, high_.x);
    share_.y = locate(1, at.y, size.y, low_.y, high_.y);
    if (dimension == TextureDimension::three) {
      share_.z = locate(2, at.z, size.z, low_.z, high_.z);
    } else if (dimension != TextureDimension::two && at.z > 0) {
      low_.z = static_cast<i32>(min(round_even(at.z), static_cast<f32>(size.z - 1)));
    }
  }

  u32 corners() const { return !blends_ ? 1U : dimension_ == TextureDimension::three ? 8U : 4U; }

  f32 weight(u32 corner) const {
    const vec3f each = select(1.0F - share_, share_, is_high(corner));
    return each.x * each.y * each.z;
  }

  vec3u texel(u32 corner) const {
    const vec3i at = select(low_, high_, is_high(corner));
    return dimension_ == TextureDimension::cube ? on_cube(at) : vec3u(at);
  }

 private:
  static vec3b is_high(u32 corner) { return {(corner & 1) != 0, (corner & 2) != 0, (corner & 4) != 0}; }

  /// A texel beyond a face's edge is the one across that edge, on the next face.
  vec3u on_cube(vec3i at) const {
    const auto side = static_cast<f32>(side_);
    const vec2f middle = 2.0F * (vec2f(at.xy()) + 0.5F) / side - 1.0F;
    const vec2f folded = clamp(middle, -1.0F, 1.0F);
    const f32 outward = folded == middle || !blends_ ? 1.0F : 1.0F - 1.0F / side;
    const vec3f place = outward == 1.0F ? vec3f(0.5F + 0.5F * folded, at.z)
                                        : cube_coordinates(from_face_axes(static_cast<u32>(at.z), {folded, outward}));
    return {min(vec2u(place.xy() * side), side_ - 1), place.z};
  }

  TextureDimension dimension_;
  bool blends_;
  u32 side_;
  vec3i low_;
  vec3i high_;
  vec3f share_;
};

}  // namespace weft::detail
