// The mode solver, and the sources, monitors and ports that rest on it.
#include <weft/fdtd/material_fit.hpp>

#include "fdtd/photonics.hpp"

namespace weft::fdtd {
namespace {

using Phasor = std::complex<double>;

const Numbers c_band{frequency_of(1.6), frequency_of(1.55), frequency_of(1.5)};

Table modes_of(Scene scene, size_t count, const Numbers& frequencies = {frequency_of(1.55)}) {
  scene.monitors = {Modes{"modes", plane_x(scene.size[0] / 2), frequencies, count}};
  return run(host(), scene).table("modes");
}

/// One cell of a guide along x, whose cross-section has this size.
Scene short_guide(double width, double height, double cell, double cladding) {
  return {.size = {cell, width, height}, .cell = {cell, cell, cell}, .background = with_index(cladding)};
}

/// WR-90, with a port 10 mm to each side of the middle.
Scene hollow_guide(double cell) {
  Scene scene{.size = {30 * mm, 22.86 * mm, 10.16 * mm}, .cell = {cell, cell, 2.54 * mm}};
  scene.faces[1].fill({Boundary::pec});
  scene.faces[2].fill({Boundary::pec});
  scene.ports = {ModePort{"in", plane_x(10 * mm)}, ModePort{"out", plane_x(20 * mm), true}};
  scene.s_parameters = {{8.2e9, 10e9, 12.4e9}};
  return scene;
}

TEST(ModeSolver, FindsASlabsModes) {
  Scene scene = short_guide(4 * um, 0, 10 * nm, 1.444);
  scene.shapes = {{between_y(1.89 * um, 2.11 * um), with_index(3.476)}};
  const Table s = modes_of(scene, 1);
  scene.polarization = Polarization::tez;
  const Table p = modes_of(scene, 1);
  expect_error("Slab, s: effective index", std::abs(s["n_eff"][0] - 2.847782), 0.005);
  expect_error("Slab, s: group index", std::abs(s["n_group"][0] - 3.57676), 0.02);
  expect_error("Slab, p: effective index", std::abs(p["n_eff"][0] - 2.053320), 0.01);
  expect_error("Slab, p: group index", std::abs(p["n_group"][0] - 3.85992), 0.04);
  EXPECT_EQ(s["loss_db_per_m"][0], 0);
}

TEST(ModeSolver, FindsARodsTwoModesAndPolarisesThem) {
  Scene scene = short_guide(3.2 * um, 3.2 * um, 20 * nm, 1);
  scene.shapes = {{Cylinder{{-um, 1.6 * um, 1.6 * um}, {um, 1.6 * um, 1.6 * um}, 0.4 * um}, with_index(2)}};
  const Numbers at{frequency_of(1.55)};
  scene.monitors = {Modes{"modes", plane_x(0), at, 2}, ModeFields{"second", plane_x(0), at, 1}};
  const Results results = run(host(), scene);
  EXPECT_EQ(results.steps, 0U);
  expect_error("Rod: effective index", worst_difference(results.table("modes")["n_eff"], Numbers(2, 1.576385)), 0.004);
  const Phasors& fields = results.phasors("second");
  EXPECT_LT(peak(fields.field(0, 1)), 0.5 * peak(fields.field(0, 2)));
  double power = 0;
  for (size_t i = 0; i < fields.lattice.count(); ++i) {
    const auto product = [&](size_t e, size_t h) {
      return (fields.field(0, e)[i] * std::conj(fields.field(0, h)[i])).real();
    };
    power += (product(1, 5) - product(2, 4)) * 20 * nm * 20 * nm / 2;
  }
  EXPECT_NEAR(power, 1, 0.01);
}

TEST(ModeSolver, TreatsTheSurfaceOfADispersiveCoreAsTheGridDoes) {
  // At 1.55 µm this has the permittivity 1.5 + 2.25 / (1 - 0.1) = 4.
  const Material dispersive{.permittivity = 1.5, .poles = {Lorentz{2.25, std::sqrt(10) * frequency_of(1.55), 0}}};
  Scene rod = short_guide(3.2 * um, 3.2 * um, 32 * nm, 1);
  rod.shapes = {{Cylinder{{-um, 1.6 * um, 1.6 * um}, {um, 1.6 * um, 1.6 * um}, 0.4 * um}, dispersive}};
  expect_error("Dispersive rod: effective index", std::abs(modes_of(rod, 1)["n_eff"][0] - 1.576385), 0.004);

  Scene slab = short_guide(4 * um, 0, 25 * nm, 1);
  slab.polarization = Polarization::tez;
  for (const double from : {1.8 * um, 1.806 * um, 1.8125 * um}) {
    slab.shapes = {{between_y(from, from + 0.41 * um), with_index(2)}};
    const double plain = modes_of(slab, 1)["n_eff"][0];
    slab.shapes[0].material = dispersive;
    EXPECT_NEAR(modes_of(slab, 1)["n_eff"][0], plain, 1.5e-3) << from;
  }
}

TEST(ModeSolver, FindsAStripsModesOnAGradedGrid) {
  Scene scene = short_guide(3 * um, 3 * um, 60 * nm, 1.444);
  scene.shapes = {{Box{{-um, 1.25 * um, 1.39 * um}, {um, 1.75 * um, 1.61 * um}}, with_index(3.476)}};
  scene.refine = {{{{0, 1.1 * um, 1.25 * um}, {0, 1.9 * um, 1.75 * um}}, {0, 10 * nm, 10 * nm}}};
  const Table modes = modes_of(scene, 2);
  expect_error("Strip: effective indices", worst_difference(modes["n_eff"], Numbers{2.4454, 1.7703}), 0.01);
  expect_error("Strip, TE: group index", std::abs(modes["n_group"][0] - 4.05), 0.03);
  expect_error("Strip, TM: group index", std::abs(modes["n_group"][1] - 3.65), 0.05);
}

TEST(ModeSolver, FindsTheModesAlongZOfA2DScene) {
  Scene scene{.size = {3.2 * um, 3.2 * um}, .cell = {40 * nm, 40 * nm}, .polarization = Polarization::tez};
  scene.shapes = {{Sphere{{1.6 * um, 1.6 * um}, 0.4 * um}, with_index(2)}};
  scene.monitors = {Modes{"modes", everywhere, {frequency_of(1.55)}, 2}};
  EXPECT_LT(worst_difference(run(host(), scene).table("modes")["n_eff"], Numbers(2, 1.576385)), 0.004);
}

TEST(ModeSolver, GivesALossyGuidesAttenuationAndACutoff) {
  Scene scene = hollow_guide(0.5 * mm);
  scene.ports.clear();
  scene.s_parameters.reset();
  scene.background.conductivity = 0.05;
  const Table modes = modes_of(scene, 2, {10e9});
  const double k = 2 * pi * 10e9 / speed_of_light;
  for (size_t m = 0; m < 2; ++m) {
    const double cutoff = static_cast<double>(m + 1) * pi / (22.86 * mm);
    const Phasor beta = std::sqrt(Phasor(k * k - cutoff * cutoff, k * 0.05 * vacuum_impedance));
    EXPECT_NEAR(modes["n_eff"][m], beta.real() / k, 2e-3);
    EXPECT_NEAR(modes["loss_db_per_m"][m] / (20 / std::log(10) * beta.imag()), 1, 5e-3);
  }
}

TEST(ModeSolver, FindsASurfacePlasmon) {
  Scene scene = short_guide(2 * um, 0, 4 * nm, 1.5);
  scene.polarization = Polarization::tez;
  const Material metal{.permittivity = 6, .poles = {Drude{2100e12, 16e12}}};
  scene.shapes = {{between_y(-um, 0.2 * um), metal}};
  const Phasor eps = permittivity_at(metal, frequency_of(0.7));
  const Phasor index = std::sqrt(eps * 2.25 / (eps + 2.25));
  const Table modes = modes_of(scene, 1, {frequency_of(0.7)});
  EXPECT_NEAR(modes["n_eff"][0], index.real(), 2e-3);
  EXPECT_NEAR(modes["loss_db_per_m"][0] / (20 / std::log(10) * 2 * pi / (0.7 * um) * index.imag()), 1, 0.03);
}

TEST(ModeSolver, FollowsModesThatCross) {
  // The modes of two slabs that lie far apart cross near 1.2 µm.
  Scene scene = short_guide(8 * um, 0, 20 * nm, 1);
  scene.shapes = {{between_y(1.9 * um, 2 * um), with_index(3)}, {between_y(5.6 * um, 6.4 * um), with_index(2)}};
  const Numbers many = range(frequency_of(2), frequency_of(1), 21);
  const Table both = modes_of(scene, 2, many);
  scene.shapes.pop_back();
  const Numbers thin = modes_of(scene, 1, many)["n_eff"];
  const size_t mode = std::abs(both["n_eff"][0] - thin[0]) < 1e-3 ? 0 : 1;
  for (size_t f = 0; f < many.size(); ++f) EXPECT_NEAR(both["n_eff"][2 * f + mode], thin[f], 1e-4);
  EXPECT_LT((both["n_eff"][0] - both["n_eff"][1]) * (both["n_eff"][40] - both["n_eff"][41]), 0);
}

using ModePorts = test::OnDevice;
WEFT_TEST_ON(ModePorts, fast_device_names());

TEST_P(ModePorts, AStraightGuideTransmitsAll) {
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    Scene scene = slab_guide(polarization);
    scene.ports = {ModePort{"a", plane_x(0.5 * um)}, ModePort{"b", plane_x(2.5 * um), true}};
    scene.s_parameters = {range(frequency_of(1.7), frequency_of(1.4), 31)};
    scene.monitors = {Flux{"flux", plane_x(1.5 * um), c_band}};
    const Results results = run(device, scene);
    const SMatrix& matrix = results.s_parameters.value();
    EXPECT_TRUE(results.notes.empty()) << results.notes[0].text;
    expect_error("Straight guide: reflection", std::max(peak(matrix.s("a", "a")), peak(matrix.s("b", "b"))), 3e-3);
    Numbers sizes;
    for (const Phasor& s : matrix.s("b", "a")) sizes.push_back(std::norm(s));
    expect_error("Straight guide: transmission", worst_difference(sizes, Numbers(31, 1)), 1e-3);
    EXPECT_LT(std::abs(matrix.s("b", "a")[7] - matrix.s("a", "b")[7]), 1e-3);
    EXPECT_LT(worst_difference(results.table("flux_b")["power_w_per_m"], Numbers(3, -1)), 2e-3);
  }
}

TEST_P(ModePorts, SoDoesOneOfFittedSiliconWhoseFacesCutTheCells) {
  const Band band{frequency_of(1.7), frequency_of(1.3)};
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    Scene scene = slab_guide(polarization);
    scene.size[0] = 2 * um;
    scene.background = fit_material(library_material("silica"), band).material;
    scene.shapes = {{between_y(1.39 * um, 1.61 * um), fit_material(library_material("silicon"), band).material}};
    scene.ports = {ModePort{"a", plane_x(0.3 * um)}, ModePort{"b", plane_x(1.7 * um), true}};
    scene.s_parameters = {range(band.low, band.high, 5), {"a"}};
    const SMatrix matrix = run(device, scene).s_parameters.value();
    expect_error("Straight guide of silicon: reflection", peak(matrix.s("a", "a")), 3e-3);
    for (const Phasor& s : matrix.s("b", "a")) EXPECT_NEAR(std::norm(s), 1, 1e-3);
  }
}

