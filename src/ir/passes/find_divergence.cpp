// Finds a barrier, a derivative or a subgroup call that some invocations may not reach.
//
// It is a data-flow analysis after the section "Uniformity" of the WGSL specification, and is at least as strict, so
// what passes here passes Tint. It adds a level between uniform and varying, so that one subgroup alone may make
// subgroup calls. Given the subgroups' size, lane_bits.hpp lifts values such as `local_index / 32` to that level.
#include <algorithm>
#include <map>
#include <set>

#include "ir/passes/lane_bits.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

/// The set of invocations across which a value is the same, or which all reach a statement together.
enum class Uniformity { workgroup, subgroup, varying };

/// How a value differs between invocations.
struct Spread {
  Uniformity level = Uniformity::workgroup;
  LaneBits bits{};

  static Spread at(Uniformity level) { return {level, {.varying = level == Uniformity::varying ? LaneBits::all : 0}}; }

  /// The value as it is stored under that control.
  Spread under(Uniformity control) const {
    return control == Uniformity::varying ? at(control) : Spread{std::max(level, control), bits};
  }

  bool operator==(const Spread&) const = default;
};

struct Flow {
  bool reached = true;
  Uniformity control = Uniformity::workgroup;
  LocationId cause = 0;
  std::map<const Variable*, Spread> locals;

  void diverge(Uniformity uniformity, LocationId at) {
    if (uniformity > control) std::tie(control, cause) = std::pair(uniformity, at);
  }

  /// Merges another flow into this one. Its control counts even if it has exited, because the invocations that took it
  /// are missing from here on.
  void merge(const Flow& other) {
    diverge(other.control, other.cause);
    if (!other.reached) return;
    if (!reached) locals.clear();
    reached = true;
    for (const auto& [variable, spread] : other.locals) {
      Spread& own = locals.try_emplace(variable, spread).first->second;
      own = {std::max(own.level, spread.level), either(own.bits, spread.bits)};
    }
  }
};

/// Whether a statement can end other than by going on to the next.
bool has_exit(const Stmt& stmt, Label own) {
  if (stmt.kind == StmtKind::return_) return true;
  if (stmt.kind == StmtKind::break_) return own == 0;
  return std::ranges::any_of(stmt.blocks, [&](const Block& block) {
    return std::ranges::any_of(block,
                               [&](const Stmt& inner) { return has_exit(inner, stmt.label != 0 ? stmt.label : own); });
  });
}

class Analysis {
 public:
  Analysis(const Module& module, const SubgroupRuns& runs, const std::set<LocationId>& excused)
      : trusts_constants_(runs.trusts_constants), excused_(excused) {
    if (runs.size != 0) runs_.emplace(module, runs.size);
  }

  std::vector<Divergence> found;

  void block(const Block& statements, Flow& flow) {
    for (const Stmt& stmt : statements) {
      if (flow.reached) statement(stmt, flow);
    }
  }

 private:
  /// The level of an operation itself, apart from its operands.
  static Uniformity level_of(Op op) {
    switch (op) {
      case Op::global_id:
      case Op::local_id:
      case Op::local_index:
      case Op::vertex_index:
      case Op::instance_index:
      case Op::front_facing:
      case Op::subgroup_lane: return Uniformity::varying;
      case Op::subgroup_id: return Uniformity::subgroup;
      case Op::workgroup_id:
      case Op::workgroup_count:
      case Op::subgroup_size:
      case Op::has_subgroups:
      case Op::workgroup_uniform_load: return Uniformity::workgroup;
      default: break;
    }
    if (info(op).form == Form::input) unexpected_op(op, "an input whose uniformity is known");
    if (info(op).form == Form::reduction) return Uniformity::subgroup;
    return is_effect(op) ? Uniformity::varying : Uniformity::workgroup;
  }

  Spread spread_of_variable(const Variable& variable, const Flow& flow) const {
    if (const auto local = flow.locals.find(&variable); local != flow.locals.end()) return local->second;
    if (variable.space == Space::constant && trusts_constants_)
      return {.bits = {.ones = LaneBits::all << 7, .may_be_negative = false}};
    return Spread::at(variable.is_shared() || variable.space == Space::mut_texture || variable.is_port()
                          ? Uniformity::varying
                          : Uniformity::workgroup);
  }

  /// Looks into a helper that only names values and returns one, such as `warp_of(thread)`.
  LaneBits bits_of_call(const Function& function, std::span<const Spread> args, const LaneBits& otherwise) const {
    Flow inside;
    for (std::size_t i = 0; i < args.size(); ++i) inside.locals[function.parameters[i].get()] = args[i];
    for (const Stmt& stmt : function.body) {
      if (stmt.kind == StmtKind::return_) return spread_of(*stmt.value, inside).bits;
      if (stmt.kind != StmtKind::declare) break;
      inside.locals[stmt.variable.get()] = spread_of(*stmt.value, inside);
    }
    return otherwise;
  }

  Spread spread_of(const Expr& expr, const Flow& flow) const {
    if (expr.variable) return spread_of_variable(*expr.variable, flow);
    Uniformity level = level_of(expr.op);
    if (expr.op == Op::subgroup_shuffle) level = std::max(Uniformity::subgroup, spread_of(*expr.args[1], flow).level);
    if (is_effect(expr.op)) return Spread::at(level);
    if (expr.op == Op::member && runs_) {
      const auto named = id_vectors_.find(expr.args[0]->variable.get());
      if (named != id_vectors_.end()) return spread_of(*member(named->second, expr.position()), flow);
    }
    std::vector<Spread> args;
    std::vector<LaneBits> arg_bits;
    for (const ExprRef& arg : expr.args) {
      args.push_back(is_fixed_property(expr.op) && args.empty() ? Spread{} : spread_of(*arg, flow));
      arg_bits.push_back(args.back().bits);
      level = std::max(level, args.back().level);
    }
    if (!runs_) return Spread::at(level);
    LaneBits bits = runs_->bits_of(expr, arg_bits);
    if (expr.function) bits = bits_of_call(*expr.function, args, bits);
    return {bits.varying == 0 ? std::min(level, Uniformity::subgroup) : level, bits};
  }

