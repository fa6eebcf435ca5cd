// The surfaces of lossy and dispersive materials, against Mie's series and transfer matrices.
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

const Material gold{.permittivity = 6, .poles = {Drude{2100e12, 16e12}, Lorentz{1.1, 650e12, 105e12}}};

Numbers frequencies_of(Numbers wavelengths) {
  for (double& each : wavelengths) each = speed_of_light / each;
  return wavelengths;
}

/// A sphere in the middle of a cube, of which a quarter is stepped. Its box lies two cells outside it.
Scene lit_sphere(double radius, double cell, double side, const Material& material, const Numbers& frequencies) {
  const Point center{side / 2, side / 2, side / 2};
  Scene scene{.size = {side, side, side},
              .cell = {cell, cell, cell},
              .shapes = {{Sphere{center, radius}, material}},
              .sources = {PlaneWave{}},
              .monitors = {Scattering{"q", cube(center, radius + 2 * cell), frequencies}},
              .decay = 1e-3,
              .symmetry = {Mirror::none, Mirror::pmc, Mirror::pec}};
  scene.set_boundary(Boundary::pml, 8);
  return scene;
}

/// Returns the scattering and the absorption, over the sphere's own cross-section.
std::array<Numbers, 2> efficiencies(const Device& device, const Scene& scene) {
  const Table table = run(device, scene).table("q");
  std::array found{table["scattering_m2"], table["absorption_m2"]};
  for (Numbers& column : found) {
    for (double& each : column) each /= pi * std::pow(std::get<Sphere>(scene.shapes[0].geometry).radius, 2);
  }
  return found;
}

using LossySurfaces = test::OnDevice;

TEST_P(LossySurfaces, ConductingDielectricSphere) {
  const auto [scattering, absorption] = efficiencies(
      device, lit_sphere(20 * mm, 2 * mm, 68 * mm, {.permittivity = 4, .conductivity = 0.5}, {1e9, 2e9, 3e9}));
  expect_error("Lossy sphere: scattering", worst_ratio_error(scattering, {0.0726, 0.7029, 1.3566}), 0.03);
  expect_error("Lossy sphere: absorption", worst_ratio_error(absorption, {0.5605, 1.4378, 1.6439}), 0.03);
}

TEST_P(LossySurfaces, GoldSphere) {
  Scene scene = lit_sphere(50 * nm, 2.5 * nm, 135 * nm, gold, frequencies_of({450 * nm, 550 * nm, 700 * nm}));
  scene.duration = 60e-15;
  const auto [scattering, absorption] = efficiencies(device, scene);
  expect_error("Gold sphere, 2.5 nm cells: scattering", worst_ratio_error(scattering, {1.3010, 1.3387, 0.2125}), 0.05);
  expect_error("Gold sphere, 2.5 nm cells: absorption", worst_ratio_error(absorption, {1.6280, 1.3495, 0.0564}), 0.1);
}

TEST_P(LossySurfaces, GoldBeadInWater) {
  Scene scene = lit_sphere(50 * nm, 5 * nm, 180 * nm, gold, frequencies_of(range(480 * nm, 780 * nm, 31)));
  scene.background = {.permittivity = 1.33 * 1.33};
  scene.duration = 110e-15;
  const auto [scattering, absorption] = efficiencies(device, scene);
  EXPECT_EQ(std::ranges::max_element(scattering) - scattering.begin(), 10) << "the peak is at 580 nm";
  expect_error("Gold bead in water, 5 nm cells: its peak", std::abs(peak(scattering) / 5.14 - 1), 0.08);
  expect_error("Gold bead in water, 5 nm cells: absorption at 620 nm", std::abs(absorption[14] / 0.83 - 1), 0.2);
}

/// The field crosses a stack of thin layers that lie along the wave, which then acts as its two materials in series.
TEST_P(LossySurfaces, LayersAcrossTheFieldAddInSeries) {
  const double frequency = 1e9;
  const std::complex<double> wet(4, 0.5 / (2 * pi * frequency * vacuum_permittivity));
  for (const double share : {0.13, 0.5, 0.83}) {
    Scene scene{
        .size = {200 * mm, 0.2 * mm}, .cell = {2 * mm, 0.1 * mm}, .polarization = Polarization::tez, .decay = 1e-3};
    scene.faces[1].fill({Boundary::periodic});
    scene.shapes = {{Box{{51 * mm, 0.01 * mm, -infinity}, {infinity, (0.01 + 0.2 * share) * mm, infinity}},
                     {.permittivity = 4, .conductivity = 0.5}}};
    scene.sources = {Current{.component = ey, .region = plane_x(10 * mm)}};
    scene.monitors = {Transmission{"t", plane_x(20 * mm), plane_x(150 * mm), {frequency}}};
    const std::complex<double> index = std::sqrt(1.0 / (share / wet + (1 - share)));
    const double transmission = 4 * index.real() / std::norm(index + 1.0) *
                                std::exp(-2 * index.imag() * 2 * pi * frequency / speed_of_light * 0.099);
    EXPECT_NEAR(run(device, scene).table("t")["transmission"][0], transmission, 0.002) << share;
  }
}

/// A patch is passive for any cut and any materials, so metals with no loss ring on with the energy that they had.
TEST_P(LossySurfaces, LosslessMetalsStayBounded) {
  Scene scene{.size = {45 * nm, 40 * nm, 35 * nm}, .cell = {5 * nm, 5 * nm, 5 * nm}, .duration = 1e-12};
  scene.set_boundary(Boundary::periodic);
  scene.faces[1] = {Face{Boundary::pmc}, {Boundary::pec}};
  scene.refine = {{at({20 * nm, 20 * nm, 20 * nm}), {3.5 * nm, 0, 4 * nm}}};
  scene.shapes = {{Sphere{{7 * nm, 6 * nm, 13 * nm}, 14 * nm}, {.poles = {Drude{2000e12, 0}}}},
                  {Cylinder{{40 * nm, 5 * nm, 3 * nm}, {18 * nm, 37 * nm, 24 * nm}, 9 * nm, 7 * nm},
                   {.permittivity = 3, .poles = {Lorentz{9, 700e12, 0}}}},
                  {Sphere{{27 * nm, 21 * nm, 30 * nm}, 8 * nm}, {.permittivity = 12}}};
  scene.sources = {
      Current{"feed", ez, cube({18 * nm, 14 * nm, 16 * nm}, 6 * nm), 1, Waveform::pulse({300e12, 2000e12})}};
  Simulation simulation(device, scene);
  simulation.take_steps(5'000);
  const double early = simulation.results().level;
  simulation.take_steps(95'000);
  EXPECT_THAT(simulation.results().level / early, testing::AllOf(testing::Gt(0.2), testing::Lt(3)));
}

WEFT_TEST_ON(LossySurfaces, fast_device_names());

}  // namespace
}  // namespace weft::fdtd
