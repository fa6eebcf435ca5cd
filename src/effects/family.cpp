#include "effects/family.hpp"

#include <weft/effects/terms.hpp>
#include <weft/primitives.hpp>

#include "step_kernels.weft.hpp"

namespace weft::effects {

Family::Family(const Device& device, Effect effect, const Settings& settings, bool has_world)
    : device_(device), root_(std::move(effect)) {
  add_blueprints(root_, nullptr);
  const auto meets_bodies = [](const Update& update) { return std::holds_alternative<CollideWithBodies>(update); };
  std::vector<const Blueprint*> each;
  for (Blueprint& blueprint : blueprints_) {
    if (!has_world &&
        (blueprint.trigger_as<OnContact>() != nullptr || std::ranges::any_of(blueprint.effect.update, meets_bodies)))
      blueprint.refuse("it meets bodies, and its system was made with no world");
    each.push_back(&blueprint);
  }
  const auto words = [&] {
    u32 sum = 0;
    for (const Blueprint& blueprint : blueprints_) sum += blueprint.all_words();
    return sum;
  };
  std::vector<Program> programs;
  for (u32 before = 0; std::exchange(before, words()) != words();) {
    programs.clear();
    for (Blueprint& blueprint : blueprints_) programs.push_back(compile_program(blueprint));
  }
  for (const Blueprint& blueprint : blueprints_) {
    const auto parent = std::ranges::find(pools_, blueprint.parent, [](const Pool& pool) { return &pool.blueprint; });
    pools_.emplace_back(device, blueprint, programs[pools_.size()], parent == pools_.end() ? nullptr : &*parent);
  }
  roster_.emplace(each, settings);
}

void Family::add_blueprints(const Effect& effect, Blueprint* parent) {
  Blueprint& blueprint = blueprints_.emplace_back(effect, parent);
  for (const Effect& child : effect.children) add_blueprints(child, &blueprint);
}

void Family::record(Commands& commands, const Pass& pass, Surroundings& surroundings) const {
  const Buffer<InstanceState> instances = uploaded(commands, pass.instances);
  for (size_t i = 0; i < pools_.size(); ++i)
    pools_[i].record(commands, pass, {instances, uploaded(commands, pass.properties[i])}, surroundings);
}

Tables Family::record_tables(Commands& commands, const Pool& pool) const {
  const Pass pass = roster_->still();
  const auto index = std::ranges::find(pools_, &pool, [](const Pool& each) { return &each; }) - pools_.begin();
  return {uploaded(commands, pass.instances), uploaded(commands, pass.properties[static_cast<size_t>(index)])};
}

Family::Census Family::take_census() const {
  Commands commands(device_);
  const Buffer<u32> has_particles = commands.scratch<u32>(roster_->instances.size());
  zero(commands, has_particles);
  for (const Pool& pool : pools_) {
    const View<u32> instances = pool.particles()[terms::instance];
    commands.dispatch_over(note_instances, {instances, has_particles}, instances);
  }
  Census census{commands.read(has_particles), commands.read(pools_[0].tally())};
  commands.submit();
  return census;
}

std::vector<InstanceId> Family::finished_at(const Census& census) const {
  const std::vector<u32> has_particles = census.has_particles.get();
  const u32 pass = census.tally.get()[0].pass;
  std::vector<InstanceId> finished;
  for (u32 slot = 0; slot < has_particles.size(); ++slot) {
    const Instance& instance = roster_->instances[slot];
    if (instance.serial != 0 && !instance.is_cleared && has_particles[slot] == 0 && roster_->is_spent(slot, pass))
      finished.push_back({slot, instance.serial});
  }
  return finished;
}

void record_ribbon_links(Commands& commands, const Particles& particles, const View<u32>& next) {
  const View<u32> ribbons = particles[terms::ribbon];
  const View<u32> order = commands.scratch<u32>(next.size()).first(particles.count());
  const View<u32> keys = commands.scratch<u32>(next.size()).first(particles.count());
  iota(commands, order);
  for (const Attribute<u32>* attribute : {&terms::ribbon, &terms::instance}) {
    gather(commands, order, particles.arrays().at(attribute->text).words, keys);
    sort_by_key(commands, keys, order);
  }
  commands.dispatch_over(link_points, {order, particles[terms::instance], ribbons, next}, order);
}

}  // namespace weft::effects
