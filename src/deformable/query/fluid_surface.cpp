// The size of each stage follows from the one before, so the host reads a count between them.
#include <weft/deformable/fluid_surface.hpp>
#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "deformable/neighbours/sorted_points.hpp"
#include "query/level_set_kernels.weft.hpp"
#include "query/surface_net_kernels.weft.hpp"

namespace weft::deformable {
namespace {

/// A fluid's particles, in spacings and in the order of a grid, and the bricks around them.
struct SurfaceBulk {
  Buffer<GridShape> shape;
  Buffer<u32> starts;
  Buffer<vec4f> points;
  View<u64> bricks;
  View<vec4f> droplets;
};

/// Submits the list, and returns the keys in rising order and each once.
View<u64> distinct_brick_keys(Commands& commands, const View<u64>& keys) {
  const Buffer<u64> distinct(commands.device(), keys.size(), "bricks of a fluid's surface");
  const Buffer<u32> count(commands.device(), 1);
  sort(commands, keys);
  unique(commands, keys, distinct, count);
  commands.submit();
  return distinct.first(count.read()[0]);
}

SurfaceBulk find_surface_bulk(const Particles& fluid) {
  const Device device = fluid.positions.device();
  const size_t count = fluid.positions.size();
  Commands commands(device, Compiling::together);
  const Buffer<vec4f> unsorted = commands.scratch<vec4f>(count);
  commands.dispatch_over(scale_surface_points, {fluid.spacing, fluid.positions, unsorted}, unsorted);
  const SortedPoints sorted = sort_points(commands, unsorted, level_set_reach);
  const Buffer<vec4f> points = commands.scratch<vec4f>(count);
  gather(commands, sorted.order, unsorted, points);
  Buffer<u32> starts(device, sorted.starts.size());
  copy(commands, sorted.starts, starts);
  Buffer<GridShape> shape(device, 1);
  copy(commands, sorted.shape, shape);

  Buffer<vec4f> bulk(device, count, "a fluid's surface");
  const Buffer<vec4f> droplets(device, count, "droplets");
  const Buffer<u32> droplet_count(device, 1);
  const Buffer<vec4f> positions = commands.scratch<vec4f>(count);
  const Buffer<u32> is_droplet = commands.scratch<u32>(count);
  const Buffer<u64> keys = commands.scratch<u64>(count);
  commands.dispatch_over(find_droplets,
                         {fluid.spacing, {sorted.shape, starts}, points, bulk, positions, is_droplet, keys}, points);
  compact(commands, positions, is_droplet, droplets, droplet_count);
  const View<u64> lowest = distinct_brick_keys(commands, keys);

  const Buffer<u64> widened = commands.scratch<u64>(8 * lowest.size());
  commands.dispatch_over(widen_bricks, {lowest, widened}, widened);
  return {std::move(shape), std::move(starts), std::move(bulk), distinct_brick_keys(commands, widened),
          droplets.first(droplet_count.read()[0])};
}

void record_net_smoothing(Commands& commands, const View<NetLinks>& links, const FluidSurface& surface) {
  // Together the passes blur over about 2.5 spacings, which was chosen for the look of a tank at rest.
  constexpr u32 pairs_of_passes = 12;
  const Buffer<vec4f> positions = commands.scratch<vec4f>(links.size());
  const Buffer<vec4f> normals = commands.scratch<vec4f>(links.size());
  for (u32 pair = 0; pair < pairs_of_passes; ++pair) {
    commands.dispatch_over(smooth_net_vertices, {links, surface.positions, surface.normals, positions, normals}, links);
    commands.dispatch_over(smooth_net_vertices, {links, positions, normals, surface.positions, surface.normals}, links);
  }
}

}  // namespace

FluidSurface mesh_surface(const Particles& fluid) {
  WEFT_EXPECTS(fluid.spacing > 0);
  const Device device = fluid.positions.device();
  // A ball of a particle's whole volume has a radius of 0.62 spacings, and looks like a bubble rather than spray.
  const f32 droplet_radius = 0.4F * fluid.spacing;
  if (fluid.positions.empty()) {
    const Buffer<vec4f> nothing(device, 0);
    return {nothing, nothing, nothing.as<vec4u>(), nothing, droplet_radius};
  }
  const SurfaceBulk bulk = find_surface_bulk(fluid);

  const size_t slots = bulk.bricks.size() * brick_slots;
  const Buffer<u32> neighbours(device, 27 * bulk.bricks.size());
  const Buffer<f32> levels(device, slots, "level set of a fluid");
  const Buffer<u32> first_vertices(device, slots);
  const Buffer<u32> first_triangles(device, slots);
  const Buffer<u32> totals(device, 2);
  const weft::detail::Arguments<LevelSet> level_set{{bulk.bricks, neighbours}, levels};
  Commands commands(device, Compiling::together);
  commands.dispatch_over(find_brick_neighbours, {bulk.bricks, neighbours}, neighbours);
  commands.dispatch_over(evaluate_levels, {{bulk.shape, bulk.starts}, bulk.points, {bulk.bricks, neighbours}, levels},
                         levels);
  commands.dispatch_over(count_net_cells, {level_set, first_vertices, first_triangles}, levels);
  exclusive_scan(commands, first_vertices, first_vertices, totals.first(1));
  exclusive_scan(commands, first_triangles, first_triangles, totals.subspan(1));
  commands.submit();

  const std::vector<u32> counts = totals.read();
  FluidSurface surface{Buffer<vec4f>(device, counts[0], "vertices of a fluid's surface"),
                       Buffer<vec4f>(device, counts[0], "normals of a fluid's surface"),
                       Buffer<vec4u>(device, counts[1], "triangles of a fluid's surface"), bulk.droplets,
                       droplet_radius};
  const Buffer<NetLinks> links = commands.scratch<NetLinks>(counts[0]);
  commands.dispatch_over(write_net_cells,
                         {level_set_cell * fluid.spacing, level_set, first_vertices, first_triangles, surface.positions,
                          surface.normals, links, surface.triangles},
                         levels);
  record_net_smoothing(commands, links, surface);
  commands.submit();
  return surface;
}

}  // namespace weft::deformable
