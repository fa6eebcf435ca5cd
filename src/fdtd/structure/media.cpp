// Turns each node's effective medium into update coefficients (Taflove and Hagness, Computational Electrodynamics, 3rd
// edition, chapter 3). With the relative permittivity ε, the conductivity σ and the damping x = σ dt / 2ε₀:
//
//   Cb = 1 / (ε + x)      1 - Ca = 2x / (ε + x)
//
// For h, the permeability, the magnetic conductivity and μ₀ take their places. ε includes the part of each pole's
// response that comes within the same step (poles.cpp). A perfect conductor has Cb = 0.
#include "fdtd/structure/media.hpp"

#include <mutex>

#include "base/contract.hpp"
#include "fdtd/structure/blocks.hpp"
#include "fdtd/structure/effective_medium.hpp"
#include "fdtd/structure/poles.hpp"
#include "fdtd/structure/thin_wire.hpp"
#include "fdtd/work_counters.hpp"

namespace weft::fdtd {
namespace {

/// Returns a material's pole if it has just one, of Debye's kind. One that is too weak to scale others from is left
/// out.
const Debye* only_debye(const Material& material) {
  const Debye* pole = material.poles.size() == 1 ? std::get_if<Debye>(material.poles.data()) : nullptr;
  return pole != nullptr && pole->strength > 1e-6 ? pole : nullptr;
}

/// A medium before it has its place in the tables.
struct PendingMedium {
  struct PoleWeight {
    u32 material;
    vec4f weight;
  };

  std::array<UpdateCoefficients, 3> update{};
  std::array<std::vector<PoleWeight>, 3> poles;

  std::string key() const {
    std::string key;
    append_bytes(key, update);
    for (u32 c = 0; c < 3; ++c) {
      for (const PoleWeight& share : poles[c]) {
        append_bytes(key, std::array{c, share.material});
        append_bytes(key, share.weight);
      }
    }
    return key;
  }
};

class MediaBuilder {
 public:
  MediaBuilder(const Structure& structure, const YeeGrid& local_grid, Field field, double time_step)
      : structure_(structure),
        grid_(local_grid),
        packing_(grid_.packing()),
        field_(field),
        half_step_(time_step / 2 / (field == Field::electric ? vacuum_permittivity : vacuum_permeability)) {
    for (const Material& material : structure.materials) {
      std::vector<DiscretePole>& discretized = poles_.emplace_back();
      if (field != Field::electric) continue;
      for (const Pole& pole : material.poles) discretized.push_back(discretize_pole(pole, time_step));
    }
  }

  Media build(u32 threads) {
    media_.codes.resize(packing_.quads);
    for_each_block(structure_, grid_, threads, [&](const Block& block) {
      const u32 code = block.is_whole ? code_of_whole({block.objects.empty() ? nullptr : block.objects.front()})
                                      : code_of_quad(block);
      vec3u from = block.from;
      from[grid_.last_axis()] = static_cast<u32>(grid_.subdomain().local(from[grid_.last_axis()]));
      const vec3u to = from + (block.to - block.from);
      for (u32 z = from.z; z < to.z; ++z) {
        for (u32 y = from.y; y < to.y; ++y)
          std::fill_n(&media_.codes[packing_.index({from.x, y, z})], to.x - from.x, code);
      }
    });
    return std::move(media_);
  }

 private:
  u32 next_code() const { return static_cast<u32>(media_.media.size()); }

  template <class Visit>
  void for_components(const Visit& visit) const {
    for (u32 c = 0; c < 3; ++c) {
      if (has_component(grid_.mode, field_, c)) visit(component_of(field_, c));
    }
  }

  u32 code_of_whole(const Owner& owner) {
    PendingMedium pending;
    for_components([&](Component component) {
      const EffectiveMedium effective = EffectiveMedium::of(structure_.material_sample(owner, component));
      for (u32 lane = 0; lane < lanes; ++lane) set(pending, axis_of(component), lane, effective);
    });
    return code_of(pending);
  }

  u32 code_of_quad(const Block& block) {
    PendingMedium pending;
    ObjectList objects;
    block.for_each_lane(packing_, [&](u32 lane, const Index& index) {
      const bool is_whole = is_vacuum_ || Structure::narrow(block.objects, region_of_node(structure_, index), objects);
      for_components([&](Component component) {
        set(pending, axis_of(component), lane,
            is_whole ? EffectiveMedium::of(
                           structure_.material_sample({objects.empty() ? nullptr : objects.front()}, component))
                     : effective_medium_at(structure_, objects, {component, index}));
      });
    });
    return code_of(pending);
  }

