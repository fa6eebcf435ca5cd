#include "rigid/world/overload_log.hpp"

namespace weft::rigid {

void OverloadLog::add(const StepReport& report, const Registry& registry, u64 step) {
  const auto body_id = [&](u32 index) {
    return index == none ? BodyId() : BodyId{index, registry.bodies[index].serial};
  };
  const auto keep_worse = [&](std::optional<Overload>& worst, const OverloadRecord& record) {
    if (record.severity <= (worst ? worst->severity : 0)) return;
    const JointId joint =
        record.joint == none ? JointId() : JointId{record.joint, registry.joints[record.joint].serial};
    worst = {step,         body_id(record.body_a), body_id(record.body_b), joint, record.distance,
             record.angle, record.severity};
  };
  keep_worse(worst_contact_, report.worst_contact);
  keep_worse(worst_joint_, report.worst_joint);
  if (report.worst_contact.severity > 0 || report.worst_joint.severity > 0) ++steps_;
}

}  // namespace weft::rigid
