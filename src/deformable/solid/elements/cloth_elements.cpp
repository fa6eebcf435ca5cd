// Works out a cloth's masses, the rest shapes of cloth_kernels.hpp, and the substep with which they are stable.
//
// The highest frequency ω is bounded by Gershgorin's theorem: ω² is at most the greatest sum of a row of the stiffness
// matrix, over that vertex's mass.
#include <numeric>

#include "deformable/solid/elements/hinge.hpp"
#include "deformable/solid/solid.hpp"

namespace weft::deformable::solid {
namespace {

/// With τ ω = 0.4 for the viscous time τ, the leapfrog method is stable up to ω h = 1.64.
constexpr f32 cloth_viscosity = 0.4F;
constexpr f32 stretch_phase = 1.58F;
/// Bending's forces are held through a tick, which is stable up to about 1.2 of these radians.
constexpr f32 bend_phase = 0.9F;

struct RestTriangle {
  std::array<vec3f, 3> sides;  ///< Opposite each corner, all the same way round.
  f32 area = 0;

  RestTriangle(const Solid& cloth, std::size_t t) {
    for (u32 k = 0; k < 3; ++k)
      sides[k] = cloth.rest[cloth.triangles[t][(k + 2) % 3]] - cloth.rest[cloth.triangles[t][(k + 1) % 3]];
    area = 0.5F * length(cross(sides[1], sides[2]));
  }

  f32 cotangent(u32 k) const { return -dot(sides[(k + 1) % 3], sides[(k + 2) % 3]) / (2 * area); }

  /// Returns the part of the area that is nearest to a corner. So all inner vertices of a grid weigh the same (Meyer
  /// and others, "Discrete Differential-Geometry Operators for Triangulated 2-Manifolds", 2003).
  f32 area_at(u32 k) const {
    if (min(cotangent(0), min(cotangent(1), cotangent(2))) < 0) return area * (cotangent(k) < 0 ? 0.5F : 0.25F);
    const auto part = [&](u32 j) { return dot(sides[j], sides[j]) * cotangent(j) / 8; };
    return part((k + 1) % 3) + part((k + 2) % 3);
  }

  Membrane membrane(f32 stiffness) const {
    const f32 base = length(sides[2]);
    const f32 height = 2 * area / base;
    return {1 / base, dot(sides[1], sides[2]) / (base * base * height), 1 / height, stiffness * area};
  }
};

/// Gives each corner the one that faces it.
void join_plates(Elements& elements) {
  const auto corner_at = [&](u32 triangle, u32 edge) {
    const vec4u own = elements.triangle_edges[triangle];
    return 3 * triangle + (own.x == edge ? 0U : own.y == edge ? 1U : 2U);
  };
  for (u32 edge = 0; edge < elements.edges.size(); ++edge) {
    const vec4u sides = elements.edges[edge];
    if (sides.z == sides.w) continue;
    const u32 first = corner_at(sides.z, edge);
    const u32 second = corner_at(sides.w, edge);
    elements.plates[first / 3].facing[first % 3] = second;
    elements.plates[second / 3].facing[second % 3] = first;
  }
}

/// Returns the Q of a `Plate`. The normal at the middle of each edge turns by a share of the edge's angle. At a border
/// it is free, and turns so that the energy is least.
mat3x3f plate_stiffness(const RestTriangle& triangle, f32 rigidity, vec3f shares, vec4u facing) {
  mat3x3f q;
  for (u32 i = 0; i < 3; ++i) {
    for (u32 j = 0; j < 3; ++j) {
      const f32 cosine = dot(normalize(triangle.sides[i]), normalize(triangle.sides[j]));
      q[i][j] = rigidity * length(triangle.sides[i]) * length(triangle.sides[j]) / triangle.area * cosine * cosine;
    }
  }
  for (u32 k = 0; k < 3; ++k) {
    const vec3f column = q[k];
    if (facing[k] != none || !(column[k] > 0)) continue;
    for (u32 i = 0; i < 3; ++i) q[i] -= column[i] / column[k] * column;
  }
  for (u32 i = 0; i < 3; ++i) q[i] *= shares[i] * shares;
  return q;
}

/// Completes the plates, and returns the sums of the rows of their stiffness matrix.
std::vector<f32> stiffen_plates(const Solid& cloth, std::vector<Plate>& plates) {
  std::vector<bool> is_pinned(cloth.rest.size());
  for (const BodyPin& pin : cloth.pins) is_pinned[pin.vertex] = true;
  const auto is_clamped = [&](std::size_t t) {
    return std::ranges::all_of(cloth.triangles[t], [&](u32 vertex) { return is_pinned[vertex]; });
  };
  std::vector<f32> rows(cloth.rest.size());
  for (std::size_t t = 0; t < plates.size(); ++t) {
    Plate& plate = plates[t];
    std::array<Hinge, 3> hinges{};
    std::array<vec4u, 3> vertices{};
    vec3f shares;
    for (u32 k = 0; k < 3; ++k) {
      if (plate.facing[k] == none) continue;
      const u32 other = plate.facing[k] / 3;
      const std::array<u32, 3>& own = cloth.triangles[t];
      const vec4u at(own[k], own[(k + 1) % 3], own[(k + 2) % 3], cloth.triangles[other][plate.facing[k] % 3]);
      const vec3f start = cloth.rest[at.y];
      vertices[k] = at;
      hinges[k] = hinge_of(cloth.rest[at.x] - start, cloth.rest[at.z] - start, cloth.rest[at.w] - start);
      // A triangle that is pinned at all its corners clamps the cloth just at its edge.
      const f32 even_share = plate.area / (plate.area + plates[other].area);
      shares[k] = is_clamped(t) == is_clamped(other) ? even_share : is_clamped(other) ? 1.0F : 0.0F;
    }
    const mat3x3f q = plate_stiffness({cloth, t}, cloth.parameters.bend_stiffness, shares, plate.facing);
    plate.rest_angles = vec3f(hinges[0].angle, hinges[1].angle, hinges[2].angle);
    plate.diagonal = vec3f(q[0].x, q[1].y, q[2].z);
    plate.coupling = vec3f(q[1].z, q[0].z, q[0].y);
    const vec3f sums(hinges[0].gradient_sum(), hinges[1].gradient_sum(), hinges[2].gradient_sum());
    for (u32 k = 0; k < 3; ++k)
      for (u32 j = 0; j < 4; ++j) rows[vertices[k][j]] += dot(abs(q[k]), sums) * length(hinges[k].gradient[j]);
  }
  return rows;
}

/// A few slivers would set the substep of the whole cloth. So up to 0.5% of its mass is moved to the vertices whose
/// `needs`, the mass times the square of the rate of substeps, are greatest.
void share_out_mass(const std::vector<f32>& needs, std::vector<f32>& masses) {
  constexpr double most_moved = 0.005;
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  const auto added_for = [&](double squared_rate) {
    double added = 0;
    for (std::size_t i = 0; i < masses.size(); ++i) added += std::max(needs[i] / squared_rate - masses[i], 0.0);
    return added;
  };
  double low = 1;
  double high = 1e30;
  for (u32 halving = 0; halving < 16; ++halving) {
    const double middle = std::sqrt(low * high);
    (added_for(middle) > most_moved * total ? low : high) = middle;
  }
  const double scale = total / (total + added_for(high));
  for (std::size_t i = 0; i < masses.size(); ++i)
    masses[i] = static_cast<f32>(scale * std::max<double>(masses[i], needs[i] / high));
}

f32 highest_frequency(const std::vector<f32>& rows, const std::vector<f32>& masses) {
  f32 square = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) square = max(square, rows[i] / masses[i]);
  return sqrt(square);
}

void set_cloth_material(const Solid& cloth, Material& material) {
  const InputChecker checker = cloth.checker();
  const Parameters& given = cloth.parameters;
  checker.within("its stretch stiffness", given.stiffness, 1e-6F);
  checker.within("its bend stiffness", given.bend_stiffness, 0, 1e9F);
  const f32 thickness = given.thickness.value_or(min(0.2F * material.edge, 0.01F));
  material.radius = 0.5F * checker.within("its thickness", thickness, 1e-7F, 1e6F);
  material.skin = material.radius;
  material.give = 0.12F * material.radius;
  // Two edges that are not sharp come nearer than the vertices do by up to a quarter of this.
  material.sharp_height = 1.5F * thickness;
  material.tear_strain = checker.within("its tear strain", given.tear_strain.value_or(largest_value), 1e-6F);
  material.has_wind = given.wind.has_value();
  material.wind = checker.finite("its wind", given.wind.value_or(vec3f()));
}

}  // namespace

