// Chooses among the colliders that a vertex, an edge or a triangle may touch.
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable::solid {

/// The keys of the candidates that come nearest in a round, in order.
class Shortlist {
 public:
  /// A vertex in a corner of a mesh needs up to two with each wall.
  static constexpr u32 capacity = 6;

  void offer(vec2u key, f32 nearest) {
    const Entry entry{key, nearest};
    u32 place = size_;
    for (; place > 0 && entry.precedes(entries_[place - 1]); --place)
      if (place < capacity) entries_[place] = entries_[place - 1];
    if (place < capacity) entries_[place] = entry;
    size_ = min(size_ + 1, capacity);
  }

  u32 size() const { return size_; }
  vec2u key(u32 place) const { return entries_[place].key; }

 private:
  struct Entry {
    vec2u key;
    f32 nearest = 0;

    bool precedes(Entry other) const {
      if (nearest != other.nearest) return nearest < other.nearest;
      return key.x != other.key.x ? key.x < other.key.x : key.y < other.key.y;
    }
  };

  std::array<Entry, capacity> entries_{};
  u32 size_ = 0;
};

}  // namespace weft::deformable::solid
