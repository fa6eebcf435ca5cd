#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {

ir::Stmt Lowering::loop_of(const LoopParts& parts) {
  ir::Stmt loop = ir::loop(module_.new_label(), ir::bool_constant(true), {});
  const std::size_t stand_ins = stand_ins_;
  const auto test = [&](bool may_be_header) {
    const ir::ExprRef condition = parts.condition();
    if (may_be_header && emitter_.current_block()->empty()) {
      loop.value = condition;
    } else {
      emitter_.add(ir::branch(ir::make(ir::Op::logical_not, {condition}),
                              emitter_.nested([&] { emitter_.add(ir::make_break(loop.label)); })));
    }
  };
  loop.blocks[0] = emitter_.nested([&] {
    if (!parts.tests_last) test(true);
    const ir::Label iteration = module_.new_label();
    frame_->break_targets.push_back(loop.label);
    frame_->continue_targets.push_back(iteration);
    emitter_.add(ir::scope(iteration, emitter_.nested(parts.body)));
    frame_->break_targets.pop_back();
    frame_->continue_targets.pop_back();
    if (parts.tests_last) test(false);
  });
  if (parts.step) loop.blocks[1] = emitter_.nested(parts.step);
  // The step of `for (; auto x = f(); g(x))` uses what the body declares, and only the body can see that.
  if (ir::scalar_value(loop.value) == 1U) ir::append(loop.blocks[0], std::exchange(loop.blocks[1], {}));
  if (stand_ins_ == stand_ins) loop.unroll = parts.unroll;
  return loop;
}

/// A pointer that gains a target in one iteration has it at the start of the next. So the loop is lowered again until
/// no pointer from outside it gains one.
void Lowering::add_loop(const LoopParts& parts) {
  const std::size_t outer_locals = emitter_.locals_so_far();
  const auto crosses_iterations = [&](const PointerFlow::Link& link) {
    return emitter_.declared_before(link.holder, outer_locals) && !emitter_.declared_since(link.root, outer_locals);
  };
  while (true) {
    const std::size_t first_link = emitter_.flow().links().size();
    ir::Stmt loop = loop_of(parts);
    if (std::ranges::none_of(std::span(emitter_.flow().links()).subspan(first_link), crosses_iterations))
      return emitter_.add(std::move(loop));
  }
}

/// Macros wrap their statements in `do { ... } while (false)`, which needs no loop.
void Lowering::run_once(const clang::Stmt* body) {
  const ir::Label end = module_.new_label();
  frame_->break_targets.push_back(end);
  frame_->continue_targets.push_back(end);
  ir::Block block = emitter_.nested([&] { statement(body); });
  frame_->break_targets.pop_back();
  frame_->continue_targets.pop_back();
  if (!block.empty()) emitter_.add(ir::scope(end, std::move(block)));
}

bool Lowering::loop_statement(const clang::Stmt& stmt, ir::Unroll unroll) {
  const At at(trace_, stmt.getBeginLoc());
  const auto test_of = [&](const clang::Stmt* declaration, const clang::Expr* condition) {
    return [=, this] {
      statement(declaration);
      return condition != nullptr ? value(condition) : ir::bool_constant(true);
    };
  };
  const auto run = [&](const clang::Stmt* part) { return [=, this] { statement(part); }; };
  if (const auto* counted = dyn_cast<clang::ForStmt>(&stmt)) {
    statement(counted->getInit());
    add_loop({test_of(counted->getConditionVariableDeclStmt(), counted->getCond()), run(counted->getBody()),
              run(counted->getInc()), false, unroll});
  } else if (const auto* plain = dyn_cast<clang::WhileStmt>(&stmt)) {
    add_loop(
        {test_of(plain->getConditionVariableDeclStmt(), plain->getCond()), run(plain->getBody()), {}, false, unroll});
  } else if (const auto* repeated = dyn_cast<clang::DoStmt>(&stmt)) {
    const std::optional<llvm::APSInt> repeats = repeated->getCond()->getIntegerConstantExpr(context_);
    if (repeats && repeats->isZero()) {
      run_once(repeated->getBody());
    } else {
      add_loop({test_of(nullptr, repeated->getCond()), run(repeated->getBody()), {}, true, unroll});
    }
  } else if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&stmt)) {
    range_for(*ranged, unroll);
  } else {
    return false;
  }
  return true;
}

/// A loop over an array or a binding counts, and takes no address.
void Lowering::range_for(const clang::CXXForRangeStmt& stmt, ir::Unroll unroll) {
  statement(stmt.getInit());
  const QualType type = stmt.getRangeInit()->getType();
  const auto body = [&] {
    statement(stmt.getLoopVarStmt());
    statement(stmt.getBody());
  };
  if (array_element(type).isNull() && types_.category(type) != Category::handle) {
    statement(stmt.getRangeStmt());
    statement(stmt.getBeginStmt());
    statement(stmt.getEndStmt());
    add_loop({[&] { return value(stmt.getCond()); }, body, [&] { lower(stmt.getInc()); }, false, unroll});
    return;
  }

  Operand range = as_object(lower(stmt.getRangeInit()), "items");
  const bool is_binding = range.kind == Operand::Kind::handle;
  const ir::ExprRef count = is_binding ? ir::make(ir::Op::size, {range.expr}) : ir::u32_constant(range.type()->count);
  if (is_binding) range.kind = Operand::Kind::place;
  const ir::ExprRef i = emitter_.variable(stmt.getLoopVariable()->getNameAsString() + "_index", ir::u32_constant(0));
  frame_->range_items[stmt.getBeginStmt()->getSingleDecl()] =
      range.inner([&](const ir::ExprRef& whole) { return ir::index(whole, i); });
  const auto step = [&] { emitter_.store(Operand::place(i), ir::make(ir::Op::add, {i, ir::u32_constant(1)})); };
  add_loop({[&] { return ir::make(ir::Op::less, {i, count}); }, body, step, false, unroll});
}

}  // namespace weft::compiler
