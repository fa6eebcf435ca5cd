#include <numbers>

#include "files/arithmetic.hpp"
#include "formats/formats_test.hpp"

namespace weft::formats {
namespace {

double worked_out(const Quantity& quantity, std::string_view text) {
  const std::map<std::string_view, std::string_view> texts{
      {"bare", "2e-9"}, {"gap", "100 nm"}, {"n", "3"}, {"s", "2"}, {"tilt", "30 deg"}};
  const ArithmeticScope scope{{"bare", "gap", "n", "s", "tilt"}, [&](std::string_view name, size_t /*depth*/) {
                                return evaluate(texts.at(name), {}, "", "");
                              }};
  return evaluate_as(quantity, text, scope, "here", "it");
}

TEST(Arithmetic, KeepsUnitsAndPrecedence) {
  const std::vector<std::tuple<const Quantity*, std::string_view, double>> cases{
      {&quantities::length, "2 * gap + 12.5 nm", 212.5e-9},
      {&quantities::length, "-gap/2+1e-3mm", 950e-9},
      {&quantities::length, "n * (gap - 1 nm) - bare", 295e-9},
      {&quantities::length, "10 mm/n/s", 1e-2 / 6},
      {&quantities::length, "sqrt((3 µm)^2 + (4 um)**2)", 5e-6},
      {&quantities::length, "max(gap, 0, 1 in) * sin(tilt)", 0.0127},
      {&quantities::length, "36 km/h * 2 ms", 0.02},
      {&quantities::length, "gap * floor(300 nm / gap) * ceil(0.1 * 3 / 0.1)", 900e-9},
      {&quantities::frequency, "c0 / 1550 nm", 299'792'458 / 1550e-9},
      {&quantities::frequency, "1 / 2 ns", 5e8},
      {&quantities::time, "1 / 60", 1.0 / 60},
      {&quantities::time, "2 * pi * sqrt(1 uH * 1 pF)", 2e-9 * std::numbers::pi},
      {&quantities::angle, "360 / n + tilt", 150},
      {&quantities::angle, "pi / 2 * 1 rad", 90},
      {&quantities::spin, "180 deg / 2 s + 30 rpm", 1.5 * std::numbers::pi},
      {&quantities::spin, "n + 1 rad/s", 4},
      {&quantities::force, "500 g * 9.8 m/s2", 4.9},
      {&quantities::resistance, "2 V / 40 mA", 50},
      {&quantities::number, "-2^2 + 2^3^2 + cos(2 * pi / n) + gap / 50 nm", 509.5}};
  for (const auto& [quantity, text, value] : cases) EXPECT_NEAR(worked_out(*quantity, text) / value, 1, 1e-12) << text;
}

TEST(Arithmetic, TakesAUnitInAnySpelling) {
  using namespace quantities;
  const std::vector<std::tuple<const Quantity*, double, Words>> cases{
      {&pressure,
       2e6,
       {"2 N/mm2", "2N/mm²", "2 N/mm^2", "2 N / mm**2", "2 N mm^-2", "2 N·mm⁻²", "20 bar", "0.2 kN/cm2"}},
      {&density, 500, {"500 kg/m^3", "0.5 t/m³", "0.5 kg/dm3", "0.5 kg/L", "0.5 g/ml", "1 kg / (2 dm3)"}},
      {&area_density, 0.2, {"0.2 kg/m^2", "20 mg/cm2"}},
      {&torque, 3, {"3 N·m", "3 N*m", "3 N.m", "3 N\u22c5m", "3000 N mm", "300 Ncm", "3 kg m2/s2", "2 * 1.5 N*m"}},
      {&viscosity, 1e-3, {"1 mPa*s", "1 mPas", "1 cP", "1 g/(m s)"}},
      {&acceleration, 9.81, {"9.81 m/s^2", "981 cm/s²"}},
      {&damping, 3e3, {"3 kN s/m", "3 Ns/mm", "3000 kg/s"}},
      {&angular_stiffness, 180 / std::numbers::pi, {"1 N m/deg", "1 Nm/°"}},
      {&inertia, 2e-7, {"2 g cm2", "0.2 kg·mm²"}},
      {&spin, std::numbers::pi, {"30 rev/min", "180 °/ms / 1000"}},
      {&nonlinear_index, 2e-20, {"2 * 1e-16 cm2/W"}},
      // The parameter s is 2.
      {&force, 6, {"3 N*s"}},
      {&impulse, 3, {"3 N·s"}}};
  for (const auto& [quantity, value, texts] : cases) {
    for (const std::string_view text : texts) {
      const double found = quantity == &force || quantity == &impulse ? worked_out(*quantity, text)
                                                                      : evaluate_as(*quantity, text, {}, "here", "it");
      EXPECT_NEAR(found / value, 1, 1e-12) << text;
    }
  }
  EXPECT_FAILS(worked_out(pressure, "2 N/mm"), "is a stiffness, and not a pressure");
  EXPECT_FAILS(worked_out(pressure, "2 N/sqmm"), "'sqmm', and that is neither a unit nor a parameter");
}

TEST(Arithmetic, RefusesWhatIsWrongOrMayMeanTwoThings) {
  const std::vector<std::tuple<const Quantity*, std::string, std::string_view>> cases{
      {&quantities::length, "gap + 1 ns - gap", "mixes a length with a time, up to 'gap + 1 ns'"},
      {&quantities::length, "gap + 1", "mixes a length with a plain number"},
      {&quantities::length, "gap * gap", "is a value in m^2, and not a length"},
      {&quantities::length, "gap / 1 nm", "is a plain number, and not a length"},
      {&quantities::length, "2 * gpa", "the unknown name 'gpa'. Did you mean 'gap'?"},
      {&quantities::length, "2 gap", "has 'gap' where it needs an operator"},
      {&quantities::length, "1,5 * gap", "decimals take a point"},
      {&quantities::length, "(gap", "ends where it needs ')'"},
      {&quantities::length, "2 × gap", "has '×'"},
      {&quantities::length, "gap / (n - 3)", "no finite number"},
      {&quantities::length, "sqrt(gap)", "takes a root of a length"},
      {&quantities::length, "sqrt(2 mm^2)", "in brackets"},
      {&quantities::length, "round(gap)", "must be a plain number"},
      {&quantities::length, "gap * sin(30)", "in degrees or in radians"},
      {&quantities::length, std::string(100'000, '('), "nested"},
      {&quantities::angle, "pi / 2", "in degrees or in radians"}};
  for (const auto& [quantity, text, message] : cases)
    EXPECT_THAT([&] { worked_out(*quantity, text); }, testing::ThrowsMessage<InputError>(HasSubstr(message))) << text;
}

class SceneParameters : public InFolder {
 protected:
  static std::string fields(std::string_view parameters) {
    return replaced(replaced(small_toml, "\"20 mm\"", "\"far\""), "[fdtd]",
                    fmt::format("[parameters]\n{}\n[fdtd]", parameters));
  }

  MotionScene motion(std::string_view parts) const {
    return read_motion_scene(write("m.toml", fmt::format("format = 1\nrun.duration = 0.1\n{}", parts)));
  }
};

TEST_F(SceneParameters, StandForTheirValuesInAnyOrder) {
  run("plain.toml", small_toml);
  const Table plain = csv("trace.csv");
  const std::string text = fields("far = \"4 * near\"\nnear = \"4 mm\"");
  run("plain.toml", text,
      {.overrides = {"near=5mm", "fdtd.pml_cells=2 * near / 1 mm", "fdtd.sources[0].amplitude=500 mA * 2"}});
  EXPECT_EQ(csv("trace.csv")["Ez"], plain["Ez"]);
}

TEST_F(SceneParameters, MistakesHaveTheirLines) {
  EXPECT_THAT(refusal("a.toml", fields("far = \"b\"\nb = \"2 * far\"")),
              HasSubstr("a.toml:6: 'b' is defined by means of itself"));
  EXPECT_THAT(refusal("a.toml", fields("far = \"2 s\"")),
              HasSubstr("a.toml:20: 'position' is 'far', which is a time, and not"));
  EXPECT_THAT(refusal("a.toml", fields("far = [1]")), HasSubstr("a.toml:5: 'far' must be a number"));
  EXPECT_THAT(refusal("a.toml", fields("fra = 1")), HasSubstr("Did you mean 'fra'?"));
  EXPECT_THAT(refusal("a.toml", fields("\"a b\" = 1")), HasSubstr("cannot name a parameter"));
  EXPECT_THAT(refusal("a.toml", fields("far = 0.02"), {.overrides = {"fra=1"}}),
              HasSubstr("neither has nor uses. Did you mean 'far'?"));
  EXPECT_THAT(refusal("a.toml", fields("far = 0.02"), {.overrides = {"fdtd.pml_cells=far * 125"}}),
              HasSubstr("gives 2.5"));
}

TEST_F(SceneParameters, ExpressionsNameThemToo) {
  const MotionScene scene = motion(R"x(parameters = { reach = "50 cm", rise_time = "2 s", n = 2, tilt = "90 deg" }
    bodies = [
      { motion = "kinematic", position = ["reach * time / rise_time", "2 * (reach + 1 m)", 0], shape = { type = "box", size = 1 } },
      { position = ["2 * (3 + 4)", "rise_time * 1 m/s", 0], shape = { type = "box", size = "reach" }, layout = { type = "line", count = "n + 1", step = [0, 0, 1] } },
    ]
    effects = [{ spawn.rate = "n / 1 ms", init = { size = "reach + 1 cm", angle = "tilt / 2", velocity = ["reach * age", 0, 0] } }])x");
  ASSERT_EQ(scene.bodies.size(), 4);
  EXPECT_THAT((*scene.varying_bodies.at(0).position)(8), ElementsAre(2, 3, 0, 0));
  EXPECT_EQ(scene.bodies[1].position.xy(), vec2f(14, 2));
  const std::vector<effects::Set>& init = scene.effects[0].effect.init;
  EXPECT_EQ(init[0].value.text, "radians(45)");
  EXPECT_EQ(init[1].value.text, "0.51");
  EXPECT_EQ(init[2].value.constants.at("reach"), 0.5);
}

TEST_F(SceneParameters, AnExpressionRefusesANameThatMeansTwoThings) {
  const std::string body = "format = 1\nrun.duration = 0.1\nbodies = [{ shape = { type = \"box\", size = 1 } }]\n";
  EXPECT_THAT(refusal("a.toml", body + "parameters.mass = 2\nforce_fields = [{ force = [0, \"mass * 2\", 0] }]"),
              HasSubstr("'mass' is a parameter, and has a meaning of its own"));
  EXPECT_THAT(
      refusal("a.toml", body + "parameters.a = \"9 deg\"\nforce_fields = [{ force = [0, \"sin(time + a)\", 0] }]"),
      HasSubstr("names the angle 'a'"));
}

TEST_F(SceneParameters, TheStoredSampleOpens) {
  const fdtd::Scene scene = read_fdtd_scene(Path(WEFT_SOURCE_DIR) / "tests/formats/stored/format1_parameters.toml");
  EXPECT_DOUBLE_EQ(scene.size[0], 0.024);
  EXPECT_DOUBLE_EQ(scene.shapes.at(0).material.permittivity, 2.25);
  EXPECT_EQ(std::get<Mesh>(scene.shapes.at(0).geometry).triangles.size(), 4);
}

}  // namespace
}  // namespace weft::formats
