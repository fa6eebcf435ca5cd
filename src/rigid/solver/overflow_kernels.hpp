// The overflow check. One invocation compares what the step needs with what its buffers and its recorded dispatches can
// take. If anything falls short, or a body is not finite, it empties the batches and clears `is_running`, so the rest
// of this step and all queued steps do nothing. The host learns why from the `StepReport`.
#pragma once

#include "rigid/step_data.hpp"

namespace weft::rigid {

struct OverflowLayout {
  Uniform<Capacity> capacity;
  Uniform<DirectSizes> direct_limits;
  Uniform<u32> breakable_joints;
  Storage<BucketRange> buckets;
  MutStorage<Counters> counters;
  MutStorage<Counts> counts;
  MutStorage<BucketRange> ranges;
  MutStorage<StepReport> report;
};

/// If the direct solver's candidates are more than the device can hold, they all do without it.
inline void take_solver_needs(Counters& counters, DirectSizes direct_limits, Capacity& needed) {
  const DirectSizes wanted = counters.direct_sizes();
  needed.direct_refinement = counters.direct_refinement.exchange(0);
  needed.batch_refinement = max(counters.batch_refinement.exchange(0), 1U);
  const u32 fallback_refinement = counters.fallback_refinement.exchange(0);
  if (fits(wanted, direct_limits)) {
    needed.direct = wanted;
  } else {
    needed.batch_refinement = max(needed.batch_refinement, fallback_refinement);
  }
  counters.direct.islands.store(0);
  counters.direct.nodes.store(0);
  counters.direct.links.store(0);
  counters.direct.words.store(0);
  counters.direct.blocks.store(0);
  counters.direct.groups.store(0);
}

constexpr bool fits(const Capacity& needed, const Capacity& room) {
  return needed.pairs <= room.pairs && needed.contacts <= room.contacts && needed.events <= room.events &&
         needed.batches <= room.batches && (!needed.has_hub_batch || room.has_hub_batch) &&
         (!needed.has_backup || room.has_backup) && needed.batch_refinement <= room.batch_refinement &&
         needed.direct_refinement <= room.direct_refinement && fits(needed.direct, room.direct);
}

/// Nothing that lasts has been written before this, and nothing is written after it unless the step can run.
inline void compare_capacities(OverflowLayout res, Invocation /*ctx*/) {
  Counts& counts = res.counts[0];
  Counters& counters = res.counters[0];
  StepReport report;
  report.bad_body = ~counters.bad_body.exchange(0);
  report.bad_field = ~counters.bad_field.exchange(0);
  if (report.bad_field != none) report.bad_body = ~counters.bad_field_body.exchange(0);
  Capacity& needed = report.needed;
  needed.pairs = counts.pairs;
  needed.contacts = counters.manifolds.exchange(0);
  needed.events = counters.possible_events.exchange(0);
  needed.has_hub_batch = counters.hubs.exchange(0) != 0;
  needed.has_backup = counters.diverging.exchange(0) != 0;
  needed.events += counters.events.load() + *res.breakable_joints;
  take_solver_needs(counters, *res.direct_limits, needed);
  report.direct_islands = counters.accepted_islands.exchange(0);
  for (u32 batch = 0; batch < batch_count; ++batch) {
    report.batch_sizes[batch] = res.buckets[2 * batch + 1].end - res.buckets[2 * batch].begin;
    if (batch <= split_batch && report.batch_sizes[batch] != 0) needed.batches = batch + 1;
  }
  const bool runs = counts.is_running != 0 && report.bad_body == none && fits(needed, *res.capacity);
  report.is_done = runs;
  report.stage = counts.is_running != 0 ? StepStage::begun : StepStage::waiting;
  report.old_contacts = counts.contacts;
  report.old_events = counters.events.load();
  res.report[0] = report;

  counts.is_running = runs ? 1 : 0;
  counts.old_contacts = runs ? counts.contacts : 0;
  counts.new_contacts = runs ? counts.edges : 0;
  if (runs) counts.contacts = counts.edges;
  counts.direct_islands = runs ? needed.direct.islands : 0;
  for (u32 batch = 0; batch <= hub_batch; ++batch) {
    const u32 bucket = 2 * (batch == hub_batch ? split_batch : batch);
    const bool is_used = runs && (batch != hub_batch || needed.has_hub_batch);
    const BucketRange refined = is_used ? res.buckets[bucket] : BucketRange{0, 0};
    res.ranges[batch] = {refined.begin, is_used ? res.buckets[bucket + 1].end : 0};
    res.ranges[refined_ranges + batch] = refined;
  }
}

inline constexpr Compute<compare_capacities, 1> check_overflow;

}  // namespace weft::rigid
