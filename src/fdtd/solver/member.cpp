#include "fdtd/solver/member.hpp"

#include "base/contract.hpp"
#include "fdtd/periodic/bloch_sampling.hpp"

namespace weft::fdtd {

std::optional<Ending> Member::ending(u64 state) const {
  if (watchdog_.verdict()) return watchdog_.verdict();
  return state >= model.clock.steps ? std::optional(Ending::duration) : std::nullopt;
}

void Member::evaluate(u64 n, std::span<f32> signals) {
  model.excitation.evaluate(n, signals);
  signals_so_far_.add(std::as_bytes(signals));
  for (const f32 signal : signals) peak_signal_ = std::max<double>(peak_signal_, std::abs(signal));
}

void Member::record_check(Commands& commands, u64 state) {
  Check check{state, peak_signal_};
  for (Slab& slab : slabs_) check.pending.push_back(slab.readout(place_).measure(commands));
  earlier_check_ = std::exchange(check_, std::move(check));
}

void Member::assess_earlier_check() { assess(std::exchange(earlier_check_, std::nullopt)); }
void Member::assess_last_check() { assess(std::exchange(check_, std::nullopt)); }

void Member::complete(Check& check) const {
  for (size_t i = 0; i < check.pending.size(); ++i)
    check.parts.push_back(slabs_[i].readout(place_).reading_of(check.pending[i].get()[0]));
  check.pending.clear();
}

void Member::assess(std::optional<Check> check) {
  if (!check) return;
  complete(*check);
  watchdog_.assess(check->state, communicator_.all_gather(check->parts), check->peak_signal);
}

bool Member::persist(Archive& archive, u64 state) {
  if (check_) complete(*check_);
  u64 signals = signals_so_far_.value;
  archive(signals, check_, watchdog_);
  archive.expect(state <= model.clock.steps && (!check_ || check_->parts.size() == slabs_.size()));
  if (!archive.is_loading()) return true;
  // Some sources have states of their own, which are restored by computing all their signals again.
  std::vector<f32> row(model.excitation.signal_count);
  for (u64 n = 0; n < state; ++n) evaluate(n, row);
  return signals == signals_so_far_.value;
}

template <class Take>
auto Member::gather_rows(size_t width, const Take& take) {
  std::vector<decltype(take(slabs_.front()))> partials;
  partials.reserve(slabs_.size());
  for (size_t i = 0; i < slabs_.size(); i += model.parts()) {
    auto& rows = partials.emplace_back(take(slabs_[i])).rows;
    if (model.is_complex()) std::ranges::copy(take(slabs_[i + 1]).rows, std::back_inserter(rows));
  }
  return merge_rows(communicator_.gather(std::move(partials)), width);
}

Frames Member::fields(const std::vector<Component>& components, const Region& region, u64 state) {
  const Subject subject{"region", "the request for fields"};
  const Lattice lattice = lattice_in(model.grid, region, subject);
  if (real(lattice.count() * components.size()) > ~0U)
    subject.refuse("has over 2^32 values; take the components one by one");
  const BlochSampling sampling(model.grid, model.bloch, points_on(model.grid, lattice, components, subject));
  std::vector<f32> values = gather_rows(lattice.count() * components.size(),
                                        [&](Slab& slab) { return slab.readout(place_).sample(sampling.points); });
  return {
      lattice, components, {model.clock.time(state)}, model.is_complex() ? sampling.joined(values) : std::move(values)};
}

References Member::references() {
  References references;
  std::vector<Note> same_as_in_the_main_run;
  references.reserve(model.monitors.size());
  for (size_t i = 0; i < model.monitors.size(); ++i)
    references.push_back(gather_rows(model.monitors[i].samples(), [&](Slab& slab) {
      return slab.readout(place_).accumulator(i).spectrum(same_as_in_the_main_run);
    }));
  return references;
}

bool Member::fits(const References& references) const {
  std::vector<size_t> sizes;
  // Only rank 0 has the values.
  for (const MonitorPlan& each : model.monitors) {
    const size_t parts = communicator_.rank() != 0 ? 0 : model.parts();
    if (each.needs_reference) sizes.push_back(parts * each.samples() * each.frequencies.size());
  }
  return std::ranges::equal(sizes, references, {}, {}, [](const Spectrum& each) { return each.size(); });
}

Results Member::results(const References& references, u64 state, double seconds) {
  Results results{.steps = state, .seconds = seconds, .level = watchdog_.level(), .notes = model.plan.notes};
  if (watchdog_.is_rising())
    results.notes.push_back({"faces", fmt::format("the energy is rising, with no source. {}", trapped_wave_advice)});
  const size_t row = model.trace_samples();
  const std::vector<f32> traces = gather_rows(row, [&](Slab& slab) { return slab.readout(place_).traces(); });

  size_t column = 0;
  auto reference = references.begin();
  for (size_t i = 0; i < model.monitors.size(); ++i) {
    const MonitorPlan& monitor = model.monitors[i];
    if (monitor.needs_reference && reference == references.end()) continue;
    const size_t width = monitor.samples();
    MonitorData values{.reference = monitor.needs_reference ? &*reference++ : nullptr};
    if (monitor.kind == MonitorPlan::Kind::time_series) {
      for (size_t start = std::exchange(column, column + width); start < traces.size(); start += row)
        std::copy_n(&traces[start], width, std::back_inserter(values.rows));
    } else if (monitor.kind == MonitorPlan::Kind::snapshots) {
      values.rows = gather_rows(width, [&](Slab& slab) { return slab.readout(place_).accumulator(i).frames(); });
    } else if (monitor.kind == MonitorPlan::Kind::dft) {
      std::vector<Note> repeated;
      values.spectrum = gather_rows(width, [&](Slab& slab) {
        return slab.readout(place_).accumulator(i).spectrum(&slab == &slabs_.front() ? results.notes : repeated);
      });
    } else {
      internal_error("unknown kind of monitor {}", static_cast<int>(monitor.kind));
    }
    if (communicator_.rank() != 0) continue;
    MonitorResult result = monitor.finish(std::move(values), results.notes);
    if (monitor.gives_result) results.monitors.emplace(monitor.name, std::move(result));
  }
  add_line_results(results);
  return results;
}

void Member::add_line_results(Results& results) {
  const Excitation& excitation = model.excitation;
  const std::vector<vec2f> rows = gather_rows(excitation.ports.size(), [](Slab& slab) { return slab.port_history(); });
  if (communicator_.rank() != 0) return;
  for (const LinePort& line : excitation.lines) {
    std::vector<std::array<double, 2>> history(results.steps);
    const double unit = line.sign * excitation.scale();
    for (size_t n = 0; unit != 0 && n < history.size(); ++n) {
      const vec2f row = rows.at(n * excitation.ports.size() + line.port);
      history[n] = {unit * row.x, unit * row.y};
    }
    results.monitors.emplace(line.name, line_table(line, model.clock, history));
  }
}

}  // namespace weft::fdtd
