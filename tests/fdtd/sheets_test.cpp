// Metal sheets with curved and slanting outlines, and sheets that tilt out of the grid's planes.
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

using Complex = std::complex<double>;

/// A sheet across z. Its corners are in millimetres.
Polygon sheet_of(const std::vector<Complex>& corners, double z) {
  Polygon sheet;
  for (const Complex corner : corners) sheet.vertices.push_back({corner.real() * mm, corner.imag() * mm});
  sheet.from = sheet.to = z;
  return sheet;
}

Cylinder disc_of(const Point& center, double radius, const Point& normal = {0, 0, 1}) {
  constexpr double half = 5 * um;
  return {{center[0] - half * normal[0], center[1] - half * normal[1], center[2] - half * normal[2]},
          {center[0] + half * normal[0], center[1] + half * normal[1], center[2] + half * normal[2]},
          radius};
}

/// Returns the sizes of a small disc's electric and magnetic polarisabilities, over a³. A wave along x with E along y
/// is scattered backward by their sum, and forward by their difference.
std::array<double, 2> polarisabilities(const Device& device, const Shape& disc, double radius, Scene scene = {}) {
  const double k = 0.15 / radius;
  scene.size = {20 * mm, 20 * mm, 12 * mm};
  scene.cell = {mm, mm, mm};
  scene.shapes = {disc};
  scene.sources = {PlaneWave{.axis = Axis::x, .component = ey, .waveform = Waveform::ricker(3e9)}};
  scene.monitors = {
      FarField{"far", {{mm, mm, mm}, {19 * mm, 19 * mm, 11 * mm}}, {k * speed_of_light / (2 * pi)}, {0, 180}}};
  scene.duration = 1.1e-9;
  scene.set_boundary(Boundary::pml, 5);
  Numbers sums = run(device, scene).table("far")["cross_section_m2"];
  for (double& each : sums) each = std::sqrt(4 * pi * each) / (k * k * std::pow(radius, 3));
  return {(sums[1] + sums[0]) / 2, (sums[1] - sums[0]) / 2};
}

/// A metal box whose middle plane is at z = 2 mm. It rings in the modes of the sheets there.
Scene stripline(const std::vector<Shape>& shapes, const Point& feed, Band band) {
  Scene scene{.size = {24 * mm, 24 * mm, 4 * mm},
              .cell = {mm, mm, mm},
              .shapes = shapes,
              .monitors = {Resonances{"modes", ez, {feed[0], feed[1], mm}, band}},
              .duration = 2.5e-9};
  for (const double side : {-1, 1}) {
    scene.sources.emplace_back(
        Current{.component = ez, .region = at({feed[0], feed[1], (2 + side) * mm}), .amplitude = side});
  }
  scene.set_boundary(Boundary::pec);
  return scene;
}

double lowest_mode(const Device& device, const Scene& scene) {
  return run(device, scene).table("modes")["frequency_hz"].at(0);
}

using SheetOutlines = test::OnDevice;

TEST_P(SheetOutlines, ADiscScattersAsRayleighFound) {
  std::array<double, 2> worst{};
  const auto add = [&](const std::array<double, 2>& found) {
    worst = {std::max(worst[0], std::abs(found[0] * 3 / 16 - 1)), std::max(worst[1], std::abs(found[1] * 3 / 8 - 1))};
  };
  add(polarisabilities(device, {disc_of({10.2 * mm, 10.37 * mm, 6 * mm}, 5.3 * mm), pec}, 5.3 * mm));
  std::vector<Complex> corners;
  for (int i = 0; i < 200; ++i) corners.push_back(Complex(10, 10) + std::polar(5.5, i * pi / 100));
  add(polarisabilities(device, {sheet_of(corners, 6 * mm), metal_foil(5.8e7, 35 * um, 1e9)}, 5.5 * mm,
                       {.refine = {{between_x(5 * mm, 7 * mm), {0.7 * mm}}}}));
  expect_error("Disc of 5 cells: electric polarisability", worst[0], 0.04);
  expect_error("Disc of 5 cells: magnetic polarisability", worst[1], 0.04);
}

