#include "effects/roster.hpp"

#include "ir/spelling.hpp"
#include "rigid/checks.hpp"

namespace weft::effects {
namespace {

/// The words of `value`, once it is known to suit the property in each effect that has it.
std::vector<u32> checked_words(const std::vector<const Blueprint*>& blueprints, const std::string& name,
                               const Value& value) {
  const std::string place = fmt::format("the property '{}' of {}", name, blueprints[0]->words());
  Words known;
  for (const Blueprint* blueprint : blueprints) {
    for (const auto& [other, slot] : blueprint->properties) {
      known.push_back(other);
      if (other == name && name_of(slot.type) != value.type)
        refuse_input(place, "it is {}, and is given {}", name_of(slot.type), value.type);
    }
  }
  if (std::ranges::count(known, name) == 0) refuse_input(place, "there is none. {}", suggestion(name, known));
  return words_of(value, place);
}

Pose with_unit_rotation(const Pose& pose) { return {pose.position, rigid::unit_quat(pose.rotation.xyzw())}; }

}  // namespace

Roster::Roster(std::vector<const Blueprint*> blueprints, const Settings& settings)
    : blueprints_(std::move(blueprints)), settings_(settings), properties_(blueprints_.size()) {}

u32 Roster::start(const InstanceDef& def, u64 serial) {
  const Blueprint& root = *blueprints_[0];
  const Pose pose = rigid::Subject("instance of the effect", root.effect.name).pose("its pose", def.pose);
  for (const auto& [name, value] : def.properties) checked_words(blueprints_, name, value);
  if (root.trigger() != nullptr && instances.size() > free_slots_.size())
    refuse_input(root.words(), "it spawns from contacts, and so has one instance at most");

  const u32 slot =
      free_slots_.empty() ? static_cast<u32>(instances.size()) : free_slots_.extract(free_slots_.begin()).value();
  if (slot == instances.size()) instances.emplace_back();
  instances[slot] = {
      .serial = serial,
      .key = def.seed ? threefry({*def.seed, 0}, {0, 1})
                      : threefry({settings_.seed, hash_of(root.effect.name)}, {started_, 0}),
      .from = pose,
      .to = pose,
      .warming_steps = static_cast<u32>(std::ceil(root.effect.prewarm / settings_.time_step * (1 - 1e-9)))};
  ++started_;
  for (size_t i = 0; i < blueprints_.size(); ++i) {
    const std::vector<u32>& initial = blueprints_[i]->initial_properties;
    properties_[i].resize(instances.size() * initial.size());
    std::ranges::copy(initial, properties_[i].data() + slot * initial.size());
  }
  for (const auto& [name, value] : def.properties) set(slot, name, value);
  return slot;
}

void Roster::set(u32 slot, std::string_view property, const Value& value) {
  const std::string name(property);
  const std::vector<u32> words = checked_words(blueprints_, name, value);
  for (size_t i = 0; i < blueprints_.size(); ++i) {
    const Blueprint& blueprint = *blueprints_[i];
    if (const auto found = blueprint.properties.find(name); found != blueprint.properties.end())
      std::ranges::copy(words, &properties_[i][slot * blueprint.initial_properties.size() + found->second.first_word]);
  }
}

bool Roster::is_spent(u32 slot, u32 pass) const {
  const Instance& instance = instances[slot];
  const auto has_more = [&](const Spawner& spawner) { return has_births_from(spawner, instance.clock.now()); };
  return instance.last_birth_pass <= pass && instance.bursts.empty() &&
         (instance.is_stopped || std::ranges::none_of(blueprints_[0]->effect.spawn, has_more));
}

std::vector<InstanceState> Roster::still_instances() const {
  std::vector<InstanceState> states;
  states.reserve(instances.size());
  for (const Instance& each : instances)
    states.push_back({each.to, each.to, static_cast<f32>(each.clock.now()), 0, each.epoch, each.is_cleared});
  return states;
}

Pass Roster::next_pass(Pass::Kind kind) {
  return {.kind = kind, .number = ++passes_, .instances = still_instances(), .properties = properties_};
}

void Roster::advance(u32 slot, double seconds, bool with_bursts, Pass& pass) {
  Instance& instance = instances[slot];
  const double start = instance.clock.now();
  instance.clock.advance(seconds);
  ++instance.epoch;
  pass.instances[slot].seconds = static_cast<f32>(seconds);
  if (blueprints_[0]->trigger() != nullptr && with_bursts && !instance.is_stopped) {
    pass.contact_seed = instance.key.x;
    instance.last_birth_pass = pass.number;
  }

  runs_.clear();
  if (with_bursts) runs_.swap(instance.bursts);
  for (const Spawner& spawner : blueprints_[0]->effect.spawn) {
    if (!instance.is_stopped) add_runs(spawner, start, instance.clock.now(), runs_);
  }
  for (const Run& run : runs_) {
    pass.batches.push_back({with_unit_rotation(run.pose), instance.key, slot, instance.births,
                            static_cast<u32>(run.first_index), static_cast<f32>(run.first_delay),
                            static_cast<f32>(std::min(run.interval, seconds))});
    pass.firsts.push_back(static_cast<u32>(std::min<u64>(pass.births, most_births)));
    pass.births += run.count;
    instance.births += static_cast<u32>(run.count);
    instance.last_birth_pass = pass.number;
  }
}

void Roster::plan_chores(std::vector<Pass>& passes) {
  if (std::ranges::any_of(instances, &Instance::is_cleared)) passes.push_back(next_pass(Pass::Kind::clearing));
  for (u32 slot = 0; slot < instances.size(); ++slot) {
    if (!instances[slot].is_cleared) continue;
    instances[slot] = {};
    free_slots_.insert(slot);
  }
  while (std::ranges::any_of(instances, &Instance::warming_steps)) {
    Pass& pass = passes.emplace_back(next_pass(Pass::Kind::warming));
    for (u32 slot = 0; slot < instances.size(); ++slot) {
      if (instances[slot].warming_steps == 0) continue;
      --instances[slot].warming_steps;
      advance(slot, settings_.time_step, false, pass);
    }
  }
}

void Roster::plan_step(double seconds, std::vector<Pass>& passes) {
  if (instances.size() == free_slots_.size()) return;
  Pass& pass = passes.emplace_back(next_pass(Pass::Kind::step));
  for (u32 slot = 0; slot < instances.size(); ++slot) {
    Instance& instance = instances[slot];
    pass.instances[slot].from = std::exchange(instance.from, instance.to);
    if (instance.serial != 0 && instance.speed > 0) advance(slot, seconds * instance.speed, true, pass);
  }
}

}  // namespace weft::effects
