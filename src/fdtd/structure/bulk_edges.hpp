// Sparse passes list their edges one by one, and a rotated crystal or a nonlinear material needs that all through it.
#pragma once

#include <atomic>

#include "base/machine.hpp"
#include "fdtd/structure/blocks.hpp"

namespace weft::fdtd {

/// Returns the material of a block with one owner, as E along an axis sees it.
inline u32 material_of(const Structure& structure, const Block& block, u32 axis = 0) {
  const Owner owner{block.objects.empty() ? nullptr : block.objects.front()};
  return structure.material_sample(owner, component_of(Field::electric, axis)).material;
}

/// Calls `visit(index)` for each node of a block.
template <class Visit>
void for_each_node(const Block& block, const Packing& packing, const Visit& visit) {
  const size_t first = std::max(block.from.x * lanes, packing.first_lane) - packing.first_lane;
  for (size_t z = block.from.z; z < block.to.z; ++z) {
    for (size_t y = block.from.y; y < block.to.y; ++y) {
      for (size_t x = first; x < block.to.x * lanes - packing.first_lane; ++x) visit(Index{x, y, z});
    }
  }
}

/// Refuses a subdomain whose lists would not fit, before they are made. `is_listed(block)` is asked about blocks with
/// one owner, and `what` names those that are.
template <class IsListed>
void require_room_for_lists(const Structure& structure, const YeeGrid& local_grid, u32 threads, std::string_view what,
                            const IsListed& is_listed) {
  // An edge has up to eight terms in 3D and four in 2D, which are counted in 32 bits.
  const double terms_in_cell = local_grid.mode == Mode::full ? 24 : local_grid.mode == Mode::tez ? 8 : 1;
  const double bytes_in_cell = 100 + 20 * terms_in_cell;
  const double most = std::min(real(detail::main_memory_bytes()) / bytes_in_cell, real(~0U) / (2 * terms_in_cell));
  if (real(local_grid.packing().quads) * lanes <= most) return;
  std::atomic<u64> cells = 0;
  for_each_block(structure, local_grid, threads, [&](const Block& block) {
    const vec3u size = block.to - block.from;
    if (block.is_whole && is_listed(block)) cells += u64{lanes} * size.x * size.y * size.z;
  });
  if (real(cells.load()) > most)
    refuse_input("cell", "{} fill {:.3g} cells, each of which takes {:g} bytes, and this machine has room for {:.3g}",
                 what, real(cells.load()), bytes_in_cell, most);
}

}  // namespace weft::fdtd
