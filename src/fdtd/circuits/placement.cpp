// Lays lumped ports and elements on the grid (Piket-May, Taflove and Baron, IEEE Trans. Microw. Theory Tech. 42(8),
// 1994). A part is a bundle of *filaments* in parallel, each of which is a chain of edges in series. A filament of
// length L has the share w of the part's cross-section. An edge of length l in it, with the dual face A, then has
//
//   V = -Σ w l E      J = I w / A      σ = Y w L / A
//
// for the part's voltage V, a current I that it drives, and its admittance Y. The mean current in that conductivity is
// exactly Y V, however the field varies over the part. Driving is the transpose of measuring, so ports are reciprocal.
//
// Snapping must not break a contact. So a filament's end may move to another plane within a cell of its true place, if
// that puts it on a conductor, and so may a whole line or face sideways. Filaments that are still left dangling beside
// connected ones would carry no current, and are dropped.
#include "fdtd/circuits/placement.hpp"

#include "fdtd/circuits/contacts.hpp"
#include "fdtd/lumped_regions.hpp"
#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

/// A part that is larger than this is not lumped, and comes from a slip in its coordinates.
constexpr double max_lumped_vertices = 1e6;

/// An end that truly touches a conductor follows its surface outward by up to so many cells. The staircase of a
/// slanting surface recedes by more than one.
constexpr double max_cells_to_surface = 3;

/// What ports and elements have in common.
struct Terminals {
  std::array<Point, 2> ends;
  std::optional<Axis> axis;
  Subject subject;
};

struct Filament {
  std::vector<std::pair<Node, double>> edges;  ///< Each has the sign 1 if the filament runs up its axis, or else -1.
  double area = 1;
  std::array<Contact, 2> contacts{};

  Contact weaker_contact() const { return std::ranges::min(contacts); }
};

struct Bundle {
  std::vector<Filament> filaments;  ///< Those that are shorted are left out.
  bool is_partly_shorted = false;

  /// Returns a number that rises with how well the best filament is connected.
  int rating() const {
    int best = 0;
    for (const auto& [edges, area, contacts] : filaments)
      best = std::max(best, 1 + static_cast<int>(contacts[0]) + static_cast<int>(contacts[1]));
    return best;
  }

  bool bridges(Contact least) const {
    return std::ranges::any_of(filaments, [&](const Filament& each) { return each.weaker_contact() >= least; });
  }

  Contact best_contact(size_t end) const {
    Contact best = Contact::none;
    for (const Filament& each : filaments) best = std::max(best, each.contacts[end]);
    return best;
  }

  void add(Filament filament) {
    if (filament.edges.empty()) is_partly_shorted = true;
    if (!filament.edges.empty()) filaments.push_back(std::move(filament));
  }

  void drop_dangling() {
    const std::array best{best_contact(0), best_contact(1)};
    if (std::ranges::count(filaments, best, &Filament::contacts) == 0) return;
    std::erase_if(filaments, [&](const Filament& each) { return each.contacts != best; });
  }
};

class PartPlacer {
 public:
  PartPlacer(const YeeGrid& grid, const Contacts& contacts, const Terminals& part, size_t index)
      : grid_(grid),
        contacts_(contacts),
        part_(part),
        index_(index),
        corners_{nearest_vertex(grid, part.ends[0]), nearest_vertex(grid, part.ends[1])} {}

  Bundle place(std::vector<Note>& notes) const {
    Bundle bundle = choose_bundle();
    const Subject& subject = part_.subject;
    if (bundle.filaments.empty())
      subject.refuse("is shorted: it lies in a conductor, or along a conducting wall. Leave a gap in the metal for it");
    if (bundle.is_partly_shorted)
      notes.push_back({subject.place, subject.words + " is shorted over a part of its width, and takes only the rest"});
    bundle.drop_dangling();
    for (size_t end = 0; end < 2; ++end) {
      if (bundle.best_contact(end) != Contact::none || closes_on_itself()) continue;
      notes.push_back({subject.place, fmt::format("{} touches no conductor, port or element at {}, so that end is open",
                                                  subject.words, grid_.text_of(part_.ends[end]))});
    }
    return bundle;
  }

