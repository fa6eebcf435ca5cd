"""Sorts, merges and top-k, which are all stable. docs/primitives.md has their rules."""

from typing import SupportsIndex

import numpy as np

from weft import _core
from weft._buffer import ArrayLike, Buffer
from weft._call import Call, with_count_of
from weft._device import DeviceLike, whole_number
from weft._operators import Comparator, raw_order
from weft._scans import Offsets, offsets_array

BUCKET_RANGE = np.dtype([("begin", np.uint32), ("end", np.uint32)])


def _sort(
    what: str,
    offsets: Offsets | ArrayLike | None,
    keys: ArrayLike,
    values: ArrayLike | None,
    order: tuple[Comparator | None, bool, int, int | None],
    device: DeviceLike,
) -> None:
    starts = None if offsets is None else offsets_array(offsets)
    with Call(what, device, keys, values, starts) as call:
        sorted_keys = call.changed("keys", keys)
        raw = raw_order(call, sorted_keys, *order)
        moved = None if values is None else call.words("values", call.changed("values", values))
        segments = None if starts is None else call.read("offsets", starts, np.uint32)._view()
        _core.sort(call.raw, segments, sorted_keys._view(), moved, raw)


def sort(
    keys: ArrayLike,
    order: Comparator | None = None,
    *,
    descending: bool = False,
    begin_bit: int = 0,
    end_bit: int | None = None,
    device: DeviceLike = None,
) -> None:
    """Sorts in place, with NaNs last. Only the bits from `begin_bit` up to `end_bit` decide, and fewer are faster."""
    _sort("sort", None, keys, None, (order, descending, begin_bit, end_bit), device)


def sort_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    order: Comparator | None = None,
    *,
    descending: bool = False,
    begin_bit: int = 0,
    end_bit: int | None = None,
    device: DeviceLike = None,
) -> None:
    """As `sort`, and each value, or each row of them, goes where its key does."""
    _sort("sort_by_key", None, keys, values, (order, descending, begin_bit, end_bit), device)


def segmented_sort(
    offsets: Offsets | ArrayLike,
    keys: ArrayLike,
    order: Comparator | None = None,
    *,
    descending: bool = False,
    device: DeviceLike = None,
) -> None:
    """Sorts each segment in place."""
    _sort("segmented_sort", offsets, keys, None, (order, descending, 0, None), device)


def segmented_sort_by_key(
    offsets: Offsets | ArrayLike,
    keys: ArrayLike,
    values: ArrayLike,
    order: Comparator | None = None,
    *,
    descending: bool = False,
    device: DeviceLike = None,
) -> None:
    """As `segmented_sort`, and each value goes where its key does."""
    _sort("segmented_sort_by_key", offsets, keys, values, (order, descending, 0, None), device)


def bucket_sort(
    keys: ArrayLike,
    values: ArrayLike | None = None,
    ranges: ArrayLike | int | None = None,
    *,
    device: DeviceLike = None,
) -> Buffer:
    """Sorts in place by bucket, and returns each bucket's `begin` and `end`. `ranges` may be the number of buckets."""
    if ranges is None:
        values, ranges = None, values
    with Call("bucket_sort", device, keys, values, ranges) as call:
        if ranges is None or isinstance(ranges, int | np.integer):
            found = call.zeros(whole_number(ranges, "the number of buckets"), BUCKET_RANGE)
        else:
            found = call.changed("ranges", ranges)
        if found._element not in ((BUCKET_RANGE, ()), (np.dtype(np.uint32), (2,))):
            raise call.refuse(f"ranges must have two uint32 for each bucket, and is {found!r}")
        moved = None if values is None else call.words("values", call.changed("values", values))
        _core.bucket_sort(call.raw, call.changed("keys", keys, np.uint32)._view(), moved, found._view())
    return found


def _merged(
    call: Call, names: tuple[str, str, str], a: ArrayLike, b: ArrayLike, out: ArrayLike | None
) -> tuple[Buffer, Buffer, Buffer]:
    first, second = call.read(names[0], a), call.read(names[1], b)
    if first._element != second._element:
        raise call.refuse(f"{names[0]} is {first!r}, and {names[1]} has other elements: {second!r}")
    return first, second, call.output(names[2], out, first, first._shape[0] + second._shape[0])


