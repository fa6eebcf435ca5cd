#include "effects/instance_registry.hpp"

#include "base/contract.hpp"
#include "base/input_checker.hpp"
#include "base/spelling.hpp"

namespace weft::effects {
namespace {

/// Returns the words of `value`, after checking that it suits the property in each effect that has it.
std::vector<u32> checked_words(const std::vector<const ParticleLayout*>& layouts, const std::string& name,
                               const Value& value) {
  const std::string place = fmt::format("the property '{}' of {}", name, layouts[0]->description());
  Words known;
  for (const ParticleLayout* layout : layouts) {
    for (const auto& [other, slot] : layout->properties) {
      known.push_back(other);
      if (other == name && name_of(slot.type) != value.type)
        refuse_input(place, "it is {}, and is given {}", name_of(slot.type), value.type);
    }
  }
  if (std::ranges::count(known, name) == 0) refuse_input(place, "there is none. {}", suggestion(name, known));
  return words_of(value, place);
}

/// Returns whole seconds and the rest, which keeps its precision however long an instance has run.
vec2f split_time(double time) {
  const auto whole = static_cast<f32>(std::floor(time));
  return {whole, static_cast<f32>(time - whole)};
}

/// Returns the velocity in metres for each of the instance's own seconds, which is how its particles measure theirs.
vec3f own_velocity(const Instance& instance) {
  return instance.progress.path.velocity() / (instance.speed > 0 ? instance.speed : 1);
}

void put_on(const Mount& mount, u32 slot, InstanceState& state) {
  state.scale = mount.scale;
  state.carrier.slot = mount.is_attached ? slot : rigid::none;
  state.carrier.body = mount.body;
}

Batch batch_at(const Pose& pose, u32 slot, vec2u key, u32 row, u32 teleports) {
  return {.rotation = rigid::unit_quat(pose.rotation.xyzw()),
          .position = pose.position,
          .instance = slot,
          .key = key,
          .row = row,
          .teleports = teleports};
}

}  // namespace

InstanceRegistry::InstanceRegistry(std::vector<const ParticleLayout*> layouts, const Settings& settings,
                                   const Cameras& cameras)
    : layouts_(std::move(layouts)),
      settings_(settings),
      cameras_(&cameras),
      spawners_(*layouts_[0]),
      properties_(layouts_.size()) {}

u32 InstanceRegistry::start(const InstanceDef& def, u64 serial) {
  const ParticleLayout& root = *layouts_[0];
  const Pose pose = InputChecker("instance of the effect", root.effect.name).pose("its pose", def.pose);
  for (const auto& [name, value] : def.properties) checked_words(layouts_, name, value);
  if (root.trigger() != nullptr && has_instances())
    refuse_input(root.description(), "it spawns from contacts, and so has one instance at most");

  const u32 slot =
      free_slots_.empty() ? static_cast<u32>(instances.size()) : free_slots_.extract(free_slots_.begin()).value();
  if (slot == instances.size()) instances.emplace_back();
  instances[slot] = {
      .serial = serial,
      .key = def.seed ? threefry({*def.seed, 0}, {0, 1})
                      : threefry({settings_.seed, hash_of(root.effect.name)}, {started_, 0}),
      .moves = {pose},
      .prewarm_steps = static_cast<u32>(std::ceil(root.effect.prewarm / settings_.time_step * (1 - 1e-9))),
      .mount = {def.scale, static_cast<bool>(def.body), def.body}};
  ++started_;
  for (size_t i = 0; i < layouts_.size(); ++i) {
    const std::vector<u32>& initial = layouts_[i]->initial_properties;
    properties_[i].resize(instances.size() * initial.size());
    std::ranges::copy(initial, properties_[i].data() + slot * initial.size());
  }
  for (const auto& [name, value] : def.properties) set(slot, name, value);
  return slot;
}

void InstanceRegistry::set(u32 slot, std::string_view property, const Value& value) {
  WEFT_EXPECTS(slot < instances.size());
  const std::string name(property);
  const std::vector<u32> words = checked_words(layouts_, name, value);
  for (size_t i = 0; i < layouts_.size(); ++i) {
    const ParticleLayout& layout = *layouts_[i];
    if (const auto found = layout.properties.find(name); found != layout.properties.end())
      std::ranges::copy(words, &properties_[i][slot * layout.initial_properties.size() + found->second.first_word]);
  }
}

void InstanceRegistry::burst(u32 slot, u32 count, const Pose& pose) {
  WEFT_EXPECTS(slot < instances.size());
  Instance& instance = instances[slot];
  const size_t words = layouts_[0]->initial_properties.size();
  const u32* first = properties_[0].data() + slot * words;
  instance.bursts.push_back(
      {{count, pose}, instance.moves.pose, instance.moves.teleports, {first, first + words}, instance.mount});
}

bool InstanceRegistry::is_done_spawning(u32 slot, u32 pass) const {
  WEFT_EXPECTS(slot < instances.size());
  const Instance& instance = instances[slot];
  const SpawnProgress& spawning = instance.progress.spawning;
  return instance.last_birth_pass <= pass && instance.bursts.empty() &&
         (instance.is_stopped ||
          !spawners_.has_more_births(spawning.restarts == instance.restarts ? spawning : SpawnProgress()));
}

std::vector<InstanceState> InstanceRegistry::instance_states() const {
  std::vector<InstanceState> states;
  states.reserve(instances.size());
  for (const Instance& each : instances) {
    states.push_back({.from = each.moves.pose,
                      .to = each.moves.pose,
                      .velocity = own_velocity(each),
                      .time = split_time(each.progress.clock.now()),
                      .epoch = each.progress.epoch,
                      .is_cleared = each.is_cleared,
                      .carrier = {.speed = each.speed > 0 ? each.speed : 1}});
    put_on(each.mount, static_cast<u32>(states.size() - 1), states.back());
  }
  return states;
}

Pass InstanceRegistry::next_pass(Pass::Kind kind) {
  for (Instance& each : instances) each.has_anchor = each.mount.is_attached;
  return {.kind = kind,
          .number = ++passes_,
          .slots = instances.size(),
          .instances = instance_states(),
          .properties = properties_,
          .earlier_births = births_,
          .has_attached = has_attached(),
          .view = cameras_->state()};
}

void InstanceRegistry::add_batch(u32 slot, const BirthRun& run, u32 row, u32 teleports, Pass& pass) {
  Instance& instance = instances[slot];
  Batch& batch = pass.batches.emplace_back(batch_at(run.pose, slot, instance.key, row, teleports));
  batch.first_number = instance.progress.births;
  batch.first_index = static_cast<u32>(run.first_index);
  batch.first_delay = static_cast<f32>(run.first_delay);
  batch.interval = static_cast<f32>(std::min<double>(run.interval, pass.instances[slot].seconds));
  pass.firsts.push_back(static_cast<u32>(std::min<u64>(pass.births, max_births)));
  pass.births += run.count;
  births_ += run.count;
  instance.progress.births += static_cast<u32>(run.count);
  instance.last_birth_pass = pass.number;
}

void InstanceRegistry::advance(u32 slot, double seconds, Pass& pass) {
  Instance& instance = instances[slot];
  instance.progress.clock.advance(seconds);
  ++instance.progress.epoch;
  pass.instances[slot].seconds = static_cast<f32>(seconds);
  pass.longest_seconds = std::max(pass.longest_seconds, seconds);
  if (pass.kind == Pass::Kind::step) {
    if (layouts_[0]->trigger() != nullptr && !instance.is_stopped) {
      pass.contact_seed = instance.key.x;
      instance.last_birth_pass = pass.number;
    }
    pass.undo[slot].bursts.swap(instance.bursts);
    for (const PendingBurst& burst : pass.undo[slot].bursts) {
      InstanceState then = pass.instances[slot];
      then.from = then.to = burst.instance_pose;
      put_on(burst.mount, slot, then);
      pass.has_attached = pass.has_attached || burst.mount.is_attached;
      add_batch(slot, burst.run, static_cast<u32>(pass.instances.size()), burst.teleports, pass);
      pass.instances.push_back(then);
      pass.properties[0].insert(pass.properties[0].end(), burst.properties.begin(), burst.properties.end());
    }
  }
  if (!instance.is_stopped) add_births(slot, seconds, pass);
}

void InstanceRegistry::add_births(u32 slot, double seconds, Pass& pass) {
  Instance& instance = instances[slot];
  SpawnProgress& spawning = instance.progress.spawning;
  if (spawning.restarts != instance.restarts) spawning = {.restarts = instance.restarts};
  const size_t words = layouts_[0]->initial_properties.size();
  const SpawnInput input{threefry(instance.key, {instance.restarts, 4}).x,
                         std::span(properties_[0]).subspan(slot * words, words), fault_};
  runs_.clear();
  spawners_.advance(input, seconds, spawning, runs_);
  for (const BirthRun& run : runs_) add_batch(slot, run, slot, instance.moves.teleports, pass);

  const auto count = static_cast<u32>(spawners_.spaced().size());
  if (pass.kind != Pass::Kind::step || count == 0) return;
  for (u32 i = 0; i < count; ++i) {
    const auto& [per_meter, pose] = spawners_.spaced()[i];
    pass.spacings.push_back({static_cast<f32>(per_meter(input, spawning.clock.now() - seconds / 2, 0)),
                             slot * count + i, instance.progress.has_odometers ? 0U : 1U});
    pass.spaced_batches.push_back(batch_at(pose, slot, threefry(instance.key, {i, 3}), slot, instance.moves.teleports));
  }
  instance.progress.has_odometers = true;
  instance.last_birth_pass = pass.number;
}

bool InstanceRegistry::is_seen(const Instance& instance) const {
  const f32 radius = layouts_[0]->effect.visible_radius;
  return radius == infinity || instance.mount.is_attached ||
         cameras_->sees(instance.moves.pose.position, instance.mount.scale * radius);
}

bool InstanceRegistry::has_attached() const {
  return std::ranges::any_of(instances, [](const Instance& each) { return each.mount.is_attached; });
}

void InstanceRegistry::check_bodies(const std::function<bool(rigid::BodyId)>& exists) {
  for (Instance& each : instances) {
    if (!each.mount.body || exists(each.mount.body)) continue;
    each.is_stopped = true;
    each.mount = {each.mount.scale, each.has_anchor};
    if (!each.has_anchor) each.bursts.clear();
  }
}

void InstanceRegistry::report_fault() {
  if (!fault_.empty()) layouts_[0]->refuse("{}", std::exchange(fault_, {}));
}

RegistryState InstanceRegistry::save() const {
  WEFT_EXPECTS(!has_maintenance());
  return {instances, properties_, started_, passes_, births_};
}

bool InstanceRegistry::fits(const RegistryState& state) const {
  const auto has_its_tables = [&](const Instance& each) {
    const size_t cycles = each.progress.spawning.cycles.size();
    return (cycles == 0 || cycles == spawners_.count_live()) &&
           (each.bursts.empty() || layouts_[0]->trigger() == nullptr) &&
           std::ranges::all_of(each.bursts, [&](const PendingBurst& burst) {
             return burst.properties.size() == layouts_[0]->initial_properties.size();
           });
  };
  return std::ranges::all_of(state.instances, has_its_tables) &&
         std::ranges::equal(state.properties, layouts_,
                            [&](const std::vector<u32>& table, const ParticleLayout* layout) {
                              return table.size() == state.instances.size() * layout->initial_properties.size();
                            });
}

void InstanceRegistry::restore(RegistryState state) {
  instances = std::move(state.instances);
  properties_ = std::move(state.properties);
  properties_.resize(layouts_.size());
  started_ = state.started;
  passes_ = state.passes;
  births_ = state.births;
  pending_maintenance_.clear();
  fault_.clear();
  free_slots_.clear();
  for (u32 slot = 0; slot < instances.size(); ++slot) {
    if (instances[slot].serial == 0) free_slots_.insert(slot);
  }
}

bool InstanceRegistry::has_maintenance() const {
  return !pending_maintenance_.empty() || std::ranges::any_of(instances, [](const Instance& each) {
    return each.is_cleared || each.prewarm_steps != 0;
  });
}

void InstanceRegistry::plan_maintenance(std::vector<Pass>& passes) {
  std::ranges::move(pending_maintenance_, std::back_inserter(passes));
  pending_maintenance_.clear();
  if (std::ranges::any_of(instances, &Instance::is_cleared)) passes.push_back(next_pass(Pass::Kind::clearing));
  for (u32 slot = 0; slot < instances.size(); ++slot) {
    if (!instances[slot].is_cleared) continue;
    instances[slot] = {};
    free_slots_.insert(slot);
  }
  while (std::ranges::any_of(instances, &Instance::prewarm_steps)) {
    Pass& pass = passes.emplace_back(next_pass(Pass::Kind::prewarming));
    for (u32 slot = 0; slot < instances.size(); ++slot) {
      if (instances[slot].prewarm_steps == 0) continue;
      --instances[slot].prewarm_steps;
      advance(slot, settings_.time_step, pass);
    }
  }
}

void InstanceRegistry::plan_step(double seconds, std::vector<Pass>& passes) {
  if (!has_instances()) return;
  Pass& pass = passes.emplace_back(next_pass(Pass::Kind::step));
  pass.undo.reserve(instances.size());
  for (u32 slot = 0; slot < instances.size(); ++slot) {
    Instance& instance = instances[slot];
    pass.undo.push_back({instance.serial, instance.progress});
    if (instance.serial == 0) continue;
    InstanceState& state = pass.instances[slot];
    state.from = instance.progress.path.advance(instance.moves, seconds);
    state.to = instance.progress.path.pose();
    state.velocity = own_velocity(instance);
    if (instance.speed > 0 && is_seen(instance)) advance(slot, seconds * instance.speed, pass);
  }
}

void InstanceRegistry::roll_back(std::vector<Pass> passes) {
  if (!passes.empty() && passes.back().kind == Pass::Kind::step) {
    for (size_t slot = 0; const Pass::Undo& undo : passes.back().undo) {
      Instance& instance = instances[slot++];
      if (instance.serial != undo.serial) continue;
      instance.progress = undo.progress;
      instance.bursts.insert(instance.bursts.begin(), undo.bursts.begin(), undo.bursts.end());
    }
    passes.pop_back();
  }
  pending_maintenance_.insert(pending_maintenance_.begin(), passes.begin(), passes.end());
}

}  // namespace weft::effects
