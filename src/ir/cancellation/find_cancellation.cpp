// Finds cancellation by abstract interpretation: it runs the kernel on symbolic values. It follows them through calls,
// structs, arrays and buffers, as a driver does once it has inlined everything. Both sides of a branch run, and a
// loop's body runs twice, which shows what one iteration hands to the next.
#include "ir/cancellation/find_cancellation.hpp"

#include <algorithm>
#include <unordered_map>

#include "ir/cancellation/symbolic_values.hpp"

namespace weft::ir {
namespace {

/// Loops that lie deeper run once, or the time would double with each level.
constexpr u32 deepest_repeated_loop = 3;

/// Larger constants are tables, whose items a driver does not fold into sums.
constexpr u32 most_words_of_a_constant = 16;

class SymbolicRun {
 public:
  explicit SymbolicRun(const Block& entry) { run(entry); }

  const SymbolicValues& values() const { return values_; }

 private:
  using Ref = SymbolicValues::Ref;

  /// The variables that a stretch of code has assigned to, with their last values.
  using Assignments = std::unordered_map<const Variable*, Ref>;

  /// The paths by which control reaches the end of a labelled statement.
  struct Exits {
    std::size_t depth;  ///< The size of `assigned_` when the statement began.
    std::vector<Assignments> paths{};
  };

  /// Returns the variable's present value, or null for a mutable local that is out of scope.
  Ref value_of(const Variable* variable) {
    for (std::size_t depth = variable->is_mutable() ? assigned_.size() : 0; depth-- > 0;) {
      if (const auto found = assigned_[depth].find(variable); found != assigned_[depth].end()) return found->second;
    }
    if (variable->space == Space::var) return nullptr;
    Ref& value = initial_[variable];
    if (value == nullptr) value = variable->contents ? evaluate(*variable->contents) : values_.unknown();
    return value;
  }

  void bind(const Variable* variable, Ref value) {
    (variable->is_mutable() ? assigned_.back() : initial_)[variable] = value;
  }

  Ref position_in(const Expr& place) {
    return place.op == Op::member ? values_.position(place.position()) : evaluate(*place.args[1]);
  }

  void store(const Expr& place, Ref value) {
    if (place.variable) return bind(place.variable.get(), value);
    store(*place.args[0], values_.with_part(evaluate(*place.args[0]), position_in(place), value));
  }

  Ref literal(TypeRef type, const Word* words) {
    if (type->is_scalar()) return values_.scalar_constant(type, *words);
    if (type->words > most_words_of_a_constant) return values_.unknown();
    std::vector<Ref> parts;
    for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(literal(type->part(i), words + type->part_word(i)));
    return values_.composite(parts);
  }

  Ref constructed(const Expr& expr, const std::vector<Ref>& args) {
    if (!expr.type->is_vector()) return values_.composite(args);
    std::vector<Ref> components;
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (expr.args[i]->type->is_scalar()) components.push_back(args[i]);
      for (u32 k = 0; k < expr.args[i]->type->count; ++k)
        components.push_back(values_.part(args[i], values_.position(k)));
    }
    components.resize(expr.type->count, components[0]);
    return values_.composite(components);
  }

  Ref called(const Function& function, const std::vector<Ref>& args) {
    for (std::size_t i = 0; i < args.size(); ++i) initial_[function.parameters[i].get()] = args[i];
    std::vector<Ref> outer = std::exchange(results_, {});
    run_isolated(function.body);
    std::vector<Ref> results = std::exchange(results_, std::move(outer));
    return results.empty() ? values_.unknown() : values_.phi(std::move(results));
  }

  Ref scalar_arithmetic(const Expr& expr, const std::vector<Ref>& args) {
    switch (expr.op) {
      case Op::negate: return values_.negated(args[0]);
      case Op::add: return values_.sum(expr, args[0], args[1]);
      case Op::subtract: return values_.sum(expr, args[0], values_.negated(args[1]));
      case Op::multiply: return values_.product(expr, args[0], args[1]);
      case Op::fma: return values_.sum(expr, values_.product(expr, args[0], args[1]), args[2]);
      case Op::convert: return values_.converted(expr, args[0]);
      default: break;
    }
    if (is_comparison(expr.op)) values_.compare(expr, args[0], args[1]);
    return values_.result_of(expr, args);
  }

  /// Does the operation for each scalar of a value of that type. A scalar operand is broadcast to them all.
  Ref arithmetic(const Expr& expr, TypeRef type, const std::vector<Ref>& args) {
    if (type->is_scalar()) return scalar_arithmetic(expr, args);
    std::vector<Ref> parts;
    for (u32 i = 0; i < type->count; ++i) {
      std::vector<Ref> operands = args;
      for (std::size_t k = 0; k < args.size(); ++k) {
        if (!expr.args[k]->type->is_scalar()) operands[k] = values_.part(args[k], values_.position(i));
      }
      parts.push_back(arithmetic(expr, type->element, operands));
    }
    return values_.composite(parts);
  }

