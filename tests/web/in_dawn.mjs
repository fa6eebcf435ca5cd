// Runs the cases under Dawn, which on a real GPU takes long arrays too. Usage: in_dawn.mjs DEVICE,... [LENGTH...]
import { create, globals } from "webgpu";
import { runCases } from "./cases.mjs";

Object.assign(globalThis, globals);
// Devices work only while this lives.
export const gpu = create([]);
process.exit((await runCases(gpu, process.argv[2].split(","), process.argv.slice(3).map(Number))) === 0 ? 0 : 1);
