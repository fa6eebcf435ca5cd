// What the elements of cloths and of soft bodies have in common.
#include "deformable/solid/solid.hpp"

namespace weft::deformable::solid {
namespace {

void check_triangles(const Solid& solid, const CornerLists& lists) {
  const InputChecker checker = solid.checker();
  if (solid.triangles.empty()) checker.refuse("its mesh has no triangles");
  for (std::size_t t = 0; t < solid.triangles.size(); ++t) {
    const auto& [a, b, c] = solid.triangles[t];
    const vec3f u = solid.rest[b] - solid.rest[a];
    const vec3f v = solid.rest[c] - solid.rest[a];
    const f32 longest = max(length(u), max(length(v), distance(u, v)));
    if (longest > 1e6F) checker.refuse("its triangle {} is {:g} m long, and the most is 1e+06", t, longest);
    if (!(longest > 1e-6F && length(cross(u, v)) > 1e-5F * longest * longest))
      checker.refuse("its triangle {} is degenerate: it has no area", t);
  }
  for (std::size_t i = 0; i < solid.rest.size() && solid.kind == Kind::cloth; ++i)
    if (lists.of(i).empty()) checker.refuse("its vertex {} is in no triangle", i);
}

/// An edge of more than two triangles is listed once for each two.
void find_edges(const Solid& solid, const CornerLists& lists, Elements& elements) {
  elements.triangle_edges.resize(solid.triangles.size());
  std::vector<vec2u> sides;  // The other end of each edge from a vertex, and the corner that is opposite.
  for (u32 vertex = 0; vertex < solid.rest.size(); ++vertex) {
    sides.clear();
    for (const u32 corner : lists.of(vertex)) {
      for (const u32 turn : {1U, 2U}) {
        const u32 end = solid.triangles[corner / 3][(corner + turn) % 3];
        if (end > vertex) sides.emplace_back(end, corner / 3 * 3 + (corner + 3 - turn) % 3);
      }
    }
    std::ranges::sort(sides, {}, [](vec2u side) { return std::pair(side.x, side.y); });
    for (std::size_t k = 0; k < sides.size(); ++k) {
      const vec2u first = sides[k];
      if (k + 1 < sides.size() && sides[k + 1].x == first.x) ++k;
      const vec2u second = sides[k];
      if (first != second && solid.triangles[first.y / 3][first.y % 3] == solid.triangles[second.y / 3][second.y % 3])
        solid.checker().refuse("its triangles {} and {} have the same vertices", first.y / 3, second.y / 3);
      for (const u32 corner : {first.y, second.y})
        elements.triangle_edges[corner / 3][corner % 3] = static_cast<u32>(elements.edges.size());
      elements.edges.emplace_back(vertex, first.x, first.y / 3, second.y / 3);
    }
  }
}

f32 mean_edge(const Solid& solid, const std::vector<vec4u>& edges) {
  double sum = 0;
  for (const vec4u edge : edges) sum += distance(solid.rest[edge.x], solid.rest[edge.y]);
  return static_cast<f32>(sum / static_cast<double>(edges.size()));
}

}  // namespace

Elements make_elements(const Solid& solid) {
  // A round takes what moves at this speed as far as one edge. Rates that are multiples of 240 fit the common steps.
  constexpr f32 usual_speed = 10;
  constexpr f32 gust = 2;  // A flag's tip cracks at this many times the speed of the wind.
  constexpr f32 least_round_rate = 240;
  // With fewer substeps, the contacts of a soft solid would be soft too. The most take minutes for each second.
  constexpr f32 least_substep_rate = 2880;
  constexpr f32 most_substep_rate = 4e6F;
  const InputChecker checker = solid.checker();
  const Parameters& given = solid.parameters;
  checker.within("its density", given.density, 1e-6F, 1e9F);
  for (u32 k = 0; k < 3 && given.color; ++k) checker.within("its color", (*given.color)[k], 0, 1);

  Elements elements;
  const CornerLists lists(solid.triangles, solid.rest.size());
  check_triangles(solid, lists);
  find_edges(solid, lists, elements);
  add_patches(solid, lists, elements);
  Material& material = elements.material;
  material.filter = given.filter;
  material.self_collision = given.self_collision;
  material.damping = checker.within("its damping", given.damping, 0, 1e6F);
  material.friction = checker.within("its friction", given.friction, 0, 1e6F);
  material.edge = mean_edge(solid, elements.edges);
  if (solid.kind == Kind::cloth) {
    add_cloth_elements(solid, elements);
  } else {
    add_soft_elements(solid, elements);
  }

  Rates& rates = elements.rates;
  if (!(rates.substeps <= most_substep_rate))
    checker.refuse(
        "it is too stiff for its density and its smallest elements: it needs {:.3g} substeps in a second, and the most "
        "is {:g}. Make its mesh coarser, or its material softer",
        rates.substeps, most_substep_rate);
  rates.substeps = max(rates.substeps, least_substep_rate);
  // A contact's plane is off by about the square of the slip in a round, over the edge. A thin cloth has less room for
  // that.
  const f32 slip = material.is_soft ? material.edge : min(material.edge, sqrt(10 * material.radius * material.edge));
  const f32 speed = max(usual_speed, gust * length(vec3f(material.wind)));
  rates.rounds = least_round_rate * clamp(ceil(speed / (slip * least_round_rate) - 0.4F), 1.0F, 4.0F);
  return elements;
}

}  // namespace weft::deformable::solid
