#include "fdtd/solver/stepper.hpp"

#include <chrono>

#include "runtime/machine.hpp"

namespace weft::fdtd {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

std::vector<SamplePoints> probe_points(const Model& model) {
  std::vector<SamplePoints> points;
  for (const Instrument& each : model.instruments) {
    if (each.kind == Instrument::Kind::trace) points.insert(points.end(), each.points.begin(), each.points.end());
  }
  return points;
}

}  // namespace

std::unique_ptr<Stepper> Stepper::make(const Device& device, Model model) {
  const Plan plan = model.plan;
  try {
    return std::make_unique<Stepper>(device, std::move(model));
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("memory") == std::string_view::npos) throw;
    throw TooLarge(fmt::format("the scene needs {} of memory, too much for the device ({}): {}",
                               detail::bytes_text(plan.device_bytes), device.info().adapter, error.what()),
                   plan);
  }
}

Stepper::Stepper(const Device& device, Model model)
    : device_(device),
      model_(std::move(model)),
      signals_(device, model_.longest_batch * model_.excitation.signal_count, "signals"),
      fault_(device, std::array{Fault{}}, "fault"),
      probes_(device, model_.grid, probe_points(model_)),
      traces_(device, model_.longest_batch * probes_.count(), "traces"),
      updater_(Updater::make(device, model_,
                             {signals_, model_.excitation.signal_count, fault_.as<u32>(), probes_, traces_})),
      coupler_(device, model_.couplings) {
  model_.media = {};
  model_.couplings = {};
  if (!model_.excitation.ports.empty()) ports_.emplace(device, model_.excitation.ports, model_.longest_batch);
  for (const Instrument& each : model_.instruments)
    gatherers_.push_back(each.kind == Instrument::Kind::trace ? nullptr : Gatherer::make(device, model_, each));

  // Recording makes the pipelines, which is setting up, not stepping. Two steps leave the buffers' roles as they were.
  Commands unsent(device);
  for (int i = 0; i < 2; ++i) updater_->record_step(unsent, 0, 0);
  coupler_.record_step(unsent, updater_->fields().e);
  watchdog_.measure(unsent, *updater_);
  device.wait();
}

void Stepper::write_signals(Commands& commands, Batch batch) {
  const size_t width = model_.excitation.signal_count;
  std::vector<f32> signals((batch.end - batch.first) * width);
  for (u64 n = batch.first; n < batch.end; ++n)
    model_.excitation.emit(n, std::span(signals).subspan((n - batch.first) * width, width));
  for (const f32 signal : signals) loudest_ = std::max<double>(loudest_, std::abs(signal));
  commands.write(signals_.first(signals.size()), signals);
}

void Stepper::submit_batch(u64 last) {
  const Stopwatch watch;
  const u64 check = Watchdog::next_check(state_);
  const Batch batch{state_, std::min({last, check, state_ + batch_steps_})};
  Commands commands(device_);
  write_signals(commands, batch);
  std::vector<Gatherer*> due;
  for (const auto& gatherer : gatherers_) {
    if (!gatherer || gatherer->next_state() > batch.end) continue;
    gatherer->start_batch(commands, batch);
    due.push_back(gatherer.get());
  }
  for (u32 row = 0; state_ < batch.end; ++row) {
    updater_->record_step(commands, static_cast<u32>(++state_), row);
    coupler_.record_step(commands, updater_->fields().e);
    if (ports_) ports_->record_step(commands, updater_->fields(), signals_, row * model_.excitation.signal_count, row);
    for (Gatherer* gatherer : due) {
      if (gatherer->next_state() == state_) gatherer->read_state(commands, updater_->fields());
    }
  }
  const u64 rows = batch.end - batch.first;
  std::optional<Readback<Level>> level;
  if (batch.end == check) level = watchdog_.measure(commands, *updater_);
  reports_.push_back({batch.end, loudest_, commands.read(traces_.first(rows * probes_.count())), commands.read(fault_),
                      ports_ ? std::optional(ports_->read(commands, rows)) : std::nullopt, level});
  commands.submit();
  while (reports_.size() > 1) take_report();

  constexpr double seconds_in_batch = 0.1;
  const double fitting = seconds_in_batch * real(rows) / watch.seconds();
  batch_steps_ = static_cast<u64>(std::clamp(fitting, 1.0, real(std::min(2 * batch_steps_, model_.longest_batch))));
}

