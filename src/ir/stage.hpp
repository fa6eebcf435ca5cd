// What a vertex or a fragment function takes from the rasteriser and gives to it.
#pragma once

#include <array>
#include <string>
#include <vector>
#include <weft/kernel/vector.hpp>

#include "ir/expr.hpp"

namespace weft::ir {

enum class Stage { compute, vertex, fragment };

/// These are WebGPU's limits, less the location that it may charge for the built-in inputs.
inline constexpr u32 most_varying_ports = 15;
inline constexpr u32 most_color_ports = 8;

/// A scalar or a vector of 32-bit scalars that enters or leaves a stage. weftc packs the members of the user's struct
/// into these. Its variable is in `Space::input` or `Space::output`.
struct Port {
  enum class Kind { position, smooth, flat, color, depth };

  VariableRef variable;
  Kind kind;
  std::vector<u32> offsets;  ///< Says where each component lies in the C++ struct, in bytes.
};

/// The ports of one direction, as words. A vertex stage has the position first, and a fragment stage the colours. The
/// inputs of a fragment stage are the outputs of its vertex stage.
using PortValues = std::array<vec4u, most_varying_ports + 1>;

/// One run of a stage on the CPU.
struct StageInvocation {
  u32 vertex_index = 0;
  u32 instance_index = 0;
  bool is_front_facing = false;
  /// It runs only for its neighbours' derivatives, as it covers nothing or was discarded. Its faults do not count.
  bool is_helper = false;
  /// The interpreter sets this if a helper has had a fault that would end or corrupt a program in native code.
  bool would_crash = false;
  PortValues inputs;
  PortValues outputs;
};

/// Says which vertex or pixel it is, as in "at vertex 3 of instance 0".
std::string stage_place(Stage stage, const StageInvocation& invocation);

}  // namespace weft::ir
