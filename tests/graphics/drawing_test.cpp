#include <webgpu/webgpu.h>

#include <random>
#include <weft/webgpu.hpp>

#include "graphics/drawing_kernels.weft.hpp"
#include "runtime/webgpu/handle.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using drawing::Corner;
using testing::ElementsAre;
using Rows = std::vector<std::string>;

std::vector<std::string> drawing_device_names() {
  std::vector<std::string> names = device_names();
  std::erase(names, "cuda");
  return names;
}

const vec4f red(1, 0, 0, 1);
const vec4f green(0, 1, 0, 1);
const vec4f blue(0, 0, 1, 1);

/// Gives a letter for the brightest channel of each pixel, or a dot for black.
Rows letters(const Texture<Rgba8>& image) {
  Rows rows;
  for (const Rgba8 pixel : image.read()) {
    if (rows.empty() || rows.back().size() == image.width()) rows.emplace_back();
    const u8 most = std::max({pixel.r, pixel.g, pixel.b});
    rows.back() += most == 0 ? '.' : most == pixel.r ? 'r' : most == pixel.g ? 'g' : 'b';
  }
  return rows;
}

class Drawing : public OnDevice {
 protected:
  /// It takes pixels of a picture of 4 x 4, with y downward.
  static Corner at(f32 x, f32 y, vec4f color, f32 depth = 0.5F) { return {{x / 2 - 1, 1 - y / 2, depth, 1}, color}; }

  Buffer<Corner> corners(const std::vector<Corner>& all) const { return {device, all, "corners"}; }

  /// Its triangles go round anticlockwise.
  Buffer<Corner> rectangle(f32 left, f32 right, vec4f color, f32 depth = 0.5F) const {
    return corners({at(left, 0, color, depth), at(left, 4, color, depth), at(right, 0, color, depth),
                    at(right, 0, color, depth), at(left, 4, color, depth), at(right, 4, color, depth)});
  }

  Rows picture() {
    commands.submit();
    Rows rows = letters(image);
    clear(commands, image, {});
    return rows;
  }

  Texture<Rgba8> image{device, {4, 4}, {.label = "image"}};
};
WEFT_TEST_ON(Drawing, drawing_device_names());

TEST_P(Drawing, GivesASharedEdgeToTheTriangleOnItsRightOrBelow) {
  commands.draw(drawing::colored, {corners({at(0.5, 0.5, red), at(3.5, 0.5, red), at(0.5, 3.5, red)})}, image);
  EXPECT_EQ(picture(), (Rows{"rrr.", "rr..", "r...", "...."}));
  commands.draw(drawing::colored, {corners({at(3.5, 3.5, green), at(3.5, 0.5, green), at(0.5, 3.5, green)})}, image);
  EXPECT_EQ(picture(), (Rows{"....", "..g.", ".gg.", "...."}));
}

TEST_P(Drawing, CoversEachPixelOfAMeshOnce) {
  std::mt19937 random(5);
  std::uniform_real_distribution<f32> jitter(-0.04F, 0.04F);
  constexpr u32 side = 12;
  std::vector<Corner> grid;
  std::vector<u16> indices;
  for (u32 i = 0; i < side * side; ++i) {
    const vec2f place = 0.22F * vec2f(i % side, i / side) - 1.2F + vec2f{jitter(random), jitter(random)};
    grid.push_back({vec4f(place, 0.5, 1) * (1 + 10 * abs(jitter(random))), vec4f(1 / 255.0F)});
    if (i % side == 0 || i < side) continue;
    for (const u32 back : {0U, 1U, side, side, 1U, side + 1}) indices.push_back(static_cast<u16>(i - back));
  }
  for (const u32 samples : {1U, 4U}) {
    const Texture<Rgba8> counts(device, {61, 47}, {.samples = samples});
    const Texture<Rgba8> resolved = samples == 1 ? counts : Texture<Rgba8>(device, {61, 47});
    commands.draw(drawing::colored, {corners(grid)}, counts,
                  {.indices = Buffer(device, indices), .blend = blending::additive});
    if (samples != 1) resolve(commands, counts, resolved);
    commands.submit();
    EXPECT_THAT(resolved.read(), testing::Each(Rgba8{1, 1, 1, 0}));
  }
}

