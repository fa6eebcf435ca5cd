#include "fdtd/blocking/tiling.hpp"

#include "base/contract.hpp"
#include "ir/grid_record.hpp"

namespace weft::fdtd {
namespace {

using ir::divide_rounding_up;

/// Narrower tiles would use too little of each line of the cache.
constexpr u32 least_tile_width = 8;

/// A short march spends more on its halo, and a long one leaves more of the GPU idle at the end of a dispatch. Their
/// sum is least for a length that grows as the root of the grid. This was tuned on an H100, from 200³ to 512³.
u32 layers_of_a_march(vec3u size) {
  const double quads = static_cast<double>(size.x) * size.y * size.z;
  return static_cast<u32>(std::clamp(std::sqrt(quads) / 72, 16.0, 64.0));
}

}  // namespace

Tiler::Tiler(Mode mode, vec3u grid_size, vec3u halo)
    : mode_(mode), size_(grid_size), halo_(halo), most_layers_(layers_of_a_march(grid_size)) {}

bool Tiler::has_room() const {
  const u32 width = std::min(size_.x, least_tile_width);
  return most_rows(true, width) != 0 && most_rows(false, width) != 0;
}

u32 Tiler::most_rows(bool is_interior, u32 width) const {
  const TileCapacity capacity = tile_capacity(mode_, is_interior);
  return std::max(capacity.threads / (width + 2 * halo_.x) * capacity.rows_each, 2 * halo_.y) - 2 * halo_.y;
}

/// Returns the fewest tiles on x and y that cover a box. Among equals it takes the widest.
vec2u Tiler::count_tiles(vec2u size, bool is_interior) const {
  vec2u best(~0U);
  for (u32 width = std::min(size.x, least_tile_width); width <= size.x; ++width) {
    const u32 rows = most_rows(is_interior, width);
    if (rows == 0) break;
    const vec2u counts(divide_rounding_up(size.x, width), divide_rounding_up(size.y, rows));
    if (u64{counts.x} * counts.y <= u64{best.x} * best.y) best = counts;
  }
  return best;
}

void Tiler::cover(const QuadBox& box, bool is_interior, std::vector<Tile>& tiles) const {
  if (any(equal(box.size, vec3u()))) return;
  const vec3u counts(count_tiles(box.size.xy(), is_interior), divide_rounding_up(box.size.z, most_layers_));
  const auto corner = [&](vec3u number) {
    for (u32 a = 0; a < 3; ++a) number[a] = static_cast<u32>(u64{box.size[a]} * number[a] / counts[a]);
    return number;
  };
  const vec3u back = size_ - halo_ % size_;
  for (u32 i = 0; i < counts.x * counts.y * counts.z; ++i) {
    const vec3u number(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y);
    tiles.push_back({(box.first + corner(number) + back) % size_, corner(number + 1U) - corner(number)});
  }
}

Tiling Tiler::cut(const QuadBox& inner) const {
  WEFT_EXPECTS(has_room());
  QuadBox interior = inner;
  for (u32 a = 0; a < 3; ++a) {
    if (inner.size[a] == size_[a]) continue;
    interior.first[a] += halo_[a];
    interior.size[a] -= std::min(inner.size[a], 2 * halo_[a]);
  }
  Tiling tiling;
  cover(interior, true, tiling.interior);
  if (tiling.interior.empty()) interior = {};

  // The grid wraps around, so the two faces of an axis make one band.
  QuadBox rest{{}, size_};
  for (u32 a = 0; a < 3; ++a) {
    QuadBox band = rest;
    band.first[a] = interior.first[a] + interior.size[a];
    band.size[a] = size_[a] - interior.size[a];
    cover(band, false, tiling.border);
    rest.first[a] = interior.first[a];
    rest.size[a] = interior.size[a];
  }
  return tiling;
}

}  // namespace weft::fdtd
