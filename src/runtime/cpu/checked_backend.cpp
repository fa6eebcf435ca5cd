#include "ir/checked/checked.hpp"
#include "ir/optimize.hpp"
#include "ir/text/text.hpp"
#include "runtime/cpu/cpu_backend.hpp"

namespace weft::detail {
namespace {

struct CheckedPipeline : Pipeline {
  explicit CheckedPipeline(const ir::Module& module) : evaluator(module) {}
  ir::CheckedKernel evaluator;
};

class CheckedRunner : public StageRunner {
 public:
  CheckedRunner(const ir::CheckedKernel& kernel, std::span<const ir::CheckedBinding> bindings,
                ir::CheckedOptions options)
      : stage_(kernel, bindings, std::move(options)) {}

  void run(std::span<ir::StageInvocation> together) override { stage_.run(together); }

 private:
  ir::CheckedStage stage_;
};

std::vector<ir::CheckedBinding> checked_bindings(const DispatchCommand& call, std::span<const HostBinding> bindings) {
  std::vector<ir::CheckedBinding> checked;
  for (const HostBinding& binding : bindings) {
    const BoundArgument& argument = call.argument(checked.size());
    const std::string_view label = argument.texture          ? label_of(*argument.texture)
                                   : argument.binding.memory ? argument.binding.memory->label
                                                             : std::string_view();
    checked.push_back({static_cast<std::byte*>(binding.data), binding.size, label});
  }
  return checked;
}

class CheckedBackend : public CpuBackend {
 public:
  explicit CheckedBackend(const DeviceOptions& options)
      : CpuBackend(DeviceKind::checked, options), next_seed_(options.seed) {
    info.adapter = "Weft's checking interpreter";
  }

  std::shared_ptr<Pipeline> make_pipeline(const LoadedKernel& kernel, const ir::Target& target) override {
    ir::Module module = ir::from_text(kernel.info->ir);
    ir::fold_constants(module, target);
    return std::make_shared<CheckedPipeline>(module);
  }

 private:
  void run(const DispatchCommand& dispatch, std::span<const HostBinding> bindings, vec3u groups) override {
    const auto& pipeline = static_cast<const CheckedPipeline&>(*dispatch.pipeline);
    pipeline.evaluator.run(checked_bindings(dispatch, bindings), {groups.x, groups.y, groups.z},
                           {subgroup_size, info.has_subgroups, next_seed_++, print});
  }

  std::unique_ptr<StageRunner> make_runner(const DispatchCommand& stage,
                                           std::span<const HostBinding> bindings) override {
    return std::make_unique<CheckedRunner>(static_cast<const CheckedPipeline&>(*stage.pipeline).evaluator,
                                           checked_bindings(stage, bindings), ir::CheckedOptions{.print = print});
  }

  u64 next_seed_;
};

}  // namespace

std::unique_ptr<Backend> open_checked(const DeviceOptions& options) {
  return std::make_unique<CheckedBackend>(options);
}

}  // namespace weft::detail
