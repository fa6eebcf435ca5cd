#include "base/contract.hpp"
#include "scenes/gprmax/model.hpp"
#include "scenes/gprmax/waveforms.hpp"

namespace weft::formats::gprmax {
namespace {

const Words source_commands{"voltage_source", "hertzian_dipole", "magnetic_dipole", "transmission_line"};

/// Returns by how many steps a scene reads this kind of source later than gprMax does.
double lag_of(SourceType type) {
  switch (type) {
    case SourceType::voltage:
    case SourceType::hertzian: return 0.5;
    case SourceType::magnetic: return -0.5;
    case SourceType::line: return 0;
  }
  internal_error("unknown type of source {}", static_cast<int>(type));
}

/// In step n, gprMax reads a waveform at n dt for an electric current, and at (n + ½) dt for a magnetic one or a hard
/// source. A scene reads them `lag` steps later than that. The source is on if n dt is from its start to its stop.
fdtd::Waveform on_gprmax_clock(const Source& source, double time_step) {
  const double lag = lag_of(source.type);
  fdtd::Waveform waveform = source.waveform;
  waveform.end = source.stop + 2 * time_step;
  waveform.value = [=, value = source.waveform.value, start = source.start, stop = source.stop](double time) {
    const double steps = std::round(2 * (time / time_step - lag)) / 2;
    const double step_start = std::floor(steps) * time_step;
    return step_start >= start && step_start <= stop ? value(steps * time_step - start) : 0;
  };
  return waveform;
}

Source read_source(const Model& model, const Command& command, SourceType type,
                   const std::map<std::string, fdtd::Waveform>& waveforms) {
  const bool has_resistance = type == SourceType::voltage || type == SourceType::line;
  const size_t name = has_resistance ? 5 : 4;
  command.require_words({name + 1, name + 3}, has_resistance ? "x|y|z x y z resistance waveform [start stop]"
                                                             : "x|y|z x y z waveform [start stop]");
  Source source{&command, type, command.choice(0, {"x", "y", "z"}), model.grid.cell(command, 1)};
  if (!model.grid.has(source.axis + (type == SourceType::magnetic ? 3 : 0))) {
    command.refuse(
        "is polarised along {}, but a model that is one cell thick on {} has E only along that axis, and H only across "
        "it",
        "xyz"[source.axis], "xyz"[*model.grid.thin_axis]);
  }
  if (has_resistance) source.resistance = command.not_negative(4);
  if (command.words.size() > name + 1) {
    source.start = command.not_negative(name + 1);
    source.stop = command.number(name + 2);
    if (source.stop <= source.start) command.refuse("must stop later than it starts");
  }
  const auto found = waveforms.find(command.words[name]);
  if (found == waveforms.end()) {
    Words known;
    for (const auto& each : waveforms) known.push_back(each.first);
    command.refuse("names an unknown waveform, {}. {}#waveform and #excitation_file define them",
                   in_quotes(command.words[name]), suggestion(command.words[name], known));
  }
  source.waveform = found->second;
  source.waveform = on_gprmax_clock(source, model.time_step);
  return source;
}

}  // namespace

std::string_view Source::type_name() const {
  switch (type) {
    case SourceType::voltage: return "VoltageSource";
    case SourceType::hertzian: return "HertzianDipole";
    case SourceType::magnetic: return "MagneticDipole";
    case SourceType::line: return "TransmissionLine";
  }
  internal_error("unknown type of source {}", static_cast<int>(type));
}

void read_sources(Model& model) {
  const auto waveforms = read_waveforms(model.commands, model.time_step);
  for (size_t type = 0; type < source_commands.size(); ++type) {
    for (const Command& command : model.commands.all) {
      if (command.name == source_commands[type])
        model.sources.push_back(read_source(model, command, SourceType(type), waveforms));
    }
  }
}

fdtd::Source scene_source(const Model& model, size_t number, size_t trace) {
  const ModelGrid& grid = model.grid;
  const Source& source = model.sources[number];
  const Cell cell = model.cell_of(source, trace);
  grid.require_interior(*source.command, cell, trace);
  const size_t component = source.axis + (source.type == SourceType::magnetic ? 3 : 0);
  const std::optional<fdtd::Point> node = grid.scene_node(cell, component);
  if (!node) source.command->refuse("lies on the domain's last face, where it has no cell");

  const std::string name = fmt::format("{}({})", source.type_name(), fmt::join(cell, ","));
  const auto axis = fdtd::Axis(grid.scene_axis(source.axis));
  // In 2D a dipole's moment is spread over the thickness of the one cell.
  const auto dipole = [&](double moment) {
    return fdtd::Current{name,
                         grid.scene_component(component),
                         {*node, *node},
                         moment / (grid.thin_axis ? grid.step[*grid.thin_axis] : 1),
                         source.waveform};
  };
  switch (source.type) {
    case SourceType::voltage:
      return fdtd::VoltageSource{name, axis, *node, source.resistance, 1, source.waveform, source.start, source.stop};
    case SourceType::line:
      return fdtd::TransmissionLine{Model::line_name(number),
                                    axis,
                                    *node,
                                    source.resistance,
                                    1,
                                    source.waveform,
                                    source.start,
                                    source.stop,
                                    true};
    // An electric dipole's waveform is the current along one edge, and a magnetic one's is the moment itself.
    case SourceType::hertzian: return dipole(grid.step[source.axis]);
    case SourceType::magnetic: return dipole(1);
  }
  internal_error("unknown type of source {}", static_cast<int>(source.type));
}

}  // namespace weft::formats::gprmax
