#include "fdtd/sources/huygens_sheet.hpp"

namespace weft::fdtd {

HuygensSheet::HuygensSheet(SourceBuilder& builder, const CrossSection& section, double direction)
    : builder_(builder), section_(section), direction_(direction) {
  const GridAxis& axis = builder.grid.axes[section.normal];
  if (section.plane <= axis.pml[0] || section.plane >= axis.cells - axis.pml[1])
    builder.subject.refuse("lies on the domain's face; move it at least a cell inside");
  const size_t behind = direction > 0 ? section.plane - 1 : section.plane;
  cell = axis.width(behind, true);
  section.for_edges([&](u32 slot, const Index& at, size_t) {
    const Node edge = section.node_at(section.e(slot), at);
    Node face{section.h(slot), edge.index};
    face.index[section.normal] = behind;
    currents_.nodes.insert(currents_.nodes.end(), {edge, face});
  });
}

std::vector<double> HuygensSheet::frequencies(double longest_delay) const {
  std::vector<double> monitored = builder_.scene.monitored_frequencies();
  const Band band = monitored.empty() ? builder_.waveform.band : Band{monitored.front(), monitored.back()};
  if (band.high == 0)
    builder_.subject.refuse("needs to know its frequencies, and neither its waveform nor a monitor names any");
  const auto enough = static_cast<size_t>(8 * longest_delay * (band.high - band.low)) + 17;
  if (!monitored.empty() && monitored.size() <= enough) return monitored;
  if (band.low == band.high) return {band.low};
  std::vector<double> even;
  const double low = monitored.empty() ? std::max(band.low, band.high / 10) : band.low;
  for (size_t i = 0; i < enough; ++i) even.push_back(std::lerp(low, band.high, real(i) / real(enough - 1)));
  return even;
}

void HuygensSheet::add_wave(double frequency, const ComplexVector& e, const ComplexVector& g) {
  const double dual_cell = builder_.grid.axes[section_.normal].width(section_.plane, false);
  currents_.frequencies.push_back(frequency);
  ComplexVector& column = currents_.columns.emplace_back();
  section_.for_edges([&](u32 slot, const Index&, size_t i) {
    column.insert(column.end(), {-g[i] / dual_cell, -direction_ * CrossSection::sign_of_h(slot) * e[i] / cell});
  });
}

}  // namespace weft::fdtd
