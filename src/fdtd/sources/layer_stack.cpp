// Tells layers from scatterers. A layer is what goes on without end, so the stack is read from the *rim*: the columns
// of nodes at which the domain's sides enter the PML. Where all of them have one medium at some height, that is the
// layer's, whichever shapes make it up. So a film with a hole or a slit is a layer, and the hole scatters.
//
// Between walls and periodic faces nothing is far away, and the rim is the sides of the given box, along that box.
// Beyond it, and wherever the rim's columns differ, only shapes that are plainly slabs count.
#include "fdtd/sources/layer_stack.hpp"

#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

/// Returns whether an object fills the domain's whole cross-section, and varies only along an axis.
bool is_slab(const YeeGrid& grid, const GeometricObject& object, u32 axis) {
  const Geometry& geometry = object.shape->geometry;
  Index voxels{1, 1, 1};
  Box bounds;
  if (const auto* box = std::get_if<Box>(&geometry)) {
    bounds = *box;
  } else if (const auto* array = std::get_if<Voxels>(&geometry)) {
    std::tie(bounds, voxels) = std::pair(array->box, array->indices.size);
  } else if (const auto* map = std::get_if<Map>(&geometry)) {
    bounds = map->box;
    voxels = std::max({map->permittivity.size, map->permeability.size, map->conductivity.size});
  } else {
    return false;
  }
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& side = grid.axes[a];
    const bool spans = side.wraps && object.shape->wrap && std::isfinite(bounds.max[a] - bounds.min[a])
                           ? bounds.max[a] - bounds.min[a] >= side.length - side.margin()
                           : bounds.min[a] <= side.margin() && bounds.max[a] >= side.length - side.margin();
    if (a != axis && (!spans || voxels[a] > 1)) return false;
  }
  return true;
}

/// The planes of an axis from `first` up to `end`. They may pass a periodic face.
struct PlaneRange {
  std::ptrdiff_t first = 0;
  std::ptrdiff_t end = 1;
};

PlaneRange planes_within(const GridAxis& axis, Interval span) {
  return {span.from == -infinity ? static_cast<std::ptrdiff_t>(axis.pml[0]) : axis.nearest_unbounded_plane(span.from),
          span.to == infinity ? static_cast<std::ptrdiff_t>(axis.cells - axis.pml[1])
                              : axis.nearest_unbounded_plane(span.to)};
}

struct Rim {
  std::vector<Index> columns;
  bool is_at_pml = false;

  Rim(const YeeGrid& grid, u32 axis, const Box& box) {
    for (u32 a = 0; a < grid.dimensions(); ++a)
      is_at_pml = is_at_pml || (a != axis && grid.axes[a].pml != std::array<size_t, 2>{});
    const Box& around = is_at_pml ? everywhere : box;
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      if (a == axis) continue;
      const GridAxis& side = grid.axes[a];
      const u32 b = 3 - a - axis;
      const PlaneRange along = planes_within(grid.axes[b], {around.min[b], around.max[b]});
      const auto [low, high] = planes_within(side, {around.min[a], around.max[a]});
      if (is_at_pml) {
        if (side.pml[0] != 0) add_side(grid, a, low - 1, b, along);
        if (side.pml[1] != 0) add_side(grid, a, side.pml[1] > 1 ? high + 1 : high, b, along);
        continue;
      }
      if (std::isfinite(box.min[a]) && (side.is_periodic() || low > 0)) add_side(grid, a, low, b, along);
      if (std::isfinite(box.max[a]) && (side.is_periodic() || std::cmp_less(high, side.cells)))
        add_side(grid, a, high, b, along);
    }
  }

  void add_side(const YeeGrid& grid, u32 a, std::ptrdiff_t plane, u32 b, PlaneRange along) {
    const auto wrapped = [&](u32 on, std::ptrdiff_t index) {
      const auto cells = static_cast<std::ptrdiff_t>(grid.axes[on].cells);
      return static_cast<size_t>((index % cells + cells) % cells);
    };
    for (std::ptrdiff_t i = along.first; i < std::max(along.end, along.first + 1); ++i) {
      Index& column = columns.emplace_back();
      column[a] = wrapped(a, plane);
      column[b] = wrapped(b, i);
    }
  }
};