void add_cloth_elements(const Solid& cloth, Elements& elements) {
  // Beyond both of these a cloth is as good as inextensible, and more would only cost time.
  constexpr f32 most_stiffness = 1e6F;
  constexpr f32 most_wave_speed = 2000;
  // The air and the damping of creases need this many ticks.
  constexpr f32 least_tick_rate = 800;
  set_cloth_material(cloth, elements.material);
  const f32 density = cloth.parameters.density;
  const f32 stiffness =
      min(cloth.parameters.stiffness, max(most_stiffness, density * most_wave_speed * most_wave_speed));

  // A slack cloth keeps what its weight needs, so that it folds rather than shrinks, and all of the load at which a
  // triangle would buckle, 4 π² D / h², within its slack. The slack and the first are tuned on a square that
  // drapes over a sphere.
  Material& material = elements.material;
  material.slack_strain = 0.015F;
  const f32 buckling = 40 * cloth.parameters.bend_stiffness / (material.edge * material.edge);
  material.slackness = saturate(1 - max(100 * density, buckling / material.slack_strain) / stiffness);

  // At any stretch, a triangle is no stiffer than K times its Laplacian, whose weights are half its cotangents.
  std::vector<f32> stretch_rows(cloth.rest.size());
  elements.masses.resize(cloth.rest.size());
  elements.plates.resize(cloth.triangles.size());
  for (std::size_t t = 0; t < cloth.triangles.size(); ++t) {
    const RestTriangle triangle(cloth, t);
    elements.membranes.push_back(triangle.membrane(stiffness));
    elements.plates[t].area = triangle.area;
    elements.plates[t].mass = density * triangle.area;
    for (u32 k = 0; k < 3; ++k) {
      elements.masses[cloth.triangles[t][k]] += density * triangle.area_at(k);
      for (const u32 turn : {1U, 2U})
        stretch_rows[cloth.triangles[t][(k + turn) % 3]] += stiffness * max(triangle.cotangent(k), 0.0F);
    }
  }
  join_plates(elements);
  const std::vector<f32> bend_rows = stiffen_plates(cloth, elements.plates);

  std::vector<f32> needs;
  for (std::size_t i = 0; i < cloth.rest.size(); ++i)
    needs.push_back(stretch_rows[i] / (stretch_phase * stretch_phase) + bend_rows[i] / (bend_phase * bend_phase));
  share_out_mass(needs, elements.masses);
  elements.material.viscous_time = cloth_viscosity / max(highest_frequency(stretch_rows, elements.masses), 1.0F);
  elements.rates.ticks = max(highest_frequency(bend_rows, elements.masses) / bend_phase, least_tick_rate);
  elements.rates.substeps = highest_frequency(needs, elements.masses);
}

}  // namespace weft::deformable::solid
