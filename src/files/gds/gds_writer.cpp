// GDSII has no holes, and limits the size of a polygon. So an outline is cut in two along x or y, again and again,
// until its pieces have no holes and are small enough.
#include <algorithm>
#include <cmath>
#include <polyclipping/clipper.hpp>
#include <weft/formats/gds_file.hpp>

#include "base/files.hpp"
#include "files/gds/records.hpp"

namespace weft::formats {
namespace gds {
namespace {

namespace clipper = ClipperLib;

/// A record holds 8190 vertices and the first again. Some readers take its length as signed, which leaves this many.
constexpr size_t max_boundary_vertices = 4094;
constexpr clipper::cInt max_database_units = 0x7fff'ffff;

clipper::Paths clipped(clipper::ClipType operation, const clipper::Paths& subject, const clipper::Paths& tool) {
  clipper::Clipper sweep;
  clipper::Paths result;
  if (!sweep.AddPaths(subject, clipper::ptSubject, true)) return result;
  sweep.AddPaths(tool, clipper::ptClip, true);
  if (!sweep.Execute(operation, result, clipper::pftNonZero, clipper::pftNonZero))
    fail("an outline could not be cut into GDSII's polygons");
  return result;
}

/// A line on which x or y is constant.
struct Cut {
  size_t axis;
  clipper::cInt place;
};

/// Returns the least and the greatest of a loop's x or y.
std::array<clipper::cInt, 2> range_on(const clipper::Path& path, size_t axis) {
  const auto coordinate = axis == 0 ? &clipper::IntPoint::X : &clipper::IntPoint::Y;
  const auto [least, greatest] = std::ranges::minmax(path, {}, coordinate);
  return {least.*coordinate, greatest.*coordinate};
}

/// Returns a line through the middle one of the loops that GDSII cannot hold, if there are any. A hole that is only one
/// unit across has no line through it, and is left out.
std::optional<Cut> next_cut(const clipper::Paths& paths) {
  std::array<std::vector<clipper::cInt>, 2> middles;
  std::array<clipper::cInt, 2> spreads{-1, -1};
  for (size_t axis = 0; axis < 2; ++axis) {
    std::array<clipper::cInt, 2> all{max_database_units, -max_database_units};
    for (const clipper::Path& path : paths) {
      if (clipper::Orientation(path) && path.size() <= max_boundary_vertices) continue;
      const auto [least, greatest] = range_on(path, axis);
      if (greatest - least < 2) continue;
      middles[axis].push_back(least + (greatest - least) / 2);
      all = {std::min(all[0], least), std::max(all[1], greatest)};
      spreads[axis] = all[1] - all[0];
    }
  }
  const size_t axis = spreads[0] >= spreads[1] ? 0 : 1;
  if (middles[axis].empty()) return {};
  std::ranges::sort(middles[axis]);
  return Cut{axis, middles[axis][middles[axis].size() / 2]};
}

class LayoutWriter {
 public:
  LayoutWriter(const Path& file, GdsLayer layer, double grid) : file_(file.string()), layer_(layer), grid_(grid) {}

  std::string bytes_of(std::span<const Outline> outlines, std::string_view cell_name) {
    constexpr std::uint16_t release = 600;
    records_.add_16(RecordType::header, {release});
    add_dates(RecordType::bgnlib);
    records_.add_text(RecordType::libname, "LIB");
    // Editors show lengths in the first unit, which is a micrometre by custom.
    records_.add_reals(RecordType::units, {grid_ * 1e6, grid_});
    add_dates(RecordType::bgnstr);
    records_.add_text(RecordType::strname, cell_name);
    const size_t before = records_.bytes.size();
    for (const Outline& outline : outlines) {
      clipper::Paths holes;
      for (const Outline::Loop& hole : outline.holes)
        std::ranges::move(clipped(clipper::ctUnion, {rounded(hole)}, {}), std::back_inserter(holes));
      add_pieces(clipped(clipper::ctDifference, {rounded(outline.vertices)}, holes));
    }
    if (records_.bytes.size() == before)
      refuse_input(file_, "there is nothing to write, as no outline has any area on a grid of {:g} m", grid_);
    records_.add(RecordType::endstr);
    records_.add(RecordType::endlib);
    return std::move(records_.bytes);
  }

 private:
  /// The dates are fixed, so that equal layouts give equal files.
  void add_dates(RecordType type) { records_.add_16(type, {2000, 1, 1, 0, 0, 0, 2000, 1, 1, 0, 0, 0}); }

  clipper::Path rounded(const Outline::Loop& loop) const {
    const auto units = [&](double coordinate) {
      const double most = static_cast<double>(max_database_units) * grid_;
      if (!(std::abs(coordinate) <= most))
        refuse_input(file_, "a vertex has the coordinate {:g} m, and on a grid of {:g} m GDSII reaches only {:.3g} m",
                     coordinate, grid_, most);
      return std::llround(coordinate / grid_);
    };
    clipper::Path path;
    for (const auto& [x, y] : loop) path.emplace_back(units(x), units(y));
    return path;
  }

  void add_pieces(const clipper::Paths& paths) {
    const std::optional<Cut> cut = next_cut(paths);
    if (!cut) {
      for (const clipper::Path& path : paths) {
        if (clipper::Orientation(path)) add_boundary(path);
      }
      return;
    }
    constexpr clipper::cInt far = max_database_units + 1;
    for (const clipper::cInt end : {-far, far}) {
      clipper::Path half{{end, -far}, {cut->place, -far}, {cut->place, far}, {end, far}};
      for (clipper::IntPoint& corner : half) {
        if (cut->axis == 1) std::swap(corner.X, corner.Y);
      }
      add_pieces(clipped(clipper::ctIntersection, paths, {half}));
    }
  }

  void add_boundary(const clipper::Path& path) {
    std::vector<std::int32_t> coordinates;
    for (size_t i = 0; i <= path.size(); ++i) {
      const clipper::IntPoint& point = path[i % path.size()];
      coordinates.insert(coordinates.end(), {static_cast<std::int32_t>(point.X), static_cast<std::int32_t>(point.Y)});
    }
    records_.add(RecordType::boundary);
    records_.add_16(RecordType::layer, {layer_.number});
    records_.add_16(RecordType::datatype, {layer_.datatype});
    records_.add_32(RecordType::xy, coordinates);
    records_.add(RecordType::endel);
  }

  std::string file_;
  GdsLayer layer_;
  double grid_;
  RecordWriter records_;
};

}  // namespace
}  // namespace gds

void write_gds(const Path& file, std::span<const Outline> outlines, GdsLayer layer, std::string_view cell_name,
               double grid) {
  if (!(grid >= 1e-15 && grid <= 1))
    refuse_input(file.string(), "the grid is {:g} m, and must be from 1e-15 to 1 m", grid);
  const auto is_printable = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (cell_name.empty() || cell_name.size() > 255 || !std::ranges::all_of(cell_name, is_printable))
    refuse_input(file.string(), "the cell's name is {}, and must be 1 to 255 ASCII letters, digits or signs",
                 in_quotes(cell_name));
  detail::replace_file(file, gds::LayoutWriter(file, layer, grid).bytes_of(outlines, cell_name));
}

}  // namespace weft::formats
