// The total-field/scattered-field method (Taflove and Hagness, Computational Electrodynamics, 3rd edition, chapter 5).
// The nodes in a box, its faces included, hold the total field, and those outside hold the scattered field. Where a
// difference spans a face, a current makes up the incident part:
//
//   J = n × H_inc      M = -n × E_inc
//
// where n is the face's inward normal. The incident wave comes from an auxiliary 1D grid with the same cell and time
// step, so only rounding errors leak out. Its wavenumber k obeys sin(k cell / 2) = (index cell / c dt) sin(ω dt / 2).
#include "fdtd/lossless_medium.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/sources/auxiliary_grid.hpp"
#include "fdtd/sources/excitation.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

/// By default the box lies this many cells inside the PML, which leaves room for a monitor of the scattered field.
constexpr size_t default_margin = 3;

/// The planes of the box's faces, on each axis. An open face has none.
using Faces = std::array<std::array<std::optional<size_t>, 2>, 3>;

Faces default_faces(const YeeGrid& grid, u32 along, size_t entry_side) {
  Faces faces;
  bool has_sides = false;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const size_t margin = std::min(default_margin, (axis.cells - axis.pml[0] - axis.pml[1]) / 3);
    if (axis.pml[0] != 0 || a == along) faces[a][0] = axis.pml[0] + margin;
    if (axis.pml[1] != 0 || a == along) faces[a][1] = axis.cells - axis.pml[1] - margin;
    has_sides = has_sides || (a != along && (faces[a][0] || faces[a][1]));
  }
  if (!has_sides) faces[along][1 - entry_side].reset();
  return faces;
}

Faces given_faces(const YeeGrid& grid, const Box& open) {
  Faces faces;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (const size_t low = axis.nearest_plane(open.min[a]); low > axis.pml[0]) faces[a][0] = low;
    if (const size_t high = axis.nearest_plane(open.max[a]); high < axis.cells - axis.pml[1]) faces[a][1] = high;
  }
  return faces;
}

void check_faces(const SourceBuilder& builder, const Faces& faces, const IncidentWave& wave, size_t entry_side) {
  const Subject& subject = builder.subject;
  for (u32 a = 0; a < builder.grid.dimensions(); ++a) {
    const GridAxis& axis = builder.grid.axes[a];
    if (faces[a][0].value_or(0) >= faces[a][1].value_or(axis.cells) || faces[a][0] == 0 || faces[a][1] == axis.cells)
      subject.refuse("has no room on {}: its box needs a cell or more, and one on each side", "xyz"[a]);
    if (a == wave.axis) continue;
    if (axis.is_periodic() && faces[a][0].has_value() != faces[a][1].has_value())
      subject.refuse("has a box that reaches one periodic face on {}; let it reach both, or neither", "xyz"[a]);
    if ((faces[a][0] || faces[a][1]) && !faces[wave.axis][1 - entry_side])
      subject.refuse("has a box with sides but no far end; end it inside the domain, or open its sides");
    const Boundary wrong = a == wave.polarization ? Boundary::pmc : Boundary::pec;
    if ((!faces[a][0] && axis.ends[0] == wrong) || (!faces[a][1] && axis.ends[1] == wrong)) {
      subject.refuse("runs along a wall on {} that would cancel it; make that face {} or periodic", "xyz"[a],
                     wrong == Boundary::pec ? "pmc" : "pec");
    }
  }
  const Boundary ahead = builder.grid.axes[wave.axis].ends[1 - entry_side];
  if (faces[wave.axis][1 - entry_side] && (ahead == Boundary::pec || ahead == Boundary::pmc))
    subject.refuse(
        "has a box that ends before the wall ahead of it, so it would never light that wall: give it a box with open "
        "sides and no far end");
  if (!faces[wave.axis][entry_side])
    subject.refuse("enters on the domain's face; start its box at least a cell inside");
}

/// The signals are E at each plane from the entry, and then h half a cell before each, with one more past the last.
std::function<void(u64, std::span<double>)> incident_signals(const SourceBuilder& builder, const IncidentWave& wave,
                                                             size_t planes) {
  const double dt = builder.clock.step;
  const double courant = speed_of_light * dt / (builder.grid.axes[wave.axis].largest_width() * wave.index);
  const double admittance =
      vacuum_impedance / wave.impedance * wave.direction * levi_civita(wave.axis, wave.polarization);
  return [=, amplitude = wave.amplitude, value = builder.waveform.value, line = AuxiliaryGrid(planes + 1, courant)](
             u64 n, std::span<double> out) mutable {
    const double next = amplitude * value(real(n + 1) * dt);
    line.step_h();
    line.h[0] = line.h[1] + (next - line.e[0]) / courant;
    for (size_t i = 0; i < planes; ++i) out[i] = line.e[i];
    for (size_t i = 0; i <= planes; ++i) out[planes + i] = admittance * line.h[i];
    line.step_e();
    line.e[0] = next;
  };
}

class FaceCurrents {
 public:
  FaceCurrents(SourceBuilder& builder, const Faces& faces, const IncidentWave& wave, size_t entry_side)
      : builder_(builder), faces_(faces), wave_(wave), entry_(*faces[wave.axis][entry_side]) {
    const std::optional<size_t> exit = faces[wave.axis][1 - entry_side];
    planes_ = 1 + (exit ? std::max(*exit, entry_) - std::min(*exit, entry_) : 0);
    first_signal_ = builder.add_signals(static_cast<u32>(2 * planes_ + 1), wave.amplitude, 0,
                                        incident_signals(builder, wave, planes_));
  }

