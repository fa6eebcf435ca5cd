#include "scenes/motion/overload_warnings.hpp"

#include <numbers>

#include "files/units.hpp"

namespace weft::formats {

void warn_of_overloads(const MotionFile& file, const rigid::Statistics& statistics, RunLog& log) {
  const MotionScene& scene = file.scene;
  const auto when = [&](const rigid::Overload& overload) {
    return quantity_text(static_cast<double>(overload.step + 1) / scene.rate, "s");
  };
  const std::string advice = fmt::format(
      "Something gave way in {} of the {} steps. Look for a body that is crushed or wedged, for joints that cannot all "
      "hold, or for a load that needs a greater world.max_refinement",
      statistics.overloaded_steps, scene.steps);
  if (const auto& contact = statistics.worst_contact) {
    log.warn(file.body_places.of(contact->a.index),
             fmt::format("the contact of {} and {} gave way by {} at {}. {}",
                         in_quotes(scene.bodies[contact->a.index].name), in_quotes(scene.bodies[contact->b.index].name),
                         quantity_text(contact->distance, "m"), when(*contact), advice));
  }
  if (const auto& joint = statistics.worst_joint) {
    log.warn(file.joint_places.of(joint->joint.index),
             fmt::format("the joint {} gave way by {} and {:.1f}° at {}. {}",
                         in_quotes(scene.joints[joint->joint.index].name), quantity_text(joint->distance, "m"),
                         joint->angle * 180 / std::numbers::pi, when(*joint), advice));
  }
}

}  // namespace weft::formats
