#include "files/pictures/heat_map.hpp"

#include <algorithm>
#include <cmath>

#include "base/contract.hpp"
#include "files/pictures/lettering.hpp"

namespace weft::formats {
namespace {

constexpr int widest = 720;
constexpr int tallest = 560;
constexpr int narrowest = 120;
constexpr int map_left = 78;
constexpr int map_top = 44;
constexpr int bar_gap = 18;
constexpr int bar_width = 16;
constexpr Color rule_color{70, 70, 70};
constexpr Color grid_color{214, 96, 20};

std::span<const Color> stops_of(Colormap colormap) {
  static const std::array<std::vector<Color>, 4> stops{{
      {{8, 42, 105}, {38, 110, 185}, {140, 188, 226}, {250, 250, 248}, {244, 166, 128}, {200, 62, 50}, {110, 6, 30}},
      {{2, 2, 10}, {52, 16, 102}, {128, 34, 122}, {208, 66, 90}, {248, 140, 56}, {253, 246, 180}},
      {black, white},
      {{252, 252, 250}, {150, 200, 215}, {50, 115, 175}, {16, 40, 95}},
  }};
  WEFT_EXPECTS(static_cast<size_t>(colormap) < stops.size());
  return stops[static_cast<size_t>(colormap)];
}

/// Which values a pixel shows, and by what weights: a tent as wide as a value or a pixel, whichever is wider.
std::vector<std::vector<std::pair<size_t, float>>> pixel_weights(size_t values, int pixels) {
  const double ratio = static_cast<double>(values) / pixels;
  const double reach = std::max(ratio, 1.0);
  std::vector<std::vector<std::pair<size_t, float>>> all;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const double center = (pixel + 0.5) * ratio - 0.5;
    auto& weights = all.emplace_back();
    float sum = 0;
    for (auto i = static_cast<size_t>(std::max(std::ceil(center - reach), 0.0));
         i < values && static_cast<double>(i) < center + reach; ++i)
      sum += weights.emplace_back(i, static_cast<float>(1 - std::abs(static_cast<double>(i) - center) / reach)).second;
    for (auto& weight : weights) weight.second /= sum;
  }
  return all;
}

/// The same for cells between `bounds`. A tent reaches the next cell's centre on each side, or a pixel if that is
/// further, and a cell that is narrower than a pixel counts by its width.
std::vector<std::vector<std::pair<size_t, float>>> pixel_weights(const std::vector<double>& bounds, int pixels) {
  const size_t values = bounds.size() - 1;
  const auto center_of = [&](size_t i) { return (bounds[i] + bounds[i + 1]) / 2 * pixels; };
  std::vector<std::vector<std::pair<size_t, float>>> all(static_cast<size_t>(pixels));
  for (size_t i = 0; i < values; ++i) {
    const double center = center_of(i);
    // The outermost values reach past the rectangle's ends.
    const double before = std::max(i == 0 ? 2 * center : center - center_of(i - 1), 1.0);
    const double after = std::max(i + 1 == values ? 2 * (pixels - center) : center_of(i + 1) - center, 1.0);
    const double share = std::min((bounds[i + 1] - bounds[i]) * pixels, 1.0);
    for (auto pixel = static_cast<size_t>(std::max(center - before, 0.0));
         pixel < all.size() && static_cast<double>(pixel) < center + after; ++pixel) {
      const double offset = static_cast<double>(pixel) + 0.5 - center;
      const double tent = 1 - std::max(offset / after, -offset / before);
      if (tent > 0) all[pixel].emplace_back(i, static_cast<float>(tent * share));
    }
  }
  for (auto& weights : all) {
    float sum = 0;
    for (const auto& weight : weights) sum += weight.second;
    for (auto& weight : weights) weight.second /= sum;
  }
  return all;
}

int side_for(double ratio, int most) {
  return static_cast<int>(std::clamp<double>(std::round(ratio), narrowest, most));
}

}  // namespace

HeatMap::HeatMap(const PlotAxis& x, const PlotAxis& y, PlotAxis bar, Colormap colormap, bool is_to_scale)
    : bar_(std::move(bar)),
      colormap_(colormap),
      width_(is_to_scale ? side_for(tallest * std::abs((x.to - x.from) / (y.to - y.from)), widest) : widest),
      height_(is_to_scale ? side_for(widest * std::abs((y.to - y.from) / (x.to - x.from)), tallest) : tallest),
      frame_(std::max(map_left + width_ + 118, 480), map_top + height_ + 56) {
  draw_frame(x, y);
}