  Uniformity uniformity_of(const Expr& expr, const Flow& flow) const { return spread_of(expr, flow).level; }

  Uniformity uniformity_of_indices(const Expr& place, const Flow& flow) const {
    if (place.variable) return Uniformity::workgroup;
    const Uniformity outer = uniformity_of_indices(*place.args[0], flow);
    return place.op == Op::index ? std::max(outer, uniformity_of(*place.args[1], flow)) : outer;
  }

  void follow_condition(const Stmt& stmt, Flow& flow) const {
    if (!excused_.contains(stmt.location)) flow.diverge(uniformity_of(*stmt.value, flow), stmt.location);
  }

  void check(const Stmt& stmt, const Flow& flow) {
    const Expr& call = *stmt.value;
    const Form form = info(call.op).form;
    if (form != Form::barrier && form != Form::derivative && !is_subgroup_call(call.op)) return;
    const Uniformity allowed = is_subgroup_call(call.op) ? Uniformity::subgroup : Uniformity::workgroup;
    Uniformity operand = Uniformity::workgroup;
    if (call.op == Op::workgroup_uniform_load) operand = uniformity_of_indices(*call.args[0], flow);
    if (call.args.size() == 2 && call.op != Op::subgroup_shuffle) operand = uniformity_of(*call.args[1], flow);
    if (flow.control > allowed || operand > allowed)
      found.push_back({stmt.location, flow.control > allowed ? flow.cause : 0, call.op});
  }

  void statement(const Stmt& stmt, Flow& flow) {
    if (stmt.value) check(stmt, flow);
    if (stmt.kind == StmtKind::declare) {
      flow.locals[stmt.variable.get()] = spread_of(*stmt.value, flow).under(flow.control);
      const bool regroups_ids = stmt.value->op == Op::swizzle || stmt.value->op == Op::construct;
      if (regroups_ids && !stmt.variable->is_mutable() && !reads_mutable(*stmt.value))
        id_vectors_[stmt.variable.get()] = stmt.value;
    } else if (stmt.kind == StmtKind::assign) {
      Spread spread = spread_of(*stmt.value, flow).under(flow.control);
      if (!stmt.target->variable) spread = Spread::at(std::max(spread.level, uniformity_of(*stmt.target, flow)));
      if (root(*stmt.target)->is_local()) flow.locals[root(*stmt.target)] = spread;
    } else if (stmt.kind == StmtKind::break_ || stmt.kind == StmtKind::return_) {
      if (stmt.kind == StmtKind::break_) exits_[stmt.label].merge(flow);
      flow.reached = false;
    } else if (!stmt.blocks.empty()) {
      compound(stmt, flow);
    }
  }

  void compound(const Stmt& stmt, Flow& flow) {
    Flow after{.reached = false};
    exits_[stmt.label] = after;
    if (stmt.kind == StmtKind::loop) {
      after = loop_fixed_point(stmt, flow);
    } else {
      for (const Block& inner : stmt.blocks) {
        Flow path = flow;
        if (stmt.value) follow_condition(stmt, path);
        block(inner, path);
        after.merge(path);
      }
    }
    if (stmt.label != 0) after.merge(exits_[stmt.label]);
    if (!has_exit(stmt, 0)) std::tie(after.control, after.cause) = std::pair(flow.control, flow.cause);
    flow = std::move(after);
  }

  /// Returns the flow at the test of a loop, once another iteration no longer changes it.
  Flow loop_fixed_point(const Stmt& loop, Flow head) {
    while (true) {
      follow_condition(loop, head);
      Flow iteration = head;
      block(loop.blocks[0], iteration);
      block(loop.blocks[1], iteration);
      Flow next = head;
      next.merge(iteration);
      if (next.control == head.control && next.locals == head.locals) return head;
      head = std::move(next);
    }
  }

  std::optional<LaneRuns> runs_;
  bool trusts_constants_;
  const std::set<LocationId>& excused_;
  std::map<Label, Flow> exits_;
  /// The values of immutable composites, whose parts may differ in their uniformity, as those of `global_id.xy()` do.
  std::map<const Variable*, ExprRef> id_vectors_;
};

/// A condition that has been reported counts as uniform in the next round, which uncovers those behind it.
std::vector<Divergence> divergent_calls(const Module& module, bool of_subgroups, const SubgroupRuns& runs) {
  std::vector<Divergence> all;
  std::set<LocationId> excused;
  while (true) {
    Analysis analysis(module, runs, excused);
    Flow flow;
    analysis.block(module.entry.body, flow);
    std::erase_if(analysis.found, [&](const Divergence& each) { return is_subgroup_call(each.op) != of_subgroups; });
    const auto caused = std::ranges::find_if(analysis.found, [](const Divergence& each) { return each.cause != 0; });
    if (caused == analysis.found.end()) {
      all.insert(all.end(), analysis.found.begin(), analysis.found.end());
      return all;
    }
    all.push_back(*caused);
    excused.insert(caused->cause);
  }
}

}  // namespace

std::vector<Divergence> find_divergent_barriers(const Module& module) { return divergent_calls(module, false, {}); }

std::vector<Divergence> find_divergent_subgroup_calls(const Module& module, const SubgroupRuns& runs) {
  return divergent_calls(module, true, runs);
}

}  // namespace weft::ir
