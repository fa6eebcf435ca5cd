#pragma once

#include <algorithm>
#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// Returns each frequency that a monitor, a port or the S-parameters list, once and in rising order.
inline std::vector<double> monitored_frequencies(const Scene& scene) {
  std::vector<double> all;
  const auto add = [&](const auto& part) {
    if constexpr (requires { part.frequencies; })
      all.insert(all.end(), part.frequencies.begin(), part.frequencies.end());
  };
  for (const Monitor& monitor : scene.monitors) std::visit(add, monitor);
  for (const Port& port : scene.ports) std::visit(add, port);
  if (scene.s_parameters) add(*scene.s_parameters);
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

}  // namespace weft::fdtd
