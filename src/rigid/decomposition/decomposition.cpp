// Approximate convex decomposition by cutting planes. Each shell starts as one cell, and the cell whose hull is worst
// is cut in two until all are good enough. A piece is the hull of all that its cell holds of the shell, so the pieces
// can add to the shape but never leave a hole in it.
#include "rigid/decomposition/decomposition.hpp"

#include <Eigen/Eigenvalues>
#include <deque>
#include <map>

#include "rigid/decomposition/cut_choice.hpp"

namespace weft::rigid::decomposition {
namespace {

/// Returns the number of pieces from which a cell is left as it is. Only `max_error` is worth any number. A thin wall
/// that has gained half its thickness is worth many, and the rest of the goal a few.
size_t pieces_worth(const Concavity& concavity, const Source& source) {
  if (concavity.error > source.limit) return max_pieces + 1;
  return concavity.error > 2 * source.goal ? 1024 : 256;
}

/// Returns the points of a cell's piece, or none for a speck that a cut has shaved off.
std::vector<Point> points_of(const Cell& cell) {
  std::vector<Point> points = cell.outline();
  if (points.size() < 3) return {};
  Point middle = Point::Zero();
  for (const Point& point : points) middle += point / static_cast<double>(points.size());
  Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
  for (const Point& point : points) spread += (point - middle) * (point - middle).transpose();
  // The axes run from the thinnest direction to the longest.
  const Eigen::Matrix3d axes = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(spread).eigenvectors();
  Bounds box;
  for (const Point& point : points) box.extend(axes.transpose() * (point - middle));
  const Point sizes = box.sizes();
  const Source& source = cell.source();
  if (sizes.z() < 3 * source.snap) return {};

  // Neighbours overlap by more than the rounding of floats, so that no ray slips between them.
  for (Point& point : points) point += 1e-4 * (point - middle);
  // The narrow phase cannot tell the two sides of a hull apart if it is much thinner than this.
  const double least = 3e-4 * sizes.z();
  for (int axis = 0; axis < 2; ++axis) {
    const bool is_sheet = axis == 0 && !source.shell.is_solid;
    if (!is_sheet && sizes[axis] >= least) continue;
    const Point shift = (is_sheet ? sheet_thickness : least) / 2 * axes.col(axis);
    std::vector<Point> thickened;
    for (const Point& point : points) thickened.insert(thickened.end(), {point - shift, point + shift});
    points = std::move(thickened);
  }
  return points;
}

class Decomposer {
 public:
  /// The source must outlive this.
  void add(const Source& source) {
    max_work_ += work_per_facet * source.shell.facets.size();
    add(Cell::whole(source));
  }

  void add(Cell cell) {
    if (cell.fragments().empty()) {
      finished_.push_back(std::move(cell));
      return;
    }
    const size_t tests_before = cell.source().tree.tests();
    Concavity concavity = concavity_of(cell);
    work_ += cell.source().tree.tests() - tests_before + work_per_fragment * cell.fragments().size();
    if (concavity.excess <= 1) {
      finished_.push_back(std::move(cell));
    } else {
      const Urgency urgency(pieces_worth(concavity, cell.source()), concavity.excess);
      pending_.emplace(urgency, Pending{std::move(cell), std::move(concavity)});
    }
  }

  /// Returns false if it has run out of pieces or of work.
  bool cut() {
    while (!pending_.empty() && count() <= max_pieces) {
      auto worst = pending_.extract(pending_.begin());
      auto& [cell, concavity] = worst.mapped();
      const bool is_spent = work_ > max_work_;
      if (is_spent && worst.key().first > max_pieces) return false;
      if (is_spent || count() + 1 >= worst.key().first) {
        finished_.push_back(std::move(cell));
        continue;
      }
      for (Cell& part : cell.split(choose_cut(cell, concavity))) add(std::move(part));
    }
    return count() <= max_pieces;
  }

  std::vector<Piece> pieces() const {
    std::vector<Piece> all;
    for (const Cell& cell : finished_) {
      Piece piece{points_of(cell), {}, !cell.source().shell.is_solid};
      for (const Fragment& fragment : cell.fragments()) piece.facets.push_back(*fragment.facet);
      if (!piece.points.empty()) all.push_back(std::move(piece));
    }
    return all;
  }

 private:
  /// It holds the pieces that a cell is worth, and its excess.
  using Urgency = std::pair<size_t, double>;

  /// Work is counted in tests of a point against a facet, so that it ends at the same place on every machine. The
  /// allowance is for a heap of triangles that cross each other, where each test tries most of them. Thin cups, and
  /// heaps of blocks, rings and bowls with up to 2000 pieces, took under a quarter of it.
  static constexpr size_t base_work = 60'000'000;
  static constexpr size_t work_per_facet = 1000;
  static constexpr size_t work_per_fragment = 20;

  struct Pending {
    Cell cell;
    Concavity concavity;
  };

  size_t count() const { return finished_.size() + pending_.size(); }

  std::multimap<Urgency, Pending, std::greater<>> pending_;
  std::vector<Cell> finished_;
  size_t work_ = 0;
  size_t max_work_ = base_work;
};

}  // namespace

std::optional<std::vector<Piece>> convex_pieces(std::vector<Shell> shells) {
  if (shells.size() > max_pieces) return {};
  std::deque<Source> sources;
  Decomposer decomposer;
  for (Shell& shell : shells) decomposer.add(sources.emplace_back(std::move(shell)));
  if (!decomposer.cut()) return {};
  return decomposer.pieces();
}

}  // namespace weft::rigid::decomposition
