// Problems with analytic answers. Each tolerance is up to about three times the measured error, or up to ten times
// where that error is rounding noise, which differs between devices.
#include "fdtd/reference_values.hpp"

namespace weft::fdtd {
namespace {

using Complex = std::complex<double>;
using Reference = test::OnDevice;

/// These problems are short enough for `software`, which runs the GPU's kernels where `host` has kernels of its own.
using ShortReference = test::OnDevice;

void expect_cavity_modes(const Device& device, const std::string& name, Scene scene, const std::vector<Point>& modes) {
  scene.set_boundary(Boundary::pec);
  scene.courant = 0.5;
  const double cell = scene.cell[0];
  Numbers analytic;
  Numbers on_grid;
  for (const Point& mode : modes) {
    double squares = 0;
    double sines = 0;
    for (std::size_t a = 0; a < scene.dimensions(); ++a) {
      squares += std::pow(mode[a] / scene.size[a], 2);
      sines += std::pow(std::sin(mode[a] * pi * cell / (2 * scene.size[a])), 2);
    }
    analytic.push_back(speed_of_light / 2 * std::sqrt(squares));
    on_grid.push_back(std::asin(0.5 * std::sqrt(sines)) / (pi * 0.5 * cell / speed_of_light));
  }
  const Table found = run(device, scene).table("modes");
  expect_error(name + ": frequencies", worst_ratio_error(nearest(found, on_grid), analytic), 0.003);
  expect_error(name + ": against the grid's own", worst_ratio_error(nearest(found, on_grid), on_grid), 3e-9);
  const auto is_listed = [&](double f) { return f < 1.0001 * peak(on_grid); };
  EXPECT_EQ(std::ranges::count_if(found["frequency_hz"], is_listed), std::ssize(modes));
  EXPECT_THAT(found["q"], testing::Each(testing::Gt(1e7)));
}

Scene flat_cavity(Polarization polarization, Component component) {
  return {.size = {100 * mm, 60 * mm},
          .cell = {2 * mm, 2 * mm},
          .polarization = polarization,
          .sources = {Current{.component = component, .region = at({12 * mm, 8 * mm})}},
          .monitors = {Resonances{"modes", component, {78 * mm, 48 * mm}, {1e9, 6e9}}},
          .duration = 267e-9};
}

TEST_P(Reference, CavityTmz) {
  expect_cavity_modes(device, "Cavity, TMz", flat_cavity(Polarization::tmz, ez),
                      {{1, 1}, {2, 1}, {3, 1}, {1, 2}, {2, 2}});
}

TEST_P(ShortReference, CavityTmz) {
  Scene scene = flat_cavity(Polarization::tmz, ez);
  scene.duration = 30e-9;
  expect_cavity_modes(device, "Cavity, TMz, short run", scene, {{1, 1}, {2, 1}, {3, 1}, {1, 2}, {2, 2}});
}

TEST_P(Reference, CavityTez) {
  expect_cavity_modes(device, "Cavity, TEz", flat_cavity(Polarization::tez, hz),
                      {{1, 0}, {0, 1}, {1, 1}, {2, 0}, {2, 1}, {3, 0}, {0, 2}});
}

TEST_P(Reference, Box) {
  const Scene scene{.size = {100 * mm, 80 * mm, 60 * mm},
                    .cell = {2.5 * mm, 2.5 * mm, 2.5 * mm},
                    .sources = {Current{.component = ez, .region = at({12.5 * mm, 15 * mm, 8.75 * mm})}},
                    .monitors = {Resonances{"modes", ez, {77.5 * mm, 62.5 * mm, 48.75 * mm}, {2e9, 5.5e9}}},
                    .duration = 200e-9};
  expect_cavity_modes(device, "Box, 3D", scene,
                      {{1, 1, 0}, {1, 1, 1}, {2, 1, 0}, {1, 2, 0}, {2, 1, 1}, {1, 2, 1}, {2, 2, 0}, {3, 1, 0}});
}

/// A 6 µm line with 2 µm of PML at each end, and a slab from `face` on.
Table slab_spectrum(const Device& device, double cell, double face, double thickness, const Material& material,
                    const Numbers& frequencies) {
  Scene scene = line_scene(6 * um, cell, static_cast<std::size_t>(std::lround(2 * um / cell)));
  scene.courant = 0.5;
  scene.shapes = {{between_x(face, face + thickness), material}};
  const Waveform pulse = Waveform::pulse({frequencies.front(), frequencies.back()});
  scene.sources = {Current{"sheet", ez, plane_x(0.5 * um), 1, pulse}};
  scene.monitors = {Transmission{"slab", plane_x(um), plane_x(5 * um), frequencies}};
  scene.duration = pulse.end + 500e-15;
  return run(device, scene).table("slab");
}

TEST_P(Reference, Slab) {
  for (const auto& [cell, face, in_t, in_sum] :
       {std::tuple(10 * nm, 2755 * nm, 0.03, 2e-5), {5 * nm, 2750 * nm, 0.008, 4e-5}}) {
    const Table found =
        slab_spectrum(device, cell, face, 0.5 * um, {.permittivity = 3.5 * 3.5}, range(150e12, 300e12, 16));
    const std::string name = "Slab, " + std::to_string(std::lround(cell / nm)) + " nm cells: ";
    expect_error(name + "T", worst_difference(found["transmission"], exact::slab_transmission), in_t);
    expect_error(name + "T + R - 1", peak(found["loss"]), in_sum);
  }
}

TEST_P(Reference, DrudeSlab) {
  const Table found =
      slab_spectrum(device, 10 * nm, 2905 * nm, 0.2 * um, {.poles = {Drude{300e12, 15e12}}}, range(100e12, 600e12, 11));
  expect_error("Drude slab: T", worst_difference(found["transmission"], exact::drude_transmission), 5e-4);
  expect_error("Drude slab: R", worst_difference(found["reflection"], exact::drude_reflection), 5e-4);
}

/// Every kind of response at once, with faces between nodes, against the transfer matrix.
TEST_P(ShortReference, LossyMagneticSlabWithPoles) {
  const Material material{.permittivity = 2,
                          .permeability = 1.5,
                          .conductivity = 2000,
                          .magnetic_conductivity = 1e8,
                          .poles = {Debye{1.5, 1e-15}, Lorentz{0.6, 250e12, 60e12}, Drude{100e12, 20e12}}};
  const Numbers frequencies = range(100e12, 400e12, 13);
  Numbers transmission;
  Numbers reflection;
  for (const double f : frequencies) {
    const Complex i(0, 1);
    const double w = 2 * pi * f;
    const Complex e = 2.0 + i * 2000.0 / (w * vacuum_permittivity) + 1.5 / (1.0 - i * w * 1e-15) +
                      0.6 * 250e12 * 250e12 / (250e12 * 250e12 - f * f - i * f * 60e12) -
                      100e12 * 100e12 / (f * f + i * f * 20e12);
    const Complex m = 1.5 + i * 1e8 / (w * vacuum_permeability);
    const Complex n = std::sqrt(e) * std::sqrt(m);
    const Complex r = (m / n - 1.0) / (m / n + 1.0);
    const Complex across = std::exp(i * n * w * (203 * nm) / speed_of_light);
    transmission.push_back(std::norm((1.0 - r * r) * across / (1.0 - r * r * across * across)));
    reflection.push_back(std::norm(r * (1.0 - across * across) / (1.0 - r * r * across * across)));
  }
  Scene scene = line_scene(um, 10 * nm);
  scene.courant = 0.5;
  scene.shapes = {{between_x(401 * nm, 604 * nm), material}};
  scene.sources = {Current{"sheet", ez, plane_x(100 * nm)}};
  scene.monitors = {Transmission{"slab", plane_x(200 * nm), plane_x(800 * nm), frequencies}};
  scene.decay = 1e-5;
  const Table found = run(device, scene).table("slab");
  expect_error("Lossy magnetic slab with three poles: T", worst_difference(found["transmission"], transmission), 0.002);
  expect_error("Lossy magnetic slab with three poles: R", worst_difference(found["reflection"], reflection), 0.0012);
}

void expect_cylinder(const Device& device, Polarization polarization, Smoothing smoothing) {
  const bool is_tmz = polarization == Polarization::tmz;
  const bool is_smooth = smoothing == Smoothing::subpixel;
  const Point center{1.5 * um, 1.5 * um};
  const Waveform pulse = Waveform::pulse({100e12, 300e12});
  Scene scene{.size = {3 * um, 3 * um},
              .cell = {25 * nm, 25 * nm},
              .polarization = polarization,
              .courant = 0.5,
              .smoothing = smoothing,
              .shapes = {{Cylinder{center, center, 0.5 * um}, {.permittivity = 4}}},
              .sources = {PlaneWave{.component = is_tmz ? ez : hz, .waveform = pulse}},
              .monitors = {Scattering{"widths", square(center, 0.75 * um), range(100e12, 300e12, 11)},
                           FarField{"far", square(center, 0.75 * um), {200e12}, range(0, 180, 7)}},
              .duration = pulse.end + 400e-15};
  scene.set_boundary(Boundary::pml, 60);
  const Results results = run(device, scene);
  const Numbers& found = results.table("widths")["scattering_m"];
  const Numbers& widths = is_tmz ? exact::tmz_widths : exact::tez_widths;
  const std::string name =
      std::string("Cylinder, ") + (is_tmz ? "TMz" : "TEz") + (is_smooth ? ", smoothed: " : ", staircase: ");
  expect_error(name + "100 to 220 THz",
               worst_ratio_error({found.begin(), found.begin() + 7}, {widths.begin(), widths.begin() + 7}),
               is_smooth ? 0.01 : 0.04);
  expect_error(name + "240 to 300 THz",
               worst_ratio_error({found.begin() + 7, found.end()}, {widths.begin() + 7, widths.end()}), 0.09);
  EXPECT_LT(peak(results.table("widths")["absorption_m"]), 2e-6 * peak(widths));
  if (!is_smooth) return;
  const Numbers& bistatic = is_tmz ? exact::tmz_bistatic : exact::tez_bistatic;
  expect_error(name + "bistatic, of its peak",
               worst_difference(results.table("far")["cross_section_m"], bistatic) / peak(bistatic),
               is_tmz ? 0.012 : 0.006);
}

TEST_P(Reference, Cylinder) {
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    for (const Smoothing smoothing : {Smoothing::subpixel, Smoothing::none})
      expect_cylinder(device, polarization, smoothing);
  }
}

/// The staircase's error on this grid is 0.02, so the limit needs the smoothing, which here has off-diagonal couplings.
TEST_P(ShortReference, SmoothedCylinderTez) {
  const Point center{0.75 * um, 0.75 * um};
  const Scene scene{.size = {1.5 * um, 1.5 * um},
                    .cell = {25 * nm, 25 * nm},
                    .polarization = Polarization::tez,
                    .shapes = {{Cylinder{center, center, 0.5 * um}, {.permittivity = 4}}},
                    .sources = {PlaneWave{.component = hz}},
                    .monitors = {Scattering{"widths", square(center, 0.6 * um), range(100e12, 220e12, 7)}},
                    .decay = 1e-4};
  const Numbers widths(exact::tez_widths.begin(), exact::tez_widths.begin() + 7);
  expect_error("Cylinder, TEz, smoothed, small domain: 100 to 220 THz",
               worst_ratio_error(run(device, scene).table("widths")["scattering_m"], widths), 0.008);
}

TEST_P(Reference, Ring) {
  for (const auto& [smoothing, name, in_f, in_q] : {std::tuple(Smoothing::subpixel, "Ring, smoothed: ", 0.0015, 0.02),
                                                    {Smoothing::none, "Ring, staircase: ", 0.0035, 0.25}}) {
    const Point center{6 * um, 6 * um};
    const Point inside{7.1 * um, 6 * um};
    const Waveform pulse = Waveform::pulse({30e12, 60e12});
    Scene scene{.size = {12 * um, 12 * um},
                .cell = {50 * nm, 50 * nm},
                .courant = 0.5,
                .smoothing = smoothing,
                .shapes = {{Cylinder{center, center, 2 * um, um}, {.permittivity = 3.4 * 3.4}}},
                .sources = {Current{"feed", ez, at(inside), 1, pulse}},
                .monitors = {Resonances{"modes", ez, inside, {30e12, 60e12}}},
                .duration = pulse.end + 1e-12};
    scene.set_boundary(Boundary::pml, 40);
    const Table modes = run(device, scene).table("modes");
    expect_error(name + std::string("frequencies"),
                 worst_ratio_error(nearest(modes, exact::ring_frequencies), exact::ring_frequencies), in_f);
    expect_error(name + std::string("Q"),
                 worst_ratio_error(nearest(modes, exact::ring_frequencies, "q"), exact::ring_q), in_q);
  }
}

/// Ez = -(ω μ₀ / 4) H₀⁽¹⁾(kr) for each ampere, with no normalising run.
TEST_P(Reference, LineSource) {
  constexpr double frequency = speed_of_light / 0.3;
  const std::vector<Point> points{{0.075, 0}, {0.15, 0}, {0.3, 0}, {0.6, 0}, {0.15, 0.15}, {0.3, 0.3}, {0.45, 0.45}};
  for (const auto& [cell, name, in_size, in_degrees] : {std::tuple(15 * mm, "Line source, 15 mm cells: ", 0.03, 4.5),
                                                        {7.5 * mm, "Line source, 7.5 mm cells: ", 0.008, 1.1}}) {
    Scene scene{.size = {1.8, 1.8},
                .cell = {cell, cell},
                .courant = 0.5,
                .sources = {Current{.region = at({0.9, 0.9})}},
                .decay = 1e-5};
    scene.set_boundary(Boundary::pml, static_cast<std::size_t>(std::lround(0.3 / cell)));
    for (const auto& [x, y, z] : points)
      scene.monitors.emplace_back(
          FrequencyFields{std::to_string(x + 2 * y), {ez}, {at({0.9 + x, 0.9 + y})}, {frequency}});
    const Results results = run(device, scene);
    Numbers sizes;
    Numbers degrees;
    for (const auto& [x, y, z] : points) {
      const double kr = 2 * pi / 0.3 * std::hypot(x, y);
      const Complex field =
          -pi * frequency * vacuum_permeability / 2 * Complex(std::cyl_bessel_j(0, kr), std::cyl_neumann(0, kr));
      const Complex ratio = Complex(results.phasors(std::to_string(x + 2 * y)).values.at(0)) / field;
      sizes.push_back(std::abs(ratio) - 1);
      degrees.push_back(std::arg(ratio) * 180 / pi);
    }
    expect_error(name + std::string("magnitude"), peak(sizes), in_size);
    expect_error(name + std::string("phase, degrees"), peak(degrees), in_degrees);
  }
}

/// Mie's series, from the Riccati-Bessel functions ψ and ξ.
double mie_cross_section(double radius, double index, double frequency) {
  const double x = 2 * pi * frequency * radius / speed_of_light;
  const auto psi = [](unsigned n, double z) { return z * std::sph_bessel(n, z); };
  const auto xi = [](unsigned n, double z) { return z * Complex(std::sph_bessel(n, z), std::sph_neumann(n, z)); };
  const auto slope = [](const auto& f, unsigned n, double z) { return f(n - 1, z) - n / z * f(n, z); };
  double sum = 0;
  for (unsigned n = 1; n < 15; ++n) {
    for (const double m : {index, 1 / index}) {
      const double inner = psi(n, index * x) * m;
      const double inner_slope = slope(psi, n, index * x);
      sum += (2 * n + 1) * std::norm((inner * slope(psi, n, x) - psi(n, x) * inner_slope) /
                                     (inner * slope(xi, n, x) - xi(n, x) * inner_slope));
    }
  }
  return 2 * pi * radius * radius / (x * x) * sum;
}

TEST_P(Reference, Sphere) {
  const Point center{0.8 * um, 0.8 * um, 0.8 * um};
  const Numbers frequencies = range(100e12, 200e12, 11);
  const Scene scene{.size = {1.6 * um, 1.6 * um, 1.6 * um},
                    .cell = {50 * nm, 50 * nm, 50 * nm},
                    .shapes = {{Sphere{center, 0.5 * um}, {.permittivity = 4}}},
                    .sources = {PlaneWave{}},
                    .monitors = {Scattering{"sphere", cube(center, 0.75 * um), frequencies}},
                    .decay = 1e-3};
  Numbers mie;
  for (const double frequency : frequencies) mie.push_back(mie_cross_section(0.5 * um, 2, frequency));
  const Table found = run(device, scene).table("sphere");
  expect_error("Sphere: against Mie's series", worst_ratio_error(found["scattering_m2"], mie), 0.03);
  EXPECT_LT(worst_ratio_error(found["extinction_m2"], found["scattering_m2"]), 5e-4);
}

TEST_P(ShortReference, SmallSphere) {
  const Point center{0.55 * um, 0.55 * um, 0.55 * um};
  const Numbers frequencies = range(100e12, 200e12, 5);
  Scene scene{.size = {1.1 * um, 1.1 * um, 1.1 * um},
              .cell = {50 * nm, 50 * nm, 50 * nm},
              .shapes = {{Sphere{center, 0.3 * um}, {.permittivity = 4}}},
              .sources = {PlaneWave{.waveform = Waveform::ricker(150e12)}},
              .monitors = {Scattering{"sphere", cube(center, 0.5 * um), frequencies}},
              .duration = 45e-15};
  scene.set_boundary(Boundary::pml, 4);
  Numbers mie;
  for (const double frequency : frequencies) mie.push_back(mie_cross_section(0.3 * um, 2, frequency));
  expect_error("Small sphere: against Mie's series",
               worst_ratio_error(run(device, scene).table("sphere")["scattering_m2"], mie), 0.03);
}

TEST_P(ShortReference, EchoOfATenCellPml) {
  const auto trace = [&](double length) {
    Scene scene = line_scene(length, mm);
    scene.faces[0][0].type = Boundary::pmc;
    scene.sources = {
        Current{"sheet", ez, plane_x(0), 1, Waveform::modulated_gaussian(speed_of_light / (20 * mm), 60e-12)}};
    scene.monitors = {Probe{"probe", {ez}, {50 * mm}}};
    scene.duration = 1.5e-9;
    return run(device, scene).table("probe")["Ez"];
  };
  const Numbers free = trace(600 * mm);
  expect_error("PML of 10 cells: echo, dB", 20 * std::log10(worst_difference(trace(100 * mm), free) / peak(free)),
               -105);
}

WEFT_TEST_ON(Reference, fast_device_names());
WEFT_TEST_ON(ShortReference, devices_for_short_problems());

}  // namespace
}  // namespace weft::fdtd
