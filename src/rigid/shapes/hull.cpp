// Convex hulls by Qhull (Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls", 1996).
#include "rigid/shapes/hull.hpp"

#include <map>

#include "rigid/collision/support.hpp"
#include "rigid/shapes/mass.hpp"
#include "rigid/shapes/qhull_run.hpp"

namespace weft::rigid {
namespace {

struct Face {
  vec3f normal;
  std::vector<u32> corners;  ///< They run anticlockwise, seen from outside.
};

struct Polytope {
  std::vector<vec3f> vertices;
  std::vector<Face> faces;
};

void order_corners(Face& face, const std::vector<vec3f>& vertices) {
  vec3f center;
  for (const u32 corner : face.corners) center += vertices[corner] / static_cast<f32>(face.corners.size());
  const vec3f u = perpendicular(face.normal);
  const vec3f v = cross(face.normal, u);
  std::ranges::sort(face.corners, {}, [&](u32 corner) {
    return std::atan2(dot(vertices[corner] - center, v), dot(vertices[corner] - center, u));
  });
}

[[noreturn]] void refuse_flat(const InputChecker& checker) {
  checker.refuse("its hull is degenerate: the points lie in one plane, or nearly so");
}

Polytope polytope_of(std::span<const vec3f> points, const std::string& options, const InputChecker& checker) {
  if (points.size() < 4) checker.refuse("its hull is degenerate: it has {} points, and needs 4", points.size());
  f32 size = 0;
  for (const vec3f point : points) size = max(size, distance(checker.finite("a point of its hull", point), points[0]));
  if (size < 1e-6F) refuse_flat(checker);
  std::vector<double> coordinates;
  for (const vec3f point : points) {
    for (u32 a = 0; a < 3; ++a) coordinates.push_back((double{point[a]} - points[0][a]) / size);
  }

  // Faces that are coplanar but for the rounding of floats are merged: 2·10⁻⁶ of the hull's size is about 16 units of
  // it. If a thin hull fails under that, it is built again with no merging.
  for (const char* merging : {"C-2e-6 ", ""}) {
    QhullRun run(coordinates, merging + options);
    if (!run.succeeded) continue;
    Polytope polytope;
    std::map<int, u32> numbers;
    for (const facetT* facet = run.state.facet_list; facet->next != nullptr; facet = facet->next) {
      Face& face = polytope.faces.emplace_back(Face{{facet->normal[0], facet->normal[1], facet->normal[2]}});
      for (const setelemT* item = facet->vertices->e; item->p != nullptr; ++item) {
        const int id = qh_pointid(&run.state, static_cast<const vertexT*>(item->p)->point);
        const auto [known, is_new] = numbers.emplace(id, static_cast<u32>(numbers.size()));
        if (is_new) polytope.vertices.push_back(points[static_cast<size_t>(id)]);
        face.corners.push_back(known->second);
      }
      order_corners(face, polytope.vertices);
    }
    return polytope;
  }
  refuse_flat(checker);
}

Mesh surface_of(const Polytope& polytope) {
  Mesh mesh;
  for (const vec3f v : polytope.vertices) mesh.vertices.push_back({v.x, v.y, v.z});
  for (const Face& face : polytope.faces) {
    for (size_t i = 2; i < face.corners.size(); ++i)
      mesh.triangles.push_back({face.corners[0], face.corners[i - 1], face.corners[i]});
  }
  return mesh;
}

/// Drops the corners that cut off the least area, until the rest fit.
vec4u packed_corners(std::vector<u32> corners, const std::vector<vec3f>& vertices) {
  while (corners.size() > max_face_vertices) {
    std::vector<f32> areas;
    for (size_t i = 0; i < corners.size(); ++i) {
      const auto to = [&](size_t step) {
        return vertices[corners[(i + step) % corners.size()]] - vertices[corners[i]];
      };
      areas.push_back(length(cross(to(1), to(corners.size() - 1))));
    }
    corners.erase(corners.begin() + (std::ranges::min_element(areas) - areas.begin()));
  }
  corners.resize(max_face_vertices, no_vertex);
  vec4u packed;
  for (u32 i = 0; i < max_face_vertices; ++i) packed[i / 2] |= corners[i] << (i % 2 * 16);
  return packed;
}

}  // namespace

Mesh hull_surface(std::span<const vec3f> points, const InputChecker& checker) {
  return surface_of(polytope_of(points, "", checker));
}

PreparedShape prepare_hull(std::span<const vec3f> points, const InputChecker& checker) {
  Polytope polytope = polytope_of(points, "", checker);
  PreparedShape shape{.mass = mass_of(surface_of(polytope))};
  if (polytope.vertices.size() > max_hull_vertices)
    polytope = polytope_of(polytope.vertices, fmt::format("Q9 TA{}", max_hull_vertices - 4), checker);

  shape.pose.position = shape.mass.center;
  vec3f half;
  for (vec3f& vertex : polytope.vertices) {
    vertex -= shape.mass.center;
    half = max(half, abs(vertex));
    shape.entries.push_back(entry_of(vertex));
  }
  f32 inner_radius = large_float;
  for (const Face& face : polytope.faces) {
    f32 height = 0;
    for (const u32 corner : face.corners) height = max(height, dot(face.normal, polytope.vertices[corner]));
    inner_radius = min(inner_radius, height);
    shape.entries.push_back(entry_of(face.normal, height));
    shape.entries.push_back(packed_corners(face.corners, polytope.vertices));
  }
  // A thinner hull is only about a hundred units of rounding thick, and GJK could not tell its two sides apart.
  if (!(inner_radius > 1e-5F * length(half))) refuse_flat(checker);
  shape.geometry = {half,
                    inner_radius,
                    ShapeType::hull,
                    0,
                    static_cast<u32>(polytope.vertices.size()),
                    static_cast<u32>(polytope.faces.size())};
  return shape;
}

}  // namespace weft::rigid
