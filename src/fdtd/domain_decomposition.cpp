#include "fdtd/domain_decomposition.hpp"

#include "base/contract.hpp"

namespace weft::fdtd {

double field_bytes(const YeeGrid& grid, const Subdomain& subdomain) {
  const YeeGrid part = grid.restricted_to(subdomain);
  return std::max(part.buffer_quads(Field::electric), part.buffer_quads(Field::magnetic)) * sizeof(vec4f);
}

DomainDecomposition::DomainDecomposition(const YeeGrid& grid, bool couples, size_t rank, size_t ranks)
    : grid_(grid), ranks_(ranks) {
  WEFT_EXPECTS(rank < ranks);
  // A step reads one layer beyond a subdomain, and the off-diagonal couplings read a second.
  const size_t ghosts = couples ? 2 : 1;
  const size_t all = grid.subdomain().total;
  // Each rank needs the layers for two boundary subdomains and an interior one.
  if (ranks > 1 && all < 3 * ghosts * ranks)
    refuse_input("size", "the grid has {} layers along {}, which is too few for {} ranks: each needs {}", all,
                 "xyz"[grid.last_axis()], ranks, 3 * ghosts);
  rank_layers_ = {all, all * rank / ranks, all * (rank + 1) / ranks - all * rank / ranks, ghosts};
  for (const size_t side : {0U, 1U})
    boundary_layers_[side] = ranks > 1 && grid.restricted_to(rank_layers_).is_cut_at(side) ? ghosts : 0;
}

u32 DomainDecomposition::deepen_halos(u32 steps, double max_bytes) {
  // The added layers may be an eighth of all. A rank has three subdomains, and each of those has two ends.
  const double least_layers = 8 * 2 * real((steps - 1) * rank_layers_.ghosts);
  const double all = real(rank_layers_.total);
  const double fitting = all * max_bytes / field_bytes(grid_, grid_.subdomain());
  if (fitting < least_layers || all / real(ranks_ > 1 ? 3 * ranks_ : 2) < least_layers) return 1;
  rank_layers_.ghosts *= steps;
  for (size_t& layers : boundary_layers_) layers *= steps;
  return steps;
}

std::vector<Subdomain> DomainDecomposition::split_into(size_t count) const {
  WEFT_EXPECTS(count > 0);
  std::vector<Subdomain> parts;
  const auto add = [&](size_t layers) {
    parts.push_back({rank_layers_.total, parts.empty() ? rank_layers_.first : parts.back().first + parts.back().owned,
                     layers, rank_layers_.ghosts});
  };
  if (boundary_layers_[0] != 0) add(boundary_layers_[0]);
  for (size_t i = 0; i < count; ++i) add(interior_layers() * (i + 1) / count - interior_layers() * i / count);
  if (boundary_layers_[1] != 0) add(boundary_layers_[1]);
  return parts;
}

std::vector<Subdomain> DomainDecomposition::subdomains(double max_bytes) const {
  // Even with buffers of 128 MiB, the least that WebGPU allows, so many subdomains hold more than any device's memory.
  constexpr size_t max_subdomains = 4096;
  const auto fits = [&](const Subdomain& subdomain) { return field_bytes(grid_, subdomain) <= max_bytes; };
  const Subdomain whole = grid_.subdomain();
  const double rank_bytes = field_bytes(grid_, whole) * real(rank_layers_.owned) / real(rank_layers_.total);
  // A layer or a grid that cannot fit is not split further. The memory budget refuses it.
  const bool cannot_fit = whole.total < 4 * rank_layers_.ghosts || rank_bytes > max_bytes * max_subdomains;
  const bool is_alone = rank_layers_.owned == rank_layers_.total;
  if (is_alone && (fits(whole) || cannot_fit)) return {whole};

  const size_t most = std::min(interior_layers() / rank_layers_.ghosts, cannot_fit ? 1 : max_subdomains);
  for (size_t count =
           std::max(static_cast<size_t>(std::min(rank_bytes / max_bytes, real(most))), size_t{is_alone ? 2U : 1U});
       ; ++count) {
    std::vector<Subdomain> parts = split_into(count);
    if (count >= most || std::ranges::all_of(parts, fits)) return parts;
  }
}

}  // namespace weft::fdtd
