"""Reductions and scans. docs/primitives.md has their rules. An output that is left out is made."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from weft import _core
from weft._buffer import ArrayLike, Buffer
from weft._call import Call, with_count_of
from weft._device import DeviceLike
from weft._operators import OperatorLike, Sum, raw_operator, segment_keys


@dataclass(frozen=True)
class Offsets:
    """Segments as a sparse matrix gives its rows: segment `s` is the items from `view[s]` up to `view[s + 1]`."""

    view: ArrayLike


def offsets_array(offsets: Offsets | ArrayLike) -> ArrayLike:
    return offsets.view if isinstance(offsets, Offsets) else offsets


def _results(
    call: Call, name: str, given: ArrayLike | None, items: Buffer, length: int, dtype: DTypeLike | None
) -> Buffer:
    if given is not None:
        return call.changed(name, given, dtype)
    return call.zeros(length, items._dtype if dtype is None else dtype, items._shape[1:])


def reduce(
    items: ArrayLike,
    total: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Buffer:
    """Combines all items into `total`, which is one element. `dtype` may widen a new one to 64 bits."""
    with Call("reduce", device, items, total) as call:
        source = call.read("items", items)
        result = _results(call, "total", total, source, 1, dtype)
        _core.reduce(call.raw, source._view(), result._view(), raw_operator(call, op, source, result))
    return result


def _scan(
    kind: str,
    items: ArrayLike,
    out: ArrayLike | None,
    total: ArrayLike | None,
    op: OperatorLike,
    dtype: DTypeLike | None,
    device: DeviceLike,
) -> Buffer:
    with Call(f"{kind}_scan", device, items, out, total) as call:
        result = None if out is None else call.changed("out", out, dtype)
        source = result if result is not None and out is items else call.read("items", items)
        if result is None:
            result = with_count_of(_results(call, "out", None, source, source._shape[0], dtype), source)
        last = None if total is None else call.output("total", total, result)._view()
        _core.scan(
            call.raw, kind == "inclusive", source._view(), result._view(), last, raw_operator(call, op, source, result)
        )
    return result


def inclusive_scan(
    items: ArrayLike,
    out: ArrayLike | None = None,
    total: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Buffer:
    """`out[i]` becomes `items[0]` to `items[i]` combined, and `total` all of them. `out` may be `items` itself."""
    return _scan("inclusive", items, out, total, op, dtype, device)


def exclusive_scan(
    items: ArrayLike,
    out: ArrayLike | None = None,
    total: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Buffer:
    """As `inclusive_scan`, but `out[i]` leaves out `items[i]`, and `out[0]` is the identity."""
    return _scan("exclusive", items, out, total, op, dtype, device)


def _scan_in_segments(
    what: str,
    segments: Offsets | ArrayLike,
    items: ArrayLike,
    out: ArrayLike | None,
    op: OperatorLike,
    device: DeviceLike,
) -> Buffer:
    with Call(what, device, items, out, offsets_array(segments)) as call:
        source = call.read("items", items)
        result = with_count_of(call.output("out", None, source), source) if out is None else call.changed("out", out)
        rest = (source._view(), result._view(), raw_operator(call, op, source, result))
        is_inclusive = what.startswith("inclusive")
        if isinstance(segments, Offsets):
            _core.scan_by_offsets(call.raw, is_inclusive, call.read("offsets", segments.view, np.uint32)._view(), *rest)
        elif what.endswith("by_key"):
            _core.scan_by_key(call.raw, is_inclusive, segment_keys(call, call.read("keys", segments)), False, *rest)
        else:
            _core.scan_by_key(call.raw, is_inclusive, call.read("heads", segments, np.uint32)._view(), True, *rest)
    return result


def inclusive_segmented_scan(
    heads: Offsets | ArrayLike,
    items: ArrayLike,
    out: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    device: DeviceLike = None,
) -> Buffer:
    """Scans, and starts afresh wherever `heads` is not 0, or at each of some `Offsets`."""
    return _scan_in_segments("inclusive_segmented_scan", heads, items, out, op, device)


def exclusive_segmented_scan(
    heads: Offsets | ArrayLike,
    items: ArrayLike,
    out: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    device: DeviceLike = None,
) -> Buffer:
    """As `inclusive_segmented_scan`, but each segment starts with the identity."""
    return _scan_in_segments("exclusive_segmented_scan", heads, items, out, op, device)


def inclusive_scan_by_key(
    keys: ArrayLike,
    items: ArrayLike,
    out: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    device: DeviceLike = None,
) -> Buffer:
    """Scans, and starts afresh wherever a key differs from the one before."""
    return _scan_in_segments("inclusive_scan_by_key", keys, items, out, op, device)


def exclusive_scan_by_key(
    keys: ArrayLike,
    items: ArrayLike,
    out: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    device: DeviceLike = None,
) -> Buffer:
    """As `inclusive_scan_by_key`, but each run of keys starts with the identity."""
    return _scan_in_segments("exclusive_scan_by_key", keys, items, out, op, device)


def segmented_reduce(
    offsets: Offsets | ArrayLike,
    items: ArrayLike,
    totals: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Buffer:
    """`totals[s]` becomes the items of segment `s` combined, or the identity if it is empty."""
    with Call("segmented_reduce", device, items, totals, offsets_array(offsets)) as call:
        starts = call.read("offsets", offsets_array(offsets), np.uint32)
        source = call.read("items", items)
        result = _results(call, "totals", totals, source, max(starts._shape[0] - 1, 0), dtype)
        op_of_words = raw_operator(call, op, source, result)
        _core.segmented_reduce(call.raw, starts._view(), source._view(), call.words("totals", result), op_of_words)
    return result


def reduce_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    unique_keys: ArrayLike | None = None,
    totals: ArrayLike | None = None,
    count: ArrayLike | None = None,
    op: OperatorLike = Sum,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """Returns the key of each run of equal keys, and its values combined. Their count stays on the device."""
    with Call("reduce_by_key", device, keys, values, unique_keys, totals, count) as call:
        given, source = call.read("keys", keys), call.read("values", values)
        unique, runs = call.output("unique_keys", unique_keys, given), call.counts("count", count)
        result = _results(call, "totals", totals, source, source._shape[0], dtype)
        views = (segment_keys(call, given), source._view(), unique._view(), result._view(), runs._view())
        _core.reduce_by_key(call.raw, *views, raw_operator(call, op, source, result))
    return unique.first(runs), result.first(runs)


def run_length_encode(
    keys: ArrayLike,
    unique_keys: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    count: ArrayLike | None = None,
    *,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """Returns the key of each run of equal keys, and its length. Their count stays on the device."""
    with Call("run_length_encode", device, keys, unique_keys, lengths, count) as call:
        given = call.read("keys", keys)
        unique, runs = call.output("unique_keys", unique_keys, given), call.counts("count", count)
        result = call.counts("lengths", lengths, given._shape[0])
        views = (segment_keys(call, given), None, unique._view(), result._view(), runs._view())
        _core.reduce_by_key(call.raw, *views, raw_operator(call, Sum, result, result))
    return unique.first(runs), result.first(runs)
