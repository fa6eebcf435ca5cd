// A nonlinear material adds P = χ₂ E² + χ₃ |E|² E to D / ε₀ on each edge. The linear step has added Cb ΔD to E, less
// what the loss and the poles take. So L = E + Cb P changes by just what that step adds, and a second pass finds E from
// L (solver/nonlinear_kernels.hpp).
//
// Where a material fills the share f of a cell and has r times the edge's mean field, it counts with f r³ for χ₂ and
// with f r⁴ for χ₃. Smoothing gives its weight f r². The ratio r is 1 along an interface and ε̄ / ε across it.
//
// For |E|², each other component's square is a mean over the four edges that meet this one. They count by their fill,
// because the field outside the material may be far stronger than that within.
#include "fdtd/structure/nonlinear_edges.hpp"

#include <mutex>

#include "fdtd/structure/bulk_edges.hpp"
#include "fdtd/structure/cell_contents.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

struct NonlinearSite {
  Node edge;
  u32 offset = 0;
  double chi2 = 0;
  double chi3 = 0;
  double kerr_fill = 0;    ///< The sum of f over the materials that have a χ₃.
  double kerr_weight = 0;  ///< The sum of f r² over those.
};

class NonlinearBuilder {
 public:
  NonlinearBuilder(const Structure& structure, const YeeGrid& local_grid, std::vector<Node> skipped)
      : structure_(structure), grid_(local_grid), skipped_(std::move(skipped)) {
    std::ranges::sort(skipped_);
  }

  void find_sites(u32 threads) {
    const auto is_listed = [&](const Block& block) {
      return std::ranges::any_of(std::array{0U, 1U, 2U}, [&](u32 a) {
        return is_nonlinear(structure_.materials[material_of(structure_, block, a)]);
      });
    };
    require_room_for_lists(structure_, grid_, threads, "the nonlinear materials", is_listed);
    const Packing packing = grid_.packing();
    std::mutex mutex;
    for_each_block(structure_, grid_, threads, [&](const Block& block) {
      if (block.is_whole && !is_listed(block)) return;
      std::vector<NonlinearSite> found;
      ObjectList objects;
      for_each_node(block, packing, [&](const Index& index) {
        const bool is_whole = Structure::narrow(block.objects, region_of_node(structure_, index), objects);
        for (u32 a = 0; a < 3; ++a) {
          const Node edge{component_of(Field::electric, a), index};
          if (!is_free(edge)) continue;
          const NonlinearSite site = site_at(objects, is_whole, edge);
          if (site.chi2 != 0 || site.chi3 != 0) found.push_back(site);
        }
      });
      const std::scoped_lock lock(mutex);
      sites_.insert(sites_.end(), found.begin(), found.end());
    });
    std::ranges::sort(sites_, {}, &NonlinearSite::offset);
  }

  NonlinearEdges build(const Media& electric, double scale) const {
    NonlinearEdges made;
    std::vector<CouplingTerm>& terms = made.neighbours.terms;
    for (const NonlinearSite& site : sites_) {
      const u32 c = axis_of(site.edge.component);
      const u32 place = grid_.offset({Component::ex, site.edge.index});
      const bool is_owned = grid_.subdomain().owns(site.edge.index[grid_.last_axis()]);
      const double cb =
          is_owned ? electric.media[electric.codes[place / lanes] & ~has_currents].update[c].cb[place % lanes] : 0;
      made.coefficients.emplace_back(static_cast<f32>(cb * site.chi2 * scale),
                                     static_cast<f32>(cb * site.chi3 * squared(scale)));
      const auto first_term = static_cast<u32>(terms.size());
      for (u32 a = 0; is_owned && site.chi3 != 0 && a < 3; ++a) {
        if (a != c && grid_.has(component_of(Field::electric, a))) add_neighbours(site, a, terms);
      }
      made.neighbours.edges.push_back({site.offset, first_term, static_cast<u32>(terms.size())});
    }
    return made;
  }

 private:
  bool is_free(const Node& edge) const {
    return grid_.has(edge.component) && grid_.is_updated(edge) && !grid_.is_beyond_mirror(edge) &&
           !std::ranges::binary_search(skipped_, edge);
  }

