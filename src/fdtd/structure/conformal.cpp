// Conformal conductors (Dey and Mittra, IEEE Microw. Guided Wave Lett. 7(9), 1997). Faraday's law is taken around the
// free part of a face, whose area is the share a of the whole, and whose edges have the free shares l:
//
//   μ a A ∂H/∂t = -Σ l Δ E
//
// If an edge stores l E, which is its voltage over its whole length Δ, this is Yee's scheme with μ a on the face and
// ε / l on the edge (Benkler, Chavannes and Kuster, IEEE Trans. Antennas Propag. 54(6), 2006). So the kernels need
// nothing new. stability_limit.cpp keeps small faces from making the run unstable. Where such a face
// is a sliver along one edge, that edge is shortened instead (Zagorodnov, Schuhmann and Weiland, J. Comput. Phys.
// 225(2), 2007). It lies along the conductor and has almost no field, so that costs no accuracy.
//
// A thin wall can part a face in two, and one H cannot serve both sides. So the face goes to its larger part, and the
// edges of the other part count as metal. An edge keeps only what all its faces leave it, so no wall leaks. In
// the plane of a sheet, the same rule gives a strip of any width an unbroken chain of edges.
#include "fdtd/structure/conformal.hpp"

#include "fdtd/math/index_range.hpp"
#include "fdtd/structure/ray.hpp"
#include "fdtd/structure/stability_limit.hpp"

namespace weft::fdtd {
namespace {

/// A face's area is measured on this many lines in each direction, which is right to 0.2% of it for a straight cut.
constexpr size_t lines_across_face = 8;

/// An edge lies along a conductor if it is so many times as long as the other free edges of a face.
constexpr double sliver_aspect = 2;

/// Finds the free parts of lines that run across one cell of an axis.
class LineCutter {
 public:
  /// With `sheets`, the lines must lie in their plane.
  explicit LineCutter(const Structure& structure, const SheetOutline* sheets = nullptr)
      : structure_(structure), grid_(structure.grid), sheets_(sheets) {}

  /// A conductor keeps its surface, so a line that lies in a plane of the grid is free only where it is on both sides.
  FreeParts cut(Point through, u32 axis, size_t cell, std::array<bool, 3> is_on_plane) {
    std::array<std::array<double, 2>, 3> sides;
    Box reach;
    Index counts;
    for (u32 a = 0; a < 3; ++a) {
      const GridAxis& along = grid_.axes[a];
      const double shift = is_on_plane[a] ? along.margin() : 0;
      sides[a] =
          a == axis ? ends_of(along, cell) : std::array{along.fold(through[a] - shift), along.fold(through[a] + shift)};
      counts[a] = a == axis || sides[a][0] == sides[a][1] ? 1 : 2;
      std::tie(reach.min[a], reach.max[a]) = std::minmax(sides[a][0], sides[a][1]);
    }
    structure_.find_objects_near(reach, objects_);
    FreeParts parts{{0, 1}};
    if (sheets_ != nullptr) parts = sheets_->cut({through, axis, {sides[axis][0], sides[axis][1]}});
    for_each_index({}, counts, [&](const Index& i) {
      if (parts.empty()) return;
      const Point point{sides[0][i[0]], sides[1][i[1]], sides[2][i[2]]};
      parts = common_parts(parts, cast({point, axis, {sides[axis][0], sides[axis][1]}}));
    });
    return parts;
  }

  FreeParts cut(const Node& edge) {
    const u32 axis = axis_of(edge.component);
    return cut(grid_.position(edge), axis, edge.index[axis], {true, true, true});
  }

  /// These are the last conductor that a line met, and the owner of the longest free part of any line.
  Owner conductor;
  Owner filling;

 private:
  /// A cell in an outer PML shrinks to a point on the domain's face.
  static std::array<double, 2> ends_of(const GridAxis& axis, size_t cell) {
    if (axis.is_flat()) return {};
    const double middle = axis.position(cell, true);
    if (middle < 0 || middle > axis.length) return {axis.fold(middle), axis.fold(middle)};
    return {axis.position(cell), axis.position(cell + 1)};
  }

