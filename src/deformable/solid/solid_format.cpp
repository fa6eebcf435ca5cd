#include "deformable/solid/solid_format.hpp"

#include "base/archive.hpp"

namespace weft::deformable::solid {
namespace {

struct SolidsLayout {
  using Length = u32;
  static constexpr bool copies_structs = false;

  static void fields(auto& io, vec3f& v) { io(v.x, v.y, v.z); }
  static void fields(auto& io, packed_vec3f& v) { io(v.x, v.y, v.z); }
  static void fields(auto& io, std::array<u32, 3>& v) { io(v[0], v[1], v[2]); }
  static void fields(auto& io, std::array<u32, 4>& v) { io(v[0], v[1], v[2], v[3]); }
  static void fields(auto& io, BodyPin& p) { io(p.anchor, p.body.index, p.body.serial, p.vertex); }
  static void fields(auto& io, Parameters& p) {
    io(p.density, p.stiffness, p.bend_stiffness, p.poisson_ratio, p.damping, p.friction, p.thickness, p.tear_strain,
       p.self_collision, p.wind, p.filter.groups, p.filter.mask, p.color);
  }
  static void fields(auto& io, Solid& s) {
    io(s.id.serial, s.kind, s.name, s.parameters, s.rest, s.triangles, s.tetrahedra, s.pins, s.positions, s.remainders,
       s.velocities, s.torn);
  }
  static void fields(auto& io, OwnedMemory& m) {
    io(m.owner, m.memory.normal, m.memory.offset, m.memory.key.x, m.memory.key.y);
  }
  static void fields(auto& io, SteadyLoad& l) { io(l.force.linear, l.force.angular, l.tension, l.serial); }
  static void fields(auto& io, SavedSolids& s) { io(s.solids, s.memories, s.loads); }
};

bool fits_together(const Solid& solid) {
  const std::size_t vertices = solid.rest.size();
  const auto is_vertex = [&](u32 index) { return index < vertices; };
  const auto has_vertices = [&](const auto& element) { return std::ranges::all_of(element, is_vertex); };
  std::vector<bool> is_pinned(vertices);
  for (const BodyPin& pin : solid.pins) {
    if (!is_vertex(pin.vertex) || is_pinned[pin.vertex]) return false;
    is_pinned[pin.vertex] = true;
  }
  return (solid.kind == Kind::cloth ? solid.tetrahedra.empty() : solid.kind == Kind::soft_body && solid.torn.empty()) &&
         solid.positions.size() == vertices && solid.remainders.size() == vertices &&
         solid.velocities.size() == vertices && solid.last_paths.size() == vertices &&
         std::ranges::all_of(solid.triangles, has_vertices) && std::ranges::all_of(solid.tetrahedra, has_vertices) &&
         std::ranges::all_of(solid.torn, [&](u32 index) { return index < solid.triangles.size(); });
}

bool is_sound_load(const SteadyLoad& load) {
  return all(isfinite(load.force.linear) & isfinite(load.force.angular)) && std::isfinite(load.tension);
}

}  // namespace

void refuse_altered_solids(const std::string& place) {
  refuse_input(place, "it has been altered: its cloths and soft bodies do not fit together");
}

std::string encode_solids(SavedSolids saved) {
  weft::detail::ByteArchive<SolidsLayout> archive;
  archive(saved);
  for (Solid& solid : saved.solids) archive(solid.last_paths);
  return std::move(archive.saved);
}

SavedSolids decode_solids(std::string_view bytes, u32 version, const std::string& place) {
  weft::detail::ByteArchive<SolidsLayout> archive(bytes, [&] { refuse_altered_solids(place); });
  SavedSolids saved;
  archive(saved);
  for (Solid& solid : saved.solids) {
    solid.last_paths.resize(solid.rest.size());
    if (version >= 2) archive(solid.last_paths);
  }
  if (!archive.rest().empty() || !std::ranges::all_of(saved.solids, fits_together) ||
      !std::ranges::all_of(saved.loads, is_sound_load) ||
      std::ranges::adjacent_find(saved.solids, std::greater_equal(), &Solid::id) != saved.solids.end())
    refuse_altered_solids(place);
  try {
    for (Solid& solid : saved.solids) solid.elements = make_elements(solid);
  } catch (const InputError&) {
    refuse_altered_solids(place);
  }
  return saved;
}

}  // namespace weft::deformable::solid
