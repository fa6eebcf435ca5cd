#include "weftc/output/header.hpp"

#include <clang/AST/Mangle.h>
#include <llvm/Support/xxhash.h>

#include "ir/text/text.hpp"
#include "ir/walk.hpp"
#include "weftc/output/wide_form.hpp"
#include "weftc/types.hpp"

namespace weft::compiler {
namespace {

/// The kernel's IR without what may differ between two headers that have the same kernel: its object's name, and the
/// paths by which they reach its source.
std::string meaning_of(ir::Module module) {
  module.entry.name = "kernel";
  module.locations.clear();
  for (ir::Message& message : module.messages) {
    if (message.is_failure) message.text.clear();
  }
  for (ir::Block* body : ir::bodies(module)) {
    ir::rewrite_stmts(*body, [](ir::Stmt& stmt, ir::Block& out) {
      stmt.location = 0;
      out.push_back(std::move(stmt));
    });
  }
  return ir::to_text(module);
}

/// Writes the generated header. It names each type through a kernel's object, with `decltype`, so that it never has to
/// spell a type's own name.
class HeaderWriter {
 public:
  HeaderWriter(clang::ASTContext& context, std::string source, bool always_widens)
      : context_(context),
        mangler_(context.createMangleContext()),
        source_(std::move(source)),
        always_widens_(always_widens) {}

  std::string text;
  bool has_wide_kernels = false;

  void add_kernel(const Kernel& kernel) {
    const std::string type = fmt::format("std::remove_cv_t<decltype({})>", kernel.expression);
    const clang::FunctionDecl& function = kernel_function(kernel.type);
    std::vector<std::string> definitions{fmt::format("&definition_of<{}>", type)};
    add_layout(function.getParamDecl(0)->getType().getNonReferenceType(), type + "::Layout", definitions);
    const ir::Module module = ir::from_text(kernel.ir);
    const std::optional<std::string> wide =
        kernel.asserts ? std::nullopt : wide_form(ir::from_text(kernel.ir), always_widens_);
    has_wide_kernels = has_wide_kernels || wide;
    const bool computes = kernel.stage == ir::Stage::compute;
    const std::string run =
        !computes ? "nullptr"
        : wide    ? fmt::format("&run_wide_on_host<{}>", type)
                  : fmt::format("&run_on_host<{}, {}{}>", type, ir::cooperates(module), kernel.asserts ? ", true" : "");
    const std::string run_stage = computes
                                      ? ""
                                      : fmt::format(", nullptr, &run_{}_on_host<{}>",
                                                    ir::stage_words.at(static_cast<std::size_t>(kernel.stage)), type);
    const std::string run_lanes =
        wide ? fmt::format(
                   "  template <class L>\n  static void run_lanes([[maybe_unused]] const L& lanes) {{\n{}  }}\n", *wide)
             : "";
    add_once(
        "KERNEL", kernel.type,
        fmt::format(R"(template <>
struct Compiled<{0}> {{
  static constexpr const Definition* definitions[]{{{3}}};
  static constexpr KernelInfo info{{R"weft_ir(
{1})weft_ir", {2}, {4:#x}U, definitions{6}}};
{5}}};
)",
                    type, kernel.ir, run, fmt::join(definitions, ",\n      "), llvm::xxh3_64bits(kernel.ir), run_lanes,
                    run_stage) +
            definition(kernel.type, type, fmt::format("the kernel function '{}'", function.getQualifiedNameAsString()),
                       meaning_of(module)));
  }

 private:
  std::string mangled(QualType type) const {
    std::string name;
    llvm::raw_string_ostream stream(name);
    mangler_->mangleCanonicalTypeName(type.getUnqualifiedType(), stream);
    return name;
  }

  /// The line that tells the program what this header means by a type. See `Definition` in compiled.hpp.
  std::string definition(QualType type, const std::string& spelled, const std::string& name,
                         const std::string& meaning) const {
    return fmt::format(
        "[[maybe_unused]] static const bool weft_defined_{:016x} =\n    definition_of<{}>.add(R\"weft({})weft\", "
        "R\"weft({})weft\", {:#x}U);\n",
        llvm::xxh3_64bits(mangled(type)), spelled, name, source_, llvm::xxh3_64bits(meaning));
  }

  /// Several generated headers may hold the same specialisation.
  void add_once(std::string_view kind, QualType type, const std::string& code) {
    const std::string guard = fmt::format("WEFT_{}_{:016X}", kind, llvm::xxh3_64bits(mangled(type)));
    if (guards_.insert(guard).second) text += fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n\n", guard, code);
  }