  FreeParts cast(const Segment& ray) {
    FreeParts parts;
    const auto add = [&](Interval part, const Owner& owner) {
      if (structure_.is_conformal(owner)) {
        conductor = owner;
        return;
      }
      if (part.to - part.from > longest_) filling = owner;
      longest_ = std::max(longest_, part.to - part.from);
      append(parts, part);
    };
    const double length = ray.range.to - ray.range.from;
    if (length == 0) {
      add({0, 1}, Structure::owner_at(objects_, ray.through));
      return parts;
    }
    thread_local RayCaster caster;
    caster.cast(objects_, ray, length, [&](Interval span, const Owner& owner) {
      add({(span.from - ray.range.from) / length, (span.to - ray.range.from) / length}, owner);
    });
    return parts;
  }

  const Structure& structure_;
  const YeeGrid& grid_;
  const SheetOutline* sheets_;
  ObjectList objects_;
  double longest_ = 0;
};

/// A face as its edges and the lines across it cut it. Its two directions are those of `YeeGrid::edges_around`.
class FaceSection {
 public:
  FaceSection(const Structure& structure, LineCutter& cutter, const Node& face)
      : grid_(structure.grid), step_share_(*structure.step_share), cutter_(cutter), face_(face) {
    const std::array<Node, 4> edges = grid_.edges_around(face);
    for (size_t i = 0; i < 4; ++i) lines_.push_back({i / 2, real(i % 2), cutter.cut(edges[i])});
    if (arcs() < 2) return;
    cut_lines_across();
    keep_largest_region();
  }

  const FreeParts& edge(size_t i) const { return lines_[i].parts; }

  std::array<double, 4> lengths() const {
    std::array<double, 4> all;
    for (size_t i = 0; i < 4; ++i) all[i] = std::max(length_of(edge(i)), min_free_length);
    return all;
  }

  /// Returns an edge's free length, or less if the face is a sliver along it.
  double stable_length(size_t i) {
    std::array<double, 4> all = lengths();
    const std::array<Node, 4> edges = grid_.edges_around(face_);
    const Point sides = grid_.cell_around(face_);
    const double length = all[i];
    double shortest = min_free_length;
    for (size_t j = 0; j < 4; ++j) {
      if (j == i || !grid_.has(edges[j].component)) continue;
      shortest = std::max(
          shortest, sliver_aspect * all[j] * sides[axis_of(edges[j].component)] / sides[axis_of(edges[i].component)]);
    }
    if (shortest >= length) return length;
    const double with = least_stable_area(grid_, face_, all, step_share_);
    all[i] = 0;
    const double without = least_stable_area(grid_, face_, all, step_share_);
    return std::clamp(length * (area() - without) / (with - without), shortest, length);
  }

  /// The lines that cross the surface most often measure the area best.
  double area() {
    if (lines_.size() == 4) cut_lines_across();
    std::array<double, 2> areas{};
    std::array<size_t, 2> crossings{};
    for (const Line& line : std::span(lines_.data(), lines_.size()).subspan(4)) {
      areas[line.direction] += length_of(line.parts) / lines_across_face;
      for (const Interval& part : line.parts) crossings[line.direction] += inner_ends(part);
    }
    return crossings[0] == crossings[1] ? std::midpoint(areas[0], areas[1])
                                        : areas[crossings[0] > crossings[1] ? 0 : 1];
  }

 private:
  struct Line {
    size_t direction;
    double place;  ///< Where it lies in the other direction, as a share of the cell.
    FreeParts parts;
  };

  static size_t inner_ends(Interval part) {
    return (part.from > end_tolerance ? 1U : 0U) + (part.to < 1 - end_tolerance ? 1U : 0U);
  }
  static bool holds(Interval part, double place) {
    return place >= part.from - end_tolerance && place <= part.to + end_tolerance;
  }

  /// Returns the number of separate free stretches on the face's outline.
  size_t arcs() const {
    const auto reaches = [&](const Line& line, double place) {
      return std::ranges::any_of(line.parts, [&](Interval part) { return holds(part, place); });
    };
    size_t count = 0;
    for (size_t i = 0; i < 4; ++i) count += lines_[i].parts.size();
    for (size_t first = 0; first < 2; ++first) {
      for (size_t second = 2; second < 4; ++second)
        count -= reaches(lines_[first], lines_[second].place) && reaches(lines_[second], lines_[first].place) ? 1U : 0U;
    }
    return count;
  }

