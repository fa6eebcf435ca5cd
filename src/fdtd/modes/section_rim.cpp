#include "fdtd/modes/section_rim.hpp"

#include "fdtd/shape_outline.hpp"

namespace weft::fdtd {
namespace {

/// A mode is held in by the rim if E there is above this share of its peak.
constexpr double max_rim_share = 0.3;

/// Returns whether a guide's own wall stands behind an edge at one end of an axis, on the rim or within a cell past it.
bool is_before_wall(const Structure& structure, const CrossSection& section, Point edge, u32 across, bool is_high) {
  const GridAxis& axis = structure.grid.axes[across];
  const double rim = (is_high ? section.box.max : section.box.min)[across];
  Box behind{edge, edge};
  behind.min[across] = axis.shifted(rim, -1);
  behind.max[across] = axis.shifted(rim, 1);
  return structure.is_good_conductor(structure.materials[0].conductivity) ||
         std::ranges::any_of(structure.objects_near(behind), &GeometricObject::has_conductor);
}

}  // namespace

CrossSection section_for_run(const Structure& structure, const CrossSection& section) {
  const bool has_conductor = std::ranges::any_of(structure.objects_near(section.box), &GeometricObject::has_conductor);
  return has_conductor ? section.through_pml(structure.grid) : section;
}

void note_unguided(const Structure& structure, const CrossSection& section, const GuidedMode& mode, size_t number,
                   const Subject& subject, std::vector<Note>& notes) {
  ComplexVector weighted(mode.e.size());
  section.for_edges([&](u32 slot, const Index& at, size_t i) {
    const Component e = section.e(slot);
    double factor = 0;
    for (const u32 across : {section.across(0), section.across(1)}) {
      const CrossSection::Line& line = section.line(across, e);
      const bool is_high = at[across] + 1 == line.nodes.size();
      if (line.nodes.size() == 1 || (at[across] != 0 && !is_high) || !section.is_rim(structure.grid, across, is_high) ||
          is_before_wall(structure, section, section.point_at(e, at), across, is_high))
        continue;
      // E along the rim is 0 on it, so this measures its slope: a half sine across the plane would have a share of 1.
      const double size = section.box.max[across] - section.box.min[across];
      factor = std::max(factor, across == axis_of(e) ? 1 : size / (std::numbers::pi * line.widths[at[across]]));
    }
    weighted[i] = factor * mode.e[i];
  });
  if (largest_magnitude(weighted) < max_rim_share * largest_magnitude(mode.e)) return;
  notes.push_back(
      {subject.place, fmt::format("{} has a mode {} that reaches the rim of its plane, so it is not the guide's own "
                                  "and its results are wrong. Centre the plane on the guide and widen it, or ask "
                                  "for fewer modes",
                                  subject.words, number)});
}

}  // namespace weft::fdtd
