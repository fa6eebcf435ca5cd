// Materials from tables of n and k, and from the library, in scenes.
#include "files/npy.hpp"
#include "formats_test.hpp"

namespace weft::formats {
namespace {

using testing::AllOf;
using testing::IsEmpty;
using testing::StartsWith;

/// Its material is at line 4, its shape at line 5, and its results are from 500 to 700 nm.
const std::string slab_toml = R"(format = 1
run.duration = "30 fs"
[fdtd]
materials.film = { file = "nk.csv" }
shapes = [{ type = "box", x = ["0.8 um", "1 um"], material = "film" }]
size = ["2 um", "20 nm"]
cell = "20 nm"
boundary = { y = "periodic" }
sources = [{ type = "plane_wave", direction = "+x", component = "Ez" }]
monitors = [{ name = "f", type = "flux", x = "1.5 um", wavelengths = ["500 nm", "600 nm", "700 nm"] }]
)";

/// Its index is 2 + 0.25i at 600 nm.
constexpr std::string_view film_csv = "wavelength (nm),n,k\n400,2.25,0.5\n600,2,0.25\n800,1.9,0.2\n";

class MeasuredMaterials : public InFolder {
 protected:
  static std::string scene_with(std::string_view keys) { return replaced(slab_toml, R"(file = "nk.csv")", keys); }

  /// At a single frequency, a fit is exact.
  std::complex<double> index_at_600_nm(const std::string& name, std::string_view text,
                                       const std::string& keys = "") const {
    write(name, text);
    const std::string scene =
        replaced(scene_with("file = '" + name + "'" + keys), R"("500 nm", "600 nm", "700 nm")", "6e-7");
    return std::sqrt(
        fdtd::permittivity_at(read_fdtd_scene(write("s.toml", scene)).shapes[0].material, fdtd::speed_of_light / 6e-7));
  }

  std::string table_refusal(std::string_view text) const {
    write("nk.csv", text);
    return refusal("s.toml", slab_toml);
  }

  std::string page_refusal(std::string_view text) const {
    write("nk.yml", text);
    return refusal("s.toml", scene_with("file = 'nk.yml'"));
  }

