#include "fdtd/work_done.hpp"
#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

using FieldScenes = InFolder;

/// A grating whose period is no whole number of cells, with its ridge across the periodic face.
const std::string ridge_toml = R"(format = 1
run = { decay = 1e-4, duration = "1 ps" }
[fdtd]
size = ["4 um", "0.65 um"]
cell = "20 nm"
polarization = "TEz"
boundary = { y = "periodic" }
materials = { ridge = { index = 3.48 }, glass = { index = 1.45 } }
shapes = [
  { type = "box", x = ["2.2 um", inf], material = "glass" },
  { type = "box", x = ["1.77 um", "2.2 um"], y = ["-0.145 um", "0.145 um"], material = "ridge" },
]
sources = [{ type = "plane_wave", direction = "+x", component = "Ey" }]
[[fdtd.monitors]]
name = "t"
type = "transmission"
input = { x = "0.6 um" }
output = { x = "3.5 um" }
wavelengths = ["1.2 um", "1.3 um", "1.45 um", "1.6 um", "1.8 um"]
formats = "csv"
)";

TEST_F(FieldScenes, ARidgeAcrossTheFaceIsWholeUnlessItDoesNotWrap) {
  const auto transmission = [&](std::string_view from, std::string_view to) {
    run("s.toml", replaced(ridge_toml, from, to));
    return csv("t.csv")["transmission"];
  };
  const std::string across = R"(["-0.145 um", "0.145 um"])";
  const double shift = 16 * 0.65e-6 / 33;
  const Numbers found = transmission(across, across);
  EXPECT_LT(worst_difference(found, transmission(across, fmt::format("[{}, {}]", shift - 0.145e-6, shift + 0.145e-6))),
            1e-6);
  EXPECT_LT(
      worst_difference(transmission(across, across + ", wrap = false"), Numbers{0.938, 0.957, 0.974, 0.984, 0.991}),
      0.001);
}

/// The exact values are from rigorous coupled-wave analysis. The grid's error is greatest where a face of the ridge
/// lies half-way between two planes, as both nearly do here with the larger cells.
TEST_F(FieldScenes, ARidgeGratingTransmitsWhatItShouldOnEachDevice) {
  const Numbers exact{0.5451, 0.0045, 0.0005, 0.2772, 0.8320};
  for (const std::string& device : test::fast_device_names()) {
    for (const auto& [cell, limit] : {std::pair{"20 nm", 0.01}, {"10 nm", 0.006}}) {
      Job::open(write("s.toml", replaced(ridge_toml, "20 nm", cell)), {.out = out})->run(test::shared_device(device));
      fdtd::expect_error(fmt::format("Grating across a periodic face, {} cells: T", cell),
                         worst_difference(csv("t.csv")["transmission"], exact), limit);
    }
  }
}

TEST_F(FieldScenes, TheRunItsPicturesAndItsGeometryFilesShareOneLayout) {
  const std::string scene = small_toml + R"([[fdtd.shapes]]
type = "box"
x = ["12 mm", "15 mm"]
material = "glass"
[[fdtd.monitors]]
name = "frame"
type = "snapshots"
components = ["Ez", "Hx"]
times = "0.2 ns"
[output]
geometry = ["map.png", "map.npy", "map.vti"]
)";
  EXPECT_EQ(fdtd::work_done_by([&] { Job::open(write("s.toml", scene), {.out = out})->run(host()); }),
            (fdtd::Work{1, 1, 1, 0}));
  EXPECT_THAT(listing(), testing::IsSupersetOf({"frame_Ez.png", "frame_Hx.png", "map.npy", "map.png", "map.vti"}));
}

TEST_F(FieldScenes, AResumedTransmissionSaysWhichRunItIsIn) {
  const std::string scene = small_toml + R"([[fdtd.monitors]]
name = "through"
type = "transmission"
input.x = "10 mm"
output.x = "18 mm"
frequencies = "10 GHz")";
  std::string said;
  const auto hear = [&](std::string_view line) { said += line; };
  const auto stop_in_main_run = [](const Progress& progress) { return progress.stage == "normalising"; };
  EXPECT_FALSE(run("s.toml", scene, {}, {.warn = hear, .progress = stop_in_main_run}).is_finished);
  EXPECT_THAT(said, testing::Not(HasSubstr("'through'")));
  EXPECT_TRUE(run("s.toml", scene, {.resume = true}, {.say = hear}).is_finished);
  EXPECT_THAT(said, HasSubstr("from step 0, after the normalising run"));
}

