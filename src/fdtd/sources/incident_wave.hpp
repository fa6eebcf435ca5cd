#pragma once

#include <complex>
#include <span>

#include "fdtd/sources/layer_stack.hpp"

namespace weft::fdtd {

/// What monitors need to know of a wave that is tilted, in place of an `IncidentLine`.
struct ObliqueField {
  /// Returns the power through each unit of area. That lies across the wave in a box, and across its axis in a cell.
  std::function<double(double frequency)> intensity;
  /// In a box, it returns a component as a face with that normal samples it.
  std::function<std::complex<double>(Component, const Point&, u32 normal, double frequency)> field{};
};

/// A plane wave as the grid carries it, for a waveform `cos(2πft)`.
struct IncidentWave {
  u32 axis;
  double direction;                          ///< It is 1 up the axis, and -1 down it.
  u32 polarization;                          ///< The axis of E.
  double entry;                              ///< The coordinate at which its phase is 0.
  double amplitude;                          ///< The amplitude of E.
  Box region;                                ///< The total-field region, which is infinite where it is open.
  std::shared_ptr<const LayerStack> layers;  ///< Those whose field the faces of its box bring in.
  bool has_only_entry = false;               ///< Whether its box has no other face, so that it lights all layers alike.
  std::optional<ObliqueField> oblique{};

  Component e() const { return component_of(Field::electric, polarization); }
  Component h() const { return component_of(Field::magnetic, 3 - axis - polarization); }

  /// Returns the sign of H, where E is positive in a wave that runs in `direction`.
  double sign_of_h() const { return direction * levi_civita(axis, polarization); }

  size_t entry_side() const { return direction > 0 ? 0 : 1; }
};

/// A 1D Yee grid on the host, with the cells, the time step and the media that the main grid has along a stack of
/// layers. It gives the incident field in the stack, in steps of time and as phasors. It refers to nothing.
class IncidentLine {
 public:
  IncidentLine(const Structure& structure, const IncidentWave& wave, const LayerStack& layers, double time_step);

  /// Takes a step, after which the wave that is sent in has `next` for its E at the entry. It writes E before the step
  /// at each plane from the entry on, and h = η₀ H in mid-step half a cell before each, with one more past the last. If
  /// there is one plane only, they are those of the wave that is sent in, without the echo of the layers.
  void step(double next, std::span<double> e, std::span<double> h);

  /// Returns the greatest field on the line.
  double peak() const;

  /// Returns the steps that light takes from one end of the domain to the other, leaving out the poles.
  double crossing_steps() const { return crossing_steps_; }

  /// The steady state at one frequency, in V/m and A/m. It refers to the line.
  class Solution {
   public:
    /// Returns a component on a plane of the grid or half-way between two, interpolated as a monitor's sample is.
    /// Before the entry it goes on as a field with no source would.
    std::complex<double> at(Component component, double coordinate) const;

   private:
    friend class IncidentLine;
    const IncidentLine* line_ = nullptr;
    std::vector<std::complex<double>> values_;
  };

  Solution solve(double frequency) const;

  /// Returns the power that is sent in for each unit of area, measured as the grid's flux is.
  double intensity(double frequency) const;

 private:
  struct PoleState {
    PoleTerm term;
    double weight;
    double p = 0;
    double r = 0;
  };

  /// A node of E or of h, with its coefficients and its state.
  struct LineNode {
    double courant = 0;
    double cb = 0;
    double one_minus_ca = 0;
    double stretch = 0;  ///< The CPML's g.
    double psi = 0;
    double value = 0;
    std::vector<PoleState> poles{};

    double step_poles();
    void step(double difference);
    std::complex<double> immittance(std::complex<double> root_of_z) const;
  };

  /// E and h take turns, in the wave's direction, and both ends have E.
  using Nodes = std::vector<LineNode>;

  static LineNode make_node(const Structure& structure, Component component, const EffectiveMedium& medium,
                            double width, double depth, double time_step);
  static void step_nodes(Nodes& nodes, size_t first, size_t corrected, double correction);
  static std::vector<std::complex<double>> forward_ratios(const Nodes& nodes, size_t first,
                                                          std::complex<double> root_of_z);
  std::complex<double> root_of_z(double frequency) const;

  IncidentWave wave_;
  GridAxis axis_;
  double time_step_;
  Nodes feed_;  ///< It carries the wave that is sent in, through the medium at the entry alone.
  Nodes stack_;
  size_t entry_ = 0;  ///< The entry's place in `stack_`.
  double crossing_steps_ = 0;
};

}  // namespace weft::fdtd
