// Steps the ports, with one invocation for each. port.hpp has the equations.
#pragma once

#include "fdtd/solver/port.hpp"
#include "fdtd/solver/sampling.hpp"

namespace weft::fdtd {

struct PortLayout {
  Uniform<vec2u> first;  ///< The step's first signal, and the start of its row in `history`.
  Storage<f32> signals;
  Storage<DrivenEdge> ports;
  Storage<vec4f> h;
  MutStorage<f32> e;
  MutStorage<LineState> lines;
  MutStorage<vec2f> history;  ///< It gets v and j at each port after each step.
};

inline void step_line(LineState& line, f32 voltage, f32 current, f32 j_at_edge, f32 end_courant) {
  for (u32 i = 0; i < line_end; ++i) line.j[i] -= line_courant * (line.v[i + 1] - line.v[i]);
  line.j[line_source - 1] += line_courant * current;
  line.j[line_end] = j_at_edge;

  const f32 old_second = line.v[1];
  for (u32 i = 1; i <= line_end; ++i)
    line.v[i] -= (i == line_end ? end_courant : line_courant) * (line.j[i] - line.j[i - 1]);
  line.v[line_source] += line_courant * voltage;
  line.v[0] = mur_boundary(line.v[0], old_second, line.v[1]);
}

inline void port_kernel(PortLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.ports.size()) return;
  const DrivenEdge port = res.ports[i];
  const auto signal = [&](PortSignal which) { return res.signals[res.first->x + port.first_signal + which]; };
  LineState line = res.lines[i];
  if (signal(port_is_on) != 0) {
    if (port.is_line) {
      f32 j = 0;
      for (u32 side = 0; side < 4; ++side) j += port.loop_weight[side] * node_value(res.h, port.loop[side]);
      step_line(line, signal(port_voltage), signal(port_current), j, port.end_courant);
    } else {
      line.v[line_end] = signal(port_voltage);
    }
    res.lines[i] = line;
    res.e[port.edge] = -line.v[line_end];
  }
  res.history[res.first->y + i] = {line.v[line_end], line.j[line_end]};
}

inline constexpr Compute<port_kernel, 32> drive_ports;

}  // namespace weft::fdtd
