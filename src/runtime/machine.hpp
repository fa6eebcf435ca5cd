// What the machine itself has, whichever device is in use.
#pragma once

#include <cstdint>
#include <string>

namespace weft::detail {

/// The bytes of main memory that this process may fill, within the limits of its control group and of `ulimit`.
std::uint64_t main_memory_bytes();

/// Such as "17.2 GB".
std::string bytes_text(double bytes);

}  // namespace weft::detail
