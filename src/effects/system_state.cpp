#include "effects/system_state.hpp"

#include "ir/spelling.hpp"

namespace weft::effects {

System::State::~State() {
  try {
    if (world) world->remove(callback);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the callback outlives this, and does nothing
  }
}

Plan System::State::plan(std::optional<double> seconds) {
  Plan planned;
  for (const std::shared_ptr<Family>& family : families) {
    std::vector<Pass> passes;
    family->roster().plan_chores(passes);
    if (seconds) family->roster().plan_step(intended_seconds(*seconds), passes);
    if (!passes.empty()) planned.emplace_back(family, std::move(passes));
  }
  return planned;
}

void System::State::record(Commands& commands, const Plan& planned, const rigid::Step* step) {
  Surroundings surroundings(world ? &*world : nullptr, step);
  is_recording = true;
  const std::unique_ptr<bool, void (*)(bool*)> until_the_end(&is_recording, [](bool* flag) { *flag = false; });
  for (const auto& [family, passes] : planned) {
    for (const Pass& pass : passes) family->record(commands, pass, surroundings);
  }
}

void System::State::join(const rigid::Step& step) {
  constexpr size_t most_kept = 8;
  if (!step.is_repeat) {
    plans.emplace_front(step.index, plan(step.seconds));
    if (plans.size() > most_kept) plans.pop_back();
  }
  const auto found = std::ranges::find(plans, step.index, &std::pair<u64, Plan>::first);
  if (found != plans.end()) record(step.commands, found->second, &step);
}

void System::State::settle() {
  if (world) world->wait();
  plans.clear();
  const Plan chores = plan(std::nullopt);
  if (chores.empty()) return;
  Commands commands(device);
  record(commands, chores, nullptr);
  commands.submit();
}

std::pair<Family&, const Pool&> System::State::find(std::string_view effect) const {
  Words known;
  for (const std::shared_ptr<Family>& family : families) {
    for (const Pool& pool : family->pools()) {
      if (known.emplace_back(pool.blueprint.effect.name) == effect) return {*family, pool};
    }
  }
  refuse_input(fmt::format("the effect '{}'", effect), "the system has none of that name. {}",
               suggestion(effect, known));
}

Family& System::State::owner(InstanceId id) const {
  const auto found = owners.find(id.serial);
  if (found != owners.end()) {
    const std::vector<Instance>& instances = found->second->roster().instances;
    if (id.index < instances.size() && instances[id.index].serial == id.serial) return *found->second;
  }
  refuse_input("the instance", "its handle is stale: it was cleared, or never started");
}

}  // namespace weft::effects
