// What the passes that unroll loops share.
#pragma once

#include <unordered_map>

#include "ir/module.hpp"
#include "ir/walk.hpp"

namespace weft::ir {

/// Copies statements, giving their locals and labels new identities.
struct Cloner {
  Module& module;
  Substitutions substitutions{};
  std::unordered_map<Label, Label> labels{};

  Stmt clone(Stmt stmt);
};

/// Returns the value that `counter` was last given in the statements `before`, or null if that is not certain.
ExprRef starting_value(const Block& before, const Variable* counter);

/// Returns about how many operations an iteration takes, if it runs straight through: with no loop, barrier or exit in
/// it. Those are the loops for which counting iterations is a large part of the cost.
std::optional<std::size_t> straight_iteration_size(const Stmt& loop);

/// The most operations that a loop is unrolled to, unless the user asks.
inline constexpr std::size_t most_unrolled_size = 2048;

}  // namespace weft::ir
