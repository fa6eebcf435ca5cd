// B-scans of scenes. What they share with those of gprMax's models is tested in folder_test.cpp.
#include "files/pictures/image.hpp"
#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

using testing::AllOf;
using testing::IsSupersetOf;
using testing::StartsWith;

class SceneScans : public InFolder {
 protected:
  /// Its source is at line 11, and its probe at line 16.
  const std::string scene =
      replaced(small_toml, "[fdtd.materials", "src_steps = ['2 mm', 0]\nrx_steps = [0, '-1.5 mm']\n[fdtd.materials") +
      R"(
[[fdtd.shapes]]
type = "box"
x = ["14 mm", "16 mm"]
y = ["2 mm", "6 mm"]
material = "glass"
[[fdtd.monitors]]
name = "power"
type = "flux"
x = "22 mm"
frequencies = "10 GHz"
formats = "csv"
)";
};

TEST_F(SceneScans, EachTraceIsTheSceneWithItsSourcesAndProbesMoved) {
  run("s.toml", scene,
      {.overrides = {"fdtd.sources[0].position=['10 mm', '8 mm']", "fdtd.monitors[0].position=['20 mm', '6 mm']"}});
  const Table third = csv("trace.csv");
  const Table power = csv("power.csv");
  EXPECT_THAT(run("s.toml", scene, {.traces = 3}).files,
              ElementsAre("power.trace1.csv", "trace1.h5", "power.trace2.csv", "trace2.h5", "power.trace3.csv",
                          "trace3.h5", "trace_merged.csv", "trace_merged.png", "summary.json"));
  const Table merged = csv("trace_merged.csv");
  EXPECT_EQ(merged.columns.size(), 4);
  EXPECT_EQ(merged["time_s"], third["time_s"]);
  EXPECT_LT(worst_difference(merged["Ez_3"], third["Ez"]), 1e-6 * peak(third["Ez"]));
  EXPECT_GT(worst_difference(merged["Ez_2"], third["Ez"]), 0.1 * peak(third["Ez"]));
  EXPECT_NEAR(csv("power.trace3.csv")["power_w_per_m"][0] / power["power_w_per_m"][0], 1, 1e-5);
  EXPECT_GT(read_png(out / "trace_merged.png").width, 700);
  EXPECT_FALSE(listing().contains("trace.csv")) << "the results of the single run have gone";
}

TEST_F(SceneScans, GoOnFromTheirFinishedTracesToTheSameBytes) {
  // The decay gives the traces different lengths.
  const std::string decaying =
      replaced(replaced(scene, "duration = \"0.3 ns\"", "decay = 1e-3"), "component = \"Ez\"\nposition = [\"20",
               "components = ['Hy', 'Ez']\nposition = [\"20");
  run("s.toml", decaying, {.traces = 4});
  const std::string whole = read_text(out / "trace_merged.csv");
  EXPECT_THAT(whole, StartsWith("time_s,time_h_s,Hy_1,Hy_2,Hy_3,Hy_4,Ez_1,"));
  const nlohmann::json steps = json("summary.json")["steps"];
  std::filesystem::remove_all(out);

  run("s.toml", decaying, {.traces = 4},
      {.progress = [](const Progress& at) { return !at.detail.starts_with("trace 3"); }});
  EXPECT_THAT(listing(), IsSupersetOf({"trace2.h5", "run.trace3.checkpoint", "trace_merged.partial.csv"}));
  std::filesystem::remove(out / "power.trace1.csv");
  std::string said;
  run("s.toml", "# A comment changes nothing.\n" + decaying, {.traces = 4, .resume = true},
      {.say = [&](std::string_view line) { said += line; }});
  EXPECT_THAT(said, HasSubstr("1 of 4 traces are finished"));
  EXPECT_TRUE(read_text(out / "trace_merged.csv") == whole);
  EXPECT_EQ(json("summary.json")["steps"], steps);
  EXPECT_FAILS(
      run("s.toml", decaying, {.overrides = {"fdtd.materials.glass.permittivity=3"}, .traces = 4, .resume = true}),
      "another version");
}

TEST_F(SceneScans, ATraceThatCannotRunIsRefusedBeforeTheFirst) {
  EXPECT_THAT(refusal("s.toml", scene, {.traces = 9}),
              StartsWith("s.toml:16: in trace 8, the monitor 'trace' lies outside the domain"));
  EXPECT_THAT(refusal("s.toml", replaced(replaced(scene, "= \"glass\"", "= \"pec\""), "\"6 mm\"]", "\"12 mm\"]"),
                      {.traces = 6}),
              AllOf(StartsWith("s.toml:11: in trace 5, the source"), HasSubstr("conductor")));
  EXPECT_THAT(refusal("s.toml", scene, {.traces = 100'001}), StartsWith("-n: a B-scan can have 100000 traces at most"));
  const std::string port =
      "[[fdtd.ports]]\nname = 'a'\ntype = 'lumped'\nfrom = ['3 mm', '3 mm']\nto = ['3 mm', '3 mm']\n";
  EXPECT_THAT(refusal("s.toml", scene + port + "[fdtd.s_parameters]\nfrequencies = '10 GHz'\n", {.traces = 2}),
              StartsWith("s.toml:38: 's_parameters' excites ports, which a B-scan cannot move"));
  EXPECT_FALSE(std::filesystem::exists(out));
}

TEST_F(SceneScans, WarnOfWhatDoesNotMove) {
  const auto warnings = [&](const std::string& text) {
    std::string all;
    Job::open(write("s.toml", text), {.out = out, .traces = 2})->check(host(), {.warn = [&](std::string_view line) {
                                                                         all += line;
                                                                       }});
    return all;
  };
  EXPECT_EQ(warnings(scene), "");
  EXPECT_THAT(warnings(small_toml), HasSubstr("so all its traces are the same"));
  EXPECT_THAT(warnings(replaced(replaced(scene, "\"point\"", "'plane_wave'"), "position = [\"6 mm\", \"8 mm\"]",
                                "direction = '+x'\nx = ['3 mm', '20 mm']\ny = ['1 mm', '13 mm']")),
              HasSubstr("s.toml:11: warning: 'src_steps' does not move this kind of source"));
}

}  // namespace
}  // namespace weft::formats
