// Reduce-then-scan: each workgroup combines a run of tiles, and then goes over it again. None waits for another.
import type { Call } from "./call.js";
import * as kernels from "./kernels.js";
import { type Count, type Range, type Word, choose, typeOf } from "./ranges.js";

export type NumberType = "u32" | "i32" | "f32";
export type Operator = "sum" | "min" | "max";

export interface ReduceOptions {
  input: Range;
  /** A `TypedBuffer` needs none. */
  type?: NumberType;
  /** With no items, it gets the operator's identity. */
  total: Word;
  /** By default it is `"sum"`. Sums of integers wrap round. */
  op?: Operator;
  /** By default it is all that `input` holds. */
  count?: Count;
}

export interface ScanOptions extends Omit<ReduceOptions, "total"> {
  /** By default the scan is in place. */
  output?: Range;
  total?: Word;
}

export interface CompactOptions {
  input: Range;
  /** A `u32` for each item, which is kept unless that is 0. */
  flags: Range;
  /** It must have room for all the items. */
  output: Range;
  /** It gets the number of items that are kept. */
  outputCount: Word;
  /** In bytes. By default it is that of a `TypedBuffer`'s elements, and else 4. */
  itemSize?: number;
  /** By default it is all that `input` holds. */
  count?: Count;
}

const builtins = {
  sum: { u32: kernels.add_integers, i32: kernels.add_integers, f32: kernels.add_floats },
  min: { u32: kernels.min_unsigned, i32: kernels.min_signed, f32: kernels.min_floats },
  max: { u32: kernels.max_unsigned, i32: kernels.max_signed, f32: kernels.max_floats },
};

function operationOf(options: ScanOptions): { type: string; op: number } {
  const type = options.type ?? typeOf(options.input)?.name;
  return { op: choose("type", type, choose("op", options.op ?? "sum", builtins)), type: String(type) };
}

/** The runs' totals fit in one tile. */
function runsOf(capacity: number): number {
  return Math.min(Math.max(Math.ceil(capacity / kernels.scan_tile_items), 1), kernels.scan_tile_items);
}

export function planReduce(call: Call, options: ReduceOptions): void {
  const { type, op } = operationOf(options);
  const given = call.numbers("input", options.input, type);
  const { capacity, items } = call.extent(options.count, given.length);
  const runs = runsOf(capacity);
  const pipeline = kernels.reduce.pipeline(call.device, { op });
  const [partials, total] = [call.scratch.words("partials", runs), call.scratch.words("total")];
  call.dispatch(pipeline, { items, input: call.bound(given, capacity), partials }, runs);
  call.dispatch(pipeline, { items: call.scratch.word(runs), input: partials, partials: total }, 1);
  call.deliver(total, "total", options.total, type);
}

export function planScan(call: Call, options: ScanOptions, isExclusive: boolean): void {
  const { type, op } = operationOf(options);
  const from = call.numbers("input", options.input, type);
  const to = options.output ? call.numbers("output", options.output, type) : from;
  const inPlace = from.buffer === to.buffer && from.offset === to.offset;
  if (!inPlace) from.requireOtherBuffer(to);
  const { capacity, items } = call.extent(options.count, from.length);
  const runs = runsOf(capacity);
  const [input, output] = [call.bound(from, capacity), call.bound(to, capacity)];
  const [partials, total] = [call.scratch.words("partials", runs), call.scratch.words("total")];
  if (runs > 1) call.dispatch(kernels.reduce.pipeline(call.device, { op }), { items, input, partials }, runs);
  const pipeline = kernels.scan.pipeline(call.device, { op, is_exclusive: isExclusive, in_place: inPlace });
  call.dispatch(pipeline, { items, input: inPlace ? items : input, partials, output, total }, runs);
  if (options.total) call.deliver(total, "total", options.total, type);
}

export function planCompact(call: Call, options: CompactOptions): void {
  const tested = call.numbers("flags", options.flags, "u32");
  const from = call.items("input", options.input, options.itemSize ?? typeOf(options.output)?.size, "itemSize", tested);
  const to = call.items("output", options.output, from.itemSize, "itemSize", tested);
  from.requireOtherBuffer(to);
  tested.requireOtherBuffer(to);
  const { capacity, items } = call.extent(options.count, from.length);
  const [input, flags, output] = [call.bound(from, capacity), call.bound(tested, capacity), call.bound(to, capacity)];
  const runs = runsOf(capacity);
  const [partials, total] = [call.scratch.words("partials", runs), call.scratch.words("total")];
  if (runs > 1) call.dispatch(kernels.count_flags.pipeline(call.device), { items, flags, partials }, runs);
  const pipeline = kernels.compact.pipeline(call.device, { item_words: from.itemSize / 4 });
  call.dispatch(pipeline, { items, flags, input, partials, output, total }, runs);
  call.deliver(total, "outputCount", options.outputCount, "u32");
}
