#include "rigid/step_phases.hpp"
#include "solver/tracking_kernels.weft.hpp"

namespace weft::rigid {

void record_tracking(Commands& commands, const StepInputs& in) {
  const View<Joint>& joints = in.joints.joints;
  if (joints.empty()) return;
  commands.dispatch_over(track_joints, {in.params, in.work.counts, in.views.bodies, in.work.solver_bodies, joints},
                         joints);
}

}  // namespace weft::rigid
