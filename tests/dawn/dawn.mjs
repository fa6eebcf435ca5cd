// A device on Dawn, and a way to run an exported kernel on it.
import { readFileSync } from "node:fs";
import { create, globals } from "webgpu";

Object.assign(globalThis, globals);

// The device works only while this lives.
export const gpu = create([]);
const adapter = await gpu.requestAdapter();
if (!adapter) {
  console.log("Dawn found no adapter. With a conda client, `./run test` fetches a lavapipe that it accepts.");
  process.exit(process.env.CI ? 1 : 77);
}
export const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });

/**
 * @param {GPUBuffer} buffer
 * @returns {Promise<DataView>}
 */
export async function read(buffer) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return new DataView(staging.getMappedRange().slice(0));
}

/**
 * Runs one workgroup.
 * @param {string} stem The path of a kernel's files, without their endings.
 * @param {(name: string, stride: number) => ArrayBuffer} contents Of each binding at the start.
 */
export function runKernel(stem, contents) {
  const kernel = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
  const module = device.createShaderModule({ code: readFileSync(`${stem}.wgsl`, "utf8") });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: kernel.entryPoint } });
  /** @type {Record<string, GPUBuffer>} */
  const buffers = {};
  const entries = kernel.bindings.map(({ name, binding, type }) => {
    const bytes = contents(name, type.stride);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    buffers[name] = device.createBuffer({ size: bytes.byteLength, usage });
    device.queue.writeBuffer(buffers[name], 0, bytes);
    return { binding, resource: { buffer: buffers[name] } };
  });
  if (kernel.locks) {
    const buffer = device.createBuffer({ size: 256, usage: GPUBufferUsage.STORAGE });
    entries.push({ binding: kernel.locks.binding, resource: { buffer } });
  }
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return { kernel, buffers };
}
