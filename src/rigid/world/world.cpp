#include "base/contract.hpp"
#include "rigid/world/agent_parts.hpp"
#include "rigid/world/snapshot_format.hpp"
#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

/// Shorter steps lose their motion to rounding.
constexpr f32 shortest_step = 1e-9F;

class InStep {
 public:
  explicit InStep(bool& flag) : flag_(flag) { flag_ = true; }
  InStep(const InStep&) = delete;
  InStep& operator=(const InStep&) = delete;
  ~InStep() { flag_ = false; }

 private:
  bool& flag_;
};

void wake_ends(Engine& engine, const JointEntry& joint, Push::Kind kind = Push::wake) {
  for (const u32 body : {joint.a, joint.b, joint.carrier_a, joint.carrier_b}) {
    if (engine.model.registry().is_dynamic(body)) engine.pushes.bodies.push_back({.body = body, .kind = kind});
  }
}

void remove_joint(Engine& engine, u32 index) {
  wake_ends(engine, engine.model.registry().joints[index]);
  std::erase_if(engine.pushes.drives, [&](const DriveChange& change) { return change.joint == index; });
  engine.model.remove_joint(index);
}

void push_dynamic(Engine& engine, BodyId id, const BodyEntry& entry, Push::Kind kind, vec3f linear, vec3f angular,
                  bool is_at_point) {
  WEFT_EXPECTS(kind == Push::impulse || kind == Push::force);
  const InputChecker checker("body", entry.name);
  if (entry.motion != Motion::dynamic) checker.refuse("it is not dynamic, so it takes no impulse and no force");
  const bool is_force = kind == Push::force;
  const char* const turning = is_force ? "a torque" : "an angular impulse";
  engine.pushes.bodies.push_back({checker.finite(is_force ? "a force" : "an impulse", linear),
                                  checker.finite(is_at_point ? "the point of a push" : turning, angular),
                                  {},
                                  id.index,
                                  kind,
                                  is_at_point});
}

}  // namespace

void check_settings(const Settings& settings) {
  const InputChecker checker("world");
  checker.finite("its gravity", settings.gravity);
  checker.within("its time step", settings.time_step, shortest_step, 1e3F);
  checker.within("its number of substeps", static_cast<f32>(settings.substeps), 1, 1000);
  checker.within("its greatest refinement", static_cast<f32>(settings.max_refinement), 1, 1000);
}

Engine& World::State::settled() {
  const InStep in_step(is_in_step);
  engine.wait(callbacks);
  return engine;
}

Engine& World::State::current() {
  settled().flush();
  return engine;
}

const BodyEntry& World::State::entry(BodyId id, std::string_view call) const {
  if (!engine.model.registry().contains(id))
    refuse_input(std::string(call), "the body's handle is stale: it was removed, or never added");
  return engine.model.registry().bodies[id.index];
}

const JointEntry& World::State::entry(JointId id, std::string_view call) const {
  if (!engine.model.registry().contains(id))
    refuse_input(std::string(call), "the joint's handle is stale: it or one of its bodies was removed");
  return engine.model.registry().joints[id.index];
}

World::World(const Device& device, const Settings& settings) {
  check_settings(settings);
  state_ = std::make_shared<State>(State{device, {device, settings}});
}

World::World(std::shared_ptr<State> state) : state_(std::move(state)) {}

World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

World::State& World::state() const {
  if (!state_) fail("a World was used after it was moved from");
  if (state_->is_in_step) fail("a step's callback used its world; all that it may use is in its Step");
  return *state_;
}

World World::share() {
  state();
  return World(state_);
}

const Device& World::device() const { return state().device; }
const Settings& World::settings() const { return state().engine.settings; }
std::uint64_t World::steps() const { return state().engine.clock().steps; }
double World::time() const { return state().engine.clock().time; }
bool World::contains(BodyId body) const { return state().engine.model.registry().contains(body); }
bool World::contains(JointId joint) const { return state().engine.model.registry().contains(joint); }
const std::string& World::name(BodyId body) const { return state().entry(body, "name").name; }

BodyId World::add(const BodyDef& body) { return state().settled().model.add(body); }

JointId World::add(const JointDef& joint) {
  Engine& engine = state().settled();
  if (engine.pushes.has_poses) engine.flush();
  const JointId id = engine.model.add(joint);
  wake_ends(engine, engine.model.registry().joints[id.index], Push::join);
  return id;
}

