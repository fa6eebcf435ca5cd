#include "effects/effect_tree.hpp"

#include <weft/effects/terms.hpp>
#include <weft/primitives.hpp>

#include "effects/grown_buffer.hpp"
#include "instance_kernels.weft.hpp"
#include "runtime/staged.hpp"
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
  const Spawners checked(layouts[0]);
  double bytes = 0;
  for (const ParticleLayout& layout : layouts) bytes += pool_bytes(layout);
  return bytes;
}

EffectTree::EffectTree(const Device& device, Effect effect, const Settings& settings, const Cameras& cameras,
                       bool has_world)
    : device_(device), root_(std::move(effect)), cameras_(cameras), has_world_(has_world) {
  std::vector<Program> programs = compile_tree(root_, layouts_);
  for (ParticleLayout& layout : layouts_) layout.max_bank_words = choose_bank_words(device, layout);
  if (std::ranges::any_of(layouts_, [](const ParticleLayout& layout) { return layout.count_banks() > 1; }))
    std::ranges::transform(layouts_, programs.begin(), compile_program);
  if (!has_world && needs_world(root_)) layouts_[0].refuse("it meets bodies, and its system was made with no world");
  for (ParticleLayout& layout : layouts_) {
    const auto parent = std::ranges::find(pools_, layout.parent, [](const Pool& pool) { return &pool.layout; });
    pools_.emplace_back(device, layout, programs[pools_.size()], parent == pools_.end() ? nullptr : &*parent);
  }
  registry_ = new_registry(settings);
  reserve(1);
}

void EffectTree::reserve(size_t slots) {
  if (has_world_) grow(anchors_, slots);
  grow(odometers_, slots * layouts_[0].count_distance_spawners());
}

void EffectTree::check_cameras() const {
  if (!cameras_.empty() || !registry_->has_instances()) return;
  for (const ParticleLayout& layout : layouts_) {
    if (layout.reads_camera)
      layout.refuse(
          "its particles go by the camera, and there is none. Give the scene's camera a position, or call set_cameras");
  }
}

InstanceRegistry EffectTree::new_registry(const Settings& settings) const {
  std::vector<const ParticleLayout*> each;
  each.reserve(layouts_.size());
  for (const ParticleLayout& layout : layouts_) each.push_back(&layout);
  return {each, settings, cameras_};
}

std::vector<Pass> EffectTree::plan_rehearsal(const Settings& settings) const {
  InstanceRegistry stand_in = new_registry(settings);
  const u32 slot = stand_in.start({}, 1);
  // One batch alone would need no search for the sources of its births.
  for (int i = 0; i < 2 && layouts_[0].trigger() == nullptr; ++i) stand_in.burst(slot, 1, {});
  std::vector<Pass> passes;
  stand_in.instances[slot].mount.is_attached = has_world_;
  stand_in.plan_step(settings.time_step, passes);
  return passes;
}

size_t EffectTree::index_of(const Pool& pool) const {
  return static_cast<size_t>(std::ranges::find(pools_, &pool, [](const Pool& each) { return &each; }) - pools_.begin());
}

void EffectTree::record(Commands& commands, const Pass& pass, WorldAccess& world_access) const {
  const Buffer<InstanceState> instances = staged(commands, pass.instances);
  if (pass.has_attached) {
    // Before its step, an instance is where its body was when the world's step began.
    const bool is_step = pass.kind == Pass::Kind::step;
    const f32 ago = is_step || world_access.step == nullptr ? 0 : world_access.step->seconds;
    const size_t slots = is_step ? pass.slots : instances.size();
    for (const bool are_bursts : {true, false}) {
      const View<InstanceState> rows =
          are_bursts ? instances.subspan(slots, instances.size() - slots) : instances.first(slots);
      commands.dispatch_over(
          follow_bodies, {Following{ago, is_step, !are_bursts}, world_access.rewound(commands), anchors_, rows}, rows);
    }
  }
  const bool reads_view = std::ranges::any_of(layouts_, &ParticleLayout::reads_view);
  const Buffer<ViewState> view = staged(commands, std::vector(reads_view ? 1 : 0, pass.view));
  const View<f32> depths = cameras_.depths().value_or(no_depths_);
  for (const Round& round : pools_[0].rounds(pass)) {
    std::vector<Pool::Work> work;
    work.reserve(pools_.size());
    for (const Pool& pool : pools_) {
      const Tables tables{instances, staged(commands, pass.properties[work.size()]), view, depths, odometers_};
      const Pool::Work* of_parent = pool.parent != nullptr ? &work[index_of(*pool.parent)] : nullptr;
      work.push_back(pool.record(commands, round, tables, of_parent, world_access));
    }
    for (size_t i = 0; i < pools_.size(); ++i) pools_[i].record_compaction(commands, work[i]);
  }
}

