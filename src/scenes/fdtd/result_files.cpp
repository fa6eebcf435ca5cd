#include "scenes/fdtd/result_files.hpp"

#include <weft/formats/fdtd_files.hpp>

#include "files/hdf5.hpp"
#include "files/input_file.hpp"
#include "files/npy.hpp"
#include "files/vtk.hpp"
#include "scenes/fdtd/field_picture.hpp"
#include "scenes/fdtd/lattice_files.hpp"
#include "scenes/fdtd/s_parameter_files.hpp"

namespace weft::formats {
namespace {

const Words table_formats{"csv", "svg", "npy", "h5"};
const Words field_formats{"npy", "png", "gif", "vti", "vtr", "h5", "csv"};

/// Returns the middle one of the thinnest layers of cells across an axis. On a graded grid, the detail is there.
fdtd::Lattice finest_layer(fdtd::Lattice cells, size_t axis) {
  const auto width = [&](size_t i) { return cells.plane(axis, i + 1) - cells.plane(axis, i); };
  double least = infinity;
  for (size_t i = 0; i < cells.size[axis]; ++i) least = std::min(least, width(i));
  std::vector<size_t> thinnest;
  for (size_t i = 0; i < cells.size[axis]; ++i) {
    // The cells of one refinement differ a little between its grid lines.
    if (width(i) < 1.2 * least) thinnest.push_back(i);
  }
  const size_t layer = thinnest[thinnest.size() / 2];
  std::tie(cells.origin[axis], cells.step[axis]) = std::pair(cells.coordinate(axis, layer), width(layer));
  cells.size[axis] = 1;
  cells.planes[axis].clear();
  return cells;
}

}  // namespace

const Words& formats_of(const fdtd::Monitor& monitor) {
  const bool has_fields = std::holds_alternative<fdtd::Snapshots>(monitor) ||
                          std::holds_alternative<fdtd::FrequencyFields>(monitor) ||
                          std::holds_alternative<fdtd::ModeFields>(monitor);
  return has_fields ? field_formats : table_formats;
}

void mark_result(Hdf5Writer& file, const ResultTarget& target) {
  file.set_attribute("/", "format", std::int64_t{result_format});
  file.set_attribute("/", "partial", std::int64_t{target.is_finished ? 0 : 1});
}

void write_results(OutputFolder& folder, const fdtd::PreparedScene& scene, const fdtd::Results& results,
                   const std::function<Words(const std::string&, const std::string&)>& formats_for) {
  const bool is_finished = results.ending != fdtd::Ending::unfinished;
  if (results.s_parameters) write_s_parameters(folder, *results.s_parameters, is_finished);
  std::map<std::string, std::string> monitors;
  for (const fdtd::Monitor& each : scene.scene().monitors) {
    for (const std::string& name : scene.scene().result_names(fdtd::name_of(each)))
      monitors[name] = fdtd::name_of(each);
  }
  for (const auto& [name, result] : results.monitors) {
    const std::string& monitor = monitors.try_emplace(name, name).first->second;
    const ResultTarget target{folder, scene, name, formats_for(name, monitor), is_finished, monitor};
    std::visit([&](const auto& each) { write_result(target, each); }, result);
  }
}

Outcome write_results(const Path& path, const fdtd::Scene& scene, const fdtd::Results& results,
                      const std::vector<std::string>& formats) {
  ResultOwner owner;
  for (const auto& result : results.monitors) {
    require_plain_name(result.first, "monitors");
    owner.chosen_names.insert(result.first);
  }
  for (const std::string& format : formats) {
    if (std::ranges::count(table_formats, format) + std::ranges::count(field_formats, format) == 0)
      refuse_input("formats", "{} is not a format; one can be svg, {}", in_quotes(format), one_of(field_formats));
  }
  OutputFolder folder(path, owner);
  write_results(
      folder, fdtd::PreparedScene(std::cref(scene)), results, [&](const std::string& name, const std::string&) {
        Words suited = std::holds_alternative<Table>(results.monitors.at(name)) ? table_formats : field_formats;
        std::erase_if(suited, [&](std::string_view format) { return std::ranges::count(formats, format) == 0; });
        return suited;
      });
  return folder.commit(results.ending != fdtd::Ending::unfinished);
}

void write_geometry(OutputFolder& folder, const fdtd::PreparedScene& scene, const std::string& name) {
  const fdtd::Lattice cells = fdtd::lattice_of(scene, {});
  if (extension_of(name) == "png") {
    folder.write(name, png_bytes(geometry_picture(scene, cells)));
    return;
  }
  const fdtd::MaterialMap map = fdtd::map_materials(scene, cells);
  const std::string stem = name.substr(0, name.rfind('.'));
  if (extension_of(name) == "npy") {
    write_coordinates(folder, stem, cells, scene.scene().dimensions());
    std::vector<float> values;
    append_reversed<float>(map.permittivity, cells.size, values);
    folder.write(name, npy_bytes(values, {cells.size.begin(), cells.size.begin() + scene.scene().dimensions()}));
    return;
  }
  const std::string_view extension = vtk_extension(cells, extension_of(name));
  std::string names = "<Materials>\n";
  for (size_t i = 0; i < map.materials.size(); ++i)
    names += fmt::format("<Material name=\"{}\">{}</Material>\n", xml_escaped(map.materials[i].name), i);
  folder.write(
      extension == extension_of(name) ? name : fmt::format("{}.{}", stem, extension),
      vtk_cells(cells, extension,
                vtk_array<float>("permittivity", map.permittivity) + vtk_array<std::uint32_t>("material", map.indices),
                names + "</Materials>\n"));
}

void write_grid(OutputFolder& folder, const fdtd::PreparedScene& scene, const std::string& name) {
  const fdtd::Lattice cells = fdtd::lattice_of(scene, {});
  if (scene.scene().dimensions() == 2) {
    folder.write(name, png_bytes(geometry_picture(scene, cells, true)));
    return;
  }
  for (const auto& [normal, mark] : {std::pair(size_t{2}, "_xy"), {1, "_xz"}, {0, "_yz"}})
    folder.write(with_before_extension(name, mark),
                 png_bytes(geometry_picture(scene, finest_layer(cells, normal), true)));
}

}  // namespace weft::formats
