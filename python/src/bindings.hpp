// Each of these adds one part of `weft._core`, whose signatures are in weft/_core.pyi.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace weft::python {

namespace nb = nanobind;

void bind_calls(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_views(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_primitives(nb::module_& module);
void bind_scenes(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_fields(nb::module_& module);
void bind_layouts(nb::module_& module);
void bind_materials(nb::module_& module);
void bind_gradients(nb::module_& module);
void bind_world(nb::module_& module);

}  // namespace weft::python
