#pragma once

#include <unordered_map>
#include <weft/buffer.hpp>

#include "rigid/shapes/prepared_shape.hpp"

namespace weft::rigid {

/// The entries of a world's hulls and meshes, each once.
class ShapeStore {
 public:
  explicit ShapeStore(const Device& device) : buffer_(device, 0, "rigid shapes") {}

  /// Adds the shape unless it is there already, and returns its geometry with its place in the pool.
  Geometry add(const PreparedShape& shape);

  /// Puts a shape on the device after those of the pool, where the next one that is uploaded or added replaces it.
  Geometry upload_temporary(const PreparedShape& shape);

  /// Removes the shapes that no collider uses, if they have come to be half of the pool. Returns whether it did.
  bool pack(std::span<ColliderData> colliders);

  void upload();
  View<vec4u> view() const { return buffer_; }

  const std::vector<vec4u>& entries() const { return entries_; }
  void assign(std::vector<vec4u> entries) { entries_ = std::move(entries); }

 private:
  std::vector<vec4u> entries_;
  std::unordered_map<u64, u32> by_hash_;
  Buffer<vec4u> buffer_;
  size_t uploaded_ = 0;
};

/// Returns the number of a shape's entries. If it has any, the first must be in `pool`.
inline size_t entry_count(const Geometry& shape, std::span<const vec4u> pool) {
  return shape.vertices + size_t{2} * shape.faces + (shape.type == ShapeType::hull ? pool[shape.first].w : 0);
}

}  // namespace weft::rigid
