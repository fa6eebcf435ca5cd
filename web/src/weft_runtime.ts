// Typed buffers and kernels over WebGPU, for the modules that `weftc --typescript` writes. It is part of Weft, under
// the MIT licence, and weftc puts a copy beside each module.
/// <reference types="@webgpu/types" preserve="true" />

/** A C++ type: its size in bytes, and how to read and write one at an offset. `Input` is all that a write takes. */
export interface Type<Name extends string = string, Value = unknown, Input = Value> {
  readonly name: Name;
  readonly size: number;
  read(view: DataView, offset: number): Value;
  /** Throws if the value does not fit the type. */
  write(view: DataView, offset: number, value: Input): void;
}

export type ValueOf<T extends Type> = ReturnType<T["read"]>;
export type InputOf<T extends Type> = Parameters<T["write"]>[2];

function refuseValue(value: unknown, name: string): never {
  const shown = ArrayBuffer.isView(value) || Array.isArray(value) ? `[${value}]` : String(value);
  throw new TypeError(`${shown} is no value of ${name}`);
}

/** `method` is the ending of a `DataView`'s getter and setter. */
function scalar<Name extends string, Value>(name: Name, method: string, size: number, fits: (value: Value) => boolean) {
  const accessor = (key: string): ((offset: number, ...rest: (Value | boolean)[]) => Value) =>
    Reflect.get(DataView.prototype, key) ??
    (() => {
      throw new TypeError(`values of ${name} need a JavaScript engine that has DataView.${key}`);
    });
  const [get, set] = [accessor(`get${method}`), accessor(`set${method}`)];
  const type: Type<Name, Value> = {
    name,
    size,
    read: (view, offset) => get.call(view, offset, true),
    write: (view, offset, value) => void set.call(view, offset, fits(value) ? value : refuseValue(value, name), true),
  };
  return type;
}

const isFloatBelow = (end: number) => (value: number) =>
  typeof value === "number" && !(Number.isFinite(value) && Math.abs(value) >= end);
const isBelow = (end: number) => (value: number) => Number.isInteger(value) && value >= 0 && value < end;
const isWithin = (end: number) => (value: number) => Number.isInteger(value) && value >= -end && value < end;

export const u8 = scalar("u8", "Uint8", 1, isBelow(2 ** 8));
export const i8 = scalar("i8", "Int8", 1, isWithin(2 ** 7));
export const u16 = scalar("u16", "Uint16", 2, isBelow(2 ** 16));
export const i16 = scalar("i16", "Int16", 2, isWithin(2 ** 15));
export const u32 = scalar("u32", "Uint32", 4, isBelow(2 ** 32));
export const i32 = scalar("i32", "Int32", 4, isWithin(2 ** 31));
export const u64 = scalar("u64", "BigUint64", 8, (value: bigint) => BigInt.asUintN(64, value) === value);
export const i64 = scalar("i64", "BigInt64", 8, (value: bigint) => BigInt.asIntN(64, value) === value);
export const f16 = scalar("f16", "Float16", 2, isFloatBelow(65520));
export const f32 = scalar("f32", "Float32", 4, isFloatBelow(2 ** 128 - 2 ** 103));
export const f64 = scalar("f64", "Float64", 8, isFloatBelow(Infinity));

function flag<Name extends string>(name: Name, bits: Type<string, number>): Type<Name, boolean> {
  return {
    name,
    size: bits.size,
    read: (view, offset) => bits.read(view, offset) !== 0,
    write: (view, offset, value) =>
      bits.write(view, offset, typeof value === "boolean" ? Number(value) : refuseValue(value, name)),
  };
}

export const bool = flag("bool", u8);
export const bool32 = flag("bool32", u32);

export type Items<T, Count extends number> = Count extends 2
  ? [T, T]
  : Count extends 3
    ? [T, T, T]
    : Count extends 4
      ? [T, T, T, T]
      : T[];

/** A vector or an array. */
export function sequence<Name extends string, Item extends Type, Count extends number>(
  name: Name,
  item: Item,
  count: Count,
  size: number,
): Type<Name, Items<ValueOf<Item>, Count>, ArrayLike<InputOf<Item>>> {
  return {
    name,
    size,
    read: (view, offset) => Array.from({ length: count }, (_, i) => item.read(view, offset + i * item.size)) as never,
    write(view, offset, value) {
      if (value?.length !== count) refuseValue(value, name);
      for (let i = 0; i < count; ++i) item.write(view, offset + i * item.size, value[i]);
    },
  };
}

