#pragma once

#include <stdexcept>

namespace weft {

/// Every failure that Weft reports. The message names the cause and the place.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weft
