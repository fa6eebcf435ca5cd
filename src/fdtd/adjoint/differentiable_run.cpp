// The adjoint method at each frequency (Hammond and others, Opt. Express 30(3), 2022). Let the objective change by
// Re Σ g δF when the monitors' samples F do. The grid is reciprocal, so with the volumes V of its nodes, the currents
//
//   η₀ J = g / V  on edges      and      M = -g / η₀ V  on faces
//
// make a field Eₐ such that a change δε of the edges' permittivities changes the objective by Re Σ -i k V δε Eₐ E.
// Under a Bloch vector, reciprocity pairs it with the opposite one.
#include <deque>
#include <set>
#include <weft/fdtd/gradients.hpp>

#include "fdtd/adjoint/adjoint_currents.hpp"
#include "fdtd/adjoint/design_fields.hpp"
#include "fdtd/adjoint/tape.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/compound_runs.hpp"
#include "fdtd/crystals.hpp"
#include "fdtd/monitored_frequencies.hpp"
#include "fdtd/solver/communicator.hpp"
#include "fdtd/sources/default_pulse.hpp"

namespace weft::fdtd {
namespace {

/// Makes a plan keep its data in `taped`.
void tape_monitor(MonitorPlan& plan, TapedMonitor& taped) {
  plan.finish = [&taped](MonitorData data, std::vector<Note>& notes) {
    taped.spectrum = data.spectrum;
    if (data.reference != nullptr) taped.reference = *data.reference;
    MonitorResult result = taped.plan.finish(std::move(data), notes);
    taped.columns.clear();
    if (const auto* table = std::get_if<Table>(&result)) {
      for (const Table::Column& column : table->columns) taped.columns.push_back(column.name);
    }
    return result;
  };
}

void require_size(size_t given, size_t wanted, std::string_view what) {
  if (given != wanted) refuse_input("sensitivities", "{} has {} derivatives for {} values", what, given, wanted);
}

/// An adjoint run has the loads of the forward one, and none of its sources and monitors.
void silence(Scene& scene) {
  std::erase_if(scene.sources, [](const Source& source) {
    return !std::holds_alternative<VoltageSource>(source) && !std::holds_alternative<TransmissionLine>(source);
  });
  for (Source& source : scene.sources) std::visit([](auto& each) { each.amplitude = 0; }, source);
  std::erase_if(scene.ports, [](const Port& port) { return std::holds_alternative<ModePort>(port); });
  scene.monitors.clear();
  if (!scene.duration && !scene.decay) scene.decay = SParameters::default_decay;
  scene.s_parameters.reset();
}

}  // namespace

struct DifferentiableRun::State {
  State(const Device& on, Scene given, RunOptions with)
      : device(on), options(std::move(with)), scene(std::move(given)), working(scene) {
    options.checkpoints.reset();
  }

  void run_forward();
  void add_design_plans(MonitorContext context, const std::vector<double>& frequencies, std::deque<Spectrum>& kept,
                        std::vector<MonitorPlan>& plans) const;
  void check(const Sensitivities& sensitivities) const;
  std::optional<MonitorResult> sensitivity_of(const Tape& tape, const TapedMonitor& monitor,
                                              const Sensitivities& all) const;
  SpectralCurrents currents_of(const Tape& tape, const Sensitivities& sensitivities, ComplexVector& factors);
  void add_gradient(const Tape* tape, const Sensitivities& sensitivities, Gradient& gradient);

