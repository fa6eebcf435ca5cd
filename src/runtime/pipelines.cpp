#include "runtime/pipelines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "ir/fail.hpp"
#include "ir/lower.hpp"
#include "ir/messages.hpp"
#include "ir/text/text.hpp"
#include "ir/walk.hpp"

namespace weft::detail {
namespace {

void check_fits(const ir::Module& module, const ir::Shader& shader, const DeviceInfo& device) {
  const std::string& name = module.entry.name;
  const auto at_most = [&](u64 needed, u64 limit, std::string_view what) {
    if (needed > limit)
      fail("kernel '{}' needs {} {}, and the device ({}) allows {}", name, needed, what, device.adapter, limit);
  };
  const auto has = [&](bool needed, bool present, std::string_view feature) {
    if (needed && !present)
      fail("kernel '{}' needs the feature '{}', which the device ({}) lacks", name, feature, device.adapter);
  };
  has(shader.uses_f16, device.has_f16, "f16");
  has(shader.uses_subgroups, device.has_subgroups, "subgroups");

  // Past 80 levels, lavapipe gives wrong results with no error.
  if (device.kind == DeviceKind::software) at_most(shader.nesting, 76, "levels of nested branches and early exits");

  const Limits& limits = device.limits;
  for (std::size_t axis = 0; axis < 3; ++axis)
    at_most(module.workgroup_size[axis], limits.workgroup_size[axis],
            fmt::format("invocations on a workgroup's {} axis", "xyz"[axis]));
  at_most(module.invocations(), limits.workgroup_invocations, "invocations in a workgroup");
  at_most(shader.workgroup_bytes, limits.workgroup_memory_bytes, "bytes of workgroup memory");
  u64 uniforms = 0;
  for (const ir::Resource& resource : shader.resources) {
    if (resource.space != ir::Space::uniform) continue;
    ++uniforms;
    if (resource.role == ir::Role::member)
      at_most(module.bindings[resource.member]->type->size, limits.uniform_bytes,
              fmt::format("bytes for the uniform '{}'", resource.name));
  }
  at_most(uniforms, limits.uniform_bindings, "uniform bindings (Weft's own included)");
  at_most(shader.resources.size() - uniforms, limits.storage_bindings,
          "storage bindings (counts on the device and the log of print included)");
}

void dump_if_asked(const ir::Shader& shader) {
  const char* folder = std::getenv("WEFT_DUMP_WGSL");
  if (folder == nullptr || *folder == '\0') return;
  const auto path =
      std::filesystem::path(folder) /
      fmt::format("{}-{:08x}.wgsl", shader.entry, static_cast<u32>(std::hash<std::string>()(shader.wgsl)));
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  if (!(std::ofstream(path) << shader.wgsl << std::flush))
    fail("cannot write {}, as WEFT_DUMP_WGSL asks", path.string());
}

}  // namespace

const LoadedKernel& Pipelines::load(const KernelInfo& info) {
  if (const auto found = kernels_.find(&info); found != kernels_.end()) return found->second.kernel;
  LoadedKernel& kernel =
      kernels_.emplace(&info, Entry{{&info, ir::from_text(info.ir), static_cast<u32>(messages_.size())}})
          .first->second.kernel;
  for (const ir::Message& message : kernel.module.messages) messages_.emplace_back(&kernel, &message);
  for (const ir::VariableRef& binding : kernel.module.bindings) {
    kernel.uses_quads.push_back(ir::any_expr(kernel.module.entry.body, [&](const ir::Expr& expr) {
      return (expr.op == ir::Op::load4 || expr.op == ir::Op::store4) && expr.args[0]->variable == binding;
    }));
  }
  return kernel;
}

ir::Target Pipelines::base_target(const LoadedKernel& kernel) const {
  return {.subgroups = backend_.info.has_subgroups,
          .subgroup_size = backend_.info.subgroup_size,
          .subgroup_barrier = backend_.has_subgroup_barrier,
          .first_message = kernel.first_message,
          .bindings = std::vector<ir::BindingShape>(kernel.module.bindings.size())};
}

/// `host` and `checked` run no WGSL, but what the shader needs is what they hold against their limits.
const std::shared_ptr<Pipeline>& Pipelines::get(const LoadedKernel& kernel, const ir::Target& target) {
  auto& pipelines = kernels_.at(kernel.info).pipelines;
  if (const auto found = pipelines.find(target); found != pipelines.end()) return found->second;
  ir::Shader shader = ir::lower(ir::from_text(kernel.info->ir), target);
  check_fits(kernel.module, shader, backend_.info);
  dump_if_asked(shader);
  std::shared_ptr<Pipeline> pipeline = backend_.make_pipeline(kernel, target, shader);
  pipeline->kernel = &kernel;
  pipeline->resources = std::move(shader.resources);
  pipeline->folded_grid = target.folded_grid;
  return pipelines.emplace(target, std::move(pipeline)).first->second;
}

void Pipelines::deliver(std::span<const u32> log) const {
  if (log.empty()) return;
  namespace word = ir::log_word;
  for (std::span<const u32> rest = log.subspan(word::records); !rest.empty() && rest[0] != 0;) {
    const ir::Message& message = *messages_.at(rest[0] - 1).second;
    backend_.print(ir::format_line(message, rest.data() + 1));
    rest = rest.subspan(1 + ir::value_words(message));
  }
  if (log[word::dropped] != 0)
    backend_.print(
        fmt::format("weft: {} more lines did not fit in the log; wait or read more often", log[word::dropped]));
  if (log[word::failure] == 0) return;
  const auto [kernel, message] = messages_.at(log[word::failure] - 1);
  throw Error(ir::assertion_report(message->text, kernel->module.entry.name,
                                   {log[word::failure_id], log[word::failure_id + 1], log[word::failure_id + 2]}));
}

}  // namespace weft::detail
