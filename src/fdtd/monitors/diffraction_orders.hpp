#pragma once

#include "fdtd/monitors/surface.hpp"
#include "fdtd/periodic/grid_waves.hpp"

namespace weft::fdtd {

/// Resolves the fields on a plane through a periodic cell into plane waves. It refers to nothing.
class DiffractionOrders {
 public:
  using Order = std::array<int, 2>;

  /// Refuses the monitor unless the plane spans the cell, in one medium.
  DiffractionOrders(const MonitorContext& context, const Box& plane);

  Surface surface;
  double area = 1;

  /// Returns the orders that can travel. Their numbers are for the two axes after the normal, or in 2D for the one.
  std::vector<Order> orders(double frequency) const;

  /// Returns an order's waves in a `direction` of ±1, one for each polarisation.
  std::vector<GridWave> waves(double frequency, double direction, const Order& order) const;

  /// Returns a wave's amplitude, scaled so that its square is its power.
  LinearForm amplitude(const GridWave& wave) const;

  /// Returns the part of the surface's `fields` that is the order 0 in one direction.
  Spectrum straight_part(std::span<const std::complex<float>> fields, double frequency, double direction) const;

 private:
  /// Returns what the surface would sample of a wave.
  ComplexVector samples_of(const GridWave& wave) const;

  WaveMedium medium_;
  std::vector<u32> axes_;
  std::vector<Point> polarizations_;
  Point bloch_;
  Point periods_;
  double cell_;
};

}  // namespace weft::fdtd
