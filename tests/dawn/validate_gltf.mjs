// Has Khronos's validator judge the given glTF files. A warning fails too.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** @typedef {{ issues: { numErrors: number, numWarnings: number, messages: object[] } }} Report */
/** @type {{ validateBytes: (bytes: Uint8Array) => Promise<Report> }} */
const validator = createRequire(import.meta.url)("gltf-validator");

for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)));
  if (issues.numErrors + issues.numWarnings === 0) continue;
  console.log(file, issues.messages.slice(0, 10));
  process.exitCode = 1;
}
