#include "fdtd/split.hpp"

namespace weft::fdtd {

double field_bytes(const YeeGrid& grid, const Window& window) {
  const YeeGrid part = grid.through(window);
  return std::max(part.buffer_quads(Field::electric), part.buffer_quads(Field::magnetic)) * sizeof(vec4f);
}

Splitter::Splitter(const YeeGrid& grid, bool couples, size_t rank, size_t ranks) : grid_(grid) {
  // A step reaches one layer, and its couplings another.
  const size_t ghosts = couples ? 2 : 1;
  const size_t all = grid.window().all;
  if (ranks > 1 && all < 3 * ghosts * ranks)
    refuse_input("size", "the grid has {} layers along {}, which is too few for {} ranks: each needs {}", all,
                 "xyz"[grid.last_axis()], ranks, 3 * ghosts);
  share_ = {all, all * rank / ranks, all * (rank + 1) / ranks - all * rank / ranks, ghosts};
  for (const size_t side : {0U, 1U}) rims_[side] = ranks > 1 && grid.through(share_).is_cut_at(side) ? ghosts : 0;
}

std::vector<Window> Splitter::in_parts(size_t count) const {
  std::vector<Window> parts;
  const auto add = [&](size_t layers) {
    parts.push_back(
        {share_.all, parts.empty() ? share_.first : parts.back().first + parts.back().own, layers, share_.ghosts});
  };
  if (rims_[0] != 0) add(rims_[0]);
  for (size_t i = 0; i < count; ++i) add(inner() * (i + 1) / count - inner() * i / count);
  if (rims_[1] != 0) add(rims_[1]);
  return parts;
}

std::vector<Window> Splitter::windows(double most_bytes) const {
  constexpr size_t most_parts = 4096;
  const auto fits = [&](const Window& window) { return field_bytes(grid_, window) <= most_bytes; };
  const Window whole = grid_.window();
  const double share_bytes = field_bytes(grid_, whole) * real(share_.own) / real(share_.all);
  // One layer that is too large, or a grid that is far too large, is left for the plan to refuse.
  const bool is_hopeless = whole.all < 4 * share_.ghosts || share_bytes > most_bytes * most_parts;
  const bool is_alone = share_.own == share_.all;
  if (is_alone && (fits(whole) || is_hopeless)) return {whole};

  const size_t most = std::min(inner() / share_.ghosts, is_hopeless ? 1 : most_parts);
  for (size_t count =
           std::max(static_cast<size_t>(std::min(share_bytes / most_bytes, real(most))), size_t{is_alone ? 2U : 1U});
       ; ++count) {
    std::vector<Window> parts = in_parts(count);
    if (count >= most || std::ranges::all_of(parts, fits)) return parts;
  }
}

}  // namespace weft::fdtd
