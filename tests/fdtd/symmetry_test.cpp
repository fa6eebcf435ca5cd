// A scene with mirrors gives the results of the same scene without them, or is refused.
#include <thread>

#include "fdtd/busy_scene.hpp"
#include "fdtd/thread_rank.hpp"

namespace weft::fdtd {
namespace {

using Mirrors = std::array<Mirror, 3>;

Scene with_mirrors(Scene scene, const Mirrors& mirrors) {
  scene.symmetry = mirrors;
  return scene;
}

/// Expects all results to agree to rounding. A column that is zero by symmetry is measured by the others of its unit.
void expect_whole_results(const Results& found, const Results& expected, double share = 2e-5) {
  EXPECT_EQ(found.steps, expected.steps);
  EXPECT_NEAR(found.level, expected.level, 1e-3 * expected.level + 1e-7);
  ASSERT_EQ(found.monitors.size(), expected.monitors.size());
  const auto expect_close = [&](const auto& values, const auto& wanted, double scale, const std::string& name) {
    ASSERT_EQ(values.size(), wanted.size()) << name;
    double worst = 0;
    for (size_t i = 0; i < values.size(); ++i) worst = std::max<double>(worst, std::abs(values[i] - wanted[i]));
    EXPECT_GT(scale, 0) << name;
    EXPECT_LE(worst, share * scale) << name;
  };
  for (const auto& [name, result] : expected.monitors) {
    if (const auto* frames = std::get_if<Frames>(&result)) {
      expect_close(found.frames(name).values, frames->values, peak(frames->values), name);
    } else if (const auto* phasors = std::get_if<Phasors>(&result)) {
      expect_close(found.phasors(name).values, phasors->values, peak(phasors->values), name);
    } else {
      for (const Table::Column& column : std::get<Table>(result).columns) {
        if (column.name.find("_db") != std::string::npos || column.name == "axial_ratio") continue;
        double scale = 0;
        for (const Table::Column& other : std::get<Table>(result).columns)
          scale = std::max(scale, other.name[0] == column.name[0] &&
                                          other.name.ends_with("_s") == column.name.ends_with("_s") &&
                                          other.name.find("_db") == std::string::npos
                                      ? peak(other.values)
                                      : 0);
        expect_close(found.table(name)[column.name], column.values, scale, name + ": " + column.name);
      }
    }
  }
}

/// Calls `add(point, sign)` for a point and its images, with the sign that a component has at each.
template <class Add>
void for_images(const Scene& scene, const Mirrors& mirrors, const Point& point, Component component, const Add& add) {
  std::vector<std::pair<Point, double>> images{{point, 1}};
  for (size_t a = 0; a < 3; ++a) {
    if (mirrors[a] == Mirror::none) continue;
    const bool is_normal = static_cast<size_t>(component) % 3 == a;
    for (auto [image, sign] : std::vector(images)) {
      image[a] = scene.size[a] - image[a];
      images.emplace_back(image, (is_normal == is_electric(component)) == (mirrors[a] == Mirror::pec) ? sign : -sign);
    }
  }
  for (const auto& [image, sign] : images) add(image, sign);
}

/// Draws a scene with these mirrors: counts of cells, faces, smoothed and conducting shapes, and sources with images.
Scene random_symmetric_scene(std::mt19937& random, size_t dimensions, const Mirrors& mirrors) {
  const auto pick = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
  Scene scene{
      .cell = {mm, mm, mm}, .polarization = pick(3) == 0 ? Polarization::tmz : Polarization::tez, .duration = 90e-12};
  for (size_t a = 0; a < dimensions; ++a) {
    scene.size[a] = (9 + pick(6)) * mm;
    scene.faces[a].fill({Boundary(pick(4)), 2 + pick(2)});
  }
  const auto somewhere = [&] {
    Point point{};
    for (size_t a = 0; a < dimensions; ++a) point[a] = scene.size[a] * (0.1 + pick(1000) / 1237.0);
    return point;
  };
  const Point middle{scene.size[0] / 2, scene.size[1] / 2, scene.size[2] / 2};
  const Material mixed{.permittivity = 2, .permeability = 1.5, .conductivity = 1, .poles = {Lorentz{1, 30e9, 5e9}}};
  scene.shapes = {{Sphere{middle, 3.37 * mm}, {.permittivity = 5}}};
  for (const auto& [radius, material] : {std::pair(2.3 * mm, Material{.permittivity = 3}), {1.4 * mm, mixed}}) {
    for_images(scene, mirrors, somewhere(), ez, [&, radius = radius, material = material](const Point& center, double) {
      scene.shapes.push_back({Sphere{center, radius}, material});
    });
  }
  const Waveform pulse = Waveform::ricker(25e9, 25e-12);
  for (const Component component : scene.components()) {
    for_images(scene, mirrors, somewhere(), component, [&](const Point& point, double sign) {
      scene.sources.emplace_back(Current{"", component, at(point), is_electric(component) ? sign : 377 * sign, pulse});
    });
  }
  scene.monitors = {Probe{"probe", scene.components(), somewhere()},
                    Snapshots{"frames", scene.components(), {}, {90e-12}},
                    FrequencyFields{"phasors", scene.components(), {}, {25e9}}};
  if (pick(3) == 0) scene.refine = {{cube(middle, 1.05 * mm), {0.7 * mm, 0.7 * mm, 0.7 * mm}}};
  if (pick(3) == 0) scene.shapes[0].material = {.permittivity = 2, .poles = {Drude{60e9, 5e9}}};
  if (pick(3) == 0) scene.shapes.push_back({Sphere{middle, 1.83 * mm}, pec});
  return scene;
}

using RandomSymmetry = test::OnDevice;

TEST_P(RandomSymmetry, ScenesGiveTheFieldsOfTheWhole) {
  std::mt19937 random(7);
  for (int round = 0; round < (GetParam() == "host" ? 48 : 4); ++round) {
    SCOPED_TRACE(round);
    const size_t dimensions = round % 12 == 1 ? 3 : 2;
    Mirrors mirrors{};
    while (mirrors == Mirrors{}) {
      for (size_t a = 0; a < dimensions; ++a) mirrors[a] = Mirror(random() % 3);
    }
    Scene whole = random_symmetric_scene(random, dimensions, mirrors);
    // The sources that fell into the conductor are left out.
    std::erase_if(whole.sources, [&](const Source& source) {
      const Point& at = std::get<Current>(source).region.min;
      return std::hypot(at[0] - whole.size[0] / 2, at[1] - whole.size[1] / 2, at[2] - whole.size[2] / 2) < 2 * mm;
    });
    const PreparedScene scene(with_mirrors(whole, mirrors));
    const Results results = run(device, scene);
    expect_whole_results(results, run(device, whole), 2e-5);
    const Results split = run(device, scene, {.max_buffer_bytes = dimensions == 3 ? 3e3 : 100});
    EXPECT_TRUE(split.frames("frames").values == results.frames("frames").values);
  }
}

WEFT_TEST_ON(RandomSymmetry, devices_for_short_problems());

using Symmetry = test::OnDevice;

TEST_P(Symmetry, AQuarterScattersAndTransmitsAsTheWholeDoes) {
  const Point middle{9 * mm, 8.5 * mm, 8 * mm};
  Scene scene{
      .size = {18 * mm, 17 * mm, 16 * mm},
      .cell = {mm, mm, mm},
      .shapes = {{Sphere{middle, 2.7 * mm}, {.permittivity = 4, .conductivity = 1}}},
      .sources = {PlaneWave{.component = ez}},
      .monitors = {Scattering{"sections", cube(middle, 4 * mm), {20e9, 25e9}}, Flux{"flux", plane_x(14 * mm), {20e9}},
                   FarField{"far", cube(middle, 4 * mm), {25e9}, {0, 70, 200}, {30, 100}}},
      .decay = 1e-2};
  scene.set_boundary(Boundary::pml, 3);
  const Mirrors mirrors{Mirror::none, Mirror::pmc, Mirror::pec};
  EXPECT_EQ(check(device, with_mirrors(scene, mirrors)).cells, (Index{24, 12, 11}));
  expect_whole_results(run(device, with_mirrors(scene, mirrors)), run(device, scene));
  EXPECT_EQ(map_materials(with_mirrors(scene, mirrors), lattice_of(with_mirrors(scene, mirrors), {})).permittivity,
            map_materials(scene, lattice_of(scene, {})).permittivity);

  scene.faces[1].fill({Boundary::periodic});
  scene.faces[2].fill({Boundary::periodic});
  scene.monitors = {Transmission{"array", plane_x(4 * mm), plane_x(15 * mm), {12e9, 15e9}}};
  scene.duration = 0.7e-9;
  expect_whole_results(run(device, with_mirrors(scene, mirrors)), run(device, scene));
}

TEST_P(Symmetry, ACavityRingsAtTheSameFrequencies) {
  Scene scene = small_scene();
  scene.set_boundary(Boundary::pec);
  scene.background.conductivity = 0.002;
  scene.monitors = {Resonances{"modes", ez, {31 * mm, 27 * mm}, {4e9, 13e9}}};
  scene.duration = 5e-9;
  expect_whole_results(run(device, with_mirrors(scene, {Mirror::pmc, Mirror::pmc})), run(device, scene), 2e-3);
}

/// A strip over a ground, along x. Its ports span its width, across the mirror on y, and a series circuit lies in it.
Scene strip_circuit(double width) {
  const double middle = width / 2;
  const auto across = [&](double x_from, double z_from, double x_to, double z_to) {
    return Box{{x_from * mm, middle - 1.5 * mm + std::fmod(width / mm + 1, 2) * mm / 2, z_from * mm},
               {x_to * mm, middle + 1.5 * mm - std::fmod(width / mm + 1, 2) * mm / 2, z_to * mm}};
  };
  Scene scene{.size = {12 * mm, width, 5 * mm},
              .cell = {mm, mm, mm},
              .shapes = {{across(2, 2, 5, 2), pec}, {across(7, 2, 10, 2), pec}},
              .duration = 0.6e-9,
              .ports = {LumpedPort{"in", across(2, 0, 2, 2).min, across(2, 0, 2, 2).max},
                        LumpedPort{"out", across(10, 0, 10, 2).min, across(10, 0, 10, 2).max, 75}},
              .elements = {{across(5, 2, 7, 2).min, across(5, 2, 7, 2).max, 10, 1e-9, 0.3e-12}},
              .s_parameters = SParameters{{6e9, 12e9, 18e9}}};
  scene.set_boundary(Boundary::pml, 3);
  scene.faces[2][0].type = Boundary::pec;
  return scene;
}

TEST_P(Symmetry, PortsAndElementsAcrossAMirrorKeepTheirSParameters) {
  for (const double width : {8 * mm, 9 * mm}) {
    const Scene scene = strip_circuit(width);
    const SMatrix whole = *run(device, scene).s_parameters;
    const SMatrix half = *run(device, with_mirrors(scene, {Mirror::none, Mirror::pmc})).s_parameters;
    for (size_t i = 0; i < whole.values.size(); ++i) EXPECT_LT(std::abs(half.values.at(i) - whole.values[i]), 1e-5);
    EXPECT_GT(peak(whole.s("out", "in")), 0.5);
  }
}

TEST_P(Symmetry, LinesAndGeneratorsWorkOnAMirrorAndBeyondIt) {
  const Waveform pulse = Waveform::ricker(25e9, 25e-12);
  Scene scene{.size = {12 * mm, 11 * mm}, .cell = {mm, mm}, .polarization = Polarization::tez, .duration = 0.2e-9};
  scene.set_boundary(Boundary::pml, 3);
  scene.sources = {TransmissionLine{"on both", Axis::y, {6 * mm, 5.5 * mm}, 50, 1, pulse},
                   VoltageSource{"hard", Axis::y, {3 * mm, 5.5 * mm}, 0, 0.2, pulse},
                   VoltageSource{"twin", Axis::y, {9 * mm, 5.5 * mm}, 0, 0.2, pulse}};
  for_images(scene, {Mirror::pmc, Mirror::pec}, {2.5 * mm, 3 * mm}, ex, [&](const Point& point, double sign) {
    scene.sources.emplace_back(
        TransmissionLine{std::to_string(scene.sources.size()), Axis::x, point, 70, 0.5 * sign, pulse});
  });
  scene.monitors = {Snapshots{"frames", {hz}, {}, {0.1e-9}}};
  expect_whole_results(run(device, with_mirrors(scene, {Mirror::pmc, Mirror::pec})), run(device, scene));
}

WEFT_TEST_ON(Symmetry, fast_device_names());

TEST(MirroredScenes, RanksShareTheSteppedHalf) {
  for (const auto& [ends, height] : {std::pair(Boundary::periodic, 25 * mm), {Boundary::pml, 20 * mm}}) {
    Scene scene{.size = {12 * mm, height},
                .cell = {mm, mm},
                .polarization = Polarization::tez,
                .shapes = {{Sphere{{6 * mm, height / 2}, 4.3 * mm}, {.permittivity = 4, .conductivity = 2}}},
                .sources = {Current{"feed", ey, at({2 * mm, height / 2}), 1, Waveform::ricker(25e9, 25e-12)}},
                .monitors = {Snapshots{"frames", {ex, ey, hz}, {}, {0.2e-9}}, Flux{"flux", plane_x(11 * mm), {20e9}}},
                .duration = 0.2e-9,
                .symmetry = {Mirror::none, Mirror::pec}};
    scene.faces[1].fill({ends, 3});
    ThreadRank::Post post{std::vector<std::array<std::string, 2>>(2)};
    std::array ranks{ThreadRank(post, 0), ThreadRank(post, 1)};
    const std::jthread second([&] { run(Device::open("host"), scene, {.team = &ranks[1]}); });
    expect_same(run(host(), scene, {.team = &ranks[0]}), run(host(), scene));
  }
}

TEST(MirroredScenes, ARunResumesToTheSameBits) {
  const Scene whole = small_scene();
  const Scene scene = with_mirrors(whole, {Mirror::pmc, Mirror::pmc});
  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  // It writes a checkpoint before each batch, and leaves the last.
  const RunOptions options{.checkpoints = Checkpoints{file, 0, true}};
  const Results unbroken = run(host(), scene, options);
  EXPECT_FALSE(can_resume(host(), whole, options));
  EXPECT_TRUE(can_resume(host(), scene, options));
  expect_same(run(host(), scene, options), unbroken);
  remove_checkpoints(file);
}

TEST(MirroredScenes, AGradedGridIsMadeSymmetric) {
  Scene scene = with_mirrors(small_scene(), {Mirror::pmc, Mirror::pmc});
  scene.refine = {{{{5 * mm, 19.9 * mm}, {9.3 * mm, 26 * mm}}, {0.3 * mm, 0.4 * mm}}};
  const Plan plan = check(host(), scene);
  for (const Numbers& planes : std::span(plan.planes).first(2)) {
    for (size_t i = 0; i < planes.size(); ++i) EXPECT_NEAR(planes[i] + planes[planes.size() - 1 - i], 40 * mm, 1e-12);
    for (size_t i = 2; i < planes.size(); ++i)
      EXPECT_LT(std::abs(std::log((planes[i] - planes[i - 1]) / (planes[i - 1] - planes[i - 2]))), std::log(1.51));
  }
  const Numbers uniform = run(host(), with_mirrors(scene, {})).table("probe")["Ez"];
  EXPECT_NEAR(peak(run(host(), scene).table("probe")["Ez"]), peak(uniform), 0.01 * peak(uniform));
}

TEST(MirroredScenes, AnOddCountGrowsOnlyIfAWireLiesOnTheMirror) {
  Scene scene = with_mirrors(small_scene(), {Mirror::none, Mirror::pmc});
  scene.cell[1] = 40 * mm / 41;
  EXPECT_DOUBLE_EQ(check(host(), scene).cell[1], 40 * mm / 41);
  scene.shapes = {{Wire{{5 * mm, 20 * mm}, {9 * mm, 20 * mm}}, pec}};
  const Plan plan = check(host(), scene);
  EXPECT_DOUBLE_EQ(plan.cell[1], 40 * mm / 42);
  EXPECT_THAT(plan.notes.at(0).text, testing::HasSubstr("on each side of the mirror"));
}

TEST(MirroredScenes, ShapesAreJudgedByWhatTheyPutOnTheGrid) {
  Scene scene = with_mirrors(small_scene(), {Mirror::pmc, Mirror::pmc});
  const auto check_with = [&](std::vector<Shape> shapes) {
    scene.shapes = std::move(shapes);
    return check(host(), scene);
  };
  const Material glass{.name = "glass", .permittivity = 4};
  const Shape slab{between_x(12 * mm, 28 * mm), glass};
  const Shape hidden{square({15 * mm, 9 * mm}, mm), pec};
  EXPECT_THAT(
      check_with({hidden, {between_x(12 * mm, 17.3 * mm), {.permittivity = 4}}, {between_x(17.3 * mm, 28 * mm), glass}})
          .notes,
      testing::IsEmpty());
  EXPECT_FAILS(check_with({slab, hidden}), "shapes[1]", "not symmetric about the mirror at x = 0.02 m");
  EXPECT_FAILS(check_with({slab, {Sphere{{20 * mm, 20.02 * mm}, 5 * mm}, {}, {}, true, "hole"}}), "'hole'",
               "mirror at y");
  EXPECT_FAILS(check_with({slab, {Wire{{30 * mm, 10 * mm}, {30 * mm, 30 * mm}}, pec}}), "shapes[1]", "mirror at x");
  EXPECT_FAILS(
      check_with({{between_x(5 * mm, 6 * mm), glass}, {between_x(34 * mm, 35 * mm), {.permittivity = 4.0001}}}),
      "not symmetric");
  EXPECT_FAILS(check_with({{between_x(5 * mm, 9 * mm), {.permeability = 2}}}), "not symmetric");
  Map map{square({20 * mm, 20 * mm}, 9 * mm), {{3, 1, 1}, {2, 3, 2}}};
  EXPECT_THAT(check_with({{map}}).notes, testing::IsEmpty());
  map.permittivity.values[2] = 2.0001F;
  EXPECT_FAILS(check_with({{map}}), "not symmetric");

  // Ties go to the lower plane, which is harmless far from the mirror but could close a gap in a cell that it halves.
  const auto sheet = [](double x) { return Shape{Box{{x * mm, 8 * mm}, {x * mm, 32 * mm}}, pec}; };
  EXPECT_THAT(check_with({sheet(10.5), sheet(29.5)}).notes.at(0).text,
              testing::HasSubstr("falls unevenly on the grid"));
  scene.cell[0] = 40 * mm / 41;
  std::get<Current>(scene.sources[0]).region = {{5 * mm, 20 * mm}, {35 * mm, 20 * mm}};
  EXPECT_FAILS(check_with({sheet(20 - 40.0 / 41), sheet(20 + 40.0 / 41)}),
               "falls unevenly on the grid beside the mirror", "one cell more on x");

  // The arms of a V, with a gap of one cell, are drawn from left to right.
  const auto point = [](double cells, double y) { return Point{(20 + cells * 40 / 41) * mm, y * mm}; };
  scene.symmetry[1] = Mirror::none;
  EXPECT_THAT(
      check_with({{Wire{point(-5.5, 15), point(-0.5, 10)}, pec}, {Wire{point(0.5, 10), point(5.5, 15)}, pec}}).notes,
      testing::IsEmpty());

  scene.symmetry = {Mirror::none, Mirror::pmc};
  scene.sources = {Current{"sheet", ez, plane_x(3 * mm)}};
  scene.monitors = {Transmission{"t", plane_x(8 * mm), plane_x(32 * mm), {10e9}}};
  scene.reference_shapes = {hidden};
  EXPECT_FAILS(check_with({}), "reference_shapes[0]", "not symmetric");
}

TEST(MirroredScenes, FacesSourcesAndPortsThatBreakTheSymmetryAreRefused) {
  Scene scene = with_mirrors(small_scene(), {Mirror::pec});
  EXPECT_FAILS(check(host(), scene), "sources[0]", "'feed' has the wrong parity", R"(needs x = "pmc", not "pec")");
  scene.sources.emplace_back(Current{"loop", hy, at({20 * mm, 9 * mm})});
  EXPECT_FAILS(check(host(), scene), "'feed'", "does not suit the source 'loop'");

  scene = with_mirrors(small_scene(), {Mirror::pmc});
  const Current left{"left", ez, at({8 * mm, 9 * mm}), 1, Waveform::ricker(9e9)};
  scene.sources.emplace_back(left);
  EXPECT_FAILS(check(host(), scene), "'left' is not symmetric");
  Current& right = std::get<Current>(scene.sources.emplace_back(Current{"right", ez, at({32 * mm, 9 * mm}), -1}));
  right.waveform = left.waveform;
  right.waveform.value = [&](double time) { return -left.waveform.value(time); };
  EXPECT_NO_THROW(check(host(), scene));
  right.waveform = Waveform::ricker(9.01e9);
  right.amplitude = 1;
  EXPECT_FAILS(check(host(), scene), "'left' is not symmetric");
  scene.sources = {PlaneWave{"wave"}};
  EXPECT_FAILS(check(host(), scene), "'wave' is not symmetric");
  scene.sources.emplace_back(PlaneWave{"back", Axis::x, true});
  expect_whole_results(run(host(), scene), run(host(), with_mirrors(scene, {})));

  scene.faces[0][1].pml_cells = 12;
  EXPECT_FAILS(check(host(), scene), "x_min and x_max", "PML cells");
  scene.faces[0][1].type = Boundary::pec;
  EXPECT_FAILS(check(host(), scene), "x_min and x_max", "boundaries");
  EXPECT_FAILS(check(host(), with_mirrors(small_scene(), {Mirror::none, Mirror::none, Mirror::pec})), "2D scene");

  scene = strip_circuit(8 * mm);
  EXPECT_FAILS(check(host(), with_mirrors(scene, {Mirror::none, Mirror::pec})), "port 'in' has the wrong parity");
  std::get<LumpedPort>(scene.ports[1]).resistance = 50;
  EXPECT_FAILS(check(host(), with_mirrors(scene, {Mirror::pmc})), "port 'in' is not symmetric");
  scene.elements[0].to[1] = 4 * mm;
  EXPECT_FAILS(check(host(), with_mirrors(scene, {Mirror::none, Mirror::pmc})), "elements[0]", "not symmetric");
}

}  // namespace
}  // namespace weft::fdtd