export function array<Item extends Type, Count extends number>(item: Item, count: Count) {
  const name = `array<${item.name}, ${count}>` as `array<${Item["name"]}, ${Count}>`;
  return sequence(name, item, count, count * item.size);
}

/** It reads as its columns. A write also takes all its numbers in one array, a column after another. */
function matrix<Columns extends number, Rows extends number>(columns: Columns, rows: Rows) {
  const column = sequence(`vec${rows}f`, f32, rows, rows === 2 ? 8 : 16);
  const nested = sequence(`mat${columns}x${rows}f` as const, column, columns, columns * column.size);
  const write = (view: DataView, offset: number, value: ArrayLike<ArrayLike<number>> | ArrayLike<number>): void => {
    if (value?.length !== columns * rows) return nested.write(view, offset, value as ArrayLike<ArrayLike<number>>);
    for (let i = 0; i < value.length; ++i)
      f32.write(view, offset + Math.floor(i / rows) * column.size + 4 * (i % rows), value[i] as number);
  };
  return { ...nested, write };
}

export const vec2f = sequence("vec2f", f32, 2, 8);
export const vec3f = sequence("vec3f", f32, 3, 16);
export const vec4f = sequence("vec4f", f32, 4, 16);
export const packed_vec3f = sequence("packed_vec3f", f32, 3, 12);
export const vec2i = sequence("vec2i", i32, 2, 8);
export const vec3i = sequence("vec3i", i32, 3, 16);
export const vec4i = sequence("vec4i", i32, 4, 16);
export const vec2u = sequence("vec2u", u32, 2, 8);
export const vec3u = sequence("vec3u", u32, 3, 16);
export const vec4u = sequence("vec4u", u32, 4, 16);
export const vec2h = sequence("vec2h", f16, 2, 4);
export const vec3h = sequence("vec3h", f16, 3, 8);
export const vec4h = sequence("vec4h", f16, 4, 8);
export const mat2x2f = matrix(2, 2);
export const mat2x3f = matrix(2, 3);
export const mat2x4f = matrix(2, 4);
export const mat3x2f = matrix(3, 2);
export const mat3x3f = matrix(3, 3);
export const mat3x4f = matrix(3, 4);
export const mat4x2f = matrix(4, 2);
export const mat4x3f = matrix(4, 3);
export const mat4x4f = matrix(4, 4);

export type Fields = Record<string, { readonly offset: number; readonly type: Type }>;

export interface Struct<Name extends string, F extends Fields>
  extends Type<Name, { [Key in keyof F]: ValueOf<F[Key]["type"]> }, { [Key in keyof F]: InputOf<F[Key]["type"]> }> {
  readonly fields: F;
}

export function struct<Name extends string, F extends Fields>(name: Name, size: number, fields: F): Struct<Name, F> {
  const members = Object.entries(fields);
  return {
    name,
    size,
    fields,
    read: (view, start) =>
      Object.fromEntries(members.map(([key, { offset, type }]) => [key, type.read(view, start + offset)])) as never,
    write(view, start, value) {
      for (const [key, { offset, type }] of members) {
        if (value?.[key] === undefined) throw new TypeError(`a value of ${name} needs the member ${key}`);
        type.write(view, start + offset, value[key]);
      }
    },
  };
}

const roundUp = (size: number, step: number) => Math.ceil(size / step) * step;

function requireArray(values: ArrayLike<unknown>, type: Type): void {
  if (values?.length === undefined) throw new TypeError(`the values must be an array of ${type.name}, even if only one`);
}

function requireUsage(buffer: GPUBuffer, usage: "COPY_SRC" | "COPY_DST" | "INDIRECT", what: string): void {
  if (!(buffer.usage & GPUBufferUsage[usage])) throw new TypeError(`${what} needs a buffer with the usage ${usage}`);
}

