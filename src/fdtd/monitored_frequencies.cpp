#include "fdtd/monitored_frequencies.hpp"

#include <set>

namespace weft::fdtd {

std::vector<double> Scene::monitored_frequencies() const {
  std::set<double> all;
  const auto add = [&](const std::vector<double>* frequencies) {
    if (frequencies != nullptr) all.insert(frequencies->begin(), frequencies->end());
  };
  for (const Monitor& monitor : monitors) add(frequencies_of(monitor));
  for (const Port& port : ports) add(frequencies_of(port));
  if (s_parameters) add(&s_parameters->frequencies);
  return {all.begin(), all.end()};
}

}  // namespace weft::fdtd
