#include <chrono>
#include <weft/deformable.hpp>
#include <weft/render.hpp>
#include <weft/srgb.hpp>

#include "render/water.hpp"
#include "rigid/rigid_test.hpp"

namespace weft::render {
namespace {

using deformable::ClothDef;
using deformable::FluidDef;
using deformable::SoftBodyDef;

class DrawingDeformables : public test::OnDevice {
 protected:
  static constexpr u32 side = 40;
  static constexpr vec3f red{1, 0, 0};

  /// It shows 4 m, so a pixel is 0.1 m.
  static Camera looking_from(vec3f position, vec3f up = {0, 0, -1}) {
    return {.position = position, .up = up, .orthographic_height = 4};
  }

  static vec3f at(const Picture& picture, u32 x, u32 y) {
    return from_srgb(unpack4x8unorm(picture.pixels.at(y * picture.width + x)).xyz());
  }

  /// Returns the number of red pixels, and their mean place.
  static std::pair<f32, vec2f> red_patch(const Picture& picture) {
    vec3f sum;
    for (u32 i = 0; i < side * side; ++i) {
      const vec3f color = at(picture, i % side, i / side);
      if (color.x > 2 * color.y) sum += vec3f(vec2f(vec2u(i % side, i / side)) + 0.5F, 1);
    }
    return {sum.z, sum.xy() / sum.z};
  }

