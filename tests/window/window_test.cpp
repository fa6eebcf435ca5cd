// The window with no display, and PNG files. display.sh drives one on a display.
#include <imgui.h>
#include <unistd.h>

#include <fstream>
#include <weft/formats.hpp>
#include <weft/window.hpp>

#include "support/devices.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class InFolder : public OnDevice {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  std::vector<Rgba8> pixels_of(const char* name) const { return read_png<Rgba8>(device, folder / name).read(); }

  fs::path folder = fs::temp_directory_path() / ("weft-window-" + std::to_string(getpid()));
};

class Png : public InFolder {};
WEFT_TEST_ON(Png, device_names());

TEST_P(Png, KeepsTheBytesOfEightBitFormats) {
  std::vector<Rgba8Srgb> all;
  for (int i = 0; i < 256; ++i)
    all.push_back({static_cast<u8>(i), static_cast<u8>(255 - i), 7, static_cast<u8>(i / 2)});
  write_png(folder / "all.png", Texture<Rgba8Srgb>(device, {32, 8}, all));
  const Texture<Rgba8Srgb> again = read_png(device, folder / "all.png", {.levels = all_levels});
  EXPECT_TRUE(again.read() == all);
  EXPECT_EQ(again.size(), vec3u(32, 8, 1));
  EXPECT_EQ(again.levels(), 6U);
  EXPECT_EQ(again.label(), "all.png");
  EXPECT_EQ(read_png<Bgra8>(device, folder / "all.png").read()[9], (Bgra8{7, 246, 9, 4}));
  EXPECT_EQ(read_png<R8>(device, folder / "all.png").read()[9], R8{9});

  write_png(folder / "light.png", read_png<vec4h>(device, folder / "all.png"));
  EXPECT_TRUE(read_png(device, folder / "light.png").read() == all);
  EXPECT_NEAR(read_png<vec4f>(device, folder / "all.png").read()[188].x, 0.50289, 1e-4);
}

TEST_P(Png, TakesOneChannelForGrey) {
  write_png(folder / "grey.png", Texture<f32>(device, {3, 1}, std::array{-1.0F, 0.2F, 9.0F}));
  EXPECT_THAT(pixels_of("grey.png"),
              ElementsAre(Rgba8{0, 0, 0, 255}, Rgba8{51, 51, 51, 255}, Rgba8{255, 255, 255, 255}));
  EXPECT_FLOAT_EQ(read_png<f32>(device, folder / "grey.png").read()[1], 0.2F);
}

TEST_P(Png, NamesWhatIsWrong) {
  std::ofstream(folder / "photo.png") << "JFIF";
  EXPECT_FAILS(read_png(device, folder / "photo.png"), "photo.png", "not a PNG file");
  EXPECT_FAILS(read_png(device, folder / "none.png"), "none.png");
  EXPECT_FAILS(write_png(folder / "fog.png", Texture<R8>(device, {2, 2, 2})), "fog.png", "one layer");
}

class FramesInFiles : public InFolder {};
WEFT_TEST_ON(FramesInFiles, device_names());

TEST_P(FramesInFiles, AreNumberedAndKeepTheirOwnTime) {
  Window window(device, {.size = {2, 1}, .frames = 3, .out = folder / "frame##.png", .frame_rate = 5});
  while (window.next_frame()) {
    EXPECT_FLOAT_EQ(window.frame_seconds(), 0.2F);
    EXPECT_NEAR(window.time(), 0.2 * static_cast<double>(window.frame_number()), 1e-9);
    clear(commands, window.color(), {window.frame_number() == 2 ? 1 : 0, 0, 0, 0});
    window.present(commands);
  }
  EXPECT_THAT(pixels_of("frame00.png"), testing::Each(Rgba8{0, 0, 0, 255}));
  EXPECT_THAT(pixels_of("frame02.png"), testing::Each(Rgba8{255, 0, 0, 255}));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 3);
}

