#include "fdtd/work_done.hpp"
#include "files/pictures/image.hpp"
#include "formats/formats_test.hpp"
#include "scenes/gprmax/spline.hpp"
#include "scenes/gprmax/waveforms.hpp"

namespace weft::formats {
namespace {

using fdtd::pi;
using testing::StartsWith;

/// Each has 7 lines.
const std::string flat_model = R"(#domain: 0.04 0.03 0.001
#dx_dy_dz: 0.001 0.001 0.001
#time_window: 150
#pml_cells: 4
#material: 4 0.1 1 0 soil
#waveform: ricker 1 12e9 pulse
#rx: 0.028 0.020 0
)";
const std::string solid_model = R"(#domain: 0.016 0.014 0.018
#dx_dy_dz: 0.001 0.001 0.001
#time_window: 120
#pml_cells: 3
#material: 4 0.1 1 0 soil
#waveform: ricker 1 14e9 pulse
#rx: 0.011 0.009 0.012
)";
const std::string dipole = "#hertzian_dipole: z 0.006 0.006 0 pulse\n";
const std::string solid_dipole = "#hertzian_dipole: z 0.004 0.004 0.005 pulse\n";

class GprMax : public InFolder {
 protected:
  Numbers dataset(const std::string& path, const std::string& file = "m.out") const {
    return Hdf5Reader(out / file).read<double>(path).values;
  }

  Numbers trace(const std::string& model, const std::string& output = "Ez") const {
    run("m.in", model);
    Numbers values = dataset("/rxs/rx1/" + output);
    EXPECT_GT(peak(values), 0);
    return values;
  }

  void expect_same(const std::string& model, const std::string& other) const {
    const Numbers expected = trace(model);
    EXPECT_LT(worst_difference(trace(other), expected), 1e-6 * peak(expected)) << other;
  }
};

TEST_F(GprMax, ItsOwnTestModelsMatchTheirReferences) {
  const Path cases = WEFT_GPRMAX_CASES;
  if (!std::filesystem::exists(cases)) GTEST_SKIP() << "gprMax's test models are not in " << cases;
  for (const std::string& device : fdtd::fast_device_names()) {
    // The 2D model differs from its reference by rounding alone, so its limits leave more room.
    for (const auto& [name, in_e, in_h] :
         {std::tuple(std::string("cylinder_Ascan_2D"), 1e-5, 1e-5), {"hertzian_dipole_hs", 0.0015, 0.004}}) {
      Job::open(cases / (name + ".in"), {.out = out})->run(test::shared_device(device));
      const Hdf5Reader reference(cases / (name + "_ref.out"));
      for (const std::string field : {"E", "H"}) {
        double size = 0;
        double error = 0;
        for (const char axis : {'x', 'y', 'z'}) {
          Numbers expected = reference.read<double>("/rxs/rx1/" + field + axis).values;
          Numbers found = dataset("/rxs/rx1/" + field + axis, name + ".out");
          // The references have H one sample ahead.
          if (field == "H") found.erase(found.begin());
          if (field == "H") expected.pop_back();
          size = std::max(size, peak(expected));
          error = std::max(error, worst_difference(found, expected));
        }
        fdtd::expect_error(fmt::format("gprMax's {}: {}, of its peak", name, field), error / size,
                           field == "E" ? in_e : in_h);
      }
    }
  }
}

