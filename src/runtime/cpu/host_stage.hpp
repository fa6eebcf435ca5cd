#pragma once

#include "runtime/command_list.hpp"
#include "runtime/cpu/raster/stage_runner.hpp"

namespace weft::detail {

/// Runs a vertex or a fragment function's own C++. Several threads of the device may use it at once.
class HostStage : public StageRunner {
 public:
  /// With `needs_own_stack`, each invocation runs on a fiber.
  HostStage(const LoadedKernel& kernel, std::span<const HostBinding> bindings, bool needs_own_stack)
      : kernel_(kernel), bindings_(bindings), uses_fibers_(needs_own_stack || kernel.takes_derivatives) {}

  void run(std::span<ir::StageInvocation> together) override;

 private:
  void invoke(ir::StageInvocation& invocation) const;

  const LoadedKernel& kernel_;
  std::span<const HostBinding> bindings_;
  bool uses_fibers_;
};

}  // namespace weft::detail
