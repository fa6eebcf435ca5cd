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
    std::vector<ir::CheckedBinding> checked;
    for (const HostBinding& binding : bindings) {
      const Allocation* memory = dispatch.argument(checked.size()).binding.memory.get();
      checked.push_back({static_cast<std::byte*>(binding.data), binding.size,
                         memory != nullptr ? memory->label : std::string_view()});
    }
    const auto& pipeline = static_cast<const CheckedPipeline&>(*dispatch.pipeline);
    pipeline.evaluator.run(checked, {groups.x, groups.y, groups.z},
                           {subgroup_size, info.has_subgroups, next_seed_++, print});
  }

  u64 next_seed_;
};

}  // namespace

std::unique_ptr<Backend> open_checked(const DeviceOptions& options) {
  return std::make_unique<CheckedBackend>(options);
}

}  // namespace weft::detail
