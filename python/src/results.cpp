#include <nanobind/stl/complex.h>

#include "scenes.hpp"

namespace weft::python {
namespace {

nb::object plain_form(const std::shared_ptr<const formats::Records>& records) {
  using Kind = formats::Records::Column::Kind;
  nb::list columns;
  for (const formats::Records::Column& column : records->columns) {
    nb::list labels;
    for (const std::string& label : column.labels) labels.append(text_of(label));
    const char* const kind = column.kind == Kind::text ? "text" : column.kind == Kind::whole ? "whole" : "number";
    columns.append(nb::make_tuple(text_of(column.name), column.unit, kind,
                                  array_of(column.values.data(), {column.values.size()}, records), labels));
  }
  return nb::make_tuple("table", columns);
}

template <class T>
nb::object plain_form(const std::shared_ptr<const fdtd::FieldSeries<T>>& series) {
  nb::list components;
  for (const fdtd::Component component : series->components) components.append(to_string(component));
  const auto [x, y, z] = series->lattice.size;
  return nb::make_tuple("fields", components, array_of(series->at), plain_lattice(series->lattice),
                        array_of(series->values.data(), {series->at.size(), components.size(), z, y, x}, series));
}

nb::object plain_form(const std::shared_ptr<const formats::RgbPicture>& picture) {
  return nb::make_tuple("picture", array_of(picture->bytes.data(), {picture->height, picture->width, 3}, picture));
}

}  // namespace

nb::tuple plain_lattice(const fdtd::Lattice& lattice) {
  nb::list points;
  nb::list planes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> coordinates;
    std::vector<double> bounds{lattice.plane(axis, 0)};
    for (std::size_t i = 0; i < lattice.size[axis]; ++i) {
      coordinates.push_back(lattice.coordinate(axis, i));
      bounds.push_back(lattice.plane(axis, i + 1));
    }
    points.append(array_of(std::move(coordinates)));
    planes.append(array_of(std::move(bounds)));
  }
  return nb::make_tuple(points, planes);
}

nb::object plain_result(const formats::ResultValue& value) {
  return std::visit([](const auto& each) { return plain_form(each); }, value);
}

nb::dict plain_results(const formats::NamedResults& results) {
  nb::dict all;
  for (const auto& [name, value] : results) all[text_of(name)] = plain_result(value);
  return all;
}

}  // namespace weft::python