  Device device;
  RunOptions options;
  const Scene scene;
  Scene working;  ///< Each run changes this copy, but for its geometry.
  Discretization discretization{working, 4 * PreparedScene::default_cache_bytes};
  std::vector<size_t> designs;                                   ///< Their indices among the shapes.
  std::map<std::pair<std::vector<double>, size_t>, Tape> tapes;  ///< By frequencies and excited port.
  Results results;
};

void DifferentiableRun::State::add_design_plans(MonitorContext context, const std::vector<double>& frequencies,
                                                std::deque<Spectrum>& kept, std::vector<MonitorPlan>& plans) const {
  for (const size_t i : designs) {
    context.subject = Subject::of("shapes", i, "design", scene.shapes[i].name);
    plans.push_back(plan_design_fields(context, working.shapes[i], frequencies, kept.emplace_back()));
    plans.back().subject = context.subject;
  }
}

void DifferentiableRun::State::run_forward() {
  for (size_t i = 0; i < scene.shapes.size(); ++i) {
    if (std::holds_alternative<Design>(scene.shapes[i].geometry)) designs.push_back(i);
  }
  if (designs.empty()) refuse_input("shapes", "a gradient needs a design region, and the scene has none");
  if (is_nonlinear(scene)) refuse_input("shapes", "a scene with a nonlinear material has no gradient");
  if (scene.bands) refuse_input("bands", "a band diagram has no gradient");
  const auto record = [&](const MonitorContext& context, size_t port_run, std::vector<MonitorPlan>& plans) {
    std::set<double> all;
    for (const MonitorPlan& plan : plans) {
      if (plan.pull_back) all.insert(plan.frequencies.begin(), plan.frequencies.end());
    }
    if (all.empty()) return;
    const std::vector frequencies(all.begin(), all.end());
    Tape& tape = tapes[{frequencies, port_run}] = {context.scene.bloch, port_run, frequencies};
    for (MonitorPlan& plan : plans) {
      if (plan.pull_back) tape_monitor(plan, tape.monitors.emplace_back(TapedMonitor{plan}));
    }
    add_design_plans(context, frequencies, tape.designs, plans);
  };
  if (!scene.s_parameters && std::ranges::none_of(scene.monitors, frequencies_of<const Monitor>))
    refuse_input("monitors", "a gradient needs S-parameters or a monitor with frequencies, and the scene has none");
  const ModelHooks hooks{.adapt_monitors = record};
  results = is_compound(scene) ? run_compound(device, working, discretization, options, hooks)
                               : run_once(device, discretization, options, hooks);
  if (results.ending == Ending::unfinished) fail("the forward run was stopped");
}

void DifferentiableRun::State::check(const Sensitivities& sensitivities) const {
  std::set<std::string> taped;
  for (const auto& each : tapes) {
    for (const TapedMonitor& monitor : each.second.monitors) {
      for (std::string& name : scene.result_names(monitor.plan.name)) taped.insert(std::move(name));
    }
  }
  const auto require_finite = [](double value, std::string_view what) {
    if (!std::isfinite(value)) refuse_input("sensitivities", "the objective's derivative by {} is {}", what, value);
  };
  for (const auto& [name, table] : sensitivities.tables) {
    for (const Table::Column& column : table.columns) {
      require_size(column.values.size(), results.table(name)[column.name].size(), "the column " + column.name);
      for (const double value : column.values) require_finite(value, name);
    }
    if (!taped.contains(name))
      refuse_input("sensitivities", "the objective depends on the result '{}', which has no gradient", name);
  }
  for (const auto& [name, values] : sensitivities.phasors) {
    require_size(values.size(), results.phasors(name).values.size(), name);
    for (const Complex& value : values) require_finite(std::abs(value), name);
    if (!taped.contains(name))
      refuse_input("sensitivities", "the objective depends on the result '{}', which has no gradient", name);
  }
  if (sensitivities.s_parameters.empty()) return;
  require_size(sensitivities.s_parameters.size(), results.s_parameters ? results.s_parameters->values.size() : 0,
               "the S-matrix");
  for (const Complex& value : sensitivities.s_parameters) require_finite(std::abs(value), "an S-parameter");
}

/// Returns the part of the sensitivities that one monitor of one run has, in the shape of its own result.
std::optional<MonitorResult> DifferentiableRun::State::sensitivity_of(const Tape& tape, const TapedMonitor& monitor,
                                                                      const Sensitivities& all) const {
  const std::vector<double>& frequencies = monitor.plan.frequencies;
  const std::set<double> own(frequencies.begin(), frequencies.end());
  Table table;
  for (const std::string& column : monitor.columns) table.columns.push_back({column});
  if (monitor.plan.name == s_column_name) {
    if (all.s_parameters.empty()) return {};
    const size_t ports = table.columns.size() / 2;
    for (size_t f = 0; f < frequencies.size(); ++f) {
      std::vector<double> row{0};
      for (size_t port = 0; port < ports; ++port) {
        const Complex value = all.s_parameters[(tape.port_run * ports + port) * frequencies.size() + f];
        row.insert(row.end(), {value.real(), value.imag()});
      }
      table.add_row(row);
    }
    return table;
  }
  const std::string name = scene.result_names(monitor.plan.name)[tape.port_run];
  if (const auto found = all.phasors.find(name); found != all.phasors.end()) {
    const std::vector<double>& at = results.phasors(name).at;
    Phasors part;
    for (size_t i = 0; i < found->second.size(); ++i) {
      if (own.contains(at[i / (found->second.size() / at.size())])) part.values.emplace_back(found->second[i]);
    }
    return part;
  }
  const auto found = all.tables.find(name);
  if (found == all.tables.end()) return {};
  const std::vector<double>& at = results.table(name)["frequency_hz"];
  for (Table::Column& column : table.columns) {
    const auto given = std::ranges::find(found->second.columns, column.name, &Table::Column::name);
    for (size_t row = 0; row < at.size(); ++row) {
      if (own.contains(at[row])) column.values.push_back(given == found->second.columns.end() ? 0 : given->values[row]);
    }
  }
  return table;
}

SpectralCurrents DifferentiableRun::State::currents_of(const Tape& tape, const Sensitivities& sensitivities,
                                                       ComplexVector& factors) {
  AdjointCurrents currents(discretization.grid(), tape.bloch);
  for (const TapedMonitor& monitor : tape.monitors) {
    const std::optional<MonitorResult> sensitivity = sensitivity_of(tape, monitor, sensitivities);
    if (!sensitivity) continue;
    ComplexVector by_sample(monitor.spectrum.size());
    monitor.plan.pull_back({{}, monitor.spectrum, monitor.reference.empty() ? nullptr : &monitor.reference},
                           *sensitivity, by_sample);
    currents.add(monitor.plan, by_sample);
  }
  return currents.normalized(factors);
}

/// Only rank 0 has a tape, and it tells the others what to run.
void DifferentiableRun::State::add_gradient(const Tape* tape, const Sensitivities& sensitivities, Gradient& gradient) {
  const Communicator ranks(options.team);
  ComplexVector factors;
  SpectralCurrents currents = tape != nullptr ? currents_of(*tape, sensitivities, factors) : SpectralCurrents();
  currents = {ranks.all_gather(std::move(currents.nodes)), ranks.all_gather(std::move(currents.frequencies)),
              ranks.all_gather(std::move(currents.columns))};
  if (currents.frequencies.empty()) return;

  silence(working);
  working.bloch = -1 * ranks.all_gather(tape != nullptr ? std::vector{tape->bloch} : std::vector<Point>()).at(0);
  working.duration = scene.duration;
  double delay = 0;
  std::deque<Spectrum> adjoint;
  const ModelHooks hooks{.waveform = pulse_for(working, discretization.structure(),
                                               {currents.frequencies.front(), currents.frequencies.back()}),
                         .drive = [&](SourceBuilder& builder) { delay = add_adjoint_currents(builder, currents); },
                         .adapt_monitors =
                             [&](const MonitorContext& context, size_t, std::vector<MonitorPlan>& plans) {
                               plans.clear();
                               adjoint.clear();
                               add_design_plans(context, currents.frequencies, adjoint, plans);
                             }};
  if (run_once(device, discretization, options, hooks).ending == Ending::unfinished)
    fail("the adjoint run was stopped");
  if (tape == nullptr) return;

  for (size_t d = 0; d < designs.size(); ++d) {
    const size_t width = adjoint[d].size() / currents.frequencies.size();
    std::vector<FieldPair> pairs;
    for (size_t f = 0; f < currents.frequencies.size(); ++f) {
      const double frequency = currents.frequencies[f];
      const auto row = static_cast<size_t>(std::ranges::find(tape->frequencies, frequency) - tape->frequencies.begin());
      pairs.push_back({frequency, std::span(tape->designs[d]).subspan(row * width, width),
                       std::span(adjoint[d]).subspan(f * width, width),
                       factors[f] * std::polar(1.0, -two_pi * frequency * delay)});
    }
    const Shape& shape = working.shapes[designs[d]];
    add_design_gradient(discretization.structure(), discretization.clock(Rules::current), shape, pairs,
                        threads_for(device.info()), gradient.at(shape.name).values);
  }
}

DifferentiableRun::DifferentiableRun(const Device& device, Scene scene, RunOptions options)
    : state_(std::make_unique<State>(device, std::move(scene), std::move(options))) {
  state_->run_forward();
}

DifferentiableRun::DifferentiableRun(DifferentiableRun&&) noexcept = default;
DifferentiableRun& DifferentiableRun::operator=(DifferentiableRun&&) noexcept = default;
DifferentiableRun::~DifferentiableRun() = default;

DifferentiableRun::State& DifferentiableRun::state() const {
  if (!state_) fail("this DifferentiableRun was moved from");
  return *state_;
}

const Scene& DifferentiableRun::scene() const { return state().scene; }
const Results& DifferentiableRun::results() const { return state().results; }

Gradient DifferentiableRun::gradient(const Sensitivities& sensitivities) {
  State& run = state();
  const Communicator ranks(run.options.team);
  const bool is_first = ranks.rank() == 0;
  if (is_first) run.check(sensitivities);
  Gradient gradient;
  for (const size_t i : run.designs) {
    const Array<float>& density = std::get<Design>(run.scene.shapes[i].geometry).density;
    if (is_first) gradient[run.scene.shapes[i].name] = {density.size, std::vector<double>(density.values.size())};
  }
  auto tape = run.tapes.begin();
  for (u64 left = ranks.all_gather(std::vector<u64>{run.tapes.size()})[0]; left > 0; --left)
    run.add_gradient(is_first ? &tape++->second : nullptr, sensitivities, gradient);
  return gradient;
}

}  // namespace weft::fdtd
