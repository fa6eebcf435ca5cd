#include "weftc/kernels.hpp"

#include <llvm/ADT/StringExtras.h>

#include "ir/pass_manager.hpp"
#include "ir/passes/passes.hpp"
#include "ir/text/text.hpp"
#include "weftc/checks.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

void add_kernels_in(QualType type, const std::string& expression, const std::string& name, std::vector<Kernel>& found) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const std::string_view kind = weft_name(type);
  if (kind == "Compute" || kind == "VertexStage" || kind == "FragmentStage") {
    using enum ir::Stage;
    return found.push_back({.type = type.getCanonicalType().getUnqualifiedType(),
                            .expression = expression,
                            .name = name,
                            .stage = kind == "Compute"       ? compute
                                     : kind == "VertexStage" ? vertex
                                                             : fragment});
  }
  if (record == nullptr || !record->hasDefinition()) return;
  const std::size_t before = found.size();
  for (const clang::CXXBaseSpecifier& base : record->bases()) add_kernels_in(base.getType(), expression, name, found);
  for (const clang::FieldDecl* field : record->fields()) {
    if (field->getAccess() != clang::AS_public || field->getName().empty()) continue;
    add_kernels_in(field->getType(), expression + '.' + field->getNameAsString(), name + '_' + field->getNameAsString(),
                   found);
  }
  if (kind == "Operator" || kind == "Predicate" || kind == "Comparator") {
    for (Kernel& kernel : std::span(found).subspan(before))
      kernel.part_of = {type.getCanonicalType(), expression, name};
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

}  // namespace

const clang::FunctionDecl& kernel_function(QualType type) {
  return *cast<clang::FunctionDecl>(template_argument(type, 0).getAsDecl());
}

std::vector<Kernel> find_kernels(const clang::ASTContext& context) {
  std::vector<Kernel> found;
  add_kernels_of(*context.getTranslationUnitDecl(), context, false, found);
  std::vector<Kernel> instances;
  add_kernels_of(*context.getTranslationUnitDecl(), context, true, instances);
  for (auto first = instances.begin(); first != instances.end();) {
    const auto end = first + (first->stage == ir::Stage::compute ? 1 : 2);
    // An instance that the header has given a name of its own goes by that name.
    if (std::ranges::search(found, std::span(first, end), {}, &Kernel::type, &Kernel::type).empty())
      found.insert(found.end(), first, end);
    first = end;
  }
  return found;
}

void compile(clang::ASTContext& context, Kernel& kernel, Diagnostics& diagnostics) {
  ir::Module module;
  module.entry.name = kernel.name;
  module.stage = kernel.stage;
  for (unsigned axis = 0; axis < 3 && kernel.stage == ir::Stage::compute; ++axis)
    module.workgroup_size[axis] =
        static_cast<u32>(template_argument(kernel.type, axis + 1).getAsIntegral().getZExtValue());
  Lowering lowering(context, module, diagnostics);
  try {
    lowering.kernel(kernel_function(kernel.type));
  } catch (const Refusal&) {
    return;
  }
  ir::PassManager(module).run(WEFT_PASS(ir::simplify));
  check_kernel(module, lowering.exit_advice(), diagnostics);
  kernel.ir = ir::to_text(module);
  kernel.asserts = lowering.asserts();
}

}  // namespace weft::compiler
