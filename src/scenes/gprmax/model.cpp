#include "scenes/gprmax/model.hpp"

#include <set>

#include "base/contract.hpp"
#include "files/input_file.hpp"
#include "scenes/gprmax/cell_array.hpp"
#include "scenes/gprmax/materials.hpp"
#include "scenes/results/output_folder.hpp"

namespace weft::formats::gprmax {
namespace {

constexpr size_t max_iterations = 2'000'000'000;

/// A geometry file has up to 24 values for each cell in one dataset, and one of 2e9 values can be read back.
constexpr double max_saved_cells = 8e7;

Cell stepped(Cell cell, const Cell& step, size_t trace) {
  for (size_t a = 0; a < 3; ++a) cell[a] += step[a] * static_cast<std::int64_t>(trace);
  return cell;
}

}  // namespace

Model::Model(const Path& file, const std::vector<std::string>& overrides, double max_cache_bytes)
    : commands(file, overrides), grid(commands), origins(place_in(file, 1)), max_cache_bytes_(max_cache_bytes) {
  read(false);
}

void Model::read(bool as_first_release) {
  is_first_release = as_first_release;
  prepared_.reset();
  scene = grid.empty_scene();
  materials.clear();
  sources.clear();
  receivers.clear();
  snapshots.clear();
  geometry_views.clear();
  geometry_objects.clear();
  origins.set("size", commands["domain"].place);
  origins.set("cell", commands["dx_dy_dz"].place);
  read_time();
  if (const Command* command = commands.find("title")) title = command->rest;
  for (const auto& [name, step] : {std::pair("src_steps", &source_step), {"rx_steps", &receiver_step}}) {
    const Command* command = commands.find(name);
    if (command == nullptr) continue;
    command->require_words({3}, "dx dy dz");
    *step = grid.cell(*command, 0);
  }
  read_pml(*this);
  read_geometry(*this);
  read_sources(*this);
  read_receivers();
  for (const Command& command : commands.all) {
    if (command.name == "snapshot") snapshots.push_back(read_view(command));
    if (command.name == "geometry_view") geometry_views.push_back(read_view(command));
    if (command.name == "geometry_objects_write") geometry_objects.push_back(read_saved_box(command));
  }
  prepared_.emplace(std::cref(scene), max_cache_bytes_);
}

void Model::match_checkpoint(const Device& device, const fdtd::RunOptions& options) {
  const auto can_resume = [&] {
    set_trace(0);
    return fdtd::can_resume(device, prepared(), options);
  };
  if (!options.checkpoints || !options.checkpoints->resume || can_resume()) return;
  const auto warnings = std::exchange(commands.warnings, {});
  read(true);
  if (can_resume()) {
    commands.warnings.emplace_back(place_in(commands.inputs[0], 1),
                                   "an earlier release of Weft began this run, and it goes on as it began. A fresh run "
                                   "reads the model's shapes, receivers or views otherwise, as gprMax does");
    return;
  }
  read(false);
  commands.warnings = warnings;
}

void Model::read_time() {
  double squares = 0;
  double smallest = infinity;
  for (size_t a = 0; a < 3; ++a) {
    if (a == grid.thin_axis) continue;
    squares += 1 / (grid.step[a] * grid.step[a]);
    smallest = std::min(smallest, grid.step[a]);
  }
  time_step = 1 / (fdtd::speed_of_light * std::sqrt(squares));
  if (const Command* factor = commands.find("time_step_stability_factor")) {
    factor->require_words({1}, "a factor");
    if (factor->positive(0) > 1) factor->refuse("is {}, and must be at most 1", factor->words[0]);
    time_step *= factor->positive(0);
  }
  const Command& window = commands["time_window"];
  window.require_words({1}, "seconds, or a whole number of iterations");
  const double count = window.is_integer(0) ? window.number(0) : std::ceil(window.positive(0) / time_step) + 1;
  if (!(count >= 2 && count <= max_iterations))
    window.refuse("makes {:g} iterations, and there can be 2 to {}", count, max_iterations);
  iterations = static_cast<size_t>(count);
  scene.courant = fdtd::speed_of_light * time_step / smallest;
  scene.duration = (count - 1.25) * time_step;
  origins.set("duration", window.place);
}

View Model::read_view(const Command& command) const {
  WEFT_EXPECTS(command.name == "snapshot" || command.name == "geometry_view");
  const bool is_snapshot = command.name == "snapshot";
  command.require_words({11},
                        is_snapshot ? "x1 y1 z1 x2 y2 z2 dx dy dz time name" : "x1 y1 z1 x2 y2 z2 dx dy dz name n|f");
  View view{&command, grid.cell_inside(command, 0), grid.cell_inside(command, 3), grid.cell(command, 6),
            command.words[is_snapshot ? 10 : 9]};
  require_plain_name(view.name, command.place);
  for (size_t a = 0; a < 3; ++a) {
    if (view.from[a] >= view.to[a]) command.refuse("must run upwards on {}, by a cell or more", "xyz"[a]);
    if (view.stride[a] < 1)
      command.refuse("has a step of {} m on {}, which must be a cell or more", command.words[6 + a], "xyz"[a]);
    view.stride[a] = std::min(view.stride[a], view.to[a] - view.from[a]);
    // gprMax rounds the count of blocks to the nearest. A snapshot needs all of a block, and a view only its first
    // cell.
    const double blocks = rounded(static_cast<double>(view.to[a] - view.from[a]) / static_cast<double>(view.stride[a]));
    const std::int64_t end = view.from[a] + static_cast<std::int64_t>(blocks) * view.stride[a];
    if (!is_first_release && (!is_snapshot || end <= grid.size[a])) view.to[a] = std::max(view.to[a], end);
  }
  if (!is_snapshot) {
    view.is_fine = command.choice(10, {"n", "f"}) == 1;
    if (view.is_fine && view.stride != Cell{1, 1, 1})
      command.refuse("shows edges, so its steps must be the model's own");
    return view;
  }
  const double iteration = command.is_integer(9) ? command.number(9) : rounded(command.positive(9) / time_step) + 1;
  if (iteration < 1 || iteration > static_cast<double>(iterations))
    command.refuse("is at iteration {:g}, and the model has 1 to {}", iteration, iterations);
  view.step = static_cast<size_t>(iteration) - 1;
  return view;
}

View Model::read_saved_box(const Command& command) const {
  command.require_words({7}, "x1 y1 z1 x2 y2 z2 name");
  const CellBox box = read_box(grid, command, 0);
  require_plain_name(command.words[6], command.place);
  if (box.volume() > max_saved_cells)
    command.refuse("has {:g} cells, and the most is {:g}", box.volume(), max_saved_cells);
  if (materials.size() > max_materials)
    command.refuse("can number {} materials, and the model has {}", max_materials, materials.size());
  return {&command, box.from, box.to, {1, 1, 1}, command.words[6]};
}

Cell Model::cell_of(const Source& source, size_t trace) const {
  const bool moves = source.type == SourceType::hertzian || source.type == SourceType::magnetic;
  return stepped(source.cell, source_step, moves ? trace : 0);
}

Cell Model::cell_of(const Receiver& receiver, size_t trace) const {
  return stepped(receiver.cell, receiver_step, trace);
}

std::string Model::probe_name(const Cell& cell, size_t component) {
  return fmt::format("{}({})", output_names[component], fmt::join(cell, ","));
}

std::vector<LoopSegment> Model::nodes_of(const Cell& cell, size_t output) const {
  WEFT_EXPECTS(output < output_names.size());
  std::vector<LoopSegment> sides;
  if (output < 6) sides.push_back({cell, output, 1});
  for (size_t turn = 1; output >= 6 && turn < 3; ++turn) {
    const size_t across = (output + turn) % 3;
    const size_t along = (output + 3 - turn) % 3;
    if (cell[across] == 0) return {};
    Cell behind = cell;
    --behind[across];
    const double length = (turn == 1 ? 1 : -1) * grid.step[along];
    sides.insert(sides.end(), {{cell, 3 + along, length}, {behind, 3 + along, -length}});
  }
  std::erase_if(sides, [&](const LoopSegment& side) {
    return !grid.has(side.component) || !grid.scene_node(side.cell, side.component);
  });
  return sides;
}

void Model::set_trace(size_t trace) {
  scene.sources.clear();
  scene.monitors.clear();
  for (size_t i = 0; i < sources.size(); ++i) {
    origins.set("sources", i, sources[i].command->place);
    scene.sources.push_back(scene_source(*this, i, trace));
  }
  const auto add = [&](const Command& command, fdtd::Monitor monitor) {
    origins.set("monitors", scene.monitors.size(), command.place);
    scene.monitors.push_back(std::move(monitor));
  };
  std::set<std::string> probes;
  for (const Receiver& receiver : receivers) {
    const Cell cell = cell_of(receiver, trace);
    Cell in_plane = cell;
    if (receiver.is_on_far_face) --in_plane[grid.thin_axis.value()];
    grid.require_interior(*receiver.command, in_plane, trace);
    for (const size_t output : receiver.outputs) {
      for (const LoopSegment& node : nodes_of(cell, output)) {
        if (const std::string name = probe_name(node.cell, node.component); probes.insert(name).second)
          add(*receiver.command,
              fdtd::Probe{name, {grid.scene_component(node.component)}, *grid.scene_node(node.cell, node.component)});
      }
    }
  }
  for (const View& view : snapshots) {
    fdtd::Region region{{grid.scene_point(view.from), grid.scene_point(view.to)}};
    std::ranges::copy(grid.to_scene_axes(view.stride), region.stride.begin());
    add(*view.command,
        fdtd::Snapshots{snapshot_name(view), scene.components(), region, {static_cast<double>(view.step) * time_step}});
  }
}

}  // namespace weft::formats::gprmax
