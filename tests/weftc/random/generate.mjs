// Writes a header of random kernels with no undefined behaviour. Usage: generate.mjs FIRST_SEED COUNT [doubles]
//
// Effects stand only where C++ fixes their order. Signed arithmetic goes through helpers that cannot overflow, each
// shift and index is masked, and each loop has a counter that nothing else changes. Some loops end only because
// an input is 1, and workgroups have sizes that do not fill a subgroup. A pointer is only ever aimed at what was
// declared before it, and so outlives it.
//
// A program whose seed is a multiple of 4 also has doubles, in formulas that no driver can round differently. Dawn has
// none, so such programs are in a header of their own, which is not exported.

/** @typedef {"u32" | "i32" | "bool" | "vec3u" | "Item" | "u64" | "i64" | "u8" | "i16"} Type */
/** @typedef {{ text: string, type: Type, isConst?: boolean, aim?: () => string }} Variable `aim` changes its pointer. */
/** @typedef {{ name: string, size: number }} Callable It takes a u32&, an Item& and an i32, and gives a u32. */

// The characters that a program's calls may add once inlined. Without a limit, a few keep lavapipe's LLVM for minutes.
const mostInlined = 6000;

const edges = [0, 1, 2, 3, 7, 31, 32, 33, 255, 0x8000, 0xffff, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff];

/** @type {Type[]} */
const otherWidths = ["u64", "i64", "u8", "i16"];

const prelude = `#pragma once
#include <algorithm>
#include <numeric>
#include <weft/kernel.hpp>

namespace drawn {
using namespace weft;

struct Mixed { u8 byte; i16 half; u64 whole; };
struct Layout { Storage<u32> inputs; MutStorage<u32> outputs; MutStorage<u8> bytes; MutStorage<Mixed> mixed; };
inline u32 fold(u64 x) { return u32(x) + 3 * u32(x >> 32); }
struct Inner { u32 a = 1; i32 b = -1; };
struct Item {
  Inner inner;
  vec3u v;
  std::array<u32, 4> list{};
  bool flag = false;
  u8 byte = 200;
  i16 half = -3;
  u64 whole = 5;
  i64 offset = -7;
  u32& at(u32 i) { return list[i % 4]; }
  u32 bump(u32 by) { return inner.a += by; }
  u32 sum() const { return inner.a + u32(inner.b) + dot(v, vec3u(1, 3, 5)) + list[0] + 7 * list[1] + (list[2] ^ list[3]) + flag + byte + u32(half) + fold(whole) + fold(offset); }
};
inline u32& pick(bool first, u32& a, u32& b) { return first ? a : b; }
template <class T> T quotient(T a, T b) { return b == 0 || (b == -1 && a == std::numeric_limits<T>::min()) ? a : a / b; }
template <class T> T rest(T a, T b) { if (b == 0 || b == -1) return 0; return a % b; }
`;

const hasDoubles = (/** @type {number} */ seed) => seed % 4 === 0;

class Program {
  /** @param {number} seed */
  constructor(seed) {
    this.seed = seed;
    this.state = seed;
    this.names = 0;
    /** @type {Variable[]} */
    this.variables = [];
    /** @type {Callable[]} */
    this.callables = [];
    this.inlined = 0;
    this.exit = "";
    this.unit = "1U";
  }

