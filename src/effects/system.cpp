#include <weft/effects/terms.hpp>
#include <weft/primitives.hpp>
#include <weft/transfer.hpp>

#include "base/input_checker.hpp"
#include "effects/ribbons.hpp"
#include "effects/snapshot_format.hpp"
#include "effects/system_state.hpp"

namespace weft::effects {
namespace {

constexpr f32 longest_step = 10;
const InputChecker an_instance("instance");

/// The start of `buffer` that a pool's particles fill.
template <class T>
View<T> filled_part(const View<T>& buffer, const Pool& pool) {
  return buffer.first(std::min<size_t>(buffer.size(), pool.layout.effect.capacity)).first(pool.particles().count());
}

void check_step(double seconds) {
  InputChecker("system").within("a step's length", static_cast<f32>(seconds), 0, longest_step);
}

u64 joined_words(vec2u words) { return words.x | u64{words.y} << 32; }

}  // namespace

System::System(const Device& device, const Settings& settings) {
  InputChecker("system").within("its time step", static_cast<f32>(settings.time_step), 1e-6F, longest_step);
  state_ = std::make_shared<State>(device, Settings{intended_seconds(settings.time_step), settings.seed});
}

System::System(rigid::World& world, const Settings& settings)
    : System(world.device(), {world.settings().time_step, settings.seed}) {
  const auto calling = [weak = std::weak_ptr(state_)](void (State::*work)(const rigid::Step&)) {
    return [weak, work](const rigid::Step& step) {
      if (const std::shared_ptr<State> own = weak.lock()) ((*own).*work)(step);
    };
  };
  state_->callbacks = {world.before_step(calling(&State::save_start_bodies)), world.after_step(calling(&State::join))};
  const std::weak_ptr<State> weak = state_;
  const auto save = [weak] {
    const std::shared_ptr<State> own = weak.lock();
    return own ? own->save() : encode_snapshot({});
  };
  const auto open = [weak](std::string_view bytes, const rigid::SnapshotPart::HandleMap& handle_of) {
    const std::shared_ptr<State> own = weak.lock();
    return own ? own->open(bytes, handle_of) : std::function<void()>([] {});
  };
  state_->callbacks.insert(state_->callbacks.begin(), world.add_snapshot_part("weft::effects", {save, open}));
  state_->world = world.share();
}

System::System(System&&) noexcept = default;
System& System::operator=(System&&) noexcept = default;
System::~System() = default;

System::State& System::state() const {
  if (!state_) fail("a System was used after it was moved from");
  if (state_->is_recording) fail("a RunKernel used its system; all that it may use is in its KernelStep");
  return *state_;
}

const Device& System::device() const { return state().device; }

void System::add(const Effect& effect) {
  State& own = state();
  auto tree = std::make_shared<EffectTree>(own.device, effect, own.settings, own.cameras, own.world.has_value());
  std::vector<std::string> taken = names();
  for (const Pool& pool : tree->pools()) {
    if (std::ranges::count(taken, pool.layout.effect.name) != 0) pool.layout.refuse("its name is taken");
    taken.push_back(pool.layout.effect.name);
  }
  const auto has_pushes = [](const Pool& pool) { return pool.pushes != nullptr; };
  if (!own.has_field && std::ranges::any_of(tree->pools(), has_pushes)) {
    const auto field = [weak = std::weak_ptr(state_)](const rigid::Step& step, const View<rigid::FieldLoad>& loads) {
      const std::shared_ptr<State> alive = weak.lock();
      for (const Pushes* each : alive ? alive->pushes() : std::vector<Pushes*>()) each->record_loads(step, loads);
    };
    own.callbacks.push_back(own.world->add_field(field, "the load of particles"));
    own.has_field = true;
  }
  own.trees.push_back(std::move(tree));
}

void System::remove(std::string_view effect) {
  State& own = state();
  const auto found = own.find(effect);
  if (found.second.layout.parent != nullptr)
    refuse_input(found.second.layout.description(), "it is a child, and goes only with its parent");
  std::erase_if(own.owners, [&](const auto& owned) { return owned.second == &found.first; });
  std::erase_if(own.trees,
                [gone = &found.first](const std::shared_ptr<EffectTree>& tree) { return tree.get() == gone; });
}

std::vector<std::string> System::names() const {
  std::vector<std::string> all;
  for (const std::shared_ptr<EffectTree>& tree : state().trees) {
    for (const Pool& pool : tree->pools()) all.push_back(pool.layout.effect.name);
  }
  return all;
}

const Effect& System::effect(std::string_view name) const { return state().find(name).second.layout.effect; }

InstanceId System::start(std::string_view effect, const InstanceDef& instance) {
  State& own = state();
  const auto [tree, pool] = own.find(effect);
  if (pool.layout.parent != nullptr)
    refuse_input(pool.layout.description(), "it is a child, and starts only with its parent");
  an_instance.within("its scale", instance.scale, least_scale, greatest_scale);
  if (instance.body) own.check_body(instance.body);
  tree.reserve(tree.registry().instances.size() + 1);
  const u32 slot = tree.registry().start(instance, own.serials + 1);
  own.owners[++own.serials] = &tree;
  return {slot, own.serials};
}

void System::move(InstanceId instance, const Pose& pose) {
  const Pose checked = an_instance.pose("its pose", pose);
  Moves& moves = state().instance(instance).moves;
  moves.pose = checked;
  moves.velocity.reset();
  ++moves.count;
}

void System::move(InstanceId instance, const Pose& pose, vec3f velocity) {
  an_instance.finite("its velocity", velocity);
  move(instance, pose);
  state().instance(instance).moves.velocity = velocity;
}

void System::teleport(InstanceId instance, const Pose& pose) {
  const Pose checked = an_instance.pose("its pose", pose);
  Moves& moves = state().instance(instance).moves;
  moves.pose = moves.teleported_to = checked;
  moves.velocity.reset();
  ++moves.teleports;
}

void System::attach(InstanceId instance, rigid::BodyId body, const Pose& pose) {
  state().check_body(body);
  teleport(instance, pose);
  Instance& own = state().instance(instance);
  own.mount = {own.mount.scale, true, body};
  own.has_anchor = false;
}

void System::detach(InstanceId instance) {
  if (!state().instance(instance).mount.is_attached) return;
  teleport(instance, pose(instance));
  Mount& mount = state().instance(instance).mount;
  mount = {mount.scale};
}

Pose System::pose(InstanceId instance) {
  State& own = state();
  if (!own.instance(instance).mount.is_attached) return own.instance(instance).moves.pose;
  own.flush();
  WorldAccess access = own.world_access();
  return own.owner(instance).read_states(access)[instance.index].to;
}

void System::set_scale(InstanceId instance, f32 scale) {
  state().instance(instance).mount.scale = an_instance.within("its scale", scale, least_scale, greatest_scale);
}

void System::set(InstanceId instance, std::string_view property, const Value& value) {
  state().owner(instance).registry().set(instance.index, property, value);
}

void System::set_speed(InstanceId instance, f32 speed) {
  an_instance.within("its speed", speed, 0, greatest_speed);
  state().instance(instance).speed = speed;
}

void System::burst(InstanceId instance, u32 count, const Pose& pose) {
  const ParticleLayout& root = state().owner(instance).pools()[0].layout;
  if (root.trigger() != nullptr) refuse_input(root.description(), "it spawns from contacts, and so takes no burst");
  state().owner(instance).registry().burst(instance.index, count, an_instance.pose("a burst's pose", pose));
}

void System::stop(InstanceId instance) { state().instance(instance).is_stopped = true; }

void System::restart(InstanceId instance) {
  Instance& own = state().instance(instance);
  own.is_stopped = false;
  ++own.restarts;
}

void System::clear(InstanceId instance) {
  state().instance(instance).is_cleared = true;
  state().owners.erase(instance.serial);
}

bool System::contains(InstanceId instance) const { return state().owners.contains(instance.serial); }

std::vector<InstanceId> System::instances(std::string_view effect) const {
  const std::vector<Instance>& all = state().find(effect).first.registry().instances;
  std::vector<InstanceId> handles;
  for (u32 slot = 0; slot < all.size(); ++slot) {
    if (all[slot].serial != 0 && !all[slot].is_cleared) handles.push_back({slot, all[slot].serial});
  }
  std::ranges::sort(handles, {}, &InstanceId::serial);
  return handles;
}

void System::set_cameras(std::vector<Viewpoint> cameras) { state().cameras.set(std::move(cameras)); }

void System::set_depth(Commands& commands, const weft::Texture<Depth32>& depth) {
  copy(commands, depth, state().room_for_depths({depth.width(), depth.height()}).as<Depth32>());
}

void System::set_depth(Commands& commands, const View<f32>& depths, vec2u size) {
  if (depths.empty() || depths.size() != size_t{size.x} * size.y)
    refuse_input("the picture of depths", "it is {} x {}, and has {} values", size.x, size.y, depths.size());
  copy(commands, depths, state().room_for_depths(size));
}

Snapshot System::snapshot() { return Snapshot(state().save()); }

void System::restore(const Snapshot& snapshot) {
  State& own = state();
  const std::function<void()> put_in_place = own.open(snapshot.bytes(), std::identity());
  if (own.world) own.world->wait();
  put_in_place();
}

void System::compile() {
  State& own = state();
  if (own.world) return own.world->compile();
  Commands commands(own.device, Compiling::together);
  own.record(commands, own.plan_rehearsal(), nullptr);
  commands.compile();
}

void System::step() { step(state().settings.time_step); }

void System::step(double seconds) {
  State& own = state();
  check_step(seconds);
  if (own.world) return own.world->step(static_cast<f32>(seconds));
  Commands commands(own.device, Compiling::together);
  step(commands, seconds);
  commands.submit();
}

void System::step(Commands& commands, double seconds) {
  State& own = state();
  check_step(seconds);
  if (own.world) fail("a System beside a world takes its steps with the world's, and so cannot record one");
  if (commands.device() != own.device) fail("a System was given commands for another device");
  if (seconds != 0) own.record_alone(commands, seconds);
}

bool System::is_finished(InstanceId instance) {
  const EffectTree& tree = state().owner(instance);
  state().flush();
  return std::ranges::count(tree.finished_at(tree.read_live_counts()), instance) != 0;
}

std::vector<InstanceId> System::poll_finished() {
  std::vector<InstanceId> finished;
  for (const std::shared_ptr<EffectTree>& tree : state().trees) {
    std::optional<EffectTree::LiveCounts>& polled = tree->polled;
    if (polled && !(polled->has_particles.ready() && polled->counters.ready())) continue;
    if (polled) std::ranges::copy(tree->finished_at(*polled), std::back_inserter(finished));
    polled = tree->read_live_counts();
  }
  return finished;
}

Particles System::particles(std::string_view effect) {
  const Pool& pool = state().find(effect).second;
  state().flush();
  return pool.particles();
}

Statistics System::statistics(std::string_view effect) {
  const auto [tree, pool] = state().find(effect);
  state().flush();
  tree.registry().report_fault();
  const Counters counters = pool.checked_counters();
  return {counters.alive, joined_words(counters.spawned), joined_words(counters.dropped)};
}

std::vector<Particle> System::read(std::string_view effect) {
  const Particles all = particles(effect);
  const auto [tree, pool] = state().find(effect);
  tree.registry().report_fault();
  pool.checked_counters();
  WorldAccess access = state().world_access();
  const std::vector<InstanceState> states =
      pool.layout.space == Space::local ? tree.read_states(access) : std::vector<InstanceState>();
  const std::vector<packed_vec3f> positions = all[terms::position].read();
  const std::vector<packed_vec3f> velocities =
      all.arrays().contains("velocity") ? all[terms::velocity].read() : std::vector<packed_vec3f>(positions.size());
  const std::vector<f32> ages = all[terms::age].read();
  const std::vector<u32> ids = all[terms::id].read();
  const std::vector<u32> instances = all[terms::instance].read();
  std::vector<Particle> found;
  found.reserve(positions.size());
  for (size_t i = 0; i < positions.size(); ++i) {
    Particle& particle = found.emplace_back(Particle{positions[i], velocities[i], ages[i], ids[i], instances[i]});
    if (pool.layout.space == Space::world) continue;
    const InstanceState& frame = states.at(instances[i]);
    particle.position = frame.to * (frame.scale * particle.position);
    particle.velocity = frame.to.rotation * (frame.scale * particle.velocity) + velocity_at(frame, 0) +
                        swing_at(frame, particle.position - frame.to.position);
  }
  return found;
}

View<u32> System::sort_by_depth(Commands& commands, std::string_view effect, vec3f forward, const View<u32>& order) {
  const auto [tree, pool] = state().find(effect);
  InputChecker("sort").direction("its direction", forward);
  state().flush();
  View<u32> sorted = filled_part(order, pool);
  const View<u32> depths = filled_part(commands.scratch<u32>(sorted.size()), pool);
  WorldAccess access = state().world_access();
  pool.record_depths(commands, tree.record_poses(commands, pool, access), forward, depths, sorted);
  sort_by_key(commands, depths.as<f32>(), sorted, {.descending = true});
  return sorted;
}

View<Sprite> System::write_sprites(Commands& commands, std::string_view effect, const View<Sprite>& sprites) {
  return write_sprites(commands, effect, sprites, state().cameras.first());
}

View<Sprite> System::write_sprites(Commands& commands, std::string_view effect, const View<Sprite>& sprites,
                                   const Viewpoint& seen_from) {
  const auto [tree, pool] = state().find(effect);
  state().flush();
  View<Sprite> filled = filled_part(sprites, pool);
  WorldAccess access = state().world_access();
  pool.record_sprites(commands, tree.record_tables(commands, pool, view_state_of(seen_from), access), filled);
  return filled;
}

View<u32> System::link_ribbons(Commands& commands, std::string_view effect, const View<u32>& next) {
  const Pool& pool = state().find(effect).second;
  state().flush();
  View<u32> filled = filled_part(next, pool);
  record_ribbon_links(commands, pool, filled);
  return filled;
}

void System::write_draw_arguments(Commands& commands, std::string_view effect, u32 vertices,
                                  const View<DrawArguments>& arguments) {
  if (arguments.size() != 1) fail("write_draw_arguments takes one element, and was given {}", arguments.size());
  const View<u32> count = particles(effect).count();
  commands.write(arguments, std::array{DrawArguments{vertices, 0, 0, 0}});
  copy(commands, count, arguments.as<u32>().subspan(offsetof(DrawArguments, instance_count) / sizeof(u32), 1));
}

}  // namespace weft::effects
