"""The operators, predicates and orders that primitives take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from weft import _core
from weft._buffer import Buffer
from weft._call import Call
from weft._device import whole_number

Raw = TypeVar("Raw")
Element: TypeAlias = tuple[np.dtype[Any], tuple[int, ...]]

NUMBERS = "integers or floats of 32 or 64 bits"


class BuiltinOperator:
    """It combines integers and floats of 32 and 64 bits, and takes those of 32 bits into a result of 64."""

    __module__ = "weft"


class Sum(BuiltinOperator):
    """Adds. Integer sums wrap."""


class Minimum(BuiltinOperator):
    """Takes the least, and skips NaNs."""


class Maximum(BuiltinOperator):
    """Takes the greatest, and skips NaNs."""


@dataclass(frozen=True, repr=False)
class Compiled(Generic[Raw]):
    """An object of a kernel header, from `weft.compile`."""

    name: str
    element: Element
    load: Callable[[], Raw]

    def __repr__(self) -> str:
        return f"<weft.{type(self).__name__} {self.name} of {self.element[0]}>"


class Operator(Compiled[_core.Operator]):
    """A `weft::Operator`, for scans and reductions."""


class Predicate(Compiled[_core.Selection]):
    """A `weft::Predicate`, for `compact` and `partition`."""


class Comparator(Compiled[_core.Order]):
    """A `weft::Comparator`, for sorts and merges."""


OperatorLike: TypeAlias = BuiltinOperator | type[BuiltinOperator] | Operator


def number_code(buffer: Buffer) -> str:
    """Returns NumPy's code for a buffer's elements, such as `u4`. Rows and structs have none."""
    return buffer._dtype.str[1:] if len(buffer._shape) == 1 else ""


def require_elements(call: Call, name: str, buffer: Buffer, compiled: Compiled[Any]) -> None:
    call.typed(name, buffer, compiled.element)
    if buffer._element != compiled.element:
        raise call.refuse(f"{name} is {buffer!r}, and must have one axis of the elements of {compiled!r}")


def raw_operator(call: Call, op: OperatorLike, items: Buffer, totals: Buffer) -> _core.Operator:
    if isinstance(op, Operator):
        require_elements(call, "the input", items, op)
        require_elements(call, "the output", totals, op)
        return op.load()
    kind = op if isinstance(op, type) else type(op)
    if kind not in (Sum, Minimum, Maximum):
        raise call.refuse(f"op is {op!r}, and must be weft.Sum, weft.Minimum, weft.Maximum or a compiled Operator")
    raw = _core.Operator.builtin(kind.__name__, number_code(items), number_code(totals))
    if raw is None:
        raise call.refuse(
            f"{kind.__name__} cannot combine {items!r} into {totals!r}. It takes one axis of {NUMBERS}, into the same "
            "type, or 32 bits into 64 of the same kind"
        )
    return raw


def raw_order(
    call: Call, keys: Buffer, order: Comparator | None, descending: bool, begin_bit: int = 0, end_bit: int | None = None
) -> _core.Order:
    if order is not None:
        if not isinstance(order, Comparator):
            raise call.refuse(f"order is {order!r}, and must be a compiled Comparator")
        if descending or begin_bit != 0 or end_bit is not None:
            raise call.refuse("a Comparator is the whole order, so it takes neither descending nor bits")
        require_elements(call, "keys", keys, order)
        return order.load()
    end = 2**32 - 1 if end_bit is None else whole_number(end_bit, "end_bit")
    raw = _core.Order.of_numbers(number_code(keys), bool(descending), whole_number(begin_bit, "begin_bit"), end)
    if raw is None:
        raise call.refuse(f"the keys must be one axis of {NUMBERS}, and are {keys!r}")
    return raw


def _is_of_packed_integers(dtype: np.dtype[Any]) -> bool:
    if not dtype.base.names:
        return dtype.base.kind in "iu"
    fields = [dtype.base[name] for name in dtype.base.names]
    return all(map(_is_of_packed_integers, fields)) and sum(field.itemsize for field in fields) == dtype.base.itemsize


def segment_keys(call: Call, keys: Buffer) -> _core.View:
    """Keys are equal when their bits are."""
    if not _is_of_packed_integers(keys._dtype) or keys._element_bytes not in (4, 8, 12, 16):
        raise call.refuse(f"a key must be one to four words of integers with no padding, and the keys are {keys!r}")
    return keys._view()
