#include "files/gds/library.hpp"

#include <algorithm>

#include "files/gds/records.hpp"

namespace weft::formats::gds {
namespace {

/// KLayout keeps its notes on other cells in this one, by placing them. It is no part of the layout.
constexpr std::string_view context_cell = "$$$CONTEXT_INFO$$$";

bool begins_element(RecordType type) {
  using enum RecordType;
  return type == boundary || type == box || type == path || type == sref || type == aref || type == text ||
         type == node;
}

bool begins_or_ends_a_part(RecordType type) { return type <= RecordType::endstr || begins_element(type); }

/// The records of an element of any kind.
struct Element {
  std::optional<std::uint16_t> layer;
  std::uint16_t datatype = 0;
  std::vector<Vertex> points;
  std::uint16_t path_type = 0;
  double width = 0;
  std::array<double, 2> extensions{};
  Reference reference{.counts = {0, 0}};
};

class LibraryParser {
 public:
  LibraryParser(std::string_view bytes, GdsLayer layer, const Path& file) : records_(bytes, file), layer_(layer) {}

  /// What follows ENDLIB is padding, which once filled a tape's block.
  Library library() {
    Library library;
    for (RecordType type = records_.next(); type != RecordType::endlib; type = records_.next()) {
      if (type == RecordType::units) {
        library.unit = records_.real(1);
        if (library.unit <= 0) records_.refuse("the database unit is {:g} m, and must be above 0", library.unit);
      } else if (type == RecordType::bgnstr) {
        if (library.unit == 0) records_.refuse("the file is damaged: a cell comes before the UNITS record");
        if (Cell read = cell(); read.name != context_cell) library.cells.push_back(std::move(read));
      } else if (type > RecordType::bgnstr && type <= RecordType::colrow) {
        records_.refuse("the file is damaged: a part of a cell lies outside any cell");
      }
    }
    return library;
  }

 private:
  Cell cell() {
    if (records_.next() != RecordType::strname || records_.text().empty())
      records_.refuse("the file is damaged: a cell has no name");
    Cell cell{.name = std::string(records_.text())};
    for (RecordType type = records_.next(); type != RecordType::endstr; type = records_.next()) {
      if (type == RecordType::sref || type == RecordType::aref) {
        cell.references.push_back(reference(element(), type == RecordType::aref));
      } else if (type == RecordType::text || type == RecordType::node) {
        element();
      } else if (begins_element(type)) {
        add_shape(element(), type, cell);
      } else if (begins_or_ends_a_part(type)) {
        records_.refuse("the file is damaged: the cell {} has no ENDSTR record", in_quotes(cell.name));
      } else if (type <= RecordType::colrow) {
        records_.refuse("the file is damaged: a part of an element lies outside any element");
      }
    }
    return cell;
  }

  Element element() {
    Element element;
    Reference& reference = element.reference;
    for (RecordType type = records_.next(); type != RecordType::endel; type = records_.next()) {
      switch (type) {
        case RecordType::layer: element.layer = records_.unsigned_16(); break;
        case RecordType::datatype:
        case RecordType::boxtype: element.datatype = records_.unsigned_16(); break;
        case RecordType::xy: add_points(element.points); break;
        case RecordType::pathtype: element.path_type = records_.unsigned_16(); break;
        case RecordType::width: element.width = records_.signed_32(); break;
        case RecordType::bgnextn: element.extensions[0] = records_.signed_32(); break;
        case RecordType::endextn: element.extensions[1] = records_.signed_32(); break;
        case RecordType::sname: reference.name = records_.text(); break;
        case RecordType::mag: reference.placement.magnification = records_.real(); break;
        case RecordType::angle: reference.placement.angle = records_.real(); break;
        case RecordType::colrow: reference.counts = {records_.unsigned_16(0), records_.unsigned_16(1)}; break;
        case RecordType::strans:
          reference.placement.is_reflected = (records_.unsigned_16() & 0x8000) != 0;
          reference.has_absolute_magnification = (records_.unsigned_16() & 4) != 0;
          reference.has_absolute_angle = (records_.unsigned_16() & 2) != 0;
          break;
        default:
          // Flags, properties and the records of texts change no shape.
          if (begins_or_ends_a_part(type)) records_.refuse("the file is damaged: an element has no ENDEL record");
      }
    }
    return element;
  }

  /// An element with more points than one record holds has several.
  void add_points(std::vector<Vertex>& points) const {
    for (size_t i = 0; 4 * i < records_.data_bytes(); i += 2)
      points.push_back({static_cast<double>(records_.signed_32(i)), static_cast<double>(records_.signed_32(i + 1))});
  }

  void add_shape(Element element, RecordType type, Cell& cell) const {
    std::vector<Vertex>& points = element.points;
    if (!element.layer || points.empty()) records_.refuse("the file is damaged: a shape has no layer or no points");
    const GdsLayer layer{*element.layer, element.datatype};
    cell.layers.insert(layer);
    if (layer != layer_) return;
    if (type != RecordType::path) {
      if (points.front() == points.back()) points.pop_back();
      if (points.size() >= 3) cell.polygons.push_back(std::move(points));
      return;
    }
    if (element.path_type == 3 || element.path_type > 4)
      records_.refuse("a path has the type {}, which must be 0, 1, 2 or 4", element.path_type);
    if (element.width != 0)
      cell.paths.push_back(
          {std::move(points), element.width, static_cast<PathEnds>(element.path_type), element.extensions});
  }

  /// An array's second and third points lie one step beyond its last column and its last row.
  Reference reference(Element element, bool is_array) const {
    Reference& reference = element.reference;
    const std::vector<Vertex>& points = element.points;
    if (reference.name.empty()) records_.refuse("the file is damaged: a reference names no cell");
    const auto refuse = [&](const std::string& problem) {
      records_.refuse("a reference to the cell {} {}", in_quotes(reference.name), problem);
    };
    const size_t needed = is_array ? 3 : 1;
    if (points.size() != needed) refuse(fmt::format("has {} points, and must have {}", points.size(), needed));
    if (reference.placement.magnification <= 0)
      refuse(fmt::format("has the magnification {:g}, which must be above 0", reference.placement.magnification));
    reference.placement.origin = points[0];
    if (!is_array) reference.counts = {1, 1};
    for (size_t i = 0; is_array && i < 2; ++i) {
      if (reference.counts[i] == 0) refuse("is an array with no columns or no rows");
      const auto count = static_cast<double>(reference.counts[i]);
      reference.steps[i] = {(points[i + 1][0] - points[0][0]) / count, (points[i + 1][1] - points[0][1]) / count};
    }
    return std::move(reference);
  }

  RecordReader records_;
  GdsLayer layer_;
};

}  // namespace

Library parse_library(std::string_view bytes, GdsLayer layer, const Path& file) {
  return LibraryParser(bytes, layer, file).library();
}

}  // namespace weft::formats::gds
