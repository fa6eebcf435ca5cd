#include <algorithm>

#include "files/optics/optical_constants.hpp"
#include "files/units.hpp"

namespace weft::formats {

std::optional<SpectralUnit> spectral_unit(std::string_view unit) {
  constexpr double light_speed = 299'792'458;
  constexpr double metres_times_ev = 1.239841984e-6;
  // The words in a header come in any case. Other units need their own, as meV and MeV differ.
  static const std::vector<std::pair<Words, SpectralUnit>> spellings{
      {{"nm", "nanometer", "nanometers", "nanometre", "nanometres"}, {1e-9}},
      {{"um", "micron", "microns", "micrometer", "micrometers", "micrometre", "micrometres"}, {1e-6}},
      {{"Å", "\u212b", "angstrom", "angstroms"}, {1e-10}},
      {{"ev"}, {metres_times_ev, true}},
      {{"thz"}, {light_speed / 1e12, true}},
      {{"1/cm", "cm-1", "cm^-1", "cm⁻¹"}, {0.01, true}}};
  for (const auto& [words, meaning] : spellings) {
    if (std::ranges::count(words, lower_case(unit)) != 0) return meaning;
  }
  if (unit.empty()) return {};
  if (const std::optional<double> metres = unit_scale(unit, quantities::length)) return SpectralUnit{*metres};
  if (const std::optional<double> hertz = unit_scale(lower_case(unit) == "hz" ? "Hz" : unit, quantities::frequency))
    return SpectralUnit{light_speed / *hertz, true};
  if (const std::optional<double> ev = unit_scale(unit, {"an energy", {"eV"}}))
    return SpectralUnit{metres_times_ev / *ev, true};
  return {};
}

}  // namespace weft::formats
