// Times the web package under Dawn, beside PlayCanvas's scan and sort. Usage: web_bench.mjs FOLDER [LOG2_LENGTH]
// npm has installed weft-gpu, webgpu and playcanvas in FOLDER.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const length = 2 ** Number(process.argv[3] ?? 24);
const repeats = 15;

/** @param {string} path */
const load = (path) => import(pathToFileURL(resolve(process.argv[2], "node_modules", path)).href);

const dawn = await load("webgpu/index.js");
Object.assign(globalThis, dawn.globals);
/** @type {GPU} Devices work only while this lives. */
export const gpu = dawn.create(["disable-dawn-features=timestamp_quantization"]);
Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "" } });

/** @param {number} count */
const randomWords = (count) => new Uint32Array(count).map(() => Math.random() * 2 ** 32);
const given = randomWords(length);
const indices = given.map((_, i) => i);

/**
 * @typedef {object} Subject
 * @property {GPUDevice} device
 * @property {() => GPUCommandEncoder} encoder Gives the one that it records into.
 * @property {(encoder: GPUCommandEncoder) => void} submit
 * @property {GPUBuffer} keys
 * @property {GPUBuffer} values
 */

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 */
async function read(device, buffer) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

/**
 * Returns the median of the card's own times, in microseconds. Each repeat starts from fresh keys and values, whose
 * copies also keep the card's clock high.
 * @param {Subject} subject
 * @param {(encoder: GPUCommandEncoder) => void} record
 */
async function microseconds({ device, encoder: begin, submit, keys, values }, record) {
  const originals = [given, indices].map((words) => {
    const buffer = device.createBuffer({ size: 4 * length, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, words);
    return buffer;
  });
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 * repeats });
  const stamps = device.createBuffer({ size: 16 * repeats, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
  const encoder = begin();
  for (let i = 0; i < repeats; ++i) {
    for (let copy = 0; copy < (i === 0 ? 3000 : 100); ++copy) {
      encoder.copyBufferToBuffer(originals[0], 0, keys, 0, 4 * length);
      encoder.copyBufferToBuffer(originals[1], 0, values, 0, 4 * length);
    }
    encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: 2 * i } }).end();
    record(encoder);
    encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: 2 * i + 1 } }).end();
  }
  encoder.resolveQuerySet(querySet, 0, 2 * repeats, stamps, 0);
  submit(encoder);
  const ns = new BigUint64Array(await read(device, stamps));
  const times = Array.from({ length: repeats }, (_, i) => Number(ns[2 * i + 1] - ns[2 * i]) / 1000);
  return times.sort((a, b) => a - b)[repeats >> 1].toFixed(0);
}

/**
 * @param {string} name
 * @param {Subject} subject
 * @param {(encoder: GPUCommandEncoder) => void} scan It is exclusive, and works on the keys in place.
 * @param {(encoder: GPUCommandEncoder) => GPUBuffer} sort Returns the sorted values.
 */
async function report(name, subject, scan, sort) {
  const scanTime = await microseconds(subject, scan);
  const sums = new Uint32Array(await read(subject.device, subject.keys));
  if (!sums.every((sum, i) => sum === (i === 0 ? 0 : (sums[i - 1] + given[i - 1]) >>> 0)))
    throw new Error(`${name}: the scan is wrong`);
  let sorted = subject.values;
  const sortTime = await microseconds(subject, (encoder) => (sorted = sort(encoder)));
  const order = new Uint32Array(await read(subject.device, sorted));
  if (!order.every((at, i) => i === 0 || (given[at] - given[order[i - 1]] || at - order[i - 1]) > 0))
    throw new Error(`${name}: the sort is wrong`);
  console.log(`${name}: scan ${scanTime} µs, sort of pairs ${sortTime} µs`);
}

/**
 * @param {string} name
 * @param {GPUFeatureName[]} features
 * @param {Record<string, number>} requiredLimits
 */
async function timeWeft(name, features, requiredLimits = {}) {
  const adapter = /** @type {GPUAdapter} */ (await gpu.requestAdapter());
  const device = await adapter.requestDevice({ requiredFeatures: ["timestamp-query", ...features], requiredLimits });
  const primitives = new (await load("weft-gpu/dist/index.js")).Primitives(device);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const [keys, values] = [0, 1].map(() => device.createBuffer({ size: 4 * length, usage }));
  await report(
    `Weft on ${adapter.info.device}, ${name}`,
    { device, keys, values, encoder: () => device.createCommandEncoder(), submit: (encoder) => device.queue.submit([encoder.finish()]) },
    (encoder) => primitives.exclusiveScan(encoder, { input: keys, type: "u32" }),
    (encoder) => (primitives.sort(encoder, { keys, values, type: "u32" }), values),
  );
  device.destroy();
}

/** It takes all of the adapter's limits and features, and chooses its own sort. */
async function timePlayCanvas() {
  const source = "playcanvas/build/playcanvas/src/";
  const pc = await load(`${source}index.js`);
  const { PrefixSumKernel } = await load(`${source}scene/graphics/prefix-sum-kernel.js`);
  const canvas = { id: "", width: 1, height: 1, getContext: () => null, getBoundingClientRect: () => ({}) };
  const engine = await new pc.WebgpuGraphicsDevice(canvas, {}).initWebGpu();
  const usage = pc.BUFFERUSAGE_COPY_SRC | pc.BUFFERUSAGE_COPY_DST;
  const [keys, values] = [0, 1].map(() => new pc.StorageBuffer(engine, 4 * length, usage));
  const [scan, sort] = [new PrefixSumKernel(engine), new pc.ComputeRadixSort(engine)];
  scan.resize(keys, length);
  await report(
    `PlayCanvas ${pc.version}, with digits of ${sort.radixBits} bits`,
    { device: engine.wgpu, keys: keys.impl.buffer, values: values.impl.buffer, encoder: () => engine.getCommandEncoder(), submit: () => engine.submit() },
    () => scan.dispatch(engine),
    () => sort.sort(keys, length, 32, values).impl.buffer,
  );
}

await timeWeft("with subgroups and 24 KiB", ["subgroups"], { maxComputeWorkgroupStorageSize: 24576 });
await timeWeft("with subgroups", ["subgroups"]);
await timeWeft("with no subgroups", []);
await timePlayCanvas();
process.exit(0);
