// Between periodic faces, a tilted wave has the Bloch phase of the scene, and a Huygens sheet launches it.
//
// In a box it is brought in as plane_wave.cpp does, from an auxiliary grid that lies along its direction d. With cells
// of √(Σ dᵢ⁴ Δᵢ²), that grid has the main one's dispersion up to the fourth order (Guiffaut and Mahdjoubi, IEEE
// Antennas Propag. Soc. Int. Symp., 2000). Each node of a face takes a cubic interpolation of its values.
#include "fdtd/sources/oblique_wave.hpp"

#include "fdtd/lossless_medium.hpp"
#include "fdtd/periodic/bloch.hpp"
#include "fdtd/sources/auxiliary_grid.hpp"
#include "fdtd/sources/huygens_sheet.hpp"

namespace weft::fdtd {
namespace {

IncidentWave described(const SourceBuilder& builder, const PlaneWave& source, const Faces& faces) {
  const auto along = static_cast<u32>(source.axis);
  return {.axis = along,
          .direction = source.backward ? -1.0 : 1.0,
          .polarization = builder.grid.mode == Mode::tmz ? 2 : (along + 1) % builder.grid.dimensions(),
          .entry = builder.grid.axes[along].position(faces[along][source.backward ? 1 : 0].value()),
          .amplitude = source.amplitude,
          .region = region_within(builder.grid, faces),
          .layers = std::make_shared<const LayerStack>(builder.structure, along),
          .has_only_entry = !has_sides(faces, along)};
}

void add_bloch_wave(SourceBuilder& builder, const PlaneWave& source, const Faces& faces, const Incidence& incidence) {
  const CrossSection section = periodic_entry(builder.grid, source, builder.subject);
  if (source.angle != 0)
    builder.subject.refuse(
        "has an angle between periodic faces, which takes a run of its own for each frequency. To "
        "step it by hand, give the scene a Bloch vector in place of the angle");
  IncidentWave described_wave = described(builder, source, faces);
  Point along_plane = bloch_wave_vector(builder.scene);
  along_plane[section.normal] = 0;
  const WaveMedium medium(builder.structure, section, builder.clock.step, builder.subject);
  const auto wave_at = [=, direction = described_wave.direction, amplitude = source.amplitude](double frequency) {
    const std::optional<GridWave> unit = medium.wave(frequency, direction, along_plane, incidence.straight);
    if (!unit) return unit;
    const double size = incidence.is_magnetic ? amplitude * vacuum_impedance / norm(unit->h) : amplitude;
    return medium.wave(frequency, direction, along_plane, size * incidence.straight);
  };
  for (const double frequency : builder.scene.monitored_frequencies()) {
    if (!wave_at(frequency))
      builder.subject.refuse("cannot travel at {:g} Hz, where the Bloch vector is longer than its own", frequency);
  }
  HuygensSheet sheet(builder, section, described_wave.direction);
  for (const double frequency : sheet.frequencies()) {
    const std::optional<GridWave> wave = wave_at(frequency);
    if (!wave) continue;
    const Point g = cross(wave->h, incidence.normal);
    const Complex behind = std::polar(1.0, -std::abs(wave->k[section.normal]) * sheet.cell / 2);
    std::array<ComplexVector, 2> fields;
    section.for_edges([&](u32 slot, const Index&, size_t) {
      fields[0].emplace_back(wave->e[section.across(slot)]);
      fields[1].push_back(behind * g[section.across(slot)]);
    });
    sheet.add_wave(frequency, fields[0], fields[1]);
  }
  if (sheet.is_empty())
    builder.subject.refuse("cannot travel in its band, where the Bloch vector is longer than its own");
  builder.bloch_origin = unit_vector(section.normal, described_wave.entry);
  sheet.launch();
  described_wave.oblique = {[=](double frequency) { return wave_at(frequency).value_or(GridWave{}).intensity; }};
  builder.excitation.waves.push_back(described_wave);
}

void check_tilted_box(const SourceBuilder& builder, const Faces& faces, const Point& direction) {
  const YeeGrid& grid = builder.grid;
  const Subject& subject = builder.subject;
  if (grid.is_graded()) subject.refuse("has an angle and a box, which needs a grid that is not graded");
  require_lossless(builder.scene.background, subject);
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (!faces[a][0] && !faces[a][1] && axis.is_periodic() && direction[a] == 0) continue;
    if (faces[a][0].value_or(0) == 0 || faces[a][1].value_or(axis.cells) == axis.cells || faces[a][0] >= faces[a][1])
      subject.refuse("has an angle, so it needs periodic faces on all its sides, or a box that is closed on {}",
                     "xyz"[a]);
  }
  const LayerStack background(builder.structure, 0);
  if (const auto node = background.first_mismatch(builder.structure, face_nodes(grid, faces), builder.threads())) {
    subject.refuse(
        "has a box whose face meets {}. With an angle, the faces must lie in the background. For a film or a grating, "
        "make the sides periodic",
        background.describe_mismatch(builder.structure, *node));
  }
}

void add_tilted_box(SourceBuilder& builder, const PlaneWave& source, const Faces& faces, const Incidence& incidence) {
  const YeeGrid& grid = builder.grid;
  const Point direction = incidence.direction();
  check_tilted_box(builder, faces, direction);
  const Material& background = builder.scene.background;
  IncidentWave wave = described(builder, source, faces);
  if (incidence.is_magnetic) wave.amplitude *= wave_impedance(background);
  const Point e = turned_with(incidence.straight, incidence.normal, direction);
  const Point h = vacuum_impedance / wave_impedance(background) * cross(direction, e);

  Point widths{};
  Interval depths{};  // Of the box's corners, along the direction.
  double cell = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    widths[a] = grid.axes[a].smallest_width();
    if (direction[a] == 0) continue;
    cell = std::hypot(cell, squared(direction[a]) * widths[a]);
    depths.from += std::min(direction[a] * wave.region.min[a], direction[a] * wave.region.max[a]);
    depths.to += std::max(direction[a] * wave.region.min[a], direction[a] * wave.region.max[a]);
  }
  const double dt = builder.clock.step;
  const double speed = speed_of_light / refractive_index(background);
  const double margin = 2 * cell + grid.largest_cell();
  const double start = depths.from - margin;
  const auto planes = static_cast<u32>((depths.to + margin - start) / cell) + 2;
  const u32 first_signal = builder.add_signals(
      2 * planes + 1, wave.amplitude, 0,
      uniform_wave_signals(planes, speed * dt / cell, 1, wave.amplitude, builder.waveform.value, dt));
  for_face_nodes(grid, faces, [&](u32 a, size_t side, const Node& on_face, const Node& beside) {
    for (const auto& [driven, incident] : {std::pair(on_face, beside), {beside, on_face}}) {
      const bool is_e = is_electric(incident.component);
      const double weight =
          face_weight(grid, dt, a, side, on_face.component, driven) * (is_e ? e : h)[axis_of(incident.component)];
      const double at = (dot(direction, grid.position(incident)) - start) / cell + (is_e ? 0 : 0.5);
      const double t = at - std::floor(at);
      const std::array cubic{-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2, -(t + 1) * t * (t - 2) / 2,
                             (t + 1) * t * (t - 1) / 6};
      for (u32 i = 0; i < 4; ++i)
        builder.add_current(driven, weight * cubic[i],
                            first_signal + (is_e ? 0 : planes) + static_cast<u32>(at) - 1 + i);
    }
  });

