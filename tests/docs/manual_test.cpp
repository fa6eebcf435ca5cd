// Runs each block of C++ in the manual, where the names that it takes for granted stand ready.
#include <webgpu/webgpu.h>

#include <filesystem>
#include <iostream>
#include <weft/cuda.hpp>
#include <weft/effects.hpp>
#include <weft/fdtd.hpp>
#include <weft/formats.hpp>
#include <weft/graphics.hpp>
#include <weft/render.hpp>
#include <weft/render/particle_painter.hpp>
#include <weft/rigid.hpp>
#include <weft/webgpu.hpp>

#include "docs/manual_kernels.weft.hpp"
#include "support/devices.hpp"

namespace manual {
namespace {

using testing::ElementsAre;
using Words = std::vector<u32>;

class Manual : public test::OnDevice {};
WEFT_TEST_ON(Manual, test::fast_device_names());

TEST(Readme, MovesParticles) {
  const std::vector<Particle> initial{{{1, 0, 0}, {0, 100, 0}}};
#include "README_2.cpp"
  EXPECT_LT(distance(result.at(0).pos, vec3f(1, 1, 0)), 1e-6f);
}

TEST_P(Manual, KernelsAndOperators) {
  const Buffer values(device, std::vector{1.0f, 2.0f});
  const Buffer maps(device, std::vector<Affine>{{2, 1}, {3, 4}});
  const Buffer<Affine> composed(device, 1);
  const Buffer<u32> kept(device, 3), count(device, 1);
  commands.dispatch_threads(scale, {3.0f, values}, 2);
  reduce(commands, maps, composed, composition);
  compact(commands, Buffer(device, Words{1, 2, 3}), odd, kept, count);
  const Buffer sorted(device, std::vector<Affine>{{3, 4}, {2, 1}});
  sort(commands, sorted, by_scale);
  commands.submit();
  EXPECT_THAT(sorted.read()[0], testing::FieldsAre(2, 1));
  EXPECT_THAT(values.read(), ElementsAre(3, 6));
  EXPECT_THAT(composed.read()[0], testing::FieldsAre(6, 7));
  EXPECT_THAT(kept.first(2).read(), ElementsAre(1, 3));
}

TEST_P(Manual, AStillLife) {
#include "graphics_2.cpp"
  commands.submit();
  const Words picture = pixels.read();
  const auto seen_at = [&](vec3f point) {
    const vec2u pixel((transform_point(camera, point).xy() * vec2f(0.5f, -0.5f) + 0.5f) * vec2f(size));
    return unpack4x8unorm(picture.at(pixel.y * size.x + pixel.x));
  };
  const vec4f ball = seen_at({0.5f, 1, 0.4f}), floor = seen_at({-1, 0, 1.6f});
  EXPECT_GT(ball.x, ball.z + 0.1f);
  EXPECT_NEAR(floor.x, floor.z, 0.1f);
}

TEST_P(Manual, AFrameWithNoReadback) {
  const Buffer cells(device, Words{1, 0, 1, 0}), flags(device, Words{1, 1, 0, 1});
  const Buffer<u32> kept(device, 4), order(device, 4), count(device, 1);
  const Buffer<BucketRange> ranges(device, 2);
#include "primitives_1.cpp"
  commands.submit();
  EXPECT_THAT(order.read(), ElementsAre(201, 202, 200, 0));
}

TEST_P(Manual, BuffersAndViews) {
  const Buffer count(device, Words{11});
#include "runtime_1.cpp"
  EXPECT_EQ(now.at(12), 3);
  EXPECT_EQ(later.get(), now);
  fill(commands, alive, 5.0f);
  commands.submit();
  EXPECT_THAT(heights.subspan(10, 2).read(), ElementsAre(5, 2));
}

TEST_P(Manual, Timing) {
  const Buffer keys(device, Words{2, 1});
  testing::internal::CaptureStdout();
#include "runtime_2.cpp"
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::HasSubstr("sort "));
}

TEST_P(Manual, Replaying) {
  const Buffer values(device, Words{1, 0, 0, 7});
  const Buffer count(device, Words{3});
#include "runtime_3.cpp"
  EXPECT_THAT(last, ElementsAre(1, 3, 6, 7));
}

TEST_P(Manual, Fields) {
#include "fdtd_1.cpp"
  // From the series of Bessel functions for a cylinder.
  EXPECT_THAT(widths, ElementsAre(testing::DoubleNear(3.279e-6, 0.07e-6), testing::DoubleNear(3.722e-6, 0.07e-6)));
#include "fdtd_2.cpp"
  ASSERT_EQ(swept.size(), 3);
  EXPECT_EQ(swept[0].table("rod")["scattering_m"], widths);
  EXPECT_NE(swept[2].table("rod")["scattering_m"], widths);
}

TEST_P(Manual, Circuits) {
#include "fdtd-circuits_1.cpp"
  // At 1 GHz, 1 pF has a reactance of -159 Ω. The small loop and its gap change that by a few ohms.
  EXPECT_NEAR(impedances[0].real(), 10, 0.5);
  EXPECT_NEAR(impedances[0].imag(), -159.2, 5);
}

TEST_P(Manual, BodiesAndTheirPicture) {
#include "rigid-cpp_1.cpp"
  EXPECT_NEAR(distance(where, vec3f(1, 2, 0)), 1, 0.01);
  EXPECT_NEAR(world.read(crate).angular_velocity.z, 2, 0.05);

  const BodyId ball = world.add({.colliders = {{Sphere{0.1f}}}, .position = {9, 9, 0}});
#include "rigid-cpp_2.cpp"
  world.step();
  EXPECT_GT(world.read(ball).velocity.x, 0.1f);

  const BodyId low = world.add({.colliders = {{Sphere{0.1f}}}, .position = {-9, 0.5f, 0}});
#include "rigid-cpp_4.cpp"
  world.step();
  EXPECT_GT(world.read(low).velocity.y, 0.3f);
  EXPECT_LT(world.read(ball).velocity.y, 0);

#include "render_1.cpp"
  EXPECT_GT(std::filesystem::file_size("world.png"), 10'000U);
  std::filesystem::remove("world.png");
}

TEST_P(Manual, ChangesAndQueries) {
  using namespace weft::rigid;
  World world(device);
  const BodyId floor = world.add({.motion = Motion::fixed, .colliders = {{Plane()}}});
  const BodyId crate = world.add({.colliders = {{Box{{1, 1, 1}}}}, .position = {0, 0.5f, 0}});
  const BodyId player = world.add({.colliders = {{Sphere{0.3f}}}, .position = {0, 9, 0}});
#include "rigid-cpp_5.cpp"
  EXPECT_FLOAT_EQ(world.read(crate).inverse_mass, 1 / 20.0f);
  EXPECT_NEAR(world.read(crate).position.y, 1.5f, 1e-3);
#include "rigid-cpp_6.cpp"
  EXPECT_THAT(hits, ElementsAre(testing::Field(&Hit::body, crate), testing::Field(&Hit::body, floor)));
}

TEST_P(Manual, AMooredBuoy) {
#include "force-fields_1.cpp"
  EXPECT_NEAR(sea.read(buoy).position.y, 1, 0.01);
  EXPECT_GT(sea.read(buoy).position.x, 0.3);
}

TEST_P(Manual, Effects) {
#include "effects-cpp_1.cpp"
  EXPECT_NEAR(system.statistics("sparks").alive, 10, 1);
  if (!device.supports(Feature::drawing)) return;

  const weft::Texture<Rgba8> image(device, {320, 240});
  const weft::Texture<Depth32> depth(device, {320, 240});
  clear(commands, depth, 1.0F);
#include "effects-cpp_2.cpp"
  commands.submit();
  EXPECT_GT(std::ranges::count_if(image.read(), [](Rgba8 pixel) { return pixel.r > 0; }), 4);
}

class ManualOnCuda : public test::OnDevice {};
WEFT_TEST_ON(ManualOnCuda, test::cuda_device_names());

TEST_P(ManualOnCuda, InsideACudaProgram) {
  const Buffer own(device, std::vector{1.0f, 2.0f, 3.0f, 4.0f});
  CUstream my_stream = cuda::stream(device);
  float* my_pointer = cuda::data(own);
#include "cuda_1.cpp"
  EXPECT_THAT(own.read(), ElementsAre(1, 3, 6, 10));
}

class ManualOnWebGpu : public test::OnDevice {};
WEFT_TEST_ON(ManualOnWebGpu, test::webgpu_device_names());

TEST_P(ManualOnWebGpu, InsideAProgramThatUsesWgpu) {
  const Buffer own(device, std::vector{1.0f, 2.0f, 3.0f, 4.0f});
  device.wait();
  WGPUDevice my_device = webgpu::handle(device);
  WGPUAdapter my_adapter = nullptr;
  WGPUBuffer my_buffer = webgpu::handle(own).buffer;
  WGPUCommandEncoder my_encoder = wgpuDeviceCreateCommandEncoder(my_device, nullptr);
#include "runtime_4.cpp"
  WGPUCommandBuffer finished = wgpuCommandEncoderFinish(my_encoder, nullptr);
  wgpuQueueSubmit(webgpu::queue(device), 1, &finished);
  wgpuCommandBufferRelease(finished);
  wgpuCommandEncoderRelease(my_encoder);
  EXPECT_THAT(heights.read(), ElementsAre(1, 3, 6, 10));
}

}  // namespace
}  // namespace manual
