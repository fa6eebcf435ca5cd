// What the cases share. They run in a browser too, so they use nothing of Node's.

export function same(found, wanted, what = "") {
  const at = Array.from(wanted).findIndex((value, i) => !Object.is(found[i], value));
  if (at >= 0 || found.length !== wanted.length)
    throw new Error(`${what}: item ${at} of ${found.length} is ${found[at]}, and not ${wanted[at]} of ${wanted.length}`);
}

export function refuses(call, words) {
  try {
    call();
  } catch (error) {
    if (error.message.includes(words)) return;
    throw error;
  }
  throw new Error(`no error has said "${words}"`);
}

export function randomWords(length, seed = length) {
  let state = Math.imul(seed + 1, 2654435761);
  return Uint32Array.from({ length }, () => {
    state ^= state << 13;
    state ^= state >>> 17;
    return (state ^= state << 5);
  });
}

/** Buffers have only the usages that a page would need, and no padding. */
export class Bench {
  constructor(device) {
    this.device = device;
  }

  upload(array, usage = 0) {
    usage |= GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    const buffer = this.device.createBuffer({ size: array.byteLength, usage, mappedAtCreation: true });
    new array.constructor(buffer.getMappedRange()).set(array);
    buffer.unmap();
    return buffer;
  }

  submit(record) {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  async read(buffer, Array = Uint32Array) {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const staging = this.device.createBuffer({ size: buffer.size, usage });
    this.submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size));
    await staging.mapAsync(GPUMapMode.READ);
    const array = new Array(staging.getMappedRange().slice(0));
    staging.destroy();
    return array;
  }
}
