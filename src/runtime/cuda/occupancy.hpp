#pragma once

#include "runtime/cuda/nvrtc.hpp"

namespace weft::detail {

/// Compiles a printed kernel, with fewer registers than the assembler would take if that lets one more block run.
///
/// While a block waits at a barrier, only other blocks can keep its multiprocessor busy. The assembler does not weigh
/// that: it gives a tiled matrix product 157 registers, where 128 are enough and a quarter faster.
std::string compile_for_occupancy(const Nvrtc& nvrtc, const std::string& source, unsigned block_threads,
                                  bool has_barriers);

}  // namespace weft::detail
