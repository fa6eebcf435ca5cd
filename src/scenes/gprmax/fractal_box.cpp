#include "scenes/gprmax/fractal_box.hpp"

#include <set>

#include "base/machine.hpp"
#include "scenes/gprmax/voxel_shapes.hpp"

namespace weft::formats::gprmax {
namespace {

constexpr double max_fractal_cells = 2e9;
constexpr std::int64_t max_fractal_length = 1'000'000;
constexpr size_t max_seed_digits = 100;

/// A cell takes a complex double and two words while its box is made, and one word from then on.
constexpr double bytes_while_made = 24;
constexpr double bytes_once_made = 4;

/// Checks the count of a cover's parameters, and returns the one that names its box. Other commands have none.
std::optional<size_t> box_word_of(const Command& command) {
  if (command.name == "add_surface_roughness") {
    command.require_words({12, 13}, "x1 y1 z1 x2 y2 z2 dimension weight weight lowest highest box [seed]");
    return 11;
  }
  if (command.name == "add_surface_water") {
    command.require_words({8}, "x1 y1 z1 x2 y2 z2 level box");
    return 7;
  }
  if (command.name != "add_grass") return {};
  command.require_words({11, 12}, "x1 y1 z1 x2 y2 z2 dimension lowest highest blades box [seed]");
  return 10;
}

bool is_same_face(const Patch& a, const Patch& b) { return a.axis == b.axis && a.is_high == b.is_high; }

/// Returns the box with room for what stands out from its faces.
CellBox with_room_for(const std::vector<Cover>& covers, CellBox box) {
  for (const Cover& cover : covers) {
    const size_t a = cover.patch.axis;
    if (cover.patch.is_high) box.to[a] = std::max(box.to[a], cover.high);
    if (!cover.patch.is_high) box.from[a] = std::min(box.from[a], cover.low);
  }
  for (const Cover& cover : covers) {
    for (const size_t a : axes_across(cover.patch.axis)) {
      if (cover.patch.columns.from[a] < box.from[a] || cover.patch.columns.to[a] > box.to[a])
        cover.fractal.command->refuse("reaches past its fractal box on {}", "xyz"[a]);
    }
  }
  return box;
}

}  // namespace

FractalBoxes::FractalBoxes(Model& model, Materials& known) : model_(model), grid_(model.grid), known_(known) {
  std::set<std::string> boxes;
  for (const Command& command : model.commands.all) {
    if (command.name == "fractal_box") {
      command.require_words({13, 14, 15}, "x1 y1 z1 x2 y2 z2 dimension wx wy wz materials soil name [seed [y|n]]");
      boxes.insert(command.words[12]);
    }
    if (command.name != "soil_peplinski") continue;
    const PeplinskiSoil soil(command);
    if (!soils_.emplace(command.words[6], soil).second)
      command.refuse("has the name {}, which is taken", in_quotes(command.words[6]));
    if (soil.has_gain())
      warn(command, "Peplinski's model gives so sandy and light a soil a conductivity below 0. Weft takes 0 instead");
  }
  for (const Command& command : model.commands.all) {
    const std::optional<size_t> word = box_word_of(command);
    if (!word) continue;
    const std::string& name = command.words[*word];
    covers_[name].push_back(&command);
    if (!boxes.contains(name))
      warn(command, fmt::format("no #fractal_box is named {}, so this line has no effect", in_quotes(name)));
  }
}

void FractalBoxes::warn(const Command& command, std::string text) const {
  model_.commands.warnings.emplace_back(command.place, std::move(text));
}

/// A command with no seed gets one that is the same in each run, so that ranks, traces and checkpoints agree.
Seed FractalBoxes::read_seed(const Command& command, size_t word) {
  if (word >= command.words.size()) {
    warn(command,
         "this line has no seed, so gprMax would draw new random numbers for each run and each trace. Weft draws the "
         "same ones every time; give a seed to get others");
    return {++unseeded_, 0, 0, 0, 0};
  }
  const std::string_view digits = std::string_view(command.words[word]).substr(command.words[word].starts_with('+'));
  if (digits.empty() || digits.size() > max_seed_digits || digits.find_first_not_of("0123456789") != std::string::npos)
    command.refuse("has {} as its seed, which must be a whole number of 0 or more, with {} digits at most",
                   in_quotes(command.words[word]), max_seed_digits);
  Seed seed{0};
  for (const char digit : digits) {
    auto carry = static_cast<std::uint64_t>(digit - '0');
    for (std::uint32_t& part : seed) {
      carry += std::uint64_t{part} * 10;
      part = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) seed.push_back(static_cast<std::uint32_t>(carry));
  }
  return seed;
}

Patch FractalBoxes::read_patch(const Command& command, const CellBox& ground) const {
  Patch patch{.columns = read_box(grid_, command, 1)};
  while (patch.columns.size()[patch.axis] != 0) ++patch.axis;
  const size_t a = patch.axis;
  patch.is_high = patch.columns.from[a] == ground.to[a];
  if (!patch.is_high && patch.columns.from[a] != ground.from[a])
    command.refuse("must lie on a face of its fractal box, at {} = {:g} or {:g} m", "xyz"[a],
                   grid_.metres(ground.from)[a], grid_.metres(ground.to)[a]);
  ++patch.columns.to[a];
  return patch;
}

std::int64_t FractalBoxes::read_level(const Command& command, size_t word, size_t axis) const {
  const double level = rounded(command.number(word) / grid_.step[axis]);
  if (level < 0 || level > static_cast<double>(grid_.size[axis]))
    command.refuse("has {} as parameter {}, which is a coordinate on {} and must be from 0 to {:g} m",
                   command.words[word], word + 1, "xyz"[axis], grid_.metres(grid_.size)[axis]);
  return static_cast<std::int64_t>(level);
}

Cover FractalBoxes::read_roughness(const Command& command, const CellBox& ground) {
  Cover cover{read_patch(command, ground), {&command, command.not_negative(6), {}, read_seed(command, 12)}};
  const size_t a = cover.patch.axis;
  for (size_t i = 0; i < 2; ++i) cover.fractal.weights[axes_across(a)[i]] = command.not_negative(7 + i);
  cover.low = read_level(command, 9, a);
  cover.high = read_level(command, 10, a);
  if (cover.low > cover.high) command.refuse("must give the lowest level of the surface before the highest");
  if (cover.patch.is_high ? cover.low < ground.from[a] : cover.high > ground.to[a])
    command.refuse("has levels that pass the opposite face of its fractal box. They are coordinates on {}", "xyz"[a]);
  if (const std::int64_t face = cover.patch.columns.from[a]; face < cover.low || face > cover.high)
    warn(command, "these levels do not span the face of the fractal box, so as in gprMax the face stays flat");
  return cover;
}

Cover FractalBoxes::read_grass(const Command& command, const CellBox& ground) {
  Cover cover{read_patch(command, ground), {&command, command.not_negative(6), {1, 1, 1}, read_seed(command, 11)}};
  const size_t a = cover.patch.axis;
  if (!cover.patch.is_high) command.refuse("can only grow on a face that looks up its axis");
  cover.fractal.weights[a] = 0;
  cover.low = read_level(command, 7, a);
  cover.high = read_level(command, 8, a);
  if (cover.low >= cover.high)
    command.refuse("must give the lowest level of the tips, and then one a cell or more higher");
  cover.blades = command.count(9, 0, static_cast<size_t>(std::min(cover.patch.columns.volume(), max_fractal_cells)));
  const bool is_seeded = command.words.size() == 12;
  if (is_seeded && cover.fractal.seed.size() > 1) command.refuse("can have a seed of 4294967295 at most");
  // gprMax gives one seed to all six generators. With none they are independent.
  cover.blade_seeds.fill(cover.fractal.seed);
  for (std::uint32_t i = 0; i < 6 && !is_seeded; ++i) cover.blade_seeds[i].back() = i + 1;
  return cover;
}

void FractalBoxes::read_water(const Command& command, const CellBox& ground, std::vector<Cover>& covers) const {
  const Patch patch = read_patch(command, ground);
  const auto rough =
      std::ranges::find_if(covers, [&](const Cover& each) { return !each.blades && is_same_face(each.patch, patch); });
  if (rough == covers.end()) command.refuse("needs an #add_surface_roughness on the same face");
  command.positive(6);
  const size_t a = patch.axis;
  rough->water_level = read_level(command, 6, a);
  if (rough->water_level < rough->low || rough->water_level > rough->high)
    command.refuse("has the level {} m, which is a coordinate on {} and must be among those of the roughness at {}",
                   command.words[6], "xyz"[a], rough -> fractal.command->place);
  if (patch.columns.from != rough->patch.columns.from || patch.columns.to != rough->patch.columns.to)
    warn(command, "as in gprMax, the water covers the whole rough surface, whatever its own corners");
}

std::vector<Cover> FractalBoxes::read_covers(const std::string& name, const CellBox& ground) {
  std::vector<Cover> covers;
  for (const Command* command : covers_[name]) {
    if (command->name == "add_grass") covers.push_back(read_grass(*command, ground));
    if (command->name != "add_surface_roughness") continue;
    Cover cover = read_roughness(*command, ground);
    for (const Cover& earlier : covers) {
      if (is_same_face(earlier.patch, cover.patch))
        command->refuse("must be the first roughness or grass on its face, and there is one at {}",
                        earlier.fractal.command->place);
    }
    covers.push_back(std::move(cover));
  }
  for (const Command* command : covers_[name]) {
    if (command->name == "add_surface_water") read_water(*command, ground, covers);
  }
  return covers;
}

std::vector<fdtd::Material> FractalBoxes::read_materials(const Command& command) {
  const size_t count = command.count(10, 1, max_materials);
  const auto soil = soils_.find(command.words[11]);
  if (soil == soils_.end()) {
    if (count == 1) return {known_.named(command, 11).material};
    Words names;
    for (const auto& each : soils_) names.push_back(each.first);
    command.refuse(
        "has {} materials, so it needs a #soil_peplinski, and none is named {}. {}A #material needs a count of 1",
        count, in_quotes(command.words[11]), suggestion(command.words[11], names));
  }
  if (count == 1) command.refuse("needs 2 or more materials for a #soil_peplinski");
  if (known_.entries.size() + count > max_materials)
    command.refuse("takes the model to {} materials, and the most is {}", known_.entries.size() + count, max_materials);
  std::vector<fdtd::Material> materials = soil->second.materials(count, command.words[12]);
  for (fdtd::Material& material : materials) {
    // A name has only four decimals of the water.
    while (!known_.add({material, soil->second.command().place}))
      material.name += std::to_string(known_.entries.size());
  }
  return materials;
}

void FractalBoxes::reserve(const Command& command, const CellBox& box) {
  const double bytes = bytes_once_made * cells_ + bytes_while_made * box.volume();
  cells_ += box.volume();
  if (cells_ > max_fractal_cells || std::ranges::max(box.size()) > max_fractal_length)
    command.refuse("has {} cells. A model's fractal boxes can have {:g} in all, and {} on a side",
                   fmt::join(box.size(), " x "), max_fractal_cells, max_fractal_length);
  if (const auto memory = static_cast<double>(detail::main_memory_bytes()); bytes > memory)
    command.refuse("has {} cells, which need {} of main memory, and this machine has {}", fmt::join(box.size(), " x "),
                   detail::bytes_text(bytes), detail::bytes_text(memory));
}

/// A model's own material of that name takes its place.
fdtd::Material FractalBoxes::built_in(const fdtd::Material& material) {
  known_.add({material, ""});
  return known_.find(material.name)->material;
}

std::vector<fdtd::Shape> FractalBoxes::read(const Command& command) {
  const CellBox ground = read_box(grid_, command, 0);
  Fractal fractal{
      &command, command.not_negative(6), {command.not_negative(7), command.not_negative(8), command.not_negative(9)}};
  std::vector<fdtd::Material> materials = read_materials(command);
  const size_t bins = materials.size();
  if (bins > 1 || command.words.size() > 13) fractal.seed = read_seed(command, 13);
  const bool is_smooth = command.words.size() == 15 && command.choice(14, {"y", "n"}) == 0;
  const std::vector<Cover> covers = read_covers(command.words[12], ground);
  const CellBox box = with_room_for(covers, ground);
  reserve(command, box);

  std::map<Terrain::Fill, std::int32_t> numbers{{Terrain::Fill::nothing, -1}};
  for (const Command* cover : covers_[command.words[12]]) {
    const bool is_grass = cover->name == "add_grass";
    if (cover->name != "add_surface_roughness" &&
        numbers.emplace(is_grass ? Terrain::Fill::grass : Terrain::Fill::water, materials.size()).second)
      materials.push_back(built_in(is_grass ? grass_material() : water_material()));
  }
  if (is_smooth && std::ranges::any_of(materials, [](const fdtd::Material& each) { return !each.poles.empty(); }))
    warn(command, "Weft does not smooth dispersive materials. gprMax would drop their poles wherever two of them meet");

  CellArray cells =
      bins > 1 ? fractal_bins(fractal, box, bins) : CellArray{box, std::vector<std::int32_t>(box.count())};
  Terrain terrain(ground, box);
  for (const Cover& cover : covers) terrain.add(cover);
  for (size_t i = 0; i < cells.values.size(); ++i) {
    if (const Terrain::Fill fill = terrain.fills()[i]; fill != Terrain::Fill::ground)
      cells.values[i] = numbers.at(fill);
  }
  const VoxelShapes voxels(grid_, cells, materials);
  return is_smooth ? voxels.smoothed() : voxels.unsmoothed();
}

}  // namespace weft::formats::gprmax
