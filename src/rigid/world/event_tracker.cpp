#include "rigid/world/event_tracker.hpp"

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

bool is_wanted_by(const BodyEntry& body, const Event& event) {
  const ContactReports& reports = body.definition.reports;
  return (event.kind == Event::Kind::contact_began ? reports.any() : reports.persisting) &&
         event.impulse >= reports.min_impulse;
}

/// The records of contacts that began and of those that persisted are taken together, as both touch.
EventRecord::Kind phase_of(const EventRecord& record) {
  return record.kind == EventRecord::persisted ? EventRecord::began : record.kind;
}

}  // namespace

EventTracker::EventTracker(const std::vector<TouchingPair>& touching_pairs) {
  for (const TouchingPair& pair : touching_pairs)
    touching_pairs_[key_of(pair.a.index, pair.b.index, pair.is_sensed)] = pair;
  for (const auto& [key, pair] : touching_pairs_) withheld_ += pair.is_withheld ? 1 : 0;
}

std::vector<TouchingPair> EventTracker::touching_pairs() const {
  std::vector<TouchingPair> list;
  for (const auto& [key, pair] : touching_pairs_) list.push_back(pair);
  return list;
}

void EventTracker::add(std::vector<EventRecord> records, const Registry& registry, u64 steps) {
  const auto step_of = [&](const EventRecord& record) { return steps - (static_cast<u32>(steps) - record.step); };
  // Beginnings come before endings, so a body that rolls from one triangle to the next stays in touch.
  const auto group_of = [&](const EventRecord& record) {
    return std::tuple(step_of(record), phase_of(record), key_of(record.body_a, record.body_b, record.is_sensed));
  };
  std::ranges::sort(records, {}, [&](const EventRecord& record) {
    return std::tuple(group_of(record), record.key.a, record.key.b, record.key.triangle);
  });

  for (auto first = records.begin(); first != records.end();) {
    const auto last =
        std::find_if(first, records.end(), [&](const auto& next) { return group_of(next) != group_of(*first); });
    const u64 step = step_of(*first);
    WEFT_EXPECTS(first->kind <= EventRecord::persisted);
    if (phase_of(*first) == EventRecord::began) touch({first, last}, registry, step);
    if (first->kind == EventRecord::ended) end({first, last}, step);
    for (; first != last; ++first) {
      if (first->kind != EventRecord::broke) continue;
      events_.push_back({Event::Kind::joint_broke,
                         step,
                         registry.id_of(first->body_a),
                         registry.id_of(first->body_b),
                         {first->key.a, registry.joints[first->key.a].serial}});
    }
  }
}

void EventTracker::touch(std::span<const EventRecord> records, const Registry& registry, u64 step) {
  WEFT_EXPECTS(!records.empty());
  const EventRecord& hardest = *std::ranges::max_element(records, {}, &EventRecord::impulse);
  const Key key = key_of(hardest.body_a, hardest.body_b, hardest.is_sensed);
  const auto beginnings = static_cast<u32>(std::ranges::count(records, EventRecord::began, &EventRecord::kind));
  if (beginnings == 0 && !touching_pairs_.contains(key)) return;

  const bool swaps = hardest.is_sensed ? (registry.colliders[hardest.key.b].flags & ColliderData::sensor) != 0
                                       : hardest.body_b < hardest.body_a;
  const auto [found, is_new] =
      touching_pairs_.try_emplace(key, TouchingPair{registry.id_of(swaps ? hardest.body_b : hardest.body_a),
                                                    registry.id_of(swaps ? hardest.body_a : hardest.body_b),
                                                    hardest.is_sensed, 0, !hardest.is_sensed});
  TouchingPair& pair = found->second;
  pair.contacts += beginnings;
  if (pair.is_sensed) {
    if (is_new) events_.push_back({Event::Kind::sensor_entered, step, pair.a, pair.b});
    return;
  }
  if (is_new) ++withheld_;

  Event event{pair.is_withheld ? Event::Kind::contact_began : Event::Kind::contact_persisted, step, pair.a, pair.b};
  event.point = hardest.point;
  event.normal = (swaps ? -1.0F : 1.0F) * vec3f(hardest.normal);
  for (const EventRecord& record : records) {
    event.speed = max(event.speed, record.speed);
    event.impulse += record.impulse;
  }
  if (!is_wanted_by(registry.bodies[hardest.body_a], event) && !is_wanted_by(registry.bodies[hardest.body_b], event))
    return;
  events_.push_back(event);
  if (pair.is_withheld) --withheld_;
  pair.is_withheld = false;
}

void EventTracker::end(std::span<const EventRecord> records, u64 step) {
  WEFT_EXPECTS(!records.empty());
  const auto found = touching_pairs_.find(key_of(records[0].body_a, records[0].body_b, records[0].is_sensed));
  if (found == touching_pairs_.end()) return;
  TouchingPair& pair = found->second;
  pair.contacts -= min(pair.contacts, static_cast<u32>(records.size()));
  if (pair.contacts != 0) return;
  if (pair.is_withheld) {
    --withheld_;
  } else {
    events_.push_back({pair.is_sensed ? Event::Kind::sensor_left : Event::Kind::contact_ended, step, pair.a, pair.b});
  }
  touching_pairs_.erase(found);
}

}  // namespace weft::rigid
