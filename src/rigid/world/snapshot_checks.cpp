#include "rigid/collision/support.hpp"
#include "rigid/world/snapshot_format.hpp"

namespace weft::rigid {
namespace {

/// From 0 to `far`, and so not NaN.
bool are_sizes(std::initializer_list<f32> values) {
  return std::ranges::all_of(values, [](f32 value) { return value >= 0 && value <= far; });
}

bool is_sound(const Part& part) {
  const Geometry& shape = part.geometry;
  return are_sizes({shape.size.x, shape.size.y, shape.size.z, shape.inner_radius, part.friction, part.static_friction,
                    part.restitution});
}

bool is_sound(const Rule& rule) {
  return rule.axes != 0 && (rule.axes < 8 || (rule.axes < 64 && rule.axes % 8 == 0)) && rule.lower <= rule.upper &&
         are_sizes(
             {abs(rule.lower), abs(rule.upper), abs(rule.velocity), rule.stiffness, rule.damping, rule.max_force});
}

bool is_in_pool(const Geometry& shape, std::span<const vec4u> pool) {
  const bool has_entries = shape.form == Form::hull || shape.has_triangles();
  if (shape.form > Form::ground || has_entries != (shape.vertices != 0) || has_entries != (shape.faces != 0) ||
      shape.first + entry_count(shape) > pool.size())
    return false;
  for (u32 face = 0; face < shape.faces; ++face) {
    const vec4u first = pool[shape.first + shape.vertices + 2 * face];
    const vec4u second = pool[shape.first + shape.vertices + 2 * face + 1];
    for (u32 i = 0; i < most_corners && shape.form == Form::hull; ++i) {
      const u32 corner = second[i / 2] >> (i % 2 * 16) & no_corner;
      if (corner >= shape.vertices && (corner != no_corner || i < 3)) return false;
    }
    for (u32 i = 0; i < 3 && shape.has_triangles(); ++i) {
      if (first[i] >= shape.vertices || second[i] >= shape.faces) return false;
    }
  }
  return true;
}

/// Whether they are exactly the items that `is_vacant`.
template <class T>
bool lists_all(const Vacancies& vacancies, const std::vector<T>& items, const auto& is_vacant) {
  std::set<u32> listed(vacancies.ready.begin(), vacancies.ready.end());
  listed.insert(vacancies.waiting.begin(), vacancies.waiting.end());
  return listed.size() == vacancies.ready.size() + vacancies.waiting.size() &&
         std::cmp_equal(listed.size(), std::ranges::count_if(items, is_vacant)) &&
         std::ranges::all_of(listed, [&](u32 i) { return i < items.size() && is_vacant(items[i]); });
}

bool has_sound_bodies(const ModelImage& model) {
  const Roster& roster = model.roster;
  size_t linked = 0;
  std::set<std::tuple<u32, u32, u32, Form>> seen;
  for (u32 i = 0; i < roster.bodies.size(); ++i) {
    const BodyEntry& entry = roster.bodies[i];
    if (entry.motion > Motion::dynamic || (entry.serial == 0) != (entry.motion == Motion::absent) ||
        model.bodies[i].motion != entry.motion || model.bodies[i].first_collider != entry.first_part)
      return false;
    for (u32 next = entry.first_part, number = 0; next != none; next = roster.parts[next].next, ++number, ++linked) {
      if (next >= roster.parts.size() || roster.parts[next].body != i || roster.parts[next].number != number)
        return false;
      const Geometry& shape = roster.parts[next].geometry;
      if (entry.serial == 0 || !is_sound(roster.parts[next]) ||
          (entry.motion != Motion::fixed && !shape.is_convex_solid()))
        return false;
      if (seen.insert({shape.first, shape.vertices, shape.faces, shape.form}).second && !is_in_pool(shape, model.pool))
        return false;
    }
  }
  return linked + roster.part_vacancies.ready.size() + roster.part_vacancies.waiting.size() == roster.parts.size();
}

bool has_sound_joints(const ModelImage& model) {
  const Roster& roster = model.roster;
  const auto is_body = [&](u32 i) { return i == none || (i < roster.bodies.size() && roster.bodies[i].serial != 0); };
  return std::ranges::equal(roster.joints, model.joints, [&](const JointEntry& entry, const Joint& joint) {
    return entry.a == joint.a && entry.b == joint.b && is_body(joint.a) && is_body(joint.b) &&
           joint.rule_count <= max_rules && u64{entry.first_drive} + entry.drives == joint.rule_count &&
           joint.locks < 64 &&
           std::ranges::all_of(
               std::span(joint.rules).first(joint.rule_count), [](const Rule& rule) { return is_sound(rule); }) &&
           entry.can_break == (min(joint.breaking_force, joint.breaking_torque) < far) &&
           (entry.serial == 0
                ? joint.condition == Joint::absent
                : joint.a != joint.b && (joint.condition == Joint::whole || joint.condition == Joint::broken));
  });
}

}  // namespace

bool is_consistent(const WorldImage& image) {
  const Roster& roster = image.model.roster;
  const auto is_unused = [](const auto& entry) { return entry.serial == 0; };
  const auto is_in_range = [&](const Contact& contact) {
    return max(contact.body_a, contact.body_b) < roster.bodies.size() &&
           max(contact.key.a, contact.key.b) < roster.parts.size() && contact.point_count - 1 < 4;
  };
  return are_sizes({image.clock.last_seconds}) && image.model.bodies.size() == roster.bodies.size() &&
         lists_all(roster.body_vacancies, roster.bodies, is_unused) &&
         lists_all(roster.joint_vacancies, roster.joints, is_unused) &&
         lists_all(roster.part_vacancies, roster.parts, [](const Part& part) { return part.body == none; }) &&
         has_sound_bodies(image.model) && has_sound_joints(image.model) &&
         std::ranges::all_of(image.contacts, is_in_range);
}

}  // namespace weft::rigid
