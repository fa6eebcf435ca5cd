#pragma once

#include <weft/detail/primitives/calls.hpp>

namespace weft {

/// The built-in operators, for integers and floats of 32 and 64 bits. Integer sums wrap. The extremes of floats skip
/// NaNs, and their identities are the infinities.
using Sum =
    detail::BuiltinOperator<detail::Builtin::add_integers, detail::Builtin::add_integers, detail::Builtin::add_floats>;
using Minimum =
    detail::BuiltinOperator<detail::Builtin::min_unsigned, detail::Builtin::min_signed, detail::Builtin::min_floats>;
using Maximum =
    detail::BuiltinOperator<detail::Builtin::max_unsigned, detail::Builtin::max_signed, detail::Builtin::max_floats>;

/// `Sum{}`, `Minimum{}`, `Maximum{}`, or an `Operator` of `T` from a kernel header.
template <class Op, class T>
concept OperatorOf = requires(const Op& op) { detail::operator_for<T>(op); };

/// Whether `Op` combines items of `T` into results of `Total`. The two are the same, except that the built-in operators
/// also take 32-bit integers into 64-bit ones, and `f32` into doubles.
template <class Op, class T, class Total>
concept CombinesInto = requires(const Op& op) { detail::operator_for<Total, T>(op); };

/// `total`, one element, becomes all of `in` combined, or the identity if `in` is empty.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void reduce(Commands& commands, const View<T>& in, const View<Total>& total, const Op& op = {}) {
  detail::record_reduce(commands, detail::raw(in), detail::raw(total), detail::operator_for<Total, T>(op));
}

/// `out[i]` becomes `in[0]` to `in[i]` combined. `out` may be `in` itself. Scratch memory is under 1% of the data.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void inclusive_scan(Commands& commands, const View<T>& in, const View<Total>& out, const Op& op = {}) {
  detail::record_scan(commands, detail::Results::inclusive, detail::raw(in), detail::raw(out), nullptr,
                      detail::operator_for<Total, T>(op));
}

/// As `inclusive_scan`, but `out[i]` leaves out `in[i]`, and `out[0]` is the identity.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void exclusive_scan(Commands& commands, const View<T>& in, const View<Total>& out, const Op& op = {}) {
  detail::record_scan(commands, detail::Results::exclusive, detail::raw(in), detail::raw(out), nullptr,
                      detail::operator_for<Total, T>(op));
}

/// These two also give `total` as `reduce` does, at no further cost.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void inclusive_scan(Commands& commands, const View<T>& in, const View<Total>& out, const View<Total>& total,
                    const Op& op = {}) {
  detail::record_scan(commands, detail::Results::inclusive, detail::raw(in), detail::raw(out), &detail::raw(total),
                      detail::operator_for<Total, T>(op));
}

template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void exclusive_scan(Commands& commands, const View<T>& in, const View<Total>& out, const View<Total>& total,
                    const Op& op = {}) {
  detail::record_scan(commands, detail::Results::exclusive, detail::raw(in), detail::raw(out), &detail::raw(total),
                      detail::operator_for<Total, T>(op));
}

}  // namespace weft