TEST_F(GprMax, AModelIs2dAlongAnyAxis) {
  const auto model = [](size_t turn) {
    const auto three = [&](std::array<std::string_view, 3> words) {
      std::rotate(words.begin(), words.end() - static_cast<std::ptrdiff_t>(turn), words.end());
      return fmt::format("{}", fmt::join(words, " "));
    };
    return fmt::format(
        "#domain: {}\n#dx_dy_dz: {}\n#time_window: 150\n#pml_cells: {} {}\n#material: 4 0.1 2 0 soil\n#waveform: "
        "ricker 1 10e9 w\n"
        "#hertzian_dipole: {} {} w\n#magnetic_dipole: {} {} w\n#rx: {}\n#box: 0 0 0 {} soil\n#cylinder: {} {} 0.004 "
        "pec\n",
        three({"0.04", "0.03", "0.002"}), three({"0.001", "0.0015", "0.002"}), three({"4", "3", "0"}),
        three({"0", "5", "0"}), "zxy"[turn], three({"0.01", "0.012", "0"}), "xyz"[turn], three({"0.012", "0.015", "0"}),
        three({"0.03", "0.018", "0"}), three({"0.04", "0.009", "0.002"}), three({"0.02", "0.012", "0"}),
        three({"0.02", "0.012", "0.002"}));
  };
  const Numbers e = trace(model(0));
  const Numbers h = dataset("/rxs/rx1/Hy");
  EXPECT_EQ(peak(dataset("/rxs/rx1/Ex")), 0);
  EXPECT_EQ(trace(model(1), "Ex"), e);
  EXPECT_EQ(dataset("/rxs/rx1/Hz"), h);
  EXPECT_EQ(trace(model(2), "Ey"), e);
  EXPECT_EQ(dataset("/rxs/rx1/Hx"), h);
}

/// The first field at a source is its first sample, times the update's coefficient.
TEST_F(GprMax, SourcesHaveItsTimingAndStrength) {
  write("w.txt", "steps\n0\n2\n6\n6\n");
  const std::string base =
      replaced(solid_model, "#rx: 0.011 0.009 0.012", "#excitation_file: w.txt\n#rx: 0.008 0.007 0.009 here Ez Hy Iz");
  const double dt = 0.001 / (fdtd::speed_of_light * std::sqrt(3));
  const auto first = [&](const std::string& source, const std::string& output) { return trace(base + source, output); };
  const auto starts = [](double second, double third) {
    return ElementsAre(0, testing::DoubleNear(second, 1e-6 * std::abs(second)),
                       testing::DoubleNear(third, 1e-6 * std::abs(third)));
  };
  const double per_ampere = -dt / fdtd::vacuum_permittivity / 1e-6;
  EXPECT_THAT(std::span<const double>(first("#hertzian_dipole: z 0.008 0.007 0.009 steps", "Ez")).first(3),
              starts(0, 2 * per_ampere));
  EXPECT_THAT(std::span<const double>(first("#voltage_source: z 0.008 0.007 0.009 0 steps", "Ez")).first(3),
              starts(-1e3, -4e3));
  EXPECT_THAT(std::span<const double>(first("#voltage_source: z 0.008 0.007 0.009 50 steps", "Ez")).first(3),
              starts(0, 2 * per_ampere / 50 / (1 + dt / (2 * fdtd::vacuum_permittivity * 50 * 0.001))));
  EXPECT_NEAR(first("#magnetic_dipole: y 0.008 0.007 0.009 steps", "Hy")[1] / (-dt / fdtd::vacuum_permeability / 1e-9),
              1, 4e-7);

  const Numbers prompt = first("#hertzian_dipole: z 0.008 0.007 0.009 steps", "Ez");
  const Numbers current = dataset("/rxs/rx1/Iz");
  // Ampère's law on the edge, once the source is off.
  EXPECT_NEAR(current[8] * -per_ampere / (prompt[8] - prompt[7]), 1, 2.5e-7);
  const Numbers delayed =
      first(fmt::format("#hertzian_dipole: z 0.008 0.007 0.009 steps {} 1", 4.999999999 * dt), "Ez");
  EXPECT_LT(worst_difference(std::span(delayed).subspan(5, 50), std::span(prompt).first(50)), 1e-6 * peak(prompt));
}

TEST_F(GprMax, ALineRecordsWhatItsEdgeHas) {
  run("m.in",
      replaced(solid_model, "0.011 0.009 0.012", "0.008 0.007 0.009 gap Ez Iz") +
          "#edge: 0.008 0.007 0.005 0.008 0.007 0.014 pec\n#edge: 0.008 0.007 0.009 0.008 0.007 0.010 free_space\n"
          "#waveform: gaussian 1 4e9 slow\n#transmission_line: z 0.008 0.007 0.009 73 slow\n",
      {.overrides = {"time_window=300"}});
  const Numbers volts = dataset("/tls/tl1/Vtotal");
  const Numbers amperes = dataset("/tls/tl1/Itotal");
  EXPECT_LT(worst_difference(volts, dataset("/rxs/rx1/Ez"), -0.001), 2.5e-7 * peak(volts));
  EXPECT_LT(worst_difference(amperes, dataset("/rxs/rx1/Iz")), 1e-6 * peak(amperes));
  EXPECT_NEAR(peak(dataset("/tls/tl1/Vinc")), 1, 0.0025);
  EXPECT_NEAR(peak(dataset("/tls/tl1/Iinc")) * 73, 1, 0.0025);
}

