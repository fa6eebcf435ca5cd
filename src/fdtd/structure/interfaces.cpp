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

#include "fdtd/structure/pml_loss.hpp"
#include "fdtd/structure/surface_patches.hpp"

namespace weft::fdtd {
namespace {

f32 pole_damping_on(const YeeGrid& grid, const PmlSettings& pml, const Node& edge, double time_step) {
  const u32 along = axis_of(edge.component);
  return pole_damping_at(grid, pml, edge.index, {along == 0, along == 1, along == 2}, time_step);
}

class InterfaceBuilder {
 public:
  InterfaceBuilder(const Structure& structure, const YeeGrid& local_grid, const std::vector<InterfaceEdge>& edges,
                   const PmlSettings& pml, double time_step)
      : structure_(structure),
        grid_(local_grid),
        edges_(edges),
        pml_(pml),
        time_step_(time_step),
        terms_(edges.size()) {}

  /// Returns Cb for the main step, which is what the edge's two parts have in series.
  f32 plain_update(const InterfaceEdge& edge) {
    const auto fill = static_cast<f32>(edge.fill);
    const vec2u media = numbers_of(edge.materials, 0);
    return fill / made_.media[media.x].plain_permittivity + (1 - fill) / made_.media[media.y].plain_permittivity;
  }

  Interfaces build(u64& states) {
    const SurfacePatches patches = find_surface_patches(grid_, edges_, true);
    for (const SurfacePatch& patch : patches.slanted) add_slanted(patch);
    add_series_edges(patches.series_weights);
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

  vec2u numbers_of(const MaterialPair& materials, f32 pole_damping) {
    vec2u numbers;
    for (u32 i = 0; i < 2; ++i) {
      const auto [entry, is_new] =
          numbers_.try_emplace({materials[i], pole_damping}, static_cast<u32>(made_.media.size()));
      if (is_new) add_medium(materials[i], pole_damping);
      numbers[i] = entry->second;
    }
    return numbers;
  }

  void add_medium(const MaterialSample& material, f32 pole_damping) {
    const double damping = material.conductivity * time_step_ / (2 * vacuum_permittivity);
    double plain_permittivity = material.eps_or_mu + damping;
    double permittivity = plain_permittivity;
    InterfaceMedium medium{.loss = static_cast<f32>(2 * damping), .first_pole = static_cast<u32>(made_.poles.size())};
    std::span<const Pole> poles;
    if (material.material != no_material) poles = structure_.materials[material.material].poles;
    for (const Pole& pole : poles) {
      DiscretePole discrete = discretize_pole(pole, time_step_);
      plain_permittivity += discrete.permittivity;
      if (pole_damping != 0 && discrete.term.has_rate)
        discrete = damp_pole(discrete.term, pole_damping, two_pi * pml_.highest * time_step_);
      permittivity += discrete.permittivity;
      made_.poles.emplace_back(discrete.term).state = medium.states;
      medium.states += states_of(discrete.term);
    }
    medium.permittivity = static_cast<f32>(permittivity);
    medium.plain_permittivity = static_cast<f32>(plain_permittivity);
    medium.pole_end = static_cast<u32>(made_.poles.size());
    made_.media.push_back(medium);
  }

  void add_slanted(const SurfacePatch& patch) {
    const auto counts = [&](const SurfacePatch::Lane& lane) { return lane.weight != 0 && owns(lane.edge); };
    if (std::ranges::none_of(patch.lanes, counts)) return;
    start_patch(patch.materials, pole_damping_at(grid_, pml_, patch.cell, {true, true, true}, time_step_), false);
    for (const SurfacePatch::Lane& lane : patch.lanes) add_lane(lane.edge, lane.normal, lane.weight);
  }

  void add_series_edges(const std::vector<double>& weights) {
    std::map<std::pair<MaterialPair, f32>, std::vector<u32>> by_media;
    for (u32 i = 0; i < edges_.size(); ++i) {
      if (weights[i] != 0 && owns(i))
        by_media[{edges_[i].materials, pole_damping_on(grid_, pml_, edges_[i].node, time_step_)}].push_back(i);
    }
    for (const auto& [media, edges] : by_media) {
      for (size_t i = 0; i < edges.size(); ++i) {
        if (i % lanes == 0) start_patch(media.first, media.second, true);
        add_lane(edges[i], 1, weights[edges[i]]);
      }
    }
  }

  void start_patch(const MaterialPair& materials, f32 pole_damping, bool is_series) {
    const auto first = static_cast<u32>(made_.quads.size());
    made_.patches.push_back({numbers_of(materials, pole_damping), first, first, 0, is_series});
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

  const Structure& structure_;
  const YeeGrid& grid_;
  const std::vector<InterfaceEdge>& edges_;
  const PmlSettings& pml_;
  double time_step_;
  std::vector<std::vector<CouplingTerm>> terms_;
  std::map<std::pair<MaterialSample, f32>, u32> numbers_;  ///< By the material, and the damping of its poles.
  Interfaces made_;
  u32 lane_ = 0;
};

}  // namespace

bool is_metal_in_pml(const Structure& structure, const PmlSettings& pml, const InterfaceEdge& edge, double time_step) {
  const auto is_metal = [&](const MaterialSample& each) {
    if (each.material == no_material) return false;
    double plasma_squared = 0;
    for (const Pole& pole : structure.materials[each.material].poles) {
      if (const auto* drude = std::get_if<Drude>(&pole)) plasma_squared += squared(drude->frequency);
    }
    return is_opaque(plasma_squared, 1.0 / each.eps_or_mu, pml.highest);
  };
  return std::ranges::any_of(edge.materials, is_metal) &&
         pole_damping_on(structure.grid, pml, edge.node, time_step) != 0;
}

Interfaces make_interfaces(const Structure& structure, const YeeGrid& local_grid,
                           const std::vector<InterfaceEdge>& edges, const PmlSettings& pml, double time_step,
                           Media& electric) {
  InterfaceBuilder builder(structure, local_grid, edges, pml, time_step);
  std::vector<std::pair<Node, f32>> updates;
  for (const InterfaceEdge& edge : edges) updates.emplace_back(edge.node, builder.plain_update(edge));
  set_plain_updates(electric, local_grid, updates);
  number_pole_states(electric);
  return edges.empty() ? Interfaces() : builder.build(electric.states);
}

}  // namespace weft::fdtd
