// For programs that change a scene, or make their own, between reading and writing.
#pragma once

#include <weft/fdtd.hpp>
#include <weft/formats/job.hpp>
#include <weft/formats/scene_value.hpp>

namespace weft::formats {

/// Reads a `.toml` scene. `overrides` are as in `JobOptions`.
fdtd::Scene read_fdtd_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// Reads a table of wavelength, n and k from CSV or from refractiveindex.info's YAML, as a material's `file` does.
/// `unit` is as its `wavelength_unit`.
fdtd::IndexTable read_index_table(const std::filesystem::path& file, const std::string& unit = {});

struct MaterialKeysFit {
  fdtd::MaterialFit fit;
  std::vector<fdtd::Note> warnings;
};

/// Fits a material that has the keys of a scene's, among them `file`, `table` or `library`. With no `wavelengths` or
/// `band`, the fit spans all of its data.
MaterialKeysFit fit_material(const SceneValue& material);

/// Writes each result as `Job::run` would. `formats` are extensions, such as "h5"; each result takes those that suit
/// it, or by default its usual ones.
Outcome write_results(const std::filesystem::path& folder, const fdtd::Scene& scene, const fdtd::Results& results,
                      const std::vector<std::string>& formats = {});

}  // namespace weft::formats
