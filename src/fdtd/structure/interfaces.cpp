// The surface of a lossy or dispersive material. The smoothed tensor has <ε> along it and 1 / <1/ε> across it, at every
// frequency (Deinega and Valuev, Opt. Lett. 32(23), 2007; Hamm, Renn and Hess, IEEE Trans. Antennas Propag. 62(2),
// 2014). Where ε is negative, a mean over each node's own cell resonates where the real surface does not, and a metal
// bead absorbs several times too much. So only the edges that the surface cuts are mixed, by their own lengths.
//
// Such an edge has the share f in one material and the rest in the other. E along the surface is continuous, so the two
// parts differ by the component n j of one jump j along the normal:
//
//   E₁ = E - (1 - f) n j      E₂ = E + f n j
//
// The cut edges of one cell, a *patch*, share j. Each part has its own D = ε(ω) E with its own poles, and
//
//   f D₁ + (1 - f) D₂ = D on each edge      Σ n f (1 - f) (D₁ - D₂) = 0 over the patch
//
// which is the continuity of D across the surface. These make the energy Σ f ε₁ E₁² + (1 - f) ε₂ E₂² stationary, so a
// patch is as passive as its materials, and needs no shorter time step. An edge belongs to four cells, and takes the
// mean of their E. Where a surface is normal to an axis, each edge is simply its two parts in series.
#include "fdtd/structure/interfaces.hpp"

#include "fdtd/structure/poles.hpp"

namespace weft::fdtd {
namespace {

/// A cell's crossings lie on one surface if none is further from their plane than this share of their spread.
constexpr double max_warp = 0.5;

/// An edge, or one of its images in the scene's mirrors. An image takes part in a patch with the edge's own field, so
/// its sign turns the normal instead.
struct EdgeImage {
  Node node;
  Interval crossings;
  double sign = 1;
  bool is_image = false;
};

/// Returns an edge, and those of its images that can share a cell with an edge that is stepped.
std::vector<EdgeImage> with_near_images(const YeeGrid& grid, const InterfaceEdge& edge) {
  std::vector<EdgeImage> all{{edge.node, edge.crossings}};
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    if (!axis.is_mirrored()) continue;
    const bool half = a == axis_of(edge.node.component);
    const size_t image = axis.image_of(edge.node.index[a], half);
    const bool is_near = image <= axis.cells / 2 + 1 || (axis.is_periodic() && image + 1 == axis.cells);
    if (image == edge.node.index[a] || !is_near) continue;
    for (EdgeImage each : std::vector(all)) {
      each.node.index[a] = image;
      if (half) each.crossings = {1 - each.crossings.to, 1 - each.crossings.from};
      all.push_back({each.node, each.crossings, each.sign * axis.parity(half), true});
    }
  }
  return all;
}

/// An edge as one of its cells sees it.
struct CellEdge {
  Index cell;  ///< Its axes are reversed, so that cells sort as they lie in memory.
  MaterialPair materials;
  u32 edge;
  Point start;    ///< Where the edge starts, from the cell's lowest corner.
  double weight;  ///< The cell's share of the edge's cross-section. It is 0 for an image.
  Interval crossings;
  double sign;

  auto patch() const { return std::pair(cell, materials); }
};

/// Returns the normal of the plane through some points, or nothing if they lie on no one plane.
std::optional<Point> normal_through(std::vector<Point> points, u32 dimensions) {
  Point center{};
  for (const Point& point : points) center = center + (1 / real(points.size())) * point;
  double spread = 0;
  for (Point& point : points) spread = std::max(spread, norm(point = point - center));
  if (dimensions == 2) points.push_back({0, 0, spread});
  std::vector<Point> normals;
  for (size_t i = dimensions == 2 ? points.size() - 1 : 0; i < points.size(); ++i) {
    for (size_t j = 0; j < i; ++j) normals.push_back(cross(points[i], points[j]));
  }
  if (normals.empty()) return {};
  const Point surest = std::ranges::max(normals, {}, [](const Point& each) { return norm(each); });
  if (norm(surest) <= 1e-3 * squared(spread)) return {};
  Point sum{};
  for (const Point& each : normals) sum = sum + std::copysign(1.0, dot(each, surest)) * each;
  const Point normal = (1 / norm(sum)) * sum;
  const auto is_far = [&](const Point& point) { return std::abs(dot(point, normal)) > max_warp * spread; };
  return std::ranges::any_of(points, is_far) ? std::nullopt : std::optional(normal);
}

class InterfaceBuilder {
 public:
  InterfaceBuilder(const Structure& structure, const YeeGrid& local_grid, const std::vector<InterfaceEdge>& edges,
                   double time_step)
      : grid_(local_grid), edges_(edges), terms_(edges.size()), series_weights_(edges.size()) {
    for (const InterfaceEdge& edge : edges) {
      for (const MaterialSample& each : edge.materials) {
        if (numbers_.try_emplace(each, static_cast<u32>(made_.media.size())).second)
          add_medium(structure, each, time_step);
      }
    }
  }

