// Marching squares. A contour crosses each link between a sample inside and one outside, where the line between their
// values meets the threshold. It is followed from link to link with the inside on its left. Where a square has two
// opposite corners inside, they are joined if the saddle of the bilinear density is inside too (Nielson and Hamann,
// The asymptotic decider, 1991).
//
// Two rings of samples are added, which both lie on the rectangle's sides. The inner repeats the outermost values, and
// the outer counts as outside, so that every contour closes.
#include <algorithm>
#include <cmath>
#include <weft/formats/gds_file.hpp>

#include "files/text.hpp"

namespace weft::formats {
namespace {

class ContourTracer {
 public:
  ContourTracer(const DensityImage& density, double threshold)
      : density_(density),
        threshold_(threshold),
        size_{static_cast<std::ptrdiff_t>(density.size[0]), static_cast<std::ptrdiff_t>(density.size[1])},
        owners_((density.size[0] + 2 * rings) * (density.size[1] + 2 * rings), untraced) {}

  /// A row first meets an outline on its way in, and a hole on its way out of the outline that has it.
  std::vector<Outline> outlines() {
    std::vector<Outline> all;
    for (std::ptrdiff_t y = -1; y <= size_[1]; ++y) {
      size_t owner = untraced;
      for (std::ptrdiff_t x = -rings; x <= size_[0]; ++x) {
        const Sample left{x, y};
        const Sample right{x + 1, y};
        if (is_inside(left) == is_inside(right)) continue;
        if (owner_of(left) != untraced) {
          owner = owner_of(left);
        } else if (is_inside(right)) {
          owner = all.size();
          all.push_back({trace({right, left}, owner)});
        } else {
          all.at(owner).holes.push_back(trace({left, right}, owner));
        }
      }
    }
    // A lone sample that equals the threshold has a contour of one point.
    const auto is_flat = [](const Outline::Loop& loop) { return loop.size() < 3; };
    std::erase_if(all, [&](const Outline& outline) { return is_flat(outline.vertices); });
    for (Outline& outline : all) std::erase_if(outline.holes, is_flat);
    return all;
  }

 private:
  using Sample = std::array<std::ptrdiff_t, 2>;

  struct Link {
    Sample inside;
    Sample outside;

    bool operator==(const Link&) const = default;
  };

  static constexpr std::ptrdiff_t rings = 2;
  static constexpr size_t untraced = ~size_t{0};

  double excess(const Sample& sample) const {
    const auto index = [&](size_t a) { return std::clamp<std::ptrdiff_t>(sample[a], 0, size_[a] - 1); };
    return density_.values[static_cast<size_t>(index(0) + size_[0] * index(1))] - threshold_;
  }

  bool is_inside(const Sample& sample) const {
    return sample[0] >= -1 && sample[0] <= size_[0] && sample[1] >= -1 && sample[1] <= size_[1] && excess(sample) >= 0;
  }

  /// Returns the number of the outline that crosses the link from a sample to the next on x.
  size_t& owner_of(const Sample& left) {
    return owners_[static_cast<size_t>(left[0] + rings + (size_[0] + 2 * rings) * (left[1] + rings))];
  }

  std::array<double, 2> crossing(const Link& link) const {
    const double inner = excess(link.inside);
    const double outer = excess(link.outside);
    const double share = outer < 0 ? inner / (inner - outer) : 0;
    std::array<double, 2> point{};
    for (size_t a = 0; a < 2; ++a) {
      const double index = std::lerp(static_cast<double>(link.inside[a]), static_cast<double>(link.outside[a]), share);
      const double part = std::clamp((index + 0.5) / static_cast<double>(size_[a]), 0.0, 1.0);
      point[a] = std::lerp(density_.min[a], density_.max[a], part);
    }
    return point;
  }

  Link next(const Link& link) const {
    const auto& [inside, outside] = link;
    const Sample ahead{inside[1] - outside[1], outside[0] - inside[0]};
    const Sample left{inside[0] + ahead[0], inside[1] + ahead[1]};
    const Sample right{outside[0] + ahead[0], outside[1] + ahead[1]};
    if (is_inside(right) && (is_inside(left) || excess(inside) * excess(right) >= excess(outside) * excess(left)))
      return {right, outside};
    return is_inside(left) ? Link{left, right} : Link{inside, left};
  }

  Outline::Loop trace(const Link& first, size_t owner) {
    Outline::Loop loop;
    Link link = first;
    do {
      if (link.inside[1] == link.outside[1]) owner_of(std::min(link.inside, link.outside)) = owner;
      loop.push_back(crossing(link));
      link = next(link);
    } while (link != first);
    loop.erase(std::ranges::unique(loop).begin(), loop.end());
    if (loop.back() == loop.front()) loop.pop_back();
    return loop;
  }

  const DensityImage& density_;
  double threshold_;
  Sample size_;
  std::vector<size_t> owners_;
};

}  // namespace

std::vector<Outline> trace_outlines(const DensityImage& density, double threshold) {
  const auto [columns, rows] = density.size;
  const size_t count = density.values.size();
  if (count == 0 || columns == 0 || count % columns != 0 || count / columns != rows)
    refuse_input("density", "it has {} values for {} x {} pixels, and needs at least one", count, columns, rows);
  for (size_t a = 0; a < 2; ++a) {
    if (!(density.min[a] < density.max[a]) || !std::isfinite(density.max[a] - density.min[a]))
      refuse_input("density", "its box runs from {:g} to {:g} m on {}; both must be finite, and the first the less",
                   density.min[a], density.max[a], "xy"[a]);
  }
  if (!std::isfinite(threshold)) refuse_input("threshold", "it is {}, and must be finite", threshold);
  for (size_t i = 0; i < count; ++i) {
    if (!std::isfinite(density.values[i] - threshold))
      refuse_input("density", "it has {} at [{}, {}], which must be finite", density.values[i], i % columns,
                   i / columns);
  }
  return ContourTracer(density, threshold).outlines();
}

}  // namespace weft::formats
