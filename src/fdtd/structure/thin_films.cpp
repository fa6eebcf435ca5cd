// The tent of flat_faces.cpp shares a film between the two planes around it. That keeps its thickness and its place,
// but spreads it over a cell, so it reflects too little. Here E is taken to be a parabola through three planes instead,
// which keeps the film's second moment too. With the planes x₀ and x₁ around the film, and a third x₂, plane j gains
//
//   Δε_j = ∫ (ε - ε_dense) (x - x₀) (x - x₁) dx / (Δ_j Π (x_j - x_m))
//
// where the product is over the other two planes, and Δ_j is the width of its dual cell. The third plane loses, and a
// permittivity below all of the scene's would be unstable. So it lies in the denser of the film's two neighbours, and
// gives no more than that one has over the other. A film with the same medium on both sides keeps the tent.
#include "fdtd/structure/thin_films.hpp"

#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/ray.hpp"

namespace weft::fdtd {
namespace {

bool is_flat_dielectric(const GeometricObject& object) {
  std::vector<double> planes;
  return !object.thin && !object.has_conductor && object.shape->smooth && !has_voxels(*object.shape) &&
         object.solid->add_planes(0, {}, planes);
}

/// A stretch of one permittivity. That is 0 for anything but a flat dielectric with no poles.
struct Layer {
  Interval span;
  double permittivity;
};

/// The layers that lie across one axis, around an edge. Coordinates go on beyond a periodic face.
class FilmProfile {
 public:
  FilmProfile(const Structure& structure, const ObjectList& objects, const Node& edge, u32 across)
      : structure_(structure),
        objects_(objects),
        axis_(structure.grid.axes[across]),
        across_(across),
        component_(edge.component),
        plane_(static_cast<std::ptrdiff_t>(edge.index[across])),
        middle_(structure.grid.fold(structure.grid.position(edge))) {
    for (std::ptrdiff_t cell = plane_ - film_reach; cell < plane_ + film_reach; ++cell) add_layers_of(cell);
  }

  void correct(double& permittivity) const {
    for (size_t i = 1; i + 1 < layers_.size(); ++i) {
      const bool is_dense_above = layers_[i + 1].permittivity > layers_[i - 1].permittivity;
      const Layer& dense = layers_[is_dense_above ? i + 1 : i - 1];
      const Layer& light = layers_[is_dense_above ? i - 1 : i + 1];
      const Layer& film = layers_[i];
      if (light.permittivity == 0 || film.permittivity <= dense.permittivity || cells_in(film) > 1 - tolerance ||
          cells_in(light) < 1 - tolerance || cells_in(dense) < 2 - tolerance || !is_wide(film))
        continue;
      const double gain = gain_from(film.span, is_dense_above, film.permittivity - dense.permittivity,
                                    dense.permittivity - light.permittivity);
      permittivity = std::max(permittivity + gain, std::min(permittivity, light.permittivity));
    }
  }

 private:
  double cells_in(const Layer& layer) const {
    return axis_.plane_number(layer.span.to) - axis_.plane_number(layer.span.from);
  }

  double permittivity_of(const Owner& owner) const {
    const MaterialSample sample = structure_.material_sample(owner, component_);
    const bool is_plain = (owner.object == nullptr || is_flat_dielectric(*owner.object)) &&
                          !structure_.is_good_conductor(sample.conductivity) &&
                          structure_.materials[sample.material].poles.empty();
    return is_plain ? sample.eps_or_mu : 0;
  }

  void add_layers_of(std::ptrdiff_t cell) {
    const Interval span{axis_.plane_position(cell), axis_.plane_position(cell + 1)};
    const double periods = std::floor(std::midpoint(span.from, span.to) / axis_.length);
    if (periods != 0 && !axis_.is_periodic()) return;
    const double shift = periods * axis_.length;
    thread_local RayCaster caster;
    caster.cast(objects_, {middle_, across_, {span.from - shift, span.to - shift}}, span.to - span.from,
                [&](Interval piece, const Owner& owner) {
                  const double permittivity = permittivity_of(owner);
                  if (layers_.empty() || layers_.back().permittivity != permittivity)
                    layers_.push_back({{piece.from + shift, 0}, permittivity});
                  layers_.back().span.to = piece.to + shift;
                });
  }

