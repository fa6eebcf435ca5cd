// A helper invocation runs with values that its author never meant it to have: an index from beyond its triangle's
// edge, or a divisor that a `discard` was to guard. A GPU survives that, and native code may not. So `host` tries a
// quad that has helpers in the interpreter of `checked` first, and takes its results from there if a helper goes wrong.
#pragma once

#include <mutex>
#include <optional>

#include "ir/checked/checked.hpp"
#include "runtime/command_list.hpp"

namespace weft::detail {

using Quad = std::array<ir::StageInvocation, 4>;

/// Returns whether the function has an index or an integer divisor that is not a constant, or a path that is undefined.
bool may_crash(const ir::Module& module);

class QuadInterpreter {
 public:
  QuadInterpreter(const ir::CheckedKernel& kernel, std::span<const HostBinding> bindings);

  /// Returns nothing if an invocation that is no helper has a fault. It prints nothing, and any thread may call it.
  std::optional<Quad> run(Quad quad);

 private:
  std::vector<ir::CheckedBinding> bindings_;
  ir::CheckedStage stage_;
  std::mutex mutex_;
};

}  // namespace weft::detail
