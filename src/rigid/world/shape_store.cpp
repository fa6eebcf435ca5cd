#include "rigid/world/shape_store.hpp"

#include "base/contract.hpp"
#include "rigid/device_array.hpp"

namespace weft::rigid {

Geometry ShapeStore::add(const PreparedShape& shape) {
  WEFT_EXPECTS(shape.entries.size() == entry_count(shape.geometry, shape.entries));
  Geometry geometry = shape.geometry;
  if (shape.entries.empty()) return geometry;
  const auto known = by_hash_.find(shape.hash);
  if (known == by_hash_.end() || known->second + shape.entries.size() > entries_.size() ||
      !std::equal(shape.entries.begin(), shape.entries.end(), entries_.begin() + known->second)) {
    by_hash_[shape.hash] = static_cast<u32>(entries_.size());
    entries_.insert(entries_.end(), shape.entries.begin(), shape.entries.end());
  }
  geometry.first = by_hash_[shape.hash];
  return geometry;
}

Geometry ShapeStore::upload_temporary(const PreparedShape& shape) {
  Geometry geometry = shape.geometry;
  if (shape.entries.empty()) return geometry;
  geometry.first = static_cast<u32>(entries_.size());
  reserve(buffer_, entries_.size() + shape.entries.size(), uploaded_);
  buffer_.subspan(entries_.size(), shape.entries.size()).write(shape.entries);
  return geometry;
}

bool ShapeStore::pack(std::span<ColliderData> colliders) {
  // Less than 64 kB of waste is not worth uploading all colliders again.
  constexpr size_t min_waste = 4096;
  if (entries_.size() < min_waste) return false;
  std::map<u32, size_t> used;
  for (const ColliderData& collider : colliders) {
    if (collider.body != none && collider.geometry.vertices != 0)
      used[collider.geometry.first] = entry_count(collider.geometry, entries_);
  }
  size_t total = 0;
  for (const auto& [first, size] : used) total += size;
  if (entries_.size() < 2 * total + min_waste) return false;

  std::vector<vec4u> packed;
  std::map<u32, u32> moved;
  by_hash_.clear();
  for (const auto& [first, size] : used) {
    const auto shape = std::span(entries_).subspan(first, size);
    by_hash_[weft::detail::checksum_of(std::as_bytes(shape))] = moved[first] = static_cast<u32>(packed.size());
    packed.insert(packed.end(), shape.begin(), shape.end());
  }
  for (ColliderData& collider : colliders) {
    if (collider.body != none && collider.geometry.vertices != 0)
      collider.geometry.first = moved[collider.geometry.first];
  }
  entries_ = std::move(packed);
  uploaded_ = 0;
  return true;
}

void ShapeStore::upload() {
  reserve(buffer_, entries_.size(), uploaded_);
  buffer_.subspan(uploaded_, entries_.size() - uploaded_).write(std::span(entries_).subspan(uploaded_));
  uploaded_ = entries_.size();
}

}  // namespace weft::rigid