def _merge(
    call: Call,
    keys: tuple[Buffer, Buffer, Buffer],
    values: tuple[Buffer, ...],
    count: ArrayLike | None,
    order: _core.Order,
) -> list[Buffer]:
    a, b, out = keys
    is_counted = count is not None or a._count is not None or b._count is not None
    length = call.counts("count", count) if is_counted else None
    moved: list[_core.View | None] = [call.words("the values", each) for each in values] or [None] * 3
    counter = None if length is None else length._view()
    _core.merge(call.raw, a._view(), moved[0], b._view(), moved[1], out._view(), moved[2], counter, order)
    return [each.first(a._shape[0] + b._shape[0] if length is None else length) for each in (out, *values[2:])]


def merge(
    a: ArrayLike,
    b: ArrayLike,
    out: ArrayLike | None = None,
    count: ArrayLike | None = None,
    order: Comparator | None = None,
    *,
    descending: bool = False,
    device: DeviceLike = None,
) -> Buffer:
    """Merges two sorted arrays. Of equal keys, those of `a` come first."""
    with Call("merge", device, a, b, out, count) as call:
        keys = _merged(call, ("a", "b", "out"), a, b, out)
        return _merge(call, keys, (), count, raw_order(call, keys[0], order, descending))[0]


def merge_by_key(
    a_keys: ArrayLike,
    a_values: ArrayLike,
    b_keys: ArrayLike,
    b_values: ArrayLike,
    out_keys: ArrayLike | None = None,
    out_values: ArrayLike | None = None,
    count: ArrayLike | None = None,
    order: Comparator | None = None,
    *,
    descending: bool = False,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """As `merge`, and each value goes where its key does."""
    with Call("merge_by_key", device, a_keys, a_values, b_keys, b_values, out_keys, out_values, count) as call:
        keys = _merged(call, ("a_keys", "b_keys", "out_keys"), a_keys, b_keys, out_keys)
        values = _merged(call, ("a_values", "b_values", "out_values"), a_values, b_values, out_values)
        merged_keys, merged_values = _merge(call, keys, values, count, raw_order(call, keys[0], order, descending))
    return merged_keys, merged_values


def _top_keys(call: Call, keys: Buffer, top_keys: ArrayLike | SupportsIndex) -> Buffer:
    if isinstance(top_keys, int | np.integer):
        return call.output("top_keys", None, keys, min(whole_number(top_keys, "k"), len(keys)))
    return call.output("top_keys", top_keys, keys)  # type: ignore[arg-type]


def top_k(
    keys: ArrayLike,
    top_keys: ArrayLike | int,
    *,
    smallest: bool = False,
    sorted: bool = True,
    device: DeviceLike = None,
) -> Buffer:
    """Fills `top_keys` with the largest keys, the largest first. It may also be k, the number that is wanted."""
    with Call("top_k", device, keys, top_keys) as call:
        given = call.read("keys", keys)
        order, top = raw_order(call, given, None, False), _top_keys(call, given, top_keys)
        _core.top_k(call.raw, given._view(), None, top._view(), None, order, bool(smallest), bool(sorted))
    return top


def top_k_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    top_keys: ArrayLike | int,
    top_values: ArrayLike | None = None,
    *,
    smallest: bool = False,
    sorted: bool = True,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """As `top_k`, and each chosen key's value goes with it."""
    with Call("top_k_by_key", device, keys, values, top_keys, top_values) as call:
        given, source = call.read("keys", keys), call.read("values", values)
        order, top = raw_order(call, given, None, False), _top_keys(call, given, top_keys)
        chosen = with_count_of(call.output("top_values", top_values, source, top._shape[0]), top)
        views = (given._view(), call.words("values", source), top._view(), chosen._view())
        _core.top_k(call.raw, *views, order, bool(smallest), bool(sorted))
    return top, chosen
