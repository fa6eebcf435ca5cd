// The caller's buffers, checked before anything is recorded. WebGPU's own errors come later, and name no argument.
import { type Type, TypedBuffer, u32 } from "./weft_runtime.js";

/** A buffer with the usage `STORAGE`, or a range of one that starts at a multiple of 256 bytes. */
export type Range = GPUBuffer | GPUBufferBinding;

/** The first `u32` of a buffer with the usage `STORAGE`, or the one at an `offset`, which is a multiple of 4 bytes. */
export type Word = GPUBuffer | GPUBufferBinding;

/** A number of items. One on the device is never read back, and is clamped to what the buffers hold. */
export type Count = number | Word;

export type Words = TypedBuffer<typeof u32>;

/** A sort's tiles must fit on one axis of a grid. */
export const mostItems = 2 ** 27;

/** Returns the type of a `TypedBuffer`'s elements, and nothing for any other range. */
export const typeOf = (range: Range | undefined) => (range as Partial<TypedBuffer<Type>> | undefined)?.type;

/** One argument of a call. */
export class Argument {
  readonly name: string;
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly size: number;
  /** In bytes. */
  readonly itemSize: number;
  readonly #device: GPUDevice;

  constructor(device: GPUDevice, name: string, range: Range, itemSize: number) {
    const binding: GPUBufferBinding = typeof range === "object" && "buffer" in range ? range : { buffer: range };
    if (!(binding.buffer?.usage & GPUBufferUsage.STORAGE))
      throw new TypeError(`${name} must be a GPUBuffer with the usage STORAGE, or a range { buffer, offset } of a GPUBuffer`);
    this.#device = device;
    this.name = name;
    this.buffer = binding.buffer;
    this.offset = binding.offset ?? 0;
    this.size = binding.size ?? this.buffer.size - this.offset;
    this.itemSize = itemSize;
    if (!(this.offset >= 0 && this.size >= 0 && this.offset + this.size <= this.buffer.size))
      throw new RangeError(`${name} has ${this.size} bytes from ${this.offset}, in a buffer of ${this.buffer.size}`);
    if (!(this.itemSize > 0 && this.itemSize % 4 === 0))
      throw new RangeError(`the items of ${name} have ${this.itemSize} bytes, and must be whole 32-bit words`);
  }

  get length(): number {
    return Math.floor(this.size / this.itemSize);
  }

  /** Returns its first items, or nothing for none, which WebGPU cannot bind. */
  first(items: number): Words | undefined {
    const { minStorageBufferOffsetAlignment: alignment, maxStorageBufferBindingSize: most } = this.#device.limits;
    const size = items * this.itemSize;
    if (items > this.length) throw new RangeError(`${this.name} has room for ${this.length} items, and needs ${items}`);
    if (this.offset % alignment !== 0)
      throw new RangeError(`${this.name} starts at byte ${this.offset}, which must be a multiple of ${alignment}`);
    if (size > most)
      throw new RangeError(`${this.name} has ${size} bytes, and the device's maxStorageBufferBindingSize is ${most}`);
    return items === 0 ? undefined : new TypedBuffer(this.#device, u32, { buffer: this.buffer, offset: this.offset, size });
  }

  /** Returns a binding that ends with its first words. It starts as far before them as WebGPU needs. */
  upTo(words: number): Words {
    if (this.offset % 4 !== 0 || this.size < 4 * words)
      throw new RangeError(`${this.name} needs ${4 * words} bytes, at an offset that is a multiple of 4`);
    const offset = this.offset - (this.offset % this.#device.limits.minStorageBufferOffsetAlignment);
    return new TypedBuffer(this.#device, u32, { buffer: this.buffer, offset, size: this.offset - offset + 4 * words });
  }

  /** WebGPU lets no dispatch read one part of a buffer and write another. */
  requireOtherBuffer(other: Argument): void {
    if (this.buffer === other.buffer) throw new TypeError(`${this.name} and ${other.name} must be in different buffers`);
  }

  requireApart(other: Argument, items: number): void {
    const isBefore = (a: Argument, b: Argument) => a.offset + items * a.itemSize <= b.offset;
    if (this.buffer === other.buffer && !isBefore(this, other) && !isBefore(other, this))
      throw new RangeError(`${this.name} and ${other.name} overlap`);
  }
}

export function requireWhole(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${name} is ${value}, and must be a whole number from ${least} to ${most}`);
}

export function choose<T>(name: string, given: string | undefined, choices: Record<string, T>): T {
  if (given !== undefined && Object.hasOwn(choices, given)) return choices[given] as T;
  throw new TypeError(`${name} is ${given}, and must be one of ${Object.keys(choices).join(", ")}`);
}