/** Elements of one type in a `GPUBuffer`. It is a `GPUBufferBinding`, so WebGPU's own calls take it too. */
export class TypedBuffer<T extends Type> implements GPUBufferBinding {
  readonly device: GPUDevice;
  readonly type: T;
  readonly buffer: GPUBuffer;
  readonly offset: number;
  /** In bytes, and rounded up to whole words. */
  readonly size: number;
  readonly length: number;

  /** Takes your own buffer, or a range of one. */
  constructor(device: GPUDevice, type: T, range: GPUBuffer | GPUBufferBinding) {
    const { buffer, offset = 0, size = buffer.size - offset } = "buffer" in range ? range : { buffer: range };
    this.device = device;
    this.type = type;
    this.buffer = buffer;
    this.offset = offset;
    this.length = size / type.size;
    this.size = roundUp(size, 4);
    if (offset < 0 || size <= 0 || offset + this.size > buffer.size)
      throw new RangeError(`a buffer of ${buffer.size} bytes has no range of ${size} from ${offset}`);
    if (!Number.isInteger(this.length))
      throw new RangeError(`${size} bytes are no whole number of ${type.name}, each of which takes ${type.size}`);
  }

  /**
   * Queues a write of the elements from `first` on. It takes effect before all commands that are submitted later, even
   * those that were recorded earlier.
   */
  write(values: ArrayLike<InputOf<T>>, first = 0): void {
    requireArray(values, this.type);
    requireUsage(this.buffer, "COPY_DST", "a write");
    const [start, end] = [first * this.type.size, (first + values.length) * this.type.size];
    const isToTheEnd = first + values.length === this.length;
    if (!isBelow(this.length - values.length + 1)(first))
      throw new RangeError(`${values.length} elements from ${first} do not fit in a buffer of ${this.length}`);
    if (start % 4 !== 0 || (end % 4 !== 0 && !isToTheEnd)) throw new RangeError("WebGPU writes only whole 32-bit words");
    const view = new DataView(new ArrayBuffer(roundUp(end - start, 4)));
    for (let i = 0; i < values.length; ++i) this.type.write(view, i * this.type.size, values[i]);
    this.device.queue.writeBuffer(this.buffer, this.offset + start, view.buffer);
  }

  /** Gives the elements, once the commands that have been submitted so far have run. */
  async read(): Promise<ValueOf<T>[]> {
    requireUsage(this.buffer, "COPY_SRC", "a read");
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const staging = this.device.createBuffer({ size: this.size, usage });
    try {
      const encoder = this.device.createCommandEncoder();
      encoder.copyBufferToBuffer(this.buffer, this.offset, staging, 0, this.size);
      this.device.queue.submit([encoder.finish()]);
      await staging.mapAsync(GPUMapMode.READ);
      const view = new DataView(staging.getMappedRange());
      return Array.from({ length: this.length }, (_, i) => this.type.read(view, i * this.type.size) as ValueOf<T>);
    } finally {
      staging.destroy();
    }
  }
}

/**
 * Makes a buffer of these values, or of so many zeros. It can be storage or a uniform, and can be read and written.
 * `usage` adds to that, as with `GPUBufferUsage.VERTEX`.
 */
export function createBuffer<T extends Type>(
  device: GPUDevice,
  type: T,
  contents: number | ArrayLike<InputOf<T>>,
  usage: GPUBufferUsageFlags = 0,
): TypedBuffer<T> {
  if (typeof contents !== "number") requireArray(contents, type);
  const length = typeof contents === "number" ? contents : contents.length;
  const most = Math.floor(device.limits.maxBufferSize / type.size);
  if (!isBelow(most)(length - 1)) throw new RangeError(`a buffer has 1 to ${most} of ${type.name}, and not ${length}`);
  usage |= GPUBufferUsage.STORAGE | GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  // WGSL may pad a uniform to 16 bytes.
  const buffer = device.createBuffer({ label: type.name, size: roundUp(length * type.size, 16), usage });
  const made = new TypedBuffer(device, type, { buffer, size: length * type.size });
  if (typeof contents !== "number") made.write(contents);
  return made;
}