TEST_P(ModePorts, APlugInAHollowGuide) {
  Scene scene = hollow_guide(0.5 * mm);
  scene.shapes = {{between_x(10 * mm, 20 * mm), {.permittivity = 2.55}}};
  const SMatrix matrix = run(device, scene).s_parameters.value();
  const std::array<std::array<double, 4>, 3> exact{
      {{0.54346, 142.78, 0.83944, -127.22}, {0.06321, 96.30, 0.99800, -173.70}, {0.39014, -138.83, 0.92075, 131.17}}};
  Numbers sizes;
  Numbers degrees;
  for (size_t f = 0; f < 3; ++f) {
    for (size_t out = 0; out < 2; ++out) {
      const Phasor s = matrix.s(matrix.ports[out], "in")[f];
      sizes.push_back(std::abs(s) - exact[f][2 * out]);
      if (f != 1 || out != 0)
        degrees.push_back(std::arg(s / std::polar(1.0, exact[f][2 * out + 1] * pi / 180)) * 180 / pi);
    }
  }
  expect_error("Plug in WR-90: size of S", peak(sizes), 0.01);
  expect_error("Plug in WR-90: phase of S, degrees", peak(degrees), 2);
}

TEST_P(ModePorts, ACouplerHandsItsPowerOver) {
  Scene scene = slab_guide(Polarization::tmz, 12.5 * nm);
  scene.size = {4.4 * um, 2.75 * um};
  scene.shapes = {{between_y(um, 1.25 * um), with_index(2.85)}, {between_y(1.5 * um, 1.75 * um), with_index(2.85)}};
  const Table modes = modes_of(scene, 2, c_band);
  expect_error("Coupler: effective indices",
               worst_difference(modes["n_eff"], Numbers{2.361109, 2.241117, 2.373610, 2.266855, 2.386594, 2.292374}),
               0.005);
  scene.sources = {ModeSource{"even", plane_x(0.1 * um)}, ModeSource{"odd", plane_x(0.1 * um), false, 1}};
  scene.monitors = {ModeAmplitudes{"end", plane_x(4.1 * um), c_band, 2}};
  scene.decay = 1e-3;
  const Table end = run(device, scene).table("end");
  Numbers lengths;
  for (size_t f = 0; f < 3; ++f) {
    const auto forward = [&](size_t row) { return Phasor(end["forward_re"][row], end["forward_im"][row]); };
    lengths.push_back(4 * pi / std::arg(forward(2 * f) / forward(2 * f + 1)));
  }
  expect_error("Coupler: length of coupling", worst_ratio_error(lengths, {6.6671, 7.2596, 7.9601}), 0.02);
  EXPECT_LT(worst_difference(end["forward_w_per_m"], Numbers(6, 1)), 2e-3);
}