TEST_F(GprMax, ShapesThatFillTheSameCellsAgree) {
  const std::string base = solid_model + solid_dipole;
  expect_same(base + "#box: 0.006 0.005 0.004 0.010 0.009 0.012 soil n",
              base + "#box: 0.006 0.005 0.004 0.010 0.009 0.012 soil soil soil");
  expect_same(base + "#box: 0.007 0.006 0.007 0.009 0.008 0.009 soil", base + "#sphere: 0.008 0.007 0.008 0.0009 soil");
  expect_same(base + "#box: 0.007 0.006 0.004 0.009 0.008 0.012 pec",
              base + "#cylinder: 0.008 0.007 0.004 0.008 0.007 0.012 0.001 pec");
  expect_same(base + "#plate: 0.007 0.006 0.007 0.007 0.007 0.008 pec",
              base + "#triangle: 0.007 0.006 0.007 0.007 0.008 0.007 0.007 0.006 0.009 0 pec");
  expect_same(base + "#box: 0.007 0.006 0.007 0.010 0.007 0.008 soil",
              base + "#triangle: 0.007 0.006 0.007 0.007 0.008 0.007 0.007 0.006 0.009 0.003 soil");
  expect_same(base + "#plate: 0.007 0.006 0.007 0.007 0.007 0.008 free_space pec",
              base + "#edge: 0.007 0.006 0.007 0.007 0.006 0.008 pec\n#edge: 0.007 0.007 0.007 0.007 0.007 0.008 pec");
}

TEST_F(GprMax, PolesHaveTheManualsMeaning) {
  const double f = 2e9;
  const std::string poles = fmt::format(
      "#material: 2 0 1 0 m\n#add_dispersion_debye: 2 1 1e-11 2 3e-11 m\n#add_dispersion_lorentz: 1 3 {0} {1} m\n"
      "#add_dispersion_drude: 1 {0} {1} m\n#box: 0.015 0 0 0.04 0.03 0.001 m\n",
      f, 2 * pi * 1e9);
  const Numbers found = trace(replaced(flat_model, "cells: 4", "cells: 0") + dipole + poles);
  const double dt = 0.001 / (fdtd::speed_of_light * std::sqrt(2));
  fdtd::Scene scene{.size = {0.04, 0.03}, .cell = {0.001, 0.001}, .courant = 1 / std::sqrt(2), .duration = 149 * dt};
  scene.set_boundary(fdtd::Boundary::pec);
  // A Lorentz pole's susceptibility falls as exp(-δt), and a Drude pole's current as exp(-γt).
  scene.shapes = {
      {fdtd::between_x(0.015, 1),
       {.permittivity = 2,
        .poles = {fdtd::Debye{1, 1e-11}, fdtd::Debye{2, 3e-11}, fdtd::Lorentz{3, f, 2e9}, fdtd::Drude{f, 1e9}}},
       {},
       false}};
  scene.sources = {fdtd::Current{"", fdtd::ez, fdtd::at({0.006, 0.006}), 1,
                                 fdtd::Waveform::ricker(12e9, std::sqrt(2) / 12e9 + dt / 2)}};
  scene.monitors = {fdtd::Probe{"p", {fdtd::ez}, {0.028, 0.02}}};
  EXPECT_LT(worst_difference(found, fdtd::run(host(), scene).table("p")["Ez"]), 2e-6 * peak(found));
}

