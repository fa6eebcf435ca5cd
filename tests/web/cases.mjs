import { Primitives } from "weft-gpu";
import { Bench } from "./checks.mjs";
import { moduleCases } from "./module_cases.mjs";
import { primitiveCases } from "./primitive_cases.mjs";

const devices = {
  plain: {},
  subgroups: { requiredFeatures: ["subgroups"] },
  roomy: { requiredFeatures: ["subgroups"], requiredLimits: { maxComputeWorkgroupStorageSize: 24576 } },
};

/** Runs all cases on the devices of these names, and returns the number of failures. */
export async function runCases(gpu, names, longLengths = []) {
  let failures = 0;
  for (const name of names) {
    const device = await (await gpu.requestAdapter()).requestDevice(devices[name]);
    const t = Object.assign(new Bench(device), { primitives: new Primitives(device), longLengths });
    for (const [title, run] of Object.entries({ ...moduleCases, ...primitiveCases })) {
      const start = Date.now();
      device.pushErrorScope("validation");
      const thrown = await run(t).catch((error) => error);
      const error = (await device.popErrorScope()) ?? thrown;
      console.log(`${error ? "FAILED" : "ok"} on ${name}, ${Date.now() - start} ms: ${title}. ${error?.message ?? ""}`);
      if (error) ++failures;
    }
    t.primitives.destroy();
    device.destroy();
  }
  return failures;
}