/// It is endless, so its lowest mode has the speed of light.
TEST_P(SheetOutlines, ASlantingStripCarriesWavesAtTheirSpeed) {
  double worst = 0;
  for (const Complex period : {Complex(16, 16), {21, 14}, {24, 6}}) {
    for (const double width : {3.0, 1.5}) {
      const Complex start(0, 0.37);
      const Complex up(0, width * std::abs(period) / period.real());
      const double exact = speed_of_light / (std::abs(period) * mm);
      Scene scene = stripline({{sheet_of({start, start + period, start + period + up, start + up}, 2 * mm), pec}},
                              {0, (start + up / 2.0).imag() * mm}, {0.6 * exact, 1.3 * exact});
      scene.size = {period.real() * mm, period.imag() * mm, 4 * mm};
      scene.faces[0].fill({Boundary::periodic});
      scene.faces[1].fill({Boundary::periodic});
      worst = std::max(worst, std::abs(lowest_mode(device, scene) / exact - 1));
    }
  }
  expect_error("Slanting strips of 1.5 and 3 cells: speed", worst, 0.03);
}

TEST_P(SheetOutlines, ACircularPatchHardlyNoticesWhereItLies) {
  Numbers sizes;
  for (int i = 0; i < 8; ++i) {
    const double radius = (7 + i / 8.0) * mm;
    const Scene scene = stripline({{disc_of({(12 + 0.07 * i) * mm, (12 + 0.13 * i) * mm, 2 * mm}, radius), pec}},
                                  {17 * mm, 12 * mm}, {7e9, 13e9});
    // The fringe of a stripline adds b ln 2 / π to the radius.
    sizes.push_back(lowest_mode(device, scene) * (radius + 4 * mm * std::numbers::ln2 / pi));
  }
  expect_error("Circular patch of 7 to 8 cells: spread of its resonance",
               std::ranges::max(sizes) / std::ranges::min(sizes) - 1, 0.01);
}

TEST_P(SheetOutlines, ATurnedPatchKeepsItsResonance) {
  Numbers found;
  for (const double angle : {0.001, 0.2, pi / 6, pi / 4}) {
    const auto place = [&](double u, double v) {
      return Complex(12.2, 12.37) + Complex(u, v) * std::polar(1.0, angle);
    };
    const Polygon patch = sheet_of({place(-7, -5), place(7, -5), place(7, 5), place(-7, 5)}, 2 * mm);
    found.push_back(lowest_mode(
        device, stripline({{patch, pec}}, {place(5, 0).real() * mm, place(5, 0).imag() * mm}, {6e9, 12e9})));
  }
  expect_error("Turned patch of 14 by 10 cells: spread of its resonance",
               std::ranges::max(found) / std::ranges::min(found) - 1, 0.02);
}

TEST_P(SheetOutlines, AHoleIsTheSameHoweverItIsCut) {
  const Point center{12.2 * mm, 11.9 * mm, 2 * mm};
  const auto mode = [&](const std::vector<Shape>& shapes) {
    return lowest_mode(device, stripline(shapes, {18 * mm, 12 * mm}, {5e9, 11e9}));
  };
  const Cylinder disc = disc_of(center, 8.3 * mm);
  Cylinder ring = disc;
  ring.inner_radius = 4.4 * mm;
  const double expected = mode({{ring, pec}});
  const Cylinder drill{{center[0], center[1], mm}, {center[0], center[1], 3 * mm}, 4.4 * mm};
  EXPECT_NEAR(mode({{disc, pec}, {drill, {}}}) / expected, 1, 1e-5);
  EXPECT_NEAR(mode({{disc, pec}, {disc_of(center, 4.4 * mm), {}}}) / expected, 1, 1e-5);
}

TEST_P(SheetOutlines, AMirroredPatchIsTheWholeOne) {
  Scene scene = stripline({{disc_of({12.3 * mm, 12 * mm, 2 * mm}, 7.4 * mm), pec}}, {17 * mm, 12 * mm}, {7e9, 13e9});
  const double whole = lowest_mode(device, scene);
  scene.symmetry = {Mirror::none, Mirror::pmc, Mirror::pmc};
  EXPECT_NEAR(lowest_mode(device, scene) / whole, 1, 1e-5);
}

/// A port rises from the floor to one end of a sheet, and a wire or a wall goes down from the other. This returns the
/// size of the port's impedance at a low frequency.
double loop_impedance(const Device& device, std::vector<Shape> shapes, Complex feed) {
  Scene scene{.size = {14 * mm, 14 * mm, 4 * mm}, .cell = {mm, mm, mm}, .shapes = std::move(shapes)};
  scene.set_boundary(Boundary::pec);
  const Point foot{feed.real() * mm, feed.imag() * mm, 0};
  scene.ports = {LumpedPort{"feed", foot, {foot[0], foot[1], 2 * mm}}};
  scene.s_parameters = {{0.3e9, 8e9}};
  scene.duration = 1.5e-9;
  return std::abs(run(device, scene).s_parameters->impedance("feed")[0]);
}

