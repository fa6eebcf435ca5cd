#include <cstring>
#include <numeric>
#include <random>

#include "graphics/texture_kernels.weft.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

template <class Texel>
std::vector<Texel> random_texels(std::size_t count, u32 seed = 1) {
  std::mt19937 random(seed);
  std::vector<u8> bytes(count * sizeof(Texel));
  // No float is then a NaN, whose bits a copy need not keep.
  std::ranges::generate(bytes, [&] { return static_cast<u8>(random() & 0xbb); });
  std::vector<Texel> texels(count);
  std::memcpy(static_cast<void*>(texels.data()), bytes.data(), bytes.size());
  return texels;
}

MATCHER_P2(is_near, expected, tolerance, "") { return all(less_or_equal(abs(arg - expected), vec4f(tolerance))); }

class Textures : public OnDevice {
 protected:
  template <class Value, class Texel>
  std::vector<TexelValue<Value>> loaded(const Texture<Texel>& image) {
    const Buffer<TexelValue<Value>> values(device, image.texel_count());
    commands.dispatch_over(textures::load<Value>, {image, values}, values);
    commands.submit();
    return values.read();
  }

  template <class Texel>
  TexelValue<Texel> value_of(Texel texel) {
    return loaded<TexelValue<Texel>>(Texture<Texel>(device, {3, 1}, std::array{Texel{}, Texel{}, texel})).back();
  }

  template <class Texel>
  Texel stored(TexelValue<Texel> value) {
    const Texture<Texel> image(device, {1, 1});
    commands.dispatch_threads(textures::store<TexelValue<Texel>>, {Buffer(device, std::array{value}), image}, 1);
    commands.submit();
    return image.read()[0];
  }

  template <class Kernel, class Texel>
  static std::vector<vec4f> sampled(Kernel kernel, const Texture<Texel>& image, const Sampling& sampling,
                                    const std::vector<vec4f>& probes) {
    Commands list(image.device());
    const Buffer<vec4f> values(image.device(), probes.size());
    list.dispatch_over(kernel, {image, sampling, Buffer(image.device(), probes), values}, values);
    list.submit();
    return values.read();
  }

  template <class Texel>
  void expect_round_trip(vec3u size) {
    const std::vector<Texel> texels = random_texels<Texel>(std::size_t{size.x} * size.y * size.z);
    for (const TextureDimension dimension : {TextureDimension::three, TextureDimension::array}) {
      const Texture<Texel> first(device, size, texels, {dimension});
      const Texture<Texel> second(device, size, {dimension});
      const Texture<Texel> third(device, size, {dimension});
      const Buffer<Texel> between(device, random_texels<Texel>(texels.size() + 2, 2));
      std::vector<Texel> expected = between.read();
      std::ranges::copy(texels, expected.begin() + 1);
      copy(commands, first, between.subspan(1, texels.size()));
      copy(commands, between.subspan(1, texels.size()), second);
      copy(commands, second, third);
      commands.submit();
      EXPECT_TRUE(between.read() == expected) << sizeof(Texel) << " bytes, " << size.x << " wide";
      EXPECT_TRUE(third.read() == texels) << sizeof(Texel) << " bytes, " << size.x << " wide";
    }
  }
};
WEFT_TEST_ON(Textures, device_names());

TEST_P(Textures, KeepTheirBytesThroughCopies) {
  for (const vec3u size : {vec3u(1, 1, 1), vec3u(7, 3, 2), vec3u(256, 2, 1), vec3u(67, 1, 3)}) {
    expect_round_trip<R8>(size);
    expect_round_trip<u16>(size);
    expect_round_trip<Rgba8Srgb>(size);
    expect_round_trip<vec4u>(size);
  }
}

