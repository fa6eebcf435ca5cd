#pragma once

#include <deque>
#include <weft/detail/rigid/deformable_geometry.hpp>

#include "rigid/fields/field_phase.hpp"
#include "rigid/world/backup.hpp"
#include "rigid/world/event_tracker.hpp"
#include "rigid/world/model.hpp"
#include "rigid/world/overload_log.hpp"
#include "rigid/world/push_kernels.hpp"
#include "rigid/world/step_replay.hpp"
#include "rigid/world/step_timing.hpp"

namespace weft::rigid {

void check_settings(const Settings& settings);

using DeformableSources = std::map<CallbackId, DeformableSource>;

/// What a `Step` needs for its collision queries.
struct detail::StepContext {
  const Model& model;
  const DeformableSources& deformables;
};

struct SavedPart {
  std::string name;
  std::string bytes;
};

struct Clock {
  u64 steps = 0;
  double time = 0;
  f32 last_seconds = 0;  ///< The last step's length.
  f32 soft_substep = 0;  ///< That of the last step's `StepParams`.
};

/// The new values of some words in a buffer of controls, by their places.
using ControlWords = std::map<u32, u32>;

/// What has been asked for since the last step.
struct Pushes {
  std::vector<Push> bodies;
  std::vector<DriveChange> drives;
  bool has_poses = false;
  ControlWords character_controls{};
  ControlWords vehicle_controls{};

  bool empty() const {
    return bodies.empty() && drives.empty() && character_controls.empty() && vehicle_controls.empty();
  }
};

struct SnapshotData {
  Settings settings;
  Clock clock;
  bool32 wakes_all;
  ModelData model;
  std::vector<Contact> contacts;
  std::vector<ContactPoints> points;
  std::vector<TouchingPair> touching_pairs;
  std::vector<BuoyancyEntry> fluids;
  std::vector<SavedPart> parts{};
};

struct Callbacks {
  std::map<CallbackId, Callback> before;
  std::map<CallbackId, Callback> after;
  std::map<CallbackId, FieldEntry> fields;
  DeformableSources deformables;
  /// Callbacks run in the order of their handles, and those of deformables come first. So others find those where the
  /// step began and where it ends.
  u64 deformables_count = 0;
  u64 count = u64{1} << 32;
};

/// Runs a world's steps. Each is submitted without waiting, and is kept until its report says that it was done. One
/// that overflows stops all after it, so the buffers are grown and those steps are submitted again.
///
/// A step that leaves a body not finite is undone from a `Backup`. Making one takes time and memory, so it is done only
/// in worlds that can need it: those with callbacks, and those in which a body has been seen to diverge.
class Engine {
 public:
  Engine(const Device& device, const Settings& given);
  Engine(const Device& device, SnapshotData data);

  void step(f32 seconds, const Callbacks& callbacks);

  /// Compiles what a step of the present model may need. No step may be queued.
  void compile(const Callbacks& callbacks);

  /// Completes the queued steps.
  void wait(const Callbacks& callbacks);

  /// Brings the device up to date with the model and the pushes. No step may be queued.
  void flush();
  /// Does as much of that as the pushes need, in a time that does not grow with the world.
  void apply_pushes();
  SnapshotData save();

  const Clock& clock() const { return clock_; }
  const StepReport& last_report() const { return last_report_; }
  bool has_queued_steps() const { return !queue_.empty(); }
  u64 repeated_steps() const { return repeated_steps_; }
  u32 last_substeps() const { return last_substeps_; }
  const OverloadLog& overloads() const { return overloads_; }
  View<Contact> contacts() const { return work_.contacts.first(work_.count(&Counts::contacts)); }

  /// Wakes the bodies that there are. In an empty world it does nothing, so that bodies may start asleep in a field.
  void note_changed_fields() { wakes_all = wakes_all || !model.registry().bodies.empty(); }

  Settings settings;
  Model model;
  Pushes pushes;
  EventTracker events;
  bool wakes_all = false;
  std::vector<BuoyancyEntry> fluids;

 private:
  struct QueuedStep {
    StepParams params;
    Clock start;
    Pushes pushes;
    std::vector<BuoyancyEntry> fluids;
    bool has_begun = false;  ///< Its pushes and its first callbacks have taken effect.
    bool is_backed_up = false;
    std::optional<Readback<StepReport>> report;
    bool is_rehearsal = false;
  };

  QueuedStep prepare_step(f32 seconds);
  StepInputs inputs_for(const QueuedStep& step, const Workspace& work) const;
  void record(Commands& commands, const QueuedStep& step, const StepInputs& inputs, const Callbacks& callbacks,
              bool backs_up);
  void submit(QueuedStep& step, const Callbacks& callbacks);
  void retire_first(const Callbacks& callbacks);
  [[noreturn]] void fail_as_not_finite(const StepReport& report, const Callbacks& callbacks) const;
  void recover(const StepReport& report);
  void drop_queue();
  void read_events(u64 steps);

  Device device_;
  Workspace work_;
  Backup backup_;
  Clock clock_;
  std::deque<QueuedStep> queue_;
  StepReport last_report_{};
  LikelySizes likely_;
  StepReplay replay_;
  u64 repeated_steps_ = 0;
  u32 last_substeps_ = 0;
  RefinementWindow refinements_;
  OverloadLog overloads_;
};

}  // namespace weft::rigid
