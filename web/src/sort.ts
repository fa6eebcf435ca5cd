// The passes of the radix sort, each of which counts its tiles' digits, scans the counts and scatters the tiles.
import type { Call } from "./call.js";
import * as kernels from "./kernels.js";
import { type Count, type Range, choose, requireWhole, typeOf } from "./ranges.js";
import type { NumberType } from "./scans.js";

export interface SortOptions {
  keys: Range;
  /** A `TypedBuffer` needs none. Among floats, -0 equals +0, and NaNs come last in either direction. */
  type?: NumberType;
  /** Each goes where its key does. */
  values?: Range;
  /** In bytes. By default it is that of a `TypedBuffer`'s elements, and else 4. */
  valueSize?: number;
  descending?: boolean;
  /** Only the bits from `beginBit` up to `endBit` decide. Each eight of them take a pass. */
  beginBit?: number;
  endBit?: number;
  /** By default it is all that `keys` holds. */
  count?: Count;
}

const keyKinds = { u32: kernels.unsigned_keys, i32: kernels.signed_keys, f32: kernels.floating_keys };
const digits = 2 ** kernels.sort_digit_bits;

const smallTiles = {
  items: kernels.small_sort_tile_items,
  count: kernels.count_small_tiles,
  scatter: kernels.scatter_small_tiles,
};
const largeTiles = {
  items: kernels.large_sort_tile_items,
  count: kernels.count_large_tiles,
  scatter: kernels.scatter_large_tiles,
};

/** A workgroup counts a batch of tiles, as long as that leaves enough workgroups to fill a large GPU. */
function tilesInABatch(tiles: number): number {
  return Math.min(2 ** Math.floor(Math.log2(Math.max(tiles / 350, 1))), 16);
}

export function planSort(call: Call, options: SortOptions): void {
  const { device, scratch } = call;
  const type = options.type ?? typeOf(options.keys)?.name;
  const kind = choose("type", type, keyKinds);
  const keys = call.numbers("keys", options.keys, String(type));
  const values = options.values && call.items("values", options.values, options.valueSize, "valueSize", keys);
  const endBit = requireWhole("endBit", options.endBit ?? 32, 0, 32);
  const beginBit = requireWhole("beginBit", options.beginBit ?? 0, 0, endBit);
  const order = { pass_kind: kind, pass_descending: options.descending ?? false };
  const { capacity, items } = call.extent(options.count, keys.length);
  values?.requireApart(keys, capacity);
  const valueWords = values ? values.itemSize / 4 : 0;
  const own = { keys: call.bound(keys, capacity), values: values ? call.bound(values, capacity) : scratch.words("none") };
  if (capacity < 2) return;

  const shape = largeTiles.scatter.runsOn(device) ? largeTiles : smallTiles;
  const tiles = Math.ceil(capacity / shape.items);
  // A count on the device may turn out small, and then batches would leave most of the GPU idle.
  const batchTiles = typeof options.count === "object" ? 1 : tilesInABatch(tiles);
  const batches = Math.ceil(tiles / batchTiles);
  const table = scratch.words("digit table", digits * (batches + 1 + (batchTiles > 1 ? tiles : 0)));
  const count = shape.count.pipeline(device, order);
  const scan = kernels.scan_digits.pipeline(device);
  const scatter = shape.scatter.pipeline(device, { ...order, value_words: valueWords });

  let from = own;
  let to = { keys: scratch.words("keys", capacity), values: scratch.words("values", capacity * valueWords) };
  for (let shift = beginBit; shift < endBit; shift += kernels.sort_digit_bits, [from, to] = [to, from]) {
    const mask = Math.min(digits, 2 ** (endBit - shift)) - 1;
    const pass = {
      pass_digit: scratch.uniform(kernels.DigitParams, { shift, mask, last_bucket: 0 }),
      pass_items: items,
      pass_batch_tiles: scratch.word(batchTiles),
      pass_keys: from.keys,
      table,
    };
    call.dispatch(count, pass, batches);
    call.dispatch(scan, { items, batch_items: scratch.word(shape.items * batchTiles), table }, digits);
    call.dispatch(scatter, { ...pass, values: from.values, keys_out: to.keys, values_out: to.values }, tiles);
  }
  if (from === own) return;
  for (const [part, words] of [["keys", 1], ["values", valueWords]] as const) {
    const buffers = { items, item_words: scratch.word(words), input: from[part], output: own[part] };
    if (words > 0) call.dispatch(kernels.copy_items.pipeline(device), buffers, tiles);
  }
}
