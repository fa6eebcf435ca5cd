#pragma once

#include "rigid/world/engine.hpp"
#include "rigid/world/serial_history.hpp"

namespace weft::rigid {

struct World::State {
  Device device;
  Engine engine;
  Callbacks callbacks;
  SerialHistory serials;
  std::map<CallbackId, std::pair<std::string, SnapshotPart>> parts{};
  u64 last_buoyancy = 0;    ///< The highest handle so far, which a snapshot does not take back.
  bool is_in_step = false;  ///< Callbacks run only while this is set.

  /// Completes the queued steps, and returns the engine.
  Engine& settled();

  /// Does the same, and also brings the device up to date.
  Engine& current();

  /// Changes a body to what `edit` makes of its definition. `removed` is as for `Model::change`.
  void change(BodyId id, std::string_view call, const std::function<void(BodyDef&)>& edit, u32 removed = none);
  void change_reports(BodyId id, std::string_view call, const std::function<void(ContactReports&)>& edit);

  /// Removes the character or the vehicle that a body is, if it is one, but not the body. It returns the bodies of
  /// its wheels, which the caller must remove. No step may be queued.
  std::vector<BodyId> remove_agent(BodyId id);

  /// Throws for a stale handle. `call` is for the message.
  const BodyEntry& entry(BodyId id, std::string_view call) const;
  const JointEntry& entry(JointId id, std::string_view call) const;
};

}  // namespace weft::rigid
