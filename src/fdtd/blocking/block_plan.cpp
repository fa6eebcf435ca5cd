#include "fdtd/blocking/block_plan.hpp"

#include "fdtd/blocking/stepwise_region.hpp"
#include "fdtd/blocking/tile_step.hpp"

namespace weft::fdtd {
namespace {

thread_local std::optional<bool> forced_blocking;

/// More taps would make a batch's history too large.
constexpr u64 most_tap_quads = 1024;

/// What the parts of a blocked step cost, in units of the time that a single step takes for one quad. They were
/// measured on an H100, through Vulkan.
struct StepCosts {
  double interior;  ///< These two are for each quad that a workgroup has room for.
  double border;
  double stepwise;
  double dispatch;
};

constexpr StepCosts plane_costs{0.13, 0.4, 1.7, 140e3};
constexpr StepCosts march_costs{0.25, 0.55, 1.6, 43e3};

const StepCosts& costs_of(Mode mode) { return mode == Mode::full ? march_costs : plane_costs; }

/// Returns the cost of one step of a block.
double cost_of(const Tiling& tiling, Mode mode, u32 depth) {
  // At the end of a dispatch about half of the GPU waits for the last tiles.
  constexpr double idle_workgroups = 66;
  const StepCosts& costs = costs_of(mode);
  double cost = 0;
  for (const bool is_interior : {true, false}) {
    const std::vector<Tile>& tiles = is_interior ? tiling.interior : tiling.border;
    if (tiles.empty()) continue;
    double layers = 0;
    for (const Tile& tile : tiles) layers += tile.size.z + (mode == Mode::full ? depth : 0);
    const TileCapacity capacity = tile_capacity(mode, is_interior);
    cost += costs.dispatch / depth + layers * (1 + idle_workgroups / real(tiles.size())) * capacity.threads *
                                         capacity.rows_each * (is_interior ? costs.interior : costs.border);
  }
  return cost;
}

/// `host` has a sweep of its own, and cannot read the codes of plain media.
bool can_run_tiles(const DeviceInfo& device) {
  const u32 threads = tile_capacity(Mode::full, false).threads;
  return device.traits.vector_bits == 0 &&
         device.limits.workgroup_memory_bytes >= sizeof(TileMemory<Mode::full, false>) &&
         device.limits.workgroup_invocations >= threads && device.limits.workgroup_size[0] >= threads;
}

vec2u media_with_sources(const Media& media) {
  vec2u range;
  for (u32 i = 0; i < media.media.size(); ++i) {
    if (media.media[i].source_terms.x == media.media[i].source_terms.w) continue;
    if (range.y == 0) range.x = i;
    range.y = i + 1 - range.x;
  }
  return range;
}

const vec4f& scale_at(const SlabModel& slab, Field field, u32 entry) {
  return slab.cpml_table[static_cast<size_t>(field)][entry].scale;
}

/// Returns the scales in the middle of a slab.
vec3f middle_scale(const SlabModel& slab) {
  const Packing packing = slab.grid.packing();
  const vec3u middle = packing.first_cpml + (packing.pml_low + packing.pml_high) / 2U % packing.size;
  vec3f scale;
  for (u32 a = 0; a < slab.grid.dimensions(); ++a) scale[a] = scale_at(slab, Field::electric, middle[a]).w;
  return scale;
}

/// Returns the longest run on each axis that has no PML and no padding. Unless the grid is graded, all its derivatives
/// have the given scale too, which leaves out walls and mirrors.
QuadBox inner_box(const SlabModel& slab, vec3f scale) {
  const Packing packing = slab.grid.packing();
  QuadBox box{{}, {0, 0, slab.grid.dimensions() == 2 ? 1 : 0}};
  for (u32 a = 0; a < slab.grid.dimensions(); ++a) {
    const u32 low = std::max(packing.pml_low[a], a == 0 && packing.first_lane != 0 ? 1U : 0U);
    for (u32 first = low, at = low; at < packing.pml_high[a]; ++at) {
      const auto differs = [&](Field field) {
        return scale_at(slab, field, packing.first_cpml[a] + at) != vec4f(scale[a]);
      };
      if (!slab.grid.is_graded() && (differs(Field::electric) || differs(Field::magnetic))) first = at + 1;
      if (at + 1 - first <= box.size[a]) continue;
      box.first[a] = first;
      box.size[a] = at + 1 - first;
    }
  }
  return box;
}

}  // namespace

ScopedBlocking::ScopedBlocking(bool blocks) : before_(std::exchange(forced_blocking, blocks)) {}
ScopedBlocking::~ScopedBlocking() { forced_blocking = before_; }

std::optional<bool> is_forced_to_block(u64 batch) {
  return forced_blocking ? std::optional(*forced_blocking && batch != 1) : std::nullopt;
}

u32 block_depth(const YeeGrid& grid) {
  return !forced_blocking.value_or(true) ? 1 : grid.dimensions() == 3 ? march_depth : plane_depth;
}

std::optional<BlockPlan> plan_blocks(const DeviceInfo& device, const Model& model, const SlabModel& slab,
                                     const Sampler& probes) {
  const YeeGrid& grid = slab.grid;
  const Packing packing = grid.packing();
  const bool is_3d = grid.dimensions() == 3;
  const u32 depth = block_depth(grid);
  const vec3u halo(quads_spanning(grid, depth), depth, is_3d ? depth : 0);
  const Tiler tiler(grid.mode, packing.size, halo);
  if (!forced_blocking.value_or(device.traits.is_wide) || !can_run_tiles(device) || !tiler.has_room() ||
      packing.quads >> (32 - distance_bits) != 0)
    return {};
  const bool is_forced = forced_blocking.has_value();

  BlockPlan plan{.depth = depth, .halo = halo, .interior_scale = middle_scale(slab)};
  if (is_3d) plan.source_media = {media_with_sources(slab.media[0]), media_with_sources(slab.media[1])};
  plan.tiling = tiler.cut(inner_box(slab, plan.interior_scale));
  double cost = cost_of(plan.tiling, grid.mode, depth);
  if (Tiling all_border = tiler.cut({}); !is_forced && cost_of(all_border, grid.mode, depth) < cost) {
    plan.tiling = std::move(all_border);
    cost = cost_of(plan.tiling, grid.mode, depth);
  }
  // A single step is one dispatch in 2D, and in 3D two passes and the probes. A stepwise region has all three.
  const StepCosts& costs = costs_of(grid.mode);
  const auto pays = [&] { return is_forced || cost < packing.quads + (is_3d ? 3 : 1) * costs.dispatch; };
  if (!pays()) return {};

  QuadSet seeds = find_seeds(model, slab);
  if (!is_3d && seeds.count() == 0) plan.taps.emplace(grid, probes);
  if (plan.taps && plan.taps->quads <= most_tap_quads) return plan;
  plan.taps.reset();
  for (const u32 node : probes.nodes()) seeds.insert(node / lanes % packing.quads);
  const std::vector<QuadSet> sets = surroundings(std::move(seeds), grid, depth);
  cost += costs.stepwise * real(sets.back().count()) + 3 * costs.dispatch;
  if (!pays()) return {};
  plan.stepwise = QuadSet::entries(sets);
  return plan;
}

double extra_bytes(const BlockPlan& plan, const Model& model, const YeeGrid& local_grid) {
  const double fields = local_grid.buffer_quads(Field::electric) + local_grid.buffer_quads(Field::magnetic);
  const double history = plan.taps ? real(plan.taps->row_quads() * model.max_batch) : 0;
  const double currents = 3.0 * plan.depth * (plan.source_media[0].y + plan.source_media[1].y);
  return ((model.is_fused ? 0 : fields) + history + currents) * sizeof(vec4f) +
         real(plan.stepwise.size() * sizeof(u32)) +
         real((plan.tiling.interior.size() + plan.tiling.border.size()) * sizeof(Tile));
}

}  // namespace weft::fdtd
