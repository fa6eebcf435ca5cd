#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

ir::Unroll unroll_hint(const clang::AttributedStmt& stmt) {
  for (const clang::Attr* attribute : stmt.getAttrs()) {
    const auto* hint = dyn_cast<clang::LoopHintAttr>(attribute);
    if (hint != nullptr && hint->getOption() == clang::LoopHintAttr::Unroll)
      return hint->getState() == clang::LoopHintAttr::Disable ? ir::Unroll::never : ir::Unroll::always;
  }
  return ir::Unroll::automatic;
}

bool mentions(const clang::Stmt* code, const clang::VarDecl& variable) {
  const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(code);
  if (name != nullptr) return name->getDecl() == &variable;
  return code != nullptr &&
         std::ranges::any_of(code->children(), [&](const clang::Stmt* child) { return mentions(child, variable); });
}

}  // namespace

bool Lowering::is_reachable() const {
  const ir::Block& block = *emitter_.current_block();
  return !frame_->plain_result &&
         (block.empty() || (block.back().kind != ir::StmtKind::break_ && block.back().kind != ir::StmtKind::return_));
}

void Lowering::statement(const clang::Stmt* stmt) {
  if (stmt == nullptr || isa<clang::NullStmt>(stmt) || !is_reachable()) return;
  const At at(trace_, stmt->getBeginLoc());
  if (!survives([&] { reachable_statement(stmt); })) frame_->lacks_statements = true;
}

void Lowering::reachable_statement(const clang::Stmt* stmt) {
  if (const auto* expr = dyn_cast<clang::Expr>(stmt)) {
    lower(expr);
  } else if (const auto* compound = dyn_cast<clang::CompoundStmt>(stmt)) {
    for (const clang::Stmt* inner : compound->body()) statement(inner);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl* decl : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(decl)) declare(*variable);
    }
  } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(stmt)) {
    if (!loop_statement(*attributed->getSubStmt(), unroll_hint(*attributed))) statement(attributed->getSubStmt());
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(stmt)) {
    if_statement(*branch);
  } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(stmt)) {
    switch_statement(*choice);
  } else if (const auto* result = dyn_cast<clang::ReturnStmt>(stmt)) {
    return_statement(result->getRetValue());
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(stmt)) {
    emitter_.add(
        ir::make_break((isa<clang::BreakStmt>(stmt) ? frame_->break_targets : frame_->continue_targets).back()));
  } else if (const auto* tried = dyn_cast<clang::CXXTryStmt>(stmt)) {
    trace_.report("a GPU has no exceptions", "return a status, or use assert");
    statement(tried->getTryBlock());
  } else if (const auto* labelled = dyn_cast<clang::LabelStmt>(stmt)) {
    statement(labelled->getSubStmt());
  } else if (isa<clang::GotoStmt, clang::IndirectGotoStmt, clang::SwitchCase>(stmt)) {
    trace_.refuse("WGSL has no 'goto' and no jump into a nested block", "use break, continue or return");
  } else if (!loop_statement(*stmt, ir::Unroll::automatic)) {
    trace_.refuse(fmt::format("'{}' cannot run on a GPU", trace_.source_of(*stmt)), "write it in plain C++");
  }
}

void Lowering::bind(const clang::VarDecl& variable, Operand initial, bool is_parameter) {
  std::string name = variable.getNameAsString();
  if (const auto* decomposed = dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl* binding : decomposed->bindings())
      name += (name.empty() ? "" : "_") + binding->getNameAsString();
  }
  const bool is_own_variable =
      initial.kind == Operand::Kind::value && !is_parameter && !immovable_.contains(initial.expr->variable.get());
  frame_->locals[&variable] =
      is_own_variable ? Operand::place(emitter_.variable(name, initial.expr)) : as_object(std::move(initial), name);
}

void Lowering::declare(const clang::VarDecl& variable) {
  const At at(trace_, variable.getLocation());
  if (survives([&] { initialize(variable); })) return;
  frame_->locals[&variable] = {Operand::Kind::refused};
  if (const auto* decomposed = dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl* binding : decomposed->bindings()) frame_->locals[binding] = {Operand::Kind::refused};
  }
}

void Lowering::initialize(const clang::VarDecl& variable) {
  const QualType type = variable.getType();
  const auto* decomposed = dyn_cast<clang::DecompositionDecl>(&variable);
  // A constant is looked up where it is used, which lets it have a type such as `long double`.
  const bool may_be_constant = decomposed == nullptr && type.isConstQualified() &&
                               types_.category(type) != Category::bundle && !types_.holds_address(type);
  if (variable.hasGlobalStorage() || (may_be_constant && variable.hasInit() && variable.evaluateValue() != nullptr))
    return;

  const clang::Expr* init = variable.getInit();
  if (!type->isReferenceType() && !type->isRecordType() && types_.category(type) == Category::value)
    types_.value_type(type);
  // A member's initialiser may read the members before it, as in `Range range{x, range.low + 1}`.
  const auto* list = init != nullptr ? dyn_cast<clang::InitListExpr>(init->IgnoreImplicit()) : nullptr;
  if (list != nullptr && type->isRecordType() && !type->isUnionType() && types_.category(type) == Category::value &&
      !list->isTransparent() && mentions(list, variable)) {
    bind(variable, blank_object(type), false);
    Operand object = named(variable);
    for (unsigned i = 0; i < list->getNumInits(); ++i)
      initialize_member(object, *type->getAsCXXRecordDecl(), i, list->getInit(i));
    return;
  }
  bind(variable, init != nullptr ? lower(init) : blank_object(type), false);
  if (decomposed == nullptr) return;
  for (const clang::BindingDecl* binding : decomposed->bindings()) {
    if (const clang::VarDecl* holder = binding->getHoldingVar()) declare(*holder);
  }
}

void Lowering::if_statement(const clang::IfStmt& stmt) {
  if (library_branch(stmt)) return;
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const ir::ExprRef condition = value(stmt.getCond());
  if (const std::optional<ir::Word> known = ir::scalar_value(condition))
    return statement(*known != 0 ? stmt.getThen() : stmt.getElse());
  note_exit(stmt);
  ir::Block if_true = emitter_.nested([&] { statement(stmt.getThen()); });
  ir::Block if_false = emitter_.nested([&] { statement(stmt.getElse()); });
  emitter_.add(ir::branch(condition, std::move(if_true), std::move(if_false)));
}

void Lowering::return_statement(const clang::Expr* expr) {
  Operand result = expr == nullptr ? Operand{} : lower(expr);
  if (isa<clang::CXXConstructorDecl>(frame_->function))
    result = frame_->self.is_object() ? Operand::value(frame_->self.expr) : frame_->self;
  if (frame_->results == nullptr) {
    emitter_.add(ir::make_return(result.expr));
  } else if (frame_->end == 0 && emitter_.current_block() == frame_->own_block) {
    frame_->plain_result = std::move(result);
  } else {
    if (frame_->end == 0) frame_->end = module_.new_label();
    frame_->results->add(result);
    emitter_.add(ir::make_break(frame_->end));
  }
}

}  // namespace weft::compiler
