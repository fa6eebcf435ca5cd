#pragma once

#include <map>
#include <weft/rigid/body_def.hpp>

#include "formats/gltf/document.hpp"

namespace weft::formats {

inline const std::string physics_extension = "KHR_physics_rigid_bodies";

/// Reads a node's `collider` or `trigger`. It refers to its document.
class GltfColliders {
 public:
  explicit GltfColliders(const GltfDocument& document);

  /// With its node's `stretch` in its shape. `filter` is for a collider that names none.
  rigid::Collider read(const Property& collider, const mat3x3f& stretch, bool moves, const Property& filter);

 private:
  rigid::Shape shape_of(const Property& geometry, const mat3x3f& stretch, bool moves) const;
  rigid::Filter filter_of(const Property& filter);
  u32 bits_of(const Property& systems);

  const GltfDocument& document_;
  Property physics_;
  std::vector<std::string> systems_;
  std::map<std::string, rigid::Shape> shapes_;
};

}  // namespace weft::formats
