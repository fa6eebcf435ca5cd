#pragma once

#include "runtime/cuda/cuda_backend.hpp"
#include "runtime/kernel_logs.hpp"

namespace weft::detail {

/// Puts one command list into the stream, as often as it is asked to.
///
/// A list that is kept for replays becomes CUDA graphs: one for each run of commands between its reads and timestamps,
/// which need a new place for their results each time.
class CudaList : public PreparedList {
 public:
  /// The list's kernels must be loaded.
  CudaList(CudaBackend& backend, CommandList& list);

  /// Whether it can run for the thread that the list's log now belongs to.
  bool fits(const CommandList& list) const { return !log_ || log_ == list.log->memory; }

  void run(CommandList& list, CudaDownloads& downloads);

 private:
  struct Graph {
    std::size_t end;  ///< The position of the first command after it.
    cu::GraphExec exec;
    CudaHandle owner;
  };

  void upload_values(CommandList& list);
  void capture(CommandList& list, std::size_t first, std::size_t end);
  void issue(CommandList& list, const Command& command, cu::Stream stream);
  void launch(CommandList& list, const DispatchCommand& dispatch, cu::Stream stream);

  CudaBackend& backend_;
  const cu::Driver& api_;
  std::shared_ptr<Allocation> log_;
  std::shared_ptr<Allocation> values_;   ///< A copy of the list's values, if the device reads any from its memory.
  std::map<std::size_t, Graph> graphs_;  ///< By the position of their first command.

  /// The parameters of one launch, and the pointers and sizes among them.
  std::vector<void*> parameters_;
  std::vector<u64> words_;
};

}  // namespace weft::detail
