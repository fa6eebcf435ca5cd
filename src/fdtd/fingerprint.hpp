#pragma once

#include "fdtd/model.hpp"

namespace weft::fdtd {

/// Of all that decides how this rank's share steps and what it gathers, but for the sources' signals.
u64 fingerprint_of(const Model& model);

}  // namespace weft::fdtd