TEST_P(Textures, MoveInPiecesWhenLarge) {
  if (GetParam() == "checked") GTEST_SKIP() << "It is slow, and copies as host does";
  const std::vector<vec4u> texels = random_texels<vec4u>(std::size_t{1500} * 1500);
  EXPECT_TRUE(Texture<vec4u>(device, {1500, 1500}, texels).read() == texels);
  // The padded rows of so narrow a texture take 256 times its own bytes.
  const std::vector<u8> narrow = random_texels<u8>(std::size_t{2000} * 100);
  EXPECT_TRUE(Texture<u8>(device, {1, 2000, 100}, narrow).read() == narrow);
}

TEST_P(Textures, DecodeEachFormat) {
  EXPECT_FLOAT_EQ(value_of(R8{51}), 0.2F);
  EXPECT_EQ(value_of(Rg8{0, 255}), vec2f(0, 1));
  EXPECT_THAT(value_of(Rgba8{51, 102, 153, 255}), is_near(vec4f(0.2, 0.4, 0.6, 1), 1e-6));
  EXPECT_THAT(value_of(Bgra8{51, 102, 153, 255}), is_near(vec4f(0.6, 0.4, 0.2, 1), 1e-6));
  EXPECT_THAT(value_of(Rgba8Srgb{188, 10, 255, 51}), is_near(vec4f(0.50289, 0.003035, 1, 0.2), 2e-3));
  EXPECT_THAT(value_of(Bgra8Srgb{188, 10, 255, 51}), is_near(vec4f(1, 0.003035, 0.50289, 0.2), 2e-3));
  EXPECT_THAT(value_of(Rgba8Snorm{-127, 0, 127, -64}), is_near(vec4f(-1, 0, 1, -64 / 127.0), 1e-6));
  EXPECT_THAT(value_of(Rgb10A2{1023U | 341U << 20 | 2U << 30}), is_near(vec4f(1, 0, 1 / 3.0, 2 / 3.0), 1e-6));
  EXPECT_EQ(value_of(f16(-2.5)), -2.5F);
  EXPECT_EQ(value_of(vec4h(1, -2, 0.25, 1000)), vec4f(1, -2, 0.25, 1000));
  EXPECT_EQ(value_of(vec2f(1e30, -3)), vec2f(1e30, -3));
  EXPECT_EQ(value_of(u8{200}), 200U);
  EXPECT_EQ(value_of(u16{60000}), 60000U);
  EXPECT_EQ(value_of(i8{-100}), -100);
  EXPECT_EQ(value_of(i16{-30000}), -30000);
  EXPECT_EQ(value_of(vec2i(-7, 1 << 30)), vec2i(-7, 1 << 30));
  EXPECT_EQ(value_of(Rgba16Uint{1, 2, 300, 65535}), vec4u(1, 2, 300, 65535));
  EXPECT_FLOAT_EQ(value_of(Depth16{13107}), 0.2F);
}

TEST_P(Textures, EncodeWhatKernelsStore) {
  EXPECT_EQ(stored<Rgba8>({0.2, -1, 7, 0.6}), (Rgba8{51, 0, 255, 153}));
  EXPECT_EQ(stored<Rgba8Srgb>({0.50289, 0.003035, 2, 0.2}), (Rgba8Srgb{188, 10, 255, 51}));
  EXPECT_EQ(stored<Rgba8Snorm>({-3, 0, 1, -64 / 127.0}), (Rgba8Snorm{-127, 0, 127, -64}));
  EXPECT_EQ(stored<vec4h>({1, -2, 0.25, 1000}), vec4h(1, -2, 0.25, 1000));
  EXPECT_EQ(stored<Rgba8Uint>({1, 2, 3, 255}), (Rgba8Uint{1, 2, 3, 255}));
  EXPECT_EQ(stored<vec2i>({-7, 1 << 30}), vec2i(-7, 1 << 30));
  EXPECT_EQ(stored<f32>(1e30F), 1e30F);
}

