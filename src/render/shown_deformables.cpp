#include "render/shown_deformables.hpp"

#include <weft/deformable/fluid_surface.hpp>
#include <weft/detail/rigid/deformable_geometry.hpp>
#include <weft/primitives.hpp>
#include <weft/render/deformable_color.hpp>
#include <weft/srgb.hpp>

#include "corner_normal_kernels.weft.hpp"
#include "rope_kernels.weft.hpp"

namespace weft::render {
namespace {

using rigid::detail::DeformableGeometry;
using rigid::detail::DeformablePart;

class DeformableMaterials {
 public:
  /// Returns the part of a tree that has this material.
  DeformablePart add(deformable::Kind kind, std::optional<vec3f> color, f32 spacing = 0, f32 tint_depth = 1) {
    const vec3f srgb = color.value_or(default_color(kind, counts_[kind]));
    ++counts_[kind];
    list_.push_back({from_srgb(srgb), spacing, tint_depth});
    return {{static_cast<u32>(list_.size() - 1)}, 1, 0, kind == deformable::Kind::soft_body};
  }

  DeformablePart add_rope() { return add(deformable::Kind::cloth, rigid::rope_color); }

  const std::vector<DeformableMaterial>& list() const { return list_; }

 private:
  std::vector<DeformableMaterial> list_;
  std::map<deformable::Kind, u32> counts_;
};

/// Real water is clear in a tank and dark in a lake. Here the depth goes by the amount, so that each shows its colour.
f32 tint_depth_of(const deformable::Particles& fluid) {
  return 0.6F * fluid.spacing * max(std::cbrt(static_cast<f32>(fluid.positions.size())), 16.0F);
}

/// Joins the fluids that look alike, so that they have one surface where they meet or mix. Of a joined one, only the
/// positions, the spacing and the colour count.
std::vector<deformable::Particles> joined_by_look(const std::vector<deformable::Particles>& fluids) {
  // The coarser spacing serves both, which would blur a much finer fluid.
  constexpr f32 greatest_ratio = 1.5F;
  std::vector<std::vector<deformable::Particles>> groups;
  for (const deformable::Particles& fluid : fluids) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<deformable::Particles>& each) {
      const auto [finer, coarser] = std::minmax(each[0].spacing, fluid.spacing);
      return each[0].color == fluid.color && coarser <= greatest_ratio * finer;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(fluid);
  }
  std::vector<deformable::Particles> joined;
  for (const std::vector<deformable::Particles>& group : groups) {
    deformable::Particles& all = joined.emplace_back(group[0]);
    if (group.size() == 1) continue;
    size_t count = 0;
    for (const deformable::Particles& fluid : group) count += fluid.positions.size();
    Commands commands(all.positions.device());
    all.positions = Buffer<vec4f>(commands.device(), count, "joined fluids");
    size_t first = 0;
    for (const deformable::Particles& fluid : group) {
      copy(commands, fluid.positions, all.positions.subspan(first, fluid.positions.size()));
      first += fluid.positions.size();
      all.spacing = max(all.spacing, fluid.spacing);
    }
    commands.submit();
  }
  return joined;
}

void record_solid_normals(Commands& commands, const rigid::detail::DeformableMesh& mesh,
                          const rigid::DeformableQueryViews& tree, const View<CornerNormals>& normals) {
  const Buffer<u32> vertices = commands.scratch<u32>(3 * mesh.triangles.size());
  const Buffer<u32> corners = commands.scratch<u32>(vertices.size());
  const Buffer<BucketRange> ranges = commands.scratch<BucketRange>(mesh.positions.size());
  commands.dispatch_over(list_corners, {mesh.triangles, vertices, corners}, corners);
  bucket_sort(commands, vertices, corners, ranges);
  commands.dispatch_over(blend_solid_normals, {tree, mesh.triangles, ranges, corners, normals}, normals);
}

rigid::detail::DeformableMesh record_rope_tubes(Commands& commands, const View<rigid::RopeSpan>& ropes,
                                                DeformablePart part, const View<CornerNormals>& normals) {
  rigid::detail::DeformableMesh tubes{
      commands.scratch<vec4f>(normals.size()), commands.scratch<vec4u>(normals.size()), {part}};
  commands.dispatch_threads(make_rope_tubes, {ropes, tubes.positions, tubes.triangles, normals}, normals.size() / 2);
  return tubes;
}

}  // namespace

ShownDeformables record_shown_deformables(Commands& commands, deformable::System* system, rigid::World* world,
                                          bool outlasts_submit) {
  DeformableMaterials materials;
  DeformableGeometry solids;
  DeformableGeometry fluids;
  std::vector<deformable::FluidSurface> surfaces;
  size_t triangles = 0;
  if (system != nullptr) {
    const deformable::Surfaces all = system->surfaces();
    if (!all.ranges.empty()) solids.meshes.push_back({all.positions, all.triangles, {}});
    for (const deformable::SurfaceRange& range : all.ranges)
      solids.meshes[0].parts.push_back(materials.add(range.kind, range.color));
    for (const deformable::Particles& fluid : joined_by_look(system->fluids())) {
      const DeformablePart part =
          materials.add(deformable::Kind::fluid, fluid.color, fluid.spacing, tint_depth_of(fluid));
      const deformable::FluidSurface& surface = surfaces.emplace_back(deformable::mesh_surface(fluid));
      fluids.meshes.push_back({surface.positions, surface.triangles, {part}});
      fluids.balls.push_back({part, surface.droplets, surface.droplet_radius});
      triangles += surface.triangles.size();
    }
  }

  size_t first = solids.meshes.empty() ? 0 : solids.meshes[0].triangles.size();
  const View<rigid::RopeSpan> ropes =
      world != nullptr ? world->rope_spans(commands) : commands.scratch<rigid::RopeSpan>(0);
  const size_t rope_triangles = 2 * rope_sides * ropes.size();
  triangles += first + rope_triangles;
  const Buffer<CornerNormals> all_normals = outlasts_submit
                                                ? Buffer<CornerNormals>(commands.device(), triangles, "normals")
                                                : commands.scratch<CornerNormals>(triangles);
  if (!ropes.empty()) {
    solids.meshes.push_back(
        record_rope_tubes(commands, ropes, materials.add_rope(), all_normals.subspan(first, rope_triangles)));
  }
  const ShownDeformables shown{record_deformable_tree(commands, solids, outlasts_submit),
                               record_deformable_tree(commands, fluids, outlasts_submit), all_normals,
                               Buffer(commands.device(), materials.list())};
  if (first != 0) record_solid_normals(commands, solids.meshes[0], shown.solids, shown.normals.first(first));
  first += rope_triangles;
  for (const deformable::FluidSurface& surface : surfaces) {
    const View<CornerNormals> normals = shown.normals.subspan(first, surface.triangles.size());
    commands.dispatch_over(copy_fluid_normals, {surface.triangles, surface.normals, normals}, normals);
    first += normals.size();
  }
  return shown;
}

}  // namespace weft::render
