// C++ types as the IR sees them.
#pragma once

#include <optional>

#include "weftc/trace.hpp"

namespace weft::compiler {

/// How objects of a type exist in a kernel.
enum class Category {
  value,   ///< It is an IR value.
  handle,  ///< It is a binding or a `Workgroup`, which is known at compile time.
  alias,   ///< It is a pointer to a function, a member or anything but a value, and known at compile time.
  bundle,  ///< It is split into its members, as are a closure, `Invocation`, and a struct with references or handles.
  stateless,  ///< It is a struct with nothing in it.
};

/// A base or a field of a struct.
struct Member {
  QualType type;
  const clang::FieldDecl* field;  ///< It is null for a base.
  u32 offset;
};

/// The name of the class template or class of `type`, if it is declared in namespace `weft` (or below), or in `std`.
std::string_view weft_name(QualType type);
std::string_view std_name(QualType type);

const clang::TemplateArgument& template_argument(QualType type, unsigned position);

/// The element type of a C array or a `std::array`, or a null type.
QualType array_element(QualType type);

class Types {
 public:
  Types(const clang::ASTContext& context, Trace& trace) : context_(context), trace_(trace) {}

  Category category(QualType type) const;

  /// Refuses a type that has no IR value.
  ir::TypeRef value_type(QualType type);

  /// Returns the bases, and then the fields.
  std::vector<Member> members(const clang::CXXRecordDecl& record) const;

  /// The position of that member among the parts of the IR struct or the bundle. A stateless member of a value has
  /// none, and neither has the one member of a wrapper such as `std::array`.
  std::optional<u32> part_position(const clang::CXXRecordDecl& record, std::size_t member) const;

  /// Refuses a type whose C++ layout WGSL cannot match in a buffer. `path` names it in the message.
  void check_shareable(QualType type, const std::string& path);

  bool holds_atomic(QualType type) const;

  /// Whether it is a pointer or a reference, or has one in it.
  bool holds_address(QualType type) const;

  /// Refuses classes that do more than hold data.
  void check_plain(const clang::CXXRecordDecl& record) const;

  std::string spelling(QualType type) const;

 private:
  ir::TypeRef scalar_type(QualType type) const;
  ir::TypeRef record_type(QualType type);
  ir::TypeRef complex_type(QualType part);
  ir::TypeRef struct_of(const clang::CXXRecordDecl& record);
  ir::TypeRef library_struct(QualType type);
  Category record_category(const clang::CXXRecordDecl& record) const;

  const clang::ASTContext& context_;
  Trace& trace_;
  std::map<const clang::Type*, ir::TypeRef> known_;
  mutable std::map<const clang::CXXRecordDecl*, Category> categories_;
};

}  // namespace weft::compiler
