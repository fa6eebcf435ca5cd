#include "fdtd/solver/stepper.hpp"

namespace weft::fdtd {
namespace {

bool needs_normalising(const Model& model) {
  return std::ranges::any_of(model.instruments, &Instrument::needs_reference);
}

void add_closing_notes(const Model& model, Results& results) {
  const auto note = [&](const std::string& place, std::string text) {
    results.notes.push_back({place, std::move(text)});
  };
  if (results.ending == Ending::noise_floor) {
    note("decay",
         fmt::format("the fields stopped falling at {:.2g} of their peak, which is the noise floor of 32-bit floats; "
                     "they cannot reach {:g}",
                     results.level, *model.decay));
  } else if (results.ending == Ending::steady) {
    note("decay",
         fmt::format("the fields stopped falling at {:.2g} of their peak: what is left is static, or has no loss",
                     results.level));
  } else if (results.ending == Ending::duration && model.decay) {
    note("decay", fmt::format("the run reached its end with the fields at {:.2g} of their peak, not {:g}",
                              results.level, *model.decay));
  }
  const auto is_spectrum = [](const Instrument& each) { return each.kind == Instrument::Kind::spectrum; };
  for (const Instrument& each : model.instruments) {
    if (is_spectrum(each) && model.excitation.end == endless && each.first_step == 0)
      note(each.subject.place,
           each.subject.words +
               " takes in the start of a source that never ends, so it is only rough; a pulse gives an exact spectrum");
  }
  if (results.ending != Ending::unfinished && results.level > 0.01 && model.excitation.end != endless &&
      std::ranges::any_of(model.instruments, is_spectrum)) {
    note(model.has_duration ? "duration" : "decay",
         fmt::format("the fields were still at {:.2g} of their peak at the end, so spectra may be wrong. Run until "
                     "they decay, with a waveform that leaves no charge, such as a pulse",
                     results.level));
  }
}

template <class Kind>
const Kind& result_of(const Results& results, std::string_view name, std::string_view kind) {
  const auto found = results.monitors.find(name);
  if (found == results.monitors.end()) fail("there is no result named '{}'", name);
  if (!std::holds_alternative<Kind>(found->second)) fail("the result '{}' is not {}", name, kind);
  return std::get<Kind>(found->second);
}

}  // namespace

std::string_view to_string(Ending ending) {
  return std::array{"duration", "decayed", "noise_floor", "steady", "unfinished"}[static_cast<size_t>(ending)];
}

const Table& Results::table(std::string_view name) const { return result_of<Table>(*this, name, "a table"); }
const Frames& Results::frames(std::string_view name) const { return result_of<Frames>(*this, name, "snapshots"); }
const Phasors& Results::phasors(std::string_view name) const { return result_of<Phasors>(*this, name, "phasors"); }

Plan check(const Device& device, const Scene& scene) {
  Model model = Model::make(scene, device.info(), Pass::main);
  if (needs_normalising(model)) Model::make(scene, device.info(), Pass::normalising);
  if (device.info().kind != DeviceKind::gpu) return model.plan;
  return Stepper::make(device, std::move(model))->model().plan;
}

Results run(const Device& device, const Scene& scene, const Observer& observer) {
  Model model = Model::make(scene, device.info(), Pass::main);
  References references;
  if (needs_normalising(model)) {
    const auto normalising = Stepper::make(device, Model::make(scene, device.info(), Pass::normalising));
    if (normalising->run(observer, Pass::normalising) == Ending::unfinished) return {.notes = model.plan.notes};
    references = normalising->references();
  }
  const auto stepper = Stepper::make(device, std::move(model));
  const Ending ending = stepper->run(observer, Pass::main);
  Results results = stepper->results(references);
  results.ending = ending;
  add_closing_notes(stepper->model(), results);
  return results;
}

Simulation::Simulation(const Device& device, const Scene& scene)
    : stepper_(Stepper::make(device, Model::make(scene, device.info(), Pass::main))) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

const Plan& Simulation::plan() const { return stepper_->model().plan; }
std::uint64_t Simulation::steps() const { return stepper_->steps(); }
void Simulation::step(std::uint64_t count) { stepper_->step(count); }
Results Simulation::results() { return stepper_->results({}); }

Frames Simulation::fields(const std::vector<Component>& components, const Region& region) {
  return stepper_->fields(components, region);
}

}  // namespace weft::fdtd
