#include "scenes/fdtd/named_results.hpp"

#include "base/overloaded.hpp"
#include "scenes/fdtd/s_parameter_files.hpp"

namespace weft::formats {
namespace {

/// These columns have units that only their monitor knows.
void add_units_of(const fdtd::Monitor& monitor, size_t dimensions, Records& records) {
  const auto* resonances = std::get_if<fdtd::Resonances>(&monitor);
  for (Records::Column& column : records.columns) {
    if (resonances != nullptr && column.name == "amplitude")
      column.unit = unit_of_column(to_string(resonances->component));
    if (column.name.starts_with("e_")) column.unit = dimensions == 3 ? "V" : "V/√m";
  }
}

}  // namespace

std::string unit_of_column(std::string_view name) {
  static const std::vector<std::pair<std::string_view, std::string_view>> by_ending{{"_w_per_m_rad", "W/(m rad)"},
                                                                                    {"_w_per_sr", "W/sr"},
                                                                                    {"_w_per_m", "W/m"},
                                                                                    {"_db_per_m", "dB/m"},
                                                                                    {"_s", "s"},
                                                                                    {"_hz", "Hz"},
                                                                                    {"_v", "V"},
                                                                                    {"_a", "A"},
                                                                                    {"_w", "W"},
                                                                                    {"_m2", "m²"},
                                                                                    {"_m", "m"},
                                                                                    {"_deg", "deg"},
                                                                                    {"_dbi", "dBi"},
                                                                                    {"_dbsm", "dBsm"},
                                                                                    {"_db", "dB"},
                                                                                    {"_ohm", "Ω"},
                                                                                    {"voltage_re", "V"},
                                                                                    {"voltage_im", "V"}};
  for (const auto& [ending, unit] : by_ending) {
    if (name.ends_with(ending)) return std::string(unit);
  }
  return name.size() != 2 ? "" : name[0] == 'E' ? "V/m" : name[0] == 'H' ? "A/m" : name[0] == 'I' ? "A" : "";
}

std::shared_ptr<Records> records_of(const Table& table) {
  auto records = std::make_shared<Records>();
  for (const Table::Column& column : table.columns)
    records->columns.push_back({.name = column.name, .unit = unit_of_column(column.name), .values = column.values});
  return records;
}

NamedResults named_results(const fdtd::Scene& scene, const std::shared_ptr<const fdtd::Results>& results) {
  NamedResults named;
  if (results->s_parameters) {
    named["s_parameters"] = std::make_shared<const Records>(s_parameter_records(*results->s_parameters));
    Records impedances = impedance_records(*results->s_parameters);
    if (impedances.rows() != 0) named["impedance"] = std::make_shared<const Records>(std::move(impedances));
  }
  std::map<std::string, const fdtd::Monitor*> monitors;
  for (const fdtd::Monitor& monitor : scene.monitors) {
    for (const std::string& name : scene.result_names(fdtd::name_of(monitor))) monitors[name] = &monitor;
  }
  for (const auto& each : results->monitors) {
    const auto of_table = [&](const Table& table) -> ResultValue {
      std::shared_ptr<Records> records = records_of(table);
      if (const fdtd::Monitor* monitor = monitors[each.first]) add_units_of(*monitor, scene.dimensions(), *records);
      return records;
    };
    const auto of_fields = [&]<class T>(const fdtd::FieldSeries<T>& series) -> ResultValue {
      return std::shared_ptr<const fdtd::FieldSeries<T>>(results, &series);
    };
    named[each.first] = std::visit(Overloaded{of_table, of_fields}, each.second);
  }
  return named;
}

}  // namespace weft::formats
