// A small grid leaves most of a GPU idle, and its step takes as long as its dispatches. So several runs on equal grids
// step as one *stack*: a grid that has them one after the other on its last axis. No field crosses the walls at the
// ends of that axis, so each *member* has the bits of a run on its own.
#pragma once

#include "fdtd/model.hpp"

namespace weft::fdtd {

/// Returns how many models like this one should step together, which is 1 for most.
size_t most_in_stack(const Model& model, const DeviceInfo& device, double max_buffer_bytes);

/// Returns whether two models can be members of one stack, if each can be in any.
bool can_stack(const Model& first, const Model& second);

/// Returns the coefficients of the stack. The members' signals follow each other in a step's row.
SlabModel stack_slabs(std::span<const Model* const> members);

}  // namespace weft::fdtd