 private:
  std::ptrdiff_t cells_on(u32 axis) const { return std::abs(corners_[1][axis] - corners_[0][axis]); }
  std::ptrdiff_t direction_on(u32 axis) const { return corners_[1][axis] < corners_[0][axis] ? -1 : 1; }

  /// A line that is one period long joins its own images, and one along z in 2D has no ends.
  bool closes_on_itself() const {
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      const bool is_the_axis = part_.axis ? part_.axis == Axis(a) : long_axes().size() == 1;
      if (is_the_axis && grid_.axes[a].is_periodic() && real(cells_on(a)) == real(grid_.axes[a].cells)) return true;
    }
    return grid_.mode == Mode::tmz;
  }

  std::vector<u32> long_axes() const {
    std::vector<u32> axes;
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      if (cells_on(a) != 0) axes.push_back(a);
    }
    return axes;
  }

  Bundle choose_bundle() const {
    if (part_.axis) grid_.require(component_of(Field::electric, static_cast<u32>(*part_.axis)), part_.subject);
    if (grid_.mode == Mode::tmz) return bundle_along(2, corners_[0]);
    const std::vector<u32> axes = long_axes();
    if (axes.empty() || (part_.axis && cells_on(static_cast<u32>(*part_.axis)) == 0))
      part_.subject.refuse(
          "has no length on the grid: its ends, {} and {}, are nearest to one plane{}. Make it a cell long, or refine "
          "the grid there",
          grid_.text_of(part_.ends[0]), grid_.text_of(part_.ends[1]), part_.axis ? " across its axis" : "");
    if (part_.axis || axes.size() == 1) return best_bundle_along(part_.axis ? static_cast<u32>(*part_.axis) : axes[0]);
    return bridging_bundle(axes);
  }

  /// Takes the one axis on which a face or a box joins two conductors. If there is none, the part is a slanting line.
  Bundle bridging_bundle(const std::vector<u32>& axes) const {
    std::vector<Bundle> bundles;
    for (const u32 axis : axes) bundles.push_back(best_bundle_along(axis));
    Bundle slanting;
    slanting.add(filament_between(corners_, {contacts_.at(corners_[0], index_), contacts_.at(corners_[1], index_)}));
    if (std::ranges::all_of(bundles, [](const Bundle& each) { return each.filaments.empty(); })) return {};
    for (const Contact least : {Contact::conductor, Contact::lumped_part}) {
      const auto bridges = [&](const Bundle& each) { return each.bridges(least); };
      const auto count = std::ranges::count_if(bundles, bridges);
      if (count == 1) return *std::ranges::find_if(bundles, bridges);
      if (count > 1) break;
      if (bridges(slanting)) return slanting;
    }
    part_.subject.refuse(
        "extends along several axes, and the conductors that it touches do not show which way its current flows: give "
        "its axis");
  }

  /// Tries both planes around the true position on each axis on which the part is thin.
  Bundle best_bundle_along(u32 axis) const {
    std::vector<GridVertex> starts{corners_[0]};
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      const double past = grid_.axes[a].plane_number(part_.ends[0][a]) - real(corners_[0][a]);
      if (cells_on(a) != 0 || std::abs(past) < 2 * tolerance) continue;
      for (GridVertex start : std::vector(starts)) {
        start[a] += past > 0 ? 1 : -1;
        starts.push_back(start);
      }
    }
    std::vector<Bundle> bundles;
    for (const GridVertex& start : starts) bundles.push_back(bundle_along(axis, start));
    return std::move(*std::ranges::max_element(bundles, {}, &Bundle::rating));
  }

  Bundle bundle_along(u32 axis, const GridVertex& start) const {
    Index counts;
    for (u32 a = 0; a < 3; ++a) counts[a] = a == axis ? 1 : static_cast<size_t>(cells_on(a)) + 1;
    Bundle bundle;
    for_each_index({}, counts, [&](const Index& offset) {
      GridVertex first = start;
      double area = 1;
      for (u32 a = 0; a < 3; ++a) {
        first[a] += direction_on(a) * static_cast<std::ptrdiff_t>(offset[a]);
        if (counts[a] > 1) area *= width_within(a, first[a]);
      }
      Filament filament = filament_along(axis, first);
      filament.area = area;
      bundle.add(std::move(filament));
    });
    return bundle;
  }

  /// Returns the part of the dual cell around a plane that lies between the corners.
  double width_within(u32 axis, std::ptrdiff_t plane) const {
    const auto [low, high] = std::minmax(corners_[0][axis], corners_[1][axis]);
    return grid_.axes[axis].coordinate_of(std::min(real(plane) + 0.5, real(high))) -
           grid_.axes[axis].coordinate_of(std::max(real(plane) - 0.5, real(low)));
  }

  Filament filament_along(u32 axis, const GridVertex& first) const {
    std::array ends{first, first};
    ends[1][axis] = grid_.mode == Mode::tmz ? 1 : corners_[1][axis];
    std::array<Contact, 2> contacts{};
    for (size_t end = 0; end < 2 && grid_.mode != Mode::tmz; ++end) {
      ends[end][axis] = connected_plane(axis, ends, end);
      contacts[end] = contacts_.at(ends[end], index_);
    }
    return filament_between(ends, contacts);
  }

  /// Returns the plane near one end at which a filament meets a conductor, or else the nearest.
  std::ptrdiff_t connected_plane(u32 axis, const std::array<GridVertex, 2>& ends, size_t end) const {
    const std::ptrdiff_t outward = direction_on(axis) * (end == 0 ? -1 : 1);
    const double truly = grid_.axes[axis].plane_number(part_.ends[end][axis]);
    Point beyond{};
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      const auto [low, high] = std::minmax(part_.ends[0][a], part_.ends[1][a]);
      beyond[a] = std::clamp(grid_.axes[a].plane_position(ends[end][a]), low, high);
    }
    // A twentieth of a cell allows for a curved surface whose coordinates were rounded.
    beyond[axis] = grid_.axes[axis].coordinate_of(truly + 0.05 * real(outward));
    const double reach = contacts_.is_in_conductor(beyond, axis) ? max_cells_to_surface : 1;
    for (const std::ptrdiff_t shift : {0, 1, -1, 2, 3}) {
      GridVertex vertex = ends[end];
      vertex[axis] += shift * outward;
      const bool is_near = std::abs(real(vertex[axis]) - truly) < (shift < 0 ? 1 : reach) - 2 * tolerance;
      if (is_near && vertex != ends[1 - end] && contacts_.at(vertex, index_) == Contact::conductor) return vertex[axis];
    }
    return ends[end][axis];
  }

  /// Follows the straight line between two vertices as closely as edges can, and leaves out those that conduct.
  Filament filament_between(const std::array<GridVertex, 2>& ends, const std::array<Contact, 2>& contacts) const {
    Filament filament{.contacts = contacts};
    for (GridVertex at = ends[0]; at != ends[1];) {
      const auto next_due = [&](u32 a) -> double {
        if (at[a] == ends[1][a]) return infinity;
        return (real(std::abs(at[a] - ends[0][a])) + 0.5) / real(std::abs(ends[1][a] - ends[0][a]));
      };
      const u32 a = std::ranges::min({0U, 1U, 2U}, {}, next_due);
      const std::ptrdiff_t sign = ends[1][a] > at[a] ? 1 : -1;
      const GridVertex before = at;
      at[a] += sign;
      const std::optional<Node> edge = edge_from(grid_, sign > 0 ? before : at, a);
      if (edge && !contacts_.conducts(*edge)) filament.edges.emplace_back(*edge, real(sign));
    }
    return filament;
  }

  const YeeGrid& grid_;
  const Contacts& contacts_;
  const Terminals& part_;
  size_t index_;
  std::array<GridVertex, 2> corners_;
};

