// Each of these adds the hits on deformables to what the same queries have found among bodies.
#pragma once

#include <weft/commands.hpp>
#include <weft/rigid/deformable_query_views.hpp>

#include "rigid/collision/query_data.hpp"

namespace weft::rigid {

/// What the host passes for a kernel's `FindingLog`.
struct FindingViews {
  View<u32> count;
  View<Finding> findings;
  View<Hit> hits;

  template <std::same_as<FindingLog> Layout>
  operator weft::detail::Arguments<Layout>() const {
    return {count, findings, hits};
  }
};

/// What all the queries of a batch of sweeps or overlaps share.
struct ShapeQueryKind {
  bool sweeps;
  bool finds_all;
  Geometry shape;
  View<vec4u> pool;
};

void record_nearer_hits(Commands& commands, const DeformableQueryViews& deformables, const View<Ray>& rays,
                        const View<Hit>& hits);
void record_all_hits(Commands& commands, const DeformableQueryViews& deformables, const View<Ray>& rays,
                     const FindingViews& log);
void record_shape_queries(Commands& commands, const DeformableQueryViews& deformables, const ShapeQueryKind& kind,
                          const View<ShapeQuery>& queries, const FindingViews& log);

}  // namespace weft::rigid
