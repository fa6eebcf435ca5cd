#include "files/touchstone.hpp"

#include <algorithm>
#include <map>

#include "base/contract.hpp"

namespace weft::formats {
namespace {

constexpr size_t max_pairs_in_line = 4;

/// The format allows only printable ASCII, so any other character is written as its code point.
std::string touchstone_comment(std::string_view text) {
  std::string line = "! ";
  for (const char32_t letter : code_points(text)) {
    line += letter <= '~' ? std::string(1, static_cast<char>(letter))
                          : fmt::format("<U+{:04X}>", static_cast<std::uint32_t>(letter));
  }
  return line + '\n';
}

/// A two-port lists its matrix by columns, on one line. Any other lists it by rows, each of which starts a line.
std::string touchstone_matrix(const TouchstoneNetwork& network, size_t frequency) {
  const size_t ports = network.ports.size();
  std::string text = fmt::format("{}", network.frequencies[frequency]);
  for (size_t row = 0; row < ports; ++row) {
    for (size_t column = 0; column < ports; ++column) {
      if (ports > 2 && column % max_pairs_in_line == 0 && row + column != 0) text += "\n ";
      const std::complex<double> s = ports == 2 ? network.s(frequency, column, row) : network.s(frequency, row, column);
      text += fmt::format(" {:.9g} {:.9g}", s.real(), s.imag());
    }
  }
  return text + '\n';
}

}  // namespace

std::string touchstone_extension(size_t ports) { return fmt::format("s{}p", ports); }

std::string touchstone_text(const TouchstoneNetwork& network) {
  const size_t ports = network.ports.size();
  WEFT_EXPECTS(ports > 0 && network.resistances.size() == ports);
  std::map<double, size_t> rising;
  for (size_t f = 0; f < network.frequencies.size(); ++f) rising.emplace(network.frequencies[f], f);
  const bool needs_version_2 = std::ranges::min(network.resistances) != std::ranges::max(network.resistances);

  std::string text;
  for (const std::string& comment : network.comments) text += touchstone_comment(comment);
  for (size_t i = 0; i < ports; ++i) text += touchstone_comment(fmt::format("Port[{}] = {}", i + 1, network.ports[i]));
  if (needs_version_2) text += "[Version] 2.0\n";
  text += fmt::format("# Hz S RI R {}\n", network.resistances[0]);
  if (needs_version_2) {
    text += fmt::format("[Number of Ports] {}\n{}[Number of Frequencies] {}\n[Reference] {}\n[Network Data]\n", ports,
                        ports == 2 ? "[Two-Port Data Order] 21_12\n" : "", rising.size(),
                        fmt::join(network.resistances, " "));
  }
  for (const auto& [frequency, index] : rising) text += touchstone_matrix(network, index);
  return needs_version_2 ? text + "[End]\n" : text;
}

}  // namespace weft::formats