/// Returns an edge's length and the sides of its dual face. A magnetic wall leaves half of that in the domain.
Point lumped_cell(const YeeGrid& grid, const Node& edge, double depth) {
  Point cell = grid.cell_around(edge);
  cell[2] *= depth;
  for (u32 a = 0; a < 3; ++a) {
    if (grid.axes[a].is_on_magnetic_wall(edge.index[a], a == axis_of(edge.component))) cell[a] /= 2;
  }
  return cell;
}

LumpedSite weigh_edges(const Bundle& bundle, const YeeGrid& grid, double depth) {
  double total_area = 0;
  for (const Filament& filament : bundle.filaments) total_area += filament.area;
  LumpedSite site;
  for (const Filament& filament : bundle.filaments) {
    const double share = filament.area / total_area;
    double total_length = 0;
    for (const auto& [edge, sign] : filament.edges)
      total_length += lumped_cell(grid, edge, depth)[axis_of(edge.component)];
    for (const auto& [edge, sign] : filament.edges) {
      const Point cell = lumped_cell(grid, edge, depth);
      const double length = cell[axis_of(edge.component)];
      const double area = cell[0] * cell[1] * cell[2] / length;
      site.push_back({edge, -sign * share * length, sign * share / area, share * total_length / area});
    }
  }
  return site;
}

