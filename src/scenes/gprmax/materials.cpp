#include "scenes/gprmax/materials.hpp"

#include <numbers>

#include "base/contract.hpp"
#include "base/overloaded.hpp"

namespace weft::formats::gprmax {

Materials::Materials(const std::vector<Command>& commands, std::vector<Entry> built_in) : entries(std::move(built_in)) {
  for (const Entry& entry : entries) numbers_.emplace(entry.material.name, numbers_.size());
  for (const Command& command : commands) {
    if (command.name == "material") add(command);
  }
  for (const Command& command : commands) {
    if (command.name.starts_with("add_dispersion_")) add_poles(command);
  }
}

void Materials::add(const Command& command) {
  command.require_words({5}, "permittivity conductivity permeability magnetic_loss name");
  if (command.number(0) < 1 || command.number(2) < 1)
    command.refuse("needs a permittivity and a permeability of 1 or more");
  const double conductivity = lower_case(command.words[1]) == "inf" ? infinity : command.not_negative(1);
  if (!add({{command.words[4], command.number(0), command.number(2), conductivity, command.not_negative(3)},
            command.place}))
    command.refuse("has the name {}, which is taken", in_quotes(command.words[4]));
}

bool Materials::add(Entry entry) {
  if (!numbers_.emplace(entry.material.name, entries.size()).second) return false;
  entries.push_back(std::move(entry));
  return true;
}

/// gprMax gives a pole's frequency in hertz, and its damping as a rate.
void Materials::add_poles(const Command& command) {
  using std::numbers::pi;
  const bool is_debye = command.name.ends_with("debye");
  const bool is_drude = command.name.ends_with("drude");
  const bool is_lorentz = command.name.ends_with("lorentz");
  WEFT_EXPECTS(is_debye || is_drude || is_lorentz);
  const size_t width = is_lorentz ? 3 : 2;
  const size_t first_name = 1 + width * (command.words.empty() ? 1 : command.count(0, 1, 32));
  if (command.words.size() <= first_name)
    command.refuse("has {} parameters; it takes a count of poles, {} numbers for each, and a material",
                   command.words.size(), width);
  for (size_t word = first_name; word < command.words.size(); ++word) {
    Entry& entry = named(command, word);
    entry.place = command.place;
    for (size_t i = 1; i < first_name; i += width) {
      std::vector<fdtd::Pole>& poles = entry.material.poles;
      if (is_debye) poles.emplace_back(fdtd::Debye{command.not_negative(i), command.positive(i + 1)});
      if (is_drude) poles.emplace_back(fdtd::Drude{command.positive(i), command.not_negative(i + 1) / (2 * pi)});
      if (is_lorentz)
        poles.emplace_back(
            fdtd::Lorentz{command.not_negative(i), command.positive(i + 1), command.not_negative(i + 2) / pi});
    }
  }
}

Materials::Entry* Materials::find(const std::string& name) {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? nullptr : &entries[found->second];
}

Materials::Entry& Materials::named(const Command& command, size_t word) {
  const std::string& name = command.words.at(word);
  if (Entry* entry = find(name)) return *entry;
  Words known;
  for (const Entry& entry : entries) known.push_back(entry.material.name);
  command.refuse("names the material {}, which no #material defines. {}pec and free_space are built in",
                 in_quotes(name), suggestion(name, known));
}

std::string commands_for(const fdtd::Material& material) {
  using std::numbers::pi;
  std::map<std::string_view, std::vector<std::string>> poles;
  const Overloaded add{
      [&](const fdtd::Debye& p) { poles["debye"].push_back(fmt::format("{} {}", p.strength, p.time)); },
      [&](const fdtd::Drude& p) { poles["drude"].push_back(fmt::format("{} {}", p.frequency, 2 * pi * p.damping)); },
      [&](const fdtd::Lorentz& p) {
        poles["lorentz"].push_back(fmt::format("{} {} {}", p.strength, p.frequency, pi * p.damping));
      }};
  for (const fdtd::Pole& pole : material.poles) std::visit(add, pole);
  std::string lines = fmt::format("#material: {} {} {} {} {}\n", material.permittivity, material.conductivity,
                                  material.permeability, material.magnetic_conductivity, material.name);
  for (const auto& [kind, each] : poles)
    lines += fmt::format("#add_dispersion_{}: {} {} {}\n", kind, each.size(), fmt::join(each, " "), material.name);
  return lines;
}

}  // namespace weft::formats::gprmax
