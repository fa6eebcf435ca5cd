#include "deformable/fluid/forecast.hpp"

#include "base/contract.hpp"

namespace weft::deformable {

FluidForecast::FluidForecast(const ForecastState& state) : has_new_fluid_(state.has_new_fluid) {
  for (const StepOutcome& outcome : state.outcomes) entries_.push_back({.outcome = outcome, .end_time = state.time});
}

StepOutcome FluidForecast::outcome_of(const Entry& entry) {
  if (!entry.report) return entry.outcome;
  const FluidReport report = entry.report->get()[0];
  WEFT_EXPECTS(report.steps == entry.steps);
  return {report.particles, entry.outcome.births, report.rate};
}

FluidForecast::Needs FluidForecast::begin(const rigid::Step& step, const View<FluidReport>& report) {
  const auto is_ahead = [&] { return entries_.back().index && *entries_.back().index >= step.index; };
  if (is_ahead()) {
    // The world gave up some steps after an error, or it went back to a snapshot without fluids. Only the first leaves
    // steps that the device has not taken.
    const u32 taken = step.is_repeat ? 0 : report.read()[0].steps;
    while (is_ahead() && entries_.back().steps > taken) entries_.pop_back();
    for (Entry& entry : entries_) {
      if (entry.index && *entry.index >= step.index) entry.index.reset();
    }
  }
  WEFT_EXPECTS(entries_.size() >= report_lag);
  const std::size_t lagging = entries_.size() - report_lag;
  const StepOutcome known = outcome_of(entries_[lagging]);
  Needs needs{entries_.back().end_time, known.particles, known.rate, has_new_fluid_ && entries_.back().steps == 0};
  for (std::size_t i = lagging + 1; i < entries_.size(); ++i) needs.particles += entries_[i].outcome.births;
  return needs;
}

void FluidForecast::end(const rigid::Step& step, u32 births, Readback<FluidReport> report) {
  const Entry& last = entries_.back();
  entries_.push_back({{.births = births}, last.end_time + step.seconds, last.steps + 1, step.index, std::move(report)});
  // Each of the queued steps may be recorded again.
  if (entries_.size() > std::size_t{2} * report_lag + 1) entries_.pop_front();
}

ForecastState FluidForecast::state(const FluidReport& report) {
  while (entries_.back().steps > report.steps) entries_.pop_back();
  WEFT_EXPECTS(entries_.size() >= report_lag);
  ForecastState state{.time = entries_.back().end_time, .has_new_fluid = has_new_fluid_ && report.steps == 0};
  for (std::size_t i = 0; i < report_lag; ++i)
    state.outcomes[i] = outcome_of(entries_[entries_.size() - report_lag + i]);
  return state;
}

}  // namespace weft::deformable
