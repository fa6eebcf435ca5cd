// Mass properties. Each solid is reduced to its moments m = ∫ 1, ∫ x and S = ∫ x xᵀ, which add. With S taken about the
// centre of mass, the inertia tensor is tr(S) 1 − S. A mesh is a sum of signed tetrahedra, and a solid of revolution is
// a stack of discs.
#include "rigid/shapes/mass.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

Vector3d precise(vec3f v) { return {v.x, v.y, v.z}; }
vec3f rounded(const Vector3d& v) { return {v.x(), v.y(), v.z()}; }

struct Moments {
  double mass = 0;
  Vector3d first = Vector3d::Zero();
  Matrix3d second = Matrix3d::Zero();

  /// `spread` is ∫ x xᵀ about `center`.
  void add(double amount, const Vector3d& center, const Matrix3d& spread) {
    mass += amount;
    first += amount * center;
    second += spread + amount * center * center.transpose();
  }

  Vector3d center() const { return first / mass; }

  Matrix3d inertia() const {
    const Matrix3d spread = second - mass * center() * center().transpose();
    return spread.trace() * Matrix3d::Identity() - spread;
  }

  MassProperties properties(const Vector3d& origin = Vector3d::Zero()) const {
    const Matrix3d tensor = inertia();
    return {static_cast<f32>(mass),
            rounded(origin + center()),
            {rounded(tensor.col(0)), rounded(tensor.col(1)), rounded(tensor.col(2))}};
  }
};

}  // namespace

Band Band::of_sphere(double center, double radius, double bottom, double top) {
  return {bottom, top, {radius * radius - center * center, 2 * center, -1}};
}

Band Band::of_cone(double bottom, double bottom_radius, double top, double top_radius) {
  const double slope = (top_radius - bottom_radius) / (top - bottom);
  const double at_zero = bottom_radius - slope * bottom;
  return {bottom, top, {at_zero * at_zero, 2 * at_zero * slope, slope * slope}};
}

std::vector<Band> bands_of(const Geometry& shape) {
  const double bottom = shape.size.x;
  const double half = shape.size.y;
  const double top = shape.size.z;
  if (shape.type == ShapeType::sphere) return {Band::of_sphere(0, half, -half, half)};
  if (shape.type == ShapeType::cylinder) return {Band::of_cone(-half, bottom, half, top)};
  WEFT_EXPECTS(shape.type == ShapeType::capsule);
  const double sine = (bottom - top) / (2 * half);
  const double cosine = std::sqrt(1 - sine * sine);
  const double low = bottom * sine - half;
  const double high = top * sine + half;
  return {Band::of_sphere(-half, bottom, -half - bottom, low), Band::of_cone(low, bottom * cosine, high, top * cosine),
          Band::of_sphere(half, top, high, half + top)};
}

MassProperties mass_of(std::span<const Band> bands) {
  WEFT_EXPECTS(!bands.empty());
  // Gauss's rule of three points is exact up to the fifth power of y, and r⁴ has the fourth.
  const double node = std::sqrt(0.6);
  Moments sum;
  for (const Band& band : bands) {
    const double half = (band.top - band.bottom) / 2;
    for (const auto& [place, weight] : {std::pair(-node, 5 / 9.0), {0, 8 / 9.0}, {node, 5 / 9.0}}) {
      const double y = band.bottom + half * (1 + place);
      const double disc = weight * half * std::numbers::pi * band.squared_radius(y);
      sum.add(disc, {0, y, 0}, Matrix3d(Vector3d(1, 0, 1).asDiagonal()) * (disc * band.squared_radius(y) / 4));
    }
  }
  if (std::abs(sum.center().y()) < 1e-12 * (bands.back().top - bands.front().bottom)) sum.first.setZero();
  return sum.properties();
}

MassProperties mass_of(const Mesh& mesh) { return mass_of(mesh, {}, 0); }

MassProperties mass_of(const Mesh& solids, const Mesh& sheets, double thickness) {
  WEFT_EXPECTS(!solids.vertices.empty() || !sheets.vertices.empty());
  const Vector3d origin((solids.vertices.empty() ? sheets : solids).vertices[0].data());
  const auto corners_in = [&](const Mesh& mesh, const std::array<u32, 3>& triangle) {
    Matrix3d corners;
    for (int i = 0; i < 3; ++i)
      corners.col(i) = Vector3d(mesh.vertices[triangle[static_cast<std::size_t>(i)]].data()) - origin;
    return corners;
  };
  Moments sum;
  for (const std::array<u32, 3>& triangle : solids.triangles) {
    const Matrix3d corners = corners_in(solids, triangle);
    const double volume = corners.determinant() / 6;
    const Vector3d total = corners.rowwise().sum();
    sum.add(volume, total / 4, volume / 20 * (corners * corners.transpose() - total * total.transpose() / 4));
  }
  for (const std::array<u32, 3>& triangle : sheets.triangles) {
    const Matrix3d corners = corners_in(sheets, triangle);
    const Vector3d across = (corners.col(1) - corners.col(0)).cross(corners.col(2) - corners.col(0));
    const Vector3d depth = thickness * across.normalized();
    const double volume = thickness * across.norm() / 2;
    const Vector3d total = corners.rowwise().sum();
    sum.add(volume, total / 3,
            volume / 12 * (corners * corners.transpose() - total * total.transpose() / 3 + depth * depth.transpose()));
  }
  return sum.properties(origin);
}

PrincipalMass combine_masses(std::span<const PlacedMass> parts) {
  Moments sum;
  for (const auto& [solid, pose, density] : parts) {
    const Quat q = pose.rotation;
    const Matrix3d rotation = Eigen::Quaterniond(q.w, q.x, q.y, q.z).normalized().toRotationMatrix();
    Matrix3d inertia;
    inertia << precise(solid.inertia[0]), precise(solid.inertia[1]), precise(solid.inertia[2]);
    const Matrix3d spread = inertia.trace() / 2 * Matrix3d::Identity() - inertia;
    sum.add(double{density} * solid.mass, precise(pose.position) + rotation * precise(solid.center),
            density * rotation * spread * rotation.transpose());
  }
  if (sum.mass == 0) return {};

  const Matrix3d inertia = sum.inertia();
  PrincipalMass whole{sum.mass, rounded(sum.center()), {inertia(0, 0), inertia(1, 1), inertia(2, 2)}};
  // A tensor that is diagonal to a float's precision keeps the body's own axes.
  if (inertia.isDiagonal(1e-7)) return whole;
  const Eigen::SelfAdjointEigenSolver<Matrix3d> solver(inertia);
  const Eigen::Quaterniond axes(Matrix3d(solver.eigenvectors() * solver.eigenvectors().determinant()));
  whole.moments = {solver.eigenvalues().x(), solver.eigenvalues().y(), solver.eigenvalues().z()};
  whole.axes = unit_quat({axes.x(), axes.y(), axes.z(), axes.w()});
  return whole;
}

}  // namespace weft::rigid
