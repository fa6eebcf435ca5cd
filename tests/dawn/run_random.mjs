// Runs the exported random kernels on Dawn, against what tests/weftc/random/compare.cpp has left in the same folder.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { read, runKernel } from "./dawn.mjs";

const folder = process.argv[2];
const inputs = new Uint8Array(readFileSync(join(folder, "inputs.bin"))).buffer;
const stems = readdirSync(folder).flatMap((name) => (name.endsWith(".json") ? [join(folder, name.slice(0, -".json".length))] : []));
let differences = 0;
for (const stem of stems) {
  const { buffers } = runKernel(stem, (name) => (name === "inputs" ? inputs : new ArrayBuffer(inputs.byteLength)));
  if (readFileSync(`${stem}.bin`).equals(Buffer.from((await read(buffers.outputs)).buffer))) continue;
  console.log(`${stem} on Dawn: its results differ`);
  ++differences;
}
console.log(`${stems.length} programs ran on Dawn`);
process.exit(differences === 0 && stems.length > 0 ? 0 : 1);
