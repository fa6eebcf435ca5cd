"""The parts of scenes. They only hold their keys, which the library checks against its own tables."""

import copy
import inspect
import io
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from weft._errors import InputError, KeywordError, choices, users_frame


class NumberArray(Protocol):
    def __array__(self) -> Any: ...


Flag: TypeAlias = bool | np.bool_
Whole: TypeAlias = "int | np.integer[Any] | str"
Quantity: TypeAlias = "float | np.floating[Any] | np.integer[Any] | str"
"""A number in SI units, or text with a unit or with arithmetic. A bare angle is in degrees."""
File: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = File | NumberArray | Sequence[Any]
Expression: TypeAlias = "Quantity | Flag | Sequence[Quantity] | NumberArray"

_DEEPEST = 40


class KeyInfo(NamedTuple):
    name: str
    is_required: bool
    default: Any
    container: str
    group: str


def users_place() -> str:
    frame = users_frame()[0]
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"


class Part:
    """A table of a scene. Its keys are attributes, which can be changed. One that is not given reads as its default."""

    _title: ClassVar[str]
    _has_type: ClassVar[bool]
    _known: ClassVar[dict[str, KeyInfo]]
    _keys: dict[str, Any]
    _place: str

    def __init_subclass__(cls) -> None:
        keyword, empty = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
        known = getattr(cls, "_known", {}).items()
        parameters = [
            inspect.Parameter(name, keyword, default=empty if key.is_required else None) for name, key in known
        ]
        cls.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]

    def __init__(self, *unnamed: object, **keys: Any) -> None:
        self.__dict__.update(_keys={}, _place=users_place())
        if unnamed:
            raise KeywordError(f"{self._place}: {type(self).__name__} takes its keys by name: {', '.join(self._known)}")
        self._update(keys)
        for name, key in self._known.items():
            if key.is_required and name not in self._keys:
                raise KeywordError(f"{self._place}: {type(self).__name__} needs the key {name!r}")

    def _update(self, keys: Mapping[str, Any]) -> None:
        for name, value in keys.items():
            if name not in self._known:
                raise KeywordError(
                    f"{users_place()}: unknown key {name!r} in {type(self).__name__}. {choices(name, self._known)}"
                )
            container = self._known[name].container
            if value is None:
                self._keys.pop(name, None)
            elif container == "dict" and isinstance(value, Mapping):
                self._keys[name] = dict(value)
            elif isinstance(value, Iterator):
                self._keys[name] = list(value)
            else:
                self._keys[name] = list(value) if container == "list" and isinstance(value, list | tuple) else value

    def _change(self, keys: Mapping[str, Any]) -> None:
        self._update(keys)
        made_at, here = self._place.partition(", changed at ")[0], users_place()
        self.__dict__["_place"] = made_at if here == made_at else f"{made_at}, changed at {here}"

    # To a type checker, these would make any name an attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in self._known:
                raise AttributeError(f"{type(self).__name__} has no key {name!r}. {choices(name, self._known)}")
            key = self._known[name]
            if key.container:
                return self._keys.setdefault(name, [] if key.container == "list" else {})
            return self._keys[name] if name in self._keys else copy.deepcopy(key.default)

        def __setattr__(self, name, value):
            self._change({name: value})

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._known]

    def __copy__(self) -> Self:
        made = object.__new__(type(self))
        made.__dict__.update(_keys={}, _place=self._place)
        made._update(self._keys)
        return made

    def replace(self, **keys: Any) -> Self:
        """Returns a copy with these keys changed. `None` removes one. The parts within it are shared."""
        made = copy.copy(self)
        made._change(keys)
        return made

    def _given(self) -> dict[str, Any]:
        known = self._known
        return {name: value for name, value in self._keys.items() if not (known[name].container and _is_empty(value))}

    def _table(self) -> dict[str, Any]:
        """Returns its keys as a file has them."""
        table: dict[str, Any] = {"type": self._title} if self._has_type else {}
        for name, value in self._given().items():
            key = self._known[name]
            (table.setdefault(key.group, {}) if key.group else table)[key.name] = value
        return table

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={_brief(value)}' for name, value in self._given().items())})"


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | dict) and not value


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size > 6:
        return f"<array of {' x '.join(map(str, value.shape))}>"
    if isinstance(value, list) and len(value) > 12:
        return f"[{_brief(value[0])}, and {len(value) - 1} more]"
    return repr(value)


class PlainValues:
    """Turns parts and NumPy's values into what `_core` reads."""

    def __init__(self) -> None:
        self._arrays: dict[int, tuple[Any, bytes]] = {}

    def of(self, value: Any, place: str = "", path: str = "", depth: int = 0) -> Any:
        if isinstance(value, str | bool):
            return value
        if depth > _DEEPEST:
            raise InputError(f"{place}: {path[:60]} is nested without end")
        if isinstance(value, Part):
            return self._of_table(value._table(), value._place, path, depth)
        if isinstance(value, Mapping):
            return self._of_table(value, place, path, depth)
        if hasattr(value, "unit") or hasattr(value, "units"):
            raise InputError(f'{place}: {path} has a unit of another library: give SI numbers, or text such as "2 mm"')
        if isinstance(value, numbers.Real):
            return self._of_number(value, place, path)
        if isinstance(value, numbers.Complex):
            return [float(value.real), float(value.imag)]
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if hasattr(value, "__array__"):
            return self._of_array(value, place, path, depth)
        if isinstance(value, Iterable) and not isinstance(value, Set | bytes):
            return [self.of(item, place, f"{path}[{i}]", depth + 1) for i, item in enumerate(value)]
        raise InputError(f"{place}: {path} is {value!r}, which no key of a scene takes")

    @staticmethod
    def _of_number(value: numbers.Real, place: str, path: str) -> float:
        try:
            # A float32 of 0.1 is meant as 0.1.
            return float(str(value)) if isinstance(value, np.floating) else float(value)
        except OverflowError:
            raise InputError(f"{place}: {path} is too large a number") from None

    def _of_table(self, table: Mapping[Any, Any], place: str, path: str, depth: int) -> tuple[str, dict[str, Any]]:
        members = {}
        for key, member in table.items():
            if not isinstance(key, str):
                raise InputError(f"{place}: {path} has the key {key!r}, and a key is text")
            # The keys of these tables are the scene's own in Python.
            is_group = depth == 0 and key in ("run", "fdtd", "world")
            inner = path if is_group else f"{path}.{key}".lstrip(".")
            if member is not None:
                members["from" if key == "from_" else key] = self.of(member, place, inner, depth + 1)
        return (f"{place} ({path})" if path else place), members

    def _of_array(self, value: Any, place: str, path: str, depth: int) -> Any:
        if id(value) in self._arrays:
            return self._arrays[id(value)][1]
        if np.ma.is_masked(value):
            raise InputError(f"{place}: {path} has masked values: give it filled() or compressed()")
        array = np.asarray(value)
        if array.dtype.kind == "b" and array.ndim == 0:
            return bool(array)
        if array.ndim < 2 or array.size == 0 or array.dtype.kind not in "biufc":
            is_short = array.dtype.kind == "f" and array.itemsize < 8
            return self.of(
                array.astype(str).astype(float).tolist() if is_short else array.tolist(), place, path, depth + 1
            )
        stream = io.BytesIO()
        np.save(stream, array.astype(np.float32) if array.dtype == np.float16 else array)
        return self._arrays.setdefault(id(value), (value, stream.getvalue()))[1]


def plain(value: Any) -> Any:
    return PlainValues().of(value, users_place())