  /// Returns Cb for the main step, which is what the edge's two parts have in series.
  f32 plain_update(const InterfaceEdge& edge) const {
    const auto fill = static_cast<f32>(edge.fill);
    return fill / made_.media[numbers_.at(edge.materials[0])].permittivity +
           (1 - fill) / made_.media[numbers_.at(edge.materials[1])].permittivity;
  }

  Interfaces build(u64& states) {
    const std::vector<CellEdge> all = cell_edges();
    for (auto first = all.begin(); first != all.end();) {
      const auto end =
          std::find_if(first, all.end(), [&](const CellEdge& each) { return each.patch() != first->patch(); });
      add_cell({first, end});
      first = end;
    }
    add_series_edges();
    for (InterfacePatch& patch : made_.patches) {
      patch.first_state = static_cast<u32>(states);
      states += (patch.quad_end - patch.first_quad) *
                (2 + made_.media[patch.media.x].states + made_.media[patch.media.y].states);
    }
    for (size_t i = 0; i < edges_.size(); ++i) {
      std::vector<CouplingTerm>& terms = made_.means.terms;
      const auto first = static_cast<u32>(terms.size());
      terms.insert(terms.end(), terms_[i].begin(), terms_[i].end());
      made_.means.edges.push_back({grid_.offset(edges_[i].node), first, static_cast<u32>(terms.size())});
    }
    return std::move(made_);
  }

 private:
  bool owns(u32 edge) const {
    return grid_.subdomain().owns(edges_[edge].node.index[grid_.last_axis()]) && grid_.is_stepped(edges_[edge].node);
  }

  void add_medium(const Structure& structure, const MaterialSample& material, double time_step) {
    const double damping = material.conductivity * time_step / (2 * vacuum_permittivity);
    double permittivity = material.eps_or_mu + damping;
    InterfaceMedium medium{.loss = static_cast<f32>(2 * damping), .first_pole = static_cast<u32>(made_.poles.size())};
    std::span<const Pole> poles;
    if (material.material != no_material) poles = structure.materials[material.material].poles;
    for (const Pole& pole : poles) {
      const DiscretePole discrete = discretize_pole(pole, time_step);
      permittivity += discrete.permittivity;
      made_.poles.emplace_back(discrete.term).state = medium.states;
      medium.states += states_of(discrete.term);
    }
    medium.permittivity = static_cast<f32>(permittivity);
    medium.pole_end = static_cast<u32>(made_.poles.size());
    made_.media.push_back(medium);
  }

  /// On a magnetic wall an edge has cells on one side only, which then stand for their mirror images too.
  void add_cell_edges(u32 i, const EdgeImage& image, std::vector<CellEdge>& all) const {
    const Node& node = image.node;
    for (u32 quadrant = 0; quadrant < 4; ++quadrant) {
      CellEdge seen{node.index, edges_[i].materials, i, {}, 1, image.crossings, image.sign};
      for (u32 turn = 1; turn < 3; ++turn) {
        const u32 a = (axis_of(node.component) + turn) % 3;
        const GridAxis& axis = grid_.axes[a];
        const bool is_before = (quadrant & turn) != 0;
        const bool is_wall = axis.is_flat() || axis.is_on_magnetic_wall(node.index[a], false);
        if (is_before) seen.cell[a] = (node.index[a] + axis.cells - 1) % axis.cells;
        if (is_before) seen.start[a] = axis.width(seen.cell[a], true);
        seen.weight *= is_wall ? real(is_before == (node.index[a] != 0))
                               : axis.width(seen.cell[a], true) / (2 * axis.width(node.index[a], false));
      }
      std::ranges::reverse(seen.cell);
      if (seen.weight == 0) continue;
      if (image.is_image) seen.weight = 0;
      all.push_back(seen);
    }
  }

