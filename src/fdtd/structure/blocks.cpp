#include "fdtd/structure/blocks.hpp"

#include "fdtd/structure/effective_medium.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

struct BlockFinder {
  const Structure& structure;
  Packing packing;
  const std::function<void(const Block&)>& visit;

  /// Returns the node at a quad's first lane, or the row's first node if that lane is padding.
  Index first_node(vec3u at) const {
    return {std::max(at.x * lanes, packing.first_lane) - packing.first_lane, at.y, at.z};
  }

  Box region_of(vec3u from, vec3u to) const { return region_of_nodes(structure, first_node(from), first_node(to)); }

  void split(vec3u from, vec3u to, const ObjectList& candidates) const {
    ObjectList objects;
    const vec3u size = to - from;
    const bool is_whole = Structure::narrow(candidates, region_of(from, to), objects);
    if (is_whole || size == vec3u(1)) return visit({from, to, objects, is_whole});
    const auto nodes = [&](u32 a) { return size[a] == 1 ? 0 : u64{size[a]} * (a == 0 ? lanes : 1); };
    const u32 axis = std::ranges::max({0U, 1U, 2U}, {}, nodes);
    vec3u end_of_first = to;
    vec3u start_of_second = from;
    end_of_first[axis] = start_of_second[axis] = from[axis] + size[axis] / 2;
    split(from, end_of_first, objects);
    split(start_of_second, to, objects);
  }
};

}  // namespace

void for_each_block(const Structure& structure, const YeeGrid& local_grid, u32 threads,
                    const std::function<void(const Block&)>& visit) {
  // Threads take layers in groups of this many, so that a uniform region is still filled in large blocks.
  constexpr size_t layers = 8;
  const BlockFinder finder{structure, local_grid.packing(), visit};
  const Subdomain& held = local_grid.subdomain();
  const auto split_layers = [&](size_t first, size_t count) {
    vec3u from;
    vec3u to = finder.packing.size;
    from[local_grid.last_axis()] = static_cast<u32>(first);
    to[local_grid.last_axis()] = static_cast<u32>(first + count);
    finder.split(from, to, structure.objects_near(finder.region_of(from, to)));
  };
  detail::ThreadPool(threads).run(static_cast<u32>((held.layers() - 1) / layers + 1), [&](u32 first, u32 end) {
    const size_t start = held.global(first * layers);
    const size_t count = std::min(end * layers, held.layers()) - first * layers;
    split_layers(start, std::min(count, held.total - start));
    if (start + count > held.total) split_layers(0, start + count - held.total);
  });
}

}  // namespace weft::fdtd
