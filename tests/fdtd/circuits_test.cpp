// Lumped ports and elements, S-parameters and transmission lines, against circuit theory and reference values.
#include <thread>

#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;
using testing::HasSubstr;

constexpr Complex j(0, 1);

/// A box of conducting walls, with cells of 1 mm.
Scene shielded(const Point& size) {
  Scene scene{.size = size, .cell = {mm, mm, mm}};
  scene.set_boundary(Boundary::pec);
  return scene;
}

SMatrix s_matrix(const Device& device, const Scene& scene) {
  const Results results = run(device, scene);
  for (const Note& note : results.notes) ADD_FAILURE() << note.text;
  return results.s_parameters.value();
}

double worst_gap(const Complexes& a, const Complexes& b) {
  EXPECT_EQ(a.size(), b.size());
  Complexes differences;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) differences.push_back(a[i] - b[i]);
  return peak(differences);
}

/// The chain matrix of a symmetric two-port whose ports "a" and "b" have 50 Ω.
struct Chain {
  Chain(const SMatrix& matrix, std::size_t f) {
    const Complex r = matrix.s("a", "a")[f];
    const Complex t = matrix.s("b", "a")[f];
    a = (1.0 - r * r + t * t) / (2.0 * t);
    b = 50.0 * ((1.0 + r) * (1.0 + r) - t * t) / (2.0 * t);
    c = ((1.0 - r) * (1.0 - r) - t * t) / (100.0 * t);
  }

  Complex a, b, c;
};

struct LineConstants {
  double impedance;
  double permittivity;
};

/// Lays a strip along the middle of a cross-section, between two magnetic walls with a port on each. Two lengths of it
/// give its constants, free of the ports' own inductance. The highest frequency keeps the pulse short.
LineConstants measure_strip(const Device& device, Scene scene, double width, double height, double cell) {
  constexpr double frequency = 1.5e9;
  constexpr double length = 12 * mm;
  scene.cell = {2 * mm, 1.3 * mm, 1.3 * mm};
  scene.faces[0].fill({Boundary::pmc});
  scene.s_parameters = {{frequency, 12e9}, {"a"}};
  const double side = (scene.size[1] - width) / 2;
  scene.refine = {{{{0, side, 0}, {0, side + width, height}}, {0, cell, cell}}};
  scene.shapes.push_back({Box{{-infinity, side, height}, {infinity, side + width, height}}, pec});
  const auto chain_of = [&](double x) {
    scene.size[0] = x;
    scene.ports = {LumpedPort{"a", {0, side, 0}, {0, side + width, height}},
                   LumpedPort{"b", {x, side, 0}, {x, side + width, height}}};
    return Chain(s_matrix(device, scene), 0);
  };
  const Chain one = chain_of(length);
  const Chain two = chain_of(2 * length);
  const double phase = std::acos((two.a * one.a - (two.b * one.c + two.c * one.b) / 2.0).real());
  return {std::sin(2 * phase) / two.c.imag(), std::pow(phase * speed_of_light / (2 * pi * frequency * length), 2)};
}

using Circuits = test::OnDevice;

TEST_P(Circuits, AMicrostripHasItsImpedanceAndItsSpeed) {
  Scene scene{.size = {0, 16 * mm, 7 * mm},
              .shapes = {{Box{{}, {infinity, infinity, 0.794 * mm}}, {.permittivity = 2.2}}}};
  scene.set_boundary(Boundary::pml, 4);
  scene.faces[2][0] = {Boundary::pec};
  const auto [impedance, permittivity] = measure_strip(device, scene, 2.413 * mm, 0.794 * mm, 0.2011 * mm);
  expect_error("Microstrip: impedance", std::abs(impedance / 50.48 - 1), 0.05);
  expect_error("Microstrip: effective permittivity", std::abs(permittivity / 1.880 - 1), 0.02);
}

