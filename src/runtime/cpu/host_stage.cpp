#include "runtime/cpu/host_stage.hpp"

#include <csetjmp>
#include <cstring>
#include <weft/detail/host_launch.hpp>

#include "base/fail.hpp"
#include "ir/messages.hpp"

namespace weft::detail {
namespace {

struct RunningStage {
  const LoadedKernel& kernel;
  ir::StageInvocation& invocation;
  HostStageCall call;
  std::jmp_buf after_discard;
};

/// It is null unless this thread is in a vertex or a fragment function.
thread_local RunningStage* running_stage = nullptr;

RunningStage& own_stage() {
  if (running_stage == nullptr) fail("a function that needs a vertex or a fragment was called outside a draw");
  return *running_stage;
}

/// A `discard` leaves by `longjmp`. That skips nothing, because these functions have no destructors.
void call_until_discard(void* context) {
  RunningStage& stage = *static_cast<RunningStage*>(context);
  if (setjmp(stage.after_discard) == 0) stage.kernel.info->run_stage(stage.call);
}

}  // namespace

void HostStage::invoke(ir::StageInvocation& invocation) const {
  const ir::Module& module = kernel_.module;
  std::array<std::byte, HostStageCall::most_bytes> varyings;
  std::array<std::byte, HostStageCall::most_bytes> result;
  for (std::size_t port = 0; port < module.inputs.size(); ++port) {
    const std::vector<u32>& offsets = module.inputs[port].offsets;
    for (u32 i = 0; i < offsets.size(); ++i) std::memcpy(&varyings[offsets[i]], &invocation.inputs[port][i], 4);
  }
  RunningStage stage{
      kernel_,
      invocation,
      {bindings_.data(), invocation.vertex_index, invocation.instance_index, std::bit_cast<vec4f>(invocation.inputs[0]),
       invocation.is_front_facing, varyings.data(), result.data()},
      {}};
  running_stage = &stage;
  try {
    host_run_asserting(call_until_discard, &stage);
  } catch (const AssertionFailure& failure) {
    running_stage = nullptr;
    if (invocation.is_helper) return;
    throw Error(ir::assertion_report(failure.what(), module.entry.name, ir::stage_place(module.stage, invocation)));
  } catch (...) {
    running_stage = nullptr;
    throw;
  }
  running_stage = nullptr;
  for (std::size_t port = 0; port < module.outputs.size() && !invocation.is_helper; ++port) {
    const std::vector<u32>& offsets = module.outputs[port].offsets;
    for (u32 i = 0; i < offsets.size(); ++i) std::memcpy(&invocation.outputs[port][i], &result[offsets[i]], 4);
  }
}

void HostStage::run(std::span<ir::StageInvocation> together) {
  if (!uses_fibers_) return invoke(together[0]);
  auto lane = [&](u32 i) { invoke(together[i]); };
  host_run_together(
      static_cast<u32>(together.size()), [](void* context, u32 i) { (*static_cast<decltype(lane)*>(context))(i); },
      &lane);
}

u32 host_vertex_index() { return own_stage().invocation.vertex_index; }
u32 host_instance_index() { return own_stage().invocation.instance_index; }
bool host_is_helper() { return running_stage != nullptr && running_stage->invocation.is_helper; }

bool host_is_in_fragment_function() {
  return running_stage != nullptr && running_stage->kernel.module.stage == ir::Stage::fragment;
}

f32 host_derivative(f32 value, u32 axis) {
  RunningStage& own = own_stage();
  const LaneBytes lanes = host_subgroup_exchange(&value, sizeof(value));
  running_stage = &own;
  std::array<f32, 4> values{};
  std::memcpy(values.data(), lanes.bytes, sizeof(values));
  const u32 across = 1U << axis;
  return values[lanes.own_lane | across] - values[lanes.own_lane & ~across];
}

void host_discard() {
  RunningStage& own = own_stage();
  own.invocation.is_helper = true;
  if (!own.kernel.takes_derivatives) std::longjmp(own.after_discard, 1);
}

}  // namespace weft::detail
