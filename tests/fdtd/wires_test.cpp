// Thin wires have their true length and radius in any direction. The references are NEC-2's.
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

constexpr double wire_length = 150 * mm;

/// Returns the frequency and the resistance at which a dipole's reactance passes zero.
std::array<double, 2> dipole_resonance(const Device& device, double radius, double cells_along, int gap_cells) {
  const double cell = wire_length / cells_along;
  const double height = (2 * std::ceil(cells_along / 2) + 8 + gap_cells) * cell;
  const auto on_axis = [&](double z) { return Point{5 * cell, 5 * cell, height / 2 + z}; };
  const double gap = gap_cells * cell / 2;
  Scene scene{.size = {10 * cell, 10 * cell, height},
              .cell = {cell, cell, cell},
              .shapes = {{Wire{on_axis(-wire_length / 2), on_axis(-gap), radius}, pec},
                         {Wire{on_axis(gap), on_axis(wire_length / 2), radius}, pec}},
              .ports = {LumpedPort{"feed", on_axis(-gap), on_axis(gap), 72}},
              .s_parameters = SParameters{range(880e6, 1020e6, 15)},
              .symmetry = {Mirror::pmc, Mirror::pmc, Mirror::pec}};
  const SMatrix found = *run(device, scene).s_parameters;
  const auto impedance = found.impedance("feed");
  for (std::size_t i = 1; i < impedance.size(); ++i) {
    if (impedance[i].imag() < 0) continue;
    const double share = impedance[i - 1].imag() / (impedance[i - 1].imag() - impedance[i].imag());
    return {std::lerp(found.frequencies[i - 1], found.frequencies[i], share),
            std::lerp(impedance[i - 1].real(), impedance[i].real(), share)};
  }
  return {};
}

/// Returns the frequency at which an unbroken wire rings.
double ringing(const Device& device, const Point& along, double radius) {
  const double cell = wire_length / 21;
  const double length = std::hypot(along[0], along[1], along[2]);
  Scene scene{.cell = {cell, cell, cell}, .duration = 11e-9};
  scene.set_boundary(Boundary::pml, 6);
  Wire wire{.radius = radius};
  Point middle;
  for (std::size_t a = 0; a < 3; ++a) {
    const double half = wire_length / 2 * along[a] / length;
    scene.size[a] = 2 * (std::floor(std::abs(half) / cell) + 4) * cell;
    middle[a] = scene.size[a] / 2 + 0.13 * cell * static_cast<double>(a);
    wire.from[a] = middle[a] - half;
    wire.to[a] = middle[a] + half;
  }
  scene.shapes = {{wire, pec}};
  scene.sources = {Current{"feed", hx, at({middle[0], middle[1] + 2.5 * cell, middle[2] - cell}), 1,
                           Waveform::pulse({0.3e9, 1.8e9})}};
  scene.monitors = {Resonances{"modes", hx, {middle[0], middle[1] - 2 * cell, middle[2] + cell}, {0.6e9, 1.3e9}}};
  return nearest(run(device, scene).table("modes"), {0.95e9})[0];
}

using Wires = test::OnDevice;

TEST_P(Wires, DipolesResonateAsNecSays) {
  Numbers frequencies;
  Numbers resistances;
  for (const auto& [radius, cells, gap] :
       {std::tuple(0.3 * mm, 51.0, 1), {0.3 * mm, 24.7, 2}, {0.03 * mm, 20.4, 1}, {mm, 37.0, 1}, {mm, 17.5, 1}}) {
    const auto [frequency, resistance] = dipole_resonance(device, radius, cells, gap);
    frequencies.push_back(frequency);
    resistances.push_back(resistance);
  }
  expect_error("Dipoles of 17 to 51 cells: resonance",
               worst_ratio_error(frequencies, {948.1e6, 948.1e6, 966.5e6, 929.0e6, 929.0e6}), 0.01);
  expect_error("Dipoles of 17 to 51 cells: resistance, Ω", worst_difference(resistances, Numbers(5, 72)), 4);
}

/// A port and a wire make a small loop with the walls. The exact impedances for a metre are (k / 2πaσ) J₀(ka) / J₁(ka).
TEST_P(Wires, AWireHasTheImpedanceOfItsSkin) {
  using Impedances = std::vector<std::complex<double>>;
  const auto impedances = [&](const Material& metal) {
    Scene scene{.size = {mm, mm, 1.5 * mm},
                .cell = {0.5 * mm, 0.5 * mm, 0.5 * mm},
                .shapes = {{Wire{{0.5 * mm, 0.5 * mm, 0.5 * mm}, {0.5 * mm, 0.5 * mm, 1.5 * mm}, 0.05 * mm}, metal}},
                .duration = 20e-9,
                .ports = {LumpedPort{"feed", {0.5 * mm, 0.5 * mm, 0}, {0.5 * mm, 0.5 * mm, 0.5 * mm}, 5}},
                .s_parameters = SParameters{{0.1e9, 1e9, 4e9}}};
    scene.set_boundary(Boundary::pec);
    return run(device, scene).s_parameters->impedance("feed");
  };
  const Impedances lossless = impedances(pec);
  Numbers errors;
  for (const auto& [conductivity, exact] : {std::pair(5.8e7, Impedances{{8.88, 8.273}, {26.82, 26.25}, {53.08, 52.52}}),
                                            {1e6, {{129.9, 31.1}, {234.5, 195.8}, {433.7, 397.8}}}}) {
    const Impedances found = impedances({.conductivity = conductivity});
    for (std::size_t i = 0; i < exact.size(); ++i)
      errors.push_back(std::abs((found[i] - lossless[i]) / (exact[i] * mm) - 1.0));
  }
  expect_error("Wires of copper and steel: impedance of the skin", peak(errors), 0.06);
}

