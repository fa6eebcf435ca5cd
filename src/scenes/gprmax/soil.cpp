// The mixing model of Peplinski, Ulaby and Dobson (IEEE Trans. Geosci. Remote Sens. 33(3), 1995), for 0.3 to 1.3 GHz,
// with gprMax's fit of one Debye pole. S, C and m are the fractions of sand, clay and water, ρb and ρs the densities of
// the soil and its particles, εs and εw the permittivities of the particles and of water at 1.3 GHz, and α = 0.65:
//
//   ε = 1.15 (1 + ρb/ρs (εs^α - 1) + m^β₁ εw^α - m)^(1/α) - 0.68        β₁ = 1.2748 - 0.519 S - 0.152 C
//   Δε = m^(β₂/α) Δεw        σ = m^(β₂/α) σeff (ρs - ρb) / (ρs m)       β₂ = 1.33797 - 0.603 S - 0.166 C
//
// ε is the static permittivity, and the pole has the strength Δε and water's relaxation time.
#include "scenes/gprmax/soil.hpp"

#include <numbers>

#include "base/contract.hpp"

namespace weft::formats::gprmax {
namespace {

constexpr double water_at_high_frequency = 4.9;
constexpr fdtd::Debye water_pole{80.1 - water_at_high_frequency, 9.231e-12};

/// No element is denser, so a larger value is in another unit.
constexpr double max_density = 23;

}  // namespace

fdtd::Material water_material() {
  return {.name = "water", .permittivity = water_at_high_frequency, .poles = {water_pole}};
}

fdtd::Material grass_material() {
  return {.name = "grass", .permittivity = 12.7174, .poles = {fdtd::Debye{18.5087 - 12.7174, 1.0793e-11}}};
}

PeplinskiSoil::PeplinskiSoil(const Command& command) : command_(&command) {
  command.require_words({7}, "sand clay bulk_density particle_density least_water most_water name");
  const auto fraction = [&](size_t i) {
    if (command.not_negative(i) > 1)
      command.refuse("has {} as parameter {}, which is a fraction and must be from 0 to 1", command.words[i], i + 1);
    return command.number(i);
  };
  sand_ = fraction(0);
  clay_ = fraction(1);
  bulk_density_ = command.not_negative(2);
  particle_density_ = command.positive(3);
  water_ = {fraction(4), fraction(5)};
  if (bulk_density_ > particle_density_ || particle_density_ > max_density)
    command.refuse("has the densities {} and {}. They are in g/cm³, and the soil's cannot be above its particles'",
                   command.words[2], command.words[3]);
}

double PeplinskiSoil::effective_conductivity() const {
  return 0.0467 + 0.2204 * bulk_density_ - 0.411 * sand_ + 0.6614 * clay_;
}

fdtd::Material PeplinskiSoil::with_water(double water) const {
  constexpr double alpha = 0.65;
  const double omega_tau = 2 * std::numbers::pi * 1.3e9 * water_pole.time;
  const double of_water = water_at_high_frequency + water_pole.strength / (1 + omega_tau * omega_tau);
  const double of_particles = std::pow(1.01 + 0.44 * particle_density_, 2) - 0.062;
  const double packing = bulk_density_ / particle_density_;
  const double mixed = 1 + packing * (std::pow(of_particles, alpha) - 1) +
                       std::pow(water, 1.2748 - 0.519 * sand_ - 0.152 * clay_) * std::pow(of_water, alpha) - water;
  const double share = std::pow(water, (1.33797 - 0.603 * sand_ - 0.166 * clay_) / alpha);
  const fdtd::Debye pole{share * water_pole.strength, water_pole.time};
  return {.permittivity = 1.15 * std::pow(mixed, 1 / alpha) - 0.68 - pole.strength,
          .conductivity = share * std::max(effective_conductivity(), 0.0) * (1 - packing) / water,
          .poles = {pole}};
}

/// As in gprMax, each fraction lies half a step above an even division of the range, so the last is past its end.
std::vector<fdtd::Material> PeplinskiSoil::materials(size_t count, std::string_view box) const {
  WEFT_EXPECTS(count >= 2);
  const double step = (water_[1] - water_[0]) / static_cast<double>(count - 1);
  std::vector<fdtd::Material> all;
  for (size_t i = 0; i < count; ++i) {
    const double water = (i + 1 == count ? water_[1] : static_cast<double>(i) * step + water_[0]) + step / 2;
    if (water <= 0) command_->refuse("gives a material no water, and Peplinski's model needs some");
    fdtd::Material& material = all.emplace_back(with_water(water));
    if (!(material.permittivity >= 1))
      command_->refuse("has a permittivity of {:.3g} with {:.3g} of water, which is outside Peplinski's model",
                       material.permittivity, water);
    material.name = fmt::format("|{:.4f}_{}|", water, box);
  }
  return all;
}

}  // namespace weft::formats::gprmax
