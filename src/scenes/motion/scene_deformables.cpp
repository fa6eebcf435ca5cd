#include "scenes/motion/scene_deformables.hpp"

#include <numbers>

namespace weft::formats {
namespace {

/// A shape that is refused has none. That is reported when it is added, with its name.
double volume_to_fill(const rigid::Shape& shape) {
  try {
    return shape.mass_properties().mass;
  } catch (const InputError&) {
    return 0;
  }
}

/// So is a count that is past its limit, or that bad values have made no number.
double unless_refused(double count, double most) { return count >= 0 && count <= most ? count : 0; }

}  // namespace

std::vector<deformable::Id> add_deformables(deformable::System& system, const MotionScene& scene,
                                            std::span<const rigid::BodyId> bodies,
                                            std::span<const std::string> places) {
  std::vector<deformable::Id> ids;
  const auto add = [&](auto definition) {
    if constexpr (requires { definition.pins; }) {
      for (deformable::Pin& pin : definition.pins) {
        if (pin.body && pin.body.index >= bodies.size())
          refuse_input("the scene", "a pin is on a body, so add_to needs the handles of the scene's bodies");
        if (pin.body) pin.body = bodies[pin.body.index];
      }
    }
    const auto work = [&] { return system.add(definition); };
    ids.push_back(places.empty() ? work() : at_place(places[ids.size()], work));
  };
  try {
    std::ranges::for_each(scene.cloths, add);
    std::ranges::for_each(scene.soft_bodies, add);
    std::ranges::for_each(scene.fluids, add);
  } catch (const InputError&) {
    for (const deformable::Id id : ids) system.remove(id);
    throw;
  }
  return ids;
}

std::vector<deformable::Id> add_to(deformable::System& system, const MotionScene& scene,
                                   std::span<const rigid::BodyId> bodies) {
  return add_deformables(system, scene, bodies, {});
}

DeformableCounts::DeformableCounts(const MotionScene& scene) {
  for (const deformable::ClothDef& cloth : scene.cloths)
    cloth_vertices += static_cast<double>(cloth.mesh.vertices.size());
  for (const deformable::SoftBodyDef& body : scene.soft_bodies) {
    constexpr double by_default = 3000;
    const double in_a_cell = std::holds_alternative<rigid::Box>(body.shape.form()) ? 5 : 12;
    const double count = body.cell ? in_a_cell * volume_to_fill(body.shape) / std::pow(*body.cell, 3) : by_default;
    tetrahedra += unless_refused(count, deformable::max_tetrahedra);
  }
  const double duration = static_cast<double>(scene.steps) / scene.rate;
  for (const deformable::FluidDef& fluid : scene.fluids) {
    double volume = fluid.shape ? volume_to_fill(*fluid.shape) : 0;
    // Where there is a drain, the fluid is taken to reach it within a second.
    for (const deformable::Emitter& emitter : fluid.emitters) {
      const double end =
          std::min<double>(emitter.stop.value_or(1e30F), fluid.drains.empty() ? duration : emitter.start + 1);
      volume += std::numbers::pi * emitter.radius * emitter.radius * length(emitter.velocity) *
                std::max(end - emitter.start, 0.0);
    }
    particles += unless_refused(volume / std::pow(fluid.spacing, 3), deformable::max_points);
  }
}

double DeformableCounts::device_bytes() const { return 4300 * cloth_vertices + 700 * tetrahedra + 800 * particles; }

std::string DeformableCounts::text(const MotionScene& scene) const {
  std::vector<std::string> parts;
  const auto add = [&](size_t count, std::string_view one, std::string_view several, std::string_view contents) {
    if (count != 0) parts.push_back(fmt::format("{} {}{}", count, count == 1 ? one : several, contents));
  };
  add(scene.cloths.size(), "cloth", "cloths", fmt::format(" of {:.0f} vertices", cloth_vertices));
  add(scene.soft_bodies.size(), "soft body", "soft bodies", "");
  add(scene.fluids.size(), "fluid", "fluids", fmt::format(" of about {:.0f} particles", particles));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace weft::formats
