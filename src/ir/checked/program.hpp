// A module made quick to interpret: statements become a flat list with jumps, so that an invocation can pause at a
// barrier, and every local and intermediate result has a fixed place.
#pragma once

#include <deque>
#include <vector>

#include "ir/module.hpp"

namespace weft::ir {

struct Routine;

/// Workgroup memory has no layout to keep, so it holds a `Word` for each scalar.
inline constexpr u32 workgroup_cell_bytes = sizeof(Word);

/// Where one scalar of a value lies in shared memory.
struct Cell {
  u32 offset;
  u32 bytes;
  bool is_half;
};

struct Node {
  const Expr* expr = nullptr;
  Op op = Op::constant;
  std::vector<Node> args;
  u32 result = 0;  ///< Where its value goes in the scratch words.
  /// For a local, its place in the frame. For a binding, its number; workgroup memory comes after the last.
  /// For a `member` or an `index`, the offset or the stride: in bytes within shared memory, else in words.
  u32 position = 0;
  bool in_memory = false;  ///< It is a place in a binding or in workgroup memory.
  bool is_scalar_operator = false;
  const Word* known = nullptr;  ///< The words of a constant or a table.
  std::vector<Cell> cells;      ///< Where each scalar of a place in memory lies, from the place's start.
  const Routine* callee = nullptr;
};

struct Step {
  enum class Kind { assign, effect, jump, jump_unless, jump_by_value, return_ };
  Kind kind;
  LocationId location = 0;
  Node value{};
  Node target{};  ///< Its `expr` is null if there is none.
  u32 next = 0;   ///< The target of a jump. A `jump_by_value` goes there if no case matches.
  std::vector<std::pair<Word, u32>> cases{};
};

struct Routine {
  std::vector<Step> steps;
  std::vector<u32> parameters;  ///< The position of each parameter in the frame.
};

struct Program {
  explicit Program(Module source);

  Module module;
  Routine entry;
  std::deque<Routine> helpers;
  std::vector<ExprRef> declared;  ///< Keeps alive the targets that were made for declarations.
  u32 frame_words = 0;            ///< Nothing recurses, so all functions share one frame, each with its own part.
  u32 scratch_words = 0;
  bool cooperates;
  bool takes_derivatives;
  std::vector<u32> input_places;  ///< The ports lie in the frame.
  std::vector<u32> output_places;
};

}  // namespace weft::ir