Color color_at(Colormap colormap, double share) {
  const std::span<const Color> stops = stops_of(colormap);
  const double place = (share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  return mixed(stops[below], stops[below + 1], place - static_cast<double>(below));
}

void HeatMap::draw_frame(const PlotAxis& x, const PlotAxis& y) {
  const int bottom = map_top + height_;
  const int bar_left = map_left + width_ + bar_gap;
  const auto row_at = [&](double share) { return bottom - 1 - static_cast<int>(std::lround(share * (height_ - 1))); };
  frame_.fill(map_left - 1, map_top - 1, width_ + 2, height_ + 2, rule_color);
  frame_.fill(bar_left - 1, map_top - 1, bar_width + 2, height_ + 2, rule_color);
  for (int row = 0; row < height_; ++row)
    frame_.fill(bar_left, bottom - 1 - row, bar_width, 1, color_at(colormap_, (row + 0.5) / height_));

  for (const PlotAxis::Tick& tick : x.ticks(width_ / 60.0)) {
    const int column = map_left + static_cast<int>(std::lround(tick.share * (width_ - 1)));
    frame_.fill(column, bottom, 1, 6, rule_color);
    draw_text(frame_, column, bottom + 17, tick.text, {.anchor = 0.5});
  }
  for (const PlotAxis::Tick& tick : y.ticks(height_ / 40.0)) {
    frame_.fill(map_left - 6, row_at(tick.share), 6, 1, rule_color);
    draw_text(frame_, map_left - 9, row_at(tick.share), tick.text, {.anchor = 1});
  }
  for (const PlotAxis::Tick& tick : bar_.ticks(height_ / 40.0)) {
    frame_.fill(bar_left + bar_width, row_at(tick.share), 5, 1, rule_color);
    draw_text(frame_, bar_left + bar_width + 8, row_at(tick.share), tick.text);
  }
  draw_text(frame_, map_left + width_ / 2, bottom + 39, x.label(), {16, 0.5});
  draw_text(frame_, 18, row_at(0.5), y.label(), {16, 0.5, false});
  draw_text(frame_, bar_left + bar_width + 66, row_at(0.5), bar_.label(), {16, 0.5, false});
}

void HeatMap::set_regions(std::span<const std::uint32_t> regions) {
  WEFT_EXPECTS(std::ssize(regions) == 4 * width_ * height_);
  const size_t columns = 2 * static_cast<size_t>(width_);
  coverage_.assign(regions.size() / 4, {});
  for (size_t i = 0; i < regions.size(); ++i) {
    const auto differs = [&](bool exists, size_t other) { return exists && regions[other] != regions[i]; };
    const bool is_edge = differs(i % columns != 0, i - 1) || differs((i + 1) % columns != 0, i + 1) ||
                         differs(i >= columns, i - columns) || differs(i + columns < regions.size(), i + columns);
    Coverage& cover = coverage_[i / columns / 2 * (columns / 2) + i % columns / 2];
    cover.metal += regions[i] == 0 ? 0.25F : 0;
    cover.line += is_edge ? 0.25F : 0;
  }
}

void HeatMap::set_grid_lines(const Lines& lines) {
  for (size_t a = 0; a < 2; ++a) {
    const int pixels = a == 0 ? width_ : height_;
    is_ruled_[a].assign(static_cast<size_t>(pixels), false);
    for (const double share : lines[a])
      is_ruled_[a][static_cast<size_t>(std::clamp(share * pixels, 0.0, pixels - 1.0))] = true;
  }
}

Image HeatMap::draw(std::span<const float> values, size_t columns, std::string_view title) const {
  WEFT_EXPECTS(columns != 0 && values.size() % columns == 0);
  Image image = frame_;
  draw_text(image, map_left, map_top / 2, title, {18});
  const auto weights_on = [&](size_t a, size_t count, int pixels) {
    WEFT_EXPECTS(cell_bounds_[a].empty() || cell_bounds_[a].size() == count + 1);
    return cell_bounds_[a].empty() ? pixel_weights(count, pixels) : pixel_weights(cell_bounds_[a], pixels);
  };
  const auto across = weights_on(0, columns, width_);
  const auto up = weights_on(1, values.size() / columns, height_);
  std::vector<float> row(columns);
  for (size_t y = 0; y < up.size(); ++y) {
    std::ranges::fill(row, 0);
    for (const auto& [j, weight] : up[y]) {
      for (size_t i = 0; i < columns; ++i) row[i] += weight * values[j * columns + i];
    }
    for (size_t x = 0; x < across.size(); ++x) {
      float value = 0;
      for (const auto& [i, weight] : across[x]) value += weight * row[i];
      Color color = color_at(colormap_, bar_.share_at(value));
      if (const Coverage cover = coverage_.empty() ? Coverage() : coverage_[y * across.size() + x];
          cover.metal + cover.line != 0)
        color = mixed(mixed(color, metal_color, cover.metal), colormap_ == Colormap::sequential ? white : black,
                      0.75 * cover.line);
      for (const auto& [a, pixel] : {std::pair(size_t{0}, x), {1, y}}) {
        if (!is_ruled_[a].empty() && is_ruled_[a][pixel]) color = mixed(color, grid_color, 0.35);
      }
      image.at(map_left + static_cast<int>(x), map_top + height_ - 1 - static_cast<int>(y)) = color;
    }
  }
  return image;
}

double bright_level(std::span<const float> values) {
  std::vector<float> sizes;
  for (const float value : values) {
    if (std::isnormal(value)) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return 0;
  const auto bright = sizes.end() - 1 - std::min<std::ptrdiff_t>(std::ssize(values) / 200, std::ssize(sizes) - 1);
  std::ranges::nth_element(sizes, bright);
  return std::max(*bright, *std::max_element(bright, sizes.end()) / 1000);
}

}  // namespace weft::formats
