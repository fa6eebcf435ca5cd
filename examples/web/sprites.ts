import { Sprite } from "./cloud.js";

const code = `
struct Corner {
  @builtin(position) position: vec4f,
  @location(0) within: vec2f,
  @location(1) color: vec3f,
}

@vertex fn place(@builtin(vertex_index) i: u32, @location(0) center: vec2f, @location(1) radius: vec2f,
                 @location(2) color: vec3f) -> Corner {
  let within = 2 * vec2f(vec2u(i % 2, i / 2)) - 1;
  return Corner(vec4f(center + within * radius, 0, 1), within, color);
}

@fragment fn shade(corner: Corner) -> @location(0) vec4f {
  return vec4f(corner.color, 1) * 0.7 * saturate(1 - dot(corner.within, corner.within));
}`;

/** Draws each `Sprite` of a vertex buffer as a soft disc, over those before it. */
export function spritePipeline(device: GPUDevice, format: GPUTextureFormat): GPURenderPipeline {
  const module = device.createShaderModule({ code });
  const { center, radius, color } = Sprite.fields;
  const attributes: GPUVertexAttribute[] = [
    { shaderLocation: 0, offset: center.offset, format: "float32x2" },
    { shaderLocation: 1, offset: radius.offset, format: "float32x2" },
    { shaderLocation: 2, offset: color.offset, format: "float32x3" },
  ];
  const over: GPUBlendComponent = { srcFactor: "one", dstFactor: "one-minus-src-alpha" };
  return device.createRenderPipeline({
    layout: "auto",
    vertex: { module, buffers: [{ arrayStride: Sprite.size, stepMode: "instance", attributes }] },
    primitive: { topology: "triangle-strip" },
    fragment: { module, targets: [{ format, blend: { color: over, alpha: over } }] },
  });
}