/** A kernel's WGSL for the devices that have its `features`. */
export interface Shader {
  readonly code: string;
  readonly entryPoint: string;
  readonly features: readonly string[];
  /** The sizes of subgroup at which it is sound, if that is not all. */
  readonly subgroupSizes?: readonly number[];
  readonly workgroupMemoryBytes: number;
  /** The bindings that it uses. They are in group 0, or in group 1 for a fragment shader. */
  readonly slots: readonly (Omit<GPUBindGroupLayoutEntry, "visibility"> & { name: string; isArray?: boolean })[];
  /** For each constant that it uses, the name of its `override`. */
  readonly overrides: Readonly<Record<string, string>>;
  /** What the records in its log stand for. */
  readonly messages?: readonly { kind: string; text: string; values: readonly unknown[] }[];
}

/** Returns what the device lacks for a shader, or nothing. */
function lackOf(device: GPUDevice, shader: Shader, [x, y, z]: readonly [number, number, number]): string | undefined {
  const feature = shader.features.find((each) => !device.features.has(each));
  if (feature) return `a device with the feature "${feature}"`;
  // Outside a browser there is no navigator to ask.
  const language = globalThis.navigator?.gpu?.wgslLanguageFeatures;
  if (shader.code.includes("@builtin(subgroup_id)") && language?.has("subgroup_id") === false)
    return 'a browser whose WGSL has "subgroup_id"';
  const { subgroupMinSize = 4, subgroupMaxSize = 128 } = device.adapterInfo ?? {};
  for (let size = subgroupMinSize; shader.subgroupSizes && size <= subgroupMaxSize; size *= 2)
    if (!shader.subgroupSizes.includes(size)) return `subgroups of ${shader.subgroupSizes.join(" or ")} lanes`;
  const buffers = shader.slots.filter(({ buffer }) => buffer);
  const uniforms = buffers.filter(({ buffer }) => buffer?.type === "uniform").length;
  const needs = [
    ["maxComputeWorkgroupStorageSize", shader.workgroupMemoryBytes],
    ["maxComputeInvocationsPerWorkgroup", x * y * z],
    ["maxComputeWorkgroupSizeX", x],
    ["maxComputeWorkgroupSizeY", y],
    ["maxComputeWorkgroupSizeZ", z],
    ["maxUniformBuffersPerShaderStage", uniforms],
    ["maxStorageBuffersPerShaderStage", buffers.length - uniforms],
  ] as const;
  const unmet = needs.find(([limit, least]) => device.limits[limit] < least);
  return unmet && `a device whose ${unmet[0]} is at least ${unmet[1]}`;
}

/** These stand for the bindings that take WebGPU's own objects. */
export const textureView = { name: "GPUTextureView" } as const;
export const sampler = { name: "GPUSampler" } as const;

export type Types = Record<string, Type>;
export type Layout = Record<string, Type | typeof textureView | typeof sampler>;
type Resource<Binding> = Binding extends Type ? TypedBuffer<Binding> : Binding extends typeof sampler ? GPUSampler : GPUTextureView;
export type Resources<Bindings extends Layout> = { [Key in keyof Bindings]: Resource<Bindings[Key]> };
export type Values<Constants extends Types> = { [Key in keyof Constants]: InputOf<Constants[Key]> };
type GivenValues<Constants extends Types> = keyof Constants extends never ? [] : [constants: Values<Constants>];

export interface KernelDefinition<Bindings extends Layout, Constants extends Types> {
  readonly name: string;
  readonly workgroupSize: readonly [number, number, number];
  /** The type of each binding's elements. */
  readonly bindings: Bindings;
  readonly constants: Constants;
  /** The first that suits a device is used. */
  readonly shaders: readonly Shader[];
}

/** What a kernel has on one device. */
interface Loaded<Bindings extends Layout> {
  readonly device: GPUDevice;
  readonly shader: Shader;
  readonly module: GPUShaderModule;
  readonly layout: GPUBindGroupLayout;
  readonly pipelines: Map<string, Pipeline<Bindings>>;
}

function requireKeys(what: string, wanted: Layout, given: object): void {
  const names = Object.keys(wanted);
  const unknown = Object.keys(given).find((key) => !names.includes(key));
  if (unknown) throw new TypeError(`${what} are ${names.join(", ") || "none"}, and ${unknown} is unknown`);
  const missing = names.find((key) => !(key in given));
  if (missing) throw new TypeError(`${what} lack ${missing}`);
}