TEST_P(ModePorts, AStripIn3DLaunchesOneWay) {
  Scene scene{.size = {1.2 * um, 2 * um, 2 * um}, .cell = {40 * nm, 40 * nm, 40 * nm}, .background = with_index(1.444)};
  scene.shapes = {{Cylinder{{-um, um, um}, {3 * um, um, um}, 0.23 * um}, with_index(3)}};
  scene.symmetry = {Mirror::none, Mirror::pec, Mirror::pmc};
  scene.sources = {ModeSource{"", plane_x(0.8 * um), true, 0, 2}};
  scene.monitors = {ModeAmplitudes{"ahead", plane_x(0.2 * um), c_band}, Flux{"behind", plane_x(um), c_band}};
  scene.decay = 1e-3;
  const Results results = run(device, scene);
  EXPECT_LT(worst_difference(results.table("ahead")["backward_w"], Numbers(3, 4)), 4e-3);
  EXPECT_LT(peak(results.table("behind")["power_w"]), 4e-5);
}

TEST(ModePort, MatchesAMicrostripAndJoinsALumpedPort) {
  Scene scene{.size = {20 * mm, 16.891 * mm, 6.352 * mm}, .cell = {0.5 * mm, 2.413 / 6 * mm, 0.794 / 3 * mm}};
  scene.faces[2][0] = {Boundary::pec};
  const double near = 7.239 * mm;
  const double far = 9.652 * mm;
  scene.shapes = {{Box{{-infinity, -infinity, 0}, {infinity, infinity, 0.794 * mm}}, {.permittivity = 2.2}},
                  {Box{{-infinity, near, 0.794 * mm}, {15 * mm, far, 0.794 * mm}}, pec}};
  scene.ports = {ModePort{"line", plane_x(4 * mm)}, LumpedPort{"load", {15 * mm, near, 0}, {15 * mm, far, 0.794 * mm}}};
  scene.s_parameters = {{1e9, 2e9, 4e9}};
  scene.decay = 1e-3;
  const SMatrix matrix = run(host(), scene).s_parameters.value();
  EXPECT_LT(std::abs(matrix.s("line", "line")[0]), 0.05);
  EXPECT_NEAR(std::abs(matrix.s("load", "line")[0]), 1, 0.03);
  EXPECT_LT(std::abs(matrix.s("load", "line")[1] - matrix.s("line", "load")[1]), 0.02);
  EXPECT_THROW(matrix.impedance("line"), Error);

  std::get<Box>(scene.shapes[1].geometry).max[0] = infinity;
  scene.ports[1] = ModePort{"far", plane_x(15 * mm), true};
  scene.s_parameters->excite = {"line"};
  scene.decay.reset();
  const SMatrix straight = run(host(), scene).s_parameters.value();
  expect_error("Straight microstrip: reflection", peak(straight.s("line", "line")), 3e-3);
  for (const Phasor& s : straight.s("far", "line")) EXPECT_NEAR(std::abs(s), 1, 1e-3);
}

