#pragma once

#include <numeric>
#include <vector>
#include <weft/kernel.hpp>

namespace weft::deformable::meshing {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  u32 find(u32 item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void unite(u32 a, u32 b) { parents_[find(a)] = find(b); }

 private:
  std::vector<u32> parents_;
};

}  // namespace weft::deformable::meshing
