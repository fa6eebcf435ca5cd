// The entry: binds the layout, the invocation and workgroup memory, then lowers the body.
#include "base/contract.hpp"
#include "ir/texture.hpp"
#include "weftc/lowering/lowering.hpp"
#include "weftc/lowering/settle_pointers.hpp"

namespace weft::compiler {
namespace {

ir::Space binding_space(std::string_view class_name) {
  if (class_name == "Uniform") return ir::Space::uniform;
  if (class_name == "Constant") return ir::Space::constant;
  if (class_name == "Storage" || class_name == "PerVertex" || class_name == "PerInstance") return ir::Space::storage;
  if (class_name == "MutStorage") return ir::Space::mut_storage;
  internal_error("'{}' is not a kind of binding", class_name);
}

}  // namespace

Operand Lowering::add_binding(const std::string& name, ir::TypeRef type, ir::Space space) {
  const ir::VariableRef& binding = module_.bindings.emplace_back(ir::make_variable(name, type, space));
  if (binding->is_buffer()) binding->type = ir::array_type(type, 0);
  return Operand::handle(ir::use(binding));
}

/// The class has one member, which is a `Texels` of weft/detail/texture/texels.hpp.
Operand Lowering::bind_texture(QualType type, const std::string& name) {
  const std::vector<Member> members =
      types_.members(*types_.members(*type->getAsCXXRecordDecl())[0].type->getAsCXXRecordDecl());
  const auto argument = [&](unsigned i) {
    return template_argument(members[0].type, i).getAsIntegral().getZExtValue();
  };
  const bool is_written = argument(2) != 0;
  const ir::TypeRef texture =
      ir::texture_type(static_cast<TextureDimension>(argument(0)), static_cast<TextureFormat>(argument(1)));
  const ir::TypeRef shape = types_.value_type(template_argument(members[2].type, 0).getAsType());
  const Operand texels{
      .parts = {add_binding(name, texture, is_written ? ir::Space::mut_texture : ir::Space::handle),
                add_binding(name + "_words", ir::u32_type(), is_written ? ir::Space::mut_storage : ir::Space::storage),
                add_binding(name + "_shape", shape, ir::Space::uniform)}};
  return {.parts = {texels}};
}

Operand Lowering::bind_member(const clang::FieldDecl& field, const std::string& prefix, const std::string& layout) {
  const std::string name = prefix + field.getNameAsString();
  const QualType type = field.getType();
  const std::string_view kind = weft_name(type);
  if (kind == "Workgroup") trace_.refuse("workgroup memory is no binding", "make it the kernel's third parameter");
  if (module_.stage != ir::Stage::compute && (kind == "MutStorage" || kind == "StorageTexture")) {
    trace_.refuse(fmt::format("'{}' can be written, and a vertex or a fragment function only reads its bindings", name),
                  "bind it as Storage or as a texture to read, and write it in a kernel before the draw");
  }
  if (kind == "SampledTexture" || kind == "StorageTexture") return bind_texture(type, name);
  if (kind == "SamplerUnit")
    return add_binding(name, ir::sampler_type(template_argument(type, 0).getAsIntegral() != 0), ir::Space::handle);
  if (!type->isRecordType() || types_.category(type) == Category::value) refuse_layout_member(field, layout);
  if (types_.category(type) != Category::handle)
    return bind_layout(type, name + '_', layout + '.' + field.getNameAsString());
  const QualType contents = template_argument(type, 0).getAsType();
  if (kind != "Constant") types_.check_shareable(contents, name);
  return add_binding(name, types_.value_type(contents), binding_space(kind));
}

Operand Lowering::bind_layout(QualType type, const std::string& prefix, const std::string& spelled) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto refuse = [&](const std::string& what) {
    trace_.refuse(what + " cannot be a kernel's layout",
                  "a layout is a plain struct of Uniform<T>, Storage<T>, MutStorage<T>, Constant<T>, textures, "
                  "samplers and other layouts");
  };
  if (record == nullptr || types_.category(type) == Category::handle)
    refuse(fmt::format("'{}'", types_.spelling(type)));
  if (!record->isAggregate() || record->getNumBases() != 0)
    refuse(fmt::format("'{}', with its constructors, bases or private members,", types_.spelling(type)));

  Operand layout;
  for (const clang::FieldDecl* field : record->fields()) {
    const At at(trace_, field->getLocation());
    Operand member{Operand::Kind::refused};
    survives([&] { member = bind_member(*field, prefix, spelled); });
    layout.parts.push_back(std::move(member));
  }
  return types_.category(type) == Category::value ? Operand{Operand::Kind::refused} : layout;
}

Operand Lowering::bind_invocation(QualType type) {
  Operand invocation;
  for (const clang::FieldDecl* field : type->getAsCXXRecordDecl()->fields()) {
    const ir::Op input = ir::op_named(field->getName());
    invocation.parts.push_back(Operand::place(emitter_.slot(field->getNameAsString(), ir::make(input))));
  }
  return invocation;
}

Operand Lowering::bind_workgroup(const clang::ParmVarDecl& parameter) {
  const At at(trace_, parameter.getLocation());
  const QualType type = parameter.getType().getNonReferenceType();
  if (weft_name(type) != "Workgroup")
    trace_.refuse("a kernel's third parameter is its workgroup memory", "make it a Workgroup<T>");
  const std::string name = parameter.getName().empty() ? "memory" : parameter.getNameAsString();
  if (holds_pointer(types_.value_type(template_argument(type, 0).getAsType())))
    trace_.refuse(fmt::format("the workgroup memory '{}' holds a pointer", name), "store an index");
  module_.workgroup_memory =
      ir::make_variable(name, types_.value_type(template_argument(type, 0).getAsType()), ir::Space::workgroup);
  module_.zero_workgroup_memory = template_argument(type, 1).getAsIntegral() == 0;
  return Operand::handle(ir::use(module_.workgroup_memory));
}

void Lowering::kernel(const clang::FunctionDecl& function) {
  const At at(trace_, function.getLocation());
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&function); method && method->isLambdaStaticInvoker())
    trace_.refuse("this kernel is a lambda, which has no name that every file of a program agrees on",
                  "make it an inline function");
  const clang::FunctionDecl* definition = function.getDefinition();
  if (definition == nullptr)
    trace_.refuse(fmt::format("the kernel '{}' has no definition here", display_name(function)),
                  "define it inline in the header");

  module_.entry.body = emitter_.nested([&] {
    const auto parameter_type = [&](unsigned i) {
      return definition->getParamDecl(i)->getType().getNonReferenceType();
    };
    std::vector<Operand> operands(definition->getNumParams(), {Operand::Kind::refused});
    survives([&] { operands[0] = bind_layout(parameter_type(0), "", definition->getParamDecl(0)->getNameAsString()); });
    if (module_.stage != ir::Stage::compute) return stage_body(*definition, std::move(operands[0]));
    operands[1] = bind_invocation(parameter_type(1));
    if (operands.size() == 3) survives([&] { operands[2] = bind_workgroup(*definition->getParamDecl(2)); });
    Frame frame{definition};
    run_body(frame, std::move(operands), false, true);
  });
  for (const auto& [object, place] : immovable_) {
    const At made(trace_, place);
    trace_.report(fmt::format("this '{}' holds its own address, and weftc would have to move it", object->type->name),
                  "make it a variable of its own, or keep an index in place of the pointer");
  }
  emitter_.settle_slots();
  pointers_.fill_tables();
  settle_pointers(module_);
}

}  // namespace weft::compiler
