// Reading scenes, and the files that they name.
#include "files/npy.hpp"
#include "files/pictures/image.hpp"
#include "files/units.hpp"
#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

using testing::StartsWith;

class Scenes : public InFolder {
 protected:
  fdtd::Scene read(const std::string& text, const std::vector<std::string>& overrides = {}) const {
    return read_fdtd_scene(write("s.toml", text), overrides);
  }

  /// The permittivity of the cells of a scene with one more shape.
  std::vector<float> cells_with(const std::string& shape) const {
    const fdtd::Scene scene = read(small_toml + "[[fdtd.shapes]]\nmaterial = 'glass'\n" + shape);
    return fdtd::map_materials(scene, fdtd::lattice_of(scene, {.stride = {8, 8, 1}})).permittivity;
  }

  std::string changed(std::string_view from, std::string_view to) const {
    return refusal("s.toml", replaced(small_toml, from, to));
  }
};

TEST(Units, ReadAsPeopleWriteThem) {
  for (const char* text : {"2 mm", "2mm", " 2e3 um", "2000µm", "2000 \u03bcm", "0.2\u00a0cm", "+0.002", "2e6nm"})
    EXPECT_EQ(parse_quantity(text, quantities::length, "here", "it"), 0.002) << text;
  EXPECT_EQ(parse_quantity("1.5 GHz", quantities::frequency, "here", "it"), 1.5e9);
  EXPECT_EQ(parse_quantity("2 k\u03a9", quantities::resistance, "here", "it"), 2000);
  for (const char* text : {"2 ns", "mm", "2,5 mm", "nan mm", "1e999 m", "2 MM", ""})
    EXPECT_FAILS(parse_quantity(text, quantities::length, "here", "it"), "here: it is '", "not a length");
}

TEST(Suggestions, AreMadeOnlyForWhatIsNear) {
  const Words keys{"position", "light", "color", "stretch_stiffness", "youngs_modulus", "angular_velocity"};
  for (const char* far : {"restitution", "height", "cooler", "x"}) EXPECT_EQ(suggestion(far, keys), "") << far;
  for (const auto& [slip, meant] : {std::pair{"postion", "position"},
                                    {"colour", "color"},
                                    {"pos", "position"},
                                    {"stiffness", "stretch_stiffness"},
                                    {"YoungsModulus", "youngs_modulus"},
                                    {"angular_speed", "angular_velocity"}})
    EXPECT_EQ(nearest(slip, keys), meant);
}

TEST_F(Scenes, MistakesHaveTheirLines) {
  EXPECT_THAT(changed("cell =", "cel ="), StartsWith("s.toml:6: unknown key 'cel' in 'fdtd'. Did you mean 'cell'?"));
  EXPECT_THAT(changed("type = \"probe", "tpye = \"probe"), StartsWith("s.toml:16: unknown key 'tpye'"));
  EXPECT_THAT(changed("\"probe\"", "\"prob\""), StartsWith("s.toml:16: 'type' is 'prob'. Did you mean 'probe'?"));
  EXPECT_THAT(changed("\"1 mm\"", "\"1 ns\""), StartsWith("s.toml:6: 'cell' is '1 ns', which is not a length"));
  EXPECT_THAT(changed("\"1 mm\"", "1 mm"), StartsWith("s.toml:6: this is not valid TOML"));
  EXPECT_THAT(changed("\"1 mm\"", "nan"), StartsWith("s.toml:6: 'cell' must be a length"));
  EXPECT_THAT(changed("\"1 mm\"", "-1"), StartsWith("s.toml:6: the grid has the cell size -1"));
  EXPECT_THAT(changed("format = 1", "format = 2"), StartsWith("s.toml:1: 'format' is 2, which a newer Weft wrote"));
  EXPECT_THAT(changed("\"6 mm\"", "\"60 mm\""), StartsWith("s.toml:9: the source lies outside the domain"));
  EXPECT_THAT(changed("\"10 GHz\"", "0"), StartsWith("s.toml:13: the waveform has the frequency 0"));
  EXPECT_THAT(changed("\"9 mm\"]", "\"9 mm\", 0]"), StartsWith("s.toml:18: 'position' has 3 values, and must have 2"));
  EXPECT_THAT(changed("\"trace\"", "\"../trace\""), StartsWith("s.toml:15: the name '../trace' is a path"));
  EXPECT_THAT(changed("[fdtd]\n", "[fdtd]\ncourant = 0.8\n"),
              StartsWith("s.toml:5: the Courant number 0.8 is unstable"));
  EXPECT_THAT(changed("[fdtd]\n", "[fdtd]\nbackground = 'glas'\n"),
              StartsWith("s.toml:5: 'background' is 'glas', which is not a material. Did you mean 'glass'?"));
  EXPECT_THAT(changed("\"1 mm\"", "\"1 nm\""), StartsWith("s.toml:5: the scene needs 4.99 PB"));
  EXPECT_THAT(
      refusal("s.toml", small_toml, {.overrides = {"fdtd.background=glass", "fdtd.materials.glass.conductivity=-1"}}),
      StartsWith("s.toml:7: the material 'glass' has the conductivity -1"));
  EXPECT_THAT(refusal("s.toml", small_toml + "[[fdtd.shapes]]\ntype = 'mask'\nfile = 'no.png'"),
              StartsWith("s.toml:21: cannot read 'no.png'"));
  EXPECT_FALSE(std::filesystem::exists(out));
}

