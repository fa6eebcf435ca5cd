#include "cli/launch.hpp"

#include <cstdlib>
#include <thread>

namespace weft::cli {

#ifdef WEFT_HAS_MPI

Launch::Launch() {
  if (!MpiTeam::is_launched()) return;
  auto team = std::make_unique<MpiTeam>();
  local_rank_ = team->local_rank();
  local_size_ = team->local_size();
  team_ = std::move(team);
}

std::pair<int, std::string> Launch::conclude(int status, const std::string& message) {
  return team_ ? static_cast<MpiTeam&>(*team_).conclude(status, message) : std::pair(status, message);
}

#else

Launch::Launch() {
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (ranks == nullptr) ranks = std::getenv("PMI_SIZE");
  if (ranks != nullptr && std::string_view(ranks) != "1")
    throw InputError("weft", "it was built with no MPI, and each rank would make the whole run");
}

std::pair<int, std::string> Launch::conclude(int status, const std::string& message) { return {status, message}; }

#endif

void Launch::share_machine(DeviceOptions& options) const {
  options.adapter_index = static_cast<u32>(local_rank_);
  if (local_size_ > 1 && options.threads == 0 && std::getenv("WEFT_THREADS") == nullptr)
    options.threads = std::max(std::thread::hardware_concurrency() / static_cast<u32>(local_size_), 1U);
}

}  // namespace weft::cli
