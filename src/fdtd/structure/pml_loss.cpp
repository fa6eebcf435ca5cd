// A PML is matched, but it is not passive. It amplifies two kinds of wave, and real loss in it outweighs both.
//
// The tail of a wave that is trapped between walls or periodic faces comes back from the PML with its phase turned,
// which feeds the wave at some frequencies. A real stretch makes that tail die away first (cpml.cpp), and a slight
// matched loss near the inner edge takes more than the rest gives.
//
// Along the surface of a material with a negative permittivity, phase and power can run opposite ways, and the PML
// makes such a wave grow (Loh, Oskooi, Ibanescu, Skorobogatiy and Johnson, Phys. Rev. E 79, 2009). So where a material
// with Drude or Lorentz poles ends within a face, it is damped as strongly as the PML absorbs. An opaque metal gets a
// conductivity, which keeps the field out of it. In any other material the poles are damped. With the rate γ, one that
// resonates at ω₀ above the sources' band becomes
//
//   χ = Δε (ω₀² - iγω) / (ω₀² - iγω - ω²)
//
// Its loss falls as ω³ below the resonance, where that of a plain damping falls as ω. So a transparent guide hardly
// notices it.
#include "fdtd/structure/pml_loss.hpp"

#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

/// The matched loss, as a share of the angular frequency, is the first times the depth to the power of the second. They
/// were tuned with the real stretch, on the exact reflection of a PML of 10 cells at 18 to 200 cells a wavelength.
constexpr double matched_loss = 0.007;
constexpr double matched_grading = 1.5;

/// The conductivity of an opaque metal, over the PML's. With 1, a lossless slot is only just stable.
constexpr f32 opaque_share = 1.5F;

/// The rates of damping at one node, times half the time step.
struct Damping {
  f32 matched = 0;
  f32 resonant = 0;
};

Damping damping_at(const YeeGrid& grid, u32 a, size_t node, bool half, const PmlSettings& pml, double time_step) {
  const std::optional<PmlDepth> inside = pml_depth(grid.axes[a], node, half);
  if (!inside) return {};
  const PmlFace& face = pml.faces[a][inside->side];
  const double courant = speed_of_light * time_step / grid.axes[a].width(node, half);
  return {static_cast<f32>(matched_loss * two_pi * face.trapped_frequency * time_step / 2 *
                           std::pow(inside->depth, matched_grading)),
          static_cast<f32>(face.has_resonant_surface ? default_pml_damping(inside->depth, courant, face.index) : 0)};
}

/// The damping of each component in each lane of a quad.
using QuadDamping = std::array<std::array<Damping, lanes>, 3>;

/// Returns the square of the plasma frequency of a lane's free charges, in radians for each step.
double plasma_squared_of(std::span<const PoleTerm> poles, u32 lane) {
  double force = 0;
  for (const PoleTerm& pole : poles) {
    if (pole.has_rate && oscillator_of(pole).spring == 0 && pole.weight[lane] != 0) force += oscillator_of(pole).force;
  }
  return force;
}

/// Appends a pole to the table with more damping, and mends the update for what it then gives within the same step.
/// Lanes that differ in their damping need terms of their own.
void add_damped(const PoleTerm& pole, std::span<const Damping, lanes> damping, double turn, UpdateCoefficients& update,
                std::vector<PoleTerm>& table) {
  const double before = damp_pole(pole, 0, turn).permittivity;
  for (u32 lane = 0; lane < lanes;) {
    const f32 extra = damping[lane].resonant;
    const DiscretePole after = damp_pole(pole, extra, turn);
    PoleTerm& term = table.emplace_back(after.term);
    for (; lane < lanes && damping[lane].resonant == extra; ++lane) {
      term.weight[lane] = pole.weight[lane];
      const auto ratio = static_cast<f32>(1 + update.cb[lane] * pole.weight[lane] * (after.permittivity - before));
      update.cb[lane] /= ratio;
      update.one_minus_ca[lane] /= ratio;
    }
  }
}

