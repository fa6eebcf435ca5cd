#include "ir/cuda/statements.hpp"

#include <fmt/format.h>

#include <utility>

namespace weft::ir {

std::string CudaStatements::operator()(const Block& body, std::size_t depth) {
  depth_ = depth - 1;
  nested(body);
  return std::exchange(text_, {});
}

void CudaStatements::line(std::string_view text) { text_.append(2 * depth_, ' ').append(text) += '\n'; }

void CudaStatements::indented(const Block& block) {
  ++depth_;
  for (const Stmt& stmt : block) statement(stmt);
  --depth_;
}

void CudaStatements::nested(const Block& block) {
  const std::size_t mark = names_.open();
  indented(block);
  names_.close(mark);
}

void CudaStatements::statement(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::declare: return declaration(stmt);
    case StmtKind::assign: return line(fmt::format("{} = {};", print_(*stmt.target), print_(*stmt.value)));
    case StmtKind::evaluate: return line(print_(*stmt.value) + ';');
    case StmtKind::branch: return branch(stmt);
    case StmtKind::loop:
    case StmtKind::switch_:
    case StmtKind::scope: return labelled(stmt);
    case StmtKind::break_:
      if (stmt.label == innermost_) return line("break;");
      jumped_to_.insert(stmt.label);
      return line(fmt::format("goto after{};", stmt.label));
    case StmtKind::return_: return line(stmt.value ? fmt::format("return {};", print_(*stmt.value)) : leave_);
  }
  unexpected_stmt(stmt);
}

void CudaStatements::declaration(const Stmt& stmt) {
  const Variable& variable = *stmt.variable;
  const std::string value = print_(*stmt.value);
  line(fmt::format("{}{} {} = {};", variable.space == Space::var ? "" : "const ", types_.name(variable.type),
                   names_.add(&variable, variable.name), value));
}

void CudaStatements::branch(const Stmt& stmt) {
  line(fmt::format("if ({}) {{", print_(*stmt.value)));
  nested(stmt.blocks[0]);
  if (!stmt.blocks[1].empty()) {
    line("} else {");
    nested(stmt.blocks[1]);
  }
  line("}");
}

void CudaStatements::labelled(const Stmt& stmt) {
  const Label outer = std::exchange(innermost_, stmt.kind == StmtKind::scope ? innermost_ : stmt.label);
  if (stmt.kind == StmtKind::switch_) {
    line(fmt::format("switch ({}) {{", print_(*stmt.value)));
    switch_cases(stmt);
  } else {
    if (stmt.unroll == Unroll::never) line("#pragma unroll 1");
    line(stmt.kind == StmtKind::loop ? fmt::format("while ({}) {{", print_(*stmt.value)) : "{");
    const std::size_t mark = names_.open();
    for (const Block& part : stmt.blocks) indented(part);
    names_.close(mark);
  }
  line("}");
  innermost_ = outer;
  if (jumped_to_.erase(stmt.label) != 0) line(fmt::format("after{}:;", stmt.label));
}

void CudaStatements::switch_cases(const Stmt& stmt) {
  ++depth_;
  for (std::size_t i = 0; i < stmt.blocks.size(); ++i) {
    std::string labels = i < stmt.cases.size() ? "" : "default: ";
    for (std::size_t k = 0; i < stmt.cases.size() && k < stmt.cases[i].size(); ++k)
      labels += fmt::format("case {}: ", types_.literal(stmt.value->type, &stmt.cases[i][k]));
    line(labels + '{');
    nested(stmt.blocks[i]);
    line("} break;");
  }
  --depth_;
}

}  // namespace weft::ir
