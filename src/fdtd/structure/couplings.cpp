// At a slanting interface with the normal n, the smoothed inverse permittivity ξ is a full tensor (Farjadpour and
// others, Opt. Lett. 31(20), 2006), with means <> over a cell:
//
//   ξ_cd = n_c n_d <1/ε> + (δ_cd - n_c n_d) / <ε>
//
// Without its off-diagonal part, errors fall only as the first power of the cell.
//
// The diagonal belongs to the edges. Two edges that meet at a vertex of the grid are coupled by ξ_cd / 4 of the cell
// around that vertex, so the whole operator is symmetric, as stability needs (compare Werner and Cary, J. Comput. Phys.
// 226(1), 2007). It is also a mean of small tensors, one for each choice of an edge on each axis at each vertex. Where
// a high contrast would make one of those indefinite, and the run unstable, the coupling is scaled down.
//
// A rotated crystal has such a tensor all through it, and crystal_media.cpp smooths its surfaces.
//
// On a graded grid, the edge that drives a coupling counts by its share of the cell around the vertex. The operator is
// then symmetric once each edge is weighted by its volume.
//
// A step with the diagonal alone changes an edge by Cb ΔD. A second pass recovers each ΔD from that, sources and PML
// included, and adds the off-diagonal terms. That holds only while the loss is slight, so other edges keep the
// diagonal.
#include "fdtd/structure/couplings.hpp"

#include <mutex>

#include "base/contract.hpp"
#include "fdtd/structure/blocks.hpp"
#include "fdtd/structure/bulk_edges.hpp"
#include "fdtd/structure/crystal_media.hpp"
#include "fdtd/structure/smoothing.hpp"
#include "fdtd/work_counters.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

/// An edge is coupled only if σ dt / 2ε₀ is below this. The second pass ignores the loss, so it is then wrong by at
/// most 2% of the field times the coupling.
constexpr double max_damping = 0.01;

struct VertexCoupling {
  Point off_diagonal;             ///< The elements (yz, zx, xy) of ξ.
  Point diagonal_share{1, 1, 1};  ///< It differs from 1 only for a crystal in the PML.
};

struct Vertex {
  u64 key;  ///< Its place in the whole grid, which sets the order of sums.
  VertexCoupling coupling;
  std::array<u32, 6> edges{};  ///< The two edges on each axis, first as offsets and later as numbers.
  std::array<f32, 6> cb{};
  /// Each edge's length over the width of the cell around the vertex, on its axis. An edge beyond a mirror is listed as
  /// its image, whose sign this has too.
  std::array<f32, 6> share{};
  std::array<bool, 6> is_stepped{};
};

/// What the step with the diagonal alone does at an edge.
struct Diagonal {
  double cb;
  double damping;
  bool has_poles;
};

/// Calls `visit(edge, sign, is_stepped)`. An edge that is not stepped is given as its image, with their sign.
template <class Visit>
void for_edges(const YeeGrid& grid, const Index& vertex, const Visit& visit) {
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    Index before = vertex;
    before[a] = (vertex[a] + grid.axes[a].nodes - 1) % grid.axes[a].nodes;
    for (const Index& index : {vertex, before}) {
      const auto [edge, sign] = grid.stepped_as({component_of(Field::electric, a), index});
      visit(edge, sign, edge.index == index && sign != 0);
    }
  }
}

/// A vertex on a wall is not coupled, because the mirror image cancels the off-diagonal part.
bool is_between_walls(const YeeGrid& grid, const Index& vertex) {
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if ((!grid.axes[a].is_periodic() && vertex[a] == 0) || vertex[a] >= grid.axes[a].cells) return false;
  }
  return true;
}

/// Returns the elements (yz, zx, xy) of n nᵀ, scaled so that the vertex's tensors stay positive definite. Scaled to a
/// diagonal of ones, such a tensor has no eigenvalue below 1 minus the norm of its three other entries. Limiting that
/// norm to 0.9 leaves a margin of 0.1.
Point limited_products(const Point& normal, const Point& least_cb) {
  constexpr double max_norm = 0.9;
  Point squares;
  for (u32 c = 0; c < 3; ++c) squares[c] = squared(normal[c]) / least_cb[c];
  const double size = std::sqrt(squares[0] * squares[1] + squares[1] * squares[2] + squares[2] * squares[0]);
  const Point n = std::sqrt(std::min(1.0, max_norm / size)) * normal;
  return {n[1] * n[2], n[2] * n[0], n[0] * n[1]};
}

/// Returns the least eigenvalue of a tensor that is scaled to a diagonal of ones.
double least_scaled_eigenvalue(const Point& off_diagonal, const Point& diagonal) {
  Tensor scaled = isotropic(1);
  for (u32 a = 0; a < 3; ++a) {
    const u32 c = (a + 1) % 3;
    const u32 d = (a + 2) % 3;
    scaled[c][d] = scaled[d][c] = off_diagonal[a] / std::sqrt(diagonal[c] * diagonal[d]);
  }
  return eigenvalue_range(scaled).first;
}

