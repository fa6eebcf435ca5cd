// Runs the exported language cases on Dawn, from their .wgsl and .json alone. See tests/weftc/language/probe.hpp.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { create, globals } from "webgpu";

Object.assign(globalThis, globals);

const elementCounts = { zero: 1, tally: 1, checks: 4096, scratch: 256 };

const gpu = create([]);
const adapter = await gpu.requestAdapter();
if (!adapter) {
  console.log("Dawn found no adapter. With a conda client, `./run test` fetches a lavapipe that it accepts.");
  process.exit(process.env.CI ? 1 : 77);
}
const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });

/**
 * @param {GPUBuffer} buffer
 * @returns {Promise<DataView>}
 */
async function read(buffer) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return new DataView(staging.getMappedRange().slice(0));
}

/**
 * @param {string} stem The path of a case's files, without their endings.
 * @returns {Promise<string[]>} What went wrong.
 */
async function runCase(stem) {
  const kernel = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
  const module = device.createShaderModule({ code: readFileSync(`${stem}.wgsl`, "utf8") });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: kernel.entryPoint } });
  const buffers = {};
  const entries = kernel.bindings.map(({ name, binding, type }) => {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    buffers[name] = device.createBuffer({ size: type.stride * elementCounts[name], usage });
    return { binding, resource: { buffer: buffers[name] } };
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);

  const offset = (struct, field) => kernel.structs[struct].fields.find(({ name }) => name === field).offset;
  const tally = await read(buffers.tally);
  const checks = await read(buffers.checks);
  const count = tally.getUint32(offset("Tally", "checks"), true);
  if (count === 0 || tally.getUint32(offset("Tally", "finished"), true) !== kernel.workgroupSize[0]) return ["it did not finish"];

  const problems = [];
  for (let i = 0; i < count; ++i) {
    const word = (field) => checks.getUint32(i * kernel.structs.Check.size + offset("Check", field), true);
    const real = (field) => checks.getFloat32(i * kernel.structs.Check.size + offset("Check", field), true);
    const allowed = real("tolerance") * Math.max(1, Math.abs(real("expected")));
    const holds = real("tolerance") === 0 ? word("actual") === word("expected") : Math.abs(real("actual") - real("expected")) <= allowed;
    if (!holds) problems.push(`line ${word("line")}: ${word("actual")} (${real("actual")}), not ${word("expected")} (${real("expected")})`);
  }
  return problems;
}

let passed = 0;
let failed = 0;
for (const name of readdirSync(process.argv[2]).filter((each) => each.endsWith(".json"))) {
  const problems = await runCase(join(process.argv[2], name.slice(0, -".json".length)));
  for (const problem of new Set(problems)) console.log(`${name}: ${problem}`);
  problems.length === 0 ? ++passed : ++failed;
}
console.log(`${passed} passed, ${failed} failed`);
process.exit(failed === 0 && passed > 0 ? 0 : 1);