TEST_F(GprMax, GeometryObjectsAreTheShapesThatTheyHold) {
  write("materials.txt", "#material: 4 0.1 1 0 soil\n#material: 1 inf 1 0 metal\n");
  const auto save = [&](const std::vector<float>& data, const std::vector<float>& marks) {
    Hdf5Writer file;
    file.set_attribute("/", "dx_dy_dz", std::array{0.001, 0.001, 0.001});
    file.add("data", data, {2, 1, 3});
    if (!marks.empty()) file.add("rigidE", marks, {12, 2, 1, 3});
    if (!marks.empty()) file.add("ID", std::vector<float>(6 * 3 * 2 * 4, 1), {6, 3, 2, 4});
    write("objects.h5", file.bytes());
  };
  const std::string base = solid_model + solid_dipole;
  const std::string objects = base + "#geometry_objects_read: 0.007 0.006 0.007 objects.h5 materials.txt";
  save({0, 0, 0, -1, -1, 1}, {});
  expect_same(base + "#box: 0.007 0.006 0.007 0.008 0.007 0.010 soil n\n#box: 0.008 0.006 0.009 0.009 0.007 0.010 pec",
              objects);

  std::vector<float> marks(12 * 6);
  std::fill_n(&marks[10 * 6], 3, 1);
  save({0, 0, 0, 0, 0, 0}, marks);
  expect_same(base + "#box: 0.007 0.006 0.007 0.009 0.007 0.010 soil\n#edge: 0.008 0.007 0.007 0.008 0.007 0.010 pec",
              objects);
  save({0, 0, 0, 0, 0, 2}, {});
  EXPECT_THAT(refusal("m.in", objects),
              StartsWith("m.in:9: #geometry_objects_read names a file with material number 2"));
}

TEST_F(GprMax, ABScanIsItsTracesSideBySide) {
  const std::string model =
      flat_model + "#box: 0 0 0 0.02 0.004 0.001 soil\n#src_steps: 0.002 0 0\n#rx_steps: 0 -0.001 0\n";
  const Numbers third = trace(replaced(model, "0.028 0.020", "0.028 0.018") + replaced(dipole, "z 0.006", "z 0.010"));
  EXPECT_THAT(run("m.in", model + dipole, {.traces = 3}).files,
              ElementsAre("m1.out", "m2.out", "m3.out", "m_merged.out", "m_merged.png", "summary.json"));
  EXPECT_EQ(dataset("/rxs/rx1/Ez", "m3.out"), third);
  const auto merged = Hdf5Reader(out / "m_merged.out").read<double>("/rxs/rx1/Ez");
  EXPECT_THAT(merged.shape, ElementsAre(150, 3));
  EXPECT_EQ(merged.values[3 * 100 + 2], third[100]);
  EXPECT_THAT(Hdf5Reader(out / "m3.out").attribute("rxsteps"), ElementsAre(0, -1, 0));
  EXPECT_GT(read_png(out / "m_merged.png").width, 700);
  EXPECT_THAT(refusal("m.in", model + dipole, {.traces = 30}),
              StartsWith("m.in:11: #hertzian_dipole lies in the PML in trace 17"));
  EXPECT_THAT(refusal("m.in", model + dipole + "#box: 0.02 0.005 0 0.022 0.007 0.001 pec", {.traces = 10}),
              StartsWith("m.in:11: the source 'HertzianDipole(20,6,0)' lies inside a conductor"));
}

/// The resistor and the line change the coefficients of their edges, which must not pile up from trace to trace.
TEST_F(GprMax, ABScanIsCheckedAndLaidOutOnce) {
  const std::string model = replaced(flat_model, "window: 150", "window: 70") +
                            "#box: 0 0 0 0.02 0.008 0.001 soil\n#src_steps: 0.002 0 0\n"
                            "#voltage_source: z 0.012 0.007 0 50 pulse\n#transmission_line: z 0.020 0.015 0 75 pulse\n"
                            "#geometry_view: 0 0 0 0.04 0.03 0.001 0.001 0.001 0.001 cells n\n"
                            "#geometry_view: 0 0 0 0.01 0.01 0.001 0.001 0.001 0.001 edges f\n";
  const Numbers third = trace(model + replaced(dipole, "z 0.006", "z 0.010"));
  EXPECT_EQ(fdtd::work_done_by([&] { run("m.in", model + dipole, {.traces = 3}); }), (fdtd::Work{1, 1, 1, 0}));
  EXPECT_EQ(dataset("/rxs/rx1/Ez", "m3.out"), third);
}

