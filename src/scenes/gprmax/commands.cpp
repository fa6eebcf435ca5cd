#include "scenes/gprmax/commands.hpp"

#include <algorithm>
#include <cmath>

#include "files/input_file.hpp"

namespace weft::formats::gprmax {
namespace {

constexpr size_t max_include_depth = 16;
constexpr size_t max_lines = 5'000'000;

const Words single_commands{"domain",    "dx_dy_dz",  "time_window", "time_step_stability_factor",
                            "title",     "messages",  "num_threads", "output_dir",
                            "pml_cells", "src_steps", "rx_steps",    "pml_formulation"};
const Words repeated_commands{"include_file",
                              "pml_cfs",
                              "material",
                              "add_dispersion_debye",
                              "add_dispersion_lorentz",
                              "add_dispersion_drude",
                              "edge",
                              "plate",
                              "triangle",
                              "box",
                              "sphere",
                              "cylinder",
                              "cylindrical_sector",
                              "soil_peplinski",
                              "fractal_box",
                              "add_surface_roughness",
                              "add_surface_water",
                              "add_grass",
                              "geometry_objects_read",
                              "geometry_objects_write",
                              "waveform",
                              "excitation_file",
                              "hertzian_dipole",
                              "magnetic_dipole",
                              "voltage_source",
                              "transmission_line",
                              "rx",
                              "rx_array",
                              "snapshot",
                              "geometry_view"};

bool is_among(const Words& names, std::string_view name) { return std::ranges::count(names, name) != 0; }
bool is_supported(std::string_view name) {
  return is_among(single_commands, name) || is_among(repeated_commands, name);
}

/// `line` starts after the #.
Command parse_command(std::string_view line, std::string place, Path folder) {
  const size_t colon = std::min(line.find(':'), line.size());
  const std::string_view rest = trimmed(line.substr(std::min(colon + 1, line.size())));
  const Words words = split_words(rest);
  return {lower_case(trimmed(line.substr(0, colon))),
          std::string(rest),
          {words.begin(), words.end()},
          std::move(place),
          std::move(folder)};
}

void require_supported(const Command& command) {
  if (is_supported(command.name)) return;
  if (command.name == "python" || command.name == "end_python")
    command.refuse(
        "is not supported. Run gprMax once with --write-processed, and run the *_processed.in file that it writes");
  Words known = single_commands;
  known.insert(known.end(), repeated_commands.begin(), repeated_commands.end());
  const Words words = split_words(command.name);
  const std::optional<std::string_view> meant = nearest(words.empty() ? "" : words[0], known);
  refuse_input(command.place,
               "{} is not a command. {}A line that starts with one # must be a command, as #name: values",
               in_quotes('#' + command.name), meant ? fmt::format("Did you mean '#{}:'? ", *meant) : "");
}

}  // namespace

void Command::require_words(const std::vector<size_t>& counts, std::string_view usage) const {
  if (std::ranges::count(counts, words.size()) == 0)
    refuse("has {} parameters, and takes {}: {}", words.size(), fmt::join(counts, " or "), usage);
}

double Command::number(size_t i) const {
  const std::optional<double> value = parse_number(words.at(i));
  if (!value)
    refuse("has {} as parameter {}, which must be a finite number in SI units, with no unit", in_quotes(words[i]),
           i + 1);
  return *value;
}

double Command::positive(size_t i) const {
  if (number(i) <= 0) refuse("has {} as parameter {}, which must be above 0", words[i], i + 1);
  return number(i);
}

double Command::not_negative(size_t i) const {
  if (number(i) < 0) refuse("has {} as parameter {}, which must be 0 or more", words[i], i + 1);
  return number(i);
}

size_t Command::count(size_t i, size_t least, size_t most) const {
  const double value = number(i);
  if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::floor(value))
    refuse("has {} as parameter {}, which must be a whole number from {} to {}", words[i], i + 1, least, most);
  return static_cast<size_t>(value);
}

bool Command::is_integer(size_t i) const { return words.at(i).find_first_not_of("+-0123456789") == std::string::npos; }

