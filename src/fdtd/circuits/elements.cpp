// Lumped ports and elements as media. An admittance Y(s) on an edge is a conductivity Y times a geometric factor
// (placement.cpp), so with s = -iω each term of it is one that materials have too:
//
//   1 / R   a conductivity        1 / (R + 1/sC)        a Debye pole      1 / (R + sL)   a Drude pole
//   s C     a permittivity        1 / (R + sL + 1/sC)   a Lorentz pole
//
// All are stepped by the trapezoid rule, which keeps them passive at any value (Pereda and others, IEEE Trans. Microw.
// Theory Tech. 46(12), 1998). An excited port is its Norton equivalent: a current V / R beside its resistance.
#include "fdtd/sources/excitation.hpp"
#include "fdtd/structure/poles.hpp"

namespace weft::fdtd {
namespace {

/// A term of a series impedance is dropped if, at ω dt = 1, it is below this share of the terms that are stronger at
/// all lower frequencies. It would be a pole so fast that rounding to floats could make it grow.
constexpr double negligible_share = 1e-4;

/// A series impedance below this many ohms is a short circuit.
constexpr double short_circuit = 1e-15;

/// A damping or a relative permittivity of this size shorts an edge, and a greater one could overflow a float.
constexpr double max_loading = 1e15;

/// At the grid's highest frequency, a pole's state cancels its part of the permittivity but for rounding errors of
/// about 1e-7 of that. This share of it is added again, so that what is left stays above the edge's own.
constexpr double rounding_margin = 1e-5;

/// A resistor, an inductor and a capacitor in series. The capacitor's elastance is 1 / C, and 0 if there is none.
struct SeriesBranch {
  double resistance = 0;
  double inductance = 0;
  double elastance = 0;

  /// Returns the branch's admittance over s, as a pole whose unit of permittivity is so many farads.
  Pole as_pole(double farads) const {
    if (inductance == 0) return Debye{1 / (elastance * farads), resistance / elastance};
    const double damping = resistance / (two_pi * inductance);
    if (elastance == 0) return Drude{1 / (two_pi * std::sqrt(inductance * farads)), damping};
    return Lorentz{1 / (elastance * farads), std::sqrt(elastance / inductance) / two_pi, damping};
  }
};

void add_conductance(SourceBuilder& builder, const LumpedSite& site, double siemens) {
  const double most = max_loading * 2 * vacuum_permittivity / builder.clock.step;
  for (const LumpedEdge& edge : site) builder.add_conductivity(edge.node, std::min(siemens * edge.conductivity, most));
}

double relative_permittivity(const LumpedEdge& edge, double farads) {
  return std::min(farads * edge.conductivity / vacuum_permittivity, max_loading);
}

/// The pole is scaled so that its response within a step is 1, which keeps its states near the size of the field.
void add_dispersive(SourceBuilder& builder, const LumpedSite& site, const SeriesBranch& branch) {
  const double farads = discretize_pole(branch.as_pole(1), builder.clock.step).permittivity;
  const PoleTerm term = discretize_pole(branch.as_pole(farads), builder.clock.step).term;
  for (const LumpedEdge& edge : site) {
    const double weight = relative_permittivity(edge, farads);
    builder.add_pole(edge.node, term, weight);
    builder.add_permittivity(edge.node, weight * (1 + rounding_margin));
  }
}

void add_branch(SourceBuilder& builder, const LumpedSite& site, SeriesBranch branch) {
  const double inductive = branch.inductance / builder.clock.step;
  const double capacitive = branch.elastance * builder.clock.step;
  if (capacitive == infinity) return;
  if (branch.resistance + inductive + capacitive < short_circuit) return add_conductance(builder, site, infinity);
  if (inductive >= negligible_share * (branch.resistance + capacitive)) return add_dispersive(builder, site, branch);
  branch.inductance = 0;
  if (capacitive == 0) return add_conductance(builder, site, 1 / branch.resistance);
  if (branch.resistance >= negligible_share * capacitive) return add_dispersive(builder, site, branch);
  for (const LumpedEdge& edge : site)
    builder.add_permittivity(edge.node, relative_permittivity(edge, 1 / branch.elastance));
}

/// The off-diagonal part of smoothing would act on the part's own current too.
void leave_uncoupled(SourceBuilder& builder, const LumpedSite& site) {
  for (const LumpedEdge& edge : site) builder.excitation.lumped_edges.ports.push_back(edge.node);
}

}  // namespace

void add_element(SourceBuilder& builder, const LumpedSite& site, const LumpedElement& element) {
  leave_uncoupled(builder, site);
  const SeriesBranch all{element.resistance.value_or(0), element.inductance.value_or(0),
                         1 / std::abs(element.capacitance.value_or(infinity))};
  if (element.topology == Topology::series) return add_branch(builder, site, all);
  if (element.resistance) add_branch(builder, site, {.resistance = all.resistance});
  if (element.inductance) add_branch(builder, site, {.inductance = all.inductance});
  if (element.capacitance) add_branch(builder, site, {.elastance = all.elastance});
}

void add_lumped_port(SourceBuilder& builder, const LumpedSite& site, const LumpedPort& port, bool is_excited) {
  leave_uncoupled(builder, site);
  add_conductance(builder, site, 1 / port.resistance);
  Feed& feed = builder.excitation.lumped_ports.emplace_back(Feed{site, port.resistance});
  if (!is_excited) return;

  // A wave of this voltage carries 1 W, and the generator has twice that voltage.
  feed.incident_voltage = std::sqrt(2 * port.resistance * slab_depth(builder.scene, builder.grid));
  builder.excitation.feeds.push_back(feed);
  const double dt = builder.clock.step;
  double densest = 0;
  for (const LumpedEdge& edge : site) densest = std::max(densest, std::abs(edge.current_density));
  const double unit = -2 * feed.incident_voltage / port.resistance * densest * dt / vacuum_permittivity;
  const u32 signal =
      builder.add_signals(1, unit, -dt / 2, [=, value = builder.waveform.value](u64 n, std::span<double> out) {
        out[0] = unit * value((real(n) + 0.5) * dt);
      });
  for (const LumpedEdge& edge : site) builder.add_current(edge.node, edge.current_density / densest, signal);
}

}  // namespace weft::fdtd