TEST_F(GprMax, SnapshotsAndViewsShowWhatReceiversAndShapesHave) {
  run("m.in",
      replaced(flat_model, "#rx: 0.028 0.020 0", "#rx_array: 0.010 0.008 0 0.011 0.009 0 0.001 0.001 0") + dipole +
          "#box: 0.012 0 0 0.04 0.03 0.001 soil\n#snapshot: 0.008 0.005 0 0.014 0.012 0.001 0.001 0.001 0.001 70 shot\n"
          "#geometry_view: 0.002 0.006 0 0.014 0.007 0.001 0.002 0.001 0.001 cells n\n"
          "#geometry_view: 0.011 0.006 0 0.013 0.007 0.001 0.001 0.001 0.001 edges f\n");
  double mean = 0;
  for (int i = 1; i <= 4; ++i) mean += dataset(fmt::format("/rxs/rx{}/Ez", i))[69] / 4;
  EXPECT_NEAR(vtk_values<float>(read_text(out / "m_snaps/shot.vti"), "E-field")[3 * (2 + 6 * 3) + 2] / mean, 1, 1.5e-7);
  const std::string cells = read_text(out / "cells.vti");
  EXPECT_THAT(vtk_values<std::uint32_t>(cells, "Material"), ElementsAre(1, 1, 1, 1, 1, 2));
  EXPECT_THAT(vtk_values<std::int8_t>(cells, "Sources_PML"), ElementsAre(1, 0, 2, 0, 0, 0));
  const std::string edges = read_text(out / "edges.vtp");
  EXPECT_THAT(std::span<const std::uint32_t>(vtk_values<std::uint32_t>(edges, "Material")).last(6),
              ElementsAre(1, 3, 2, 1, 3, 2));
  EXPECT_THAT(edges, HasSubstr("<Material name=\"free_space+free_space+soil+soil\">3<"));
}

TEST_F(GprMax, IncludesSettingsAndFolders) {
  const Numbers expected = trace(flat_model + dipole);
  write("part.in", "\uFEFF" + replaced(flat_model, "\n", "\r\n"));
  std::vector<std::string> said;
  const auto job = Job::open(
      write("M.IN", "A comment\n## another\n#include_file: part.in\n#messages: n\n#num_threads: 1\n#output_dir: out\n" +
                        replaced(dipole, " ", "\t")));
  EXPECT_EQ(job->device_options().threads, 1);
  job->run(host(), {.say = [&](std::string_view line) { said.emplace_back(line); }});
  EXPECT_THAT(said, testing::IsEmpty());
  EXPECT_EQ(dataset("/rxs/rx1/Ez", "M.out"), expected);
  run("m.in", flat_model + dipole, {.duration = "1e-10", .overrides = {"time_step_stability_factor=0.5"}});
  EXPECT_THAT(Hdf5Reader(out / "m.out").attribute("Iterations"), ElementsAre(86));
}