  /** @param {number} bound */
  below(bound) {
    let word = (this.state = (this.state + 0x9e3779b9) | 0) ^ Math.imul(this.seed, 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 16), 0x7feb352d);
    word = Math.imul(word ^ (word >>> 15), 0x846ca68b);
    return ((word ^ (word >>> 16)) >>> 0) % bound;
  }

  /** @type {<T>(items: T[]) => T} */
  one(items) {
    return items[this.below(items.length)];
  }

  /** @param {(() => string)[]} makers */
  any(...makers) {
    return this.one(makers)();
  }

  /** @param {string} stem */
  name(stem) {
    return `${stem}_${this.names++}`;
  }

  /** @type {(type: Type, depth: number, writes?: boolean) => string} A place with no effects. */
  place(type, depth, writes = true) {
    const named = this.variables.filter((each) => each.type === type && !(writes && each.isConst));
    if (type === "Item" || (named.length > 0 && this.below(2) === 0)) return this.one(named).text;
    const item = () => this.place("Item", 0, writes);
    if (type !== "u32") return item() + { i32: ".inner.b", bool: ".flag", vec3u: ".v", u64: ".whole", i64: ".offset", u8: ".byte", i16: ".half" }[type];
    if (depth <= 0) return item() + this.one([".inner.a", ".v.y", ".list[2]"]);
    const word = () => this.value("u32", depth - 1);
    const inner = () => this.place("u32", depth - 1);
    return this.any(
      () => `${item()}.list[${word()} % 4]`,
      () => `${this.place("vec3u", 0, writes)}[${word()} % 3]`,
      () => `${this.place("Item", 0)}.at(${word()})`,
      () => `(${item()}.list.end() - 1 - ${word()} % 4)[0]`,
      () => `(*(${this.value("bool", depth - 1)} ? &${inner()} : &${inner()}))`,
      () => `pick(${this.value("bool", depth - 1)}, ${inner()}, ${inner()})`,
      () => `(${this.value("bool", depth - 1)} ? ${inner()} : ${inner()})`,
    );
  }

  /** @type {(type: Type, depth: number) => string} A value with no effects. */
  value(type, depth) {
    if (depth <= 0 || this.below(6) === 0) {
      if (type === "Item" || this.below(4) !== 0) return this.place(type, depth, false);
      const edge = `${this.one(edges)}U`;
      if (type.endsWith("64")) return `${type}(u64(${this.one(edges)}U) << 32 | ${edge})`;
      return type === "bool" ? this.one(["true", "false"]) : `${type}(${type === "vec3u" ? `${edge}, 5U, ${edge}` : edge})`;
    }
    const [u, i, b, v] = /** @type {Type[]} */ (["u32", "i32", "bool", "vec3u"]).map((each) => () => this.value(each, depth - 1));
    const [ul, il, byte, half] = otherWidths.map((each) => () => this.value(each, depth - 1));
    const integer = () => this.any(u, i, ul, il, byte, half);
    const real = () => (hasDoubles(this.seed) ? this.one(["f32", "f64", "f64"]) : "f32");
    const sign = () => this.one(["+", "-", "*", "&", "|", "^"]);
    const order = () => this.one(["<", "<=", ">", ">=", "==", "!="]);
    if (this.below(8) === 0) return `(${b()} ? ${this.value(type, depth - 1)} : ${this.value(type, depth - 1)})`;
    const makers = {
      u32: [
        () => `(${u()} ${sign()} ${u()})`,
        () => `(${u()} ${sign()} ${i()})`,
        () => `(${u()} ${this.one(["/", "%"])} (${u()} | ${this.one([1, 2, 0x80000000])}U))`,
        () => `(${u()} ${this.one(["<<", ">>"])} (${u()} & 31))`,
        () => `${this.one(["~", "-"])}(${u()})`,
        () => `u32(${this.any(i, b)})`,
        () => `u32(std::${this.one(["min", "max"])}(${u()}, ${u()}))`,
        () => `u32(std::${this.one(["popcount", "countl_zero", "countr_zero", "bit_width"])}(${u()}))`,
        () => `std::rotl(${u()}, ${i()} % 100)`,
        () => `dot(${v()}, ${v()})`,
        () => `${this.one(["u32", "fold"])}(${integer()})`,
        () => `u32(std::${this.one(["popcount", "countl_zero", "countr_one"])}(${this.any(ul, byte)}))`,
        () => `std::bit_cast<u32>(f32(${real()}(${integer()})))`,
        () => `${this.value("Item", depth - 1)}.sum()`,
      ],
      i32: [
        () => `i32(${this.any(u, integer)})`,
        () => `(${this.any(byte, half)} ${sign()} ${this.any(byte, half)})`,
        () => `${this.one(["quotient", "rest"])}<i32>(${i()}, ${i()})`,
        () => `(${i()} >> (${u()} & 31))`,
        () => `(${i()} << (${u()} & 31))`,
        () => `(${i()} % 30000 ${sign()} (${i()} / 65536))`,
        () => `(${b()} ${sign()} ${b()})`,
        () => `i32(std::clamp(${i()}, -9, 1 << 30))`,
      ],
      bool: [
        () => `(${u()} ${order()} ${u()})`,
        () => `(${i()} ${order()} ${this.any(i, u)})`,
        () => `(${b()} ${this.one(["&&", "||", "!=", "=="])} ${b()})`,
        () => `!(${this.any(b, u)})`,
        () => `bool(${u()} & ${this.one([1, 2, 6])})`,
        () => `(${v()} == ${v()})`,
        () => `(${integer()} ${order()} ${this.any(ul, il, half)})`,
        () => `(${real()}(${integer()}) ${order()} ${real()}(${integer()}))`,
      ],
      u64: [
        () => `u64(${integer()})`,
        () => `(${ul()} ${sign()} ${this.any(ul, integer)})`,
        () => `(${ul()} ${this.one(["/", "%"])} (u64(${integer()}) | 1))`,
        () => `(${ul()} ${this.one(["<<", ">>"])} ${this.any(() => `(${integer()} & 63)`, () => this.one(["1", "31", "32", "45"]))})`,
        () => `${this.one(["~", "-"])}(${ul()})`,
        () => `u64(std::${this.one(["min", "max"])}<u64>(${integer()}, ${integer()}))`,
        () => `multiply_high(${ul()}, ${ul()})`,
        () => `u64(${real()}(${ul()}) * 0.5F)`,
      ],
      i64: [
        () => `i64(${integer()})`,
        () => `${this.one(["quotient", "rest"])}<i64>(${integer()}, ${integer()})`,
        () => `(${il()} ${this.one(["<<", ">>"])} (${u()} & 63))`,
        () => `(i64(${i()}) ${sign()} ${this.any(i, u)})`,
        () => `i64(std::${this.one(["min", "max"])}<i64>(${integer()}, ${integer()}))`,
        () => `i64(${real()}(${il()}) * -0.25F)`,
      ],
      u8: [() => `u8(${integer()})`, () => `u8(std::max(${byte()}, ${byte()}))`, () => `std::rotr(${byte()}, ${half()})`],
      i16: [() => `i16(${integer()})`, () => `i16(std::min(${half()}, ${half()}))`],
      vec3u: [() => `vec3u(${u()}, ${u()}, ${u()})`, () => `(${v()} ${sign()} ${this.any(v, u)})`, () => `${v()}.zxy()`],
      Item: [() => `Item{{${u()}, ${i()}}, ${v()}, {${u()}, ${u()}}, ${b()}}`, () => `Item{.v = ${v()}}`],
    };
    return this.any(...makers[type]);
  }

  /** @type {(depth: number) => string} A u32 that may have effects. */
  effect(depth) {
    if (depth <= 0) return this.value("u32", 2);
    const e = () => this.effect(depth - 1);
    const target = () => this.place("u32", 1);
    const call = () => {
      const affordable = this.callables.filter(({ size }) => this.inlined + size <= mostInlined);
      if (affordable.length === 0) return e();
      const { name, size } = this.one(affordable);
      this.inlined += size;
      return `${name}(${target()}, ${this.place("Item", 0)}, ${this.value("i32", 1)})`;
    };
    return this.any(
      () => `u32(${target()}${this.one(["++", "--"])})`,
      () => `u32(${this.one(["++", "--"])}${target()})`,
      () => `u32(${target()} ${this.one(["=", "+=", "-=", "*=", "^=", "|="])} ${e()})`,
      () => `fold(${this.place(this.one(["u64", "u8"]), 0)} ${this.one(["=", "+=", "-=", "*=", "^="])} ${e()})`,
      () => `fold(${this.place(this.one(["u64", "u8", "i16"]), 0)}${this.one(["++", "--"])})`,
      () => `u32(${e()} ${this.one(["&&", "||"])} ${e()})`,
      () => `u32(${e()} & 1 ? ${e()} : ${e()})`,
      () => `u32((${e()}, ${e()}))`,
      () => `Inner{${e()}, i32(${e()})}.a`,
      () => `(${e()} + ${this.one(edges)}U)`,
      () => `${this.place("Item", 0)}.bump(${e()})`,
      call,
    );
  }

  /** @type {(depth: number, jumps: string[], more?: Variable[]) => string} `jumps` may leave it. */
  block(depth, jumps, more = []) {
    const [variables, callables] = [this.variables.length, this.callables.length];
    this.variables.push(...more);
    const statements = Array.from({ length: 1 + this.below(3) }, () => this.statement(depth, jumps));
    this.variables.length = variables;
    this.callables.length = callables;
    return `{\n${statements.join("\n")}\n}`;
  }

  /** @type {(name: string, depth: number) => string} The parameters and the body of a new callable. */
  callable(name, depth) {
    const [word, item, number] = ["r", "s", "n"].map((stem) => this.name(stem));
    const [exit, variables, inlined] = [this.exit, this.variables.length, this.inlined];
    this.variables.push({ text: word, type: "u32" }, { text: item, type: "Item" }, { text: number, type: "i32" });
    this.exit = `return ${word} + ${item}.sum();`;
    const body = `${this.block(depth, [])}\nreturn ${this.effect(1)};`;
    this.variables.length = variables;
    this.exit = exit;
    this.callables.push({ name, size: body.length + this.inlined - inlined });
    this.inlined = inlined;
    return `(u32& ${word}, Item& ${item}, i32 ${number}) -> u32 {\n${body}\n}`;
  }

  /** Declares two pointers to words, or to rows of four. What they point to joins the variables. */
  pointers() {
    const [first, second] = [this.name("a"), this.name("b")];
    const older = [...this.variables];
    const toRows = this.below(2) === 0;
    const address = () => {
      const visible = this.variables;
      this.variables = older;
      const text = toRows ? `${this.place("Item", 0)}.list.data()` : `&${this.place("u32", 1)}`;
      this.variables = visible;
      return text;
    };
    const cell = () => `${this.value("u32", 1)} % 4`;
    const aim = () => {
      const [one, other] = this.below(2) === 0 ? [first, second] : [second, first];
      const compare = () => `*${one} += u32(${one} == ${other});`;
      const work = () =>
        this.any(
          () => `std::rotate(${one}, ${one} + ${cell()}, ${one} + 4);`,
          () => `*${one} += std::accumulate(${other}, ${other} + ${cell()}, u32(std::min_element(${one}, ${one} + 4) - ${one}));`,
          () => `for (u32* each = ${one} + ${cell()}; each < ${one} + 4; ++each) *each ^= *${other} + 1;`,
        );
      return this.any(
        () => `${one} = ${address()};`,
        () => `${one} = ${other};`,
        () => `std::swap(${one}, ${other});`,
        toRows ? work : compare,
      );
    };
    const text = `u32 *${first} = ${address()}, *${second} = ${address()};`;
    for (const name of [first, second]) this.variables.push({ text: toRows ? `${name}[${this.below(4)}]` : `(*${name})`, type: "u32", aim });
    return text;
  }

  declaration() {
    if (this.below(4) === 0) return this.pointers();
    const type = this.one(/** @type {Type[]} */ (["u32", "u32", "i32", "bool", "vec3u", "Item", ...otherWidths]));
    const text = this.name("v");
    const isReference = this.below(3) === 0;
    const start = isReference ? this.place(type, 2) : type === "u32" ? this.effect(2) : this.value(type, 2);
    this.variables.push({ text, type });
    return `${type}${isReference ? "&" : ""} ${text} = ${start};`;
  }

  /** @type {(depth: number, jumps: string[]) => string} */
  statement(depth, jumps) {
    const condition = () => (this.below(3) === 0 ? `${this.effect(1)} & 1` : this.value("bool", 2));
    const aims = this.variables.flatMap((each) => each.aim ?? []);
    if (aims.length > 0 && this.below(4) === 0) return this.any(...aims);
    if (depth <= 0 || this.below(3) === 0) {
      const type = this.one(/** @type {Type[]} */ (["i32", "bool", "vec3u", "Item", ...otherWidths]));
      return this.any(
        () => this.declaration(),
        () => `(void)${this.effect(2)};`,
        () => `${this.place("u32", 2)} ${this.one(["=", "+=", "^="])} ${this.effect(2)};`,
        () => `${this.place(type, 1)} = ${this.value(type, 2)};`,
        () => `std::swap(${this.place("u32", 1)}, ${this.place("u32", 1)});`,
        () => `if (${condition()}) ${this.one([...jumps, ...jumps, this.exit])}`,
      );
    }
    const text = this.name("i");
    const inner = () => this.block(depth - 1, jumps);
    const body = (isConst = true) => this.block(depth - 1, ["break;", "continue;"], [{ text, type: "u32", isConst }]);
    const arm = () => this.block(depth - 1, [...jumps, "break;"]) + this.one([" break;", ""]);
    return this.any(
      () => `if (${condition()}) ${inner()}`,
      () => `if (${condition()}) ${inner()} else ${inner()}`,
      () => `for (u32 ${text} = 0; ${text} < ${1 + this.below(3)}; ++${text}, ${this.effect(1)}) ${body()}`,
      () => `{ u32 ${text} = ${this.value("u32", 1)} % 4; while (${text}-- > 0 && (${condition()})) ${body()} }`,
      () => `{ u32 ${text} = 0; do ${body()} while (++${text} < 3 && (${condition()})); }`,
      () => `for (u32 ${text} = 0; ${text} != 2; ${text} += ${this.unit}) ${body()}`,
      () => `for (u32 ${text} = 0;; ${text} += ${this.unit}) { if (${text} == 2) ${this.one(["break;", this.exit])} ${body()} }`,
      () => `for (size_t ${text}_ = ${this.value("u32", 1)} | ~3U; ${text}_ < ~0U; ${text}_ += ${this.one(["1", "2", `2 * ${this.unit}`])}) { const u32 ${text} = u32(${text}_); ${body()} }`,
      () => `for (u32& ${text} : ${this.place("Item", 0)}.list) ${body(false)}`,
      () => `switch (${this.effect(1)} % 5) {\ncase 0: ${arm()}\ncase 3: case 1: ${arm()}\ndefault: ${arm()}\ncase 2: ${arm()}\n}`,
      () => `const auto ${text} = [&]${this.callable(text, Math.min(depth - 1, 1))};\n(void)${this.effect(1)};`,
    );
  }

  text() {
    const helpers = Array.from({ length: this.below(3) }, () => {
      const name = this.name("f");
      return `inline auto ${name}${this.callable(name, 1)}\n`;
    });
    for (const text of ["x", "y", "out0", "out1"]) this.variables.push({ text, type: "u32" });
    this.variables.push({ text: "z", type: "i32" }, { text: "p", type: "Item" }, { text: "q", type: "Item" });
    this.variables.push({ text: "w", type: "u64" }, { text: "own.whole", type: "u64" }, { text: "own.half", type: "i16" });
    for (const text of ["own.byte", "byte0", "byte1"]) this.variables.push({ text, type: "u8" });
    this.exit = "return;";
    this.unit = "res.inputs[at + 7]";
    const pointers = this.below(2) === 0 ? this.pointers() : "";
    return `namespace of${this.seed} {
${helpers.join("")}inline void kernel(Layout res, Invocation ctx) {
const u32 at = 8 * ctx.global_id.x;
u32 x = res.inputs[at], y = res.inputs[at + 1];
i32 z = i32(res.inputs[at + 2]);
Item p{{res.inputs[at + 3], i32(y)}, vec3u(x, res.inputs[at + 4], 9U), {res.inputs[at + 5], 2, y}}, q;
u32 &out0 = res.outputs[at], &out1 = res.outputs[at + 1];
u64 w = u64(res.inputs[at + 6]) << 32 | x;
Mixed& own = res.mixed[ctx.global_id.x] = {u8(y), i16(z), w * y};
u8 &byte0 = res.bytes[2 * ctx.global_id.x + 1], &byte1 = res.bytes[2 * ctx.global_id.x + 2];
${pointers}
${[0, 1, 2].map(() => `[&] ${this.block(2 + this.below(2), [])}();`).join("\n")}
res.outputs[at + 2] = x; res.outputs[at + 3] = y; res.outputs[at + 4] = u32(z);
res.outputs[at + 5] = p.sum(); res.outputs[at + 6] = q.sum();
res.outputs[at + 7] = fold(w) + 5 * fold(own.whole) + own.byte + 256 * u32(own.half) + 7 * byte0 + 11 * byte1;
}
}
inline constexpr Compute<of${this.seed}::kernel, ${this.one([32, 32, 27, 12, 5, 1])}> program${this.seed};
`;
  }
}

const [first, count] = process.argv.slice(2).map(Number);
const seeds = Array.from({ length: count }, (_, i) => first + i);
const withDoubles = process.argv[4] === "doubles";
const programs = seeds.filter((seed) => hasDoubles(seed) === withDoubles).map((seed) => new Program(seed).text());
console.log(`${withDoubles ? '#pragma once\n#include "standard.hpp"\nnamespace drawn {\n' : prelude}${programs.join("")}}
#define EACH_PROGRAM(X) ${seeds.map((seed) => `X(program${seed})`).join(" ")}
#define EDGE_VALUES ${edges.join("U, ")}U`);
