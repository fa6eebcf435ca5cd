#pragma once

#include <mutex>
#include <weft/device.hpp>

#include "runtime/command_list.hpp"

namespace weft::detail {

struct DrawPipeline;
struct TextureDescription;

/// One kind of device. Callers hold `mutex`.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The memory is zeroed, and padded to a multiple of 16 bytes.
  virtual std::shared_ptr<Allocation> allocate(u64 bytes, std::string_view label) = 0;

  /// With no texture units, a texture is a buffer.
  virtual std::shared_ptr<Allocation> allocate_texture(const TextureDescription& description, std::string_view label);

  /// Returns what the back end needs for a draw beside the pipelines of its two functions, if anything.
  virtual std::shared_ptr<DrawPipeline> link_draw(const Draw& /*draw*/) { return nullptr; }

  /// `module` is the kernel's, fresh from its text. It throws, with the numbers, if the kernel needs more than the
  /// device has. The caller fills in the pipeline's `kernel` and `folded_grid`. Several threads may call it at once,
  /// while one of them holds `mutex`.
  virtual std::shared_ptr<Pipeline> compile(const LoadedKernel& kernel, ir::Module module,
                                            const ir::Target& target) = 0;

  /// Does what is left before the list's pipelines can run. `submit` does this too.
  virtual void load_kernels(const CommandList& /*list*/) {}

  /// Does what a list with one `WriteCommand` would, but without copying the bytes into a list.
  virtual void write(const Slice& to, std::span<const std::byte> bytes) = 0;

  virtual void submit(CommandList& list) = 0;
  virtual void wait() = 0;

  virtual void trim() {}

  /// Whether this process is a child of the one that opened the device. Then even `mutex` may be held for good, by a
  /// thread that the child does not have.
  bool is_inherited() const { return known_fork_depth != opened_at_fork_depth; }

  bool has_outlived_driver() const { return info.traits.has_own_memory && gpu_driver_is_gone; }

  /// In either of those cases, nothing of the device may be used or destroyed.
  bool is_abandoned() const { return is_inherited() || has_outlived_driver(); }

  const u32 opened_at_fork_depth = fork_depth();
  DeviceInfo info;
  std::vector<u32> subgroup_sizes;  ///< What the driver may choose from, if `info.subgroup_size` is 0.
  bool has_subgroup_atomics_barrier = false;
  bool has_fused_multiply_add = false;  ///< Whether WGSL's `fma` is known to round only once.
  bool has_long_integers = false;       ///< Whether WGSL has naga's `i64` and `u64`.
  /// Whether a store to one component of a vector leaves the others alone. WGSL does not promise it; SPIR-V does.
  bool has_component_stores = false;
  bool binds_addresses = false;  ///< Whether a kernel gets a pointer to each view's own first element.
  bool binds_quads = false;      ///< Whether `load4` and `store4` need a view that is bound as vectors of four.
  bool moves_any_bytes = false;  ///< Whether a copy or a write may start and end at any byte, and stay in one buffer.
  vec3u most_groups{~0U};        ///< On each axis. A longer grid is folded.
  bool folds_indirect_grids = false;
  bool unrolls_short_loops = false;  ///< As in `ir::Target`.
  bool has_texture_units = false;
  bool filters_floats = false;  ///< Whether those units filter channels of 32 bits.
  double tick_seconds = 1e-9;
  std::function<void(std::string_view)> print;  ///< For the list that a CPU is running. It does not throw.

  /// It is recursive, because allocations and downloads take it when they are destroyed.
  std::recursive_mutex mutex;
};

/// `options` must have its defaults filled in. `open_webgpu` returns null if there is no such adapter, and `open_cuda`
/// throws with the cause.
std::unique_ptr<Backend> open_host(const DeviceOptions& options);
std::unique_ptr<Backend> open_checked(const DeviceOptions& options);
std::unique_ptr<Backend> open_cuda(const DeviceOptions& options);
std::unique_ptr<Backend> open_webgpu(DeviceKind kind, const DeviceOptions& options);

}  // namespace weft::detail
