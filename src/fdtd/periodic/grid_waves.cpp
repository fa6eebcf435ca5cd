// A difference over a cell Δ turns the wavenumber k of an axis into K = 2 sin(kΔ/2) / Δ. The vector K obeys the laws of
// a true wave vector: its length is that of the medium, and E and H lie across it.
#include "fdtd/periodic/grid_waves.hpp"

#include "fdtd/crystals.hpp"
#include "fdtd/sources/layer_stack.hpp"

namespace weft::fdtd {

WaveMedium::WaveMedium(const Structure& structure, const CrossSection& section, double time_step,
                       const Subject& subject, const std::optional<Point>& sampled_at)
    : materials_(structure.materials), normal_(section.normal), time_step_(time_step) {
  const YeeGrid& grid = structure.grid;
  const Point point = sampled_at.value_or(center_of(section.box));
  Index index{};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    index[a] = std::min(a == normal_ ? section.plane : axis.nearest_plane(point[a]), axis.cells - 1);
    cell_[a] = a == normal_ || sampled_at
                   ? axis.width(index[a], false)
                   : (section.box.max[a] - section.box.min[a]) / real(section.line(a, true).nodes.size());
  }
  const u32 first_slot = section.has(section.e(0)) ? 0 : 1;
  media_ = {effective_medium_at(structure, {section.e(first_slot), index}),
            effective_medium_at(structure, {section.h(first_slot), index})};
  if (structure.is_good_conductor(media_[0].conductivity)) {
    structure.refuse_filling_conductor();
    subject.refuse("lies in a conductor, at {}", grid.text_of(point));
  }
  for (const MaterialWeight& share : media_[0].weights) {
    const Material& material = materials_[share.material];
    if (material.permittivity_tensor || is_nonlinear(material))
      subject.refuse("lies in '{}', and needs a medium that is isotropic and linear", material.name);
  }
  if (sampled_at) return;
  const auto require_same = [&](const Node& node) {
    if (!is_same_medium(structure, node.component, media_[0], effective_medium_at(structure, node)))
      subject.refuse("needs one uniform medium on its whole plane, and meets another at {}",
                     grid.text_of(grid.position(node)));
  };
  section.for_edges([&](u32 slot, const Index& at, size_t) { require_same(section.node_at(section.e(slot), at)); });
}

double WaveMedium::index(double frequency) const {
  return std::sqrt(response_of(media_[0], Field::electric, materials_, frequency, time_step_) * media_[1].eps_or_mu)
      .real();
}

std::optional<GridWave> WaveMedium::wave(double frequency, double direction, Point along_plane,
                                         const Point& straight) const {
  const double of_vacuum = grid_wavenumber(frequency, time_step_);
  const double length = of_vacuum * index(frequency);
  Point differences{};
  for (u32 a = 0; a < 3; ++a) {
    if (a == normal_ || cell_[a] == 0) continue;
    if (std::abs(along_plane[a]) * cell_[a] >= std::numbers::pi) return {};
    differences[a] = 2 * std::sin(along_plane[a] * cell_[a] / 2) / cell_[a];
  }
  const double rest = squared(length) - dot(differences, differences);
  if (!(rest > 0 && rest < squared(2 / cell_[normal_]))) return {};
  differences[normal_] = direction * std::sqrt(rest);
  const double half_cell_phase = std::asin(differences[normal_] * cell_[normal_] / 2);
  GridWave wave{.k = along_plane,
                .e = turned_with(straight, unit_vector(normal_, direction), 1 / length * differences)};
  wave.k[normal_] = 2 * half_cell_phase / cell_[normal_];
  wave.h = 1 / (of_vacuum * media_[1].eps_or_mu) * cross(differences, wave.e);
  wave.intensity = direction * cross(wave.e, wave.h)[normal_] * std::cos(half_cell_phase) / (2 * vacuum_impedance);
  return wave;
}

Incidence Incidence::make(const YeeGrid& grid, u32 axis, bool backward, double degrees, double azimuth,
                          std::optional<WavePolarization> polarization, Component component, const Subject& subject) {
  const bool is_3d = grid.dimensions() == 3;
  if (axis >= grid.dimensions()) subject.refuse("travels along z, out of the plane of a 2D scene");
  if (!is_3d && azimuth != 0) subject.refuse("has an azimuth, which would take it out of the plane of a 2D scene");
  const Point next = unit_vector(is_3d ? (axis + 1) % 3 : 1 - axis);
  const Point third = unit_vector(is_3d ? (axis + 2) % 3 : 2);
  // Whole quarter turns must give exact zeros, which tell that an axis has no Bloch phase.
  const auto cleaned = [](double value) { return std::abs(value) < 1e-14 ? 0 : value; };
  const double cosine = cleaned(std::cos(azimuth * two_pi / 360));
  const double sine = cleaned(std::sin(azimuth * two_pi / 360));
  Incidence made{.normal = unit_vector(axis, backward ? -1 : 1),
                 .tilt = cosine * next + sine * third,
                 .angle = degrees * two_pi / 360,
                 .is_magnetic = !polarization && !is_electric(component)};
  if (polarization) {
    made.straight = polarization == WavePolarization::p ? made.tilt : cosine * third - sine * next;
    if (!is_3d && (polarization == WavePolarization::s) != (grid.mode == Mode::tmz))
      subject.refuse("has a polarization that this 2D scene lacks: s needs the scene's own to be TMz, and p needs TEz");
    return made;
  }
  grid.require(component, subject);
  if (axis_of(component) == axis)
    subject.refuse("is polarised along its own direction; choose a component across {}", "xyz"[axis]);
  made.straight = unit_vector(axis_of(component));
  if (made.is_magnetic) made.straight = cross(made.straight, made.normal);
  return made;
}

}  // namespace weft::fdtd
