// Modes are orthogonal under the product Σ area e g, with no conjugate, whatever their loss. A field with the
// amplitudes a up the axis and b down it has E = (a + b) e and η₀ H × normal = (a - b) g, but for the other modes. H is
// the mean of its values on both sides of the plane, which multiplies it, and so the power, by cos(βΔ/2).
#include "fdtd/monitors/mode_projector.hpp"

#include "fdtd/modes/section_rim.hpp"

namespace weft::fdtd {

ModeProjector::ModeProjector(const MonitorContext& context, const CrossSection& given,
                             const std::vector<double>& frequencies, size_t count, std::vector<SamplePoints>& points)
    : coordinate_(given.box.min[given.normal]), cell_(context.grid.axes[given.normal].width(given.plane, false)) {
  const CrossSection section = section_for_run(context.structure, given);
  sweep_ = ModeSweep::of(context.structure, section, frequencies, count, context.clock.step, context.subject,
                         context.threads, context.excitation.pml);
  edges_along_u_ = section.first_edge(1);
  for (size_t mode = 0; mode < count; ++mode)
    note_unguided(context.structure, section, mode_at(std::ranges::min(frequencies), mode), mode, context.subject,
                  context.notes);
  for (const SamplePoints& each : points) first_sample_ += each.count();
  for (const bool is_e : {true, false}) {
    for (u32 slot = 0; slot < 2; ++slot) {
      if (section.count_of(section.e(slot)) == 0) continue;
      SamplePoints& each = points.emplace_back(SamplePoints{is_e ? section.e(slot) : section.h(slot)});
      for (u32 a = 0; a < 3; ++a) each.coordinates[a] = section.line(a, section.e(slot)).coordinates;
    }
  }
}

LinearForm ModeProjector::amplitude(const GuidedMode& mode, double direction, double reference) const {
  const Complex phase = mode.half_cell_phase(cell_);
  const Complex root = std::sqrt(std::cos(phase));
  const Complex factor = std::exp(2 * direction * (reference - coordinate_) / cell_ * imaginary_unit * phase) / 4.0;
  const size_t edges = mode.e.size();
  LinearForm form{first_sample_, ComplexVector(2 * edges)};
  for (size_t i = 0; i < edges; ++i) {
    form.weights[i] = factor * root / vacuum_impedance * mode.area_g[i];
    form.weights[edges + i] =
        factor / root * (direction * CrossSection::sign_of_h(i < edges_along_u_ ? 0 : 1)) * mode.area_e[i];
  }
  return form;
}

}  // namespace weft::fdtd
