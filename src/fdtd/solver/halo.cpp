#include "fdtd/solver/halo.hpp"

#include <weft/transfer.hpp>

#include "base/contract.hpp"

namespace weft::fdtd {
namespace {

void copy_across_cut(Commands& commands, const SlabSet& below, const SlabSet& above) {
  for (const size_t side : {0U, 1U}) {
    const std::vector<View<vec4f>> from = (side == 0 ? above : below).end_layers(side, false);
    const std::vector<View<vec4f>> to = (side == 0 ? below : above).end_layers(1 - side, true);
    for (size_t i = 0; i < from.size(); ++i) copy(commands, from[i], to[i]);
  }
}

std::string bytes_of(const std::vector<Readback<char>>& reads) {
  std::string bytes;
  for (const Readback<char>& read : reads) {
    const std::vector<char> part = read.get();
    bytes.reserve(reads.size() * part.size());
    bytes.append(part.data(), part.size());
  }
  return bytes;
}

void write_ghosts(Commands& commands, const SlabSet& slab, size_t side, std::string_view bytes) {
  for (const View<vec4f>& quads : slab.end_layers(side, true)) {
    const View<char> ghosts = quads.as<char>();
    ByteArchive(bytes).require(ghosts.size());
    commands.write(ghosts, bytes.substr(0, ghosts.size()));
    bytes.remove_prefix(ghosts.size());
  }
}

/// The monitors read all states but the last, for which they may need the exchange.
void take_steps(Commands& commands, const SlabSet& slab, Batch steps, u32 row) {
  for (u64 state = steps.first + 1; state <= steps.end; ++state) {
    slab.record_step(commands, state, row++);
    if (state != steps.end) slab.record_reading(commands, state);
  }
}

void step_in_team(Commands& commands, const std::deque<SlabSet>& slabs, Team& team, Batch steps, u32 row) {
  const std::array<const SlabSet*, 2> ends{&slabs.front(), &slabs.back()};
  const std::array borders_rank{ends[0]->grid().is_cut_at(0), ends[1]->grid().is_cut_at(1)};
  std::array<std::vector<Readback<char>>, 2> reads;
  for (const size_t side : {0U, 1U}) {
    if (!borders_rank[side]) continue;
    take_steps(commands, *ends[side], steps, row);
    for (const View<vec4f>& view : ends[side]->end_layers(side, false))
      reads[side].push_back(commands.read(view.as<char>()));
  }
  commands.submit();
  for (size_t i = borders_rank[0] ? 1 : 0; i < slabs.size() - (borders_rank[1] ? 1 : 0); ++i)
    take_steps(commands, slabs[i], steps, row);

  // A GPU works on while the host sends. The other devices work within `submit`, so they send first.
  if (commands.device().info().traits.runs_in_background) commands.submit();
  team.start_exchange({bytes_of(reads[0]), bytes_of(reads[1])});
  commands.submit();
  const std::array<std::string, 2> arrived = team.finish_exchange();
  for (const size_t side : {0U, 1U}) {
    if (borders_rank[side]) write_ghosts(commands, *ends[side], side, arrived[side]);
  }
}

void zero_beyond_wall(Commands& commands, const SlabSet& slab, size_t side) {
  if (slab.grid().is_cut_at(side)) return;
  for (const View<vec4f>& ghosts : slab.end_layers(side, true)) zero(commands, ghosts);
}

void step_and_exchange(Commands& commands, const std::deque<SlabSet>& slabs, Team* team, Batch steps, u32 row) {
  if (team != nullptr) {
    step_in_team(commands, slabs, *team, steps, row);
  } else {
    for (const SlabSet& slab : slabs) take_steps(commands, slab, steps, row);
    if (slabs.front().grid().is_cut_at(0)) copy_across_cut(commands, slabs.back(), slabs.front());
  }
  for (size_t i = 1; i < slabs.size(); ++i) copy_across_cut(commands, slabs[i - 1], slabs[i]);
  zero_beyond_wall(commands, slabs.front(), 0);
  zero_beyond_wall(commands, slabs.back(), 1);
  for (const SlabSet& slab : slabs) slab.record_refresh(commands);
}

}  // namespace

void step_slabs(Commands& commands, const std::deque<SlabSet>& slabs, const Communicator& communicator, Batch steps,
                u32 row, bool exchanges) {
  WEFT_EXPECTS(!slabs.empty());
  if (exchanges) {
    step_and_exchange(commands, slabs, communicator.team, steps, row);
  } else {
    for (const SlabSet& slab : slabs) take_steps(commands, slab, steps, row);
  }
  for (const SlabSet& slab : slabs) slab.record_reading(commands, steps.end);
}

}  // namespace weft::fdtd
