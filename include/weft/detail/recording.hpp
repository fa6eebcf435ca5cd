// The untyped side of `Commands`.
#pragma once

#include <weft/detail/compiled.hpp>

namespace weft::detail {

struct KeptList;
class Recorder;
using RecorderRef = std::shared_ptr<Recorder>;

/// How many workgroups a dispatch runs.
struct Extent {
  enum class Unit {
    threads,   ///< `size` counts invocations.
    groups,    ///< `size` counts workgroups.
    indirect,  ///< The three words of `view` count workgroups.
    items,     ///< The length of `view` counts items, with `size.x` of them to a workgroup.
  };
  Unit unit;
  vec3u size{};
  const RawView* view = nullptr;
};

u32 to_axis(std::size_t value);

void record_dispatch(const RecorderRef& recorder, const KernelInfo& kernel, const ArgumentList& arguments,
                     const Extent& extent);
void record_write(const RecorderRef& recorder, const RawView& view, std::span<const std::byte> bytes);
std::shared_ptr<PendingRead> record_read(const RecorderRef& recorder, const RawView& view);
RawView take_scratch(const RecorderRef& recorder, std::size_t size, std::size_t element_bytes);

}  // namespace weft::detail
