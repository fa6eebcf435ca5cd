#include "ir/passes/lane_bits.hpp"

#include <algorithm>
#include <bit>

namespace weft::ir {
namespace {

using Mask = std::uint64_t;

/// The bits under the lowest that is set in `mask`, which are all bits if none is.
Mask bits_below(Mask mask) { return ~mask & (mask - 1); }

Mask bits_in(TypeRef type) { return LaneBits::all >> (64 - 8 * type->size); }

LaneBits of_number(Mask number, TypeRef type) {
  return {.ones = number & bits_in(type), .may_be_negative = (number & ~(bits_in(type) >> 1)) != 0};
}

LaneBits shifted_up(const LaneBits& a, int count) {
  return {a.varying << count, a.ones << count, a.ends_in_lane && count == 0, a.may_be_negative};
}

LaneBits shifted_down(const LaneBits& a, int count, TypeRef type) {
  const Mask fill = type->of_signed() && a.may_be_negative ? ~(bits_in(type) >> count) : 0;
  const bool sign_varies = a.varying > bits_in(type) >> 1;
  return {a.varying >> count | (sign_varies ? fill : 0), a.ones >> count | fill, a.ends_in_lane && count == 0,
          fill != 0 || (count == 0 && a.may_be_negative)};
}

LaneBits product_of(const LaneBits& a, const LaneBits& b) {
  const int zeros = std::countr_zero(a.ones) + std::countr_zero(b.ones);
  const Mask ones = zeros < 64 ? LaneBits::all << zeros : 0;
  return {(a.varying | b.varying) != 0 ? ones : 0, ones, false, a.may_be_negative || b.may_be_negative};
}

LaneBits converted_bits(LaneBits a, TypeRef from, TypeRef to) {
  if (to->size > from->size && from->of_signed() && a.may_be_negative) {
    a.ones |= ~bits_in(from);
    if (a.varying > bits_in(from) >> 1) a.varying |= ~bits_in(from);
  }
  if (to->size > from->size && !from->of_signed()) a.may_be_negative = false;
  if (to->size < 4 && a.ones > bits_in(to) >> 1) a.may_be_negative = true;
  return a;
}

/// Whether no multiple of `step` lies above one lane's `a` and at or below another's.
bool stays_within_step(const LaneBits& a, const LaneBits& step) {
  return step.varying == 0 && (a.varying & ~bits_below(step.ones)) == 0;
}

/// `a <= n` is `a < n + 1`.
bool compares_alike(const Expr& comparison, std::span<const LaneBits> args) {
  const std::size_t bound = args[0].varying == 0 ? 0 : 1;
  const bool is_strict = comparison.op == Op::less || comparison.op == Op::greater_equal;
  if (is_strict == (bound == 1)) return stays_within_step(args[1 - bound], args[bound]);
  const auto limit = scalar_value(comparison.args[bound]);
  return limit && stays_within_step(args[1 - bound], {.ones = *limit + 1});
}

}  // namespace

LaneBits either(const LaneBits& a, const LaneBits& b) {
  return {a.varying | b.varying, a.ones | b.ones, a.ends_in_lane && b.ends_in_lane,
          a.may_be_negative || b.may_be_negative};
}

LaneRuns::LaneRuns(const Module& module, u32 subgroup_size)
    : shape_(module.workgroup_size),
      invocations_(module.invocations()),
      lane_mask_(std::min(subgroup_size, std::bit_ceil(invocations_)) - 1) {}

/// The bits of `local_index / stride % extent`.
LaneBits LaneRuns::position(u32 stride, u32 extent) const {
  const Mask run = lane_mask_ + 1;
  const Mask ones = std::bit_ceil(extent) - 1;
  if (stride % run == 0) return {0, ones, false, false};
  const bool wraps_between_runs = Mask{stride} * extent % run == 0 || stride * extent == invocations_;
  if (run % stride != 0 || !wraps_between_runs) return {ones, ones, false, false};
  return {(run / stride - 1) & ones, ones, stride == 1, false};
}

LaneBits LaneRuns::id_component(Op id, u32 axis) const {
  const LaneBits group{.may_be_negative = false};
  if (id == Op::workgroup_id || id == Op::workgroup_count) return group;
  const LaneBits local = position(axis == 0 ? 1 : axis == 1 ? shape_[0] : shape_[0] * shape_[1], shape_[axis]);
  return id == Op::local_id ? local : sum(product_of(group, of_number(shape_[axis], u32_type())), local);
}

LaneBits LaneRuns::sum(const LaneBits& a, const LaneBits& b) const {
  const Mask carried = ~bits_below(a.ones & b.ones);
  const Mask varying = a.varying | b.varying;
  return {(varying & carried) != 0 ? varying | carried : varying, a.ones | b.ones | carried,
          (a.ends_in_lane && (b.ones & lane_mask_) == 0) || (b.ends_in_lane && (a.ones & lane_mask_) == 0),
          a.may_be_negative || b.may_be_negative};
}

LaneBits LaneRuns::difference(const LaneBits& a, const LaneBits& b) const {
  if (a.ends_in_lane && b.ends_in_lane && (a.varying | b.varying) <= lane_mask_)
    return {0, ~lane_mask_, false, a.may_be_negative || b.ones > lane_mask_};
  const Mask borrowed = ~bits_below(b.ones);
  const Mask varying = a.varying | b.varying;
  return {(varying & borrowed) != 0 ? varying | borrowed : varying, a.ones | borrowed,
          a.ends_in_lane && (b.ones & lane_mask_) == 0, true};
}

LaneBits LaneRuns::masked(const LaneBits& a, Mask mask) const {
  return {a.varying & mask, a.ones & mask, a.ends_in_lane && (~mask & lane_mask_) == 0, a.may_be_negative};
}

std::optional<LaneBits> LaneRuns::of_integers(const Expr& expr, const LaneBits& a, const LaneBits& b) const {
  const bool is_known = expr.args[1]->is_constant();
  const bool is_power = is_known && std::has_single_bit(b.ones) && !b.may_be_negative;
  const bool shifts = is_known && b.ones < Mask{8} * expr.type->size;
  const bool rounds_down = !expr.type->of_signed() || !(a.may_be_negative || b.may_be_negative);
  const bool is_negative = a.may_be_negative || b.may_be_negative;
  switch (expr.op) {
    case Op::add: return sum(a, b);
    case Op::subtract: return difference(a, b);
    case Op::multiply:
      if (is_power) return shifted_up(a, std::countr_zero(b.ones));
      if (expr.args[0]->is_constant() && std::has_single_bit(a.ones) && !a.may_be_negative)
        return shifted_up(b, std::countr_zero(a.ones));
      return product_of(a, b);
    case Op::divide:
      if (!rounds_down) return std::nullopt;
      if (is_power) return shifted_down(a, std::countr_zero(b.ones), expr.type);
      return stays_within_step(a, b) ? std::optional(LaneBits{.may_be_negative = is_negative}) : std::nullopt;
    case Op::remainder:
      if (rounds_down && is_power) return masked(a, b.ones - 1);
      if (!rounds_down || !stays_within_step(a, b)) return std::nullopt;
      return LaneBits{a.varying, a.ones | ~bits_below(b.ones), a.ends_in_lane && (b.ones & lane_mask_) == 0,
                      is_negative};
    case Op::bit_and:
      if (is_known) return masked(a, b.ones);
      return LaneBits{(a.varying | b.varying) & a.ones & b.ones, a.ones & b.ones, false, is_negative};
    case Op::bit_or:
    case Op::bit_xor: return LaneBits{a.varying | b.varying, a.ones | b.ones, false, is_negative};
    case Op::shift_left: return shifts ? std::optional(shifted_up(a, static_cast<int>(b.ones))) : std::nullopt;
    case Op::shift_right:
      return shifts ? std::optional(shifted_down(a, static_cast<int>(b.ones), expr.type)) : std::nullopt;
    default: return std::nullopt;
  }
}

LaneBits LaneRuns::bits_of(const Expr& expr, std::span<const LaneBits> args) const {
  const bool any_varies = std::ranges::any_of(args, [](const LaneBits& arg) { return arg.varying != 0; });
  const LaneBits unknown{.varying = any_varies ? LaneBits::all : 0};
  const Op whole = expr.op == Op::member ? expr.args[0]->op : expr.op;
  if (whole == Op::global_id || whole == Op::local_id || whole == Op::workgroup_id || whole == Op::workgroup_count)
    return expr.op == Op::member ? id_component(whole, expr.position())
                                 : LaneBits{.varying = whole <= Op::local_id ? LaneBits::all : 0};
  if (expr.op == Op::local_index) return position(1, invocations_);
  if (expr.op == Op::subgroup_lane) return {lane_mask_, lane_mask_, true, false};
  if (expr.op == Op::subgroup_id || expr.op == Op::size) return {.may_be_negative = false};

  const bool orders = is_comparison(expr.op) && expr.op != Op::equal && expr.op != Op::not_equal;
  if (orders && is_integer(expr.args[0]->type) && compares_alike(expr, args)) return {};
  if (!is_integer(expr.type)) return unknown;
  LaneBits bits = unknown;
  if (expr.is_constant()) {
    bits = of_number(expr.words[0], expr.type);
  } else if (expr.op == Op::convert && is_integer(expr.args[0]->type)) {
    bits = converted_bits(args[0], expr.args[0]->type, expr.type);
  } else if (expr.op == Op::select && args[2].varying == 0) {
    bits = either(args[0], args[1]);
  } else if (info(expr.op).form == Form::infix) {
    bits = of_integers(expr, args[0], args[1]).value_or(unknown);
  }
  bits.varying &= bits_in(expr.type);
  bits.ones &= bits_in(expr.type);
  return bits;
}

}  // namespace weft::ir
