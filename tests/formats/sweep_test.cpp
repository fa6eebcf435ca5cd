#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

class Sweep : public InFolder {
 protected:
  Outcome sweep(const std::vector<std::string>& sweeps, JobOptions options = {}, const Reporter& reporter = {}) const {
    options.out = out;
    return open_sweep(file, sweeps, options)->run(host(), reporter);
  }

  Words lines_of(const std::string& name) { return split_lines(texts_.emplace_back(read_text(out / name))); }

  Path file = write("a.toml", replaced(replaced(small_toml, "\"20 mm\"", "\"far\""), "[fdtd]",
                                       "[parameters]\nfar = 0.02\nidle = 1\n[fdtd]"));

 private:
  std::deque<std::string> texts_;
};

TEST_F(Sweep, EachRunHasTheFilesThatItHasAloneAndTheTablesAreMerged) {
  EXPECT_THAT(sweep({"far=15mm, 18 mm", "fdtd.background=vacuum,\"glass\""}).files,
              ElementsAre("trace.csv", "sweep.csv"));
  EXPECT_THAT(lines_of("sweep.csv"),
              ElementsAre("far,fdtd.background,folder", "0.015,vacuum,\"far=15mm,fdtd.background=vacuum\"",
                          "0.015,glass,\"far=15mm,fdtd.background=glass\"", testing::_, testing::_));
  Job::open(file, {.out = folder / "alone", .overrides = {"far=18mm", "fdtd.background=glass"}})->run(host());
  const std::string alone = read_text(folder / "alone/trace.csv");
  EXPECT_EQ(read_text(out / "far=18mm,fdtd.background=glass/trace.csv"), alone);
  const Words merged = lines_of("trace.csv");
  EXPECT_EQ(merged[0], "far,fdtd.background,time_s,Ez");
  const size_t rows_in_vacuum = lines_of("far=15mm,fdtd.background=vacuum/trace.csv").size() - 1;
  EXPECT_EQ(merged.size(), 1 + 2 * rows_in_vacuum + 2 * (split_lines(alone).size() - 1));
  EXPECT_EQ(merged.back(), fmt::format("0.018,glass,{}", split_lines(alone).back()));
}

TEST_F(Sweep, ResumesAfterAStopAndWithMoreValues) {
  const Reporter stopper{
      .progress = [](const Progress& at) { return !at.stage.starts_with("fdtd.cell=0.5mm") || at.steps_done == 0; }};
  const Outcome stopped = sweep({"fdtd.cell=1mm,0.5mm"}, {.duration = "20ns"}, stopper);
  ASSERT_TRUE(stopped.checkpoint);
  EXPECT_THAT(stopped.files, ElementsAre("trace.partial.csv", "sweep.partial.csv"));
  EXPECT_THROW(sweep({"fdtd.cell=0.5mm"}, {.duration = "20ns"}), InputError);

  std::vector<std::string> said;
  const Reporter listener{[&](std::string_view line) { said.emplace_back(line); }};
  EXPECT_TRUE(sweep({"fdtd.cell=2mm,1mm,0.5mm"}, {.duration = "20ns", .resume = true}, listener).is_finished);
  EXPECT_THAT(said, testing::Contains("resume: 1 runs are finished"));
  EXPECT_FALSE(std::filesystem::exists(out / "trace.partial.csv"));
  const std::string resumed = read_text(out / "trace.csv");
  sweep({"fdtd.cell=2mm,1mm,0.5mm"}, {.duration = "20ns"});
  EXPECT_EQ(read_text(out / "trace.csv"), resumed);

  write("a.toml", replaced(read_text(file), "0.02", "0.01"));
  sweep({"fdtd.cell=2mm"}, {.duration = "20ns", .resume = true}, listener);
  EXPECT_THAT(said, testing::Contains("resume: 0 runs are finished"));
}

TEST_F(Sweep, UsersTextStaysTextAndMakesNoPath) {
  file = write("m.toml", R"(format = 1
    run.duration = 0.05
    parameters.x = 1
    bodies = [{ position = ["x", 0, 0], shape = { type = "box", size = 1 } }]
    output.bodies = "b.csv")");
  sweep({"bodies[0].name=\"../a\\nb\",=A,=a", "x=2"});
  EXPECT_THAT(lines_of("b.csv"),
              ElementsAre(testing::StartsWith("bodies[0].name,swept_x,name,x,"), testing::EndsWith(",2,\"../a"),
                          testing::StartsWith("b\",2,"), testing::StartsWith("'=A,2,'=A,2,"), testing::_));
  EXPECT_TRUE(listing().contains("run_3/b.csv"));
  EXPECT_EQ(listing(folder).size(), listing().size() + 4);
}

TEST_F(Sweep, IsRefusedBeforeAnythingRuns) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"far"}, "--sweep far: a sweep is NAME=A,B,C"},
      {{"far=1mm,,2mm"}, "a value is empty"},
      {{"far=1mm", "far=2mm"}, "swept twice"},
      {{"fra=1mm,2mm"}, "--sweep fra=1mm: 'fra' is a parameter that the scene neither has nor uses"},
      {{"idle=1,2"}, "all runs would be the same"},
      {{"far=1mm,2ns"}, "far=2ns: "},
      {{"far=1mm,1m"}, "far=1m: "}};
  for (const auto& [sweeps, message] : cases)
    EXPECT_THAT([&] { sweep(sweeps); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  EXPECT_FALSE(std::filesystem::exists(out));
}

}  // namespace
}  // namespace weft::formats
