"""The memory behind buffers, which is Weft's own or another library's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from weft import _core, _dlpack
from weft._device import Device, as_device
from weft._errors import InputError


class Memory:
    """Bytes on a device, which a buffer and its parts share.

    Memory that is read-only belongs to an array that must not change, so the first write replaces it by a copy.
    """

    __slots__ = ("current_stream", "device", "is_foreign_cuda", "is_read_only", "owner", "size", "view")

    def __init__(self, device: Device, view: _core.View, size: int, owner: object = None) -> None:
        self.device = device
        self.view = view
        self.size = size
        self.owner = owner
        self.is_read_only = False
        self.is_foreign_cuda = False
        self.current_stream: Callable[[], int] | None = None

    @classmethod
    def allocate(cls, device: Device, size: int, label: str) -> "Memory":
        if size >= 2**63:
            raise InputError(f"a buffer of {size} bytes is larger than any device")
        return cls(device, _core.View.allocate(device._raw, size, 1, label), size)

    def make_writable(self) -> None:
        if not self.is_read_only:
            return
        own = Memory.allocate(self.device, self.size, "")
        _core.copy(self.device._raw, self.view, own.view)
        self.device.wait()
        self.view, self.owner, self.current_stream = own.view, None, None
        self.is_read_only = self.is_foreign_cuda = False

    def before_work(self) -> None:
        """Puts Weft's next work after what the owner's library has queued."""
        if self.current_stream is not None and (stream := self.current_stream()) > _dlpack.DEFAULT_STREAM:
            self.device._raw.wait_for_stream(stream)

    def after_work(self) -> None:
        """Puts that library's next work after Weft's. That may be a reuse of the memory, once it has been freed."""
        if self.current_stream is None:
            if self.is_foreign_cuda:
                self.device.wait()
        elif (stream := self.current_stream()) > _dlpack.DEFAULT_STREAM:
            self.device._raw.make_stream_wait(stream)


@dataclass
class Imported:
    memory: Memory
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    why_copied: str = ""
    write_back: Callable[[], None] | None = None
    """For a copy of an array that can change, this carries the copy's contents over to the array."""


def checked_dtype(dtype: DTypeLike, name: str) -> np.dtype[Any]:
    try:
        found: np.dtype[Any] = np.dtype(dtype)
    except TypeError as error:
        raise InputError(f"{name}: {error}") from error
    if found.names:
        for field in found.names:
            checked_dtype(found[field], name)
    elif found.base.names:
        checked_dtype(found.base, name)
    elif found.base.kind not in "biufc" or not found.base.isnative:
        raise InputError(
            f"{name} has the type {found}, and a buffer holds numbers in the machine's byte order, or structs"
        )
    return found


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """`array` is contiguous, and the result shares its memory."""
    return array.reshape(-1).view(np.uint8)


def read_into(array: NDArray[Any], memory: Memory) -> None:
    whole = array if array.flags.c_contiguous else np.empty(array.shape, array.dtype)
    _core.read(memory.device._raw, memory.view, bytes_of(whole))
    if whole is not array:
        array[...] = whole


def host_alignment(element_bytes: int) -> int:
    """The host's code may load a vector or a struct of that size with an instruction that needs this."""
    return math.gcd(element_bytes, 16)


def as_numpy(array: Any, name: str) -> NDArray[Any]:
    """Takes any array in main memory, and does not copy it."""
    if isinstance(array, np.ma.MaskedArray):
        raise InputError(f"{name} is a masked array, and a buffer has no mask: give it filled() or compressed()")
    if isinstance(array, np.ndarray | np.generic):
        return np.asarray(array)
    if hasattr(array, "__dlpack__"):
        return _dlpack.ForeignArray(array, name).numpy()
    if hasattr(array, "__array__") or isinstance(array, memoryview):
        return np.asarray(array)
    raise InputError(
        f"{name} is of the type {type(array).__name__}, and must be a buffer or an array, which has a dtype"
    )


def _import_from_host(array: NDArray[Any], device: Device, must_copy: bool, name: str) -> Imported:
    checked_dtype(array.dtype, name)
    address = array.__array_interface__["data"][0]
    if must_copy or device.name != "host":
        why = f"it is in main memory, and the device is {device.name}"
    elif not array.flags.c_contiguous:
        why = "it is not contiguous"
    elif address % max(4, host_alignment(array.itemsize)) != 0 or array.nbytes % 4 != 0:
        why = "it does not start and end on whole words"
    else:
        memory = Memory(device, _core.View.adopt(device._raw, address, array.nbytes, 1, name), array.nbytes, array)
        memory.is_read_only = not array.flags.writeable
        return Imported(memory, array.dtype, array.shape)
    memory = Memory.allocate(device, array.nbytes, name)
    _core.write(device._raw, memory.view, bytes_of(np.ascontiguousarray(array)))
    write_back = (lambda: read_into(array, memory)) if array.flags.writeable else None
    return Imported(memory, array.dtype, array.shape, why, write_back)


def _import_from_cuda(array: Any, card: Device, name: str) -> Imported:
    foreign = _dlpack.ForeignArray(array, name)
    whole, why = array, ""
    if not foreign.is_contiguous() or foreign.address % 4 != 0:
        why = "it is not contiguous, or does not start on a whole word"
        whole = array.contiguous().clone() if hasattr(array, "contiguous") else array.copy(order="C")
    is_read_only = foreign.is_read_only
    if why:
        foreign = _dlpack.ForeignArray(whole, name)
    size = math.prod(foreign.shape) * foreign.dtype.itemsize
    memory = Memory(card, _core.View.adopt(card._raw, foreign.address, size, 1, name), size, foreign)
    memory.is_read_only, memory.is_foreign_cuda = is_read_only, True
    memory.current_stream = _dlpack.current_stream_of(array)
    return Imported(memory, foreign.dtype, foreign.shape, why, (lambda: array.__setitem__(..., whole)) if why else None)


def import_array(array: Any, device: Device | None, must_copy: bool, name: str) -> Imported:
    """Shares the array's memory where the device can, and else copies it. `device` may be left to the array."""
    if not _dlpack.is_on_cuda(array):
        return _import_from_host(as_numpy(array, name), as_device(device), must_copy, name)
    card = _dlpack.card_of(array)
    is_that_card = device is None or (device.name, device._ordinal) == ("cuda", card._ordinal)
    shared = _import_from_cuda(array, device if device is not None and is_that_card else card, name)
    if not is_that_card:
        staged = np.empty(shared.shape, shared.dtype)
        read_into(staged, shared.memory)
        return Imported(_import_from_host(staged, as_device(device), False, name).memory, shared.dtype, shared.shape,
                        f"it is on {card.name}, and the device is another")  # fmt: skip
    if must_copy:
        shared.memory.is_read_only = True
        shared.memory.make_writable()
    return shared
