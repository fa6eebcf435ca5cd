#include "fdtd/structure/structure.hpp"

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/prisms/prism_solid.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/conductivity.hpp"
#include "fdtd/structure/crystal_media.hpp"
#include "fdtd/structure/flat_faces.hpp"
#include "fdtd/structure/periodic_images.hpp"
#include "fdtd/structure/sheet_outline.hpp"
#include "fdtd/structure/thin_films.hpp"
#include "fdtd/structure/thin_rods.hpp"
#include "fdtd/structure/thin_shapes.hpp"
#include "fdtd/structure/thin_wire.hpp"
#include "fdtd/work_counters.hpp"

namespace weft::fdtd {
namespace {

/// Returns whether a node takes the material at one point under this smoothing, and so could miss a thin shape.
bool samples_points(Smoothing smoothing) {
  switch (smoothing) {
    case Smoothing::none: return true;
    case Smoothing::subpixel:
    case Smoothing::cells: return false;
  }
  internal_error("unknown smoothing {}", static_cast<int>(smoothing));
}

std::string key_of(const Material& m) {
  std::string key =
      fmt::format("{} {} {} {} ", m.permittivity, m.permeability, m.conductivity, m.magnetic_conductivity);
  for (const Pole& pole : m.poles) {
    key += std::visit(
        Overloaded{[](const Debye& p) { return fmt::format("d {} {} ", p.strength, p.time); },
                   [](const Drude& p) { return fmt::format("p {} {} ", p.frequency, p.damping); },
                   [](const Lorentz& p) { return fmt::format("l {} {} {} ", p.strength, p.frequency, p.damping); }},
        pole);
  }
  if (m.surface_resistance) key += fmt::format("s {} ", *m.surface_resistance);
  if (const auto& t = m.permittivity_tensor)
    key += fmt::format("t {} {} {} ", fmt::join((*t)[0], " "), fmt::join((*t)[1], " "), fmt::join((*t)[2], " "));
  if (is_nonlinear(m)) key += fmt::format("n {} {} ", m.chi2, m.chi3);
  return key + ':' + m.name;
}

/// Returns whether a solid, or an image of it, reaches into the domain. A thin one may lie on the domain's face.
bool is_in_domain(const YeeGrid& grid, const Shape& shape, const Box& bounds) {
  Box inside = grid.domain();
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const double margin = bounds.max[a] < axis.shifted(bounds.min[a], 1) ? -axis.margin() : axis.margin();
    inside.min[a] += margin;
    inside.max[a] -= margin;
    if (repeats(grid.axes[a], shape, {bounds.min[a], bounds.max[a]}))
      std::tie(inside.min[a], inside.max[a]) = std::pair(-infinity, infinity);
  }
  return intersects(bounds, inside);
}

Box reach_of(const YeeGrid& grid, const GeometricObject& object) {
  Box reach = object.solid->bounds;
  for (u32 a = 0; object.thin && a < grid.dimensions(); ++a) {
    reach.min[a] = grid.axes[a].shifted(reach.min[a], -1);
    reach.max[a] = grid.axes[a].shifted(reach.max[a], 1);
    // What lies on a periodic face is beside both ends, even if it has no image at the other.
    if (grid.axes[a].is_periodic() && object.thin->plane[a] == 0 && !(grid.axes[a].wraps && object.shape->wrap))
      std::tie(reach.min[a], reach.max[a]) = std::pair(-infinity, infinity);
  }
  return reach;
}

}  // namespace

Structure::Structure(const YeeGrid& on, const Scene& scene, const std::vector<Shape>& shapes, std::string_view list)
    : grid(on), smoothing(scene.smoothing), min_good_conductivity_(good_conductivity(grid.smallest_cell())) {
  ++work_counters().structures;
  number_of(scene.background);
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Subject subject = Subject::of(list, i, "shape", shapes[i].name);
    const size_t before = objects_.size();
    add(scene, shapes[i], subject);
    if (objects_.size() == before)
      notes.push_back({subject.place, subject.words + " lies outside the domain, and has no effect"});
  }
  build_tree();
  conform(scene);
  has_faces_between_planes = std::ranges::any_of(objects_, [&](const GeometricObject& each) {
    return !has_rotated_crystal && may_conform(*each.shape) && has_face_between_planes(grid, each);
  });
  if (grid.rules == Rules::current && smoothing == Smoothing::subpixel && !has_rotated_crystal) {
    const ObjectList all = objects_near(everywhere);
    for (u32 a = 0; a < grid.dimensions(); ++a) may_have_films[a] = may_have_film(grid, all, a);
  }
  note_unresolved_skin();
  std::ranges::move(check_crystals_on_grid(*this), std::back_inserter(notes));
  for (const GeometricObject& run : objects_) {
    if (run.wire != nullptr && run.wire->line.radius != 0 && !run.wire->axis && run.staircase.permittivity == 1)
      run.subject.refuse("slants and has a radius, so it needs subpixel smoothing and the default Courant number");
  }
}

