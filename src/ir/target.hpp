// What a kernel is lowered for. One kernel becomes one shader for each target that it is dispatched with.
#pragma once

#include <vector>

#include "ir/type.hpp"

namespace weft::ir {

/// What one dispatch binds to a member of the layout, as far as it changes the code.
struct BindingShape {
  Word constant = 0;       ///< The value of a `Constant`, or the traits of a texture or a sampler.
  bool in_buffer = false;  ///< A `Uniform` was given as a view.
  u32 count_slot = 0;      ///< It is above 0 if the view's length is on the device. Views with one count share a slot.
  bool buffer_written = false;  ///< Another binding writes to this buffer. WebGPU then wants `read_write` here too.
  bool count_written = false;   ///< Another binding writes to the buffer that holds the count.
  bool quads = false;           ///< The view can be bound as vectors of four, for `load4` and `store4`.
  u32 alignment = 0;  ///< Where views are bound by their addresses: a power of two, up to 16, that divides this one's.

  auto operator<=>(const BindingShape&) const = default;
};

struct Target {
  /// The shader is for another engine. Whole buffers are bound, the grid is dispatched as it is, and constants are
  /// overrides.
  bool standalone = false;
  bool for_naga = true;  ///< naga refuses the directive `enable subgroups`, which the standard demands.
  bool subgroups = true;
  u32 subgroup_size = 0;  ///< If every pipeline of the device has the same. Otherwise 0.
  /// The device's `subgroupBarrier` is known to order atomics in workgroup memory.
  bool subgroup_atomics_barrier = false;
  bool fused_multiply_add = false;  ///< The device's `fma` is known to round only once.
  bool has_loop_limit = false;      ///< It is lavapipe, which ends loops early.
  u32 storage_bindings = 0;         ///< The most that a kernel may have. Large tables take one if it is left.
  bool folded_grid = false;         ///< The grid comes from a `GridRecord`.
  u32 first_message = 0;            ///< Added to the numbers of the module's messages, as kernels share a log.
  std::vector<BindingShape> bindings;
  bool long_integers = false;        ///< The target has integers of 64 bits.
  u32 workgroup_bytes = 16 << 10;    ///< The most workgroup memory that a kernel may have.
  bool unrolls_short_loops = false;  ///< The driver cannot, and runs them much faster when they are unrolled.

  auto operator<=>(const Target&) const = default;
};

/// The uniform that places views inside their bindings has one of these for each storage binding of the layout.
struct ViewRecord {
  u32 first;     ///< The elements between the start of the binding and the view.
  u32 size;      ///< The number of elements, or the capacity if there is a count on the device.
  u32 count_at;  ///< The words between the start of the count's binding and the count.
};

/// What a binding that the lowered kernel uses is for.
enum class Role {
  member,  ///< It is the layout's member of that index.
  views,   ///< It holds the `ViewRecord`s.
  grid,    ///< It holds a `GridRecord`.
  count,   ///< It holds the count of the layout's member of that index.
  log,     ///< It is the log that messages.hpp describes.
  tables,  ///< It holds `Shader::table_words`.
  locks,   ///< It holds locks for atomics of 64 bits. It may have any number of words, which start and end as zeros.
};

}  // namespace weft::ir