/// Waves along a rod in a pipe have the speed of light, so a shorted length of it rings at half a wavelength.
TEST_P(Wires, ACylinderOfAnyRadiusMakesATrueLine) {
  for (const double radius : {0.02 * mm, 0.45 * mm, 0.6 * mm, 0.8 * mm, 1.2 * mm}) {
    for (const double offset : {0.0, 0.4 * mm}) {
      const Point foot{8 * mm + offset, 8 * mm + offset, 0};
      Scene scene{.size = {16 * mm, 16 * mm, 40 * mm},
                  .cell = {mm, mm, 2 * mm},
                  .shapes = {{Cylinder{foot, {foot[0], foot[1], 40 * mm}, radius}, pec}},
                  .sources = {Current{.component = ex, .region = at({11.5 * mm, 8 * mm, 20 * mm})}},
                  .monitors = {Resonances{"modes", ex, {4.5 * mm, 8 * mm, 16 * mm}, {2e9, 5e9}}},
                  .duration = 4e-9};
      scene.set_boundary(Boundary::pec);
      const double exact = speed_of_light / (80 * mm);
      EXPECT_NEAR(nearest(run(device, scene).table("modes"), {exact})[0] / exact, 1, 0.02) << radius << " " << offset;
    }
  }
}

TEST_P(Wires, AThinCylinderIsAWireOfItsRadius) {
  const Point from{3 * mm, 4.2 * mm, 5 * mm};
  for (const Point& to : {Point{3 * mm, 4.2 * mm, 11.3 * mm}, {9 * mm, 7 * mm, 11.3 * mm}}) {
    Scene scene{.size = {14 * mm, 14 * mm, 14 * mm},
                .cell = {mm, mm, mm},
                .shapes = {{Cylinder{from, to, 0.1 * mm}, pec}},
                .sources = {Current{"feed", ez, at({6 * mm, 3 * mm, 7 * mm}), 1, Waveform::ricker(20e9)}},
                .monitors = {Probe{"probe", {ez}, {2 * mm, 6 * mm, 9 * mm}}},
                .duration = 0.2e-9};
    scene.set_boundary(Boundary::periodic);
    const Numbers found = run(device, scene).table("probe")["Ez"];
    scene.shapes[0].geometry = Wire{from, to, 0.1 * mm};
    EXPECT_EQ(found, run(device, scene).table("probe")["Ez"]);
  }
}

TEST_P(Wires, ASlantingWireRingsAsAStraightOneDoes) {
  Numbers ratios;
  for (const auto& [radius, along] :
       {std::pair(0.5 * mm, Point{1, 0, 1}), {0.5 * mm, {-1, 1, 1}}, {0.03 * mm, {0.6, -0.3, 1}}})
    ratios.push_back(ringing(device, along, radius) / ringing(device, {0, 0, 1}, radius));
  expect_error("Slanting wires of 21 cells: resonance", worst_ratio_error(ratios, Numbers(3, 1)), 0.015);
}

/// Two wires join a ball to the walls, so a slow pulse finds no voltage between those.
TEST_P(Wires, AWireThatEndsOnACurvedConductorIsJoinedToIt) {
  const auto voltage = [&](double radius) {
    const Point center{6.2 * mm, 6.1 * mm, 6.3 * mm};
    const double side = 2.75 * mm / std::sqrt(3.0);
    Scene scene{
        .size = {12 * mm, 12 * mm, 12 * mm},
        .cell = {mm, mm, mm},
        .shapes = {{Sphere{center, radius}, pec},
                   {Wire{{center[0], center[1], 0}, center}, pec},
                   {Wire{{center[0] + side, center[1] + side, center[2] + side}, {10 * mm, 10 * mm, 12 * mm}}, pec}},
        .sources = {Current{.region = {{mm, mm, 0}, {mm, mm, 12 * mm}}, .waveform = Waveform::gaussian(0.3e-9)}},
        .monitors = {Probe{"gap", {ez}, {mm, 11 * mm, 6 * mm}}},
        .duration = 4e-9};
    scene.set_boundary(Boundary::pmc);
    scene.faces[2].fill({Boundary::pec});
    return std::abs(run(device, scene).table("gap")["Ez"].back());
  };
  EXPECT_LT(voltage(2.75 * mm), 1e-3 * voltage(2.5 * mm));
}

WEFT_TEST_ON(Wires, fast_device_names());

TEST(WireNotes, AWireThatLeavesTheDomainIsNoted) {
  Scene scene = small_scene(3);
  scene.shapes = {{Wire{{9 * mm, 9 * mm, 9 * mm}, {9 * mm, 9 * mm, 40 * mm}}, pec}};
  EXPECT_TRUE(check(host(), scene).notes.empty());
  std::get<Wire>(scene.shapes[0].geometry).to[2] = 55 * mm;
  const std::vector<Note> notes = check(host(), scene).notes;
  ASSERT_EQ(notes.size(), 1);
  EXPECT_THAT(notes[0].text, testing::HasSubstr("leaves the domain"));
  scene.faces[2].fill({Boundary::periodic});
  EXPECT_TRUE(check(host(), scene).notes.empty());
}

}  // namespace
}  // namespace weft::fdtd