TEST_F(FieldScenes, AFrequencyWithNoUnitIsRefusedAtItsSource) {
  EXPECT_THAT(refusal("s.toml", replaced(small_toml, R"("10 GHz")", "5")),
              testing::StartsWith("s.toml:9: the source does nothing within the run"));
}

TEST_F(FieldScenes, AFarFieldWithNoAnglesIsPlottedOverAllOfThem) {
  fdtd::Scene scene = read_fdtd_scene(write("s.toml", small_toml));
  const auto plot_with = [&](const Numbers& phi) {
    scene.monitors = {fdtd::FarField{"far", {{0.002, 0.002}, {0.022, 0.014}}, {1e10}, phi}};
    write_results(out, scene, fdtd::run(host(), scene), {"svg"});
    return read_text(out / "far.svg");
  };
  EXPECT_EQ(plot_with({}), plot_with(fdtd::FarField::all_phi(2)));
}

TEST_F(FieldScenes, AFarFieldHasAPolarPlotOfEachCut) {
  fdtd::Scene scene{.size = {0.008, 0.008, 0.008},
                    .cell = {0.001, 0.001, 0.001},
                    .sources = {fdtd::Current{"dipole", fdtd::ez, fdtd::at({0.004, 0.004, 0.004})}},
                    .decay = 1e-2,
                    .symmetry = {fdtd::Mirror::pmc, fdtd::Mirror::pmc, fdtd::Mirror::pec}};
  scene.set_boundary(fdtd::Boundary::pml, 4);
  const fdtd::Box box = fdtd::cube({0.004, 0.004, 0.004}, 0.003);
  scene.monitors = {fdtd::FarField{"a&b", box, {2e10}, {0, 45, 180}, {}},
                    fdtd::FarField{"sphere", box, fdtd::range(1.8e10, 2.5e10, 8), fdtd::range(0, 345, 24), {}},
                    fdtd::FarField{"beam", box, {2e10}, {0}, {80, 90, 100}},
                    fdtd::FarField{"sweep", box, {2e10, 2.2e10}, {0}}};
  write_results(out, scene, fdtd::run(host(), scene), {"svg"});
  EXPECT_THAT(read_text(out / "a&b.svg"),
              testing::AllOf(HasSubstr(">a&amp;b<"), HasSubstr("φ = 0° (right) and 180° (left)<"),
                             HasSubstr("φ = 45°<"), HasSubstr(">Peak 1.8 dBi<")));
  EXPECT_THAT(read_text(out / "sphere.svg"), testing::AllOf(HasSubstr("6 of 8 frequencies"),
                                                            HasSubstr("φ = 165° (right)"), HasSubstr("φ at θ = 90°")));
  EXPECT_THAT(read_text(out / "beam.svg"), testing::Not(HasSubstr("dBi")));
  EXPECT_THAT(read_text(out / "sweep.svg"), HasSubstr("Frequency (GHz)"));
}

TEST_F(FieldScenes, OneLineHalvesASymmetricScene) {
  run("s.toml", small_toml);
  const Numbers whole = csv("trace.csv")["Ez"];
  run("s.toml", replaced(small_toml, "[fdtd]\n", "[fdtd]\nsymmetry = { y = 'pmc' }\n"));
  EXPECT_LT(worst_difference(csv("trace.csv")["Ez"], whole), 1e-5 * peak(whole));
  EXPECT_THAT(refusal("s.toml", replaced(small_toml, "[fdtd]\n", "[fdtd]\nsymmetry.y = 'pec'\n")),
              testing::StartsWith("s.toml:10: the source has the wrong parity"));
  EXPECT_THAT(refusal("s.toml", replaced(small_toml, "[fdtd]\n", "[fdtd]\nsymmetry.z = 'pec'\n")),
              testing::StartsWith("s.toml:5:"));
}

TEST_F(FieldScenes, AFarFieldTakesAnglesOfUpToTenTurns) {
  const std::string scene = small_toml +
                            "[[fdtd.monitors]]\nname = 'far'\ntype = 'far_field'\nmin = [0.002, 0.002]\n"
                            "max = [0.022, 0.014]\nfrequencies = 1e10\n";
  EXPECT_THAT(
      refusal("s.toml", scene + "phi = 1e9"),
      testing::StartsWith("s.toml:19: the monitor 'far' has the angle 1e+09, which must be from -3600 to 3600"));
  run("s.toml", scene + "phi = [-3600, 0]");
  EXPECT_NEAR(csv("far.csv")["directivity"][0], csv("far.csv")["directivity"][1], 1e-6);
}

}  // namespace
}  // namespace weft::formats