  std::vector<CellEdge> cell_edges() const {
    std::vector<CellEdge> all;
    for (u32 i = 0; i < edges_.size(); ++i) {
      for (const EdgeImage& image : with_near_images(grid_, edges_[i])) add_cell_edges(i, image, all);
    }
    std::ranges::sort(all, {}, [](const CellEdge& each) { return std::tuple(each.patch(), each.edge, each.start); });
    return all;
  }

  void add_cell(std::span<const CellEdge> cut) {
    if (std::ranges::none_of(cut, [&](const CellEdge& each) { return each.weight != 0 && owns(each.edge); })) return;
    std::vector<Point> crossings;
    for (const CellEdge& each : cut) {
      const InterfaceEdge& edge = edges_[each.edge];
      const u32 along = axis_of(edge.node.component);
      for (const double share : {each.crossings.from, each.crossings.to})
        crossings.emplace_back(each.start)[along] = share * grid_.cell_around(edge.node)[along];
    }
    const std::optional<Point> normal = normal_through(std::move(crossings), grid_.dimensions());
    const auto along_edge = [&](const CellEdge& each) { return (*normal)[axis_of(edges_[each.edge].node.component)]; };
    const auto is_across = [&](const CellEdge& each) { return std::abs(along_edge(each)) > 1 - tolerance; };
    const auto is_along = [&](const CellEdge& each) { return std::abs(along_edge(each)) < 1e-3; };
    if (!normal || std::ranges::all_of(cut, is_across) || std::ranges::all_of(cut, is_along)) {
      for (const CellEdge& each : cut) series_weights_[each.edge] += each.weight;
      return;
    }
    start_patch(cut.front().materials, false);
    for (const CellEdge& each : cut) add_lane(each.edge, each.sign * along_edge(each), each.weight);
  }

  void add_series_edges() {
    std::map<MaterialPair, std::vector<u32>> by_materials;
    for (u32 i = 0; i < edges_.size(); ++i) {
      if (series_weights_[i] != 0 && owns(i)) by_materials[edges_[i].materials].push_back(i);
    }
    for (const auto& [materials, edges] : by_materials) {
      for (size_t i = 0; i < edges.size(); ++i) {
        if (i % lanes == 0) start_patch(materials, true);
        add_lane(edges[i], 1, series_weights_[edges[i]]);
      }
    }
  }

  void start_patch(const MaterialPair& materials, bool is_series) {
    const auto first = static_cast<u32>(made_.quads.size());
    made_.patches.push_back({vec2u(numbers_.at(materials[0]), numbers_.at(materials[1])), first, first, 0, is_series});
    lane_ = 0;
  }

  /// The lanes of a quad start as copies of its first edge, so that they stay finite if no other edge takes them.
  void add_lane(u32 edge, double normal, double weight) {
    InterfacePatch& patch = made_.patches.back();
    const auto fill = static_cast<f32>(edges_[edge].fill);
    if (lane_ == 0) {
      made_.quads.push_back({vec4u(edge), vec4f(fill), vec4f(patch.is_series ? 1 : 0)});
      ++patch.quad_end;
    }
    CutQuad& quad = made_.quads.back();
    quad.edges[lane_] = edge;
    quad.fill[lane_] = fill;
    quad.normal[lane_] = static_cast<f32>(normal);
    if (weight != 0 && owns(edge))
      terms_[edge].push_back({(patch.quad_end - 1) * lanes + lane_, static_cast<f32>(weight)});
    lane_ = (lane_ + 1) % lanes;
  }

  const YeeGrid& grid_;
  const std::vector<InterfaceEdge>& edges_;
  std::vector<std::vector<CouplingTerm>> terms_;
  std::vector<double> series_weights_;
  std::map<MaterialSample, u32> numbers_;
  Interfaces made_;
  u32 lane_ = 0;
};

}  // namespace

Interfaces make_interfaces(const Structure& structure, const YeeGrid& local_grid,
                           const std::vector<InterfaceEdge>& edges, double time_step, Media& electric) {
  InterfaceBuilder builder(structure, local_grid, edges, time_step);
  std::vector<std::pair<Node, f32>> updates;
  for (const InterfaceEdge& edge : edges) updates.emplace_back(edge.node, builder.plain_update(edge));
  set_plain_updates(electric, local_grid, updates);
  number_pole_states(electric);
  return edges.empty() ? Interfaces() : builder.build(electric.states);
}

}  // namespace weft::fdtd