  /// Pins the layout that the WGSL was made for, in case the user's compiler has another.
  std::string layout_checks(QualType type, const std::string& spelled, int& aliases) {
    if (const QualType element = array_element(type); !element.isNull()) {
      return layout_checks(
          element, type->isArrayType() ? fmt::format("std::remove_extent_t<{}>", spelled) : spelled + "::value_type",
          aliases);
    }
    const std::string alias = fmt::format("WeftType{}", aliases++);
    std::string checks = fmt::format("  using {0} = {1};\n  static_assert(sizeof({0}) == {2}, WEFT_LAYOUT_DIFFERS);\n",
                                     alias, spelled, context_.getTypeSizeInChars(type).getQuantity());
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record == nullptr || !weft_name(type).empty()) return checks;
    for (const clang::FieldDecl* field : record->fields()) {
      if (field->getAccess() != clang::AS_public || field->getName().empty()) continue;
      const std::string name = field->getNameAsString();
      checks += fmt::format("  static_assert(offsetof({}, {}) == {}, WEFT_LAYOUT_DIFFERS);\n", alias, name,
                            context_.getFieldOffset(field) / 8);
      if (!field->getType()->isScalarType())
        checks += layout_checks(field->getType(), fmt::format("decltype({}::{})", alias, name), aliases);
    }
    return checks;
  }

  void add_layout(QualType type, const std::string& spelled, std::vector<std::string>& definitions) {
    definitions.push_back(fmt::format("&definition_of<{}>", spelled));
    std::string meaning;
    std::string members;
    std::string collected;
    std::string checks;
    std::vector<std::string> bound;
    int aliases = 0;
    for (const clang::FieldDecl* field : type->getAsCXXRecordDecl()->fields()) {
      const std::string name = field->getNameAsString();
      const std::string member_type = fmt::format("std::remove_cv_t<decltype(WeftLayout::{})>", name);
      members += fmt::format("  Arguments<{}> {};\n", member_type, name);
      meaning += fmt::format("{} {}\n", name, mangled(field->getType()));
      collected += fmt::format("    this->{}.weft_collect(weft_list);\n", name);
      bound.push_back(fmt::format("Arguments<{}>::weft_bind(weft_next)", member_type));
      const std::string_view kind = weft_name(field->getType());
      if (kind == "Uniform" || kind == "Storage" || kind == "MutStorage" || kind == "PerVertex" ||
          kind == "PerInstance") {
        checks +=
            layout_checks(template_argument(field->getType(), 0).getAsType(), member_type + "::value_type", aliases);
      } else if (kind != "Constant" && kind != "SampledTexture" && kind != "StorageTexture" && kind != "SamplerUnit") {
        add_layout(field->getType(), fmt::format("std::remove_cv_t<decltype({}::{})>", spelled, name), definitions);
      }
    }
    add_once("LAYOUT", type,
             fmt::format(R"(template <>
struct Arguments<{0}> {{
  using WeftLayout = {0};
{1}
  void weft_collect([[maybe_unused]] ArgumentList& weft_list) const {{
{2}  }}
  static WeftLayout weft_bind([[maybe_unused]] const HostBinding*& weft_next) {{
    return {{{3}}};
  }}

{4}}};
)",
                         spelled, members, collected, fmt::join(bound, ",\n            "), checks) +
                 definition(type, spelled,
                            fmt::format("the layout '{}'", type->getAsCXXRecordDecl()->getQualifiedNameAsString()),
                            meaning + checks));
  }

  clang::ASTContext& context_;
  std::unique_ptr<clang::MangleContext> mangler_;
  std::string source_;
  bool always_widens_;
  std::set<std::string> guards_;
};

}  // namespace

std::string generated_header(clang::ASTContext& context, const std::filesystem::path& source,
                             std::span<const Kernel> kernels, bool always_widens) {
  const std::string path = std::filesystem::absolute(source).lexically_normal().generic_string();
  HeaderWriter writer(context, path, always_widens);
  for (const Kernel& kernel : kernels) writer.add_kernel(kernel);
  return fmt::format(R"(// Generated by weftc from {}. Do not edit.
#pragma once

#include <cstddef>
#include <weft/detail/{}_launch.hpp>

#include "{}"

// NOLINTBEGIN
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif

namespace weft::detail {{

{}}}  // namespace weft::detail

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
// NOLINTEND
)",
                     source.filename().string(), writer.has_wide_kernels ? "wide" : "host", path, writer.text);
}

}  // namespace weft::compiler
