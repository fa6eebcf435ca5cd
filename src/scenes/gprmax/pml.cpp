#include "scenes/gprmax/model.hpp"

namespace weft::formats::gprmax {
namespace {

/// Reads a profile from four words. gprMax works out the greatest σ itself if that is None, and also if it is 0.
fdtd::PmlProfile read_profile(const Command& command, size_t first, bool is_sigma) {
  const Words orders{"constant", "linear", "quadratic", "cubic", "quartic", "quintic", "sextic", "septic", "octic"};
  fdtd::PmlProfile profile{.min = command.not_negative(first + 2),
                           .order = static_cast<double>(command.choice(first, orders)),
                           .reverse = command.choice(first + 1, {"forward", "reverse"}) == 1};
  if (!is_sigma || (lower_case(command.words[first + 3]) != "none" && command.number(first + 3) != 0))
    profile.max = command.not_negative(first + 3);
  return profile;
}

}  // namespace

void read_pml(Model& model) {
  if (const Command* command = model.commands.find("pml_formulation")) {
    command->require_words({1}, "HORIPML or MRIPML");
    const bool is_multipole = command->choice(0, {"HORIPML", "MRIPML"}) == 1;
    model.scene.pml_formulation = is_multipole ? fdtd::PmlFormulation::multipole : fdtd::PmlFormulation::higher_order;
  }
  std::vector<fdtd::PmlTerm>& terms = model.scene.pml_terms;
  for (const Command& command : model.commands.all) {
    if (command.name != "pml_cfs") continue;
    command.require_words({12}, "a profile, a direction, a minimum and a maximum, for each of alpha, kappa and sigma");
    if (terms.size() == 2) command.refuse("can come twice at most, for a PML of second order");
    model.origins.set("pml_terms", terms.size(), command.place);
    terms.push_back({read_profile(command, 0, false), read_profile(command, 4, false), read_profile(command, 8, true)});
  }
}

}  // namespace weft::formats::gprmax