TEST_P(Circuits, AStriplineHasItsImpedance) {
  Scene scene = shielded({0, 6 * mm, 2 * mm});
  scene.background.permittivity = 2.2;
  scene.decay = 1e-3;
  const auto [impedance, permittivity] = measure_strip(device, scene, 1.6 * mm, mm, 0.1 * mm);
  expect_error("Stripline: impedance", std::abs(impedance / 51.177 - 1), 0.04);
  EXPECT_NEAR(permittivity, 2.2, 0.01);
}

TEST_P(Circuits, ASeriesResonatorHasItsSParameters) {
  constexpr double cell = 0.2 * mm;
  Scene scene = shielded({5 * cell, 4 * cell, 3 * cell});
  scene.cell.fill(cell);
  const Point left{cell, 2 * cell, cell};
  const Point right{4 * cell, 2 * cell, cell};
  scene.ports = {LumpedPort{"a", {left[0], left[1], 0}, left}, LumpedPort{"b", {right[0], right[1], 0}, right}};
  scene.s_parameters = {{0.5e9, 1e9, 1.59155e9, 3e9}, {"a"}};
  scene.elements = {{left, right, 0.0}};
  const SMatrix fixture = s_matrix(device, scene);
  scene.elements = {{left, right, 10, 10e-9, 1e-12}};
  const SMatrix whole = s_matrix(device, scene);

  const auto polar = [](double size, double degrees) { return std::polar(size, degrees * pi / 180); };
  Complexes s11;
  Complexes s21;
  for (std::size_t f = 0; f < 4; ++f) {
    const Complex impedance = Chain(whole, f).b - Chain(fixture, f).b;
    s11.push_back(impedance / (impedance + 100.0));
    s21.push_back(100.0 / (impedance + 100.0));
  }
  expect_error("Series RLC: S11",
               worst_gap(s11, {polar(0.93429, -18.98), polar(0.66233, -42.87), 0.09091, polar(0.77836, 34.86)}), 0.005);
  expect_error("Series RLC: S21",
               worst_gap(s21, {polar(0.32546, 69.02), polar(0.68394, 41.21), 0.90909, polar(0.57311, -50.92)}), 0.005);
}

/// A conducting wall through its middle leaves half of the dipole, which has half its impedance.
TEST_P(Circuits, ADipoleHasTheImpedanceThatNecGives) {
  constexpr double cell = 75 * mm / 26;
  Scene scene{.size = {80 * mm, 80 * mm, 115 * mm}, .cell = {15 * mm, 15 * mm, 15 * mm}};
  scene.set_boundary(Boundary::pml, 5);
  scene.faces[2][0] = {Boundary::pec};
  const auto on_wire = [&](double cells) { return Point{40 * mm, 40 * mm, cells * cell}; };
  scene.refine = {
      {{{40 * mm - cell, 40 * mm - cell, 0}, {40 * mm + cell, 40 * mm + cell, 27 * cell}}, {cell, cell, cell}}};
  scene.shapes = {{Wire{on_wire(1), on_wire(26), 0.3 * mm}, pec}};
  scene.ports = {LumpedPort{"feed", on_wire(0), on_wire(1)}};
  scene.s_parameters = {range(0.1e9, 2e9, 191)};
  scene.decay = 1e-3;
  const Complexes z = s_matrix(device, scene).impedance("feed");
  const auto above = std::ranges::find_if(z, [](Complex each) { return each.imag() > 0; });
  ASSERT_TRUE(above != z.begin() && above != z.end());
  const double past = above[-1].imag() / (above[-1].imag() - above[0].imag());
  const double resonance = 0.1e9 + 1e7 * (static_cast<double>(above - z.begin()) - 1 + past);
  expect_error("Dipole on a port: resonance", std::abs(resonance / 948.4e6 - 1), 0.01);
  expect_error("Dipole on a port: resistance there, Ω",
               std::abs(2 * std::lerp(above[-1].real(), above[0].real(), past) - 71.9), 4);
  expect_error("Dipole on a port: impedance at 900 and 1000 MHz, Ω",
               worst_gap({2.0 * z[80], 2.0 * z[90]}, {{60.9, -46.2}, {85.9, 49.2}}), 4);
}

