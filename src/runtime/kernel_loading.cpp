#include "runtime/kernel_loading.hpp"

#include "base/fail.hpp"
#include "ir/messages.hpp"
#include "ir/text/text.hpp"
#include "ir/walk.hpp"
#include "runtime/owned_kernel.hpp"

namespace weft::detail {
namespace {

u64 local_bytes_of(ir::Module& module) {
  u64 bytes = 0;
  for (const ir::FunctionRef& function : ir::called_functions(module)) {
    bytes += function->result->size;
    for (const ir::VariableRef& parameter : function->parameters) bytes += parameter->type->size;
  }
  for (const ir::Block* body : ir::bodies(module)) {
    ir::visit_stmts(*body, [&](const ir::Stmt& stmt) {
      if (stmt.kind == ir::StmtKind::declare) bytes += stmt.variable->type->size;
    });
  }
  return bytes;
}

void check_definitions(const KernelInfo& info) {
  for (const Definition* definition : info.definitions) {
    if (definition->other_header == nullptr) continue;
    if (std::string_view(definition->header) == definition->other_header) {
      fail(
          "{} was compiled twice from {}, with different results, and a program can hold only one: give both the same "
          "macro definitions, or make it a template",
          definition->name, definition->header);
    }
    fail(
        "{} has one meaning in {} and another in {}, and a program can hold only one: rename one, or put each in a "
        "namespace of its own",
        definition->name, definition->header, definition->other_header);
  }
}

}  // namespace

std::shared_ptr<const LoadedKernel> load_kernel(const KernelInfo& info, const DeviceTraits& device, u32 first_message) {
  check_definitions(info);
  const auto kernel = std::make_shared<LoadedKernel>(
      LoadedKernel{&info, info.owner != nullptr ? info.owner->shared_from_this() : nullptr, ir::from_text(info.ir)});
  ir::Module& module = kernel->module;
  std::vector<ir::Message> messages = module.messages;
  if (device.most_iterations != 0) messages.push_back(ir::loop_limit_failure());
  kernel->messages = std::make_shared<KernelMessages>(
      KernelMessages{module.entry.name, first_message, std::move(messages), module.stage});
  kernel->takes_derivatives = ir::takes_derivatives(module);
  kernel->local_bytes = local_bytes_of(module);
  for (const ir::VariableRef& binding : module.bindings) {
    kernel->uses_quads.push_back(ir::any_expr(module.entry.body, [&](const ir::Expr& expr) {
      return (expr.op == ir::Op::load4 || expr.op == ir::Op::store4) && expr.args[0]->variable == binding;
    }));
  }
  return kernel;
}

}  // namespace weft::detail
