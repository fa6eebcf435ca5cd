#include "fdtd/symmetry/structure_comparison.hpp"

#include <map>
#include <numeric>

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "fdtd/structure/effective_medium.hpp"
#include "fdtd/structure/media.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

/// The means at an interface may differ by this share, which moves it by about a thousandth of a cell.
constexpr double interface_tolerance = 1e-3;

/// A map's values fill a volume, over which a wave adds up their differences. So they must agree as floats do.
constexpr double map_tolerance = 1e-6;

/// Returns the numbers that make a material what it is to one field, whatever its name.
std::vector<double> constants_of(const Material& m, Field field) {
  if (field == Field::magnetic) return {m.permeability, m.magnetic_conductivity};
  std::vector<double> all{m.permittivity, m.conductivity, m.surface_resistance.value_or(-1), m.chi2, m.chi3};
  for (const Point& row : tensor_of(m)) all.insert(all.end(), row.begin(), row.end());
  for (const Pole& pole : m.poles) {
    const auto values =
        std::visit(Overloaded{[](const Debye& p) { return std::array{0.0, p.strength, p.time, 0.0}; },
                              [](const Drude& p) { return std::array{1.0, p.frequency, p.damping, 0.0}; },
                              [](const Lorentz& p) { return std::array{2.0, p.strength, p.frequency, p.damping}; }},
                   pole);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

class StructureComparer {
 public:
  StructureComparer(const Structure& first, const Structure& second, const NodePairs& pairs)
      : structures_{&first, &second}, grid_(first.grid), pairs_(pairs) {
    std::map<std::vector<double>, u32> kinds;
    for (size_t side = 0; side < 2; ++side) {
      for (const Material& material : structures_[side]->materials) {
        const auto kind = [&](Field field) {
          return kinds.try_emplace(constants_of(material, field), static_cast<u32>(kinds.size())).first->second;
        };
        kinds_[side].push_back({kind(Field::electric), kind(Field::magnetic)});
      }
    }
    const bool has_magnetic = !pairs.only_conductors && (is_magnetic(first) || is_magnetic(second));
    for (u32 c = 0; c < (has_magnetic ? 6U : 3U); ++c) {
      if (grid_.has(Component(c))) components_.push_back(Component(c));
    }
  }

  std::optional<MediaDifference> search(const Index& first, const Index& end) const {
    return search(first, end,
                  {structures_[0]->objects_near(region_of(0, first, end)),
                   structures_[1]->objects_near(region_of(1, first, end))});
  }

 private:
  using Candidates = std::array<ObjectList, 2>;
  using MediumPair = std::array<EffectiveMedium, 2>;

  Box region_of(size_t side, Index first, Index end) const {
    if (side == 1 && pairs_.mirrored_axis) {
      const u32 a = *pairs_.mirrored_axis;
      const size_t cells = grid_.axes[a].cells;
      std::tie(first[a], end[a]) = std::pair(cells - std::min(end[a], cells), cells + 1 - first[a]);
    }
    return region_of_nodes(*structures_[side], first, end);
  }

  std::optional<MediaDifference> search(const Index& first, const Index& end, const Candidates& candidates) const {
    Candidates objects;
    bool is_whole = true;
    for (size_t side = 0; side < 2; ++side)
      is_whole = Structure::narrow(candidates[side], region_of(side, first, end), objects[side]) && is_whole;
    if (is_whole && have_equal_owners(objects)) return {};
    const u32 axis = std::ranges::max({0U, 1U, 2U}, {}, [&](u32 a) { return end[a] - first[a]; });
    if (end[axis] - first[axis] == 1) return compare_nodes(first, objects);
    Index end_of_first = end;
    Index start_of_second = first;
    end_of_first[axis] = start_of_second[axis] = std::midpoint(first[axis], end[axis]);
    std::optional<MediaDifference> found = search(first, end_of_first, objects);
    return found ? found : search(start_of_second, end, objects);
  }

  bool have_equal_owners(const Candidates& objects) const {
    return std::ranges::all_of(components_, [&](Component component) {
      const auto medium = [&](size_t side) {
        const Owner owner{objects[side].empty() ? nullptr : objects[side].front()};
        return EffectiveMedium::of(structures_[side]->material_sample(owner, component));
      };
      return are_equal({medium(0), medium(1)}, component, map_tolerance);
    });
  }

  std::optional<MediaDifference> compare_nodes(const Index& index, const Candidates& objects) const {
    const auto is_map = [](const GeometricObject* object) {
      return std::holds_alternative<Map>(object->shape->geometry);
    };
    const bool is_in_map =
        std::ranges::all_of(objects, [&](const ObjectList& list) { return !list.empty() && is_map(list.front()); });
    for (const Component component : components_) {
      const Node node{component, index};
      if (!grid_.is_updated(node)) continue;
      Node other = node;
      if (const std::optional<u32> a = pairs_.mirrored_axis) {
        other.index[*a] = grid_.axes[*a].image_of(index[*a], is_staggered(component, *a));
        if (other.index[*a] <= index[*a]) continue;
      }
      const MediumPair media{medium_at(0, objects[0], node), medium_at(1, objects[1], other)};
      if (!are_equal(media, component, is_in_map ? map_tolerance : interface_tolerance))
        return MediaDifference{node, likely_cause(objects, media, component)};
    }
    return {};
  }

  /// Samples a node as the grid's coefficients do.
  EffectiveMedium medium_at(size_t side, const ObjectList& candidates, const Node& node) const {
    const Structure& structure = *structures_[side];
    ObjectList objects;
    if (!Structure::narrow(candidates, region_of_node(structure, node.index), objects))
      return effective_medium_at(structure, objects, node);
    return EffectiveMedium::of(
        structure.material_sample({objects.empty() ? nullptr : objects.front()}, node.component));
  }

  u32 kind_of(size_t side, u32 material, Component component) const {
    return kinds_[side][material][is_electric(component) ? 0 : 1];
  }

  double weight_of(u32 kind, size_t side, const EffectiveMedium& medium) const {
    double sum = 0;
    for (const auto& [material, weight] : medium.weights)
      sum += std::ranges::count(kinds_[side][material], kind) != 0 ? weight : 0;
    return sum;
  }

  bool has_equal_weights(u32 kind, const MediumPair& media) const {
    const double first = weight_of(kind, 0, media[0]);
    return std::abs(first - weight_of(kind, 1, media[1])) <= interface_tolerance * std::max(first, 1.0);
  }

  bool are_equal(const MediumPair& media, Component component, double share) const {
    const auto& [first, second] = media;
    if (pairs_.only_conductors) {
      return structures_[0]->is_good_conductor(first.conductivity) ==
                 structures_[0]->is_good_conductor(second.conductivity) &&
             std::abs(first.length - second.length) <= interface_tolerance;
    }
    if (first.conductivity == infinity || second.conductivity == infinity)
      return first.conductivity == second.conductivity;
    // A sliver of a lossy material may count on one side alone, so conductivities are measured by the materials' own.
    double conductivity = std::max(first.conductivity, second.conductivity);
    for (size_t side = 0; side < 2; ++side) {
      for (const MaterialWeight& each : media[side].weights) {
        if (!has_equal_weights(kind_of(side, each.material, component), media)) return false;
        const Material& material = structures_[side]->materials[each.material];
        if (each.weight < interface_tolerance && material.conductivity != infinity)
          conductivity = std::max({conductivity, material.conductivity, material.magnetic_conductivity});
      }
    }
    return std::abs(first.eps_or_mu - second.eps_or_mu) <= share * first.eps_or_mu &&
           std::abs(first.conductivity - second.conductivity) <= share * conductivity;
  }

  /// Blames the last shape on one side whose material counts for more there than on the other, or else the last shape.
  Subject likely_cause(const Candidates& objects, const MediumPair& media, Component component) const {
    const GeometricObject* cause = nullptr;
    std::pair<bool, size_t> best;
    for (size_t side = 0; side < 2; ++side) {
      for (const GeometricObject* object : objects[side]) {
        const u32 kind = kind_of(side, object->material[axis_of(component)], component);
        const double excess = weight_of(kind, side, media[side]) - weight_of(kind, 1 - side, media[1 - side]);
        const std::pair rank(excess > interface_tolerance || !object->palette.empty(), place_in_list(object->subject));
        if (cause == nullptr || rank > best) std::tie(cause, best) = std::pair(object, rank);
      }
    }
    WEFT_EXPECTS(cause != nullptr);
    return cause->subject;
  }

  static size_t place_in_list(const Subject& shape) {
    return std::stoul(shape.place.substr(shape.place.find('[') + 1));
  }

  std::array<const Structure*, 2> structures_;
  const YeeGrid& grid_;
  NodePairs pairs_;
  /// For each side, each material and each field, a number that the materials share which that field cannot tell apart.
  std::array<std::vector<std::array<u32, 2>>, 2> kinds_;
  std::vector<Component> components_;
};

}  // namespace

std::optional<MediaDifference> find_difference(const Structure& first, const Structure& second, const NodePairs& pairs,
                                               u32 threads) {
  const StructureComparer comparer(first, second, pairs);
  const u32 axis = first.grid.last_axis();
  const size_t layers = pairs.end[axis] - pairs.first[axis];
  // So many slices keep the threads of a large machine busy, and are few enough to stay thick.
  std::vector<std::optional<MediaDifference>> found(std::min<size_t>(layers, 64));
  detail::ThreadPool(threads).run(static_cast<u32>(found.size()), [&](u32 first_slice, u32 end_slice) {
    for (size_t slice = first_slice; slice < end_slice; ++slice) {
      Index from = pairs.first;
      Index to = pairs.end;
      from[axis] = pairs.first[axis] + layers * slice / found.size();
      to[axis] = pairs.first[axis] + layers * (slice + 1) / found.size();
      found[slice] = comparer.search(from, to);
      if (found[slice]) break;
    }
  });
  const auto earliest = std::ranges::find_if(found, [](const auto& each) { return each.has_value(); });
  return earliest == found.end() ? std::nullopt : *earliest;
}

}  // namespace weft::fdtd
