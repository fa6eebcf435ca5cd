// Works out a soft body's masses, the nodes and links of soft_kernels.hpp, and the substep with which they are stable.
#include "deformable/solid/elements/soft_kernels.hpp"
#include "deformable/solid/solid.hpp"

namespace weft::deformable::solid {
namespace {

struct RestTetrahedron {
  f32 volume = 0;
  std::array<vec3f, 4> gradients;  ///< Of its shape functions.
};

RestTetrahedron rest_tetrahedron(const Solid& body, std::size_t index) {
  const auto& [a, b, c, d] = body.tetrahedra[index];
  const vec3f u = body.rest[b] - body.rest[a];
  const vec3f v = body.rest[c] - body.rest[a];
  const vec3f w = body.rest[d] - body.rest[a];
  const f32 sixfold = dot(cross(u, v), w);
  if (!(sixfold > 1e-6F * length(u) * length(v) * length(w) && sixfold > 1e-21F && sixfold < 1e18F))
    body.checker().refuse("its tetrahedron {} is degenerate: it has no volume", index);
  const std::array gradients{cross(v, w) / sixfold, cross(w, u) / sixfold, cross(u, v) / sixfold};
  return {sixfold / 6, {-gradients[0] - gradients[1] - gradients[2], gradients[0], gradients[1], gradients[2]}};
}

/// The two ends of an edge add up the same terms in the same order, so their forces cancel exactly.
void link_nodes(const Solid& body, Elements& elements) {
  std::vector<RestTetrahedron> shapes;
  for (std::size_t i = 0; i < body.tetrahedra.size(); ++i) shapes.push_back(rest_tetrahedron(body, i));
  const CornerLists lists(body.tetrahedra, body.rest.size());
  std::vector<Link>& links = elements.links;
  std::vector<u32> link_to(body.rest.size(), none);
  for (std::size_t i = 0; i < body.rest.size(); ++i) {
    if (lists.of(i).empty()) body.checker().refuse("its vertex {} is in no tetrahedron", i);
    Node node{.first_link = static_cast<u32>(links.size())};
    for (const u32 corner : lists.of(i)) {
      const auto& [volume, gradients] = shapes[corner / 4];
      node.volume += volume / 4;
      for (const u32 turn : {1U, 2U, 3U}) {
        const u32 neighbour = body.tetrahedra[corner / 4][(corner + turn) % 4];
        if (link_to[neighbour] == none || link_to[neighbour] < node.first_link) {
          link_to[neighbour] = static_cast<u32>(links.size());
          links.emplace_back().neighbour = neighbour;
        }
        Link& link = links[link_to[neighbour]];
        link.outward = vec3f(link.outward) + volume / 4 * gradients[(corner + turn) % 4];
        link.inward = vec3f(link.inward) + volume / 4 * gradients[corner % 4];
        link.laplacian -= volume * dot(gradients[corner % 4], gradients[(corner + turn) % 4]);
      }
    }
    node.end_link = static_cast<u32>(links.size());
    elements.nodes.push_back(node);
    elements.masses.push_back(body.parameters.density * node.volume);
  }
}

/// Returns the accelerations that small displacements of the body at rest cause.
std::vector<vec3f> linear_response(const Elements& elements, const Material& material,
                                   const std::vector<vec3f>& shifts) {
  const auto links_of = [&](const Node& node) {
    return std::span(elements.links).subspan(node.first_link, node.end_link - node.first_link);
  };
  std::vector<mat3x3f> stresses(shifts.size());
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    mat3x3f gradient;
    for (const Link& link : links_of(elements.nodes[i]))
      gradient += outer_product(shifts[link.neighbour] - shifts[i], link.outward);
    gradient *= 1 / elements.nodes[i].volume;
    stresses[i] = linear_stress(material, gradient) - material.stabilization * gradient;
  }
  std::vector<vec3f> response(shifts.size());
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    for (const Link& link : links_of(elements.nodes[i]))
      response[i] += stresses[i] * vec3f(link.outward) - stresses[link.neighbour] * vec3f(link.inward) +
                     material.stabilization * link.laplacian * (shifts[link.neighbour] - shifts[i]);
    response[i] /= elements.masses[i];
  }
  return response;
}

/// Returns the highest frequency at rest, by the power method. That comes from below, so it gets an allowance.
f32 highest_soft_frequency(const Elements& elements) {
  constexpr u32 iterations = 30;
  constexpr double allowance = 1.06;
  std::vector<vec3f> shifts;
  for (u32 i = 0; i < elements.nodes.size(); ++i) {
    const vec3u noise = vec3u(0x9e3779b1U, 0x85ebca6bU, 0xc2b2ae35U) * ((i + 1) * (i + 7));
    shifts.push_back(vec3f(noise >> 8U) / static_cast<f32>(1 << 23) - 1);
  }
  double growth = 0;
  for (u32 iteration = 0; iteration < iterations; ++iteration) {
    shifts = linear_response(elements, elements.material, shifts);
    double square = 0;
    for (const vec3f shift : shifts)
      for (u32 k = 0; k < 3; ++k) square += double{shift[k]} * shift[k];
    growth = std::sqrt(square);
    for (vec3f& shift : shifts) shift *= static_cast<f32>(1 / growth);
  }
  return static_cast<f32>(allowance * std::sqrt(growth));
}

}  // namespace

void add_soft_elements(const Solid& body, Elements& elements) {
  // The stabilization over Young's modulus. It is tuned on cantilevers from 2 to 6 cells thick, with ν from 0 to 0.45.
  constexpr f32 stabilization = 0.14F;
  // The viscous time, times the highest frequency.
  constexpr f32 viscosity = 0.7F;
  // The leapfrog method is stable while h² k + 2 h c is below 4 m.
  constexpr f32 stable_sum = 3.6F;
  const InputChecker checker = body.checker();
  const f32 modulus = checker.within("its Young's modulus", body.parameters.stiffness, 1e-3F);
  const f32 ratio = body.parameters.poisson_ratio;
  if (!(ratio > -1 && ratio < 0.5F))
    checker.refuse("its Poisson's ratio is {}, and must be above -1 and below 0.5", ratio);

  Material& material = elements.material;
  material.is_soft = true;
  material.skin = 0.02F * material.edge;
  material.give = material.skin;
  material.sharp_height = 0.2F * material.edge;
  material.shear_modulus = modulus / (2 * (1 + ratio));
  material.lame_lambda = modulus * ratio / ((1 + ratio) * (1 - 2 * ratio));
  material.stabilization = stabilization * modulus;
  // An impact at the speed v strains a body by about v / c, for the speed c of its shear waves.
  material.most_stiffening = min(1.3F + 40 / sqrt(material.shear_modulus / body.parameters.density), 5.0F);
  link_nodes(body, elements);

  const f32 frequency = highest_soft_frequency(elements);
  material.viscous_time = viscosity / frequency;
  elements.rates.substeps =
      frequency * (sqrt(viscosity * viscosity + stable_sum * material.most_stiffening) + viscosity) / stable_sum;
}

}  // namespace weft::deformable::solid
