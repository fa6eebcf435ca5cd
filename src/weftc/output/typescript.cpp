#include "weftc/output/typescript.hpp"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

#include "base/fail.hpp"
#include "ir/text/text.hpp"
#include "ir/texture.hpp"
#include "weftc/output/files.hpp"
#include "weftc/output/standalone.hpp"

namespace weft::compiler {
namespace {

constexpr std::string_view typescript_runtime =
#include "typescript_runtime.weft.hpp"
    ;

/// The words that cannot name both a constant and a type in a module, and the name of the one import.
bool is_typescript_word(std::string_view word) {
  constexpr std::string_view words =
      " any arguments as await bigint boolean break case catch class const continue debugger default delete do else "
      "enum eval export extends false finally for function if implements import in Infinity instanceof interface let "
      "NaN never new null number object package private protected public return static string super switch symbol "
      "this throw true try typeof undefined unknown var void weft while with yield ";
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

/// Collects the members of an object literal. C++ allows a name twice, as in a struct and its base.
class ObjectLiteral {
 public:
  /// Returns the member's name.
  std::string add(const std::string& preferred, std::string_view value) {
    std::string name = preferred;
    for (int suffix = 2; !names_.insert(name).second; ++suffix) name = fmt::format("{}_{}", preferred, suffix);
    members_.push_back(fmt::format("{}: {}", Json(name).dump(), value));
    return name;
  }

  std::string text(std::string_view indent) const {
    if (members_.empty()) return "{}";
    return fmt::format("{{\n{0}  {1},\n{0}}}", indent, fmt::join(members_, fmt::format(",\n{}  ", indent)));
  }

 private:
  std::set<std::string> names_;
  std::vector<std::string> members_;
};

/// One that a double cannot hold is a `bigint`.
std::string integer_literal(const llvm::APSInt& value) {
  return llvm::toString(value, 10) + (std::abs(value.roundToDouble(value.isSigned())) < 0x1p53 ? "" : "n");
}

/// Returns the JavaScript for a `constexpr` number or enum, and nothing for any other variable.
std::optional<std::string> number_literal(const clang::VarDecl& variable) {
  const clang::APValue* value = variable.isConstexpr() ? variable.evaluateValue() : nullptr;
  if (value != nullptr && value->isInt()) {
    if (variable.getType()->isBooleanType()) return value->getInt().isZero() ? "false" : "true";
    return integer_literal(value->getInt());
  }
  if (value == nullptr || !value->isFloat()) return std::nullopt;
  llvm::APFloat wide = value->getFloat();
  bool is_rounded = false;
  wide.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &is_rounded);
  if (wide.isInfinity()) return wide.isNegative() ? "-Infinity" : "Infinity";
  return wide.isNaN() ? "NaN" : fmt::format("{}", wide.convertToDouble());
}

struct ExportedNumber {
  const clang::NamedDecl* decl;
  std::string literal;
};

void find_numbers(const clang::DeclContext& scope, const clang::SourceManager& sources,
                  std::vector<ExportedNumber>& found) {
  for (const clang::Decl* decl : scope.decls()) {
    if (!sources.isInMainFile(decl->getLocation()) || decl->isTemplated()) continue;
    if (const auto* inner = dyn_cast<clang::NamespaceDecl>(decl)) find_numbers(*inner, sources, found);
    if (const auto* choices = dyn_cast<clang::EnumDecl>(decl);
        choices != nullptr && choices->isThisDeclarationADefinition() && !choices->getName().empty()) {
      ObjectLiteral members;
      for (const clang::EnumConstantDecl* each : choices->enumerators())
        members.add(each->getNameAsString(), integer_literal(each->getInitVal()));
      found.push_back({choices, members.text("") + " as const"});
    }
    const auto* variable = dyn_cast<clang::VarDecl>(decl);
    if (variable == nullptr || isa<clang::VarTemplateSpecializationDecl>(variable) ||
        variable->getIdentifier() == nullptr)
      continue;
    if (const std::optional<std::string> literal = number_literal(*variable)) found.push_back({variable, *literal});
  }
}

/// `fluid::step` gives `fluid_step`.
std::string with_namespaces(std::string name) {
  for (std::size_t at = 0; (at = name.find("::")) != std::string::npos;) name.replace(at, 2, "_");
  return name;
}

/// The WGSL with subgroups comes first. The one without is left out if it is the same, or if the kernel needs them.
std::vector<Standalone> shaders_of(const Kernel& kernel) {
  const auto needs_subgroups = [](const Standalone& shader) {
    return std::ranges::count(shader.description["features"], "subgroups") != 0;
  };
  std::vector shaders{standalone_kernel(kernel.ir, {.for_naga = false})};
  // Even a shader with no subgroup call may have been told by has_subgroups() that there are subgroups.
  Standalone plain = standalone_kernel(kernel.ir, {.for_naga = false, .subgroups = false});
  if (plain.wgsl == shaders[0].wgsl || needs_subgroups(plain)) return shaders;
  if (!needs_subgroups(shaders[0])) shaders[0].description["features"].push_back("subgroups");
  shaders.push_back(std::move(plain));
  return shaders;
}

class ModuleWriter {
 public:
  std::string text() const {
    return "// Generated by weftc. Do not edit.\nimport * as weft from \"./weft_runtime.js\";\n\n" + numbers_ +
           structs_ + kernels_;
  }

