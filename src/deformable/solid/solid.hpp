// A cloth or a soft body on the host. Its indices count from its own first vertex and triangle.
#pragma once

#include <weft/deformable/solids.hpp>
#include <weft/deformable/views.hpp>
#include <weft/rigid/world.hpp>

#include "base/input_checker.hpp"
#include "deformable/solid/elements/rest_shapes.hpp"

namespace weft::deformable::solid {

/// The numbers of a `ClothDef` or a `SoftBodyDef`.
struct Parameters {
  f32 density = 0;
  f32 stiffness = 0;  ///< The stretch stiffness, or Young's modulus.
  f32 bend_stiffness = 0;
  f32 poisson_ratio = 0;
  f32 damping = 0;
  f32 friction = 0;
  std::optional<f32> thickness;
  std::optional<f32> tear_strain;
  bool self_collision = true;
  std::optional<vec3f> wind;
  rigid::Filter filter;
  std::optional<vec3f> color;
};

/// How many of a step's parts a solid needs in each second.
struct Rates {
  f32 rounds = 0;
  f32 ticks = 0;
  f32 substeps = 0;
};

/// What follows from a solid's mesh and parameters.
struct Elements {
  Material material;
  Rates rates;
  std::vector<f32> masses;
  std::vector<vec4u> edges;  ///< As in `Features`.
  std::vector<vec4u> triangle_edges;
  std::vector<u32> patch_slots;  ///< The triangles of each patch, with `none` in the last one's empty slots.
  std::vector<u32> surface_vertices;
  std::vector<Membrane> membranes;
  std::vector<Plate> plates;
  std::vector<Node> nodes;
  std::vector<Link> links;
};

struct Solid {
  Id id;
  Kind kind = Kind::cloth;
  std::string name;
  Parameters parameters;
  std::vector<vec3f> rest;  ///< In its own frame.
  std::vector<std::array<u32, 3>> triangles;
  std::vector<std::array<u32, 4>> tetrahedra;
  std::vector<BodyPin> pins;  ///< At most one for each vertex. One with no body is the world's.

  /// These five are the state, which is newer on the device once a step has run.
  std::vector<vec3f> positions;
  std::vector<vec3f> remainders;  ///< What the positions could not hold.
  std::vector<vec3f> velocities;
  std::vector<vec3f> last_paths;  ///< How the vertices moved in the last round.
  std::vector<u32> torn;          ///< The triangles that have been torn out.

  Elements elements;

  InputChecker checker() const { return InputChecker(kind == Kind::cloth ? "cloth" : "soft body", name); }
};

/// These throw an `InputError` that names the solid.
Solid make_solid(Id id, const ClothDef& cloth, rigid::World& world);
Solid make_solid(Id id, const SoftBodyDef& body, rigid::World& world);

/// Checks all that a solid is defined by, whose indices must be in range, and works out its elements.
Elements make_elements(const Solid& solid);

/// The parts of `make_elements`. They find the edges and the material's common members there already.
void add_cloth_elements(const Solid& cloth, Elements& elements);
void add_soft_elements(const Solid& body, Elements& elements);

/// Lists, for each vertex, the corners that it is. Corner N e + k is the k-th of the element e.
struct CornerLists {
  std::vector<u32> offsets;
  std::vector<u32> corners;

  template <std::size_t N>
  CornerLists(const std::vector<std::array<u32, N>>& elements, std::size_t vertices)
      : offsets(vertices + 1), corners(N * elements.size()) {
    for (const auto& element : elements)
      for (const u32 vertex : element) ++offsets[vertex];
    for (std::size_t i = 1; i <= vertices; ++i) offsets[i] += offsets[i - 1];
    for (auto corner = static_cast<u32>(corners.size()); corner-- > 0;)
      corners[--offsets[elements[corner / N][corner % N]]] = corner;
  }

  std::span<const u32> of(std::size_t vertex) const {
    return std::span(corners).subspan(offsets[vertex], offsets[vertex + 1] - offsets[vertex]);
  }
};

/// A part of `make_elements`. The lists are those of the solid's triangles.
void add_patches(const Solid& solid, const CornerLists& lists, Elements& elements);

}  // namespace weft::deformable::solid