function groupLayout(device: GPUDevice, label: string, shader: Shader, visibility: number): GPUBindGroupLayout {
  return device.createBindGroupLayout({ label, entries: shader.slots.map((slot) => ({ ...slot, visibility })) });
}

function overridesOf(label: string, shader: Shader, types: Types, given: Record<string, unknown>): Record<string, number> {
  const constants: Record<string, number> = {};
  for (const [name, override] of Object.entries(shader.overrides)) {
    const [type, value] = [types[name] as Type, Number(given[name])];
    if (!Number.isFinite(value)) throw new RangeError(`${label}: the constant ${name} must be finite`);
    if (type !== f16) type.write(new DataView(new ArrayBuffer(8)), 0, given[name]);
    constants[override] = value;
  }
  return constants;
}

/** A `Uniform` takes the first element of its buffer. */
function entriesOf(label: string, shader: Shader, bindings: Layout, given: Record<string, unknown>): GPUBindGroupEntry[] {
  requireKeys(`the bindings of ${label}`, bindings, given);
  return shader.slots.map(({ name, binding, isArray }) => {
    const wanted = bindings[name] as Layout[string];
    if (!("size" in wanted)) {
      if (Object.prototype.toString.call(given[name]) !== `[object ${wanted.name}]`)
        throw new TypeError(`${label}: ${name} must be a ${wanted.name}`);
      return { binding, resource: given[name] as GPUTextureView | GPUSampler };
    }
    const { type, buffer, offset = 0, size = 0, length = 0 }: Partial<TypedBuffer<Type>> = given[name] ?? {};
    if (type?.name !== wanted.name || type.size !== wanted.size || !buffer)
      throw new TypeError(`${label}: ${name} must be a TypedBuffer of ${wanted.name}, of ${wanted.size} bytes each`);
    if (isArray && size !== length * type.size)
      throw new RangeError(`${label}: ${name} must fill whole 32-bit words, or the kernel would see padding: add elements`);
    const one = Math.min(roundUp(wanted.size, 16), buffer.size - offset);
    return { binding, resource: { buffer, offset, size: isArray ? size : one } };
  });
}

/** A `weft::Compute` object. */
export class Kernel<Bindings extends Layout, Constants extends Types> implements KernelDefinition<Bindings, Constants> {
  readonly name: string;
  readonly workgroupSize: readonly [number, number, number];
  readonly bindings: Bindings;
  readonly constants: Constants;
  readonly shaders: readonly Shader[];
  readonly #loaded = new WeakMap<GPUDevice, Loaded<Bindings>>();

  constructor(definition: KernelDefinition<Bindings, Constants>) {
    this.name = definition.name;
    this.workgroupSize = definition.workgroupSize;
    this.bindings = definition.bindings;
    this.constants = definition.constants;
    this.shaders = definition.shaders;
  }

  /** Whether the device has the features and the limits that it needs. */
  runsOn(device: GPUDevice): boolean {
    return this.shaders.some((shader) => !lackOf(device, shader, this.workgroupSize));
  }

  /** Gives the pipeline for these values of its constants. Each is made once for a device. */
  pipeline(device: GPUDevice, ...[constants]: GivenValues<Constants>): Pipeline<Bindings> {
    const loaded = this.#load(device);
    const [key, describe] = this.#request(loaded, constants);
    return loaded.pipelines.get(key) ?? this.#keep(loaded, key, device.createComputePipeline(describe()));
  }

  /** As `pipeline`, but the device goes on with its other work while it compiles. */
  async pipelineAsync(device: GPUDevice, ...[constants]: GivenValues<Constants>): Promise<Pipeline<Bindings>> {
    const loaded = this.#load(device);
    const [key, describe] = this.#request(loaded, constants);
    return loaded.pipelines.get(key) ?? this.#keep(loaded, key, await device.createComputePipelineAsync(describe()));
  }

