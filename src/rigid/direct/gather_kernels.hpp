// Lists the bodies, contacts and joints of each of the direct solver's candidates, in no particular order.
#pragma once

#include "rigid/direct/direct_data.hpp"
#include "rigid/solver/island_survey.hpp"

namespace weft::rigid {

enum class Gathered : u32 { bodies, contacts, joints };

struct GatherLayout {
  Constant<Gathered> kind;
  Uniform<StepParams> step;
  Uniform<DirectSizes> room;
  Storage<Body> bodies;
  Storage<GraphEdge> edges;
  Storage<Joint> joints;
  Storage<DirectIsland> islands;
  IslandSurveys surveys;
  MutStorage<Counters> counters;
  MutStorage<DirectNode> nodes;
  MutStorage<DirectLink> links;
};

inline void gather_member(GatherLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  u32 body = none;
  vec2u link(i, contact_group_count(*res.step));
  if (res.kind == Gathered::bodies && i < res.bodies.size()) body = i;
  if (res.kind == Gathered::contacts && i < res.edges.size()) body = min(res.edges[i].a, res.edges[i].b);
  if (res.kind == Gathered::joints && i < res.joints.size() && res.joints[i].condition == Joint::intact) {
    body = res.surveys.first_awake(res.joints[i].bodies());
    link = {i | DirectLink::joint_bit, joint_group_count(res.joints[i])};
  }
  if (!res.surveys.is_awake(body)) return;
  IslandSurvey& survey = res.surveys.of(body);
  if (survey.direct_island == none || !fits(res.counters[0].direct_sizes(), *res.room)) return;
  const DirectIsland& island = res.islands[survey.direct_island];
  if (res.kind == Gathered::bodies) {
    const u32 place = survey.gathered_bodies.fetch_add(1);
    res.nodes[island.first_node + place].gathered_body = body;
  } else {
    const u32 place = survey.gathered_links.fetch_add(1);
    res.links[island.first_link + place].gathered = link;
  }
}

inline constexpr Compute<gather_member, 64> gather_members;

}  // namespace weft::rigid
