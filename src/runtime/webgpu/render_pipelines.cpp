// Makes WebGPU's render pipelines. The vertex function's `GpuPipeline` keeps those that it is part of.
#include "base/fail.hpp"
#include "runtime/webgpu/textures.hpp"
#include "runtime/webgpu/webgpu_backend.hpp"

namespace weft::detail {
namespace {

/// A program that animates a state, such as a depth bias, would otherwise keep a pipeline for each frame.
constexpr std::size_t most_states_of_a_vertex_function = 128;

DrawState state_of(const Draw& draw) {
  const DrawOptions& options = draw.options;
  const bool restarts = draw.is_indexed() && is_strip(options.topology);
  DrawState state{draw.fragment.pipeline, options.topology,      restarts ? options.indices.view->element_bytes : 0,
                  options.cull,           options.front,         options.depth,
                  options.stencil,        options.target_blends, draw.pass.colors,
                  draw.pass.depth,        draw.pass.samples};
  state.stencil.reference = 0;  // The pass sets it.
  return state;
}

/// Weft's enums have WebGPU's order, after its value for none.
template <class Wgpu, class Own>
Wgpu next_to(Own value) {
  return static_cast<Wgpu>(static_cast<u32>(value) + 1);
}

WGPUPrimitiveState primitive_state(const DrawState& state) {
  constexpr std::array topologies{WGPUPrimitiveTopology_TriangleList, WGPUPrimitiveTopology_TriangleStrip,
                                  WGPUPrimitiveTopology_LineList, WGPUPrimitiveTopology_LineStrip,
                                  WGPUPrimitiveTopology_PointList};
  constexpr std::array culled{WGPUCullMode_None, WGPUCullMode_Back, WGPUCullMode_Front};
  return {.topology = topologies.at(static_cast<std::size_t>(state.topology)),
          .stripIndexFormat =
              state.strip_index_bytes == 0 ? WGPUIndexFormat_Undefined : index_format(state.strip_index_bytes),
          .frontFace = state.front == Winding::clockwise ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
          .cullMode = culled.at(static_cast<std::size_t>(state.cull))};
}

WGPUDepthStencilState depth_stencil_state(const DrawState& state, TextureFormat format) {
  const auto face = [](const StencilFace& own) {
    return WGPUStencilFaceState{to_wgpu(own.compare), next_to<WGPUStencilOperation>(own.fail),
                                next_to<WGPUStencilOperation>(own.depth_fail), next_to<WGPUStencilOperation>(own.pass)};
  };
  return {.format = to_wgpu(format),
          .depthWriteEnabled = state.depth.writes ? WGPUOptionalBool_True : WGPUOptionalBool_False,
          .depthCompare = to_wgpu(state.depth.compare),
          .stencilFront = face(state.stencil.front),
          .stencilBack = face(state.stencil.back),
          .stencilReadMask = state.stencil.read_mask,
          .stencilWriteMask = state.stencil.write_mask,
          .depthBias = state.depth.bias,
          .depthBiasSlopeScale = state.depth.slope_bias};
}

/// WebGPU wants factors of one for an operation that ignores them.
WGPUBlendComponent blend_component(BlendEquation equation) {
  if (equation.op == BlendOp::min || equation.op == BlendOp::max) equation.source = equation.target = BlendFactor::one;
  return {next_to<WGPUBlendOperation>(equation.op), next_to<WGPUBlendFactor>(equation.source),
          next_to<WGPUBlendFactor>(equation.target)};
}

RenderPipelineHandle make_render_pipeline(WGPUDevice device, const GpuPipeline& vertex, const DrawState& state) {
  const auto& fragment = static_cast<const GpuPipeline&>(*state.fragment);
  std::vector<WGPUBlendState> blends(state.colors.size());
  std::vector<WGPUColorTargetState> targets;
  for (std::size_t i = 0; i < state.colors.size(); ++i) {
    const Blending& blend = state.blends[i];
    blends[i] = {blend_component(blend.color), blend_component(blend.alpha)};
    const bool replaces = blend.color == BlendEquation{} && blend.alpha == BlendEquation{};
    targets.push_back({.format = to_wgpu(state.colors[i]),
                       .blend = replaces ? nullptr : &blends[i],
                       .writeMask = blend.write_mask & 0xf});
  }
  const std::array groups{vertex.layout.get(), fragment.layout.get()};
  const WGPUPipelineLayoutDescriptor listed{.bindGroupLayoutCount = groups.size(), .bindGroupLayouts = groups.data()};
  const PipelineLayoutHandle layout(wgpuDeviceCreatePipelineLayout(device, &listed));
  const WGPUFragmentState fragment_state{.module = fragment.shader.get(),
                                         .entryPoint = to_wgpu(fragment.entry),
                                         .targetCount = targets.size(),
                                         .targets = targets.data()};
  const WGPUDepthStencilState depth = depth_stencil_state(state, state.depth_format.value_or(TextureFormat::depth32));
  const WGPURenderPipelineDescriptor descriptor{
      .label = to_wgpu(vertex.entry),
      .layout = layout.get(),
      .vertex = {.module = vertex.shader.get(), .entryPoint = to_wgpu(vertex.entry)},
      .primitive = primitive_state(state),
      .depthStencil = state.depth_format ? &depth : nullptr,
      .multisample = {.count = state.samples, .mask = ~0U},
      .fragment = &fragment_state};
  return RenderPipelineHandle(wgpuDeviceCreateRenderPipeline(device, &descriptor));
}

}  // namespace

std::shared_ptr<DrawPipeline> WebGpuBackend::link_draw(const Draw& draw) {
  auto& vertex = static_cast<GpuPipeline&>(*draw.vertex.pipeline);
  DrawState state = state_of(draw);
  auto& kept = vertex.render_pipelines;
  const auto found = std::ranges::find_if(kept, [&](const auto& each) { return each->state == state; });
  if (found != kept.end()) return *found;

  check_compiler(draw.name);
  const auto made = std::make_shared<GpuDrawPipeline>();
  guarded(
      device(), [&] { made->pipeline = make_render_pipeline(device(), vertex, state); },
      [&] { return fmt::format("make a pipeline for '{}'", draw.name); });
  made->state = std::move(state);
  if (kept.size() == most_states_of_a_vertex_function) kept.erase(kept.begin());
  return kept.emplace_back(made);
}

}  // namespace weft::detail