void require_in_domain(const YeeGrid& grid, const Terminals& part, const Box& region) {
  double vertices = 1;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (axis.wraps && region.max[a] - region.min[a] > axis.length + axis.margin())
      part.subject.refuse("is longer than the period on {}, which is {:g} m", "xyz"[a], axis.length);
    vertices *= 1 + axis.plane_number(region.max[a]) - axis.plane_number(region.min[a]);
  }
  for (Point end : part.ends) {
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      // One end may pass a periodic face, as long as the other is in the domain.
      const GridAxis& axis = grid.axes[a];
      if (axis.wraps) end[a] = std::clamp(axis.length / 2, region.min[a], region.max[a]);
    }
    grid.interior_part({end, end}, part.subject);
  }
  if (vertices > max_lumped_vertices)
    part.subject.refuse("covers {:.3g} nodes of the grid, and the most is {:g}", vertices, max_lumped_vertices);
}

}  // namespace

double slab_depth(const Scene& scene, const YeeGrid& grid) {
  if (grid.dimensions() == 3) return 1;
  return scene.cell[2] > 0 ? scene.cell[2] : grid.axes[0].smallest_width();
}

CircuitLayout place_circuit(const Scene& scene, const Structure& structure) {
  const YeeGrid& grid = structure.grid;
  std::vector<Terminals> parts;
  for (size_t i = 0; i < scene.ports.size(); ++i) {
    if (const auto* port = std::get_if<LumpedPort>(&scene.ports[i]))
      parts.push_back({{port->from, port->to}, port->axis, subject_of(scene.ports[i], i)});
  }
  const size_t lumped_ports = parts.size();
  for (size_t i = 0; i < scene.elements.size(); ++i) {
    const LumpedElement& element = scene.elements[i];
    parts.push_back({{element.from, element.to}, element.axis, subject_of(element, i)});
  }
  const std::vector<Box> regions = lumped_regions(scene);
  for (size_t i = 0; i < parts.size(); ++i) require_in_domain(grid, parts[i], regions[i]);

  if (!parts.empty()) structure.refuse_filling_conductor();
  const Contacts contacts(structure, regions);
  CircuitLayout layout;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Bundle bundle = PartPlacer(grid, contacts, parts[i], i).place(layout.notes);
    (i < lumped_ports ? layout.ports : layout.elements).push_back(weigh_edges(bundle, grid, slab_depth(scene, grid)));
  }
  return layout;
}

}  // namespace weft::fdtd
