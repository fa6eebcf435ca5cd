// The keys of a material that make it a crystal, or nonlinear.
#pragma once

#include <functional>
#include <weft/fdtd/shapes.hpp>

#include "scenes/description/entry.hpp"

namespace weft::formats {

/// Makes a material from a table whose permittivity is a list.
fdtd::Material make_crystal(const Entry& table);

/// `frequency` gives that at which `n2` holds, and is called only if the material's index depends on it.
void add_nonlinearity(const Entry& table, fdtd::Material& material, const std::function<double()>& frequency);

}  // namespace weft::formats
