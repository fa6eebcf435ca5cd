#include "fdtd/symmetry/reflected_shapes.hpp"

#include <functional>

#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

/// Turns a geometry over on one axis, and gives each of its coordinates there the value that `image` returns.
struct Reflector {
  u32 axis;
  std::function<double(double)> image;

  void span(double& from, double& to) const { std::tie(from, to) = std::pair(image(to), image(from)); }
  void point(Point& at) const { at[axis] = image(at[axis]); }

  template <class T>
  void reverse(Array<T>& array) const {
    if (array.values.empty()) return;
    const Index& size = array.size;
    const auto value = [&](const Index& i) -> T& { return array.values[i[0] + size[0] * (i[1] + size[1] * i[2])]; };
    Index half = size;
    half[axis] /= 2;
    for_each_index({}, half, [&](const Index& index) {
      Index opposite = index;
      opposite[axis] = size[axis] - 1 - index[axis];
      std::swap(value(index), value(opposite));
    });
  }

  void operator()(Box& box) const { span(box.min[axis], box.max[axis]); }
  void operator()(Sphere& sphere) const { point(sphere.center); }

  void operator()(Cylinder& cylinder) const {
    point(cylinder.from);
    point(cylinder.to);
  }

  void operator()(Wire& wire) const {
    point(wire.from);
    point(wire.to);
  }

  void operator()(Polygon& polygon) const {
    const auto along = static_cast<u32>(polygon.axis);
    if (along == axis) return span(polygon.from, polygon.to);
    const u32 slot = axis < along ? axis : axis - 1;
    for (std::array<double, 2>& vertex : polygon.vertices) vertex[slot] = image(vertex[slot]);
    std::ranges::reverse(polygon.vertices);
  }

  void operator()(Prism& prism) const {
    if (axis == 2) {
      span(prism.from, prism.to);
      // The outlines hold at `from`, which in the image of slanted walls is the upper end.
      if (prism.sidewall_angle != 0) std::swap(prism.from, prism.to);
      return;
    }
    const auto reflect = [&](Outline::Loop& loop) {
      for (std::array<double, 2>& vertex : loop) vertex[axis] = image(vertex[axis]);
    };
    for (Outline& outline : prism.outlines) {
      reflect(outline.vertices);
      std::ranges::for_each(outline.holes, reflect);
    }
  }

  void operator()(Mesh& mesh) const {
    for (Point& vertex : mesh.vertices) point(vertex);
    for (auto& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }

  void operator()(Voxels& voxels) const {
    (*this)(voxels.box);
    reverse(voxels.indices);
  }

  void operator()(Design& design) const {
    (*this)(design.box);
    reverse(design.density);
  }

  void operator()(Map& map) const {
    (*this)(map.box);
    for (Array<float>* array : {&map.permittivity, &map.permeability, &map.conductivity}) reverse(*array);
  }
};

std::vector<double> sorted_coordinates(std::vector<Shape> shapes, u32 axis) {
  std::vector<double> all;
  const Reflector collector{axis, [&](double coordinate) { return all.emplace_back(coordinate); }};
  for (Shape& shape : shapes) std::visit(collector, shape.geometry);
  std::ranges::sort(all);
  return all;
}

}  // namespace

std::vector<Shape> with_ordered_wires(std::vector<Shape> shapes) {
  for (Shape& shape : shapes) {
    if (auto* wire = std::get_if<Wire>(&shape.geometry); wire != nullptr && wire->to < wire->from)
      std::swap(wire->from, wire->to);
  }
  return shapes;
}

std::vector<Shape> reflected_shapes(std::vector<Shape> shapes, const YeeGrid& grid, u32 axis) {
  const std::vector<double> known = sorted_coordinates(shapes, axis);
  const double reach = 1e-3 * grid.axes[axis].smallest_width();
  const auto image = [&](double coordinate) {
    const double exact = grid.axes[axis].length - coordinate;
    if (!std::isfinite(exact)) return exact;
    auto nearest = std::ranges::lower_bound(known, exact);
    if (nearest == known.end() || (nearest != known.begin() && exact - nearest[-1] < *nearest - exact)) --nearest;
    return std::abs(*nearest - exact) < reach ? *nearest : exact;
  };
  for (Shape& shape : shapes) std::visit(Reflector{axis, image}, shape.geometry);
  return shapes;
}

}  // namespace weft::fdtd
