// Permittivity tensors, against exact answers.
#include "fdtd/crystals.hpp"

#include <numeric>

#include "fdtd/discretization.hpp"
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using testing::HasSubstr;

Material uniaxial(double ordinary, double extraordinary, Point axis) {
  axis = (1 / norm(axis)) * axis;
  Tensor tensor = isotropic(ordinary);
  for (u32 row = 0; row < 3; ++row) tensor[row] = tensor[row] + ((extraordinary - ordinary) * axis[row]) * axis;
  return {.permittivity_tensor = tensor};
}

std::complex<double> slab_amplitude(double index, double vacuum_phase) {
  const double phase = index * vacuum_phase;
  return 1.0 / std::complex(std::cos(phase), -(index + 1 / index) / 2 * std::sin(phase));
}

using WavePlate = test::OnDevice;

/// The plate's faces lie between the planes of the grid. If its axis leans along the wave, the extraordinary wave has
/// an E along that direction too.
TEST_P(WavePlate, HasItsJonesMatrix) {
  const double thickness = 1.613 * um;
  const double frequency = speed_of_light / um;
  const double turn = 0.6;
  for (const double lean : {0.0, 0.5}) {
    Scene scene = line_scene(2.2 * um, 12.5 * nm);
    scene.size[2] = scene.cell[2] = 12.5 * nm;
    scene.faces[2].fill({Boundary::periodic});
    const Point axis{std::sin(lean), std::cos(lean) * std::cos(turn), std::cos(lean) * std::sin(turn)};
    scene.shapes = {{between_x(0.304 * um, 0.304 * um + thickness), uniaxial(2.25, 2.9, axis)}};
    scene.sources = {PlaneWave{.component = ey, .waveform = Waveform::pulse({0.5 * frequency, 1.5 * frequency})}};
    scene.monitors = {FrequencyFields{"out", {ey, ez}, {plane_x(2.1 * um)}, {frequency}}};
    scene.decay = 1e-4;
    const Phasors out = run(device, scene).phasors("out");

    const double index = 1 / std::sqrt(squared(std::sin(lean)) / 2.25 + squared(std::cos(lean)) / 2.9);
    const std::complex<double> ordinary = slab_amplitude(1.5, two_pi * thickness / um);
    const std::complex<double> extraordinary = slab_amplitude(index, two_pi * thickness / um);
    const std::complex<double> y = extraordinary * squared(std::cos(turn)) + ordinary * squared(std::sin(turn));
    const std::complex<double> z = (extraordinary - ordinary) * std::cos(turn) * std::sin(turn);
    const std::complex<double> ratio = out.field(0, 1)[0] / out.field(0, 0)[0];
    expect_error("Wave plate, Ez / Ey", std::abs(ratio / (z / y) - 1.0), 0.004);
    expect_error("Wave plate, Ez", std::abs(std::abs(out.field(0, 1)[0]) / std::abs(z) - 1), 0.002);
  }
}

WEFT_TEST_ON(WavePlate, fast_device_names());

TEST(Crystals, APeriodicCellHasTheOrdinaryAndTheExtraordinaryWave) {
  const Point size{24 * mm, 20 * mm, 16 * mm};
  const Point axis = (1 / 7.0) * Point{2, -3, 6};
  // This ratio is far beyond the limit on a smoothed surface's couplings.
  const double ordinary = 2;
  const double extraordinary = 14;
  const auto exact = [&](const Point& turns) {
    const Point k{turns[0] / size[0], turns[1] / size[1], turns[2] / size[2]};
    const double along = squared(dot(k, axis));
    return speed_of_light * std::sqrt(along / ordinary + (dot(k, k) - along) / extraordinary);
  };
  // The two diagonal waves differ only through the elements off the diagonal.
  const Numbers expected{exact({1, 0, 0}), exact({1, 1, 0}), exact({0, 1, 0}), exact({1, -1, 0})};
  for (const bool is_graded : {false, true}) {
    Scene scene{.size = size, .cell = {mm, mm, mm}, .background = uniaxial(ordinary, extraordinary, axis)};
    scene.set_boundary(Boundary::periodic);
    if (is_graded) scene.refine = {{between_x(8 * mm, 11 * mm), {0.6 * mm, 0, 0}}};
    const Box line{{3.3 * mm, 4.1 * mm, 0}, {3.3 * mm, 4.1 * mm, size[2]}};
    scene.sources = {Current{"line", ez, line, 1, Waveform::pulse({3e9, 10e9})}};
    scene.monitors = {Resonances{"modes", ez, {5.9 * mm, 5.4 * mm, 3 * mm}, {3e9, 10e9}}};
    scene.duration = 6e-9;
    expect_error(is_graded ? "Rotated crystal in a graded periodic cell" : "Rotated crystal in a periodic cell",
                 worst_ratio_error(nearest(run(host(), scene).table("modes"), expected), expected), 0.01);
  }
}