  /// Adds the header's own `constexpr` numbers, and its enums as objects.
  void add_numbers(const clang::ASTContext& context) {
    std::vector<ExportedNumber> found;
    find_numbers(*context.getTranslationUnitDecl(), context.getSourceManager(), found);
    for (const ExportedNumber& number : found) {
      const bool is_shared = std::ranges::count(found, number.decl->getName(),
                                                [](const ExportedNumber& each) { return each.decl->getName(); }) > 1;
      const std::string name =
          is_shared ? with_namespaces(number.decl->getQualifiedNameAsString()) : number.decl->getNameAsString();
      numbers_ += fmt::format("export const {} = {};\n", names_.add(number.decl, name), number.literal);
    }
  }

  /// Kernels take their names before anything else does. A `Render` has that of its vertex stage, less the ending.
  void name_kernels(std::span<const Kernel> kernels) {
    for (const Kernel& kernel : kernels) {
      if (kernel.stage == ir::Stage::fragment) continue;
      const bool is_shared = std::ranges::count(kernels, kernel.name, &Kernel::name) > 1;
      std::string name = is_shared ? with_namespaces(kernel.expression) : kernel.name;
      if (kernel.stage == ir::Stage::vertex) name.resize(name.size() - std::string_view("_vertex").size());
      names_.add(&kernel, name);
    }
  }

  void add_kernel(const Kernel& kernel) {
    const std::vector<Standalone> shaders = shaders_of(kernel);
    std::string listed;
    for (const Standalone& shader : shaders) listed += fmt::format("    {},\n", shader_literal(shader));
    kernels_ += fmt::format(
        "\nexport const {0} = /* @__PURE__ */ new weft.Kernel({{\n  name: \"{0}\",\n  workgroupSize: [{1}],\n"
        "{2}  shaders: [\n{3}  ],\n}});\n",
        names_.of(&kernel), fmt::join(ir::from_text(kernel.ir).workgroup_size, ", "),
        layout_members(std::span(&kernel, 1), shaders), listed);
  }

  /// `stages` are those of one `Render`.
  void add_render(std::span<const Kernel> stages) {
    const std::vector shaders{shaders_of(stages[0]).back(), shaders_of(stages[1]).back()};
    kernels_ += fmt::format(
        "\nexport const {0} = /* @__PURE__ */ new weft.Render({{\n  name: \"{0}\",\n{1}  vertex: {2},\n  fragment: "
        "{3},\n}});\n",
        names_.of(stages.data()), layout_members(stages, shaders), shader_literal(shaders[0]),
        shader_literal(shaders[1]));
  }

 private:
  std::string binding_type(const ir::Variable& binding) {
    if (binding.is_handle()) return binding.type->kind == ir::TypeKind::sampler ? "weft.sampler" : "weft.textureView";
    return type_of(binding.is_buffer() ? binding.type->element : binding.type);
  }

  /// Returns `bindings` and `constants`. The two stages of a `Render` share those that have one name.
  std::string layout_members(std::span<const Kernel> stages, std::span<const Standalone> shaders) {
    ObjectLiteral bindings;
    ObjectLiteral constants;
    std::set<std::pair<std::string, std::string>> of_earlier_stage;
    for (const Kernel& kernel : stages) {
      const ir::Module module = ir::from_text(kernel.ir);
      const auto shared = of_earlier_stage;
      for (std::size_t i = 0; i < module.bindings.size(); ++i) {
        const ir::Variable& binding = *module.bindings[i];
        if (ir::is_part_of_texture(module, i)) continue;
        const auto member = *of_earlier_stage.emplace(binding.name, binding_type(binding)).first;
        if (shared.contains(member)) continue;
        if ((binding.space == ir::Space::constant ? constants : bindings).add(binding.name, member.second) !=
            binding.name)
          fail("kernel '{}' has two bindings that TypeScript would call '{}': rename one", kernel.name, binding.name);
      }
    }
    for (const char* added : {"locks", "log"}) {
      if (std::ranges::any_of(shaders, [&](const Standalone& each) { return each.description.contains(added); }))
        bindings.add(fmt::format("weft_{}", added), "weft.u32");
    }
    return fmt::format("  bindings: {},\n  constants: {},\n", bindings.text("  "), constants.text("  "));
  }

