#pragma once

#include <map>

#include "fdtd/grid/cpml.hpp"
#include "fdtd/modes/mode_solver.hpp"

namespace weft::fdtd {

/// The first modes of a cross-section at some frequencies. They are numbered by falling effective index in the middle
/// of those, and each keeps its number and its sign from there.
class ModeSweep {
 public:
  /// Refuses the subject if the section has too few modes. The last few sweeps are kept for all threads, since the
  /// ports of a scene, and the scenes of a search, have the same guides.
  static std::shared_ptr<const ModeSweep> of(const Structure& structure, const CrossSection& section,
                                             std::vector<double> frequencies, size_t count, double time_step,
                                             const Subject& subject, u32 threads, const PmlSettings& pml = {});

  /// The frequency must be one of those that it was made for.
  GuidedMode at(double frequency, size_t mode) const;

 private:
  using ByFrequency = std::map<double, std::vector<GuidedMode>>;

  struct Task;

  static ModeSweep solved(const Task& task, u32 threads);
  static ByFrequency tracked(const ByFrequency& solved, size_t count, const std::vector<double>& areas);
  bool is_resolved() const;
  size_t bytes() const;

  ByFrequency modes_;  ///< They are at the frequencies themselves, or else at Chebyshev points.
};

}  // namespace weft::fdtd
