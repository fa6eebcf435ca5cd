// A dielectric sphere or disc half as wide as the domain, a source and a probe, inside 10 cells of PML.
// bench/meep_bench.py runs the same in Meep.
#include <fstream>
#include <weft/fdtd.hpp>
#include <weft/formats.hpp>

#include "timing.hpp"

namespace bench {
namespace {

using namespace weft::fdtd;

constexpr double cell = 1e-3;

/// `cells` is on each axis, the PML included.
Scene scene_of(std::size_t cells, std::size_t dimensions, Polarization polarization = Polarization::tmz) {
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

/// A scattering box needs a plane wave, which takes the place of the source.
Scene with_scattering_box(Scene scene) {
  const double width = scene.size[0];
  Scattering box{"box", {{0.2 * width, 0.2 * width, 0.2 * width}, {0.8 * width, 0.8 * width, 0.8 * width}}, {}};
  for (int i = 0; i <= 40; ++i) box.frequencies.push_back(3e9 + i * 0.15e9);
  scene.monitors.emplace_back(std::move(box));
  scene.sources = {PlaneWave{.amplitude = 10}};
  return scene;
}

/// Reports the wall time of a step, over `steps` of them.
void add_fdtd(const std::string& name, const Scene& scene, std::uint64_t steps) {
  add(name, {0}, [=](benchmark::State& state, std::size_t) {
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

/// Reports the wall time of 60 runs of 2000 steps, for which the source moves. It includes setting them up.
void add_b_scan(const std::string& name, bool steps_together) {
  add(name, {0}, [=](benchmark::State& state, std::size_t) {
    constexpr std::size_t traces = 60;
    Scene scene = scene_of(200, 2);
    scene.duration = 2000 * check(device(), scene).time_step;
    PreparedScene prepared(scene);
    const auto scene_at = [&](std::size_t trace) -> const PreparedScene& {
      Current source = std::get<Current>(scene.sources[0]);
      source.region.min[1] = source.region.max[1] += static_cast<double>(trace) * cell;
      prepared.set_sources({source});
      return prepared;
    };
    std::vector<double> peaks(traces);
    const auto take = [&](std::size_t trace, const Results& results) {
      peaks[trace] = std::ranges::max(results.table("probe").columns.back().values);
    };
    const auto run_traces = [&] {
      if (steps_together) return run(device(), Series{traces, scene_at, take});
      for (std::size_t trace = 0; trace < traces; ++trace) take(trace, run(device(), scene_at(trace)));
    };
    const auto repeat = [&](double /*warming_seconds*/) { return wall_seconds(run_traces); };
    measure(state, repeat, [&] { return std::ranges::min(peaks) > 1; }, 3);
  });
}

/// Reports the wall time from opening a scene's file to its results on the disk.
void add_job(const std::string& name, const std::filesystem::path& file) {
  add(name, {0}, [=](benchmark::State& state, std::size_t) {
    const std::filesystem::path out = std::filesystem::temp_directory_path() / ("weft-bench-" + name);
    const auto repeat = [&](double /*warming_seconds*/) {
      return wall_seconds([&] { weft::formats::Job::open(file, {.out = out})->run(device()); });
    };
    // By Mie's series it scatters 2.44 times what falls on it at 150 THz. The run ends while it still rings.
    const auto scatters_its_share = [&] {
      std::ifstream table(out / "ball.csv");
      std::string header;
      double frequency = 0;
      char comma = 0;
      double cross_section = 0;
      std::getline(table, header) >> frequency >> comma >> cross_section;
      return std::abs(cross_section / (std::numbers::pi * 1.5e-6 * 1.5e-6) / 2.44 - 1) < 0.15;
    };
    measure(state, repeat, scatters_its_share, 3);
    std::filesystem::remove_all(out);
  });
}

}  // namespace

void add_fdtd_benchmarks() {
  if (device().info().traits.is_wide) {
    add_fdtd("fdtd_2d", scene_of(8192, 2), 512);
    add_fdtd("fdtd_2d_tez", scene_of(8192, 2, Polarization::tez), 512);
    add_fdtd("fdtd_3d", scene_of(512, 3), 256);
    add_fdtd("fdtd_3d_monitors", with_scattering_box(scene_of(512, 3)), 256);
    add_fdtd("fdtd_3d_split", scene_of(1024, 3), 64);
    add_b_scan("fdtd_b_scan", true);
    add_b_scan("fdtd_b_scan_in_turn", false);
    add_job("fdtd_job", WEFT_BENCH_FOLDER "/sphere_with_monitors.toml");
  }
  add_fdtd("fdtd_200x200", scene_of(200, 2), 20'000);
  add_fdtd("fdtd_1000x1000", scene_of(1000, 2), 200);
  add_fdtd("fdtd_100x100x100", scene_of(100, 3), 200);
  add_fdtd("fdtd_200x200x200", scene_of(200, 3), 100);
}

}  // namespace bench
