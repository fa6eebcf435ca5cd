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
  void trim();
  u64 bytes() const { return bytes_; }

 private:
  using Blocks = std::multimap<u64, std::shared_ptr<Allocation>>;
  void drop(Blocks::iterator first, Blocks::iterator last);

  Backend& backend_;
  Blocks free_;
  u64 bytes_ = 0;
};

}  // namespace weft::detail
