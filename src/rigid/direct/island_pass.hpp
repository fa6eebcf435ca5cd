// What one pass of the direct solver works on, and how a link writes its groups.
#pragma once

#include <weft/kernel/bucket_range.hpp>

#include "rigid/direct/direct_data.hpp"
#include "rigid/solver/island_survey.hpp"

namespace weft::rigid {

struct DirectPass {
  u32 substep = 0;
  bool32 relaxes;
};

struct DirectLayout {
  Uniform<DirectPass> pass;
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<BucketRange> ranges;
  Storage<u32> order;
  Storage<Body> bodies;
  Storage<DirectIsland> islands;
  DirectBuffers buffers;
  MutStorage<SolverBody> solver_bodies;
  MutStorage<SolverPose> poses;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
  MutStorage<Joint> joints;
};

/// Finds the index of a link's contact. The sort is stable, so the edges of the direct batch are in rising order.
inline void find_contact(const DirectLayout& res, DirectLink& link) {
  if (link.is_joint() || link.contact != none) return;
  BucketRange range = res.ranges[direct_batch];
  while (range.end - range.begin > 1) {
    const u32 middle = (range.begin + range.end) / 2;
    range = res.order[middle] > link.source ? BucketRange{range.begin, middle} : BucketRange{middle, range.end};
  }
  link.contact = range.begin;
}

/// The masses are at least `least_mass`, and the moments of inertia at least `least_inertia`.
inline Whitening whitening_of(const Body& body, Quat rotation, f32 least_mass, vec3f least_inertia) {
  return {rotation * body.principal_axes,
          sqrt(body.inverse_inertia / max(least_inertia * body.inverse_inertia, vec3f(1))),
          sqrt(body.inverse_mass / max(least_mass * body.inverse_mass, 1.0F))};
}

/// One to three rows, and what is asked of them: y = `impulse` − D (J V + `bias`).
struct GroupRequest {
  std::array<JacobianRow, 3> rows;
  u32 size = 0;
  vec3f impulse;
  vec3f bias;
  f32 lower = -large_float;
  f32 upper = large_float;
  f32 stiffness = 0;
};

struct GroupWriter {
  IslandView view;
  vec2u nodes;
  u32 first_group;
  Whitening whitening_a;
  Whitening whitening_b;
  Velocity a;
  Velocity b;

  /// A body that is not dynamic has the velocity that is given for it.
  GroupWriter(const IslandView& island, const DirectLink& link, Velocity given_a, Velocity given_b)
      : view(island), nodes(link.nodes), first_group(link.first_group), a(given_a), b(given_b) {
    if (nodes.x != none) whitening_a = island.node(nodes.x).whitening;
    if (nodes.x != none) a = island.node(nodes.x).start;
    if (nodes.y != none) whitening_b = island.node(nodes.y).whitening;
    if (nodes.y != none) b = island.node(nodes.y).start;
  }

  f32 rate(JacobianRow row) const { return jacobian_times(row, a, b); }

  /// Returns the island's stiffness for a translation, or for a rotation.
  f32 stiffness(bool turns) const { return view.island.stiffness * (turns ? view.island.extent * view.island.extent : 1); }

  /// Returns the stiffness that single precision allows for a row.
  f32 stiffness_limit(JacobianRow row) const {
    const Vector6 part_a = whitening_a.of_impulse(row.linear, row.angular_a);
    const Vector6 part_b = whitening_b.of_impulse(row.linear, row.angular_b);
    return max_direct_stiffness * inverse_or_zero(inner(part_a, part_a) + inner(part_b, part_b));
  }

  void write(u32 index, const GroupRequest& request, vec3f applied) const {
    RowGroup& group = view.group(first_group + index);
    f32 mobility = 0;
    vec3f rates;
    WEFT_UNROLL for (u32 r = 0; r < 3; ++r) {
      if (r >= request.size) continue;
      const JacobianRow row = request.rows[r];
      const Vector6 part_a = whitening_a.of_impulse(-row.linear, -row.angular_a);
      const Vector6 part_b = whitening_b.of_impulse(row.linear, row.angular_b);
      group.rows[r] = {part_a, part_b};
      mobility = max(mobility, inner(part_a, part_a) + inner(part_b, part_b));
      rates[r] = rate(row);
    }
    const f32 stiffness = min(request.stiffness, max_direct_stiffness * inverse_or_zero(mobility));
    group.size = mobility > 1e-30F ? request.size : 0;
    group.trial = request.impulse - stiffness * (rates + request.bias);
    group.stiffness = stiffness;
    group.applied = applied;
    group.lower = request.lower;
    group.upper = request.upper;
    group.nodes = nodes;
  }
};

}  // namespace weft::rigid
