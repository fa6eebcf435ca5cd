// Scans and reductions that start afresh in each segment: a run of equal keys, the items from one head flag up to
// the next, or the items between two offsets.
#pragma once

#include <weft/primitives/offsets.hpp>
#include <weft/primitives/scan.hpp>

namespace weft {
namespace detail {

void record_segmented_scan(Commands& commands, Results results, const Offsets& offsets, const RawView& in,
                           const RawView& out, const RawOperator& op);
void record_segmented_reduce(Commands& commands, const Offsets& offsets, const RawView& in, const RawView& totals,
                             const RawOperator& op, std::span<const u32> identity);

}  // namespace detail

/// Keys are equal when their bits are: integers, enums, and structs of them with no padding, in up to four words.
template <class Key>
concept SegmentKey = std::has_unique_object_representations_v<Key> && sizeof(Key) % 4 == 0 && sizeof(Key) <= 16;

/// A segment starts at the first item, and wherever `heads` is not 0. `out` may be `in` itself.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void inclusive_segmented_scan(Commands& commands, const View<u32>& heads, const View<T>& in, const View<Total>& out,
                              const Op& op = {}) {
  detail::record_segmented_scan(commands, detail::Results::inclusive, {detail::raw(heads), true}, detail::raw(in),
                                detail::raw(out), detail::operator_for<Total, T>(op));
}

template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void exclusive_segmented_scan(Commands& commands, const View<u32>& heads, const View<T>& in, const View<Total>& out,
                              const Op& op = {}) {
  detail::record_segmented_scan(commands, detail::Results::exclusive, {detail::raw(heads), true}, detail::raw(in),
                                detail::raw(out), detail::operator_for<Total, T>(op));
}

/// The same for segments by offsets. Where an item is in no segment, `out` is left as it is.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void inclusive_segmented_scan(Commands& commands, const Offsets& offsets, const View<T>& in, const View<Total>& out,
                              const Op& op = {}) {
  detail::record_segmented_scan(commands, detail::Results::inclusive, offsets, detail::raw(in), detail::raw(out),
                                detail::operator_for<Total, T>(op));
}

template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void exclusive_segmented_scan(Commands& commands, const Offsets& offsets, const View<T>& in, const View<Total>& out,
                              const Op& op = {}) {
  detail::record_segmented_scan(commands, detail::Results::exclusive, offsets, detail::raw(in), detail::raw(out),
                                detail::operator_for<Total, T>(op));
}

/// `totals[s]` becomes the items of segment `s` combined, or the identity if it is empty. `totals` has room for all the
/// segments that there can be; elements past the last are left as they are.
template <class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void segmented_reduce(Commands& commands, const Offsets& offsets, const View<T>& in, const View<Total>& totals,
                      const Op& op = {}) {
  detail::record_segmented_reduce(commands, offsets, detail::raw(in), detail::raw(totals),
                                  detail::operator_for<Total, T>(op), detail::identity_words<Total>(op));
}

/// A segment starts wherever a key differs from the one before. `out` may be `in` itself.
template <SegmentKey Key, class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void inclusive_scan_by_key(Commands& commands, const View<Key>& keys, const View<T>& in, const View<Total>& out,
                           const Op& op = {}) {
  detail::record_segmented_scan(commands, detail::Results::inclusive, {detail::raw(keys), false}, detail::raw(in),
                                detail::raw(out), detail::operator_for<Total, T>(op));
}

template <SegmentKey Key, class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void exclusive_scan_by_key(Commands& commands, const View<Key>& keys, const View<T>& in, const View<Total>& out,
                           const Op& op = {}) {
  detail::record_segmented_scan(commands, detail::Results::exclusive, {detail::raw(keys), false}, detail::raw(in),
                                detail::raw(out), detail::operator_for<Total, T>(op));
}

/// For each run of equal keys in turn, its key and its values combined. `count`, one element, becomes the number of
/// runs. The two outputs have room for as many elements as `keys` has; those past the count are left as they are.
template <SegmentKey Key, class T, class Op = Sum, class Total = T>
  requires CombinesInto<Op, T, Total>
void reduce_by_key(Commands& commands, const View<Key>& keys, const View<T>& values, const View<Key>& unique_keys,
                   const View<Total>& totals, const View<u32>& count, const Op& op = {}) {
  detail::record_reduce_by_key(commands, detail::raw(keys), &detail::raw(values), detail::raw(unique_keys),
                               detail::raw(totals), detail::raw(count), detail::operator_for<Total, T>(op));
}

/// As `reduce_by_key`, with each run's length.
template <SegmentKey Key>
void run_length_encode(Commands& commands, const View<Key>& keys, const View<Key>& unique_keys,
                       const View<u32>& lengths, const View<u32>& count) {
  detail::record_reduce_by_key(commands, detail::raw(keys), nullptr, detail::raw(unique_keys), detail::raw(lengths),
                               detail::raw(count), detail::operator_for<u32>(Sum{}));
}

}  // namespace weft
