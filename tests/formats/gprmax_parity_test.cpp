// Where gprMax's conventions are easy to miss, and where Weft does not follow it. Figures that are said to be gprMax's
// are from version 3.1.7, compiled with no fused multiply-add.
#include "formats/formats_test.hpp"
#include "scenes/gprmax/model.hpp"

namespace weft::formats {
namespace {

using testing::StartsWith;

/// It has 5 lines.
const std::string dipole_in_2d = R"(#domain: 0.12 0.12 0.002
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 1.5e-9
#waveform: ricker 1 1.5e9 w
#hertzian_dipole: z 0.04 0.08 0 w
)";
const std::string two_receivers = dipole_in_2d + "#rx: 0.07 0.084 0\n#rx: 0.06 0.04 0\n";
const std::string lower_half = "#box: 0 0 0 0.12 0.06 0.002 m\n";
const std::string cube_in_3d = R"(#domain: 0.072 0.072 0.072
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 0.9e-9
#waveform: ricker 1 3e9 w
#pml_cells: 6
#rx: 0.046 0.044 0.05
#rx: 0.04 0.03 0.024
)";

class GprMaxParity : public InFolder {
 protected:
  Numbers dataset(const std::string& path) const { return Hdf5Reader(out / "m.out").read<double>(path).values; }

  /// Of the first two receivers' strongest components of E.
  void expect_peaks(const std::string& model, const Numbers& expected, double tolerance) {
    run("m.in", model, {}, {.warn = [&](std::string_view line) { warnings += line; }});
    for (size_t r = 0; r < expected.size(); ++r) {
      double found = 0;
      for (const char axis : {'x', 'y', 'z'})
        found = std::max(found, peak(dataset(fmt::format("/rxs/rx{}/E{}", r + 1, axis))));
      EXPECT_NEAR(found / expected[r], 1, tolerance) << "receiver " << r + 1 << " of\n" << model;
    }
  }

  std::vector<std::string> receiver_names(const std::string& text) const {
    std::vector<std::string> names;
    const gprmax::Model model(write("m.in", text), {});
    for (const gprmax::Receiver& receiver : model.receivers) names.push_back(receiver.name);
    return names;
  }

  std::string warnings;
};

TEST_F(GprMaxParity, EveryRxComesBeforeAnyArray) {
  EXPECT_THAT(receiver_names(dipole_in_2d + "#rx_array: 0.04 0.04 0 0.08 0.04 0 0.02 0 0\n#rx: 0.07 0.084 0\n"),
              ElementsAre("Rx(35,42,0)", "Rx(20,20,0)", "Rx(30,20,0)", "Rx(40,20,0)"));
}

TEST_F(GprMaxParity, AnArrayThroughA2dModelHasASecondLayerOfZeros) {
  const std::string model = dipole_in_2d + "#rx: 0.07 0.084 0\n#rx_array: 0.04 0.04 0 0.08 0.04 0.002 0.02 0 0\n";
  EXPECT_THAT(receiver_names(model), ElementsAre("Rx(35,42,0)", "Rx(20,20,0)", "Rx(20,20,1)", "Rx(30,20,0)",
                                                 "Rx(30,20,1)", "Rx(40,20,0)", "Rx(40,20,1)"));
  expect_peaks(model, {2283.2, 2014.6}, 3e-5);
  for (const char* output : {"Ez", "Hx", "Hy"}) EXPECT_EQ(peak(dataset(std::string("/rxs/rx3/") + output)), 0);
  EXPECT_THAT(warnings, HasSubstr("m.in:7: warning: as in gprMax, half of these receivers"));
}

TEST_F(GprMaxParity, ATriangleHasTheCellsOnItsSidesThatGprMaxKeeps) {
  expect_peaks(cube_in_3d +
                   "#voltage_source: x 0.036 0.036 0.036 50 w\n"
                   "#triangle: 0.036 0.036 0.036 0.016 0.016 0.036 0.016 0.056 0.036 0 pec\n"
                   "#triangle: 0.038 0.036 0.036 0.058 0.016 0.036 0.058 0.056 0.036 0 pec\n",
               {2.8867, 3.7327}, 2e-5);
  EXPECT_THAT(warnings, testing::AllOf(HasSubstr("m.in:9: warning: gprMax's rounding leaves out 17 of the cells"),
                                       testing::Not(HasSubstr("m.in:10:"))));
  // Prisms, of which the second is so slim that some of its rows have no cell.
  expect_peaks(two_receivers +
                   "#material: 6 0.01 1 0 soil\n#triangle: 0.05 0.07 0 0.09 0.03 0 0.03 0.05 0 0.002 pec\n"
                   "#triangle: 0.05 0.074 0 0.1 0.09 0 0.098 0.092 0 0.002 soil n\n"
                   "#triangle: 0.05 0.08 0 0.064 0.094 0 0.064 0.066 0 0.002 soil\n",
               {2070.2}, 6e-5);
}

