// Which bits of an integer may differ between the lanes of a subgroup, if subgroups are runs of `local_index`.
//
// It is a known-bits analysis. With subgroups of 32, only the low five bits of `local_index` differ, so `local_index /
// 32` and `local_index < 64` are the same in all lanes. Ids are taken to lie below 2^31.
#pragma once

#include <span>

#include "ir/module.hpp"

namespace weft::ir {

struct LaneBits {
  static constexpr std::uint64_t all = ~std::uint64_t{0};

  std::uint64_t varying = 0;  ///< The bits that may differ between lanes.
  std::uint64_t ones = all;   ///< The bits that may be set.
  bool ends_in_lane = false;  ///< Its low bits are the lane.
  bool may_be_negative = true;

  bool operator==(const LaneBits&) const = default;
};

/// What holds of a value that is `a` in all lanes of a subgroup, or `b` in all of them.
LaneBits either(const LaneBits& a, const LaneBits& b);

class LaneRuns {
 public:
  LaneRuns(const Module& module, u32 subgroup_size);

  /// Returns the bits of `expr`, given those of its operands. It must not be a variable or an effect.
  LaneBits bits_of(const Expr& expr, std::span<const LaneBits> args) const;

 private:
  LaneBits position(u32 stride, u32 extent) const;
  LaneBits id_component(Op id, u32 axis) const;
  LaneBits sum(const LaneBits& a, const LaneBits& b) const;
  LaneBits difference(const LaneBits& a, const LaneBits& b) const;
  LaneBits masked(const LaneBits& a, std::uint64_t mask) const;
  std::optional<LaneBits> of_integers(const Expr& expr, const LaneBits& a, const LaneBits& b) const;

  std::array<u32, 3> shape_;
  u32 invocations_;
  std::uint64_t lane_mask_;
};

}  // namespace weft::ir
