"""Arrays on a device."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn, Protocol, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from weft import _core, _dlpack
from weft._device import Device, DeviceLike, as_device, whole_number
from weft._errors import InputError
from weft._memory import Memory, as_numpy, bytes_of, checked_dtype, host_alignment, import_array


class SupportsDlpack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class Buffer:
    """An array on a device. Its first axis counts its elements, and it is always contiguous.

    `Buffer(array)` takes a NumPy array, or any array that has DLPack. It shares that array's memory if the device can
    use it: on `host` that of an array in main memory, and on `cuda` that of PyTorch, JAX or CuPy. Otherwise it is a
    copy. An array that must not change, such as JAX's, is shared until the first write, which goes to a copy.

    Args:
        data: The array. A list needs a `dtype`.
        dtype: It must be the array's own, as nothing is converted.
        device: By default it is the card that the array is on, or else `Device()`.
        copy: With `True` the buffer never shares, and with `False` it is an error if it cannot.
        label: Errors quote it.
    """

    __module__ = "weft"
    __slots__ = ("_count", "_dtype", "_element", "_memory", "_offset", "_ready", "_shape")

    _memory: Memory
    _offset: int
    _dtype: np.dtype[Any]
    _shape: tuple[int, ...]
    """With a count on the device, the first length is the capacity."""
    _count: "Buffer | None"
    _element: tuple[np.dtype[Any], tuple[int, ...]]
    _ready: _core.View | None
    """The elements, if work on them needs no more care than to be submitted."""

    def __init__(
        self,
        data: "ArrayLike | Sequence[Any]",
        dtype: DTypeLike | None = None,
        *,
        device: DeviceLike = None,
        copy: bool | None = None,
        label: str = "",
    ) -> None:
        name = label or "the array"
        if isinstance(data, list | tuple | range) and dtype is not None:
            data, dtype = _listed(data, checked_dtype(dtype, name)), None
        wanted = None if device is None else as_device(device)
        if isinstance(data, Buffer):
            if wanted in (None, data.device) and not copy and dtype is None:
                self._set(data._memory, data._offset, data._dtype, data._shape, data._count)
                return
            wanted, data = wanted or data.device, data.read()
        imported = import_array(data, wanted, bool(copy), name)
        if dtype is not None and checked_dtype(dtype, name) != imported.dtype:
            raise InputError(f"{name} has the type {imported.dtype}, and not {np.dtype(dtype)}: convert it with astype")
        if copy is False and imported.why_copied:
            raise InputError(f"{name} cannot be shared: {imported.why_copied}")
        self._set(imported.memory, 0, imported.dtype, imported.shape or (1,))

    def _set(
        self, memory: Memory, offset: int, dtype: np.dtype[Any], shape: tuple[int, ...], count: "Buffer | None" = None
    ) -> None:
        if 0 in shape[1:] or dtype.itemsize == 0:
            raise InputError(f"a buffer of the shape {shape} would have elements with nothing in them")
        self._memory, self._offset, self._dtype, self._shape, self._count = memory, offset, dtype, shape, count
        self._element = (dtype, shape[1:])
        self._ready = None
        view = self._view()
        needs_care = memory.is_read_only or memory.is_foreign_cuda or (count is not None and count._ready is None)
        if not needs_care and self._is_aligned(self._element_bytes):
            self._ready = view

    @classmethod
    def _of(
        cls, memory: Memory, offset: int, dtype: np.dtype[Any], shape: tuple[int, ...], count: "Buffer | None" = None
    ) -> "Buffer":
        buffer = cls.__new__(cls)
        buffer._set(memory, offset, dtype, shape, count)
        return buffer

    @classmethod
    def zeros(
        cls, shape: SupportsIndex | Sequence[int], dtype: DTypeLike, *, device: DeviceLike = None, label: str = ""
    ) -> "Buffer":
        """Returns a buffer whose bytes are zero."""
        full = checked_dtype(dtype, label or "the buffer")
        lengths = shape if isinstance(shape, Sequence) else [shape]
        sizes = (*(whole_number(length, "a length", most=2**62) for length in lengths), *full.shape) or (1,)
        return cls._of(
            Memory.allocate(as_device(device), math.prod(sizes) * full.base.itemsize, label), 0, full.base, sizes
        )

    @property
    def _element_bytes(self) -> int:
        return math.prod(self._shape[1:]) * self._dtype.itemsize

    def _view(self, element_bytes: int = 0) -> _core.View:
        """Returns the elements, or the same bytes as elements of another size."""
        own = self._element_bytes
        view = self._ready
        if view is None:
            view = self._memory.view.part(self._offset, self._shape[0] * own).retyped(own)
            view = view if self._count is None else view.with_count(self._count._view())
        return view if element_bytes in (0, own) else view.retyped(element_bytes)

    def _is_aligned(self, element_bytes: int) -> bool:
        """The other devices check this themselves."""
        is_adopted = self._memory.owner is not None and self._memory.device.name == "host"
        return not is_adopted or (self._memory.view.address() + self._offset) % host_alignment(element_bytes) == 0

    @property
    def device(self) -> Device:
        return self._memory.device

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """With a count on the device, this and `len` wait for it."""
        return (len(self), *self._shape[1:])

    def __len__(self) -> int:
        if self._count is None:
            return self._shape[0]
        self._count._memory.before_work()
        return _core.current_size(self.device._raw, self._view())

    def __getitem__(self, part: slice) -> "Buffer":
        """Returns a run of the elements, which shares their memory."""
        if not isinstance(part, slice) or part.step not in (None, 1):
            raise InputError(f"a buffer's part is a slice with no step, and not {part!r}: index its numpy() instead")
        start, stop, _ = part.indices(len(self))
        shape = (max(stop - start, 0), *self._shape[1:])
        return Buffer._of(self._memory, self._offset + start * self._element_bytes, self._dtype, shape)

    def __iter__(self) -> Any:
        return iter(self.numpy())

    def first(self, count: "Buffer | SupportsIndex") -> "Buffer":
        """Returns the first elements. Their count may be a buffer of one `uint32`, which then is never read back."""
        if not isinstance(count, Buffer):
            return self[: whole_number(count, "the count", most=len(self))]
        if count._dtype != np.uint32 or count._shape != (1,):
            raise InputError(f"a count is one uint32, and this is {count!r}")
        return Buffer._of(self._memory, self._offset, self._dtype, self._shape, count)

    def view(self, dtype: DTypeLike) -> "Buffer":
        """Returns the same bytes as another type. Each element becomes a row of that, or several become one."""
        full = checked_dtype(dtype, "the view")
        length, own = len(self), self._element_bytes
        if own % full.itemsize == 0:
            shape = (length,) if own == full.itemsize else (length, own // full.itemsize)
        elif length * own % full.itemsize == 0:
            shape = (length * own // full.itemsize,)
        else:
            raise InputError(f"{self!r} has {length * own} bytes, which are no whole elements of {full.itemsize}")
        return Buffer._of(self._memory, self._offset, full.base, (*shape, *full.shape))

    def read(self) -> NDArray[Any]:
        """Waits for the device, and returns a copy of the elements."""
        self._memory.before_work()
        array = np.empty(self.shape, self._dtype)
        _core.read(self.device._raw, self._view(), bytes_of(array))
        return array

    def numpy(self) -> NDArray[Any]:
        """As `read`, but on `host` the array shares the buffer's memory."""
        if self.device.name != "host" or 0 in self.shape:
            return self.read()
        self.device._raw.require_usable()
        whole = self[:]
        array = (
            whole._view().host_bytes((self._memory.view, self._memory.owner)).view(self._dtype).reshape(whole._shape)
        )
        array.flags.writeable = not self._memory.is_read_only
        return array

    def item(self) -> Any:
        """Returns the one element of a buffer such as a total or a count, as a Python number."""
        array = self.read()
        if array.size != 1:
            raise InputError(f"item() is for a buffer of one element, and this is {self!r}")
        return array[0] if self._dtype.names else array.item()

    def write(self, data: "ArrayLike") -> None:
        """Replaces the elements by those of an array of the same type and shape."""
        array = (
            Buffer(data).numpy()
            if isinstance(data, Buffer) or _dlpack.is_on_cuda(data)
            else as_numpy(data, "the array")
        )
        if (array.dtype, array.shape) != (self._dtype, self.shape):
            raise InputError(f"the array has the type {array.dtype} and the shape {array.shape}, and is for {self!r}")
        if self.device.name == "host":
            self._memory.make_writable()
            self.numpy()[...] = array
            return
        self._memory.make_writable()
        self._memory.before_work()
        _core.write(self.device._raw, self[:]._view(), bytes_of(np.ascontiguousarray(array)))
        self._memory.after_work()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and self.device.name != "host":
            raise InputError(f"a buffer on {self.device.name} reaches NumPy only as a copy")
        array = self.read() if copy else self.numpy()
        return array if dtype is None else array.astype(dtype, copy=False)

    def __dlpack_device__(self) -> tuple[int, int]:
        """A buffer on `gpu` is shared as a copy in main memory."""
        return (_dlpack.CUDA, self.device._ordinal) if self.device.name == "cuda" else (_dlpack.CPU, 0)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        target = self.__dlpack_device__() if dl_device is None else (int(dl_device[0]), dl_device[1])
        options: dict[str, Any] = {} if max_version is None else {"max_version": max_version}
        if target[0] == _dlpack.CPU:
            if copy is False and self.device.name != "host":
                raise BufferError(f"a buffer on {self.device.name} reaches main memory only as a copy")
            return (self.read() if copy else self.numpy()).__dlpack__(**options)
        if target != self.__dlpack_device__():
            raise BufferError(f"a buffer on {self.device.name} cannot go to DLPack's device {target}")
        self.device._raw.require_usable()
        whole = self[:]
        self._memory.before_work()
        # The other library could write to it.
        if copy or self._memory.is_read_only:
            source, whole = whole, Buffer.zeros(whole._shape, self._dtype, device=self.device)
            _core.copy(self.device._raw, source._view(), whole._view())
            self._memory.after_work()
        if stream is not None and stream > _dlpack.DEFAULT_STREAM:
            self.device._raw.make_stream_wait(stream)
        owner = (whole._memory.view, whole._memory.owner)
        shared = _dlpack.export_from_cuda(
            whole._view().address(), whole._shape, self._dtype, self.device._ordinal, owner
        )
        return shared.__dlpack__(**options)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a buffer belongs to its device, and cannot be pickled: pickle its numpy()")

    def __repr__(self) -> str:
        lengths = " x ".join(map(str, self._shape))
        return (
            f"<weft.Buffer of {'' if self._count is None else 'at most '}{lengths} {self._dtype} on {self.device.name}>"
        )


ArrayLike: TypeAlias = Buffer | NDArray[Any] | SupportsDlpack
"""What kernels and primitives take: a buffer, or an array that `Buffer` does."""


def _listed(values: Sequence[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    try:
        array = np.array(values, dtype.base)
        if dtype.base.kind in "biu" and not np.array_equal(array, np.array(values, object)):
            raise ValueError("they would change")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the list's values are not of the type {dtype}: {error}") from error
    return array
