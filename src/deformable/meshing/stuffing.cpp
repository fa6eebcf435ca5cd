// Isosurface stuffing: Labelle and Shewchuk, "Isosurface stuffing: fast tetrahedral meshes with good dihedral angles",
// SIGGRAPH 2007.
//
// The tetrahedra of a body-centred cubic lattice are cut where their edges cross the surface. A vertex that is nearer
// to such a cut than the share α of its edge moves onto it instead, so no cut leaves a sliver. The lattice is stretched
// to have whole cells between the solid's bounds, which are then planes of its symmetry: a flat end comes out exactly.
//
// For the α that are used here, the paper proves dihedral angles from 9.3° to 161.6°. That proof needs cubic cells and
// its own rule for splitting a quadrilateral, so it does not cover this mesh, whose angles the tests measure instead.
//
// Indices here count half cells. The corners of the cells have three even ones, and their centres three odd ones.
#include <unordered_map>

#include "deformable/meshing/volume_mesh.hpp"

namespace weft::deformable::meshing {
namespace {

using HalfCells = Eigen::Vector3i;

class Stuffer {
 public:
  Stuffer(const SolidShape& solid, double cell) : solid_(solid), cell_(cell) {
    // The lattice is a little larger than the bounds, so that a vertex on a flat end is surely outside.
    const Point size = solid.bounds.sizes() * (1 + 1e-9);
    const Point cells = (size / cell).array().round().max(1.0);
    halves_ = {solid.bounds.center() - size / 2, size.cwiseQuotient(2 * cells), 2 * cells.cast<int>()};
    for (const int parity : {0, 1}) {
      const Lattice lattice{halves_.at(Point::Constant(parity)), 2 * halves_.step, cells.cast<int>()};
      visit_inner_points(solid, lattice, [&](const HalfCells& i) { add(2 * i + HalfCells::Constant(parity)); });
    }
    inner_count_ = static_cast<u32>(sites_.size());
    for (u32 inner = 0; inner < inner_count_; ++inner) find_cuts(inner);
    warp();
    for (u32 inner = 0; inner < inner_count_; ++inner) fill_around(inner);
  }

  VolumeMesh mesh;

 private:
  struct Site {
    HalfCells index;
    bool is_warped = false;
  };

  struct Cut {
    u32 inner = 0;
    u32 outer = 0;
    u32 vertex = 0;
    double share = 0;  ///< Of the edge, from its inner end.
  };

  static u64 key_of(const HalfCells& index) {
    const auto biased = (index.array() + 2).cast<u64>();
    return biased.x() | biased.y() << 21 | biased.z() << 42;
  }

  /// Returns the site's number, which is also that of its vertex. A site that is new lies outside, once all that lie
  /// inside have been added.
  u32 add(const HalfCells& index) {
    const auto [found, is_new] = numbers_.try_emplace(key_of(index), static_cast<u32>(sites_.size()));
    if (is_new) {
      sites_.push_back({index});
      mesh.vertices.push_back(halves_.at(index.cast<double>()));
    }
    return found->second;
  }

  void find_cuts(u32 inner) {
    const auto follow = [&](const HalfCells& edge) {
      const u32 outer = add(sites_[inner].index + edge);
      if (outer < inner_count_) return;
      double share = 0.5;
      for (int bit = 2; bit < 32; ++bit)
        share += std::ldexp(solid_.contains(between(inner, outer, share)) ? 1 : -1, -bit);
      cuts_.emplace_back(inner, outer, 0, share);
    };
    for (int i = 0; i < 8; ++i) follow({(i & 1) * 2 - 1, (i & 2) - 1, (i & 4) / 2 - 1});
    for (int i = 0; i < 6; ++i) follow((i < 3 ? 2 : -2) * HalfCells::Unit(i % 3));
  }

  Point between(u32 from, u32 to, double share) const {
    return mesh.vertices[from] + share * (mesh.vertices[to] - mesh.vertices[from]);
  }

