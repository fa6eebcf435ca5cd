// A `Team` of MPI's ranks. Link `weft::mpi`, which is built where MPI is found.
#pragma once

#include <memory>
#include <weft/team.hpp>

namespace weft {

class MpiTeam : public Team {
 public:
  /// Whether this process was started by `mpirun`, `srun` or their like. It does not touch MPI.
  static bool is_launched();

  /// All of `MPI_COMM_WORLD`, on a communicator of its own. It starts and ends MPI, unless that is running already.
  MpiTeam();
  ~MpiTeam() override;

  std::size_t rank() const override;
  std::size_t size() const override;

  /// Among the ranks on this machine: for choosing a GPU, and a share of the cores.
  std::size_t local_rank() const;
  std::size_t local_size() const;

  void start_exchange(std::array<std::string, 2> bytes) override;
  std::array<std::string, 2> finish_exchange() override;
  std::vector<std::string> gather(std::string bytes) override;
  std::string broadcast(std::string bytes) override;

  /// Each rank calls it once, last, with 0 or else the status of its failure, which stops the others. All get the
  /// status and the message of the first rank that failed by itself; one that got a `TeamFailure` gives 0.
  std::pair<int, std::string> conclude(int status, const std::string& message);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft
