#pragma once

#include <weft/detail/primitives/calls.hpp>

namespace weft {

/// The built-in operators, for `u32`, `i32` and `f32`. Integer sums wrap. The extremes of floats skip NaNs, and their
/// identities are the infinities.
using Sum = detail::BuiltinOperator<detail::Builtin::add_words, detail::Builtin::add_words, detail::Builtin::add_f32>;
using Minimum = detail::BuiltinOperator<detail::Builtin::min_u32, detail::Builtin::min_i32, detail::Builtin::min_f32>;
using Maximum = detail::BuiltinOperator<detail::Builtin::max_u32, detail::Builtin::max_i32, detail::Builtin::max_f32>;

/// `Sum{}`, `Minimum{}`, `Maximum{}`, or an `Operator` of `T` from a kernel header.
template <class Op, class T>
concept OperatorOf = requires(const Op& op) { detail::operator_for<T>(op); };

/// `total`, one element, becomes all of `in` combined, or the identity if `in` is empty.
template <class T, OperatorOf<T> Op = Sum>
void reduce(Commands& commands, const View<T>& in, const View<T>& total, const Op& op = {}) {
  detail::record_reduce(commands, detail::raw(in), detail::raw(total), detail::operator_for<T>(op));
}

/// `out[i]` becomes `in[0]` to `in[i]` combined. `out` may be `in` itself. Scratch memory is under 1% of the data.
template <class T, OperatorOf<T> Op = Sum>
void inclusive_scan(Commands& commands, const View<T>& in, const View<T>& out, const Op& op = {}) {
  detail::record_scan(commands, detail::Results::inclusive, detail::raw(in), detail::raw(out), nullptr,
                      detail::operator_for<T>(op));
}

/// As `inclusive_scan`, but `out[i]` leaves out `in[i]`, and `out[0]` is the identity.
template <class T, OperatorOf<T> Op = Sum>
void exclusive_scan(Commands& commands, const View<T>& in, const View<T>& out, const Op& op = {}) {
  detail::record_scan(commands, detail::Results::exclusive, detail::raw(in), detail::raw(out), nullptr,
                      detail::operator_for<T>(op));
}

/// These two also give `total` as `reduce` does, at no further cost.
template <class T, OperatorOf<T> Op = Sum>
void inclusive_scan(Commands& commands, const View<T>& in, const View<T>& out, const View<T>& total,
                    const Op& op = {}) {
  detail::record_scan(commands, detail::Results::inclusive, detail::raw(in), detail::raw(out), &detail::raw(total),
                      detail::operator_for<T>(op));
}

template <class T, OperatorOf<T> Op = Sum>
void exclusive_scan(Commands& commands, const View<T>& in, const View<T>& out, const View<T>& total,
                    const Op& op = {}) {
  detail::record_scan(commands, detail::Results::exclusive, detail::raw(in), detail::raw(out), &detail::raw(total),
                      detail::operator_for<T>(op));
}

}  // namespace weft
