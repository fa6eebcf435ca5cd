#include "fdtd/solver/port_driver.hpp"

#include "solver/port_kernels.weft.hpp"

namespace weft::fdtd {

PortDriver::PortDriver(const Device& device, const std::vector<Port>& ports, u64 longest_batch)
    : ports_(device, ports, "ports"),
      lines_(device, ports.size(), "lines"),
      history_(device, ports.size() * longest_batch, "line history") {}

void PortDriver::record_step(Commands& commands, const FieldViews& fields, const View<f32>& signals, u32 first_signal,
                             u32 row) const {
  commands.dispatch_threads(drive_ports,
                            {vec2u(first_signal, row * static_cast<u32>(ports_.size())), signals, ports_, fields.h,
                             fields.e.as<f32>(), lines_, history_},
                            ports_.size());
}

std::vector<std::array<double, 2>> PortDriver::history(size_t port, double scale) const {
  std::vector<std::array<double, 2>> values;
  for (size_t i = port; i < kept_.size(); i += ports_.size())
    values.push_back({scale * kept_[i].x, scale * kept_[i].y});
  return values;
}

}  // namespace weft::fdtd
