#include "fdtd/solver/interface_driver.hpp"

#include "solver/interface_kernels.weft.hpp"

namespace weft::fdtd {

InterfaceDriver::InterfaceDriver(const Device& device, const Interfaces& interfaces, View<vec4f> pole_states)
    : edges_(device, interfaces.means),
      patches_(device, interfaces.patches, "interface patches"),
      quads_(device, interfaces.quads, "cut quads"),
      media_(device, interfaces.media, "interface media"),
      poles_(device, interfaces.poles, "interface poles"),
      means_(device, quads_.size(), "cut fields"),
      states_(std::move(pole_states)) {}

void InterfaceDriver::record_step(Commands& commands, const View<vec4f>& e) const {
  if (patches_.empty()) return;
  edges_.record_changes(commands, e);
  commands.dispatch_threads(step_patches, {patches_, quads_, media_, poles_, edges_.changes, states_, means_},
                            patches_.size());
  commands.dispatch_threads(set_cut_edges, {edges_.edges, edges_.terms, means_.as<f32>(), edges_.before, e.as<f32>()},
                            edges_.edges.size());
}

}  // namespace weft::fdtd
