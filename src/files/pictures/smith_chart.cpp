// A Smith chart is the plane of the reflection coefficient Γ = (z - 1) / (z + 1), with the circles on which the
// normalised impedance z has one real or one imaginary part.
#include "files/pictures/smith_chart.hpp"

#include <algorithm>
#include <map>

#include "base/contract.hpp"
#include "files/pictures/svg_plot.hpp"
#include "files/units.hpp"

namespace weft::formats {
namespace {

constexpr double smith_radius = 280;
constexpr std::complex<double> smith_center(350, 360);
constexpr double smith_legend_top = 690;
constexpr double smith_legend_row = 20;

std::complex<double> smith_pixel(std::complex<double> reflection) {
  return smith_center + smith_radius * std::conj(reflection);
}

std::string smith_text(std::complex<double> at, std::string_view anchor, std::string_view text,
                       std::string_view color = "#666") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='{}'>{}</text>\n", at.real(), at.imag() + 4,
                     anchor, color, xml_escaped(text));
}

std::string smith_resistance_circle(double resistance, std::string_view color) {
  const std::complex<double> center = smith_pixel(resistance / (resistance + 1));
  return fmt::format("<circle cx='{:.1f}' cy='{}' r='{:.1f}' fill='none' stroke='{}'/>\n", center.real(), center.imag(),
                     smith_radius / (resistance + 1), color);
}

std::string smith_grid() {
  const std::complex<double> open = smith_pixel(1);
  std::string svg = fmt::format("<path d='M{} {}h{}' stroke='#ccc'/>\n", open.real(), open.imag(), -2 * smith_radius);
  for (const double value : {0.2, 0.5, 1.0, 2.0, 5.0}) {
    svg += smith_resistance_circle(value, "#ccc");
    svg += smith_text(smith_pixel((value - 1) / (value + 1)) + std::complex(3.0, -9.0), "start",
                      fmt::format("{:g}", value));
    for (const double reactance : {value, -value}) {
      const std::complex<double> rim = std::complex(-1.0, reactance) / std::complex(1.0, reactance);
      svg += fmt::format("<path d='M{} {}A{:.1f} {:.1f} 0 0 {} {:.1f} {:.1f}' fill='none' stroke='#ccc'/>\n",
                         open.real(), open.imag(), smith_radius / value, smith_radius / value, reactance > 0 ? 1 : 0,
                         smith_pixel(rim).real(), smith_pixel(rim).imag());
      svg +=
          smith_text(smith_pixel(1.07 * rim), "middle", fmt::format("{}j{:g}", reactance > 0 ? "+" : "\u2212", value));
    }
  }
  return svg + smith_resistance_circle(0, "#444") + smith_text(smith_pixel(-1.05), "middle", "0") +
         smith_text(smith_pixel(1.05), "middle", "∞");
}

/// The marks are named in the trace's row of the legend, where they cannot cover one another.
std::string smith_trace(const SmithTrace& trace, size_t number) {
  WEFT_EXPECTS(trace.frequencies.size() == trace.reflections.size());
  std::map<double, std::complex<double>> rising;
  for (size_t i = 0; i < trace.frequencies.size(); ++i) {
    if (std::abs(trace.reflections[i]) < 2) rising.emplace(trace.frequencies[i], trace.reflections[i]);
  }
  const char* color = curve_color(number);
  const double row = smith_legend_top + smith_legend_row * static_cast<double>(number);
  std::string svg = smith_text({250, row}, "end", trace.name, color);
  if (rising.empty()) return svg;
  svg += fmt::format("<polyline fill='none' stroke='{}' stroke-width='1.8' stroke-linejoin='round' points='", color);
  for (const auto& [frequency, reflection] : rising)
    svg += fmt::format("{:.1f},{:.1f} ", smith_pixel(reflection).real(), smith_pixel(reflection).imag());
  svg += "'/>\n";

  double left = 275;
  const auto add_mark = [&](const auto& point, std::string_view words, std::string_view outline, const char* fill) {
    for (const std::complex<double> at : {smith_pixel(point.second), std::complex(left, row)})
      svg += fmt::format("<path d='M{:.1f} {:.1f}{}' stroke='{}' stroke-width='1.5' fill='{}'/>\n", at.real(),
                         at.imag(), outline, color, fill);
    svg += smith_text({left + 10, row}, "start", std::string(words) + quantity_text(point.first, "Hz"), "#222");
    left += 125;
  };
  constexpr std::string_view square = "m-4 -4h8v8h-8z";
  add_mark(*rising.begin(), "from ", square, "white");
  add_mark(*rising.rbegin(), "to ", square, color);
  add_mark(*std::ranges::min_element(rising, {}, [](const auto& each) { return std::abs(each.second); }), "best match ",
           "m0 -6l6 6l-6 6l-6 -6z", color);
  return svg;
}

}  // namespace

std::string svg_smith_chart(std::string_view title, const std::vector<SmithTrace>& traces) {
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='13' fill='#222'>\n<rect width='{0}' height='{1}' fill='white'/>\n"
      "<text x='{2}' y='26' text-anchor='middle' font-size='16'>{3}</text>\n",
      2 * smith_center.real(), smith_legend_top + smith_legend_row * static_cast<double>(traces.size()),
      smith_center.real(), xml_escaped(title));
  svg += smith_grid();
  for (size_t i = 0; i < traces.size(); ++i) svg += smith_trace(traces[i], i);
  return svg + "</svg>\n";
}

}  // namespace weft::formats
