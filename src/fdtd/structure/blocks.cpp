#include "fdtd/structure/blocks.hpp"

#include "fdtd/structure/mixture.hpp"
#include "ir/grid_record.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

struct Splitter {
  const YeeGrid& grid;
  Packing packing;
  const std::function<void(const Block&)>& visit;

  /// The node at a quad's first lane; in the padding, the row's first.
  Index first_node(vec3u at) const {
    return {std::max(at.x * lanes, packing.first_lane) - packing.first_lane, at.y, at.z};
  }

  Box region_of(vec3u from, vec3u to) const { return region_of_nodes(grid, first_node(from), first_node(to)); }

  void split(vec3u from, vec3u to, const Parts& candidates) const {
    Parts parts;
    const vec3u size = to - from;
    const bool is_whole = Structure::narrow(candidates, region_of(from, to), parts);
    if (is_whole || size == vec3u(1)) return visit({from, to, parts, is_whole});
    const auto nodes = [&](u32 a) { return size[a] == 1 ? 0 : u64{size[a]} * (a == 0 ? lanes : 1); };
    const u32 axis = std::ranges::max({0U, 1U, 2U}, {}, nodes);
    vec3u end_of_first = to;
    vec3u start_of_second = from;
    end_of_first[axis] = start_of_second[axis] = from[axis] + size[axis] / 2;
    split(from, end_of_first, parts);
    split(start_of_second, to, parts);
  }
};

}  // namespace

void for_each_block(const Structure& structure, u32 threads, const std::function<void(const Block&)>& visit) {
  const Splitter splitter{structure.grid, structure.grid.packing(), visit};
  const vec3u size = splitter.packing.size;
  const u32 axis = structure.grid.dimensions() - 1;
  constexpr u32 layers = 8;
  detail::ThreadPool(threads).run(ir::divide_rounding_up(size[axis], layers), [&](u32 first, u32 end) {
    vec3u from;
    vec3u to = size;
    from[axis] = first * layers;
    to[axis] = std::min(end * layers, size[axis]);
    splitter.split(from, to, structure.parts_near(splitter.region_of(from, to)));
  });
}

}  // namespace weft::fdtd