TEST_P(Textures, ClearEveryLevelAndLayer) {
  const Texture<Rgba8Srgb> layers(device, {5, 4, 3}, {TextureDimension::array, all_levels});
  const Texture<i16> volume(device, {3, 3, 3});
  const Texture<Depth32> depths(device, {3, 1});
  const Texture<Depth24Stencil8> both(device, {1, 1});
  clear(commands, layers, {0.50289, 0, 1, 0.2});
  clear(commands, layers.layer(1).level(2), {1, 1, 1, 1});
  clear(commands, volume, -5);
  clear(commands, depths, 0.25F);
  clear(commands, both, 0.75F, 9);
  commands.submit();
  const Rgba8Srgb color{188, 0, 255, 51};
  EXPECT_EQ(layers.levels(), 3U);
  EXPECT_THAT(layers.read(), testing::Each(color));
  EXPECT_THAT(layers.level(2).read(), ElementsAre(color, Rgba8Srgb{255, 255, 255, 255}, color));
  EXPECT_EQ(volume.read(), std::vector<i16>(27, -5));
  EXPECT_THAT(depths.read(), testing::Each(Depth32{0.25F}));
  EXPECT_THAT(loaded<Depth32>(depths), testing::Each(0.25F));
  EXPECT_THAT(loaded<f32>(both), ElementsAre(FloatNear(0.75F, 1e-6F)));
}

TEST_P(Textures, FilterAndAddress) {
  const Texture<vec4f> ramp(device, {4, 1}, std::array{vec4f(0), vec4f(8), vec4f(16), vec4f(24)});
  const auto reds = [&](Sampling sampling, std::vector<f32> places) {
    std::vector<vec4f> probes;
    for (const f32 u : places) probes.emplace_back(u, 0.5F, 0, 0);
    std::ranges::transform(sampled(textures::sample_flat, ramp, sampling, probes), places.begin(), &vec4f::x);
    return places;
  };
  EXPECT_THAT(reds({}, {0.125, 0.25, 0.5625, -3, 1}), ElementsAre(0, 4, 14, 0, 24));
  EXPECT_THAT(reds({.filter = Filtering::nearest}, {0.24, 0.26, 1, 7}), ElementsAre(0, 8, 24, 24));
  EXPECT_THAT(reds({.address = Addressing::repeat}, {0, 1.25, -0.125, 1000.375}), ElementsAre(12, 4, 24, 8));
  EXPECT_THAT(reds({.address = Addressing::mirror}, {0, 1.25, -0.375, 2.25}), ElementsAre(0, 20, 8, 4));
}

TEST_P(Textures, BlendLevelsAndFindThemFromGradients) {
  const Texture<vec4h> image(device, {8, 8}, {.levels = all_levels});
  for (u32 level = 0; level < 4; ++level) clear(commands, image.level(level), vec4f(level));
  commands.submit();
  const std::vector<vec4f> probes{{0.5, 0.5, 0, 1.25}, {0.5, 0.5, 0, -2}, {0.5, 0.5, 0, 9}, {0.5, 0.5, 0.5, 0}};
  const auto is = [](f32 value) { return is_near(vec4f(value), 0.02); };
  EXPECT_THAT(sampled(textures::sample_flat, image, {}, probes), ElementsAre(is(1.25), is(0), is(3), is(2)));
  EXPECT_THAT(sampled(textures::sample_flat, image.levels(1, 2), {.mip_filter = Filtering::nearest}, probes),
              ElementsAre(is(2), is(1), is(2), is(2)));
}

