#include <weft/formats/fdtd_files.hpp>

#include "files/input_file.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/fdtd/makers.hpp"
#include "scenes/results/result_names.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

/// The entry that gives a face its value, from one for all faces or from a table of them. It is null if none does.
const Entry* for_face(const Entry& given, size_t axis, size_t side) {
  if (!given.is_table()) return &given;
  const Entry* own = given.find(fmt::format("{}_{}", axis_names[axis], side == 0 ? "min" : "max"));
  return own != nullptr ? own : given.find(axis_names[axis]);
}

Smoothing make_smoothing(const Entry& given) {
  if (!given.is_flag()) return given.as<Smoothing>();
  return given.flag() ? Smoothing::subpixel : Smoothing::none;
}

void make_grid(const Entry& domain, Scene& scene) {
  const size_t dimensions = domain["size"].list().size();
  scene.size = make_point(domain["size"]);
  if (dimensions == 3 && scene.size[2] == 0) domain["size"].refuse("has a length of 0; for 2D, give two lengths");
  if (const Entry& cell = domain["cell"]; cell.is_list()) {
    cell.list(dimensions, 3);
    scene.cell = make_point(cell);
  } else {
    scene.cell.fill(cell.number());
  }
  scene.polarization = domain["polarization"].as<Polarization>();
  for (size_t axis = 0; axis < 3; ++axis) {
    for (size_t side = 0; side < 2; ++side) {
      Face& face = scene.faces[axis][side];
      if (const Entry* type = for_face(domain["boundary"], axis, side)) face.type = type->as<Boundary>();
      if (const Entry* cells = for_face(domain["pml_cells"], axis, side)) face.pml_cells = cells->whole();
    }
    if (const Entry* mirrors = domain.find("symmetry"); mirrors != nullptr && mirrors->has(axis_names[axis]))
      scene.symmetry[axis] = (*mirrors)[axis_names[axis]].as<Mirror>();
  }
  if (const Entry* bloch = domain.find("bloch")) scene.bloch = make_point(*bloch);
  scene.pml_inside = domain["pml_inside"].flag();
  scene.pml_shift = domain.optional_number("pml_shift");
  scene.courant = domain.optional_number("courant");
  scene.smoothing = make_smoothing(domain["smoothing"]);
}

void make_pml_terms(const Entry& domain, FdtdFile& file) {
  file.scene.pml_formulation = domain["pml_formulation"].as<PmlFormulation>();
  for (const Entry& part : domain.items_at("pml_terms")) {
    file.origins.set("pml_terms", file.scene.pml_terms.size(), part.place());
    PmlTerm& term = file.scene.pml_terms.emplace_back();
    for (const auto& [key, profile] :
         {std::pair("alpha", &term.alpha), {"kappa", &term.kappa}, {"sigma", &term.sigma}}) {
      if (const Entry* given = part.find(key))
        *profile = {(*given)["min"].number(), given->optional_number("max"), (*given)["order"].number(),
                    (*given)["reverse"].flag()};
    }
  }
}

void make_end(const Entry& run, FdtdFile& file) {
  file.origins.set("duration", run.place());
  for (const Entry& entry : run.members()) file.origins.set(entry.key, entry.place());
  file.scene.duration = run.optional_number("duration");
  file.scene.decay = run.optional_number("decay");
}

void make_refinements(const Entry& domain, FdtdFile& file) {
  const size_t dimensions = file.scene.dimensions();
  for (const Entry& part : domain.items_at("refine")) {
    file.origins.set(fmt::format("refine[{}]", file.scene.refine.size()), part.place());
    Refinement& refinement = file.scene.refine.emplace_back(Refinement{make_box(part, dimensions)});
    const Entry& cell = part["cell"];
    for (size_t a = 0; a < dimensions; ++a) {
      const bool has_end = refinement.box.min[a] != -infinity || refinement.box.max[a] != infinity;
      refinement.cell[a] = cell.is_list() ? make_point(cell)[a] : has_end || !has_box(part) ? cell.number() : 0;
    }
  }
}

std::string output_name(const Entry& entry, const Words& extensions) {
  const std::string& name = entry.text();
  require_plain_name(name, entry.place());
  if (std::ranges::find(extensions, extension_of(name)) == extensions.end())
    entry.refuse("is {}, and must end in {}", in_quotes(name), one_of(extensions));
  return name;
}

void make_outputs(const Entry& output, FdtdFile& file) {
  for (const Entry& entry : output.items_at("geometry"))
    file.geometry_files.push_back(output_name(entry, {"png", "vti", "vtr", "npy"}));
  if (const Entry* grid = output.find("grid")) file.grid_file = output_name(*grid, {"png"});
}

void make_bands(const Entry& table, Scene& scene) {
  Bands& bands = scene.bands.emplace(Bands{{}, make_band(table), table["points"].whole()});
  for (const Entry& corner : table["path"].list()) bands.path.push_back(make_point(corner));
}

