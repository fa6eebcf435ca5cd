#include "fdtd/blocking/stepwise_region.hpp"

#include <bit>

#include "base/contract.hpp"
#include "fdtd/blocking/tile.hpp"

namespace weft::fdtd {
namespace {

constexpr u32 word_bits = 64;

}  // namespace

u32 quads_spanning(const YeeGrid& grid, u32 cells) {
  const Packing packing = grid.packing();
  const u32 padding = grid.axes[0].is_periodic() ? packing.first_lane : 0;
  u32 quads = 0;
  for (u32 spanned = 0; spanned < cells; ++quads) spanned += lanes - (quads % packing.size.x == 0 ? padding : 0);
  return quads;
}

QuadSet::QuadSet(vec3u size)
    : size_(size), row_words_((size.x + word_bits - 1) / word_bits), words_(row_words_ * size.y * size.z) {}

void QuadSet::insert(u32 quad) {
  const u32 x = quad % size_.x;
  words_.at(quad / size_.x * row_words_ + x / word_bits) |= u64{1} << x % word_bits;
}

size_t QuadSet::count() const {
  size_t count = 0;
  for (const u64 word : words_) count += word == 0 ? 0 : static_cast<size_t>(std::popcount(word));
  return count;
}

void QuadSet::dilate_rows() {
  const u32 last_bit = (size_.x - 1) % word_bits;
  for (size_t first = 0; first < words_.size(); first += row_words_) {
    const std::span<u64> row = std::span(words_).subspan(first, row_words_);
    const u64 wrapped_back = (row.front() & 1) << last_bit;
    u64 carry = row.back() >> last_bit;
    for (size_t i = 0; i < row.size(); ++i) {
      const u64 word = row[i];
      row[i] |= word << 1 | carry | word >> 1 | (i + 1 < row.size() ? row[i + 1] << (word_bits - 1) : wrapped_back);
      carry = word >> (word_bits - 1);
    }
    row.back() &= ~u64{0} >> (word_bits - 1 - last_bit);
  }
}

void QuadSet::dilate(u32 axis) {
  if (axis == 0) return dilate_rows();
  const std::vector<u64> old = words_;
  const size_t stride = row_words_ * (axis == 1 ? 1 : size_.y);
  const size_t period = stride * size_[axis];
  for (size_t start = 0; start < old.size(); start += period) {
    for (size_t here = 0; here < period; here += stride) {
      const size_t before = (here + period - stride) % period;
      const size_t after = (here + stride) % period;
      for (size_t i = start; i < start + stride; ++i) words_[i + here] |= old[i + before] | old[i + after];
    }
  }
}

std::vector<u32> QuadSet::entries(const std::vector<QuadSet>& sets) {
  WEFT_EXPECTS(!sets.empty() && sets.size() <= 1U << distance_bits);
  const QuadSet& all = sets.back();
  std::vector<u32> entries;
  entries.reserve(all.count());
  for (size_t i = 0; i < all.words_.size(); ++i) {
    for (u64 rest = all.words_[i]; rest != 0; rest &= rest - 1) {
      const auto bit = static_cast<u32>(std::countr_zero(rest));
      const size_t quad = i / all.row_words_ * all.size_.x + i % all.row_words_ * word_bits + bit;
      const auto nearest =
          std::ranges::partition_point(sets, [&](const QuadSet& set) { return (set.words_[i] >> bit & 1) == 0; });
      entries.push_back(static_cast<u32>(quad << distance_bits) + static_cast<u32>(nearest - sets.begin()));
    }
  }
  return entries;
}

QuadSet find_seeds(const Model& model, const SlabModel& slab) {
  const YeeGrid& grid = slab.grid;
  const Packing packing = grid.packing();
  QuadSet seeds(packing.size);
  const auto add_node = [&](u32 offset) { seeds.insert(offset / lanes % packing.quads); };

  const Media& electric = slab.media[static_cast<size_t>(Field::electric)];
  for (u32 quad = 0; !electric.pole_terms.empty() && quad < packing.quads; ++quad) {
    const vec4u poles = electric.media[electric.codes[quad] & ~has_currents].poles;
    if (poles.x != poles.w) seeds.insert(quad);
  }
  for (const Couplings* couplings : {&slab.couplings, &slab.interfaces.means, &slab.nonlinear.neighbours}) {
    for (const CoupledEdge& edge : couplings->edges) add_node(edge.offset);
  }
  for (const SeamMatrix* curl : {&slab.seam.magnetic, &slab.seam.electric}) {
    for (const CoupledEdge& node : curl->nodes) add_node(node.offset);
    for (const SeamTerm& term : curl->terms) add_node(term.source);
  }
  const Subdomain& subdomain = grid.subdomain();
  for (const PortSite& port : model.excitation.ports) {
    if (!subdomain.owns(port.edge.index[grid.last_axis()])) continue;
    add_node(grid.offset(port.edge));
    for (const std::optional<Node>& face : port.loop) {
      if (face) add_node(grid.offset(*face));
    }
  }
  // An exchange reads the layers that the neighbours copy, and writes the ghost layers.
  const size_t end_quads = model.halo_steps == 1 ? 2 * subdomain.ghosts * grid.layer_quads() : 0;
  for (size_t quad = 0; quad < std::min<size_t>(end_quads, packing.quads); ++quad) {
    seeds.insert(static_cast<u32>(quad));
    seeds.insert(packing.quads - 1 - static_cast<u32>(quad));
  }
  return seeds;
}

std::vector<QuadSet> surroundings(QuadSet seeds, const YeeGrid& grid, u32 depth) {
  std::vector<QuadSet> sets{std::move(seeds)};
  for (u32 cells = 1; cells < 2 * depth; ++cells) {
    QuadSet next = sets.back();
    // The core is copied in whole quads, so its halo is counted from their far sides.
    const u32 beyond = cells < depth ? cells : cells - (depth - 1);
    if (quads_spanning(grid, beyond) > quads_spanning(grid, beyond - 1)) next.dilate(0);
    for (u32 a = 1; a < grid.dimensions(); ++a) next.dilate(a);
    sets.push_back(std::move(next));
  }
  return sets;
}

}  // namespace weft::fdtd