TEST(ModePort, HasFurtherModesAndRunsOverRanks) {
  Scene scene = slab_guide(Polarization::tmz, 40 * nm);
  scene.shapes = {{between_y(1.2 * um, 1.8 * um), with_index(2.85)},
                  {Box{{1.4 * um, 1.5 * um}, {1.6 * um, 1.8 * um}}, with_index(2.6)}};
  scene.ports = {ModePort{"a", plane_x(0), false, 2}, ModePort{"b", plane_x(3 * um), true, 2}};
  scene.s_parameters = {c_band};
  const SMatrix matrix = run(host(), scene).s_parameters.value();
  EXPECT_EQ(matrix.ports, (std::vector<std::string>{"a", "a@1", "b", "b@1"}));
  EXPECT_GT(std::abs(matrix.s("b@1", "a")[1]), 0.05);
  EXPECT_LT(std::abs(matrix.s("b@1", "a")[1] - matrix.s("a", "b@1")[1]), 2e-3);
  const Results shared =
      on_two_ranks([&](const RunOptions& options) { return run(Device::open("host"), scene, options); });
  EXPECT_EQ(shared.s_parameters.value().values, matrix.values);
}

TEST(ModePort, WarnsOfAModeThatIsNotTheGuides) {
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    Scene scene = slab_guide(polarization);
    scene.s_parameters = {c_band};
    const auto notes_with = [&](double from, double to, size_t modes) {
      scene.ports = {ModePort{"a", {{um, from * um}, {um, to * um}}, false, modes}};
      return check(host(), scene).notes.size();
    };
    EXPECT_EQ(notes_with(0.5, 2.5, 1), 0U);
    EXPECT_EQ(notes_with(0.5, 2.5, 2), 1U);
    EXPECT_EQ(notes_with(0.1, 1.1, 1), 1U);
    EXPECT_EQ(notes_with(1.3, 1.7, 1), 1U);
  }
}

