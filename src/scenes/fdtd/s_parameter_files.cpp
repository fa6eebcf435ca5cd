#include "scenes/fdtd/s_parameter_files.hpp"

#include "files/pictures/smith_chart.hpp"
#include "files/pictures/svg_plot.hpp"
#include "files/touchstone.hpp"
#include "files/units.hpp"

namespace weft::formats {
namespace {

/// Plots end at these values, so that a null or a total reflection does not flatten the rest.
constexpr double least_plotted_db = -100;
constexpr double greatest_plotted_vswr = 10;

/// Touchstone needs a resistance for each port, and a mode has none.
constexpr double nominal_resistance = 50;

const PlotAxis frequency_axis{"Frequency", "Hz"};

/// `run` is an index into the excited ports.
std::complex<double> s_at(const fdtd::SMatrix& matrix, size_t frequency, size_t out, size_t run) {
  return matrix.values.at((run * matrix.ports.size() + out) * matrix.frequencies.size() + frequency);
}

std::vector<size_t> excited_lumped_ports(const fdtd::SMatrix& matrix) {
  std::vector<size_t> ports = matrix.excited;
  std::erase_if(ports, [&](size_t port) { return matrix.resistances[port] == 0; });
  return ports;
}

/// The format needs a whole matrix. That of the excited ports is one, with the others as loads within the network.
std::string excited_touchstone(const fdtd::SMatrix& matrix, bool is_finished) {
  TouchstoneNetwork network{
      .comments = {is_finished ? "S-parameters from Weft" : "S-parameters from a run of Weft that is not finished"},
      .frequencies = matrix.frequencies,
      .s = [&](size_t frequency, size_t out, size_t in) { return s_at(matrix, frequency, matrix.excited[out], in); }};
  for (size_t port = 0; port < matrix.ports.size(); ++port) {
    if (std::ranges::binary_search(matrix.excited, port)) {
      network.ports.push_back(matrix.ports[port]);
      network.resistances.push_back(matrix.resistances[port] == 0 ? nominal_resistance : matrix.resistances[port]);
      if (matrix.resistances[port] == 0)
        network.comments.push_back("Referred to its own mode, whatever resistance is given: " + matrix.ports[port]);
    } else if (matrix.resistances[port] == 0) {
      network.comments.push_back("Not excited, and matched: " + matrix.ports[port]);
    } else {
      network.comments.push_back(
          fmt::format("Not excited, and terminated in {} ohms: {}", matrix.resistances[port], matrix.ports[port]));
    }
  }
  return touchstone_text(network);
}

/// Each excited port has a panel. The unit is in the axis's name, as decibels take no SI prefix.
std::vector<Panel> magnitude_panels(const fdtd::SMatrix& matrix) {
  std::vector<Panel> panels;
  for (const size_t port : matrix.excited) {
    const std::string& in = matrix.ports[port];
    Panel& panel = panels.emplace_back(Panel{frequency_axis, {fmt::format("|S| from {} (dB)", in)}});
    for (const std::string& out : matrix.ports) {
      Curve& curve = panel.curves.emplace_back(Curve{out == in ? "reflected" : "to " + out, matrix.frequencies});
      for (const std::complex<double>& s : matrix.s(out, in))
        curve.y.push_back(std::max(20 * std::log10(std::abs(s)), least_plotted_db));
    }
  }
  return panels;
}

std::vector<Panel> impedance_panels(const fdtd::SMatrix& matrix) {
  std::vector<Panel> panels;
  Panel standing_waves{frequency_axis, {fmt::format("VSWR, up to {:g}", greatest_plotted_vswr)}};
  for (const size_t port : excited_lumped_ports(matrix)) {
    const std::string& name = matrix.ports[port];
    Curve resistance{"resistance", matrix.frequencies};
    Curve reactance{"reactance", matrix.frequencies};
    for (const std::complex<double>& impedance : matrix.impedance(name)) {
      resistance.y.push_back(impedance.real());
      reactance.y.push_back(impedance.imag());
    }
    panels.push_back({frequency_axis, {"Impedance at " + name, "Ω"}, {resistance, reactance}});
    Curve& vswr = standing_waves.curves.emplace_back(Curve{name, matrix.frequencies, matrix.vswr(name)});
    for (double& value : vswr.y) value = std::min(value, greatest_plotted_vswr);
  }
  panels.push_back(std::move(standing_waves));
  return panels;
}

std::vector<SmithTrace> smith_traces(const fdtd::SMatrix& matrix) {
  std::vector<SmithTrace> traces;
  for (const size_t port : matrix.excited) {
    const std::string& name = matrix.ports[port];
    const double resistance = matrix.resistances[port];
    traces.push_back({resistance == 0 ? name : fmt::format("{}, {}", name, quantity_text(resistance, "Ω")),
                      matrix.frequencies, matrix.s(name, name)});
  }
  return traces;
}

}  // namespace

Records s_parameter_records(const fdtd::SMatrix& matrix) {
  RecordBuilder rows({{"frequency_hz", "Hz"}, text_column("out"), text_column("in"), {"re"}, {"im"}});
  for (size_t f = 0; f < matrix.frequencies.size(); ++f) {
    for (size_t run = 0; run < matrix.excited.size(); ++run) {
      for (size_t out = 0; out < matrix.ports.size(); ++out) {
        const std::complex<double> s = s_at(matrix, f, out, run);
        rows.numbers({matrix.frequencies[f]}).text(matrix.ports[out]).text(matrix.ports[matrix.excited[run]]);
        rows.numbers({s.real(), s.imag()});
      }
    }
  }
  return rows.take();
}

Records impedance_records(const fdtd::SMatrix& matrix) {
  RecordBuilder rows(
      {{"frequency_hz", "Hz"}, text_column("port"), {"resistance_ohm", "Ω"}, {"reactance_ohm", "Ω"}, {"vswr"}});
  for (const size_t port : excited_lumped_ports(matrix)) {
    const std::vector<std::complex<double>> impedance = matrix.impedance(matrix.ports[port]);
    const std::vector<double> vswr = matrix.vswr(matrix.ports[port]);
    for (size_t f = 0; f < matrix.frequencies.size(); ++f)
      rows.numbers({matrix.frequencies[f]})
          .text(matrix.ports[port])
          .numbers({impedance[f].real(), impedance[f].imag(), vswr[f]});
  }
  return rows.take();
}

void write_s_parameters(OutputFolder& folder, const fdtd::SMatrix& matrix, bool is_finished) {
  const std::string mark = is_finished ? "" : " (partial)";
  folder.write("s_parameters.csv", csv_text(s_parameter_records(matrix)));
  folder.write("s_parameters." + touchstone_extension(matrix.excited.size()), excited_touchstone(matrix, is_finished));
  folder.write("s_parameters.svg", svg_plot("S-parameters" + mark, magnitude_panels(matrix)));
  folder.write("smith_chart.svg", svg_smith_chart("Reflection" + mark, smith_traces(matrix)));
  if (excited_lumped_ports(matrix).empty()) return;
  folder.write("impedance.csv", csv_text(impedance_records(matrix)));
  folder.write("impedance.svg", svg_plot("Impedance" + mark, impedance_panels(matrix)));
}

}  // namespace weft::formats
