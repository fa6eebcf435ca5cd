#include <set>

#include "scenes/gprmax/cell_array.hpp"
#include "scenes/gprmax/model.hpp"

namespace weft::formats::gprmax {
namespace {

/// The main memory of a receiver, of one of its outputs in an HDF5 file, and of one sample there. They are from the
/// peak memory of runs with 10,000 and 100,000 receivers. A file is in memory twice while it is written.
constexpr double bytes_of_receiver = 2900;
constexpr double bytes_of_output = 300;
constexpr double bytes_of_sample = 3 * sizeof(float);

/// While a geometry file is written, a cell has 8 materials and marks, 44 bytes of datasets, and room for arrays to
/// grow.
constexpr double bytes_of_saved_cell = 130;

Receiver plain_receiver(const Command& command, const Cell& cell) {
  return {&command, cell, fmt::format("Rx({})", fmt::join(cell, ",")), {0, 1, 2, 3, 4, 5}};
}

}  // namespace

/// gprMax numbers every `#rx` before any `#rx_array`.
void Model::read_receivers() {
  for (const Command& command : commands.all) {
    if (command.name == "rx") read_receiver(command);
    if (command.name == "rx_array" && is_first_release) read_receiver_array(command);
  }
  for (const Command& command : commands.all) {
    if (command.name == "rx_array" && !is_first_release) read_receiver_array(command);
  }
}

void Model::read_receiver(const Command& command) {
  if (command.words.size() < 5) command.require_words({3, 5}, "x y z [name output...]");
  Receiver& receiver = receivers.emplace_back(plain_receiver(command, grid.cell(command, 0)));
  if (command.words.size() == 3) return;
  receiver.name = command.words[3];
  std::set<size_t> outputs;
  for (size_t i = 4; i < command.words.size(); ++i) outputs.insert(command.choice(i, output_names));
  receiver.outputs.assign(outputs.begin(), outputs.end());
}

void Model::read_receiver_array(const Command& command) {
  command.require_words({9}, "x1 y1 z1 x2 y2 z2 dx dy dz");
  const Cell from = grid.cell_inside(command, 0);
  Cell to = grid.cell_inside(command, 3);
  Cell step = grid.cell(command, 6);
  const std::optional<size_t> thin = grid.thin_axis;
  if (thin && is_first_release) to[*thin] = from[*thin];
  double count = 1;
  for (size_t a = 0; a < 3; ++a) {
    if (from[a] > to[a] || step[a] < 0) command.refuse("must run upwards on {}, in steps of 0 or more", "xyz"[a]);
    step[a] = std::max<std::int64_t>(step[a], 1);
    count *= std::floor(static_cast<double>(to[a] - from[a]) / static_cast<double>(step[a])) + 1;
  }
  if (count += static_cast<double>(receivers.size()); count > max_receivers)
    command.refuse("takes the model to {:.0f} receivers, and it can have {} at most", count, max_receivers);
  for (std::int64_t x = from[0]; x <= to[0]; x += step[0]) {
    for (std::int64_t y = from[1]; y <= to[1]; y += step[1]) {
      for (std::int64_t z = from[2]; z <= to[2]; z += step[2]) {
        Receiver& receiver = receivers.emplace_back(plain_receiver(command, {x, y, z}));
        receiver.is_on_far_face = thin && receiver.cell[*thin] > from[*thin];
      }
    }
  }
  if (receivers.back().is_on_far_face) {
    commands.warnings.emplace_back(
        command.place,
        fmt::format("as in gprMax, half of these receivers lie on the far face of the model's one cell on "
                    "{0}, and record zeros; give both corners {0} = 0 to leave them out",
                    "xyz"[thin.value()]));
  }
}

double Model::output_bytes(size_t traces) const {
  double outputs = 0;
  for (const Receiver& receiver : receivers) outputs += static_cast<double>(receiver.outputs.size());
  double saved_cells = 0;
  for (const View& view : geometry_objects) saved_cells = std::max(saved_cells, CellBox{view.from, view.to}.volume());
  return bytes_of_saved_cell * saved_cells + bytes_of_receiver * static_cast<double>(receivers.size()) +
         outputs * (bytes_of_output + bytes_of_sample * static_cast<double>(iterations) * static_cast<double>(traces));
}

}  // namespace weft::formats::gprmax