TEST_P(Textures, SampleAsTheHostDoesInEveryDimension) {
  std::mt19937 random(3);
  std::uniform_real_distribution<f32> spread(-1.5F, 2.5F);
  std::vector<vec4f> probes(200);
  std::ranges::generate(probes, [&] { return vec4f{spread(random), spread(random), spread(random), spread(random)}; });
  const auto differences = [&](auto kernel, const Device& on, vec3u extent, TextureDimension dimension) {
    const std::vector<Rgba8> texels = random_texels<Rgba8>(std::size_t{extent.x} * extent.y * extent.z);
    std::vector<vec4f> wide;
    std::vector<vec4h> halves;
    for (const Rgba8 each : texels) wide.push_back(vec4f(each.r, each.g, each.b, each.a) / 255.0F);
    for (const vec4f each : wide) halves.emplace_back(each);
    const TextureOptions options{dimension, 2};
    const TextureSize size = dimension == TextureDimension::two ? TextureSize(extent.xy()) : TextureSize(extent);
    const Sampling sampling{.address = Addressing::repeat, .address_v = Addressing::mirror};
    const auto expected =
        sampled(kernel, Texture<Rgba8>(shared_device("host"), size, texels, options), sampling, probes);
    int count = 0;
    for (const std::vector<vec4f>& got : {sampled(kernel, Texture<Rgba8>(on, size, texels, options), sampling, probes),
                                          sampled(kernel, Texture<vec4h>(on, size, halves, options), sampling, probes),
                                          sampled(kernel, Texture<vec4f>(on, size, wide, options), sampling, probes)}) {
      for (std::size_t i = 0; i < got.size(); ++i) count += testing::Value(got[i], is_near(expected[i], 0.015)) ? 0 : 1;
    }
    return count;
  };
  // With WebGPU's default limits, floats of 32 bits are filtered by Weft's own code.
  for (const Device& on : {device, open_new({.default_limits = true})}) {
    EXPECT_EQ(differences(textures::sample_flat, on, {5, 4, 1}, TextureDimension::two), 0);
    EXPECT_EQ(differences(textures::sample_volume, on, {5, 4, 3}, TextureDimension::three), 0);
    EXPECT_EQ(differences(textures::sample_layers, on, {5, 4, 3}, TextureDimension::array), 0);
    // Vulkan leaves open what stands for the missing fourth texel at a cube's corner.
    EXPECT_LE(differences(textures::sample_cube, on, {32, 32, 6}, TextureDimension::cube), 6);
  }
}

TEST_P(Textures, HaveTheFacesOfACubeInWebGpusOrder) {
  const Texture<vec4h> cube(device, {2, 2}, {TextureDimension::cube});
  for (u32 face = 0; face < 6; ++face) clear(commands, cube.layer(face), vec4f(face));
  commands.submit();
  const std::vector<vec4f> directions{{3, 0, 0, 0}, {-1, 0, 0, 0}, {0, 1, 0, 0}, {0, -1, 0, 0},
                                      {0, 0, 1, 0}, {0, 0, -2, 0}, {1, 0, 1, 0}};
  EXPECT_THAT(sampled(textures::sample_cube, cube, {}, directions),
              ElementsAre(vec4f(0), vec4f(1), vec4f(2), vec4f(3), vec4f(4), vec4f(5), is_near(vec4f(2), 0.02)));
}

TEST_P(Textures, CompareDepths) {
  const Texture<Depth16> depths(device, {2, 1}, std::array{Depth16{13107}, Depth16{52428}});
  const Buffer probes(device, std::array{vec4f(0.5, 0.5, 0.1, 0), vec4f(0.625, 0.5, 0.5, 0), vec4f(0.5, 0.5, 0.9, 0)});
  const Buffer<f32> shares(device, 3);
  for (const CompareOp op : {CompareOp::less_equal, CompareOp::greater}) {
    commands.dispatch_threads(textures::compare, {depths, Sampling{.compare = op}, probes, shares}, 3);
    commands.submit();
    EXPECT_EQ(shares.read(),
              (op == CompareOp::greater ? std::vector{0.0F, 0.25F, 1.0F} : std::vector{1.0F, 0.75F, 0.0F}));
  }
}

