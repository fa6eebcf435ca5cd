// Runs the blocks of C++ in the pages on textures, drawing and the window.
#include <imgui.h>
#include <unistd.h>
#include <webgpu/webgpu.h>

#include <weft/formats.hpp>
#include <weft/webgpu.hpp>
#include <weft/window.hpp>

#include "docs/manual_kernels.weft.hpp"
#include "runtime/webgpu/handle.hpp"
#include "support/devices.hpp"

namespace manual {
namespace {

/// It works in a folder of its own.
class ManualPictures : public test::OnDevice {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder_);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder_);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("weft-pictures-" + std::to_string(getpid()));
};
WEFT_TEST_ON(ManualPictures, test::fast_device_names());

TEST_P(ManualPictures, ResizeAPhoto) {
  std::vector<Rgba8Srgb> stripes(std::size_t{512} * 384, {0, 0, 0, 255});
  for (std::size_t i = 0; i < stripes.size(); i += 4) stripes[i].r = 255;
  write_png("photo.png", Texture<Rgba8Srgb>(device, {512, 384}, stripes));
#include "textures_2.cpp"
  EXPECT_NEAR(read_png(device, "small.png").read()[100].r, 137, 1);  // It is a quarter of the light.
}

TEST_P(ManualPictures, DrawATriangle) {
  if (!device.supports(Feature::drawing)) GTEST_SKIP() << "It cannot draw";
#include "drawing_2.cpp"
  const std::vector<Rgba8Srgb> pixels = image.read();
  EXPECT_EQ(pixels[0], (Rgba8Srgb{89, 89, 89, 255}));
  EXPECT_GT(pixels[30 * 320 + 160].b, 245);
}

TEST_P(ManualPictures, ShowABall) {
  const std::array arguments{"ball", "--frames", "60", "--size", "32x24", "--out", "ball.png"};
  const int argc = arguments.size();
  const char* const* argv = arguments.data();
#include "window_1.cpp"
  EXPECT_EQ(window.frame_number(), 59U);
  EXPECT_EQ(read_png(device, "ball.png").size(), vec3u(32, 24, 1));
}

class ManualPass : public test::OnDevice {};
WEFT_TEST_ON(ManualPass, test::webgpu_device_names());

TEST_P(ManualPass, TakesADraw) {
  const Buffer vertices(
      device, std::vector<Vertex>{{{-1, -1, 0}, {1, 0, 0}}, {{3, -1, 0}, {1, 0, 0}}, {{-1, 3, 0}, {1, 0, 0}}});
  const mat4x4f to_clip = mat4x4f::identity();
  const Texture<Bgra8> target(device, {320, 240});
  const detail::TextureViewHandle view(wgpuTextureCreateView(webgpu::handle(target), nullptr));
  const WGPURenderPassColorAttachment color{.view = view.get(),
                                            .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                            .loadOp = WGPULoadOp_Clear,
                                            .storeOp = WGPUStoreOp_Store};
  const WGPURenderPassDescriptor my_descriptor{.colorAttachmentCount = 1, .colorAttachments = &color};
  const detail::EncoderHandle encoder(wgpuDeviceCreateCommandEncoder(webgpu::handle(device), nullptr));
  WGPUCommandEncoder my_encoder = encoder.get();
#include "drawing_3.cpp"
  wgpuRenderPassEncoderRelease(my_pass);
  const detail::CommandBufferHandle finished(wgpuCommandEncoderFinish(my_encoder, nullptr));
  WGPUCommandBuffer submitted = finished.get();
  wgpuQueueSubmit(webgpu::queue(device), 1, &submitted);
  EXPECT_THAT(target.read(), testing::Each(Bgra8{0, 0, 255, 255}));
}

}  // namespace
}  // namespace manual
