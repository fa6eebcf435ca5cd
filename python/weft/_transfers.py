"""Primitives that set and move elements."""

from typing import Any

import numpy as np

from weft import _core
from weft._buffer import ArrayLike, Buffer
from weft._call import Call, with_count_of
from weft._device import DeviceLike, whole_number
from weft._values import pack_value


def fill(to: ArrayLike, value: Any, *, device: DeviceLike = None) -> None:
    """Sets each element to `value`. One number fills all of a row."""
    with Call("fill", device, to) as call:
        target = call.changed("to", to)
        row = target._shape[1:]
        if row and not target._dtype.names and np.ndim(value) == 0:
            value = np.broadcast_to(value, row)
        _core.fill(call.raw, target._view(), pack_value(value, target._dtype, row, row, "fill: value"))


def zero(to: ArrayLike, *, device: DeviceLike = None) -> None:
    """Sets all bytes to zero."""
    with Call("zero", device, to) as call:
        target = call.changed("to", to)
        _core.fill(call.raw, target._view(), bytes(target._element_bytes))


def iota(to: ArrayLike | int, first: int = 0, *, device: DeviceLike = None) -> Buffer:
    """`to[i] = first + i`, as `uint32`. `to` may also be a length. As a sort's values, these give its keys' order."""
    with Call("iota", device, to) as call:
        if isinstance(to, int | np.integer):
            target = call.zeros(whole_number(to, "the length"), np.uint32)
        else:
            target = call.changed("to", to, np.uint32)
        _core.iota(call.raw, target._view(), whole_number(first, "first"))
    return target


def copy(source: ArrayLike, to: ArrayLike | None = None, *, device: DeviceLike = None) -> Buffer:
    """`to[i] = source[i]`."""
    with Call("copy", device, source, to) as call:
        given = call.read("source", source)
        target = with_count_of(call.output("to", to, given), given)
        _core.copy(call.raw, given._view(), target._view())
    return target


def gather(indices: ArrayLike, source: ArrayLike, to: ArrayLike | None = None, *, device: DeviceLike = None) -> Buffer:
    """`to[i] = source[indices[i]]`. An index out of range is an error."""
    with Call("gather", device, indices, source, to) as call:
        places, given = call.read("indices", indices, np.uint32), call.read("source", source)
        target = with_count_of(call.output("to", to, given, places._shape[0]), places)
        _core.look_up(call.raw, True, places._view(), call.words("source", given), target._view())
    return target


def scatter(source: ArrayLike, indices: ArrayLike, to: ArrayLike, *, device: DeviceLike = None) -> Buffer:
    """`to[indices[i]] = source[i]`, where no index comes twice. An index out of range is an error."""
    with Call("scatter", device, source, indices, to) as call:
        places, given = call.read("indices", indices, np.uint32), call.read("source", source)
        target = call.output("to", to, given)
        _core.look_up(call.raw, False, places._view(), call.words("source", given), target._view())
    return target
