#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include <weft/error.hpp>
#include <weft/kernel/scalars.hpp>

namespace weft {
namespace detail {
class DeviceState;
struct Internals;
}  // namespace detail

enum class DeviceKind {
  gpu,       ///< A hardware adapter, through WebGPU.
  software,  ///< A Vulkan adapter that runs on the CPU, such as Mesa's lavapipe.
  host,      ///< The kernels' own C++, on a pool of threads.
  checked,   ///< An interpreter that reports undefined behaviour and data races.
  cuda,      ///< One of NVIDIA's cards, through CUDA.
};

std::string_view to_string(DeviceKind kind);

/// The defaults are WebGPU's, which every adapter offers.
struct Limits {
  std::uint64_t buffer_bytes = 256 << 20;
  std::uint64_t binding_bytes = 128 << 20;  ///< Of one storage binding.
  u32 uniform_bytes = 64 << 10;
  u32 binding_alignment = 256;  ///< Weft hides it, except from WGSL strings.
  u32 storage_bindings = 8;
  u32 uniform_bindings = 12;
  u32 workgroup_memory_bytes = 16 << 10;
  u32 workgroup_invocations = 256;
  std::array<u32, 3> workgroup_size{256, 256, 64};
  u32 texture_size = 8192;  ///< The width and the height of any texture that is not 3D.
  u32 texture_size_3d = 2048;
  u32 texture_layers = 256;
};

/// What only some devices can do in a kernel or a list of commands.
enum class Feature { f16, f64, subgroups, timestamps, drawing };

/// How a device does its work. Code that shapes its work to the device asks these, and not for its kind.
struct DeviceTraits {
  bool has_own_memory = false;      ///< Its buffers take none of the host's memory.
  bool runs_in_background = false;  ///< `Commands::submit` returns before the work is done.
  bool is_wide = false;             ///< It runs thousands of invocations at once, from neighbouring workgroups.
  /// One thread runs a workgroup's invocations in turn, so a loop in one invocation is faster than sharing out the
  /// work.
  bool has_serial_workgroups = false;
  bool compiles_slowly = false;  ///< A kernel of thousands of lines takes it minutes to compile.
  u32 most_iterations = 0;       ///< Of all loops of one subgroup together, or 0 if there is no limit.
  /// It compiles a kernel into fewer registers if that lets one more workgroup run, so large tiles pay.
  bool budgets_registers = false;
  /// The width of the CPU's vectors that a kernel's own C++ may use, or 0 if the device does not run that C++.
  u32 vector_bits = 0;
};

struct DeviceInfo {
  DeviceKind kind = DeviceKind::host;
  std::string adapter;  ///< Its maker's name for it.
  Limits limits;
  bool has_f16 = false;
  bool has_timestamps = false;
  bool has_subgroups = false;
  u32 subgroup_size = 0;  ///< 0 if the driver may choose it for each kernel.
  u32 threads = 0;        ///< Of `host`.
  bool has_f64 = false;
  DeviceTraits traits;
  bool can_draw = false;
};

struct DeviceOptions {
  /// `gpu`, `cuda`, `software`, `host` or `checked`. Or `auto`, which is the first that there is of `gpu`, `cuda` and
  /// `host`; or `fastest`, which tries `cuda` before `gpu`.
  /// If empty, the environment's WEFT_DEVICE, or `auto`.
  std::string name;
  /// Part of an adapter's name, to choose among several. If empty, WEFT_ADAPTER, or the fastest kind of adapter.
  std::string adapter;
  /// Which of several such adapters, counted from 0 and round again.
  u32 adapter_index = 0;
  /// Of `host` and `checked`: a power of two from 4 to 128. If 0, WEFT_SUBGROUP_SIZE, or 32.
  u32 subgroup_size = 0;
  /// Of `host`. If 0, WEFT_THREADS, or one for each core.
  u32 threads = 0;
  /// Of the order in which `checked` runs invocations.
  std::uint64_t seed = 0;

  /// These three make a device act like a lesser one, to test what will run there. `cuda` keeps its number of bindings.
  bool subgroups = true;
  bool f16 = true;
  bool default_limits = false;

  /// Gets each line that a kernel prints, and must not use the device. If empty, lines go to the standard output.
  /// What it throws stops no kernel and no other line, and is thrown again where a failed assertion would be.
  std::function<void(std::string_view)> print;

  /// As `f16`, for doubles.
  bool f64 = true;

  /// The widest vectors that `host` may use, if the CPU has them: 128, 256 or 512. If 0, WEFT_VECTOR_BITS, or 512.
  u32 vector_bits = 0;

  /// Whether `cuda` works in its card's default stream, and so in order with other libraries that do.
  bool default_stream = false;
};

/// The device's time in all `Commands::time` scopes of one name.
struct Timing {
  std::string name;
  double seconds = 0;
  std::uint64_t count = 0;
};

struct MemoryUse {
  std::uint64_t buffer_bytes = 0;
  std::uint64_t scratch_bytes = 0;  ///< In use or pooled.
};

/// A shared handle: the device lives as long as any copy, buffer or command list does. It is safe across threads.
/// It belongs to the process that opened it: in a child that `fork` makes, using it is an error.
class Device {
 public:
  /// Asks for all that the adapter offers. Throws if there is no such device.
  static Device open(const DeviceOptions& options = {});
  /// As `open({.name = name})`.
  static Device open(std::string_view name);

  // A move copies, so that no handle is ever empty.
  Device(const Device&) = default;
  Device& operator=(const Device&) = default;

  const DeviceInfo& info() const;
  bool supports(Feature feature) const;

  /// Waits for all submitted work and delivers what it printed. Throws if an assertion failed in work that was
  /// submitted by this thread, or by a thread that has ended.
  void wait() const;

  /// Waits, then gives the timings since the last call, in the order in which their names first came.
  std::vector<Timing> timings() const;

  /// What Weft has allocated on the device, without the driver's own needs.
  MemoryUse memory_use() const;

  /// Frees the pipelines, and the scratch and staging memory, that are not in use. A kernel is compiled again when it
  /// is next dispatched.
  void trim() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend struct detail::Internals;
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace weft
