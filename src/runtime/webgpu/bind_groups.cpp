#include "runtime/webgpu/bind_groups.hpp"

namespace weft::detail {
namespace {

/// Views that keep sliding over a buffer would otherwise fill the cache without end.
constexpr std::size_t most_groups = 8192;

}  // namespace

WGPUBindGroup BindGroups::get(WGPUDevice device, WGPUBindGroupLayout layout,
                              std::span<const WGPUBindGroupEntry> entries) {
  key_.assign(1, {layout, 0, 0});
  for (const WGPUBindGroupEntry& entry : entries) {
    const void* handle = entry.buffer != nullptr ? static_cast<const void*>(entry.buffer) : entry.textureView;
    key_.push_back({handle != nullptr ? handle : entry.sampler, entry.offset, entry.size});
  }
  if (const auto found = groups_.find(key_); found != groups_.end()) return found->second.get();

  const WGPUBindGroupDescriptor descriptor{.layout = layout, .entryCount = entries.size(), .entries = entries.data()};
  GroupHandle group;
  guarded(
      device, [&] { group.reset(wgpuDeviceCreateBindGroup(device, &descriptor)); },
      [] { return "bind the buffers and textures of a kernel"; });
  const auto added = groups_.emplace(key_, std::move(group)).first;
  for (const Range& range : key_) users_[range.handle].insert(&added->first);
  return added->second.get();
}

void BindGroups::forget(const void* handle) {
  const auto users = users_.extract(handle);
  if (users.empty()) return;
  for (const Key* key : users.mapped()) {
    for (const Range& range : *key) {
      if (range.handle != handle) users_.at(range.handle).erase(key);
    }
    groups_.erase(groups_.find(*key));
  }
}

void BindGroups::clear() {
  users_.clear();
  groups_.clear();
}

void BindGroups::limit_size() {
  if (groups_.size() > most_groups) clear();
}

}  // namespace weft::detail
