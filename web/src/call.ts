import { copy_word } from "./kernels.js";
import { Argument, type Count, type Range, type Word, type Words, mostItems, requireWhole, typeOf } from "./ranges.js";
import type { Scratch } from "./scratch.js";
import type { Resources, Pipeline, Types } from "./weft_runtime.js";

/** With a command encoder, a call makes a compute pass of its own. In yours, it replaces the pipeline and group 0. */
export type Encoder = GPUCommandEncoder | GPUComputePassEncoder;

/** The dispatches of one call of a primitive. Nothing reaches the encoder until all its arguments have been checked. */
export class Call {
  readonly device: GPUDevice;
  readonly scratch: Scratch;
  readonly #dispatches: ((pass: GPUComputePassEncoder) => void)[] = [];

  constructor(device: GPUDevice, scratch: Scratch) {
    this.device = device;
    this.scratch = scratch;
  }

  /** A `TypedBuffer` must hold the type that the call needs. */
  numbers(name: string, range: Range, type: string): Argument {
    const own = typeOf(range)?.name ?? type;
    if (own !== type) throw new TypeError(`${name} holds ${own}, and must hold ${type}`);
    return new Argument(this.device, name, range, 4);
  }

  /**
   * Takes an array whose items only move. With no `size` and no type, they are words, unless the array has twice as many
   * of those as `beside` has items.
   */
  items(name: string, range: Range, size: number | undefined, sizeName: string, beside: Argument): Argument {
    const own = typeOf(range)?.size;
    if (own !== undefined && size !== undefined && own !== size)
      throw new TypeError(`the items of ${name} have ${own} bytes, and must have ${size}`);
    const items = new Argument(this.device, name, range, size ?? own ?? 4);
    if ((size ?? own) === undefined && beside.length > 0 && items.length >= 2 * beside.length)
      throw new TypeError(`${name} is much longer than ${beside.name}, so its items may be too: give ${sizeName}`);
    return items;
  }

  /** Returns the most items that there can be, and a uniform with their number. `length` is what the input holds. */
  extent(count: Count | undefined, length: number, most = mostItems): { capacity: number; items: Words } {
    const capacity = requireWhole("the number of items", typeof count === "number" ? count : length, 0, most);
    if (count === undefined || typeof count === "number") return { capacity, items: this.scratch.word(capacity) };
    const items = this.scratch.words("count");
    this.#copyWord(this.numbers("count", count, "u32").upTo(1), items, capacity);
    return { capacity, items };
  }

  bound(argument: Argument, capacity: number): Words {
    return argument.first(capacity) ?? this.scratch.words(`empty ${argument.name}`);
  }

  dispatch<Bindings extends Types>(pipeline: Pipeline<Bindings>, buffers: Resources<Bindings>, groups: number): void {
    const group = pipeline.bindGroup(buffers);
    this.#dispatches.push((pass) => pipeline.dispatchGroups(pass, group, groups));
  }

  /** A result goes through a word of Weft's own, so the caller's may be anywhere, even in one of the inputs. */
  deliver(result: Words, name: string, to: Word, type: string): void {
    this.#copyWord(result, this.numbers(name, to, type).upTo(1), 2 ** 32 - 1);
  }

  record(encoder: Encoder, label: string): void {
    const pass = "beginComputePass" in encoder ? encoder.beginComputePass({ label }) : encoder;
    for (const dispatch of this.#dispatches) dispatch(pass);
    if (pass !== encoder) pass.end();
  }

  #copyWord(input: Words, output: Words, most: number): void {
    this.dispatch(copy_word.pipeline(this.device), { most: this.scratch.word(most), input, output }, 1);
  }
}