TEST_F(GprMaxParity, APoleOfFreeSpaceFillsTheBackgroundButNotItsMeans) {
  const std::string model = two_receivers + "#add_dispersion_debye: 1 3 1e-10 free_space\n";
  expect_peaks(model, {1108.9, 742.51}, 6e-4);
  expect_peaks(model +
                   "#material: 6 0.01 1 0 soil\n#box: 0.024 0.024 0 0.09 0.06 0.002 soil\n"
                   "#cylinder: 0.05 0.05 0 0.05 0.05 0.002 0.014 free_space\n",
               {1062.9, 558.92}, 6e-4);
}

TEST_F(GprMaxParity, AnEdgeAmongVoxelsHasTheLastOfItsCells) {
  write("materials.txt", "#material: 4 0 1 0 soil\n#material: 1 inf 1 0 metal\n");
  Hdf5Writer file;
  file.set_attribute("/", "dx_dy_dz", std::array{0.002, 0.002, 0.002});
  file.add("data", std::vector<float>{1, 0, 0, 0}, {2, 2, 1});
  write("objects.h5", file.bytes());
  // Of the metal cell's four edges, the three later cells leave it one.
  run("m.in", two_receivers +
                  "#material: 4 0 1 0 soil\n#box: 0.05 0.08 0 0.054 0.084 0.002 soil n\n"
                  "#edge: 0.05 0.08 0 0.05 0.08 0.002 pec\n");
  const Numbers expected = dataset("/rxs/rx1/Ez");
  run("m.in", two_receivers + "#geometry_objects_read: 0.05 0.08 0 objects.h5 materials.txt\n");
  EXPECT_LT(worst_difference(dataset("/rxs/rx1/Ez"), expected), 1e-6 * peak(expected));
}

/// So thin a PML echoes enough to tell the profiles apart. With the default ones, the peaks are 5673 and 287.5.
TEST_F(GprMaxParity, APmlHasTheGivenProfilesOfEitherOrderAndFormulation) {
  const std::string flat =
      "#domain: 0.03 0.026 0.001\n#dx_dy_dz: 0.001 0.001 0.001\n#time_window: 400\n#pml_cells: 3 4 0 5 2 0\n"
      "#waveform: ricker 1 6e9 w\n#hertzian_dipole: z 0.006 0.008 0 w\n#rx: 0.022 0.02 0\n";
  const std::string solid =
      "#domain: 0.02 0.018 0.017\n#dx_dy_dz: 0.001 0.001 0.001\n#time_window: 300\n#pml_cells: 3 4 2 5 2 4\n"
      "#waveform: ricker 1 8e9 w\n#hertzian_dipole: z 0.005 0.006 0.005 w\n#rx: 0.013 0.014 0.011\n";
  const std::vector<std::tuple<std::string, double, double>> cases{
      {"#pml_cfs: constant forward 0 0 constant forward 1 1 quartic forward 0 None", 5672.79, 287.526},
      {"#pml_cfs: linear reverse 0.01 0.3 constant forward 1 1.5 linear forward 0.2 2", 5875.96, 326.497},
      {"#pml_cfs: constant forward 0 0 constant forward 1 1 sextic forward 0 0.5836\n"
       "#pml_cfs: constant forward 0.05 0.05 cubic forward 1 8 quadratic forward 0 5.8357",
       5764.54, 301.075},
      {"#pml_formulation: mripml\n#pml_cfs: quadratic reverse 0 0.15 quartic forward 1 12 quartic forward 0 0", 6043.3,
       305.108},
      {"#pml_formulation: MRIPML\n#pml_cfs: quadratic reverse 0 0.15 quartic forward 1 12 quartic forward 0 7\n"
       "#pml_cfs: linear reverse 0 0.8 constant forward 0 0 quadratic forward 0.1 3",
       5960.08, 300.78}};
  for (const auto& [lines, in_2d, in_3d] : cases) {
    expect_peaks(flat + lines, {in_2d}, 1e-5);
    expect_peaks(solid + lines, {in_3d}, 1.5e-4);
  }
}

TEST_F(GprMaxParity, ViewsCountBlocksAndNumberSourcesAsItDoes) {
  run("m.in", dipole_in_2d +
                  "#voltage_source: z 0.048 0.08 0 50 w\n"
                  "#geometry_view: 0.04 0.08 0 0.062 0.082 0.002 0.008 0.002 0.002 cells n\n"
                  "#snapshot: 0.04 0.08 0 0.062 0.1 0.002 0.008 0.008 0.002 100 shot\n");
  EXPECT_THAT(vtk_values<std::int8_t>(read_text(out / "cells.vti"), "Sources_PML"), ElementsAre(2, 3, 0));
  // 11 cells make 3 blocks of 4, and 10 make 2.
  EXPECT_EQ(vtk_values<float>(read_text(out / "m_snaps/shot.vti"), "E-field").size(), 3 * 3 * 2);
}

