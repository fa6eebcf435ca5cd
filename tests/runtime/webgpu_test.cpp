#include <webgpu/webgpu.h>
#include <webgpu/wgpu.h>

#include <weft/webgpu.hpp>

#include "runtime/runtime_test.hpp"
#include "runtime/webgpu/handle.hpp"

namespace weft::test {
namespace {

/// Plays a program that has a device of its own.
class WebGpu : public OnDevice {
 protected:
  WGPUBuffer make_buffer(WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc |
                                                 WGPUBufferUsage_CopyDst,
                         bool mapped = false) {
    const WGPUBufferDescriptor descriptor{.usage = usage, .size = 16, .mappedAtCreation = WGPUBool{mapped}};
    return made.emplace_back(wgpuDeviceCreateBuffer(own, &descriptor)).get();
  }

  Device host_program = open_new();
  WGPUDevice own = webgpu::handle(host_program);
  Device adopted = webgpu::adopt(own);
  std::vector<detail::BufferHandle> made;
};
WEFT_TEST_ON(WebGpu, webgpu_device_names());

TEST_P(WebGpu, RecordsIntoTheCallersEncoder) {
  WGPUBuffer theirs = make_buffer();
  const Buffer<u32> out = webgpu::adopt<u32>(adopted, theirs, "theirs");
  made.clear();
  EXPECT_EQ(webgpu::handle(out.subspan(1)).buffer, theirs);
  EXPECT_EQ(webgpu::handle(out.subspan(1)).offset, 4U);

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(own, nullptr);
  Commands list(adopted);
  for (const u32 value : {3U, 4U}) {
    list.dispatch_threads(sample::fill_words, {value, list.scratch<u32>(1)}, 1);
    list.dispatch_threads(sample::fill_words, {value, out.subspan(value - 3, 1)}, 1);
    webgpu::encode(list, encoder);
  }
  exclusive_scan(list, out, out);
  webgpu::encode(list, encoder);
  EXPECT_EQ(out.read(), Words(4, 0));
  WGPUCommandBuffer finished = wgpuCommandEncoderFinish(encoder, nullptr);
  wgpuQueueSubmit(webgpu::queue(adopted), 1, &finished);
  wgpuCommandBufferRelease(finished);
  wgpuCommandEncoderRelease(encoder);
  EXPECT_EQ(out.read(), (Words{0, 3, 7, 7}));
}

TEST_P(WebGpu, BuffersThatCannotBeUsedThrow) {
  const auto fill_it = [&](const Buffer<u32>& buffer) {
    Commands list(adopted);
    list.dispatch_threads(sample::fill_words, {1U, buffer}, 4);
    list.submit();
  };
  WGPUBuffer destroyed = make_buffer();
  const Buffer<u32> once_fine = webgpu::adopt<u32>(adopted, destroyed);
  fill_it(once_fine);
  wgpuBufferDestroy(destroyed);
  EXPECT_FAILS(fill_it(once_fine), "destroyed");
  EXPECT_FAILS(once_fine.read(), "destroyed");
  EXPECT_FAILS(fill_it(webgpu::adopt<u32>(adopted, make_buffer(WGPUBufferUsage_CopyDst))), "STORAGE");
  EXPECT_FAILS(fill_it(webgpu::adopt<u32>(adopted, make_buffer(WGPUBufferUsage_Storage, true), "held")), "mapped");
  EXPECT_FAILS(webgpu::adopt<u32>(adopted, nullptr), "null");
  EXPECT_NO_THROW(fill_it(Buffer<u32>(adopted, 4)));
}

TEST_P(WebGpu, ADestroyedDeviceThrows) {
  const Buffer<u32> words(adopted, 4);
  Commands list(adopted);
  list.dispatch_threads(sample::fill_words, {1U, words}, 4);
  wgpuDeviceDestroy(own);
  EXPECT_FAILS(list.submit(), "lost");
  EXPECT_FAILS(words.read(), "lost");
  EXPECT_FAILS(words.write(Words(4)), "lost");
}

TEST_P(WebGpu, RunsWgslText) {
  const webgpu::WgslKernel kernel(device, R"(
    @group(0) @binding(0) var<uniform> scale: u32;
    @group(0) @binding(1) var<storage, read> input: array<u32>;
    @group(0) @binding(2) var<storage, read_write> output: array<u32>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { output[i] = scale * input[i]; })");
  const Buffer<u32> in(device, Words{1, 2});
  const Buffer<u32> out(device, 2);
  webgpu::dispatch_groups(commands, kernel, {webgpu::uniform(5U), webgpu::storage(in), webgpu::mut_storage(out)}, 1);
  commands.submit();
  EXPECT_EQ(out.read(), (Words{5, 10}));

  EXPECT_FAILS(webgpu::WgslKernel(device, "fn main( {"), "cannot compile");
  EXPECT_FAILS(webgpu::dispatch_groups(commands, kernel, {webgpu::uniform(5U)}, 1), "pipeline");
  EXPECT_FAILS(
      webgpu::dispatch_groups(commands, kernel,
                              {webgpu::uniform(5U), webgpu::storage(in.subspan(1)), webgpu::mut_storage(out)}, 1),
      "starts at byte 4");
  EXPECT_FAILS(webgpu::handle(shared_device("host")), "does not use WebGPU");
}

}  // namespace
}  // namespace weft::test
