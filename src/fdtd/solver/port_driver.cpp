#include "fdtd/solver/port_driver.hpp"

#include "solver/port_kernels.weft.hpp"

namespace weft::fdtd {

namespace {

/// Returns the ports that the subdomain owns, and lists their `places` among all ports.
std::vector<DrivenEdge> own_ports(const YeeGrid& local_grid, const std::vector<PortSite>& all,
                                  std::vector<SampleRun>& places) {
  std::vector<DrivenEdge> ports;
  for (size_t i = 0; i < all.size(); ++i) {
    const auto& [given, edge, loop] = all[i];
    if (!local_grid.subdomain().owns(edge.index[local_grid.last_axis()])) continue;
    places.push_back({i, 1});
    DrivenEdge& port = ports.emplace_back(given);
    port.edge = local_grid.offset(edge);
    for (u32 side = 0; side < 4; ++side) port.loop[side] = loop[side] ? local_grid.offset(*loop[side]) : 0;
  }
  return ports;
}

}  // namespace

PortDriver::PortDriver(const Device& device, const YeeGrid& local_grid, const std::vector<PortSite>& all, u64 max_batch)
    : ports_(device, own_ports(local_grid, all, places_), "ports"),
      lines_(device, ports_.size(), "lines"),
      history_(device, ports_.size() * max_batch, "line history") {}

void PortDriver::record_step(Commands& commands, const FieldViews& fields, const View<f32>& signals, u32 first_signal,
                             u32 row) const {
  if (ports_.empty()) return;
  commands.dispatch_threads(drive_ports,
                            {vec2u(first_signal, row * static_cast<u32>(ports_.size())), signals, ports_, fields.h,
                             fields.e.as<f32>(), lines_, history_},
                            ports_.size());
}

void PortDriver::persist(Archive& archive, u64 state) {
  archive(kept_);
  archive.expect(kept_.size() == state * ports_.size());
  archive.buffer(lines_);
}

}  // namespace weft::fdtd
