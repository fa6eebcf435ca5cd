// Spells what a vertex or a fragment shader takes and gives.
#pragma once

#include "ir/module.hpp"
#include "ir/names.hpp"

namespace weft::ir {

/// The entry has a parameter for each input, and a `var` for each output, which it returns in a struct.
struct StageInterface {
  StageInterface(const Module& module, Names& names);

  std::vector<std::string> parameters;
  std::string result_struct;  ///< All of these are empty if there are no outputs.
  std::string result_type;
  std::string first_lines;
  std::string last_line;
};

}  // namespace weft::ir