  #load(device: GPUDevice): Loaded<Bindings> {
    let loaded = this.#loaded.get(device);
    if (loaded) return loaded;
    const lacks = this.shaders.map((each) => lackOf(device, each, this.workgroupSize));
    const shader = this.shaders[lacks.indexOf(undefined)];
    if (!shader) throw new Error(`${this.name} needs ${lacks.pop()}`);
    const module = device.createShaderModule({ label: this.name, code: shader.code });
    const layout = groupLayout(device, this.name, shader, GPUShaderStage.COMPUTE);
    this.#loaded.set(device, (loaded = { device, shader, module, layout, pipelines: new Map() }));
    return loaded;
  }

  /** Returns a key for the values, and a function that describes their pipeline. */
  #request(loaded: Loaded<Bindings>, given: Record<string, unknown> = {}) {
    const { device, shader, module } = loaded;
    requireKeys(`the constants of ${this.name}`, this.constants, given);
    const describe = (): GPUComputePipelineDescriptor => {
      const constants = overridesOf(this.name, shader, this.constants, given);
      const layout = device.createPipelineLayout({ bindGroupLayouts: [loaded.layout] });
      return { label: this.name, layout, compute: { module, entryPoint: shader.entryPoint, constants } };
    };
    return [Object.keys(shader.overrides).map((name) => given[name]).join(), describe] as const;
  }

  #keep(loaded: Loaded<Bindings>, key: string, raw: GPUComputePipeline): Pipeline<Bindings> {
    const pipeline = new Pipeline<Bindings>(this, loaded, raw);
    loaded.pipelines.set(key, pipeline);
    return pipeline;
  }
}

/** It suits all the pipelines of its kernel. */
export interface BindGroup<Bindings extends Layout> {
  readonly raw: GPUBindGroup;
  readonly resources: Resources<Bindings>;
}

/** A size on one to three axes. */
export type Extent = number | readonly [x: number, y?: number, z?: number];

function axesOf(extent: Extent): [number, number, number] {
  const [x, y = 1, z = 1] = typeof extent === "number" ? [extent] : extent;
  if (![x, y, z].every(isBelow(2 ** 32))) throw new RangeError(`a grid has whole numbers, and not ${x} x ${y} x ${z}`);
  return [x, y, z];
}

export class Pipeline<Bindings extends Layout> {
  readonly raw: GPUComputePipeline;
  readonly #kernel: KernelDefinition<Bindings, Types>;
  readonly #loaded: Loaded<Bindings>;

  /** `Kernel.pipeline` makes these. */
  constructor(kernel: KernelDefinition<Bindings, Types>, loaded: Loaded<Bindings>, raw: GPUComputePipeline) {
    this.raw = raw;
    this.#kernel = kernel;
    this.#loaded = loaded;
  }

  bindGroup(resources: Resources<Bindings>): BindGroup<Bindings> {
    const { name: label, bindings } = this.#kernel;
    const { device, shader, layout } = this.#loaded;
    const entries = entriesOf(label, shader, bindings, resources);
    return { raw: device.createBindGroup({ label, layout, entries }), resources };
  }

  /** Runs at least so many invocations, in whole workgroups. */
  dispatchThreads(pass: GPUComputePassEncoder, group: BindGroup<Bindings>, threads: Extent): void {
    const [[x, y, z], each] = [axesOf(threads), this.#kernel.workgroupSize];
    this.dispatchGroups(pass, group, [Math.ceil(x / each[0]), Math.ceil(y / each[1]), Math.ceil(z / each[2])]);
  }

  dispatchGroups(pass: GPUComputePassEncoder, group: BindGroup<Bindings>, groups: Extent): void {
    const [x, y, z] = axesOf(groups);
    const most = this.#loaded.device.limits.maxComputeWorkgroupsPerDimension;
    if (Math.max(x, y, z) > most)
      throw new RangeError(`${this.#kernel.name}: a grid of ${x} x ${y} x ${z} workgroups has over ${most} on an axis`);
    if (x * y * z > 0) this.#bind(pass, group).dispatchWorkgroups(x, y, z);
  }

  /** Reads the numbers of workgroups from three `u32` in a buffer with the usage `INDIRECT`. */
  dispatchIndirect(pass: GPUComputePassEncoder, group: BindGroup<Bindings>, from: GPUBuffer | GPUBufferBinding): void {
    const { buffer, offset = 0 } = "buffer" in from ? from : { buffer: from };
    requireUsage(buffer, "INDIRECT", "an indirect dispatch");
    this.#bind(pass, group).dispatchWorkgroupsIndirect(buffer, offset);
  }

  #bind(pass: GPUComputePassEncoder, group: BindGroup<Bindings>): GPUComputePassEncoder {
    pass.setPipeline(this.raw);
    pass.setBindGroup(0, group.raw);
    return pass;
  }
}

