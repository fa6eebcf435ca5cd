#pragma once

#include <ranges>
#include <weft/commands.hpp>

namespace weft {

/// Returns scratch memory that holds `values` from this point of the list on.
template <std::ranges::contiguous_range Range>
auto staged(Commands& commands, const Range& values) {
  auto buffer = commands.scratch<std::ranges::range_value_t<Range>>(std::ranges::size(values));
  commands.write(buffer, values);
  return buffer;
}

}  // namespace weft
