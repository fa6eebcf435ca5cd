// Plane waves onto layers and along graded axes, and what monitors make of them.
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using Complex = std::complex<double>;

Box slab(std::size_t axis, double from, double to) {
  Box box = everywhere;
  box.min[axis] = from;
  box.max[axis] = to;
  return box;
}

auto has_note(const char* text) { return testing::Contains(testing::Field(&Note::text, testing::HasSubstr(text))); }

/// A stack of every kind of layer, off the grid's planes, in a domain of 24 mm along the axis and 8 mm across it.
Scene stack_scene(std::size_t dimensions, std::size_t axis, bool backward, Component component) {
  Scene scene{
      .size = {8 * mm, 8 * mm, dimensions == 3 ? 8 * mm : 0},
      .cell = {mm, mm, mm},
      .polarization = component == ez || component == hx || component == hy ? Polarization::tmz : Polarization::tez,
      .sources = {PlaneWave{"wave", Axis(axis), backward, component, {}, 1, Waveform::ricker(10e9)}},
      .duration = 0.5e-9};
  scene.size[axis] = 24 * mm;
  scene.set_boundary(Boundary::pml, 3);
  scene.shapes = {
      {slab(axis, 6.3 * mm, 8.1 * mm), {.permittivity = 3, .permeability = 2, .magnetic_conductivity = 3e4}},
      {slab(axis, 9.2 * mm, 11.6 * mm), {.poles = {Drude{9e9, 2e9}, Lorentz{2, 12e9, 1e9}}}},
      {slab(axis, 12.1 * mm, 12.3 * mm), {.permittivity = 9}},
      {slab(axis, 13.2 * mm, 13.2001 * mm), {.conductivity = 2e4}},
      {slab(axis, 15.4 * mm, infinity), {.permittivity = 2, .conductivity = 0.1, .poles = {Debye{1, 2e-11}}}},
      {slab(axis, 17 * mm, 17 * mm), {.surface_resistance = 300}}};
  return scene;
}

/// Returns the greatest field outside the wave's box, over that inside it.
double leak_of(const Device& device, Scene scene) {
  const auto& wave = std::get<PlaneWave>(scene.sources[0]);
  const std::size_t side = wave.axis == Axis::x ? 1 : 0;
  scene.monitors = {Snapshots{"inside", {wave.component}, {slab(side, 4 * mm, 4 * mm)}, {}, 20e-12}};
  for (std::size_t a = 0; a < scene.dimensions(); ++a)
    scene.monitors.emplace_back(
        Snapshots{{"xyz"[a]}, {wave.component}, {slab(a == std::size_t(wave.axis) ? side : a, 0, 0)}, {}, 20e-12});
  const Results results = run(device, scene);
  double leak = 0;
  for (std::size_t a = 0; a < scene.dimensions(); ++a)
    leak = std::max(leak, peak(results.frames(std::string{"xyz"[a]}).values));
  const double inside = peak(results.frames("inside").values);
  EXPECT_GT(inside, 0.7);
  return leak / inside;
}

using Layers = test::OnDevice;

TEST_P(Layers, AnEmptyStackLeaksOnlyRounding) {
  double worst = 0;
  int turn = 0;
  for (const auto& [dimensions, axis, component] :
       {std::tuple(2U, 0U, ez), {2, 1, hz}, {2, 1, ez}, {3, 0, ey}, {3, 1, hx}, {3, 2, ex}}) {
    for (const bool backward : {false, true}) {
      Scene scene = stack_scene(dimensions, axis, backward, component);
      if (turn % 3 != 0) scene.refine = {{slab(axis, 10 * mm, 11 * mm), {}}};
      if (turn % 3 != 0) scene.refine[0].cell[axis] = 0.5 * mm;
      if (turn % 3 == 2)
        scene.refine.push_back({cube({4 * mm, 4 * mm, 4 * mm}, 0.5 * mm), {0.6 * mm, 0.6 * mm, 0.6 * mm}});
      if (turn % 4 >= 2) scene.faces[axis][backward ? 0 : 1] = {turn % 8 < 4 ? Boundary::pec : Boundary::pmc};
      if (turn == 1) scene.smoothing = Smoothing::cells;
      if (turn == 4) scene.shapes.push_back({slab(axis, 19.3 * mm, 19.4 * mm), pec});
      const double leak = leak_of(device, scene);
      EXPECT_LT(leak, 3e-6) << turn;
      worst = std::max(worst, leak);
      ++turn;
    }
  }
  expect_error("Plane wave onto six layers: leak out of its box", worst, 3e-6);
}