/// One cell between magnetic walls is a capacitor, so the admittance at a port is known exactly.
TEST_P(Circuits, EachKindOfElementHasItsAdmittance) {
  const Numbers frequencies{1e9, 3e9, 9e9};
  const auto expect = [&](const LumpedElement& values, const std::function<Complex(Complex)>& admittance) {
    Scene scene = shielded({mm, mm});
    scene.set_boundary(Boundary::pmc);
    scene.cell[2] = 2 * mm;
    scene.background.poles = {Debye{3, 1e-11}};
    scene.ports = {LumpedPort{"p", {}, {mm, mm}}};
    scene.elements = {values};
    scene.elements[0].to = {mm, mm};
    scene.s_parameters = {frequencies};
    scene.duration = 6e-9;
    const double dt = check(device, scene).time_step;
    Complexes exact;
    for (const double frequency : frequencies) {
      const Complex s = 2.0 * j * std::tan(pi * frequency * dt) / dt;
      const Complex y = 50.0 * (admittance(s) + s * vacuum_permittivity * (1.0 + 3.0 / (1.0 + s * 1e-11)) * mm / 2.0);
      exact.push_back((1.0 - y) / (1.0 + y));
    }
    EXPECT_LT(worst_gap(s_matrix(device, scene).s("p", "p"), exact), 3e-5);
  };
  static constexpr double r = 30, l = 3e-9, c = 1e-12;
  expect({.resistance = r}, [](Complex) { return 1 / r; });
  expect({.inductance = l}, [](Complex s) { return 1.0 / (s * l); });
  expect({.capacitance = c}, [](Complex s) { return s * c; });
  expect({.resistance = r, .inductance = l}, [](Complex s) { return 1.0 / (r + s * l); });
  expect({.resistance = r, .capacitance = c}, [](Complex s) { return 1.0 / (r + 1.0 / (s * c)); });
  expect({.inductance = l, .capacitance = c}, [](Complex s) { return 1.0 / (s * l + 1.0 / (s * c)); });
  expect({{}, {}, r, l, c}, [](Complex s) { return 1.0 / (r + s * l + 1.0 / (s * c)); });
  expect({{}, {}, r, l, c, Topology::parallel}, [](Complex s) { return 1 / r + 1.0 / (s * l) + s * c; });
  expect({{}, {}, r, 1e-20, 1e-3}, [](Complex) { return 1 / r; });
  expect({{}, {}, 1e-6, 0, c}, [](Complex s) { return s * c; });
  expect({.resistance = 0}, [](Complex) { return 1e30; });
  expect({.resistance = r, .capacitance = 0}, [](Complex) { return 0; });
}

