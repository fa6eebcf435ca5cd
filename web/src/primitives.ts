import { Call, type Encoder } from "./call.js";
import { dispatch_arguments } from "./kernels.js";
import { type Word, requireWhole } from "./ranges.js";
import { type CompactOptions, type ReduceOptions, type ScanOptions, planCompact, planReduce, planScan } from "./scans.js";
import { Scratch } from "./scratch.js";
import { type SortOptions, planSort } from "./sort.js";

export type { Encoder } from "./call.js";
export type { CompactOptions, NumberType, Operator, ReduceOptions, ScanOptions } from "./scans.js";
export type { SortOptions } from "./sort.js";

export interface DispatchArgumentsOptions {
  /** The number of invocations that are wanted. */
  count: Word;
  /** `count` is clamped to this. */
  capacity: number;
  threadsPerGroup: number;
  /** It gets the three `u32` for `dispatchWorkgroupsIndirect`. */
  output: Word;
  /**
   * Allows a capacity of more than 65,535 workgroups, which WebGPU would silently skip. They then come in rows, and the
   * kernel must take `workgroup_id.y * workgroup_count.x + workgroup_id.x` as its workgroup's number.
   */
  inRows?: boolean;
}

const scanKeys = ["input", "output", "type", "op", "total"];
const optionKeys = {
  reduce: ["input", "type", "op", "total"],
  inclusiveScan: scanKeys,
  exclusiveScan: scanKeys,
  compact: ["input", "flags", "output", "outputCount", "itemSize"],
  sort: ["keys", "type", "values", "valueSize", "descending", "beginBit", "endBit"],
  dispatchArguments: ["capacity", "threadsPerGroup", "output", "inRows"],
};

function planDispatchArguments(call: Call, options: DispatchArgumentsOptions): void {
  const threads = requireWhole("threadsPerGroup", options.threadsPerGroup, 1, 2 ** 32 - 1);
  const most = Math.min(threads * 65535 ** (options.inRows ? 2 : 1), 2 ** 32 - 1);
  const capacity = requireWhole(options.inRows ? "capacity" : "without inRows, capacity", options.capacity, 0, most);
  if (typeof options.count !== "object") throw new TypeError("count must be a word on the device");
  const buffers = {
    items: call.extent(options.count, capacity, most).items,
    threads_per_group: call.scratch.word(threads),
    output: call.numbers("output", options.output, "u32").upTo(3),
  };
  call.dispatch(dispatch_arguments.pipeline(call.device), buffers, 1);
}

/**
 * Parallel algorithms over your buffers. Each call records into your encoder, and reads nothing back. Items past the
 * count are left as they are. A call with a bad argument throws, and records nothing.
 */
export class Primitives {
  readonly #device: GPUDevice;
  readonly #scratch: Scratch;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#scratch = new Scratch(device);
  }

  /** Combines all items into one. */
  reduce(encoder: Encoder, options: ReduceOptions): void {
    this.#record(encoder, "reduce", options, (call) => planReduce(call, options));
  }

  /** Each item is combined with all before it. */
  inclusiveScan(encoder: Encoder, options: ScanOptions): void {
    this.#record(encoder, "inclusiveScan", options, (call) => planScan(call, options, false));
  }

  /** Each item is replaced by all before it, combined. */
  exclusiveScan(encoder: Encoder, options: ScanOptions): void {
    this.#record(encoder, "exclusiveScan", options, (call) => planScan(call, options, true));
  }

  /** Keeps the flagged items, in their order. */
  compact(encoder: Encoder, options: CompactOptions): void {
    this.#record(encoder, "compact", options, (call) => planCompact(call, options));
  }

  /** Sorts in place. Equal keys keep their order. */
  sort(encoder: Encoder, options: SortOptions): void {
    this.#record(encoder, "sort", options, (call) => planSort(call, options));
  }

  /** Turns a count on the device into the arguments of an indirect dispatch. */
  dispatchArguments(encoder: Encoder, options: DispatchArgumentsOptions): void {
    this.#record(encoder, "dispatchArguments", options, (call) => planDispatchArguments(call, options));
  }

  /** Frees its scratch memory at once, so submit what you have recorded first. A later call takes new memory. */
  destroy(): void {
    this.#scratch.destroy();
  }

  #record(encoder: Encoder, name: keyof typeof optionKeys, options: object, plan: (call: Call) => void): void {
    const call = new Call(this.#device, this.#scratch);
    try {
      const known = [...optionKeys[name], "count"];
      const unknown = Object.keys(options).find((key) => !known.includes(key));
      if (unknown) throw new TypeError(`there is no option ${unknown}. It can be ${known.join(", ")}`);
      plan(call);
    } catch (error) {
      if (error instanceof Error) error.message = `${name}: ${error.message}`;
      throw error;
    }
    call.record(encoder, `Weft's ${name}`);
  }
}