/// The objects that can affect one node, and the medium that they give it.
class NodeSampler {
 public:
  NodeSampler(const Structure& structure, const Index& index, std::optional<u32> only_slabs_across = {})
      : structure_(structure), index_(index) {
    const Box region = region_of_node(structure, index);
    ObjectList near = structure.objects_near(region);
    if (only_slabs_across)
      std::erase_if(near,
                    [&](const GeometricObject* each) { return !is_slab(structure.grid, *each, *only_slabs_across); });
    has_one_owner_ = Structure::narrow(near, region, objects);
  }

  ObjectList objects;

  EffectiveMedium medium(Component component) const {
    if (!has_one_owner_) return effective_medium_at(structure_, objects, {component, index_});
    return EffectiveMedium::of(structure_.material_sample({objects.empty() ? nullptr : objects.front()}, component));
  }

 private:
  const Structure& structure_;
  Index index_;
  bool has_one_owner_;
};

/// Returns whether all the rim's columns give the wave the same media at one height, and collects their objects.
bool is_rim_uniform(const Structure& structure, const Rim& rim, u32 axis, size_t height,
                    const std::array<Component, 2>& components, std::set<const GeometricObject*>& objects) {
  std::array<EffectiveMedium, 2> first;
  for (size_t i = 0; i < rim.columns.size(); ++i) {
    Index index = rim.columns[i];
    index[axis] = height;
    const NodeSampler sampler(structure, index);
    for (size_t c = 0; c < 2; ++c) {
      if (i == 0) first[c] = sampler.medium(components[c]);
      if (i != 0 && !is_same_medium(structure, components[c], first[c], sampler.medium(components[c]))) return false;
    }
    objects.insert(sampler.objects.begin(), sampler.objects.end());
  }
  return !rim.columns.empty();
}

}  // namespace

bool is_same_medium(const Structure& structure, Component component, const EffectiveMedium& first,
                    const EffectiveMedium& second) {
  const auto is_close = [](double a, double b) { return a == b || std::abs(a - b) <= tolerance * std::min(a, b); };
  if (!is_close(first.conductivity, second.conductivity)) return false;
  if (first.conductivity == infinity) return true;
  const auto weight_in = [](const EffectiveMedium& medium, u32 material) {
    const auto found = std::ranges::find(medium.weights, material, &MaterialWeight::material);
    return found == medium.weights.end() || !medium.has_poles ? 0 : found->weight;
  };
  const auto has_same_poles = [&](const MaterialWeight& share) {
    return !is_electric(component) || !has_own_response(structure.materials[share.material]) ||
           std::abs(weight_in(first, share.material) - weight_in(second, share.material)) <= tolerance;
  };
  return is_close(first.eps_or_mu, second.eps_or_mu) && std::ranges::all_of(first.weights, has_same_poles) &&
         std::ranges::all_of(second.weights, has_same_poles);
}

LayerStack::LayerStack(const Structure& structure, u32 axis) : axis_(axis) {
  for (size_t c = 0; c < 6; ++c) media_[c] = {EffectiveMedium::of(structure.material_sample({}, Component(c)))};
}

