#pragma once

#include <numeric>

#include "runtime/sample_kernels.weft.hpp"
#include "support/devices.hpp"

namespace weft::test {

using Words = std::vector<u32>;

class Runtime : public OnDevice {};

}  // namespace weft::test