TEST_F(GprMaxParity, ASourceThatDoesNothingIsRefusedButALoadIsNot) {
  for (const std::string type : {"gaussian", "gaussiandot", "gaussiandotnorm", "gaussiandotdot", "gaussiandotdotnorm",
                                 "gaussianprime", "gaussiandoubleprime", "ricker", "sine", "contsine"}) {
    EXPECT_THAT(refusal("m.in", replaced(two_receivers, "ricker 1 1.5e9", type + " 7 1.5")),
                StartsWith("m.in:5: the source 'HertzianDipole(20,40,0)' does nothing within the run"));
  }
  write("w.txt", "time late\n0 0\n1 0\n2 1\n");
  for (const std::string line :
       {"#hertzian_dipole: z 0.05 0.05 0 w 2 3", "#transmission_line: z 0.05 0.05 0 50 w 0 1e-11",
        "#magnetic_dipole: x 0.05 0.05 0 late\n#excitation_file: w.txt"})
    EXPECT_THAT(refusal("m.in", two_receivers + line),
                testing::AllOf(StartsWith("m.in:8:"), HasSubstr("does nothing")));
  run("m.in", two_receivers + "#waveform: gaussian 0 1e9 off\n#transmission_line: z 0.05 0.05 0 50 off\n");
  EXPECT_GT(peak(dataset("/tls/tl1/Vtotal")), 0.1);
}

TEST_F(GprMaxParity, ReceiversHaveALimitAndCountInTheMemory) {
  std::string lines;
  for (int i = 0; i < 100'000; ++i) lines += "#rx: 0.05 0.05 0\n";
  EXPECT_FAILS(receiver_names(dipole_in_2d + lines + "#rx: 0.05 0.05 0\n"),
               "m.in:100006: #rx is receiver number 100001, and a model can have 100000 at most");
  EXPECT_THAT(refusal("m.in", replaced(dipole_in_2d, "0.12 0.12", "0.9 0.9") +
                                  "#rx_array: 0.03 0.03 0 0.828 0.528 0 0 0 0\n#rx: 0.05 0.05 0\n"),
              StartsWith("m.in:6: #rx_array takes the model to 100001 receivers"));

  // The file alone has 319 floats for each of 6 outputs of each receiver.
  std::string said;
  Job::open(write("m.in", dipole_in_2d + lines.substr(0, lines.size() / 100)), {.out = out})
      ->check(host(), {.say = [&](std::string_view line) { said += line; }});
  const std::string memory = said.substr(said.find("memory:") + 7);
  EXPECT_THAT(memory, HasSubstr(" MB on host"));
  EXPECT_THAT(std::stod(memory) / (1000 * 6 * 319 * 4e-6), testing::AllOf(testing::Gt(2), testing::Lt(5)));
}

/// gprMax leaves ε₀ out of the pole's conductivity, so that the second receiver, which is in the plasma, has nothing.
TEST_F(GprMaxParity, ADrudeMaterialIsNoPerfectConductor) {
  expect_peaks(two_receivers + "#material: 1 0 1 0 m\n#add_dispersion_drude: 1 1e9 1e9 m m\n" + lower_half,
               {2459.1, 1756.8}, 6e-5);
}

/// gprMax gives such a surface μ = 1, and has peaks of 2321 and 2854, and of 452 and 954.
TEST_F(GprMaxParity, ASmoothedMagneticSurfaceHasTheMeanPermeability) {
  const std::string ferrite = "#material: 2 0 4 0 m\n";
  expect_peaks(two_receivers + ferrite + lower_half + "#cylinder: 0.06 0.07 0 0.06 0.07 0.002 0.008 m\n",
               {2254.6, 2940.8}, 2e-5);
  expect_peaks(cube_in_3d + ferrite + "#magnetic_dipole: y 0.03 0.03 0.036 w\n#box: 0.02 0.02 0.02 0.05 0.05 0.046 m\n",
               {444.47, 920.9}, 2e-5);
}

/// gprMax ignores the second line, and has peaks of 1959 and 1138.
TEST_F(GprMaxParity, TwoLinesOfPolesAddUp) {
  const std::string model = two_receivers + "#material: 2 0 1 0 m\n" + lower_half;
  for (const char* poles : {"#add_dispersion_debye: 2 3 1e-10 5 3e-10 m\n",
                            "#add_dispersion_debye: 1 3 1e-10 m\n#add_dispersion_debye: 1 5 3e-10 m\n"})
    expect_peaks(model + poles, {1934.9, 844.73}, 4e-5);
}

/// gprMax's line starts with what its incident wave left in it, so there the start depends on the window's length.
TEST_F(GprMaxParity, ALineStartsAtRest) {
  const std::string model = replaced(replaced(two_receivers, "ricker", "contsine"), "#hertzian_dipole: z 0.04 0.08 0",
                                     "#transmission_line: z 0.04 0.08 0 50");
  run("m.in", model);
  const Numbers start = dataset("/tls/tl1/Vtotal");
  EXPECT_EQ(peak(std::span(start).first(5)), 0);
  expect_peaks(replaced(model, "1.5e-9", "4e-9"), {80.519}, 1e-5);
  const Numbers whole = dataset("/tls/tl1/Vtotal");
  EXPECT_EQ(worst_difference(std::span(whole).first(start.size()), start), 0);
}

}  // namespace
}  // namespace weft::formats
