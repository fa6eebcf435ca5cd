#include "ir/wgsl/statements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/contract.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

bool has_plain_step(const Stmt& loop) {
  return loop.blocks[1].size() == 1 && loop.blocks[1][0].kind == StmtKind::assign;
}

/// Whether `block[at]` declares the counter of a `for` that follows it, and is used nowhere else.
bool opens_for(const Block& block, std::size_t at) {
  if (block[at].kind != StmtKind::declare || at + 1 == block.size()) return false;
  const Stmt& next = block[at + 1];
  if (next.kind != StmtKind::loop || !has_plain_step(next) || next.blocks[1][0].target->variable != block[at].variable)
    return false;
  const auto is_counter = [&](const Expr& expr) { return expr.variable == block[at].variable; };
  return !is_effect(block[at].value->op) &&
         !any_expr(Block(block.begin() + static_cast<std::ptrdiff_t>(at + 2), block.end()), is_counter);
}

}  // namespace

std::string WgslStatements::operator()(const Block& body) {
  nested(body);
  return std::exchange(text_, {});
}

void WgslStatements::line(std::string_view text) { text_.append(2 * depth_, ' ').append(text) += '\n'; }

void WgslStatements::nested(const Block& block) {
  const std::size_t mark = names_.open();
  indented(block);
  names_.close(mark);
}

void WgslStatements::indented(const Block& block) {
  ++depth_;
  for (std::size_t i = 0; i < block.size(); ++i) {
    if (opens_for(block, i)) {
      loop(block[i + 1], &block[i]);
      ++i;
    } else {
      statement(block[i]);
    }
  }
  --depth_;
}

void WgslStatements::statement(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::declare: return line(declaration(stmt) + ';');
    case StmtKind::assign: return line(assignment(stmt) + ';');
    case StmtKind::evaluate: return effect(*stmt.value);
    case StmtKind::branch: return branch(stmt, "if");
    case StmtKind::loop: return loop(stmt, nullptr);
    case StmtKind::switch_:
    case StmtKind::scope: return switch_statement(stmt);
    case StmtKind::break_: return line("break;");
    case StmtKind::return_: return line(stmt.value ? fmt::format("return {};", print_(*stmt.value)) : "return;");
  }
  unexpected_stmt(stmt);
}

/// A `var` always gets a value, because in a loop naga would otherwise keep that of the last iteration (wgpu#9489).
std::string WgslStatements::declaration(const Stmt& stmt) {
  const Variable& variable = *stmt.variable;
  std::string value = print_(*stmt.value);
  if (stmt.value->op == Op::atomic_compare_exchange) {
    const std::string outcome = names_.add(&stmt, "outcome");
    line(fmt::format("let {} = {};", outcome, value));
    value = fmt::format("{0}({1}.old_value, {2}({1}.exchanged))", types_.name(variable.type), outcome,
                        types_.name(variable.type->element));
  }
  return fmt::format("{} {} = {}", variable.space == Space::var ? "var" : "let", names_.add(&variable, variable.name),
                     value);
}

std::string WgslStatements::assignment(const Stmt& stmt) const {
  const Expr& value = *stmt.value;
  const bool compound = value.op >= Op::add && value.op <= Op::shift_right && same(*stmt.target, *value.args[0]);
  if (!compound) return fmt::format("{} = {}", print_(*stmt.target), print_(value));
  return fmt::format("{} {}= {}", print_(*stmt.target), info(value.op).wgsl, print_(*value.args[1]));
}

void WgslStatements::effect(const Expr& call) {
  if (call.op == Op::workgroup_barrier) {
    line("storageBarrier();");
    if (orders_textures) line("textureBarrier();");
    line("workgroupBarrier();");
  } else {
    line(fmt::format("{}{};", call.op == Op::workgroup_uniform_load ? "_ = " : "", print_(call)));
  }
}

void WgslStatements::branch(const Stmt& stmt, std::string_view opening) {
  const bool inverted = stmt.blocks[0].empty();
  const Block& otherwise = stmt.blocks[inverted ? 0 : 1];
  line(fmt::format("{} {} {{", opening, print_(*(inverted ? make(Op::logical_not, {stmt.value}) : stmt.value))));
  nested(stmt.blocks[inverted ? 1 : 0]);
  if (otherwise.size() == 1 && otherwise[0].kind == StmtKind::branch) return branch(otherwise[0], "} else if");
  if (!otherwise.empty()) {
    line("} else {");
    nested(otherwise);
  }
  line("}");
}

void WgslStatements::loop(const Stmt& stmt, const Stmt* counter) {
  WEFT_EXPECTS(counter == nullptr || has_plain_step(stmt));
  const std::size_t mark = names_.open();
  const std::string start = counter != nullptr ? declaration(*counter) : "";
  const Block& step = stmt.blocks[1];
  const bool is_endless = scalar_value(stmt.value) == 1U;
  if (has_plain_step(stmt)) {
    line(fmt::format("for ({}; {}; {}) {{", start, print_(*stmt.value), assignment(step[0])));
  } else if (step.empty() && !is_endless) {
    line(fmt::format("while {} {{", print_(*stmt.value)));
  } else {
    line("loop {");
    if (!is_endless) nested({ir::branch(make(Op::logical_not, {stmt.value}), {make_break(stmt.label)})});
  }
  indented(stmt.blocks[0]);  // Its names stay taken: naga gives the body and `continuing` one scope.
  if (!step.empty() && !has_plain_step(stmt)) {
    ++depth_;
    line("continuing {");
    nested(step);
    line("}");
    --depth_;
  }
  line("}");
  names_.close(mark);
}

/// A scope is a `switch` with one case. A `loop` would cost one of naga's 64-bit loop counters.
void WgslStatements::switch_statement(const Stmt& stmt) {
  line(fmt::format("switch {} {{", stmt.value ? print_(*stmt.value) : "0u"));
  ++depth_;
  for (std::size_t i = 0; i < stmt.cases.size(); ++i) {
    std::vector<std::string> values;
    for (const Word value : stmt.cases[i]) values.push_back(print_(*constant(stmt.value->type, {value})));
    line(fmt::format("case {}: {{", fmt::join(values, ", ")));
    nested(stmt.blocks[i]);
    line("}");
  }
  line("default: {");
  nested(stmt.blocks.back());
  line("}");
  --depth_;
  line("}");
}

}  // namespace weft::ir
