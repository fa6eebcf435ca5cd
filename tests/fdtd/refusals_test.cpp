#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

class Refusals : public testing::Test {
 protected:
  template <class... Parts>
  void expect_refused(Parts... parts) {
    EXPECT_THAT([&] { check(host(), scene); },
                testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(parts)...)));
  }

  Current& feed() { return std::get<Current>(scene.sources[0]); }

  Scene scene = small_scene();
};

TEST_F(Refusals, AFastLorentzPole) {
  scene.shapes = {{square({5 * mm, 5 * mm}, 3 * mm), {.name = "resin", .poles = {Lorentz{1, 200e9, 0}}}}};
  expect_refused("shapes[0].material: ", "'resin'", "Lorentz", "at most 2");
  scene.courant = 0.4;
  EXPECT_NO_THROW(check(host(), scene));
}

TEST_F(Refusals, ASourceOrMonitorOutsideOrInThePml) {
  feed().region = at({43 * mm, 20 * mm});
  expect_refused("sources[0]: the source 'feed' lies outside the domain", "0.043");
  feed().region = {{-5 * mm, 20 * mm}, {0, 20 * mm}};
  expect_refused("the source 'feed' lies outside the domain");
  scene = small_scene();
  scene.monitors = {Flux{"far", plane_x(-3 * mm), {1e10}}};
  expect_refused("monitors[0]: the monitor 'far' lies outside the domain");
  scene.pml_inside = true;
  scene.monitors = {Probe{"deep", {ez}, {20 * mm, 4 * mm}}};
  expect_refused("the monitor 'deep' lies in the PML");
}

TEST_F(Refusals, AConductorThatFillsTheDomain) {
  scene.shapes = {{.geometry = Sphere{{20 * mm, 20 * mm}, 5}, .material = pec, .name = "ball"}};
  expect_refused("shapes[0]: the shape 'ball' is a conductor that fills the whole domain");
  scene.sources = {PlaneWave{.component = ez, .waveform = Waveform::ricker(1e10)}};
  expect_refused("shapes[0]: the shape 'ball' is a conductor that fills the whole domain");
}

TEST_F(Refusals, ASourceInAConductor) {
  for (const Component component : {ez, hx}) {
    for (const double conductivity : {pec.conductivity, 5.8e7}) {
      feed().component = component;
      scene.shapes = {{square({20 * mm, 20 * mm}, 3 * mm), {.name = "copper", .conductivity = conductivity}}};
      expect_refused("the source 'feed' lies inside a conductor", "'copper'");
    }
  }
  scene = small_scene();
  scene.set_boundary(Boundary::pec);
  feed().region = at({0, 20 * mm});
  expect_refused("the source 'feed' lies on a wall");
}

TEST_F(Refusals, ASourceThatDoesNothingWithinTheRun) {
  const Waveform heard = feed().waveform;
  for (const Waveform& silent :
       {Waveform::ricker(5), Waveform::ricker(5e6), Waveform::sine(5), Waveform::sine(5, 0), Waveform::pulse({1, 5}),
        Waveform::gaussian(30), Waveform::gaussian(30e-12, 2), Waveform::modulated_gaussian(5, 1),
        Waveform::samples({2, 3}, {1, 1}), Waveform::samples({0, 1}, {0, 7}), Waveform::samples({0, 1}, {0, 0}),
        Waveform{[](double) { return 0.0; }}}) {
    feed().waveform = silent;
    expect_refused("sources[0]: the source 'feed' does nothing within the run");
  }
  feed().waveform = heard;
  scene.sources.emplace_back(PlaneWave{"wave"});
  scene.monitors = {Flux{"flux", plane_x(30 * mm), {5}}};
  expect_refused("sources[1]: the source 'wave' does nothing", "a bare number is in hertz");
  scene.sources[1] = VoltageSource{"late", Axis::z, {9 * mm, 9 * mm}, 50, 1, heard, 2e-9};
  expect_refused("the source 'late' does nothing");

  // One source may be switched off, but not all.
  std::get<VoltageSource>(scene.sources[1]).amplitude = 0;
  EXPECT_NO_THROW(check(host(), scene));
  feed().amplitude = 0;
  expect_refused("no other source is on");
}

TEST_F(Refusals, ABriefOrWeakSourceIsNotSilent) {
  scene.duration = 1e-4;
  for (const Waveform& waveform :
       {Waveform::gaussian(30e-12, 0.7e-4), Waveform::samples({0, 1e-9}, {1e-20, 0}), Waveform::sine(5, 0, pi / 2)}) {
    feed().waveform = waveform;
    scene.monitors.clear();
    EXPECT_NO_THROW(check(host(), scene));
  }
}

TEST_F(Refusals, AComponentThatTheGridLacks) {
  feed().component = ey;
  expect_refused("the source 'feed' has the component Ey", "TMz", "Ez, Hx and Hy");
}

