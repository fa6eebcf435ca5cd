#include "scenes/fdtd/fit_reports.hpp"

#include <nlohmann/json.hpp>
#include <weft/fdtd/materials.hpp>

#include "files/csv.hpp"
#include "files/pictures/svg_plot.hpp"
#include "files/units.hpp"
#include "scenes/results/output_folder.hpp"

namespace weft::formats {
namespace {

/// Greater errors get a warning. Published measurements of one metal differ by about as much.
constexpr double max_quiet_fit_error = 0.03;
constexpr double max_quiet_loss_error = 0.3;

std::string percent_text(double share) {
  return share < 1e-8
             ? "0%"
             : fmt::format("{:.{}f}%", 100 * share, std::max(0, -1 - static_cast<int>(std::floor(std::log10(share)))));
}

/// The fit is drawn between the table's rows too, so that nothing can hide there.
std::string fit_plot(const FitReport& report) {
  constexpr int gaps = 400;
  const Table& table = report.fit.comparison;
  const std::vector<double>& wavelengths = table["wavelength_m"];
  Curve n{"fit"};
  Curve k{"fit"};
  for (int i = 0; i <= (table.rows() > 1 ? gaps : 0); ++i) {
    n.x.push_back(std::lerp(wavelengths.front(), wavelengths.back(), 1.0 * i / gaps));
    const std::complex<double> index =
        std::sqrt(fdtd::permittivity_at(report.fit.material, fdtd::speed_of_light / n.x.back()));
    n.y.push_back(index.real());
    k.y.push_back(std::abs(index.imag()));
  }
  k.x = n.x;
  const auto error_of = [&](const std::string& part) {
    Curve error{part, wavelengths};
    std::ranges::transform(table[part + "_fit"], table[part], std::back_inserter(error.y), std::minus());
    return error;
  };
  const PlotAxis along{"Wavelength", "m"};
  return svg_plot(report.name, {{along, {"n"}, {{"table", wavelengths, table["n"]}, n}},
                                {along, {"k"}, {{"table", wavelengths, table["k"]}, k}},
                                {along, {"Fit less table"}, {error_of("n"), error_of("k")}}});
}

}  // namespace

std::string wavelengths_text(fdtd::Band band) {
  const std::string shortest = quantity_text(fdtd::speed_of_light / band.high, "m");
  const std::string longest = quantity_text(fdtd::speed_of_light / band.low, "m");
  return shortest == longest ? shortest : fmt::format("{} to {}", shortest, longest);
}

bool band_covers(fdtd::Band range, fdtd::Band band) {
  constexpr double rounding = 1e-6;
  return band.low >= range.low * (1 - rounding) && band.high <= range.high * (1 + rounding);
}

std::optional<std::string> fit_fault(const fdtd::MaterialFit& fit) {
  if (fit.max_error > max_quiet_fit_error)
    return fmt::format("has a poor fit: its permittivity is off by up to {}. A narrower band fits better",
                       percent_text(fit.max_error));
  if (fit.loss_error > max_quiet_loss_error)
    return fmt::format(
        "has a poor fit of its loss, which is off by up to {}. If absorption matters, fit a narrower band",
        percent_text(fit.loss_error));
  return {};
}

std::string fit_line(const FitReport& report) {
  const fdtd::MaterialFit& fit = report.fit;
  const size_t poles = fit.material.poles.size();
  return fmt::format("{}, {} pole{} for {}: error {} rms, {} at most; from {}", report.name, poles,
                     poles == 1 ? "" : "s", wavelengths_text(fit.band), percent_text(fit.rms_error),
                     percent_text(fit.max_error), report.source);
}

nlohmann::ordered_json fit_summary(const FitReport& report) {
  const fdtd::MaterialFit& fit = report.fit;
  return {{"source", report.source},
          {"band_hz", {fit.band.low, fit.band.high}},
          {"poles", fit.material.poles.size()},
          {"rms_error", fit.rms_error},
          {"max_error", fit.max_error},
          {"loss_error", fit.loss_error}};
}

void write_fits(OutputFolder& folder, std::span<const FitReport> reports) {
  for (const FitReport& report : reports) {
    folder.write(fmt::format("material_{}.csv", report.name), csv_text(report.fit.comparison));
    folder.write(fmt::format("material_{}.svg", report.name), fit_plot(report));
  }
}

}  // namespace weft::formats
