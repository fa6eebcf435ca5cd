// The width of the CPU's vectors and the number of its threads change no bit of a run.
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

/// Its rows hold packs of each width. In 3D it has several bands, and too few layers for the blocks of many threads.
Scene wide_scene(Component component, bool is_3d, Boundary boundary) {
  Scene scene = busy_scene(component, is_3d);
  scene.size = {151 * mm, (is_3d ? 60 : 420) * mm, is_3d ? 13 * mm : 0};
  scene.set_boundary(boundary);
  for (auto& faces : scene.faces) faces[0].pml_cells = faces[1].pml_cells = 3;
  scene.faces[0][0].pml_cells = 21;
  const double z = scene.size[2] / 2;
  scene.shapes.push_back({Sphere{{120 * mm, 30 * mm, z}, 19.3 * mm}, {.permittivity = 3, .permeability = 2}});
  // This current stirs every row and every wall from the first step on.
  scene.sources.emplace_back(
      Current{"all", component, {{0, 0, 0}, {70.4 * mm, scene.size[1], 2 * z}}, 1, Waveform::ricker(25e9, 25e-12)});
  scene.sources.emplace_back(
      Current{"end", component, at({149 * mm, 2 * mm, z}), 1e-3, Waveform::ricker(25e9, 25e-12)});
  scene.monitors.emplace_back(Snapshots{"fields", scene.components(), {}, {70e-12}});
  return scene;
}

TEST(HostSweep, GivesTheSameBitsWithAnyVectorsAndThreads) {
  for (const auto& [component, is_3d] : {std::pair(ez, false), {ey, false}, {ez, true}}) {
    for (const Boundary boundary : {Boundary::pml, Boundary::periodic, Boundary::pmc}) {
      const Scene scene = wide_scene(component, is_3d, boundary);
      const Results expected = run(Device::open({.name = "host", .threads = 1, .vector_bits = 128}), scene);
      for (const auto& [threads, bits] : {std::pair(2U, 256U), {7, 512}}) {
        SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << int(boundary) << ", " << bits << " bits");
        expect_same(run(Device::open({.name = "host", .threads = threads, .vector_bits = bits}), scene), expected);
      }
    }
  }
}

TEST(HostSweep, TheWidthOfVectorsCanBeLimited) {
  EXPECT_EQ(Device::open({.name = "host", .vector_bits = 128}).info().traits.vector_bits, 128);
  EXPECT_FAILS(Device::open({.name = "host", .vector_bits = 64}), "64 bits", "128, 256 or 512");
}

}  // namespace
}  // namespace weft::fdtd
