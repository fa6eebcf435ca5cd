// Each frame projects the particles, keeps those in view, sorts them from back to front, and draws them. Their number
// stays on the device throughout.
import { Primitives, createBuffer, f32, u32 } from "weft-gpu";
import { Sprite, View, draw_sprites, project, take_depths } from "./cloud.js";

const canvas = document.querySelector("canvas")!;
const caption = document.querySelector("output")!;
const count = Number(new URLSearchParams(location.search).get("count") ?? 300_000);

async function main(): Promise<void> {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser has no WebGPU adapter.");
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has("subgroups") ? ["subgroups"] : [],
  });
  device.addEventListener("uncapturederror", (event) => console.error(event.error.message));
  const context = canvas.getContext("webgpu")!;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const view = createBuffer(device, View, 1);
  const sprites = createBuffer(device, Sprite, count);
  const isVisible = createBuffer(device, u32, count);
  const visible = createBuffer(device, Sprite, count);
  const depths = createBuffer(device, f32, count);
  const drawArguments = createBuffer(device, u32, [4, 0, 0, 0], GPUBufferUsage.INDIRECT);
  const instances = { buffer: drawArguments.buffer, offset: 4 };

  const primitives = new Primitives(device);
  const [projection, keys] = await Promise.all([project.pipelineAsync(device), take_depths.pipelineAsync(device)]);
  const projectionGroup = projection.bindGroup({ view, sprites, is_visible: isVisible });
  const keysGroup = keys.bindGroup({ sprites: visible, depths });
  const over: GPUBlendComponent = { srcFactor: "one", dstFactor: "one-minus-src-alpha" };
  const drawing = await draw_sprites.pipelineAsync(device, {
    targets: [{ format, blend: { color: over, alpha: over } }],
    primitive: { topology: "triangle-strip" },
  });
  const drawingGroups = drawing.bindGroups({ sprites: visible });

  for (let frame = 0; ; ++frame) {
    view.write([{ time: (await new Promise(requestAnimationFrame)) / 1000, aspect: canvas.width / canvas.height }]);
    const encoder = device.createCommandEncoder();
    const compute = encoder.beginComputePass();
    projection.dispatchThreads(compute, projectionGroup, count);
    primitives.compact(compute, { input: sprites, flags: isVisible, output: visible, outputCount: instances });
    keys.dispatchThreads(compute, keysGroup, count);
    primitives.sort(compute, { keys: depths, values: visible, descending: true, count: instances });
    compute.end();

    const target = context.getCurrentTexture().createView();
    const render = encoder.beginRenderPass({
      colorAttachments: [{ view: target, loadOp: "clear", storeOp: "store", clearValue: [0.04, 0.05, 0.08, 1] }],
    });
    drawing.bind(render, drawingGroups).drawIndirect(drawArguments.buffer, 0);
    render.end();
    device.queue.submit([encoder.finish()]);
    if (frame % 120 === 0) caption.textContent = `${(await drawArguments.read())[1]} of ${count} particles are in view.`;
  }
}

main().catch((error: unknown) => (caption.textContent = String(error)));
