// Gives each quad its medium. Blocks of the grid are halved until one shape fills them, so the work follows the area of
// the interfaces.
#include "fdtd/structure/media.hpp"

#include <mutex>

#include "fdtd/structure/mixture.hpp"
#include "fdtd/structure/poles.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

template <class T>
void append_bytes(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

/// A medium before it has its place in the tables.
struct Recipe {
  struct PoleShare {
    u32 material;
    vec4f weight;
  };

  std::array<Response, 3> response{};
  std::array<std::vector<PoleShare>, 3> poles;

  std::string key() const {
    std::string key;
    append_bytes(key, response);
    for (u32 c = 0; c < 3; ++c) {
      for (const PoleShare& share : poles[c]) {
        append_bytes(key, std::array{c, share.material});
        append_bytes(key, share.weight);
      }
    }
    return key;
  }
};

class MediaMaker {
 public:
  MediaMaker(const Structure& structure, Field field, double time_step)
      : structure_(structure),
        grid_(structure.grid),
        packing_(grid_.packing()),
        field_(field),
        half_step_(time_step / 2 / (field == Field::electric ? vacuum_permittivity : vacuum_permeability)) {
    for (const Material& material : structure.materials) {
      std::vector<SteppedPole>& stepped = poles_.emplace_back();
      if (field != Field::electric) continue;
      for (const Pole& pole : material.poles) stepped.push_back(step_pole(pole, time_step));
    }
  }

  void fill(u32 threads) {
    media_.codes.resize(packing_.quads);
    const u32 axis = grid_.dimensions() - 1;
    constexpr u32 layers = 8;
    detail::ThreadPool(threads).run((packing_.size[axis] + layers - 1) / layers, [&](u32 first, u32 end) {
      vec3u from;
      vec3u to = packing_.size;
      from[axis] = first * layers;
      to[axis] = std::min(end * layers, to[axis]);
      fill_block(from, to, structure_.parts_near(region_of(from, to)));
    });
  }

  void add(u32 quad, const Additions& additions) {
    u32& code = media_.codes[quad];
    std::string key;
    append_bytes(key, code);
    append_bytes(key, additions.damping);
    for (u32 c = 0; c < 3; ++c) {
      for (const Drive& drive : additions.drives[c]) {
        append_bytes(key, std::array{c, drive.signal});
        append_bytes(key, drive.weight);
      }
    }
    const auto [entry, is_new] = driven_codes_.try_emplace(key, next_code() | has_currents);
    if (is_new) media_.media.push_back(with_additions(media_.media[code & ~has_currents], additions));
    code = entry->second;
  }

  Media finish() {
    if (media_.terms.empty()) return std::move(media_);
    std::vector<u64> states_before{0};
    for (const PoleTerm& term : media_.terms) states_before.push_back(states_before.back() + (term.has_rate ? 2 : 1));
    media_.first_state.reserve(media_.codes.size());
    for (const u32 code : media_.codes) {
      media_.first_state.push_back(static_cast<u32>(media_.states));
      const vec4u poles = media_.media[code & ~has_currents].poles;
      media_.states += states_before[poles.w] - states_before[poles.x];
    }
    return std::move(media_);
  }

 private:
  u32 next_code() const { return static_cast<u32>(media_.media.size()); }

  /// The node at a quad's first lane; in the padding, the row's first.
  Index first_node(vec3u at) const {
    return {std::max(at.x * lanes, packing_.first_lane) - packing_.first_lane, at.y, at.z};
  }

  Box region_of(vec3u from, vec3u to) const { return region_of_nodes(grid_, first_node(from), first_node(to)); }

  template <class Visit>
  void for_components(const Visit& visit) const {
    for (u32 c = 0; c < 3; ++c) {
      if (has_component(grid_.mode, field_, c)) visit(component_of(field_, c));
    }
  }

  void fill_block(vec3u from, vec3u to, const Parts& candidates) {
    Parts parts;
    const vec3u size = to - from;
    if (Structure::narrow(candidates, region_of(from, to), parts)) {
      const u32 code = code_of_whole({parts.empty() ? nullptr : parts.front()});
      for (u32 z = from.z; z < to.z; ++z) {
        for (u32 y = from.y; y < to.y; ++y) std::fill_n(&media_.codes[packing_.index({from.x, y, z})], size.x, code);
      }
    } else if (size == vec3u(1)) {
      media_.codes[packing_.index(from)] = code_of_quad(from, parts);
    } else {
      const auto nodes = [&](u32 a) { return size[a] == 1 ? 0 : u64{size[a]} * (a == 0 ? lanes : 1); };
      const u32 axis = std::ranges::max({0U, 1U, 2U}, {}, nodes);
      vec3u end_of_first = to;
      vec3u start_of_second = from;
      end_of_first[axis] = start_of_second[axis] = from[axis] + size[axis] / 2;
      fill_block(from, end_of_first, parts);
      fill_block(start_of_second, to, parts);
    }
  }

  u32 code_of_whole(const Owner& owner) {
    Recipe recipe;
    for_components([&](Component component) {
      const Mixture mixture = Mixture::of(structure_.substance(owner, component));
      for (u32 lane = 0; lane < lanes; ++lane) set(recipe, axis_of(component), lane, mixture);
    });
    return code_of(recipe);
  }

  u32 code_of_quad(vec3u at, const Parts& candidates) {
    Recipe recipe;
    Parts parts;
    for (u32 lane = at.x == 0 ? packing_.first_lane : 0; lane < lanes; ++lane) {
      const Index index{at.x * lanes + lane - packing_.first_lane, at.y, at.z};
      const bool is_whole = Structure::narrow(
          candidates, region_of_nodes(grid_, index, {index[0] + 1, index[1] + 1, index[2] + 1}), parts);
      for_components([&](Component component) {
        set(recipe, axis_of(component), lane,
            is_whole ? Mixture::of(structure_.substance({parts.empty() ? nullptr : parts.front()}, component))
                     : mixture_at(structure_, parts, {component, index}));
      });
    }
    return code_of(recipe);
  }

  void set(Recipe& recipe, u32 c, u32 lane, const Mixture& mixture) const {
    if (mixture.conductivity == endless) return;
    double base = mixture.base;
    for (const auto& [material, weight] : mixture.shares) {
      if (poles_[material].empty() || weight == 0) continue;
      for (const SteppedPole& pole : poles_[material]) base += weight * pole.permittivity;
      std::vector<Recipe::PoleShare>& shares = recipe.poles[c];
      auto found = std::ranges::find(shares, material, &Recipe::PoleShare::material);
      if (found == shares.end()) found = shares.insert(found, {material, {}});
      found->weight[lane] = static_cast<f32>(weight);
    }
    const double damping = mixture.conductivity * half_step_;
    recipe.response[c].gain[lane] = static_cast<f32>(1 / (base + damping));
    recipe.response[c].loss[lane] = static_cast<f32>(2 * damping / (base + damping));
  }

  u32 code_of(const Recipe& recipe) {
    std::string key = recipe.key();
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = codes_.try_emplace(std::move(key), next_code());
    if (!is_new) return entry->second;
    Medium& medium = media_.media.emplace_back(Medium{recipe.response});
    medium.poles[0] = static_cast<u32>(media_.terms.size());
    for (u32 c = 0; c < 3; ++c) {
      for (const Recipe::PoleShare& share : recipe.poles[c]) {
        for (const SteppedPole& pole : poles_[share.material])
          media_.terms.emplace_back(pole.term).weight = share.weight;
      }
      medium.poles[c + 1] = static_cast<u32>(media_.terms.size());
    }
    if (medium.poles.w != medium.poles.x) entry->second |= has_currents;
    return entry->second;
  }

  Medium with_additions(Medium medium, const Additions& additions) {
    medium.drives[0] = static_cast<u32>(media_.drives.size());
    for (u32 c = 0; c < 3; ++c) {
      media_.drives.insert(media_.drives.end(), additions.drives[c].begin(), additions.drives[c].end());
      medium.drives[c + 1] = static_cast<u32>(media_.drives.size());
      Response& response = medium.response[c];
      const vec4f added = additions.damping[c] * response.gain;
      response = {response.gain / (1.0F + added), (response.loss + 2.0F * added) / (1.0F + added)};
    }
    return medium;
  }

  const Structure& structure_;
  const YeeGrid& grid_;
  Packing packing_;
  Field field_;
  double half_step_;                             ///< Makes a conductivity the damping of half a step.
  std::vector<std::vector<SteppedPole>> poles_;  ///< For each material.

  std::mutex mutex_;
  std::unordered_map<std::string, u32> codes_;
  std::unordered_map<std::string, u32> driven_codes_;
  Media media_;
};

bool is_magnetic(const Structure& structure) {
  const auto has_map = [](const Part* part) {
    const Map* map = std::get_if<Map>(&part->shape->geometry);
    return map != nullptr && !map->permeability.values.empty();
  };
  const auto responds = [](const Material& m) { return m.permeability != 1 || m.magnetic_conductivity != 0; };
  return std::ranges::any_of(structure.materials, responds) ||
         std::ranges::any_of(structure.parts_near(everywhere), has_map);
}

}  // namespace

Media make_media(const Structure& structure, Field field, double time_step, const std::map<u32, Additions>& additions,
                 u32 threads) {
  if (field == Field::magnetic && additions.empty() && !is_magnetic(structure)) return {};
  MediaMaker maker(structure, field, time_step);
  maker.fill(threads);
  for (const auto& [quad, added] : additions) maker.add(quad, added);
  return maker.finish();
}

}  // namespace weft::fdtd
