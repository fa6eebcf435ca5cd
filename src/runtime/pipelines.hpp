#pragma once

#include <map>
#include <unordered_map>

#include "runtime/backend.hpp"

namespace weft::detail {

/// The kernels that a device has met, and their pipelines.
class Pipelines {
 public:
  explicit Pipelines(Backend& backend) : backend_(backend) {}

  const LoadedKernel& load(const KernelInfo& info);

  /// What all targets on this device share.
  ir::Target base_target(const LoadedKernel& kernel) const;

  /// Throws, with the numbers, if the kernel needs more than the device has.
  const std::shared_ptr<Pipeline>& get(const LoadedKernel& kernel, const ir::Target& target);

  /// Prints the lines of a log, and throws if it holds a failed assertion.
  void deliver(std::span<const u32> log) const;

 private:
  struct Entry {
    LoadedKernel kernel;
    std::map<ir::Target, std::shared_ptr<Pipeline>> pipelines;
  };

  Backend& backend_;
  std::unordered_map<const KernelInfo*, Entry> kernels_;
  std::vector<std::pair<const LoadedKernel*, const ir::Message*>> messages_;
};

}  // namespace weft::detail