Buffer<InstanceState> EffectTree::record_states(Commands& commands, WorldAccess& world_access) const {
  Buffer<InstanceState> states = staged(commands, registry_->instance_states());
  if (registry_->has_attached())
    commands.dispatch_over(follow_bodies, {Following{0, true, false}, world_access.rewound(commands), anchors_, states},
                           states);
  return states;
}

Tables EffectTree::record_poses(Commands& commands, const Pool& pool, WorldAccess& world_access) const {
  Tables tables = no_tables(no_depths_.first(0).as<u32>());
  if (pool.layout.space == Space::local) tables.instances = record_states(commands, world_access);
  return tables;
}

Tables EffectTree::record_tables(Commands& commands, const Pool& pool, const ViewState& view,
                                 WorldAccess& world_access) const {
  return {record_states(commands, world_access), staged(commands, registry_->properties(index_of(pool))),
          staged(commands, std::vector{view}), no_depths_, odometers_};
}

std::vector<InstanceState> EffectTree::read_states(WorldAccess& world_access) const {
  if (!registry_->has_attached()) return registry_->instance_states();
  Commands commands(device_);
  const Readback<InstanceState> states = commands.read(record_states(commands, world_access));
  commands.submit();
  return states.get();
}

TreeState EffectTree::save() const {
  TreeState state{registry_->save()};
  for (const Pool& pool : pools_) state.pools.push_back(pool.save());
  const std::vector<Instance>& instances = state.registry.instances;
  const size_t each = layouts_[0].count_distance_spawners();
  if (registry_->has_attached()) state.anchors = anchors_.first(instances.size()).read();
  state.odometers = odometers_.first(instances.size() * each).read();
  return state;
}

void EffectTree::check(const TreeState& state, const std::string& place) const {
  const std::string name = layouts_[0].description();
  if (!std::ranges::equal(state.pools, layouts_, {}, &PoolState::name,
                          [](const ParticleLayout& layout) { return layout.effect.name; }))
    refuse_input(place, "{} had other children when it was taken", name);
  const std::vector<Instance>& instances = state.registry.instances;
  const auto is_instance = [&](u32 slot) { return slot < instances.size() && instances[slot].serial != 0; };
  for (const Pool& pool : pools_) {
    const PoolState& saved = state.pools[index_of(pool)];
    const std::string own = pool.layout.description();
    if (saved.signature != pool.signature())
      refuse_input(place, "{} had other attributes or properties when it was taken. It now has {}", own,
                   pool.signature());
    if (saved.counters.alive > pool.layout.effect.capacity)
      refuse_input(place, "it has {} particles of {}, whose capacity is {}", saved.counters.alive, own,
                   pool.layout.effect.capacity);
    if (saved.words.size() != size_t{saved.counters.alive} * pool.layout.attribute_words() ||
        !std::ranges::all_of(pool.instances_in(saved), is_instance))
      refuse_input(place, "it has been altered: the particles of {} do not fit together", own);
  }
  const bool has_trigger = layouts_[0].trigger() != nullptr;
  if (!registry_->fits(state.registry) || state.anchors.size() > instances.size() ||
      state.odometers.size() != instances.size() * layouts_[0].count_distance_spawners() ||
      (!has_trigger && state.odometers.empty() && state.registry.births < state.pools[0].counters.alive))
    refuse_input(place, "{} had other spawners when it was taken", name);
  const auto is_attached = [](const Instance& each) {
    return each.mount.is_attached ||
           std::ranges::any_of(each.bursts, [](const PendingBurst& burst) { return burst.mount.is_attached; });
  };
  if (!has_world_ && std::ranges::any_of(instances, is_attached))
    refuse_input(place, "an instance of {} is attached to a body, and this system has no world", name);
}

void EffectTree::restore(TreeState state, size_t bodies) {
  reserve(state.registry.instances.size());
  if (has_world_) anchors_.first(state.anchors.size()).write(state.anchors);
  odometers_.first(state.odometers.size()).write(state.odometers);
  state.pools.resize(pools_.size());
  for (const Pool& pool : pools_) pool.restore(state.pools[index_of(pool)], bodies);
  registry_->restore(std::move(state.registry));
  polled.reset();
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
