// Code that weftc must refuse. refusals.sh checks that each `error:` and `note:` comment is matched by a diagnostic at
// its line that holds that text, that there is no other error, and that none names the standard library's insides.
// clang-format off
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <variant>
#include <vector>
#include <weft/kernel.hpp>

using namespace weft;

struct Io { MutStorage<i32> data; MutStorage<i32> other; MutStorage<f32> reals; };

#define KERNEL(name) void name##_body(Io io, Invocation ctx); constexpr Compute<name##_body, 64> name; void name##_body(Io io, Invocation ctx)

constexpr Compute<+[](Io io, Invocation) { io.data[0] = 7; }, 64> unnamed;  // error: this kernel is a lambda

i32 twice(i32 x) { return 2 * x; }
i32 thrice(i32 x) { return 3 * x; }
KERNEL(chosen_function) { io.data[0] = (io.data[1] > 0 ? twice : thrice)(4); }  // error: chooses between functions or members at run time
KERNEL(changed_function) { auto f = twice; f = thrice; io.data[0] = f(1); }  // error: must be known at compile time
KERNEL(wide_load) { io.reals[0] = reinterpret_cast<vec4f*>(io.reals.data())->y; }  // error: cannot reinterpret a 'float *' as a 'vec4f *'; use std::bit_cast
KERNEL(address_as_number) { io.data[0] = std::uintptr_t(io.data.data()) % 16; }  // error: pointers are not numbers
KERNEL(shuffled_pointer) { *subgroup_shuffle(&io.data[ctx.local_index], 0) = 1; }  // error: cannot pass between lanes
KERNEL(odd_bytes) { std::memcpy(io.data.data(), io.other.data(), ctx.local_index); }  // error: write it as `count * sizeof(int)`
struct Inside { i32 items[2] = {}; i32* top = items; };
KERNEL(moved_self_pointer) { Inside pair[2] = {Inside{}, Inside{}}; io.data[0] = *pair[0].top; }  // error: holds its own address
KERNEL(merges) { std::inplace_merge(io.data.begin(), io.data.begin() + 1, io.data.end()); }  // error: 'std::inplace_merge' cannot run on a GPU
KERNEL(variant) { std::variant<i32, f32> v = 1; io.data[0] = std::get<0>(v); }  // error: 'std::variant<i32, f32>' has no form on a GPU
KERNEL(prints) { printf("x[%u] = %5.2f%%\n", ctx.local_index, io.reals[0]); }  // error: write `weft::print("x[{}] = {:5.2f}%", ctx.local_index, io.reals[0])`

i32 factorial(i32 n) { return n < 2 ? 1 : n * factorial(n - 1); }  // error: 'factorial' is recursive
i32 middle(i32 n) { return factorial(n); }  // note: in 'factorial', called from 'middle'
KERNEL(recursion) { io.data[0] = middle(io.data[1]); }  // note: in 'middle', called from 'recursion_body'

KERNEL(long_double) { io.reals[0] = f32(io.reals[0] * 0.1L); }  // error: a GPU has no 'long double'
KERNEL(lockstep) { volatile i32* seen = io.data.begin(); seen[0] = 1; }  // error: 'volatile' does not order
KERNEL(wide_product) { io.data[0] = i32((__int128(io.data[1]) * io.data[2]) >> 64); }  // error: use u64, and multiply_high
KERNEL(ordered) { std::atomic_ref<i32>(io.data[0]).store(1, std::memory_order_release); }  // error: relaxed order only
KERNEL(atomic_byte) { u8 byte = 0; std::atomic_ref<u8>(byte) += 1; }  // error: use an integer or a float of 32 or 64 bits
KERNEL(wide_matrix) { mat<5, 3> m; io.reals[0] = m[io.data[0]].x; }  // error: give it 2 to 4 columns
KERNEL(real_part) { io.reals[0] = __real__ io.reals[1]; }  // error: cannot run on a GPU

struct Shape { virtual i32 sides() const { return 0; } };
KERNEL(virtual_call) { Shape shape; io.data[0] = shape.sides(); }  // error: a GPU has no virtual calls
KERNEL(heap) { auto p = new i32; }  // error: a GPU has no heap
KERNEL(vector) { std::vector<i32> v(3); }  // error: uses the heap
KERNEL(throws) { if (io.data[0] < 0) throw 1; }  // error: a GPU has no exceptions
KERNEL(catches) { try { io.data[0] = 1; } catch (...) {} }  // error: a GPU has no exceptions
KERNEL(jumps) { goto end; end: io.data[0] = 1; }  // error: use break, continue or return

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
  workgroup_barrier();  // error: in place of `if (ctx.local_index > 0) return;` write `const bool active = !(ctx.local_index > 0);`
}
void wait_for_all() { workgroup_barrier(); }  // error: non-uniform control flow
KERNEL(barrier_in_uneven_loop) {
  for (u32 i = 0; i < ctx.local_index; ++i) wait_for_all();  // note: in 'wait_for_all', called from
}
KERNEL(barrier_on_written_memory) { if (io.data[0] > 0) workgroup_barrier(); }  // error: workgroup_uniform_load
KERNEL(print_with_percent) { print("x[%u]\n", ctx.global_id.x); }  // error: it uses 0 of them, since % starts no field
KERNEL(print_with_spare_value) { print("{0} {0}", 1, 2); }  // error: it uses 1 of them
KERNEL(lonely_subgroup_call) { if (ctx.local_index == 0) io.data[0] = subgroup_add(1); }  // error: part of the subgroup may not reach it
KERNEL(ragged_subgroup_call) { if ((ctx.local_index + 1) / 32 == 0) io.data[0] = subgroup_add(1); }  // error: part of the subgroup may not reach it
KERNEL(subgroup_call_by_remainder) { if (ctx.local_index % 32 < 2) io.data[0] = subgroup_add(1); }  // error: part of the subgroup may not reach it
KERNEL(subgroup_call_at_bound) { if (ctx.local_index <= 32) io.data[0] = subgroup_add(1); }  // error: part of the subgroup may not reach it
KERNEL(subgroup_call_below_zero) { if ((i32(ctx.local_index) - 32) / 32 == 0) io.data[0] = subgroup_add(1); }  // error: part of the subgroup may not reach it
KERNEL(barrier_in_one_subgroup) { if (ctx.local_index / 32 == 0) workgroup_barrier(); }  // error: part of the workgroup may not reach it

