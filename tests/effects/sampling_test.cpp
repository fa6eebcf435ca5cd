#include "effects_test.hpp"

namespace weft::effects {
namespace {

class Sampling : public WithSystem {
 protected:
  using Shape = Emitter::Shape;
  using Measure = std::function<double(vec3f)>;
  static constexpr u32 count = 20'000;

  std::vector<vec3f> points(Emitter emit, const Expr<vec3f>& position = t::shape.position) {
    system = System(device);
    play({.name = "a",
          .capacity = count,
          .spawn = {Burst{count}},
          .emit = std::move(emit),
          .init = {{t::position, position}}});
    run(1);
    return values("a", t::position);
  }

  /// The measures must be independent, and each even from 0 to 1. It is Pearson's test on 8 bins for each, at 5 sigma.
  static void expect_even(const std::vector<vec3f>& sample, const std::vector<Measure>& measures) {
    std::vector<double> bins(size_t{1} << 3 * measures.size());
    for (const vec3f point : sample) {
      size_t bin = 0;
      for (const Measure& measure : measures) {
        const double share = measure(point);
        ASSERT_NEAR(share, 0.5, 0.502);
        bin = 8 * bin + static_cast<size_t>(std::clamp(8 * share, 0.0, 7.0));
      }
      ++bins[bin];
    }
    const auto size = static_cast<double>(bins.size());
    const double expected = static_cast<double>(sample.size()) / size;
    double sum = 0;
    for (const double found : bins) sum += (found - expected) * (found - expected) / expected;
    EXPECT_LT(sum, size + 5 * std::sqrt(2 * size));
  }

  /// Random directions use the hardware's sine, which WGSL lets a GPU get wrong by 2^-11.
  static double radius_tolerance() { return test::is_card(GetParam()) ? 2e-3 : 8e-7; }

