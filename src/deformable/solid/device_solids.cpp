#include "deformable/solid/device_solids.hpp"

#include "base/contract.hpp"

namespace weft::deformable::solid {

PackedSolids::PackedSolids(const std::vector<Solid>& solids) : ranges(solids.size()) {
  vec2u groups(~0U);  // Those that all are in, and those that all meet.
  for (const Solid& solid : solids) {
    const Elements& own = solid.elements;
    materials.push_back(own.material);
    rates = {max(rates.rounds, own.rates.rounds), max(rates.ticks, own.rates.ticks),
             max(rates.substeps, own.rates.substeps)};
    shortest_edge = min(shortest_edge, own.material.edge);
    solids_may_touch = solids.size() > 1 || own.material.self_collision;
    groups = {groups.x & own.material.filter.groups, groups.y & own.material.filter.mask};
    do_all_meet = do_all_meet && own.material.self_collision && (groups.x & groups.y) != 0;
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
  materials[member].first_triangle = triangle;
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
    last_paths.emplace_back(solid.last_paths[i], 0.0F);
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
  for (const u32 each : own.patch_slots) patch_slots.push_back(each != none ? triangle + each : none);
  for (const u32 each : own.surface_vertices) surface_vertices.push_back(vertex + each);
  membranes.insert(membranes.end(), own.membranes.begin(), own.membranes.end());
  for (Plate plate : own.plates) {
    for (u32 k = 0; k < 3; ++k)
      if (plate.facing[k] != none) plate.facing[k] += 3 * triangle;
    plates.push_back(plate);
  }
  for (const auto& [a, b, c, d] : solid.tetrahedra) tetrahedra.push_back(vec4u(a, b, c, d) + vertex);
  for (const Node& node : own.nodes)
    nodes.push_back({link + node.first_link, link + node.end_link, node.volume, member});
  for (Link each : own.links) {
    each.neighbour += vertex;
    links.push_back(each);
  }
}

namespace {

Owners owners_of(const PackedSolids& packed) {
  const auto vertices_and_edges = static_cast<u32>(packed.rest.size() + packed.edges.size());
  const u32 features = vertices_and_edges + static_cast<u32>(packed.triangles.size());
  const u32 pins = features + vertices_and_edges;
  return {features, pins, pins + static_cast<u32>(packed.pins.size())};
}

/// Small solids have room for ten times as many.
std::size_t contact_capacity(const Device& device, std::size_t triangles, std::size_t tetrahedra) {
  const std::size_t usual = 12 * triangles + tetrahedra;
  const std::size_t wanted = std::max(usual, std::min<std::size_t>(10 * usual, 1 << 17));
  return std::min<std::size_t>(wanted, device.info().limits.binding_bytes / sizeof(Contact));
}

}  // namespace

DeviceSolids::DeviceSolids(const Device& device, const PackedSolids& packed)
    : ranges(packed.ranges),
      rates(packed.rates),
      shortest_edge(packed.shortest_edge),
      cloth_vertices(packed.cloth_vertices),
      solids_may_touch(packed.solids_may_touch),
      do_all_meet(packed.do_all_meet),
      surface_vertices(static_cast<u32>(packed.surface_vertices.size())),
      owners(owners_of(packed)),
      materials(device, packed.materials),
      rest(device, packed.rest),
      masses(device, packed.masses),
      positions(device, packed.positions),
      shifts(device, packed.shifts),
      velocities(device, packed.velocities),
      last_paths(device, packed.last_paths),
      pinned_to(device, packed.pinned_to),
      pins(device, packed.pins),
      triangles(device, packed.triangles),
      edges(device, packed.edges),
      triangle_edges(device, packed.triangle_edges),
      patch_slots(device, packed.patch_slots),
      queries(device, surface_vertices + edges.size()),
      membranes(device, packed.membranes),
      plates(device, packed.plates),
      tetrahedra(device, packed.tetrahedra),
      nodes(device, packed.nodes),
      links(device, packed.links),
      corner_offsets(device, rest.size() + 1),
      corners(device, 3 * triangles.size()),
      normals(device, rest.size()),
      pushes(device, rest.size()),
      surpluses(device, rest.size()),
      contacts(device, contact_capacity(device, triangles.size(), tetrahedra.size())),
      memory_heads(device, owners.end),
      memory_links(device, contacts.size()),
      memories(device, contacts.size()),
      faults(device, 1) {
  std::vector<std::array<u32, 3>> all;
  for (const vec4u triangle : packed.triangles) all.push_back({triangle.x, triangle.y, triangle.z});
  const CornerLists lists(all, rest.size());
  corner_offsets.write(lists.offsets);
  corners.write(lists.corners);
  queries.first(surface_vertices).write(packed.surface_vertices);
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
  read_into(last_paths, solid.last_paths);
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
  const std::vector<u32> heads = memory_heads.read();
  const std::vector<u32> links = memory_links.read();
  std::vector<vec2u> places;
  u32 used = 0;
  for (u32 owner = 0; owner < heads.size(); ++owner) {
    for (u32 link = heads[owner]; link != 0; link = links[link - 1]) {
      places.emplace_back(owner, link - 1);
      used = max(used, link);
    }
  }
  const std::vector<ContactMemory> all = memories.first(used).read();
  std::vector<OwnedMemory> saved;
  for (const vec2u place : places) saved.push_back({place.x, all[place.y]});
  std::ranges::sort(saved, {},
                    [](const OwnedMemory& m) { return std::tuple(m.owner, m.memory.key.x, m.memory.key.y); });
  return saved;
}

bool DeviceSolids::restore(const std::vector<OwnedMemory>& saved) const {
  if (saved.size() > memories.size()) return false;
  std::vector<u32> heads(memory_heads.size());
  std::vector<u32> links;
  std::vector<ContactMemory> all;
  for (const auto& [owner, memory] : saved) {
    if (owner >= heads.size()) return false;
    all.push_back(memory);
    links.push_back(std::exchange(heads[owner], static_cast<u32>(all.size())));
  }
  memory_heads.write(heads);
  memory_links.first(all.size()).write(links);
  memories.first(all.size()).write(all);
  return true;
}

}  // namespace weft::deformable::solid
