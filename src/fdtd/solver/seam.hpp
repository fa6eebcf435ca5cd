// A term that crosses a Bloch face. The kernels and the host both read this file.
#pragma once

#include "fdtd/solver/coupling.hpp"

namespace weft::fdtd {

struct SeamTerm {
  vec2f weight;  ///< It is a complex number.
  u32 source;
};

}  // namespace weft::fdtd