TEST_P(SheetOutlines, NoStripBreaksOrPartsFromWhatTouchesIt) {
  std::mt19937 random(1);
  const auto draw = [&](double to) { return to * static_cast<double>(random()) / 4294967296.0; };
  for (int i = 0; i < 45; ++i) {
    const Complex along = std::polar(1.0, draw(2 * pi));
    const Complex from = Complex(6.5 + draw(1), 6.5 + draw(1)) - 4.0 * along;
    const Complex to = from + 8.0 * along;
    const Complex side = along * Complex(0, std::pow(10, draw(2.2) - 2));
    const Complex middle = (from + to) / 2.0;
    // The ends touch the middles of a strip's ends, its corners, or the tips of a rhombus.
    const std::array<std::vector<Complex>, 3> outlines{{{from - side, to - side, to + side, from + side},
                                                        {from, to - side, to, from + side},
                                                        {from, middle - side, to, middle + side}}};
    const Point end{to.real() * mm, to.imag() * mm, 2 * mm};
    const Shape wire{Wire{{end[0], end[1], 0}, end}, pec};
    EXPECT_LT(loop_impedance(device, {{sheet_of(outlines[i % 3], 2 * mm), pec}, wire}, from), 25) << i;
  }
}

TEST_P(SheetOutlines, AWallThatSnapsStaysJoinedAndAGapStaysOpen) {
  for (const double end : {10.2, 10.45, 10.7}) {
    const Shape wall{Box{{end * mm, 4 * mm, 0}, {end * mm, 9 * mm, 2 * mm}}, pec};
    const Shape taper{sheet_of({{3, 7}, {end, 4}, {end, 9}}, 2 * mm), pec};
    EXPECT_LT(loop_impedance(device, {taper, wall}, {3, 7}), 25) << end;
    const Shape slot{sheet_of({{end - 4, 2}, {end - 3.6, 2}, {end - 3.6, 12}, {end - 4, 12}}, 2 * mm), {}};
    EXPECT_GT(loop_impedance(device, {taper, wall, slot}, {3, 7}), 500) << end;
  }
}

/// The tips of a bow tie end on a port, and a wire joins the far side of each half to the floor.
TEST_P(SheetOutlines, ABowTieIsFedAtItsTips) {
  for (int i = 0; i < 24; ++i) {
    const Complex left(6 + 0.137 * (i % 7), 6.6 + 0.041 * i);
    const Complex right = left + (1 + 0.21 * (i % 5));
    const Complex wing = std::polar(5.0, 0.15 + 0.035 * i);
    Scene scene{.size = {14 * mm, 14 * mm, 4 * mm}, .cell = {mm, mm, mm}};
    scene.set_boundary(Boundary::pec);
    const auto lifted = [](Complex point, double z) { return Point{point.real() * mm, point.imag() * mm, z * mm}; };
    for (const auto& [tip, side] : {std::pair(left, -1.0), {right, 1.0}}) {
      const Complex rim = tip + side * wing.real();
      scene.shapes.push_back({sheet_of({tip, tip + side * wing, tip + side * std::conj(wing)}, 2 * mm), pec});
      scene.shapes.push_back({Wire{lifted(rim, 0), lifted(rim, 2)}, pec});
    }
    scene.ports = {LumpedPort{"feed", lifted(left, 2), lifted(right, 2)}};
    scene.s_parameters = {{0.3e9, 8e9}};
    scene.duration = 1.5e-9;
    const Results results = run(device, scene);
    for (const Note& note : results.notes) EXPECT_THAT(note.place, testing::Not(testing::StartsWith("ports"))) << i;
    EXPECT_LT(std::abs(results.s_parameters->impedance("feed")[0]), 25) << i;
  }
}