  static std::string shader_literal(const Standalone& shader) {
    return fmt::format("{{\n      ...({} as const),\n      code: `{}`,\n    }}", shader_facts(shader), shader.wgsl);
  }

  /// Returns the members of the runtime's `Shader`, but for its code.
  static std::string shader_facts(const Standalone& shader) {
    const Json& described = shader.description;
    Json facts{{"entryPoint", described["entryPoint"]},
               {"features", described["features"]},
               {"workgroupMemoryBytes", described.value("workgroupMemoryBytes", 0)},
               {"slots", Json::array()},
               {"overrides", Json::object()}};
    if (described.contains("subgroupSizes")) facts["subgroupSizes"] = described["subgroupSizes"];
    for (const Json& each : described["bindings"]) {
      Json slot = each;
      slot.erase("group");
      if (slot.erase("type") != 0)
        slot.update({{"buffer", {{"type", each["buffer"]}}}, {"isArray", !each["type"].contains("size")}});
      facts["slots"].push_back(slot);
    }
    for (const std::string added : {"locks", "log"}) {
      if (!described.contains(added)) continue;
      facts["slots"].push_back({{"name", "weft_" + added},
                                {"binding", described[added]["binding"]},
                                {"buffer", {{"type", "storage"}}},
                                {"isArray", true}});
    }
    if (described.contains("log")) facts["messages"] = described["log"]["messages"];
    for (const Json& each : described["constants"])
      facts["overrides"][each["name"].get<std::string>()] = each["override"];
    return facts.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  /// Returns the expression for the runtime's `Type`.
  std::string type_of(ir::TypeRef type) {
    if (type->kind == ir::TypeKind::atomic) return type_of(type->element);
    if (type->is_scalar()) return "weft." + ir::short_name(type);
    if (type->name == "packed_vec3f" || type->name == "bool32") return "weft." + type->name;
    if (type->kind == ir::TypeKind::structure) return struct_of(type);
    if (type->kind == ir::TypeKind::array)
      return fmt::format("weft.array({}, {})", type_of(type->element), type->count);
    if (type->scalar()->size == 4 || ir::is_half(type->scalar())) return "weft." + ir::short_name(type);
    return fmt::format("weft.sequence(\"{}\", {}, {}, {})", ir::short_name(type), type_of(type->element), type->count,
                       type->size);
  }

  std::string struct_of(ir::TypeRef type) {
    if (names_.has(type)) return names_.of(type);
    const std::string name = names_.add(type, type->name);
    ObjectLiteral fields;
    for (const ir::Field& field : type->fields)
      fields.add(field.name, fmt::format("{{ offset: {}, type: {} }}", field.offset, type_of(field.type)));
    structs_ += fmt::format(
        "\nexport const {0} = /* @__PURE__ */ weft.struct(\"{0}\", {1}, {2});\n"
        "export type {0} = weft.ValueOf<typeof {0}>;\n",
        name, type->size, fields.text(""));
    return name;
  }

  ir::Names names_{is_typescript_word};
  std::string numbers_;
  std::string structs_;
  std::string kernels_;
};

}  // namespace

void write_typescript(const std::filesystem::path& file, const clang::ASTContext& context,
                      std::span<const Kernel> kernels) {
  const std::filesystem::path runtime = std::filesystem::absolute(file).replace_filename("weft_runtime.ts");
  if (file.filename() == runtime.filename()) fail("{} is the name of the file that the module imports", file.string());
  ModuleWriter module;
  module.name_kernels(kernels);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (kernels[i].stage == ir::Stage::compute) module.add_kernel(kernels[i]);
    if (kernels[i].stage == ir::Stage::vertex) module.add_render(kernels.subspan(i, 2));
  }
  module.add_numbers(context);
  std::filesystem::create_directories(runtime.parent_path());
  update_file(runtime, typescript_runtime);
  update_file(file, module.text());
}

}  // namespace weft::compiler