fdtd::Point Command::point(size_t first) const { return {number(first), number(first + 1), number(first + 2)}; }

size_t Command::choice(size_t i, const Words& choices) const {
  const auto found = std::ranges::find(choices, lower_case(words.at(i)), lower_case);
  if (found == choices.end())
    refuse("has {} as parameter {}, which can be {}", in_quotes(words[i]), i + 1, one_of(choices));
  return static_cast<size_t>(found - choices.begin());
}

Commands::Commands(const Path& file, const std::vector<std::string>& overrides) : inputs{file} {
  all = read(file);
  for (const Command& command : all) {
    if (const Command* first = is_among(single_commands, command.name) ? find(command.name) : &command;
        first != &command)
      command.refuse("can come only once, and is at {} too", first->place);
  }
  for (std::string setting : overrides) {
    const std::string place = "--set " + valid_utf8(setting);
    if (const size_t equals = setting.find('='); equals != std::string::npos) setting[equals] = ':';
    Command command = parse_command(std::string_view(setting).substr(setting.starts_with('#') ? 1 : 0), place, {});
    if (!is_among(single_commands, command.name))
      refuse_input(place, "{}A setting for a gprMax model can be {}", suggestion(command.name, single_commands),
                   one_of(single_commands));
    std::erase_if(all, [&](const Command& each) { return each.name == command.name; });
    all.push_back(std::move(command));
  }
}

std::vector<Command> Commands::read(const Path& path) {
  open_files_.push_back(path);
  const std::string text = read_text(path);
  const Words lines = split_lines(text);
  lines_ += lines.size() + 1;
  if (lines_ > max_lines)
    refuse_input(place_in(path, 1), "a model and its includes can have {} lines at most", max_lines);
  std::vector<Command> commands;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trimmed(lines[i]);
    if (!line.starts_with('#') || line.starts_with("##")) continue;
    Command command = parse_command(line.substr(1), place_in(path, i + 1), path.parent_path());
    if (!lines[i].starts_with('#')) {
      if (is_supported(command.name))
        warnings.emplace_back(command.place, "this line is indented, so it is a comment, as it is to gprMax");
      continue;
    }
    if (line.size() > 1 && (line[1] == ' ' || line[1] == '\t'))
      refuse_input(command.place, "a command has no space after its #; a comment starts with ## or with no #");
    require_supported(command);
    if (command.name == "rx" && ++receivers_ > max_receivers)
      command.refuse("is receiver number {}, and a model can have {} at most", receivers_, max_receivers);
    if (command.name != "include_file") {
      commands.push_back(std::move(command));
      continue;
    }
    const Path included = file(command, command.rest);
    if (std::ranges::any_of(open_files_, [&](const Path& open) { return std::filesystem::equivalent(open, included); }))
      command.refuse("names {}, which includes itself", in_quotes(command.rest));
    if (open_files_.size() > max_include_depth) command.refuse("can be nested {} deep at most", max_include_depth);
    std::ranges::move(read(included), std::back_inserter(commands));
  }
  open_files_.pop_back();
  return commands;
}

const Command* Commands::find(std::string_view name) const {
  const auto found = std::ranges::find(all, name, &Command::name);
  return found == all.end() ? nullptr : &*found;
}

const Command& Commands::operator[](std::string_view name) const {
  const Command* command = find(name);
  if (command == nullptr)
    refuse_input(place_in(inputs[0], 1), "the model has no #{}; it needs #domain, #dx_dy_dz and #time_window", name);
  return *command;
}

Path Commands::file(const Command& command, std::string_view name) {
  if (name.empty()) command.refuse("needs the name of a file");
  const std::array choices{command.folder / name, inputs[0].parent_path() / name, Path(name)};
  std::error_code missing;
  const auto* found =
      std::ranges::find_if(choices, [&](const Path& path) { return std::filesystem::exists(path, missing); });
  const Path& path = found == choices.end() ? choices[0] : *found;
  require_file(path, command.place);
  if (std::ranges::count(inputs, path) == 0) inputs.push_back(path);
  return path;
}

}  // namespace weft::formats::gprmax
