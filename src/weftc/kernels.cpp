#include "weftc/kernels.hpp"

#include <llvm/ADT/StringExtras.h>

#include "ir/optimize.hpp"
#include "ir/pass_manager.hpp"
#include "ir/passes/passes.hpp"
#include "ir/text/text.hpp"
#include "ir/walk.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

void add_kernels_in(QualType type, const std::string& expression, const std::string& name, std::vector<Kernel>& found) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (weft_name(type) == "Compute")
    return found.push_back({type.getCanonicalType().getUnqualifiedType(), expression, name});
  if (record == nullptr || !record->hasDefinition()) return;
  for (const clang::CXXBaseSpecifier& base : record->bases()) add_kernels_in(base.getType(), expression, name, found);
  for (const clang::FieldDecl* field : record->fields()) {
    if (field->getAccess() != clang::AS_public || field->getName().empty()) continue;
    add_kernels_in(field->getType(), expression + '.' + field->getNameAsString(), name + '_' + field->getNameAsString(),
                   found);
  }
}

/// `scatter<32, float>` gives `scatter_32_float`.
std::string as_identifier(std::string_view spelling) {
  std::string name;
  for (const char c : spelling) {
    if (llvm::isAlnum(c) || c == '_') {
      name += c;
    } else if (c == '-') {
      name += "minus_";
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  name.pop_back();
  return name;
}

void add_kernels_in(const clang::VarDecl& variable, const clang::ASTContext& context, std::vector<Kernel>& found) {
  if (!variable.getType().isConstQualified()) return;
  if (variable.getAccess() == clang::AS_private || variable.getAccess() == clang::AS_protected) return;
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.FullyQualifiedName = true;
  const auto spelled = [&](bool is_qualified) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    variable.getNameForDiagnostic(stream, policy, is_qualified);
    return text;
  };
  const bool is_instance = isa<clang::VarTemplateSpecializationDecl>(variable);
  const std::string name = is_instance ? as_identifier(spelled(false)) : variable.getNameAsString();
  policy.AlwaysIncludeTypeForTemplateArgument = true;
  const std::size_t before = found.size();
  add_kernels_in(variable.getType(), "::" + spelled(true), name, found);
  const clang::SourceManager& sources = context.getSourceManager();
  for (Kernel& kernel : std::span(found).subspan(before))
    kernel.header = sources.getFilename(sources.getExpansionLoc(variable.getLocation())).str();
}

/// Adds the kernels of a scope. With `of_templates` it takes only instances of variable templates, and without it only
/// other variables.
void add_kernels_of(const clang::DeclContext& scope, const clang::ASTContext& context, bool of_templates,
                    std::vector<Kernel>& found) {
  for (const clang::Decl* decl : scope.decls()) {
    if (context.getSourceManager().isInSystemHeader(decl->getLocation())) continue;
    const auto* family = dyn_cast<clang::VarTemplateDecl>(decl);
    if (of_templates && family != nullptr && family->isCanonicalDecl()) {
      for (const clang::VarDecl* instance : family->specializations()) add_kernels_in(*instance, context, found);
    }
    if (decl->isTemplated()) continue;
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::CXXRecordDecl>(decl))
      add_kernels_of(*cast<clang::DeclContext>(decl), context, of_templates, found);
    const auto* variable = dyn_cast<clang::VarDecl>(decl);
    if (!of_templates && variable != nullptr && !isa<clang::VarTemplateSpecializationDecl>(variable))
      add_kernels_in(*variable, context, found);
  }
}

/// This runs before constants are substituted, so that the kernel is sound for every value that they may have.
void check_uniformity(const ir::Module& module) {
  const std::optional<ir::Divergence> found = ir::find_divergence(module);
  if (!found) return;
  const std::string_view call = ir::info(found->op).name;
  const std::string_view peers = ir::is_subgroup_call(found->op) ? "subgroup" : "workgroup";
  const std::vector<ir::Location> chain = ir::call_chain(module, found->call);
  if (found->cause == 0) {
    throw Refusal(refusal_text(chain,
                               fmt::format("the lane or place given to {} is not uniform across the {}", call, peers),
                               "compute it from uniform values, or use subgroup_shuffle"));
  }
  const std::string problem =
      fmt::format("{} is in non-uniform control flow: part of the {} may not reach it", call, peers);
  const std::string cause = ir::describe(ir::call_chain(module, found->cause), "note", "invocations may part here");
  throw Refusal(
      refusal_text(
          chain, problem,
          "guard the work and not the barrier or subgroup call, or share the condition with workgroup_uniform_load") +
      '\n' + cause.substr(0, cause.find('\n')));
}

/// Tint allows 127 levels, and counts a branch and its block as one each.
void check_nesting(ir::Module& module) {
  constexpr u32 deepest = 60;
  for (const ir::Block* body : ir::bodies(module)) {
    for (const ir::Stmt& stmt : *body) {
      if (ir::nesting_depth({stmt}) <= deepest) continue;
      throw Refusal(
          refusal_text(ir::call_chain(module, stmt.location),
                       fmt::format("statements nest more than {} deep here, each 'else if' included", deepest),
                       "use a switch or a table"));
    }
  }
}

/// A loop over a `Constant` or the subgroup's size unrolls later. One over run-time data never will.
void check_unrolling(ir::Module module) {
  ir::Target sample{.subgroup_size = 32};
  for (const ir::VariableRef& binding : module.bindings)
    sample.bindings.push_back({.constant = binding->type == ir::bool_type() ? 1U : 2U});
  ir::optimize(module, sample);
  for (const ir::Block* body : ir::bodies(module)) {
    ir::visit_stmts(*body, [&](const ir::Stmt& stmt) {
      if (!stmt.unroll) return;
      throw Refusal(refusal_text(ir::call_chain(module, stmt.location),
                                 "this loop cannot be unrolled: it has no known count of at most 1024 rounds",
                                 "count from a constant to a constant or a Constant<T>, or remove WEFT_UNROLL"));
    });
  }
}

}  // namespace

const clang::FunctionDecl& kernel_function(QualType type) {
  return *cast<clang::FunctionDecl>(template_argument(type, 0).getAsDecl());
}

std::vector<Kernel> find_kernels(const clang::ASTContext& context) {
  std::vector<Kernel> found;
  add_kernels_of(*context.getTranslationUnitDecl(), context, false, found);
  std::vector<Kernel> instances;
  add_kernels_of(*context.getTranslationUnitDecl(), context, true, instances);
  for (Kernel& instance : instances) {
    // An instance that the header has given a name of its own goes by that name.
    if (std::ranges::count(found, instance.type, &Kernel::type) == 0) found.push_back(std::move(instance));
  }
  return found;
}

std::string compile(clang::ASTContext& context, const Kernel& kernel) {
  ir::Module module;
  module.entry.name = kernel.name;
  for (unsigned axis = 0; axis < 3; ++axis)
    module.workgroup_size[axis] =
        static_cast<u32>(template_argument(kernel.type, axis + 1).getAsIntegral().getZExtValue());
  Lowering(context, module).kernel(kernel_function(kernel.type));
  ir::PassManager(module).run(WEFT_PASS(ir::simplify));

  std::string text = ir::to_text(module);
  ir::Module structured = ir::from_text(text);
  ir::PassManager(structured).run(WEFT_PASS(ir::lower_exits), {ir::Invariant::exits_lowered});
  check_nesting(structured);
  check_uniformity(structured);
  check_unrolling(ir::from_text(text));
  return text;
}

}  // namespace weft::compiler
