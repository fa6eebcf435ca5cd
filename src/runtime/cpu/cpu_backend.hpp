#pragma once

#include <cstdlib>

#include "runtime/backend.hpp"
#include "runtime/cpu/raster/stage_runner.hpp"

namespace weft::detail {

/// `calloc` leaves large blocks to the system's zero pages, where an aligned `new` would have to touch them all.
struct CpuAllocation : Allocation {
  std::unique_ptr<void, decltype(&std::free)> block{nullptr, &std::free};
  std::byte* data = nullptr;
};

inline std::byte* cpu_address(const Slice& slice) {
  return static_cast<const CpuAllocation&>(*slice.memory).data + slice.offset;
}

/// What `host` and `checked` share: plain memory, and commands that run inside `submit`.
class CpuBackend : public Backend {
 public:
  CpuBackend(DeviceKind kind, const DeviceOptions& options);

  std::shared_ptr<Allocation> allocate(u64 bytes, std::string_view label) override;
  std::shared_ptr<Pipeline> compile(const LoadedKernel& kernel, ir::Module module, const ir::Target& target) final;
  void write(const Slice& to, std::span<const std::byte> bytes) override;
  void submit(CommandList& list) override;
  void wait() override {}

 protected:
  virtual std::shared_ptr<Pipeline> make_pipeline(const LoadedKernel& kernel, const ir::Target& target) = 0;

  /// `bindings` are those of `dispatch`, with counts applied. `groups` has no zero.
  virtual void run(const DispatchCommand& dispatch, std::span<const HostBinding> bindings, vec3u groups) = 0;

  /// Returns a runner for one of the two functions of a draw. `bindings` outlive it.
  virtual std::unique_ptr<StageRunner> make_runner(const DispatchCommand& stage,
                                                   std::span<const HostBinding> bindings) = 0;

  /// Calls `task` for ranges that cover 0 up to `count`, on the threads that may use those runners.
  virtual void share_out(u32 count, const std::function<void(u32 first, u32 end)>& task) { task(0, count); }

  /// Kernels read it even where the device claims to have no subgroups.
  const u32 subgroup_size;

 private:
  void dispatch(const DispatchCommand& dispatch, ValueArena& values);
  void draw(const Draw& draw, ValueArena& values);
};

}  // namespace weft::detail