  rigid::World world{device, {.gravity = {}}};
  deformable::System system{world};
  Renderer renderer{device,
                    {.width = side,
                     .height = side,
                     .samples = 2,
                     .light = {.toward_sun = {1, 1, 0}},
                     .tone_mapping = ToneMapping::none}};
};
using DeformablesLooks = DrawingDeformables;

TEST_P(DrawingDeformables, AClothAndWaterCastShadows) {
  world.add(rigid::fixed(rigid::Plane()));
  system.add(ClothDef{.mesh = deformable::cloth_grid({1, 1}, {3, 3}), .position = {1, 2, -1}, .color = red});
  system.add(FluidDef{.shape = rigid::Box{{1, 0.5F, 1}}, .position = {1, 2, 1}, .spacing = 0.25F});
  const Picture picture = renderer.draw({world, system}, looking_from({0, 9, 0}));
  EXPECT_NEAR(red_patch(picture).first, 100, 12);
  EXPECT_LT(distance(red_patch(picture).second, vec2f(30, 10)), 0.6);
  const vec3f lit = at(picture, 10, 20);
  const vec3f behind_water = at(picture, 10, 30);
  EXPECT_LT(at(picture, 10, 10).y, 0.6F * lit.y);
  EXPECT_GT(behind_water.y, 1.3F * at(picture, 10, 10).y);
  EXPECT_LT(behind_water.x / lit.x, 0.95F * behind_water.z / lit.z) << "the water tints its shadow";
  EXPECT_EQ(renderer.draw({world, system}, looking_from({0, 9, 0}), [] { return true; }).pixels, picture.pixels);
}

TEST_P(DrawingDeformables, APulleysRopeIsDrawnBesideACloth) {
  system.add(ClothDef{.mesh = deformable::cloth_grid({1, 1}, {3, 3}), .color = red});
  const rigid::BodyId left = world.add(rigid::body(rigid::Sphere{1}, {-1.5F, 0, 4}));
  const rigid::BodyId right = world.add(rigid::body(rigid::Sphere{1}, {1.5F, 0, 4}));
  const Camera above = looking_from({0, 9, 0});
  const Picture before = renderer.draw({world, system}, above);
  const rigid::JointId rope = world.add(rigid::pulley_joint(left, right, {vec3f(-1.5F, 0, 3), vec3f(1.5F, 0, 3)},
                                                            {vec3f(-1.5F, 0, -1.5F), vec3f(1.5F, 0, -1.5F)}));
  const Picture picture = renderer.draw({world, system}, above);
  for (const vec2u on_rope : {vec2u(5, 30), vec2u(20, 5), vec2u(34, 30)}) {
    const vec3f color = at(picture, on_rope.x, on_rope.y);
    EXPECT_GT(color.x, 1.2F * color.z);
    EXPECT_GT(distance(color, at(before, on_rope.x, on_rope.y)), 0.1);
  }
  EXPECT_EQ(at(picture, 10, 30), at(before, 10, 30));
  EXPECT_LT(distance(at(picture, 20, 20), at(before, 20, 20)), 0.05);
  EXPECT_EQ(renderer.draw({world, system}, above, [] { return true; }).pixels, picture.pixels);
  world.remove(rope);
  EXPECT_EQ(renderer.draw({world, system}, above).pixels, before.pixels);
}

TEST_P(DeformablesLooks, AClothAloneIsFramedAndSeenFromBothSides) {
  system.add(ClothDef{.mesh = deformable::cloth_grid({1, 1}, {3, 3}), .color = red});
  EXPECT_NEAR(red_patch(renderer.draw(system, looking_from({0, -9, 0}))).first, 100, 22);
  system.remove(system.ids()[0]);
  EXPECT_EQ(red_patch(renderer.draw(system)).first, 0);
  system.add(ClothDef{.mesh = deformable::cloth_grid({0.1F, 0.1F}, {3, 3}), .position = {70, 5, 0}, .color = red});
  EXPECT_GT(red_patch(renderer.draw(system)).first, 150);
  rigid::World elsewhere(open_new());
  deformable::System other(elsewhere);
  EXPECT_FAILS(renderer.draw(other, Camera()), "another device");
}

TEST_P(DeformablesLooks, ABoxOfJellyKeepsItsEdgesAndABallHasNoFacets) {
  const deformable::Id box = system.add(SoftBodyDef{.shape = rigid::cube(3), .cell = 1, .color = red});
  Picture picture = renderer.draw(system, looking_from({0, 9, 0}));
  EXPECT_NEAR(at(picture, 6, 20).x, at(picture, 33, 20).x, 0.05);
  system.remove(box);
  system.add(SoftBodyDef{.shape = rigid::Sphere{1.8F}, .cell = 0.7F, .color = vec3f(0.6F, 0, 0)});
  picture =
      Renderer(device, {.width = 200, .height = 200, .light = {.toward_sun = {1, 1, 0}, .zenith = {}, .horizon = {}}})
          .draw(system, looking_from({0, 9, 0}));
  for (u32 x = 40; x < 100; ++x) ASSERT_NEAR(at(picture, x, 90).x, at(picture, x + 1, 90).x, 0.008) << x;
  EXPECT_GT(at(picture, 100, 90).x, at(picture, 40, 90).x + 0.1);
}

TEST_P(DeformablesLooks, WaterShiftsWhatLiesInItBySnellsLaw) {
  constexpr f32 depth = 2;
  world.add({.motion = rigid::Motion::fixed,
             .colliders = {{.shape = rigid::Box{{0.6F, 0.02F, 0.6F}}, .color = red}},
             .position = {0, -depth - 0.01F, 0}});
  system.add(
      FluidDef{.shape = rigid::Box{{6, depth, 3}}, .position = {0, -depth / 2, 0}, .spacing = 0.2F, .color = vec3f(1)});
  // The ray to the patch comes in at 45°, and meets the surface where the bent ray from the patch does.
  const f32 sine = std::sqrt(0.5F) / 1.333F;
  const f32 across = depth * sine / std::sqrt(1 - sine * sine);
  const auto [pixels, middle] = red_patch(renderer.draw({world, system}, looking_from({9, 9, 0})));
  EXPECT_GT(pixels, 12);
  EXPECT_NEAR(middle.x, 20 + 10 * across * std::sqrt(0.5F), 0.6);
}

TEST_P(DeformablesLooks, DeepWaterShowsMoreOfItsColour) {
  world.add(rigid::fixed(rigid::Plane()));
  for (const f32 depth : {0.3F, 1.5F})
    system.add(FluidDef{.shape = rigid::Box{{3, depth, 1.5F}},
                        .position = {0, depth / 2, depth < 1 ? -1 : 1},
                        .spacing = 0.15F,
                        .color = vec3f(0.4F, 0.8F, 0.9F)});
  const Picture picture = renderer.draw({world, system}, looking_from({0, 9, 0}));
  const auto blueness = [&](u32 y) { return at(picture, 20, y).z / at(picture, 20, y).x; };
  EXPECT_GT(blueness(10), 1.3);
  EXPECT_GT(blueness(30), 2 * blueness(10));
}

TEST_P(DeformablesLooks, LikeFluidsShareASurfaceAndALayerKeepsItsColour) {
  world.add(rigid::fixed(rigid::Plane()));
  for (const f32 x : {-0.8F, 0.8F})
    system.add(FluidDef{.shape = rigid::Box{{1.6F, 0.8F, 3}}, .position = {x, 0.4F, 0}, .spacing = 0.2F});
  const Picture water = renderer.draw({world, system}, looking_from({0, 9, 0}));
  for (u32 x = 16; x < 24; ++x) EXPECT_NEAR(at(water, x, 20).y / at(water, x + 1, 20).y, 1, 0.15) << x;
  system.add(FluidDef{.shape = rigid::Box{{3.2F, 0.8F, 3}}, .position = {0, 1.2F, 0}, .spacing = 0.2F, .color = red});
  EXPECT_GT(red_patch(renderer.draw({world, system}, looking_from({0, 9, 0}))).first, 700);
}

TEST_P(DeformablesLooks, ALargeTankShowsNoLattice) {
  const bool is_card = test::is_card(GetParam());
  const f32 spacing = is_card ? 0.025F : 0.125F;
  world.add({.motion = rigid::Motion::fixed, .colliders = {{rigid::Box{{20, 1, 20}}}}, .position = {0, -1, 0}});
  system.add(FluidDef{.shape = rigid::Box{{4, 1, 4}}, .spacing = spacing});
  renderer = Renderer(
      device, {.width = is_card ? 1920U : 96, .height = is_card ? 1080U : 54, .light = {.toward_sun = {0.3F, 1, 0}}});
  const Camera camera{.position = {0, 9, 0}, .up = {0, 0, -1}, .orthographic_height = 1};
  renderer.draw({world, system}, camera);
  const auto start = std::chrono::steady_clock::now();
  const Picture picture = renderer.draw({world, system}, camera);
  std::printf("  A picture of %zu particles took %.3f s\n", system.fluids()[0].positions.size(),
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  const vec3f middle = at(picture, picture.width / 2, picture.height / 2);
  EXPECT_GT(middle.z, 1.5F * middle.x);
  for (u32 x = 0; x < picture.width; ++x)
    ASSERT_THAT(at(picture, x, x * picture.height / picture.width), rigid::is_near(middle, 0.05F)) << x;
}

TEST(Water, ReflectsByFresnelsEquations) {
  EXPECT_NEAR(fresnel_reflectance(1, water_index), 0.0204, 1e-4);
  EXPECT_NEAR(fresnel_reflectance(0.5F, water_index), 0.0597, 2e-4);
  EXPECT_LT(fresnel_reflectance(std::cos(0.84F), 1 / water_index), 1);
  EXPECT_EQ(fresnel_reflectance(std::cos(0.85F), 1 / water_index), 1);
}

WEFT_TEST_ON(DrawingDeformables, test::device_names());
WEFT_TEST_ON(DeformablesLooks, test::fast_device_names());

}  // namespace
}  // namespace weft::render
