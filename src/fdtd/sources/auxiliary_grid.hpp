#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

/// A 1D Yee grid on the host, which carries an incident wave and absorbs what passes its last node. In its units a wave
/// that runs up the line has `h = e`. `h[i]` lies between `e[i - 1]` and `e[i]`, and the caller sets `h[0]` and `e[0]`.
class AuxiliaryGrid {
 public:
  AuxiliaryGrid(size_t nodes, double courant)
      : e(nodes + tail), h(nodes + tail), loss_(2 * (nodes + tail)), courant_(courant) {
    for (size_t i = 0; i < 2 * tail; ++i) loss_[2 * nodes + i] = 0.25 * courant * std::pow(real(i) / (2 * tail), 3);
  }

  std::vector<double> e;
  std::vector<double> h;

  void step_h() {
    for (size_t i = 1; i < h.size(); ++i) h[i] = stepped(h[i], e[i] - e[i - 1], loss_[2 * i - 1]);
  }

  void step_e() {
    for (size_t i = 1; i + 1 < e.size(); ++i) e[i] = stepped(e[i], h[i + 1] - h[i], loss_[2 * i]);
  }

 private:
  /// So many further nodes have a matched loss that rises with the cube of the depth. Their echo is below 1e-7.
  static constexpr size_t tail = 96;

  /// The tiny term keeps subnormal numbers away.
  double stepped(double value, double difference, double loss) const {
    return (((1 - loss) * value - courant_ * difference) / (1 + loss) + 1e-200) - 1e-200;
  }

  std::vector<double> loss_;  ///< It has a value for each half cell.
  double courant_;
};

/// Returns the signals of a wave on such a grid: E at each of its planes, and then `admittance` times h half a cell
/// before each, with one more past the last.
inline auto uniform_wave_signals(size_t planes, double courant, double admittance, double amplitude,
                                 const std::function<double(double)>& waveform, double time_step) {
  return [=, line = AuxiliaryGrid(planes + 1, courant)](u64 n, std::span<double> out) mutable {
    const double next = amplitude * waveform(real(n + 1) * time_step);
    line.step_h();
    line.h[0] = line.h[1] + (next - line.e[0]) / courant;
    for (size_t i = 0; i < planes; ++i) out[i] = line.e[i];
    for (size_t i = 0; i <= planes; ++i) out[planes + i] = admittance * line.h[i];
    line.step_e();
    line.e[0] = next;
  };
}

}  // namespace weft::fdtd
