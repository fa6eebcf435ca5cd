// The forces within a soft body. Its material is that of Smith, de Goes and Kim, "Stable Neo-Hookean Flesh Simulation"
// (2018). With the deformation gradient F, J = det F and Lamé's μ and λ, its stress is
//
//   P = ⁴⁄₃ μ F |F|² / (|F|² + 1) + p cof F        p = (λ + ⅚ μ) (J − 1) − μ
//
// Linear tetrahedra that each have their own stress lock: they are far too stiff in bending, and where the material
// keeps its volume. So the stress is taken at each vertex, from the mean F̄ of the tetrahedra around it (Puso and
// Solberg, "A Stabilized Nodally Integrated Tetrahedral", 2006). That alone is too soft, and leaves some modes free.
// The energy ½ s |F − F̄|² holds those. It is 0 for an even strain, and turns with the body. Its sum is that of a
// Laplacian, less ½ s |F̄|² at each vertex, so all forces are sums over edges and no kernel meets a tetrahedron.
#pragma once

#include "deformable/solid/elements/rest_shapes.hpp"
#include "deformable/solid/vertex_kernels.hpp"

namespace weft::deformable::solid {

struct NodeStress {
  /// The columns of the stress. Their w's hold the vertex's shift one viscous time ahead.
  std::array<vec4f, 3> columns;

  vec3f times(vec3f v) const { return (v.x * columns[0] + v.y * columns[1] + v.z * columns[2]).xyz(); }
  vec3f shift_ahead() const { return {columns[0].w, columns[1].w, columns[2].w}; }
};

inline mat3x3f outer_product(vec3f a, vec3f b) { return {b.x * a, b.y * a, b.z * a}; }

/// Returns Gershgorin's bound on the square of the most that a matrix stretches any vector.
inline f32 most_squared_stretch(mat3x3f m) {
  const vec3f across = abs(vec3f(dot(m[1], m[2]), dot(m[0], m[2]), dot(m[0], m[1])));
  const vec3f sums = vec3f(dot(m[0], m[0]), dot(m[1], m[1]), dot(m[2], m[2])) + across.yzx() + across.zxy();
  return max(sums.x, max(sums.y, sums.z));
}

/// Returns the stress of Hooke's law for the gradient of a small displacement.
inline mat3x3f linear_stress(const Material& material, mat3x3f gradient) {
  return material.shear_modulus * (gradient + transpose(gradient)) +
         material.lame_lambda * (gradient[0].x + gradient[1].y + gradient[2].z) * mat3x3f::identity();
}

struct StressLayout {
  Uniform<u32> first;  ///< The first node's index among all vertices.
  Motions motions;
  Storage<Material> materials;
  Storage<Node> nodes;
  Storage<Link> links;
  MutStorage<NodeStress> stresses;
  MutStorage<f32> volume_ratios;
};

inline void stress_node(StressLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.nodes.size()) return;
  const Node node = res.nodes[i];
  const u32 vertex = *res.first + i;
  mat3x3f f;
  mat3x3f rate;
  for (u32 k = node.first_link; k < node.end_link; ++k) {
    const Link& link = res.links[k];
    f += outer_product(res.motions.between(vertex, link.neighbour), link.outward);
    rate += outer_product(res.motions.rate_between(vertex, link.neighbour), link.outward);
  }
  const Material& material = res.materials[node.member];
  f *= 1 / node.volume;
  const mat3x3f ahead = material.viscous_time / node.volume * rate;

  const mat3x3f cofactor(cross(f[1], f[2]), cross(f[2], f[0]), cross(f[0], f[1]));
  const f32 volume_ratio = dot(f[0], cofactor[0]);
  const f32 square = dot(f[0], f[0]) + dot(f[1], f[1]) + dot(f[2], f[2]);
  const f32 stretch = most_squared_stretch(f);
  const f32 mu = material.shear_modulus;
  const f32 lambda = material.lame_lambda + 5.0F / 6 * mu;
  f32 pressure = lambda * (volume_ratio - 1) - mu;
  // The material stiffens as it is strained. Beyond what the substep can follow, its pressure gives way.
  const f32 stiffness = lambda * most_squared_stretch(cofactor) + abs(pressure) * sqrt(stretch);
  const f32 most = material.most_stiffening * (lambda + mu);
  if (stiffness > most) pressure *= most / stiffness;

  const mat3x3f viscous = 1 / max(stretch, 1.0F) * linear_stress(material, transpose(f) * ahead);
  const mat3x3f stress = 4.0F / 3 * mu * square / (square + 1) * f + pressure * cofactor + f * viscous -
                         material.stabilization * (f + ahead);
  const vec3f shift = res.motions.shifts[vertex].xyz() + material.viscous_time * res.motions.velocities[vertex].xyz();
  res.stresses[i] = {{vec4f(stress[0], shift.x), vec4f(stress[1], shift.y), vec4f(stress[2], shift.z)}};
  res.volume_ratios[i] = volume_ratio;
}

struct AccelerateNodesLayout {
  Uniform<u32> first;
  Storage<vec4f> positions;
  Storage<Material> materials;
  Storage<Node> nodes;
  Storage<Link> links;
  Storage<NodeStress> stresses;
  Storage<vec4f> outer_forces;
  Accelerator accelerator;
};

inline void accelerate_node(AccelerateNodesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.nodes.size()) return;
  const Node node = res.nodes[i];
  const u32 vertex = *res.first + i;
  const NodeStress own = res.stresses[i];
  const Material& material = res.materials[node.member];
  vec3f force;
  for (u32 k = node.first_link; k < node.end_link; ++k) {
    const Link& link = res.links[k];
    const NodeStress& other = res.stresses[link.neighbour - *res.first];
    const vec3f edge =
        (res.positions[link.neighbour].xyz() - res.positions[vertex].xyz()) + (other.shift_ahead() - own.shift_ahead());
    force += own.times(link.outward) - other.times(link.inward) + material.stabilization * link.laplacian * edge;
  }
  res.accelerator.apply(vertex, vec4f(force, 0) + res.outer_forces[vertex]);
}

inline constexpr Compute<stress_node, 64> stress_nodes;
inline constexpr Compute<accelerate_node, 64> accelerate_nodes;

}  // namespace weft::deformable::solid
