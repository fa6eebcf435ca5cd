#include "rigid/world/bearing_search.hpp"

#include "base/contract.hpp"
#include "rigid/world/prepare_coupling.hpp"

namespace weft::rigid {
namespace {

/// Axes that were typed with two digits are parallel within this sine, and points on a line within this share of a
/// gear's reach.
constexpr f32 bearing_tolerance = 0.03F;

constexpr bool locks_all_rotations(u32 locks) { return locks >> 3 == 7; }

}  // namespace

bool BearingSearch::is_ground(u32 body) const {
  return body == none || model_.registry().bodies[body].motion == Motion::fixed;
}

std::vector<BearingSearch::End> BearingSearch::ends_of(u32 body) const {
  const Body own = model_.body(body);
  std::vector<End> ends;
  for (const u32 index : model_.joints_of(body)) {
    if (model_.registry().joints[index].kind != Joint::plain) continue;
    const Joint joint = model_.joint(index);
    const bool is_second = joint.b == body;
    if (joint.condition == Joint::intact && joint.locks != 0)
      ends.push_back({frame_in_world(own, is_second ? joint.frame_b : joint.frame_a), is_second ? joint.a : joint.b,
                      joint.locks, is_second});
  }
  return ends;
}

const BearingSearch::Assembly& BearingSearch::assembly_of(u32 body) {
  if (const auto known = assemblies_.find(body); known != assemblies_.end()) return *known->second;
  const auto assembly = std::make_shared<Assembly>();
  assemblies_[body] = assembly;
  bool is_grounded = is_ground(body);
  for (std::vector<u32> waiting(is_grounded ? 0 : 1, body); !waiting.empty();) {
    const u32 member = waiting.back();
    waiting.pop_back();
    assembly->id = min(assembly->id, member);
    for (const End& end : ends_of(member)) {
      if (!locks_all_rotations(end.locks)) {
        assembly->exits.push_back(end);
      } else if (is_ground(end.other)) {
        is_grounded = true;
      } else if (assemblies_.emplace(end.other, assembly).second) {
        waiting.push_back(end.other);
      }
    }
  }
  if (is_grounded) assembly->id = none;
  return *assembly;
}

std::vector<BearingSearch::End> BearingSearch::bearings_of(u32 body, vec3f axis) {
  const Assembly& assembly = assembly_of(body);
  std::vector<End> bearings;
  for (const End& end : assembly.exits) {
    const vec3f locked(end.locks >> 3 & 1, end.locks >> 4 & 1, end.locks >> 5);
    if (length(locked * (inverse(end.frame.rotation) * axis)) < bearing_tolerance &&
        assembly_of(end.other).id != assembly.id)
      bearings.push_back(end);
  }
  return bearings;
}

/// A gear may also carry a crank pin or a planet. What holds it is more likely the world, or else a joint's first body,
/// or else the heaviest.
BearingSearch::Axle BearingSearch::axle_of(u32 body, const Pose& frame) {
  const Body own = model_.body(body);
  const vec3f axis = frame_in_world(own, frame).rotation * vec3f(1, 0, 0);
  std::multimap<std::tuple<bool, bool, f32>, End> ranked;
  for (const End& end : bearings_of(body, axis)) {
    const f32 inverse_mass = is_ground(end.other) ? 0 : model_.body(end.other).inverse_mass;
    ranked.emplace(std::tuple(assembly_of(end.other).id != none, !end.is_second, inverse_mass), end);
  }
  Axle axle{axis, bearing_tolerance * own.reach};
  for (const auto& [rank, end] : ranked) axle.bearings.push_back(end);
  return axle;
}

/// Returns the assemblies that `body` reaches through bearings on the line through `point`.
std::set<u32> BearingSearch::coaxial_assemblies(u32 body, const Axle& axle, vec3f point) {
  std::set<u32> reached{assembly_of(body).id};
  for (std::vector<u32> waiting{body}; !waiting.empty();) {
    const u32 member = waiting.back();
    waiting.pop_back();
    for (const End& end : bearings_of(member, axle.axis)) {
      if (length(cross(end.frame.position - point, axle.axis)) <= axle.tolerance &&
          reached.insert(assembly_of(end.other).id).second)
        waiting.push_back(end.other);
    }
  }
  return reached;
}

/// Returns whether an axle stands still in `body`.
bool BearingSearch::holds_still(u32 body, const Axle& axle) {
  return std::ranges::any_of(axle.bearings, [&](const End& bearing) {
    const std::set<u32> around = coaxial_assemblies(bearing.other, axle, bearing.frame.position);
    return std::ranges::any_of(coaxial_assemblies(body, axle, bearing.frame.position),
                               [&](u32 id) { return around.contains(id); });
  });
}

vec2u BearingSearch::carriers(const Joint& gears) {
  WEFT_EXPECTS(gears.kind == Joint::gear);
  const std::array<Axle, 2> axles{axle_of(gears.a, gears.frame_a), axle_of(gears.b, gears.frame_b)};
  for (const End& first : axles[0].bearings) {
    for (const End& second : axles[1].bearings) {
      if (assembly_of(first.other).id == assembly_of(second.other).id) return {first.other, second.other};
    }
  }
  const vec2u bodies(gears.a, gears.b);
  const auto is_on = [&](const End& bearing, u32 side) {
    return assembly_of(bearing.other).id == assembly_of(bodies[side]).id;
  };
  // A gear with no bearing, such as a ring that is fixed, meshes wherever the other one is.
  for (u32 side = 0; side < 2; ++side) {
    const Axle& other = axles[1 - side];
    for (const End& bearing : axles[side].bearings) {
      if (!is_on(bearing, 1 - side) && (other.bearings.empty() || holds_still(bearing.other, other)))
        return vec2u(bearing.other);
    }
  }
  vec2u mounts(none);
  for (u32 side = 0; side < 2; ++side) {
    if (!axles[side].bearings.empty()) mounts[side] = axles[side].bearings[0].other;
  }
  // Two bodies that are hinged only to each other would else have the same angle twice.
  if (mounts == vec2u(gears.b, gears.a)) mounts[axles[1].bearings[0].is_second ? 0 : 1] = none;
  return mounts;
}

vec3f BearingSearch::pinion_center(const Joint& rack) {
  WEFT_EXPECTS(rack.kind == Joint::rack);
  const Axle axle = axle_of(rack.a, rack.frame_a);
  const vec3f center = model_.body(rack.a).center_of_mass();
  if (axle.bearings.empty()) return center;
  const auto shared = std::ranges::find_if(
      axle.bearings, [&](const End& bearing) { return assembly_of(bearing.other).id == assembly_of(rack.b).id; });
  const vec3f point = (shared != axle.bearings.end() ? *shared : axle.bearings[0]).frame.position;
  return point + dot(center - point, axle.axis) * axle.axis;
}

}  // namespace weft::rigid
