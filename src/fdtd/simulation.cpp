#include "base/contract.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/solver/stepper.hpp"

namespace weft::fdtd {
namespace {

template <class Kind>
const Kind& result_of(const Results& results, std::string_view name, std::string_view kind) {
  const auto found = results.monitors.find(name);
  if (found == results.monitors.end()) fail("there is no result named '{}'", name);
  if (!std::holds_alternative<Kind>(found->second)) fail("the result '{}' is not {}", name, kind);
  return std::get<Kind>(found->second);
}

}  // namespace

std::string_view to_string(Ending ending) {
  switch (ending) {
    case Ending::duration: return "duration";
    case Ending::decayed: return "decayed";
    case Ending::noise_floor: return "noise_floor";
    case Ending::steady: return "steady";
    case Ending::unfinished: return "unfinished";
  }
  internal_error("unknown ending {}", static_cast<int>(ending));
}

const Table& Results::table(std::string_view name) const { return result_of<Table>(*this, name, "a table"); }
const Frames& Results::frames(std::string_view name) const { return result_of<Frames>(*this, name, "snapshots"); }
const Phasors& Results::phasors(std::string_view name) const { return result_of<Phasors>(*this, name, "phasors"); }

struct Simulation::State {
  std::unique_ptr<Stepper> stepper;
  std::optional<PortSweep> sweep;
};

Simulation::Simulation(const Device& device, const PreparedScene& scene) : state_(std::make_unique<State>()) {
  state_->stepper = with_deepest_halo([&](Halo halo) {
    return Stepper::make(device, Model::make(Discretization::of(scene), device.info(), Pass::by_hand, {.halo = halo}));
  });
  if (scene.scene().s_parameters) state_->sweep.emplace(scene.scene());
}

Simulation::Simulation(const Device& device, const Scene& scene) : Simulation(device, prepare_for_one_use(scene)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

Simulation::State& Simulation::state() const {
  if (!state_) fail("this Simulation was moved from");
  return *state_;
}

const Plan& Simulation::plan() const { return state().stepper->member().model.plan; }
std::uint64_t Simulation::steps() const { return state().stepper->steps(); }
void Simulation::take_steps(std::uint64_t count) { state().stepper->step(count); }

Results Simulation::results() {
  Results results = state().stepper->results({});
  if (!state().sweep) return results;
  PortSweep sweep = *state().sweep;
  sweep.add(std::move(results));
  return std::move(sweep).joined();
}

Frames Simulation::fields(const std::vector<Component>& components, const Region& region) {
  return state().stepper->member().fields(components, region, steps());
}

}  // namespace weft::fdtd
