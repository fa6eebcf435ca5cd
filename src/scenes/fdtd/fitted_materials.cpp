#include "scenes/fdtd/fitted_materials.hpp"

#include <weft/formats/fdtd_files.hpp>

#include "scenes/description/scene_values.hpp"
#include "scenes/description/toml.hpp"
#include "scenes/fdtd/index_tables.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/fdtd/makers.hpp"

namespace weft::formats {
namespace {

using namespace fdtd;

/// The band of the monitors, or else that of the sources.
std::optional<Band> band_of_scene(const Entry& domain, const FdtdFile& file) {
  std::optional<Band> band = measured_band(domain);
  if (band) return band;
  FdtdFile scratch{.scene = {.size = file.scene.size, .duration = file.scene.duration}, .origins = file.origins};
  make_sources(domain, scratch);
  for (const Source& source : scratch.scene.sources) {
    const Band own = std::visit([](const auto& each) { return each.waveform.band; }, source);
    if (!(own.low > 0 && own.high < infinity)) continue;
    band = band ? Band{std::min(band->low, own.low), std::max(band->high, own.high)} : own;
  }
  return band;
}

/// A bound on the time step that the scene's grid would have in vacuum. The grid itself depends on the materials.
std::optional<double> longest_vacuum_step(const Scene& scene) {
  double sum = 0;
  for (size_t a = 0; a < scene.dimensions(); ++a) {
    double width = scene.size[a] / std::max(std::floor(scene.size[a] / scene.cell[a] + 1e-6), 1.0);
    for (const Refinement& refinement : scene.refine) {
      if (refinement.cell[a] > 0) width = std::min(width, refinement.cell[a]);
    }
    sum += 1 / (width * width);
  }
  const double step = 1 / (speed_of_light * std::sqrt(sum));
  // The scene's own check reports a grid that is wrong.
  return step > 0 && step < infinity ? std::optional(step) : std::nullopt;
}

double fastest_resonance(const Material& material) {
  double frequency = 0;
  for (const Pole& pole : material.poles) {
    if (const auto* lorentz = std::get_if<Lorentz>(&pole)) frequency = std::max(frequency, lorentz->frequency);
  }
  return frequency;
}

/// A material's table or its formula, with the band and the options for its fit.
class MaterialFitter {
 public:
  MaterialFitter(const Entry& given, std::optional<Band> scene_band) : given_(given), band_(scene_band) {
    if (given.is_text()) {
      formula_ = &library_material(given.text());
      return;
    }
    if (given.has("band") || given.has("wavelengths")) band_ = make_band(given);
    if (band_ && band_->low == 0) given["band"].refuse("must start above 0");
    options_ = {given["tolerance"].number(), given["max_poles"].whole()};
    if (given.has("library")) {
      formula_ = &library_material(given["library"].word());
    } else if (given.has("file") || given.has("table")) {
      measured_ = read_measured_index(given, band_);
    } else {
      given.refuse("needs the key 'file', 'table' or 'library' for a fit");
    }
  }

  bool has_band() const { return band_.has_value(); }

  /// That of a material which the scene does not name.
  std::string own_name() const {
    if (formula_ != nullptr) return std::string(formula_->name);
    return given_.has("file") ? valid_utf8(given_["file"].file().stem().string()) : "table";
  }

  std::string source() const {
    if (formula_ != nullptr) return std::string(formula_->source);
    const std::string name = given_.has("file") ? valid_utf8(given_["file"].file().filename().string()) : "an array";
    return measured_.inferred_unit.empty() ? name : fmt::format("{}, taken to be in {}", name, measured_.inferred_unit);
  }

  MaterialFit fit(const std::string& name, std::optional<double> time_step) const {
    FitOptions options = options_;
    options.time_step = time_step;
    try {
      MaterialFit fit = formula_ != nullptr ? fdtd::fit_material(*formula_, band_.value_or(Band()), options)
                                            : fdtd::fit_material(measured_.table, band_.value_or(Band()), options);
      fit.material.name = name;
      return fit;
    } catch (const InputError& error) {
      refuse_input(given_.place(), "in the material {}, {}", in_quotes(name), error.problem());
    }
  }

  void warn(const MaterialFit& fit, const std::string& text, std::vector<Note>& warnings) const {
    warnings.push_back({given_.place(), fmt::format("the material {} {}", in_quotes(fit.material.name), text)});
  }

