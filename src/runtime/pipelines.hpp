#pragma once

#include <map>
#include <unordered_map>

#include "runtime/backend.hpp"

namespace weft::detail {

struct PipelineRequest {
  std::shared_ptr<const LoadedKernel> kernel;
  ir::Target target;

  bool operator==(const PipelineRequest&) const = default;
};

/// A bounded cache of a device's kernels and their pipelines. A list of commands shares in owning those that it uses,
/// so the cache may drop any of them at any time.
class Pipelines {
 public:
  explicit Pipelines(Backend& backend) : backend_(backend) {}

  /// The reference lasts until the next call of `load` or `clear`. Throws if two headers give the kernel's name, or
  /// that of its layout, different meanings.
  const std::shared_ptr<const LoadedKernel>& load(const KernelInfo& info);

  /// Returns a target with what all dispatches of the kernel on this device share.
  ir::Target base_target(const LoadedKernel& kernel) const;

  /// Throws, with the numbers, if the kernel needs more than the device has.
  std::shared_ptr<Pipeline> get(const std::shared_ptr<const LoadedKernel>& kernel, const ir::Target& target);

  /// Returns null if it has not been compiled.
  std::shared_ptr<Pipeline> find(const LoadedKernel& kernel, const ir::Target& target);

  /// Does what `get` does for each request, on all cores.
  std::vector<std::shared_ptr<Pipeline>> get_all(std::span<const PipelineRequest> requests);

  /// Returns how many pipelines have been made so far, those that were dropped included.
  u64 made() const { return made_; }

  void clear() { kernels_.clear(); }

 private:
  struct CachedPipeline {
    std::shared_ptr<Pipeline> pipeline;
    u64 last_use = 0;
  };

  struct Entry {
    std::shared_ptr<const LoadedKernel> kernel;
    u64 digest = 0;
    u64 last_use = 0;
    std::map<ir::Target, CachedPipeline> pipelines{};
  };

  std::shared_ptr<Pipeline> compile(const std::shared_ptr<const LoadedKernel>& kernel, const ir::Target& target);
  void keep(const std::shared_ptr<Pipeline>& pipeline, const ir::Target& target);
  void drop_abandoned_kernels();

  Backend& backend_;
  std::unordered_map<const KernelInfo*, Entry> kernels_;
  u64 uses_ = 0;
  u64 made_ = 0;
  u64 seen_abandonments_ = 0;
  u32 next_message_ = 0;
};

}  // namespace weft::detail