TEST_P(Drawing, CullsAndTellsTheSidesApart) {
  const Buffer<Corner> both =
      corners({at(0, 0, {}), at(0, 9, {}), at(2, 0, {}), at(4, 0, {}), at(4, 9, {}), at(2, 0, {})});
  const auto top_row = [&](const DrawOptions& options) {
    commands.draw(drawing::sides, {both}, image, options);
    return picture()[0];
  };
  EXPECT_EQ(top_row({}), "ggrr");
  EXPECT_EQ(top_row({.cull = Cull::back}), "gg..");
  EXPECT_EQ(top_row({.cull = Cull::front, .front = Winding::clockwise}), "rr..");
}

TEST_P(Drawing, AssemblesStripsLinesAndPoints) {
  std::vector<Corner> columns;
  for (u32 i = 0; i < 10; ++i) columns.push_back(at(static_cast<f32>(i >> 1), static_cast<f32>(i % 2 * 4), blue));
  const Buffer restarted(device, std::array<u16, 12>{9, 0, 1, 2, 3, 0xffff, 4, 5, 6, 7, 8, 9});
  commands.draw(drawing::sides, {corners(columns)}, image,
                {.topology = PrimitiveTopology::triangle_strip, .indices = restarted.subspan(1)});
  EXPECT_THAT(picture(), testing::Each("g.gg"));

  const Buffer<Corner> path = corners({at(0, 0.5, red), at(3, 0.5, red), at(1.5, 1, blue), at(1.5, 4, blue)});
  commands.draw(drawing::colored, {path}, image, {.topology = PrimitiveTopology::lines});
  EXPECT_EQ(picture(), (Rows{"rrr.", ".b..", ".b..", ".b.."}));
  commands.draw(drawing::colored, {corners({at(0, 2.5, red), at(2, 2.5, red), at(4, 2.5, red)})}, image,
                {.topology = PrimitiveTopology::line_strip});
  EXPECT_EQ(picture()[2], "rrrr");
  commands.draw(drawing::colored, {corners({at(0.4F, 0.7F, red), at(2.9F, 3.1F, green), at(1.5, 1.5, blue, 2)})}, image,
                {.topology = PrimitiveTopology::points});
  EXPECT_EQ(picture(), (Rows{"r...", "....", "....", "..g."}));
}

TEST_P(Drawing, ClipsToTheDepthRangeTheViewportAndTheScissor) {
  const Buffer<Corner> slope = corners({at(0, 0, red, -0.5F), at(0, 90, red, -0.5F), at(8, 0, red, 3.5F)});
  commands.draw(drawing::colored, {slope}, image);
  EXPECT_THAT(picture(), testing::Each(".rr."));
  commands.draw(drawing::colored, {rectangle(-1e6, 2, red)}, image, {.viewport = PixelRect{2, 1, 2, 2}});
  commands.draw(drawing::colored, {rectangle(0, 4, green)}, image, {.scissor = PixelRect{1, 3, 99, 99}});
  commands.draw(drawing::colored, {rectangle(0, 1, blue)}, image);
  EXPECT_EQ(picture(), (Rows{"b...", "b.r.", "b.r.", "bggg"}));
}

TEST_P(Drawing, InterpolatesInPerspective) {
  const Texture<vec4f> values(device, {4, 1});
  const Buffer<Corner> receding =
      corners({{{-1, -9, 0, 1}, vec4f(0)}, {{-1, 9, 0, 1}, vec4f(0)}, {{3, 0, 0, 3}, vec4f(1)}});
  commands.draw(drawing::colored, {receding}, values);
  commands.submit();
  const std::vector<vec4f> got = values.read();
  for (std::size_t i = 0; i < 4; ++i) {
    const double across = (static_cast<double>(i) + 0.5) / 4;
    EXPECT_NEAR(got[i].x, across / 3 / (1 - across + across / 3), 1e-5);
  }
}

