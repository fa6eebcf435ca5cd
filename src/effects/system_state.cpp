#include "effects/system_state.hpp"

#include <weft/transfer.hpp>

#include "base/spelling.hpp"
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

Plan System::State::plan(std::optional<double> seconds) {
  Plan planned;
  for (const std::shared_ptr<EffectTree>& tree : trees) {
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
  WorldAccess world_access(world ? &*world : nullptr, step, starts ? &*starts : nullptr,
                           static_cast<f32>(settings.time_step));
  is_recording = true;
  const std::unique_ptr<bool, void (*)(bool*)> until_the_end(&is_recording, [](bool* flag) { *flag = false; });
  for (const auto& [tree, passes] : planned) {
    for (const Pass& pass : passes) tree->record(commands, pass, world_access);
  }
}

void System::State::record_alone(Commands& commands, std::optional<double> seconds) {
  Plan planned = plan(seconds);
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
    return needs_world(tree->pools()[0].layout.effect);
  };
  if (std::ranges::none_of(trees, meets)) return starts.reset();
  if (!starts || starts->size() != step.bodies.size())
    starts.emplace(device, step.bodies.size(), "bodies before a step");
  copy(step.commands, step.bodies, *starts);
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
  if (step.is_rehearsal) return record(step.commands, plan_rehearsal(), &step);
  if (!step.is_repeat) {
    roll_back_dropped_plans(step.index);
    plans.emplace_front(step.index, plan(step.seconds));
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
