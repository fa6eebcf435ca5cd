// What one pass of the direct solver works on, and how a link writes its groups.
#pragma once

#include <weft/kernel/bucket_range.hpp>

#include "rigid/direct/direct_data.hpp"
#include "rigid/solver/contact_rows.hpp"
#include "rigid/solver/island_survey.hpp"

namespace weft::rigid {

struct DirectPass {
  u32 substep = 0;
  bool32 relaxes;
};

struct DirectLayout {
  Constant<bool> has_couplings;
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
  FastContacts fast_contacts;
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

inline Whitening whitening_of(const Body& body, Quat rotation) {
  return {rotation * body.principal_axes, sqrt(body.inverse_inertia), sqrt(body.inverse_mass)};
}

/// Returns the share of an error that is taken away in a second. A short step among long ones has their rate.
inline f32 bias_rate_of(const StepParams& step, const IslandView& view) {
  return direct_bias * static_cast<f32>(view.island.refinement) / step.soft_substep;
}

/// A joint's large error is taken away over many substeps, since the rows hold only for small moves. `size` is the
/// least inner radius of its bodies.
constexpr f32 greatest_corrected_error(bool turns, f32 size) { return turns ? 0.1F : 0.5F * size; }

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
      : view(island), nodes(link.nodes.xy()), first_group(link.first_group), a(given_a), b(given_b) {
    if (nodes.x != none) whitening_a = island.node(nodes.x).whitening;
    if (nodes.x != none) a = island.node(nodes.x).start;
    if (nodes.y != none) whitening_b = island.node(nodes.y).whitening;
    if (nodes.y != none) b = island.node(nodes.y).start;
  }

  f32 rate(JacobianRow row) const { return jacobian_times(row, a, b); }

  /// Returns the island's stiffness for a translation, or for a rotation.
  f32 stiffness(bool turns) const {
    return view.island.stiffness * (turns ? view.island.extent * view.island.extent : 1);
  }

  /// Returns K for a row.
  f32 mobility(JacobianRow row) const {
    const Vector6 part_a = whitening_a.of_impulse(row.linear, row.angular_a);
    const Vector6 part_b = whitening_b.of_impulse(row.linear, row.angular_b);
    return inner(part_a, part_a) + inner(part_b, part_b);
  }

  /// Returns the stiffness that single precision allows for a row.
  f32 stiffness_limit(JacobianRow row) const { return max_direct_stiffness * inverse_or_zero(mobility(row)); }

  void write(u32 index, const GroupRequest& request, vec3f applied) const {
    RowGroup& group = view.group(first_group + index);
    const Vector6 change_a = nodes.x != none ? view.node(nodes.x).change : Vector6();
    const Vector6 change_b = nodes.y != none ? view.node(nodes.y).change : Vector6();
    f32 greatest = 0;
    vec3f rates;
    WEFT_UNROLL for (u32 r = 0; r < 3; ++r) {
      if (r >= request.size) continue;
      const JacobianRow row = request.rows[r];
      const Vector6 part_a = whitening_a.of_impulse(-row.linear, -row.angular_a);
      const Vector6 part_b = whitening_b.of_impulse(row.linear, row.angular_b);
      group.parts[2 * r] = part_a;
      group.parts[2 * r + 1] = part_b;
      greatest = max(greatest, inner(part_a, part_a) + inner(part_b, part_b));
      rates[r] = rate(row) + inner(part_a, change_a) + inner(part_b, change_b);
    }
    const f32 stiffness = min(request.stiffness, max_direct_stiffness * inverse_or_zero(greatest));
    group.size = greatest > 1e-30F ? request.size : 0;
    group.trial = request.impulse - stiffness * (rates + request.bias);
    group.stiffness = stiffness;
    group.applied = applied;
    group.lower = request.lower;
    group.upper = request.upper;
    group.nodes = {nodes.x, nodes.y, none, none};
  }
};

}  // namespace weft::rigid
