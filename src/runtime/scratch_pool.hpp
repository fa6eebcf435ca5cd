#pragma once

#include <map>

#include "runtime/backend.hpp"

namespace weft::detail {

/// Lists run one after another, and scratch contents never outlive a list. So a block may be handed out again as soon
/// as its last use has been recorded, long before that has run.
class ScratchPool {
 public:
  explicit ScratchPool(Backend& backend) : backend_(backend) {}

  std::shared_ptr<Allocation> take(u64 bytes);
  void give_back(std::shared_ptr<Allocation> block);

  /// A block that starts zeroed and has only ever been used through this call, and a number from 1 to `most_tags` that
  /// has never come with it before. A kernel that marks its words with the number can tell them from stale ones.
  std::pair<std::shared_ptr<Allocation>, u32> take_tagged(u64 bytes, u32 most_tags);

  void trim();
  u64 bytes() const { return bytes_ + (tagged_ ? tagged_->bytes : 0); }

 private:
  using Blocks = std::multimap<u64, std::shared_ptr<Allocation>>;
  void drop(Blocks::iterator first, Blocks::iterator last);

  Backend& backend_;
  Blocks free_;
  u64 bytes_ = 0;
  std::shared_ptr<Allocation> tagged_;
  u32 last_tag_ = 0;
};

}  // namespace weft::detail
