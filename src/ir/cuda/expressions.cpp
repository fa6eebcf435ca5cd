#include "ir/cuda/expressions.hpp"

#include <fmt/format.h>

#include "base/contract.hpp"

namespace weft::ir {
namespace {

/// Returns the name of CUDA's function, or else the operation's own, which CUDA or the prelude has.
std::string_view cuda_function(const Expr& expr) {
  const std::string_view name = info(expr.op).name;
  switch (expr.op) {
    case Op::abs: return expr.type->of_floats() ? "fabs" : "magnitude";
    case Op::min: return "lesser";
    case Op::max: return "greater";
    case Op::inverse_sqrt: return "rsqrt";
    case Op::round_even: return "rint";
    case Op::fast_acos:
    case Op::fast_asin:
    case Op::fast_atan:
    case Op::fast_atan2:
    case Op::fast_fma: break;
    default:
      if (expr.type != f64_type() || !name.starts_with("fast_")) return name;
  }
  return name.substr(std::string_view("fast_").size());
}

}  // namespace

std::string CudaExpressions::operand(const Expr& expr) {
  const std::string text = (*this)(expr);
  const Form form = info(expr.op).form;
  const bool is_operator =
      form == Form::infix || form == Form::prefix || expr.op == Op::select || expr.op == Op::fast_add;
  return is_operator || text.starts_with('-') ? '(' + text + ')' : text;
}

std::string CudaExpressions::arguments(const Expr& expr) {
  std::vector<std::string> args;
  for (const ExprRef& arg : expr.args) args.push_back((*this)(*arg));
  return fmt::format("{}", fmt::join(args, ", "));
}

/// A constant array that is indexed at run time would otherwise be built on each invocation's stack.
std::string CudaExpressions::table(const Expr& contents) {
  const auto [entry, is_new] = table_names_.try_emplace({contents.type, contents.words});
  if (is_new) {
    entry->second = fmt::format("_table{}", table_names_.size());
    tables_ += fmt::format("__device__ const {} {} = {};\n\n", types_.name(contents.type), entry->second,
                           types_.literal(contents.type, contents.words.data()));
  }
  return entry->second;
}

std::string CudaExpressions::structural(const Expr& expr) {
  if (expr.is_constant()) return types_.literal(expr.type, expr.words.data());
  if (expr.variable) return expr.variable->contents ? table(*expr.variable->contents) : names_.of(expr.variable.get());
  if (expr.function) return fmt::format("{}({})", names_.of(expr.function.get()), arguments(expr));
  if (expr.op == Op::construct) {
    std::vector<std::string> parts;
    for (const ExprRef& arg : expr.args) {
      // NVRTC 13.0 can crash where a choice between two temporary aggregates initialises a member.
      const bool is_choice = arg->op == Op::select && !arg->type->is_scalar();
      parts.push_back(is_choice ? fmt::format("copied({})", (*this)(*arg)) : (*this)(*arg));
    }
    return types_.aggregate(expr.type, parts);
  }
  const Expr& first = *expr.args[0];
  switch (expr.op) {
    case Op::member: return operand(first) + types_.part(first.type, static_cast<u32>(expr.words[0]));
    case Op::index:
      return fmt::format("{}{}[{}]", first.is_constant() ? table(first) : operand(first),
                         first.type->count == 0 ? "" : ".at", (*this)(*expr.args[1]));
    case Op::convert: return fmt::format("{}({})", types_.name(expr.type), (*this)(first));
    case Op::bitcast: return fmt::format("bits_as<{}>({})", types_.name(expr.type), (*this)(first));
    case Op::size: return size_of(*first.variable);
    case Op::load4: return fmt::format("load4<{}>({})", aligned_for_quads.contains(root(first)), arguments(expr));
    default: unexpected_op(expr.op, "left after scalarizing");
  }
}

std::string CudaExpressions::effect(const Expr& expr) {
  const OpInfo& op = info(expr.op);
  switch (expr.op) {
    case Op::workgroup_barrier:
    case Op::workgroup_memory_barrier: return "__syncthreads()";
    case Op::subgroup_barrier:
    case Op::subgroup_atomics_barrier: return "__syncwarp()";
    case Op::store4:
      return fmt::format("store4<{}>({})", aligned_for_quads.contains(root(*expr.args[0])), arguments(expr));
    case Op::atomic_load:
    case Op::atomic_store: return fmt::format("{}<{}>({})", op.name, root(*expr.args[0])->is_buffer(), arguments(expr));
    case Op::message: unexpected_op(expr.op, "left after messages have been lowered");
    default: return fmt::format("{}({})", op.name, arguments(expr));
  }
}

std::string CudaExpressions::pure(const Expr& expr) {
  const OpInfo& op = info(expr.op);
  const auto arg = [&](std::size_t i) { return operand(*expr.args[i]); };
  if (expr.op == Op::select) return fmt::format("{} ? {} : {}", arg(2), arg(1), arg(0));
  if (expr.op == Op::fast_add) return fmt::format("{} + {}", arg(0), arg(1));
  if (op.form == Form::prefix) return std::string(op.wgsl) + arg(0);
  if (op.form == Form::function) return fmt::format("{}({})", cuda_function(expr), arguments(expr));
  // C++ would promote these to `int`, whose product can overflow.
  const bool would_overflow = expr.op == Op::multiply && expr.type->of_integers() && expr.type->size < 4;
  return fmt::format("{}{} {} {}", would_overflow ? "1u * " : "", arg(0), op.name, arg(1));
}

std::string CudaExpressions::operator()(const Expr& expr) {
  const OpInfo& op = info(expr.op);
  if (op.form == Form::structural) return structural(expr);
  if (op.form == Form::input) return std::string(op.name);
  if (is_effect(expr.op)) return effect(expr);
  // C++ computes on narrow types in wider ones, so the result is narrowed again.
  const bool is_narrow = expr.type->is_scalar() && expr.type->size < 4;
  const bool gives_bool = expr.type->of_bools() && expr.op != Op::bit_and && expr.op != Op::bit_or;
  return is_narrow && !gives_bool ? fmt::format("{}({})", types_.name(expr.type), pure(expr)) : pure(expr);
}

}  // namespace weft::ir
