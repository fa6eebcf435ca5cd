#include "runtime/cpu/host_stage.hpp"

#include <csetjmp>
#include <cstring>
#include <weft/detail/host_launch.hpp>

#include "base/fail.hpp"
#include "ir/messages.hpp"

namespace weft::detail {

/// Decides whether a quad's helpers run in native code. If they do not, the others still do, for a debugger and for
/// `print`, but with derivatives of 0, and the interpreter's results replace theirs.
class RunningQuad {
 public:
  RunningQuad(QuadInterpreter& interpreter, std::span<const ir::StageInvocation> quad, bool may_crash)
      : interpreter_(interpreter), is_decided_(!may_crash) {
    std::ranges::copy(quad, start_.begin());
    for (ir::StageInvocation& each : start_) each.would_crash = false;
  }

  bool may_run_helpers() {
    if (!std::exchange(is_decided_, true)) {
      results_ = interpreter_.run(start_);
      if (results_ && std::ranges::none_of(*results_, &ir::StageInvocation::would_crash)) results_.reset();
    }
    return !has_lost_helpers();
  }

  /// A helper has failed an assertion, and so gives its neighbours no more values.
  void lose_helper() {
    if (!results_) results_ = interpreter_.run(start_);
    is_decided_ = has_lost_one_ = true;
  }

  bool has_lost_helpers() const { return results_ || has_lost_one_; }
  const std::optional<Quad>& results() const { return results_; }

 private:
  QuadInterpreter& interpreter_;
  Quad start_;
  bool is_decided_;
  bool has_lost_one_ = false;
  std::optional<Quad> results_;
};

namespace {

struct RunningStage {
  const LoadedKernel& kernel;
  ir::StageInvocation& invocation;
  RunningQuad* quad;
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

HostStage::HostStage(const LoadedKernel& kernel, std::span<const HostBinding> bindings, bool needs_own_stack,
                     const std::optional<HelperPlan>& helpers)
    : kernel_(kernel),
      bindings_(bindings),
      uses_fibers_(needs_own_stack || helpers),
      may_crash_(helpers && helpers->may_crash) {
  if (helpers) interpreter_.emplace(helpers->interpreted, bindings);
}

void HostStage::invoke(ir::StageInvocation& invocation, RunningQuad* quad) const {
  if (invocation.is_helper && !quad->may_run_helpers()) return;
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
      quad,
      {bindings_.data(), invocation.vertex_index, invocation.instance_index, std::bit_cast<vec4f>(invocation.inputs[0]),
       invocation.is_front_facing, varyings.data(), result.data()},
      {}};
  running_stage = &stage;
  try {
    host_run_asserting(call_until_discard, &stage);
  } catch (const AssertionFailure& failure) {
    running_stage = nullptr;
    if (invocation.is_helper) return quad->lose_helper();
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
  if (!uses_fibers_) return invoke(together[0], nullptr);
  std::optional<RunningQuad> quad;
  if (interpreter_) quad.emplace(*interpreter_, together, may_crash_);
  auto lane = [&](u32 i) { invoke(together[i], quad ? &*quad : nullptr); };
  host_run_together(
      static_cast<u32>(together.size()), [](void* context, u32 i) { (*static_cast<decltype(lane)*>(context))(i); },
      &lane);
  if (quad && quad->results()) std::ranges::copy(*quad->results(), together.begin());
}

u32 host_vertex_index() { return own_stage().invocation.vertex_index; }
u32 host_instance_index() { return own_stage().invocation.instance_index; }
bool host_is_helper() { return running_stage != nullptr && running_stage->invocation.is_helper; }

bool host_is_in_fragment_function() {
  return running_stage != nullptr && running_stage->kernel.module.stage == ir::Stage::fragment;
}

f32 host_derivative(f32 value, u32 axis) {
  RunningStage& own = own_stage();
  if (own.quad == nullptr) return 0;  // weftc has found that nothing uses it.
  const auto has_lost_helpers = [&] {
    if (own.quad->has_lost_helpers() && own.invocation.is_helper) std::longjmp(own.after_discard, 1);
    return own.quad->has_lost_helpers();
  };
  if (has_lost_helpers()) return 0;
  const LaneBytes lanes = host_subgroup_exchange(&value, sizeof(value));
  running_stage = &own;
  if (has_lost_helpers()) return 0;
  std::array<f32, 4> values{};
  std::memcpy(values.data(), lanes.bytes, sizeof(values));
  const u32 across = 1U << axis;
  return values[lanes.own_lane | across] - values[lanes.own_lane & ~across];
}

void host_discard() {
  RunningStage& own = own_stage();
  own.invocation.is_helper = true;
  if (own.quad == nullptr || !own.quad->may_run_helpers()) std::longjmp(own.after_discard, 1);
}

}  // namespace weft::detail
