#include <numbers>

#include "base/input_checker.hpp"
#include "rigid/characters/characters.hpp"
#include "rigid/up_axis.hpp"

namespace weft::rigid {
namespace {

f32 capsule_volume(f32 radius, f32 height) {
  return std::numbers::pi_v<f32> * radius * radius * (height - 2 * radius / 3);
}

}  // namespace

BodyDef body_of(const CharacterDef& def, vec3f gravity) { return prepare_character(def, gravity).body; }

PreparedCharacter prepare_character(const CharacterDef& def, vec3f gravity) {
  constexpr f32 usual_mass = 80;
  constexpr f32 degree = std::numbers::pi_v<f32> / 180;
  const CharacterDef usual;
  const InputChecker checker("character", def.name);
  const f32 radius = checker.within("its radius", def.radius, 1e-3F, 1e3F);
  const f32 height = checker.within("its height", def.height, 0, 1e4F);
  if (height < 1.9999F * radius)
    checker.refuse("its height is {}, and must be at least twice its radius of {}, as it is the whole height", height,
                   radius);
  const f32 step_height = checker.within("its step height", def.step_height.value_or(height / 6), 0);
  if (step_height >= height)
    checker.refuse("its step height is {}, and must be less than its height of {}", step_height, height);
  if (!(def.max_slope >= 0 && def.max_slope <= 85.001F * degree))
    checker.refuse("its steepest slope is {:.4g} degrees, and must be from 0 to 85", def.max_slope / degree);
  const f32 mass = checker.within(
      "its mass",
      def.mass.value_or(usual_mass * capsule_volume(radius, height) / capsule_volume(usual.radius, usual.height)),
      1e-9F);

  const f32 straight = height - 2 * radius;
  const Collider collider{
      .shape = straight > 1e-3F * radius ? Shape(Capsule{radius, straight}) : Shape(Sphere{radius}),
      .pose = {{0, height / 2, 0}},
      .material = {.friction = 0, .friction_rule = Combine::minimum, .restitution_rule = Combine::minimum},
      .filter = def.filter,
      .color = def.color};
  return {{.name = def.name,
           .colliders = {collider},
           .position = checker.finite("its position", def.position),
           .rotation = rotation_between({0, 1, 0}, up_against(gravity)),
           .mass = mass,
           .inertia = vec3f(std::numeric_limits<f32>::infinity()),
           .reports_contacts = def.reports_contacts,
           .tag = def.tag},
          {.radius = radius,
           .height = height,
           .step_height = step_height,
           .slope_cosine = cos(def.max_slope),
           .strength = checker.within("its strength", def.strength.value_or(mass * earth_gravity), 0)},
          {.velocity = checker.finite("its velocity", def.velocity)}};
}

}  // namespace weft::rigid
