#pragma once

#include "fdtd/subject.hpp"

namespace weft::fdtd {

/// Returns the box between the ends of each lumped port, and then of each element.
std::vector<Box> lumped_regions(const Scene& scene);

/// Returns those parts themselves, in the same order.
std::vector<Subject> lumped_subjects(const Scene& scene);

}  // namespace weft::fdtd
