#include "scenes/fdtd/pattern_plot.hpp"

#include <algorithm>
#include <optional>

#include "files/pictures/polar_plot.hpp"
#include "files/pictures/svg_plot.hpp"
#include "files/units.hpp"

namespace weft::formats {
namespace {

/// More cuts than this stand for a whole surface of directions, of which the principal cuts are shown.
constexpr size_t max_cuts = 18;

/// A cut across the finer angle is worth showing from this many directions on.
constexpr size_t min_angles_across = 8;

/// A polar plot of fewer degrees than this is a thin wedge.
constexpr double min_polar_span = 45;

/// A pattern whose axial ratio at its peak is below this many decibels is shown with its two circular parts.
constexpr double max_circular_axial_ratio = 10;

/// The quantity that is plotted, and its columns.
struct PatternQuantity {
  std::string name;
  std::string column;
  std::string unit;
  std::string decibel_column;
  std::string decibel_unit;
};

bool has_pattern_column(const Table& table, std::string_view name) {
  return std::ranges::count(table.columns, name, &Table::Column::name) != 0;
}

PatternQuantity quantity_in(const Table& table) {
  for (const PatternQuantity& each :
       {PatternQuantity{"Cross-section", "cross_section_m2", "m²", "cross_section_dbsm", "dBsm"},
        {"Cross-section", "cross_section_m", "m", "cross_section_db", "dB over 1 m"},
        {"Gain", "gain", "", "gain_dbi", "dBi"}}) {
    if (has_pattern_column(table, each.column)) return each;
  }
  return {"Directivity", "directivity", "", "directivity_dbi", "dBi"};
}

/// The directions along θ at one φ, or along φ at one θ.
struct Cut {
  bool is_along_theta;
  size_t fixed;                      ///< The index of the other angle.
  std::optional<size_t> opposite{};  ///< The index of φ + 180°, which completes a cut along θ.
};

class PatternPlotter {
 public:
  PatternPlotter(const Table& table, const fdtd::FarField& monitor)
      : table_(table),
        is_3d_(has_pattern_column(table, "theta_deg")),
        frequencies_(monitor.frequencies),
        phi_(monitor.phi.empty() ? fdtd::FarField::all_phi(is_3d_ ? 3 : 2) : monitor.phi),
        theta_(!is_3d_                 ? std::vector{90.0}
               : monitor.theta.empty() ? fdtd::FarField::all_theta()
                                       : monitor.theta),
        quantity_(quantity_in(table)),
        levels_(table[quantity_.decibel_column]),
        strongest_(static_cast<size_t>(std::ranges::max_element(levels_) - levels_.begin())) {
    const size_t count = std::min(frequencies_.size(), curve_colors.size());
    for (size_t i = 0; i < count; ++i) shown_.push_back(i == 0 ? 0 : i * (frequencies_.size() - 1) / (count - 1));
  }

  std::string plot(const std::string& title) const {
    if (directions() == 1)
      return svg_plot(title, {{{"Frequency", "Hz"}, linear_axis(), {{"", frequencies_, table_[quantity_.column]}}}});
    const std::vector<Cut> cuts = choose_cuts();
    const auto [least, most] = std::ranges::minmax(angles_of(cuts[0]));
    return most - least < min_polar_span ? svg_plot(title, straight_panels(cuts))
                                         : svg_polar_plot(polar_plot(title, cuts));
  }

 private:
  size_t directions() const { return theta_.size() * phi_.size(); }
  PlotAxis linear_axis() const { return {quantity_.name, quantity_.unit}; }
  const std::vector<double>& angles_of(const Cut& cut) const { return cut.is_along_theta ? theta_ : phi_; }

  static std::optional<size_t> index_of(const std::vector<double>& angles, double wanted) {
    const auto found =
        std::ranges::find_if(angles, [&](double each) { return std::abs(std::remainder(each - wanted, 360)) < 1e-6; });
    return found == angles.end() ? std::nullopt : std::optional(static_cast<size_t>(found - angles.begin()));
  }

  std::vector<double> values_on(const std::vector<double>& column, size_t frequency, const Cut& cut) const {
    std::vector<double> values;
    for (size_t i = 0; i < angles_of(cut).size(); ++i) {
      values.push_back(column.at(frequency * directions() +
                                 (cut.is_along_theta ? i * phi_.size() + cut.fixed : cut.fixed * phi_.size() + i)));
    }
    return values;
  }

  /// Adds a cut, unless one in the list has its directions already.
  void add_cut(std::vector<Cut>& cuts, bool is_along_theta, size_t fixed) const {
    const std::vector<double>& others = is_along_theta ? phi_ : theta_;
    const auto has_it = [&](const Cut& cut) {
      return cut.is_along_theta == is_along_theta &&
             std::abs(std::remainder(others[cut.fixed] - others[fixed], cut.opposite ? 180 : 360)) < 1e-6;
    };
    if (std::ranges::any_of(cuts, has_it)) return;
    const bool is_half = is_along_theta && std::ranges::min(theta_) >= 0 && std::ranges::max(theta_) <= 180;
    cuts.push_back({is_along_theta, fixed, is_half ? index_of(phi_, phi_[fixed] + 180) : std::nullopt});
  }

