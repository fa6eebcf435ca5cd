#include "fdtd/monitors/surface.hpp"

#include "base/contract.hpp"
#include "fdtd/lossless_medium.hpp"
#include "fdtd/lumped_regions.hpp"
#include "fdtd/monitors/incident_field.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {
namespace {

void require_background(const MonitorContext& context, const Surface& surface,
                        const std::vector<GroundPlane>& grounds) {
  const YeeGrid& grid = context.grid;
  surface.for_each([&](const Surface::Piece& piece, const Index& i, double, size_t, size_t) {
    const Point point = piece.e.point(i);
    const auto holds_point = [&](const GroundPlane& each) {
      return !each.is_magnetic && point[each.axis] == each.coordinate;
    };
    if (std::ranges::any_of(grounds, holds_point)) return;
    for (const Component component : {piece.e.component, piece.h}) {
      Node node{component, {}};
      for (u32 a = 0; a < 3; ++a)
        node.index[a] = grid.axes[a].interpolation_at(point[a], is_staggered(component, a)).node[0];
      if (const GeometricObject* object = non_background_object_at(context.structure, node)) {
        context.subject.refuse("has a face that meets {} ({}) at {}; its faces must lie in the background{}",
                               object->subject.words, object->subject.place, grid.text_of(point),
                               object->has_conductor ? ". A far field's box may end on the surface of a conductor that "
                                                       "fills that plane and runs into the PML"
                                                     : "");
      }
    }
  });
}

/// Returns whether a box holds another box, or a periodic image of it.
bool encloses_image(const YeeGrid& grid, const Box& around, Box box) {
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const double period = grid.axes[a].length;
    const double shift = std::round((center_of(around)[a] - center_of(box)[a]) / period) * period;
    if (!grid.axes[a].wraps || !std::isfinite(shift)) continue;
    box.min[a] += shift;
    box.max[a] += shift;
  }
  return encloses(around, box);
}

/// Returns a box with no end behind each ground on which it ends.
Box reaching_behind(Box box, const std::vector<GroundPlane>& grounds) {
  for (const GroundPlane& ground : grounds) {
    double& face = (ground.side == 0 ? box.min : box.max)[ground.axis];
    if (face == ground.coordinate) face = ground.height_of(-infinity);
  }
  return box;
}

/// Warns of a shape, a current or a port outside the box. It affects the fields, but its own radiation is not in the
/// result.
void note_outsiders(const MonitorContext& context, Box box, const std::vector<GroundPlane>& grounds,
                    const LayerStack* layers = nullptr) {
  if (context.grid.dimensions() == 2) std::tie(box.min[2], box.max[2]) = std::pair(-infinity, infinity);
  const auto is_outside = [&](const Box& bounds) {
    const auto hides = [&](const GroundPlane& ground) {
      const double top = (ground.side == 0 ? bounds.max : bounds.min)[ground.axis];
      return ground.is_shape &&
             ground.height_of(context.grid.axes[ground.axis].plane_number(top) - real(ground.plane)) <= 0.5 + tolerance;
    };
    return !encloses_image(context.grid, box, bounds) && std::ranges::none_of(grounds, hides);
  };
  const auto note = [&](const Subject& outsider) {
    context.notes.push_back(
        {context.subject.place, fmt::format("{} leaves out {} ({}), which reaches outside its box",
                                            context.subject.words, outsider.words, outsider.place)});
  };
  for (const GeometricObject* object : context.structure.objects_near(everywhere)) {
    if (layers != nullptr && layers->includes(*object)) continue;
    const bool is_background = object->palette.empty() && object->material == std::array<u32, 3>{} &&
                               !std::holds_alternative<Map>(object->shape->geometry);
    if (!is_background && is_outside(object->solid->bounds)) return note(object->subject);
  }
  for (size_t i = 0; i < context.scene.sources.size(); ++i) {
    const auto* current = std::get_if<Current>(&context.scene.sources[i]);
    if (current != nullptr && is_outside(current->region)) return note(subject_of(context.scene.sources[i], i));
  }
  const std::vector<Box> parts = lumped_regions(context.scene);
  for (size_t i = 0; i + context.scene.elements.size() < parts.size(); ++i) {
    if (is_outside(parts[i])) return note(lumped_subjects(context.scene)[i]);
  }
}

}  // namespace

