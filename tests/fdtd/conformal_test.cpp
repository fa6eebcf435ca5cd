// Curved and slanting conductors, against exact answers, and their stability for any cut.
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

const Material copper{.conductivity = 5.8e7};

/// A hollow in a conductor, which rings between two points inside it.
Scene hollow(std::size_t dimensions, const Geometry& geometry, const Point& center, Component component, Band band) {
  const double z = dimensions == 3 ? mm : 0;
  Scene scene{
      .size = {110 * mm, 110 * mm, 110 * z},
      .cell = {2.5 * mm, 2.5 * mm, 2.5 * mm},
      .polarization = component == ez ? Polarization::tmz : Polarization::tez,
      .background = pec,
      .shapes = {{geometry, {}}},
      .sources = {Current{.component = component,
                          .region = at({center[0] + 17 * mm, center[1] + 7 * mm, center[2] + 11 * z})}},
      .monitors = {Resonances{"modes", component, {center[0] - 21 * mm, center[1] - 4 * mm, center[2] - 14 * z}, band}},
      .duration = dimensions == 3 ? 7e-9 : 30e-9};
  scene.set_boundary(Boundary::pec);
  return scene;
}

double mode_error(const Device& device, const Scene& scene, const Numbers& exact) {
  return worst_ratio_error(nearest(run(device, scene).table("modes"), exact), exact);
}

const Numbers tmz_circle{2.294851e9, 3.656478e9, 4.900765e9};
const Numbers tez_circle{1.756985e9, 2.914564e9, 3.656478e9};

using Conformal = test::OnDevice;

TEST_P(Conformal, HollowCircle) {
  for (const Component component : {ez, hz}) {
    double worst = 0;
    for (const Point& center : {Point{55 * mm, 55 * mm}, {56.25 * mm, 56.25 * mm}, {54.1 * mm, 55.6 * mm}}) {
      const Scene scene = hollow(2, Sphere{center, 50 * mm}, center, component, {1e9, 5.5e9});
      worst = std::max(worst, mode_error(device, scene, component == ez ? tmz_circle : tez_circle));
    }
    expect_error(component == ez ? "Hollow circle, TMz: frequencies" : "Hollow circle, TEz: frequencies", worst, 0.005);
  }
}

TEST_P(Conformal, HollowCircleInCopperOnAGradedGrid) {
  const Point center{54.1 * mm, 55.6 * mm};
  for (const Component component : {ez, hz}) {
    Scene scene = hollow(2, Sphere{center, 50 * mm}, center, component, {1e9, 5.5e9});
    scene.background = {};
    scene.shapes.insert(scene.shapes.begin(), {everywhere, copper});
    scene.refine = {{square({20 * mm, 20 * mm}, 3 * mm), {mm, mm}}};
    EXPECT_LT(mode_error(device, scene, component == ez ? tmz_circle : tez_circle), 0.005);
  }
}

TEST_P(Conformal, HollowSphere) {
  const Point center{55.4 * mm, 55 * mm, 54.1 * mm};
  const Scene scene = hollow(3, Sphere{center, 50 * mm}, center, ez, {2e9, 4.5e9});
  expect_error("Hollow sphere: frequencies", mode_error(device, scene, {2.618235e9, 3.693249e9, 4.287921e9}), 0.005);
}

TEST_P(Conformal, TurnedRectangle) {
  const Point center{55 * mm, 55 * mm};
  double worst = 0;
  for (const double angle : {0.02, 0.4, pi / 4}) {
    Polygon outline;
    for (const auto& [u, v] : {std::pair(-1, -1), {1, -1}, {1, 1}, {-1, 1}}) {
      const std::complex<double> corner = std::complex(u * 40.3 * mm, v * 30.9 * mm) * std::polar(1.0, angle);
      outline.vertices.push_back({center[0] + corner.real(), center[1] + corner.imag()});
    }
    const auto mode = [](double m, double n) { return speed_of_light / 2 * std::hypot(m / 0.0806, n / 0.0618); };
    worst = std::max(
        {worst, mode_error(device, hollow(2, outline, center, ez, {1e9, 5e9}), {mode(1, 1), mode(2, 1)}),
         mode_error(device, hollow(2, outline, center, hz, {1e9, 5e9}), {mode(1, 0), mode(0, 1), mode(1, 1)})});
  }
  expect_error("Turned rectangle: frequencies", worst, 0.005);
}

