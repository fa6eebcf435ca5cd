// Runs the exported language cases on Dawn, from their .wgsl and .json alone. See tests/weftc/language/probe.hpp.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { read, runKernel } from "./dawn.mjs";

const elementCounts = { zero: 1, tally: 1, checks: 4096, scratch: 256 };

/**
 * @param {string} stem The path of a case's files, without their endings.
 * @returns {Promise<string[]>} What went wrong.
 */
async function runCase(stem) {
  const { kernel, buffers } = runKernel(stem, (name, stride) => new ArrayBuffer(stride * elementCounts[name]));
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
