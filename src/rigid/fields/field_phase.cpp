#include "rigid/fields/field_phase.hpp"

#include "base/input_checker.hpp"
#include "fields/buoyancy_kernels.weft.hpp"
#include "fields/load_kernels.weft.hpp"

namespace weft::rigid {

void check_buoyancy(const Buoyancy& fluid) {
  const InputChecker checker("buoyancy");
  checker.finite("its level", fluid.level);
  if (fluid.normal) checker.direction("its normal", *fluid.normal);
  checker.within("its density", fluid.density, 0);
  checker.finite("its flow", fluid.flow);
  checker.within("its drag", fluid.drag, 0);
  checker.within("its viscosity", fluid.viscosity, 0);
  checker.within("its wave damping", fluid.wave_damping, 0);
}

template <class Kernel>
void FieldPhase::record_loading(const Kernel& kernel) const {
  if (!buffers_) return;
  const View<Body>& bodies = in_.views.bodies;
  commands_.dispatch_over(
      kernel, {in_.params, in_.work.counts, buffers_->is_held, buffers_->loads, buffers_->unloaded, bodies}, bodies);
}

FieldPhase::FieldPhase(const Step& step, const StepInputs& in, const std::map<CallbackId, FieldEntry>& fields,
                       std::span<const BuoyancyEntry> fluids)
    : commands_(step.commands), in_(in) {
  const View<Body>& bodies = in.views.bodies;
  if ((fields.empty() && fluids.empty()) || bodies.empty()) return;
  buffers_ = {commands_.scratch<FieldLoad>(bodies.size()), commands_.scratch<UnloadedBody>(bodies.size()),
              commands_.scratch<u32>(bodies.size())};
  commands_.dispatch_over(begin_loads, {in.params, bodies, in.views.colliders, buffers_->loads, buffers_->is_held},
                          bodies);
  commands_.dispatch_over(hold_by_contacts, {step.contacts, buffers_->is_held}, step.contacts);
  commands_.dispatch_over(hold_by_joints, {in.joints.joints, buffers_->is_held}, in.joints.joints);
  for (const BuoyancyEntry& entry : fluids) record_buoyancy(entry.fluid);
  for (u32 index = 0; const auto& [id, field] : fields) {
    field.record(step, buffers_->loads);
    commands_.dispatch_over(check_fields, {index++, bodies, buffers_->loads, in.work.counters}, bodies);
  }
  record_loading(apply_loads);
}

void FieldPhase::record_waiting_loads() const { record_loading(apply_waiting_loads); }
void FieldPhase::record_unloading() const { record_loading(remove_loads); }

void FieldPhase::record_buoyancy(const Buoyancy& fluid) const {
  const auto& [bodies, colliders, pool] = in_.views;
  const vec3f gravity = in_.params.gravity;
  const vec3f normal = fluid.normal ? normalize(*fluid.normal) : normalize_or(-gravity, {0, 1, 0});
  const FluidParams params{.normal = normal,
                           .flow = fluid.flow,
                           .level = fluid.level,
                           .density = fluid.density,
                           .gravity = max(-dot(gravity, normal), 0.0F),
                           .drag = fluid.drag,
                           .viscosity = fluid.viscosity,
                           .wave_damping = fluid.wave_damping,
                           .seconds = in_.params.seconds,
                           .groups = fluid.groups};
  const Buffer<WetPart> parts = commands_.scratch<WetPart>(colliders.size());
  commands_.dispatch_over(immerse_colliders, {params, bodies, colliders, {pool}, buffers_->loads, parts}, colliders);
  commands_.dispatch_over(float_bodies, {params, bodies, colliders, parts, buffers_->loads}, bodies);
}

}  // namespace weft::rigid
