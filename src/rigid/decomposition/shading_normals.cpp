#include "rigid/decomposition/shading_normals.hpp"

#include <algorithm>
#include <tuple>

namespace weft::rigid::decomposition {
namespace {

struct FacetCorner {
  Facet* facet = nullptr;
  size_t corner = 0;
  double angle = 0;  ///< As a weight, it makes the mean the same however a face is divided into triangles.

  const Point& point() const { return facet->corners[corner]; }
};

void blend_normals(std::span<const FacetCorner> around) {
  // An even choice among very many facets bounds the work at the pole of a fan.
  const size_t stride = 1 + around.size() / 64;
  for (const FacetCorner& own : around) {
    Point sum = 1e-9 * own.facet->normal;
    for (size_t i = 0; i < around.size(); i += stride) {
      if (around[i].facet->normal.dot(own.facet->normal) > 0.82) sum += around[i].angle * around[i].facet->normal;
    }
    own.facet->shading_normals[own.corner] = sum.normalized().cast<float>();
  }
}

}  // namespace

void set_shading_normals(std::span<Facet> facets) {
  std::vector<FacetCorner> corners;
  for (Facet& facet : facets) {
    for (size_t i = 0; i < 3; ++i) {
      const Point u = facet.corners[(i + 1) % 3] - facet.corners[i];
      const Point v = facet.corners[(i + 2) % 3] - facet.corners[i];
      corners.push_back({&facet, i, std::atan2(u.cross(v).norm(), u.dot(v))});
    }
  }
  std::ranges::stable_sort(corners, {}, [](const FacetCorner& each) {
    return std::tuple(each.point().x(), each.point().y(), each.point().z());
  });
  for (auto first = corners.begin(); first != corners.end();) {
    const auto last =
        std::find_if(first, corners.end(), [&](const FacetCorner& next) { return next.point() != first->point(); });
    blend_normals({first, last});
    first = last;
  }
}

}  // namespace weft::rigid::decomposition