  /// Returns whether a layer fills the edge's cells on the other axes, as a thin rod does not.
  bool is_wide(const Layer& film) const {
    const YeeGrid& grid = structure_.grid;
    for (u32 i = 0; i < 2 * grid.dimensions(); ++i) {
      const u32 a = i / 2;
      const double reach = (a == axis_of(component_) ? 0.5 : 1) - 2 * tolerance;
      Point point = middle_;
      point[a] = grid.axes[a].shifted(point[a], i % 2 == 0 ? -reach : reach);
      point[across_] = std::midpoint(film.span.from, film.span.to);
      if (permittivity_of(Structure::owner_at(objects_, grid.fold(point))) != film.permittivity) return false;
    }
    return true;
  }

  /// Returns Δε for the edge's plane. `excess` is ε - ε_dense, and `spare` is the most that a third plane can give.
  double gain_from(Interval film, bool is_dense_above, double excess, double spare) const {
    double gain = 0;
    for (std::ptrdiff_t cell = plane_ - 2; cell < plane_ + 2; ++cell) {
      const std::ptrdiff_t first = is_dense_above ? cell : cell - 1;
      const double start = axis_.plane_position(cell);
      const double width = axis_.plane_position(cell + 1) - start;
      const auto integral_to = [&](double end) {
        const double x = std::clamp(end - start, 0.0, width);
        return squared(x) * (x / 3 - width / 2);
      };
      const auto gain_of = [&](std::ptrdiff_t plane) {
        const double at = axis_.plane_position(plane);
        double divisor = axis_.width_around(at);
        for (std::ptrdiff_t other = first; other < first + 3; ++other)
          divisor *= other == plane ? 1 : at - axis_.plane_position(other);
        return excess * (integral_to(film.to) - integral_to(film.from)) / divisor;
      };
      const double taken = -gain_of(is_dense_above ? first + 2 : first);
      if (plane_ >= first && plane_ < first + 3) gain += gain_of(plane_) * (taken > spare ? spare / taken : 1);
    }
    return gain;
  }

  const Structure& structure_;
  const ObjectList& objects_;
  const GridAxis& axis_;
  u32 across_;
  Component component_;
  std::ptrdiff_t plane_;
  Point middle_;
  std::vector<Layer> layers_;
};

}  // namespace

bool may_have_film(const YeeGrid& grid, const ObjectList& objects, u32 axis) {
  const GridAxis& along = grid.axes[axis];
  const Interval range{-along.largest_width(), along.length + along.largest_width()};
  std::vector<double> faces;
  for (const GeometricObject* object : objects) {
    if (is_flat_dielectric(*object)) object->solid->add_planes(axis, range, faces);
  }
  std::ranges::sort(faces);
  const auto is_film = [&](double from, double to) {
    const double cells = along.plane_number(to) - along.plane_number(from);
    return cells > tolerance && cells < 1 - tolerance;
  };
  return std::ranges::adjacent_find(faces, is_film) != faces.end();
}

void correct_for_films(const Structure& structure, const ObjectList& objects, const Node& edge,
                       EffectiveMedium& effective) {
  if (!is_electric(edge.component) || effective.length != 1 || structure.is_good_conductor(effective.conductivity))
    return;
  for (u32 a = 0; a < 3; ++a) {
    if (structure.may_have_films[a] && a != axis_of(edge.component))
      FilmProfile(structure, objects, edge, a).correct(effective.eps_or_mu);
  }
}

}  // namespace weft::fdtd