  /// Adds the cuts in the planes of the axes that are not empty, and the one through the peak if they miss that by half
  /// a decibel.
  void add_principal_cuts(std::vector<Cut>& cuts, bool is_along_theta) const {
    double highest = -fdtd::infinity;
    const auto highest_on = [&](size_t fixed) {
      return std::ranges::max(values_on(levels_, strongest_ / directions(), {is_along_theta, fixed}));
    };
    for (const double angle : is_along_theta ? std::vector{0.0, 90.0} : std::vector{90.0}) {
      const std::optional<size_t> index = index_of(is_along_theta ? phi_ : theta_, angle);
      if (!index) continue;
      const size_t opposite = is_along_theta ? index_of(phi_, angle + 180).value_or(*index) : *index;
      const double level = std::max(highest_on(*index), highest_on(opposite));
      if (level > levels_[strongest_] - polar_range_db) add_cut(cuts, is_along_theta, *index);
      highest = std::max(highest, level);
    }
    const size_t peak = is_along_theta ? strongest_ % phi_.size() : strongest_ % directions() / phi_.size();
    const bool is_at_pole = !is_along_theta && std::abs(std::remainder(theta_[peak], 180)) < 1e-6;
    if (highest < levels_[strongest_] - 0.5 && (!is_at_pole || cuts.empty())) add_cut(cuts, is_along_theta, peak);
  }

  /// Cuts run along the angle that has more values, and there is one for each value of the other.
  std::vector<Cut> choose_cuts() const {
    const bool is_along_theta = theta_.size() >= phi_.size();
    const size_t others = std::min(theta_.size(), phi_.size());
    std::vector<Cut> cuts;
    for (size_t i = 0; i < others && cuts.size() <= max_cuts; ++i) add_cut(cuts, is_along_theta, i);
    if (cuts.size() > max_cuts) {
      cuts.clear();
      add_principal_cuts(cuts, true);
      add_principal_cuts(cuts, false);
    } else if (others >= min_angles_across) {
      add_principal_cuts(cuts, !is_along_theta);
    }
    return cuts;
  }

  std::string caption_of(const Cut& cut) const {
    if (!is_3d_) return "φ";
    if (!cut.is_along_theta) return fmt::format("φ at θ = {:g}°", theta_[cut.fixed]);
    return fmt::format("θ at φ = {:g}°", phi_[cut.fixed]);
  }

  std::vector<Panel> straight_panels(const std::vector<Cut>& cuts) const {
    std::vector<Panel> panels;
    for (const Cut& cut : cuts) {
      Panel& panel = panels.emplace_back(Panel{{caption_of(cut), "°"}, linear_axis()});
      for (const size_t f : shown_) {
        Curve curve{quantity_text(frequencies_[f], "Hz"), angles_of(cut), values_on(table_[quantity_.column], f, cut)};
        for (size_t i = 0; cut.opposite && i < theta_.size(); ++i) {
          curve.x.push_back(-theta_[i]);
          curve.y.push_back(table_[quantity_.column].at(f * directions() + i * phi_.size() + *cut.opposite));
        }
        panel.curves.push_back(std::move(curve));
      }
    }
    return panels;
  }

  PolarPlot polar_plot(const std::string& title, const std::vector<Cut>& cuts) const {
    PolarPlot plot{title, quantity_.name, quantity_.decibel_unit};
    std::vector<std::pair<const std::vector<double>*, size_t>> series;
    for (const size_t f : shown_) {
      plot.legend.push_back(quantity_text(frequencies_[f], "Hz"));
      series.emplace_back(&levels_, f);
    }
    if (shown_.size() < frequencies_.size())
      plot.remark = fmt::format(", at {} of {} frequencies", shown_.size(), frequencies_.size());
    if (shown_.size() == 1 && has_pattern_column(table_, quantity_.column + "_rhcp_dbi") &&
        table_["axial_ratio_db"][strongest_] < max_circular_axial_ratio) {
      plot.remark = ", at " + plot.legend[0];
      plot.legend = {"Total", "Right hand", "Left hand"};
      for (const char* hand : {"_rhcp_dbi", "_lhcp_dbi"}) series.emplace_back(&table_[quantity_.column + hand], 0);
    }
    for (const Cut& cut : cuts) {
      PolarPanel& panel = plot.panels.emplace_back(PolarPanel{caption_of(cut), cut.is_along_theta});
      if (cut.opposite) panel.caption += fmt::format(" (right) and {:g}° (left)", phi_[*cut.opposite]);
      for (size_t i = 0; i < series.size(); ++i) {
        const auto& [column, f] = series[i];
        panel.curves.push_back({i, angles_of(cut), values_on(*column, f, cut)});
        if (!cut.opposite) continue;
        panel.curves.push_back({i, theta_, values_on(*column, f, {true, *cut.opposite})});
        for (double& angle : panel.curves.back().angles) angle = -angle;
      }
    }
    return plot;
  }

  const Table& table_;
  bool is_3d_;
  const std::vector<double>& frequencies_;
  std::vector<double> phi_;
  std::vector<double> theta_;
  PatternQuantity quantity_;
  const std::vector<double>& levels_;
  size_t strongest_;           ///< The row with the highest level.
  std::vector<size_t> shown_;  ///< The frequencies that get a curve, which are evenly spread.
};

}  // namespace

std::string pattern_plot(const std::string& title, const Table& table, const fdtd::FarField& monitor) {
  return PatternPlotter(table, monitor).plot(title);
}

}  // namespace weft::formats
