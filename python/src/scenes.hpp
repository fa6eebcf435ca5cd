// Scenes and results between Python's plain values and the library's.
#pragma once

#include <weft/formats.hpp>

#include "calls.hpp"

namespace weft::python {

/// A table is a `dict`, or a tuple of its place and a `dict`. An array is the `bytes` of a .npy file.
formats::SceneValue scene_value_of(nb::handle value);

/// Each returns a tuple that starts with the kind of result. Its arrays are read-only, and keep the result.
nb::object plain_result(const formats::ResultValue& value);
nb::dict plain_results(const formats::NamedResults& results);

/// Returns the coordinates of the points on each axis, and those of the planes between them.
nb::tuple plain_lattice(const fdtd::Lattice& lattice);

}  // namespace weft::python
