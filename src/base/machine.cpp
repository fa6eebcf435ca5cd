#include "base/machine.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

namespace weft::detail {
namespace {

bool lists_memory(const std::string& words) { return (',' + words + ',').find(",memory,") != std::string::npos; }

/// Each line of /proc/self/cgroup is "number:controllers:path". Version 2 has one group, with no controllers.
std::optional<std::filesystem::path> own_control_group(const std::filesystem::path& root, bool is_version_2) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (is_version_2 ? controllers.empty() : lists_memory(controllers)) return path;
  }
  return {};
}

}  // namespace

std::uint64_t control_group_memory_bytes(const std::filesystem::path& root) {
  std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max();
  std::ifstream mounts(root / "proc/self/mountinfo");
  // A line is "id parent device top mount-point options... - type source options"; see proc(5). `top` is the group that
  // shows at the mount point, which in a container is not the root.
  for (std::string line; std::getline(mounts, line);) {
    std::string skipped, top, mount_point, type, options;
    std::istringstream words(line);
    words >> skipped >> skipped >> skipped >> top >> mount_point;
    while (words >> skipped && skipped != "-") {}
    words >> type >> skipped >> options;
    const bool is_version_2 = type == "cgroup2";
    if (!is_version_2 && !(type == "cgroup" && lists_memory(options))) continue;

    std::filesystem::path folder = root / std::filesystem::path(mount_point).relative_path();
    const auto take_limit = [&] {
      // A group with no limit has the word "max" there, or no such file.
      std::ifstream file(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (std::uint64_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
    };
    const std::filesystem::path below = own_control_group(root, is_version_2).value_or(top).lexically_relative(top);
    if (below.empty() || *below.begin() == "..") continue;
    take_limit();
    for (const std::filesystem::path& group : below) {
      folder /= group;
      take_limit();
    }
  }
  return bytes;
}

std::uint64_t main_memory_bytes() {
  static const std::uint64_t of_machine =
      std::min(static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
               control_group_memory_bytes());
  std::uint64_t bytes = of_machine;
  // Slurm sets RLIMIT_RSS to a job's share of the memory.
  for (const auto resource : {RLIMIT_RSS, RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

std::uint32_t widest_vector_bits() {
#ifdef __x86_64__
  __builtin_cpu_init();  // A device may be opened by a static initialiser.
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
    return 512;
  if (__builtin_cpu_supports("avx2")) return 256;
#endif
  return 128;
}

std::string bytes_text(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace weft::detail
