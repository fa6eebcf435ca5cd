#include <weft/primitives.hpp>

#include "collision/cache_kernels.weft.hpp"
#include "collision/drive_kernels.weft.hpp"
#include "collision/manifold_kernels.weft.hpp"
#include "collision/pair_kernels.weft.hpp"
#include "rigid/characters/characters.hpp"
#include "rigid/step_phases.hpp"

namespace weft::rigid {
namespace {

std::optional<View<f32>> record_drive_travels(Commands& commands, const StepInputs& in) {
  if (!in.joints.has_drives && in.characters.empty()) return {};
  const auto travels = commands.scratch<u32>(in.views.bodies.size());
  zero(commands, travels);
  commands.dispatch_over(predict_drives, {in.params, in.joints.joints, in.views.bodies, travels.as<FloatMax>()},
                         in.joints.joints);
  in.characters.record_travels(commands, in, travels);
  return travels.as<f32>();
}

void record_pairs(Commands& commands, const StepInputs& in) {
  // In a dense heap of cubes, few leaves find more pairs than this.
  constexpr size_t kept_pairs = 16;
  const size_t leaves = in.trees.moving_leaves();
  const auto counts = commands.scratch<u32>(leaves);
  const auto offsets = commands.scratch<u32>(leaves);
  const auto others =
      commands.scratch<BvhLeaf>(std::min(kept_pairs * leaves, max_elements<BvhLeaf>(commands.device())));
  const auto walk = [&](bool lists) {
    commands.dispatch_over(find_pairs,
                           {lists,
                            in.trees.first_moving_leaf_node(),
                            in.trees.broad_phase(in.views),
                            in.trees.ranks(),
                            {in.joints.exclusions, in.joints.joints},
                            counts,
                            offsets,
                            others,
                            in.work.pairs},
                           counts);
  };
  walk(false);
  exclusive_scan(commands, counts, offsets, in.work.count(&Counts::pairs), limited_sum);
  walk(true);
}

void record_manifolds(Commands& commands, const StepInputs& in) {
  const Workspace& work = in.work;
  const View<Contact> old = in.contacts(&Counts::contacts);
  zero(commands, work.table);
  commands.dispatch_over(index_contacts, {old, work.table, work.is_kept}, old);

  const View<u32> count = work.count(&Counts::pairs);
  const View<ContactKey> pairs = work.pairs.first(work.capacity().pairs).first(count);
  const Bindings<decltype(collide_boxes)> bindings{
      pairs,           in.trees.broad_phase(in.views).proxies,         in.views.bodies,
      {in.views.pool}, {work.contacts, work.points, work.table},       work.is_kept,
      work.counters,   work.manifolds.first(work.capacity().contacts), work.slots};
  if (in.kernels.box_pairs) commands.dispatch_over(collide_boxes, bindings, pairs);
  if (in.kernels.other_pairs) commands.dispatch_over(collide_others, bindings, pairs);
  const View<u32> slots = work.slots.first(work.capacity().pairs).first(count);
  compact(commands, slots, slots, work.used_slots, work.count(&Counts::edges));
}

}  // namespace

void record_collision(Commands& commands, const StepInputs& in) {
  in.trees.record(commands, in.views, in.params, record_drive_travels(commands, in));
  in.characters.record_marks(commands, in);
  record_pairs(commands, in);
  record_manifolds(commands, in);
}

}  // namespace weft::rigid