TEST(ModePort, WarnsOfAPlaneThatIsTooNarrowForAMicrostrip) {
  Scene scene{.size = {20 * mm, 16.891 * mm, 6.352 * mm}, .cell = {0.5 * mm, 2.413 / 6 * mm, 0.794 / 3 * mm}};
  scene.faces[2][0] = {Boundary::pec};
  scene.shapes = {{Box{{-infinity, -infinity, 0}, {infinity, infinity, 0.794 * mm}}, {.permittivity = 2.2}},
                  {Box{{-infinity, 7.239 * mm, 0.794 * mm}, {infinity, 9.652 * mm, 0.794 * mm}}, pec}};
  scene.s_parameters = {{1e9, 4e9}};
  const auto notes_with = [&](double from, double to, double height) {
    scene.ports = {ModePort{"a", {{4 * mm, from * mm, 0}, {4 * mm, to * mm, height * mm}}}};
    return std::ranges::count(check(host(), scene).notes, "ports[0]", &Note::place);
  };
  EXPECT_EQ(notes_with(0, 16.891, 6.352), 0);
  EXPECT_EQ(notes_with(6, 10.9, 2.1), 1);
}

TEST(ModePort, WarnsOfCellsThatAreTooLargeForTheIndexInAPole) {
  Scene scene = slab_guide(Polarization::tmz, 60 * nm);
  scene.ports = {ModePort{"a", plane_x(um)}};
  scene.s_parameters = {c_band};
  scene.shapes[0].material = {.permittivity = 1, .poles = {Lorentz{11, 1e15, 0}}};
  EXPECT_THAT(check(host(), scene).notes,
              testing::Contains(testing::Field(&Note::text, testing::HasSubstr("in the densest material is only"))));
}

TEST(ModePort, RefusesAndWarnsOfWhatCannotWork) {
  Scene scene = hollow_guide(mm);
  scene.s_parameters->frequencies[0] = 5e9;
  EXPECT_FAILS(check(host(), scene), "cut off at 5e+09 Hz");
  scene = hollow_guide(mm);
  std::get<ModePort>(scene.ports[0]).plane = between_x(mm, 2 * mm);
  EXPECT_FAILS(check(host(), scene), "needs a plane");
  scene = hollow_guide(mm);
  scene.faces[0][1] = {Boundary::pec};
  scene.s_parameters->excite = {"in"};
  const auto is_of_echo = [](const Note& note) { return note.text.find("back from behind") != std::string::npos; };
  EXPECT_TRUE(std::ranges::any_of(run(host(), scene).notes, is_of_echo));
}

}  // namespace
}  // namespace weft::fdtd