TEST_P(Drawing, TestsDepthInEachFormat) {
  const auto top_row = [&](const auto& depth, f32 start, DepthTest test) {
    clear(commands, depth, start);
    commands.draw(drawing::depth_only, {rectangle(3, 4, {}, 0.0F)}, depth);
    commands.draw(drawing::colored, {rectangle(0, 2, red, 0.25F)}, {image, depth},
                  {.depth = {test.compare, test.writes}});
    commands.draw(drawing::colored, {rectangle(1, 4, green, test.bias == 0 ? 0.5F : 0.25F)}, {image, depth},
                  {.depth = test});
    return picture()[0];
  };
  const auto check = [&](const auto& depth) {
    EXPECT_EQ(top_row(depth, 1, {}), "rrg.");
    EXPECT_EQ(top_row(depth, 0.4F, {}), "rr..");
    EXPECT_EQ(top_row(depth, 1, {.writes = false}), "rgg.");
    EXPECT_EQ(top_row(depth, 0.3F, {.compare = CompareOp::greater}), ".ggg");
    EXPECT_EQ(top_row(depth, 1, {.bias = -4}), "rgg.");
    EXPECT_EQ(top_row(depth, 1, {.compare = CompareOp::less_equal, .bias = 4}), "rrg.");
  };
  check(Texture<Depth16>(device, {4, 4}));
  check(Texture<Depth32>(device, {4, 4}));
  check(Texture<Depth24Stencil8>(device, {4, 4}));
}

TEST_P(Drawing, BiasesDepthByItsSlope) {
  const Texture<Depth32> depth(device, {4, 4});
  clear(commands, depth, 1.0F);
  commands.draw(drawing::depth_only, {corners({at(0, 0, {}, 0), at(0, 90, {}, 0), at(8, 0, {}, 0.8F)})}, depth,
                {.depth = {.slope_bias = 2}});
  commands.submit();
  EXPECT_NEAR(depth.read()[1].depth, 0.15 + 2 * 0.1, 1e-4);
}

TEST_P(Drawing, TestsStencil) {
  const Texture<Depth24Stencil8> depth(device, {4, 4});
  clear(commands, depth, 0.6F, 0x10);
  const StencilFace counting{.pass = StencilOp::increment, .depth_fail = StencilOp::decrement_wrap};
  for (const auto& shape : {rectangle(0, 2, {}), rectangle(1, 2, {}), rectangle(3, 4, {}, 0.9F)})
    commands.draw(drawing::depth_only, {shape}, depth,
                  {.depth = {.writes = false}, .stencil = {counting, {}, 0, 0xff, 0x0f}});
  const auto where = [&](vec4f color, u8 value, u8 mask) {
    commands.draw(
        drawing::colored, {rectangle(0, 4, color)}, {image, depth},
        {.depth = {.writes = false}, .stencil = {.front = {CompareOp::equal}, .reference = value, .read_mask = mask}});
  };
  where(red, 0x11, 0xff);
  where(green, 0xf2, 0x0f);
  where(blue, 0x1f, 0xff);
  EXPECT_EQ(picture()[0], "rg.b");
}

TEST_P(Drawing, Blends) {
  const auto over = [&](const auto& target, const Blending& blend) {
    clear(commands, target, {0.2, 0.4, 0.6, 0.8});
    commands.draw(drawing::colored, {rectangle(0, 4, {1, 0.5, 0, 0.25})}, target, {.blend = blend});
    commands.submit();
    return target.read()[0];
  };
  const Texture<vec4h> halves(device, {1, 1});
  const auto expect = [&](const Blending& blend, vec4f expected) {
    EXPECT_LT(length(vec4f(over(halves, blend)) - expected), 2e-3F) << expected.x;
  };
  expect(blending::alpha, {0.4, 0.425, 0.45, 0.85});
  expect(blending::premultiplied, {1.15, 0.8, 0.45, 0.85});
  expect(blending::additive, {1.2, 0.9, 0.6, 0.8});
  expect(blending::multiply, {0.2, 0.2, 0, 0.8});
  expect({{BlendFactor::target_alpha, BlendFactor::one_minus_source, BlendOp::reverse_subtract}, {.op = BlendOp::max}},
         {-0.8, -0.2, 0.6, 0.8});
  expect({.write_mask = 0b0101}, {1, 0.4, 0, 0.8});
  // In linear light the red is 0.4, which sRGB stores as 170.
  EXPECT_NEAR(over(Texture<Rgba8Srgb>(device, {1, 1}), blending::alpha).r, 170, 1);
  EXPECT_NEAR(over(Texture<Bgra8>(device, {1, 1}), blending::alpha).r, 102, 1);
}

