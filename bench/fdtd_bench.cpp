// A dielectric sphere or disc half as wide as the domain, a source and a probe, inside 10 cells of PML.
// bench/meep_bench.py runs the same in Meep.
#include <weft/fdtd.hpp>

#include "timing.hpp"

namespace bench {
namespace {

using namespace weft::fdtd;

constexpr double cell = 1e-3;

/// `cells` is on each axis, the PML included.
Scene scene_of(std::size_t cells, std::size_t dimensions, Polarization polarization) {
  const double width = static_cast<double>(cells - 2 * Face().pml_cells) * cell;
  const auto at = [&](double x) { return Point{x, width / 2, dimensions == 3 ? width / 2 : 0}; };
  const Component component = polarization == Polarization::tmz ? Component::ez : Component::ey;
  const Point source = at(width / 4 - 10 * cell);
  return {.size = {width, width, dimensions == 3 ? width : 0},
          .cell = {cell, cell, cell},
          .polarization = polarization,
          .shapes = {{Sphere{at(width / 2), width / 4}, {.permittivity = 4}}},
          .sources = {Current{.component = component, .region = {source, source}, .waveform = Waveform::sine(6e9)}},
          .monitors = {Probe{"probe", {component}, at(width / 4 + 10 * cell)}},
          .duration = 1e-6};
}

/// Reports the wall time of a step, over `steps` of them.
void add_fdtd(const std::string& name, std::size_t cells, std::size_t dimensions, std::uint64_t steps,
              Polarization polarization = Polarization::tmz) {
  add(name, {0}, [=](benchmark::State& state, std::size_t) {
    const Scene scene = scene_of(cells, dimensions, polarization);
    device().trim();
    const std::uint64_t bytes_before = device().memory_use().buffer_bytes;
    std::optional<Simulation> simulation;
    const double setup_seconds = wall_seconds([&] { simulation.emplace(device(), scene); });
    const auto repeat = [&](double /*warming_seconds*/) {
      return wall_seconds([&] { simulation->take_steps(steps); }) / static_cast<double>(steps);
    };
    const auto wave_has_arrived = [&] {
      const Results results = simulation->results();
      return std::ranges::max(results.table("probe").columns.back().values) > 1;
    };
    measure(state, repeat, wave_has_arrived, 5);
    const weft::MemoryUse memory = device().memory_use();
    state.counters["cells"] = simulation->plan().cell_count();
    state.counters["bytes_a_cell"] = static_cast<double>(memory.buffer_bytes + memory.scratch_bytes - bytes_before) /
                                     simulation->plan().cell_count();
    state.counters["setup_s"] = setup_seconds;
  });
}

}  // namespace

void add_fdtd_benchmarks() {
  if (device().info().traits.is_wide) {
    add_fdtd("fdtd_2d", 8192, 2, 512);
    add_fdtd("fdtd_2d_tez", 8192, 2, 512, Polarization::tez);
    add_fdtd("fdtd_3d", 512, 3, 256);
    add_fdtd("fdtd_3d_split", 1024, 3, 64);
  }
  add_fdtd("fdtd_200x200", 200, 2, 20'000);
  add_fdtd("fdtd_1000x1000", 1000, 2, 200);
  add_fdtd("fdtd_100x100x100", 100, 3, 200);
  add_fdtd("fdtd_200x200x200", 200, 3, 100);
}

}  // namespace bench
