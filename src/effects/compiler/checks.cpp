#include "base/input_checker.hpp"
#include "base/overloaded.hpp"
#include "effects/compiler/particle_layout.hpp"
#include "effects/schedule.hpp"

namespace weft::effects {
namespace {

void check_constant(const InputChecker& checker, std::string_view what, const Varying& value, f32 least, f32 most) {
  if (!value.formula()) checker.within(what, static_cast<f32>(value), least, most);
}

template <class Timed>
void check_cycles(const InputChecker& checker, const Timed& spawner) {
  check_constant(checker, "a spawner's start", spawner.start, 0, largest_value);
  check_constant(checker, "a spawner's 'every'", spawner.every, static_cast<f32>(shortest_cycle), infinity);
  checker.within("a spawner's number of cycles", static_cast<f32>(spawner.cycles), 1, infinity);
  checker.pose("a spawner's pose", spawner.pose);
}

void check_spawners(const InputChecker& checker, const ParticleLayout& layout) {
  for (const Spawner& spawner : layout.effect.spawn) {
    std::visit(Overloaded{[&](const Rate& rate) {
                            check_constant(checker, "its rate", rate.per_second, 0, highest_rate);
                            check_constant(checker, "its rate's duration", rate.duration, 0, infinity);
                            check_cycles(checker, rate);
                            if (!has_expression(spawner) && rate.duration > rate.every)
                              checker.refuse("a rate that repeats needs a duration no longer than 'every'");
                          },
                          [&](const Burst& burst) {
                            check_constant(checker, "its burst", burst.count, 0, largest_burst);
                            check_cycles(checker, burst);
                          },
                          [&](const OverDistance& spaced) {
                            check_constant(checker, "its births for each metre", spaced.per_meter, 0, highest_rate);
                            checker.pose("a spawner's pose", spaced.pose);
                          },
                          [&](const OnContact& contact) { checker.within("its least speed", contact.min_speed, 0); },
                          [](const OneOf<OnDeath, OnCollision, Trail> auto& /*has_only_expressions*/) {}},
               spawner);
  }
  const bool follows_contacts = layout.trigger_as<OnContact>() != nullptr;
  const bool follows_parent = layout.trigger() != nullptr && !follows_contacts;
  if (layout.trigger() != nullptr && layout.effect.spawn.size() > 1)
    checker.refuse("it spawns from a parent or from contacts, and so can have no other spawner");
  if (follows_parent && layout.parent == nullptr) checker.refuse("it spawns from a parent, and has none");
  if (!follows_parent && layout.parent != nullptr)
    checker.refuse("it has a parent, and so must spawn at its death, at its collisions or along its trail");
  if (follows_contacts && layout.space == Space::local)
    checker.refuse("it spawns from contacts, and so cannot be in local space");
  if (layout.parent == nullptr) return;
  if (layout.effect.space == Space::local && layout.space != Space::local)
    checker.refuse("it is in local space, and its parent is not");
  if (layout.effect.prewarm != 0)
    checker.refuse("a child is prewarmed with its parent, and has no prewarming of its own");
  if (layout.effect.visible_radius != infinity)
    checker.refuse("a child pauses with its parent, and has no visible radius");
  if (layout.trigger_as<OnCollision>() != nullptr && !collides(layout.parent->effect))
    checker.refuse("it spawns at its parent's collisions, and that has no update that collides");
}

void check_look(const InputChecker& checker, const Look& look) {
  if (look.blend < Look::Blend::additive || look.blend > Look::Blend::opaque) checker.refuse("its blend is unknown");
  if (look.opacity < Look::Opacity::automatic || look.opacity > Look::Opacity::blue)
    checker.refuse("its channel for the opacity is unknown");
  checker.within("its cutoff", look.cutoff, 0, 1);
  checker.within("its light", look.light, 0, 1e6F);
  if (!look.mesh.triangles.empty() && (look.is_ribbon || !look.texture.pixels.empty()))
    checker.refuse("it is drawn as a mesh, and so can be no ribbon and can have no texture");
  checker.within("its softness", look.softness, 0, 1);
  checker.within("its shading", look.shading, 0, 1);
  const Texture& texture = look.texture;
  if (texture.pixels.size() != size_t{texture.width} * texture.height || max(texture.width, texture.height) > 4096)
    checker.refuse("its texture of {} x {} has {} pixels; a side has 4096 at most", texture.width, texture.height,
                   texture.pixels.size());
  if (texture.frames.x == 0 || texture.frames.y == 0 || texture.width % texture.frames.x != 0 ||
      texture.height % texture.frames.y != 0)
    checker.refuse("its texture of {} x {} does not divide into {} x {} frames", texture.width, texture.height,
                   texture.frames.x, texture.frames.y);
}

void check_map(const InputChecker& checker, const Map& map) {
  constexpr double most_cells = 1 << 26;
  if (!is_name(map.name)) checker.refuse("the name of its map '{}' must be of ASCII letters, digits and _", map.name);
  const double cells = static_cast<double>(map.size.x) * map.size.y * map.size.z;
  if (cells == 0 || cells > most_cells || cells != static_cast<double>(map.values.size()))
    checker.refuse("its map '{}' of {} x {} x {} has {} values; it may have 1 to {}", map.name, map.size.x, map.size.y,
                   map.size.z, map.values.size(), most_cells);
  if (!all(less_than(checker.finite("a corner of a map", map.low), checker.finite("a corner of a map", map.high))))
    checker.refuse("the box of its map '{}' has no volume", map.name);
  const auto wrong = std::ranges::find_if(map.values, [](vec4f value) { return !all(isfinite(value)); });
  if (const auto at = static_cast<u32>(wrong - map.values.begin()); wrong != map.values.end())
    checker.refuse("its map '{}' is not finite at ({}, {}, {})", map.name, at % map.size.x,
                   at / map.size.x % map.size.y, at / map.size.x / map.size.y);
}

void check_mesh(const InputChecker& checker, const Mesh& mesh) {
  bool has_area = false;
  for (const auto& triangle : mesh.triangles) {
    std::array<vec3f, 3> corners;
    for (size_t i = 0; i < 3; ++i) {
      if (triangle[i] >= mesh.vertices.size())
        checker.refuse("a triangle of its mesh names vertex {}, and there are {}", triangle[i], mesh.vertices.size());
      const auto [x, y, z] = mesh.vertices[triangle[i]];
      corners[i] = checker.finite("a vertex of its mesh", vec3f(x, y, z));
    }
    has_area = has_area || cross(corners[1] - corners[0], corners[2] - corners[0]) != vec3f();
  }
  if (!has_area) checker.refuse("its mesh has no area");
}

}  // namespace

void check_numbers(const ParticleLayout& layout) {
  const Effect& effect = layout.effect;
  const InputChecker checker("effect", effect.name);
  try {
    if (effect.name.empty()) checker.refuse("it needs a name");
    checker.within("its capacity", static_cast<f32>(effect.capacity), 1, 5e8F);
    checker.within("its prewarming", static_cast<f32>(effect.prewarm), 0, 600);
    if (effect.space != Space::world && effect.space != Space::local) checker.refuse("its space is unknown");
    if (effect.emit.shape < Emitter::Shape::point || effect.emit.shape > Emitter::Shape::mesh)
      checker.refuse("its emitter has an unknown shape");
    check_spawners(checker, layout);
    check_look(checker, effect.look);
    if (!effect.look.mesh.triangles.empty()) check_mesh(checker, effect.look.mesh);
    checker.within("its visible radius", effect.visible_radius, 0, infinity);
    for (const Map& map : effect.maps) check_map(checker, map);
    if (effect.emit.shape == Emitter::Shape::mesh) check_mesh(checker, effect.emit.mesh);
  } catch (const InputError& error) {
    layout.refuse("{}", error.problem());
  }
}

}  // namespace weft::effects