TEST_P(Drawing, TakesFourSamplesInThePatternOfWebGpu) {
  const Texture<Rgba8> samples(device, {4, 4}, {.samples = 4});
  const Texture<Depth32> depth(device, {4, 4}, {.samples = 4});
  clear(commands, depth, 1.0F);
  commands.draw(drawing::colored, {rectangle(0.25, 1.5, red)}, {samples, depth});
  commands.draw(drawing::colored, {rectangle(1, 2.25, green, 0.7F)}, {samples, depth});
  resolve(commands, samples, image);
  commands.submit();
  const std::vector<Rgba8> got = image.read();
  EXPECT_NEAR(got[0].r, 191, 1);
  EXPECT_NEAR(got[1].r, 128, 1);
  EXPECT_NEAR(got[1].g, 128, 1);
  EXPECT_NEAR(got[2].g, 64, 1);
  EXPECT_FAILS(samples.read(), "resolve it");
}

TEST_P(Drawing, FillsSeveralTargetsAndTheDepth) {
  const Texture<vec4h> colors(device, {8, 8, 2}, {TextureDimension::array, 2});
  const Texture<i32> numbers(device, {4, 4});
  const Texture<vec2f> flats(device, {4, 4});
  const Texture<Depth32> depth(device, {4, 4});
  clear(commands, depth, 0.4F);
  const Buffer<Corner> triangle = corners({at(8, 0, {8, 1, 0, 0}), at(0, 0, {0, 1, 0, 0}), at(0, 80, {0, 1, 0, 0})});
  commands.draw(drawing::several, {triangle}, {colors.layer(1).level(1), numbers, flats, depth},
                {.instances = 3, .indices = Buffer(device, std::array{0U, 2U, 1U}), .depth = {CompareOp::less_equal}});
  commands.submit();
  EXPECT_EQ(vec4f(colors.level(1).read()[16 + 2]), vec4f(5, 2, 0, 2.5));
  EXPECT_EQ(numbers.read()[2], -20);
  EXPECT_EQ(numbers.read()[3], 0);
  EXPECT_EQ(flats.read()[2], vec2f(8, 1));
  EXPECT_EQ(depth.read()[2].depth, 2.5F / 8);
}

TEST_P(Drawing, KeepsDerivativesRightBesideADiscard) {
  const Texture<vec4f> values(device, {4, 2});
  commands.draw(drawing::derivatives, {{0.0F}, {Buffer<u32>(device, 3)}}, values, {.vertices = 3});
  commands.submit();
  const std::vector<vec4f> got = values.read();
  EXPECT_LT(length(got[0] - vec4f(2, 3, 0.25, 0.5)), 1e-5F);
  EXPECT_LT(length(got[6] - vec4f(6, 3, 0.25, 0.5)), 1e-5F);
  EXPECT_EQ(got[3], vec4f());
}

TEST_P(Drawing, SurvivesWhatOnlyAHelperGetsWrong) {
  const Texture<vec4f> values(device, {6, 1});
  const Texture<vec4f> narrow(device, {3, 1});
  const Buffer keeps(device, std::vector<u32>{0, 3, 1, 0, 4, 4});
  commands.draw(drawing::guarded_by_discard, {{0.0F}, {keeps}}, values, {.vertices = 3});
  commands.draw(drawing::guarded_by_edge, {{0.0F}, {keeps}}, narrow, {.vertices = 3});
  commands.submit();
  const auto pixel = [](f32 value) { return vec4f(value, 3, 1, 0); };
  EXPECT_THAT(values.read(), ElementsAre(vec4f(), pixel(7), pixel(12), vec4f(), pixel(6), pixel(6)));
  EXPECT_THAT(narrow.read(), ElementsAre(pixel(5), pixel(9), pixel(12)));
}