/// Returns whether a scene takes no steps, or has an end and sources of its own.
bool drives_itself(const Entry& domain) {
  const auto needs_no_steps = [](const Entry& monitor) {
    return monitor.type() == "modes" || monitor.type() == "mode_fields";
  };
  const auto monitors = domain.items_at("monitors");
  return domain.has("s_parameters") || domain.has("bands") ||
         (!monitors.empty() && std::ranges::all_of(monitors, needs_no_steps) && domain.items_at("sources").empty());
}

/// It is 0 where `fdtd.size` is missing or wrong, which the check then reports.
size_t dimensions_of(const Entry& root) {
  const Entry* domain = root.find("fdtd");
  const Entry* size = domain != nullptr ? domain->find("size") : nullptr;
  return size != nullptr ? size->list(2, 3).size() : 0;
}

}  // namespace

Point make_point(const Entry& coordinates) {
  Point point{};
  std::ranges::transform(coordinates.list(2, 3), point.begin(), &Entry::number);
  return point;
}

bool has_box(const Entry& part) {
  return std::ranges::any_of(keys::box_keys()->own_keys, [&](const Key& key) { return part.has(key.name); });
}

Box make_box(const Entry& part, size_t dimensions) {
  Box box = everywhere;
  for (size_t a = 0; a < dimensions; ++a) {
    if (part.has("min") || part.has("max")) {
      box.min[a] = make_point(part["min"])[a];
      box.max[a] = make_point(part["max"])[a];
    } else if (part.has("center") || part.has("size")) {
      box.min[a] = make_point(part["center"])[a] - make_point(part["size"])[a] / 2;
      box.max[a] = make_point(part["center"])[a] + make_point(part["size"])[a] / 2;
    } else if (const Entry* range = part.find(axis_names[a])) {
      box.min[a] = range->items().front().number();
      box.max[a] = range->items().back().number();
    }
  }
  return box;
}

size_t flat_axes(const Box& box, size_t dimensions) {
  size_t count = 0;
  for (size_t a = 0; a < dimensions; ++a) count += box.min[a] == box.max[a] ? 1 : 0;
  return count;
}

std::pair<Box, bool> make_directed_plane(const Entry& part, size_t dimensions) {
  const Box plane = make_box(part, dimensions);
  const std::string_view direction = part["direction"].word();
  const auto axis = static_cast<size_t>(direction[1] - 'x');
  if (axis >= dimensions) part["direction"].refuse("is out of the plane of a 2D scene");
  if (plane.min[axis] != plane.max[axis] || flat_axes(plane, dimensions) != 1)
    part.refuse("needs a plane across its direction, with no extent on {0} alone, as with {0} = \"1 um\"",
                direction[1]);
  return {plane, direction[0] == '-'};
}

Band make_band(const Entry& part) {
  const bool is_lengths = part.has("wavelengths");
  const Entry& entry = part[is_lengths ? "wavelengths" : "band"];
  std::vector<double> ends;
  for (const Entry& end : entry.list()) ends.push_back(is_lengths ? speed_of_light / end.number() : end.number());
  if (is_lengths) std::ranges::sort(ends);
  if (!(ends[0] >= 0 && ends[0] < ends[1] && ends[1] < infinity))
    entry.refuse("must run from a lower value to a higher one, neither below 0");
  return {ends[0], ends[1]};
}

Description describe_fdtd(Entry root, const Path& file) {
  const size_t dimensions = dimensions_of(root);
  return describe(std::move(root), keys::fdtd_scene(), file, dimensions);
}

void require_sources(const Description& description) {
  const Entry& domain = description.root["fdtd"];
  if (domain.items_at("sources").empty() && !drives_itself(domain))
    domain.refuse("needs the key 'sources' with one or more of them, or else ports and 's_parameters'");
}

FdtdFile make_fdtd(const Description& description) {
  FdtdFile file = make_fdtd_parts(description);
  require_sources(description);
  return file;
}

FdtdFile make_fdtd_parts(const Description& description) {
  const Entry& domain = description.root["fdtd"];
  FdtdFile file{.origins = Origins(domain.place()), .inputs = description.inputs};
  for (const Entry& entry : domain.members())
    file.origins.set(entry.key == "boundary" ? "faces" : entry.key, entry.place());
  if (description.root.has("run") || !drives_itself(domain)) make_end(description.root["run"], file);
  make_grid(domain, file.scene);
  if (const Entry* bands = domain.find("bands")) make_bands(*bands, file.scene);
  make_refinements(domain, file);
  make_pml_terms(domain, file);
  make_shapes(domain, file);
  make_sources(domain, file);
  make_monitors(domain, file);
  if (domain.has("src_steps")) file.source_step = make_point(domain["src_steps"]);
  if (domain.has("rx_steps")) file.probe_step = make_point(domain["rx_steps"]);
  make_circuit(domain, file);
  if (const Entry* output = description.root.find("output")) make_outputs(*output, file);
  return file;
}

Scene read_fdtd_scene(const Path& path, const std::vector<std::string>& overrides) {
  return make_fdtd(describe_fdtd(read_toml(path, overrides), path)).scene;
}

}  // namespace weft::formats
