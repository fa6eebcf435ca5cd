"""Python's values as the bytes of C++'s. A float may be rounded, but nothing else is changed to make it fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weft._errors import InputError, choices

_KINDS_THAT_FIT = {"b": "b", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}


def _assign_numbers(target: NDArray[Any], value: Any, name: str) -> None:
    try:
        given = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is no array of numbers: {error}") from error
    if given.dtype.kind not in _KINDS_THAT_FIT[target.dtype.kind]:
        raise InputError(f"{name} is {value!r}, and must be of the type {target.dtype}")
    # The columns of a matrix, and the items of an array, are padded if they have three components.
    if target.ndim > 1 and given.shape == (*target.shape[:-1], 3) and target.shape[-1] == 4:
        target = target[..., :3]
    if given.shape != target.shape:
        raise InputError(f"{name} has the shape {given.shape}, and must have {target.shape}")
    with np.errstate(over="ignore"):
        target[...] = given
    is_float = target.dtype.kind in "fc"
    if np.any(np.isfinite(target) != np.isfinite(given)) if is_float else target.tolist() != given.tolist():
        raise InputError(f"{name} is {value!r}, which {target.dtype} cannot hold")


def _assign(target: NDArray[Any], value: Any, name: str) -> None:
    fields = target.dtype.names
    if not fields:
        _assign_numbers(target, value, name)
    elif isinstance(value, np.ndarray | np.void) and value.dtype.names:
        if (value.dtype, value.size) != (target.dtype, target.size):
            raise InputError(f"{name} is {value.size} of {value.dtype}, and must be {target.size} of {target.dtype}")
        target[...] = np.reshape(value, target.shape)
    elif target.ndim > 0:
        if not isinstance(value, list | tuple) or len(value) != len(target):
            raise InputError(f"{name} must be a list of {len(target)} structs")
        for i, item in enumerate(value):
            _assign(target[i, ...], item, f"{name}[{i}]")
    else:
        _assign_fields(target, fields, value, name)


def _assign_fields(target: NDArray[Any], fields: tuple[str, ...], value: Any, name: str) -> None:
    if isinstance(value, tuple) and len(value) == len(fields):
        value = dict(zip(fields, value, strict=True))
    if not isinstance(value, Mapping):
        raise InputError(f"{name} is a struct: give it a dict or a tuple of {', '.join(fields)}, or a NumPy record")
    for key in value:
        if key not in fields:
            raise InputError(f"{name} has no member {key!r}. {choices(key, fields)}")
    for field in fields:
        if field not in value:
            raise InputError(f"{name} needs the member {field!r}")
        _assign(target[field], value[field], f"{name}.{field}")


def pack_value(value: Any, dtype: np.dtype[Any], shape: tuple[int, ...], padded: tuple[int, ...], name: str) -> bytes:
    """`padded` is the shape in memory, which for a vector of three is longer than `shape`."""
    memory = np.zeros(padded, dtype)
    _assign(memory if shape == padded else memory[: shape[0]], value, name)
    return memory.tobytes()


def scalar_of(value: Any, dtype: np.dtype[Any], name: str) -> Any:
    return np.frombuffer(pack_value(value, dtype, (), (), name), dtype).item()