export interface RenderDefinition<Bindings extends Layout, Constants extends Types> {
  readonly name: string;
  /** The two functions share a binding or a constant that has one name in both. */
  readonly bindings: Bindings;
  readonly constants: Constants;
  readonly vertex: Shader;
  readonly fragment: Shader;
}

/** All that WebGPU's descriptor of a render pipeline has beside its shaders. */
export type RenderState = Pick<GPURenderPipelineDescriptor, "primitive" | "depthStencil" | "multisample"> &
  Pick<GPUFragmentState, "targets">;

/** A `weft::Render` object. */
export class Render<Bindings extends Layout, Constants extends Types> {
  readonly definition: RenderDefinition<Bindings, Constants>;

  constructor(definition: RenderDefinition<Bindings, Constants>) {
    this.definition = definition;
  }

  /** Each call makes a new pipeline, so keep it. */
  pipeline(device: GPUDevice, state: RenderState, ...[constants]: GivenValues<Constants>): RenderPipeline<Bindings> {
    const descriptor = this.#describe(device, state, constants);
    return new RenderPipeline<Bindings>(device, this.definition, device.createRenderPipeline(descriptor));
  }

  async pipelineAsync(device: GPUDevice, state: RenderState, ...[constants]: GivenValues<Constants>): Promise<RenderPipeline<Bindings>> {
    const descriptor = this.#describe(device, state, constants);
    return new RenderPipeline<Bindings>(device, this.definition, await device.createRenderPipelineAsync(descriptor));
  }

  #describe(device: GPUDevice, { targets, ...state }: RenderState, given: Record<string, unknown> = {}): GPURenderPipelineDescriptor {
    const { name: label, constants, vertex, fragment } = this.definition;
    requireKeys(`the constants of ${label}`, constants, given);
    const stage = (shader: Shader): GPUProgrammableStage => {
      const lack = lackOf(device, shader, [1, 1, 1]);
      if (lack) throw new Error(`${label} needs ${lack}`);
      const module = device.createShaderModule({ label, code: shader.code });
      return { module, entryPoint: shader.entryPoint, constants: overridesOf(label, shader, constants, given) };
    };
    const stages = { vertex: stage(vertex), fragment: { ...stage(fragment), targets } };
    const bindGroupLayouts = [
      groupLayout(device, label, vertex, GPUShaderStage.VERTEX),
      groupLayout(device, label, fragment, GPUShaderStage.FRAGMENT),
    ];
    return { ...state, ...stages, label, layout: device.createPipelineLayout({ bindGroupLayouts }) };
  }
}

/** They suit all the pipelines of their `Render`. */
export interface RenderGroups<Bindings extends Layout> {
  readonly raw: readonly [vertex: GPUBindGroup, fragment: GPUBindGroup];
  readonly resources: Resources<Bindings>;
}

export class RenderPipeline<Bindings extends Layout> {
  readonly raw: GPURenderPipeline;
  readonly #device: GPUDevice;
  readonly #definition: RenderDefinition<Bindings, Types>;

  /** `Render.pipeline` makes these. */
  constructor(device: GPUDevice, definition: RenderDefinition<Bindings, Types>, raw: GPURenderPipeline) {
    this.raw = raw;
    this.#device = device;
    this.#definition = definition;
  }

  bindGroups(resources: Resources<Bindings>): RenderGroups<Bindings> {
    const { name: label, bindings, vertex, fragment } = this.#definition;
    const group = (shader: Shader, index: number) => {
      const entries = entriesOf(label, shader, bindings, resources);
      return this.#device.createBindGroup({ label, layout: this.raw.getBindGroupLayout(index), entries });
    };
    return { raw: [group(vertex, 0), group(fragment, 1)], resources };
  }

  /** Sets the pipeline and the bind groups 0 and 1, and returns the pass for WebGPU's own `draw` and its like. */
  bind<Pass extends GPURenderPassEncoder | GPURenderBundleEncoder>(pass: Pass, groups: RenderGroups<Bindings>): Pass {
    pass.setPipeline(this.raw);
    groups.raw.forEach((group, index) => pass.setBindGroup(index, group));
    return pass;
  }
}