  void set(PendingMedium& pending, u32 c, u32 lane, const EffectiveMedium& effective) const {
    if (effective.conductivity == infinity) return;
    double eps_or_mu = effective.eps_or_mu;
    for (const auto& [material, weight] : effective.weights) {
      if (poles_[material].empty() || weight == 0 || !effective.has_poles) continue;
      for (const DiscretePole& pole : poles_[material]) eps_or_mu += weight * pole.permittivity;
      add_poles(pending.poles[c], lane, {material, weight});
    }
    const double damping = effective.conductivity * half_step_;
    pending.update[c].cb[lane] = static_cast<f32>(1 / (eps_or_mu + damping));
    pending.update[c].one_minus_ca[lane] = static_cast<f32>(2 * damping / (eps_or_mu + damping));
  }

  /// Debye poles with one relaxation time differ only by a factor, so they share a term and its state. All the
  /// materials of a mixed soil have water's, and a quad of it would otherwise step four poles in place of one.
  void add_poles(std::vector<PendingMedium::PoleWeight>& weights, u32 lane, MaterialWeight share) const {
    const Debye* own = grid_.rules == Rules::current ? only_debye(structure_.materials[share.material]) : nullptr;
    for (PendingMedium::PoleWeight& known : weights) {
      const Debye* other = only_debye(structure_.materials[known.material]);
      const bool is_alike = own != nullptr && other != nullptr && own->time == other->time;
      if (known.material != share.material && !is_alike) continue;
      known.weight[lane] += static_cast<f32>(share.weight * (is_alike ? own->strength / other->strength : 1));
      return;
    }
    weights.push_back({share.material, {}});
    weights.back().weight[lane] = static_cast<f32>(share.weight);
  }

  u32 code_of(const PendingMedium& pending) {
    std::string key = pending.key();
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = codes_.try_emplace(std::move(key), next_code());
    if (!is_new) return entry->second;
    Medium& medium = media_.media.emplace_back(Medium{pending.update});
    medium.poles[0] = static_cast<u32>(media_.pole_terms.size());
    u32 states = 0;
    for (u32 c = 0; c < 3; ++c) {
      for (const PendingMedium::PoleWeight& share : pending.poles[c]) {
        for (const DiscretePole& pole : poles_[share.material]) {
          PoleTerm& term = media_.pole_terms.emplace_back(pole.term);
          term.weight = share.weight;
          term.state = std::exchange(states, states + states_of(term));
        }
      }
      medium.poles[c + 1] = static_cast<u32>(media_.pole_terms.size());
    }
    if (medium.poles.w != medium.poles.x) entry->second |= has_currents;
    return entry->second;
  }

  const Structure& structure_;
  const YeeGrid& grid_;
  Packing packing_;
  Field field_;
  /// H needs a table for its sources even where all is vacuum to it, and then no shape needs a closer look.
  bool is_vacuum_ = field_ == Field::magnetic && !is_magnetic(structure_);
  double half_step_;                              ///< A conductivity times this is the damping x.
  std::vector<std::vector<DiscretePole>> poles_;  ///< These are the poles of each material.

