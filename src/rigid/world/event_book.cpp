#include "rigid/world/event_book.hpp"

namespace weft::rigid {

EventBook::EventBook(const std::vector<Touch>& touches) {
  for (const Touch& touch : touches) touches_[key_of(touch.a.index, touch.b.index, touch.is_sensed)] = touch;
}

std::vector<Touch> EventBook::touches() const {
  std::vector<Touch> list;
  for (const auto& [key, touch] : touches_) list.push_back(touch);
  return list;
}

void EventBook::add(std::vector<EventRecord> records, const Roster& roster, u64 steps) {
  const auto step_of = [&](const EventRecord& record) { return steps - (static_cast<u32>(steps) - record.step); };
  // Beginnings come before endings, so a body that rolls from one triangle to the next stays in touch.
  const auto group_of = [&](const EventRecord& record) {
    return std::tuple(step_of(record), record.kind, key_of(record.body_a, record.body_b, record.is_sensed));
  };
  std::ranges::sort(records, {}, [&](const EventRecord& record) {
    return std::tuple(group_of(record), record.key.a, record.key.b, record.key.triangle);
  });

  for (auto first = records.begin(); first != records.end();) {
    const auto last =
        std::find_if(first, records.end(), [&](const auto& next) { return group_of(next) != group_of(*first); });
    const u64 step = step_of(*first);
    if (first->kind == EventRecord::began) begin({first, last}, roster, step);
    if (first->kind == EventRecord::ended) end({first, last}, step);
    for (; first != last; ++first) {
      if (first->kind != EventRecord::broke) continue;
      events_.push_back({Event::Kind::joint_broke,
                         step,
                         roster.id_of(first->body_a),
                         roster.id_of(first->body_b),
                         {first->key.a, roster.joints[first->key.a].serial}});
    }
  }
}

void EventBook::begin(std::span<const EventRecord> records, const Roster& roster, u64 step) {
  const EventRecord& hardest = *std::ranges::max_element(records, {}, &EventRecord::impulse);
  Touch& touch = touches_[key_of(hardest.body_a, hardest.body_b, hardest.is_sensed)];
  if (std::exchange(touch.contacts, touch.contacts + static_cast<u32>(records.size())) != 0) return;

  const bool turns =
      hardest.is_sensed ? (roster.parts[hardest.key.b].flags & Part::senses) != 0 : hardest.body_b < hardest.body_a;
  touch.a = roster.id_of(turns ? hardest.body_b : hardest.body_a);
  touch.b = roster.id_of(turns ? hardest.body_a : hardest.body_b);
  touch.is_sensed = hardest.is_sensed;
  Event& event = events_.emplace_back(Event{Event::Kind::sensor_entered, step, touch.a, touch.b});
  if (touch.is_sensed) return;
  event.kind = Event::Kind::contact_began;
  event.point = hardest.point;
  event.normal = (turns ? -1.0F : 1.0F) * vec3f(hardest.normal);
  for (const EventRecord& record : records) {
    event.speed = max(event.speed, record.speed);
    event.impulse += record.impulse;
  }
}

void EventBook::end(std::span<const EventRecord> records, u64 step) {
  const auto found = touches_.find(key_of(records[0].body_a, records[0].body_b, records[0].is_sensed));
  if (found == touches_.end()) return;
  Touch& touch = found->second;
  touch.contacts -= min(touch.contacts, static_cast<u32>(records.size()));
  if (touch.contacts != 0) return;
  events_.push_back({touch.is_sensed ? Event::Kind::sensor_left : Event::Kind::contact_ended, step, touch.a, touch.b});
  touches_.erase(found);
}

}  // namespace weft::rigid
