// Fractal boxes, sectors and geometry files. The figures are from gprMax 3.1.7 under NumPy 1.26.
#include "formats/formats_test.hpp"
#include "scenes/gprmax/fourier.hpp"
#include "scenes/gprmax/numpy_random.hpp"

namespace weft::formats {
namespace {

using testing::StartsWith;

/// Both have 10 lines. Their sizes in cells are 47 × 12 × 30 and 53 × 1 × 40, so that each has a large prime.
const std::string ground_in_3d = R"(#domain: 0.094 0.024 0.06
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 120
#pml_cells: 2
#pml_cfs: constant forward 0 0 constant forward 1 1 quartic forward 0 3
#waveform: ricker 1 5e9 w
#hertzian_dipole: y 0.04 0.012 0.052 w
#rx: 0.06 0.014 0.03
#soil_peplinski: 0.5 0.5 2.0 2.66 0.001 0.25 soil
#material: 5 0.01 1 0 sand
)";
const std::string ground_in_2d = R"(#domain: 0.106 0.002 0.08
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 400
#pml_cells: 5 0 5 5 0 5
#pml_cfs: constant forward 0 0 constant forward 1 1 quartic forward 0 3
#waveform: ricker 1 2e9 w
#hertzian_dipole: y 0.04 0 0.066 w
#rx: 0.07 0 0.03
#soil_peplinski: 0.3 0.4 1.7 2.66 0.05 0.25 soil
#material: 5 0.01 1 0 sand
)";
const std::string meadow = R"(#fractal_box: 0 0 0.008 0.094 0.024 0.03 1.5 1 0.7 2 20 soil b 7
#add_surface_roughness: 0 0 0.03 0.094 0.024 0.03 1.7 1 2 0.024 0.036 b 123456789012345678901234567890123456789012345
#add_surface_water: 0 0 0.03 0.094 0.024 0.03 0.03 b
#add_surface_roughness: 0.01 0.004 0.008 0.08 0.02 0.008 2.1 1 1 0.002 0.012 b 0
#add_grass: 0.004 0 0.03 0.09 0.024 0.03 1.2 0.038 0.058 40 b 5
)";
const std::string bank = R"(#fractal_box: 0.02 0 0 0.106 0.002 0.05 1.8 1 1 1 30 soil b 42
#add_surface_roughness: 0.02 0 0.05 0.106 0.002 0.05 1.3 1 1 0.04 0.058 b 3
#add_surface_roughness: 0.02 0 0 0.02 0.002 0.04 1 1 1 0.012 0.03 b 4
#add_surface_water: 0.02 0 0 0.02 0.002 0.04 0.018 b
)";
const std::string sectors = R"(#cylindrical_sector: y 0.05 0.03 0.004 0.02 0.02 315 135 sand
#cylindrical_sector: x 0.012 0.04 0.07 0.08 0.0131 45 180 sand n
#cylindrical_sector: z 0.0 0.012 0.01 0.02 0.021 300 100.5 pec
#cylindrical_sector: z 0.03 0.012 0.04 0.04 0.01 45 90 pec
)";

class GprMaxGround : public InFolder {
 protected:
  Numbers trace(const std::string& model) {
    run("m.in", model, {}, {.warn = [&](std::string_view line) { warnings += line; }});
    return Hdf5Reader(out / "m.out").read<double>("/rxs/rx1/Ey").values;
  }

  /// The first line of a model gives its size.
  static std::string size_of(const std::string& model) { return model.substr(9, model.find('\n') - 9); }

  /// Runs a model, and returns the materials of its cells.
  std::vector<std::uint32_t> cells_of(const std::string& model) {
    trace(model + "#geometry_view: 0 0 0 " + size_of(model) + " 0.002 0.002 0.002 cells n\n");
    return vtk_values<std::uint32_t>(read_text(out / "cells.vti"), "Material");
  }

  /// The checksum changes with the material of any one cell.
  void expect_as_gprmax(const std::string& model, std::uint64_t checksum, double peak_field, double tolerance) {
    std::uint64_t sum = 0;
    std::uint64_t place = 0;
    for (const std::uint32_t material : cells_of(model)) sum += ++place * material;
    EXPECT_EQ(sum, checksum) << model;
    EXPECT_NEAR(peak(Hdf5Reader(out / "m.out").read<double>("/rxs/rx1/Ey").values) / peak_field, 1, tolerance) << model;
  }

  std::string warnings;
};

