#include "fdtd/modes/section_media.hpp"

#include <weft/fdtd/materials.hpp>

#include "fdtd/crystals.hpp"
#include "fdtd/structure/couplings.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

/// The grid keeps floats. Rounded so, the sections along a straight guide are equal.
double as_float(double value) { return static_cast<f32>(value); }

/// Rounds a medium, and returns what tells it from others.
std::string rounded_key(EffectiveMedium& medium, const std::vector<Material>& materials) {
  std::erase_if(medium.weights, [&](const MaterialWeight& share) { return materials[share.material].poles.empty(); });
  if (!medium.has_poles) medium.weights.clear();
  std::string key;
  for (double* value : {&medium.eps_or_mu, &medium.conductivity, &medium.length})
    append_bytes(key, *value = as_float(*value));
  for (MaterialWeight& share : medium.weights) {
    append_bytes(key, share.weight = as_float(share.weight));
    for (const Pole& pole : materials[share.material].poles) {
      append_bytes(key, pole.index());
      std::visit([&](const auto& each) { append_bytes(key, each); }, pole);
    }
  }
  return key;
}

EffectiveMedium medium_of_cut_part(const MaterialSample& part) {
  EffectiveMedium medium = EffectiveMedium::of(part);
  if (part.material == no_material) medium.weights.clear();
  return medium;
}

template <class Value>
auto at_each_node(const CrossSection& section, Component component, detail::ThreadPool& pool, const Value& value) {
  const Lattice nodes{.size = section.size_of(component)};
  std::vector<decltype(value(Node{}))> values(nodes.count());
  pool.run(static_cast<u32>(values.size()), [&](u32 first, u32 end) {
    for (size_t i = first; i < end; ++i) values[i] = value(section.node_at(component, nodes.index(i)));
  });
  return values;
}

}  // namespace

Complex response_of(const EffectiveMedium& medium, Field field, const std::vector<Material>& materials,
                    double frequency, double time_step) {
  // The trapezoid rule gives losses and poles the response that they have at this frequency.
  const double warped = std::tan(std::numbers::pi * frequency * time_step) / (std::numbers::pi * time_step);
  const double of_vacuum = field == Field::electric ? vacuum_permittivity : vacuum_permeability;
  Complex response(medium.eps_or_mu, medium.conductivity / (two_pi * warped * of_vacuum));
  if (field == Field::magnetic || !medium.has_poles) return response;
  for (const auto& [material, weight] : medium.weights)
    response += weight * (permittivity_at({.poles = materials[material].poles}, warped) - 1.0);
  return response;
}

SectionMedia::SectionMedia(const Structure& structure, const CrossSection& section, double step, u32 threads)
    : time_step(step), materials_(structure.materials) {
  detail::ThreadPool pool(threads);
  append_bytes(key_, std::array{step, real(section.normal)});
  for (u32 a = 0; a < 3; ++a) {
    for (const bool half : {false, true}) {
      append_bytes(key_, section.line(a, half).widths.size());
      for (const double width : section.line(a, half).widths) append_bytes(key_, static_cast<f32>(width));
    }
    for (const CrossSection::Link& link : section.links(a)) append_bytes(key_, link.plane);
  }
  const auto is_tilted = [&](const MaterialWeight& share) {
    if (!is_rotated(materials_[share.material])) return false;
    const Point elements = off_diagonal_of(tensor_of(materials_[share.material]));
    return elements[section.across(0)] != 0 || elements[section.across(1)] != 0;
  };
  std::array<std::unordered_map<std::string, u32>, 2> known;
  for (u32 c = 0; c < 6; ++c) {
    const auto field = static_cast<size_t>(field_of(Component(c)));
    const auto medium_at = [&](const Node& node) { return effective_medium_at(structure, node); };
    append_bytes(key_, section.has(Component(c)));
    for (EffectiveMedium& medium : at_each_node(section, Component(c), pool, medium_at)) {
      has_tilted_crystal = has_tilted_crystal || std::ranges::any_of(medium.weights, is_tilted);
      const auto [entry, is_new] =
          known[field].try_emplace(rounded_key(medium, materials_), static_cast<u32>(palettes_[field].size()));
      if (is_new) palettes_[field].push_back(std::move(medium));
      if (is_new) key_ += entry->first;
      append_bytes(key_, codes_[c].emplace_back(entry->second));
    }
  }
  off_diagonal = at_each_node(section, component_of(Field::electric, section.normal), pool, [&](const Node& vertex) {
    return as_float(off_diagonal_at(structure, vertex.index).value_or(Point{})[section.normal]);
  });
  for (const double element : off_diagonal) append_bytes(key_, static_cast<f32>(element));
  surfaces_.emplace(structure, section, pool).append_key(key_, [&](const MaterialSample& part) {
    EffectiveMedium medium = medium_of_cut_part(part);
    return rounded_key(medium, materials_);
  });
}

std::vector<SectionSurfaces::Element> SectionMedia::of_cut_edges(double frequency) const {
  return surfaces_->inverse_permittivity([&](const MaterialSample& part) {
    return response_of(medium_of_cut_part(part), Field::electric, materials_, frequency, time_step);
  });
}

ComplexVector SectionMedia::at(Component component, double frequency) const {
  const Field field = field_of(component);
  ComplexVector palette;
  for (const EffectiveMedium& medium : palettes_[static_cast<size_t>(field)]) {
    if (medium.conductivity == infinity) {
      palette.emplace_back();
      continue;
    }
    const Complex response = response_of(medium, field, materials_, frequency, time_step);
    palette.push_back(field == Field::electric ? 1.0 / response : response);
  }
  ComplexVector values;
  for (const u32 code : codes_[static_cast<size_t>(component)]) values.push_back(palette[code]);
  return values;
}

double SectionMedia::max_index_squared(double frequency) const {
  double permittivity = 1;
  for (const EffectiveMedium& medium : palettes_[0]) {
    if (medium.conductivity == infinity) continue;
    const Complex response = response_of(medium, Field::electric, materials_, frequency, time_step);
    permittivity = std::max(permittivity, response.real() * medium.length);
  }
  double permeability = 1;
  for (const EffectiveMedium& medium : palettes_[1]) permeability = std::max(permeability, medium.eps_or_mu);
  return permittivity * permeability;
}

}  // namespace weft::fdtd