  static double heading(vec3f p) { return 0.5 + std::atan2(p.z, p.x) / (2 * std::numbers::pi); }
  static double latitude(vec3f p) { return 0.5 + 0.5 * p.y / length(p); }
};

TEST_P(Sampling, CirclesAndSpheresAreEven) {
  expect_even(points({Shape::circle, false, 2}), {heading, [](vec3f p) { return dot(p, p) / 4 + p.y; }});
  expect_even(points({Shape::sphere, false, 2}),
              {heading, latitude, [](vec3f p) { return std::pow(length(p) / 2, 3); }});
  expect_even(points({}, t::in_sphere()), {heading, latitude, [](vec3f p) { return std::pow(length(p), 3); }});
  for (const Shape shape : {Shape::circle, Shape::sphere}) {
    const std::vector<vec3f> surface = points({shape, true, 2});
    expect_even(surface,
                shape == Shape::circle ? std::vector<Measure>{heading} : std::vector<Measure>{heading, latitude});
    for (const vec3f p : surface) ASSERT_NEAR(length(p), 2, radius_tolerance());
  }
}

TEST_P(Sampling, ConesAreEven) {
  const auto across = [](vec3f p) { return dot(p.xz(), p.xz()) / std::pow(p.y / 2, 2); };
  expect_even(points({Shape::cone, false, 2, 4}), {heading, across, [](vec3f p) { return std::pow(p.y / 4, 3); }});
  const std::vector<vec3f> side = points({Shape::cone, true, 2, 4});
  expect_even(side, {heading, [](vec3f p) { return std::pow(p.y / 4, 2); }});
  for (const vec3f p : side) ASSERT_NEAR(across(p), 1, radius_tolerance());
  expect_even(points({}, t::spray({0, 3, 0}, std::numbers::pi / 3)), {heading, [](vec3f p) { return 2 * p.y - 1; }});
}

TEST_P(Sampling, BoxesAreEven) {
  const vec3f size(1, 2, 4);
  const auto along = [=](u32 axis) -> Measure { return [=](vec3f p) { return 0.5 + p[axis] / size[axis]; }; };
  expect_even(points({.shape = Shape::box, .size = size}), {along(0), along(1), along(2)});
  const std::vector<vec3f> surface = points({.shape = Shape::box, .on_surface = true, .size = size});
  for (u32 face = 0; face < 6; ++face) {
    const u32 axis = face / 2;
    std::vector<vec3f> on_face;
    std::ranges::copy_if(surface, std::back_inserter(on_face), [&](vec3f p) { return along(axis)(p) == face % 2; });
    const double expected = count * (8 / size[axis]) / 28;
    EXPECT_NEAR(static_cast<double>(on_face.size()), expected, 4 * std::sqrt(expected));
    expect_even(on_face, {along((axis + 1) % 3), along((axis + 2) % 3)});
  }
}

TEST_P(Sampling, AMeshIsEvenWhateverItsTriangles) {
  // A unit square, as a fan of very unequal triangles and one with no area.
  const Mesh square{{{0.1, 0, 0.03}, {0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}},
                    {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 1}, {1, 1, 2}}};
  expect_even(points({.shape = Shape::mesh, .size = 2, .mesh = square}),
              {[](vec3f p) { return p.x / 2; }, [](vec3f p) { return p.z / 2; }});
  EXPECT_THAT(points({.shape = Shape::mesh, .mesh = square}, t::shape.normal),
              testing::Each(is_near(vec3f(0, 1, 0), 5e-7F)));
}

TEST_P(Sampling, DrawsHaveTheirDistributions) {
  const auto even = [](u32 axis) -> Measure { return [=](vec3f p) { return (p[axis] - 1) / 2; }; };
  const auto normal = [](u32 axis) -> Measure {
    return [=](vec3f p) { return std::erfc((1 - p[axis]) / std::sqrt(8)) / 2; };
  };
  expect_even(points({}, t::uniform<vec3f>(1, 3)), {even(0), even(1), even(2)});
  expect_even(points({}, {t::uniform(1, 3), t::uniform(1, 3), 0}), {even(0), even(1)});
  expect_even(points({}, t::normal<vec3f>(1, 2)), {normal(0), normal(1), normal(2)});
}

TEST_P(Sampling, DrawsAtBirthAndInUpdatesAreUnrelated) {
  play({.name = "a",
        .capacity = 100'000,
        .spawn = {Burst{100'000}},
        .init = {{t::size, t::uniform()}},
        .update = {Set{t::angle, t::uniform()}}});
  const auto correlation = [](const std::vector<f32>& a, const std::vector<f32>& b, size_t shift = 0) {
    double sum = 0;
    for (size_t i = shift; i < a.size(); ++i) sum += 12 * (a[i] - 0.5) * (b[i - shift] - 0.5);
    return std::abs(sum) / static_cast<double>(a.size());
  };
  run(1);
  const std::vector<f32> first = values("a", t::angle);
  run(1);
  EXPECT_NEAR(correlation(first, first), 1, 0.02);
  EXPECT_LT(correlation(first, values("a", t::size)), 0.01);
  EXPECT_LT(correlation(first, values("a", t::angle)), 0.01);
  EXPECT_LT(correlation(first, first, 1), 0.01);
}

TEST_P(Sampling, NoiseIsSmoothAndItsCurlHasNoSources) {
  const Emitter box{.shape = Shape::box, .size = 20};
  const Expr<vec3f> p = t::shape.position;
  const auto root_mean_square = [](const std::vector<vec3f>& sample, vec3f weights) {
    double sum = 0;
    for (const vec3f each : sample) sum += dot(each * each, weights);
    return std::sqrt(sum / count);
  };
  const auto slope = [&](vec3f axis) {
    return t::dot(t::curl_noise(p + axis / 200) - t::curl_noise(p - axis / 200), 100 * axis);
  };
  EXPECT_NEAR(root_mean_square(points(box, t::curl_noise(p)), vec3f(1)), 1, 5e-3);
  const std::vector<vec3f> slopes =
      points(box, {slope({1, 0, 0}), slope({1, 0, 0}) + slope({0, 1, 0}) + slope({0, 0, 1}), 0});
  EXPECT_LT(root_mean_square(slopes, {0, 1, 0}), 1e-3 * root_mean_square(slopes, {1, 0, 0}));
  const std::vector<vec3f> noise = points(box, {t::noise(p), t::noise(p + 0.002) - t::noise(p), 0});
  EXPECT_NEAR(root_mean_square(noise, {1, 0, 0}), 0.24, 0.005);
  for (const vec3f each : noise) ASSERT_TRUE(abs(each.x) < 1.3F && abs(each.y) < 0.03F) << each.x << ' ' << each.y;
}

WEFT_TEST_ON(Sampling, test::fast_device_names());

}  // namespace
}  // namespace weft::effects