TEST_P(Drawing, NamesBothFunctionsOfARenderThatSharesOne) {
  EXPECT_FAILS(commands.draw(drawing::sides, {rectangle(0, 4, red)}, Texture<u32>(device, {4, 4})),
               "'colored_vertex with sides_fragment'");
}

TEST_P(Drawing, PrintsAndAssertsInAFragmentFunction) {
  std::vector<std::string> lines;
  const Device own = open_new({.print = [&](std::string_view line) { lines.emplace_back(line); }});
  const auto drawn = [&](const std::vector<u32>& keeps) {
    const Texture<u32> values(own, {4, 1});
    Commands list(own);
    clear(list, values, 99);
    list.draw(drawing::holes, {.vertex = {0.0F}, .fragment = {Buffer(own, keeps)}}, values, {.vertices = 3});
    list.submit();
    return values.read();
  };
  EXPECT_THAT(drawn({5, 7}), ElementsAre(5, 7, 99, 99));
  EXPECT_THAT(lines, ElementsAre("seven at 1"));
  EXPECT_FAILS(drawn({1, 2, 13}), "drawing_kernels.hpp", "'holes_fragment'", "at pixel (2, 0)");
}

TEST_P(Drawing, TakesCountsAndUniformsFromTheDevice) {
  image = Texture<Rgba8>(device, {8, 1});
  std::vector<vec2f> places;
  for (int i = 0; i < 6; ++i) places.emplace_back(0.25 * i - 1, -1);
  const Buffer all(device, places);
  const Buffer<u32> count(device, 1);
  const Buffer<vec4f> color(device, 2);
  const DrawOptions quad{.topology = PrimitiveTopology::triangle_strip, .vertices = 4};
  const auto row = [&](u32 on_device, const std::function<void()>& draw) {
    fill(commands, count, on_device);
    fill(commands, color, green);
    draw();
    return picture()[0];
  };
  const auto counted = [&] { commands.draw(drawing::sprites, {color.subspan(1), all.first(count)}, image, quad); };
  EXPECT_EQ(row(3, counted), "ggg.....");
  EXPECT_EQ(row(0, counted), "........");
  EXPECT_EQ(row(99, counted), "gggggg..");
  EXPECT_EQ(row(2,
                [&] {
                  commands.draw(drawing::sprites, {red, all.subspan(3)}, image,
                                {PrimitiveTopology::triangle_strip, 4, count});
                }),
            "...rr...");

  const auto conditional = [&] {
    const auto scope = commands.only_if(count);
    commands.draw(drawing::sprites, {blue, all.first(2)}, image, quad);
  };
  EXPECT_EQ(row(0, conditional), "........");
  EXPECT_EQ(row(1, conditional), "bb......");

  const Buffer arguments(device, std::array{DrawArguments{}, DrawArguments{4, 50, 0, 4}});
  commands.draw_indirect(drawing::sprites, {red, all}, image, arguments.subspan(1),
                         {.topology = PrimitiveTopology::triangle_strip});
  EXPECT_EQ(picture()[0], "....rr..");
  const Buffer indexed(device, std::array{IndexedDrawArguments{99, 2, 2, -10, 1}});
  commands.draw_indirect(drawing::sprites, {red, all}, image, indexed,
                         {.topology = PrimitiveTopology::triangle_strip,
                          .indices = Buffer(device, std::array{0U, 0U, 10U, 11U, 12U, 13U})});
  EXPECT_EQ(picture()[0], ".rr.....");
}

TEST_P(Drawing, ReplaysAndIsTimed) {
  const Buffer<Corner> shape = rectangle(0, 1, red);
  {
    const auto timed = commands.time("draw");
    commands.draw(drawing::colored, {shape}, image);
  }
  const Recording frame = commands.finish();
  frame.replay();
  shape.write(rectangle(3, 4, blue).read());
  frame.replay();
  EXPECT_EQ(picture()[0], "r..b");
  EXPECT_EQ(device.timings().back().count, 2U);
}