/// Limits a crystal's elements in the same way, but by the exact eigenvalue. A crystal that has less than the margin by
/// itself may lose half of what it has, so that its inside is never limited.
Point limited_elements(const Tensor& inverse, const Point& least_cb) {
  const Point elements = off_diagonal_of(inverse);
  const double margin =
      std::min(0.1, least_scaled_eigenvalue(elements, {inverse[0][0], inverse[1][1], inverse[2][2]}) / 2);
  const double least = least_scaled_eigenvalue(elements, least_cb);
  return least >= margin ? elements : (1 - margin) / (1 - least) * elements;
}

/// Returns what couples a vertex's edges. `diagonal_of(edge)` gives an optional `Diagonal`.
template <class DiagonalOf>
std::optional<VertexCoupling> vertex_coupling(const Structure& structure, const YeeGrid& grid,
                                              const ObjectList& objects, const Index& vertex,
                                              const DiagonalOf& diagonal_of) {
  if (!is_between_walls(grid, vertex)) return {};
  const std::optional<CrystalVertex> crystal = crystal_vertex_at(structure, objects, vertex);
  const bool is_smoothed = !crystal && structure.smoothing == Smoothing::subpixel;
  const std::optional<Point> normal = is_smoothed ? smoothed_off_diagonal(structure, objects, vertex) : std::nullopt;
  const bool is_in_crystal =
      crystal && (off_diagonal_of(crystal->inverse) != Point{} || crystal->diagonal_share != Point{1, 1, 1});
  if (!normal && !is_in_crystal) return {};
  bool can_couple = true;
  Point least_cb{infinity, infinity, infinity};
  for_edges(grid, vertex, [&](const Node& edge, auto...) {
    const std::optional<Diagonal> diagonal = can_couple ? diagonal_of(edge) : std::nullopt;
    can_couple = diagonal && diagonal->damping < max_damping && !diagonal->has_poles;
    if (can_couple) least_cb[axis_of(edge.component)] = std::min(least_cb[axis_of(edge.component)], diagonal->cb);
  });
  if (!can_couple) return {};
  if (crystal) return VertexCoupling{limited_elements(crystal->inverse, least_cb), crystal->diagonal_share};
  return VertexCoupling{limited_products(normal.value(), least_cb)};
}

class CouplingBuilder {
 public:
  CouplingBuilder(const Structure& structure, const YeeGrid& local_grid, const Media& media,
                  const std::vector<Node>& port_edges)
      : structure_(structure), grid_(local_grid), media_(media) {
    for (const Node& edge : port_edges) {
      if (!local_grid.is_beyond_mirror(edge) && local_grid.subdomain().holds(edge.index[local_grid.last_axis()]))
        port_edges_.push_back(local_grid.offset(edge));
    }
    std::ranges::sort(port_edges_);
  }

  void find_vertices(u32 threads) {
    const Packing packing = grid_.packing();
    const auto is_listed = [&](const Block& block) {
      return is_rotated(structure_.materials[material_of(structure_, block)]);
    };
    if (structure_.has_rotated_crystal)
      require_room_for_lists(structure_, grid_, threads, "the rotated crystals", is_listed);
    std::mutex mutex;
    for_each_block(structure_, grid_, threads, [&](const Block& block) {
      if (block.is_whole && !has_couplings(structure_.materials[material_of(structure_, block)], grid_.dimensions()))
        return;
      for_each_node(block, packing, [&](const Index& index) {
        // A vertex in a subdomain's first layer has an edge outside it.
        const Subdomain& held = grid_.subdomain();
        if (held.ghosts != 0 && held.local(index[grid_.last_axis()]) == 0) return;
        const std::optional<VertexCoupling> coupling = vertex_coupling(
            structure_, grid_, block.objects, index, [&](const Node& edge) { return usable_diagonal(edge); });
        if (!coupling) return;
        Vertex vertex{grid_.quad_of(index) * lanes + grid_.lane_of(index), *coupling};
        size_t i = 0;
        for_edges(grid_, index, [&](const Node& edge, double sign, bool is_stepped) {
          vertex.is_stepped[i] = is_stepped;
          vertex.edges[i] = grid_.offset(edge);
          const GridAxis& axis = grid_.axes[i / 2];
          vertex.share[i] =
              static_cast<f32>(sign * axis.width(edge.index[i / 2], true) / axis.width(index[i / 2], false));
          vertex.cb[i++] = static_cast<f32>(diagonal_of(edge).cb);
        });
        const std::scoped_lock lock(mutex);
        vertices_.push_back(vertex);
      });
    });
    std::ranges::sort(vertices_, {}, &Vertex::key);
  }

  Couplings build(u32 threads) {
    Couplings couplings{number_edges(threads)};
    std::vector<CoupledEdge>& edges = couplings.edges;
    for_terms([&](u32 edge, CouplingTerm) { ++edges[edge].term_end; });
    u32 count = 0;
    for (CoupledEdge& edge : edges) {
      edge.first_term = count;
      count += std::exchange(edge.term_end, count);
    }
    couplings.terms.resize(count);
    for_terms([&](u32 edge, CouplingTerm term) { couplings.terms[edges[edge].term_end++] = term; });
    return couplings;
  }

