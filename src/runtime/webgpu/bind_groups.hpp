#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "runtime/command_list.hpp"
#include "runtime/webgpu/handle.hpp"

namespace weft::detail {

/// Bind groups by their layout and ranges. A group keeps its buffers' memory, so it goes when one of them does.
class BindGroups {
 public:
  WGPUBindGroup get(WGPUDevice device, WGPUBindGroupLayout layout, std::span<const WGPUBindGroupEntry> entries);

  /// Call it before a buffer, a texture's view or a layout is released: its address may come again.
  void forget(const void* handle);

  /// These must not come while a list is being encoded: wgpu looks its groups up only when the encoder finishes.
  void clear();
  void limit_size();

 private:
  struct Range {
    const void* handle;
    u64 offset;
    u64 size;

    auto operator<=>(const Range&) const = default;
  };
  using Key = std::vector<Range>;

  std::map<Key, GroupHandle> groups_;
  std::map<const void*, std::set<const Key*>> users_;
  Key key_;
};

}  // namespace weft::detail