TEST_F(Refusals, ASceneTooLargeWithItsFigures) {
  scene = small_scene(3);
  scene.size = {100, 100, 100};
  try {
    check(host(), scene);
    ADD_FAILURE() << "10^15 cells fitted";
  } catch (const TooLarge& error) {
    EXPECT_EQ(error.plan().cells, (Index{100'020, 100'020, 100'020}));
    EXPECT_NEAR(error.plan().device_bytes, 25e15, 0.1e15);
    EXPECT_THAT(error.what(), testing::HasSubstr("25 PB"));
  }
}

TEST_F(Refusals, NumbersOutOfRange) {
  scene.background.permittivity = -2;
  expect_refused("background: ", "permittivity -2");
  scene = small_scene();
  scene.shapes = {{Sphere{{0, std::nan("")}, mm}}};
  expect_refused("shapes[0]: ", "coordinate nan");
  scene.shapes = {{Map{square({}, mm), {{2, 1, 1}, {1, 0}}}}};
  expect_refused("at [1, 0, 0] the permittivity 0");
  scene.shapes = {{Mesh{{{}, {mm}, {0, mm}}, {{0, 1, 2}}}}};
  expect_refused("a mesh with a hole");
  scene = small_scene();
  scene.faces[0][1].type = Boundary::periodic;
  expect_refused("one periodic face");
  scene = small_scene();
  scene.duration = 200;
  expect_refused("duration: ", "steps");
  scene.duration.reset();
  expect_refused("no end");
  scene.decay = 1e-3;
  feed().waveform = Waveform::sine(1e10);
  expect_refused("a source never ends");
  feed().waveform = Waveform::ricker(1e12);
  expect_refused("the source 'feed' reaches", "smaller cells");
}

TEST_F(Refusals, MonitorsThatCannotGiveARightAnswer) {
  scene.monitors.push_back(scene.monitors[0]);
  expect_refused("monitors[1]: ", "another result");
  scene.monitors = {Scattering{"s", square({20 * mm, 20 * mm}, 8 * mm), {1e10}}};
  expect_refused("needs a plane wave");
  scene.sources = {PlaneWave{}};
  scene.shapes = {{Sphere{{20 * mm, 20 * mm}, 9 * mm}, {.permittivity = 2}}};
  expect_refused("the monitor 's' has a face that meets the shape (shapes[0])");
  scene.shapes = {{Box{{30 * mm, 10 * mm}, {infinity, infinity}}, {.permittivity = 2}}};
  expect_refused("the source has a box whose face meets the shape");
  scene.shapes.clear();
  scene.monitors = {Scattering{"s", square({20 * mm, 20 * mm}, 17 * mm), {1e10}}};
  expect_refused("a cell or more inside the plane wave's box");
  scene.monitors = {Resonances{"r", ez, {mm, mm}, {1e9, 2e9}}};
  expect_refused("once the sources have ended");
  scene.monitors = {FarField{"far", square({20 * mm, 20 * mm}, 8 * mm), {1e10}, {1e9}}};
  expect_refused("the monitor 'far' has the angle 1e+09");
  scene.monitors = {Snapshots{"late", {ez}, {}, {1.0}}};
  expect_refused("after the run's end");
}

TEST_F(Refusals, PlanesThatAWaveCannotReach) {
  scene.monitors = {Transmission{"t", plane_x(20 * mm), plane_x(30 * mm), {1e10}}};
  expect_refused("input plane on a source");
  scene.sources = {PlaneWave{}};
  scene.monitors = {Transmission{"t", plane_x(10 * mm), plane_x(39 * mm), {1e10}}};
  expect_refused("output plane outside the plane wave's box");
}

TEST(Notes, FlagResultsThatMayMislead) {
  const auto says = [](const char* text) {
    return testing::Contains(testing::Field(&Note::text, testing::HasSubstr(text)));
  };
  Scene scene = small_scene();
  scene.monitors = {Flux{"f", plane_x(30 * mm), {1e10}}};
  EXPECT_THAT(run(host(), scene).notes, testing::IsEmpty());
  scene.monitors = {Flux{"f", plane_x(30 * mm), {6e10}}};
  EXPECT_THAT(run(host(), scene).notes, says("next to nothing"));
  scene.monitors = {Transmission{"t", plane_x(10 * mm), plane_x(30 * mm), {1e10}},
                    FarField{"far", square({20 * mm, 20 * mm}, 5 * mm), {1e10}, {0}}};
  scene.shapes = {{between_x(27 * mm, 28 * mm), pec}};
  EXPECT_THAT(run(host(), scene).notes, testing::AllOf(says("outside 0 to 1"), says("leaves out the shape")));
  scene.duration = 0.35e-9;
  EXPECT_THAT(run(host(), scene).notes, says("spectra may be wrong"));
  std::get<Current>(scene.sources[0]).waveform = Waveform::sine(1e10);
  EXPECT_THAT(run(host(), scene).notes, says("a source that never ends"));
}

TEST(Notes, SayWhatWasChangedOrLeftOut) {
  Scene scene = small_scene();
  scene.cell[0] = 0.9 * mm;
  scene.shapes = {{square({1, 1}, mm), pec, {}, true, "lost"}};
  EXPECT_THAT(check(host(), scene).notes,
              testing::ElementsAre(testing::Field(&Note::text, testing::HasSubstr("the cell on x is 0.000909091 m")),
                                   testing::Field(&Note::text, testing::HasSubstr("'lost' lies outside the domain"))));
}

}  // namespace
}  // namespace weft::fdtd
