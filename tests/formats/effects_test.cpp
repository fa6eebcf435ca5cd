#include "files/npy.hpp"
#include "files/pictures/image.hpp"
#include "motion_test.hpp"

namespace weft::formats {
namespace {

using EffectScenes = WithRows;

/// What follows it starts at line 7.
const std::string with_sparks = R"(format = 1
run.duration = 1
picture = { size = [64, 48], samples = 1 }
[[effects]]
name = "sparks"
spawn = { rate = 600 }
)";

TEST_F(EffectScenes, EveryFileHoldsTheSameParticles) {
  const Outcome outcome =
      run("a.toml",
          with_sparks + R"toml(init = { position = "vec3(2 * time, 2, 0)", lifetime = "500 ms", color = [1, 0, 0] }
update = [{ type = "accelerate", value = [0, "-2 * 5", 0] }]
[output]
particles = ["p.csv", "p.ply", "p.vtp", "p.pvd"]
animation = ["run.gif", "frame.png"]
frame_rate = 2)toml");
  EXPECT_THAT(outcome.files, testing::IsSupersetOf({"run.gif", "frame_00002.png", "p_00002.vtp"}));
  EXPECT_EQ(json("summary.json")["effects"]["sparks"],
            nlohmann::json({{"spawned", 600}, {"alive", 299}, {"dropped", 0}}));
  EXPECT_THAT(read_text(out / "p.csv"), testing::StartsWith("effect,id,x,y,z,vx,vy,vz,age\nsparks,301,"));
  const std::vector<Row> table = rows("p.csv");
  const std::vector<float> points = vtk_values<float>(read_text(out / "p.vtp"), "Points");
  const std::string ply = read_bytes(out / "p.ply");
  const std::string_view vertices = std::string_view(ply).substr(ply.find("end_header\n") + 11);
  ASSERT_EQ(points.size(), 3 * table.size());
  ASSERT_EQ(vertices.size(), 44 * table.size());
  EXPECT_THAT(ply, HasSubstr("element vertex 299\n"));
  for (size_t i = 0; i < table.size(); ++i) {
    EXPECT_NEAR(table[i]["x"], table[i]["id"] / 300, 1e-5);
    EXPECT_NEAR(table[i]["y"], 2 - 5 * table[i]["age"] * table[i]["age"], 1e-4);
    EXPECT_EQ(points[3 * i + 1], static_cast<float>(table[i]["y"]));
    EXPECT_EQ(vertices.substr(44 * i, 12), bytes_of(std::span(&points[3 * i], 3)));
    EXPECT_EQ(vertices.substr(44 * i + 40, 4), std::string("\xff\0\0\xff", 4));
  }
  EXPECT_THAT(read_text(out / "p.pvd"), HasSubstr("timestep=\"0.5\" file=\"p_00001.vtp\""));
  EXPECT_EQ(read_text(out / "p_00002.vtp"), read_text(out / "p.vtp"));
}

TEST_F(EffectScenes, ANameStaysTextAndAFullEffectIsToldOf) {
  std::string warning;
  run("a.toml",
      replaced(with_sparks, "\"sparks\"", R"("=a\nend_header")") +
          "capacity = 100\n[output]\nparticles = ['p.csv', 'p.ply']",
      {}, {.warn = [&](std::string_view line) { warning = line; }});
  EXPECT_THAT(warning, AllOf(HasSubstr("a.toml:4"), HasSubstr("500 births")));
  EXPECT_EQ(json("summary.json")["effects"]["=a\nend_header"]["dropped"], 500);
  EXPECT_THAT(read_text(out / "p.csv"), HasSubstr("\n\"'=a"));
  EXPECT_THAT(read_bytes(out / "p.ply"), HasSubstr("comment effect 0 \"=a\\nend\\u005fheader\"\n"));
}

TEST_F(EffectScenes, InstancesPropertiesChildrenAndBodiesWorkTogether) {
  write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
  write("a.png", png_bytes(Image(4, 2)));
  run("a.toml", R"toml(format = 1
run.duration = 1
picture = { size = [8, 8], samples = 1 }
bodies = [{ motion = "static", shape = { type = "plane" }, groups = "ground" }]
[[effects]]
name = "mark"
parent = "drop"
spawn = { on = "collision", count = "f32(marks)" }
init.position = "vec3(parent.home, 0, 0)"
look = { texture = "a.png", frames = [2, 1] }
[[effects]]
name = "drop"
position = [0, 1, 0]
spawn = [{ burst = 1 }, { burst = 1, start = "100 ms" }]
emit = { type = "mesh", file = "a.obj" }
properties = { marks = { type = "u32", value = 1 }, pull = [0, -10, 0] }
attributes = { home = "f32" }
init.home = "emitter.position.x"
update = [{ type = "accelerate", value = "pull" }, { type = "collide_with_bodies", groups = "ground", kill = true }]
instances = [{ position = [3, 0, 0] }, { position = [5, 0, 0], properties.marks = 2 }])toml");
  std::vector<double> places;
  for (const Row& row : rows("particles.csv")) places.push_back(row["x"]);
  EXPECT_THAT(places, ElementsAre(3, 5, 5, 3, 5, 5));
}

TEST_F(EffectScenes, AMistakeIsRefusedAtItsLine) {
  for (const auto& [more, line, words] : std::vector<std::array<std::string, 3>>{
           {"[effects.init]\nvelocity = '3 * on_spere()'", "8", "init.velocity, column 5"},
           {"[effects.init]\nvelocty = 1", "8", "'velocity'"},
           {"init = { size = 'angle', angle = '2 * size' }", "7", "depends on itself"},
           {"[[effects.update]]\ntype = 'drag'\nvalue = [1, 2, 3]", "9", "vec3f, where f32"},
           {"[[effects.update]]\ntype = 'acelerate'", "8", "'accelerate'"},
           {"[[effects.update]]\ntype = 'collide_with_bodies'", "7", "has none"},
           {"attributes = { heat = 'double' }", "7", "cannot be double"},
           {"properties = { age = 1 }", "4", "is taken"},
           {"look.softness = 2", "4", "softness"},
           {"instances = [{ properties = { wind = 1 } }]", "7", "'wind'"},
           {"[[effects]]\nparent = 'spark'\nspawn.on = 'death'", "8", "'sparks'"},
           {"[[effects]]\nname = 'a'\nparent = 'a'\nspawn.on = 'death'", "9", "circle"},
           {"[[effects]]\nparent = 'sparks'\nspawn.burst = 1", "7", "has a parent"},
           {"[[effects]]\nspawn = { rate = -1 }", "7", "rate"}}) {
    EXPECT_THAT(refusal("a.toml", with_sparks + more), AllOf(testing::StartsWith("a.toml:" + line), HasSubstr(words)));
  }
}

TEST_F(EffectScenes, AnAttributeThatIsNotFiniteEndsTheRunAtItsLine) {
  for (const std::string output : {"particles = 'p.csv'", "picture = 'p.png'"}) {
    EXPECT_FAILS(
        run("a.toml", fmt::format("{}init.velocity = '[sqrt(-uniform()), 0, 0]'\n[output]\n{}", with_sparks, output)),
        "a.toml:7", "'sparks'", "'velocity' is not finite");
  }
}

TEST_F(EffectScenes, APlayerStepsRestartsAndOrbitsAnyScene) {
  const std::string model =
      "#domain: 0.06 0.06 0.001\n#dx_dy_dz: 0.001 0.001 0.001\n#time_window: 1e-9\n"
      "#waveform: ricker 1 1e10 pulse\n#hertzian_dipole: z 0.02 0.03 0 pulse\n";
  for (const std::string& scene : {with_sparks + "init.velocity = 'on_sphere()'", small_toml, model}) {
    const std::unique_ptr<Player> player = Job::open(write(scene == model ? "a.in" : "a.toml", scene))->play(host());
    const auto picture = [&](const Orbit& orbit) { return player->draw({40, 30}, orbit, true).pixels; };
    const std::vector<u32> first = picture({});
    player->take_steps(60);
    const std::vector<u32> later = picture({});
    EXPECT_NE(later, first);
    EXPECT_NE(picture({.turn = {0.5F, 0}}), later);
    EXPECT_NE(picture({.zoom = 2}), later);
    player->restart();
    EXPECT_EQ(player->steps(), 0);
    player->take_steps(60);
    EXPECT_EQ(picture({}), later);
  }
}

TEST_F(EffectScenes, AnExhaustRidesOnItsBodyWithItsOwnThrottle) {
  const std::string scene = R"toml(format = 1
run.duration = 1
output.particles = "p.csv"
parameters.most = "100 Hz"
bodies = [{ name = "car", shape = { type = "box", size = 1 }, velocity = [30, 0, 0], gravity_scale = 0 }]
[[effects]]
body = "car"
properties = { throttle = 1 }
instances = [{}, { properties = { throttle = 0.25 } }]
spawn = { rate = "most * throttle", duration = "1000 ms" }
init = { velocity = "emitter.velocity" })toml";
  run("a.toml", scene);
  const std::vector<Row> table = rows("p.csv");
  EXPECT_EQ(table.size(), 125);
  for (const Row& row : table) ASSERT_NEAR(row["x"], 30, 2e-3);
  EXPECT_FAILS(run("a.toml", scene, {.overrides = {"effects[0].body=cart"}}), "Did you mean 'car'");
}

