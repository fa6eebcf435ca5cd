// The total-field/scattered-field method (Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 5).
// The nodes in a box, its faces included, hold the total field, and those outside hold the scattered field. Where a
// difference spans a face, a current makes up the incident part:
//
//   J = n × H_inc      M = -n × E_inc
//
// where n is the face's inward normal. The incident wave comes from an auxiliary 1D grid with the same cells, time step
// and layers, so only rounding errors leak out (incident_wave.cpp).
#include <numeric>
#include <weft/fdtd/materials.hpp>

#include "fdtd/lossless_medium.hpp"
#include "fdtd/sources/auxiliary_grid.hpp"
#include "fdtd/sources/excitation.hpp"
#include "fdtd/sources/linear_faces.hpp"
#include "fdtd/sources/oblique_wave.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

void check_faces(const SourceBuilder& builder, const Faces& faces, const IncidentWave& wave) {
  const Subject& subject = builder.subject;
  const size_t entry_side = wave.entry_side();
  const bool has_far_end =
      faces[wave.axis][1 - entry_side] || is_wall(builder.grid.axes[wave.axis].ends[1 - entry_side]);
  for (u32 a = 0; a < builder.grid.dimensions(); ++a) {
    const GridAxis& axis = builder.grid.axes[a];
    if (faces[a][0].value_or(0) >= faces[a][1].value_or(axis.cells) || faces[a][0] == 0 || faces[a][1] == axis.cells)
      subject.refuse("has no room on {}: its box needs a cell or more, and one on each side", "xyz"[a]);
    if (a == wave.axis) continue;
    if (axis.is_periodic() && faces[a][0].has_value() != faces[a][1].has_value())
      subject.refuse("has a box that reaches one periodic face on {}; let it reach both, or neither", "xyz"[a]);
    if ((faces[a][0] || faces[a][1]) && !has_far_end)
      subject.refuse("has a box with sides but no far end; end it inside the domain, or open its sides");
    const Boundary wrong = a == wave.polarization ? Boundary::pmc : Boundary::pec;
    if ((!faces[a][0] && axis.ends[0] == wrong) || (!faces[a][1] && axis.ends[1] == wrong)) {
      subject.refuse("runs along a wall on {} that would cancel it; make that face {} or periodic", "xyz"[a],
                     wrong == Boundary::pec ? "pmc" : "pec");
    }
  }
  if (!faces[wave.axis][entry_side])
    subject.refuse("enters on the domain's face; start its box at least a cell inside");
}

std::optional<Node> first_mismatch_on_faces(const SourceBuilder& builder, const Faces& faces,
                                            const LayerStack& layers) {
  return layers.first_mismatch(builder.structure, face_nodes(builder.grid, faces), builder.threads());
}

/// Returns the layers that belong to the wave. A box with no sides has none while its faces lie in the background, so
/// that what it lights sends its echo out through the entry.
LayerStack layers_of(const SourceBuilder& builder, const Faces& faces, const IncidentWave& wave) {
  const Structure& structure = builder.structure;
  const size_t far_side = 1 - wave.entry_side();
  const Boundary ahead = builder.grid.axes[wave.axis].ends[far_side];
  const bool needs_wall = is_wall(ahead) && !wave.has_only_entry;
  LayerStack background(structure, wave.axis);
  const auto lies_in_background = [&] { return !needs_wall && !first_mismatch_on_faces(builder, faces, background); };
  if ((!has_sides(faces, wave.axis) || builder.grid.rules == Rules::first_release) && lies_in_background())
    return background;

  LayerStack layers(structure, wave.axis, wave.polarization, wave.region);
  const std::optional<Node> mismatch = first_mismatch_on_faces(builder, faces, layers);
  if (!mismatch) return layers;
  // What surrounds the box without touching it, such as the rim of a wide aperture, is no layer.
  if (lies_in_background()) return background;
  structure.refuse_filling_conductor();
  builder.subject.refuse("has a box whose face meets {}. {}", layers.describe_mismatch(structure, *mismatch),
                         ahead == Boundary::periodic
                             ? "Along a periodic axis, the faces must lie in the background"
                             : "The faces must lie in the background, or in layers across the wave that fill the "
                               "domain's whole cross-section: move them, or use a sheet of current");
}

void check_linear_faces(const SourceBuilder& builder, const Faces& faces, const IncidentWave& wave) {
  const Structure& structure = builder.structure;
  if (!may_change_plane_wave(structure, wave.polarization)) return;
  const auto require = [&](const EffectiveMedium& medium, std::string_view where) {
    require_plain_for_wave(structure, medium, wave.polarization, builder.subject, where);
  };
  for_face_nodes(builder.grid, faces, [&](u32, size_t, const Node& on_face, const Node&) {
    require(effective_medium_at(structure, on_face), "has a box whose face meets");
  });
  const auto [low, high] = faces[wave.axis];
  for (size_t i = 0; i < builder.grid.axes[wave.axis].cells; ++i) {
    if (i < low.value_or(0) || i > high.value_or(i))
      require(wave.layers->at(wave.e(), static_cast<std::ptrdiff_t>(i)), "has among the layers outside its box");
  }
}