/// Returns the error in the lowest resonance of layers that run along the diagonal of a periodic square.
double error_of_slanting_layers(const Material& crystal, int cells, Smoothing smoothing) {
  const double side = 24 * mm;
  const double fill = 0.37;
  const Point along{std::sqrt(0.5), std::sqrt(0.5), 0};
  const double index = 1 / std::sqrt(dot(along, inverse_of(tensor_of(crystal)) * along));
  const auto bloch_cosine = [&](double frequency) {
    const double phase = two_pi * frequency / speed_of_light * side * std::sqrt(0.5);
    return std::cos(index * fill * phase) * std::cos((1 - fill) * phase) -
           (index + 1 / index) / 2 * std::sin(index * fill * phase) * std::sin((1 - fill) * phase);
  };
  double exact = 4e9;
  while (bloch_cosine(exact) < 1) exact *= 1 + 1e-6;

  Scene scene{.size = {side, side}, .cell = {side / cells, side / cells}, .polarization = Polarization::tez};
  scene.set_boundary(Boundary::periodic);
  scene.smoothing = smoothing;
  const double x = 1.3 * mm;
  const double width = fill * side;
  scene.shapes = {{Polygon{.vertices = {{x, 0}, {x + width, 0}, {x + width + side, side}, {x + side, side}}}, crystal}};
  for (int i = 0; i < 6; ++i) {
    const double shift = i * side / 6;
    scene.sources.emplace_back(
        Current{"", hz, at({std::fmod(3 * mm + shift, side), shift}), 1, Waveform::pulse({0.7 * exact, 1.3 * exact})});
  }
  scene.monitors = {Resonances{"modes", hz, {4 * mm, mm}, {0.7 * exact, 1.3 * exact}}};
  scene.duration = 40 / exact;
  return worst_ratio_error(nearest(run(host(), scene).table("modes"), {exact}), {exact});
}

/// A surface along the cells' diagonals is the worst case, as the errors of all its cells add up.
TEST(Crystals, SmoothingRemovesMostOfAStaircasesError) {
  const Material crystal = uniaxial(4, 9, {std::cos(0.3), std::sin(0.3), 0});
  for (const int cells : {24, 48})
    expect_error("Slanting layers of a crystal", error_of_slanting_layers(crystal, cells, Smoothing::subpixel), 0.003);
  const double staircase = error_of_slanting_layers(crystal, 48, Smoothing::none);
  EXPECT_GT(staircase, 0.02);
  EXPECT_LT(staircase, 0.05);
}

TEST(Crystals, AnIsotropicTensorIsSmoothedAsANumberIs) {
  EXPECT_NEAR(error_of_slanting_layers({.permittivity_tensor = isotropic(4)}, 24, Smoothing::subpixel),
              error_of_slanting_layers({.permittivity = 4}, 24, Smoothing::subpixel), 1e-5);
}

TEST(Crystals, ADiagonalBackgroundCarriesEachPolarisationAtItsOwnSpeed) {
  for (const auto& [component, index] : {std::pair(ey, 2.0), {ez, 3.0}}) {
    Scene scene = line_scene(60 * mm, 0.25 * mm);
    scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
    scene.background = {.permittivity_tensor = Tensor{{{2, 0, 0}, {0, 4, 0}, {0, 0, 9}}}};
    scene.sources = {PlaneWave{.component = component}};
    scene.monitors = {FrequencyFields{"a", {component}, {plane_x(20 * mm)}, {5e9}},
                      FrequencyFields{"b", {component}, {plane_x(50 * mm)}, {5e9}}};
    scene.decay = 1e-4;
    const Results results = run(host(), scene);
    const std::complex<double> first = results.phasors("a").values[0];
    const std::complex<double> second = results.phasors("b").values[0];
    EXPECT_NEAR(std::abs(first), 1, 1e-3);
    EXPECT_LT(std::abs(second / first - std::polar(1.0, two_pi * 5e9 * index * 30 * mm / speed_of_light)), 5e-3);
  }
}