/// The field over a film on a substrate, and in the substrate, from Airy's sum of Fresnel's coefficients.
TEST_P(Layers, TheFieldInTheBoxIsFresnels) {
  const double frequency = 10e9;
  const double k = 2 * pi * frequency / speed_of_light;
  const Complex film(2.5, 0.4);
  double worst = 0;
  for (const auto& [is_3d, backward] : {std::pair(false, false), {false, true}, {true, false}, {true, true}}) {
    Scene scene{
        .size = {30 * mm, 3 * mm, is_3d ? 3 * mm : 0},
        .cell = {0.5 * mm, 0.5 * mm, 0.5 * mm},
        .shapes = {{between_x(17.2 * mm, infinity), {.permittivity = 2.25}},
                   {between_x(13.1 * mm, 17.2 * mm), material_with_index(film, frequency)}},
        .sources = {PlaneWave{.backward = backward, .region = Box{{2 * mm, mm, mm}, {28 * mm, 2 * mm, 2 * mm}}}},
        .monitors = {FrequencyFields{
            "line", {ez}, {{{3 * mm, 1.5 * mm, 1.25 * mm}, {27 * mm, 1.5 * mm, 1.25 * mm}}}, {frequency}}},
        .decay = 1e-4,
        .refine = {{between_x(13.1 * mm, 17.2 * mm), {0.25 * mm}}}};
    scene.set_boundary(Boundary::pml, 2);
    const double first = backward ? 1.5 : 1;
    const double last = backward ? 1 : 1.5;
    const Complex in = (first - film) / (first + film);
    const Complex out = (film - last) / (film + last);
    const Complex across = std::exp(Complex(0, k * 4.1 * mm) * film);
    const Complex r = (in + out * across * across) / (1.0 + in * out * across * across);
    const Complex t = (1.0 + in) * (1.0 + out) * across / (1.0 + in * out * across * across);
    const Phasors line = run(device, scene).phasors("line");
    for (std::size_t i = 0; i < line.lattice.size[0]; ++i) {
      const double x = line.lattice.coordinate(0, i);
      const double depth = backward ? 17.2 * mm - x : x - 13.1 * mm;
      const double beyond = depth - 4.1 * mm;
      if (depth > 0 && beyond < 0) continue;
      const Complex exact = depth < 0 ? std::polar(1.0, k * first * depth) + r * std::polar(1.0, -k * first * depth)
                                      : t * std::polar(1.0, k * last * beyond);
      worst = std::max(worst, std::abs(std::abs(line.values[i]) - std::abs(exact)));
    }
  }
  expect_error("Plane wave onto a lossy film on glass, graded: E", worst, 0.01);
}

TEST_P(Layers, TransmissionIsFresnelsFromBothSides) {
  for (const bool has_sides : {false, true}) {
    for (const bool backward : {false, true}) {
      Scene scene = line_scene(40 * mm, 0.5 * mm);
      scene.size[1] = 5 * mm;
      if (has_sides) scene.set_boundary(Boundary::pml, 3);
      scene.refine = {{between_x(18 * mm, 22 * mm), {0.25 * mm}}};
      scene.shapes = {{between_x(20 * mm, infinity), {.permittivity = 4}}};
      scene.sources = {PlaneWave{.backward = backward, .component = hy}};
      scene.monitors = {
          Transmission{"t", plane_x(backward ? 30 * mm : 10 * mm), plane_x(backward ? 10 * mm : 30 * mm), {4e9, 7e9}}};
      scene.decay = 1e-5;
      const Table found = run(device, scene).table("t");
      EXPECT_THAT(found["reflection"], testing::Each(testing::DoubleNear(1.0 / 9, 0.001))) << has_sides << backward;
      EXPECT_LT(peak(found["loss"]), 1e-4) << has_sides << backward;
    }
  }
}

