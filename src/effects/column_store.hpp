#pragma once

#include <weft/commands.hpp>

#include "effects/compiler/particle_layout.hpp"

namespace weft::effects {

/// The columns of `stride` particles on the device, with a buffer for each of their layout's banks.
struct ColumnStore {
  std::vector<View<u32>> banks{};
  u32 stride = 0;

  /// `allocate` takes a number of words.
  static ColumnStore make(const std::vector<u32>& bank_words, u32 stride, const auto& allocate) {
    ColumnStore store{.stride = stride};
    for (const u32 words : bank_words) store.banks.emplace_back(allocate(size_t{stride} * words));
    return store;
  }

  View<u32> column(const ParticleLayout& layout, const std::string& name) const {
    const ColumnPlace place = layout.place_of(name);
    return banks[place.bank].subspan(size_t{stride} * place.first_word,
                                     size_t{stride} * layout.columns.at(name).type->words);
  }
};

}  // namespace weft::effects
