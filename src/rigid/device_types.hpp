// The engine's records of shapes, colliders and trees. They lie among the public headers, because users' kernels inline
// the queries that read them. The engine's own code uses them without their namespace.
#pragma once

#include <cstdint>
#include <weft/detail/rigid/broad_phase.hpp>
#include <weft/rigid/state.hpp>

namespace weft::rigid {

using namespace detail;
using std::size_t;

}  // namespace weft::rigid
