#include "render/sprites_test.hpp"

namespace weft::render {
namespace {

constexpr u32 red_texel = 0xff0000ff;
constexpr u32 green_texel = 0xff00ff00;
constexpr u32 blue_texel = 0xffff0000;

/// A square of 2 m that faces +z.
std::shared_ptr<Model> square(Material material) {
  return std::make_shared<Model>(Model{{.positions = {{-1, 1, 0}, {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}},
                                        .coordinates = {{{{0, 0}, {1, 0}, {0, 1}, {1, 1}}, {}}},
                                        .triangles = {{0, 2, 1}, {1, 2, 3}},
                                        .material = std::move(material)}});
}

MaterialMap map_of(u32 width, std::vector<u32> pixels) {
  const auto height = static_cast<u32>(pixels.size()) / width;
  return {.picture = std::make_shared<Picture>(Picture{width, height, std::move(pixels)}), .is_nearest = true};
}

class Modelled : public WithSprites {
 protected:
  Modelled() {
    settings.tone_mapping = ToneMapping::none;
    settings.background = vec4f(0, 0, 0, 1);
    settings.samples = 8;
  }

  void draw(std::vector<PlacedModel> placed) {
    picture = Renderer(device, settings).draw({world, Models(device, std::move(placed))}, camera);
  }

  rigid::World world{device, {.gravity = {}}};
};
WEFT_TEST_ON(Modelled, test::fast_device_names());

TEST_P(Modelled, AModelTakesThePlaceOfItsBodysCollidersAndMovesWithIt) {
  settings.light.zenith = settings.light.horizon = vec3f(1);
  const rigid::BodyId body = world.add(rigid::moving(rigid::body(rigid::Sphere{3}, {}), {60, 0, 0}, {}));
  const std::vector<PlacedModel> placed{{square({.color = {0, 0, 0, 1},
                                                 .metallic = 1,
                                                 .emission = vec3f(0.5F),
                                                 .emission_map = map_of(2, {red_texel, green_texel, blue_texel, ~0U})}),
                                         body}};
  world.step();
  draw(placed);
  EXPECT_THAT(at(28, 12), is_near(vec3f(0.5F, 0, 0), 0.02F));
  EXPECT_THAT(at(36, 12), is_near(vec3f(0, 0.5F, 0), 0.02F));
  EXPECT_THAT(at(28, 20), is_near(vec3f(0, 0, 0.5F), 0.02F));
  EXPECT_EQ(at(20, 16), vec3f());
  world.remove(body);
  draw(placed);
  EXPECT_EQ(all_red(), 0);
}

TEST_P(Modelled, ASurfaceReflectsWhatItsMaterialSays) {
  settings.light.zenith = settings.light.horizon = vec3f(0.5F);
  const vec4f orange(0.8F, 0.4F, 0.1F, 1);
  for (const auto& [metallic, roughness] : {std::pair{0.0F, 1.0F}, {1.0F, 0.0F}}) {
    draw({{square({.color = orange, .metallic = metallic, .roughness = roughness})}});
    // A matt surface also faces the sky below the horizon, which is darker.
    EXPECT_THAT(at(24, 15), is_near((metallic == 0 ? 0.42F : 0.5F) * orange.xyz(), 0.03F)) << metallic;
  }
  // A mirror shows what is behind the camera, and a matt surface does not.
  settings.light = {.sun = {}, .zenith = {}, .horizon = {}};
  const PlacedModel lamp{square({.emission = vec3f(1)}), {}, {{0, 0, 21}}};
  draw({{square({.color = orange, .metallic = 1, .roughness = 0})}, lamp});
  EXPECT_THAT(at(24, 16), is_near(orange.xyz(), 0.03F));
  draw({{square({.color = orange, .roughness = 1})}, lamp});
  EXPECT_LT(at(24, 16).x, 0.03F);
}

TEST_P(Modelled, ANormalMapTiltsTheSurface) {
  settings.light.sun = vec3f(1);
  settings.light.toward_sun = {1, 1, 0.2F};
  draw({{square({.roughness = 1, .normal_map = map_of(2, {0xffda80da, 0xffda8025, 0xffdada80, 0xffda2580})})}});
  for (const u32 y : {12U, 20U}) {
    EXPECT_NEAR(at(20, y).x, 1.2 / std::sqrt(2 * 2.04), 0.04) << "toward +x and toward +y";
    EXPECT_LT(at(28, y).x, 0.03) << "only the glow around the sun reaches it";
  }
}

TEST_P(Modelled, HolesShowWhatIsBehindAndLetTheSunThrough) {
  settings.light.sun = vec3f(1);
  settings.light.toward_sun = {0, 1, 1};
  const PlacedModel wall{square({.roughness = 1}), {}, {{0, 0, -1}}, 3 * mat3x3f::identity()};
  draw({wall, {square({.alpha = Material::Alpha::masked, .color_map = map_of(2, {red_texel, 0})})}});
  EXPECT_LT(at(20, 14).y, 0.05F);
  EXPECT_GT(at(28, 14).y, 0.6F);
  EXPECT_LT(at(20, 28).y, 0.1F) << "the shadow";
  EXPECT_GT(at(28, 28).y, 0.6F);
  draw({{square({.color = {0, 0, 0, 0.25F}, .metallic = 1, .emission = vec3f(1), .alpha = Material::Alpha::blended})}});
  EXPECT_NEAR(at(24, 16).x, 0.25F, 0.02F);
}

TEST_P(Modelled, ABadModelIsRefused) {
  const std::shared_ptr<Model> model = square({});
  (*model)[0].triangles[1][2] = 4;
  EXPECT_FAILS(draw({{model}}), "the index 4 into 4 positions");
  (*model)[0].normals.resize(3);
  EXPECT_FAILS(draw({{model}}), "4 positions", "3 values");
  EXPECT_FAILS(draw({{square({.color_map = map_of(2, {1, 2, 3})})}}), "2 x 1", "3 pixels");
}

TEST_P(Modelled, TheAutomaticCameraCropsNothing) {
  std::vector<vec3f> points{{40, 0, 0}, {0, 25, 0}, {-31, 10, 1}, {-1, -1, 60}};
  for (int i = 0; i < 3000; ++i)
    world.add(rigid::body(rigid::cube(0.01F), 0.02F * vec3f(i % 15, i / 15 % 15, i / 225)));
  world.add(rigid::body(rigid::cube(0.01F), points[0]));
  world.add(rigid::fixed(rigid::Box{{1, 30, 1}}, {-30.5F, -5, 0.5F}));
  show({}, "index == 12345 ? vec3(0, 25, 0) : in_sphere()", 50'000);
  const Models models(device, {{square({}), {}, {{0, 0, 60}}}});
  Framing framing;
  framing.include({world, system, models});
  const effects::Viewpoint seen = viewpoint(framing.camera(1.5F), settings);
  for (const effects::Particle& particle : system.read("0")) points.push_back(particle.position);
  f32 farthest = 0;
  for (const vec3f point : points) {
    const vec4f clip = seen.projection * seen.view * vec4f(point, 1);
    farthest = max(farthest, max(abs(clip.x), abs(clip.y)) / clip.w);
    ASSERT_GT(clip.w, 0);
  }
  EXPECT_LT(farthest, 1);
  EXPECT_GT(farthest, 0.8F);
}

}  // namespace
}  // namespace weft::render
