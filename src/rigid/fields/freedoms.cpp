#include <weft/transfer.hpp>

#include "base/fail.hpp"
#include "fields/freedom_kernels.weft.hpp"
#include "rigid/world/engine.hpp"

namespace weft::rigid {

std::pair<View<BodyFreedom>, View<JointRow>> Step::freedoms() const {
  if (context == nullptr) fail("freedoms needs a Step that a world has made");
  const View<Joint>& joints = context->model.joint_views().joints;
  const Buffer<BodyAnchors> anchors = commands.scratch<BodyAnchors>(bodies.size());
  const Buffer<BodyFreedom> all = commands.scratch<BodyFreedom>(bodies.size());
  zero(commands, anchors);
  commands.dispatch_over(list_anchors, {joints, bodies, anchors}, joints);
  commands.dispatch_over(find_freedoms, {joints, bodies, anchors, all}, bodies);
  const Buffer<JointRow> rows = commands.scratch<JointRow>(joint_rows_each * joints.size());
  commands.dispatch_over(list_joint_rows, {joints, bodies, anchors, rows}, joints);
  return {all, rows};
}

}  // namespace weft::rigid
