#pragma once

#include <array>
#include <string>
#include <vector>
#include <weft/error.hpp>

namespace weft {

/// A member of a team gets this from any call that waits, once another member has failed.
class TeamFailure : public Error {
 public:
  TeamFailure() : Error("another rank has failed") {}
};

/// Processes that share one run, each with a device of its own. All make the same calls in the same order.
/// `<weft/mpi.hpp>` has one for MPI.
class Team {
 public:
  virtual ~Team() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;

  /// Starts to send bytes to the previous rank and to the next, in a ring.
  virtual void start_exchange(std::array<std::string, 2> bytes) = 0;

  /// Waits for the bytes from the previous rank and from the next.
  virtual std::array<std::string, 2> finish_exchange() = 0;

  /// Rank 0 gets the bytes of each rank, and the others get nothing.
  virtual std::vector<std::string> gather(std::string bytes) = 0;

  /// Gives rank 0's bytes to all.
  virtual std::string broadcast(std::string bytes) = 0;
};

}  // namespace weft
