import { createBuffer, f32, u32 } from "weft-gpu";
import { randomWords, refuses, same } from "./checks.mjs";

// The lengths go up and down, and lie on both sides of each tile's size.
const lengths = (t) => [2304, 2560, 1, 0, 3583, 3585, 4096, 4097, 5632, 5633, 2, 23_001, ...t.longLengths];

function scanned(values, combine, identity, isExclusive) {
  let total = identity;
  const results = values.map((value) => {
    const before = total;
    total = combine(total, value);
    return isExclusive ? before : total;
  });
  return { results, total };
}

const add = (a, b) => (a + b) >>> 0;
const indices = (length) => Uint32Array.from({ length }, (_, i) => i);
const stableOrder = (keys, rank = (key) => key) => indices(keys.length).sort((a, b) => rank(keys[a]) - rank(keys[b]) || a - b);

export const primitiveCases = {
  async "scans and totals, of many lengths in one submit"(t) {
    const runs = lengths(t).map((length) => {
      const values = randomWords(length);
      return { values, input: t.upload(values), output: t.upload(new Uint32Array(length)), totals: t.upload(randomWords(3)) };
    });
    t.submit((encoder) => {
      for (const { input, output, totals } of runs) {
        t.primitives.reduce(encoder, { input, type: "u32", total: totals });
        t.primitives.inclusiveScan(encoder, { input, output, type: "u32", total: { buffer: totals, offset: 4 } });
        t.primitives.exclusiveScan(encoder, { input, type: "u32", total: { buffer: totals, offset: 8 } });
      }
    });
    for (const { values, input, output, totals } of runs) {
      const { results, total } = scanned(values, add, 0, false);
      same(await t.read(output), results, "inclusive");
      same(await t.read(input), scanned(values, add, 0, true).results, "exclusive");
      same(await t.read(totals), [total, total, total], "totals");
    }
  },

  async "other operators and types"(t) {
    const words = randomWords(9001);
    const kinds = [
      ["i32", "min", Int32Array.from(words), Math.min, 2 ** 31 - 1],
      ["f32", "max", Float32Array.from(words, (word) => -1 - word), Math.max, -Infinity],
      ["f32", "sum", Float32Array.from(words, (word) => (word % 64) / 4), (a, b) => a + b, 0],
    ];
    for (const [type, op, values, combine, identity] of kinds) {
      const [input, total] = [t.upload(values), t.upload(new Uint32Array(1))];
      t.submit((encoder) => t.primitives.exclusiveScan(encoder, { input, type, op, total }));
      const wanted = scanned(values, combine, identity, true);
      same(await t.read(input, values.constructor), wanted.results, op);
      same(await t.read(total, values.constructor), [wanted.total], op);
      t.submit((encoder) => t.primitives.reduce(encoder, { input, type, op, total, count: 0 }));
      same(await t.read(total, values.constructor), [identity], "no items");
    }
  },

  async "compaction keeps the order, and leaves the rest"(t) {
    for (const length of lengths(t)) {
      const [items, marks] = [randomWords(3 * length), randomWords(length).map((word) => (word % 3) * 7)];
      const [output, outputCount] = [t.upload(new Uint32Array(3 * length)), t.upload(randomWords(1))];
      const [input, flags] = [t.upload(items), t.upload(marks)];
      t.submit((encoder) => t.primitives.compact(encoder, { input, flags, output, outputCount, itemSize: 12 }));
      const kept = items.filter((_, i) => marks[Math.floor(i / 3)]);
      const wanted = new Uint32Array(3 * length);
      wanted.set(kept);
      same(await t.read(output), wanted, `${length} items`);
      same(await t.read(outputCount), [kept.length / 3]);
    }
  },

  async "pairs sort stably, of many lengths in one submit"(t) {
    const runs = lengths(t).map((length) => {
      const given = randomWords(length).map((word) => word & 0x83018107);
      return { given, keys: t.upload(given), values: t.upload(indices(length)) };
    });
    t.submit((encoder) => runs.forEach(({ keys, values }) => t.primitives.sort(encoder, { keys, values, type: "u32" })));
    for (const { given, keys, values } of runs) {
      same(await t.read(values), stableOrder(given), "values");
      same(await t.read(keys), given.slice().sort(), "keys");
    }
  },

  async "floats sort with NaNs last, and zeros as they were"(t) {
    const keys = t.upload(Float32Array.of(1, NaN, -2, 0, -0, 0, Infinity, -1));
    t.submit((encoder) => t.primitives.sort(encoder, { keys, type: "f32", descending: true }));
    same(await t.read(keys, Float32Array), [Infinity, 1, 0, -0, 0, -1, -2, NaN]);
  },

  async "a range of bits decides, and keys and values may share a buffer"(t) {
    const length = 8000;
    const given = randomWords(2 * length);
    const buffer = t.upload(given);
    const [keys, values] = [{ buffer, size: 4 * length }, { buffer, offset: 4 * length }];
    t.submit((encoder) => t.primitives.sort(encoder, { keys, values, type: "u32", beginBit: 3, endBit: 22 }));
    const order = Array.from(stableOrder(given.subarray(0, length), (key) => (key >>> 3) % 2 ** 19));
    same(await t.read(buffer), [...order.map((i) => given[i]), ...order.map((i) => given[length + i])]);
  },

  async "counts on the device are clamped, and what lies past them stays"(t) {
    const capacity = 12_000;
    const given = randomWords(capacity);
    for (const wanted of [0, 3, 7200, 2 ** 32 - 1]) {
      const used = Math.min(wanted, capacity);
      const words = new Uint32Array(100).fill(wanted, 77, 78);
      const count = { buffer: t.upload(words), offset: 4 * 77 };
      const [keys, values, input] = [t.upload(given), t.upload(indices(capacity)), t.upload(given)];
      const output = t.upload(new Uint32Array(3 * capacity));
      t.submit((encoder) => {
        const pass = encoder.beginComputePass();
        t.primitives.sort(pass, { keys, values, type: "u32", count });
        t.primitives.exclusiveScan(pass, { input, type: "u32", count });
        const [flags, items] = [t.upload(given.map((word) => word % 2)), t.upload(randomWords(3 * capacity))];
        t.primitives.compact(pass, { input: items, itemSize: 12, flags, output, count, outputCount: count });
        pass.end();
      });
      const [head, tail] = [given.subarray(0, used), given.subarray(used)];
      same(await t.read(keys), [...head.slice().sort(), ...tail], "keys");
      same(await t.read(values), [...stableOrder(head), ...indices(capacity).subarray(used)], "values");
      same(await t.read(input), [...scanned(head, add, 0, true).results, ...tail], "scan");
      same(await t.read(count.buffer), words.fill(head.filter((word) => word % 2).length, 77, 78), "count");
    }
  },

  async "dispatch arguments never pass WebGPU's limit"(t) {
    for (const [wanted, capacity, groups] of [[0, 100, [0, 1]], [65, 100, [2, 1]], [999, 100, [2, 1]], [2 ** 32 - 1, 2 ** 23, [43691, 3]]]) {
      const buffer = t.upload(Uint32Array.of(wanted, 9, 9, 9, 9));
      const options = { count: buffer, capacity, threadsPerGroup: 64, output: { buffer, offset: 4 }, inRows: capacity > 100 };
      t.submit((encoder) => t.primitives.dispatchArguments(encoder, options));
      same(await t.read(buffer), [wanted, ...groups, 1, 9]);
    }
  },

  async "a bad call throws, and records nothing"(t) {
    const given = randomWords(128);
    const [keys, short] = [t.upload(given), t.upload(randomWords(4))];
    const floats = createBuffer(t.device, f32, 4);
    const count = createBuffer(t.device, u32, 3);
    t.submit((encoder) => {
      const sort = (options) => () => t.primitives.sort(encoder, { keys, type: "u32", ...options });
      refuses(sort({ values: short }), "sort: values has room for 4 items, and needs 128");
      refuses(sort({ count: 129 }), "keys has room for 128");
      refuses(sort({ count: 1.5 }), "must be a whole number");
      refuses(sort({ values: keys }), "overlap");
      refuses(sort({ keys: { buffer: keys, offset: 4 } }), "must be a multiple of 256");
      refuses(sort({ keys: floats }), "keys holds f32, and must hold u32");
      refuses(sort({ count: floats }), "count holds f32");
      refuses(sort({ keys: short, values: keys }), "give valueSize");
      refuses(sort({ type: undefined }), "type is undefined");
      refuses(sort({ reverse: true }), "there is no option reverse");
      refuses(() => t.primitives.reduce(encoder, { input: floats, total: count }), "total holds u32, and must hold f32");
      refuses(sort({ keys: given }), "must be a GPUBuffer");
      refuses(sort({ type: "float" }), "one of u32, i32, f32");
      refuses(sort({ endBit: 33 }), "endBit is 33");
      const halves = { input: { buffer: keys, size: 256 }, output: { buffer: keys, offset: 256 }, type: "u32" };
      refuses(() => t.primitives.inclusiveScan(encoder, halves), "must be in different buffers");
      const total = { buffer: short, offset: 2 };
      refuses(() => t.primitives.inclusiveScan(encoder, { input: keys, type: "u32", total }), "a multiple of 4");
      const many = { count, capacity: 65536, threadsPerGroup: 1, output: count };
      refuses(() => t.primitives.dispatchArguments(encoder, many), "without inRows");
    });
    same(await t.read(keys), given);
  },
};
