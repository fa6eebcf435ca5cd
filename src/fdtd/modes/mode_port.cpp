#include "fdtd/modes/mode_port.hpp"

namespace weft::fdtd {

PortPlanes::PortPlanes(const YeeGrid& grid, const ModePort& port, const Subject& subject)
    : monitor(grid, port.plane, subject), direction(port.backward ? -1 : 1), reference(port.plane.min[monitor.normal]) {
  constexpr size_t gap = 2;
  const GridAxis& axis = grid.axes[monitor.normal];
  // These count planes in the port's direction.
  const auto turned = [&](size_t plane) { return port.backward ? axis.cells - plane : plane; };
  const size_t first = axis.pml[port.backward ? 1 : 0] + 1;
  const size_t at = std::max(turned(monitor.plane), first + 2 * gap) - gap;
  if (at + gap + axis.pml[port.backward ? 0 : 1] >= axis.cells)
    subject.refuse("has no room in front of it on {}; its direction must point into the device", "xyz"[monitor.normal]);
  monitor = monitor.moved_to(grid, turned(at));
  source = turned(at - gap);
}

std::vector<PortChannel> port_channels(const Scene& scene) {
  std::vector<PortChannel> channels;
  for (size_t port = 0; port < scene.ports.size(); ++port) {
    const auto* guided = std::get_if<ModePort>(&scene.ports[port]);
    for (size_t mode = 0; mode < (guided != nullptr ? guided->modes : 1); ++mode) channels.push_back({port, mode});
  }
  return channels;
}

std::vector<std::string> Scene::port_names() const {
  std::vector<std::string> names;
  for (const auto& [port, mode] : port_channels(*this))
    names.push_back(mode == 0 ? port_name(ports[port]) : fmt::format("{}@{}", port_name(ports[port]), mode));
  return names;
}

}  // namespace weft::fdtd
