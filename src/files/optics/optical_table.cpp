// Tables of wavelength, n and k in text. With a header the columns go by their names, and otherwise by their order.
#include <algorithm>
#include <map>

#include "files/input_file.hpp"
#include "files/optics/optical_constants.hpp"
#include "files/tables/cell_numbers.hpp"

namespace weft::formats {
namespace {

/// `inverse` is any abscissa that rises with the frequency.
enum class OpticalColumn { unknown, wavelength, inverse, n, k };

/// A name in lower case, less its spaces and the signs between its words.
std::string joined_words(std::string_view name) {
  std::string joined = lower_case(name);
  std::erase_if(joined, [](char c) { return std::string_view(" \t_-.,()[]").find(c) != std::string_view::npos; });
  return joined;
}

OpticalColumn meaning_of(const ColumnLabel& label) {
  using enum OpticalColumn;
  const auto is_among = [](const std::string& word, const Words& words) {
    return std::ranges::count(words, word) != 0;
  };
  const std::string joined = joined_words(label.name);
  const std::string first = label.first_word();
  if (is_among(first, {"wavelength", "wavelengths", "wl", "wvl", "lambda", "lam", "λ"})) return wavelength;
  if (is_among(first, {"energy", "photon", "frequency", "freq", "wavenumber"})) return inverse;
  for (const std::string_view unit : label.possible_units()) {
    // A column such as `alpha (1/cm)` or `k (1/cm)` is an absorption coefficient.
    if (const std::optional<SpectralUnit> found = spectral_unit(unit)) {
      if (!found->is_inverse) return wavelength;
      return unit.find("cm") == std::string_view::npos || unit == label.name ? inverse : unknown;
    }
  }
  if (is_among(joined, {"nimag", "nim", "imn", "imagn", "indeximag"})) return k;
  if (is_among(joined, {"ren", "realn"}) || is_among(first, {"n", "index", "refractive"}) ||
      joined.starts_with("refractiveindex"))
    return n;
  return is_among(first, {"k", "kappa", "κ"}) || joined.starts_with("extinction") ? k : unknown;
}

class OpticalTableReader {
 public:
  OpticalTableReader(const Path& file, const TableKeys& keys)
      : file_(file), table_(file, keys), columns_(table_.number_columns()) {
    table_.require_no_further_numbers();
    const auto is_known = [&](size_t column) { return meaning_of(table_.label(column)) != OpticalColumn::unknown; };
    const auto is_numbered = [&](size_t column) { return parse_number(table_.label(column).name).has_value(); };
    // pandas and R leave the cell above the labels of the rows empty.
    if (columns_.size() > 2 && table_.header().line != 0 && table_.label(columns_[0]).name.empty())
      columns_.erase(columns_.begin());
    if (table_.may_start_with_header() && table_.cell(0, columns_[0]) == "0") table_.take_first_row_as_header();
    has_names_ = std::ranges::any_of(columns_, is_known) ||
                 (table_.header().is_a_row && !std::ranges::all_of(columns_, is_numbered));
    if (has_names_) {
      take_by_names();
    } else {
      take_by_order();
    }
  }

  OpticalConstants read(std::optional<SpectralUnit> unit) const {
    OpticalConstants constants{.unit = unit ? unit : header_unit(),
                               .suggests_micrometres = lower_case(table_.label(abscissa_).name) == "wl"};
    std::vector<OpticalConstants::Row>* block = &constants.n;
    for (size_t row = 0; row < table_.rows(); ++row) {
      // refractiveindex.info exports k below n, under a header of its own.
      if (!k_ && block == &constants.n && !starts_as_number(table_.cell(row, n_)) &&
          meaning_of({std::string(table_.cell(row, n_))}) == OpticalColumn::k) {
        if (joined_words(table_.cell(row, abscissa_)) != joined_words(table_.label(abscissa_).name))
          refuse_input(table_.place(row), "the table of k must name its wavelengths as that of n does");
        block = &constants.k;
        continue;
      }
      const double abscissa = table_.number(row, abscissa_);
      if (abscissa <= 0)
        refuse_input(table_.place(row), "the value {:g} in column {} must be above 0", abscissa, abscissa_ + 1);
      block->push_back({abscissa, table_.number(row, n_)});
      if (k_) constants.k.push_back({abscissa, table_.number(row, *k_)});
    }
    require_one_table(constants.n);
    require_one_table(constants.k);
    return constants;
  }

