// Code that weftc must refuse. refusals.sh checks that each `error:` and `note:` comment is matched by a diagnostic at
// its line that holds that text, and that there is no other error.
// clang-format off
#include <cassert>
#include <vector>
#include <weft/kernel.hpp>

using namespace weft;

struct Io { MutStorage<i32> data; MutStorage<i32> other; MutStorage<f32> reals; };

#define KERNEL(name) void name##_body(Io io, Invocation ctx); constexpr Compute<name##_body, 64> name; void name##_body(Io io, Invocation ctx)

KERNEL(pointer) { i32* p = &io.data[0]; *p = 1; }  // error: is a pointer, which kernels cannot hold; use a reference
i32 twice(i32 x) { return 2 * x; }
i32 apply(i32 (*f)(i32), i32 x) { return f(x); }
KERNEL(function_pointer) { io.data[0] = apply(twice, io.data[1]); }  // error: a lambda in place of a function pointer

i32 factorial(i32 n) { return n < 2 ? 1 : n * factorial(n - 1); }  // error: 'factorial' is recursive
i32 middle(i32 n) { return factorial(n); }  // note: in 'factorial', called from 'middle'
KERNEL(recursion) { io.data[0] = middle(io.data[1]); }  // note: in 'middle', called from 'recursion_body'

KERNEL(double_literal) { io.reals[0] = io.reals[0] * 0.5; }  // error: write 0.5f
KERNEL(double_variable) { double d = io.reals[0]; io.reals[0] = f32(d); }  // error: a GPU has no 'double'
KERNEL(double_function) { io.reals[0] = f32(std::pow(io.reals[0], 2)); }  // error: a GPU has no 'double'
KERNEL(wide_product) { io.data[0] = i32((std::int64_t(io.data[1]) * io.data[2]) >> 32); }  // error: 64-bit arithmetic at run time
KERNEL(wide_counter) { for (std::size_t i = 0; i < 4; ++i) io.data[i] = 0; }  // error: use u32 or i32
KERNEL(narrow) { short s = short(io.data[0]); io.data[0] = s; }  // error: no 16-bit integer
KERNEL(wide_matrix) { mat<5, 3> m; io.reals[0] = m[io.data[0]].x; }  // error: give it 2 to 4 columns
KERNEL(real_part) { io.reals[0] = __real__ io.reals[1]; }  // error: cannot run on a GPU

struct Shape { virtual i32 sides() const { return 0; } };
KERNEL(virtual_call) { Shape shape; io.data[0] = shape.sides(); }  // error: a GPU has no virtual calls
KERNEL(heap) { auto p = new i32; }  // error: a GPU has no heap
KERNEL(vector) { std::vector<i32> v(3); }  // error: uses the heap
KERNEL(throws) { if (io.data[0] < 0) throw 1; }  // error: a GPU has no exceptions
KERNEL(catches) { try { io.data[0] = 1; } catch (...) {} }  // error: a GPU has no exceptions
KERNEL(jumps) { goto end; end: io.data[0] = 1; }  // error: use break, continue or return
KERNEL(asserts) { assert(io.data[0] > 0); }  // error: has no form on a GPU

i32 total = 0;
KERNEL(global) { total += 1; }  // error: 'total' is a mutable global
KERNEL(static_local) { static i32 calls = 0; io.data[0] = ++calls; }  // error: 'calls' is a mutable global or static
i32 elsewhere(i32);
KERNEL(undefined) { io.data[0] = elsewhere(1); }  // error: 'elsewhere' has no definition
struct Guard { i32 x; ~Guard() {} };
KERNEL(destructor) { Guard guard{io.data[0]}; }  // error: has a destructor
union Bits { i32 i; f32 f; };
KERNEL(unions) { Bits b{io.data[0]}; io.reals[0] = b.f; }  // error: is a union; use std::bit_cast
KERNEL(chosen_binding) { (io.data[0] > 0 ? io.data : io.other)[1] = 1; }  // error: chooses between bindings at run time
struct Counted { i32 v; Counted(i32 x) : v(x) {} Counted(const Counted& c) : v(c.v + 1) {} };
KERNEL(array_copy) { Counted a[2] = {io.data[0], 1}; auto [p, q] = a; }  // error: whose elements have a copy constructor
KERNEL(lists) { auto a = {io.data[0]}; auto b = {io.data[0], 2}; for (i32 x : io.data[1] ? a : b) io.data[2] += x; }  // error: lists of different lengths
#define TEN(x) x x x x x x x x x x
KERNEL(deep) { TEN(TEN(if (io.data[0] == 1) io.data[1] = 1; else)) io.data[1] = 2; }  // error: nest more than 60 deep
KERNEL(format) { print("{} {}", 1); }  // error: does not fit the 1 value

i32 next(i32& n) { return n++; }
i32 g(i32 a, i32 b) { return a - b; }
KERNEL(open_order) { i32 n = io.data[0]; io.data[0] = g(next(n), next(n)); }  // error: C++ leaves the order of these operands open, and one changes 'n'
KERNEL(open_sum) { io.data[0] = io.data[ctx.local_index] + next(io.data[1]); }  // error: one changes 'data'
KERNEL(endless_unroll) {
  WEFT_UNROLL for (i32 i = 0; i < io.data[0]; ++i) io.other[i] = 0;  // error: this loop cannot be unrolled
}

KERNEL(barrier_after_return) {
  if (ctx.local_index > 0) return;  // note: invocations may part here
  workgroup_barrier();  // error: workgroup_barrier is in non-uniform control flow
}
void wait_for_all() { workgroup_barrier(); }  // error: non-uniform control flow
KERNEL(barrier_in_uneven_loop) {
  for (u32 i = 0; i < ctx.local_index; ++i) wait_for_all();  // note: in 'wait_for_all', called from
}
KERNEL(barrier_on_written_memory) { if (io.data[0] > 0) workgroup_barrier(); }  // error: workgroup_uniform_load
KERNEL(print_with_percent) { print("x[%u]\n", ctx.global_id.x); }  // error: it uses 0 of them, since % starts no field
KERNEL(print_with_spare_value) { print("{0} {0}", 1, 2); }  // error: it uses 1 of them
KERNEL(lonely_subgroup_call) { if (ctx.local_index == 0) io.data[0] = subgroup_add(1); }  // error: part of the subgroup may not reach it

template <class T> struct One { MutStorage<T> items; };
template <class T> void touch(One<T>, Invocation) {}
struct Flagged { f32 x; bool on; };  // error: 'Flagged::on' holds a bool, which has no layout in a buffer; use weft::bool32
constexpr Compute<touch<Flagged>, 1> bool_member;
#pragma pack(push, 4)
struct Packed { f32 x; vec2f v; };  // error: 'Packed::v' is at byte 4, and WGSL needs it at 8
#pragma pack(pop)
constexpr Compute<touch<Packed>, 1> packed;
struct HasLoose { Storage<u32> in; f32 scale; };  // error: write `weft::Uniform<f32> scale;`, and read it as `*io.scale`
void loose_body(HasLoose io, Invocation) { print("{}", io.scale * f32(io.in[0])); }
constexpr Compute<loose_body, 1> loose;
