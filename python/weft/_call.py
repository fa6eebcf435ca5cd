"""The arrays of one call of a kernel or of a primitive."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from weft import _core, _dlpack
from weft._buffer import ArrayLike, Buffer
from weft._device import Device, DeviceLike, as_device
from weft._errors import InputError
from weft._memory import Memory, import_array


def device_for(device: DeviceLike, arrays: Iterable[object]) -> Device:
    """With no device given, it is that of the first buffer, or else the card of another library's array."""
    if device is not None:
        return as_device(device)
    given = list(arrays)
    for array in given:
        if isinstance(array, Buffer):
            return array.device
    return next((_dlpack.card_of(array) for array in given if _dlpack.is_on_cuda(array)), None) or Device()


class Call:
    """Makes buffers of a call's arrays. At its end, it hands what has changed back to the arrays' libraries."""

    def __init__(self, what: str, device: DeviceLike, *arrays: object) -> None:
        self.what = what
        self.device = device_for(device, arrays)
        self.raw = self.device._raw
        self._held: list[Buffer] = []
        self._shared: list[Memory] = []
        self._write_backs: list[Callable[[], None]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        for memory in self._shared:
            memory.after_work()
        if error_type is None:
            for write_back in self._write_backs:
                write_back()

    def refuse(self, problem: str) -> InputError:
        return InputError(f"{self.what}: {problem}")

    def _buffer(self, name: str, array: ArrayLike, is_written: bool) -> Buffer:
        if isinstance(array, Buffer):
            buffer = array
            if buffer.device is not self.device:
                buffer.device._raw.require_usable()
                raise self.refuse(f"{name} is on {buffer.device!r}, and the call is on another, {self.device!r}")
            if is_written:
                buffer._memory.make_writable()
        else:
            try:
                imported = import_array(array, self.device, False, name)
            except InputError as error:
                raise self.refuse(str(error)) from None
            buffer = Buffer._of(imported.memory, 0, imported.dtype, imported.shape or (1,))
            if is_written and (imported.memory.is_read_only or (imported.why_copied and not imported.write_back)):
                raise self.refuse(f"{name} would be written, and cannot be: make a weft.Buffer of it, and pass that")
            if is_written and imported.write_back:
                self._write_backs.append(imported.write_back)
        self._held.append(buffer)
        for part in (buffer, buffer._count):
            if part is not None and part._memory.is_foreign_cuda:
                part._memory.before_work()
                self._shared.append(part._memory)
        return buffer

    def read(self, name: str, array: ArrayLike, dtype: DTypeLike | None = None) -> Buffer:
        """With a `dtype`, the array must be one axis of that."""
        return self._of_type(name, self._buffer(name, array, False), dtype)

    def changed(self, name: str, array: ArrayLike, dtype: DTypeLike | None = None) -> Buffer:
        return self._of_type(name, self._buffer(name, array, True), dtype)

    def _of_type(self, name: str, buffer: Buffer, dtype: DTypeLike | None) -> Buffer:
        if dtype is not None and buffer._element != (np.dtype(dtype), ()):
            raise self.refuse(f"{name} must be one axis of {np.dtype(dtype)}, and is {buffer!r}")
        return buffer

    def output(self, name: str, array: ArrayLike | None, like: Buffer, length: int | None = None) -> Buffer:
        """Returns the array, whose elements must be those of `like`, or else a new buffer with room for `like`."""
        if array is None:
            return self.zeros(like._shape[0] if length is None else length, like._dtype, like._shape[1:])
        buffer = self.changed(name, array)
        if buffer._element != like._element:
            raise self.refuse(f"{name} is {buffer!r}, and must have the elements of {like!r}")
        return buffer

    def zeros(self, length: int, dtype: DTypeLike, row: tuple[int, ...] = ()) -> Buffer:
        return Buffer.zeros((length, *row), dtype, device=self.device)

    def counts(self, name: str, array: ArrayLike | None, length: int = 1) -> Buffer:
        return self.zeros(length, np.uint32) if array is None else self.changed(name, array, np.uint32)

    def words(self, name: str, buffer: Buffer) -> _core.View:
        """Returns a view whose elements a primitive moves as whole 32-bit words."""
        if buffer._element_bytes % 4 != 0:
            raise self.refuse(f"the elements of {name} must be whole 32-bit words, and it is {buffer!r}")
        return buffer._view()

    def typed(self, name: str, buffer: Buffer, element: tuple[np.dtype[Any], tuple[int, ...]]) -> _core.View:
        """Returns a view of the buffer as elements of compiled code: a dtype, and the shape of the last axes."""
        dtype, row = element
        rows = buffer._shape[1:]
        if buffer._dtype != dtype or rows[max(len(rows) - len(row), 0) :] != row:
            wanted = f"{dtype}" if not row else f"rows of {' x '.join(map(str, row))} {dtype}"
            hint = ""
            if buffer._dtype == dtype and row[-1:] == (4,) and rows[-1:] == (3,):
                hint = ". A vec3f is padded to four numbers in an array, and a packed_vec3f is not"
            elif buffer._dtype.kind in "biufc" and dtype.kind in "biufc" and buffer._dtype != dtype:
                hint = ". Nothing is converted: use astype, or PyTorch's to"
            found = f"{' x '.join(map(str, buffer._shape))} {buffer._dtype}"
            raise self.refuse(f"{name} must hold {wanted}, and holds {found}{hint}")
        size = math.prod(row) * dtype.itemsize
        if not buffer._is_aligned(size):
            raise self.refuse(f"{name} does not start at an address that suits its elements: pass a copy")
        return buffer._view(size)


def with_count_of(buffer: Buffer, model: Buffer) -> Buffer:
    """Gives an output the count on the device that its input has."""
    return buffer if model._count is None or buffer._count is not None else buffer.first(model._count)
