#pragma once

#include "scenes/gltf/document.hpp"

namespace weft::formats {

/// The numbers of the accessor that `index` names, element after element. Its type must be `type`: SCALAR, VEC2, VEC3,
/// VEC4 or MAT4. An accessor with no buffer view holds zeros.
std::vector<double> read_accessor(const GltfDocument& document, const Property& index, std::string_view type);

/// A value of an accessor as an index into a list of `count`. An error is at `user`.
u32 index_from(double value, size_t count, const Property& user);

}  // namespace weft::formats