// Each fault is reported once, and what follows from it is not.
KERNEL(many_faults) {
  std::vector<i32> list(3);  // error: uses the heap
  list.push_back(1);
  if (list[0] + total > 0) {  // error: 'total' is a mutable global
    workgroup_barrier();
    std::for_each(io.data.begin(), io.data.end(), [](i32 x) { if (x < 0) throw x; });  // error: a GPU has no exceptions
  }
  WEFT_UNROLL for (i32 i = 0; i < elsewhere(factorial(io.data[0])); ++i) io.other[i] = list[i];  // error: 'elsewhere' has no definition
  if (ctx.local_index == 1) return;
  workgroup_barrier();  // error: non-uniform control flow
  workgroup_barrier();
  if (ctx.local_index == 2) subgroup_add(1);  // error: part of the subgroup may not reach it
}
constexpr Compute<many_faults_body, 32> the_same_faults;

template <class T> struct One { MutStorage<T> items; };
template <class T> void touch(One<T>, Invocation) {}
struct Flagged { f32 x; bool on; };  // error: 'Flagged::on' holds a bool, which has no layout in a buffer; use weft::bool32
constexpr Compute<touch<Flagged>, 1> bool_member;
#pragma pack(push, 4)
struct Packed { f32 x; vec2f v; };  // error: 'Packed::v' is at byte 4, and WGSL needs it at 8
#pragma pack(pop)
constexpr Compute<touch<Packed>, 1> packed;
struct Linked { i32 value; Linked* next; };  // error: 'Linked::next' holds a pointer, which means nothing in a buffer; store an index
constexpr Compute<touch<Linked>, 1> linked;
struct HasLoose { Storage<u32> in; f32 scale; };  // error: write `weft::Uniform<f32> scale;`, and read it as `*io.scale`
void loose_body(HasLoose io, Invocation) { print("{}", io.scale * f32(io.in[0])); }
constexpr Compute<loose_body, 1> loose;

struct Mesh { PerVertex<vec4f> corners; Texture2D<vec4f> image; Sampler sampler; };
struct Shaded { vec4f position; vec2f uv; };
Shaded plain_vertex(Mesh io) { return {*io.corners, {}}; }
vec4f sample_in_branch(Mesh io, Shaded in) {
  if (in.uv.x > 0)  // note: invocations may part here
    return io.image.sample(io.sampler, in.uv);  // error: sample is in non-uniform control flow: part of the draw may not reach it; it takes derivatives
  return {};
}
constexpr Render<plain_vertex, sample_in_branch> divergent_sample;
vec4f own_vertex(Mesh io, Shaded) {
  workgroup_barrier();  // error: only a compute kernel can call workgroup_barrier
  return io.corners[0];
}
constexpr Render<plain_vertex, own_vertex> wrong_stage;
vec4f corner_fragment(Mesh io, Shaded) { return *io.corners; }  // error: only a vertex function has an element of its own
constexpr Render<plain_vertex, corner_fragment> vertex_in_fragment;
void slope_body(Io io, Invocation) {
  io.reals[0] = dpdx(io.reals[1]);  // error: only a fragment function can call dpdx
  discard();  // error: only a fragment function can call discard
}
constexpr Compute<slope_body, 1> slope_in_kernel;
struct Counting { MutStorage<u32> counts; };  // error: 'counts' can be written, and a vertex or a fragment function only reads
vec4f counting_vertex(Counting) { return {}; }
constexpr Render<counting_vertex> writing_draw;
struct WithHalf { vec4f position; f16 weight; };  // error: a 'f16' cannot pass from a vertex to its fragments
WithHalf half_vertex(Mesh) { return {}; }
constexpr Render<half_vertex> half_varying;
struct WithMatrix { mat2x2f m; };  // error: a fragment function cannot give a 'mat2x2f' to a target
WithMatrix matrix_fragment(Mesh, Shaded) { return {}; }
constexpr Render<plain_vertex, matrix_fragment> matrix_target;
