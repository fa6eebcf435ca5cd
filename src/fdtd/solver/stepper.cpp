#include "fdtd/solver/stepper.hpp"

#include "base/contract.hpp"
#include "base/machine.hpp"
#include "base/stopwatch.hpp"
#include "fdtd/solver/halo.hpp"

namespace weft::fdtd {

std::unique_ptr<Stepper> Stepper::make(const Device& device, Model model, Communicator communicator) {
  const Plan plan = model.plan;
  try {
    return std::make_unique<Stepper>(device, std::move(model), communicator);
  } catch (const OutOfMemory& error) {
    throw TooLarge(fmt::format("the scene needs {} of memory, too much for the device ({}): {}",
                               detail::bytes_text(plan.device_bytes), device.info().adapter, error.what()),
                   plan);
  }
}

Stepper::Stepper(const Device& device, Model model, Communicator communicator)
    : device_(device),
      model_(std::move(model)),
      communicator_(communicator),
      signals_(device, model_.max_batch * model_.excitation.signal_count, "signals") {
  WEFT_EXPECTS(!model_.slabs.empty());
  for (SlabModel& own : model_.slabs) {
    slabs_.emplace_back(device, model_, own, signals_);
    own = {own.grid};
  }
}

std::vector<f32> Stepper::signals_of(Batch batch) {
  const size_t width = model_.excitation.signal_count;
  std::vector<f32> signals((batch.end - batch.first) * width);
  for (u64 n = batch.first; n < batch.end; ++n) {
    const std::span<f32> row = std::span(signals).subspan((n - batch.first) * width, width);
    model_.excitation.evaluate(n, row);
    signals_so_far_.add(std::as_bytes(row));
  }
  for (const f32 signal : signals) peak_signal_ = std::max<double>(peak_signal_, std::abs(signal));
  return signals;
}

void Stepper::submit_batch(u64 last) {
  const detail::Stopwatch watch;
  const u64 next_check = Watchdog::next_check(state_);
  const Batch batch{state_, std::min({last, next_check, state_ + batch_steps_})};
  const u64 rows = batch.end - batch.first;
  WEFT_EXPECTS(batch.first <= batch.end && rows <= model_.max_batch);
  Commands commands(device_);
  const std::vector<f32> signals = signals_of(batch);
  commands.write(signals_.first(signals.size()), signals);
  for (Slab& slab : slabs_) slab.start_batch(commands, batch);
  for (u32 row = 0; row < rows; ++row) {
    step_slabs(commands, slabs_, communicator_, ++state_, row);
    for (Slab& slab : slabs_) slab.record_reading(commands, state_);
  }
  std::vector<Slab::Report>& reports = reports_.emplace_back();
  Check check{state_, peak_signal_};
  for (Slab& slab : slabs_) {
    reports.push_back(slab.finish_batch(commands, rows));
    if (state_ == next_check) check.pending.push_back(slab.measure(commands));
  }
  commands.submit();
  while (reports_.size() > 1) take_reports();
  if (state_ == next_check) assess(std::exchange(check_, std::move(check)));

  // A batch is short enough that a run answers its observer promptly, and long enough to hide the cost of a submit.
  constexpr double seconds_in_batch = 0.1;
  const double fitting = seconds_in_batch * real(rows) / watch.seconds();
  batch_steps_ = static_cast<u64>(std::clamp(fitting, 1.0, real(std::min(2 * batch_steps_, model_.max_batch))));
  seconds_ += watch.seconds();
}

void Stepper::take_reports() {
  WEFT_EXPECTS(!reports_.empty());
  const std::vector<Slab::Report> reports = std::move(reports_.front());
  reports_.pop_front();
  Fault first;
  Point place{};
  for (size_t i = 0; i < slabs_.size(); ++i) {
    const Fault fault = reports[i].fault.get()[0];
    if (fault.step >= first.step) continue;
    first = fault;
    place = slabs_[i].grid().position_of_quad(fault.quad);
  }
  if (first.step != Fault{}.step)
    fail("the field stopped being finite in step {}, at {:g} s, near {}", first.step, model_.clock.time(first.step),
         model_.grid.text_of(place));
  for (size_t i = 0; i < slabs_.size(); ++i) slabs_[i].take(reports[i]);
}

void Stepper::drain() {
  const detail::Stopwatch watch;
  while (!reports_.empty()) take_reports();
  seconds_ += watch.seconds();
}

void Stepper::complete(Check& check) const {
  for (size_t i = 0; i < check.pending.size(); ++i)
    check.parts.push_back(slabs_[i].reading_of(check.pending[i].get()[0]));
  check.pending.clear();
}

void Stepper::assess(std::optional<Check> check) {
  if (!check) return;
  complete(*check);
  watchdog_.assess(check->state, communicator_.all_gather(check->parts), check->peak_signal);
}

void Stepper::finish() {
  drain();
  assess(std::exchange(check_, std::nullopt));
}

void Stepper::step(u64 count) {
  if (count >= Fault{}.step - state_) fail("a simulation can take {} steps in all", Fault{}.step - 1);
  for (const u64 last = state_ + count; state_ < last;) submit_batch(last);
  finish();
}

void Stepper::advance(u64 count) {
  const u64 last = std::min({Watchdog::next_check(state_), model_.clock.steps, state_ + count});
  do {
    submit_batch(last);
  } while (communicator_.team != nullptr && state_ < last);
}

std::optional<Ending> Stepper::ending() const {
  if (watchdog_.verdict()) return watchdog_.verdict();
  return state_ >= model_.clock.steps ? std::optional(Ending::duration) : std::nullopt;
}

bool Stepper::persist(Archive& archive) {
  WEFT_EXPECTS(!archive.is_loading() || state_ == 0);
  drain();
  if (check_) complete(*check_);
  u64 signals = signals_so_far_.value;
  archive(state_, seconds_, signals, check_, watchdog_);
  archive.expect(state_ <= model_.clock.steps && (!check_ || check_->parts.size() == slabs_.size()));
  if (archive.is_loading()) {
    // Some sources have states of their own, which are restored by computing all their signals again.
    for (u64 n = 0; n < state_; ++n) signals_of({n, n + 1});
    if (signals != signals_so_far_.value) return false;
  }
  for (Slab& slab : slabs_) slab.persist(archive, state_);
  return true;
}

template <class Take>
auto Stepper::gather_rows(size_t width, const Take& take) {
  std::vector<decltype(take(slabs_.front()))> partials;
  partials.reserve(slabs_.size());
  for (Slab& slab : slabs_) partials.push_back(take(slab));
  return merge_rows(communicator_.gather(std::move(partials)), width);
}

Frames Stepper::fields(const std::vector<Component>& components, const Region& region) {
  const Subject subject{"region", "the request for fields"};
  const Lattice lattice = lattice_in(model_.grid, region, subject);
  if (real(lattice.count() * components.size()) > ~0U)
    subject.refuse("has over 2^32 values; take the components one by one");
  const std::vector<SamplePoints> points = points_on(model_.grid, lattice, components, subject);
  return {lattice,
          components,
          {model_.clock.time(state_)},
          gather_rows(lattice.count() * components.size(), [&](Slab& slab) { return slab.sample(points); })};
}

References Stepper::references() {
  References references;
  std::vector<Note> same_as_in_the_main_run;
  references.reserve(model_.monitors.size());
  for (size_t i = 0; i < model_.monitors.size(); ++i)
    references.push_back(gather_rows(model_.monitors[i].samples(), [&](Slab& slab) {
      return slab.accumulator(i).spectrum(same_as_in_the_main_run);
    }));
  return references;
}

bool Stepper::fits(const References& references) const {
  std::vector<size_t> sizes;
  // Only rank 0 has the values.
  for (const MonitorPlan& each : model_.monitors) {
    if (each.needs_reference) sizes.push_back(communicator_.rank() == 0 ? each.samples() * each.frequencies.size() : 0);
  }
  return std::ranges::equal(sizes, references, {}, {}, [](const Spectrum& each) { return each.size(); });
}

Results Stepper::results(const References& references) {
  Results results{.steps = state_, .seconds = seconds_, .level = watchdog_.level(), .notes = model_.plan.notes};
  if (watchdog_.is_rising())
    results.notes.push_back({"faces", fmt::format("the energy is rising, with no source. {}", trapped_wave_advice)});
  const size_t row = model_.trace_samples();
  const std::vector<f32> traces = gather_rows(row, [](Slab& slab) { return slab.traces(); });

  size_t column = 0;
  auto reference = references.begin();
  for (size_t i = 0; i < model_.monitors.size(); ++i) {
    const MonitorPlan& monitor = model_.monitors[i];
    if (monitor.needs_reference && reference == references.end()) continue;
    const size_t width = monitor.samples();
    MonitorData values{.reference = monitor.needs_reference ? &*reference++ : nullptr};
    if (monitor.kind == MonitorPlan::Kind::time_series) {
      for (size_t start = std::exchange(column, column + width); start < traces.size(); start += row)
        std::copy_n(&traces[start], width, std::back_inserter(values.rows));
    } else if (monitor.kind == MonitorPlan::Kind::snapshots) {
      values.rows = gather_rows(width, [&](Slab& slab) { return slab.accumulator(i).frames(); });
    } else if (monitor.kind == MonitorPlan::Kind::dft) {
      std::vector<Note> repeated;
      values.spectrum = gather_rows(width, [&](Slab& slab) {
        return slab.accumulator(i).spectrum(&slab == &slabs_.front() ? results.notes : repeated);
      });
    } else {
      internal_error("unknown kind of monitor {}", static_cast<int>(monitor.kind));
    }
    if (communicator_.rank() == 0)
      results.monitors.emplace(monitor.name, monitor.finish(std::move(values), results.notes));
  }
  add_line_results(results);
  return results;
}

void Stepper::add_line_results(Results& results) {
  const Excitation& excitation = model_.excitation;
  const std::vector<vec2f> rows = gather_rows(excitation.ports.size(), [](Slab& slab) { return slab.port_history(); });
  if (communicator_.rank() != 0) return;
  for (const LinePort& line : excitation.lines) {
    std::vector<std::array<double, 2>> history(state_);
    const double unit = line.sign * excitation.scale();
    for (size_t n = 0; unit != 0 && n < history.size(); ++n) {
      const vec2f row = rows.at(n * excitation.ports.size() + line.port);
      history[n] = {unit * row.x, unit * row.y};
    }
    results.monitors.emplace(line.name, line_table(line, model_.clock, history));
  }
}

}  // namespace weft::fdtd
