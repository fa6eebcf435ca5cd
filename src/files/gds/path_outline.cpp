// The loop runs out along the path's right side, around its end, and back along the other. At a turn of up to a right
// angle the outer sides meet in a mitre. At a sharper one each goes on for half the width, and the tip is cut off, as
// KLayout and gdstk draw it.
#include "files/gds/path_outline.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace weft::formats::gds {
namespace {

/// Points and directions are complex numbers, so that a product turns them.
using Planar = std::complex<double>;

/// A round end then has 99.96% of its true area.
constexpr size_t edges_in_round_end = 64;

constexpr Planar to_the_right(0, -1);

Planar direction_of(Planar run) { return run / std::abs(run); }

/// Moves the last point of a line on by a length, or back along the line if that is negative.
void extend(std::vector<Planar>& line, double length) {
  while (length != 0 && line.size() >= 2) {
    const Planar run = line.back() - line[line.size() - 2];
    const Planar moved = line.back() + length * direction_of(run);
    if (-length < std::abs(run) && moved != line[line.size() - 2]) {
      line.back() = moved;
      return;
    }
    length += std::abs(run);
    line.pop_back();
  }
}

void add_right_side(const std::vector<Planar>& line, double half_width, Outline::Loop& loop) {
  const auto add = [&](Planar point) { loop.push_back({point.real(), point.imag()}); };
  const Planar side = half_width * to_the_right;
  add(line[0] + side * direction_of(line[1] - line[0]));
  for (size_t i = 1; i + 1 < line.size(); ++i) {
    const Planar in = direction_of(line[i] - line[i - 1]);
    const Planar out = direction_of(line[i + 1] - line[i]);
    const Planar turn = out * std::conj(in);
    const bool is_outer = turn.imag() >= 0;
    // The mitre takes the half width times the tangent of half the turn from each inner side.
    const double shorter = std::min(std::abs(line[i] - line[i - 1]), std::abs(line[i + 1] - line[i]));
    if (turn.real() >= 0 && (is_outer || -half_width * turn.imag() <= (1 + turn.real()) * shorter / 2)) {
      add(line[i] + side * (in + out) / (1 + turn.real()));
    } else if (is_outer) {
      add(line[i] + (side + half_width) * in);
      add(line[i] + (side - half_width) * out);
    } else {
      // By way of the turning point, the loop winds around both segments in full, however short they are.
      for (const Planar offset : {side * in, Planar(), side * out}) add(line[i] + offset);
    }
  }
  add(line.back() + side * direction_of(line.back() - line[line.size() - 2]));
}

void add_round_end(Planar center, Planar direction, double radius, Outline::Loop& loop) {
  for (size_t i = 1; i < edges_in_round_end; ++i) {
    const double angle = std::numbers::pi * static_cast<double>(i) / edges_in_round_end;
    const Planar point = center + std::polar(radius, angle) * to_the_right * direction;
    loop.push_back({point.real(), point.imag()});
  }
}

/// A path of one point counts as running along x.
Outline::Loop dot_outline(Planar center, double half_width, const std::array<double, 2>& extensions, bool is_round) {
  if (!is_round && extensions[0] + extensions[1] <= 0) return {};
  Outline::Loop loop;
  for (const double sign : {1.0, -1.0}) {
    const double x = center.real() + sign * extensions[sign > 0 ? 1 : 0];
    loop.push_back({x, center.imag() - sign * half_width});
    if (is_round) add_round_end(center, sign, half_width, loop);
    loop.push_back({x, center.imag() + sign * half_width});
  }
  return loop;
}

}  // namespace

Outline::Loop path_outline(const PathElement& path, double magnification) {
  const double half_width = (path.width < 0 ? -path.width / magnification : path.width) / 2;
  const bool is_round = path.ends == PathEnds::round;
  std::array<double, 2> extensions{};
  if (path.ends == PathEnds::square) extensions.fill(half_width);
  if (path.ends == PathEnds::extended) extensions = path.extensions;

  std::vector<Planar> line;
  for (const auto& [x, y] : path.points) line.emplace_back(x, y);
  line.erase(std::ranges::unique(line).begin(), line.end());
  if (line.size() == 1) return dot_outline(line[0], half_width, extensions, is_round);
  // The greater extension comes first, as the other may take back more than the path's own length.
  if (extensions[0] > extensions[1]) {
    std::ranges::reverse(line);
    std::swap(extensions[0], extensions[1]);
  }
  extend(line, extensions[1]);
  std::ranges::reverse(line);
  extend(line, extensions[0]);
  if (line.size() < 2) return {};

  Outline::Loop loop;
  for (int side = 0; side < 2; ++side) {
    add_right_side(line, half_width, loop);
    if (is_round) add_round_end(line.back(), direction_of(line.back() - line[line.size() - 2]), half_width, loop);
    std::ranges::reverse(line);
  }
  return loop;
}

size_t most_vertices(const PathElement& path) {
  return 6 * path.points.size() + (path.ends == PathEnds::round ? 2 * edges_in_round_end : 0);
}

}  // namespace weft::formats::gds