 private:
  Diagonal diagonal_of(const Node& edge) const {
    const u32 offset = grid_.offset({Component::ex, edge.index});
    const u32 c = axis_of(edge.component);
    const Medium& medium = media_.media[media_.codes[offset / lanes] & ~has_currents];
    const double cb = medium.update[c].cb[offset % lanes];
    bool has_poles = false;
    for (u32 i = medium.poles[c]; i < medium.poles[c + 1]; ++i)
      has_poles = has_poles || media_.pole_terms[i].weight[offset % lanes] != 0;
    return {cb, cb == 0 ? infinity : medium.update[c].one_minus_ca[offset % lanes] / (2 * cb), has_poles};
  }

  /// Returns nothing for an edge that this subdomain lacks, or that a port drives.
  std::optional<Diagonal> usable_diagonal(const Node& edge) const {
    if (!grid_.subdomain().holds(edge.index[grid_.last_axis()]) ||
        std::ranges::binary_search(port_edges_, grid_.offset(edge)))
      return {};
    return diagonal_of(edge);
  }

  std::vector<CoupledEdge> number_edges(u32 threads) {
    const size_t edges_each = 2 * grid_.dimensions();
    std::vector<u32> offsets;
    for (const Vertex& vertex : vertices_) std::copy_n(vertex.edges.begin(), edges_each, std::back_inserter(offsets));
    std::ranges::sort(offsets);
    offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
    detail::ThreadPool(threads).run(static_cast<u32>(vertices_.size()), [&](u32 first, u32 end) {
      for (Vertex& vertex : std::span(vertices_).subspan(first, end - first)) {
        for (u32& edge : std::span(vertex.edges).first(edges_each))
          edge = static_cast<u32>(std::ranges::lower_bound(offsets, edge) - offsets.begin());
      }
    });
    std::vector<CoupledEdge> edges;
    for (const u32 offset : offsets) edges.push_back({offset, 0, 0});
    return edges;
  }

  /// Calls `visit(edge, term)` for each coupling term.
  template <class Visit>
  void for_terms(const Visit& visit) const {
    const size_t edges_each = 2 * grid_.dimensions();
    for (const Vertex& vertex : vertices_) {
      for (size_t i = 0; i < edges_each; ++i) {
        if (const double share = vertex.coupling.diagonal_share[i / 2]; share != 1 && vertex.is_stepped[i])
          visit(vertex.edges[i], CouplingTerm{vertex.edges[i], static_cast<f32>((share - 1) / 2)});
        for (size_t j = 0; j < edges_each; ++j) {
          const double coupling = i / 2 == j / 2 ? 0 : vertex.coupling.off_diagonal[3 - i / 2 - j / 2] / 4;
          if (coupling != 0 && vertex.is_stepped[i])
            visit(vertex.edges[i],
                  CouplingTerm{vertex.edges[j], static_cast<f32>(coupling * vertex.share[j] / vertex.cb[j])});
        }
      }
    }
  }

  const Structure& structure_;
  const YeeGrid& grid_;
  const Media& media_;
  std::vector<u32> port_edges_;
  std::vector<Vertex> vertices_;  ///< These are the vertices that couple their edges.
};

}  // namespace

bool may_couple(const Scene& scene) {
  return (scene.smoothing == Smoothing::subpixel || has_crystal_couplings(scene)) &&
         (scene.dimensions() == 3 || scene.polarization == Polarization::tez);
}

std::optional<Point> off_diagonal_at(const Structure& structure, const Index& vertex) {
  const YeeGrid& grid = structure.grid;
  if (grid.mode == Mode::tmz) return {};
  const double half_step = grid.smallest_cell() / (2 * speed_of_light * std::sqrt(real(grid.dimensions())));
  const auto has_poles = [&](const MaterialWeight& share) {
    return share.weight != 0 && !structure.materials[share.material].poles.empty();
  };
  const auto diagonal_of = [&](const Node& edge) {
    const EffectiveMedium medium = effective_medium_at(structure, edge);
    const double damping = medium.conductivity * half_step / vacuum_permittivity;
    return std::optional(Diagonal{1 / (medium.eps_or_mu + damping), damping,
                                  medium.has_poles && std::ranges::any_of(medium.weights, has_poles)});
  };
  const std::optional<VertexCoupling> coupling =
      vertex_coupling(structure, grid, objects_at(structure, {Component::ex, vertex}), vertex, diagonal_of);
  return coupling && coupling->off_diagonal != Point{} ? std::optional(coupling->off_diagonal) : std::nullopt;
}

Couplings make_couplings(const Structure& structure, const YeeGrid& local_grid, const Media& electric,
                         const std::vector<Node>& port_edges, u32 threads) {
  WEFT_EXPECTS(electric.codes.size() == local_grid.packing().quads);
  ++work_counters().couplings;
  CouplingBuilder builder(structure, local_grid, electric, port_edges);
  builder.find_vertices(threads);
  return builder.build(threads);
}

}  // namespace weft::fdtd