TEST_P(Drawing, RefusesWhatWebGpuWould) {
  const Buffer<Corner> shape = rectangle(0, 1, red);
  const Texture<Depth32> depth(device, {4, 4});
  const auto draw = [&](const RenderTargets& targets, const DrawOptions& options = {}) {
    commands.draw(drawing::colored, {shape}, targets, options);
  };
  EXPECT_FAILS(draw(depth), "'colored' gives 1 colours, and the draw has 0");
  EXPECT_FAILS(draw({depth, image}), "must be last");
  EXPECT_FAILS(draw({image, Texture<Depth32>(device, {4, 5})}), "4 x 5");
  EXPECT_FAILS(draw(Texture<u32>(device, {4, 4})), "r32uint", "vec4f");
  EXPECT_FAILS(draw(Texture<Rgba8>(device, {4, 4, 4})), "a target is 2D");
  EXPECT_FAILS(draw(Texture<vec4f>(device, {4, 4}), {.blend = blending::alpha}), "cannot blend");
  EXPECT_FAILS(draw({image, depth}, {.stencil = {{CompareOp::equal}}}), "Depth24Stencil8");
  EXPECT_FAILS(draw(image, {.vertices = 7}), "7 vertices", "binding 'corners' has 6");
  EXPECT_FAILS(draw(image, {.viewport = PixelRect{2, 0, 3, 4}}), "viewport");
  EXPECT_FAILS(commands.draw(drawing::sprites, {red, Buffer<vec2f>(device, 1)}, image), "must give `vertices`");
  EXPECT_FAILS(commands.draw(drawing::scene, {mat4x4f(), shape, image, Sampling{}}, image), "binding 'floor'",
               "also writes");
  draw(image, {.indices = Buffer(device, std::array{0U, 1U, 6U})});
  if (!device.info().traits.runs_in_background) {
    EXPECT_FAILS(commands.submit(), "index 2 of 'colored' names vertex 6");
  }
}

std::vector<Rgba8Srgb> floor_picture(const Device& device, u32 samples) {
  std::vector<Rgba8Srgb> checks(64 * 64);
  for (std::size_t i = 0; i < checks.size(); ++i)
    checks[i] = {static_cast<u8>(i % 64 * 4), static_cast<u8>((i / 512 + i / 8) % 2 * 160 + 40), 90, 255};
  std::vector<Corner> corners;
  // The floor reaches behind the camera, and two walls cut through each other.
  for (const vec3f at : {vec3f(-9, 0, 9), vec3f(9, 0, 9), vec3f(0, 0, -14), vec3f(-2, -1, 0), vec3f(2, -1, 1),
                         vec3f(0, 2, 0), vec3f(-2, -1, 1), vec3f(2, -1, -1), vec3f(1, 2, 0.5)})
    corners.push_back({{at, 1}, {at.x / 5, (at.z + at.y) / 5, at.x, 0}});
  const vec2u size(120, 90);
  const Texture<Rgba8Srgb> target(device, size, {.samples = samples});
  const Texture<Rgba8Srgb> image = samples == 1 ? target : Texture<Rgba8Srgb>(device, size);
  const Texture<Depth32> depth(device, size, {.samples = samples});
  Commands commands(device);
  clear(commands, target, {0.2, 0.3, 0.6, 1});
  clear(commands, depth, 1.0F);
  commands.draw(
      drawing::scene,
      {perspective(1, 4 / 3.0F, 0.1F, 50) * look_at({1, 3, 4}, {0, 0, 0}), Buffer(device, corners),
       Texture<Rgba8Srgb>(device, {64, 64}, checks, {.levels = all_levels}), Sampling{.address = Addressing::repeat}},
      {target, depth});
  if (samples != 1) resolve(commands, target, image);
  commands.submit();
  return image.read();
}