void Structure::note_unresolved_skin() {
  const auto solid = std::ranges::find_if(objects_, [&](const GeometricObject& object) {
    const double conductivity = object.shape->material.conductivity;
    return !object.thin && may_conform(*object.shape) && conductivity != infinity &&
           conductivity >= metal_conductivity(grid.smallest_cell());
  });
  if (solid == objects_.end()) return;
  notes.push_back({solid->subject.place, solid->subject.words +
                                             " is a solid metal whose skin is far thinner than a cell, so it "
                                             "has almost no loss. Wires with a radius and foils have theirs"});
}

void Structure::note_lost_wall(const GeometricObject& object) {
  if (object.thin || !object.has_conductor || !is_too_thin(grid, *object.solid)) return;
  notes.push_back(
      {object.subject.place, object.subject.words +
                                 " slants or curves and has almost no thickness, so the grid loses it. Make it at "
                                 "least a thousandth of a cell thick"});
}

void Structure::build_tree() {
  std::vector<Box> reaches;
  for (const GeometricObject& object : objects_) reaches.push_back(object.reach);
  tree_ = BoxTree(reaches);
}

u32 Structure::number_of(const Material& material) {
  const auto [entry, is_new] = numbers_.try_emplace(key_of(material), static_cast<u32>(materials.size()));
  if (!is_new) return entry->second;
  materials.push_back(material);
  const Tensor tensor = tensor_of(material);
  crystals.push_back(material.permittivity_tensor ? std::optional(Crystal{tensor, inverse_of(tensor)}) : std::nullopt);
  has_rotated_crystal = has_rotated_crystal || (grid.mode != Mode::tmz && is_rotated(material));
  return entry->second;
}

void Structure::add_wire(const Shape& shape, const Wire& wire, const Subject& subject) {
  const size_t first = objects_.size();
  add_runs(shape, wire, subject);
  if (objects_.size() == first) return;
  if (leaves_domain(grid, shape, wire))
    notes.push_back({subject.place, subject.words +
                                        " leaves the domain, so its true length does not count: it ends on a "
                                        "wall there, or runs on through the PML"});
  if (wire.radius != 0 && !objects_.back().has_conductor)
    subject.refuse("has a radius, so it must be a good conductor");
  if (!objects_.back().has_conductor) return;
  const auto shared = std::make_shared<ThinWire>(grid, shape, wire, subject);
  for (GeometricObject& run : std::span(objects_).subspan(first)) {
    run.wire = shared;
    if (wire.radius == 0 || shape.material.conductivity == infinity || shape.by_axis || !may_conform(shape)) continue;
    run.thin->share = shared->share_of_cell(grid, run);
    run.material.fill(number_of(with_skin_effect(shape.material, wire.radius, run.thin->share, grid.smallest_cell())));
  }
}

void Structure::add_runs(const Shape& shape, const Wire& line, const Subject& subject) {
  for (const Box& run : wire_runs(grid, shape, line, subject))
    add_object(shape, subject, make_solid(run, grid.dimensions()));
}

void Structure::add_rod(const Shape& shape, const Cylinder& rod, const Subject& subject) {
  const RodModel model = rod_model(grid, shape, rod);
  if (model == RodModel::wire) return add_wire(shape, {rod.from, rod.to, rod.radius}, subject);
  std::unique_ptr<Solid> solid = make_solid(rod, grid.dimensions());
  const bool has_chain = !solid->is_wall;
  add_object(shape, subject, std::move(solid), has_chain);
  if (model == RodModel::cored) add_runs(shape, {rod.from, rod.to}, subject);
}

void Structure::add_fillings(const Shape& shape, const Design& design, const Subject& subject) {
  const size_t first = objects_.size();
  for (const Material& material : design.materials) {
    if (is_good_conductor(material.conductivity)) subject.refuse("has a good conductor, which no density can blend");
    const size_t own = objects_.size();
    add_object(fillings_.emplace_back(Shape{design.box, material, {}, shape.smooth, shape.name, shape.wrap}), subject,
               make_solid(design.box, grid.dimensions()));
    for (GeometricObject& image : std::span(objects_).subspan(own)) {
      image.filled_design = &shape;
      image.to_low_filling = own - first;
    }
  }
}

