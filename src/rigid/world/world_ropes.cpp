#include "rigid/world/world_state.hpp"
#include "runtime/staged.hpp"
#include "world/rope_kernels.weft.hpp"

namespace weft::rigid {

View<RopeSpan> World::rope_spans(Commands& commands) {
  const Model& model = state().current().model;
  const std::vector<JointEntry>& joints = model.registry().joints;
  std::vector<u32> pulleys;
  for (u32 i = 0; i < joints.size(); ++i) {
    if (joints[i].serial != 0 && joints[i].kind == Joint::pulley) pulleys.push_back(i);
  }
  const Buffer<RopeSpan> spans = commands.scratch<RopeSpan>(spans_of_a_rope * pulleys.size());
  if (!pulleys.empty()) {
    commands.dispatch_threads(find_rope_spans, {staged(commands, pulleys), model.joints(), model.views().bodies, spans},
                              pulleys.size());
  }
  return spans;
}

std::vector<RopeSpan> World::rope_spans() {
  Commands commands(device());
  const View<RopeSpan> spans = rope_spans(commands);
  if (spans.empty()) return {};
  const Readback<RopeSpan> read = commands.read(spans);
  commands.submit();
  return read.get();
}

}  // namespace weft::rigid
