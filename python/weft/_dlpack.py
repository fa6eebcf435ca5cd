"""Other libraries' arrays, through DLPack."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weft import _core
from weft._device import Device
from weft._errors import InputError

CPU, CUDA, PINNED_CPU = 1, 2, 3

DEFAULT_STREAM = 1
"""DLPack's number for CUDA's default stream, in which Weft works. CUDA itself takes it too."""

_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


class ForeignArray:
    """Keeps the memory of another library's array, whose work on it so far comes before Weft's."""

    def __init__(self, array: Any, name: str) -> None:
        self.is_on_cuda = is_on_cuda(array)
        options = {"stream": DEFAULT_STREAM} if self.is_on_cuda else {}
        try:
            try:
                capsule = array.__dlpack__(max_version=(1, 0), **options)
            except TypeError:
                capsule = array.__dlpack__(**options)
        except (BufferError, RuntimeError) as error:
            raise InputError(f"{name} cannot be shared: {error}") from error
        self._held = _core.ForeignArray(capsule)
        code, bits, lanes = self._held.type
        if code not in _KINDS or lanes != 1 or bits % 8 != 0 or (code, bits) == (5, 32):
            raise InputError(f"{name} has the type {getattr(array, 'dtype', code)}, which neither NumPy nor Weft has")
        self.dtype: np.dtype[Any] = np.dtype(f"{_KINDS[code]}{bits // 8}")
        self.shape = tuple(self._held.shape)
        self.address = self._held.address
        # JAX's arrays never change, and it does not say so.
        self.is_read_only = self._held.is_read_only or _library_of(array) in ("jax", "jaxlib")

    def is_contiguous(self) -> bool:
        expected = 1
        for size, stride in zip(reversed(self.shape), reversed(self._held.strides), strict=True):
            if size != 1 and stride != expected:
                return 0 in self.shape
            expected *= size
        return True

    @property
    def __array_interface__(self) -> dict[str, Any]:
        strides = tuple(stride * self.dtype.itemsize for stride in self._held.strides)
        data = (self.address, self.is_read_only)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "strides": strides, "data": data}

    def numpy(self) -> NDArray[Any]:
        """It is for an array in main memory, and does not copy."""
        return np.empty(self.shape, self.dtype) if 0 in self.shape else np.asarray(self)


def is_on_cuda(array: Any) -> bool:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return False
    kind = int(array.__dlpack_device__()[0])
    if kind not in (CPU, CUDA, PINNED_CPU):
        raise InputError(
            f"the array is on a device of DLPack's type {kind}, and Weft takes those of the CPU and of CUDA"
        )
    return kind == CUDA


def card_of(array: Any) -> Device:
    return Device("cuda", index=int(array.__dlpack_device__()[1]))


def _library_of(array: Any) -> str:
    """That of a subclass is that of its base."""
    bases = [base.__module__.partition(".")[0] for base in type(array).__mro__]
    return next((name for name in bases if name in ("torch", "cupy", "jax", "jaxlib")), "")


def current_stream_of(array: Any) -> Callable[[], int] | None:
    """Returns a function that gives the stream of the library's next work, if the library has such a thing."""
    library, card = _library_of(array), int(array.__dlpack_device__()[1])
    if library == "torch":
        # The public function takes longer than all the rest of a call. Triton and Warp use this one too.
        current = sys.modules["torch"]._C._cuda_getCurrentRawStream
        return lambda: int(current(card))
    if library == "cupy":
        cuda = sys.modules["cupy"].cuda
        return lambda: int(cuda.get_current_stream(card).ptr)
    return None


def export_from_cuda(address: int, shape: tuple[int, ...], dtype: np.dtype[Any], card: int, owner: object) -> Any:
    """Returns an object whose `__dlpack__` gives the capsule."""
    codes = {kind: code for code, kind in _KINDS.items()}
    if dtype.kind not in codes:
        raise BufferError("DLPack has no structs: give it a view of the buffer as numbers, such as view(np.float32)")
    return _core.export_cuda_array(address, shape, codes[dtype.kind], 8 * dtype.itemsize, card, owner)