TEST_P(Drawing, GivesThePictureOfTheHostOnOneThread) {
  for (const u32 samples : {1U, 4U}) {
    const std::vector<Rgba8Srgb> expected = floor_picture(Device::open({.name = "host", .threads = 1}), samples);
    const std::vector<Rgba8Srgb> got = floor_picture(device, samples);
    const int tolerance = GetParam() == "host" ? 0 : 8;
    std::size_t agreeing = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      agreeing += std::max({std::abs(got[i].r - expected[i].r), std::abs(got[i].g - expected[i].g),
                            std::abs(got[i].b - expected[i].b)}) <= tolerance
                      ? 1U
                      : 0U;
    }
    EXPECT_GE(agreeing, GetParam() == "host" ? got.size() : got.size() * 99 / 100) << samples << " samples";
    EXPECT_GT(std::ranges::count_if(got, [](Rgba8Srgb pixel) { return pixel.b < 100; }), std::ssize(got) / 2);
  }
}

class DrawingOnCuda : public OnDevice {};
WEFT_TEST_ON(DrawingOnCuda, cuda_device_names());

TEST_P(DrawingOnCuda, IsRefusedByName) {
  EXPECT_FALSE(device.supports(Feature::drawing));
  EXPECT_FAILS(commands.draw(drawing::colored, {Buffer<Corner>(device, 3)}, Texture<Rgba8>(device, {4, 4})),
               "the device cuda cannot draw 'colored'");
}

class CallersPass : public Drawing {};
WEFT_TEST_ON(CallersPass, webgpu_device_names());

TEST_P(CallersPass, TakesTheDrawsOfAList) {
  const WGPUTextureDescriptor descriptor{.usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
                                         .dimension = WGPUTextureDimension_2D,
                                         .size = {4, 4, 1},
                                         .format = WGPUTextureFormat_RGBA8Unorm,
                                         .mipLevelCount = 1,
                                         .sampleCount = 1};
  const detail::TextureHandle theirs(wgpuDeviceCreateTexture(webgpu::handle(device), &descriptor));
  const PassLayout layout{.colors = {format_of<Rgba8>}, .size = {4, 4}};
  const Buffer<Corner> shape = rectangle(1, 3, green);
  const Buffer<u32> count(device, 1);
  fill(commands, count, 6U);
  commands.draw(drawing::colored, {shape.first(count)}, layout);
  commands.draw(drawing::colored, {rectangle(2, 4, red)}, layout);

  const detail::EncoderHandle encoder(wgpuDeviceCreateCommandEncoder(webgpu::handle(device), nullptr));
  const webgpu::PassDraws draws = webgpu::encode_draws(commands, encoder.get());
  const detail::TextureViewHandle view(wgpuTextureCreateView(theirs.get(), nullptr));
  const WGPURenderPassColorAttachment color{.view = view.get(),
                                            .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                            .loadOp = WGPULoadOp_Clear,
                                            .storeOp = WGPUStoreOp_Store,
                                            .clearValue = {0, 0, 1, 1}};
  const WGPURenderPassDescriptor begun{.colorAttachmentCount = 1, .colorAttachments = &color};
  const detail::RenderPassHandle pass(wgpuCommandEncoderBeginRenderPass(encoder.get(), &begun));
  draws.encode(pass.get());
  wgpuRenderPassEncoderEnd(pass.get());
  const detail::CommandBufferHandle finished(wgpuCommandEncoderFinish(encoder.get(), nullptr));
  WGPUCommandBuffer submitted = finished.get();
  wgpuQueueSubmit(webgpu::queue(device), 1, &submitted);
  EXPECT_THAT(letters(webgpu::adopt_texture<Rgba8>(device, theirs.get())), testing::Each("bgrr"));
  EXPECT_FAILS(webgpu::adopt_texture<Bgra8>(device, theirs.get()), "bgra8unorm");

  commands.draw(drawing::colored, {shape}, layout);
  EXPECT_FAILS(commands.submit(), "encode_draws");
  commands.draw(drawing::colored, {shape}, layout);
  zero(commands, shape);
  const detail::EncoderHandle another(wgpuDeviceCreateCommandEncoder(webgpu::handle(device), nullptr));
  EXPECT_FAILS(std::ignore = webgpu::encode_draws(commands, another.get()), "\"corners\" is written after 'colored'");
}

}  // namespace
}  // namespace weft::test