void Stepper::take_report() {
  const Report report = std::move(reports_.front());
  reports_.pop_front();
  if (const Fault fault = report.fault.get()[0]; fault.step != Fault{}.step) {
    fail("the field stopped being finite in step {}, at {:g} s, near {}", fault.step, model_.clock.time(fault.step),
         model_.grid.text_of(model_.grid.position_of_quad(fault.quad)));
  }
  const std::vector<f32> rows = report.traces.get();
  trace_rows_.insert(trace_rows_.end(), rows.begin(), rows.end());
  if (report.ports) ports_->keep(report.ports->get());
  for (const auto& gatherer : gatherers_) {
    if (gatherer) gatherer->collect();
  }
  if (report.level) watchdog_.judge(report.end, report.level->get()[0], report.loudest);
}

void Stepper::drain() {
  while (!reports_.empty()) take_report();
}

void Stepper::step(u64 count) {
  if (count >= Fault{}.step - state_) fail("a simulation can take {} steps in all", Fault{}.step - 1);
  const Stopwatch watch;
  for (const u64 last = state_ + count; state_ < last;) submit_batch(last);
  drain();
  seconds_ += watch.seconds();
}

Ending Stepper::run(const Observer& observer, Pass pass) {
  const Stopwatch watch;
  double next_call = 0;
  std::optional<Ending> ending;
  while (!ending) {
    if (observer && watch.seconds() >= next_call) {
      next_call = watch.seconds() + 0.05;
      if (!observer({state_, model_.plan, watchdog_.level(), pass == Pass::normalising})) ending = Ending::unfinished;
      if (ending) break;
    }
    const u64 check = Watchdog::next_check(state_);
    submit_batch(model_.clock.steps);
    // Only at a check is it the same on all devices which reports have come.
    if (state_ == check) ending = watchdog_.verdict();
    if (!ending && state_ == model_.clock.steps) ending = Ending::duration;
  }
  drain();
  seconds_ += watch.seconds();
  return *ending;
}

std::vector<f32> Stepper::sample_now(const Sampler& sampler) {
  const Buffer<f32> samples(device_, sampler.count(), "samples");
  Commands commands(device_);
  sampler.gather(commands, updater_->fields(), samples);
  commands.submit();
  return samples.read();
}

Frames Stepper::fields(const std::vector<Component>& components, const Region& region) {
  const Subject subject{"region", "the request for fields"};
  const Lattice lattice = lattice_in(model_.grid, region, subject);
  if (real(lattice.count() * components.size()) > ~0U)
    subject.refuse("has over 2^32 values; take the components one by one");
  const Sampler sampler(device_, model_.grid, points_on(model_.grid, lattice, components, subject));
  Frames frames{lattice, components, {model_.clock.time(state_)}, sample_now(sampler)};
  sampler.to_units(frames.values, model_.excitation.scale());
  return frames;
}

References Stepper::references() {
  References references;
  std::vector<Note> same_as_in_the_main_run;
  for (size_t i = 0; i < gatherers_.size(); ++i)
    references[model_.instruments[i].name] = gatherers_[i]->gathered(same_as_in_the_main_run).spectrum;
  return references;
}

Results Stepper::results(const References& references) {
  Results results{.steps = state_, .seconds = seconds_, .level = watchdog_.level(), .notes = model_.plan.notes};
  if (watchdog_.is_rising())
    results.notes.push_back({"faces", fmt::format("the energy is rising, with no source. {}", trapped_wave_advice)});
  std::vector<f32> traces = sample_now(probes_);
  traces.insert(traces.begin(), trace_rows_.begin(), trace_rows_.end());
  probes_.to_units(traces, model_.excitation.scale());

  size_t column = 0;
  for (size_t i = 0; i < gatherers_.size(); ++i) {
    const Instrument& instrument = model_.instruments[i];
    const auto reference = references.find(instrument.name);
    if (instrument.needs_reference && reference == references.end()) continue;
    Gathered gathered;
    if (gatherers_[i]) {
      gathered = gatherers_[i]->gathered(results.notes);
      if (instrument.needs_reference) gathered.reference = &reference->second;
    } else {
      const size_t width = instrument.samples();
      for (size_t start = column; start < traces.size(); start += probes_.count())
        std::copy_n(&traces[start], width, std::back_inserter(gathered.rows));
      column += width;
    }
    results.monitors.emplace(instrument.name, instrument.finish(std::move(gathered), results.notes));
  }
  for (const LinePort& line : model_.excitation.lines)
    results.monitors.emplace(line.name,
                             line_table(line, model_.clock, ports_->history(line.port, model_.excitation.scale())));
  return results;
}

}  // namespace weft::fdtd