TEST_F(EffectScenes, MapsComeFromArraysOfVectorsAndFromPictures) {
  // The array is a[x, y, z, component] = 100 x + 10 z + component, with the sizes 2, 1, 3 and 2.
  const std::vector<float> field{0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121};
  write("wind.npy", npy_bytes(field, {2, 1, 3, 2}));
  Image picture(1, 2, black);
  picture.at(0, 1) = {51, 0, 0};
  write("mask.png", png_bytes(picture));
  run("a.toml", with_sparks + R"toml(maps.wind = { file = "wind.npy", high = [2, 1, 3] }
maps.mask = { file = "mask.png", srgb = false }
init = { position = "vec3(sample(wind, [1.5, 0, 1]).xy, sample(mask, [0, 1]).r)" }
[output]
particles = "p.csv")toml");
  const Row first = rows("p.csv").at(0);
  EXPECT_EQ(first["x"], 105);
  EXPECT_EQ(first["y"], 106);
  EXPECT_NEAR(first["z"], 0.2, 1e-6);
}

TEST_F(EffectScenes, ABackgroundIsExactOrTransparent) {
  const std::string scene =
      with_sparks + R"toml(look = { blend = "alpha", color = [0.5, 0, 0, 1], size = 1, softness = 0 }
[camera]
position = [0, 0, 5]
height = 4
[output]
picture = "p.png")toml";
  for (const auto& [background, corner] : {std::pair{"\"#fa8010\"", 0xff1080faU}, {"transparent", 0U}}) {
    run("a.toml", scene, {.overrides = {std::string("picture.background=") + background}});
    const RgbaImage image = read_rgba(out / "p.png");
    EXPECT_EQ(image.pixels[0], corner);
    EXPECT_EQ(image.pixels[24 * 64 + 32], 0xff0000bcU);
  }
}

}  // namespace
}  // namespace weft::formats
