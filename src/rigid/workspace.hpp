#pragma once

#include <weft/kernel/bucket_range.hpp>

#include "rigid/device_array.hpp"
#include "rigid/direct/direct_data.hpp"
#include "rigid/solver/island_survey.hpp"
#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

/// The buffers that steps work in. Only the contacts and their points carry anything from one step to the next.
class Workspace {
 public:
  explicit Workspace(const Device& device);

  const Capacity& capacity() const { return capacity_; }

  /// Grows what is smaller than `wanted`. Throws if the device cannot hold `needed`. Any events must have been read.
  void grow(Capacity wanted, const Capacity& needed);
  void fit_bodies(size_t count);

  /// Sets the substeps that are recorded. Unlike the buffers they may shrink, since spare ones cost time.
  void set_refinements(u32 batch, u32 direct);

  /// Returns the most that the direct solver may have on this device.
  const DirectSizes& direct_limits() const { return direct_limits_; }

  /// Returns one word of `counts`, to size a view by.
  View<u32> count(u32 Counts::* member) const;
  View<u32> event_count() const { return counter_at(offsetof(Counters, events)); }
  View<u32> step_number() const { return counter_at(offsetof(Counters, step)); }

  /// Returns the first guess at the number of contacts. In a dense heap of cubes each has six neighbours, and two share
  /// each contact.
  static u32 initial_contacts(size_t moving_colliders) {
    return static_cast<u32>(std::min<size_t>(3 * moving_colliders + 64, 1U << 30));
  }

  /// Returns the bytes that all the buffers take, for so many bodies.
  static double bytes_for(size_t bodies, const Capacity& capacity);

  Buffer<Counts> counts;
  Buffer<Counters> counters;
  Buffer<StepReport> report;
  Buffer<BucketRange> buckets;
  Buffer<BucketRange> ranges;
  Buffer<EventRecord> events;

  Buffer<GraphNode> graph_nodes;  ///< The buffers of this group have an element for each body.
  Buffer<IslandSurvey> surveys;
  Buffer<Clamp> clamps;
  Buffer<SplitSums> sums;
  Buffer<SolverBody> solver_bodies;
  Buffer<SolverPose> poses;
  Buffer<SubstepMemory> substep_memories;

  Buffer<ContactKey> pairs;  ///< Those of this group have one for each pair.
  Buffer<u32> slots;
  Buffer<u32> used_slots;

  Buffer<Manifold> manifolds;  ///< Those of this group have one for each contact.
  Buffer<GraphEdge> edges;
  Buffer<u32> batches;
  Buffer<u32> order;
  Buffer<u32> is_kept;
  Buffer<u32> fast_contacts;
  Buffer<u32> table;
  Buffer<Contact> contacts;
  Buffer<ContactPoints> points;

  Buffer<DirectIsland> direct_islands;  ///< Those of this group have the sizes of `Capacity::direct`.
  Buffer<DirectNode> direct_nodes;
  Buffer<DirectLink> direct_links;
  Buffer<u32> direct_words;
  Buffer<DirectBlock> direct_blocks;
  Buffer<RowGroup> direct_groups;

 private:
  View<u32> counter_at(size_t offset) const { return counters.as<u32>().subspan(offset / sizeof(u32), 1); }

  DirectSizes direct_limits_;
  Capacity capacity_;
};

}  // namespace weft::rigid