TEST_P(FramesInFiles, EndWithTheFrameThatClosesTheWindow) {
  Window window(device, {.size = {4, 1},
                         .samples = device.supports(Feature::drawing) ? 4U : 1U,
                         .frames = 99,
                         .out = folder / "last.png"});
  const Buffer picture(device, std::array{0xff0000ffU, 0xff804020U});
  while (window.next_frame()) {
    if (window.frame_number() == 1) window.close();
    window.draw(commands, picture, {2, 1});
    window.present(commands);
  }
  EXPECT_EQ(window.frame_number(), 1U);
  const Rgba8 red{255, 0, 0, 255};
  const Rgba8 blue{0x20, 0x40, 0x80, 255};
  EXPECT_THAT(pixels_of("last.png"), ElementsAre(red, red, blue, blue));
}

TEST_P(FramesInFiles, ShowTheControlsOnlyIfAsked) {
  for (const bool writes_controls : {false, true}) {
    Window window(device, {.size = {8, 1}, .out = folder / "controls.png", .writes_controls = writes_controls});
    while (window.next_frame()) {
      ImDrawList& shapes = *ImGui::GetForegroundDrawList();
      shapes.PushClipRect({2, 0}, {8, 1});
      shapes.AddRectFilled({0, 0}, {4, 1}, IM_COL32(0, 200, 0, 255));
      window.clear(commands);
      window.present(commands);
    }
    std::vector<int> greens;
    for (const Rgba8 pixel : pixels_of("controls.png")) greens.push_back(pixel.g);
    EXPECT_EQ(greens, (writes_controls ? std::vector{0, 0, 200, 200, 0, 0, 0, 0} : std::vector(8, 0)));
  }
}

TEST_P(FramesInFiles, ShowAWorldAsTheRendererDrawsIt) {
  if (GetParam() == "checked" || GetParam() == "software") GTEST_SKIP() << "The renderer's own tests cover these";
  rigid::World world(device);
  world.add({.colliders = {{rigid::Sphere{1}}}});
  const render::Camera camera{.position = {0, 0, 6}};
  Window window(device, {.size = {24, 16}, .out = folder / "world.png"});
  while (window.next_frame()) {
    window.draw(commands, world, camera);
    window.present(commands);
  }
  const render::Picture expected = render::Renderer(device, {24, 16, 2}).draw(world, camera);
  std::vector<u32> got;
  for (const Rgba8 pixel : pixels_of("world.png")) got.push_back(std::bit_cast<u32>(pixel));
  EXPECT_EQ(got, expected.pixels);
}

TEST_P(FramesInFiles, AreRefusedAtOnceIfTheyCannotBeWritten) {
  EXPECT_FAILS(Window(device, {.out = folder / "none" / "a.png"}), "a.png", "folder");
  EXPECT_FAILS(Window(device, {.out = folder / "a.jpg"}), "must end in .png");
  Window window(device, {.size = {1, 1}, .out = folder / "a.png"});
  EXPECT_FAILS(Window(device, {.out = folder / "b.png"}), "only one Window");
  EXPECT_FAILS(window.present(commands), "next_frame");
}

TEST(WindowArguments, AreReadOrRefusedWithTheList) {
  const auto read = [](std::vector<const char*> words) {
    words.insert(words.begin(), "program");
    return with_arguments({.title = "own"}, static_cast<int>(words.size()), words.data());
  };
  const WindowOptions options = read({"--frames", "3", "--out=a b.png", "--size", "640x480", "--controls"});
  EXPECT_EQ(options.frames, 3U);
  EXPECT_EQ(options.out, "a b.png");
  EXPECT_EQ(options.size, vec2u(640, 480));
  EXPECT_TRUE(options.writes_controls);
  EXPECT_EQ(read({}).size, vec2u(1280, 720));
  EXPECT_EQ(read({}).title, "own");
  EXPECT_FAILS(read({"--frame", "3"}), "--frame", "It takes --frames N");
  EXPECT_FAILS(read({"--frames", "-3"}), "--frames");
  EXPECT_FAILS(read({"--size", "640"}), "--size");
}

}  // namespace
}  // namespace weft::test
