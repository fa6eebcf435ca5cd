#include "scenes/fdtd/result_files.hpp"

#include <weft/formats/fdtd_files.hpp>

#include "base/contract.hpp"
#include "files/hdf5.hpp"
#include "files/input_file.hpp"
#include "files/npy.hpp"
#include "files/vtk.hpp"
#include "scenes/fdtd/field_picture.hpp"
#include "scenes/fdtd/s_parameter_files.hpp"

namespace weft::formats {
namespace {

const Words table_formats{"csv", "svg", "npy", "h5"};
const Words field_formats{"npy", "png", "gif", "vti", "h5", "csv"};

}  // namespace

const Words& formats_of(const fdtd::Monitor& monitor) {
  const bool has_fields =
      std::holds_alternative<fdtd::Snapshots>(monitor) || std::holds_alternative<fdtd::FrequencyFields>(monitor);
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
  if (extension_of(name) == "npy") {
    std::vector<float> values;
    append_reversed<float>(map.permittivity, cells.size, values);
    folder.write(name, npy_bytes(values, {cells.size.begin(), cells.size.begin() + scene.scene().dimensions()}));
    return;
  }
  WEFT_EXPECTS(extension_of(name) == "vti");
  std::string names = "<Materials>\n";
  for (size_t i = 0; i < map.materials.size(); ++i)
    names += fmt::format("<Material name=\"{}\">{}</Material>\n", xml_escaped(map.materials[i].name), i);
  folder.write(name, vtk_image({cells.origin, cells.step, cells.size},
                               vtk_array<float>("permittivity", map.permittivity) +
                                   vtk_array<std::uint32_t>("material", map.indices),
                               names + "</Materials>\n"));
}

}  // namespace weft::formats
