#pragma once

#include <map>
#include <weft/rigid/world.hpp>

#include "base/input_checker.hpp"
#include "rigid/step_data.hpp"
#include "rigid/world/registry.hpp"

namespace weft::rigid {

/// Two bodies that touch, with the number of contacts between their colliders and triangles.
struct TouchingPair {
  BodyId a;
  BodyId b;
  bool32 is_sensed;
  u32 contacts = 0;
  bool32 is_withheld;  ///< Its impulse has been too small so far, so it has had no event, and gets none when it parts.
};

/// Turns the device's records of contacts into events of bodies.
class EventTracker {
 public:
  EventTracker() = default;
  explicit EventTracker(const std::vector<TouchingPair>& touching_pairs);

  /// The registry must be as it was in the records' steps, which are all before step number `steps`.
  void add(std::vector<EventRecord> records, const Registry& registry, u64 steps);

  std::vector<Event> take() { return std::exchange(events_, {}); }
  std::vector<TouchingPair> touching_pairs() const;
  bool withholds_any() const { return withheld_ != 0; }

 private:
  using Key = std::tuple<u32, u32, bool>;
  static Key key_of(u32 a, u32 b, bool is_sensed) { return {min(a, b), max(a, b), is_sensed}; }

  /// These take one pair's records of one step: those of contacts that began or persisted, and those that ended.
  void touch(std::span<const EventRecord> records, const Registry& registry, u64 step);
  void end(std::span<const EventRecord> records, u64 step);

  std::map<Key, TouchingPair> touching_pairs_;
  size_t withheld_ = 0;
  std::vector<Event> events_;
};

}  // namespace weft::rigid
