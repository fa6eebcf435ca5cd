#include "deformable/fluid/nozzle.hpp"

#include <algorithm>
#include <numbers>

namespace weft::deformable {
namespace {

class Nozzle {
 public:
  Nozzle(const Emitter& emitter, double spacing)
      : emitter_(emitter),
        area_(std::numbers::pi * emitter.radius * emitter.radius),
        points_(std::max(std::round(area_ / (spacing * spacing)), 1.0)),
        period_(points_ * spacing * spacing * spacing / (area_ * length(emitter.velocity))) {}

  double points() const { return points_; }

  /// A layer leaves when its middle passes the disc.
  double time_of(double layer) const { return emitter_.start + (layer + 0.5) * period_; }

  double layers_by(double age) const {
    const double end = emitter_.stop ? std::min<double>(age, *emitter_.stop) : age;
    return std::max(std::floor((end - emitter_.start) / period_ + 0.5), 0.0);
  }

  std::vector<vec3f> layer() const {
    const auto count = static_cast<std::size_t>(points_);
    const int half = static_cast<int>(std::sqrt(points_ / std::numbers::pi)) + 2;
    std::vector<vec2f> lattice;
    for (int y = -half; y <= half; ++y) {
      for (int x = -half; x <= half; ++x) lattice.emplace_back(static_cast<f32>(x), static_cast<f32>(y));
    }
    std::ranges::stable_sort(lattice, {}, [](vec2f point) { return dot(point, point); });
    lattice.resize(count);
    vec2f middle;
    for (const vec2f point : lattice) middle += point / static_cast<f32>(count);
    const vec3f axis = normalize(emitter_.velocity);
    const vec3f across = static_cast<f32>(std::sqrt(area_ / points_)) * rigid::perpendicular(axis);
    std::vector<vec3f> places;
    for (const vec2f point : lattice)
      places.push_back(emitter_.position + (point.x - middle.x) * across + (point.y - middle.y) * cross(axis, across));
    return places;
  }

 private:
  Emitter emitter_;
  double area_;
  double points_;
  double period_;
};

/// Returns a shift of up to 2% of the spacing, by Roberts's R3 sequence. Particles that lay exactly in a line or a
/// plane would stay in it, and could stand up as a column.
vec3f scatter_of(u32 number, f32 spacing) {
  const vec3u turns = number * vec3u(0xd1b54a33U, 0xabc98389U, 0x8cb92ba7U);
  return 0.04F * spacing * (vec3f(turns >> 8U) * 0x1p-24F - 0.5F);
}

}  // namespace

bool is_running(const Emitter& emitter, double age, f32 seconds) {
  return age + seconds > emitter.start && (!emitter.stop || age < *emitter.stop);
}

double emitted_by(const FluidMember& fluid, double time) {
  double count = 0;
  for (const Emitter& emitter : fluid.emitters) {
    const Nozzle nozzle(emitter, fluid.material.spacing);
    count += nozzle.points() * nozzle.layers_by(time - fluid.added_at);
  }
  return count;
}

Births list_births(std::span<const FluidMember> all, double start, f32 seconds) {
  std::vector<std::pair<f32, Birth>> timed;
  std::vector<u32> numbers;
  for (u32 material = 0; material < all.size(); ++material) {
    const FluidMember& fluid = all[material];
    numbers.push_back(static_cast<u32>(std::fmod(fluid.filled + emitted_by(fluid, start), 0x1p32)));
    for (const Emitter& emitter : fluid.emitters) {
      const Nozzle nozzle(emitter, fluid.material.spacing);
      const double first = nozzle.layers_by(start - fluid.added_at);
      const auto layers = static_cast<u32>(nozzle.layers_by(start + seconds - fluid.added_at) - first);
      const std::vector<vec3f> places = layers == 0 ? std::vector<vec3f>() : nozzle.layer();
      for (u32 layer = 0; layer < layers; ++layer) {
        const f32 time = clamp(static_cast<f32>(nozzle.time_of(first + layer) + fluid.added_at - start), 0.0F, seconds);
        for (const vec3f place : places) timed.emplace_back(time, Birth{place, material, emitter.velocity});
      }
    }
  }
  std::ranges::stable_sort(timed, {}, &std::pair<f32, Birth>::first);
  Births births;
  for (auto& [time, birth] : timed) {
    birth.number = numbers[birth.material]++;
    birth.position = vec3f(birth.position) + scatter_of(birth.number, all[birth.material].material.spacing);
    births.particles.push_back(birth);
    births.times.push_back(time);
  }
  return births;
}

}  // namespace weft::deformable
