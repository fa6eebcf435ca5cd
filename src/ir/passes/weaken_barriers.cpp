// Makes a barrier order only workgroup memory, unless a buffer is written on one side of it and accessed on the other.
// WGSL's storageBarrier waits until the workgroup's stores to buffers have landed, which takes hundreds of cycles.
#include <algorithm>
#include <map>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

/// The span of times at which something happens. Each statement has a time, and all those in a loop have the same.
struct Interval {
  u32 first = ~0U;
  u32 last = 0;

  void include(u32 time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

struct BufferUse {
  Interval accessed;
  Interval written;

  bool spans(u32 time) const {
    return (written.first <= time && time <= accessed.last) || (accessed.first <= time && time <= written.last);
  }
};

bool is_written_resource(const Variable* variable) {
  return variable != nullptr && (variable->space == Space::mut_storage || variable->space == Space::mut_texture);
}

struct Timeline {
  std::map<const Variable*, BufferUse> buffers;
  std::vector<std::pair<Stmt*, u32>> barriers;
  u32 time = 0;

  void note_accesses(const Expr& expr) {
    if (is_fixed_property(expr.op)) return;
    if (is_written_resource(expr.variable.get())) buffers[expr.variable.get()].accessed.include(time);
    for (const ExprRef& arg : expr.args) note_accesses(*arg);
  }

  void add(Block& block, bool in_loop) {
    for (Stmt& stmt : block) {
      if (!in_loop) ++time;
      if (stmt.target) note_accesses(*stmt.target);
      if (stmt.value) note_accesses(*stmt.value);
      const Variable* written = written_variable(stmt);
      if (is_written_resource(written)) buffers[written].written.include(time);
      if (stmt.value && stmt.value->op == Op::workgroup_barrier) barriers.emplace_back(&stmt, time);
      for (Block& inner : stmt.blocks) add(inner, in_loop || stmt.kind == StmtKind::loop);
    }
  }
};

}  // namespace

void weaken_barriers(Module& module) {
  Timeline timeline;
  timeline.add(module.entry.body, false);
  for (const auto& barrier : timeline.barriers) {
    const auto spans = [&](const auto& buffer) { return buffer.second.spans(barrier.second); };
    if (std::ranges::none_of(timeline.buffers, spans)) barrier.first->value = make(Op::workgroup_memory_barrier);
  }
}

}  // namespace weft::ir
