#include "fdtd/solver/stepper.hpp"

#include "base/contract.hpp"
#include "base/machine.hpp"
#include "base/stopwatch.hpp"
#include "fdtd/solver/halo.hpp"
#include "fdtd/stack.hpp"
#include "ir/type.hpp"

namespace weft::fdtd {
namespace {

size_t signals_in_batch(const std::vector<Model>& models) {
  size_t count = 0;
  for (const Model& model : models) count += model.max_batch * model.excitation.signal_count;
  return count;
}

}  // namespace

std::unique_ptr<Stepper> Stepper::make(const Device& device, Model model, Communicator communicator) {
  const Plan plan = model.plan;
  std::vector<Model> models;
  models.push_back(std::move(model));
  try {
    return std::make_unique<Stepper>(device, std::move(models), communicator);
  } catch (const OutOfMemory& error) {
    throw TooLarge(fmt::format("the scene needs {} of memory, too much for the device ({}): {}",
                               detail::bytes_text(plan.device_bytes), device.info().adapter, error.what()),
                   plan);
  }
}

Stepper::Stepper(const Device& device, std::vector<Model> models, Communicator communicator)
    : device_(device),
      communicator_(communicator),
      has_ended_(models.size()),
      kept_(models.size()),
      signals_(device, signals_in_batch(models), "signals") {
  WEFT_EXPECTS(!models.empty() && !models[0].slabs.empty());
  for (Model& model : models) members_.emplace_back(std::move(model), slabs_, members_.size(), communicator);
  try {
    make_slabs(true);
  } catch (const OutOfMemory&) {
    // Steps in blocks take more memory, and WebGPU does not say beforehand how much there is.
    make_slabs(false);
  }
  for (Member& each : members_) {
    Plan& plan = each.model.plan;
    plan.runs_together = members_.size();
    for (const Slab& slab : slabs_) {
      plan.device_bytes += slab.blocks().extra_bytes / real(members_.size());
      plan.block_steps = std::max<size_t>(plan.block_steps, slab.blocks().depth);
    }
    for (SlabModel& own : each.model.slabs) own = {own.grid};
  }
}

void Stepper::make_slabs(bool may_block) {
  sets_.clear();
  slabs_.clear();
  std::vector<const Model*> models;
  for (const Member& each : members_) models.push_back(&each.model);
  if (models.size() > 1) {
    sets_.emplace_back(slabs_.emplace_back(device_, models, stack_slabs(models), signals_, may_block));
    return;
  }
  const Model& model = first_model();
  for (const SlabModel& own : model.slabs) slabs_.emplace_back(device_, models, own, signals_, may_block);
  for (size_t i = 0; i < slabs_.size(); i += model.parts()) {
    if (model.is_complex()) {
      sets_.emplace_back(device_, model, model.slabs[i].seam, slabs_[i], slabs_[i + 1]);
    } else {
      sets_.emplace_back(slabs_[i]);
    }
  }
}

template <class Work>
void Stepper::guarded(const Work& work) {
  if (has_failed_) throw StackFailure();
  try {
    work();
  } catch (const Error&) {
    if (members_.size() == 1) throw;
    has_failed_ = true;
    throw StackFailure();
  }
}

void Stepper::write_signals(Commands& commands, Batch batch) {
  std::vector<f32> signals((batch.end - batch.first) * (signals_.size() / first_model().max_batch));
  std::span<f32> rest = signals;
  for (u64 n = batch.first; n < batch.end; ++n) {
    for (Member& each : members_) {
      each.evaluate(n, rest.first(each.model.excitation.signal_count));
      rest = rest.subspan(each.model.excitation.signal_count);
    }
  }
  commands.write(signals_.first(signals.size()), signals);
}

void Stepper::follow_race() {
  // A rank's clock also counts the time that it waits for the others.
  if (first_model().plan.block_steps == 1 || communicator_.team != nullptr) return;
  if (!race_) race_.emplace(BlockRace::Mark{state_, seconds_}, static_cast<u32>(first_model().plan.block_steps));
  if (!race_->is_due({state_, seconds_})) return;
  drain();
  race_->next_leg({state_, seconds_});
}

void Stepper::submit_batch(u64 last) {
  follow_race();
  if (race_) last = std::min(last, race_->leg_end());
  const detail::Stopwatch watch;
  const u64 next_check = Watchdog::next_check(state_);
  // A deep halo is exchanged at each multiple of its steps, so a batch that ended elsewhere would cut a block in two.
  const u64 whole_blocks = ir::round_up(state_ + batch_steps_, first_model().plan.block_steps);
  const Batch batch{state_, std::min({last, next_check, whole_blocks, state_ + first_model().max_batch})};
  const u64 rows = batch.end - batch.first;
  WEFT_EXPECTS(batch.first <= batch.end && rows <= first_model().max_batch);
  Commands commands(device_, Compiling::together);
  write_signals(commands, batch);
  const bool may_block = is_forced_to_block(batches_++).value_or(!race_ || race_->in_blocks());
  for (Slab& slab : slabs_) slab.start_batch(commands, batch, may_block);
  while (state_ < batch.end) {
    const u64 exchange = first_model().next_exchange(state_ + 1);
    const Batch steps{state_, std::min(exchange, batch.end)};
    const auto row = static_cast<u32>(state_ - batch.first);
    step_slabs(commands, sets_, communicator_, steps, row, steps.end == exchange);
    state_ = steps.end;
  }
  std::vector<Slab::Report>& reports = reports_.emplace_back();
  for (Slab& slab : slabs_) reports.push_back(slab.finish_batch(commands, rows));
  for (size_t place = 0; state_ == next_check && place < members_.size(); ++place) {
    if (!has_ended_[place]) members_[place].record_check(commands, state_);
  }
  commands.submit();
  while (reports_.size() > 1) take_reports();
  for (Member& each : members_) each.assess_earlier_check();

  // A batch is short enough that a run answers its observer promptly, and long enough to hide the cost of a submit.
  constexpr double seconds_in_batch = 0.1;
  const double fitting = seconds_in_batch * real(rows) / watch.seconds();
  batch_steps_ = static_cast<u64>(std::clamp(fitting, 1.0, real(std::min(2 * batch_steps_, first_model().max_batch))));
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
  if (first.overdriven_step != Fault{}.step && first.overdriven_step == first.step)
    fail(
        "the field is too strong for the nonlinear material near {}, in step {}: D no longer rises with E at half its "
        "linear rate, and soon has no E at all. Check the sources' amplitudes, and the units of chi2 and chi3",
        first_model().grid.text_of(place), first.step);
  if (first.step != Fault{}.step)
    fail("the field stopped being finite in step {}, at {:g} s, near {}", first.step,
         first_model().clock.time(first.step), first_model().grid.text_of(place));
  for (size_t i = 0; i < slabs_.size(); ++i) slabs_[i].take(reports[i]);
}

void Stepper::drain() {
  const detail::Stopwatch watch;
  while (!reports_.empty()) take_reports();
  seconds_ += watch.seconds();
}

void Stepper::finish(size_t place) {
  guarded([&] {
    drain();
    members_[place].assess_last_check();
  });
}

void Stepper::step(u64 count) {
  if (count >= Fault{}.step - state_) fail("a simulation can take {} steps in all", Fault{}.step - 1);
  for (const u64 last = state_ + count; state_ < last;) submit_batch(last);
  finish();
}

void Stepper::advance(u64 count, size_t place) {
  std::fill_n(has_ended_.begin(), place, true);
  const u64 last = std::min({Watchdog::next_check(state_), first_model().clock.steps, state_ + count});
  guarded([&] {
    do {
      submit_batch(last);
    } while (communicator_.team != nullptr && state_ < last);
    keep_ended(place + 1);
  });
}

void Stepper::keep_ended(size_t first_place) {
  for (size_t place = first_place; place < members_.size(); ++place) {
    const std::optional<Ending> ending = members_[place].ending(state_);
    if (has_ended_[place] || !ending) continue;
    finish(place);
    kept_[place].emplace(results({}, place)).ending = *ending;
    has_ended_[place] = true;
  }
}

bool Stepper::persist(Archive& archive, size_t place) {
  WEFT_EXPECTS(!archive.is_loading() || state_ == 0);
  guarded([&] { drain(); });
  double own_seconds = seconds_ / real(members_.size());
  archive(state_, own_seconds);
  if (archive.is_loading()) seconds_ = own_seconds;
  if (!members_[place].persist(archive, state_)) return false;
  for (Slab& slab : slabs_) slab.persist(archive, state_, place);
  return true;
}

Results Stepper::results(const References& references, size_t place) {
  return members_[place].results(references, state_, seconds_ / real(members_.size()));
}

}  // namespace weft::fdtd
