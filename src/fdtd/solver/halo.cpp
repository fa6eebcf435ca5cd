#include "fdtd/solver/halo.hpp"

#include <cstring>
#include <weft/transfer.hpp>

namespace weft::fdtd {
namespace {

void copy_across_cut(Commands& commands, const Slab& below, const Slab& above) {
  for (const size_t side : {0U, 1U}) {
    const std::vector<View<vec4f>> from = (side == 0 ? above : below).end_layers(side, false);
    const std::vector<View<vec4f>> to = (side == 0 ? below : above).end_layers(1 - side, true);
    for (size_t i = 0; i < from.size(); ++i) copy(commands, from[i], to[i]);
  }
}

std::string bytes_of(const std::vector<Readback<vec4f>>& reads) {
  std::string bytes;
  for (const Readback<vec4f>& read : reads) {
    const std::vector<vec4f> quads = read.get();
    bytes.reserve(reads.size() * quads.size() * sizeof(vec4f));
    bytes.append(reinterpret_cast<const char*>(quads.data()), quads.size() * sizeof(vec4f));
  }
  return bytes;
}

void write_ghosts(Commands& commands, const Slab& slab, size_t side, std::string_view bytes) {
  ByteArchive archive(bytes);
  std::vector<vec4f> quads;
  for (const View<vec4f>& view : slab.end_layers(side, true)) {
    quads.resize(view.size());
    archive.bytes(std::as_writable_bytes(std::span(quads)));
    commands.write(view, quads);
  }
}

void step_in_team(Commands& commands, std::deque<Slab>& slabs, Team& team, u64 state, u32 row) {
  const std::array<Slab*, 2> rims{&slabs.front(), &slabs.back()};
  std::array<std::vector<Readback<vec4f>>, 2> reads;
  for (const size_t side : {0U, 1U}) {
    rims[side]->record_step(commands, state, row);
    for (const View<vec4f>& view : rims[side]->end_layers(side, false)) reads[side].push_back(commands.read(view));
  }
  commands.submit();
  for (size_t i = 1; i + 1 < slabs.size(); ++i) slabs[i].record_step(commands, state, row);

  // A GPU works on while the host sends. The other devices work within `submit`, so they send first.
  const DeviceKind kind = commands.device().info().kind;
  if (kind == DeviceKind::gpu || kind == DeviceKind::software) commands.submit();
  team.start_exchange({bytes_of(reads[0]), bytes_of(reads[1])});
  commands.submit();
  const std::array<std::string, 2> arrived = team.finish_exchange();
  for (const size_t side : {0U, 1U}) write_ghosts(commands, *rims[side], side, arrived[side]);
}

}  // namespace

void step_slabs(Commands& commands, std::deque<Slab>& slabs, const Crew& crew, u64 state, u32 row) {
  if (crew.team != nullptr) {
    step_in_team(commands, slabs, *crew.team, state, row);
  } else {
    for (Slab& slab : slabs) slab.record_step(commands, state, row);
    if (slabs.size() > 1) copy_across_cut(commands, slabs.back(), slabs.front());
  }
  for (size_t i = 1; i < slabs.size(); ++i) copy_across_cut(commands, slabs[i - 1], slabs[i]);
}

}  // namespace weft::fdtd