LayerStack::LayerStack(const Structure& structure, u32 axis, u32 polarization, const Box& box)
    : LayerStack(structure, axis) {
  const YeeGrid& grid = structure.grid;
  const GridAxis& along = grid.axes[axis];
  // A periodic axis has no far side from which a wave could come.
  if (along.is_periodic()) return;
  for (size_t side = 0; side < 2; ++side) {
    if (along.ends[side] != Boundary::pml) walls_[side] = along.ends[side];
  }
  if (structure.objects_near(everywhere).empty()) return;

  const Rim rim(grid, axis, box);
  const std::array components{component_of(Field::electric, polarization),
                              component_of(Field::magnetic, 3 - axis - polarization)};
  const auto background = std::exchange(media_, {});
  // The first node in a PML has the medium that goes on through it.
  first_ = std::max<size_t>(along.pml[0], 1) - 1;
  const size_t last = std::min(along.cells - along.pml[1] + 1, along.cells);
  for (size_t height = first_; height <= last; ++height) {
    const bool is_beside_box =
        along.position(height + 1, true) >= box.min[axis] && along.coordinate_of(real(height) - 1.5) <= box.max[axis];
    std::set<const GeometricObject*> objects;
    const bool is_uniform =
        (rim.is_at_pml || is_beside_box) && is_rim_uniform(structure, rim, axis, height, components, objects);
    Index index = rim.columns.empty() ? Index{} : rim.columns.front();
    index[axis] = height;
    const NodeSampler sampler(structure, index, is_uniform ? std::nullopt : std::optional(axis));
    if (!is_uniform) objects = {sampler.objects.begin(), sampler.objects.end()};
    for (const Component component :
         {Component::ex, Component::ey, Component::ez, Component::hx, Component::hy, Component::hz}) {
      const auto c = static_cast<size_t>(component);
      media_[c].push_back(grid.has(component) ? sampler.medium(component) : background[c][0]);
      if (is_same_medium(structure, component, media_[c].back(), background[c][0])) continue;
      is_background_ = false;
      for (const GeometricObject* object : objects) shapes_.insert(object->subject.place);
    }
  }
}

LayerStack LayerStack::filled_as_at(size_t plane) const {
  LayerStack filled = *this;
  filled.walls_ = {};
  for (size_t c = 0; c < 6; ++c) filled.media_[c] = {at(Component(c), static_cast<std::ptrdiff_t>(plane))};
  return filled;
}

const EffectiveMedium& LayerStack::at(Component component, std::ptrdiff_t index) const {
  const std::vector<EffectiveMedium>& media = media_[static_cast<size_t>(component)];
  return media[static_cast<size_t>(
      std::clamp<std::ptrdiff_t>(index - static_cast<std::ptrdiff_t>(first_), 0, std::ssize(media) - 1))];
}

std::optional<Node> LayerStack::first_mismatch(const Structure& structure, std::span<const Node> nodes,
                                               u32 threads) const {
  const auto matches = [&](const Node& node) {
    return !structure.grid.is_updated(node) ||
           is_same_medium(structure, node.component, NodeSampler(structure, node.index).medium(node.component),
                          at(node.component, static_cast<std::ptrdiff_t>(node.index[axis_])));
  };
  constexpr size_t nodes_in_job = 16384;
  std::vector<std::optional<Node>> found((nodes.size() + nodes_in_job - 1) / nodes_in_job);
  detail::ThreadPool(threads).run(static_cast<u32>(found.size()), [&](u32 first_job, u32 end) {
    const size_t start = first_job * nodes_in_job;
    const auto part = nodes.subspan(start, std::min(end * nodes_in_job, nodes.size()) - start);
    if (const auto node = std::ranges::find_if_not(part, matches); node != part.end()) found[first_job] = *node;
  });
  const auto first = std::ranges::find_if(found, &std::optional<Node>::has_value);
  return first == found.end() ? std::nullopt : *first;
}

std::string LayerStack::describe_mismatch(const Structure& structure, const Node& node) const {
  const ObjectList objects = NodeSampler(structure, node.index).objects;
  const auto stranger = std::ranges::find_if(objects, [&](const GeometricObject* each) { return !includes(*each); });
  const std::string place = structure.grid.text_of(structure.grid.position(node));
  if (objects.empty()) return "a gap in the layers at " + place;
  const Subject& subject = (stranger == objects.end() ? objects.front() : *stranger)->subject;
  return fmt::format("{} ({}) at {}", subject.words, subject.place, place);
}

}  // namespace weft::fdtd
