#include "deformable/solid/device_solids.hpp"

#include "base/contract.hpp"
#include "deformable/solid/contacts/contact_pool.hpp"

namespace weft::deformable::solid {

PackedSolids::PackedSolids(const std::vector<Solid>& solids) : ranges(solids.size()) {
  for (const Solid& solid : solids) {
    const Elements& own = solid.elements;
    materials.push_back(own.material);
    rates = {max(rates.rounds, own.rates.rounds), max(rates.ticks, own.rates.ticks),
             max(rates.substeps, own.rates.substeps)};
    shortest_edge = min(shortest_edge, own.material.edge);
    solids_may_touch = solids.size() > 1 || own.material.self_collision;
  }
  for (const Kind kind : {Kind::cloth, Kind::soft_body}) {
    cloth_vertices = static_cast<u32>(rest.size());
    for (u32 member = 0; member < solids.size(); ++member)
      if (solids[member].kind == kind) append(solids[member], member);
  }
}

void PackedSolids::append(const Solid& solid, u32 member) {
  const Elements& own = solid.elements;
  const auto vertex = static_cast<u32>(rest.size());
  const auto triangle = static_cast<u32>(triangles.size());
  const auto edge = static_cast<u32>(edges.size());
  const auto link = static_cast<u32>(links.size());
  ranges[member] = {.id = solid.id,
                    .kind = solid.kind,
                    .first_vertex = vertex,
                    .vertices = static_cast<u32>(solid.rest.size()),
                    .first_triangle = triangle,
                    .triangles = static_cast<u32>(solid.triangles.size()),
                    .thickness = 2 * own.material.radius,
                    .filter = solid.parameters.filter,
                    .color = solid.parameters.color};
  for (std::size_t i = 0; i < solid.rest.size(); ++i) {
    rest.push_back({solid.rest[i], member});
    positions.emplace_back(solid.positions[i], 0.0F);
    shifts.emplace_back(solid.remainders[i], 1 / own.masses[i]);
    velocities.emplace_back(solid.velocities[i], 0.0F);
  }
  masses.insert(masses.end(), own.masses.begin(), own.masses.end());
  pinned_to.resize(rest.size());
  for (BodyPin pin : solid.pins) {
    pin.vertex += vertex;
    pinned_to[pin.vertex] = pin.body;
    if (pin.body) {
      pins.push_back(pin);
    } else {
      shifts[pin.vertex].w = 0;
    }
  }

  for (const auto& [a, b, c] : solid.triangles) triangles.emplace_back(vertex + a, vertex + b, vertex + c, member);
  for (const u32 torn : solid.torn) triangles[triangle + torn].w = none;
  for (const vec4u each : own.edges) edges.push_back(each + vec4u(vertex, vertex, triangle, triangle));
  for (const vec4u each : own.triangle_edges) triangle_edges.push_back(each + edge);
  membranes.insert(membranes.end(), own.membranes.begin(), own.membranes.end());
  for (Plate plate : own.plates) {
    for (u32 k = 0; k < 3; ++k)
      if (plate.facing[k] != none) plate.facing[k] += 3 * triangle;
    plates.push_back(plate);
  }
  for (const Node& node : own.nodes)
    nodes.push_back({link + node.first_link, link + node.end_link, node.volume, member});
  for (Link each : own.links) {
    each.neighbour += vertex;
    links.push_back(each);
  }
}

namespace {

/// Small solids have room for all the contacts that their owners can ask for.
std::size_t contact_capacity(const Device& device, std::size_t owners, std::size_t triangles) {
  constexpr std::size_t for_each_triangle = 12;
  constexpr std::size_t small = 1 << 17;
  const std::size_t wanted = std::min(owners * most_contacts_each, std::max(for_each_triangle * triangles, small));
  return std::min<std::size_t>(wanted, device.info().limits.binding_bytes / sizeof(Contact));
}

}  // namespace

DeviceSolids::DeviceSolids(const Device& device, const PackedSolids& packed)
    : ranges(packed.ranges),
      rates(packed.rates),
      shortest_edge(packed.shortest_edge),
      cloth_vertices(packed.cloth_vertices),
      solids_may_touch(packed.solids_may_touch),
      materials(device, packed.materials),
      rest(device, packed.rest),
      masses(device, packed.masses),
      positions(device, packed.positions),
      shifts(device, packed.shifts),
      velocities(device, packed.velocities),
      pinned_to(device, packed.pinned_to),
      pins(device, packed.pins),
      triangles(device, packed.triangles),
      edges(device, packed.edges),
      triangle_edges(device, packed.triangle_edges),
      membranes(device, packed.membranes),
      plates(device, packed.plates),
      nodes(device, packed.nodes),
      links(device, packed.links),
      corner_offsets(device, rest.size() + 1),
      corners(device, 3 * triangles.size()),
      normals(device, rest.size()),
      pushes(device, rest.size()),
      runs(device, 2 * (rest.size() + edges.size()) + triangles.size() + pins.size()),
      contacts(device, contact_capacity(device, runs.size(), triangles.size())),
      memories(device, contacts.size()),
      faults(device, 1) {
  std::vector<std::array<u32, 3>> all;
  for (const vec4u triangle : packed.triangles) all.push_back({triangle.x, triangle.y, triangle.z});
  const CornerLists lists(all, rest.size());
  corner_offsets.write(lists.offsets);
  corners.write(lists.corners);
}

void DeviceSolids::download(Solid& solid, std::size_t member) const {
  const SurfaceRange& range = ranges.at(member);
  WEFT_EXPECTS(range.id == solid.id);
  const auto read_into = [&](const View<vec4f>& all, std::vector<vec3f>& own) {
    std::ranges::transform(all.subspan(range.first_vertex, range.vertices).read(), own.begin(),
                           [](vec4f each) { return each.xyz(); });
  };
  read_into(positions, solid.positions);
  read_into(shifts, solid.remainders);
  read_into(velocities, solid.velocities);
  if (!solid.parameters.tear_strain) return;
  solid.torn.clear();
  for (u32 index = 0; const vec4u triangle : triangles.subspan(range.first_triangle, range.triangles).read()) {
    if (triangle.w == none) solid.torn.push_back(index);
    ++index;
  }
}

void DeviceSolids::download(std::vector<Solid>& solids) const {
  for (std::size_t member = 0; member < ranges.size(); ++member) download(solids.at(member), member);
}

std::vector<OwnedMemory> DeviceSolids::saved_memories() const {
  const std::vector<vec2u> all_runs = runs.read();
  u32 used = 0;
  for (const vec2u run : all_runs) used = max(used, run.y);
  const std::vector<ContactMemory> all = memories.first(used).read();
  std::vector<OwnedMemory> saved;
  for (u32 owner = 0; owner < all_runs.size(); ++owner)
    for (u32 k = all_runs[owner].x; k < all_runs[owner].y; ++k)
      if (all[k].is_there()) saved.push_back({owner, all[k]});
  return saved;
}

bool DeviceSolids::restore(const std::vector<OwnedMemory>& saved) const {
  if (saved.size() > memories.size() || !std::ranges::is_sorted(saved, {}, &OwnedMemory::owner)) return false;
  std::vector<vec2u> all_runs(runs.size());
  std::vector<ContactMemory> all;
  for (const auto& [owner, memory] : saved) {
    if (owner >= all_runs.size()) return false;
    vec2u& run = all_runs[owner];
    if (run.y == 0) run.x = static_cast<u32>(all.size());
    all.push_back(memory);
    run.y = static_cast<u32>(all.size());
    if (run.y - run.x > most_contacts_each) return false;
  }
  runs.write(all_runs);
  memories.first(all.size()).write(all);
  return true;
}

}  // namespace weft::deformable::solid
