#include "rigid/deformables/queries.hpp"

#include "deformables/query_kernels.weft.hpp"

namespace weft::rigid {

void record_nearer_hits(Commands& commands, const DeformableQueryViews& deformables, const View<Ray>& rays,
                        const View<Hit>& hits) {
  if (!deformables.empty()) commands.dispatch_over(cast_rays_at_deformables, {deformables, rays, hits}, rays);
}

void record_all_hits(Commands& commands, const DeformableQueryViews& deformables, const View<Ray>& rays,
                     const FindingViews& log) {
  if (!deformables.empty()) commands.dispatch_over(list_deformable_ray_hits, {deformables, rays, log}, rays);
}

void record_shape_queries(Commands& commands, const DeformableQueryViews& deformables, const ShapeQueryKind& kind,
                          const View<ShapeQuery>& queries, const FindingViews& log) {
  if (deformables.empty()) return;
  commands.dispatch_over(query_shapes_at_deformables,
                         {kind.sweeps, kind.finds_all, kind.shape, {kind.pool}, deformables, queries, log}, queries);
}

}  // namespace weft::rigid