/// Its lid lies between two planes of the grid, and its floor on one.
TEST_P(Conformal, Pillbox) {
  const Point center{55 * mm, 55 * mm, 25 * mm};
  Scene scene =
      hollow(3, Cylinder{{55 * mm, 55 * mm, 5 * mm}, {55 * mm, 55 * mm, 46.1 * mm}, 50 * mm}, center, ez, {2e9, 4.6e9});
  scene.size[2] = 50 * mm;
  const Numbers exact{tmz_circle[0], std::hypot(tmz_circle[0], speed_of_light / (2 * 41.1 * mm))};
  expect_error("Pillbox: frequencies", mode_error(device, scene, exact), 0.005);
}

TEST_P(Conformal, SolidSphere) {
  const double radius = 10 * mm;
  const Point center{17.3 * mm, 17 * mm, 16.6 * mm};
  Numbers frequencies;
  for (const double ka : {0.8, 1.0, 2.0, 2.5}) frequencies.push_back(ka * speed_of_light / (2 * pi * radius));
  Scene scene{.size = {34 * mm, 34 * mm, 34 * mm},
              .cell = {mm, mm, mm},
              .shapes = {{Sphere{center, radius}, pec}},
              .sources = {PlaneWave{.axis = Axis::x, .component = ez}},
              .monitors = {Scattering{"total", cube({17 * mm, 17 * mm, 17 * mm}, 12 * mm), frequencies},
                           FarField{"back", cube({17 * mm, 17 * mm, 17 * mm}, 12 * mm), frequencies, {180}}},
              .decay = 1e-3};
  scene.set_boundary(Boundary::pml, 6);
  const Results results = run(device, scene);
  const auto exact = [&](Numbers efficiencies) {
    for (double& each : efficiencies) each *= pi * radius * radius;
    return efficiencies;
  };
  expect_error("Conducting sphere: scattering",
               worst_ratio_error(results.table("total")["scattering_m2"], exact({1.2385, 2.0359, 2.2099, 2.1697})),
               0.03);
  expect_error("Conducting sphere: backscatter",
               worst_ratio_error(results.table("back")["cross_section_m2"], exact({2.5960, 3.6376, 1.0081, 1.7200})),
               0.06);
}

TEST_P(Conformal, AShellOfAnyThicknessIsTight) {
  for (const double thickness : {0.001, 0.6, 1.1, 1.6}) {
    const Point center{10.2 * mm, 10.4 * mm, 9.9 * mm};
    Scene scene{.size = {20 * mm, 20 * mm, 20 * mm},
                .cell = {mm, mm, mm},
                .shapes = {{Sphere{center, (5 + thickness) * mm}, pec}, {Sphere{center, 5 * mm}, {}}},
                .sources = {Current{.component = ez, .region = at(center)}},
                .monitors = {Probe{"inside", {ez}, {12 * mm, 11 * mm, 10 * mm}},
                             Probe{"outside", {ez}, {19 * mm, 11 * mm, 10 * mm}}},
                .duration = 0.4e-9};
    scene.set_boundary(Boundary::periodic);
    const Results results = run(device, scene);
    EXPECT_GT(peak(results.table("inside")["Ez"]), 0);
    EXPECT_EQ(peak(results.table("outside")["Ez"]), 0) << thickness;
  }
}

