import type { Words } from "./ranges.js";
import { type InputOf, type Type, TypedBuffer, createBuffer, u32 } from "./weft_runtime.js";

const mostUniforms = 1024;

/**
 * The primitives' own buffers. One that is replaced is left to the garbage collector, as commands that have been
 * recorded may still need it.
 */
export class Scratch {
  readonly #device: GPUDevice;
  readonly #blocks = new Map<string, GPUBuffer>();
  readonly #uniforms = new Map<string, TypedBuffer<Type>>();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Returns at least one word of the block of that name. Calls run in order on the device, so they can share it. */
  words(name: string, count = 1): Words {
    const size = 4 * Math.max(count, 1);
    let buffer = this.#blocks.get(name);
    if (!buffer || buffer.size < size) {
      // A length that creeps up then needs few new blocks.
      const grown = Math.min(Math.ceil(((buffer?.size ?? 0) * 1.5) / 16) * 16, this.#device.limits.maxBufferSize);
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.UNIFORM;
      buffer = this.#device.createBuffer({ label: `Weft's ${name}`, size: Math.max(size, grown), usage });
      this.#blocks.set(name, buffer);
    }
    return new TypedBuffer(this.#device, u32, { buffer, size });
  }

  /** Each value has a buffer that never changes. A write to a shared one would reach all the calls of a submit. */
  uniform<T extends Type>(type: T, value: InputOf<T>): TypedBuffer<T> {
    const key = type.name + JSON.stringify(value);
    if (!this.#uniforms.has(key)) {
      if (this.#uniforms.size === mostUniforms) this.#uniforms.clear();
      this.#uniforms.set(key, createBuffer(this.#device, type, [value]));
    }
    return this.#uniforms.get(key) as TypedBuffer<T>;
  }

  word(value: number): Words {
    return this.uniform(u32, value);
  }

  destroy(): void {
    for (const buffer of this.#blocks.values()) buffer.destroy();
    for (const { buffer } of this.#uniforms.values()) buffer.destroy();
    this.#blocks.clear();
    this.#uniforms.clear();
  }
}
