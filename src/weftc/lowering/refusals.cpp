// What lowering does about code that it must refuse: it says what to write instead, and goes on to find the rest.
//
// A refused expression gives way to a stand-in, and a refused statement is left out. A variable that could not be
// declared is refused again at each use, without a word. Inside the library nothing goes on, so that a call of it gets
// one report.
#include <llvm/ADT/StringExtras.h>

#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

/// Returns `{}`, `{:.3f}` or the like for one of printf's fields, which comes without its `%`.
std::string brace_field(std::string_view field) {
  const char letter = field.back();
  const std::size_t flags = field.find_first_not_of("-+ #0");
  const auto has_flag = [&](char flag) { return field.substr(0, flags).find(flag) != std::string_view::npos; };
  std::string text = has_flag('-') ? "<" : "";
  for (const char flag : {'+', ' ', '#', '0'}) {
    if (has_flag(flag)) text += flag;
  }
  text += field.substr(flags, field.find_first_not_of("0123456789.", flags) - flags);
  if (std::string_view("diucsp").find(letter) == std::string_view::npos) text += letter;
  return text.empty() ? "{}" : "{:" + text + '}';
}

/// Rewrites printf's format as that of `print`, which ends the line itself.
std::string brace_format(std::string_view format) {
  if (format.ends_with('\n')) format.remove_suffix(1);
  std::string text;
  for (std::size_t i = 0; i < format.size(); ++i) {
    const std::size_t last = format[i] == '%' ? format.find_first_not_of("-+ #0123456789.hlzjtL", i + 1) : i;
    if (last == i || last == std::string_view::npos) {
      text.append(format[i] == '{' || format[i] == '}' ? 2 : 1, format[i]);
      continue;
    }
    text += format[last] == '%' ? "%" : brace_field(format.substr(i + 1, last - i));
    i = last;
  }
  return text;
}

const clang::Stmt* only_statement(const clang::Stmt* stmt) {
  const auto* compound = dyn_cast<clang::CompoundStmt>(stmt);
  return compound != nullptr && compound->size() == 1 ? only_statement(compound->body_front()) : stmt;
}

}  // namespace

bool Lowering::survives(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Refusal&) {
    if (trace_.is_in_library()) throw;
    return false;
  }
}

/// A scalar's stand-in is unknown, so that both sides of a branch on it are lowered. It is also uniform, and constant
/// once a pipeline is made, so that it is not blamed for a barrier or for a loop that does not unroll.
Operand Lowering::stand_in(const clang::Expr& refused) {
  const QualType type = refused.getType();
  if (trace_.is_in_library()) throw Refusal();
  ++stand_ins_;
  if (type->isVoidType()) return {};
  if (types_.category(type) != Category::value) throw Refusal();
  const Muted muted(trace_);
  const ir::TypeRef made = types_.value_type(type);
  const ir::ExprRef unknown = made->is_scalar() ? ir::convert(made, ir::make(ir::Op::has_subgroups)) : ir::zero(made);
  return refused.isGLValue() ? Operand::place(emitter_.variable("refused", unknown)) : Operand::value(unknown);
}

void Lowering::refuse_expression(const clang::Expr& expr) {
  const At at(trace_, expr.getExprLoc());
  if (isa<clang::CXXNewExpr, clang::CXXDeleteExpr>(expr))
    trace_.refuse("a GPU has no heap", "use a local std::array, or a buffer");
  if (isa<clang::CXXThrowExpr>(expr)) trace_.refuse("a GPU has no exceptions", "return a status, or use assert");
  if (expr.getType()->isScalarType()) types_.value_type(expr.getType());
  trace_.refuse(fmt::format("'{}' cannot run on a GPU", trace_.source_of(expr)), "write it in plainer C++");
}

std::string Lowering::print_advice(std::span<const clang::Expr* const> operands) const {
  const auto* literal = operands.empty() ? nullptr : dyn_cast<clang::StringLiteral>(operands[0]->IgnoreParenImpCasts());
  if (literal == nullptr) return "write `weft::print(\"x = {}\", x)`, with one {} for each value";
  std::string text = fmt::format("write `weft::print({:?}", brace_format(literal->getString()));
  for (const clang::Expr* operand : operands.subspan(1)) text += ", " + trace_.source_of(*operand);
  return text + ")`";
}

void Lowering::refuse_call(const CallSite& site) {
  const std::string name = display_name(*site.callee);
  for (const clang::Expr* operand : site.operands) {
    if (operand->getType()->isArithmeticType()) lower(operand);
  }
  if (llvm::is_contained({"malloc", "calloc", "realloc", "free", "operator new", "operator delete"}, name))
    trace_.refuse("a GPU has no heap", "use a local std::array, or a buffer");
  if (name == "printf" || name == "puts" || name == "fprintf") {
    trace_.refuse(fmt::format("'{}' cannot run on a GPU", name),
                  print_advice(std::span(site.operands).subspan(name == "fprintf" ? 1 : 0)));
  }
  if (llvm::is_contained({"rand", "random", "drand48"}, name))
    trace_.refuse(fmt::format("'{}' keeps a state that a GPU cannot see", name),
                  "use a weft::Random in each invocation");
  if (llvm::is_contained({"abort", "exit", "std::terminate", "__builtin_trap"}, name))
    trace_.refuse(fmt::format("a kernel cannot end the process with '{}'", name), "write `WEFT_ASSERT(false)`");
  if (site.callee->getReturnType()->isFloatingType()) types_.value_type(site.callee->getReturnType());
  if (trace_.resolve(site.callee->getLocation()).in_library || site.callee->getBuiltinID() != 0)
    trace_.refuse(fmt::format("'{}' has no form on a GPU", name), library_advice);
  trace_.refuse(fmt::format("'{}' has no definition that weftc can lower", name),
                site.callee->isVariadic() ? "make it a variadic template" : "define it inline in a header");
}

void Lowering::note_exit(const clang::IfStmt& stmt) {
  const clang::Stmt* exit = only_statement(stmt.getThen());
  if (stmt.getElse() != nullptr || !isa<clang::ReturnStmt, clang::ContinueStmt>(exit) || trace_.is_in_library()) return;
  const std::string condition = trace_.source_of(*stmt.getCond());
  exit_advice_[trace_.location()] = fmt::format(
      "in place of `if ({0}) {1};` write `const bool active = !({0});`, and put the work that it guarded under `if "
      "(active)`, so that all invocations still make this call",
      condition, trace_.source_of(*exit));
}

void Lowering::refuse_layout_member(const clang::FieldDecl& field, const std::string& layout) {
  const QualType type = field.getType();
  const std::string name = field.getNameAsString();
  const std::string problem = fmt::format(
      "'{}', of type '{}', cannot be part of a kernel's layout, which holds only bindings and other layouts", name,
      types_.spelling(type));
  if (type->isPointerType() || type->isReferenceType() || std_name(type) == "span" || std_name(type) == "vector") {
    const QualType item = type->isRecordType() ? template_argument(type, 0).getAsType() : type->getPointeeType();
    trace_.refuse(problem, fmt::format("write `weft::{}<{}> {};`", item.isConstQualified() ? "Storage" : "MutStorage",
                                       types_.spelling(item), name));
  }
  trace_.refuse(problem, fmt::format("write `weft::Uniform<{}> {};`, and read it as `*{}.{}`", types_.spelling(type),
                                     name, layout, name));
}

}  // namespace weft::compiler
