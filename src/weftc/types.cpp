#include "weftc/types.hpp"

#include "ir/wgsl/types.hpp"
#include "weftc/lowering/pointer_flow.hpp"

namespace weft::compiler {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) != 0;
}

std::string_view record_name(const clang::CXXRecordDecl& record) {
  return record.getIdentifier() != nullptr ? std::string_view(record.getName()) : std::string_view();
}

/// Only these specialisations of `std::complex` hold one of the built-in complex types.
bool is_complex_class(QualType type) {
  return std_name(type) == "complex" && template_argument(type, 0).getAsType()->isRealFloatingType();
}

/// Types whose IR value is that of their only member.
bool is_wrapper(QualType type) {
  return std_name(type) == "array" || is_complex_class(type) || is_among(weft_name(type), {"vec", "Atomic"});
}

u32 integer_argument(QualType type, unsigned position) {
  return static_cast<u32>(template_argument(type, position).getAsIntegral().getZExtValue());
}

}  // namespace

std::string_view weft_name(QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* space = record != nullptr ? dyn_cast<clang::NamespaceDecl>(record->getDeclContext()) : nullptr;
  if (space != nullptr && space->getName() == "detail") space = dyn_cast<clang::NamespaceDecl>(space->getParent());
  return space != nullptr && space->getName() == "weft" && space->getParent()->isTranslationUnit()
             ? record_name(*record)
             : "";
}

std::string_view std_name(QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() ? record_name(*record) : "";
}

const clang::TemplateArgument& template_argument(QualType type, unsigned position) {
  return cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[position];
}

QualType array_element(QualType type) {
  if (std_name(type) == "array") return template_argument(type, 0).getAsType();
  return type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType() : QualType();
}

std::string Types::spelling(QualType type) const {
  clang::PrintingPolicy policy = context_.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return type.getUnqualifiedType().getAsString(policy);
}

std::vector<Member> Types::members(const clang::CXXRecordDecl& record) const {
  if (!record.hasDefinition())
    trace_.refuse(fmt::format("'{}' is not defined here", record_name(record)),
                  "include its definition in the kernel header");
  // A `std::atomic_ref` counts as a reference, whatever the library has put in it.
  if (const QualType type = context_.getRecordType(&record); std_name(type) == "atomic_ref")
    return {{context_.getLValueReferenceType(template_argument(type, 0).getAsType()), nullptr, 0}};
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  std::vector<Member> found;
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    const auto offset =
        base.isVirtual() ? 0 : layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity();
    found.push_back({base.getType(), nullptr, static_cast<u32>(offset)});
  }
  for (const clang::FieldDecl* field : record.fields()) {
    found.push_back({field->getType(), field, static_cast<u32>(layout.getFieldOffset(field->getFieldIndex()) / 8)});
  }
  // A closure holds `this` as it would a reference to the object.
  for (std::size_t i = 0; record.isLambda() && i < found.size(); ++i) {
    if (record.captures_begin()[i].getCaptureKind() == clang::LCK_This)
      found[i].type = context_.getLValueReferenceType(found[i].type->getPointeeType());
  }
  return found;
}

Category Types::category(QualType type) const {
  if (type->isFunctionType() || type->isMemberPointerType() || type->isNullPtrType()) return Category::alias;
  if (type->isPointerType())
    return category(type->getPointeeType()) == Category::value ? Category::value : Category::alias;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const std::string_view name = weft_name(type);
  if (record == nullptr || !record->hasDefinition() || is_wrapper(type)) return Category::value;
  if (is_among(name, {"Uniform", "Constant", "Storage", "MutStorage", "Elements", "Workgroup", "PerVertex",
                      "PerInstance", "TextureUnit", "SamplerUnit"}))
    return Category::handle;
  // A struct that points to its own kind counts as a value while its members are looked at.
  const auto [known, is_new] = categories_.try_emplace(record->getCanonicalDecl(), Category::value);
  if (is_new) known->second = record_category(*record);
  return known->second;
}

Category Types::record_category(const clang::CXXRecordDecl& record) const {
  bool has_state = record.isDynamicClass() || (record.isLambda() && !record.field_empty());
  bool needs_bundle = weft_name(context_.getRecordType(&record)) == "Invocation" || record.isLambda();
  for (const Member& member : members(record)) {
    const Category inner = member.type->isReferenceType() ? Category::bundle : category(member.type);
    has_state = has_state || inner != Category::stateless;
    needs_bundle = needs_bundle || inner == Category::bundle || inner == Category::handle || inner == Category::alias;
  }
  return !has_state ? Category::stateless : needs_bundle ? Category::bundle : Category::value;
}

std::optional<u32> Types::part_position(const clang::CXXRecordDecl& record, std::size_t member) const {
  const QualType type = context_.getRecordType(&record);
  const Category own = category(type);
  if (own == Category::bundle) return static_cast<u32>(member);
  const std::vector<Member> all = members(record);
  const auto has_state = [&](const Member& each) { return category(each.type) != Category::stateless; };
  if (own != Category::value || is_wrapper(type) || !has_state(all[member])) return std::nullopt;
  return static_cast<u32>(std::ranges::count_if(std::span(all).first(member), has_state));
}

