// The functions of <cmath> and <bit> as a GPU runs them. Only weftc reads these files: it lowers a call of `std::name`
// as a call of the function here with the same name and parameters (a pointer becomes a reference).
//
// A function that is marked WEFT_BUILTIN is an operation of the IR. If it has a body, a GPU runs that body for the
// operation, in its vector forms too, while `checked` and constant folding call the C library.
//
// Each result is within 4 units in the last place, for every argument. WGSL's own functions are far coarser, and a
// driver may also do the following, which the code here allows for:
//  - It may assume that no float is NaN or infinite, and flush subnormal numbers. So those are told by their bits.
//  - It may fuse and reorder arithmetic. So a value whose rounding matters passes through `opaque`.
//  - Its quotients and square roots may be 2.5 units off.
#pragma once

#include <array>
#include <limits>
#include <weft/detail/power_of_two.hpp>
#include <weft/detail/std_on_device/bits.hpp>
#include <weft/detail/std_on_device/complex.hpp>
#include <weft/kernel/math.hpp>

namespace weft::detail::std_on_device {
using Real = f32;
namespace doubles {
using Real = f64;
}  // namespace doubles
}  // namespace weft::detail::std_on_device

// Floats and doubles share their methods. Those cannot be templates, since weftc finds only functions that exist. So
// their files are included twice, each after those that it uses.
// clang-format off
#define WEFT_REAL_FORMS std_on_device
#include <weft/detail/std_on_device/float_parts.hpp>
#include <weft/detail/std_on_device/double_float.hpp>
#include <weft/detail/std_on_device/single_series.hpp>
#include <weft/detail/std_on_device/algebraic.hpp>
#include <weft/detail/std_on_device/exponential.hpp>
#include <weft/detail/std_on_device/trigonometric.hpp>
#include <weft/detail/std_on_device/special.hpp>
#include <weft/detail/std_on_device/rounding.hpp>
#undef WEFT_REAL_FORMS

#define WEFT_REAL_FORMS std_on_device::doubles
#include <weft/detail/std_on_device/float_parts.hpp>
#include <weft/detail/std_on_device/double_float.hpp>
#include <weft/detail/std_on_device/double_series.hpp>
#include <weft/detail/std_on_device/algebraic.hpp>
#include <weft/detail/std_on_device/exponential.hpp>
#include <weft/detail/std_on_device/trigonometric.hpp>
#include <weft/detail/std_on_device/special.hpp>
#include <weft/detail/std_on_device/rounding.hpp>
#undef WEFT_REAL_FORMS
// clang-format on