void Structure::add(const Scene& scene, const Shape& shape, const Subject& subject) {
  if (const auto* design = std::get_if<Design>(&shape.geometry)) add_fillings(shape, *design, subject);
  const u32 dimensions = grid.dimensions();
  const auto* rod = std::get_if<Cylinder>(&shape.geometry);
  // A given Courant number may be too high for a wire's radius.
  if (rod != nullptr && may_conform(shape) && !scene.courant && !shape.by_axis &&
      (dimensions == 3 || (grid.mode == Mode::tmz && rod->from == rod->to)) &&
      shape.material.conductivity >= metal_conductivity(grid.smallest_cell()))
    return add_rod(shape, *rod, subject);
  const Overloaded solid_of{[&](const Prism& prism) { return make_solid(prism, grid, shape.wrap); },
                            [&](const auto& geometry) { return make_solid(geometry, dimensions); }};
  const auto add_solid = [&](const auto& geometry) {
    std::unique_ptr<Solid> solid;
    try {
      solid = solid_of(geometry);
    } catch (const Error& error) {
      subject.refuse("{}", error.what());
    }
    if (solid != nullptr) add_object(shape, subject, std::move(solid));
  };
  std::visit(Overloaded{[&](const Wire& wire) { add_wire(shape, wire, subject); }, add_solid}, shape.geometry);
}

/// A narrow strip of metal that slants a little stays a sheet. On one line of edges, its ends would miss their joints.
void Structure::keep_strip_flat(GeometricObject& object) const {
  const Solid& solid = *object.solid;
  const std::optional<u32> normal = solid.extrusion_axis;
  std::vector<double> planes;
  if (!object.thin || !normal || !object.thin->plane[*normal] || plane_of_sheet(object) ||
      solid.add_planes(*normal, {}, planes) || !may_conform(*object.shape))
    return;
  const size_t plane = object.thin->plane[*normal].value();
  const double cells = (solid.bounds.max[*normal] - solid.bounds.min[*normal]) / grid.axes[*normal].width(plane, false);
  GeometricObject sheet = object;
  sheet.thin->plane = {};
  sheet.thin->plane[*normal] = plane;
  sheet.thin->share = cells > tolerance ? std::min(cells, 1.0) : 1;
  if (is_metal_sheet(*this, sheet)) object = std::move(sheet);
}

/// A tilted wall of metal conforms as a solid does, which keeps its tilt. Any other sheet covers its shadow on its
/// plane.
void Structure::allow_for_tilt(GeometricObject& object) {
  const Shape& shape = *object.shape;
  const Solid& solid = *object.solid;
  const std::optional<GridPlane> plane = plane_of_sheet(object);
  if (grid.dimensions() != 3 || !plane || !tilts_out_of_plane(solid, plane->normal)) return;
  if (!may_conform(shape)) {
    notes.push_back({object.subject.place, object.subject.words + " tilts out of the grid's plane that it snaps to. "
                                                                  "Without smoothing, only its section there is kept"});
  } else if (solid.is_wall && !is_too_thin(grid, solid) &&
             shape.material.conductivity >= metal_conductivity(grid.smallest_cell())) {
    object.thin.reset();
  } else {
    object.thin->is_tilted = true;
    object.thin->share =
        std::clamp(solid.thickness / grid.axes[plane->normal].width(plane->index, false), tolerance, 1.0);
  }
}

void Structure::add_object(const Shape& shape, const Subject& subject, std::unique_ptr<Solid> solid, bool has_chain) {
  if (!is_in_domain(grid, shape, solid->bounds)) return;
  GeometricObject object{.shape = &shape, .subject = subject, .solid = std::move(solid), .has_chain = has_chain};

  const auto use = [&](const Material& material) {
    object.has_conductor = object.has_conductor || is_good_conductor(material.conductivity);
    object.has_crystal = object.has_crystal || material.permittivity_tensor;
    return number_of(material);
  };
  if (const auto* design = std::get_if<Design>(&shape.geometry))
    object.palette = {use(design->materials[0]), use(design->materials[1])};
  if (const auto* voxels = std::get_if<Voxels>(&shape.geometry)) {
    for (const Material& material : voxels->materials) object.palette.push_back(use(material));
  }
  if (object.palette.empty()) {
    for (u32 a = 0; a < 3; ++a) object.material[a] = use(shape.by_axis ? (*shape.by_axis)[a] : shape.material);
  }

  if (const auto* map = std::get_if<Map>(&shape.geometry); map != nullptr && !map->conductivity.values.empty())
    object.has_conductor = is_good_conductor(std::ranges::max(map->conductivity.values));

  const bool is_point_sampled = samples_points(smoothing) || !shape.smooth || object.has_conductor;
  object.thin = find_subcell_shape(grid, object, is_point_sampled && smoothing != Smoothing::cells);
  if (object.thin && smoothing == Smoothing::cells) object.thin->takes_nearest = false;
  keep_strip_flat(object);
  allow_for_tilt(object);
  note_lost_wall(object);
  for (GeometricObject& image : periodic_images(grid, object)) {
    image.reach = reach_of(grid, image);
    objects_.push_back(std::move(image));
  }
}

