// The passes that make a module legal WGSL, and work around its compilers and drivers. ../lower.cpp runs them in order.
#pragma once

#include "ir/module.hpp"

namespace weft::ir {

/// Makes `abs` exact for subnormal floats.
void keep_subnormal_magnitudes(Module& module);

/// Makes a kernel fail if lavapipe has cut one of its loops short. It adds `loop_limit_failure` to the messages.
void watch_loop_limit(Module& module);

/// Adds each view's start to its indices, takes its size from the `ViewRecord`s, and replaces `load4` and `store4`.
void lower_views(Module& module, const Target& target);

/// Sums floats across a subgroup before they are added to one place.
void sum_across_subgroups(Module& module);

/// Turns each binding that holds short integers into an array of words.
void pack_bindings(Module& module, const Target& target);

/// Does the same for workgroup memory, if that would not fit with a word for each short integer.
void pack_workgroup_memory(Module& module, const Target& target);

/// Gives shared memory the types that WGSL needs there, converts what is loaded and stored, and emulates the atomics
/// that WGSL lacks.
void choose_stored_types(Module& module, const Target& target);

/// Replaces switches, subgroup calls and conversions of `f32` that have scalars of 64 bits with those on words.
void lower_long_operations(Module& module, const Target& target);

/// Holds each short integer in one of 32 bits.
void widen_short_integers(Module& module);

/// Holds each long integer in a pair of words.
void split_long_integers(Module& module);

/// Where WGSL's stricter rules for uniforms cannot match a C++ layout, reads the uniform as words or binds it as
/// storage.
void relax_uniforms(Module& module, const Target& target);

/// Keeps a driver from folding away the NaN or the signed zero of `x * 0` and its like. Run it just before
/// `lower_opaque`.
void keep_special_values(Module& module);

/// Makes a shuffle up or down give a lane its own value where there is no other.
void bound_shuffles(Module& module);

/// Unrolls short loops a few times over, since a driver cannot unroll naga's.
void unroll_partly(Module& module);

/// Moves large tables to a buffer, if the target has a binding to spare.
void bind_tables(Module& module, const Target& target);

/// Replaces operations that WGSL lacks, or that mean something else on some GPU.
void replace_operations(Module& module, const Target& target);

/// Makes the workgroup one row where naga or lavapipe needs that.
void flatten_workgroup(Module& module, const Target& target);

/// Returns a `u32` of 0 that no driver can fold, and that is uniform in a compute shader. Only the entry can compute
/// it.
ExprRef unknown_zero(const Module& module);

/// Gives each texture the type that WGSL needs for what is bound to it.
void bind_textures(Module& module, const Target& target);

/// Moves each `discard` to the end of a function that takes derivatives.
void defer_discards(Module& module);

/// Replaces `opaque` with bit operations that a driver cannot see through.
void lower_opaque(Module& module);

/// Hides the constants that WGSL compilers refuse, even in code that never runs, behind a call.
void hide_constants(Module& module);

/// Computes the ids from a `GridRecord`, for grids that are too long for WebGPU or that the device wrote.
void unfold_grid(Module& module);

}  // namespace weft::ir
