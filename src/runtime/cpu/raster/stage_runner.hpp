#pragma once

#include <span>

#include "ir/stage.hpp"

namespace weft::detail {

/// A vertex or a fragment function with its bindings, as `host` or `checked` runs it.
class StageRunner {
 public:
  virtual ~StageRunner() = default;

  /// Runs one invocation, or the four of a quad if the function takes derivatives. A quad has its pixels in rows.
  virtual void run(std::span<ir::StageInvocation> together) = 0;
};

}  // namespace weft::detail
