#include "fdtd/solver/nonlinear_driver.hpp"

#include "solver/nonlinear_kernels.weft.hpp"

namespace weft::fdtd {

NonlinearDriver::NonlinearDriver(const Device& device, const NonlinearEdges& edges, u32 quads, View<u32> fault)
    : edges_(device, edges.neighbours),
      coefficients_(device, edges.coefficients, "nonlinear coefficients"),
      linear_(device, coefficients_.size(), "linear fields"),
      quads_(quads),
      fault_(std::move(fault)) {}

void NonlinearDriver::record_step(Commands& commands, const View<vec4f>& e, u64 state) const {
  if (empty()) return;
  const detail::Arguments<NonlinearLayout> bindings{NonlinearStep{static_cast<u32>(state), quads_, least_slope_share},
                                                    edges_.edges,
                                                    edges_.terms,
                                                    coefficients_,
                                                    edges_.before,
                                                    linear_,
                                                    e.as<f32>(),
                                                    fault_};
  commands.dispatch_threads(advance_linear_fields, bindings, linear_.size());
  commands.dispatch_threads(solve_nonlinear_fields, bindings, linear_.size());
}

void NonlinearDriver::persist(Archive& archive) const {
  if (!empty()) archive.buffer(linear_);
}

}  // namespace weft::fdtd
