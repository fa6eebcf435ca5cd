"""Primitives that select items or count them. docs/primitives.md has their rules."""

import numpy as np

from weft import _core
from weft._buffer import ArrayLike, Buffer
from weft._call import Call
from weft._device import DeviceLike, whole_number
from weft._operators import Predicate, number_code, require_elements, segment_keys
from weft._values import scalar_of


def _selection(call: Call, items: Buffer, flags: ArrayLike | Predicate) -> _core.Selection:
    if isinstance(flags, Predicate):
        require_elements(call, "items", items, flags)
        return flags.load()
    call.words("items", items)
    return _core.Selection.by_flags(call.read("flags", flags, np.uint32)._view())


def compact(
    items: ArrayLike,
    flags: ArrayLike | Predicate,
    out: ArrayLike | None = None,
    count: ArrayLike | None = None,
    *,
    device: DeviceLike = None,
) -> Buffer:
    """Returns the items whose flag is not 0, or that a predicate accepts, in order. Their count stays on the device."""
    with Call("compact", device, items, flags, out, count) as call:
        source = call.read("items", items)
        kept, length = call.output("out", out, source), call.counts("count", count)
        _core.compact(call.raw, source._view(), _selection(call, source, flags), kept._view(), length._view())
    return kept.first(length)


def partition(
    items: ArrayLike,
    flags: ArrayLike | Predicate,
    out: ArrayLike | None = None,
    count: ArrayLike | None = None,
    *,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """Returns the selected items followed by the others, both in their order, and the count of the selected."""
    with Call("partition", device, items, flags, out, count) as call:
        source = call.read("items", items)
        both, length = call.output("out", out, source), call.counts("count", count)
        _core.partition(call.raw, source._view(), _selection(call, source, flags), both._view(), length._view())
    return both.first(source._shape[0] if source._count is None else source._count), length


def partition_copy(
    items: ArrayLike,
    flags: ArrayLike | Predicate,
    selected: ArrayLike | None = None,
    rejected: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    *,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """Returns the selected items and the others, both in their order. Their counts stay on the device."""
    with Call("partition_copy", device, items, flags, selected, rejected, counts) as call:
        source = call.read("items", items)
        ins, outs = call.output("selected", selected, source), call.output("rejected", rejected, source)
        lengths = call.counts("counts", counts, 2)
        views = (ins._view(), outs._view(), lengths._view())
        _core.partition_copy(call.raw, source._view(), _selection(call, source, flags), *views)
    return ins.first(lengths[:1]), outs.first(lengths[1:])


def _unique(call: Call, keys: Buffer, out: Buffer, values: list[Buffer], count: Buffer) -> None:
    are_floats = number_code(keys) in ("f4", "f8")
    moved: list[_core.View | None] = [call.words("values", each) for each in values] or [None] * 2
    given = keys._view() if are_floats else segment_keys(call, keys)
    _core.unique(call.raw, given, are_floats, moved[0], out._view(), moved[1], count._view())


def unique(
    keys: ArrayLike, unique_keys: ArrayLike | None = None, count: ArrayLike | None = None, *, device: DeviceLike = None
) -> Buffer:
    """Returns the first key of each run of equal keys. Their count stays on the device."""
    with Call("unique", device, keys, unique_keys, count) as call:
        given = call.read("keys", keys)
        out, length = call.output("unique_keys", unique_keys, given), call.counts("count", count)
        _unique(call, given, out, [], length)
    return out.first(length)


def unique_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    unique_keys: ArrayLike | None = None,
    unique_values: ArrayLike | None = None,
    count: ArrayLike | None = None,
    *,
    device: DeviceLike = None,
) -> tuple[Buffer, Buffer]:
    """As `unique`, and the value of each of those keys goes with it."""
    with Call("unique_by_key", device, keys, values, unique_keys, unique_values, count) as call:
        given, source = call.read("keys", keys), call.read("values", values)
        out, length = call.output("unique_keys", unique_keys, given), call.counts("count", count)
        kept = call.output("unique_values", unique_values, source)
        _unique(call, given, out, [source, kept], length)
    return out.first(length), kept.first(length)


def histogram(
    values: ArrayLike,
    bins: ArrayLike | int | None = None,
    lowest: float = 0,
    width: float = 1,
    *,
    edges: ArrayLike | None = None,
    device: DeviceLike = None,
) -> Buffer:
    """Counts the values in bins of one `width` from `lowest` on, or in those between `edges`.

    `bins` is an array for the counts, or their number. A bin does not include its upper edge.
    """
    with Call("histogram", device, values, bins, edges) as call:
        source = call.read("values", values)
        code = source._dtype.str[1:]
        if code not in ("u4", "i4", "f4"):
            raise call.refuse(f"the values must be uint32, int32 or float32, and are {source!r}")
        bounds = None if edges is None else call.read("edges", edges, source._dtype)
        if bins is None and bounds is not None:
            bins = max(bounds._shape[0] - 1, 0)
        if bins is None or isinstance(bins, int | np.integer):
            counts = call.zeros(whole_number(bins, "the number of bins"), np.uint32)
        else:
            counts = call.changed("bins", bins, np.uint32)
        if bounds is None:
            numbers = (scalar_of(lowest, source._dtype, "lowest"), scalar_of(width, source._dtype, "width"))
            getattr(_core, f"histogram_{code}")(call.raw, source._view(4), counts._view(), *numbers)
        elif (lowest, width) == (0, 1):
            getattr(_core, f"histogram_by_edges_{code}")(call.raw, source._view(4), bounds._view(), counts._view())
        else:
            raise call.refuse("edges take the place of lowest and width")
    return counts