TEST_F(Scenes, DeepNestingIsRefused) {
  std::string key = "a";
  for (int i = 0; i < 200'000; ++i) key += ".a";
  EXPECT_THAT(refusal("s.toml", "format = 1\n" + key + " = 1"),
              StartsWith("s.toml:2: keys and lists can be nested 32 deep"));
  EXPECT_THAT(refusal("s.toml", "a = " + std::string(100'000, '[')),
              StartsWith("s.toml:1: keys and lists can be nested"));
  EXPECT_NO_THROW(read("# " + key + '\n' + replaced(small_toml, "trace", std::string(50, '['))));
}

TEST_F(Scenes, AFileMayBeSavedInAnyUsualWay) {
  run("plain.toml", small_toml);
  const std::string expected = read_text(out / "trace.csv");
  run("WINDOWS.TOML",
      "\uFEFF" + replaced(replaced(replaced(small_toml, "\n", "\r\n"), " = ", "\t=\t"), " mm", "000µm"));
  EXPECT_EQ(read_text(out / "trace.csv"), expected);
  EXPECT_THAT(expected, StartsWith("time_s,Ez\n0,0\n2.31148125e-12,0\n"));
}

TEST_F(Scenes, SettingsReplaceAndAddValues) {
  const fdtd::Scene scene =
      read(small_toml, {"fdtd.cell=0.5mm", "fdtd.sources[0].amplitude=3", "fdtd.monitors.0.position=[0.001, '2 mm']",
                        "fdtd.boundary.x_max=pmc", "fdtd.size[1] = 0.02"});
  EXPECT_EQ(scene.cell[1], 0.0005);
  EXPECT_EQ(scene.size[1], 0.02);
  EXPECT_EQ(std::get<fdtd::Current>(scene.sources[0]).amplitude, 3);
  EXPECT_THAT(std::get<fdtd::Probe>(scene.monitors[0]).position, ElementsAre(0.001, 0.002, 0));
  EXPECT_EQ(scene.faces[0][1].type, fdtd::Boundary::pmc);
  EXPECT_FAILS(read(small_toml, {"fdtd.cel=1"}), "--set fdtd.cel=1: unknown key 'cel'");
  EXPECT_FAILS(read(small_toml, {"fdtd.sources[1].amplitude=1"}), "'1' is not an index into a list of 1");
  EXPECT_FAILS(read(small_toml, {"fdtd.cell"}), "KEY=VALUE");
}

TEST_F(Scenes, MasksMapsAndMeshesLieTheRightWayUp) {
  const auto top_left = ElementsAre(1, 1, 1, 2, 1, 1);
  Image image(3, 2);
  image.at(0, 0) = {40, 0, 90};
  write("m.PNG", png_bytes(image));
  EXPECT_THAT(cells_with("type = 'mask'\nfile = 'm.PNG'"), top_left);
  EXPECT_THAT(cells_with("type = 'mask'\nfile = 'm.PNG'\ninvert = true"), ElementsAre(2, 2, 2, 1, 2, 2));

  const std::string map = npy_bytes(std::vector<float>{1, 2, 1, 1, 1, 1}, {3, 2});
  write("m.npy", map);
  EXPECT_THAT(cells_with("type = 'map'\npermittivity = 'm.npy'"), top_left);
  write("m.npy", replaced(map, "False", "True "));
  EXPECT_THAT(cells_with("type = 'map'\npermittivity = 'm.npy'"), ElementsAre(1, 2, 1, 1, 1, 1));
  write("m.npy", map.substr(0, map.size() - 3));
  EXPECT_FAILS(cells_with("type = 'map'\npermittivity = 'm.npy'"), "s.toml:22: ", "m.npy: the file is damaged");

  const std::array corners{"-4 -4 -1", "6 -4 -1", "-4 6 -1", "0 0 5"};
  std::string stl = "solid t\r\n";
  for (const auto& [a, b, c] : {std::array<size_t, 3>{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}) {
    stl += fmt::format(
        "facet normal 0 0 0\r\nouter loop\r\nvertex {}\r\nvertex {}\r\nvertex {}\r\nendloop\r\nendfacet\r\n",
        corners[a], corners[b], corners[c]);
  }
  write("m.STL", stl + "endsolid t\r\n");
  EXPECT_THAT(cells_with("type = 'mesh'\nfile = 'm.STL'\nscale = '1 mm'\nposition = ['4 mm', '12 mm']"), top_left);
}

TEST_F(Scenes, TheExamplesPassTheirChecksWithNoWarning) {
  std::vector<Path> files;
  for (const std::string topic : {"fdtd", "rigid", "effects"}) {
    const std::string manual = read_text(WEFT_SOURCE_DIR "/docs/" + topic + ".md");
    const size_t start = manual.find("format = 1");
    files.push_back(write(topic + ".toml", manual.substr(start, manual.find("```", start) - start)));
    for (const auto& entry : std::filesystem::directory_iterator(WEFT_SOURCE_DIR "/examples/" + topic)) {
      if (extension_of(entry) == "toml" || extension_of(entry) == "in") files.push_back(entry);
    }
  }
  EXPECT_GE(files.size(), 16);
  for (const Path& file : files)
    Job::open(file, {.out = out})->check(host(), {.warn = [](std::string_view line) { ADD_FAILURE() << line; }});
}

}  // namespace
}  // namespace weft::formats