Scene open_crystal(const Material& crystal, double side, double duration) {
  return {.size = {side, side},
          .cell = {mm, mm},
          .polarization = Polarization::tez,
          .background = crystal,
          .sources = {Current{"feed", hz, at({side / 2, side / 2}), 1, Waveform::pulse({4e9, 10e9})}},
          .monitors = {Probe{"probe", {hz}, {side / 2 + 14 * mm, side / 2 + 14 * mm}}},
          .duration = duration};
}

TEST(Crystals, ThePmlAbsorbs) {
  const Material calcite = uniaxial(2.75, 2.21, {1, 1, 0});
  const Results small = run(host(), open_crystal(calcite, 40 * mm, 1.4e-9));
  const Numbers exact = run(host(), open_crystal(calcite, 240 * mm, 1.4e-9)).table("probe")["Hz"];
  expect_error("Echo of the PML in slanting calcite", worst_difference(small.table("probe")["Hz"], exact) / peak(exact),
               0.01);
  ASSERT_EQ(small.notes.size(), 1);
  EXPECT_THAT(small.notes[0].text, HasSubstr("the PML on x must change"));
}

/// Between periodic faces, waves graze the PML for ever. Each of these crystals would grow without bound in a plain
/// one.
TEST(Crystals, ThePmlStaysStableUnderGrazingWaves) {
  Scene flat = open_crystal(uniaxial(1, 10, {1, 1, 0}), 40 * mm, 15e-9);
  flat.faces[1].fill({Boundary::periodic});
  EXPECT_LT(run(host(), flat).level, 1e-3);

  Scene deep{.size = {8 * mm, 12 * mm, 10 * mm}, .cell = {mm, mm, mm}, .duration = 15e-9};
  for (const size_t a : {1U, 2U}) deep.faces[a].fill({Boundary::periodic});
  deep.background = {.permittivity_tensor = Tensor{{{4, 0, 0}, {0, 1.5, 0}, {0, 0, 10}}}};
  deep.sources = {Current{"feed", hz, at({4.2 * mm, 4.3 * mm, 4 * mm}), 1, Waveform::pulse({5e9, 20e9})}};
  EXPECT_LT(run(host(), deep).level, 0.01);
}

TEST(Crystals, AClosedBoxKeepsItsEnergy) {
  Scene scene{.size = {9 * mm, 8 * mm, 7 * mm}, .cell = {mm, mm, mm}, .background = uniaxial(3, 1.5, {1, 1, 1})};
  scene.set_boundary(Boundary::pec);
  scene.shapes = {{Sphere{{3 * mm, 4 * mm, 3.2 * mm}, 2.6 * mm}, uniaxial(1.5, 90, {1, -2, 1})},
                  {Sphere{{6 * mm, 3 * mm, 4 * mm}, 2.1 * mm}, uniaxial(40, 2, {3, 1, 2})},
                  {Sphere{{5 * mm, 6 * mm, 2 * mm}, 1.4 * mm}, {.permittivity = 12}}};
  scene.sources = {Current{"feed", hx, at({2.2 * mm, 2.3 * mm, 5 * mm}), 1, Waveform::pulse({20e9, 200e9})}};
  scene.monitors = {Probe{"probe", {hy}, {7 * mm, 6 * mm, 5 * mm}}};
  scene.duration = 60e-9;
  const Numbers trace = run(host(), scene).table("probe")["Hy"];
  const auto power = [&](size_t half) {
    const auto part = std::span(trace).subspan(half * trace.size() / 2, trace.size() / 2);
    return std::inner_product(part.begin(), part.end(), part.begin(), 0.0);
  };
  EXPECT_NEAR(power(1) / power(0), 1, 0.05);
}

TEST(Crystals, TheTimeStepFollowsTheLeastEigenvalue) {
  Scene scene = small_scene(3);
  scene.background = {.permittivity = 2};
  const double step = check(host(), scene).time_step;
  scene.background = uniaxial(6, 2, {1, 2, 3});
  EXPECT_NEAR(check(host(), scene).time_step / step, 1, 1e-7);
}

