#pragma once

#include "runtime/cpu/quad_interpreter.hpp"
#include "runtime/cpu/raster/stage_runner.hpp"

namespace weft::detail {

class RunningQuad;

/// What a function with derivatives needs for its helpers.
struct HelperPlan {
  ir::CheckedKernel interpreted;
  bool may_crash = false;
};

/// Runs a vertex or a fragment function's own C++. Several threads of the device may use it at once.
class HostStage : public StageRunner {
 public:
  /// With `needs_own_stack`, each invocation runs on a fiber. A function has `helpers` if it takes derivatives.
  HostStage(const LoadedKernel& kernel, std::span<const HostBinding> bindings, bool needs_own_stack,
            const std::optional<HelperPlan>& helpers);

  void run(std::span<ir::StageInvocation> together) override;

 private:
  /// `quad` is null for a function with no derivatives.
  void invoke(ir::StageInvocation& invocation, RunningQuad* quad) const;

  const LoadedKernel& kernel_;
  std::span<const HostBinding> bindings_;
  bool uses_fibers_;
  bool may_crash_;
  std::optional<QuadInterpreter> interpreter_;
};

}  // namespace weft::detail
