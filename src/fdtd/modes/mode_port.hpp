#pragma once

#include "fdtd/modes/cross_section.hpp"

namespace weft::fdtd {

/// Where a mode port acts. It measures two cells behind its plane, so that this may lie on a face of the device, and
/// launches two cells further back. Where the PML leaves no room for that, both move inward.
struct PortPlanes {
  PortPlanes(const YeeGrid& grid, const ModePort& port, const Subject& subject);

  CrossSection monitor;
  size_t source;
  double direction;  ///< It is 1 if the device lies up the axis, and else -1.
  double reference;  ///< The coordinate to which phases are referred.
};

/// One wave of the S-matrix: a port, and one of its modes.
struct PortChannel {
  size_t port;
  size_t mode;
};

/// They are in the order of `Scene::port_names`.
std::vector<PortChannel> port_channels(const Scene& scene);

}  // namespace weft::fdtd