Scene bead_scene(std::size_t dimensions, Component component, bool backward) {
  const Point center{12 * mm, 8 * mm, dimensions == 3 ? 8 * mm : 0};
  Scene scene{.size = {24 * mm, 16 * mm, 2 * center[2]},
              .cell = {mm, mm, mm},
              .polarization = component == ez ? Polarization::tmz : Polarization::tez,
              .shapes = {{Sphere{center, 2.5 * mm}, {.permittivity = 6, .conductivity = 0.5}}},
              .sources = {PlaneWave{.backward = backward, .component = component}},
              .monitors = {Scattering{"bead", cube(center, 4 * mm), {8e9, 12e9}}},
              .decay = 1e-4};
  scene.set_boundary(Boundary::pml, 6);
  return scene;
}

/// Layers that fill the domain with one index are a background.
TEST_P(Layers, ABeadInAMatchedLayerScattersAsInABackground) {
  double worst = 0;
  for (const auto& [dimensions, component, backward] : {std::tuple(2U, ez, false), {2, ey, true}, {3, ey, true}}) {
    Scene scene = bead_scene(dimensions, component, backward);
    scene.background.permittivity = 2;
    scene.courant = 0.55;
    const Table plain = run(device, scene).table("bead");
    scene.shapes.insert(scene.shapes.begin(), {between_x(-infinity, infinity), std::exchange(scene.background, {})});
    scene.shapes.insert(scene.shapes.begin() + 1, {between_x(16.3 * mm, 18.4 * mm), {"matched", 2}});
    const Results layered = run(device, scene);
    EXPECT_THAT(layered.notes, testing::Not(has_note("leaves out")));
    for (std::size_t column = 1; column < 4; ++column)
      worst = std::max(worst,
                       worst_ratio_error(layered.table("bead").columns[column].values, plain.columns[column].values));
  }
  expect_error("Bead in a layer, against a background of its index", worst, 1e-4);
}

/// A thin rod scatters as the square of the field at its place. It lies on a substrate, where that is Fresnel's t.
TEST_P(Layers, AWeakRodOnASubstrateAbsorbsByTheLocalField) {
  for (const bool backward : {false, true}) {
    for (const bool is_around : {false, true}) {
      Scene scene = bead_scene(2, ez, backward);
      scene.size[1] = 24 * mm;
      const double conductivity = 0.01;
      scene.shapes = {{between_x(12 * mm, infinity), {.permittivity = 4}},
                      {Box{{11.5 * mm, 11 * mm}, {12 * mm, 13 * mm}}, {.conductivity = conductivity}}};
      scene.monitors = {Scattering{"rod", square({12 * mm, 12 * mm}, is_around ? 11 * mm : 4 * mm), {5e9}}};
      scene.decay = 1e-5;
      // The absorption is σ |E|² A / 2, and the intensity is n / 2η₀. Before a lit face the wave partly stands, so at
      // a height d its square is t² + 4 |r| sin² kd. This is the mean over the rod's thickness.
      const double twice_kd = 4 * std::numbers::pi * 5e9 / speed_of_light * 0.5 * mm;
      const double standing = 4.0 / 9 + 2.0 / 3 * (1 - std::sin(twice_kd) / twice_kd);
      const double exact = conductivity * mm * mm * vacuum_impedance * (backward ? 16.0 / 9 / 2 : standing);
      EXPECT_NEAR(run(device, scene).table("rod")["absorption_m"][0] / exact, 1, 0.015) << backward << is_around;
    }
  }
}

TEST_P(Layers, AnEmptyStackHasNoCrossSection) {
  for (const int variant : {0, 1, 2, 3}) {
    Scene scene = stack_scene(2, 0, variant == 1, ez);
    scene.size[1] = 12 * mm;
    scene.set_boundary(Boundary::pml, 12);
    scene.refine = {{between_x(10 * mm, 11 * mm), {0.5 * mm}}};
    if (variant == 2) scene.faces[1].fill({Boundary::periodic});
    if (variant == 3) scene.faces[0][1] = {Boundary::pec};
    scene.monitors = {Scattering{"s", {{5 * mm, 4 * mm}, {variant == 3 ? 24 * mm : 19 * mm, 8 * mm}}, {6e9, 14e9}}};
    scene.duration = 5e-9;
    const Results results = run(device, scene);
    EXPECT_LT(peak(results.table("s")["scattering_m"]), 1e-8 * 4 * mm) << variant;
    EXPECT_LT(peak(results.table("s")["absorption_m"]), 1e-4 * 4 * mm) << variant;
    EXPECT_THAT(results.notes, has_note("holds lossy layers"));
  }
}

WEFT_TEST_ON(Layers, fast_device_names());

