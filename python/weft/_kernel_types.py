"""The C++ types that weftc describes, as NumPy's. docs/export.md has the form of a description."""

from typing import Any, NamedTuple

import numpy as np


class KernelType(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...] = ()
    padded: tuple[int, ...] = ()
    """Its shape as an element of an array. A vector of three has a fourth component there."""


class KernelTypes:
    def __init__(self, structs: dict[str, Any]) -> None:
        self._described = structs
        self.structs: dict[str, np.dtype[Any]] = {}

    def of(self, described: dict[str, Any]) -> KernelType:
        kind = described["kind"]
        if kind == "struct":
            return self._struct(described["name"])
        if "element" not in described:
            return KernelType(np.dtype("u4" if kind == "bool" else f"{kind[0]}{described['size']}"))
        element = self.of(described["element"])
        room = described["size"] // described["stride"]
        return KernelType(element.dtype, (described["count"], *element.padded), (room, *element.padded))

    def _struct(self, name: str) -> KernelType:
        """Three of the library's own structs have a form in NumPy."""
        if name in self.structs:
            return KernelType(self.structs[name])
        fields = self._described[name]["fields"]
        names = [field["name"] for field in fields]
        types = [self.of(field["type"]) for field in fields]
        size = self._described[name]["size"]
        if name.startswith("Complex") and names == ["real", "imag"] and types[0].dtype.kind == "f" and size in (8, 16):
            return KernelType(np.dtype(f"c{size}"))
        if name == "packed_vec3f":
            return KernelType(types[0].dtype, (3,), (3,))
        if name == "bool32":
            return KernelType(np.dtype("u4"))
        formats = [(each.dtype, each.shape) if each.shape else each.dtype for each in types]
        layout: Any = {
            "names": names,
            "formats": formats,
            "offsets": [field["offset"] for field in fields],
            "itemsize": size,
        }
        return KernelType(self.structs.setdefault(name, np.dtype(layout)))
