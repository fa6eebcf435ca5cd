#include "fdtd/solver/bloch_seam.hpp"

#include <weft/transfer.hpp>

#include "solver/bloch_kernels.weft.hpp"

namespace weft::fdtd {

BlochSeam::Matrix::Matrix(const Device& device, const SeamMatrix& given)
    : nodes(device, given.nodes, "seam nodes"), terms(device, given.terms, "seam terms") {}

void BlochSeam::Matrix::record(Commands& commands, const std::array<View<f32>, 2>& from,
                               const std::array<View<f32>, 2>& to) const {
  if (!nodes.empty())
    commands.dispatch_threads(add_seam_terms, {nodes, terms, from[0], from[1], to[0], to[1]}, nodes.size());
}

BlochSeam::BlochSeam(const Device& device, const Model& model, const SeamTerms& terms, std::array<Slab*, 2> parts)
    : parts_(parts),
      magnetic_(device, terms.magnetic),
      electric_(device, terms.electric),
      couplings_(device, terms.couplings) {
  if (magnetic_.nodes.empty() || std::ranges::all_of(probe_points(model), is_electric, &SamplePoints::component))
    return;
  for (const Slab* part : parts) probes_.emplace_back(device, part->probes().count(), "held probes");
}

void BlochSeam::record_step(Commands& commands, u64 state, u32 row) const {
  const auto both = [&](const View<vec4f> FieldViews::* field) {
    return std::array{(parts_[0]->fields().*field).as<f32>(), (parts_[1]->fields().*field).as<f32>()};
  };
  // A step reads the probes first, and by then h has its term.
  for (size_t i = 0; i < probes_.size(); ++i) parts_[i]->probes().gather(commands, parts_[i]->fields(), probes_[i]);
  magnetic_.record(commands, both(&FieldViews::e), both(&FieldViews::h));
  for (Slab* part : parts_) part->record_update(commands, state, row);
  for (size_t i = 0; i < probes_.size(); ++i) copy(commands, probes_[i], parts_[i]->trace_row(row));
  electric_.record(commands, both(&FieldViews::h), both(&FieldViews::e));
  for (Slab* part : parts_) part->record_corrections(commands, state, row);
  if (couplings_.nodes.empty()) return;
  couplings_.record(commands, {parts_[0]->coupled_changes(), parts_[1]->coupled_changes()}, both(&FieldViews::e));
  for (const Slab* part : parts_) part->record_refresh(commands);
}

}  // namespace weft::fdtd