void World::remove(BodyId body) {
  state().entry(body, "remove");
  Engine& engine = state().settled();
  for (const BodyId wheel : state().remove_agent(body)) remove(wheel);
  for (const u32 joint : engine.model.joints_of(body.index)) remove_joint(engine, joint);
  engine.model.remove_body(body.index);
}

void World::remove(JointId joint) {
  state().entry(joint, "remove");
  remove_joint(state().settled(), joint.index);
}

void World::apply_impulse(BodyId body, vec3f impulse, std::optional<vec3f> point) {
  push_dynamic(state().engine, body, state().entry(body, "apply_impulse"), Push::impulse, impulse,
               point.value_or(vec3f()), point.has_value());
}

void World::apply_angular_impulse(BodyId body, vec3f impulse) {
  push_dynamic(state().engine, body, state().entry(body, "apply_angular_impulse"), Push::impulse, {}, impulse, false);
}

void World::apply_force(BodyId body, vec3f force, std::optional<vec3f> point) {
  push_dynamic(state().engine, body, state().entry(body, "apply_force"), Push::force, force, point.value_or(vec3f()),
               point.has_value());
}

void World::apply_torque(BodyId body, vec3f torque) {
  push_dynamic(state().engine, body, state().entry(body, "apply_torque"), Push::force, {}, torque, false);
}

void World::set_velocity(BodyId body, vec3f velocity, vec3f angular_velocity) {
  const BodyEntry& entry = state().entry(body, "set_velocity");
  const InputChecker checker("body", entry.name);
  if (entry.motion == Motion::fixed) checker.refuse("it is static, so it takes no velocity");
  state().engine.pushes.bodies.push_back({checker.finite("its velocity", velocity),
                                          checker.finite("its angular velocity", angular_velocity),
                                          {},
                                          body.index,
                                          Push::velocity});
}

void World::set_pose(BodyId body, const Pose& pose) {
  const BodyEntry& entry = state().entry(body, "set_pose");
  const Pose checked = InputChecker("body", entry.name).pose("its pose", pose);
  if (entry.motion == Motion::fixed) state().settled().model.note_fixed_body_moved();
  state().engine.pushes.bodies.push_back({checked.position, {}, checked.rotation, body.index, Push::pose});
  state().engine.pushes.has_poses = true;
}

void World::move_to(BodyId body, const Pose& pose, std::optional<f32> seconds) {
  const BodyEntry& entry = state().entry(body, "move_to");
  const InputChecker checker("body", entry.name);
  if (entry.motion != Motion::kinematic) checker.refuse("it is not kinematic, so it cannot be moved to a pose");
  const Pose checked = checker.pose("the pose that it moves to", pose);
  const f32 time = checker.within("the time of its move", seconds.value_or(settings().time_step), shortest_step, 1e3F);
  state().engine.pushes.bodies.push_back({checked.position, {}, checked.rotation, body.index, Push::move, false, time});
}

void World::wake(BodyId body) {
  state().entry(body, "wake");
  state().engine.pushes.bodies.push_back({.body = body.index});
}

void World::set_drive(JointId joint, std::size_t index, const Drive& drive) {
  const JointEntry& entry = state().entry(joint, "set_drive");
  const InputChecker checker("joint", entry.name);
  if (index >= entry.drives) checker.refuse("it has {} drives, so there is no drive {}", entry.drives, index);
  state().engine.pushes.drives.push_back(
      {prepare_drive(drive, checker), joint.index, entry.first_drive + static_cast<u32>(index)});
}

void World::set_gravity(vec3f gravity) {
  Engine& engine = state().engine;
  if (InputChecker("world").finite("its gravity", gravity) != engine.settings.gravity) engine.wakes_all = true;
  engine.settings.gravity = gravity;
}

void World::compile() {
  State& world = state();
  world.settled();
  const InStep in_step(world.is_in_step);
  world.engine.compile(world.callbacks);
}

void World::step() { step(settings().time_step); }

void World::step(f32 seconds) {
  State& world = state();
  if (seconds == 0) return;
  InputChecker("step").within("its length", seconds, shortest_step, 1e3F);
  const InStep in_step(world.is_in_step);
  world.engine.step(seconds, world.callbacks);
}

void World::wait() { state().settled(); }

