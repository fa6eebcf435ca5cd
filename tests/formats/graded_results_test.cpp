// Scenes with graded grids and fitted materials, and the files that they write.
#include "files/npy.hpp"
#include "files/pictures/heat_map.hpp"
#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

using GradedResults = InFolder;

const std::string graded_toml = small_toml + R"([[fdtd.monitors]]
name = "f"
type = "frequency_fields"
component = "Ez"
x = ["4 mm", "20 mm"]
frequencies = ["8 GHz", "12 GHz"]
formats = ["npy", "h5", "vti", "csv", "png"]
[[fdtd.refine]]
x = ["10 mm", "12 mm"]
cell = "0.25 mm"
)";

TEST_F(GradedResults, EveryFileCarriesTheCoordinates) {
  EXPECT_THAT(run("s.toml", graded_toml + "[output]\ngeometry = ['g.vti', 'g.npy']\ngrid = 'lines.png'").files,
              testing::IsSupersetOf({"f.npy", "f_x.npy", "f_y.npy", "f_0001.vtr", "f.pvd", "f_0000.png", "g.vtr",
                                     "g_x.npy", "lines.png"}));
  const fdtd::Scene scene = read_fdtd_scene(folder / "s.toml");
  const fdtd::Lattice lattice = fdtd::lattice_of(scene, std::get<fdtd::FrequencyFields>(scene.monitors[1]).region);
  Numbers x;
  for (size_t i = 0; i < lattice.size[0]; ++i) x.push_back(lattice.coordinate(0, i));

  const nlohmann::json summary = json("summary.json");
  EXPECT_EQ(summary["lattices"]["f"]["x_m"].get<Numbers>(), x);
  EXPECT_FALSE(summary["lattices"]["f"].contains("step_m"));
  EXPECT_NEAR(summary["fdtd"]["cell_m"][0].get<double>(), 0.25e-3, 1e-12);
  EXPECT_NEAR(summary["fdtd"]["largest_cell_m"][0].get<double>(), 1e-3, 1e-4);
  EXPECT_EQ(Hdf5Reader(out / "f.h5").read<double>("x_m").values, x);
  EXPECT_EQ(Hdf5Reader(out / "f.h5").read<double>("y_m").values.size(), 16);
  EXPECT_LT(worst_difference(read_npy(out / "f_x.npy").values, x), 1e-8);
  const Numbers column = csv("f.csv")["x_m"];
  EXPECT_LT(worst_difference(std::span(column).first(x.size()), x), 1e-9);
  EXPECT_EQ(vtk_values<double>(read_text(out / "f_0001.vtr"), "x"), lattice.planes[0]);
  EXPECT_EQ(vtk_values<float>(read_text(out / "f_0001.vtr"), "Ez_re").size(), lattice.count());
  EXPECT_THAT(read_text(out / "f.pvd"), HasSubstr("f_0001.vtr"));
}

/// Values that equal their coordinates make the same ramp, whatever their cells are.
TEST(HeatMaps, UnequalCellsKeepTheirPlaces) {
  const auto picture = [](const Numbers& bounds, bool is_graded) {
    std::vector<float> values;
    for (size_t i = 1; i < bounds.size(); ++i) values.push_back(static_cast<float>(bounds[i - 1] + bounds[i]) / 2);
    HeatMap map({"x", "m", 0, 1}, {"y", "m", 0, 1}, {"v", "", 0, 1}, Colormap::greys, true);
    if (is_graded) map.set_cells({bounds, {}});
    return map.draw(values, values.size(), "");
  };
  Numbers bounds = fdtd::range(0, 1, 401);
  Image even = picture(bounds, false);
  for (double& bound : bounds) bound = 0.5 + 4 * std::pow(bound - 0.5, 3);
  Image graded = picture(bounds, true);
  for (int x = 0; x < even.width; ++x) EXPECT_NEAR(graded.at(x, 200)[0], even.at(x, 200)[0], 2) << x;
}

using FittedMaterials = InFolder;

TEST_F(FittedMaterials, TakeTheirFrequenciesFromTheMonitors) {
  const auto material = [&](const std::string& keys) {
    const std::string text = replaced(graded_toml, "permittivity = 2", keys);
    return read_fdtd_scene(write("s.toml", text + "[[fdtd.shapes]]\ntype = 'sheet'\nx = 0.015\nmaterial = 'glass'"))
        .shapes[0]
        .material;
  };
  const auto expect_value = [&](const std::string& keys, double frequency, std::complex<double> value) {
    EXPECT_LT(std::abs(fdtd::permittivity_at(material(keys), frequency) - value), 1e-9) << keys;
  };
  expect_value("permittivity = 4\nloss_tangent = 0.02", 10e9, {4, 0.08});
  expect_value("index = 2\nloss_tangent = 0.02\nfrequency = '1 GHz'", 1e9, {4, 0.08});
  expect_value("index = [0.5, 3]\nwavelength = '1 m'", fdtd::speed_of_light, {-8.75, 3});
  expect_value("index = [2, 0.5]\nband = ['1 GHz', '3 GHz']", 2e9, {3.75, 2});
  EXPECT_EQ(material("permittivity = 4\nloss_tangent = 0.02").poles.size(), 1);
  EXPECT_EQ(material("surface_resistance = '1 kohm'").surface_resistance, 1000);
  EXPECT_NEAR(material("conductivity = 5.8e7\nthickness = '35 um'").surface_resistance.value(), 0.02609, 1e-5);
}

TEST_F(FittedMaterials, SayWhatIsMissingOrWrong) {
  const auto with = [&](const std::string& keys) {
    return refusal("s.toml", replaced(small_toml, "permittivity = 2", keys));
  };
  EXPECT_THAT(with("loss_tangent = 0.02"), HasSubstr("s.toml:8: 'loss_tangent' holds at one frequency"));
  EXPECT_THAT(with("loss_tangent = -1\nfrequency = 1e9"), HasSubstr("s.toml:8: in the material 'glass', the loss"));
  EXPECT_THAT(with("index = [1.5, -1]\nfrequency = 1e9"), HasSubstr("imaginary part is -1"));
  EXPECT_THAT(with("index = [1.5, 1]\nloss_tangent = 0.1"), HasSubstr("s.toml:9: 'loss_tangent' cannot stand beside"));
  EXPECT_THAT(with("thickness = '35 um'"), HasSubstr("needs a 'conductivity'"));
  EXPECT_THAT(with("surface_resistance = 50\npermittivity = 2"), HasSubstr("'surface_resistance'"));
}

}  // namespace
}  // namespace weft::formats