  void cut_lines_across() {
    const u32 normal = axis_of(face_.component);
    std::array<bool, 3> is_on_plane{};
    is_on_plane[normal] = true;
    for (u32 direction = 0; direction < 2; ++direction) {
      const u32 along = (normal + 1 + direction) % 3;
      const u32 across = 3 - normal - along;
      Point through = grid_.position(face_);
      for (size_t i = 0; i < lines_across_face; ++i) {
        const double place = (real(i) + 0.5) / lines_across_face;
        through[across] = grid_.axes[across].coordinate_of(real(face_.index[across]) + place);
        lines_.push_back({direction, place, cutter_.cut(through, along, face_.index[along], is_on_plane)});
      }
    }
  }

  /// Parts that cross lie in one region. A region's size is the length of all its parts.
  void keep_largest_region() {
    struct Part {
      Line* line;
      Interval span;
      size_t region;
    };
    std::vector<Part> parts;
    for (Line& line : lines_) {
      for (const Interval& span : std::exchange(line.parts, {})) parts.push_back({&line, span, parts.size()});
    }
    for (const Part& a : parts) {
      for (const Part& b : parts) {
        if (a.region == b.region || a.line->direction == b.line->direction) continue;
        if (!holds(a.span, b.line->place) || !holds(b.span, a.line->place)) continue;
        const size_t joined = b.region;
        for (Part& part : parts) part.region = part.region == joined ? a.region : part.region;
      }
    }
    std::vector<double> sizes(parts.size());
    for (const Part& part : parts) sizes[part.region] += part.span.to - part.span.from;
    const auto largest = static_cast<size_t>(std::ranges::max_element(sizes) - sizes.begin());
    // Of two equal corners neither is kept, so that a symmetric conductor stays symmetric.
    const auto ties = [&](double size) { return size > sizes[largest] - 1e-3; };
    if (sizes[largest] < real(lines_.size()) / 4 && std::ranges::count_if(sizes, ties) > 1) return;
    for (const Part& part : parts) {
      if (part.region == largest) part.line->parts.push_back(part.span);
    }
  }

  const YeeGrid& grid_;
  double step_share_;
  LineCutter& cutter_;
  Node face_;
  boost::container::static_vector<Line, 4 + 2 * lines_across_face> lines_;  ///< The edges come first.
};

}  // namespace

CutEdge cut_edge(const Structure& structure, const Node& edge) {
  const YeeGrid& grid = structure.grid;
  LineCutter cutter(structure);
  FreeParts parts = cutter.cut(edge);
  const Owner filling = cutter.filling;
  double stable_length = 1;
  grid.for_faces_around(edge, [&](const Node& face, size_t side) {
    if (parts.empty()) return;
    FaceSection section(structure, cutter, face);
    parts = common_parts(parts, section.edge(side));
    stable_length = std::min(stable_length, section.stable_length(side));
  });
  const double length = length_of(parts);
  if (length < min_free_length) return {0, filling, cutter.conductor};
  stable_length = std::min(stable_length, length);
  const bool starts_free = parts.front().from < end_tolerance;
  const bool is_stub = length <= 0.5 + tolerance && starts_free != (parts.back().to > 1 - end_tolerance);
  return {stable_length > 1 - end_tolerance ? 1 : stable_length, filling, cutter.conductor,
          is_stub ? std::optional<size_t>(starts_free ? 0 : 1) : std::nullopt};
}

CutFace cut_face(const Structure& structure, const Node& face) {
  LineCutter cutter(structure);
  FaceSection section(structure, cutter, face);
  CutFace cut{.lengths = section.lengths(), .filling = cutter.filling};
  if (std::ranges::max(cut.lengths) == min_free_length) return cut;
  if (std::ranges::min(cut.lengths) < 1 - end_tolerance) cut.area = section.area();
  for (size_t i = 0; i < 4; ++i) cut.lengths[i] = section.stable_length(i);
  if (cut.area > 1 - end_tolerance) cut.area = 1;
  return cut;
}

FreeParts cut_edge_in_sheet(const Structure& structure, const SheetOutline& sheets, const Node& edge) {
  return LineCutter(structure, &sheets).cut(edge);
}

std::array<FreeParts, 4> cut_face_in_sheet(const Structure& structure, const SheetOutline& sheets, const Node& face) {
  LineCutter cutter(structure, &sheets);
  const FaceSection section(structure, cutter, face);
  return {section.edge(0), section.edge(1), section.edge(2), section.edge(3)};
}

}  // namespace weft::fdtd
