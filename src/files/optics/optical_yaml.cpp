// A page of refractiveindex.info's database. Its list DATA has an entry for n, and perhaps one for k, or one for both.
// Wavelengths are in µm.
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>

#include "files/input_file.hpp"
#include "files/optics/dispersion_formulas.hpp"
#include "files/optics/optical_constants.hpp"

namespace weft::formats {
namespace {

/// Over a decade, rows lie 0.1% apart, and cubics between them are then as good as the formula.
constexpr int formula_gaps = 2000;

class OpticalPageReader {
 public:
  explicit OpticalPageReader(Path file) : file_(std::move(file)) {}

  OpticalConstants read(const YAML::Node& page) {
    if (!page.IsMap() || !page["DATA"] || !page["DATA"].IsSequence())
      refuse_input(place_in(file_, 1), "the file has no list DATA, as a page of refractiveindex.info's database has");
    for (const YAML::Node& entry : page["DATA"]) add(entry);
    if (constants_.n.empty()) refuse_input(place(page["DATA"].Mark()), "DATA has no table or formula for n");
    return std::move(constants_);
  }

  std::string place(const YAML::Mark& mark, size_t lines_below = 0) const {
    return place_in(file_, static_cast<size_t>(std::max(mark.line, 0)) + 1 + lines_below);
  }

 private:
  YAML::Node scalar(const YAML::Node& entry, const char* key) const {
    if (!entry.IsMap() || !entry[key] || !entry[key].IsScalar())
      refuse_input(place(entry.Mark()), "this entry of DATA needs the key '{}', with text or numbers", key);
    return entry[key];
  }

  std::vector<double> numbers(std::string_view text, const YAML::Mark& mark, size_t lines_below = 0) const {
    std::vector<double> values;
    for (const std::string_view word : split_words(text)) {
      const std::optional<double> value = parse_number(word);
      if (!value) refuse_input(place(mark, lines_below), "{} is not a finite number", in_quotes(word));
      values.push_back(*value);
    }
    return values;
  }

  void add(const YAML::Node& entry) {
    const std::string type = scalar(entry, "type").Scalar();
    const bool is_formula = type.size() == 9 && type.starts_with("formula ") && type[8] >= '1' && type[8] <= '9';
    std::vector<std::vector<OpticalConstants::Row>*> columns;
    if (is_formula || type == "tabulated n" || type == "tabulated nk") columns.push_back(&constants_.n);
    if (type == "tabulated k" || type == "tabulated nk") columns.push_back(&constants_.k);
    if (columns.empty())
      refuse_input(place(entry.Mark()), "the type is {}, and must be tabulated n, k or nk, or formula 1 to 9",
                   in_quotes(type));
    for (const auto* column : columns) {
      if (!column->empty())
        refuse_input(place(entry.Mark()), "an earlier entry of DATA has given {} already",
                     column == &constants_.n ? 'n' : 'k');
    }
    if (is_formula) return add_formula(entry, static_cast<unsigned>(type[8] - '0'));
    const YAML::Node data = scalar(entry, "data");
    size_t line = 0;
    for (const std::string_view text : split_lines(data.Scalar())) {
      const std::vector<double> row = numbers(text, data.Mark(), ++line);
      if (row.empty()) continue;
      if (row.size() != columns.size() + 1 || row[0] <= 0)
        refuse_input(place(data.Mark(), line), "a row of '{}' must have {} numbers, the first a wavelength above 0",
                     type, columns.size() + 1);
      for (size_t c = 0; c < columns.size(); ++c) columns[c]->push_back({row[0], row[c + 1]});
    }
    if (columns[0]->empty()) refuse_input(place(data.Mark()), "'data' has no rows");
  }

  void add_formula(const YAML::Node& entry, unsigned formula) {
    // Early releases of the database call the range so.
    const YAML::Node range = scalar(entry, entry["range"] ? "range" : "wavelength_range");
    const std::vector<double> ends = numbers(range.Scalar(), range.Mark());
    if (ends.size() != 2 || !(ends[0] >= 1e-9 && ends[0] < ends[1] && ends[1] <= 1e21))
      refuse_input(place(range.Mark()), "the range must be two wavelengths in µm, from a shorter one to a longer one");
    const YAML::Node listed = scalar(entry, "coefficients");
    const std::vector<double> given = numbers(listed.Scalar(), listed.Mark());
    if (given.empty() || given.size() > formula_sizes[formula - 1])
      refuse_input(place(listed.Mark()), "formula {} takes 1 to {} coefficients, and has {}", formula,
                   formula_sizes[formula - 1], given.size());
    FormulaCoefficients coefficients{};
    std::ranges::copy(given, coefficients.begin());
    for (int i = 0; i <= formula_gaps; ++i) {
      const double wavelength =
          i == formula_gaps ? ends[1] : ends[0] * std::pow(ends[1] / ends[0], 1.0 * i / formula_gaps);
      const double n = index_by_formula(formula, coefficients, wavelength);
      // Some ranges span a resonance. A fit refuses a row of zeros only if its band needs it.
      constants_.n.push_back({wavelength, std::isfinite(n) ? n : 0});
    }
  }

  Path file_;
  OpticalConstants constants_{.unit = SpectralUnit{1e-6}};
};

}  // namespace

OpticalConstants parse_optical_yaml(const std::string& text, const Path& file) {
  OpticalPageReader reader(file);
  try {
    // yaml-cpp does not take a lone CR for a line break.
    return reader.read(YAML::Load(fmt::format("{}\n", fmt::join(split_lines(text), "\n"))));
  } catch (const YAML::Exception& error) {
    refuse_input(reader.place(error.mark), "this is not YAML: {}", valid_utf8(error.msg));
  }
}

}  // namespace weft::formats
