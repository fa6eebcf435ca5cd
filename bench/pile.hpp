// The pile of unit cubes that rigid-body engines are timed on, and a check of its quality that shares no code with any.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>
#include <weft/rigid/pose.hpp>

namespace bench {

using weft::vec3f;

struct PileBox {
  weft::rigid::Pose pose;
  vec3f size{1, 1, 1};
  float speed = 0;
};

struct Pile {
  static constexpr float spacing = 1.8F;
  static constexpr int settling_steps = 300;
  static constexpr int timed_steps = 300;

  explicit Pile(std::size_t count) {
    const auto k = static_cast<std::size_t>(std::max(std::lround(std::sqrt(static_cast<double>(count) / 28)), 1L));
    width = spacing * static_cast<float>(k);
    const float middle = width / 2;
    const float outer = width + 8;
    bin = {{{{middle, -2, middle}}, {outer, 4, outer}},
           {{{-2, 40, middle}}, {4, 80, outer}},
           {{{width + 2, 40, middle}}, {4, 80, outer}},
           {{{middle, 40, -2}}, {outer, 80, 4}},
           {{{middle, 40, width + 2}}, {outer, 80, 4}}};
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    for (std::size_t i = 0; i < count; ++i) {
      const weft::vec4f turn{normal(random), normal(random), normal(random), normal(random)};
      cubes.push_back({{spacing * (vec3f(i % k, i / (k * k), i / k % k) + 0.5F), weft::rigid::unit_quat(turn)}});
    }
  }

  float width = 0;
  std::vector<PileBox> bin;
  std::vector<PileBox> cubes;
};

/// How deep two boxes overlap, or a negative number.
inline float overlap_of(const PileBox& a, const PileBox& b) {
  const weft::mat3x3f of_a = to_matrix(a.pose.rotation);
  const weft::mat3x3f of_b = to_matrix(b.pose.rotation);
  float depth = INFINITY;
  for (int i = 0; i < 15 && depth > 0; ++i) {
    const vec3f axis = i < 3 ? of_a[i] : i < 6 ? of_b[i - 3] : cross(of_a[i / 3 - 2], of_b[i % 3]);
    if (length(axis) < 1e-3F) continue;
    const float widths = dot(abs(axis * of_a), a.size) + dot(abs(axis * of_b), b.size);
    depth = std::min(depth, (widths / 2 - std::abs(dot(axis, a.pose.position - b.pose.position))) / length(axis));
  }
  return depth;
}

struct PileQuality {
  std::size_t outside = 0;
  double under_2_cm = 0;  ///< These two are shares of the overlaps,
  double under_5_cm = 0;
  double still = 0;  ///< and this one of the cubes.

  explicit PileQuality(const Pile& pile) {
    std::vector<float> depths;
    const auto note = [&](const PileBox& a, const PileBox& b) {
      if (const float depth = overlap_of(a, b); depth > 0) depths.push_back(depth);
    };
    const auto key = [](weft::vec3i cell) { return (std::int64_t{cell.x} * 100'003 + cell.y) * 100'003 + cell.z; };
    std::unordered_multimap<std::int64_t, const PileBox*> cells;
    for (const PileBox& cube : pile.cubes) {
      const vec3f at = cube.pose.position;
      if (!(at.x > 0 && at.x < pile.width && at.z > 0 && at.z < pile.width && at.y > 0 && at.y < 80)) {
        ++outside;
        continue;
      }
      still += cube.speed < 0.2F ? 1 / static_cast<double>(pile.cubes.size()) : 0;
      for (const PileBox& wall : pile.bin) note(cube, wall);
      const weft::vec3i cell(at / 1.75F);
      for (int near = 0; near < 27; ++near) {
        auto [other, end] = cells.equal_range(key(cell + weft::vec3i(near % 3, near / 3 % 3, near / 9) - 1));
        for (; other != end; ++other) note(cube, *other->second);
      }
      cells.emplace(key(cell), &cube);
    }
    const auto share_under = [&](float most) {
      return static_cast<double>(std::ranges::count_if(depths, [&](float depth) { return depth < most; })) /
             static_cast<double>(depths.size());
    };
    under_2_cm = share_under(0.02F);
    under_5_cm = share_under(0.05F);
  }

  std::string text() const {
    return std::to_string(outside) + " outside, " + std::to_string(under_2_cm) + " of overlaps under 2 cm, " +
           std::to_string(under_5_cm) + " under 5 cm, " + std::to_string(still) + " of cubes still";
  }

  bool is_good() const { return outside == 0 && under_2_cm >= 0.95 && under_5_cm >= 0.99 && still >= 0.99; }
};

}  // namespace bench