/// A post joins two plates that snap away from its ends, so a slow pulse finds no voltage between them.
TEST_P(Conformal, APostStaysJoinedToSheetsThatSnap) {
  const auto voltage = [&](double top) {
    Scene scene{.size = {12 * mm, 12 * mm, 8 * mm},
                .cell = {mm, mm, mm},
                .shapes = {{Box{{2 * mm, 2 * mm, 2.3 * mm}, {10 * mm, 10 * mm, 2.3 * mm}}, pec},
                           {Box{{2 * mm, 2 * mm, 5.6 * mm}, {10 * mm, 10 * mm, 5.6 * mm}}, pec},
                           {Cylinder{{7 * mm, 7 * mm, 2.3 * mm}, {7 * mm, 7 * mm, top}, 1.4 * mm}, pec}},
                .sources = {Current{.component = ez,
                                    .region = {{3 * mm, 3 * mm, 2 * mm}, {3 * mm, 3 * mm, 6 * mm}},
                                    .waveform = Waveform::gaussian(0.2e-9)}},
                .monitors = {Probe{"gap", {ez}, {3 * mm, 9 * mm, 4.5 * mm}}},
                .duration = 2.6e-9};
    scene.set_boundary(Boundary::pmc);
    return std::abs(run(device, scene).table("gap")["Ez"].back());
  };
  EXPECT_LT(voltage(5.6 * mm), 1e-4 * voltage(4.8 * mm));
}

/// Shapes of every kind, at random and through the walls, in a closed box that loses nothing.
Scene random_conductors(unsigned seed) {
  std::mt19937 random(seed);
  const auto draw = [&](double from, double to) {
    return from + (to - from) * static_cast<double>(random()) / 4294967296.0;
  };
  const double z = seed % 4 < 2 ? 1 : 0;
  const auto point = [&] { return Point{draw(0, 10) * mm, draw(0, 8) * mm, draw(0, 7) * mm * z}; };
  Scene scene{.size = {10 * mm, 8 * mm, 7 * mm * z}, .cell = {mm, draw(0.7, 1.4) * mm, mm}};
  scene.polarization = seed % 4 == 2 ? Polarization::tmz : Polarization::tez;
  for (auto& pair : scene.faces)
    pair.fill({std::array{Boundary::pec, Boundary::pmc, Boundary::periodic}[random() % 3]});
  if (seed % 3 == 0) scene.refine = {{at(point()), {0.6 * mm, 0.6 * mm, 0.7 * mm}}};
  const std::array materials{pec, copper, Material{}, pec, Material{.permittivity = 9}};
  for (std::size_t i = 0; i < 5; ++i) {
    const Point corner = point();
    Polygon triangle{
        {{corner[0], corner[1]}, {draw(0, 10) * mm, draw(0, 8) * mm}, {draw(0, 10) * mm, draw(0, 8) * mm}}};
    if (z != 0) std::tie(triangle.from, triangle.to) = std::pair(corner[2], corner[2] + draw(1.6, 3) * mm);
    const std::array<Geometry, 3> kinds{
        Sphere{corner, draw(1.2, 2.2) * mm},
        Cylinder{corner, z != 0 ? point() : corner, draw(1.3, 1.6) * mm, draw(0, 1.2) * mm}, triangle};
    scene.shapes.push_back({kinds[random() % 3], materials[i]});
  }
  for (int i = 0; i < 2 && z != 0; ++i) {
    const Point from = point();
    scene.shapes.push_back({Wire{from,
                                 i == 0 ? Point{from[0] < 5 * mm ? 8 * mm : 2 * mm, 4 * mm, 3.3 * mm}
                                        : Point{from[0], from[1], from[2] < 3.5 * mm ? 5.3 * mm : 1.8 * mm},
                                 draw(0.001, seed % 3 == 0 ? 0.14 : 0.34) * mm},
                            i == 0 ? pec : copper});
  }
  for (std::size_t i = 0; i < 3 && z != 0; ++i) {
    Polygon sheet{.axis = static_cast<Axis>(random() % 3)};
    for (int corner = 0; corner < 3; ++corner) sheet.vertices.push_back({draw(-1, 2) * mm, draw(-1, 2) * mm});
    sheet.vertices[1][0] += draw(4, 9) * mm;
    sheet.vertices[2][1] += draw(4, 7) * mm;
    sheet.from = sheet.to = draw(0, 7) * mm;
    scene.shapes.push_back({sheet, i == 2 ? Material{.surface_resistance = 0.01} : pec});
  }
  for (const Component component : scene.components())
    scene.sources.emplace_back(Current{.component = component,
                                       .region = {{}, {6.3 * mm, 5.2 * mm, 4.4 * mm * z}},
                                       .amplitude = is_electric(component) ? 1 : 377.,
                                       .waveform = Waveform::ricker(60e9)});
  scene.duration = 1e-9;
  return scene;
}

