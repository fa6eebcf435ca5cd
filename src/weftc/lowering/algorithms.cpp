// What libstdc++'s algorithms and classes need, beyond their own source, to run on a GPU.
#include <bit>

#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

/// libstdc++'s `_S_threshold`: it sorts so many items by insertion alone.
constexpr u32 most_sorted_by_insertion = 16;

bool calls(const clang::Stmt* code, std::initializer_list<std::string_view> names) {
  const auto* expr = dyn_cast<clang::Expr>(code);
  const auto* call = expr != nullptr ? dyn_cast<clang::CallExpr>(expr->IgnoreParenImpCasts()) : nullptr;
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && std::ranges::count(names, std_function_name(*callee)) != 0;
}

bool asks_if_constant(const clang::Expr* expr) {
  return calls(expr, {"is_constant_evaluated", "__is_constant_evaluated"});
}

bool is_within_std(const clang::DeclContext* scope) {
  return scope != nullptr && (scope->isStdNamespace() || is_within_std(scope->getParent()));
}

}  // namespace

/// The library has two forms of many functions. The one for constant evaluation has plain loops where the other calls
/// `memmove` or compares addresses as numbers, so a kernel takes that. It also states the preconditions of classes such
/// as `span` and `optional`, which `checked` then tests.
bool Lowering::library_branch(const clang::IfStmt& stmt) {
  if (!is_within_std(frame_->function)) return false;
  const clang::Expr* condition = stmt.getCond()->IgnoreParenImpCasts();
  const auto* negation = dyn_cast<clang::UnaryOperator>(condition);
  if (asks_if_constant(negation != nullptr ? negation->getSubExpr() : condition)) {
    statement(negation != nullptr ? stmt.getElse() : stmt.getThen());
    return true;
  }
  const auto* both = dyn_cast<clang::BinaryOperator>(condition);
  if (both == nullptr || both->getOpcode() != clang::BO_LAnd || !asks_if_constant(both->getLHS()) ||
      !calls(stmt.getThen(), {"__builtin_unreachable", "__glibcxx_assert_fail"}))
    return false;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(frame_->function);
  const std::string_view owner = method != nullptr ? std_name(context_.getRecordType(method->getParent())) : "";
  if (owner == "span" || owner == "_Optional_base_impl" || owner == "optional")
    emitter_.undefined_if(value(both->getRHS()),
                          owner == "span" ? ir::Undefined::outside_span : ir::Undefined::no_value);
  return true;
}

/// `std::sort` partitions in a function that calls itself for the right part, and loops on the left. Here the right
/// parts wait on a stack. They do not overlap, so even equal items end in the order that the host gives them.
Operand Lowering::introsort(const clang::FunctionDecl& function, std::vector<Operand> operands) {
  constexpr std::size_t range_operands = 3;  // The first, the last, and the depth that is left.
  const auto waiting = [&](std::size_t i) {
    return Operand::place(ir::index(sort_stack_.columns[i], sort_stack_.count));
  };
  const auto step_count = [&](Op op) {
    emitter_.store(Operand::place(sort_stack_.count), ir::make(op, {sort_stack_.count, ir::u32_constant(1)}));
  };
  if (trace_.is_inside(function)) {
    for (std::size_t i = 0; i < range_operands; ++i) emitter_.store(waiting(i), operands[i].expr);
    step_count(Op::add);
    return {};
  }

  const std::optional<u32> most_items =
      operands[0].type() == pointer_type() ? pointers_.capacity(operands[0].expr) : std::nullopt;
  if (most_items && *most_items <= most_sorted_by_insertion) return {};
  const auto most_waiting = 2 * static_cast<u32>(std::bit_width(most_items.value_or(~0U)));
  const llvm::SaveAndRestore own_stack(sort_stack_, SortStack{emitter_.variable("waiting", ir::u32_constant(0))});
  operands.back() = emitter_.pinned(operands.back());
  for (std::size_t i = 0; i < range_operands; ++i) {
    operands[i].expr = emitter_.variable("part", operands[i].expr);
    sort_stack_.columns.push_back(
        emitter_.variable("parts", ir::zero(ir::array_type(operands[i].type(), most_waiting))));
  }
  const auto sort_one_part = [&] {
    inlined(function, operands, false);
    emitter_.add(ir::branch(ir::make(Op::equal, {sort_stack_.count, ir::u32_constant(0)}),
                            {ir::make_break(frame_->break_targets.back())}));
    step_count(Op::subtract);
    for (std::size_t i = 0; i < range_operands; ++i)
      emitter_.store(Operand::place(operands[i].expr), emitter_.load(waiting(i)));
  };
  add_loop({[] { return ir::bool_constant(true); }, sort_one_part});
  return {};
}

/// `std::stable_sort` asks the heap for room, and recurses. The insertion sort that it uses for short runs gives the
/// same order.
const clang::FunctionDecl* Lowering::insertion_sort_for(const clang::FunctionDecl& stable_sort) const {
  const auto* family = stable_sort.getDeclContext()
                           ->lookup(&context_.Idents.get("__insertion_sort"))
                           .find_first<clang::FunctionTemplateDecl>();
  if (family == nullptr) return nullptr;
  for (const clang::FunctionDecl* instance : family->specializations()) {
    if (context_.hasSameFunctionTypeIgnoringExceptionSpec(instance->getType(), stable_sort.getType()))
      return instance->getDefinition();
  }
  return nullptr;
}

std::optional<Operand> Lowering::library_call(const CallSite& site) {
  const std::string_view name = std_function_name(*site.callee);
  if (name == "addressof" || name == "__addressof" || name == "__builtin_addressof")
    return pointer_to(lower(site.operands[0]), site.whole->getType());
  if (name == "__builtin_launder" || name == "__builtin_assume_aligned" || name == "assume_aligned")
    return lower(site.operands[0]);
  if (name == "__builtin_constant_p") return Operand::value(ir::zero(types_.value_type(site.whole->getType())));
  if (name == "__builtin_mul_overflow" && std_function_name(*frame_->function) == "lcm") {
    // An overflow there is undefined behaviour, so nothing needs to know of one.
    const ir::ExprRef product = ir::make(Op::multiply, {value(site.operands[0]), value(site.operands[1])});
    const Operand result = pointee(site.operands[2]);
    emitter_.store(result, ir::convert(result.type(), product));
    return Operand::value(ir::bool_constant(false));
  }
  if (name == "__builtin_unreachable") {
    emitter_.undefined_if(ir::bool_constant(true), ir::Undefined::unreachable);
    return Operand{};
  }
  if (name == "__assert_fail" || name.starts_with("__throw_")) return library_failure(site);
  if (name == "__introsort_loop" && site.callee->hasBody() &&
      types_.category(site.operands[0]->getType()) == Category::value)
    return introsort(*site.callee->getDefinition(), arguments(site));
  if (const clang::FunctionDecl* sort = name == "__stable_sort" ? insertion_sort_for(*site.callee) : nullptr)
    return invoke(*sort, arguments(site), false);
  return memory_call(name.starts_with("__builtin_") ? name.substr(std::string_view("__builtin_").size()) : name, site);
}

}  // namespace weft::compiler