TEST_P(SheetOutlines, APatchIsTheSameAcrossPeriodicFaces) {
  const auto mode_at = [&](double x, double y) {
    Scene scene =
        stripline({{disc_of({x * mm, (y + 0.3) * mm, 2 * mm}, 7 * mm), pec}}, {(x + 5) * mm, y * mm}, {7e9, 13e9});
    scene.faces[0].fill({Boundary::periodic});
    scene.faces[1].fill({Boundary::periodic});
    return lowest_mode(device, scene);
  };
  const double inside = mode_at(12, 12);
  EXPECT_NEAR(mode_at(2, 21) / inside, 1, 1e-5);
  EXPECT_NEAR(mode_at(7, 17) / inside, 1, 1e-5);
  EXPECT_NEAR(mode_at(17, 7) / inside, 1, 1e-5);
}

TEST_P(SheetOutlines, ATiltedDiscKeepsItsSize) {
  const Point center{10.2 * mm, 10.37 * mm, 6.1 * mm};
  double worst = 0;
  for (const double tilt : {0.05, 0.4}) {
    const Cylinder disc = disc_of(center, 5.3 * mm, {std::sin(tilt), 0, std::cos(tilt)});
    worst = std::max(worst, std::abs(polarisabilities(device, {disc, pec}, 5.3 * mm)[0] * 3 / 16 - 1));
  }
  expect_error("Tilted disc of 5 cells: electric polarisability", worst, 0.1);
}

TEST_P(SheetOutlines, ATiltedMeshCoversItsShadow) {
  const Box plate{{5 * mm, 7 * mm, 2 * mm}, {19 * mm, 17 * mm, 2.01 * mm}};
  Mesh tilted = mesh_of(plate);
  for (Point& vertex : tilted.vertices) vertex[2] += 0.03 * (vertex[0] - 12 * mm);
  const auto mode = [&](const Geometry& geometry) {
    return lowest_mode(device, stripline({{geometry, pec}}, {17 * mm, 12 * mm}, {6e9, 11e9}));
  };
  EXPECT_NEAR(mode(tilted) / mode(plate), 1, 1e-5);
}

WEFT_TEST_ON(SheetOutlines, fast_device_names());

Plan plan_with(const std::vector<Shape>& shapes) {
  Scene scene = small_scene(3);
  scene.shapes = shapes;
  return check(host(), scene);
}

TEST(SheetPlans, OnlyACurvedOutlineOfMetalShortensTheStep) {
  const double plain = plan_with({}).time_step;
  const Polygon triangle = sheet_of({{3, 3}, {12, 4}, {5, 11}}, 5 * mm);
  const Box ground{{0, 0, 5 * mm}, {40 * mm, 40 * mm, 5 * mm}};
  const auto rod_from = [](double z) { return Cylinder{{9 * mm, 9 * mm, z}, {9 * mm, 9 * mm, 9 * mm}, 3 * mm}; };
  EXPECT_NEAR(plan_with({{triangle, pec}}).time_step / plain, 0.71, 1e-9);
  EXPECT_NEAR(plan_with({{ground, pec}, {rod_from(2 * mm), {}}}).time_step / plain, 0.71, 1e-9);
  EXPECT_EQ(plan_with({{ground, pec}, {rod_from(5 * mm), {.permittivity = 9}}}).time_step, plain);
  EXPECT_EQ(plan_with({{.geometry = triangle, .material = pec, .smooth = false}}).time_step, plain);
  EXPECT_EQ(plan_with({{triangle, {.surface_resistance = 50}}}).time_step, plain);
}

TEST(SheetPlans, ASheetThatTheGridLosesIsNoted) {
  const auto notes_on = [](const Shape& shape) {
    std::string all;
    for (const Note& note : plan_with({shape}).notes) all += note.place + ": " + note.text;
    return all;
  };
  Polygon line = sheet_of({{3, 3}, {6, 7}, {9, 11}}, 5 * mm);
  line.to = 12 * mm;
  EXPECT_THAT(notes_on({line, pec}),
              testing::HasSubstr("shapes[0]: the shape slants or curves and has almost no thick"));
  line.vertices = {{3 * mm, 3 * mm}, {9 * mm, 9 * mm}, {9 * mm, 3 * mm}, {3 * mm, 9 * mm}};
  EXPECT_EQ(notes_on({line, pec}), "");
  const Cylinder disc = disc_of({10 * mm, 10 * mm, 6 * mm}, 5 * mm, {0.05, 0, 1});
  EXPECT_EQ(notes_on({disc, pec}), "");
  EXPECT_THAT(notes_on({.geometry = disc, .material = pec, .smooth = false}), testing::HasSubstr("tilts out of"));
}

}  // namespace
}  // namespace weft::fdtd