  void warn_of_faults(const MaterialFit& fit, std::vector<Note>& warnings) const {
    if (formula_ != nullptr && !band_covers(formula_->range, fit.band))
      warn(fit,
           fmt::format("is used at {}, and its formula holds only for {}", wavelengths_text(fit.band),
                       wavelengths_text(formula_->range)),
           warnings);
    if (const std::optional<std::string> fault = fit_fault(fit)) warn(fit, *fault, warnings);
  }

 private:
  const Entry& given_;
  std::optional<Band> band_;
  FitOptions options_;
  const LibraryMaterial* formula_ = nullptr;
  MeasuredIndex measured_;
};

/// A scene with no vacuum has a longer step, by up to the root of the least ε∞. This material's own is a bound on that,
/// and is known only once it is fitted.
MaterialFit fit_for_grid(const MaterialFitter& fitter, const std::string& name, const Scene& scene, bool has_vacuum) {
  const std::optional<double> vacuum_step = longest_vacuum_step(scene);
  for (std::optional<double> step = vacuum_step;;) {
    MaterialFit fit = fitter.fit(name, step);
    if (!step || has_vacuum) return fit;
    const double longest = *vacuum_step * std::sqrt(fit.material.permittivity);
    if (longest <= *step || std::numbers::pi * fastest_resonance(fit.material) * longest <= 1) return fit;
    // Lower poles leave more to ε∞, so the next fit gets a margin.
    step = 1.1 * longest;
  }
}

std::string report_name(std::string name, const std::vector<FitReport>& earlier) {
  constexpr size_t longest_name = 100;
  name = valid_utf8(name.substr(0, longest_name));
  std::ranges::replace_if(
      name, [](char c) { return std::string_view("/\\:*?\"<>| \t").find(c) != std::string_view::npos; }, '_');
  std::string free = name;
  for (size_t copy = 2; std::ranges::count(earlier, free, &FitReport::name) != 0; ++copy)
    free = fmt::format("{}_{}", name, copy);
  return free;
}

bool is_defined_by_name(const Entry& given, const Entry& domain) {
  const Entry* named = domain.find("materials");
  return named != nullptr && named->find(given.key) == &given;
}

}  // namespace

bool is_in_library(std::string_view name) {
  return std::ranges::count(material_library(), name, &LibraryMaterial::name) != 0;
}

bool is_fitted_material(const Entry& table) {
  return std::ranges::any_of(
      Words{"file", "table", "library", "wavelength_unit", "tolerance", "max_poles", "header", "decimal"},
      [&](std::string_view key) { return table.has(key); });
}

Material make_fitted_material(const Entry& given, const Entry& domain, FdtdFile& file) {
  const MaterialFitter fitter(given, band_of_scene(domain, file));
  const Entry& background = domain["background"];
  MaterialFit fit = fit_for_grid(fitter, is_defined_by_name(given, domain) ? given.key : fitter.own_name(), file.scene,
                                 background.is_text() && background.text() == "vacuum");
  fitter.warn_of_faults(fit, file.warnings);
  if (!fitter.has_band())
    fitter.warn(fit,
                fmt::format("is fitted over all of {}, as no monitor or source names a band. Give it 'wavelengths'",
                            wavelengths_text(fit.band)),
                file.warnings);
  if (const std::optional<Band> measured = measured_band(domain); measured && !band_covers(fit.band, *measured))
    fitter.warn(fit,
                fmt::format("is fitted for {}, and the scene asks for results at {}", wavelengths_text(fit.band),
                            wavelengths_text(*measured)),
                file.warnings);
  file.fits.push_back({report_name(fit.material.name, file.fits), fitter.source(), std::move(fit)});
  return file.fits.back().fit.material;
}

std::string material_text(const Entry& table) {
  const Entry* array = table.find("table");
  if (array == nullptr || !array->is_array()) return toml_value(table);
  Entry copy = table;
  copy.insert("table").data = fmt::format("{:x}", std::hash<std::string>()(*std::get<Entry::Array>(array->data).npy));
  return toml_value(copy);
}

MaterialKeysFit fit_material(const SceneValue& material) {
  Entry entry = entry_of(material);
  entry.key = "material";
  const Parameters none;
  const Entry given = describe_with(none, std::move(entry), keys::fdtd_material());
  const MaterialFitter fitter(given, {});
  MaterialKeysFit result{fitter.fit(fitter.own_name(), {})};
  fitter.warn_of_faults(result.fit, result.warnings);
  return result;
}

}  // namespace weft::formats