TEST(Crystals, AVertexHasTheInversesElementsButForThoseThatThePmlDrops) {
  Scene scene = small_scene(3);
  scene.background = uniaxial(2, 5, {1, 2, 2});
  const PreparedScene prepared(scene);
  const Structure& structure = Discretization::of(prepared).structure();
  const Point exact = (1.0 / 5 - 1.0 / 2) / 9 * Point{4, 2, 2};
  EXPECT_LT(worst_difference(off_diagonal_at(structure, {30, 30, 30}).value(), exact), 1e-12);
  EXPECT_LT(worst_difference(off_diagonal_at(structure, {5, 30, 30}).value(), Point{exact[0], 0, 0}), 1e-12);
  EXPECT_FALSE(off_diagonal_at(structure, {5, 5, 30}));
}

TEST(Crystals, AMirrorAlongTheAxisChangesNothing) {
  Scene scene{.size = {14 * mm, 12 * mm, 12 * mm}, .cell = {mm, mm, mm}, .duration = 0.2e-9};
  scene.set_boundary(Boundary::pml, 4);
  scene.shapes = {{Sphere{{7 * mm, 6 * mm, 6 * mm}, 4.3 * mm}, uniaxial(2, 5, {1, 2, 0})}};
  scene.sources = {Current{"feed", ex, at({5 * mm, 5 * mm, 6 * mm}), 1, Waveform::ricker(15e9)}};
  scene.monitors = {Probe{"probe", {ey}, {9 * mm, 7 * mm, 8 * mm}}};
  const Numbers whole = run(host(), scene).table("probe")["Ey"];
  scene.symmetry[2] = Mirror::pmc;
  EXPECT_LT(worst_difference(run(host(), scene).table("probe")["Ey"], whole), 1e-5 * peak(whole));
}

TEST(Crystals, WhatWouldBeWrongIsRefused) {
  const auto refusal = [](size_t dimensions, const Material& material, const std::function<void(Scene&)>& change = {}) {
    Scene scene = small_scene(dimensions);
    scene.shapes = {{between_x(10 * mm, 30 * mm), material}};
    if (change) change(scene);
    try {
      check(host(), scene);
    } catch (const InputError& error) {
      return std::string(error.what());
    }
    return std::string("nothing");
  };
  const Material rotated = uniaxial(2, 3, {1, 1, 0});
  const auto with = [](Tensor tensor) { return Material{.permittivity_tensor = tensor}; };
  EXPECT_THAT(refusal(3, with({{{2, 0.1, 0}, {0, 2, 0}, {0, 0, 2}}})), HasSubstr("its xy is 0.1, and its yx is 0"));
  EXPECT_THAT(refusal(3, with({{{2, 3, 0}, {3, 2, 0}, {0, 0, 2}}})), HasSubstr("the eigenvalue -1"));
  EXPECT_THAT(refusal(3, with({{{NAN, 0, 0}, {0, 2, 0}, {0, 0, 2}}})), HasSubstr("the element nan"));
  EXPECT_THAT(refusal(3, uniaxial(1, 500, {1, 1, 0})), HasSubstr("the ratio 500"));
  EXPECT_THAT(refusal(2, uniaxial(2, 3, {1, 0, 1})), HasSubstr("couples the two polarisations"));
  EXPECT_EQ(refusal(2, uniaxial(2, 3, {1, 1, 1e-16})), "nothing");
  EXPECT_THAT(refusal(3, rotated, [](Scene& s) { s.shapes[0].material.permittivity = 2; }), HasSubstr("give only one"));
  EXPECT_THAT(refusal(3, rotated, [](Scene& s) { s.shapes[0].material.conductivity = 1; }),
              HasSubstr("no conductivity"));
  EXPECT_THAT(refusal(3, rotated, [](Scene& s) { s.symmetry[0] = Mirror::pmc; }), HasSubstr("no mirror across x"));
  EXPECT_THAT(refusal(3, rotated, [](Scene& s) { s.shapes[0].geometry = plane_x(9 * mm); }),
              HasSubstr("thinner than a cell"));
  EXPECT_THAT(refusal(3, rotated, [](Scene& s) { s.sources = {PlaneWave{.component = ey}}; }),
              HasSubstr("face meets a rotated crystal"));
  EXPECT_THAT(refusal(2, {},
                      [&](Scene& s) {
                        s.background = rotated;
                        s.monitors = {FarField{"far", square({20 * mm, 20 * mm}, 8 * mm), {10e9}}};
                      }),
              HasSubstr("one number for its permittivity"));
}

}  // namespace
}  // namespace weft::fdtd