TEST_P(Textures, AverageTheirMipsByAreaAndInLinearLight) {
  const Texture<f32> odd(device, {5, 1}, std::array{10.0F, 20.0F, 30.0F, 40.0F, 50.0F}, {.levels = all_levels});
  EXPECT_THAT(odd.level(1).read(), ElementsAre(FloatNear(18, 1e-4F), FloatNear(42, 1e-4F)));
  EXPECT_THAT(odd.level(2).read(), ElementsAre(FloatNear(30, 1e-4F)));
  const Texture<Rgba8Srgb> checks(device, {2, 1}, std::array{Rgba8Srgb{0, 0, 0, 0}, Rgba8Srgb{255, 0, 255, 254}},
                                  {.levels = 2});
  EXPECT_THAT(checks.level(1).read(), ElementsAre(Rgba8Srgb{188, 0, 188, 127}));

  std::vector<R8> bytes(6 * 2 * 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i].r = static_cast<u8>(2 * i);
  EXPECT_THAT(Texture<R8>(device, {6, 2, 2}, bytes, {.levels = 2}).level(1).read(),
              ElementsAre(R8{19}, R8{23}, R8{27}));
  EXPECT_THAT(Texture<R8>(device, {6, 2, 2}, bytes, {TextureDimension::array, 2}).level(1).read(),
              ElementsAre(R8{7}, R8{11}, R8{15}, R8{31}, R8{35}, R8{39}));
}

TEST_P(Textures, AreWrittenInThreeDimensions) {
  const Texture<u32> volume(device, {4, 2, 4}, {.levels = 2});
  const Texture<u32> layers(device, {2, 1, 2}, {TextureDimension::array});
  commands.dispatch_threads(textures::number, {volume.level(1), layers}, {2, 1, 2});
  commands.submit();
  EXPECT_THAT(volume.read(), testing::Each(0U));
  EXPECT_THAT(volume.level(1).read(), ElementsAre(0, 1, 100, 101));
  EXPECT_THAT(loaded<u32>(layers.layer(1)), ElementsAre(2100, 2101));
}

TEST_P(Textures, AreReadAndWrittenAcrossABarrier) {
  std::vector<i32> values(64);
  std::iota(values.begin(), values.end(), -3);
  const Texture<i32> row(device, {64, 1}, values);
  commands.dispatch_groups(textures::double_and_reverse, {row}, 1);
  commands.submit();
  std::ranges::reverse(values);
  for (i32& value : values) value *= 2;
  EXPECT_EQ(row.read(), values);
}

TEST_P(Textures, LetAKernelReadOneLevelAndWriteAnother) {
  const Texture<Rgba8> image(device, {2, 2}, random_texels<Rgba8>(4), {.levels = 2, .label = "pyramid"});
  commands.dispatch_threads(textures::shift, {vec4i(1, 1, 0, 0), image.level(0), image.level(1)}, 1);
  commands.submit();
  EXPECT_EQ(image.level(1).read()[0], image.read()[3]);
  EXPECT_FAILS(commands.dispatch_threads(textures::shift, {vec4i(), image, image.level(1)}, 1), "binding 'to'",
               "level 1 of texture \"pyramid\"", "overlaps binding 'from'");
  EXPECT_FAILS(commands.dispatch_threads(textures::shift, {vec4i(), Texture<Rgba8>(device, {1, 1}), image}, 1),
               "level(i)");
}

