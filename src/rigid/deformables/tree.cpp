#include <weft/detail/rigid/deformable_geometry.hpp>
#include <weft/rigid/deformable_query_views.hpp>

#include "base/fail.hpp"
#include "deformables/leaf_kernels.weft.hpp"
#include "rigid/collision/tree_builder.hpp"
#include "rigid/device_array.hpp"
#include "runtime/staged.hpp"

namespace weft::rigid {
namespace {

void record_deformable_leaves(Commands& commands, const DeformableGeometry& geometry,
                              const View<DeformableLeaf>& leaves, const View<CornerVelocities>& velocities) {
  size_t first = 0;
  for (const DeformableMesh& mesh : geometry.meshes) {
    const size_t count = mesh.triangles.size();
    const Buffer<DeformablePart> parts = staged(commands, mesh.parts);
    commands.dispatch_threads(
        copy_triangle_leaves,
        {geometry.seconds, mesh.positions, mesh.starts.value_or(mesh.positions), mesh.triangles, parts,
         leaves.subspan(first, count), velocities.empty() ? velocities : velocities.subspan(first, count)},
        count);
    first += count;
  }
  for (const DeformableBalls& balls : geometry.balls) {
    const size_t count = balls.positions.size();
    const View<u32> numbers = balls.numbers ? *balls.numbers : View<u32>(commands.scratch<u32>(0));
    commands.dispatch_threads(
        copy_ball_leaves, {balls.part, balls.radius, balls.positions, numbers, leaves.subspan(first, count)}, count);
    first += count;
  }
}

}  // namespace

DeformableQueryViews detail::record_deformable_tree(Commands& commands, const DeformableGeometry& geometry,
                                                    bool outlasts_submit) {
  WEFT_EXPECTS(geometry.seconds >= 0);
  size_t triangles = 0;
  for (const DeformableMesh& mesh : geometry.meshes) triangles += mesh.triangles.size();
  size_t count = triangles;
  for (const DeformableBalls& balls : geometry.balls) count += balls.positions.size();
  if (const size_t most = max_elements<DeformableLeaf>(commands.device()); count > most)
    fail("queries and pictures take up to {} triangles and particles of deformables on this device, and there are {}",
         most, count);

  const auto memory = [&]<class T>(std::type_identity<T>, size_t size) {
    return outlasts_submit ? Buffer<T>(commands.device(), size, "tree of deformables") : commands.scratch<T>(size);
  };
  const auto nodes = memory(std::type_identity<BvhNode>(), count == 0 ? 0 : 2 * count - 1);
  const auto leaves = memory(std::type_identity<DeformableLeaf>(), count);
  const auto velocities = memory(std::type_identity<CornerVelocities>(), geometry.seconds > 0 ? triangles : 0);
  if (count == 0) return {nodes, leaves, velocities};

  record_deformable_leaves(commands, geometry, leaves, velocities);
  const Buffer<f32> leaf_size = commands.scratch<f32>(1);
  const TreeLeaves coded{commands.scratch<RankedAabb>(count), commands.scratch<u64>(count),
                         commands.scratch<u32>(count)};
  commands.dispatch_groups(estimate_leaf_size, {leaves, leaf_size}, 1);
  commands.dispatch_over(
      compute_leaf_codes,
      {leaf_size, geometry.seconds, leaves, velocities, coded.boxes, coded.codes.as<vec2u>(), coded.order}, leaves);
  record_nodes(commands, coded, {0, 0, none}, nodes, commands.scratch<u32>(nodes.size()));
  return {nodes, leaves, velocities};
}

}  // namespace weft::rigid
