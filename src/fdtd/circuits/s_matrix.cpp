#include <weft/fdtd/circuits.hpp>

#include "base/contract.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

size_t port_index(const SMatrix& matrix, std::string_view name) {
  const auto found = std::ranges::find(matrix.ports, name);
  if (found == matrix.ports.end()) fail("there is no port named '{}'", name);
  return static_cast<size_t>(found - matrix.ports.begin());
}

}  // namespace

std::vector<std::complex<double>> SMatrix::s(std::string_view out, std::string_view in) const {
  WEFT_EXPECTS(values.size() == excited.size() * ports.size() * frequencies.size());
  const auto run = std::ranges::find(excited, port_index(*this, in));
  if (run == excited.end()) fail("the port '{}' was not excited", in);
  const size_t series = static_cast<size_t>(run - excited.begin()) * ports.size() + port_index(*this, out);
  const auto first = values.begin() + static_cast<std::ptrdiff_t>(series * frequencies.size());
  return {first, first + std::ssize(frequencies)};
}

std::vector<std::complex<double>> SMatrix::impedance(std::string_view in) const {
  std::vector<std::complex<double>> all = s(in, in);
  const double resistance = resistances.at(port_index(*this, in));
  if (resistance == 0) fail("the port '{}' is a mode, which has no impedance", in);
  for (std::complex<double>& value : all) value = resistance * (1.0 + value) / (1.0 - value);
  return all;
}

std::vector<double> SMatrix::vswr(std::string_view in) const {
  std::vector<double> all;
  for (const std::complex<double>& value : s(in, in))
    all.push_back(std::abs(value) < 1 ? (1 + std::abs(value)) / (1 - std::abs(value)) : infinity);
  return all;
}

}  // namespace weft::fdtd