TEST_P(Textures, RefuseWhatWebGpuWould) {
  EXPECT_FAILS(Texture<f32>(device, {0, 4}, {.label = "flat"}), "texture \"flat\" has 0 x 4 x 1 texels");
  EXPECT_FAILS(Texture<f32>(device, {1 << 20, 4}), "the device allows");
  EXPECT_FAILS(Texture<f32>(device, {-1, 4}), "cannot be negative");
  EXPECT_FAILS(Texture<f32>(device, {4, 4}, {.levels = 4}), "from 1 to 3");
  EXPECT_FAILS(Texture<f32>(device, {4, 2}, {TextureDimension::cube}), "six square faces");
  EXPECT_FAILS(Texture<Depth32>(device, {4, 4, 4}), "3D");
  EXPECT_FAILS(Texture<Rgba8>(device, {4, 4}, {.samples = 2}), "1 or 4");
  EXPECT_FAILS(Texture<u32>(device, {2, 1}, std::array{1U, 2U}, {.levels = 2}), "no mean");

  const Texture<f32> volume(device, {2, 2, 2}, {.label = "fog"});
  const Buffer<f32> values(device, 7, "few");
  EXPECT_FAILS(volume.write(std::array{1.0F}), "2 x 2 x 2 texels, and was given 1");
  EXPECT_FAILS(volume.level(1), "not among the 1");
  EXPECT_FAILS(volume.layer(0), "no layers");
  EXPECT_FAILS(copy(commands, volume, values), "\"fog\"", "\"few\"");
  EXPECT_FAILS(commands.dispatch_over(textures::load<f32>, {volume, values}, values), "binding 'image'", "2d",
               "\"fog\" has 3d");
  EXPECT_FAILS(loaded<f32>(Texture<f32>(open_new(), {1, 1})), "another device");
  EXPECT_FAILS(clear(commands, Texture<Depth32>(device, {1, 1}), 2.0F), "from 0 to 1");
  const auto scope = commands.only_if(Buffer<u32>(device, 1));
  EXPECT_FAILS(clear(commands, volume, 1.0F), "only_if");
}

TEST_P(Textures, CountAmongTheDevicesMemory) {
  const Device own = open_new();
  {
    const Texture<vec4f> image(own, {16, 16});
    EXPECT_EQ(own.memory_use().buffer_bytes, 4096U);
  }
  EXPECT_EQ(own.memory_use().buffer_bytes, 0U);
}

TEST_P(Textures, AUniformMayBeABufferThatAKernelWrote) {
  const Buffer<textures::Weights> weights(device, 3, "weights");
  const View<textures::Weights> own = weights.subspan(1, 1);
  commands.dispatch_groups(textures::rotate, {textures::Weights{{1, 2, 3, 4, 5}, 0}, own}, 1);
  commands.submit();
  commands.dispatch_groups(textures::rotate, {own, own}, 1);
  const Recording turn = commands.finish();
  turn.replay();
  turn.replay();
  EXPECT_THAT(own.read()[0].each, ElementsAre(4, 5, 1, 2, 3));
  EXPECT_EQ(own.read()[0].count, 3);
  EXPECT_FAILS(commands.dispatch_groups(textures::rotate, {weights, own}, 1), "binding 'weights'", "one element");
}

class CheckedTextures : public OnDevice {};
WEFT_TEST_ON(CheckedTextures, std::ranges::count(device_names(), "checked") != 0 ? std::vector<std::string>{"checked"}
                                                                                 : std::vector<std::string>{});

TEST_P(CheckedTextures, ReportATexelOutOfRangeAtTheUsersLine) {
  const auto shift = [&](vec4i by, u32 width) {
    commands.dispatch_threads(textures::shift,
                              {by, Texture<Rgba8>(device, {4, 3}, {.label = "photo"}), Texture<Rgba8>(device, {2, 1})},
                              width);
    commands.submit();
  };
  EXPECT_FAILS(shift({-1, 2, 0, 0}, 1), "texture_kernels.hpp",
               "texel (-1, 2) is out of range for binding 'from' (texture \"photo\"), which has 4 x 3");
  EXPECT_FAILS(shift({0, 0, 1, 0}, 1), "level 1 is out of range");
  EXPECT_FAILS(shift({}, 3), "texel (2, 0) is out of range for binding 'to'");
}

TEST_P(CheckedTextures, ReportARace) {
  commands.dispatch_groups(textures::race, {Texture<i32>(device, {1, 1}, {.label = "shared"})}, 1);
  EXPECT_FAILS(commands.submit(), "data race", "texture \"shared\"");
}

}  // namespace
}  // namespace weft::test