Surface::Surface(const YeeGrid& grid, const Box& given, const Subject& subject) {
  const Box open = grid.interior_part(given, subject);
  std::array<std::ptrdiff_t, 3> low{};
  std::array<std::ptrdiff_t, 3> high{};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    low[a] = grid.axes[a].nearest_unbounded_plane(open.min[a]);
    high[a] = grid.axes[a].nearest_unbounded_plane(open.max[a]);
    box.min[a] = grid.axes[a].plane_position(low[a]);
    box.max[a] = grid.axes[a].plane_position(high[a]);
    if (low[a] != high[a]) continue;
    if (normal)
      subject.refuse("is thinner than a cell on both {} and {}; it must be a plane or a box", "xyz"[*normal], "xyz"[a]);
    normal = a;
  }

  const auto add_piece = [&](u32 a, std::ptrdiff_t plane, double outwards, u32 c) {
    Piece piece{.normal = a,
                .sign = outwards * levi_civita(a, c),
                .e = {component_of(Field::electric, c)},
                .h = component_of(Field::magnetic, 3 - a - c),
                .first_sample = samples};
    if (!grid.has(piece.e.component)) return;
    for (u32 b = 0; b < 3; ++b) {
      const GridAxis& axis = grid.axes[b];
      const bool is_single = b == a || axis.is_flat();
      const std::ptrdiff_t last = is_single ? low[b] : b == c ? high[b] - 1 : high[b];
      for (std::ptrdiff_t i = low[b]; i <= last; ++i) {
        piece.e.coordinates[b].push_back(axis.plane_position(b == a ? plane : i, b == c));
        const double at = piece.e.coordinates[b].back();
        piece.widths[b].push_back(
            is_single ? 1 : std::min(axis.shifted(at, 0.5), box.max[b]) - std::max(axis.shifted(at, -0.5), box.min[b]));
      }
    }
    samples += 2 * piece.e.count();
    pieces.push_back(std::move(piece));
  };
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    for (const u32 c : {(a + 1) % 3, (a + 2) % 3}) {
      if (!normal) add_piece(a, low[a], -1, c);
      if (normal.value_or(a) == a) add_piece(a, high[a], 1, c);
    }
  }
}

void Surface::open_face(u32 axis, size_t side) {
  WEFT_EXPECTS(!normal);
  const double face = (side == 0 ? box.min : box.max)[axis];
  std::erase_if(pieces,
                [&](const Piece& piece) { return piece.normal == axis && piece.e.coordinates[axis][0] == face; });
  samples = 0;
  for (Piece& piece : pieces) piece.first_sample = std::exchange(samples, samples + 2 * piece.e.count());
}

void Surface::add_points(std::vector<SamplePoints>& points) const {
  for (const Piece& piece : pieces) points.insert(points.end(), {piece.e, {piece.h, piece.e.coordinates}});
}

double Surface::flux(std::span<const std::complex<float>> fields) const {
  WEFT_EXPECTS(fields.size() >= samples);
  double sum = 0;
  for_each([&](const Piece& piece, const Index&, double area, size_t e, size_t h) {
    sum +=
        piece.sign * area * (double{fields[e].real()} * fields[h].real() + double{fields[e].imag()} * fields[h].imag());
  });
  return sum / 2;
}

void Surface::pull_back_flux(std::span<const std::complex<float>> fields, double factor,
                             std::span<Complex> by_sample) const {
  for_each([&](const Piece& piece, const Index&, double area, size_t e, size_t h) {
    by_sample[e] += factor * piece.sign * area / 2 * std::conj(Complex(fields[h]));
    by_sample[h] += factor * piece.sign * area / 2 * std::conj(Complex(fields[e]));
  });
}

