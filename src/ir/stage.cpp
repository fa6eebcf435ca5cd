#include "ir/stage.hpp"

#include <bit>

#include "ir/messages.hpp"

namespace weft::ir {

std::string stage_place(Stage stage, const StageInvocation& invocation) {
  if (stage == Stage::vertex) return invocation_place(stage, {invocation.vertex_index, invocation.instance_index, 0});
  const auto position = std::bit_cast<vec4f>(invocation.inputs[0]);
  return invocation_place(stage, {static_cast<u32>(position.x), static_cast<u32>(position.y), 0});
}

}  // namespace weft::ir