bool Types::holds_atomic(QualType type) const {
  if (weft_name(type) == "Atomic") return true;
  if (const QualType element = array_element(type); !element.isNull()) return holds_atomic(element);
  return type->isRecordType() && std::ranges::any_of(members(*type->getAsCXXRecordDecl()),
                                                     [&](const Member& member) { return holds_atomic(member.type); });
}

bool Types::holds_address(QualType type) const {
  if (type->isPointerType() || type->isReferenceType() || category(type) == Category::alias) return true;
  if (const QualType element = array_element(type); !element.isNull()) return holds_address(element);
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() &&
         std::ranges::any_of(members(*record), [&](const Member& member) { return holds_address(member.type); });
}

void Types::check_plain(const clang::CXXRecordDecl& record) const {
  const QualType type = context_.getRecordType(&record);
  const std::string name = spelling(type);
  if (is_among(std_name(type), {"vector", "basic_string", "unique_ptr", "shared_ptr", "function", "map", "set", "list",
                                "deque", "unordered_map", "unordered_set"})) {
    trace_.refuse(fmt::format("'{}' uses the heap, which a GPU does not have", name),
                  "use a std::array, a binding or a plain lambda");
  }
  if (record.isDynamicClass())
    trace_.refuse(fmt::format("'{}' has virtual functions or bases, and a GPU has no virtual calls", name),
                  "use a template, or a switch on an enum");
  // A union with one member beside empty ones, as in std::optional, is that member.
  const auto has_state = [&](const clang::FieldDecl* field) {
    return category(field->getType()) != Category::stateless;
  };
  if (record.isUnion() && (category(type) == Category::bundle || std::ranges::count_if(record.fields(), has_state) > 1))
    trace_.refuse(fmt::format("'{}' is a union", name), "use std::bit_cast");
  // The reference to a bit of a std::bitset has a destructor, which is empty.
  const auto* owner = dyn_cast<clang::CXXRecordDecl>(record.getDeclContext());
  const bool is_bit_reference = owner != nullptr && std_name(context_.getRecordType(owner)) == "bitset";
  if (record.hasNonTrivialDestructor() && !is_bit_reference)
    trace_.refuse(fmt::format("'{}' has a destructor, which kernels do not run", name), "call a method in its place");
  for (const clang::FieldDecl* field : record.fields()) {
    if (field->isBitField())
      trace_.refuse(fmt::format("'{}::{}' is a bit-field", name, field->getNameAsString()),
                    "use a u32 with extract_bits and insert_bits");
    if (field->isMutable())
      trace_.refuse(fmt::format("'{}::{}' is mutable", name, field->getNameAsString()),
                    "drop 'mutable', and 'const' from the methods that change it");
  }
}

ir::TypeRef Types::scalar_type(QualType type) const {
  const std::string name = spelling(type);
  if (type->isBooleanType()) return ir::bool_type();
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return ir::f32_type();
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return ir::f64_type();
  if (type->isFloatingType())
    trace_.refuse(fmt::format("a GPU has no '{}'", spelling(type.getCanonicalType())), "use f16, f32 or f64");
  if (category(type) == Category::alias) {
    trace_.refuse(fmt::format("a '{}' must be known at compile time, so it cannot be stored or indexed", name),
                  "keep it in a variable of its own, and choose with an if or a switch");
  }
  if (type->isPointerType()) return pointer_type();
  if (!type->isIntegralOrEnumerationType() || type->isBitIntType())
    trace_.refuse(fmt::format("'{}' has no form on a GPU", name),
                  "use scalars, vectors, matrices, arrays, structs and enums");
  const auto bytes = static_cast<u32>(context_.getTypeSizeInChars(type).getQuantity());
  if (bytes > 8)
    trace_.refuse(fmt::format("'{}' has more than 64 bits, which no integer on a GPU has", name),
                  "use u64, and multiply_high for the upper half of a product");
  return ir::integer_type(type->isSignedIntegerOrEnumerationType(), bytes);
}

ir::TypeRef Types::record_type(QualType type) {
  const std::string_view name = weft_name(type);
  if (is_complex_class(type)) return complex_type(template_argument(type, 0).getAsType());
  if (name == "f16") return ir::f16_type();
  if (name == "Atomic") return value_type(template_argument(type, 0).getAsType());
  if (name == "mat") {
    const u32 columns = integer_argument(type, 0);
    if (columns < 2 || columns > 4)
      trace_.refuse(fmt::format("a GPU has no matrix such as '{}'", spelling(type)),
                    "give it 2 to 4 columns, or use a std::array of vectors");
    return ir::matrix_type(columns, integer_argument(type, 1));
  }
  if (name == "vec" || name == "Components")
    return ir::vector_type(value_type(template_argument(type, 0).getAsType()), integer_argument(type, 1));
  if (category(type) != Category::value) {
    trace_.refuse(
        fmt::format("'{}' is empty or holds references or bindings, so it cannot be stored or indexed", spelling(type)),
        "keep it in a variable of its own");
  }
  const clang::CXXRecordDecl& record = *type->getAsCXXRecordDecl();
  if (!record.hasDefinition()) members(record);
  check_plain(record);
  return std_name(type).empty() ? struct_of(record) : library_struct(type);
}

