// Number types, constants and conversions that the whole solver uses.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <weft/kernel.hpp>

namespace weft::fdtd {

using std::size_t;

inline constexpr double two_pi = 2 * std::numbers::pi;

constexpr double squared(double x) { return x * x; }
constexpr double real(std::integral auto count) { return static_cast<double>(count); }

}  // namespace weft::fdtd