/// A rod before a conducting wall is half of a pair of rods between two waves of opposite signs.
TEST(LayerStack, AWallLightsARodAsItsImageWould) {
  Scene scene = bead_scene(2, ez, false);
  scene.faces[0][1] = {Boundary::pec};
  scene.monitors = {FrequencyFields{"f", {ez}, {square({16 * mm, 8 * mm}, 4 * mm)}, {10e9}}};
  const Phasors walled = run(host(), scene).phasors("f");
  scene.size[0] *= 2;
  scene.faces[0][1] = scene.faces[0][0];
  scene.shapes.push_back({Sphere{{36 * mm, 8 * mm}, 2.5 * mm}, scene.shapes[0].material});
  scene.sources.emplace_back(PlaneWave{.backward = true, .amplitude = -1});
  const Phasors mirrored = run(host(), scene).phasors("f");
  for (std::size_t i = 0; i < walled.values.size(); ++i)
    EXPECT_LT(std::abs(walled.values[i] - mirrored.values[i]), 1e-3);
}

TEST(LayerStack, AnEchoFromBeyondTheBoxIsAwaited) {
  Scene scene = bead_scene(2, ez, false);
  scene.size[0] = 400 * mm;
  scene.shapes = {{between_x(390 * mm, infinity), {.permittivity = 9}}};
  scene.sources = {PlaneWave{.region = square({12 * mm, 8 * mm}, 5 * mm), .waveform = Waveform::gaussian(30e-12)}};
  scene.monitors = {Probe{"p", {ez}, {12 * mm, 8 * mm}}};
  const Results results = run(host(), scene);
  EXPECT_NEAR(std::ranges::min(results.table("p")["Ez"]), -0.5, 0.01);
  EXPECT_THAT(results.notes, testing::IsEmpty());
}

TEST(LayerStack, ASlitScattersHoweverItsFilmIsDrawn) {
  Scene scene = bead_scene(2, ey, false);
  const Material metal{.poles = {Drude{60e9, 3e9}}};
  scene.shapes = {{between_x(11 * mm, 13 * mm), metal}, {Box{{11 * mm, 7 * mm}, {13 * mm, 9 * mm}}}};
  const Numbers cut = run(host(), scene).table("bead")["scattering_m"];
  scene.shapes = {{Box{{11 * mm, -infinity}, {13 * mm, 7 * mm}}, metal},
                  {Box{{11 * mm, 9 * mm}, {13 * mm, infinity}}, metal}};
  const Results halves = run(host(), scene);
  EXPECT_GT(cut[0], 0.01 * mm);
  EXPECT_LT(worst_ratio_error(halves.table("bead")["scattering_m"], cut), 1e-4);
  EXPECT_THAT(halves.notes, testing::Not(has_note("leaves out")));
}

TEST(LayerStack, RefusesWhatIsNoLayer) {
  Scene scene = bead_scene(2, ez, false);
  const auto checking = [&] { check(host(), scene); };
  const Material glass{.permittivity = 2};
  scene.shapes = {{Box{{12 * mm, mm}, {infinity, 15 * mm}}, glass, {}, true, "chip"}};
  EXPECT_THAT(checking, test::fails_with("sources[0]", "meets the shape 'chip'", "whole cross-section"));
  scene.shapes = {{between_x(12 * mm, infinity), glass}, {Sphere{{12 * mm, 12 * mm}, 0.4 * mm}, pec}};
  EXPECT_THAT(checking, test::fails_with("monitors[0]", "meets the shape (shapes[1])"));
  scene.shapes.pop_back();
  scene.monitors = {FarField{"far", square({12 * mm, 8 * mm}, 4 * mm), {1e10}}};
  EXPECT_THAT(checking, test::fails_with("monitors[0]", "falls on layers"));
  scene.monitors.clear();
  scene.shapes = {{between_x(3 * mm, infinity), glass}};
  EXPECT_THAT(checking, test::fails_with("sources[0]", "enters on the surface of a layer"));
  scene.shapes = {{between_x(-infinity, 6 * mm), pec}};
  EXPECT_THAT(checking, test::fails_with("sources[0]", "enters in a conductor"));
  scene.shapes = {{between_x(10 * mm, 12 * mm), glass}};
  scene.faces[0].fill({Boundary::periodic});
  EXPECT_THAT(checking, test::fails_with("sources[0]", "Along a periodic axis"));
}

}  // namespace
}  // namespace weft::fdtd