 private:
  std::string header_place() const { return place_in(file_, table_.header().line); }

  void take_by_order() {
    if (columns_.size() != 2 && columns_.size() != 3)
      refuse_input(table_.place(0),
                   "the table has {} column{} of numbers. With no header, it must have wavelength and n, and perhaps k",
                   columns_.size(), columns_.size() == 1 ? "" : "s");
    abscissa_ = columns_[0];
    n_ = columns_[1];
    if (columns_.size() == 3) k_ = columns_[2];
  }

  void take_by_names() {
    using enum OpticalColumn;
    std::map<OpticalColumn, std::vector<size_t>> found;
    for (const size_t column : columns_) found[meaning_of(table_.label(column))].push_back(column);
    // A column of k whose last rows are empty holds no table's worth of numbers, and must not pass for no loss.
    for (size_t column = 0; column < table_.header().labels.size() && found[k].empty(); ++column) {
      if (meaning_of(table_.label(column)) == k) found[k].push_back(column);
    }
    for (const OpticalColumn meaning : {wavelength, n, k}) {
      if (const std::vector<size_t>& same = found[meaning]; same.size() > 1)
        refuse_input(header_place(), "the columns {} and {} hold the same quantity; keep one of them",
                     table_.label(same[0]).quoted(), table_.label(same[1]).quoted());
    }
    if (found[n].empty())
      refuse_input(header_place(), "no column of numbers is named n; name them wavelength, n and k");
    n_ = found[n][0];
    if (!found[k].empty()) k_ = found[k][0];
    const std::vector<size_t>& abscissas = found[!found[wavelength].empty() ? wavelength
                                                 : !found[inverse].empty()  ? inverse
                                                                            : unknown];
    if (abscissas.empty()) refuse_input(header_place(), "the table has no column of wavelengths");
    abscissa_ = abscissas[0];
    std::erase(found[unknown], abscissa_);
    if (!k_ && !found[unknown].empty())
      refuse_input(header_place(),
                   "the column {} may hold the loss. Name it k if it is the extinction coefficient, or remove it",
                   table_.label(found[unknown][0]).quoted());
  }

  std::optional<SpectralUnit> header_unit() const {
    if (!has_names_) return {};
    const ColumnLabel label = table_.label(abscissa_);
    for (const std::string_view unit : label.possible_units()) {
      if (const std::optional<SpectralUnit> found = spectral_unit(unit)) return found;
    }
    if (label.unit() || meaning_of(label) != OpticalColumn::wavelength)
      refuse_input(header_place(),
                   R"(the column {} has no unit that is known; give wavelength_unit, such as "nm" or "eV")",
                   label.quoted());
    return {};
  }

  /// Neighbouring rows may share a rounded wavelength. Rows further apart that do so belong to two tables.
  void require_one_table(const std::vector<OpticalConstants::Row>& rows) const {
    std::map<double, double> values;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [earlier, is_new] = values.try_emplace(rows[i].abscissa, rows[i].value);
      if (!is_new && earlier->second != rows[i].value && rows[i - 1].abscissa != rows[i].abscissa)
        refuse_input(file_.string(), "the table has both {:g} and {:g} at {:g}; it must hold one material",
                     earlier->second, rows[i].value, rows[i].abscissa);
    }
  }

  Path file_;
  DataTable table_;
  std::vector<size_t> columns_;
  bool has_names_ = false;
  size_t abscissa_ = 0;
  size_t n_ = 0;
  std::optional<size_t> k_;
};

}  // namespace

OpticalConstants read_optical_table(const Path& file, const TableKeys& keys, std::optional<SpectralUnit> unit) {
  return OpticalTableReader(file, keys).read(unit);
}

}  // namespace weft::formats