void Structure::refuse_filling_conductor() const {
  const Box inside = inflated(grid.domain(), grid, -tolerance);
  for (const GeometricObject* object : objects_near(inside)) {
    if (!object->has_conductor || has_voxels(*object->shape)) return;
    if (!object->thin && object->solid->overlap(inside) == Overlap::all)
      object->subject.refuse(
          "is a conductor that fills the whole domain, so no field can exist: check its size and its units");
  }
}

ObjectList Structure::objects_near(const Box& region) const {
  ObjectList near;
  find_objects_near(region, near);
  return near;
}

void Structure::find_objects_near(const Box& region, ObjectList& near) const {
  near.clear();
  tree_.each(region, [&](u32 i) { near.push_back(&objects_[i]); });
  std::ranges::sort(near, std::greater());
}

bool Structure::narrow(const ObjectList& objects, const Box& region, ObjectList& kept) {
  kept.clear();
  for (const GeometricObject* object : objects) {
    if (!intersects(object->reach, region)) continue;
    const Overlap overlap = object->thin ? Overlap::some : object->solid->overlap(region);
    if (overlap != Overlap::none) kept.push_back(object);
    if (overlap == Overlap::all) return kept.size() == 1;
  }
  return kept.empty();
}

void Structure::narrow_across_faces(const ObjectList& objects, const Box& around, ObjectList& kept) const {
  std::array<std::array<std::optional<Interval>, 2>, 3> pieces;
  Index counts;
  for (u32 a = 0; a < 3; ++a) {
    pieces[a] = grid.axes[a].fold_span({around.min[a], around.max[a]});
    counts[a] = pieces[a][1] ? 2 : 1;
  }
  kept.clear();
  ObjectList in_piece;
  for_each_index({}, counts, [&](const Index& i) {
    Box piece;
    for (u32 a = 0; a < 3; ++a)
      std::tie(piece.min[a], piece.max[a]) = std::pair(pieces[a][i[a]]->from, pieces[a][i[a]]->to);
    narrow(objects, piece, in_piece);
    kept.insert(kept.end(), in_piece.begin(), in_piece.end());
  });
  std::ranges::sort(kept, std::greater());
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
}

Owner Structure::owner_at(const ObjectList& objects, const Point& point) {
  for (const GeometricObject* object : objects) {
    if (object->thin) continue;
    if (const auto voxel = object->solid->find(point)) return {object, *voxel};
  }
  return {};
}

MaterialSample Structure::material_sample(const Owner& owner, Component component) const {
  const GeometricObject* object = owner.object;
  u32 number = object == nullptr ? 0 : object->material[axis_of(component)];
  if (const Design* design = object == nullptr ? nullptr : std::get_if<Design>(&object->shape->geometry)) {
    const auto& [low, high] = design->materials;
    const double density = design->density.values[owner.voxel];
    number = object->palette[density < 0.5 ? 0 : 1];
    if (!is_electric(component)) return {low.permeability, low.magnetic_conductivity, number};
    return {std::lerp(low.permittivity, high.permittivity, density),
            std::max(std::lerp(low.conductivity, high.conductivity, density), 0.0), number};
  }
  if (object != nullptr && !object->palette.empty())
    number =
        object->palette[static_cast<size_t>(std::get<Voxels>(object->shape->geometry).indices.values[owner.voxel])];
  const Material& material = materials[number];
  const Map* map = object == nullptr ? nullptr : std::get_if<Map>(&object->shape->geometry);
  const auto mapped = [&](Array<float> Map::* array, double otherwise) -> double {
    return map == nullptr || (map->*array).values.empty() ? otherwise : (map->*array).values[owner.voxel];
  };
  if (!is_electric(component))
    return {mapped(&Map::permeability, material.permeability), material.magnetic_conductivity, number};
  if (const std::optional<Crystal>& crystal = crystals[number])
    return {1 / crystal->inverse[axis_of(component)][axis_of(component)], material.conductivity, number};
  return {mapped(&Map::permittivity, material.permittivity), mapped(&Map::conductivity, material.conductivity), number};
}

}  // namespace weft::fdtd
