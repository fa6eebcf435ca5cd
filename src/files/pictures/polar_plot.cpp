#include "files/pictures/polar_plot.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "files/pictures/svg_plot.hpp"

namespace weft::formats {
namespace {

constexpr double ring_db = 10;
constexpr double polar_header_height = 84;
constexpr double caption_height = 44;
constexpr double dial_margin = 46;

/// A curve with no more angles than this shows them as dots, as the lines between them are then only a guide.
constexpr size_t max_dotted_angles = 19;

struct Spot {
  double x;
  double y;
};

double highest_level(const PolarPanel& panel) {
  double highest = -std::numeric_limits<double>::infinity();
  for (const PolarCurve& curve : panel.curves) {
    for (const double level : curve.levels) highest = std::isfinite(level) ? std::max(highest, level) : highest;
  }
  return highest;
}

std::string level_text(double level, int decimals) {
  return fmt::format("{}{:.{}f}", level < 0 ? "\u2212" : "", std::abs(level), decimals);
}

class PolarWriter {
 public:
  explicit PolarWriter(const PolarPlot& plot)
      : plot_(plot),
        columns_(plot.panels.size() <= 1                              ? 1
                 : plot.panels.size() == 2 || plot.panels.size() == 4 ? 2
                                                                      : 3),
        radius_(columns_ == 1 ? 230 : 154),
        width_(columns_ == 3 ? 1200 : 800) {
    for (const PolarPanel& panel : plot.panels)
      top_level_ = std::max(top_level_, 5 * std::ceil(highest_level(panel) / 5));
    if (!std::isfinite(top_level_)) top_level_ = 0;
  }

  std::string write() {
    const double row_height = caption_height + 2 * radius_ + 1.4 * dial_margin;
    const size_t rows = (plot_.panels.size() + columns_ - 1) / columns_;
    add("<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
        "font-family='sans-serif' "
        "font-size='13' fill='#222'>\n<rect width='{0}' height='{1}' fill='white'/>\n",
        width_, std::ceil(polar_header_height + row_height * static_cast<double>(rows)));
    add_header();
    for (size_t i = 0; i < plot_.panels.size(); ++i) {
      const size_t row = i / columns_;
      center_ = {width_ * (static_cast<double>(i % columns_) + 0.5) / static_cast<double>(columns_),
                 polar_header_height + row_height * (static_cast<double>(row) + 1) - radius_ - 0.9 * dial_margin};
      add_panel(plot_.panels[i]);
    }
    return svg_ + "</svg>\n";
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(svg_), format, std::forward<Args>(args)...);
  }

  void add_text(Spot at, std::string_view text, std::string_view style = "text-anchor='middle'") {
    add("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", at.x, at.y, style, xml_escaped(text));
  }

  static const char* color_of(size_t series) { return curve_colors[series % curve_colors.size()]; }

  void add_header() {
    add_text({width_ / 2, 26}, plot_.title, "text-anchor='middle' font-size='16'");
    add("<text x='{}' y='47' text-anchor='middle'><tspan>{}</tspan> ({}){}</text>\n", width_ / 2,
        xml_escaped(plot_.quantity), xml_escaped(plot_.unit), xml_escaped(plot_.remark));
    const auto width_of = [](const std::string& name) { return 45 + 7.5 * static_cast<double>(name.size()); };
    double x = width_ / 2 + 10;
    for (const std::string& name : plot_.legend) x -= width_of(name) / 2;
    for (size_t i = 0; i < plot_.legend.size(); x += width_of(plot_.legend[i++])) {
      add("<path d='M{:.1f} 66h20' stroke='{}' stroke-width='3'/>\n", x, color_of(i));
      add_text({x + 25, 70}, plot_.legend[i], "");
    }
  }

  Spot spot_at(double angle, double distance) const {
    const double radians = (is_from_top_ ? 90 - angle : angle) * std::numbers::pi / 180;
    return {center_.x + distance * std::cos(radians), center_.y - distance * std::sin(radians)};
  }

