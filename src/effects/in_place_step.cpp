#include "effects/in_place_step.hpp"

#include "ir/grid_record.hpp"
#include "library/in_place_kernels.weft.hpp"
#include "runtime/recorder.hpp"
#include "runtime/views.hpp"

namespace weft::effects {

InPlaceStep::InPlaceStep(const Device& device, ParticleLayout& layout, const InPlacePlan& plan)
    : plan_(plan),
      program_(compile_in_place(layout, plan.held_each)),
      tile_counters_(device, 1),
      no_hooks_(device, 0) {}

void InPlaceStep::record(Commands& commands, const weft::detail::ArgumentList& shared, const View<u32>& present,
                         StepEnd end, const View<StepCounts>& counts, const View<Counters>& counters) const {
  using namespace weft::detail;
  // Up to this many workgroups with nothing to do cost less than making a grid from the count on the device.
  constexpr u32 most_idle_tiles = 1U << 14;
  constexpr u32 moving_workgroups = 256;
  const auto dispatch = [&](const EffectKernel& kernel, const auto& own, const Extent& extent) {
    ArgumentList list = shared;
    own.weft_collect(list);
    record_dispatch(Internals::state(commands), *kernel, list, extent);
  };
  const u32 tile = plan_.held_each * tile_threads;
  const u32 tiles = ir::divide_rounding_up(static_cast<u32>(present.size()), tile);
  const TaggedView status = take_tagged(Internals::state(commands), tiles, sizeof(TileStatus<u32>), most_status_tags);
  const auto words = [&] { return commands.scratch<u32>(present.size() / flags_per_word); };
  const Buffer<u32> flags = words();
  const Buffer<u32> firsts = words();
  const Buffer<u32> set_aside = words();
  const Arguments<OnePassLayout<SurvivorTile>> looking{
      {}, plan_.held_each, plan_.look_back, status.tag, typed<TileStatus<u32>>(status.view)};
  dispatch(program_.update,
           Arguments<InPlaceLayout>{no_hooks_, looking, tiles > most_idle_tiles, counts, end.capacity, tile_counters_,
                                    flags, firsts, set_aside},
           tiles <= most_idle_tiles ? Extent{Extent::Unit::groups, {tiles, 1, 1}}
                                    : Extent{Extent::Unit::items, {tile, 1, 1}, &raw(present)});
  commands.dispatch_groups(end_step_in_place, {end, tile_counters_, flags, firsts, counts, counters}, 1);
  dispatch(program_.move_set_aside, Arguments<SetAsideLayout>{no_hooks_, end.capacity, counters, set_aside, firsts},
           {Extent::Unit::groups, {moving_workgroups, 1, 1}});
}

}  // namespace weft::effects