TEST_F(GprMax, MistakesAndUnsupportedCommandsHaveTheirLines) {
  const auto with = [&](const std::string& line) { return refusal("m.in", flat_model + line); };
  EXPECT_THAT(with("#python:\nprint(1)\n#end_python:"),
              testing::AllOf(StartsWith("m.in:8: #python is not supported"), HasSubstr("--write-processed")));
  EXPECT_THAT(with("# box: 0 0 0 0.01 0.01 0.001 pec"), StartsWith("m.in:8: a command has no space after its #"));
  EXPECT_THAT(with("#fractal_box: 0 0 0"), StartsWith("m.in:8: #fractal_box has 3 parameters, and takes 13"));
  EXPECT_THAT(with("#shpere: 0 0 0 1 soil"),
              StartsWith("m.in:8: '#shpere' is not a command. Did you mean '#sphere:'?"));
  EXPECT_THAT(with("#box: 0 0 0 0.01 0.01 0.001 soi"), StartsWith("m.in:8: #box names the material 'soi'"));
  EXPECT_THAT(with("#box: 0 0 0 0.0002 0.01 0.001 pec"), StartsWith("m.in:8: #box is a cell or more long on 2 axes"));
  EXPECT_THAT(with("#box: 0 0 0 0.05 0.01 0.001 pec"), StartsWith("m.in:8: #box lies outside the domain"));
  EXPECT_THAT(with("#rx: 0.002 0.01 0"), StartsWith("m.in:8: #rx lies in the PML"));
  EXPECT_THAT(with("#rx: 10mm 0.01 0"), StartsWith("m.in:8: #rx has '10mm' as parameter 1"));
  EXPECT_THAT(with("#hertzian_dipole: y 0.01 0.01 0 pulse"),
              StartsWith("m.in:8: #hertzian_dipole is polarised along y"));
  EXPECT_THAT(with("#domain: 1 1 1"), StartsWith("m.in:8: #domain can come only once, and is at m.in:1 too"));
  EXPECT_THAT(with("#include_file: m.in"), StartsWith("m.in:8: #include_file names 'm.in', which includes itself"));
  EXPECT_THAT(with("#snapshot: 0 0 0 0.04 0.03 0.001 0.001 0.001 0.001 5 ../up"),
              StartsWith("m.in:8: the name '../up' is a path"));
  const std::string metal = "#box: 0 0 0 0.01 0.01 0.001 pec\n";
  EXPECT_EQ(replaced(with(dipole + metal), ":8:", ":9:"), with(metal + dipole));
}

TEST_F(GprMax, WaveformsHaveTheirFormulas) {
  const auto waveform = [&](const std::string& line) {
    gprmax::Commands commands(write("m.in", line), {});
    return gprmax::read_waveforms(commands, 0.01).at("w").value;
  };
  const auto of = [&](const std::string& type) { return waveform("#waveform: " + type + " 3 2 w"); };
  const auto slope = [](const auto& f, double t) { return (f(t + 1e-6) - f(t - 1e-6)) / 2e-6; };
  EXPECT_DOUBLE_EQ(of("gaussian")(0.6), 3 * std::exp(-8 * pi * pi * 0.01));
  EXPECT_NEAR(of("gaussiandot")(0.6), slope(of("gaussian"), 0.6), 2e-9);
  EXPECT_EQ(of("gaussianprime")(0.6), of("gaussiandot")(0.6));
  EXPECT_NEAR(of("gaussiandoubleprime")(0.6), slope(of("gaussianprime"), 0.6), 1.5e-7);
  EXPECT_DOUBLE_EQ(of("gaussiandotnorm")(0.5 - 1 / (4 * pi)), 3);
  EXPECT_NEAR(of("ricker")(0.6), 3 * fdtd::Waveform::ricker(2).value(0.6), 1e-15);
  EXPECT_DOUBLE_EQ(of("gaussiandotdotnorm")(0.6), -of("ricker")(0.6));
  EXPECT_DOUBLE_EQ(of("gaussiandotdot")(0.6), -8 * pi * pi * of("ricker")(0.6));
  EXPECT_THAT(
      (Numbers{of("sine")(0.125), of("sine")(0.625), of("contsine")(1.125), of("impulse")(0.005), of("impulse")(0.01)}),
      ElementsAre(3, 0, 3 * 1.125 / 2, 3, 0));

  write("w.txt", "time v w\n0 0 0\n1 0 1\n2 0 8\n4 0 64\n5 0 125\n");
  for (const auto& [kind, at_3_5] :
       {std::pair("linear", 50.0), {"cubic", 42.875}, {"nearest", 64}, {"previous", 8}, {"next", 64}}) {
    const auto function = waveform(fmt::format("#excitation_file: w.txt {} 7", kind));
    EXPECT_NEAR(function(3.5), at_3_5, 1e-13) << kind;
    EXPECT_NEAR(function(2), 8, 1e-13) << kind;
    EXPECT_EQ(function(6), 7);
  }
  EXPECT_NEAR(gprmax::Spline({0, 1, 3, 4, 7}, {0, 1, 9, 16, 49}, 2)(8), 64, 1e-13);
}

}  // namespace
}  // namespace weft::formats
