export * from "./primitives.js";
export type { Count, Range, Word } from "./ranges.js";
export * from "./weft_runtime.js";
