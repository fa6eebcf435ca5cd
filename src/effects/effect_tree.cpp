#include "effects/effect_tree.hpp"

#include <weft/effects/terms.hpp>
#include <weft/primitives.hpp>

#include "step_kernels.weft.hpp"

namespace weft::effects {

namespace {

void add_layouts(const Effect& effect, ParticleLayout* parent, std::deque<ParticleLayout>& layouts) {
  ParticleLayout& layout = layouts.emplace_back(effect, parent);
  for (const Effect& child : effect.children) add_layouts(child, &layout, layouts);
}

/// Makes the layouts, and returns a program for each. Compiling may add columns, so it repeats until none is added.
std::vector<Program> compile_tree(const Effect& root, std::deque<ParticleLayout>& layouts) {
  add_layouts(root, nullptr, layouts);
  const auto words = [&] {
    u32 sum = 0;
    for (const ParticleLayout& layout : layouts) sum += layout.all_words();
    return sum;
  };
  std::vector<Program> programs;
  for (u32 before = 0; std::exchange(before, words()) != words();) {
    programs.clear();
    for (ParticleLayout& layout : layouts) programs.push_back(compile_program(layout));
  }
  return programs;
}

}  // namespace

bool needs_world(const Effect& effect) {
  const auto follows = [](const Spawner& spawner) { return std::holds_alternative<OnContact>(spawner); };
  return has_any_of<CollideWithBodies>(effect) || std::ranges::any_of(effect.spawn, follows) ||
         std::ranges::any_of(effect.children, needs_world);
}

double device_bytes(const Effect& root) {
  std::deque<ParticleLayout> layouts;
  compile_tree(root, layouts);
  double bytes = 0;
  for (const ParticleLayout& layout : layouts) bytes += pool_bytes(layout);
  return bytes;
}

EffectTree::EffectTree(const Device& device, Effect effect, const Settings& settings, bool has_world)
    : device_(device), root_(std::move(effect)) {
  const std::vector<Program> programs = compile_tree(root_, layouts_);
  if (!has_world && needs_world(root_)) layouts_[0].refuse("it meets bodies, and its system was made with no world");
  for (const ParticleLayout& layout : layouts_) {
    const auto parent = std::ranges::find(pools_, layout.parent, [](const Pool& pool) { return &pool.layout; });
    pools_.emplace_back(device, layout, programs[pools_.size()], parent == pools_.end() ? nullptr : &*parent);
  }
  registry_ = new_registry(settings);
}

InstanceRegistry EffectTree::new_registry(const Settings& settings) const {
  std::vector<const ParticleLayout*> each;
  each.reserve(layouts_.size());
  for (const ParticleLayout& layout : layouts_) each.push_back(&layout);
  return {each, settings};
}

std::vector<Pass> EffectTree::plan_rehearsal(const Settings& settings) const {
  InstanceRegistry stand_in = new_registry(settings);
  const u32 slot = stand_in.start({}, 1);
  if (layouts_[0].trigger() == nullptr) stand_in.burst(slot, 1, {});
  std::vector<Pass> passes;
  stand_in.plan_step(settings.time_step, passes);
  return passes;
}

size_t EffectTree::index_of(const Pool& pool) const {
  return static_cast<size_t>(std::ranges::find(pools_, &pool, [](const Pool& each) { return &each; }) - pools_.begin());
}

void EffectTree::record(Commands& commands, const Pass& pass, WorldAccess& world_access) const {
  const Buffer<InstanceState> instances = uploaded(commands, pass.instances);
  for (const Round& round : pools_[0].rounds(pass)) {
    std::vector<Pool::Work> work;
    work.reserve(pools_.size());
    for (const Pool& pool : pools_) {
      const Tables tables{instances, uploaded(commands, pass.properties[work.size()])};
      const Pool::Work* of_parent = pool.parent != nullptr ? &work[index_of(*pool.parent)] : nullptr;
      work.push_back(pool.record(commands, round, tables, of_parent, world_access));
    }
    for (size_t i = 0; i < pools_.size(); ++i) pools_[i].record_compaction(commands, work[i]);
  }
}

Tables EffectTree::record_tables(Commands& commands, const Pool& pool) const {
  return {uploaded(commands, registry_->instance_states()), uploaded(commands, registry_->properties(index_of(pool)))};
}

EffectTree::LiveCounts EffectTree::read_live_counts() const {
  Commands commands(device_);
  const Buffer<u32> has_particles = commands.scratch<u32>(registry_->instances.size());
  zero(commands, has_particles);
  for (const Pool& pool : pools_) {
    const View<u32> instances = pool.particles()[terms::instance];
    commands.dispatch_over(mark_live_instances, {instances, has_particles}, instances);
  }
  LiveCounts live{commands.read(has_particles), commands.read(pools_[0].counters())};
  commands.submit();
  return live;
}

std::vector<InstanceId> EffectTree::finished_at(const LiveCounts& live) const {
  const std::vector<u32> has_particles = live.has_particles.get();
  const u32 pass = live.counters.get()[0].pass;
  std::vector<InstanceId> finished;
  for (u32 slot = 0; slot < has_particles.size(); ++slot) {
    const Instance& instance = registry_->instances[slot];
    if (instance.serial != 0 && !instance.is_cleared && has_particles[slot] == 0 &&
        registry_->is_done_spawning(slot, pass))
      finished.push_back({slot, instance.serial});
  }
  return finished;
}

}  // namespace weft::effects