  /// The outer vertices move first, and the inner ones for the cuts that are then left. So the order does not matter.
  void warp() {
    for (Cut& cut : cuts_) {
      cut.vertex = static_cast<u32>(mesh.vertices.size());
      mesh.vertices.push_back(between(cut.inner, cut.outer, cut.share));
    }
    for (const bool moves_outer : {true, false}) {
      std::vector<double> shortest(sites_.size(), HUGE_VAL);
      for (const Cut& cut : cuts_) {
        const double squared_length = (sites_[cut.inner].index - sites_[cut.outer].index).squaredNorm();
        // These are the α for long and for short edges of the row "min dihedral, safe" in the paper's table 1.
        const double alpha = squared_length == 4 ? 0.24999 : 0.41189;
        const double share = moves_outer ? 1 - cut.share : cut.share;
        const u32 site = moves_outer ? cut.outer : cut.inner;
        if (share >= alpha || share * share * squared_length >= shortest[site]) continue;
        shortest[site] = share * share * squared_length;
        sites_[site].is_warped = true;
        mesh.vertices[site] = mesh.vertices[cut.vertex];
      }
      std::erase_if(cuts_, [&](const Cut& cut) { return sites_[cut.inner].is_warped || sites_[cut.outer].is_warped; });
    }
    for (const Cut& cut : cuts_) cut_vertices_[u64{cut.inner} << 32 | cut.outer] = cut.vertex;
  }

  /// Four tetrahedra lie around each long edge. Each is filled from its first site.
  void fill_around(u32 inner) {
    for (int i = 0; i < 6; ++i) {
      const HalfCells along = (i < 3 ? 1 : -1) * HalfCells::Unit(i % 3);
      const HalfCells middle = sites_[inner].index + along;
      const u32 end = numbers_.at(key_of(middle + along));
      HalfCells spoke = HalfCells::Ones() - along.cwiseAbs();
      for (int turn = 0; turn < 4 && end > inner; ++turn) {
        const u32 first = numbers_.at(key_of(middle + spoke));
        spoke = along.cross(spoke).eval();
        const u32 second = numbers_.at(key_of(middle + spoke));
        if (first > inner && second > inner) fill({inner, end, first, second});
      }
    }
  }

  void fill(const Tetrahedron& corners) {
    Tetrahedron piece{};
    std::size_t on_surface = 0;
    inside_.clear();
    outside_.clear();
    for (const u32 site : corners) {
      if (sites_[site].is_warped)
        piece[on_surface++] = site;
      else
        (site < inner_count_ ? inside_ : outside_).push_back(site);
    }
    if (on_surface == 4) {
      Point centroid = Point::Zero();
      for (const u32 site : corners) centroid += mesh.vertices[site] / 4;
      if (mesh.stiffness_of(corners) * cell_ * cell_ < most_stiffness && solid_.contains(centroid))
        mesh.tetrahedra.push_back(corners);
    }
    if (inside_.empty()) return;
    std::ranges::sort(inside_);
    std::ranges::sort(outside_);
    climb(piece, on_surface, 0, 0);
  }

  /// What is left of a cut tetrahedron has a table of corners, with a row for each inner site: first the site, and then
  /// its cuts toward each outer site. Each staircase through the table, with the sites on the surface, is a
  /// tetrahedron. Rows and columns are in the order of the sites, so neighbours split the face between them alike.
  void climb(Tetrahedron piece, std::size_t filled, std::size_t row, std::size_t column) {
    piece[filled++] = column == 0 ? inside_[row] : cut_vertices_.at(u64{inside_[row]} << 32 | outside_[column - 1]);
    if (row + 1 < inside_.size()) climb(piece, filled, row + 1, column);
    if (column < outside_.size()) climb(piece, filled, row, column + 1);
    if (filled < 4) return;
    if (mesh.volume_of(piece) < 0) std::swap(piece[0], piece[1]);
    mesh.tetrahedra.push_back(piece);
  }

  const SolidShape& solid_;
  double cell_;
  Lattice halves_;
  std::vector<Site> sites_;
  u32 inner_count_ = 0;
  std::unordered_map<u64, u32> numbers_;
  std::vector<Cut> cuts_;
  std::unordered_map<u64, u32> cut_vertices_;
  std::vector<u32> inside_;  ///< These two are the sites of the tetrahedron that is being filled.
  std::vector<u32> outside_;
};

}  // namespace

VolumeMesh stuff_isosurface(const SolidShape& solid, double cell) { return Stuffer(solid, cell).mesh; }

}  // namespace weft::deformable::meshing
