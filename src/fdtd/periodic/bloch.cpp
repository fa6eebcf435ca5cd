#include "fdtd/periodic/bloch.hpp"

#include "fdtd/checker.hpp"
#include "fdtd/crystals.hpp"
#include "fdtd/lumped_regions.hpp"

namespace weft::fdtd {
namespace {

template <class... Kinds, class Part>
void refuse_kinds(const std::vector<Part>& parts, std::string_view reason) {
  for (size_t i = 0; i < parts.size(); ++i) {
    if ((std::holds_alternative<Kinds>(parts[i]) || ...)) subject_of(parts[i], i).refuse("{}", reason);
  }
}

}  // namespace

void check_bloch(const Scene& scene, const Point& turns, std::string_view place) {
  if (turns == Point{}) return;
  const Checker check{{std::string(place), "the Bloch vector"}};
  if (is_nonlinear(scene)) check.subject.refuse("makes the fields complex, which a nonlinear material does not allow");
  const std::vector<Box> regions = lumped_regions(scene);
  for (size_t a = 0; a < 3; ++a) {
    check.within(turns[a], {-1e6, 1e6}, "the component");
    if (turns[a] == 0) continue;
    if (a >= scene.dimensions() || scene.faces[a][0].type != Boundary::periodic)
      check.subject.refuse("has {:g} turns on {}, which is not a periodic axis", turns[a], "xyz"[a]);
    if (scene.symmetry[a] != Mirror::none)
      refuse_input("symmetry", "a phase across {} leaves the fields no mirror on that axis", "xyz"[a]);
    for (size_t i = 0; i < regions.size(); ++i) {
      if (regions[i].min[a] < 0 || regions[i].max[a] >= scene.size[a])
        lumped_subjects(scene)[i].refuse("reaches the face across which the phase on {} turns; move it inside",
                                         "xyz"[a]);
    }
  }
  const std::string_view reason = "cannot be used where the phase turns across a periodic face";
  refuse_kinds<TransmissionLine, ModeSource, Beam>(scene.sources, reason);
  refuse_kinds<Scattering, FarField, Modes, ModeFields, ModeAmplitudes>(scene.monitors, reason);
  refuse_kinds<ModePort>(scene.ports, reason);
  for (size_t i = 0; i < scene.sources.size(); ++i) {
    const auto* source = std::get_if<VoltageSource>(&scene.sources[i]);
    if (source != nullptr && source->resistance == 0)
      subject_of(scene.sources[i], i).refuse("has no resistance, so it {}", reason);
  }
}

BlochStencil::BlochStencil(const GridAxis& axis, double coordinate, bool half, double turns)
    : plain(axis.interpolation_at(coordinate, half)) {
  if (turns == 0) return;
  const double below = std::floor(axis.plane_number(coordinate) - (half ? 0.5 : 0) + tolerance);
  for (size_t side = 0; side < 2; ++side)
    phase[side] = std::polar(1.0, two_pi * turns * std::floor((below + real(side)) / real(axis.cells)));
}

}  // namespace weft::fdtd