/// The wave's amplitude has a meaning only if it starts inside one medium that carries it.
void check_entry(const SourceBuilder& builder, const IncidentWave& wave, std::ptrdiff_t entry) {
  const EffectiveMedium& medium = wave.layers->at(wave.e(), entry);
  if (builder.structure.is_good_conductor(medium.conductivity)) {
    builder.structure.refuse_filling_conductor();
    builder.subject.refuse("enters in a conductor, at {} = {:g} m; start its box before that", "xyz"[wave.axis],
                           wave.entry);
  }
  const auto is_same = [&](Component component, std::ptrdiff_t first, std::ptrdiff_t second) {
    return is_same_medium(builder.structure, component, wave.layers->at(component, first),
                          wave.layers->at(component, second));
  };
  if ((is_same(wave.e(), entry, entry - 1) || is_same(wave.e(), entry, entry + 1)) &&
      is_same(wave.h(), entry - 1, entry))
    return;
  builder.subject.refuse("enters on the surface of a layer, at {} = {:g} m; start its box a cell or more from there",
                         "xyz"[wave.axis], wave.entry);
}

/// The signals are E at each plane from the entry, and then h half a cell before each, with one more past the last.
using Signals = std::function<void(u64, std::span<double>)>;

/// Equal cells in one lossless medium need only the simplest auxiliary grid.
Signals uniform_signals(const SourceBuilder& builder, const IncidentWave& wave, size_t planes) {
  const Material& background = builder.scene.background;
  const double dt = builder.clock.step;
  const double courant =
      speed_of_light * dt / (builder.grid.axes[wave.axis].largest_width() * refractive_index(background));
  const double admittance = vacuum_impedance / wave_impedance(background) * wave.sign_of_h();
  return uniform_wave_signals(planes, courant, admittance, wave.amplitude, builder.waveform.value, dt);
}

Signals incident_signals(const SourceBuilder& builder, const IncidentWave& wave, size_t planes) {
  if (wave.layers->is_background() && is_lossless(builder.scene.background) &&
      !builder.scene.background.permittivity_tensor && !wave.layers->wall(1 - wave.entry_side()) &&
      !builder.grid.axes[wave.axis].is_graded())
    return uniform_signals(builder, wave, planes);
  const double dt = builder.clock.step;
  return [=, amplitude = wave.amplitude, value = builder.waveform.value,
          line = IncidentLine(builder.structure, wave, *wave.layers, dt)](u64 n, std::span<double> out) mutable {
    line.step(amplitude * value(real(n + 1) * dt), out.first(planes), out.subspan(planes));
  };
}

/// Returns whether a layer or a wall outside the box can send the wave back into it.
bool has_outer_echo(const SourceBuilder& builder, const Faces& faces, const IncidentWave& wave) {
  const LayerStack& layers = *wave.layers;
  const auto cells = static_cast<std::ptrdiff_t>(builder.grid.axes[wave.axis].cells);
  if (wave.has_only_entry || (layers.is_background() && !layers.wall(1 - wave.entry_side()))) return false;
  for (size_t side = 0; side < 2; ++side) {
    if (!faces[wave.axis][side]) continue;
    if (layers.wall(side)) return true;
    const auto face = static_cast<std::ptrdiff_t>(*faces[wave.axis][side]);
    for (std::ptrdiff_t i = side == 0 ? 0 : face; i < (side == 0 ? face : cells); ++i) {
      for (const Component c : {wave.e(), wave.h()}) {
        if (!is_same_medium(builder.structure, c, layers.at(c, i), layers.at(c, i + 1))) return true;
      }
    }
  }
  return false;
}

/// Returns the time at which the echoes from outside the box have died away. The box may be empty between two of them,
/// and the run must take that neither for its end nor for an instability.
double end_of_echoes(const SourceBuilder& builder, const IncidentWave& wave) {
  // Later echoes are too weak to matter, unless the layers form a cavity. That fills the box all the time.
  constexpr double max_crossings = 100;
  // Echoes below this level cause no warning, and rounding noise lies not far under the second.
  const double level = std::clamp(builder.scene.decay.value_or(1e-4), 1e-6, 1e-4);
  const Clock& clock = builder.clock;
  IncidentLine line(builder.structure, wave, *wave.layers, clock.step);
  const double last = builder.waveform.end / clock.step + max_crossings * line.crossing_steps();
  std::array<double, 2> e{};
  std::array<double, 3> h{};
  double peak = 0;
  u64 n = 0;
  for (; real(n) < last && n < clock.steps; ++n) {
    line.step(builder.waveform.value(clock.time(n + 1)), e, h);
    peak = std::max(peak, std::abs(e[0]));
    if (n % 16 == 0 && clock.time(n) > builder.waveform.end && line.peak() <= level * peak) break;
  }
  return clock.time(n);
}