double greatest_field(Simulation& simulation, const Scene& scene) {
  std::vector<Component> electric = scene.components();
  std::erase_if(electric, [](Component component) { return !is_electric(component); });
  return peak(simulation.fields(electric).values);
}

TEST_P(Conformal, RandomConductorsStayBounded) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Scene scene = random_conductors(seed);
    Simulation simulation(device, scene);
    double early = 0;
    for (int i = 0; i < 20; ++i) {
      simulation.take_steps(50);
      early = std::max(early, greatest_field(simulation, scene));
    }
    simulation.take_steps(99'000);
    EXPECT_GT(early, 0);
    EXPECT_LT(greatest_field(simulation, scene), 3 * early);
  }
}

/// A cut that is unstable shows within a few hundred steps, so many more scenes can be tried for that long.
TEST_P(Conformal, NoCutIsUnstable) {
  for (unsigned seed = 8; seed < 128; ++seed) {
    Scene scene = random_conductors(seed);
    if (seed % 2 == 0) {
      const Plan plan = check(host(), scene);
      scene.courant = plan.time_step * speed_of_light /
                      std::min({plan.cell[0], plan.cell[1], plan.cell[2] == 0 ? 1 : plan.cell[2]}) * 0.849 /
                      (0.71 * 0.98);
    }
    EXPECT_NO_THROW(Simulation(device, scene).take_steps(600)) << seed;
  }
}

WEFT_TEST_ON(Conformal, fast_device_names());

TEST(ConformalSteps, TheTimeStepIsShorterOnlyWhereAConductorIsCurved) {
  const auto step_with = [](const std::vector<Shape>& shapes, Smoothing smoothing = Smoothing::subpixel) {
    Scene scene = small_scene(3);
    scene.shapes = shapes;
    scene.smoothing = smoothing;
    return check(host(), scene).time_step;
  };
  const Sphere ball{{10 * mm, 10 * mm, 10 * mm}, 4 * mm};
  const double plain = step_with({});
  EXPECT_NEAR(step_with({{ball, pec}}) / plain, 0.71, 1e-9);
  EXPECT_EQ(step_with({{ball, pec}}, Smoothing::none), plain);
  EXPECT_EQ(step_with({{.geometry = ball, .material = pec, .smooth = false}}), plain);
  EXPECT_EQ(step_with({{between_x(0, 6 * mm), pec}, {ball, {.permittivity = 4}}}), plain);
  EXPECT_EQ(step_with({{mesh_of(cube(ball.center, 3.3 * mm)), pec}}), plain);
}

TEST(ConformalSteps, ACourantNumberNearTheLimitKeepsTheStaircaseAndSaysSo) {
  Scene scene = small_scene();
  scene.shapes = {{Sphere{{10 * mm, 10 * mm}, 4.3 * mm}, pec}};
  scene.courant = 0.7;
  const Results results = run(host(), scene);
  ASSERT_EQ(results.notes.size(), 1);
  EXPECT_THAT(results.notes[0].text, testing::HasSubstr("conductors are staircases"));
  scene.shapes[0].smooth = false;
  expect_same(run(host(), scene), results);
}

}  // namespace
}  // namespace weft::fdtd
