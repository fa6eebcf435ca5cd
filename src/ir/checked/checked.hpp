// The evaluator behind the `checked` device. It runs a kernel's IR before any pass that drops or lowers code.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "ir/module.hpp"

namespace weft::ir {

/// What is bound to a member of the layout.
struct CheckedBinding {
  std::byte* data = nullptr;
  u32 size = 1;            ///< The number of elements.
  std::string_view label;  ///< The label of the buffer.
};

struct CheckedOptions {
  u32 subgroup_size = 32;
  bool subgroups = true;
  std::uint64_t seed = 0;  ///< It decides the order in which workgroups and invocations run.
  std::function<void(std::string_view)> print;
};

class Interpreter;
struct Program;

class CheckedKernel {
 public:
  explicit CheckedKernel(Module module);

  /// Throws a `weft::Error` at the first fault.
  void run(std::span<const CheckedBinding> bindings, std::array<u32, 3> groups, const CheckedOptions& options) const;

 private:
  friend class CheckedStage;

  std::shared_ptr<const Program> program_;
};

/// A vertex or a fragment function with its bindings.
class CheckedStage {
 public:
  CheckedStage(const CheckedKernel& kernel, std::span<const CheckedBinding> bindings, CheckedOptions options);
  CheckedStage(const CheckedStage&) = delete;
  CheckedStage& operator=(const CheckedStage&) = delete;
  ~CheckedStage();

  /// Runs one invocation, or the four of a quad if the function takes derivatives. Throws at the first fault.
  void run(std::span<StageInvocation> together);

 private:
  std::shared_ptr<const Program> program_;
  CheckedOptions options_;
  std::unique_ptr<Interpreter> interpreter_;
  std::vector<Word> frames_;
};

}  // namespace weft::ir
