// The extension module `weft._core`. It has no types and few checks: the Python around it has both.
#include "bindings.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it
NB_MODULE(_core, module) {
  using namespace weft::python;
  // Python need not free every object before it exits.
  nb::set_leak_warnings(false);
  module.attr("version") = WEFT_VERSION;
  bind_calls(module);
  bind_devices(module);
  bind_views(module);
  bind_dlpack(module);
  bind_kernels(module);
  bind_primitives(module);
  bind_scenes(module);
  bind_runs(module);
  bind_fields(module);
  bind_layouts(module);
  bind_materials(module);
  bind_gradients(module);
  bind_world(module);
}
