#include "fdtd/solver/slab.hpp"

#include <weft/transfer.hpp>

#include "base/contract.hpp"

namespace weft::fdtd {
namespace {

Sampler probes_of(const Device& device, const YeeGrid& grid, std::span<const Model* const> members) {
  std::vector<std::vector<SamplePoints>> points;
  for (const Model* model : members) points.push_back(probe_points(*model));
  return {device, grid, points};
}

}  // namespace

Slab::Slab(const Device& device, std::span<const Model* const> members, const SlabModel& own, const View<f32>& signals,
           bool may_block)
    : device_(device),
      model_(*members[0]),
      grid_(own.grid),
      signals_(signals),
      fault_(device, std::array{Fault{}}, "fault"),
      probes_(probes_of(device, grid_, members)),
      traces_(device, model_.max_batch * probes_.count(), "traces"),
      updater_(make_updater(own, may_block)),
      coupler_(device, own.couplings),
      interfaces_(device, own.interfaces, updater_->pole_states()),
      ports_(device, grid_, model_.excitation.ports, model_.max_batch),
      nonlinear_(device, own.nonlinear, grid_.packing().quads, fault_.as<u32>()) {
  const Subdomain& subdomain = grid_.subdomain();
  if (subdomain.ghosts != 0) {
    const auto from = [&](size_t layer) { return halo_spans(own, layer, model_.halo_steps); };
    end_spans_ = {
        {{from(subdomain.ghosts), from(0)}, {from(subdomain.owned), from(subdomain.owned + subdomain.ghosts)}}};
  }
  for (size_t place = 0; place < members.size(); ++place) {
    // Each member's own grid has the widths of its cells, and where its points lie.
    const YeeGrid& whole = members.size() == 1 ? grid_ : members[place]->grid;
    readouts_.emplace_back(device, *members[place], whole.stacked(members.size(), place), *updater_);
    if (members.size() > 1) member_spans_.push_back(layer_spans(own, place * subdomain.total, subdomain.total));
  }

  // Compiling should count as setting up and not as stepping. Two steps leave the two pairs of buffers in their first
  // roles.
  Commands unsent(device, Compiling::together);
  for (int i = 0; i < 2; ++i) record_step(unsent, 0, 0);
  updater_->finish_batch(unsent, 1);
  readouts_[0].measure(unsent);
  unsent.compile();
  device.wait();
}

std::unique_ptr<Updater> Slab::make_updater(const SlabModel& own, bool may_block) {
  const StepBuffers buffers{signals_, static_cast<u32>(signals_.size() / model_.max_batch), fault_.as<u32>(), probes_,
                            traces_};
  const std::optional<BlockPlan> plan = may_block ? plan_blocks(device_.info(), model_, own, probes_) : std::nullopt;
  if (!plan) return Updater::make(device_, model_, own, buffers);
  blocks_ = {plan->depth, extra_bytes(*plan, model_, own.grid)};
  return make_blocked_updater(device_, model_, own, buffers, *plan);
}

std::array<View<vec4f>, 3> Slab::buffers() const {
  return {updater_->fields().e, updater_->fields().h, updater_->pole_states()};
}

std::vector<View<vec4f>> Slab::end_layers(size_t side, bool are_ghosts) const {
  WEFT_EXPECTS(side < 2 && grid_.subdomain().ghosts != 0);
  const std::array all = buffers();
  std::vector<View<vec4f>> views;
  for (const LayerSpan& span : end_spans_[side][are_ghosts ? 1 : 0])
    views.push_back(all[span.buffer].subspan(span.first, span.count));
  return views;
}

void Slab::start_batch(Commands& commands, Batch batch, bool may_block) {
  batch_end_ = batch.end;
  batch_may_block_ = may_block;
  due_.clear();
  for (const Readout& readout : readouts_) readout.start_batch(commands, batch, due_);
}

void Slab::record_step(Commands& commands, u64 state, u32 row) {
  record_update(commands, state, row);
  record_corrections(commands, state, row);
}

void Slab::record_update(Commands& commands, u64 state, u32 row) {
  WEFT_EXPECTS(row < model_.max_batch);
  u64 next_reading = std::max(batch_end_, state);
  // An exchange after each step is within the stepwise region.
  if (model_.halo_steps > 1) next_reading = std::min(next_reading, model_.next_exchange(state));
  for (const Accumulator* accumulator : due_) next_reading = std::min(next_reading, accumulator->next_state());
  updater_->record_step(commands,
                        {static_cast<u32>(state), row, static_cast<u32>(next_reading - state + 1), batch_may_block_});
}

void Slab::record_corrections(Commands& commands, u64 state, u32 row) {
  coupler_.record_step(commands, updater_->fields().e);
  interfaces_.record_step(commands, updater_->fields().e);
  ports_.record_step(commands, updater_->fields(), signals_, row * model_.excitation.signal_count, row);
  nonlinear_.record_step(commands, updater_->fields().e, state);
  if (!nonlinear_.empty()) coupler_.record_refresh(commands, updater_->fields().e);
}

void Slab::record_refresh(Commands& commands) const {
  coupler_.record_refresh(commands, updater_->fields().e);
  interfaces_.record_refresh(commands, updater_->fields().e);
  nonlinear_.record_refresh(commands, updater_->fields().e);
}

void Slab::record_reading(Commands& commands, u64 state) {
  for (Accumulator* accumulator : due_) {
    if (accumulator->next_state() == state) accumulator->read_state(commands, updater_->fields());
  }
}

Slab::Report Slab::finish_batch(Commands& commands, u64 rows) {
  WEFT_EXPECTS(rows <= model_.max_batch);
  updater_->finish_batch(commands, static_cast<u32>(rows));
  return {commands.read(traces_.first(rows * probes_.count())), commands.read(fault_), ports_.read(commands, rows)};
}

void Slab::take(const Report& report) {
  const std::vector<f32> rows = report.traces.get();
  for (std::span rest = rows; !rest.empty();) {
    for (Readout& readout : readouts_) rest = rest.subspan(readout.take_row(rest));
  }
  ports_.keep(report.ports.get());
  for (const Readout& readout : readouts_) readout.collect();
}

View<vec4f> Slab::member_part(size_t place, LayerSpan::Buffer buffer) const {
  if (member_spans_.empty()) return buffers()[buffer];
  std::vector<LayerSpan> spans = member_spans_[place];
  std::erase_if(spans, [&](const LayerSpan& span) { return span.buffer != buffer; });
  size_t quads = 0;
  for (const LayerSpan& span : spans) quads += span.count;
  Buffer<vec4f> part(device_, quads, "a member's part");
  Commands commands(device_);
  for (size_t at = 0; const LayerSpan& span : spans) {
    copy(commands, buffers()[buffer].subspan(span.first, span.count), part.subspan(at, span.count));
    at += span.count;
  }
  commands.submit();
  return part;
}

void Slab::persist(Archive& archive, u64 state, size_t place) {
  WEFT_EXPECTS(!archive.is_loading() || readouts_.size() == 1);
  for (const LayerSpan::Buffer buffer : {LayerSpan::e, LayerSpan::h, LayerSpan::pole_states})
    archive.buffer(member_part(place, buffer));
  readouts_[place].persist_traces(archive, state);
  ports_.persist(archive, state);
  readouts_[place].persist_accumulators(archive, state);
  nonlinear_.persist(archive);
  if (!archive.is_loading()) return;
  Commands commands(device_);
  record_refresh(commands);
  commands.submit();
}

}  // namespace weft::fdtd