TEST_P(Circuits, ElementsOfAnyValuesStayBounded) {
  std::mt19937 random(3);
  const auto decades = [&](double from, double to) {
    return std::pow(10, std::uniform_real_distribution(from, to)(random));
  };
  for (const bool has_loss : {false, true}) {
    Scene scene = shielded({12 * mm, 12 * mm});
    scene.courant = std::sqrt(0.5);
    for (int i = 0; i < 30; ++i) {
      const int row = i / 6;
      const int column = i % 6;
      const Point place{(1 + 2 * column) * mm, (1 + 2 * row) * mm};
      LumpedElement& element = scene.elements.emplace_back(LumpedElement{place, place});
      if (i % 3 != 0) element.inductance = decades(-20, -3);
      if (i % 3 != 1) element.capacitance = decades(-20, -3);
      if (has_loss) element.resistance = decades(-9, 9);
      element.topology = i % 2 == 0 ? Topology::series : Topology::parallel;
    }
    scene.sources = {Current{"kick", ez, at({4 * mm, 6 * mm}), 1, Waveform::ricker(60e9)}};
    scene.duration = 1e-6;
    Simulation simulation(device, scene);
    simulation.take_steps(60);
    const double early = peak(simulation.fields({ez}).values);
    simulation.take_steps(100'000);
    EXPECT_LT(peak(simulation.fields({ez}).values), 3 * early);
  }
}

/// A wire over a wall, with a dielectric, a capacitor and three unlike ports of which one is upside down.
Scene three_ports() {
  Scene scene = shielded({12 * mm, 6 * mm, 13 * mm});
  scene.refine = {{{{2 * mm, 3 * mm, 0}, {2 * mm, 3 * mm, mm}}, {0.7 * mm, 0, 0.7 * mm}}};
  scene.shapes = {{Sphere{{7 * mm, 2 * mm, 2 * mm}, 2.3 * mm}, {.permittivity = 4}},
                  {Box{{2 * mm, 2 * mm, mm}, {10 * mm, 4 * mm, mm}}, pec}};
  scene.ports = {LumpedPort{"a", {2 * mm, 2 * mm, 0}, {2 * mm, 4 * mm, mm}},
                 LumpedPort{"b", {10 * mm, 3 * mm, mm}, {10 * mm, 3 * mm, 0}, 75},
                 LumpedPort{"c", {6 * mm, 3 * mm, 0}, {7 * mm, 4 * mm, mm}, 20}};
  scene.elements = {{{4 * mm, 3 * mm, mm}, {4 * mm, 3 * mm, 13 * mm}, {}, {}, 0.03e-12}};
  scene.s_parameters = {{0.3e9, 1e9, 4e9}};
  scene.duration = 4e-9;
  return scene;
}

/// Returns the share of the incident power that comes out of all ports, for each port and frequency.
Numbers returned_power(const SMatrix& matrix) {
  Numbers shares;
  for (const std::string& in : matrix.ports) {
    for (std::size_t f = 0; f < matrix.frequencies.size(); ++f) {
      double& share = shares.emplace_back();
      for (const std::string& out : matrix.ports) share += std::norm(matrix.s(out, in)[f]);
    }
  }
  return shares;
}

TEST_P(Circuits, ALosslessNetworkIsReciprocalAndPassive) {
  Scene scene = three_ports();
  const SMatrix matrix = s_matrix(device, scene);
  double asymmetry = 0;
  for (const std::string& in : matrix.ports) {
    for (const std::string& out : matrix.ports)
      asymmetry = std::max(asymmetry, worst_gap(matrix.s(out, in), matrix.s(in, out)));
  }
  expect_error("Three ports: reciprocity", asymmetry, 2e-5);
  // A port of several edges takes a little power where the field varies over it, and one of a single edge takes none.
  EXPECT_THAT(returned_power(matrix), testing::Each(testing::Lt(1.0002)));
  scene.refine.clear();
  for (Port& each : scene.ports) {
    auto& port = std::get<LumpedPort>(each);
    port.to = {port.from[0], port.from[1], port.to[2]};
  }
  expect_error("Three ports: power", worst_ratio_error(returned_power(s_matrix(device, scene)), Numbers(9, 1)), 2e-4);
  // At a low frequency the three are in parallel.
  const double parallel = 1 / (1 / 50.0 + 1 / 75.0 + 1 / 20.0);
  EXPECT_NEAR(matrix.s("b", "a")[0].real(), -2 * parallel / std::sqrt(50 * 75), 0.005);
  EXPECT_NEAR(matrix.s("c", "a")[0].real(), 2 * parallel / std::sqrt(50 * 20), 0.005);
  EXPECT_NEAR(matrix.vswr("a")[0], 50 * (1 / 75.0 + 1 / 20.0), 0.05);
  EXPECT_FAILS(matrix.s("d", "a"), "no port named 'd'");
}

/// A port across plates that are 4 mm apart and 20 mm wide sees their line in both directions.
TEST_P(Circuits, APortIsTheSameOnAnyAxisAndAnyNumberOfCells) {
  constexpr double exact = vacuum_impedance * 4 / 20 / 2;
  for (std::size_t across = 0; across < 3; ++across) {
    for (const double cells : {1, 2, 7}) {
      const std::size_t wide = (across + 1) % 3;
      const std::size_t along = (across + 2) % 3;
      Scene scene;
      scene.size[across] = 4 * mm, scene.size[wide] = 20 * mm, scene.size[along] = 4 * mm;
      scene.cell[across] = 4 * mm / cells, scene.cell[wide] = 10 * mm, scene.cell[along] = mm;
      scene.faces[across].fill({Boundary::pec});
      scene.faces[wide].fill({cells == 2 ? Boundary::periodic : Boundary::pmc});
      LumpedPort port{"p", {}, scene.size};
      port.from[along] = port.to[along] = 2 * mm;
      if (cells == 7) std::swap(port.from, port.to);
      scene.ports = {port};
      Box plane = everywhere;
      plane.min[along] = plane.max[along] = 3 * mm;
      scene.monitors = {Flux{"flux", plane, {2e9}}};
      scene.s_parameters = {{2e9, 3e9}};
      const Results results = run(device, scene);
      EXPECT_LT(worst_gap(results.s_parameters->impedance("p"), {exact, exact}), 0.05) << across << ' ' << cells;
      EXPECT_NEAR(results.table("flux")["power_w"][0], (1 - std::pow((exact - 50) / (exact + 50), 2)) / 2, 1e-3);
    }
  }
}

TEST_P(Circuits, AMonopoleOnAWallIsHalfADipole) {
  const auto impedance = [&](bool has_wall) {
    const double middle = has_wall ? 0 : 12 * mm;
    Scene scene{.size = {10 * mm, middle + 12 * mm}, .cell = {mm, mm, 30 * mm}, .polarization = Polarization::tez};
    if (has_wall) scene.faces[1][0] = {Boundary::pec};
    for (const double side : {1, -1}) {
      if (side > 0 || !has_wall)
        scene.shapes.push_back({Wire{{5 * mm, middle + side * 2 * mm}, {5 * mm, middle + side * 9 * mm}}, pec});
    }
    scene.ports = {LumpedPort{"p", {5 * mm, has_wall ? 0 : 10 * mm}, {5 * mm, middle + 2 * mm}, has_wall ? 25. : 50.}};
    scene.s_parameters = {{4e9, 8e9, 12e9}};
    return s_matrix(device, scene).s("p", "p");
  };
  EXPECT_LT(worst_gap(impedance(true), impedance(false)), 2e-4);
}

/// The sheet's wave of η₀ / 2 V/m meets a load of R across a line of η₀ that runs on.
TEST_P(Circuits, APortReceivesFromASource) {
  Scene scene = line_scene(60 * mm, mm);
  scene.sources = {Current{"sheet", ez, plane_x(10 * mm), 1, Waveform::gaussian(300e-12)}};
  scene.ports = {LumpedPort{"load", {30 * mm}, {30 * mm}}};
  scene.duration = 5e-9;
  const double volts = vacuum_impedance / 2 * mm * 100 / (100 + vacuum_impedance);
  const Table in_time = run(device, scene).table("load");
  EXPECT_NEAR(std::ranges::max(in_time["voltage_v"]) / volts, 1, 1e-3);
  EXPECT_NEAR(std::ranges::max(in_time["current_a"]) * 50 / volts, 1, 1e-3);
  std::get<LumpedPort>(scene.ports[0]).frequencies = {0.5e9};
  EXPECT_NEAR(run(device, scene).table("load")["power_w_per_m"][0] / (volts * volts / 100 / mm), 1, 1e-3);
}

Complex spectrum_at(const Table& table, const char* column, double frequency) {
  Complex sum;
  for (std::size_t n = 0; n < table.rows(); ++n)
    sum += std::polar(1.0, -2 * pi * frequency * table["time_s"][n]) * table[column][n];
  return sum;
}

TEST_P(Circuits, ALineGivesAPortsImpedanceByBothRecipes) {
  Scene scene = shielded({6 * mm, 6 * mm, 4 * mm});
  scene.background.permittivity = 3;
  scene.shapes = {{Wire{{2 * mm, 3 * mm, mm}, {4 * mm, 3 * mm, mm}}, pec}};
  scene.elements = {{{4 * mm, 3 * mm, 0}, {4 * mm, 3 * mm, mm}, 130, 25e-9}};
  scene.duration = 12e-9;
  Scene ported = scene;
  ported.ports = {LumpedPort{"p", {2 * mm, 3 * mm, 0}, {2 * mm, 3 * mm, mm}}};
  ported.s_parameters = {{1.1e9, 3e9}};
  const Complex expected = s_matrix(device, ported).impedance("p")[0];
  for (const double resistance : {50, 600}) {
    scene.sources = {TransmissionLine{"line", Axis::z, {2 * mm, 3 * mm, mm / 2}, resistance, 1, Waveform::ricker(1e9)}};
    const Table line = run(device, scene).table("line");
    const Complex total = spectrum_at(line, "total_v", 1.1e9);
    const Complex reflection = total / spectrum_at(line, "incident_v", 1.1e9) - 1.0;
    EXPECT_LT(std::abs(resistance * (1.0 + reflection) / (1.0 - reflection) / expected - 1.0), 2e-3);
    EXPECT_LT(std::abs(total / spectrum_at(line, "total_a", 1.1e9) / expected - 1.0), 2e-3);
  }
}

/// Two feeds that are out of phase pass power to one another, and all that they accept together is radiated.
TEST_P(Circuits, AnArrayWithNoLossRadiatesWhatItsFeedsAccept) {
  for (const bool is_steady : {false, true}) {
    const auto waveform = [&](double delay) {
      return is_steady ? Waveform::sine(6e9, 3, -2 * pi * 6e9 * delay) : Waveform::ricker(6e9, 0.3e-9 + delay);
    };
    Scene scene{.size = {30 * mm, 30 * mm}, .cell = {mm, mm, 10 * mm}, .duration = 4e-9};
    scene.sources = {VoltageSource{"generator", Axis::z, {11 * mm, 15 * mm}, 80, 2, waveform(0)},
                     TransmissionLine{"line", Axis::z, {19 * mm, 15 * mm}, 300, 1.5, waveform(30e-12)}};
    scene.monitors = {FarField{"far", square({15 * mm, 15 * mm}, 12 * mm), {6e9}, {0}}};
    EXPECT_NEAR(run(device, scene).table("far")["radiation_efficiency"][0], 1, 0.005) << is_steady;
  }
}

TEST_P(Circuits, ALineIsStableAtAnyResistanceOnAnyCells) {
  for (const bool ends_as_gprmax : {false, true}) {
    for (const auto& [height, resistance] : {std::pair(0.05, 300.), {1, 1e4}, {1, 1e-3}, {8, 1e9}, {0.2, 50}}) {
      Scene scene = shielded({4 * mm, 4 * mm, 4 * height * mm});
      scene.cell[2] = height * mm;
      scene.courant = 1 / std::sqrt(2 + 1 / (height * height)) / std::min(height, 1.0);
      scene.sources = {TransmissionLine{"line",
                                        Axis::z,
                                        {2 * mm, 2 * mm, 1.5 * height * mm},
                                        resistance,
                                        1,
                                        Waveform::ricker(30e9),
                                        0,
                                        infinity,
                                        ends_as_gprmax}};
      scene.duration = 3000 * *scene.courant * std::min(height, 1.0) * mm / speed_of_light;
      // An open end doubles the incident 1 V, and so short a pulse overshoots a little on the line's own grid.
      EXPECT_LT(peak(run(device, scene).table("line")["total_v"]), 2.5) << height << ' ' << resistance;
    }
  }
}

/// The line opens a gap in the wire, on whose edges the scheme for conductors has counted.
TEST_P(Circuits, ALineIsStableInAnUnbrokenWire) {
  for (const double radius : {0.02 * mm, 0.45 * mm}) {
    Scene scene = shielded({6 * mm, 6 * mm, 7 * mm});
    scene.shapes = {{Wire{{3 * mm, 3 * mm, mm}, {3 * mm, 3 * mm, 6 * mm}, radius}, pec}};
    scene.sources = {TransmissionLine{"line", Axis::z, {3 * mm, 3 * mm, 3.5 * mm}, 1e6, 1, Waveform::ricker(10e9)}};
    scene.duration = 4e-9;
    EXPECT_LT(peak(run(device, scene).table("line")["total_v"]), 2) << radius;
  }
}

/// Stops a run of three ports in its second and in its third, and splits its grid.
TEST_P(Circuits, TheRunsOfSeveralPortsResumeToTheSameBits) {
  Scene scene = three_ports();
  scene.duration = 0.6e-9;
  scene.s_parameters->frequencies = {2e9, 16e9};
  scene.monitors = {Probe{"probe", {ez}, {5 * mm, 3 * mm, 5 * mm}}, Snapshots{"frame", {ez}, {}, {0.5e-9}}};
  const Results unbroken = run(device, scene);
  EXPECT_THAT(scene.result_names("probe"), testing::ElementsAre("probe_a", "probe_b", "probe_c"));
  EXPECT_NE(unbroken.table("probe_a")["Ez"], unbroken.table("probe_c")["Ez"]);
  EXPECT_EQ(unbroken.steps, 3 * check(device, scene).steps);

  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  RunOptions options{.checkpoints = Checkpoints{file, 1e9, true}, .max_buffer_bytes = 12e3};
  for (const std::size_t last : {1U, 2U}) {
    // The observer is called by the clock, so it waits until it is due again.
    options.observer = [&](const Progress& at) {
      if (at.run == last) std::this_thread::sleep_for(std::chrono::milliseconds(60));
      return at.run < last || at.steps_done < 3;
    };
    const Results stopped = run(device, scene, options);
    EXPECT_EQ(stopped.ending, Ending::unfinished);
    EXPECT_EQ(stopped.s_parameters->excited.size(), last + 1);
  }
  options.observer = {};
  Scene other = scene;
  other.s_parameters->excite = {"a", "c"};
  EXPECT_FAILS(run(device, other, options), "another scene");
  const Results resumed = run(device, scene, options);
  remove_checkpoints(file);
  expect_same(resumed, unbroken);
  EXPECT_EQ(resumed.s_parameters->values, unbroken.s_parameters->values);
}

/// A port that is loaded by 100 Ω through the shapes reads that at a low frequency only if both ends are connected.
TEST_P(Circuits, EndsStayOnTheConductorsThatTheyTouch) {
  const auto resistance = [&](std::vector<Shape> shapes, const Point& from, const Point& to, const Point& load) {
    Scene scene = shielded({9 * mm, 8 * mm, 8 * mm});
    scene.shapes = std::move(shapes);
    scene.ports = {LumpedPort{"p", from, to}};
    scene.elements = {{load, {load[0], load[1], 8 * mm}, 100}};
    scene.s_parameters = {{0.1e9, 6e9}};
    scene.duration = 2.5e-9;
    return s_matrix(device, scene).impedance("p")[0].real();
  };
  for (const double radius : {1.3 * mm, 1.6 * mm, 1.9 * mm, 2.45 * mm}) {
    const Point center{4.4 * mm, 4.3 * mm, 4.1 * mm};
    EXPECT_NEAR(resistance({{Sphere{center, radius}, pec}}, {center[0], center[1], 0},
                           {center[0], center[1], center[2] - radius}, {center[0], center[1], center[2] + radius}),
                100, 1)
        << radius;
  }
  // The top of the foil is nearest to another plane than its middle, and its side lies half-way between two.
  const Shape foil{Box{{2.5 * mm, 2.5 * mm, 2.3 * mm}, {6.5 * mm, 5.5 * mm, 2.6 * mm}}, pec};
  const Point on_top{5 * mm, 4 * mm, 2.6 * mm};
  EXPECT_NEAR(resistance({foil}, {2.5 * mm, 2.5 * mm, 0}, {2.5 * mm, 2.5 * mm, 2.3 * mm}, on_top), 100, 1);
  EXPECT_NEAR(resistance({foil}, {3 * mm, mm, 0}, {3 * mm, 7 * mm, 2.6 * mm}, on_top), 100, 1);
  const std::vector<Shape> slanting{{Wire{{mm, mm, 0}, {2 * mm, 2 * mm, 2 * mm}}, pec},
                                    {Wire{{4 * mm, 3 * mm, 4 * mm}, {5 * mm, 4 * mm, 6 * mm}}, pec}};
  EXPECT_NEAR(resistance(slanting, {4 * mm, 3 * mm, 4 * mm}, {2 * mm, 2 * mm, 2 * mm}, {5 * mm, 4 * mm, 6 * mm}), 100,
              1);
}

WEFT_TEST_ON(Circuits, fast_device_names());

TEST(CircuitChecks, NameTheCause) {
  const auto with = [](const std::function<void(Scene&, LumpedPort&)>& change) {
    Scene scene = three_ports();
    scene.refine.clear();
    change(scene, std::get<LumpedPort>(scene.ports[1]));
    std::string notes;
    for (const Note& note : check(host(), scene).notes) notes += note.place + ": " + note.text + '\n';
    return notes;
  };
  using P = LumpedPort;
  EXPECT_EQ(with([](Scene&, P&) {}), "");
  EXPECT_FAILS(with([](Scene&, P& port) { port.to = {8 * mm, 3 * mm, mm}; }), "ports[1]", "'b' is shorted");
  EXPECT_FAILS(with([](Scene&, P& port) { port.from = {8 * mm, 3 * mm, 0}; }), "is shorted");
  EXPECT_FAILS(with([](Scene&, P& port) { port.to[2] = 0.8 * mm; }), "has no length");
  EXPECT_FAILS(with([](Scene&, P& port) { port.axis = Axis::y; }), "has no length", "across its axis");
  EXPECT_FAILS(with([](Scene&, P& port) { port.to[2] = -mm; }), "outside the domain");
  EXPECT_FAILS(with([](Scene&, P& port) { port.to = {11 * mm, 3 * mm, 3 * mm}; }), "give its axis");
  EXPECT_FAILS(with([](Scene&, P& port) { port.resistance = 0; }), "the resistance 0");
  EXPECT_FAILS(with([](Scene&, P& port) { port.name = "a"; }), "the name of another port");
  EXPECT_FAILS(with([](Scene&, P& port) { port.name = "a@1"; }), "an @");
  EXPECT_THAT(with([](Scene&, P& port) { port.to[2] = 3 * mm; }),
              HasSubstr("ports[1]: the port 'b' touches no conductor, port or element at (0.01, 0.003, 0.003) m"));
  EXPECT_THAT(with([](Scene&, P& port) { port.to[1] = 6 * mm, port.axis = Axis::z; }), HasSubstr("over a part"));
  EXPECT_THAT(with([](Scene& scene, P&) { scene.duration = 1e-9; }), HasSubstr("ends before the ports' pulse"));
  EXPECT_FAILS(with([](Scene& scene, P&) { scene.elements[0].capacitance = -1; }), "elements[0]", "capacitance -1");
  EXPECT_FAILS(with([](Scene& scene, P&) { scene.elements[0].capacitance.reset(); }), "needs a resistance");
  EXPECT_FAILS(with([](Scene& scene, P&) { scene.s_parameters->excite = {"feed"}; }), "'feed', which is no port");
  EXPECT_FAILS(with([](Scene& scene, P&) { scene.ports.clear(); }), "needs ports");
  EXPECT_FAILS(with([](Scene& scene, P&) { scene.sources = {Current{}}; }), "sources[0]", "would add to the waves");
}

}  // namespace
}  // namespace weft::fdtd