  std::mutex mutex_;
  std::unordered_map<std::string, u32> codes_;
  Media media_;
};

/// Gives a medium a new range of the table of poles, which holds its own and those of lumped elements.
void add_lumped_poles(Medium& medium, const QuadSources& added, std::vector<PoleTerm>& table) {
  const vec4u own = medium.poles;
  medium.poles[0] = static_cast<u32>(table.size());
  u32 states = 0;
  for (u32 c = 0; c < 3; ++c) {
    std::vector<PoleTerm> terms(table.begin() + own[c], table.begin() + own[c + 1]);
    terms.insert(terms.end(), added.poles[c].begin(), added.poles[c].end());
    for (PoleTerm& term : terms) term.state = std::exchange(states, states + states_of(term));
    table.insert(table.end(), terms.begin(), terms.end());
    medium.poles[c + 1] = static_cast<u32>(table.size());
  }
}

/// Appends a quad's source terms and poles to the tables, and returns its medium with them. Adding x to the damping and
/// Δε to the permittivity divides both coefficients by 1 + (x + Δε) Cb, and first adds 2 x Cb to 1 - Ca.
Medium with_sources(Medium medium, const QuadSources& added, Media& media) {
  std::vector<SourceTerm>& table = media.source_terms;
  medium.source_terms[0] = static_cast<u32>(table.size());
  for (u32 c = 0; c < 3; ++c) {
    table.insert(table.end(), added.source_terms[c].begin(), added.source_terms[c].end());
    medium.source_terms[c + 1] = static_cast<u32>(table.size());
    UpdateCoefficients& update = medium.update[c];
    const vec4f damping = added.damping[c] * update.cb;
    const vec4f divisor = 1.0F + damping + added.permittivity[c] * update.cb;
    update = {update.cb / divisor, (update.one_minus_ca + 2.0F * damping) / divisor};
  }
  if (!std::ranges::all_of(added.poles, &std::vector<PoleTerm>::empty))
    add_lumped_poles(medium, added, media.pole_terms);
  return medium;
}

/// Returns a medium in which the lanes that have a `cb` have that alone. It appends its poles to the table.
Medium with_plain_updates(Medium medium, const std::array<vec4f, 3>& cb, std::vector<PoleTerm>& table) {
  const vec4u old_poles = medium.poles;
  medium.poles[0] = static_cast<u32>(table.size());
  for (u32 c = 0; c < 3; ++c) {
    const auto is_kept = equal(cb[c], vec4f(0));
    medium.update[c] = {select(cb[c], medium.update[c].cb, is_kept),
                        select(vec4f(0), medium.update[c].one_minus_ca, is_kept)};
    for (u32 i = old_poles[c]; i < old_poles[c + 1]; ++i) {
      PoleTerm term = table[i];
      term.weight = select(vec4f(0), term.weight, is_kept);
      table.push_back(term);
    }
    medium.poles[c + 1] = static_cast<u32>(table.size());
  }
  return medium;
}

}  // namespace

bool is_magnetic(const Structure& structure) {
  const auto has_own = [](const GeometricObject* object) {
    const Map* map = std::get_if<Map>(&object->shape->geometry);
    return (map != nullptr && !map->permeability.values.empty()) ||
           (object->wire != nullptr && object->wire->line.radius != 0);
  };
  const auto responds = [](const Material& m) { return m.permeability != 1 || m.magnetic_conductivity != 0; };
  return structure.step_share || std::ranges::any_of(structure.materials, responds) ||
         std::ranges::any_of(structure.objects_near(everywhere), has_own);
}

Media sample_media(const Structure& structure, const YeeGrid& local_grid, Field field, double time_step, u32 threads) {
  ++work_counters().media;
  return MediaBuilder(structure, local_grid, field, time_step).build(threads);
}

void add_sources(Media& media, const YeeGrid& local_grid, const std::map<u64, QuadSources>& quad_sources) {
  WEFT_EXPECTS(media.codes.size() == local_grid.packing().quads && media.source_terms.empty());
  const u64 layer_quads = local_grid.layer_quads();
  MediumChanger changer(media);
  for (const auto& [quad, added] : quad_sources) {
    const u64 layer = quad / layer_quads;
    if (!local_grid.subdomain().holds(layer)) continue;
    u32& code = media.codes[local_grid.subdomain().local(layer) * layer_quads + quad % layer_quads];
    std::string key;
    append_bytes(key, std::array{added.damping, added.permittivity});
    for (u32 c = 0; c < 3; ++c) {
      for (const PoleTerm& term : added.poles[c])
        append_bytes(key, std::array{term.weight, vec4f(term.p_change, c), vec4f(term.r_change, 0)});
      for (const SourceTerm& term : added.source_terms[c]) {
        append_bytes(key, std::array{c, term.signal});
        append_bytes(key, term.weight);
      }
    }
    changer.apply(code, std::move(key), [&](const Medium& medium) { return with_sources(medium, added, media); });
    code |= has_currents;
  }
}

void set_plain_updates(Media& media, const YeeGrid& local_grid, std::span<const std::pair<Node, f32>> updates) {
  MediumChanger changer(media);
  const auto quad_of = [&](const std::pair<Node, f32>& update) {
    return local_grid.offset({Component::ex, update.first.index}) / lanes;
  };
  while (!updates.empty()) {
    const u32 quad = quad_of(updates.front());
    std::array<vec4f, 3> cb{};
    for (; !updates.empty() && quad_of(updates.front()) == quad; updates = updates.subspan(1))
      cb[axis_of(updates.front().first.component)][local_grid.lane_of(updates.front().first.index)] =
          updates.front().second;
    std::string key;
    append_bytes(key, cb);
    changer.apply(media.codes[quad], std::move(key),
                  [&](const Medium& medium) { return with_plain_updates(medium, cb, media.pole_terms); });
  }
}

void number_pole_states(Media& media) {
  WEFT_EXPECTS(media.first_state.empty() && media.states == 0);
  if (media.pole_terms.empty()) return;
  media.first_state.reserve(media.codes.size());
  for (const u32 code : media.codes) {
    media.first_state.push_back(static_cast<u32>(media.states));
    const vec4u poles = media.media[code & ~has_currents].poles;
    if (poles.w == poles.x) continue;
    const PoleTerm& last = media.pole_terms[poles.w - 1];
    media.states += last.state + states_of(last);
  }
}

}  // namespace weft::fdtd
