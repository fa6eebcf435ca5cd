// A grid in several buffers, and a run in several sittings, give the bits of a plain run.
#include <cstring>
#include <fstream>
#include <thread>

#include "base/checksum.hpp"
#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/busy_scene.hpp"
#include "fdtd/domain_decomposition.hpp"

namespace weft::fdtd {
namespace {

/// Longer on its last axis, with shapes and sources all along it, and each pair of faces there.
Scene long_scene(Component component, bool is_3d, Boundary low, Boundary high) {
  Scene scene = busy_scene(component, is_3d);
  const size_t last = is_3d ? 2 : 1;
  scene.size[last] = 17 * mm;
  scene.faces[last] = {Face{low, 3}, Face{high, 4}};
  const auto point = [&](double along) { return is_3d ? Point{4 * mm, 3 * mm, along} : Point{4 * mm, along, 0}; };
  scene.shapes.push_back({Sphere{point(15.3 * mm), 2.6 * mm}, {.permittivity = 5}});
  scene.shapes.push_back({Sphere{point(9 * mm), 2.4 * mm}, scene.shapes[0].material});
  const Waveform pulse = Waveform::ricker(25e9, 25e-12);
  scene.sources.emplace_back(Current{"along", component, {point(0.5 * mm), point(16.5 * mm)}, 0.1, pulse});
  scene.sources.emplace_back(
      VoltageSource{"hard", component == ez ? Axis::z : Axis::y, point(12 * mm), 0, 0.01, pulse});
  scene.monitors.emplace_back(Snapshots{"all", scene.components(), {}, {70e-12}});
  scene.monitors.emplace_back(Probe{"end", {component}, point(17 * mm)});
  return scene;
}

/// It is long enough for deep halos. Its shapes and currents cross every cut, and its high PML may reach one.
Scene tall_scene(Component component, bool is_3d, Boundary low, Boundary high, Smoothing smoothing) {
  Scene scene = busy_scene(component, is_3d);
  const size_t last = is_3d ? 2 : 1;
  const double length = (is_3d ? 130 : 450) * mm;
  scene.size[last] = length;
  scene.faces[last] = {Face{low, 3}, Face{high, is_3d ? 90U : 320U}};
  scene.smoothing = smoothing;
  // Smoothed surfaces of lossy materials, and lines, keep the halos shallow.
  const Material lossless{.permittivity = 5};
  const Material material = smoothing == Smoothing::none ? scene.shapes[0].material : lossless;
  scene.shapes.clear();
  scene.sources.pop_back();
  const auto point = [&](double along) { return is_3d ? Point{4 * mm, 3 * mm, along} : Point{4 * mm, along, 0}; };
  for (int i = 0; i * 5.3 * mm < length; ++i)
    scene.shapes.push_back({Sphere{point(i * 5.3 * mm), 2.4 * mm}, i % 3 == 0 ? lossless : material});
  scene.sources.emplace_back(
      Current{"along", component, {point(0.5 * mm), point(length - 0.5 * mm)}, 0.1, Waveform::ricker(25e9, 25e-12)});
  scene.monitors.emplace_back(Snapshots{"all", scene.components(), {}, {9e-12, 33e-12, 70e-12}});
  for (int i = -2; i <= 2; ++i)
    scene.monitors.emplace_back(
        Probe{"cut" + std::to_string(i + 2), scene.components(), point(length / 2 + i * 0.7 * mm)});
  return scene;
}

/// Returns a limit on buffers that splits a scene in two, and expects deep halos there.
double bytes_for_deep_halos(const Device& device, const Scene& scene) {
  const YeeGrid whole(scene);
  const double bytes = 0.8 * field_bytes(whole, whole.subdomain());
  const PreparedScene prepared(scene);
  const Model model = Model::make(Discretization::of(prepared), device.info(), Pass::main, {.max_buffer_bytes = bytes});
  EXPECT_GT(model.slabs.size(), 1);
  EXPECT_GT(model.halo_steps, 1);
  return bytes;
}

using Splitting = test::OnDevice;
using DeepHalos = test::OnDevice;

TEST_P(DeepHalos, ChangeNoBit) {
  using enum Boundary;
  for (const auto& [component, is_3d] : {std::pair(ez, true), {ey, false}, {ez, false}}) {
    for (const auto& [low, high] : {std::pair(periodic, periodic), {pmc, pml}, {pml, pec}}) {
      for (const Smoothing smoothing : {Smoothing::none, Smoothing::subpixel}) {
        SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << int(low) << int(smoothing));
        Scene scene = tall_scene(component, is_3d, low, high, smoothing);
        if (low == pmc) scene.pml_terms.resize(2, {.sigma = {.max = 0.1}});
        expect_same(run(device, scene, {.max_buffer_bytes = bytes_for_deep_halos(device, scene)}), run(device, scene));
      }
    }
  }
}

TEST_P(Splitting, SmallBuffersChangeNoBit) {
  using enum Boundary;
  std::vector<std::pair<Boundary, Boundary>> faces{
      {periodic, periodic}, {pml, pmc}, {pmc, pml}, {pml, pml}, {pec, pec}};
  if (GetParam() != "host") faces.resize(GetParam() == "checked" ? 1 : 2);
  for (const auto& [component, is_3d] : {std::pair(ez, true), {ey, false}, {ez, false}}) {
    for (const auto& [low, high] : faces) {
      SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << int(low) << int(high));
      const Scene scene = long_scene(component, is_3d, low, high);
      const Results whole = run(device, scene);
      for (const double bytes : {100.0, is_3d ? 30e3 : 1.9e3}) {
        if (GetParam() == "checked" && bytes == 100) continue;
        EXPECT_GT(check(device, scene, {.max_buffer_bytes = bytes}).slabs, 1);
        expect_same(run(device, scene, {.max_buffer_bytes = bytes}), whole);
      }
    }
  }
}

