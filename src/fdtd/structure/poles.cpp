// Debye, Drude and Lorentz poles as auxiliary differential equations (Taflove and Hagness, Computational
// Electrodynamics, 3rd edition, chapter 9). Each is x' = M x + b E, where x = (polarisation / ε₀, its rate) and time is
// in steps. The trapezoid rule keeps a pole passive, so poles never shorten the stable time step. With K = (1 - M/2)⁻¹,
// D = K M and B = K b / 2:
//
//   xⁿ⁺¹ = (1 + D) xⁿ + B (Eⁿ + Eⁿ⁺¹)
//
// The device keeps w = x - B E, whose change D w + (2 + D) B Eⁿ needs no new field. The rest of the polarisation, B E,
// acts as a permittivity. Storing changes, and not factors near 1, keeps slow poles accurate in floats.
#include "fdtd/structure/poles.hpp"

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

DiscretePole discretize_oscillator(const Oscillator& oscillator) {
  const auto [force, spring, damping, lead] = oscillator;
  const double k = 1 / (1 + damping / 2 + spring / 4);
  // The second state is p' - lead E.
  const Point p_row{-k * spring / 2, k, k * (force + 2 * lead) / 4};
  const Point r_row{-k * spring, -k * (damping + spring / 2), k * (force - (damping + spring / 2) * lead) / 2};
  const auto change = [&](const Point& row) {
    return vec3f(row[0], row[1], 2 * row[2] + row[0] * p_row[2] + row[1] * r_row[2]);
  };
  return {{.p_change = change(p_row), .r_change = change(r_row), .has_rate = true}, p_row[2]};
}

Oscillator oscillator_of(const PoleTerm& term) {
  WEFT_EXPECTS(term.has_rate);
  const double k = term.p_change.y;
  const double spring = -term.r_change.x / k;
  const double force = 4 * term.p_change.z / (k * (2 + term.p_change.x + 2 * k));
  return {force, spring, std::max(-term.r_change.y / k - spring / 2, 0.0)};
}

DiscretePole discretize_pole(const Pole& pole, double time_step) {
  const double turn = two_pi * time_step;
  const auto debye = [&](const Debye& p) {
    const double d = -1 / (p.time / time_step + 0.5);
    const double b = -d * p.strength / 2;
    return DiscretePole{{.p_change = vec3f(d, 0, (2 + d) * b), .has_rate = false}, b};
  };
  const auto drude = [&](const Drude& p) {
    return discretize_oscillator({squared(turn * p.frequency), 0, turn * p.damping});
  };
  const auto lorentz = [&](const Lorentz& p) {
    return discretize_oscillator(
        {p.strength * squared(turn * p.frequency), squared(turn * p.frequency), turn * p.damping});
  };
  return std::visit(Overloaded{debye, drude, lorentz}, pole);
}

}  // namespace weft::fdtd
