#include "weftc/checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/optimize.hpp"
#include "ir/pass_manager.hpp"
#include "ir/subgroup_runs.hpp"
#include "ir/text/text.hpp"
#include "ir/walk.hpp"

namespace weft::compiler {
namespace {

void report_divergence(const ir::Module& module, const ir::Divergence& found, const ExitAdvice& advice,
                       Diagnostics& diagnostics) {
  const std::vector<ir::Location> chain = ir::call_chain(module, found.call);
  const std::string entry = library_entry(chain);
  const std::string_view call = entry.empty() ? ir::info(found.op).name : entry;
  const bool is_subgroup_call = ir::is_subgroup_call(found.op);
  const bool is_derivative = ir::info(found.op).form == ir::Form::derivative;
  const std::string_view peers = is_subgroup_call ? "subgroup" : is_derivative ? "draw" : "workgroup";
  if (found.cause == 0) {
    diagnostics.report(chain, fmt::format("the lane or place given to {} is not uniform across the {}", call, peers),
                       "compute it from uniform values, or use subgroup_shuffle");
    return;
  }
  std::string hint = is_subgroup_call ? "guard the work and not the subgroup call, or branch on what all of its lanes "
                                        "share, such as local_index / subgroup_size or subgroup_any(condition)"
                                      : "guard the work and not the barrier, or share the condition with "
                                        "workgroup_uniform_load";
  if (advice.contains(found.cause)) hint = advice.at(found.cause);
  if (is_derivative)
    hint = "it takes derivatives, so call it before the branch, or give a texture its level with sample_level";
  const std::string cause = ir::describe(ir::call_chain(module, found.cause), "note", "invocations may part here");
  diagnostics.report(chain,
                     fmt::format("{} is in non-uniform control flow: part of the {} may not reach it", call, peers),
                     hint, cause.substr(0, cause.find('\n')));
}

/// Returns the subgroup calls that are left at the size of subgroup that suits the kernel best.
std::vector<ir::Divergence> fewest_split_calls(const std::string& text) {
  std::optional<std::vector<ir::Divergence>> fewest;
  for (const u32 size : ir::all_subgroup_sizes) {
    std::vector<ir::Divergence> found = ir::split_subgroup_calls(text, {.standalone = true}, {size, true});
    if (!fewest || found.size() < fewest->size()) fewest = std::move(found);
    if (fewest->empty()) break;
  }
  return *fewest;
}

/// Returns the only stage that has an operation, if there is one.
std::optional<ir::Stage> stage_of(ir::Op op) {
  if (op == ir::Op::discard || ir::info(op).form == ir::Form::derivative) return ir::Stage::fragment;
  if (ir::is_subgroup_call(op) || ir::info(op).form == ir::Form::barrier) return ir::Stage::compute;
  return std::nullopt;
}

void check_stage(const ir::Module& module, Diagnostics& diagnostics) {
  ir::visit_stmts(module.entry.body, [&](const ir::Stmt& stmt) {
    ir::visit_own_exprs(stmt, [&](const ir::Expr& expr) {
      const ir::Stage needed = stage_of(expr.op).value_or(module.stage);
      if (needed == module.stage) return;
      const std::vector<ir::Location> chain = ir::call_chain(module, stmt.location);
      const std::string entry = library_entry(chain);
      const std::string_view call = entry.empty() ? ir::info(expr.op).name : entry;
      diagnostics.report(chain,
                         fmt::format("only a {} can call {}",
                                     needed == ir::Stage::fragment ? "fragment function" : "compute kernel", call),
                         "do without it here, or pass its result in");
    });
  });
}

/// Tint allows 127 levels, and counts a branch and its block as one each.
void check_nesting(ir::Module& module, Diagnostics& diagnostics) {
  constexpr u32 deepest = 60;
  for (const ir::Block* body : ir::bodies(module)) {
    for (const ir::Stmt& stmt : *body) {
      if (ir::nesting_depth({stmt}) <= deepest) continue;
      diagnostics.report(ir::call_chain(module, stmt.location),
                         fmt::format("statements nest more than {} deep here, each 'else if' included", deepest),
                         "use a switch or a table");
    }
  }
}

/// A loop over a `Constant` or the subgroup's size unrolls later. One over run-time data never will.
void check_unrolling(ir::Module module, Diagnostics& diagnostics) {
  ir::Target sample{.subgroup_size = 32};
  for (const ir::VariableRef& binding : module.bindings)
    sample.bindings.push_back({.constant = binding->type == ir::bool_type() ? 1U : 2U});
  ir::optimize(module, sample);
  for (const ir::Block* body : ir::bodies(module)) {
    ir::visit_stmts(*body, [&](const ir::Stmt& stmt) {
      if (stmt.unroll != ir::Unroll::always) return;
      diagnostics.report(ir::call_chain(module, stmt.location),
                         "this loop cannot be unrolled: it has no known count of at most 1024 rounds",
                         "count from a constant to a constant or a Constant<T>, or remove WEFT_UNROLL");
    });
  }
}

}  // namespace

/// Barriers are checked before constants are substituted, so that the kernel is sound for every value that they may
/// have.
void check_kernel(ir::Module& module, const ExitAdvice& advice, Diagnostics& diagnostics) {
  const std::string text = ir::to_text(module);
  ir::Module structured = ir::from_text(text);
  ir::PassManager(structured).run(WEFT_PASS(ir::lower_exits), {ir::Invariant::exits_lowered});
  check_nesting(structured, diagnostics);
  check_stage(structured, diagnostics);

  std::vector<ir::Divergence> found = ir::find_divergent_barriers(structured);
  module.needs_subgroup_runs = !ir::find_divergent_subgroup_calls(structured).empty();
  if (module.needs_subgroup_runs) {
    // One condition is one fault, even if both a barrier and a subgroup call are under it.
    for (const ir::Divergence& split : fewest_split_calls(text)) {
      if (split.cause == 0 || std::ranges::count(found, split.cause, &ir::Divergence::cause) == 0)
        found.push_back(split);
    }
  }
  for (const ir::Divergence& each : found) report_divergence(structured, each, advice, diagnostics);
  check_unrolling(ir::from_text(text), diagnostics);
}

}  // namespace weft::compiler