/// Returns a medium with the damping, and appends its poles to the table.
Medium damped(Medium medium, QuadDamping damping, double turn, std::vector<PoleTerm>& table) {
  const vec4u old_poles = medium.poles;
  medium.poles[0] = static_cast<u32>(table.size());
  for (u32 c = 0; c < 3; ++c) {
    UpdateCoefficients& update = medium.update[c];
    for (u32 lane = 0; lane < lanes; ++lane) {
      Damping& own = damping[c][lane];
      const std::span<const PoleTerm> poles(table.begin() + old_poles[c], table.begin() + old_poles[c + 1]);
      if (is_opaque(plasma_squared_of(poles, lane), update.cb[lane], turn))
        own = {own.matched + opaque_share * own.resonant, 0};
    }
    const bool damps_poles = std::ranges::any_of(damping[c], [](const Damping& each) { return each.resonant != 0; });
    for (u32 i = old_poles[c]; i < old_poles[c + 1]; ++i) {
      const PoleTerm pole = table[i];
      if (pole.has_rate && damps_poles) {
        add_damped(pole, damping[c], turn, update, table);
      } else {
        table.push_back(pole);
      }
    }
    medium.poles[c + 1] = static_cast<u32>(table.size());
    for (u32 lane = 0; lane < lanes; ++lane) {
      const f32 x = damping[c][lane].matched;
      update.cb[lane] /= 1 + x;
      update.one_minus_ca[lane] = (update.one_minus_ca[lane] + 2 * x) / (1 + x);
    }
  }
  u32 states = 0;
  for (PoleTerm& term : std::span(table).subspan(medium.poles[0]))
    term.state = std::exchange(states, states + states_of(term));
  return medium;
}

class PmlDamper {
 public:
  PmlDamper(const YeeGrid& local_grid, Field field, const PmlSettings& pml, double time_step)
      : packing_(local_grid.packing()), field_(field), turn_(two_pi * pml.highest * time_step) {
    for (u32 a = 0; a < 3; ++a) {
      const size_t padding = a == 0 ? packing_.first_lane : 0;
      by_axis_[a].resize(a == 0 ? packing_.size.x * lanes : packing_.size[a]);
      for (size_t place = padding; place < by_axis_[a].size(); ++place) {
        const size_t node = a == local_grid.last_axis() ? local_grid.subdomain().global(place) : place - padding;
        by_axis_[a][place] = {damping_at(local_grid, a, node, false, pml, time_step),
                              damping_at(local_grid, a, node, true, pml, time_step)};
      }
    }
  }

  void apply(Media& media) const {
    MediumChanger changer(media);
    for_each_index({}, {packing_.size.x, packing_.size.y, packing_.size.z}, [&](const Index& at) {
      const vec3u quad(at[0], at[1], at[2]);
      if (!is_in_pml<0>(packing_, quad.x) && !is_in_pml<1>(packing_, quad.y) && !is_in_pml<2>(packing_, quad.z)) return;
      const QuadDamping damping = damping_of(at);
      std::string key;
      append_bytes(key, damping);
      changer.apply(media.codes[packing_.index(quad)], std::move(key),
                    [&](const Medium& medium) { return damped(medium, damping, turn_, media.pole_terms); });
    });
  }

 private:
  QuadDamping damping_of(const Index& at) const {
    QuadDamping damping{};
    for (u32 c = 0; c < 3; ++c) {
      for (u32 lane = 0; lane < lanes; ++lane) {
        for (u32 a = 0; a < 3; ++a) {
          const Damping& own =
              by_axis_[a][a == 0 ? at[0] * lanes + lane : at[a]][is_staggered(component_of(field_, c), a) ? 1 : 0];
          damping[c][lane].matched += own.matched;
          damping[c][lane].resonant += own.resonant;
        }
      }
    }
    return damping;
  }

  Packing packing_;
  Field field_;
  double turn_;
  std::array<std::vector<std::array<Damping, 2>>, 3> by_axis_;  ///< It has the node on each plane, and the one past it.
};

}  // namespace

bool has_pml_loss(const PmlSettings& pml, Field field) {
  return std::ranges::any_of(pml.faces, [&](const std::array<PmlFace, 2>& pair) {
    return std::ranges::any_of(pair, [&](const PmlFace& face) {
      return face.trapped_frequency != 0 || (face.has_resonant_surface && field == Field::electric);
    });
  });
}

void add_pml_loss(Media& media, const YeeGrid& local_grid, Field field, const PmlSettings& pml, double time_step) {
  if (has_pml_loss(pml, field)) PmlDamper(local_grid, field, pml, time_step).apply(media);
}

DiscretePole damp_pole(const PoleTerm& pole, double damping, double turn) {
  Oscillator oscillator = oscillator_of(pole);
  oscillator.damping += 2 * damping;
  if (oscillator.spring > squared(turn)) oscillator.lead = 2 * damping * oscillator.force / oscillator.spring;
  return discretize_oscillator(oscillator);
}

f32 pole_damping_at(const YeeGrid& grid, const PmlSettings& pml, const Index& node, std::array<bool, 3> is_half,
                    double time_step) {
  f32 sum = 0;
  for (u32 a = 0; a < 3; ++a) sum += damping_at(grid, a, node[a], is_half[a], pml, time_step).resonant;
  return sum;
}

}  // namespace weft::fdtd
