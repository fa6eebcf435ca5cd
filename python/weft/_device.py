"""Devices."""

import contextlib
import ctypes
import functools
import operator
import os
import re
import sys
from pathlib import Path
from typing import Literal, Protocol, Self, TypeAlias

from weft import _core
from weft._errors import InputError

# The open devices, by name, adapter, index and threads.
_opened: "dict[tuple[str, str, int, int], Device]" = {}


@functools.cache
def _load_packaged_nvrtc() -> None:
    """PyTorch, JAX and CuPy bring NVRTC in a package, where the system does not look. Once loaded, it is found."""
    if os.environ.get("WEFT_NVRTC_DIR"):
        return
    for folder in sys.path:
        for library in sorted(Path(folder).glob("nvidia/*/lib/libnvrtc.so.*")):
            with contextlib.suppress(OSError):
                ctypes.CDLL("libcuda.so.1")
                for part in [*library.parent.glob("libnvrtc-builtins.so.*"), library]:
                    ctypes.CDLL(str(part))
                return


def whole_number(value: object, name: str, least: int = 0, most: int = 2**32 - 1) -> int:
    try:
        number = operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        number = least - 1
    if not least <= number <= most:
        raise InputError(f"{name} is {value!r}, and must be a whole number from {least} to {most}")
    return number


class TorchDevice(Protocol):
    """A `torch.device`."""

    @property
    def type(self) -> str: ...


class Device:
    """A GPU, or the CPU. The same arguments give the same device, until that is closed.

    Args:
        name: `cuda`, `gpu`, `host`, `software` or `checked`; or `fastest`, which is the first that the machine has of
            the first three. By default it is the environment's WEFT_DEVICE, or `fastest`. PyTorch's devices and their
            names, such as `cpu` and `cuda:1`, will do too.
        index: Which of several cards, counted from 0 and round again.
        adapter: Part of a card's name, to choose among several.
        threads: Those of `host`. By default it has WEFT_THREADS, or one for each core.
    """

    __module__ = "weft"
    __slots__ = ("_features", "_ordinal", "_raw", "adapter", "name")

    name: str
    """What it has turned out to be, which is never `fastest`."""
    adapter: str
    """Its maker's name for it."""
    _raw: _core.Device
    _ordinal: int
    _features: dict[str, bool]

    def __new__(
        cls, name: "str | TorchDevice | None" = None, *, index: int = 0, adapter: str = "", threads: int = 0
    ) -> Self:
        wanted = name or os.environ.get("WEFT_DEVICE") or "fastest"
        if torchs := re.fullmatch(r"(cpu|cuda)(?::(\d+))?", str(wanted)):
            wanted, index = "host" if torchs[1] == "cpu" else "cuda", int(torchs[2]) if torchs[2] else index
        if not isinstance(wanted, str):
            raise InputError(f"a device is a weft.Device or a name such as 'cuda' or 'host', and not {name!r}")
        options = (str(adapter), whole_number(index, "index"), whole_number(threads, "threads"))
        if not cls._is_open((wanted, *options)):
            device = super().__new__(cls)
            device._open(wanted, *options)
            if not cls._is_open((device.name, *options)):
                _opened[(device.name, *options)] = device
            _opened[(wanted, *options)] = _opened[(device.name, *options)]
        return _opened[(wanted, *options)]  # type: ignore[return-value]

    @staticmethod
    def _is_open(key: tuple[str, str, int, int]) -> bool:
        return key in _opened and _opened[key]._raw.is_usable()

    def _open(self, name: str, adapter: str, index: int, threads: int) -> None:
        if name in ("cuda", "fastest", "auto"):
            _load_packaged_nvrtc()
        self._raw = _core.Device(name, adapter, index, threads)
        facts = self._raw.describe()
        self.name, self.adapter, self._ordinal = facts["kind"], facts["adapter"], facts["ordinal"]
        self._features = {feature: facts[feature] for feature in ("f16", "f64", "subgroups")}

    def supports(self, feature: Literal["f16", "f64", "subgroups"]) -> bool:
        """Whether kernels on this device can use the feature."""
        if feature not in self._features:
            raise InputError(f"there is no feature {feature!r}. It can be {', '.join(self._features)}")
        return self._features[feature]

    def wait(self) -> None:
        """Waits for all work on the device, and raises the error of a kernel whose assertion has failed."""
        self._raw.wait()

    def trim(self) -> None:
        """Frees the scratch memory and the compiled kernels that are not in use."""
        self._raw.trim()

    def close(self) -> None:
        """Waits, and makes any later use of the device and of its buffers an error. Their memory goes with them."""
        self._raw.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<weft.Device {self.name}: {self.adapter}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Device, (self.name,)


DeviceLike: TypeAlias = Device | str | TorchDevice | None


def as_device(device: DeviceLike) -> Device:
    return device if isinstance(device, Device) else Device(device)
