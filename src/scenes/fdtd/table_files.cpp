// Results that are tables, and their plots.
#include "base/contract.hpp"
#include "files/csv.hpp"
#include "files/hdf5.hpp"
#include "files/npy.hpp"
#include "files/pictures/svg_plot.hpp"
#include "scenes/fdtd/named_results.hpp"
#include "scenes/fdtd/pattern_plot.hpp"
#include "scenes/fdtd/result_files.hpp"

namespace weft::formats {
namespace {

bool has_column(const Table& table, std::string_view name) {
  return std::ranges::count(table.columns, name, &Table::Column::name) != 0;
}

/// Returns the quantity and the unit of a column, from its name.
PlotAxis plot_axis_of(std::string_view column) {
  static const std::map<std::string, std::string> names{{"s", "Time"},
                                                        {"Hz", "Frequency"},
                                                        {"V", "Voltage"},
                                                        {"A", "Current"},
                                                        {"W", "Power"},
                                                        {"W/m", "Power"},
                                                        {"m²", "Cross-section"},
                                                        {"m", "Cross-section"},
                                                        {"V/m", "Electric field"},
                                                        {"A/m", "Magnetic field"}};
  const std::string unit = unit_of_column(column);
  if (names.contains(unit)) return {names.at(unit), unit};
  if (column.ends_with("directivity")) return {"Directivity"};
  if (column == "transmission" || column == "reflection" || column == "loss") return {"Share of the incident power"};
  // A program may have added a table of its own to the results.
  return {std::string(column)};
}

/// Plots each column against the first, with a panel for each quantity.
std::vector<Panel> column_panels(const Table& table) {
  std::vector<Panel> panels;
  const Table::Column& first = table.columns[0];
  for (const Table::Column& column : std::span(table.columns).subspan(1)) {
    if (column.name == "time_h_s") continue;
    const PlotAxis scale = plot_axis_of(column.name);
    if (panels.empty() || std::ranges::count(panels, scale.name, [](const Panel& panel) { return panel.y.name; }) == 0)
      panels.push_back({plot_axis_of(first.name), scale});
    Panel& panel = *std::ranges::find(panels, scale.name, [](const Panel& each) { return each.y.name; });
    const bool is_late = column.name[0] == 'H' && has_column(table, "time_h_s");
    const bool is_part = column.name.ends_with("_re") || column.name.ends_with("_im");
    panel.curves.push_back({is_part ? column.name : column.name.substr(0, column.name.find('_')),
                            is_late ? table["time_h_s"] : first.values, column.values});
  }
  for (Panel& panel : panels) {
    if (panel.curves.size() == 1 && panel.curves[0].name.size() == 2) panel.y.name = panel.curves[0].name;
  }
  return panels;
}

Panel resonance_panel(const Table& table, const fdtd::Resonances& monitor) {
  Curve modes{"", table["frequency_hz"], table["amplitude"]};
  // A Q above a million comes from rounding and not from loss, so it gets no label. Nor do modes that are too many to
  // read.
  for (const double q : table["q"])
    modes.notes.push_back(q > 1e6 || table.rows() > 24 ? "" : fmt::format("Q {:.0f}", q));
  return {{"Frequency", "Hz", monitor.band.low, monitor.band.high},
          {"Amplitude", is_electric(monitor.component) ? "V/m" : "A/m"},
          {modes},
          true};
}

/// Plots some columns against the frequency, with a curve for each combination of the `labels`.
std::vector<Panel> labelled_panels(const Table& table, const Words& labels,
                                   const std::vector<std::pair<std::string, PlotAxis>>& columns) {
  std::vector<Panel> panels;
  for (const auto& [column, scale] : columns) {
    std::map<std::vector<double>, Curve> curves;
    for (size_t row = 0; row < table.rows(); ++row) {
      std::vector<double> key;
      for (const std::string_view label : labels) key.push_back(table[label][row]);
      Curve& curve = curves[key];
      curve.name = fmt::format("{} {}", labels.size() == 1 ? labels[0] : "order", fmt::join(key, ", "));
      curve.x.push_back(table["frequency_hz"][row]);
      curve.y.push_back(table[column][row]);
    }
    Panel& panel = panels.emplace_back(Panel{{"Frequency", "Hz"}, scale});
    for (auto& each : curves) panel.curves.push_back(std::move(each.second));
    // A legend has room for the strongest few.
    constexpr size_t most_curves = 12;
    if (panel.curves.size() <= most_curves) continue;
    std::ranges::stable_sort(panel.curves, {}, [](const Curve& curve) { return -std::ranges::max(curve.y); });
    panel.curves.resize(most_curves);
  }
  return panels;
}

/// The rows follow the path, and those of one wave vector rise in frequency.
Panel band_panel(const Table& table, const fdtd::Bands& bands) {
  const std::vector<fdtd::Point> vectors = bands.wave_vectors();
  Curve modes{.is_scattered = true};
  size_t place = 0;
  for (size_t row = 0; row < table.rows(); ++row) {
    const fdtd::Point k{table["kx"][row], table["ky"][row], table["kz"][row]};
    while (place + 1 < vectors.size() && vectors[place] != k) ++place;
    modes.x.push_back(static_cast<double>(place) / static_cast<double>(bands.points - 1));
    modes.y.push_back(table["frequency_hz"][row]);
  }
  return {{"Corner of the path"}, {"Frequency", "Hz"}, {modes}};
}

std::string plot_of(const ResultTarget& target, const Table& table) {
  const std::string title = target.is_finished ? target.name : target.name + " (partial)";
  const auto found = std::ranges::find(target.scene().monitors, target.monitor, fdtd::name_of);
  const fdtd::Monitor* monitor = found == target.scene().monitors.end() ? nullptr : &*found;
  if (const auto* resonances = std::get_if<fdtd::Resonances>(monitor))
    return svg_plot(title, {resonance_panel(table, *resonances)});
  if (const auto* far_field = std::get_if<fdtd::FarField>(monitor)) return pattern_plot(title, table, *far_field);
  if (std::get_if<fdtd::Modes>(monitor) != nullptr) {
    return svg_plot(
        title, labelled_panels(
                   table, {"mode"},
                   {{"n_eff", {"Effective index"}}, {"n_group", {"Group index"}}, {"loss_db_per_m", {"Loss (dB/m)"}}}));
  }
  if (std::get_if<fdtd::ModeAmplitudes>(monitor) != nullptr) {
    const std::string unit = unit_of_column(table.columns[6].name);
    return svg_plot(title, labelled_panels(table, {"mode"},
                                           {{table.columns[6].name, {"Forward power", unit}},
                                            {table.columns[7].name, {"Backward power", unit}}}));
  }
  if (std::get_if<fdtd::Diffraction>(monitor) != nullptr)
    return svg_plot(title, labelled_panels(table, {"order_1", "order_2"}, {{"efficiency", {"Efficiency"}}}));
  if (target.scene().bands && target.name == fdtd::Bands::result_name)
    return svg_plot(title, {band_panel(table, *target.scene().bands)});
  return svg_plot(title, column_panels(table));
}

std::string hdf5_of(const ResultTarget& target, const Table& table) {
  Hdf5Writer file;
  mark_result(file, target);
  for (const Table::Column& column : table.columns) file.add(column.name, column.values);
  return file.bytes();
}

std::string table_bytes(const ResultTarget& target, const Table& table, std::string_view format) {
  if (format == "csv") return csv_text(table);
  if (format == "svg") return plot_of(target, table);
  if (format == "npy") return npy_bytes(table);
  if (format == "h5") return hdf5_of(target, table);
  internal_error("a table has no format '{}'", format);
}

}  // namespace

void write_result(const ResultTarget& target, const Table& table) {
  for (const std::string_view format : target.formats.empty() ? Words{"csv", "svg"} : target.formats) {
    target.folder.write(fmt::format("{}.{}", target.name, format), table_bytes(target, table, format));
  }
}

}  // namespace weft::formats