using Bands = test::OnDevice;

TEST_P(Bands, ALargeLayerAgreesWithTheHost) {
  Scene scene{.size = {1100 * mm, 245 * mm, 3 * mm}, .cell = {mm, mm, mm}, .duration = 20e-12};
  scene.set_boundary(Boundary::periodic);
  const Box across{{9 * mm, 0, mm}, {9 * mm, 245 * mm, mm}};
  scene.sources = {Current{"line", ez, across, 1, Waveform::ricker(25e9, 10e-12)}};
  scene.monitors = {Snapshots{"near", {ez}, {between_x(5 * mm, 13 * mm)}, {20e-12}}};
  const std::vector<float> expected = run(host(), scene).frames("near").values;
  EXPECT_LT(worst_difference(run(device, scene).frames("near").values, expected), 2e-6 * peak(expected));
}

WEFT_TEST_ON(Bands, test::webgpu_device_names());
WEFT_TEST_ON(DeepHalos, test::fast_device_names());
WEFT_TEST_ON(Splitting, test::device_names());

class Resuming : public test::OnDevice {
 protected:
  ~Resuming() override { remove_checkpoints(file); }

  /// Stops at the observer's first call from `step` of a pass on, which leaves a checkpoint.
  void interrupt(const Scene& scene, std::uint64_t step, bool normalising = false) {
    const auto goes_on = [&](const Progress& at) { return at.is_normalizing != normalising || at.steps_done < step; };
    Scene slow = scene;
    Waveform& first = std::visit([](auto& source) -> Waveform& { return source.waveform; }, slow.sources[0]);
    // The observer is called by the clock, so each batch must take a while.
    first.value = [&, value = first.value](double time) {
      if (is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      return value(time);
    };
    is_slow = false;
    const auto observer = [&](const Progress& at) {
      is_slow = true;
      return goes_on(at);
    };
    ASSERT_EQ(run(device, slow, {observer, nullptr, Checkpoints{file, 0, true}, buffer_bytes}).ending,
              Ending::unfinished);
  }

  Results resume(const Scene& scene) {
    return run(device, scene, {{}, nullptr, Checkpoints{file, 1e9, true}, buffer_bytes});
  }

  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  bool is_slow = false;
  double buffer_bytes = 40e3;
};

TEST_P(Resuming, EverySourceAndMonitorGoesOnToTheSameBits) {
  Scene scene = long_scene(ez, true, Boundary::pml, Boundary::pml);
  scene.duration = 500e-12;
  const Results unbroken = run(device, scene);
  interrupt(scene, 5);
  interrupt(scene, 90);
  expect_same(resume(scene), unbroken);
}

TEST_P(Resuming, ARunGoesOnWithTheHalosThatItBeganWith) {
  Scene scene = tall_scene(ey, false, Boundary::pml, Boundary::pml, Smoothing::none);
  scene.duration = 500e-12;
  buffer_bytes = bytes_for_deep_halos(device, scene);
  const Results unbroken = run(device, scene);
  for (const bool are_deep : {true, false}) {
    {
      const ScopedBlocking forced(are_deep);
      interrupt(scene, 21);
    }
    EXPECT_TRUE(can_resume(device, scene, {{}, nullptr, Checkpoints{file, 1e9, true}, buffer_bytes}));
    expect_same(resume(scene), unbroken);
    remove_checkpoints(file);
  }
}

TEST_P(Resuming, ACheckpointGoesOnOnAnyDevice) {
  for (const std::string& name : fast_device_names()) {
    for (const bool is_3d : {false, true}) {
      Scene scene = long_scene(ez, is_3d, Boundary::pml, Boundary::pml);
      scene.duration = 500e-12;
      const Results unbroken = run(device, scene);
      interrupt(scene, 40);
      const Results resumed = run(test::shared_device(name), scene, {{}, nullptr, Checkpoints{file, 1e9, true}, 40e3});
      remove_checkpoints(file);
      for (const Table::Column& column : unbroken.table("probe").columns)
        EXPECT_LE(worst_difference(resumed.table("probe")[column.name], column.values), 1.5e-5 * peak(column.values))
            << name;
    }
  }
}

TEST_P(Resuming, BothPassesOfARunThatEndsByDecayGoOn) {
  Scene scene = line_scene(40 * mm, mm);
  scene.shapes = {{between_x(15 * mm, 22 * mm), {.permittivity = 4}}};
  scene.sources = {PlaneWave{.waveform = Waveform::pulse({5e9, 25e9})}};
  scene.monitors = {Transmission{"slab", plane_x(8 * mm), plane_x(32 * mm), {10e9, 15e9}}};
  scene.decay = 1e-3;
  const Results unbroken = run(device, scene);
  interrupt(scene, 20, true);
  interrupt(scene, 20);
  expect_same(resume(scene), unbroken);
}

TEST_P(Resuming, ADamagedOrForeignCheckpointIsRefused) {
  const Scene scene = small_scene();
  interrupt(scene, 5);
  Scene other = scene;
  other.shapes = {{square({9 * mm, 9 * mm}, 3 * mm), {.permittivity = 2}}};
  EXPECT_FAILS(resume(other), "another scene");
  other = scene;
  std::get<Current>(other.sources[0]).amplitude = 1.01;
  EXPECT_FAILS(resume(other), "this checkpoint is of");

  std::ostringstream whole;
  whole << std::ifstream(file, std::ios::binary).rdbuf();
  const auto resume_with = [&](size_t size, size_t changed) {
    std::string bytes = whole.str().substr(0, size);
    if (changed < bytes.size()) bytes[changed] ^= 2;
    std::ofstream(file, std::ios::binary) << bytes;
    resume(scene);
  };
  const size_t size = whole.str().size();
  for (const size_t kept : {size_t{0}, size_t{30}, size - 1})
    EXPECT_FAILS(resume_with(kept, size), file.string(), "cut off");
  for (const size_t changed : {size_t{16}, size_t{33}, size / 2, size - 1})
    EXPECT_FAILS(resume_with(size, changed), "altered");
  EXPECT_FAILS(resume_with(size, 8), "version 3");
  EXPECT_FAILS(resume_with(size, 0), "not a checkpoint");

  // With right checksums, a count of steps past the run's end. It follows the ranks, two fingerprints, the pass
  // and an empty list of references.
  std::string bytes = whole.str();
  std::array<std::uint64_t, 6> header{};
  std::memcpy(header.data(), bytes.data(), sizeof header);
  bytes[sizeof header + 8 + 16 + 4 + 8 + 5] = 1;
  header[3] = detail::checksum_of(std::as_bytes(std::span(bytes)).subspan(sizeof header));
  header[5] = detail::checksum_of(std::as_bytes(std::span(header).first(5)));
  std::memcpy(bytes.data(), header.data(), sizeof header);
  std::ofstream(file, std::ios::binary) << bytes;
  EXPECT_FAILS(resume(scene), file.string(), "do not fit one another");
}

TEST_P(Resuming, ACheckpointThatCannotBeWrittenLeavesTheLastOneAndTheRunGoesOn) {
  const Scene scene = small_scene();
  const Results unbroken = run(device, scene);
  interrupt(scene, 5);
  const std::filesystem::path blocked = file.string() + ".part";
  std::filesystem::create_directory(blocked);
  const Results results = run(device, scene, {{}, nullptr, Checkpoints{file, 0, true}, buffer_bytes});
  std::filesystem::remove(blocked);
  expect_same(results, unbroken);
  ASSERT_FALSE(results.notes.empty());
  EXPECT_THAT(results.notes.back().text, testing::HasSubstr("cannot write the checkpoint"));

  std::ofstream(file.string() + ".next") << "weftckpt, and then the power failed";
  expect_same(resume(scene), unbroken);
}

WEFT_TEST_ON(Resuming, fast_device_names());

}  // namespace
}  // namespace weft::fdtd
