// Far fields over grounds and in corners, against the closed forms of dipoles and their images.
#include <complex>

#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using Phasor = std::complex<double>;

constexpr double pattern_frequency = 12e9;
constexpr double pattern_wavenumber = 2 * pi * pattern_frequency / speed_of_light;

std::vector<Phasor> complex_column(const Table& table, const std::string& name) {
  std::vector<Phasor> values;
  for (size_t i = 0; i < table.rows(); ++i) values.emplace_back(table[name + "_re"][i], table[name + "_im"][i]);
  return values;
}

/// Returns the largest difference in E, as a share of the largest E.
double field_error(const Table& found, const std::array<std::vector<Phasor>, 2>& exact) {
  const auto error_in = [&](const char* name, const std::vector<Phasor>& expected) {
    std::vector<Phasor> errors = complex_column(found, name);
    for (size_t i = 0; i < errors.size(); ++i) errors[i] -= expected.at(i);
    return peak(errors);
  };
  return std::max(error_in("e_theta", exact[0]), error_in("e_phi", exact[1])) /
         std::max(peak(exact[0]), peak(exact[1]));
}

double field_error(const Table& found, const Table& expected) {
  return field_error(found, {complex_column(expected, "e_theta"), complex_column(expected, "e_phi")});
}

struct Wall {
  size_t axis;
  size_t side;
  Boundary type;
};

/// An electric dipole in a domain of 16 cells of 1 mm on each axis, with a box that ends on the walls.
Scene dipole_scene(size_t dimensions, Component component, const std::vector<Wall>& walls) {
  const double z = dimensions == 3 ? mm : 0;
  Box box{{2 * mm, 2 * mm, 2 * z}, {14 * mm, 14 * mm, 14 * z}};
  Scene scene{.size = {16 * mm, 16 * mm, 16 * z},
              .cell = {mm, mm, mm},
              .polarization = component == ez ? Polarization::tmz : Polarization::tez,
              .sources = {Current{"dipole", component, at({7 * mm, 8.5 * mm, 9 * z}), 1, Waveform::pulse({4e9, 20e9})}},
              .decay = 1e-3};
  scene.set_boundary(Boundary::pml, 6);
  for (const auto& [axis, side, type] : walls) {
    scene.faces[axis][side].type = type;
    (side == 0 ? box.min : box.max)[axis] = side == 0 ? 0 : scene.size[axis];
  }
  scene.monitors = {FarField{"far", box, {pattern_frequency}, range(0, 345, 24), range(0, 180, 13)}};
  return scene;
}

FarField& far_field_of(Scene& scene) { return std::get<FarField>(scene.monitors[0]); }

