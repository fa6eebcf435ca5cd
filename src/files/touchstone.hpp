// Writes S-parameters by the Touchstone File Format Specification, version 2.0 (IBIS Open Forum, 2009).
#pragma once

#include <complex>
#include <functional>

#include "files/text.hpp"

namespace weft::formats {

struct TouchstoneNetwork {
  std::vector<std::string> comments;
  std::vector<std::string> ports;
  std::vector<double> resistances;  ///< There is one for each port.
  std::vector<double> frequencies;  ///< They may come in any order, and more than once.
  /// It takes indices into `frequencies` and `ports`.
  std::function<std::complex<double>(size_t frequency, size_t out, size_t in)> s;
};

/// Such as "s2p".
std::string touchstone_extension(size_t ports);

/// The text is of version 1, which every reader takes, unless the resistances differ.
std::string touchstone_text(const TouchstoneNetwork& network);

}  // namespace weft::formats