  const auto wavenumber = [=](double frequency) {
    return 2 * std::asin(std::min(grid_wavenumber(frequency, dt) * speed_of_light / speed * cell / 2, 1.0)) / cell;
  };
  wave.oblique = {
      [=, amplitude = wave.amplitude, impedance = wave_impedance(background)](double frequency) {
        return squared(amplitude) * std::cos(wavenumber(frequency) * cell / 2) / (2 * impedance);
      },
      [=, amplitude = wave.amplitude](Component component, const Point& point, u32 across, double frequency) {
        const double k = wavenumber(frequency);
        const double size = is_electric(component) ? e[axis_of(component)]
                                                   : h[axis_of(component)] / vacuum_impedance *
                                                         std::cos(k * direction[across] * widths[across] / 2);
        return amplitude * size * std::polar(1.0, k * (dot(direction, point) - start));
      }};
  builder.excitation.waves.push_back(wave);
}

}  // namespace

bool is_oblique(const Scene& scene, const PlaneWave& wave) {
  const auto along = static_cast<u32>(wave.axis);
  return wave.angle != 0 || (wave.polarization && wave.azimuth != 0) || scene.bloch[(along + 1) % 3] != 0 ||
         scene.bloch[(along + 2) % 3] != 0;
}

CrossSection periodic_entry(const YeeGrid& grid, const PlaneWave& wave, const Subject& subject) {
  const auto along = static_cast<u32>(wave.axis);
  const Faces faces = faces_of(grid, wave, subject);
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if (a != along && (!grid.axes[a].is_periodic() || faces[a][0] || faces[a][1]))
      subject.refuse("is oblique in a periodic cell, so it needs periodic faces on {} too, and no sides", "xyz"[a]);
  }
  const std::optional<size_t> entry = faces[along][wave.backward ? 1 : 0];
  if (!entry) subject.refuse("enters on the domain's face; start its box at least a cell inside");
  if (faces[along][wave.backward ? 0 : 1])
    subject.refuse("is oblique between periodic faces, so its box can have no far end: let it reach the domain's face");
  Box plane = everywhere;
  plane.min[along] = plane.max[along] = grid.axes[along].position(*entry);
  return {grid, plane, subject};
}

void add_oblique_wave(SourceBuilder& builder, const PlaneWave& wave) {
  const auto along = static_cast<u32>(wave.axis);
  const Incidence incidence = Incidence::of(builder.grid, wave, along, builder.subject);
  const Faces faces = faces_of(builder.grid, wave, builder.subject);
  if (has_sides(faces, along) && !has_bloch_phase(builder.scene))
    return add_tilted_box(builder, wave, faces, incidence);
  add_bloch_wave(builder, wave, faces, incidence);
}

}  // namespace weft::fdtd
