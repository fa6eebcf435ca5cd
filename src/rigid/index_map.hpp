#pragma once

#include <weft/rigid/body.hpp>

#include "rigid/device_array.hpp"

namespace weft::rigid {

/// An index for each of some bodies, which both the host and the device know. All the others have `none`.
class IndexMap {
 public:
  IndexMap(const Device& device, std::string_view label) : on_device_(device, label) {}

  u32 operator[](u32 body) const { return body < indices_.size() ? indices_[body] : none; }

  void set(u32 body, u32 index) {
    for (; indices_.size() <= body; indices_.push_back(none)) on_device_.set(static_cast<u32>(indices_.size()), none);
    indices_[body] = index;
    on_device_.set(body, index);
  }

  void upload() { on_device_.upload(); }

  /// It may end before the last body.
  View<u32> view() const { return on_device_.view(); }

 private:
  std::vector<u32> indices_;
  DeviceArray<u32> on_device_;
};

}  // namespace weft::rigid
