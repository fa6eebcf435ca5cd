// Structured statements. There is no `continue`: it is a break out of a scope around the loop's body.
#pragma once

#include <vector>

#include "ir/expr.hpp"

namespace weft::ir {

struct Stmt;
using Block = std::vector<Stmt>;

/// Names a loop, a switch or a scope. 0 is none.
using Label = u32;

/// A position in `Module::locations`, from 1. 0 is none.
using LocationId = u32;

enum class StmtKind {
  declare,   ///< `variable` starts as `value`, and is visible to the end of the block.
  assign,    ///< The place `target` becomes `value`.
  evaluate,  ///< Runs the effect `value`.
  branch,    ///< Runs `blocks[0]` if `value` is true, and else `blocks[1]`.
  loop,      ///< While `value` is true, runs the body `blocks[0]` and the step `blocks[1]`, which never exits.
  switch_,   ///< Runs `blocks[i]` if `value` is among `cases[i]`, and else the last block. Nothing falls through.
  scope,     ///< Runs `blocks[0]`. It is a labelled block, which exists so that a break can name it.
  break_,    ///< Goes on after the enclosing loop, switch or scope that has this `label`.
  return_,   ///< Returns from the function, with `value` if it has a result.
};

/// What the user asked for a loop.
enum class Unroll { automatic, always, never };

struct Stmt {
  StmtKind kind;
  ExprRef value{};
  ExprRef target{};
  VariableRef variable{};
  std::vector<Block> blocks{};
  std::vector<std::vector<Word>> cases{};
  Label label = 0;
  Unroll unroll = Unroll::automatic;
  LocationId location = 0;
};

Stmt declare(VariableRef variable, ExprRef value);
Stmt assign(ExprRef target, ExprRef value);
Stmt evaluate(ExprRef effect);
Stmt branch(ExprRef condition, Block if_true, Block if_false = {});
Stmt loop(Label label, ExprRef condition, Block body, Block step = {});
Stmt scope(Label label, Block body);
Stmt make_break(Label label);
Stmt make_return(ExprRef value = nullptr);

/// Declares a local at the end of `block` and gives its use.
ExprRef add_local(Block& block, std::string name, ExprRef value, Space space = Space::temporary);

/// These move the statements of `more` to the end of `block`, and to its start.
void append(Block& block, Block more);
void prepend(Block& block, Block more);

/// Whether control never runs off the end of `block`.
bool always_exits(const Block& block);

/// Follows a switch that lists every kind of statement, and throws an internal error.
[[noreturn]] void unexpected_stmt(const Stmt& stmt);

}  // namespace weft::ir
