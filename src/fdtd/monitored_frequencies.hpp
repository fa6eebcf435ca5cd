#pragma once

#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// Returns the frequencies that a monitor or a port lists, or null if it is of a kind that has none.
template <class Part>
auto* frequencies_of(Part& part) {
  using List = std::conditional_t<std::is_const_v<Part>, const std::vector<double>, std::vector<double>>;
  const auto of = [](auto& each) -> List* {
    if constexpr (requires { each.frequencies; }) return &each.frequencies;
    return nullptr;
  };
  return std::visit(of, part);
}

}  // namespace weft::fdtd
