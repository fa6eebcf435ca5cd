#include "effects/system_state.hpp"

#include <weft/transfer.hpp>

#include "base/spelling.hpp"
#include "effects/snapshot_format.hpp"
#include "runtime/recorder.hpp"

namespace weft::effects {

System::State::~State() {
  try {
    for (const rigid::CallbackId callback : callbacks) {
      if (world) world->remove(callback);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the callbacks outlive this, and do nothing
  }
}

Plan System::State::plan(std::optional<double> seconds, const rigid::Step* step) {
  for (const std::shared_ptr<EffectTree>& tree : trees) {
    if (seconds || tree->registry().has_maintenance()) tree->check_cameras();
  }
  Plan planned;
  for (const std::shared_ptr<EffectTree>& tree : trees) {
    if (world)
      tree->registry().check_bodies(
          [&](rigid::BodyId body) { return step != nullptr ? step->contains(body) : world->contains(body); });
    std::vector<Pass> passes;
    tree->registry().plan_maintenance(passes);
    if (seconds) tree->registry().plan_step(intended_seconds(*seconds), passes);
    if (!passes.empty()) planned.emplace_back(tree, std::move(passes));
  }
  return planned;
}

Plan System::State::plan_rehearsal() const {
  Plan planned;
  for (const std::shared_ptr<EffectTree>& tree : trees) planned.emplace_back(tree, tree->plan_rehearsal(settings));
  return planned;
}

void System::State::record(Commands& commands, const Plan& planned, const rigid::Step* step) {
  WorldAccess access(world ? &*world : nullptr, step, starts ? &*starts : nullptr,
                     static_cast<f32>(settings.time_step));
  is_recording = true;
  const std::unique_ptr<bool, void (*)(bool*)> until_the_end(&is_recording, [](bool* flag) { *flag = false; });
  for (const auto& [tree, passes] : planned) {
    for (const Pass& pass : passes) tree->record(commands, pass, access);
  }
}

void System::State::record_alone(Commands& commands, std::optional<double> seconds) {
  Plan planned = plan(seconds, nullptr);
  try {
    const weft::detail::Transaction transaction(commands);
    record(commands, planned, nullptr);
  } catch (...) {
    for (auto& [tree, passes] : planned) tree->registry().roll_back(std::move(passes));
    throw;
  }
}

void System::State::save_start_bodies(const rigid::Step& step) {
  const auto meets = [](const std::shared_ptr<EffectTree>& tree) {
    return needs_world(tree->pools()[0].layout.effect) || tree->registry().has_attached();
  };
  // A step that is recorded again may have had instances that are gone by now.
  if (std::ranges::none_of(trees, meets) && !step.is_repeat) return starts.reset();
  if (!starts || starts->size() != step.bodies.size())
    starts.emplace(device, step.bodies.size(), "bodies before a step");
  copy(step.commands, step.bodies, *starts);
}

std::vector<Pushes*> System::State::pushes() const {
  std::vector<Pushes*> all;
  for (const std::shared_ptr<EffectTree>& tree : trees) {
    for (const Pool& pool : tree->pools()) {
      if (pool.pushes) all.push_back(pool.pushes.get());
    }
  }
  return all;
}

void System::State::roll_back_dropped_plans(u64 next_step) {
  if (plans.empty() || plans.front().first + 1 == next_step) return;
  // A world that has been restored from a snapshot counts its steps anew too, so only the device knows which have run.
  const bool has_gone_back = next_step <= plans.front().first;
  for (; !plans.empty() && (!has_gone_back || plans.front().first >= next_step); plans.pop_front()) {
    for (auto& [tree, passes] : plans.front().second) {
      if (tree->pools()[0].counters().read()[0].pass < passes.back().number)
        tree->registry().roll_back(std::move(passes));
    }
  }
}

void System::State::join(const rigid::Step& step) {
  // A world queues at most three steps, so this covers all that it may record again.
  constexpr size_t max_kept = 8;
  for (Pushes* each : pushes()) each->record_unloading(step);
  if (step.is_rehearsal) return record(step.commands, plan_rehearsal(), &step);
  if (!step.is_repeat) {
    roll_back_dropped_plans(step.index);
    plans.emplace_front(step.index, plan(step.seconds, &step));
    if (plans.size() > max_kept) plans.pop_back();
  }
  const auto found = std::ranges::find(plans, step.index, &std::pair<u64, Plan>::first);
  if (found != plans.end()) record(step.commands, found->second, &step);
}

void System::State::flush() {
  if (world) {
    world->wait();
    roll_back_dropped_plans(world->steps());
  }
  plans.clear();
  const auto has_maintenance = [](const std::shared_ptr<EffectTree>& tree) {
    return tree->registry().has_maintenance();
  };
  if (std::ranges::none_of(trees, has_maintenance)) return;
  Commands commands(device, Compiling::together);
  record_alone(commands, std::nullopt);
  commands.submit();
}

std::string System::State::save() {
  flush();
  std::vector<TreeState> saved;
  for (const std::shared_ptr<EffectTree>& tree : trees) {
    if (world) tree->registry().check_bodies([&](rigid::BodyId body) { return world->contains(body); });
    saved.push_back(tree->save());
  }
  return encode_snapshot(std::move(saved));
}

std::function<void()> System::State::open(std::string_view bytes, const rigid::SnapshotPart::HandleMap& handle_of) {
  const std::string place = "the snapshot";
  check_snapshot_header(bytes, place);
  std::vector<TreeState> saved = decode_snapshot(bytes, place);
  const auto states = std::make_shared<std::vector<TreeState>>(trees.size());
  for (size_t i = 0; i < trees.size(); ++i) {
    const auto found = std::ranges::find(saved, trees[i]->pools()[0].layout.effect.name,
                                         [](const TreeState& each) { return each.pools[0].name; });
    if (found == saved.end()) continue;
    trees[i]->check(*found, place);
    trees[i]->reserve(found->registry.instances.size());
    for (Instance& each : found->registry.instances) {
      each.mount.body = handle_of(each.mount.body);
      for (PendingBurst& burst : each.bursts) burst.mount.body = handle_of(burst.mount.body);
    }
    for (PoolState& pool : found->pools) {
      for (auto& [body, carried] : pool.loads) carried.serial = handle_of({body, carried.serial}).serial;
    }
    (*states)[i] = std::move(*found);
    saved.erase(found);
  }
  return [this, states] {
    plans.clear();
    owners.clear();
    for (size_t i = 0; i < trees.size(); ++i) {
      trees[i]->restore(std::move((*states)[i]), world ? world->bodies().size() : 0);
      for (const Instance& each : trees[i]->registry().instances) {
        if (each.serial != 0) owners[each.serial] = trees[i].get();
        serials = std::max(serials, each.serial);
      }
    }
  };
}

View<f32> System::State::room_for_depths(vec2u size) {
  if (cameras.empty()) refuse_input("the picture of depths", "it needs the camera that saw it; call set_cameras first");
  flush();
  const size_t pixels = size_t{size.x} * size.y;
  const std::optional<View<f32>>& last = cameras.depths();
  View<f32> depths = last && last->size() == pixels ? *last : View<f32>(Buffer<f32>(device, pixels, "depths"));
  cameras.set_depths(depths, size);
  return depths;
}

void System::State::check_body(rigid::BodyId body) const {
  if (!world) refuse_input("the instance", "it is to ride on a body, and its system was made with no world");
  if (!world->contains(body))
    refuse_input("the instance", "its body's handle is stale: it was removed, or never added");
}

std::pair<EffectTree&, const Pool&> System::State::find(std::string_view effect) const {
  Words known;
  for (const std::shared_ptr<EffectTree>& tree : trees) {
    for (const Pool& pool : tree->pools()) {
      if (known.emplace_back(pool.layout.effect.name) == effect) return {*tree, pool};
    }
  }
  refuse_input(fmt::format("the effect '{}'", effect), "the system has none of that name. {}",
               suggestion(effect, known));
}

EffectTree& System::State::owner(InstanceId id) const {
  const auto found = owners.find(id.serial);
  if (found != owners.end()) {
    const std::vector<Instance>& instances = found->second->registry().instances;
    if (id.index < instances.size() && instances[id.index].serial == id.serial) return *found->second;
  }
  refuse_input("the instance", "its handle is stale: it was cleared, or never started");
}

}  // namespace weft::effects
