#pragma once

#include "runtime/recorder.hpp"

namespace weft::test {

inline std::uint64_t pipelines_made(const Device& device) { return detail::Internals::state(device)->pipelines.made(); }

}  // namespace weft::test