  void add_face(u32 a, size_t side) {
    const YeeGrid& grid = builder_.grid;
    const size_t plane = *faces_[a][side];
    const size_t outside = side == 0 ? plane - 1 : plane;
    for (const u32 c : {(a + 1) % 3, (a + 2) % 3}) {
      const u32 o = 3 - a - c;
      const Component e = component_of(Field::electric, c);
      if (!grid.has(e)) continue;
      Index first;
      Index end;
      for (u32 b = 0; b < 3; ++b) {
        first[b] = b == a ? plane : faces_[b][0].value_or(0);
        end[b] = b == a ? plane + 1 : faces_[b][1] ? *faces_[b][1] + (is_staggered(e, b) ? 0 : 1) : grid.axes[b].nodes;
      }
      for_each_index(first, end, [&](const Index& index) {
        const Node on_face{e, index};
        Node beside{component_of(Field::magnetic, o), index};
        beside.index[a] = outside;
        require_background(on_face);
        require_background(beside);
        const auto weight_of = [&](const Node& node) {
          return speed_of_light * builder_.clock.step / grid.cell_around(node)[a] * levi_civita(a, c) *
                 (side == 0 ? 1 : -1);
        };
        if (o != wave_.axis && o != wave_.polarization)
          builder_.add_current(on_face, weight_of(on_face), signal_at(beside));
        if (c == wave_.polarization) builder_.add_current(beside, weight_of(beside), signal_at(on_face));
      });
    }
  }

 private:
  u32 signal_at(const Node& node) const {
    const bool half = is_staggered(node.component, wave_.axis);
    const double cells = wave_.direction * (real(node.index[wave_.axis]) + (half ? 0.5 : 0) - real(entry_));
    return first_signal_ + static_cast<u32>(std::lround(half ? real(planes_) + cells + 0.5 : cells));
  }

  void require_background(const Node& node) const {
    const GeometricObject* object =
        builder_.grid.is_updated(node) ? non_background_object_at(builder_.structure, node) : nullptr;
    if (object == nullptr) return;
    builder_.subject.refuse(
        "has a box whose face meets {} ({}) at {}. The faces must lie in the background: move them, or "
        "use a sheet of current",
        object->subject.words, object->subject.place, builder_.grid.text_of(builder_.grid.position(node)));
  }

  SourceBuilder& builder_;
  const Faces& faces_;
  const IncidentWave& wave_;
  size_t entry_;
  size_t planes_;
  u32 first_signal_;
};

}  // namespace

double IncidentWave::wavenumber(double frequency, double cell, double time_step) const {
  const double sine = index * cell / (speed_of_light * time_step) * std::sin(two_pi * frequency * time_step / 2);
  return 2 * std::asin(std::min(sine, 1.0)) / cell;
}

std::complex<double> IncidentWave::phasor(Component component, const Point& point, double k) const {
  const bool is_present = axis_of(component) == (is_electric(component) ? polarization : 3 - axis - polarization);
  const double size = is_electric(component) ? 1 : direction * levi_civita(axis, polarization) / impedance;
  return is_present ? amplitude * size * std::polar(1.0, k * direction * (point[axis] - entry)) : 0;
}

void add_source(SourceBuilder& builder, const PlaneWave& source) {
  const YeeGrid& grid = builder.grid;
  const Material& background = builder.scene.background;
  const auto along = static_cast<u32>(source.axis);
  grid.require(source.component, builder.subject);
  if (along >= grid.dimensions()) builder.subject.refuse("travels along z, out of the plane of a 2D scene");
  if (axis_of(source.component) == along)
    builder.subject.refuse("is polarised along its own direction; choose a component across {}", "xyz"[along]);
  if (grid.axes[along].is_graded()) builder.subject.refuse("travels along a graded axis");
  require_lossless(background, builder.subject);

  IncidentWave wave{.axis = along,
                    .direction = source.backward ? -1.0 : 1.0,
                    .polarization = axis_of(source.component),
                    .amplitude = source.amplitude,
                    .index = refractive_index(background),
                    .impedance = wave_impedance(background),
                    .region = everywhere};
  if (!is_electric(source.component)) {
    wave.polarization = 3 - along - wave.polarization;
    wave.amplitude *= wave.impedance * wave.direction * levi_civita(along, wave.polarization);
  }
  const size_t entry_side = source.backward ? 1 : 0;
  const Faces faces = source.region ? given_faces(grid, grid.interior_part(*source.region, builder.subject))
                                    : default_faces(grid, along, entry_side);
  check_faces(builder, faces, wave, entry_side);
  if (grid.dimensions() == 2) wave.region.min[2] = wave.region.max[2] = 0;
  wave.entry = grid.axes[along].position(*faces[along][entry_side]);

  FaceCurrents currents(builder, faces, wave, entry_side);
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    for (size_t side = 0; side < 2; ++side) {
      if (!faces[a][side]) continue;
      currents.add_face(a, side);
      (side == 0 ? wave.region.min : wave.region.max)[a] = grid.axes[a].position(*faces[a][side]);
    }
  }
  builder.excitation.waves.push_back(wave);
}

}  // namespace weft::fdtd
