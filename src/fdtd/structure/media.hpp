#pragma once

#include <map>
#include <unordered_map>

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// What sources and lumped elements add to one quad.
struct QuadSources {
  std::array<std::vector<SourceTerm>, 3> source_terms;  ///< There is a list for each component.
  std::array<vec4f, 3> damping;                         ///< The damping σ dt / 2ε₀ of a resistor.
  std::array<vec4f, 3> permittivity;
  std::array<std::vector<PoleTerm>, 3> poles;
};

/// The tables that the kernels read for one field.
struct Media {
  std::vector<u32> codes;  ///< It is empty if all is vacuum and the field has no source.
  std::vector<Medium> media;
  std::vector<SourceTerm> source_terms;
  std::vector<PoleTerm> pole_terms;
  std::vector<u32> first_state;  ///< It is empty if there are no poles.
  u64 states = 0;
};

template <class T>
void append_bytes(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

/// Gives quads changed media. Those that had one medium and get the same change share the new one.
class MediumChanger {
 public:
  explicit MediumChanger(Media& media) : media_(media) {}

  /// Replaces a quad's code by that of `change(medium)`. `key` must tell this change from all others.
  template <class Change>
  void apply(u32& code, std::string key, const Change& change) {
    append_bytes(key, code);
    const auto [entry, is_new] =
        codes_.try_emplace(std::move(key), static_cast<u32>(media_.media.size()) | (code & has_currents));
    if (is_new) media_.media.push_back(change(media_.media[code & ~has_currents]));
    code = entry->second;
  }

 private:
  Media& media_;
  std::unordered_map<std::string, u32> codes_;
};

/// Returns whether any node's permeability or magnetic conductivity may differ from that of vacuum.
bool is_magnetic(const Structure& structure);

/// Computes the update coefficients of one field on a subdomain, from the shapes alone. This is the costly part of
/// setting up a run. The two calls below complete the tables.
Media sample_media(const Structure& structure, const YeeGrid& local_grid, Field field, double time_step, u32 threads);

/// Gives each quad that has sources a medium with them. The keys are the quads' numbers in the whole grid.
void add_sources(Media& media, const YeeGrid& local_grid, const std::map<u64, QuadSources>& quad_sources);

/// Gives some edges this Cb, with no loss and no poles. The edges of one quad must come together.
void set_plain_updates(Media& media, const YeeGrid& local_grid, std::span<const std::pair<Node, f32>> updates);

/// Fills in `first_state` and `states`.
void number_pole_states(Media& media);

}  // namespace weft::fdtd