  /// Returns what `check` says about materials, warnings included.
  std::vector<std::string> check_lines(std::string_view scene) const {
    std::vector<std::string> lines;
    const auto keep = [&](std::string_view line) {
      if (line.starts_with("fit:") || line.find("the material '") != std::string::npos)
        lines.push_back(replaced(std::string(line), folder.string() + '/', ""));
    };
    Job::open(write("s.toml", scene), {.out = out})->check(host(), {.say = keep, .warn = keep});
    return lines;
  }
};

TEST_F(MeasuredMaterials, ComeFromTablesInManyForms) {
  for (const std::string_view text :
       Words{film_csv, "0.4 2.25 0.5\n0.6 2 0.25\n0.8 1.9 0.2\n", "800,1.9,0.2\n600,2,0.25\n400,2.25,0.5\n",
             "wavelength,n,k\n4e-7,2.25,0.5\n6e-7,2,0.25\n", "k;n;Wavelength [µm]\n0,5;2,25;0,4\n0,25;2;0,6\n",
             "# lambda_nm n k\n400 2.25 0.5\n600 2 0.25\n", ",wl,n,k\n0,0.4,2.25,0.5\n1,0.6,2,0.25\n",
             "WL,N\n0.4,2.25\n0.6,2\n0.8,1.9\n\nwl,k\n0.5,0.375\n0.7,0.125\n",
             "Energy,n,k\neV,,\n2.0664033,2,0.25\n3,2.25,0.5\n", "f (THz),n,k\n499.654097,2,0.25\n600,2.25,0.5\n",
             "wavenumber (1/cm),n,k\n16666.667,2,0.25\n1e4,2.25,0.5\n",
             "nm,Refractive index,Extinction coefficient,alpha (1/cm)\n400,2.25,0.5,9\n600,2,0.25,8\n",
             "wl,n,k\n0.4,2.25,0.5\n0.6,1.9,0.2\n0.6,2.1,0.3\n"}) {
    SCOPED_TRACE(text);
    EXPECT_LT(std::abs(index_at_600_nm("nk.csv", text) - std::complex(2.0, 0.25)), 1e-6);
  }
  EXPECT_EQ(index_at_600_nm("n.txt", "0.4 2.25\n0.6 2\n"), 2.0);
  EXPECT_NEAR(index_at_600_nm("n.txt", "2.0664033 2\n3 2.25\n", ", wavelength_unit = 'eV'").real(), 2, 1e-6);
}

TEST_F(MeasuredMaterials, ATableThatLeavesDoubtIsRefused) {
  EXPECT_THAT(table_refusal("0.1,2\n1000,2\n"),
              AllOf(HasSubstr("may be in µm or in nm"), HasSubstr("wavelength_unit")));
  EXPECT_THAT(table_refusal("1,2\n2,2\n"), HasSubstr("do not cover the fit's 500 nm to 700 nm"));
  EXPECT_THAT(table_refusal("wl,n\n0.6,2\n2,2\n"),
              StartsWith("s.toml:4: in the material 'film', the table covers 0.6 to 2 µm"));
  EXPECT_THAT(table_refusal("wl,eps1,eps2\n0.4,2,0\n0.8,2,0\n"),
              StartsWith("nk.csv:1: no column of numbers is named n"));
  EXPECT_THAT(table_refusal("wl,n,alpha\n0.4,2,0\n0.8,2,0\n"),
              StartsWith("nk.csv:1: the column 'alpha' may hold the loss"));
  EXPECT_THAT(table_refusal("wl,n_o,n_e\n0.4,2,3\n0.8,2,3\n"), HasSubstr("hold the same quantity"));
  EXPECT_THAT(table_refusal("Energy,n\n0.4,2\n3,2\n"), StartsWith("nk.csv:1: the column 'Energy' has no unit"));
  EXPECT_THAT(table_refusal("wl,n,k\n0.4,2,1\n0.6,2,\n0.8,2,\n"),
              StartsWith("nk.csv:3: this row has no value in column 3"));
  EXPECT_THAT(table_refusal("0.4,2,0,1\n0.8,2,0,1\n"), StartsWith("nk.csv:1: the table has 4 columns"));
  EXPECT_THAT(table_refusal("0.4,2\n0.8,2\n0.4,3\n0.8,3\n"), HasSubstr("has both 2 and 3 at 0.4"));
  EXPECT_THAT(table_refusal("wl,n,k\n0.4,2,-1\n0.8,2,-1\n"), HasSubstr("k above 0 is loss"));
  EXPECT_THAT(refusal("s.toml", scene_with("file = 'nk.csv', index = 2")),
              AllOf(HasSubstr("'index'"), HasSubstr("'file'")));
  EXPECT_THAT(refusal("s.toml", scene_with("max_poles = 2")), HasSubstr("needs the key 'file', 'table' or 'library'"));
}

TEST_F(MeasuredMaterials, PagesOfTheDatabaseHaveFormulasAndTables) {
  // At 0.6 µm, λ² is 0.36.
  const std::vector<std::pair<std::string, double>> formulas{
      {"0.5 1 0.2 2 10", std::sqrt(1.5 + 0.36 / 0.32 - 0.72 / 99.64)},
      {"0.5 1 0.2 2 10", std::sqrt(1.5 + 0.36 / 0.16 - 0.72 / 9.64)},
      {"2 0.1 2 0.09 -2", std::sqrt(2 + 0.036 + 0.25)},
      {"2 0.1 1 0.2 2 0.3 0 0.5 3 -0.1 2", std::sqrt(2 + 0.06 / 0.32 + 0.3 / 0.235 - 0.036)},
      {"1.5 0.09 -2 0.1 1", 1.5 + 0.25 + 0.06},
      {"0.1 2 100", 1.1 + 2 / (100 - 1 / 0.36)},
      {"1.5 0.1 0.01 0.1 0.2 0.3", 1.5 + 0.1 / 0.332 + 0.01 / 0.110224 + 0.036 + 0.02592 + 0.0139968},
      {"0.2 0.1 0.06 0.5", 2},
      {"2 0.1 0.16 0.3 0.4 0.06", std::sqrt(2 + 0.5 + 0.6)}};
  for (size_t i = 0; i < formulas.size(); ++i) {
    const std::string page = fmt::format(
        "DATA:\n- type: formula {}\n  wavelength_range: 0.55 0.65\n  coefficients: {}\n", i + 1, formulas[i].first);
    EXPECT_NEAR(index_at_600_nm("nk.yml", page).real(), formulas[i].second, 1e-9) << page;
  }
  const std::string k = "- type: tabulated k\n  data: |\n    0.5 0.375\n    0.7 0.125\n";
  for (const std::string& data :
       {"- {type: formula 5, wavelength_range: 0.4 1, coefficients: 2}\n" + k,
        k + "- type: tabulated n\n  data: |\n    0.4 2.25\n    0.6 2\n",
        std::string("- type: tabulated nk\n  data: |\n    0.4 2.25 0.5\n\n    6e-1 2 0.25\n")})
    EXPECT_LT(std::abs(index_at_600_nm("NK.YAML", "COMMENTS: none\rDATA:\r\n" + data) - std::complex(2.0, 0.25)), 1e-9)
        << data;

  EXPECT_THAT(page_refusal("DATA:\n" + k), HasSubstr("no table or formula for n"));
  EXPECT_THAT(page_refusal("DATA:\n" + k + k), StartsWith("nk.yml:6: an earlier entry of DATA has given k"));
  EXPECT_THAT(page_refusal("DATA:\n" + k + "    0.8 x\n"), StartsWith("nk.yml:6: 'x' is not a finite number"));
  EXPECT_THAT(page_refusal("DATA:\n- type: tabulated n2\n"), StartsWith("nk.yml:2: the type is 'tabulated n2'"));
  EXPECT_THAT(page_refusal("DATA: [{type: formula 8, wavelength_range: 0.4 1, coefficients: 1 2 3 4 5}]"),
              HasSubstr("takes 1 to 4 coefficients"));
  EXPECT_THAT(page_refusal("DATA: [{type: formula 3, wavelength_range: 0.4 1, coefficients: -1}]"),
              HasSubstr("n is 0 and k is 0"));
  EXPECT_THAT(page_refusal("DATA: [}"), StartsWith("nk.yml:1: this is not YAML"));
  EXPECT_THAT(page_refusal(std::string(100'000, '[')), HasSubstr("this is not YAML"));
  EXPECT_THAT(page_refusal("0.4 2\n"), HasSubstr("has no list DATA"));
}

TEST_F(MeasuredMaterials, ARunReportsEachFit) {
  write("nk.csv", "0.4,2\n0.8,2\n");
  const std::string scene =
      replaced(slab_toml, R"("film" }])", R"("film" }, { type = "box", x = [1.1e-6, 1.2e-6], material = "gold" }])");
  EXPECT_THAT(
      check_lines(scene),
      ElementsAre(
          "fit:    film, 0 poles for 500 nm to 700 nm: error 0% rms, 0% at most; from nk.csv, taken to be in µm",
          AllOf(StartsWith("fit:    gold, 2 poles"), HasSubstr("Appl. Opt. 37"))));
  run("s.toml", scene);
  EXPECT_THAT(listing(), testing::IsSupersetOf({"material_film.csv", "material_film.svg", "material_gold.svg"}));
  const Table gold = csv("material_gold.csv");
  double worst = 0;
  for (size_t row = 0; row < gold.rows(); ++row) {
    const auto ratio =
        std::complex(gold["n_fit"][row], gold["k_fit"][row]) / std::complex(gold["n"][row], gold["k"][row]);
    worst = std::max(worst, std::abs(ratio * ratio - 1.0));
  }
  EXPECT_NEAR(json("summary.json")["materials"]["gold"]["max_error"].get<double>(), worst, 1e-3 * worst);
  EXPECT_EQ(gold["wavelength_m"].back(), 7e-7);
}

TEST_F(MeasuredMaterials, PoorFitsAndUseBeyondTheirBandsGetWarnings) {
  const auto warnings = [&](std::string_view keys) {
    std::vector<std::string> lines = check_lines(scene_with(keys));
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("fit:"); });
    return lines;
  };
  EXPECT_THAT(warnings("library = 'silica'"), IsEmpty());
  EXPECT_THAT(warnings("library = 'silica', wavelengths = ['550 nm', '1 um']"),
              ElementsAre("s.toml:4: warning: the material 'film' is fitted for 550 nm to 1 µm, and the scene asks for "
                          "results at 500 nm to 700 nm"));
  EXPECT_THAT(warnings("library = 'silicon'"), testing::Contains(HasSubstr("holds only for 1.2 µm to 14 µm")));
  EXPECT_THAT(warnings("table = [[5e-7, 1.5], [7e-7, 2]]"), ElementsAre(HasSubstr("has a poor fit: its permittivity")));
  EXPECT_THAT(warnings("table = [[500, 2, 0.01], [600, 2, 0], [700, 2, 0.01]], wavelength_unit = 'nm', max_poles = 0"),
              ElementsAre(HasSubstr("poor fit of its loss")));
}

TEST_F(MeasuredMaterials, TheLibraryGivesWayToTheScenesOwnAndFollowsItsBand) {
  const std::string silica = replaced(scene_with("index = 3"), R"(material = "film")", "material = 'silica'");
  const auto material_in = [&](const std::string& scene) {
    return read_fdtd_scene(write("s.toml", scene)).shapes[0].material;
  };
  EXPECT_NEAR(fdtd::permittivity_at(material_in(silica), fdtd::speed_of_light / 5e-7).real(), 1.462326 * 1.462326,
              3e-4);
  EXPECT_EQ(material_in(replaced(silica, "materials.film", "materials.silica")).permittivity, 9);
  EXPECT_THAT(refusal("s.toml", replaced(silica, "silica", "aluminum")), HasSubstr("Did you mean 'aluminium'?"));

  const std::string unmeasured = silica.substr(0, silica.find("monitors"));
  const fdtd::Material at_one =
      material_in(replaced(unmeasured, R"("Ez")", "'Ez', waveform = { type = 'sine', wavelength = '1 um' }"));
  EXPECT_THAT(at_one.poles, IsEmpty());
  EXPECT_NEAR(std::sqrt(at_one.permittivity), 1.450417, 1e-6);
  EXPECT_THAT(check_lines(unmeasured), testing::Contains(HasSubstr("no monitor or source names a band")));
}

TEST_F(MeasuredMaterials, ThePolesSuitTheLongerStepOfASceneWithNoVacuum) {
  for (const std::string_view cell : {"10 nm", "30 nm", "45 nm", "80 nm"}) {
    const std::string scene = replaced(replaced(scene_with("library = 'silica'"), "20 nm", cell), "[fdtd]",
                                       "[fdtd]\nbackground = { index = 2 }");
    EXPECT_THAT(check_lines(scene), ElementsAre(StartsWith("fit:"))) << cell;
  }
}

TEST_F(MeasuredMaterials, ArraysInMemoryAreFittedAloneOrInScenes) {
  const auto material = [](float n) {
    const SceneValue::Array rows{
        std::make_shared<const std::string>(npy_bytes(std::vector<float>{0.25F, n, 1, n}, {2, 2}))};
    return SceneValue{SceneValue::Table{{{rows, "table"}, {std::string("um"), "wavelength_unit"}}}, "material", "here"};
  };
  EXPECT_NEAR(fit_material(material(1.5F)).fit.material.permittivity, 2.25, 1e-9);

  write("nk.csv", film_csv);
  SceneValue scene = read_scene(write("s.toml", slab_toml));
  const auto member = [](SceneValue& table, std::string_view key) -> SceneValue& {
    return *std::ranges::find(std::get<SceneValue::Table>(table.data).members, key, &SceneValue::key);
  };
  std::vector<SceneValue>& shapes = std::get<SceneValue::List>(member(member(scene, "fdtd"), "shapes").data).items;
  shapes.push_back(shapes[0]);
  member(shapes[0], "material") = material(1.5F);
  member(shapes[1], "material") = material(2);
  run_in_memory(host(), std::array{SceneSource{scene}}, {}, [&](const KeptResults& kept) { kept.save(out, {}); });
  EXPECT_NEAR(csv("material_table.csv")["n_fit"][0], 1.5, 1e-6);
  EXPECT_NEAR(csv("material_table_2.csv")["n_fit"][0], 2, 1e-6);
}

}  // namespace
}  // namespace weft::formats
