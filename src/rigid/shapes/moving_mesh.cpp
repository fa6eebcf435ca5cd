#include "rigid/shapes/moving_mesh.hpp"

#include <weft/detail/rigid/enclosed_solids.hpp>

#include "rigid/decomposition/decomposition.hpp"
#include "rigid/decomposition/shading_normals.hpp"
#include "rigid/shapes/hull.hpp"
#include "rigid/shapes/mass.hpp"
#include "rigid/shapes/piece_surface.hpp"
#include "rigid/shapes/triangles.hpp"

namespace weft::rigid {
namespace {

using decomposition::Point;
using decomposition::Shell;
using decomposition::Shells;

/// The least size of a piece in metres, which is twice that of a hull.
constexpr double min_piece_size = 2e-6;

vec3f as_floats(const Point& point) { return {point.x(), point.y(), point.z()}; }

Shells checked_shells(const Mesh& mesh, const InputChecker& checker) {
  corners_of(mesh, checker);
  Shells found = decomposition::shells_of(mesh);
  if (found.shells.empty()) checker.refuse("its mesh has no triangle with an area");
  checker.within("the size of its mesh", static_cast<f32>(found.size), 1e-5F, 1e9F);
  return found;
}

void append_shell(Mesh& mesh, const Shell& shell, const Shells& whole) {
  for (const decomposition::Facet& facet : shell.facets) {
    const auto first = static_cast<u32>(mesh.vertices.size());
    mesh.triangles.push_back({first, first + 1, first + 2});
    for (const Point& corner : facet.corners) {
      const Point point = whole.center + whole.size * corner;
      mesh.vertices.push_back({point.x(), point.y(), point.z()});
    }
  }
}

/// Returns a facet in metres from `origin`. Each piece rounds its facets in its own frame, which could open cracks, so
/// they all grow by 10⁻⁴ of the mesh's size.
PieceTriangle triangle_of(const decomposition::Facet& facet, const Point& origin, double size) {
  const Point middle = decomposition::centroid(facet.corners);
  double radius = 0;
  for (const Point& corner : facet.corners) radius = std::max(radius, (corner - middle).norm());
  PieceTriangle triangle{.number = facet.number};
  for (size_t i = 0; i < 3; ++i) {
    triangle.corners[i] = as_floats(size * (facet.corners[i] + 1e-4 / radius * (facet.corners[i] - middle) - origin));
    triangle.normals[i] = as_floats(facet.shading_normals[i].cast<double>());
  }
  return triangle;
}

PreparedShape prepare_piece(const decomposition::Piece& piece, const Point& middle, const Shells& whole,
                            const InputChecker& checker) {
  // A piece is rounded to floats about its own middle, where they are finest.
  std::vector<vec3f> points;
  for (const Point& point : piece.points) points.push_back(as_floats(whole.size * (point - middle)));
  PreparedShape hull = prepare_hull(points, checker);
  const vec3f center = hull.pose.position;
  // The hull may have left out some of very many points, and its box must still hold all of the surface.
  for (const vec3f point : points) hull.geometry.size = max(vec3f(hull.geometry.size), abs(point - center));
  const Point origin = middle + Point(center.x, center.y, center.z) / whole.size;
  std::vector<PieceTriangle> triangles;
  for (const decomposition::Facet& facet : piece.facets) triangles.push_back(triangle_of(facet, origin, whole.size));
  add_piece_surface(hull, std::move(triangles), piece.is_sheet);
  hull.pose.position = as_floats(whole.center + whole.size * origin);
  return hull;
}

}  // namespace

MassProperties mass_of_mesh(const Mesh& mesh, const InputChecker& checker) {
  const Shells found = checked_shells(mesh, checker);
  Mesh solids;
  Mesh sheets;
  for (const Shell& shell : found.shells) append_shell(shell.is_solid ? solids : sheets, shell, found);
  return mass_of(solids, sheets, decomposition::sheet_thickness * found.size);
}

std::vector<PreparedShape> pieces_of_mesh(const Mesh& mesh, const InputChecker& checker) {
  Shells found = checked_shells(mesh, checker);
  double volume = 0;
  for (Shell& shell : found.shells) {
    volume += shell.is_solid ? shell.volume() : decomposition::sheet_thickness * shell.area();
    decomposition::set_shading_normals(shell.facets);
  }
  const auto pieces = decomposition::convex_pieces(std::move(found.shells));
  if (!pieces) return {};
  std::vector<PreparedShape> hulls;
  for (const decomposition::Piece& piece : *pieces) {
    decomposition::Bounds bounds;
    for (const Point& point : piece.points) bounds.extend(point);
    if (found.size * bounds.sizes().maxCoeff() >= min_piece_size)
      hulls.push_back(prepare_piece(piece, bounds.center(), found, checker));
  }
  if (hulls.empty()) checker.refuse("each part of its mesh is smaller than {:g} m", min_piece_size);
  set_mesh_volume(hulls, volume * std::pow(found.size, 3));
  return hulls;
}

void refuse_too_many_pieces(const InputChecker& checker) {
  checker.refuse(
      "it moves, and its mesh is too intricate to be cut into at most {} convex pieces that keep within {:g}% of its "
      "size; simplify the mesh, use its hull, or make the body static",
      decomposition::max_pieces, 100 * decomposition::max_error);
}

std::vector<Mesh> detail::enclosed_solids(const Mesh& mesh) {
  const Shells found = checked_shells(mesh, InputChecker("shape"));
  if (!std::ranges::all_of(found.shells, &Shell::is_solid)) return {};
  std::vector<Mesh> solids;
  for (const Shell& shell : found.shells) append_shell(solids.emplace_back(), shell, found);
  return solids;
}

}  // namespace weft::rigid
