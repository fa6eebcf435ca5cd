// What the machine itself has, whichever device is in use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace weft::detail {

/// The bytes of main memory that this process may fill, within the limits of its control group and of `ulimit`.
std::uint64_t main_memory_bytes();

/// The least memory limit of this process's control groups and their ancestors, in versions 1 and 2. It is the largest
/// number if there is none. `root` is where /proc and the mounts are found.
std::uint64_t control_group_memory_bytes(const std::filesystem::path& root = "/");

/// The width of the widest vectors that both the CPU and the system support: 512 with AVX-512, 256 with AVX2, or 128.
std::uint32_t widest_vector_bits();

/// Formats a size, as in "17.2 GB".
std::string bytes_text(double bytes);

}  // namespace weft::detail
