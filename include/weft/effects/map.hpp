#pragma once

#include <string>
#include <vector>
#include <weft/kernel.hpp>

namespace weft::effects {

/// A texture or a vector field, which expressions read with `sample(NAME, point)`. Its cells fill a box, their values
/// lie at their middles, and it is linear between those.
struct Map {
  std::string name;
  vec3u size{1, 1, 1};
  std::vector<vec4f> values{};  ///< x runs fastest, and then y.
  vec3f low{};                  ///< These two are the box's corners.
  vec3f high{1, 1, 1};
  bool repeats = false;  ///< Otherwise the values at its faces go on outside it.
};

}  // namespace weft::effects
