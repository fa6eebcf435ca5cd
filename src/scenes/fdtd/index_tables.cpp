// From a file or an array of optical constants to one table of the complex index over wavelengths in metres.
#include "scenes/fdtd/index_tables.hpp"

#include <weft/formats/fdtd_files.hpp>

#include "files/input_file.hpp"
#include "files/optics/optical_constants.hpp"
#include "scenes/data_keys.hpp"
#include "scenes/description/entry_arrays.hpp"
#include "scenes/fdtd/fit_reports.hpp"

namespace weft::formats {
namespace {

SpectralUnit given_unit(const std::string& unit, const std::string& place) {
  if (const std::optional<SpectralUnit> found = spectral_unit(unit)) return *found;
  refuse_input(place, "the unit is {}, and must be one such as m, um, nm, eV, THz or 1/cm", in_quotes(unit));
}

OpticalConstants constants_in_file(const Path& file, const TableKeys& keys, std::optional<SpectralUnit> unit) {
  if (extension_of(file) != "yml" && extension_of(file) != "yaml") return read_optical_table(file, keys, unit);
  if (unit) refuse_input(file.string(), "a YAML file has its wavelengths in µm, and takes no other unit");
  return parse_optical_yaml(read_text(file), file);
}

OpticalConstants constants_in_array(const Entry& entry, std::optional<SpectralUnit> unit) {
  const NumberArray<double> array = array_of<double>(entry);
  const size_t rows = array.size[0];
  if (array.axes != 2 || array.size[1] < 2 || array.size[1] > 3 || rows == 0)
    entry.refuse("has the shape ({}), and must have rows of a wavelength, n and perhaps k",
                 fmt::join(std::span(array.size).first(array.axes), ", "));
  OpticalConstants constants{.unit = unit.value_or(SpectralUnit())};
  for (size_t row = 0; row < rows; ++row) {
    const double abscissa = array.values[row];
    if (!(abscissa > 0)) entry.refuse("starts with {:g} in row {}, which must be above 0", abscissa, row);
    constants.n.push_back({abscissa, array.values[rows + row]});
    if (array.size[1] == 3) constants.k.push_back({abscissa, array.values[2 * rows + row]});
  }
  return constants;
}

/// Sorts the rows by their wavelengths, and takes the mean of those that share one.
fdtd::IndexTable sorted_column(const std::vector<OpticalConstants::Row>& rows, SpectralUnit unit) {
  std::map<double, std::pair<double, double>> sums;
  for (const auto& [abscissa, value] : rows) {
    auto& [sum, count] = sums[unit.wavelength(abscissa)];
    sum += value;
    ++count;
  }
  fdtd::IndexTable column;
  for (const auto& [wavelength, total] : sums) column.push_back({wavelength, total.first / total.second});
  return column;
}

/// Where n and k have different rows, the table has those of both, as far as both reach.
fdtd::IndexTable joined_table(const OpticalConstants& constants, SpectralUnit unit, const std::string& place) {
  fdtd::IndexTable n = sorted_column(constants.n, unit);
  const fdtd::IndexTable k = sorted_column(constants.k, unit);
  if (k.empty()) return n;
  const double shortest = std::max(n.front().wavelength, k.front().wavelength);
  const double longest = std::min(n.back().wavelength, k.back().wavelength);
  if (shortest > longest)
    refuse_input(place, "n is given for {} and k for {}, which do not overlap", wavelengths_text(fdtd::band_of(n)),
                 wavelengths_text(fdtd::band_of(k)));
  fdtd::IndexTable table;
  std::ranges::set_union(n, k, std::back_inserter(table), {}, &fdtd::IndexSample::wavelength,
                         &fdtd::IndexSample::wavelength);
  std::erase_if(table,
                [&](const fdtd::IndexSample& row) { return row.wavelength < shortest || row.wavelength > longest; });
  for (auto& [wavelength, index] : table)
    index = {fdtd::index_at(n, wavelength).real(), fdtd::index_at(k, wavelength).real()};
  return table;
}

std::pair<std::string_view, SpectralUnit> unit_that_covers(const OpticalConstants& constants,
                                                           std::optional<fdtd::Band> band, const std::string& place) {
  const auto [first, last] = std::ranges::minmax(constants.n, {}, &OpticalConstants::Row::abscissa);
  std::vector<std::pair<std::string_view, SpectralUnit>> suited;
  for (const auto& [name, scale] : {std::pair("m", 1.0), {"µm", 1e-6}, {"nm", 1e-9}}) {
    if (band &&
        band_covers({fdtd::speed_of_light / (scale * last.abscissa), fdtd::speed_of_light / (scale * first.abscissa)},
                    *band))
      suited.emplace_back(name, SpectralUnit{scale});
  }
  if (suited.size() == 1) return suited[0];
  if (constants.suggests_micrometres) return {"µm", {1e-6}};
  const std::string reason =
      !band            ? ""
      : suited.empty() ? fmt::format(", and do not cover the fit's {} as m, µm or nm", wavelengths_text(*band))
                       : fmt::format(", so they may be in {} or in {}", suited[0].first, suited[1].first);
  refuse_input(place,
               "the wavelengths run from {:g} to {:g} with no unit{}. A header such as 'wavelength (nm)' or the key "
               "wavelength_unit gives it",
               first.abscissa, last.abscissa, reason);
}

MeasuredIndex measured_index(const OpticalConstants& constants, std::optional<fdtd::Band> band,
                             const std::string& place) {
  if (constants.unit) return {joined_table(constants, *constants.unit, place)};
  const auto [name, unit] = unit_that_covers(constants, band, place);
  return {joined_table(constants, unit, place), name};
}

}  // namespace

MeasuredIndex read_measured_index(const Entry& material, std::optional<fdtd::Band> band) {
  std::optional<SpectralUnit> unit;
  if (const Entry* key = material.find("wavelength_unit")) unit = given_unit(key->text(), key->place());
  if (const Entry* array = material.find("table"))
    return measured_index(constants_in_array(*array, unit), band, array->place());
  const Path& file = material["file"].file();
  return measured_index(constants_in_file(file, table_keys_of(material), unit), band, file.string());
}

fdtd::IndexTable read_index_table(const Path& file, const std::string& unit) {
  const auto given = unit.empty() ? std::nullopt : std::optional(given_unit(unit, "unit"));
  return measured_index(constants_in_file(file, {}, given), {}, file.string()).table;
}

}  // namespace weft::formats
