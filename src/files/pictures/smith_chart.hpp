#pragma once

#include <complex>

#include "files/text.hpp"

namespace weft::formats {

/// A reflection coefficient over frequency, for exp(+jωt).
struct SmithTrace {
  std::string name;
  std::vector<double> frequencies;
  std::vector<std::complex<double>> reflections;
};

/// Returns an SVG chart of impedances over the reference resistance. It marks each trace's ends and its best match.
std::string svg_smith_chart(std::string_view title, const std::vector<SmithTrace>& traces);

}  // namespace weft::formats
