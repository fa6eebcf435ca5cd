// The module that `weftc --typescript` makes of layouts.hpp.
import { createBuffer, f32, mat2x3f, u32, u8, vec2f } from "weft-gpu";
import { refuses, same } from "./checks.mjs";
import * as layouts from "./dist/layouts.js";

function dispatch(t, pipeline, buffers, threads) {
  t.submit((encoder) => {
    const pass = encoder.beginComputePass();
    pipeline.dispatchThreads(pass, pipeline.bindGroup(buffers), threads);
    pass.end();
  });
}

const text = (value) => [JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}n` : part))];

export const moduleCases = {
  async "structs have the layout of C++"(t) {
    const map = { small: -300, bytes: [1, 200], packed: [7, 8, 9] };
    const turn = [[0, 1, 0], [0, 0, 1], [2, 0, 0]];
    const record = { weight: 1.5, place: [1, 2, 3], turn, serial: 2n ** 40n, maps: [map, map] };
    const own_records = createBuffer(t.device, layouts.Record, Array(100).fill(record));
    const own_settings = createBuffer(t.device, layouts.Settings, [{ weights: [0, 0, 4], step: -1, is_on: true }]);
    dispatch(t, await layouts.advance.pipelineAsync(t.device, { turns: true, unused: 0 }), { own_settings, own_records }, 100);
    const changed = { small: -200, bytes: [1, 200], packed: [6, 1, 2] };
    const wanted = { weight: 6, place: [6, 1, 2], turn, serial: 2n ** 40n - 1n, maps: [map, changed] };
    same(text(await own_records.read()), text(Array(100).fill(wanted)));
    same([layouts.threads, layouts.half, layouts.huge, layouts.Record.size], [64, 0.5, 2n ** 64n - 1n, 128]);
    same([layouts.Phase.gas, layouts.layouts_a_size, layouts.layouts_b_size], [7, -1, 2]);
    same(text(await createBuffer(t.device, mat2x3f, [Float32Array.of(1, 2, 3, 4, 5, 6)]).read()), ["[[[1,2,3],[4,5,6]]]"]);
  },

  async "a kernel takes subgroups where there are some"(t) {
    const buffers = { values: createBuffer(t.device, u32, Array(101).fill(3)), total: createBuffer(t.device, u32, 1) };
    dispatch(t, layouts.layouts_a_sum.pipeline(t.device), buffers, 101);
    same(await buffers.total.read(), [303]);
    if (t.device.features.has("subgroups")) same([layouts.layouts_b_sum.runsOn(t.device)], [true]);
    else refuses(() => layouts.layouts_b_sum.pipeline(t.device), 'needs a device with the feature "subgroups"');
  },

  async "a kernel writes a texture that a draw samples"(t) {
    const { device } = t;
    const texture = (size, format, usage) => device.createTexture({ size, format, usage });
    const stripes = texture([2, 1], "rgba8unorm", GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING).createView();
    dispatch(t, layouts.paint_stripes.pipeline(device), { stripes }, 2);

    const target = texture([1, 1], "r32float", GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC);
    const drawing = layouts.draw_tinted.pipeline(device, { targets: [{ format: target.format }] }, { gain: 10 });
    const corners = createBuffer(device, vec2f, [[-1, -1], [3, -1], [-1, 3]]);
    const groups = drawing.bindGroups({ corners, stripes, sampler: device.createSampler({ magFilter: "linear", minFilter: "linear" }) });
    const pixel = createBuffer(device, f32, 1);
    t.submit((encoder) => {
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }] });
      drawing.bind(pass, groups).draw(3);
      pass.end();
      encoder.copyTextureToBuffer({ texture: target }, { buffer: pixel.buffer }, [1, 1]);
    });
    same((await pixel.read()).map(Math.round), [5]);
    refuses(() => drawing.bindGroups({ corners, stripes, sampler: stripes }), "sampler must be a GPUSampler");
  },

  async "an assertion reaches the log"(t) {
    const [values, total, weft_log] = [[1], 1, 16].map((contents) => createBuffer(t.device, u32, contents));
    dispatch(t, layouts.function_.pipeline(t.device), { values, total, weft_log }, 1);
    const { text } = layouts.function_.shaders[0].messages[(await weft_log.read())[2] - 1];
    same([text.includes("res.values[0] == 0")], [true]);
  },

  async "JavaScript is refused what TypeScript would be"(t) {
    const pipeline = layouts.layouts_a_sum.pipeline(t.device);
    const [words, floats] = [createBuffer(t.device, u32, 4), createBuffer(t.device, f32, 4)];
    refuses(() => pipeline.bindGroup({ values: floats, total: words }), "values must be a TypedBuffer of u32");
    refuses(() => pipeline.bindGroup({ value: words, total: words }), "value is unknown");
    refuses(() => layouts.advance.pipeline(t.device, { turns: true }), "lack unused");
    refuses(() => words.write([-1]), "-1 is no value of u32");
    refuses(() => floats.write([1e60]), "is no value of f32");
    refuses(() => floats.write(1), "must be an array");
    refuses(() => layouts.mark_last.pipeline(t.device).bindGroup({ bytes: createBuffer(t.device, u8, 5) }), "padding");
    refuses(() => layouts.too_wide.pipeline(t.device), "maxComputeInvocationsPerWorkgroup is at least 1024");
    refuses(() => words.write([1, 2], 3), "do not fit");
    refuses(() => createBuffer(t.device, layouts.Settings, [{ weights: [1, 2, 3] }]), "needs the member step");
    refuses(() => dispatch(t, pipeline, { values: words, total: createBuffer(t.device, u32, 1) }, 2 ** 23), "over 65535");
  },
};
