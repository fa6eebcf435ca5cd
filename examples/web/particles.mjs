// Every size, offset and binding here comes from the kernel's description, so a change to a struct in C++ needs none.

/**
 * @typedef {{ name: string, binding: number, buffer: string, type: { size: number, stride: number } }} Binding
 * @typedef {{ fields: { name: string, offset: number }[] }} Struct
 * @typedef {{ entryPoint: string, workgroupSize: number[], bindings: Binding[], structs: Record<string, Struct> }} Kernel
 */

/**
 * @param {string} file
 * @returns {Promise<string>}
 */
async function load(file) {
  const response = await fetch(file);
  if (!response.ok) throw new Error(`${file} is missing: serve build/examples/web`);
  return response.text();
}

/**
 * @template {{ name: string }} T
 * @param {T[]} items
 * @param {string} name
 * @returns {T}
 */
function named(items, name) {
  const found = items.find((item) => item.name === name);
  if (!found) throw new Error(`the kernel has no ${name}`);
  return found;
}

/**
 * @param {number} count
 * @returns {Promise<number[]>} Where the last particle is after one second.
 */
async function moveParticles(count) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("this browser has no WebGPU adapter");
  const device = await adapter.requestDevice();
  /** @type {Kernel} */
  const kernel = JSON.parse(await load("step_particles.json"));
  const module = device.createShaderModule({ code: await load("step_particles.wgsl") });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint: kernel.entryPoint } });

  const params = new DataView(new ArrayBuffer(named(kernel.bindings, "params").type.size));
  params.setFloat32(named(kernel.structs.SimParams.fields, "dt").offset, 1 / 64, true);
  params.setUint32(named(kernel.structs.SimParams.fields, "count").offset, count, true);
  const { stride } = named(kernel.bindings, "particles").type;
  const [pos, vel] = ["pos", "vel"].map((name) => named(kernel.structs.Particle.fields, name).offset);
  const particles = new Float32Array((count * stride) / 4);
  for (let i = 0; i < count; ++i) {
    particles.set([i + 1, 0, 0], (i * stride + pos) / 4);
    particles.set([0, 1, 2], (i * stride + vel) / 4);
  }

  const bound = kernel.bindings.map(({ name, binding, buffer: kind }) => {
    const bytes = (name === "params" ? params : particles).buffer;
    const usage = kind === "uniform" ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE;
    const buffer = device.createBuffer({ size: bytes.byteLength, usage: usage | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC });
    device.queue.writeBuffer(buffer, 0, bytes);
    return { name, binding, resource: { buffer } };
  });
  const last = device.createBuffer({ size: 12, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: bound }));
  for (let step = 0; step < 64; ++step) pass.dispatchWorkgroups(Math.ceil(count / kernel.workgroupSize[0]));
  pass.end();
  encoder.copyBufferToBuffer(named(bound, "particles").resource.buffer, (count - 1) * stride + pos, last, 0, last.size);
  device.queue.submit([encoder.finish()]);
  await last.mapAsync(GPUMapMode.READ);
  return [...new Float32Array(last.getMappedRange())];
}

const result = /** @type {HTMLElement} */ (document.getElementById("result"));
result.textContent = await moveParticles(100_000).then(
  (last) => `Moved 100000 particles for one second. The last is at (${last.join(", ")}).`,
  (error) => String(error),
);