  NonlinearSite site_at(const ObjectList& objects, bool is_whole, const Node& edge) const {
    const EffectiveMedium medium = is_whole ? EffectiveMedium::of(structure_.material_sample(
                                                  {objects.empty() ? nullptr : objects.front()}, edge.component))
                                            : effective_medium_at(structure_, objects, edge);
    NonlinearSite site{edge, grid_.offset(edge)};
    if (structure_.is_good_conductor(medium.conductivity)) return site;
    const u32 c = axis_of(edge.component);
    for (const auto& [number, weight] : medium.weights) {
      const Material& material = structure_.materials[number];
      if (!is_nonlinear(material) || weight <= 0) continue;
      // Conformal conductors leave an edge the mean of E over its whole length, of which only a part is free.
      double ratio = 1 / medium.length;
      if (medium.weights.size() > 1 && structure_.smoothing == Smoothing::subpixel) {
        const CellContents cell = cell_contents(structure_, objects, grid_.position(edge));
        const auto part = std::ranges::find(cell.parts, number, [](const auto& each) { return each.sample.material; });
        const double own = material.permittivity_tensor || part == cell.parts.end() ? tensor_of(material)[c][c]
                                                                                    : part->sample.eps_or_mu;
        if (cell.parts.size() > 1)
          ratio *= std::lerp(1.0, medium.eps_or_mu * medium.length / own, squared(cell.normal[c]));
      }
      site.chi2 += weight * ratio * material.chi2;
      site.chi3 += weight * squared(ratio) * material.chi3;
      if (material.chi3 == 0) continue;
      site.kerr_fill += weight / medium.length / squared(ratio);
      site.kerr_weight += weight / medium.length;
    }
    return site;
  }

  /// Returns the next or the last node on an axis, or nothing beyond a wall.
  std::optional<size_t> beside(u32 a, size_t node, bool is_up) const {
    const GridAxis& axis = grid_.axes[a];
    if (!axis.is_periodic() && (is_up ? node + 1 >= axis.nodes : node == 0)) return {};
    return (node + (is_up ? 1 : axis.nodes - 1)) % axis.nodes;
  }

  void add_neighbours(const NonlinearSite& site, u32 a, std::vector<CouplingTerm>& terms) const {
    const u32 c = axis_of(site.edge.component);
    const Index& here = site.edge.index;
    std::array<const NonlinearSite*, 4> found{};
    double fill = 0;
    for (size_t i = 0; i < 4; ++i) {
      const std::optional<size_t> along = i % 2 == 0 ? here[c] : beside(c, here[c], true);
      const std::optional<size_t> across = i / 2 == 0 ? here[a] : beside(a, here[a], false);
      if (!along || !across) continue;
      Node other{component_of(Field::electric, a), here};
      other.index[c] = *along;
      other.index[a] = *across;
      if (!grid_.is_updated(other)) continue;
      const u32 offset = grid_.offset(grid_.stepped_as(other).first);
      const auto match = std::ranges::lower_bound(sites_, offset, {}, &NonlinearSite::offset);
      if (match == sites_.end() || match->offset != offset || match->kerr_fill == 0) continue;
      found[i] = &*match;
      fill += match->kerr_fill;
    }
    for (const NonlinearSite* other : found) {
      if (other != nullptr)
        terms.push_back({static_cast<u32>(other - sites_.data()),
                         static_cast<f32>(other->kerr_weight / fill * site.kerr_fill / site.kerr_weight)});
    }
  }

  const Structure& structure_;
  const YeeGrid& grid_;
  std::vector<Node> skipped_;
  std::vector<NonlinearSite> sites_;
};

}  // namespace

bool has_nonlinear_neighbours(const Scene& scene) {
  return is_nonlinear(scene) && (scene.dimensions() == 3 || scene.polarization == Polarization::tez);
}

NonlinearEdges make_nonlinear_edges(const Structure& structure, const YeeGrid& local_grid, const Media& electric,
                                    std::vector<Node> skipped, double scale, u32 threads) {
  if (std::ranges::none_of(structure.materials, [](const Material& each) { return is_nonlinear(each); })) return {};
  NonlinearBuilder builder(structure, local_grid, std::move(skipped));
  builder.find_sites(threads);
  return builder.build(electric, scale);
}

}  // namespace weft::fdtd