void add_face_currents(SourceBuilder& builder, const Faces& faces, const IncidentWave& wave) {
  const YeeGrid& grid = builder.grid;
  const size_t entry = *faces[wave.axis][wave.entry_side()];
  const size_t wall = wave.direction > 0 ? grid.axes[wave.axis].cells : 0;
  const size_t exit = wave.has_only_entry ? entry : faces[wave.axis][1 - wave.entry_side()].value_or(wall);
  const size_t planes = 1 + std::max(exit, entry) - std::min(exit, entry);
  const u32 first_signal =
      builder.add_signals(static_cast<u32>(2 * planes + 1), wave.amplitude, 0, incident_signals(builder, wave, planes));
  const auto signal_at = [&](const Node& node) {
    const bool half = is_staggered(node.component, wave.axis);
    const double cells = wave.direction * (real(node.index[wave.axis]) + (half ? 0.5 : 0) - real(entry));
    return first_signal + static_cast<u32>(std::lround(half ? real(planes) + cells + 0.5 : cells));
  };
  for_face_nodes(grid, faces, [&](u32 a, size_t side, const Node& on_face, const Node& beside) {
    const auto weight_of = [&](const Node& node) {
      return face_weight(grid, builder.clock.step, a, side, on_face.component, node);
    };
    if (beside.component == wave.h()) builder.add_current(on_face, weight_of(on_face), signal_at(beside));
    if (on_face.component == wave.e()) builder.add_current(beside, weight_of(beside), signal_at(on_face));
  });
}

/// Returns the size of E over that of H. Where it depends on the frequency, that is the middle of the waveform's band.
double impedance_at_entry(const SourceBuilder& builder, const IncidentWave& wave, size_t entry) {
  const EffectiveMedium& electric = wave.layers->at(wave.e(), static_cast<std::ptrdiff_t>(entry));
  const EffectiveMedium& magnetic = wave.layers->at(wave.h(), static_cast<std::ptrdiff_t>(entry));
  const double frequency = std::midpoint(builder.waveform.band.low, builder.waveform.band.high);
  std::complex<double> permittivity = electric.eps_or_mu;
  std::complex<double> permeability = magnetic.eps_or_mu;
  if (frequency > 0) {
    permittivity.imag(electric.conductivity / (two_pi * frequency * vacuum_permittivity));
    permeability.imag(magnetic.conductivity / (two_pi * frequency * vacuum_permeability));
    for (const auto& [material, weight] : electric.weights)
      permittivity +=
          weight * (permittivity_at({.poles = builder.structure.materials[material].poles}, frequency) - 1.0);
  }
  return vacuum_impedance * std::sqrt(std::abs(permeability) / std::abs(permittivity));
}

}  // namespace

void add_source(SourceBuilder& builder, const PlaneWave& given_wave) {
  if (is_oblique(builder.scene, given_wave)) return add_oblique_wave(builder, given_wave);
  const YeeGrid& grid = builder.grid;
  const auto along = static_cast<u32>(given_wave.axis);
  PlaneWave source = given_wave;
  if (source.polarization) {
    const Point straight = Incidence::of(grid, source, along, builder.subject).straight;
    source.component = Component(std::ranges::max_element(straight) - straight.begin());
  }
  grid.require(source.component, builder.subject);
  if (along >= grid.dimensions()) builder.subject.refuse("travels along z, out of the plane of a 2D scene");
  if (axis_of(source.component) == along)
    builder.subject.refuse("is polarised along its own direction; choose a component across {}", "xyz"[along]);

  const u32 given = axis_of(source.component);
  IncidentWave wave{.axis = along,
                    .direction = source.backward ? -1.0 : 1.0,
                    .polarization = is_electric(source.component) ? given : 3 - along - given,
                    .amplitude = source.amplitude};
  const Faces faces = faces_of(grid, source, builder.subject);
  check_faces(builder, faces, wave);
  const size_t entry = *faces[along][wave.entry_side()];
  wave.entry = grid.axes[along].position(entry);
  wave.region = region_within(grid, faces);
  wave.has_only_entry = !has_sides(faces, along) && !faces[along][1 - wave.entry_side()];
  wave.layers = std::make_shared<const LayerStack>(layers_of(builder, faces, wave));
  check_linear_faces(builder, faces, wave);
  check_entry(builder, wave, static_cast<std::ptrdiff_t>(entry));
  if (!is_electric(source.component)) wave.amplitude *= impedance_at_entry(builder, wave, entry) * wave.sign_of_h();

  add_face_currents(builder, faces, wave);
  if (builder.waveform.end != infinity && has_outer_echo(builder, faces, wave))
    builder.excitation.end = std::max(builder.excitation.end, end_of_echoes(builder, wave));
  builder.excitation.waves.push_back(wave);
}

}  // namespace weft::fdtd
