// WGSL has no fall-through. Cases that run on into each other become one case, in which each one's statements stand
// once, under the condition that the jump was to them or to earlier ones.
#include "base/contract.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

/// A `switch` as its statements in order, and where each group of labels starts among them.
struct SwitchBody {
  struct Entry {
    std::size_t start;
    std::vector<const clang::CaseStmt*> cases{};
    bool is_default = false;
  };
  std::vector<const clang::Stmt*> statements;
  std::vector<Entry> entries;

  explicit SwitchBody(const clang::Stmt* body) {
    if (const auto* compound = dyn_cast<clang::CompoundStmt>(body)) {
      for (const clang::Stmt* stmt : compound->body()) add(stmt);
    } else {
      add(body);
    }
  }

  void add(const clang::Stmt* stmt) {
    const auto* attributed = dyn_cast<clang::AttributedStmt>(stmt);
    if (attributed != nullptr && isa<clang::SwitchCase>(attributed->getSubStmt())) return add(attributed->getSubStmt());
    const auto* label = dyn_cast<clang::SwitchCase>(stmt);
    if (label == nullptr) return statements.push_back(stmt);
    if (entries.empty() || entries.back().start != statements.size()) entries.push_back({statements.size()});
    if (const auto* numbered = dyn_cast<clang::CaseStmt>(label)) {
      entries.back().cases.push_back(numbered);
    } else {
      entries.back().is_default = true;
    }
    add(label->getSubStmt());
  }
};

/// The statements from one group of labels to the next.
struct Section {
  std::vector<ir::Word> values;
  bool is_default;
  ir::Block block;
};

/// Makes one block of sections of which all but the last fall through. It runs when the jump is to any of them.
ir::Block joined_sections(std::span<Section> sections, const ir::ExprRef& selector, ir::LocationId location) {
  WEFT_EXPECTS(!sections.empty());
  ir::Block block;
  const auto or_is_among = [&](ir::ExprRef holds, std::span<const Section> targets) {
    for (const Section& section : targets) {
      for (const ir::Word value : section.values) {
        const ir::ExprRef matches = ir::make(ir::Op::equal, {selector, ir::constant(selector->type, {value})});
        holds = ir::add_local(block, "entered", ir::make(ir::Op::logical_or, {holds, matches}));
      }
    }
    return holds;
  };
  ir::ExprRef entered = ir::bool_constant(false);
  for (std::size_t i = 0; i + 1 < sections.size(); ++i) {
    entered = sections[i].is_default
                  ? ir::make(ir::Op::logical_not, {or_is_among(ir::bool_constant(false), sections.subspan(i + 1))})
                  : or_is_among(entered, sections.subspan(i, 1));
    block.emplace_back(ir::branch(entered, std::move(sections[i].block))).location = location;
  }
  ir::append(block, std::move(sections.back().block));
  return block;
}

}  // namespace

void Lowering::switch_statement(const clang::SwitchStmt& stmt) {
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const ir::ExprRef selector = emitter_.snapshot(value(stmt.getCond()), "selector");
  ir::Stmt made{.kind = ir::StmtKind::switch_, .value = selector, .label = module_.new_label()};
  const SwitchBody body(stmt.getBody());
  for (const clang::SwitchCase* label = stmt.getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase()) {
    const auto holds_label = [&](const SwitchBody::Entry& entry) {
      return isa<clang::DefaultStmt>(label) ? entry.is_default : std::ranges::count(entry.cases, label) != 0;
    };
    const auto* numbered = dyn_cast<clang::CaseStmt>(label);
    const At at(trace_, label->getBeginLoc());
    if (numbered != nullptr && numbered->caseStmtIsGNURange())
      trace_.refuse("WGSL has no ranges of cases", "use an if");
    if (std::ranges::none_of(body.entries, holds_label))
      trace_.refuse("this label jumps into a nested block", "put it directly in the switch");
  }

  // A declaration that a jump passes has no initialiser, but its name is in scope in the later cases.
  const auto is_passed_declaration = [&](std::size_t i) {
    return isa<clang::DeclStmt>(body.statements[i]) && !body.entries.empty() && i < body.entries.back().start;
  };
  for (std::size_t i = 0; i < body.statements.size(); ++i) {
    if (is_passed_declaration(i)) statement(body.statements[i]);
  }

  frame_->break_targets.push_back(made.label);
  ir::Block otherwise;
  std::vector<Section> run;
  for (const SwitchBody::Entry& entry : body.entries) {
    const bool is_last = &entry == &body.entries.back();
    const std::size_t end = is_last ? body.statements.size() : (&entry + 1)->start;
    Section& section = run.emplace_back(Section{.is_default = entry.is_default});
    for (const clang::CaseStmt* label : entry.cases)
      section.values.push_back(word_of(selector->type, label->getLHS()->EvaluateKnownConstInt(context_)));
    section.block = emitter_.nested([&] {
      for (std::size_t i = entry.start; i < end; ++i) {
        if (!is_passed_declaration(i)) statement(body.statements[i]);
      }
    });
    if (!is_last && !ir::always_exits(section.block)) continue;

    ir::Block block = joined_sections(run, selector, trace_.location());
    if (std::ranges::any_of(run, &Section::is_default)) {
      otherwise = std::move(block);
    } else {
      made.blocks.push_back(std::move(block));
      std::vector<ir::Word>& values = made.cases.emplace_back();
      for (const Section& joined : run) values.insert(values.end(), joined.values.begin(), joined.values.end());
    }
    run.clear();
  }
  frame_->break_targets.pop_back();
  made.blocks.push_back(std::move(otherwise));
  emitter_.add(std::move(made));
}

}  // namespace weft::compiler
