#include "runtime/kernel_limits.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "ir/texture.hpp"
#include "ir/walk.hpp"

namespace weft::detail {
namespace {

/// Past about 80 levels of nested branches and early exits, lavapipe gives wrong results with no error.
constexpr u64 most_software_nesting = 76;

/// NVIDIA's cards give an invocation at most this much local memory.
constexpr u64 most_shader_local_bytes = 512 << 10;

/// lavapipe turns each index into a local array into branches. It compiles one of 4 KiB in 19 s, and the time grows
/// with about the cube of the size.
constexpr u64 most_software_array_bytes = 8 << 10;

/// The size of the largest local array that the kernel indexes with something other than a constant.
u64 indexed_local_bytes(const ir::Module& module) {
  u64 bytes = 0;
  const auto note = [&](const ir::Expr& expr) {
    if (expr.op != ir::Op::index || expr.args[1]->is_constant()) return;
    const ir::Variable* variable = ir::root(*expr.args[0]);
    if (variable != nullptr && variable->is_local()) bytes = std::max<u64>(bytes, expr.args[0]->type->size);
  };
  ir::visit_exprs(module.entry.body, note);
  for (const ir::FunctionRef& function : ir::called_functions(module)) ir::visit_exprs(function->body, note);
  return bytes;
}

}  // namespace

void check_kernel_limits(const LoadedKernel& kernel, const ir::Shader& shader, const DeviceInfo& device) {
  const ir::Module& module = kernel.module;
  const std::string& name = module.entry.name;
  const auto at_most = [&](u64 needed, u64 limit, std::string_view what) {
    if (needed > limit)
      fail("kernel '{}' needs {} {}, and the device ({}) allows {}", name, needed, what, device.adapter, limit);
  };
  const auto has = [&](bool needed, bool present, std::string_view feature) {
    if (needed && !present)
      fail("kernel '{}' needs the feature '{}', which the device ({}) lacks", name, feature, device.adapter);
  };
  if (shader.first_double && !device.has_f64) {
    fail("kernel '{}' needs the feature 'f64', which the device ({}) lacks\n{}", name, device.adapter,
         ir::first_double_note(*shader.first_double));
  }
  has(shader.uses_f16, device.has_f16, "f16");
  has(shader.uses_subgroups, device.has_subgroups, "subgroups");

  if (device.kind == DeviceKind::software)
    at_most(shader.nesting, most_software_nesting, "levels of nested branches and early exits");

  if (device.traits.runs_in_background)
    at_most(kernel.local_bytes, most_shader_local_bytes, "bytes of local variables for each invocation");
  if (device.kind == DeviceKind::software)
    at_most(indexed_local_bytes(module), most_software_array_bytes, "bytes in one local array");

  const Limits& limits = device.limits;
  for (std::size_t axis = 0; axis < 3; ++axis)
    at_most(module.workgroup_size[axis], limits.workgroup_size[axis],
            fmt::format("invocations on a workgroup's {} axis", "xyz"[axis]));
  at_most(module.invocations(), limits.workgroup_invocations, "invocations in a workgroup");
  at_most(shader.workgroup_bytes, limits.workgroup_memory_bytes, "bytes of workgroup memory");
  // Every device keeps to these defaults of WebGPU, which few adapters exceed by much.
  const auto handles = [&](ir::Space space, ir::TypeKind kind) {
    return static_cast<u64>(std::ranges::count_if(module.bindings, [&](const ir::VariableRef& binding) {
      return binding->space == space && binding->type->kind == kind;
    }));
  };
  at_most(handles(ir::Space::handle, ir::TypeKind::texture), 16, "textures to read");
  at_most(handles(ir::Space::handle, ir::TypeKind::sampler), 16, "samplers");
  at_most(handles(ir::Space::mut_texture, ir::TypeKind::texture), 4, "textures to write");

  u64 uniforms = 0;
  u64 storage = 0;
  for (const ir::Resource& resource : shader.resources) {
    if (resource.handle != nullptr ||
        (resource.role == ir::Role::member && ir::is_part_of_texture(module, resource.member)))
      continue;
    if (resource.space != ir::Space::uniform) {
      ++storage;
      continue;
    }
    ++uniforms;
    if (resource.role == ir::Role::member)
      at_most(module.bindings[resource.member]->type->size, limits.uniform_bytes,
              fmt::format("bytes for the uniform '{}'", resource.name));
  }
  at_most(uniforms, limits.uniform_bindings, "uniform bindings (Weft's own included)");
  // A log that only watches lavapipe's loop limit does not count. Otherwise it would take one of the few bindings of a
  // device that is opened with WebGPU's default limits.
  const bool has_spare_log =
      module.messages.empty() && std::ranges::count(shader.resources, ir::Role::log, &ir::Resource::role) != 0;
  at_most(storage - u64{has_spare_log}, limits.storage_bindings,
          "storage bindings (counts on the device, the log of print and the locks of 64-bit atomics included)");
}

}  // namespace weft::detail