TEST(NumpyRandom, GivesTheStreamsOfNumpy) {
  gprmax::Pcg64 random({42});
  EXPECT_EQ(random.uniform(), 0.7739560485559633);
  // So many draws pass through the ziggurat's wedges and its tail.
  for (int i = 0; i < 100'000; ++i) random.normal();
  EXPECT_NEAR(random.normal(), 2.3908807520490116, 1e-12);
  EXPECT_THAT((std::array{random.sign(), random.sign(), random.sign(), random.sign()}), ElementsAre(-1, 1, -1, 1));
  gprmax::MersenneTwister twister(42);
  EXPECT_EQ(twister.uniform(), 0.3745401188473625);
  EXPECT_THAT((std::array{twister.below(11), twister.below(1), twister.below(1000)}), ElementsAre(10, 0, 71));
}

TEST(FourierTransform, TurnsAWaveIntoOneTermAtAnySize) {
  for (const fdtd::Index& size : {fdtd::Index{6, 43, 7}, {1, 20'011, 2}}) {
    const fdtd::Lattice reversed{.size = {size[2], size[1], size[0]}};
    std::vector<std::complex<double>> values;
    for (size_t i = 0; i < reversed.count(); ++i) {
      const auto [z, y, x] = reversed.index(i);
      const double turns = static_cast<double>(5 * y) / static_cast<double>(size[1]) +
                           static_cast<double>(z) / static_cast<double>(size[2]);
      values.push_back(std::polar(1 / static_cast<double>(reversed.count()), 2 * fdtd::pi * turns));
    }
    gprmax::fourier_transform(values, size);
    values[5 * size[2] + 1] -= 1;
    EXPECT_LT(peak(values), 1e-13);
  }
}

/// The traces differ as the two programs step Debye poles by different rules.
TEST_F(GprMaxGround, SeededFractalsHaveItsCells) {
  expect_as_gprmax(ground_in_3d + meadow, 694798985, 67.3704, 3e-3);
  expect_as_gprmax(ground_in_2d + bank, 15502250, 939.743, 3e-3);
  expect_as_gprmax(ground_in_2d + replaced(replaced(bank, "30 soil b 42", "1 sand b 42 y"), "#add_surface_water", ""),
                   2951257, 1755.56, 2e-5);
  EXPECT_EQ(warnings, "");
}

TEST_F(GprMaxGround, SectorsHaveItsCells) { expect_as_gprmax(ground_in_3d + sectors, 154998015, 248.953, 1e-4); }

/// gprMax fills only the quarter from 100 to 190 degrees.
TEST_F(GprMaxGround, ASectorCanSweepMoreThanHalfATurn) {
  const std::string sector = "#cylindrical_sector: y 0.05 0.03 0 0.002 0.02 ";
  EXPECT_EQ(cells_of(ground_in_2d + sector + "10 270 sand\n"),
            cells_of(ground_in_2d + sector + "10 150 sand\n" + sector + "160 120 sand\n"));
}

TEST_F(GprMaxGround, WithNoSeedEachRunHasTheSameSoilAndSaysSo) {
  const std::string box = "#fractal_box: 0 0 0 0.106 0.002 0.04 1.5 1 1 1 10 soil b";
  const std::vector<std::uint32_t> cells = cells_of(ground_in_2d + box + "\n");
  EXPECT_THAT(warnings, HasSubstr("m.in:11: warning: this line has no seed"));
  EXPECT_EQ(std::set(cells.begin(), cells.end()).size(), 11);
  EXPECT_EQ(cells_of(ground_in_2d + box + "\n"), cells);
  EXPECT_NE(cells_of(ground_in_2d + box + " 1\n"), cells);
}

TEST_F(GprMaxGround, SavedGeometryIsReadBackAsItWas) {
  const std::string shapes = R"(#material: 2 0 3 10 ferrite
#material: 2 0 1 0 plasma
#add_dispersion_drude: 1 1e9 2e9 plasma
#add_dispersion_lorentz: 1 2 3e9 1e9 plasma
#box: 0.01 0 0.02 0.02 0.002 0.04 ferrite n
#box: 0.05 0 0.036 0.06 0.002 0.046 plasma
#box: 0.062 0 0.04 0.07 0.002 0.048 sand plasma free_space
#sphere: 0.07 0 0.02 0.008 sand
#edge: 0.05 0 0.052 0.05 0.002 0.052 pec
)";
  for (const auto& [base, ground] : {std::pair(ground_in_2d, bank), {ground_in_3d, meadow + sectors}}) {
    const Numbers expected =
        trace(fmt::format("{}{}{}#geometry_objects_write: 0 0 0 {} g\n", base, ground, shapes, size_of(base)));
    const Numbers found = trace(base + "#geometry_objects_read: 0 0 0 out/g.h5 out/g_materials.txt\n");
    EXPECT_LT(worst_difference(found, expected), 1e-6 * peak(expected));
  }
}

TEST_F(GprMaxGround, ASavedBoxHasGprMaxsLayoutAndKeepsItsFarFaces) {
  const std::string shapes =
      "#box: 0.05 0.008 0.034 0.056 0.016 0.038 sand n\n#plate: 0.05 0.008 0.044 0.056 0.016 0.044 pec\n";
  const Numbers expected =
      trace(ground_in_3d + shapes + "#geometry_objects_write: 0.05 0.008 0.034 0.056 0.016 0.044 g\n");
  const Hdf5Reader file(out / "g.h5");
  EXPECT_THAT(file.read<std::int32_t>("rigidE").shape, ElementsAre(12, 3, 4, 5));
  EXPECT_THAT(file.read<std::int32_t>("rigidH").shape, ElementsAre(6, 3, 4, 5));
  EXPECT_THAT(std::span<const std::int32_t>(file.read<std::int32_t>("data").values).first(5),
              ElementsAre(2, 2, 1, 1, 1));
  EXPECT_EQ(read_text(out / "g_materials.txt"),
            "#material: 1 inf 1 0 pec\n#material: 1 0 1 0 free_space\n#material: 5 0.01 1 0 sand\n");
  EXPECT_EQ(trace(ground_in_3d + "#geometry_objects_read: 0.05 0.008 0.034 out/g.h5 out/g_materials.txt\n"), expected);
}

TEST_F(GprMaxGround, MistakesHaveTheirLines) {
  const std::string box = "#fractal_box: 0 0 0 0.106 0.002 0.04 1.5 1 1 1 10 soil b 1\n";
  const std::string face = ": 0 0 0.04 0.106 0.002 0.04 ";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {replaced(box, "10 soil", "1 soil"), "11: #fractal_box needs 2 or more materials"},
      {replaced(box, "soil", "sand"), "11: #fractal_box has 10 materials, so it needs a #soil_peplinski"},
      {replaced(box, "10 soil", "32767 soil"), "11: #fractal_box takes the model to 32770 materials"},
      {replaced(box, "b 1", "b -1"), "11: #fractal_box has '-1' as its seed"},
      {replaced(box, "1.5 1 1 1", "90 0.01 0.01 0.01"),
       "11: #fractal_box has a dimension and weights with which its values overflow"},
      {"#soil_peplinski: 50 50 2 2.66 0 0.2 s", "11: #soil_peplinski has 50 as parameter 1, which is a fraction"},
      {"#soil_peplinski: 0.5 0.5 2000 2660 0 0.2 s", "11: #soil_peplinski has the densities 2000 and 2660"},
      {"#soil_peplinski: 0.5 0.5 2 2.66 0 0 s\n" + replaced(box, "soil", "s"),
       "11: #soil_peplinski gives a material no water"},
      {box + "#add_surface_roughness: 0 0 0.03 0.1 0.002 0.03 1 1 1 0.02 0.04 b",
       "12: #add_surface_roughness must lie on a face"},
      {box + "#add_surface_roughness" + face + "1 1 1 0.03 0.09 b",
       "12: #add_surface_roughness has 0.09 as parameter 11"},
      {box + "#add_surface_roughness: 0 0 0.04 0.002 0.002 0.04 1 1 1 0.03 0.05 b",
       "12: #add_surface_roughness makes a surface with no relief"},
      {replaced(box, "0.106", "0.05") + "#add_grass" + face + "1 0.05 0.06 5 b",
       "12: #add_grass reaches past its fractal box on x"},
      {box + "#add_surface_water" + face + "0.04 b", "12: #add_surface_water needs an #add_surface_roughness"},
      {box + "#add_grass" + face + "1 0.05 0.06 54 b", "12: #add_grass has 54 as parameter 10"},
      {"#cylindrical_sector: y 0.05 0.03 0 0.002 0.02 0 360 sand", "11: #cylindrical_sector needs angles below 360"},
      {"#cylindrical_sector: y 0.05 0.03 0 0.002 200 0 90 sand",
       "11: #cylindrical_sector has a circle that is 200000 cells wide"},
      {"#geometry_objects_write: 0 0 0 0.01 0.002 0.01 ../g", "11: the name '../g' is a path"},
      {"#pml_cfs: constant forward 0 0 constant forward 0 0 quartic forward 0 None", "5: the PML has a kappa of 0"}};
  for (const auto& [lines, message] : mistakes)
    EXPECT_THAT(refusal("m.in", ground_in_2d + lines), StartsWith("m.in:" + message));

  const std::string vast = replaced(ground_in_3d, "0.094 0.024 0.06", "20 20 20");
  EXPECT_THAT(refusal("m.in", vast + replaced(box, "0.106 0.002 0.04", "20 20 20")),
              StartsWith("m.in:11: #fractal_box has 10000 x 10000 x 10000 cells"));
  EXPECT_THAT(refusal("m.in", vast + "#geometry_objects_write: 0 0 0 1 1 1 g"),
              StartsWith("m.in:11: #geometry_objects_write has 1.25e+08 cells"));
  trace(ground_in_2d + "#add_grass" + face + "1 0.05 0.06 5 lawn\n#soil_peplinski: 0.95 0 1.2 2.66 0.01 0.1 dune");
  EXPECT_THAT(warnings, testing::AllOf(HasSubstr("m.in:11: warning: no #fractal_box is named 'lawn'"),
                                       HasSubstr("m.in:12: warning: Peplinski's model gives")));
}

}  // namespace
}  // namespace weft::formats
