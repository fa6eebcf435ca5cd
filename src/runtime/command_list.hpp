// Recorded work in a form that every back end takes. All of it has been checked.
#pragma once

#include <array>
#include <boost/align/aligned_allocator_adaptor.hpp>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>
#include <weft/detail/compiled.hpp>
#include <weft/texture.hpp>

#include "base/overloaded.hpp"
#include "ir/shader.hpp"
#include "runtime/process.hpp"

namespace weft::detail {

struct Draw;
struct KernelLog;

/// Device memory. It must not outlive its back end, so whatever holds one holds the `DeviceState` too.
struct Allocation {
  virtual ~Allocation() = default;

  /// It is the same for two allocations that are the same memory, as when a buffer is adopted twice.
  virtual const void* identity() const { return this; }

  u64 origin = 0;  ///< Where it starts in the memory that `identity` stands for, which is aligned for any type.
  u64 bytes = 0;
  std::string label;
  ThreadId writer = 0;  ///< The thread that submitted the last work that wrote to it.
};

struct Slice {
  std::shared_ptr<Allocation> memory;  ///< It is null for a slice of nothing.
  u64 offset = 0;
  u64 bytes = 0;
};

/// Bytes on their way from the device.
struct Download {
  virtual ~Download() = default;
  virtual bool ready() = 0;
  /// Waits until the bytes have arrived.
  virtual std::span<const std::byte> bytes() = 0;

  ThreadId writer = 0;  ///< The thread whose work made these bytes.
};

/// A back end fills it in when the list is submitted.
using DownloadSlot = std::shared_ptr<std::unique_ptr<Download>>;

/// What the host needs to read a kernel's records in a log. It may outlive the kernel.
struct KernelMessages {
  std::string kernel;
  u32 first = 0;  ///< The number of its first message, among those of all kernels on the device.
  std::vector<ir::Message> messages;
  ir::Stage stage = ir::Stage::compute;
};

/// A kernel as one device knows it.
struct LoadedKernel {
  const KernelInfo* info;
  std::shared_ptr<const OwnedKernel> owner;  ///< It keeps `info` alive if that was made at run time.
  ir::Module module;
  std::shared_ptr<const KernelMessages> messages{};
  u64 local_bytes = 0;             ///< The size of all of an invocation's local variables.
  std::vector<bool> uses_quads{};  ///< Says for each binding whether `load4` or `store4` is used on it.
  bool takes_derivatives = false;
};

/// A kernel for one target. Back ends derive from it.
struct Pipeline {
  virtual ~Pipeline() = default;

  std::shared_ptr<const LoadedKernel> kernel;  ///< It is null for a kernel that was given as WGSL text.
  std::vector<ir::Resource> resources;
  bool folded_grid = false;
};

/// A part of `CommandList::values`.
struct ValueRange {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// What is bound to one member of a layout: a value, or a view.
struct BoundArgument {
  ValueRange value{};  ///< Its offset counts from the start of its dispatch's values.
  Slice binding{};     ///< It reaches from an aligned place at or before the view to the view's end.
  u32 first = 0;       ///< Where the view starts in `binding`, in elements.
  u32 size = 0;
  Slice count{};
  std::optional<RawTexture> texture{};
};

/// A draw has one of these for each of its two functions, with no grid.
struct DispatchCommand {
  std::shared_ptr<Pipeline> pipeline;
  std::shared_ptr<const std::vector<BoundArgument>> arguments;  ///< Dispatches that differ only in values share them.
  std::size_t values_start = 0;
  vec3u groups;
  Slice grid{};  ///< A `GridRecord` on the device. `groups` is then the most that it can say, or 0 if that is unknown.

  const BoundArgument& argument(std::size_t i) const { return (*arguments)[i]; }
  ValueRange value(std::size_t i) const { return {values_start + argument(i).value.offset, argument(i).value.bytes}; }
};

/// On WebGPU, these three have offsets and sizes in whole words, and a copy has two different buffers.
struct CopyCommand {
  Slice from;
  Slice to;
};

struct ClearCommand {
  Slice to;
};

struct WriteCommand {
  ValueRange from;
  Slice to;
};

struct ReadCommand {
  Slice from;
  DownloadSlot download;
};

/// Notes the time in the next place of `CommandList::ticks`.
struct TimestampCommand {};

struct DrawCommand {
  std::shared_ptr<const Draw> draw;
};

/// Only a back end with texture units gets the copies and the clear. `texture` stands for its first level.
struct TextureCommand {
  enum class Kind { from_buffer, to_buffer, clear, resolve };

  Kind kind;
  RawTexture texture;
  RawTexture samples{};  ///< What is resolved into `texture`.
  Slice buffer{};        ///< The rows of the box of texels that is copied.
  vec3u origin{};
  vec3u size{};
  u32 row_pitch = 0;
  vec4u stored{};  ///< The texel that a clear sets, as the format stores it.
};

using Command = std::variant<DispatchCommand, CopyCommand, ClearCommand, WriteCommand, ReadCommand, TimestampCommand,
                             DrawCommand, TextureCommand>;

/// Visits a dispatch, or the two functions of a draw.
void for_each_call(const Command& command, const std::function<void(const DispatchCommand&)>& visit);

enum class Access { read, write };

/// Visits the memory that a command uses. A texture comes as a slice with no bytes.
void for_each_access(const Command& command, const std::function<void(const Slice&, Access)>& visit);

/// Copies of values, each aligned for any type that a kernel can take.
class ValueArena {
 public:
  ValueRange add(std::span<const std::byte> bytes) {
    const ValueRange range{size(), bytes.size()};
    lines_.resize(lines_.size() + bytes.size() / sizeof(Line) + 1);
    std::ranges::copy(bytes, (*this)[range].begin());
    return range;
  }

  std::size_t size() const { return lines_.size() * sizeof(Line); }

  std::span<std::byte> operator[](ValueRange range) {
    return std::as_writable_bytes(std::span(lines_)).subspan(range.offset, range.bytes);
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  // glibc does not use the scraps of its own aligned blocks again, so a list in each frame would fill the free heap.
  std::vector<Line, boost::alignment::aligned_allocator_adaptor<std::allocator<Line>>> lines_;
};

/// What a back end has worked out about a list, and needs again for each replay.
struct PreparedList {
  virtual ~PreparedList() = default;
};

struct CommandList {
  std::vector<Command> commands;
  ValueArena values;
  u32 timestamps = 0;
  std::unique_ptr<Download> ticks;  ///< Once the list is submitted, this gives a 64-bit time for each timestamp.

  KernelLog* log = nullptr;  ///< The log of the submitting thread. A list with no dispatch needs none.
  /// A GPU runs on after a dispatch has failed, and the next read reports it. This asks the same of a CPU.
  bool runs_past_failures = false;

  bool is_kept = false;  ///< It may be submitted again.
  std::unique_ptr<PreparedList> prepared;
};

}  // namespace weft::detail
