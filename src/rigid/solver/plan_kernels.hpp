// Chooses each island's substeps, and whether it is a candidate for the direct solver, from its survey.
#pragma once

#include "rigid/direct/direct_data.hpp"
#include "rigid/solver/island_survey.hpp"

namespace weft::rigid {

struct PlanLayout {
  Uniform<StepParams> step;
  Uniform<DirectSizes> room;
  Uniform<u32> body_count;
  IslandSurveys surveys;
  MutStorage<Counters> counters;
  MutStorage<DirectIsland> islands;
};

/// Rounds a refinement up. Contacts that stiffen under load throw their bodies, so it must not fall with each dip of
/// the load and rise again. It falls only once the need is a third below it, and then by a 32nd in every fourth step.
/// The loads of an island that is at rest do not dip, so there it falls by an eighth in each step.
inline u32 settled_refinement(f32 needed, u32 last, bool is_at_rest, const PlanLayout& res) {
  const u32 most = res.step->max_refinement;
  const u32 lowered = last - (is_at_rest ? (last + 7) / 8 : res.counters[0].step % 4 == 0 ? (last + 31) / 32 : 0);
  const f32 refinement =
      max(ceil(needed), clamp(ceil(1.5F * needed), static_cast<f32>(lowered), static_cast<f32>(last)));
  return refinement < static_cast<f32>(most) ? max(static_cast<u32>(refinement), 1U) : most;
}

/// A body that is caught between two others in an impact gives by about v h √(M / m) in the batches. Returns the factor
/// by which a substep `h` must shrink, for that to stay below half of its inner radius.
inline f32 refinement_for_impact(const IslandSurvey& island, f32 h) {
  return island.links.load() < 2 ? 0 : 2 * h * island.impact_rate.value() * sqrt(island.mass_ratio());
}

/// Returns by how much the batches must be refined for an island's loads and impacts. A jointed body must also not
/// swing by more than a radian in a substep under its tension.
inline f32 refinement_for_load(const IslandSurvey& island, f32 h) {
  return max(max(refinement_for_stress(island.counted_stress(), h), h * sqrt(island.tension.value())),
             refinement_for_impact(island, h));
}

/// Returns whether an island is of a kind on which the batches converge slowly, or give the wrong bounce. Each contact
/// that is busy costs the direct solver iterations, so a busy island has it only if the batches would be slower still.
/// A change of solver changes the overlaps, so an island keeps this one until its need has clearly passed.
inline bool wants_direct_solver(const IslandSurvey& island, const StepParams& step) {
  constexpr u32 small_heap = 64;
  const f32 h = step.soft_substep;
  const u32 bodies = island.body_count();
  const u32 busy = island.busy_contacts.load();
  const bool was_direct = island.has(IslandSurvey::was_direct);
  const bool is_jointed = island.has(IslandSurvey::jointed);
  // Through a ratio r a body seems r² times as heavy, which no survey of the masses shows.
  if (island.has(IslandSurvey::coupled) && busy <= (was_direct ? 2U : 1U) * small_heap) return true;
  // The batches would slow a body that whirls about a single joint, by a share that goes with (ω h)².
  const bool whirls = island.tension.value() > 0 && h * island.rate.value() > 0.2F;
  if (island.links.load() < 2) return whirls || island.has(IslandSurvey::has_joint_friction);
  // Loads are known a step late, so half of what the heaviest body could ask of the lightest counts too.
  const f32 difficulty = max(refinement_for_load(island, h), 0.5F * refinement_for_stress(island.weight_stress(), h));
  // On a tumbling heap with some joints in it, four busy contacts cost the direct solver about as much as one more unit
  // of refinement costs the batches. What the batches cannot hold has it at any cost.
  const f32 break_even = max(min(0.25F * static_cast<f32>(busy), static_cast<f32>(step.max_refinement)), 2.5F);
  if ((is_jointed || island.mass_ratio() > 32) && difficulty > (was_direct ? 0.6F : 1.0F) * break_even) return true;
  // Concave bodies have hundreds of contacts that are only near, and one invocation would go through all of a body's.
  if (busy > 3 || island.links.load() > 16 * (bodies + 1) || (!is_jointed && (bodies < 2 || bodies > small_heap)))
    return false;
  if (island.has(IslandSurvey::bounces)) return true;
  if (busy > (is_jointed ? 1 : 0) && !was_direct) return false;
  // In a stack the overlaps add up, so there they may be only a fifth of what refinement allows.
  const f32 stress = min(island.counted_stress(), static_cast<f32>(bodies) * island.weight_stress()) *
                     (bodies > 4 ? 5.0F : 1.0F) * (was_direct ? 4.0F : 1.0F);
  return is_jointed || island.mass_ratio() > 4 || refinement_for_stress(stress, h) > 1;
}

/// Reserves an island's parts of the direct solver's buffers, and describes it there if it fits.
inline void add_candidate(const PlanLayout& res, u32 root, IslandSurvey& survey) {
  const u32 bodies = survey.body_count();
  const f32 h = res.step->substep / static_cast<f32>(survey.direct_refinement);
  DirectSizesOf<Atomic<u32>>& used = res.counters[0].direct;
  DirectIsland island{.root = root, .node_count = bodies, .link_count = survey.links.load()};
  island.first_node = used.nodes.fetch_add(bodies);
  island.first_link = used.links.fetch_add(island.link_count);
  island.first_word = used.words.fetch_add(bodies * island.row_words());
  island.first_block = used.blocks.fetch_add(island.max_blocks());
  island.group_count = survey.groups.load();
  island.first_group = used.groups.fetch_add(island.group_count);
  island.size = 1 / survey.inverse_size.value();
  // The weight of all its bodies, or its greatest force, presses a link in by a tiny part of their size. An impact may
  // press it in ten times as far. The force of a crush does not count, or the two would rise together.
  const f32 steady_force = min(survey.force.value(), 32 * static_cast<f32>(bodies) * survey.weight.value());
  const f32 force = max(steady_force, 0.1F * survey.mass.value() * survey.closing.value() / h);
  island.stiffness =
      max(30 * static_cast<f32>(bodies) * survey.mass.value(), force * h * h / (direct_bias * 1e-3F * island.size));
  island.typical_speed = h * survey.weight.value() * inverse_or_zero(survey.mass.value());
  survey.direct_island = used.islands.fetch_add(1);
  if (survey.direct_island < res.room->islands) res.islands[survey.direct_island] = island;
}

inline void plan_island(PlanLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= *res.body_count || !res.surveys.is_awake(i) || res.surveys.islands.root_of(i) != i) return;
  IslandSurvey& island = res.surveys.surveys[i];
  const f32 h = res.step->soft_substep;
  const bool is_alone = island.body_count() == 1 && island.links.load() == 0;
  // An island that changes its solver starts afresh.
  const auto settled = [&](f32 needed, bool is_direct) {
    const bool goes_on = !is_alone && is_direct == island.has(IslandSurvey::was_direct);
    return settled_refinement(is_alone ? 0 : needed, goes_on ? island.last_refinement.load() : 0,
                              !island.has(IslandSurvey::moves), res);
  };
  const f32 for_motion = h * island.rate.value();
  island.batch_refinement = settled(max(for_motion, refinement_for_load(island, h)), false);
  // At its greatest stiffness, the direct solver lets a force in by about 8 h² F / (m `max_direct_stiffness`). It is
  // refined until that is 0.1% of the inner radius.
  island.direct_refinement =
      settled(max(for_motion, h * sqrt(island.weight_stress() * 8e3F / max_direct_stiffness)), true);

  const bool is_candidate = res.step->has_direct_solver && island.is_small() &&
                            island.links.load() <= max_direct_links && wants_direct_solver(island, *res.step);
  if (is_candidate) add_candidate(res, i, island);
  Atomic<u32>& greatest = is_candidate ? res.counters[0].fallback_refinement : res.counters[0].batch_refinement;
  if (island.batch_refinement > greatest.load()) greatest.fetch_max(island.batch_refinement);
}

struct AssignLayout {
  Uniform<u32> body_count;
  IslandSurveys surveys;
};

inline void assign_refinement(AssignLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= *res.body_count || !res.surveys.is_awake(i)) return;
  GraphNode& node = res.surveys.islands.graph_nodes[i];
  const IslandSurvey& island = res.surveys.of(i);
  node.refinement = node.has(GraphNode::direct) ? island.direct_refinement : island.batch_refinement;
}

inline constexpr Compute<plan_island, 64> plan_islands;
inline constexpr Compute<assign_refinement, 64> assign_refinements;

}  // namespace weft::rigid