ir::TypeRef Types::complex_type(QualType part) {
  const ir::TypeRef scalar = value_type(part);
  return ir::struct_type("Complex", {{"real", scalar, 0}, {"imag", scalar, scalar->size}}, 2 * scalar->size);
}

/// A fault inside one of the library's classes is blamed on its arguments, or else on the class as a whole.
ir::TypeRef Types::library_struct(QualType type) {
  const clang::CXXRecordDecl& record = *type->getAsCXXRecordDecl();
  try {
    const Muted muted(trace_);
    return struct_of(record);
  } catch (const Refusal&) {
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&record)) {
      for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
        if (argument.getKind() == clang::TemplateArgument::Type &&
            category(argument.getAsType()) != Category::stateless)
          value_type(argument.getAsType());
      }
    }
    trace_.refuse(fmt::format("'{}' has no form on a GPU", spelling(type)),
                  "use a plain struct, with an enum as its tag");
  }
}

ir::TypeRef Types::struct_of(const clang::CXXRecordDecl& record) {
  std::vector<ir::Field> fields;
  for (const Member& member : members(record)) {
    if (category(member.type) == Category::stateless) continue;
    const std::string field = member.field != nullptr ? member.field->getNameAsString() : "";
    fields.push_back({field.empty() ? "base" : field, value_type(member.type), member.offset});
  }
  auto size = static_cast<u32>(context_.getTypeSizeInChars(context_.getRecordType(&record)).getQuantity());
  // A pointer takes more room than in C++, so what follows one moves up. No such struct is ever shared.
  u32 shift = 0;
  for (ir::Field& field : fields) {
    field.offset += shift;
    if (holds_pointer(field.type)) shift += static_cast<u32>(ir::round_up(field.type->size, 16));
  }
  size += shift;
  return ir::struct_type(record_name(record).empty() ? "Unnamed" : std::string(record_name(record)), std::move(fields),
                         size);
}

ir::TypeRef Types::value_type(QualType type) {
  const clang::Type* key = type.getCanonicalType().getTypePtr();
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (const auto* complex = type->getAs<clang::ComplexType>()) return complex_type(complex->getElementType());
  const QualType element = array_element(type);
  if (element.isNull()) return known_[key] = type->isRecordType() ? record_type(type) : scalar_type(type);

  const clang::ConstantArrayType* plain = context_.getAsConstantArrayType(type);
  const u32 count = plain != nullptr       ? static_cast<u32>(plain->getZExtSize())
                    : type->isRecordType() ? integer_argument(type, 1)
                                           : 0;
  if (count == 0)
    trace_.refuse(fmt::format("'{}' has no fixed length above zero", spelling(type)),
                  "give the array a constant length");
  return known_[key] = ir::array_type(value_type(element), count);
}

void Types::check_shareable(QualType type, const std::string& path) {
  const ir::TypeRef value = value_type(type);
  if (value == pointer_type() || (holds_pointer(value) && !std_name(type).empty()))
    return trace_.report(fmt::format("'{}' holds a pointer, which means nothing in a buffer", path), "store an index");
  if (std_name(type) == "optional") {
    return trace_.report(fmt::format("'{}' holds a std::optional, which has no layout in a buffer", path),
                         "store the value beside a weft::bool32");
  }
  if (value->of_bools())
    trace_.report(fmt::format("'{}' holds a bool, which has no layout in a buffer", path), "use weft::bool32");
  if (value->kind == ir::TypeKind::array) return check_shareable(array_element(type), path);
  if (value->kind != ir::TypeKind::structure || !type->isRecordType() || is_complex_class(type)) return;

  const auto refuse_layout = [&](const std::string& why) {
    trace_.refuse(fmt::format("WGSL cannot match the layout of '{}': {}", spelling(type), why),
                  "remove packing and empty members, pad bases to their alignment, and use packed_vec3f for 12 bytes");
  };
  u32 end = 0;
  for (const Member& member : members(*type->getAsCXXRecordDecl())) {
    if (category(member.type) == Category::stateless) continue;
    const At at(trace_, member.field != nullptr ? member.field->getLocation() : SourceLocation());
    const std::string name =
        member.field != nullptr ? spelling(type) + "::" + member.field->getNameAsString() : spelling(member.type);
    check_shareable(member.type, name);
    if (holds_pointer(value)) continue;
    const ir::TypeRef inner = value_type(member.type);
    const u32 alignment = ir::wgsl_alignment(inner);
    const std::uint64_t needed = end == 0 ? 0 : ir::round_up(std::max(end, member.offset), alignment);
    if (member.offset != needed)
      refuse_layout(fmt::format("'{}' is at byte {}, and WGSL needs it at {}", name, member.offset, needed));
    end = member.offset + inner->size;
  }
  if (!holds_pointer(value) && value->size % ir::wgsl_alignment(value) != 0)
    refuse_layout(fmt::format("its size, {}, is no multiple of {}", value->size, ir::wgsl_alignment(value)));
}

}  // namespace weft::compiler