HuygensBox::HuygensBox(const MonitorContext& context, const Box& box, std::vector<GroundPlane> planes)
    : surface(context.grid, box, context.subject), grounds(std::move(planes)) {
  const Subject& subject = context.subject;

  if (surface.normal) subject.refuse("needs a box, and is flat on {}", "xyz"[*surface.normal]);
  for (const GroundPlane& ground : grounds) {
    if ((ground.side == 0 ? surface.box.min : surface.box.max)[ground.axis] == ground.coordinate)
      surface.open_face(ground.axis, ground.side);
  }
  if (context.excitation.waves.empty()) {
    require_lossless(context.scene.background, subject);
    require_background(context, surface, grounds);
    note_outsiders(context, reaching_behind(surface.box, grounds), grounds);
    return;
  }

  if (context.scene.sources.size() > 1) subject.refuse("needs the plane wave to be the scene's only source");
  wave = context.excitation.waves[0];
  if (wave->oblique && (!grounds.empty() || wave->has_only_entry))
    subject.refuse("needs a tilted wave to have a closed box, with no ground");
  const bool is_lit = lights_open_space(*wave, grounds, subject);
  const LayerStack layers = layers_around(context, surface, *wave);
  has_layers = has_layers_in_open_space(context.structure, layers, *wave, grounds);
  if (!wave->oblique) line_.emplace(context.structure, *wave, layers, context.clock.step);
  note_outsiders(context, reaching_behind(surface.box, grounds), grounds, &layers);
  if (!is_lit) return;
  // H is averaged over half a cell to each side of a face, so both boxes, which lie on planes, must be a cell apart.
  is_in_wave_ = encloses(wave->region, inflated(surface.box, context.grid, 0.75));
  if (!is_in_wave_ && !encloses(inflated(reaching_behind(surface.box, grounds), context.grid, -0.75), wave->region)) {
    subject.refuse("must lie a cell or more inside the plane wave's box, or around it; that runs from {} to {}",
                   context.grid.text_of(wave->region.min), context.grid.text_of(wave->region.max));
  }
}

void HuygensBox::complement(Spectrum& incident, std::span<const std::complex<float>> fields) const {
  WEFT_EXPECTS(fields.size() == incident.size());
  for (size_t i = 0; i < fields.size(); ++i) incident[i] = fields[i] + (is_in_wave_ ? -incident[i] : incident[i]);
}

Spectrum HuygensBox::incident(double frequency) const {
  WEFT_EXPECTS(wave.has_value());
  if (line_) return incident_on(surface, *line_, wave->axis, frequency);
  Spectrum fields(surface.samples);
  surface.for_each([&](const Surface::Piece& piece, const Index& i, double, size_t e, size_t h) {
    for (const auto& [sample, component] : {std::pair(e, piece.e.component), {h, piece.h}})
      fields[sample] = std::complex<float>(wave->oblique->field(component, piece.e.point(i), piece.normal, frequency));
  });
  return fields;
}

Spectrum HuygensBox::scattered(std::span<const std::complex<float>> fields, double frequency) const {
  if (!is_in_wave_) return {fields.begin(), fields.end()};
  Spectrum difference = incident(frequency);
  complement(difference, fields);
  return difference;
}

HuygensBox::Powers HuygensBox::powers(std::span<const std::complex<float>> fields, double frequency) const {
  Spectrum other = incident(frequency);
  Powers powers{.incident = surface.flux(other)};
  complement(other, fields);
  powers.scattered = surface.flux(is_in_wave_ ? other : fields);
  powers.total = surface.flux(is_in_wave_ ? fields : other);
  return powers;
}

void HuygensBox::pull_back_powers(std::span<const std::complex<float>> fields, double frequency, double by_scattered,
                                  double by_total, std::span<Complex> by_sample) const {
  Spectrum other = incident(frequency);
  complement(other, fields);
  surface.pull_back_flux(is_in_wave_ ? other : fields, by_scattered, by_sample);
  surface.pull_back_flux(is_in_wave_ ? fields : other, by_total, by_sample);
}

double HuygensBox::intensity(double frequency) const {
  WEFT_EXPECTS(wave.has_value());
  return line_ ? line_->intensity(frequency) : wave->oblique->intensity(frequency);
}

}  // namespace weft::fdtd