/// Sums the fields of a scene's dipole and of its images, in the directions of a table.
std::array<std::vector<Phasor>, 2> dipole_and_images(const Scene& scene, const std::vector<Wall>& walls,
                                                     const Table& at) {
  const auto& dipole = std::get<Current>(scene.sources[0]);
  const Box& box = std::get<FarField>(scene.monitors[0]).surface;
  const auto along = static_cast<size_t>(dipole.component);
  std::vector<std::pair<Point, double>> dipoles{{dipole.region.min, 1}};
  for (const auto& [axis, side, type] : walls) {
    for (auto [place, sign] : std::vector(dipoles)) {
      place[axis] = (side == 0 ? 0 : 2 * scene.size[axis]) - place[axis];
      dipoles.emplace_back(place, (axis == along) == (type == Boundary::pec) ? sign : -sign);
    }
  }
  const double k = pattern_wavenumber;
  const Phasor unit = vacuum_impedance * (scene.dimensions() == 3 ? Phasor(0, k / (4 * pi))
                                                                  : -std::polar(std::sqrt(k / (8 * pi)), -pi / 4));
  std::array<std::vector<Phasor>, 2> fields;
  for (size_t row = 0; row < at.rows(); ++row) {
    const double theta = scene.dimensions() == 3 ? at["theta_deg"][row] * pi / 180 : pi / 2;
    const double phi = at["phi_deg"][row] * pi / 180;
    const Point out{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
    Phasor sum;
    for (const auto& [place, sign] : dipoles) {
      double path = 0;
      for (size_t a = 0; a < 3; ++a) path += out[a] * (place[a] - (box.min[a] + box.max[a]) / 2);
      sum += sign * unit * std::polar(1.0, -k * path);
    }
    for (const Wall& wall : walls) sum *= (wall.side == 0 ? out[wall.axis] : -out[wall.axis]) < -1e-9 ? 0 : 1;
    fields[0].push_back(
        sum * Point{std::cos(theta) * std::cos(phi), std::cos(theta) * std::sin(phi), -std::sin(theta)}[along]);
    fields[1].push_back(sum * Point{-std::sin(phi), std::cos(phi), 0}[along]);
  }
  return fields;
}

using GroundPlanes = test::OnDevice;

/// A horizontal dipole a quarter of a wavelength over a ground has D = 4 sin²(π/2 cos θ) / (2/3 + 1/π²) across it.
TEST_P(GroundPlanes, ADipoleOverGroundRadiatesIntoHalfOfSpace) {
  Scene scene{.size = {0.45, 0.45, 0.3},
              .cell = {0.015, 0.015, 0.015},
              .sources = {Current{"", ex, at({0.225, 0.225, 0.075}), 1, Waveform::pulse({7e8, 1.3e9})}},
              .monitors = {FarField{"pattern", {{0.06, 0.06, 0}, {0.39, 0.39, 0.24}}, {1e9}, {90}, range(0, 90, 7)}},
              .decay = 1e-3};
  scene.faces[2][0].type = Boundary::pec;
  const Results results = run(device, scene);
  EXPECT_THAT(results.notes, testing::IsEmpty());
  const Table& pattern = results.table("pattern");
  expect_error("Dipole over a ground: directivity",
               worst_difference(pattern["directivity"], Numbers{5.205, 5.191, 4.980, 4.182, 2.605, 0.815, 0}), 0.15);
  EXPECT_NEAR(pattern["directivity_dbi"][0], 7.164, 0.1);
}

TEST_P(GroundPlanes, WallsAndCornersAddTheirImages) {
  using enum Boundary;
  const std::vector<std::tuple<size_t, Component, std::vector<Wall>>> cases{
      {2, ez, {{1, 0, pec}}},
      {2, ez, {{0, 1, pmc}, {1, 1, pec}}},
      {2, ex, {{0, 0, pec}, {1, 1, pmc}}},
      {2, ey, {{0, 1, pec}}},
      {3, ey, {{0, 1, pmc}}},
      {3, ez, {{1, 0, pmc}, {2, 1, pec}}},
      {3, ex, {{0, 0, pec}, {1, 1, pec}, {2, 0, pmc}}}};
  double worst = 0;
  for (const auto& [dimensions, component, walls] : cases) {
    Scene scene = dipole_scene(dimensions, component, walls);
    const Table found = run(device, scene).table("far");
    worst = std::max(worst, field_error(found, dipole_and_images(scene, walls, found)));
    if (dimensions == 3) continue;
    // A box that floats clear of the walls serves as well, and so does a graded grid.
    far_field_of(scene).surface = square({8 * mm, 8 * mm}, 5 * mm);
    scene.refine = {{square({6 * mm, 9 * mm}, 1.5 * mm), {0.5 * mm, 0.5 * mm}}};
    const Table floating = run(device, scene).table("far");
    worst = std::max(worst, field_error(floating, dipole_and_images(scene, walls, floating)));
    EXPECT_LT(worst_difference(floating["directivity"], found["directivity"]), 0.02 * peak(found["directivity"]));
  }
  expect_error("Dipoles beside one to three walls: far field", worst, 0.03);
}

/// The same space as with walls, but 3 mm further from the low faces, and with conductors in the walls' place.
TEST_P(GroundPlanes, AConductorThatFillsThePlaneActsAsAWall) {
  for (const size_t dimensions : {2U, 3U}) {
    const Component component = dimensions == 3 ? ez : ex;
    const Scene walled = dipole_scene(dimensions, component, {{0, 0, Boundary::pec}, {1, 1, Boundary::pec}});
    Scene scene = walled;
    scene.set_boundary(Boundary::pml, 6);
    scene.size[0] = scene.size[1] = 19 * mm;
    Box& source = std::get<Current>(scene.sources[0]).region;
    for (Box* box : {&source, &far_field_of(scene).surface}) {
      box->min[0] += 3 * mm;
      box->max[0] += 3 * mm;
    }
    scene.shapes = {{{Box{{0, -infinity, -infinity}, {3 * mm, 16 * mm, infinity}}}, {.conductivity = 5.8e7}},
                    {{Box{{3 * mm, 16 * mm, -infinity}, {infinity, 16 * mm, infinity}}}, pec}};
    const Results results = run(device, scene);
    EXPECT_THAT(results.notes, testing::ElementsAre(testing::Field(&Note::text, testing::HasSubstr("almost no loss"))));
    const Table expected = run(device, walled).table("far");
    EXPECT_LT(field_error(results.table("far"), expected), 2e-3);
    EXPECT_LT(worst_difference(results.table("far")["directivity"], expected["directivity"]), 0.02);
  }
}

Scene lit_scene(Component component, Axis direction, bool backward) {
  Scene scene{.size = {40 * mm, 40 * mm},
              .cell = {mm, mm},
              .polarization = component == ez ? Polarization::tmz : Polarization::tez,
              .sources = {PlaneWave{"wave", direction, backward, component}},
              .decay = 1e-4};
  scene.monitors = {FarField{"far", square({20 * mm, 20 * mm}, 12 * mm), {pattern_frequency}, range(0, 180, 13)}};
  return scene;
}

/// A half cylinder on a ground scatters as a whole one does under the wave and its reflection.
TEST_P(GroundPlanes, ABumpScattersAsItsWholeDoesInFreeSpace) {
  const std::vector<Shape> rod{{Sphere{{20 * mm, 20 * mm}, 5.2 * mm}, {.permittivity = 3}}};
  const auto on_ground = [&](Scene scene, Boundary type) {
    scene.size[1] = 20 * mm;
    scene.faces[1][0].type = type;
    scene.shapes = {{Sphere{{20 * mm, 0}, 5.2 * mm}, rod[0].material}};
    far_field_of(scene).surface = {{8 * mm, 0}, {32 * mm, 12 * mm}};
    return scene;
  };
  for (const auto& [component, type] : {std::pair(ez, Boundary::pmc), {hz, Boundary::pec}}) {
    Scene whole = lit_scene(component, Axis::x, false);
    whole.shapes = rod;
    const Numbers expected = run(device, whole).table("far")["cross_section_m"];
    EXPECT_LT(worst_difference(run(device, on_ground(whole, type)).table("far")["cross_section_m"], expected),
              1e-3 * peak(expected));
  }
  for (const auto& [type, reflection] : {std::pair(Boundary::pec, -1.0), {Boundary::pmc, 1.0}}) {
    Scene whole = lit_scene(ez, Axis::y, true);
    whole.shapes = rod;
    far_field_of(whole).phi = range(-180, 180, 25);
    const std::vector<Phasor> alone = complex_column(run(device, whole).table("far"), "e_theta");
    Numbers expected;
    for (size_t i = 0; i <= 12; ++i) expected.push_back(2 * pi * std::norm(alone[12 + i] + reflection * alone[12 - i]));
    Scene scene = on_ground(lit_scene(ez, Axis::y, true), type);
    const auto error = [&] {
      return worst_difference(run(device, scene).table("far")["cross_section_m"], expected) / peak(expected);
    };
    EXPECT_LT(error(), 5e-3);
    std::get<PlaneWave>(scene.sources[0]).region = Box{{-infinity, -infinity}, {infinity, 17 * mm}};
    EXPECT_LT(error(), 5e-3);
    if (type == Boundary::pmc) continue;
    scene.faces[1][0].type = Boundary::pml;
    scene.size[1] = 24 * mm;
    scene.shapes = {{Sphere{{20 * mm, 4 * mm}, 5.2 * mm}, rod[0].material}, {Box{{0, 0}, {40 * mm, 4 * mm}}, pec}};
    std::get<PlaneWave>(scene.sources[0]).region.reset();
    far_field_of(scene).surface = {{8 * mm, 4 * mm}, {32 * mm, 16 * mm}};
    EXPECT_LT(error(), 5e-3);
  }
}

/// A slit far narrower than a wavelength radiates as a magnetic line current on the screen, evenly into half a plane.
TEST_P(GroundPlanes, ASlitInAScreenRadiatesToItsFarSide) {
  Scene scene = lit_scene(hz, Axis::y, false);
  std::get<PlaneWave>(scene.sources[0]).region = Box{{-infinity, 4 * mm}, {infinity, infinity}};
  scene.shapes = {{Box{{0, 10 * mm}, {19 * mm, 10 * mm}}, pec}, {Box{{21 * mm, 10 * mm}, {40 * mm, 10 * mm}}, pec}};
  scene.monitors = {
      FarField{"far", {{8 * mm, 10 * mm}, {32 * mm, 30 * mm}}, {pattern_frequency}, {10, 50, 90, 170, 200}}};
  EXPECT_LT(worst_difference(run(device, scene).table("far")["directivity"], Numbers{2, 2, 2, 2, 0}), 0.04);
}

WEFT_TEST_ON(GroundPlanes, fast_device_names());

using Gain = test::OnDevice;

/// A dipole of 15 mm along z, fed through a resistor. Its mirrors leave an eighth of the work.
Scene lossy_dipole(double resistance) {
  const auto on_axis = [](double z) { return Point{7 * mm, 7 * mm, z * mm}; };
  Scene scene{
      .size = {14 * mm, 14 * mm, 27 * mm},
      .cell = {mm, mm, mm},
      .shapes = {{Wire{on_axis(6), on_axis(12)}, pec}, {Wire{on_axis(15), on_axis(21)}, pec}},
      .monitors = {FarField{"far", {{2 * mm, 2 * mm, 2 * mm}, {12 * mm, 12 * mm, 25 * mm}}, {8e9, 9.5e9, 11e9}, {0}}},
      .decay = 1e-4,
      .ports = {LumpedPort{"feed", on_axis(13), on_axis(14), 20}},
      .elements = {{on_axis(12), on_axis(13), resistance / 2}, {on_axis(14), on_axis(15), resistance / 2}},
      .s_parameters = SParameters{{8e9, 9.5e9, 11e9}},
      .symmetry = {Mirror::pmc, Mirror::pmc, Mirror::pec}};
  scene.set_boundary(Boundary::pml, 8);
  return scene;
}

/// The resistors' loss is worked out from the fields across them, which the far field's columns do not use.
TEST_P(Gain, ALossyMismatchedDipoleLosesWhatItsResistorsAndItsReflectionTake) {
  constexpr double resistance = 60;
  Scene scene = lossy_dipole(resistance);
  const Numbers& frequencies = scene.s_parameters->frequencies;
  scene.monitors.emplace_back(FrequencyFields{"across", {ez}, {at({7 * mm, 7 * mm, 12.5 * mm})}, frequencies});
  const Results results = run(device, scene);
  const Table& far = results.table("far");
  double worst = 0;
  for (size_t f = 0; f < frequencies.size(); ++f) {
    const double accepted = 1 - std::norm(results.s_parameters->s("feed", "feed")[f]);
    const double heat = 2 * std::norm(results.phasors("across").field(f)[0]) * mm * mm / resistance;
    const double efficiency = 1 - heat / accepted;
    EXPECT_LT(accepted, 0.9);
    EXPECT_THAT(efficiency, testing::AllOf(testing::Gt(0.3), testing::Lt(0.8)));
    const double directivity = far["directivity"][f];
    EXPECT_NEAR(directivity, 1.64, 0.08);
    worst = std::max(
        worst,
        worst_ratio_error(
            {far["radiation_efficiency"][f], far["total_efficiency"][f], far["gain"][f], far["realized_gain"][f]},
            {efficiency, efficiency * accepted, efficiency * directivity, efficiency * accepted * directivity}));
    EXPECT_NEAR(far["realized_gain_dbi"][f], 10 * std::log10(far["realized_gain"][f]), 1e-9);
    EXPECT_NEAR(far["gain_rhcp_dbi"][f], far["gain_dbi"][f] - 3.0103, 1e-3);
  }
  expect_error("Lossy, mismatched dipole: gains and efficiencies", worst, 0.01);

  // A generator behind the same resistance feeds the antenna alike, and a plain current has no gain.
  scene.ports.clear();
  scene.s_parameters.reset();
  scene.sources = {VoltageSource{"feed", Axis::z, {7 * mm, 7 * mm, 13.5 * mm}, 20}};
  EXPECT_LT(worst_ratio_error(run(device, scene).table("far")["realized_gain"], far["realized_gain"]), 2e-3);
  EXPECT_FAILS(run(device, dipole_scene(2, ez, {})).table("far")["gain"], "no column");
}

WEFT_TEST_ON(Gain, fast_device_names());

TEST(FarFields, WhatHasNoneIsRefused) {
  EXPECT_FAILS(check(host(), dipole_scene(2, ez, {{1, 0, Boundary::pec}, {1, 1, Boundary::pmc}})), "'far'",
               "both sides on y");
  EXPECT_FAILS(check(host(), dipole_scene(3, ez, {{2, 0, Boundary::periodic}, {2, 1, Boundary::periodic}})),
               "periodic on z");
  Scene scene = dipole_scene(2, ez, {{0, 0, Boundary::pec}});
  scene.shapes = {{between_x(14 * mm, 15 * mm), pec}};
  EXPECT_FAILS(check(host(), scene), "both sides on x");

  scene = dipole_scene(2, ez, {});
  scene.shapes = {{Box{{mm, mm}, {16 * mm, 2 * mm}}, pec}};
  EXPECT_FAILS(check(host(), scene), "shapes[0]", "fills that plane and runs into the PML");
  scene.shapes = {{Box{{0, 0}, {16 * mm, 2 * mm}}, {.permittivity = 9, .conductivity = 0.01}}};
  EXPECT_FAILS(check(host(), scene), "must lie in the background");
  scene.shapes[0].material.conductivity = 1000;
  EXPECT_THAT(check(host(), scene).notes.at(0).text, testing::HasSubstr("takes its ground for a perfect conductor"));

  scene = lit_scene(ez, Axis::y, false);
  scene.faces[1][0].type = Boundary::pec;
  EXPECT_FAILS(check(host(), scene), "comes out of the ground at y = 0");
  scene = lit_scene(ez, Axis::x, false);
  scene.faces[1][0].type = Boundary::pec;
  std::get<PlaneWave>(scene.sources[0]).region = square({20 * mm, 20 * mm}, 16 * mm);
  EXPECT_FAILS(check(host(), scene), "runs along the ground at y = 0");
}

/// A current along y that lags one along x by a quarter of a period turns clockwise for someone who looks up z.
TEST(FarFields, CrossedDipolesAreRightHandedOnOneSideAndLeftHandedOnTheOther) {
  Scene scene = dipole_scene(3, ex, {});
  const Box middle = at({8 * mm, 8 * mm, 8 * mm});
  scene.sources = {Current{"first", ex, middle, 1, Waveform::sine(pattern_frequency)},
                   Current{"later", ey, middle, 1, Waveform::sine(pattern_frequency, 3, -pi / 2)}};
  scene.decay.reset();
  scene.duration = 10 / pattern_frequency;
  far_field_of(scene).phi = {30};
  far_field_of(scene).theta = {0, 60, 90, 180};
  const Table table = run(host(), scene).table("far");
  const double on_axis = 10 * std::log10(1.5);
  EXPECT_NEAR(table["directivity_rhcp_dbi"][0], on_axis, 0.1);
  EXPECT_LT(table["directivity_lhcp_dbi"][0], -40);
  EXPECT_NEAR(table["directivity_lhcp_dbi"][3], on_axis, 0.1);
  EXPECT_LT(table["directivity_rhcp_dbi"][3], -40);
  EXPECT_NEAR(std::abs(complex_column(table, "e_rhcp")[1] / complex_column(table, "e_lhcp")[1]), 3, 0.05);
  // The axial ratio is 1 / cos θ, and in the dipoles' plane the wave is polarised along φ.
  EXPECT_NEAR(table["axial_ratio_db"][0], 0, 0.05);
  EXPECT_NEAR(table["axial_ratio"][1], 2, 0.03);
  EXPECT_GT(table["axial_ratio_db"][2], 60);
  EXPECT_NEAR(table["directivity_phi_dbi"][2], table["directivity_dbi"][2], 1e-3);
  EXPECT_NEAR(table["directivity_theta_dbi"][1], table["directivity_phi_dbi"][1] - 6.02, 0.15);
}

TEST(FarFields, ReleasedColumnsComeFirstAndAllValuesAreFinite) {
  const Table table = run(host(), dipole_scene(3, ez, {{2, 0, Boundary::pec}})).table("far");
  std::vector<std::string> names;
  for (const Table::Column& column : table.columns) {
    names.push_back(column.name);
    EXPECT_LT(peak(column.values), infinity) << column.name;
  }
  names.resize(10);
  EXPECT_THAT(names,
              testing::ElementsAre("frequency_hz", "theta_deg", "phi_deg", "e_theta_re", "e_theta_im", "e_phi_re",
                                   "e_phi_im", "intensity_w_per_sr", "directivity", "directivity_dbi"));
  EXPECT_EQ(table["directivity"].back(), 0);
  EXPECT_EQ(table["directivity_dbi"].back(), -300);
}

}  // namespace
}  // namespace weft::fdtd
