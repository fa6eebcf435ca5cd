#include "files/pictures/svg_plot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::formats {
namespace {

constexpr double page_width = 800;
constexpr double title_height = 30;
constexpr double panel_height = 400;
constexpr double plot_left = 90;
constexpr double plot_width = 680;
constexpr double plot_height = 310;

void fit(PlotAxis& scale, const std::vector<Curve>& curves, std::vector<double> Curve::* values) {
  const bool is_y = values == &Curve::y;
  double low = is_y ? 0 : INFINITY;
  double high = -low;
  for (const Curve& curve : curves) {
    for (const double value : curve.*values) {
      if (std::isfinite(value)) std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
    }
  }
  if (low > high) low = high = 0;
  const double margin = low == high ? (low == 0 ? 1 : 0.1 * std::abs(low)) : is_y ? 0.07 * (high - low) : 0;
  scale.from = low - (is_y && low == 0 && high != 0 ? 0 : margin);
  scale.to = high + margin;
}

class PanelWriter {
 public:
  PanelWriter(std::string& svg, const Panel& panel, double top) : svg_(svg), x_(panel.x), y_(panel.y), top_(top) {
    if (!panel.is_x_fixed) fit(x_, panel.curves, &Curve::x);
    fit(y_, panel.curves, &Curve::y);
    add_axes();
    double legend_x = plot_left;
    for (size_t i = 0; i < panel.curves.size(); ++i) {
      const Curve& curve = panel.curves[i];
      const char* color = curve_color(i);
      add_curve(curve, color);
      if (panel.curves.size() == 1) continue;
      add("<path d='M{:.1f} {}h20' stroke='{}' stroke-width='3'/>\n", legend_x, top_ - 14, color);
      add_text(legend_x + 25, top_ - 10, "start", curve.name);
      legend_x += 45 + 7 * static_cast<double>(curve.name.size());
    }
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(svg_), format, std::forward<Args>(args)...);
  }

  void add_text(double x, double y, std::string_view anchor, std::string_view text, int turn = 0) {
    add("<text transform='translate({:.1f} {:.1f}) rotate({})' text-anchor='{}'>{}</text>\n", x, y, turn, anchor,
        xml_escaped(text));
  }

  static double across(double share) { return plot_left + share * plot_width; }
  double down(double share) const { return top_ + (1 - share) * plot_height; }

  void add_axes() {
    for (const PlotAxis::Tick& tick : x_.ticks(11)) {
      add("<path d='M{:.1f} {}v{}' stroke='#e4e4e4'/>\n", across(tick.share), top_, plot_height);
      add_text(across(tick.share), down(0) + 19, "middle", tick.text);
    }
    for (const PlotAxis::Tick& tick : y_.ticks(8)) {
      add("<path d='M{} {:.1f}h{}' stroke='#e4e4e4'/>\n", plot_left, down(tick.share), plot_width);
      add_text(plot_left - 8, down(tick.share) + 4, "end", tick.text);
    }
    add("<rect x='{}' y='{}' width='{}' height='{}' fill='none' stroke='#444'/>\n", plot_left, top_, plot_width,
        plot_height);
    add_text(across(0.5), down(0) + 42, "middle", x_.label());
    add_text(22, down(0.5), "middle", y_.label(), -90);
  }

  void add_curve(const Curve& curve, const char* color) {
    std::vector<std::pair<double, double>> points;
    for (size_t i = 0; i < curve.x.size(); ++i) {
      const auto [x, y] = std::pair(across(x_.share_at(curve.x[i])), down(y_.share_at(curve.y[i])));
      if (!std::isfinite(x + y)) continue;
      if (curve.x.size() <= 40 || !curve.notes.empty() || curve.is_scattered)
        add("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", x, y, color);
      if (curve.is_scattered) continue;
      if (curve.notes.empty()) {
        points.emplace_back(x, y);
        continue;
      }
      add("<path d='M{:.1f} {:.1f}V{}' stroke='{}' stroke-width='1.5'/>\n", x, y, down(0), color);
      if (!curve.notes[i].empty()) add_text(x, y - 7, "middle", curve.notes[i]);
    }
    std::ranges::sort(points);
    add("<polyline fill='none' stroke='{}' stroke-width='1.5' stroke-linejoin='round' points='", color);
    // Of the points in half a pixel, the highest and the lowest are all that shows.
    for (auto first = points.begin(); first != points.end();) {
      const auto end =
          std::find_if(first, points.end(), [&](const auto& point) { return point.first > first->first + 0.5; });
      const auto [low, high] = std::ranges::minmax_element(first, end, {}, &std::pair<double, double>::second);
      add("{:.1f},{:.1f} ", std::min(low, high)->first, std::min(low, high)->second);
      if (low != high) add("{:.1f},{:.1f} ", std::max(low, high)->first, std::max(low, high)->second);
      first = end;
    }
    add("'/>\n");
  }

  std::string& svg_;
  PlotAxis x_;
  PlotAxis y_;
  double top_;
};

}  // namespace

const char* curve_color(size_t number) { return curve_colors[number % curve_colors.size()]; }

std::string svg_plot(std::string_view title, const std::vector<Panel>& panels) {
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='13' fill='#222'>\n<rect width='{0}' height='{1}' fill='white'/>\n"
      "<text x='{2}' y='26' text-anchor='middle' font-size='16'>{3}</text>\n",
      page_width, title_height + panel_height * static_cast<double>(panels.size()), plot_left + plot_width / 2,
      xml_escaped(title));
  for (size_t i = 0; i < panels.size(); ++i) {
    const PanelWriter written(svg, panels[i], title_height + 30 + panel_height * static_cast<double>(i));
  }
  return svg + "</svg>\n";
}

}  // namespace weft::formats
