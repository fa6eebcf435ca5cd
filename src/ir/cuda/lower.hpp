#pragma once

#include "ir/shader.hpp"

namespace weft::ir {

/// Runs all passes and prints CUDA C++ that needs no header. Give it a module that is fresh from its text.
///
/// The kernel's parameters follow `Shader::resources`:
///  - A uniform is its value, or a pointer to that if its space is `storage`.
///  - A buffer and the log are each a pointer and a `u32` size, and a count is a pointer.
///  - The grid is a pointer to a `GridRecord`, and three `u32` sizes that hold if the pointer is null.
///
/// Workgroup memory of more than `most_static_shared_bytes` is dynamic shared memory, which the launch must ask for.
/// The macro `LEAST_BLOCKS`, if it is defined, limits the registers so that a multiprocessor runs that many blocks.
Shader lower_to_cuda(Module module, const Target& target);

inline constexpr u32 most_static_shared_bytes = 48 << 10;

/// Every driver takes 4096 bytes of parameters. A buffer takes 16 of them, and uniforms by value get the rest.
inline constexpr u32 most_cuda_pointers = 96;
inline constexpr u32 most_bytes_by_value = 4096 - 16 * most_cuda_pointers;

inline constexpr u32 warp_size = 32;

}  // namespace weft::ir
