// The input is the part of a world's snapshot that holds its cloths, soft bodies and fluids.
#include <weft/deformable.hpp>

#include "fuzz/targets.hpp"

namespace weft::fuzz {
namespace {

constexpr const char* deformable_part = "weft::deformable";

/// Returns the body that the solids are pinned to.
rigid::BodyId add_ground_and_crate(rigid::World& world) {
  world.add(rigid::BodyDef{.motion = rigid::Motion::fixed, .colliders = {{rigid::Plane{}}}});
  return world.add(rigid::BodyDef{.colliders = {{rigid::Box{vec3f(1)}}}, .position = {0, 0.5F, 0}});
}

/// The step is so short that the stiffest solid takes few substeps.
rigid::World world_for_deformables() { return rigid::World(host(), {.time_step = 1e-4F, .substeps = 1}); }

void read_deformables(std::string_view given) {
  rigid::World writer = world_for_deformables();
  add_ground_and_crate(writer);
  writer.add_snapshot_part(deformable_part,
                           {[&] { return sealed_again(given); }, [](auto, const auto&) { return [] {}; }});
  rigid::World world = world_for_deformables();
  deformable::System system(world);
  world.restore(writer.snapshot());
  allow_blowing_up([&] {
    world.step();
    for (const deformable::Id id : system.ids()) system.read(id);
    world.snapshot();
  });
}

std::vector<std::string> deformable_parts() {
  using namespace deformable;
  std::vector<std::string> parts;
  for (const Kind kind : {Kind::cloth, Kind::soft_body, Kind::fluid}) {
    rigid::World world = world_for_deformables();
    const std::vector<Pin> pins{{vec3f(-1), {0, 2, 0}, add_ground_and_crate(world)}};
    System system(world);
    const rigid::Box box{vec3f(0.2F)};
    if (kind == Kind::cloth)
      system.add(
          ClothDef{.mesh = cloth_grid({0.4F, 0.4F}, {3, 3}), .position = {0, 1, 0}, .tear_strain = 1, .pins = pins});
    if (kind == Kind::soft_body)
      system.add(SoftBodyDef{.shape = box, .cell = 0.2F, .position = {0, 1.1F, 0}, .pins = pins});
    if (kind == Kind::fluid) system.add(FluidDef{.shape = box, .position = {0, 1.1F, 0}, .spacing = 0.1F});
    world.step();
    rigid::World reader = world_for_deformables();
    const auto open = [&](std::string_view bytes, const auto& /*handle_of*/) {
      parts.emplace_back(bytes);
      return [] {};
    };
    reader.add_snapshot_part(deformable_part, {[] { return std::string(); }, open});
    reader.restore(world.snapshot());
  }
  return parts;
}

}  // namespace

Target deformable_target() { return {"deformable_snapshot", read_deformables, deformable_parts}; }

}  // namespace weft::fuzz
