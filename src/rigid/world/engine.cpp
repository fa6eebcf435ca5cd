#include "rigid/world/engine.hpp"

#include "base/contract.hpp"
#include "rigid/world/contact_revision.hpp"
#include "runtime/recorder.hpp"
#include "runtime/staged.hpp"
#include "world/control_kernels.weft.hpp"
#include "world/push_kernels.weft.hpp"

namespace weft::rigid {
namespace {

/// Three queued steps keep a GPU busy, and little work is lost when one overflows.
constexpr size_t max_queued = 3;

template <class T>
Buffer<T> staged_in_order(Commands& commands, std::vector<T> items, u32 T::* target) {
  std::ranges::stable_sort(items, {}, target);
  return staged(commands, items);
}

void record_controls(Commands& commands, const ControlWords& words, const View<u32>& controls,
                     const View<u32>& is_running) {
  std::vector<vec2u> changes;
  for (const auto& [place, word] : words) changes.emplace_back(place, word);
  const auto list = staged(commands, changes);
  const auto scope = commands.only_if(is_running);
  commands.dispatch_over(change_controls, {list, controls}, list);
}

void record_pushes(Commands& commands, const Pushes& pushes, const Model& model, const Workspace& work) {
  const View<u32> is_running = work.count(&Counts::is_running);
  if (!pushes.bodies.empty()) {
    const auto list = staged_in_order(commands, pushes.bodies, &Push::body);
    const auto scope = commands.only_if(is_running);
    commands.dispatch_over(push_bodies, {list, model.views().bodies, work.counters}, list);
  }
  if (!pushes.drives.empty()) {
    const auto list = staged_in_order(commands, pushes.drives, &DriveChange::joint);
    const auto scope = commands.only_if(is_running);
    commands.dispatch_over(change_drives, {list, model.joints()}, list);
  }
  if (!pushes.character_controls.empty())
    record_controls(commands, pushes.character_controls, model.characters.views().controls.as<u32>(), is_running);
  if (!pushes.vehicle_controls.empty())
    record_controls(commands, pushes.vehicle_controls, model.vehicles.views().controls.as<u32>(), is_running);
}

/// Returns a capacity with some to spare, so that a growing heap repeats few steps. Large buffers get less, to save
/// memory.
u32 grown_capacity(u32 needed, u32 capacity) {
  if (needed <= capacity) return capacity;
  return needed + needed / (needed < 1'000'000 ? 2 : 6) + 16;
}

}  // namespace

Engine::Engine(const Device& device, const Settings& given)
    : settings(given), model(device), device_(device), work_(device), backup_(device) {}

Engine::Engine(const Device& device, SnapshotData data)
    : settings(data.settings),
      model(device, std::move(data.model)),
      events(data.touching_pairs),
      wakes_all(data.wakes_all),
      fluids(std::move(data.fluids)),
      device_(device),
      work_(device),
      backup_(device),
      clock_(data.clock) {
  const auto count = static_cast<u32>(data.contacts.size());
  work_.grow({.contacts = count}, {.contacts = count});
  work_.contacts.first(count).write(data.contacts);
  work_.points.first(count).write(data.points);
  work_.count(&Counts::contacts).write(std::array{count});
  flush();
}

SnapshotData Engine::save() {
  WEFT_EXPECTS(queue_.empty());
  flush();
  const std::vector<Contact> list = contacts().read();
  return {
      settings, clock_, wakes_all, model.save(), list, work_.points.first(list.size()).read(), events.touching_pairs(),
      fluids};
}

void Engine::flush() {
  if (!model.is_current()) replay_.forget();
  model.upload_arrays();
  apply_pushes();
  revise_contacts(model.take_revisions(), contacts(), work_.points);
  model.update_trees();
}

void Engine::apply_pushes() {
  if (pushes.empty()) return;
  if (!model.is_current()) replay_.forget();
  model.upload_changes();
  Commands commands(device_);
  record_pushes(commands, pushes, model, work_);
  commands.submit();
  pushes = {};
}

Engine::QueuedStep Engine::prepare_step(f32 seconds) {
  if (!model.is_current()) flush();
  work_.fit_bodies(model.registry().bodies.size());
  if (work_.capacity().pairs == 0) {
    const u32 contacts = settings.contact_capacity != 0 ? settings.contact_capacity
                                                        : Workspace::initial_contacts(model.trees().moving_leaves());
    work_.grow({2 * min(contacts, 1U << 26), contacts, 64, 2, false, false, 1}, {});
  }

  QueuedStep step{step_timing(settings, seconds, clock_.soft_substep), clock_, pushes, fluids};
  step.params.last_seconds = clock_.last_seconds;
  step.params.wakes_all = wakes_all;
  // lavapipe takes many minutes to compile the direct solver, and cuts its long loops short.
  step.params.has_direct_solver = settings.direct_solver && !device_.info().traits.compiles_slowly;
  step.params.has_restitution = model.kernels().restitution;
  step.params.has_rolling_friction = model.kernels().rolling_friction;
  return step;
}

void Engine::step(f32 seconds, const Callbacks& callbacks) {
  while (!queue_.empty() && (queue_.size() >= max_queued || queue_.front().report->ready())) retire_first(callbacks);
  QueuedStep step = prepare_step(seconds);
  submit(step, callbacks);
  clock_ = {clock_.steps + 1, clock_.time + seconds, seconds, step.params.soft_substep};
  queue_.push_back(std::move(step));
  pushes = {};
  wakes_all = false;
}

void Engine::compile(const Callbacks& callbacks) {
  WEFT_EXPECTS(queue_.empty());
  QueuedStep step = prepare_step(settings.time_step);
  step.is_rehearsal = true;
  step.pushes = {.bodies = {{}}, .drives = std::vector<DriveChange>(model.joints().empty() ? 0 : 1)};
  if (!model.characters.empty()) step.pushes.character_controls = {{0, 0}};
  if (!model.vehicles.empty()) step.pushes.vehicle_controls = {{0, 0}};
  // This workspace has room for each part that a step adds only when it needs it.
  Capacity capacity = work_.capacity();
  capacity.batches = split_batch + 1;
  if (step.params.has_direct_solver) {
    capacity.direct_refinement = 1;
    for (u32 DirectSizes::* size : direct_size_members) capacity.direct.*size = 1;
  }
  Workspace roomy(device_);
  roomy.fit_bodies(model.registry().bodies.size());
  roomy.grow(capacity, {});
  Commands commands(device_, Compiling::together);
  record(commands, step, inputs_for(step, roomy), callbacks, !callbacks.before.empty() || !callbacks.after.empty());
  commands.compile();
}

StepInputs Engine::inputs_for(const QueuedStep& step, const Workspace& work) const {
  return {step.params, model.kernels(), model.views(),    model.joint_views(), model.trees(),
          work,        likely_,         model.characters, model.vehicles};
}

void Engine::record(Commands& commands, const QueuedStep& step, const StepInputs& inputs, const Callbacks& callbacks,
                    bool backs_up) {
  const View<u32> is_running = work_.count(&Counts::is_running);
  const StepContext context{model, callbacks.deformables};
  const Step shown{commands,
                   step.start.steps,
                   step.start.time,
                   step.params.seconds,
                   inputs.views.bodies,
                   contacts(),
                   work_.points,
                   step.report.has_value(),
                   &context,
                   step.start.last_seconds,
                   step.is_rehearsal,
                   step.params.gravity};
  const auto call = [&](const std::map<CallbackId, Callback>& each) {
    const auto scope = commands.only_if(is_running);
    for (const auto& [id, callback] : each) callback(shown);
  };
  if (!step.has_begun) record_pushes(commands, step.pushes, model, work_);
  if (backs_up && !(step.has_begun && step.is_backed_up)) backup_.record_bodies_and_joints(commands, inputs);
  if (!step.has_begun) call(callbacks.before);
  const FieldPhase fields(shown, inputs, callbacks.fields, step.fluids);
  record_collision(commands, inputs);
  record_graph(commands, inputs);
  if (backs_up) backup_.record_contacts(commands, inputs);
  fields.record_waiting_loads();
  record_solver(commands, inputs);
  fields.record_unloading();
  record_tracking(commands, inputs);
  if (backs_up) Backup::record_check(commands, inputs, StepStage::solved);
  call(callbacks.after);
  if (!callbacks.after.empty()) Backup::record_check(commands, inputs, StepStage::ended);
}

void Engine::submit(QueuedStep& step, const Callbacks& callbacks) {
  const StepInputs inputs = inputs_for(step, work_);
  const bool backs_up = work_.capacity().has_backup || !callbacks.before.empty() || !callbacks.after.empty();
  const bool has_only_phases = !backs_up && callbacks.fields.empty() && step.fluids.empty();
  Commands commands(device_, Compiling::together);
  commands.write(work_.step_number(), std::array{static_cast<u32>(step.start.steps)});
  if (const std::optional<Recording> phases = has_only_phases ? replay_.find(inputs) : std::nullopt) {
    if (!step.has_begun) record_pushes(commands, step.pushes, model, work_);
    commands.submit();
    phases->replay();
  } else {
    record(commands, step, inputs, callbacks, backs_up);
  }
  const Readback<StepReport> report = commands.read(work_.report);
  // A failed assertion must not leave half a step behind. As on a GPU, reading the report throws it.
  weft::detail::recorder_of(commands).submit(/*runs_past_failures=*/true);
  step.report = report;
  step.is_backed_up = backs_up;
}

void Engine::wait(const Callbacks& callbacks) {
  while (!queue_.empty()) retire_first(callbacks);
}

void Engine::retire_first(const Callbacks& callbacks) {
  WEFT_EXPECTS(!queue_.empty() && queue_.front().report.has_value());
  const StepReport report = queue_.front().report->get()[0];
  if (report.is_done) {
    last_report_ = report;
    likely_.follow(report);
    last_substeps_ =
        queue_.front().params.substeps * max(report.needed.batch_refinement, report.needed.direct_refinement);
    overloads_.add(report, model.registry(), queue_.front().start.steps);
    if (const auto recent = refinements_.add(report.needed))
      work_.set_refinements(recent->batch_refinement, recent->direct_refinement);
    model.note_step();
    queue_.pop_front();
    if (queue_.empty() && report.needed.events != 0) read_events(clock_.steps);
    return;
  }

  if (report.stage != StepStage::waiting) queue_.front().has_begun = true;
  work_.count(&Counts::is_running).write(std::array{1U});
  try {
    if (report.bad_body != none) fail_as_not_finite(report, callbacks);
    recover(report);
    for (QueuedStep& step : queue_) {
      submit(step, callbacks);
      ++repeated_steps_;
    }
  } catch (...) {
    drop_queue();
    throw;
  }
}

void Engine::fail_as_not_finite(const StepReport& report, const Callbacks& callbacks) const {
  WEFT_EXPECTS(!queue_.empty() && (report.bad_field == none || report.bad_field < callbacks.fields.size()));
  const u64 steps = queue_.front().start.steps;
  const std::string& name = model.registry().bodies[report.bad_body].name;
  const std::string body =
      name.empty() ? fmt::format("body {}", report.bad_body) : InputChecker("body", name).description();
  if (report.bad_field != none)
    fail(
        "{} is not finite for {} after {} steps. Look for a division by zero, a root or a logarithm of a negative "
        "number, or a value that has run away",
        std::next(callbacks.fields.begin(), report.bad_field)->second.description, body, steps);
  fail("{} is no longer finite after {} steps. Look for a force, a force field, a spring or a kernel that has run away",
       body, steps);
}

void Engine::recover(const StepReport& report) {
  WEFT_EXPECTS(!queue_.empty() && !report.is_done);
  const u64 steps = queue_.front().start.steps;
  read_events(steps);
  replay_.forget();
  const Capacity& capacity = work_.capacity();
  // The events of earlier steps have just been read. Room for many steps' events saves repeats, but contacts that
  // persist would fill any amount, so it stops at four steps' events or 64 MB.
  Capacity needed = report.needed;
  needed.events -= report.old_events;
  const auto events_wanted =
      static_cast<u32>(std::min<u64>(report.needed.events, std::max<u64>(u64{4} * needed.events, 1U << 20)));
  // A step whose pairs overflowed has not seen all its contacts, so their count is scaled up.
  const double unseen = std::max(static_cast<double>(needed.pairs) / capacity.pairs, 1.0);
  const auto contacts = static_cast<u32>(std::min<double>(needed.contacts * unseen, needed.pairs));
  DirectSizes direct;
  for (u32 DirectSizes::* size : direct_size_members)
    direct.*size = grown_capacity(needed.direct.*size, capacity.direct.*size);
  // A step that lacked room for the direct solver has not seen which refinement that needs, but it is at least 1.
  work_.grow(
      {grown_capacity(needed.pairs, capacity.pairs), grown_capacity(contacts, capacity.contacts),
       grown_capacity(events_wanted, capacity.events), needed.batches > capacity.batches ? needed.batches + 1 : 0,
       needed.has_hub_batch, needed.has_backup, needed.batch_refinement + needed.batch_refinement / 4,
       max(needed.direct_refinement + needed.direct_refinement / 4, min(needed.direct.islands, 1U)), direct},
      needed);
  refinements_ = {};
  likely_.follow(report);
}

void Engine::drop_queue() {
  // If a callback threw while steps were submitted again, those before it may have been done.
  while (!queue_.empty() && queue_.front().report->get()[0].is_done) queue_.pop_front();
  work_.count(&Counts::is_running).write(std::array{1U});
  if (queue_.empty()) return;
  QueuedStep& first = queue_.front();
  const StepReport report = first.report->get()[0];
  if (report.stage != StepStage::waiting) first.has_begun = true;
  if (first.has_begun && first.is_backed_up) backup_.restore(report, inputs_for(first, work_));
  clock_ = first.start;
  for (; !queue_.empty(); queue_.pop_back()) {
    const QueuedStep& step = queue_.back();
    wakes_all = wakes_all || step.params.wakes_all;
    if (step.has_begun) continue;
    pushes.has_poses = pushes.has_poses || step.pushes.has_poses;
    pushes.bodies.insert(pushes.bodies.begin(), step.pushes.bodies.begin(), step.pushes.bodies.end());
    pushes.drives.insert(pushes.drives.begin(), step.pushes.drives.begin(), step.pushes.drives.end());
    pushes.character_controls.insert(step.pushes.character_controls.begin(), step.pushes.character_controls.end());
    pushes.vehicle_controls.insert(step.pushes.vehicle_controls.begin(), step.pushes.vehicle_controls.end());
  }
  read_events(clock_.steps);
}

void Engine::read_events(u64 steps) {
  const View<u32> count = work_.event_count();
  const u32 size = count.read()[0];
  if (size == 0) return;
  events.add(work_.events.first(size).read(), model.registry(), steps);
  count.write(std::array{0U});
}

}  // namespace weft::rigid
