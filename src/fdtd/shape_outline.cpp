#include "fdtd/shape_outline.hpp"

#include "fdtd/prisms/sidewalls.hpp"

namespace weft::fdtd {
namespace {

class OutlineFinder {
 public:
  explicit OutlineFinder(u32 dimensions) : dimensions_(dimensions) {}

  ShapeOutline outline;

  void operator()(const Box& box) {
    outline.bounds = box;
    for (u32 a = 0; a < dimensions_; ++a) outline.planes[a] = {box.min[a], box.max[a]};
  }

  void operator()(const Voxels& voxels) { (*this)(voxels.box); }
  void operator()(const Map& map) { (*this)(map.box); }
  void operator()(const Design& design) { (*this)(design.box); }

  void operator()(const Sphere& sphere) {
    add_ball(sphere.center, sphere.radius);
    outline.is_curved = true;
  }

  void operator()(const Cylinder& cylinder) {
    const Point along = cylinder.to - cylinder.from;
    const bool is_along_axis = std::ranges::count(along, 0.0) >= 2;
    add_ball(cylinder.from, cylinder.radius);
    add_ball(cylinder.to, cylinder.radius);
    outline.is_curved = true;
    for (u32 a = 0; is_along_axis && a < dimensions_; ++a) {
      outline.planes[a] = {cylinder.from[a], cylinder.to[a]};
      if (along[a] != 0)
        std::tie(outline.bounds.min[a], outline.bounds.max[a]) = std::minmax(cylinder.from[a], cylinder.to[a]);
    }
  }

  void operator()(const Polygon& polygon) {
    const auto axis = static_cast<u32>(polygon.axis);
    const auto corner = [&](size_t i, double level) {
      Point point;
      point[axis == 0 ? 1 : 0] = polygon.vertices[i % polygon.vertices.size()][0];
      point[axis == 2 ? 1 : 2] = polygon.vertices[i % polygon.vertices.size()][1];
      point[axis] = level;
      return point;
    };
    for (size_t i = 0; i < polygon.vertices.size(); ++i) {
      if (corner(i, 0) != corner(i + 1, 0)) add_face({corner(i, -infinity), corner(i + 1, infinity)});
    }
    outline.bounds.min[axis] = polygon.from;
    outline.bounds.max[axis] = polygon.to;
    outline.planes[axis] = {polygon.from, polygon.to};
  }

  void operator()(const Prism& prism) {
    const auto add_loop = [&](const Outline::Loop& loop) {
      for (size_t i = 0; i < loop.size(); ++i) {
        const auto& [a, b] = std::tie(loop[i], loop[(i + 1) % loop.size()]);
        if (a != b) add_face({{a[0], a[1], -infinity}, {b[0], b[1], infinity}});
      }
    };
    for (const Outline& each : prism.outlines) {
      add_loop(each.vertices);
      std::ranges::for_each(each.holes, add_loop);
    }
    const double inset = top_inset(prism);
    for (u32 a = 0; inset != 0 && a < 2; ++a) {
      outline.planes[a].clear();
      outline.bounds.min[a] += std::min(inset, 0.0);
      outline.bounds.max[a] -= std::min(inset, 0.0);
      outline.is_curved = true;
    }
    std::tie(outline.bounds.min[2], outline.bounds.max[2]) = std::minmax(prism.from, prism.to);
    outline.planes[2] = {prism.from, prism.to};
  }

  void operator()(const Wire& wire) {
    expand(outline.bounds, wire.from);
    expand(outline.bounds, wire.to);
    (*this)(outline.bounds);
  }

  void operator()(const Mesh& mesh) {
    for (const auto& [a, b, c] : mesh.triangles) add_face({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});
  }

 private:
  void add_ball(const Point& center, double radius) {
    expand(outline.bounds, center - Point{radius, radius, radius});
    expand(outline.bounds, center + Point{radius, radius, radius});
  }

  void add_face(std::initializer_list<Point> corners) {
    Box face = empty_box;
    for (const Point& corner : corners) {
      expand(face, corner);
      expand(outline.bounds, corner);
    }
    bool is_flat = false;
    for (u32 a = 0; a < 3; ++a) {
      if (face.min[a] != face.max[a]) continue;
      outline.planes[a].push_back(face.min[a]);
      is_flat = true;
    }
    outline.is_curved = outline.is_curved || !is_flat;
  }

  u32 dimensions_;
};

}  // namespace

ShapeOutline outline_of(const Geometry& geometry, u32 dimensions) {
  OutlineFinder finder(dimensions);
  std::visit(finder, geometry);
  for (std::vector<double>& planes : finder.outline.planes) {
    std::ranges::sort(planes);
    planes.erase(std::ranges::unique(planes).begin(), planes.end());
  }
  return std::move(finder.outline);
}

std::span<const Material> materials_of(const Shape& shape) {
  if (const auto* voxels = std::get_if<Voxels>(&shape.geometry); voxels != nullptr && !voxels->materials.empty())
    return voxels->materials;
  if (const auto* design = std::get_if<Design>(&shape.geometry)) return design->materials;
  return shape.by_axis ? std::span<const Material>(*shape.by_axis) : std::span(&shape.material, 1);
}

}  // namespace weft::fdtd