CallbackId World::before_step(Callback callback) {
  if (!callback) fail("before_step was given an empty callback");
  wait();
  return state().callbacks.before.emplace(CallbackId(++state().callbacks.count), std::move(callback)).first->first;
}

CallbackId World::after_step(Callback callback) {
  if (!callback) fail("after_step was given an empty callback");
  wait();
  return state().callbacks.after.emplace(CallbackId(++state().callbacks.count), std::move(callback)).first->first;
}

CallbackId World::add_snapshot_part(std::string name, SnapshotPart part) {
  if (!part.save || !part.open) fail("add_snapshot_part was given an empty function");
  const CallbackId id{++state().callbacks.count};
  state().parts[id] = {std::move(name), std::move(part)};
  return id;
}

void World::remove(CallbackId callback) {
  if (state().parts.erase(callback) != 0) return;
  wait();
  state().callbacks.deformables.erase(callback);
  if (state().callbacks.fields.erase(callback) != 0) return state().engine.note_changed_fields();
  if (state().callbacks.before.erase(callback) + state().callbacks.after.erase(callback) == 0)
    refuse_input("remove", "the callback's handle is stale");
}

Body World::read(BodyId body) {
  state().entry(body, "read");
  Engine& engine = state().settled();
  if (!engine.pushes.empty()) engine.flush();
  return engine.model.body(body.index);
}

View<Body> World::bodies() { return state().current().model.views().bodies; }
View<Contact> World::contacts() { return state().settled().contacts(); }
std::vector<Event> World::take_events() { return state().settled().events.take(); }

Statistics World::statistics() {
  const Engine& engine = state().settled();
  const Registry& registry = engine.model.registry();
  const StepReport& report = engine.last_report();
  return {registry.bodies.size() - registry.free_bodies.ready.size() - registry.free_bodies.pending.size(),
          registry.joints.size() - registry.free_joints.ready.size(),
          report.needed.pairs,
          report.needed.contacts,
          report.needed.contacts - report.batch_sizes[idle_batch],
          report.needed.batches,
          engine.repeated_steps(),
          engine.last_substeps(),
          report.direct_islands,
          engine.overloads().steps(),
          engine.overloads().worst_contact(),
          engine.overloads().worst_joint()};
}

Snapshot World::snapshot() {
  std::vector<SavedPart> parts;
  for (const auto& [id, part] : state().parts) parts.push_back({part.first, part.second.save()});
  SnapshotData data = state().settled().save();
  add_agent_parts(state().engine.model, parts);
  data.parts = std::move(parts);
  state().serials.note(data.model.registry);
  return Snapshot(encode_snapshot(std::move(data)));
}

void World::restore(const Snapshot& snapshot) {
  State& world = state();
  SnapshotData data = decode_snapshot(snapshot.bytes(), "the snapshot");
  try {
    world.settled();
  } catch (const Error&) {
    // Steps that had to be dropped do not matter, as the snapshot replaces them. A failed assertion drops none.
    if (world.engine.has_queued_steps()) throw;
  }
  SerialHistory serials = world.serials;
  std::vector<u32> saved_serials;
  for (const BodyEntry& body : data.model.registry.bodies) saved_serials.push_back(body.serial);
  serials.reconcile(data, world.engine.model.registry());
  const auto handle_of = [&](BodyId saved) {
    const bool is_there =
        saved.index < saved_serials.size() && saved.serial != 0 && saved_serials[saved.index] == saved.serial;
    return is_there ? BodyId{saved.index, data.model.registry.bodies[saved.index].serial} : BodyId();
  };
  const AgentsData agents = take_agent_parts(data, handle_of);
  std::vector<std::function<void()>> opened;
  for (const auto& [id, part] : world.parts) {
    const auto saved = std::ranges::find(data.parts, part.first, &SavedPart::name);
    if (saved == data.parts.end()) continue;
    opened.push_back(part.second.open(saved->bytes, handle_of));
    data.parts.erase(saved);
  }
  Engine restored(world.device, std::move(data));
  restored.model.characters.assign(agents.characters);
  restored.model.vehicles.assign(agents.vehicles, saved_serials.size());
  world.engine = std::move(restored);
  world.serials = std::move(serials);
  for (const BuoyancyEntry& entry : world.engine.fluids)
    world.last_buoyancy = std::max(world.last_buoyancy, static_cast<u64>(entry.id));
  for (const std::function<void()>& put_in_place : opened) put_in_place();
}

}  // namespace weft::rigid