  static bool is_float_arithmetic(const Expr& expr) {
    if (expr.args.empty() || !expr.args[0]->type->of_floats()) return false;
    if (expr.op == Op::multiply)
      return expr.args[0]->type->is_scalar_or_vector() && expr.args[1]->type->is_scalar_or_vector();
    return expr.op == Op::negate || expr.op == Op::add || expr.op == Op::subtract || expr.op == Op::fma ||
           expr.op == Op::convert || is_comparison(expr.op);
  }

  Ref evaluate(const Expr& expr) {
    if (expr.is_constant()) return literal(expr.type, expr.words.data());
    if (expr.variable) return value_of(expr.variable.get());
    if (expr.op == Op::member || expr.op == Op::index) return values_.part(evaluate(*expr.args[0]), position_in(expr));
    std::vector<Ref> args;
    for (const ExprRef& arg : expr.args) args.push_back(evaluate(*arg));
    if (is_effect(expr.op)) return values_.unknown();
    if (expr.function) return called(*expr.function, args);
    if (expr.op == Op::construct) return constructed(expr, args);
    if (expr.op == Op::select) return values_.phi({args[0], args[1]});
    if (expr.op == Op::swizzle) {
      std::vector<Ref> components;
      for (const Word word : expr.words) components.push_back(values_.part(args[0], values_.position(word)));
      return values_.composite(components);
    }
    return is_float_arithmetic(expr) ? arithmetic(expr, expr.type, args) : values_.result_of(expr, args);
  }

  /// Runs a block without keeping its assignments, and gives them.
  Assignments run_isolated(const Block& block) {
    assigned_.emplace_back();
    run(block);
    Assignments made = std::move(assigned_.back());
    assigned_.pop_back();
    return made;
  }

  /// Merges the assignments of paths that meet here, with a phi for each variable that differs among them.
  void join(const std::vector<Assignments>& paths) {
    Assignments joined;
    for (const Assignments& path : paths) {
      for (const auto& [variable, value] : path) {
        Ref before = value_of(variable);
        if (before == nullptr || joined.contains(variable)) continue;
        std::vector<Ref> options;
        for (const Assignments& each : paths) options.push_back(each.contains(variable) ? each.at(variable) : before);
        joined[variable] = values_.phi(std::move(options));
      }
    }
    for (const auto& [variable, value] : joined) bind(variable, value);
  }

  /// Runs blocks of which exactly one is taken, or at most one if `may_skip` is set.
  void run_one_of(std::span<const Block> blocks, Label label, bool may_skip) {
    std::vector<Assignments> paths(may_skip ? 1 : 0);
    if (label != 0) exits_[label] = {assigned_.size()};
    for (const Block& block : blocks) {
      Assignments path = run_isolated(block);
      if (!always_exits(block)) paths.push_back(std::move(path));
    }
    if (label != 0) std::ranges::move(exits_.at(label).paths, std::back_inserter(paths));
    join(paths);
  }

  void record_break(Exits& exits) {
    Assignments& path = exits.paths.emplace_back();
    for (std::size_t depth = assigned_.size(); depth-- > exits.depth;)
      path.insert(assigned_[depth].begin(), assigned_[depth].end());
  }

  void run_loop(const Stmt& loop) {
    const u32 iterations = ++loop_depth_ <= deepest_repeated_loop ? 2 : 1;
    for (u32 iteration = 0; iteration < iterations; ++iteration) {
      run_one_of(std::span(loop.blocks).first(1), loop.label, true);
      run(loop.blocks[1]);
      evaluate(*loop.value);
    }
    --loop_depth_;
  }

  void run(const Block& block) {
    for (const Stmt& stmt : block) {
      Ref value = stmt.value ? evaluate(*stmt.value) : nullptr;
      switch (stmt.kind) {
        case StmtKind::declare: bind(stmt.variable.get(), value); break;
        case StmtKind::assign: store(*stmt.target, value); break;
        case StmtKind::evaluate: break;
        case StmtKind::loop: run_loop(stmt); break;
        case StmtKind::branch:
        case StmtKind::switch_:
        case StmtKind::scope: run_one_of(stmt.blocks, stmt.label, false); break;
        case StmtKind::break_: return record_break(exits_.at(stmt.label));
        case StmtKind::return_: return results_.push_back(value);
      }
    }
  }

  SymbolicValues values_;
  Assignments initial_;  ///< The values of immutable variables, and the first values of shared memory.
  std::vector<Assignments> assigned_{1};
  std::unordered_map<Label, Exits> exits_;
  std::vector<Ref> results_;  ///< What the function that is running may return.
  u32 loop_depth_ = 0;
};

}  // namespace

std::unordered_set<const Expr*> find_cancellation(const Module& module) {
  std::unordered_set<const Expr*> found = SymbolicRun(module.entry.body).values().sensitive_operations();
  found.erase(nullptr);
  return found;
}

}  // namespace weft::ir