  double distance_of(double level) const {
    return std::isfinite(level) ? radius_ * std::max(1 - (top_level_ - level) / polar_range_db, 0.0) : 0;
  }

  void add_panel(const PolarPanel& panel) {
    is_from_top_ = panel.is_from_top;
    const double highest = highest_level(panel);
    add_text({center_.x, center_.y - radius_ - 48}, panel.caption, "text-anchor='middle' font-size='14'");
    add_text({center_.x, center_.y - radius_ - 31},
             distance_of(highest) > 0 ? fmt::format("Peak {} {}", level_text(highest, 1), plot_.unit)
                                      : "All below the scale",
             "text-anchor='middle' font-size='12' fill='#666'");
    for (int angle = 0; angle < 360; angle += 30) {
      const Spot end = spot_at(angle, radius_);
      add("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='#e4e4e4'/>\n", center_.x, center_.y, end.x, end.y);
      const Spot label = spot_at(angle, radius_ + 15);
      add_text({center_.x + (label.x - center_.x) * (1 + 7 / radius_), label.y + 4},
               fmt::format("{}°", is_from_top_ ? std::min(angle, 360 - angle) : angle),
               "text-anchor='middle' font-size='12'");
    }
    constexpr auto rings = static_cast<int>(polar_range_db / ring_db);
    for (int ring = 0; ring < rings; ++ring) {
      add("<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}' fill='none' stroke='{}'/>\n", center_.x, center_.y,
          distance_of(top_level_ - ring * ring_db), ring == 0 ? "#444" : "#d8d8d8");
    }
    for (const PolarCurve& curve : panel.curves) add_curve(curve);
    // The rings' labels lie between two spokes, low down, where a pattern over a ground is empty.
    for (int ring = 0; ring < rings; ++ring) {
      const double level = top_level_ - ring * ring_db;
      const Spot at = spot_at(is_from_top_ ? 165 : 285, distance_of(level) - 9);
      for (const std::string_view paint : {"stroke='white' stroke-width='3'", "fill='#555'"})
        add_text({at.x, at.y + 4}, level_text(level, 0), fmt::format("text-anchor='middle' font-size='11' {}", paint));
    }
  }

  void add_curve(const PolarCurve& curve) {
    std::vector<std::pair<double, double>> points;
    for (size_t i = 0; i < curve.angles.size(); ++i) points.emplace_back(curve.angles[i], distance_of(curve.levels[i]));
    std::ranges::sort(points);
    double widest_step = 0;
    for (size_t i = 1; i < points.size(); ++i)
      widest_step = std::max(widest_step, points[i].first - points[i - 1].first);
    // Angles that go all round but for one step are a closed curve.
    if (points.size() > 2 && std::abs(points.front().first + 360 - points.back().first) <= 1.001 * widest_step)
      points.push_back(points.front());
    std::string line;
    Spot last{-1, -1};
    for (const auto& [angle, distance] : points) {
      const Spot at = spot_at(angle, distance);
      if (std::hypot(at.x - last.x, at.y - last.y) < 0.5) continue;
      last = at;
      line += fmt::format("{:.1f},{:.1f} ", at.x, at.y);
      if (curve.angles.size() <= max_dotted_angles)
        add("<circle cx='{:.1f}' cy='{:.1f}' r='2.5' fill='{}'/>\n", at.x, at.y, color_of(curve.series));
    }
    add("<polyline fill='none' stroke='{}' stroke-width='1.8' stroke-linejoin='round' points='{}'/>\n",
        color_of(curve.series), line);
  }

  const PolarPlot& plot_;
  size_t columns_;
  double radius_;
  double width_;
  double top_level_ = -std::numeric_limits<double>::infinity();
  Spot center_{};  ///< This and the next are those of the panel that is being written.
  bool is_from_top_ = false;
  std::string svg_;
};

}  // namespace

std::string svg_polar_plot(const PolarPlot& plot) { return PolarWriter(plot).write(); }

}  // namespace weft::formats
