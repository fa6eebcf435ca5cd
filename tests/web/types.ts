// This only has to compile. Each line after a mark must be a type error.
import { Primitives, createBuffer, f32, u32 } from "weft-gpu";
import { Map, Record, Settings, advance, layouts_a_sum, paint_stripes } from "./layouts.js";

export function check(device: GPUDevice, pass: GPUComputePassEncoder, raw: GPUBuffer): void {
  const own_settings = createBuffer(device, Settings, [{ weights: [1, 2, 3], step: 1, is_on: true }]);
  const own_records = createBuffer(device, Record, 10);
  const pipeline = advance.pipeline(device, { turns: true, unused: 0 });
  const group = pipeline.bindGroup({ own_settings, own_records });
  pipeline.dispatchThreads(pass, group, [10, 1]);
  const sum = layouts_a_sum.pipeline(device);
  const words = createBuffer(device, u32, new Uint32Array(4));
  sum.bindGroup({ values: words, total: words });

  // @ts-expect-error
  pipeline.bindGroup({ own_settings });
  // @ts-expect-error
  pipeline.bindGroup({ own_settings, own_records, more: words });
  // @ts-expect-error
  pipeline.bindGroup({ own_settings: own_records, own_records });
  // @ts-expect-error
  pipeline.bindGroup({ own_settings, own_records: raw });
  // @ts-expect-error
  sum.bindGroup({ values: createBuffer(device, f32, 4), total: words });
  // @ts-expect-error
  sum.dispatchThreads(pass, group, 1);
  // @ts-expect-error
  advance.pipeline(device);
  // @ts-expect-error
  advance.pipeline(device, { turns: 1, unused: 0 });
  // @ts-expect-error
  own_settings.write([{ weights: 1, step: 1, is_on: true }]);
  // @ts-expect-error
  createBuffer(device, Map, [{ small: 1, bytes: [1, 2], packd: [1, 2, 3] }]);
  // @ts-expect-error
  paint_stripes.pipeline(device).bindGroup({ stripes: device.createSampler() });
  // @ts-expect-error
  new Primitives(device).sort(pass, { keys: raw, type: "float" });
}
