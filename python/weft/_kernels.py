"""Compiled kernels, and their calls."""

import inspect
import os
import struct
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from weft import _core
from weft._buffer import Buffer
from weft._call import Call
from weft._device import Device, whole_number
from weft._errors import InputError, KeywordError, UnknownNameError, choices
from weft._kernel_types import KernelType, KernelTypes
from weft._operators import Comparator, Operator, Predicate
from weft._values import pack_value

HostLibrary = tuple[list[_core.Kernel], list[_core.Operator], list[_core.Selection], list[_core.Order]]

_main_thread = [threading.main_thread().ident]
os.register_at_fork(after_in_child=lambda: _main_thread.__setitem__(0, threading.get_ident()))

# The codes of `struct` for scalars, by NumPy's.
_STRUCT_CODES = {"f4": "f", "f8": "d", "i4": "i", "u4": "I", "i8": "q", "u8": "Q"}


def _packer(kind: KernelType, name: str) -> Callable[[Any], bytes]:
    def pack_slowly(value: Any) -> bytes:
        return pack_value(value, *kind, name)

    code = _STRUCT_CODES.get(kind.dtype.str[1:])
    if code is None or len(kind.shape) > 1:
        return pack_slowly
    count = kind.shape[0] if kind.shape else 1
    padding = (kind.padded[0] - count) * kind.dtype.itemsize if kind.shape else 0
    pack = struct.Struct(f"={count}{code}{padding}x").pack
    quick_types = (tuple, list) if kind.shape else (float, int, bool, kind.dtype.type)
    is_vector = bool(kind.shape)

    def pack_quickly(value: Any) -> bytes:
        if type(value) in quick_types:
            try:
                return pack(*value) if is_vector else pack(value)
            except (struct.error, OverflowError, TypeError):
                pass
        return pack_slowly(value)

    return pack_quickly


class _Binding:
    __slots__ = ("element", "is_written", "name", "pack", "text")

    def __init__(self, described: dict[str, Any], types: KernelTypes, kernel: str) -> None:
        kind = types.of(described["type"])
        self.name: str = described["name"]
        self.is_written = described["kind"] == "mut_storage"
        self.element = (kind.dtype, kind.padded)
        is_array = described["kind"].endswith("storage")
        self.pack = None if is_array else _packer(kind, f"{kernel}: {self.name}")
        shape = kind.padded if is_array else kind.shape
        type_name = described["type"].get("name", kind.dtype.name) + "".join(f"[{size}]" for size in shape)
        self.text = f"{described['kind'].title().replace('_', '')}<{type_name}>"


def _grid(size: Any, name: str) -> tuple[int, int, int]:
    sizes = tuple(size) if isinstance(size, tuple | list) else (size,)
    if not 1 <= len(sizes) <= 3:
        raise InputError(f"{name} is {size!r}, and must have one to three axes")
    x, y, z = (*(whole_number(each, name) for each in sizes), 1, 1)[:3]
    return x, y, z


class Kernel:
    """A `weft::Compute` object. Call it with its bindings by name, and with one of these two:

    `threads`: at least so many invocations, in whole workgroups, on one to three axes. With a buffer, there is one for
    each of its elements, whose count may be on the device.

    `groups`: so many workgroups, or a buffer of three `uint32` that says so when the kernel starts.

    It runs on the device of its buffers, unless it is given a `device`. If a binding has one of those three names, the
    option is `threads_`, `groups_` or `device_`.
    """

    __module__ = "weft"

    def __init__(
        self, described: dict[str, Any], types: KernelTypes, load_for_host: Callable[[], _core.Kernel]
    ) -> None:
        self.name: str = described["name"]
        self.workgroup_size: tuple[int, int, int] = tuple(described["workgroup_size"])
        self._bindings = [_Binding(binding, types, self.name) for binding in described["bindings"]]
        names = [binding.name for binding in self._bindings]
        self._options = [option + "_" * (option in names) for option in ("threads", "groups", "device")]
        self._from_ir = _core.Kernel(described["ir"])
        self._on_host: _core.Kernel | None = None
        self._load_for_host = load_for_host

    def _raw_for(self, device: Device) -> _core.Kernel:
        if device.name != "host":
            return self._from_ir
        if self._on_host is None:
            self._on_host = self._load_for_host()
        return self._on_host

    def __call__(self, **arguments: Any) -> None:
        """A GPU runs the kernel in the background. Whatever reads its buffers later waits for it."""
        # This is the usual call, of buffers with the right types and a number of threads, and it must be quick.
        threads = arguments.get(self._options[0])
        if type(threads) is not int or not 0 <= threads < 2**32 or len(arguments) != len(self._bindings) + 1:
            return self._call_with_care(arguments)
        device = None
        given: list[_core.View | bytes] = []
        for binding in self._bindings:
            value = arguments.get(binding.name)
            if value is None:
                return self._call_with_care(arguments)
            if binding.pack is not None:
                given.append(binding.pack(value))
            elif type(value) is Buffer and value._ready is not None and value._element == binding.element:
                if device is None:
                    device = value._memory.device
                elif device is not value._memory.device:
                    return self._call_with_care(arguments)
                given.append(value._ready)
            else:
                return self._call_with_care(arguments)
        if device is None:
            return self._call_with_care(arguments)
        is_main_thread = threading.get_ident() == _main_thread[0]
        return _core.dispatch(device._raw, self._raw_for(device), given, True, (threads, 1, 1), is_main_thread)

    def _require_bindings(self, arguments: dict[str, Any]) -> None:
        names = [binding.name for binding in self._bindings]
        for name in arguments:
            if name not in names:
                raise KeywordError(f"{self.name} has no binding {name!r}. {choices(name, names + self._options)}")
        for binding in self._bindings:
            if arguments.get(binding.name) is None:
                raise KeywordError(f"{self.name} needs the binding {binding.name!r}, which is a {binding.text}")

    def _call_with_care(self, arguments: dict[str, Any]) -> None:
        threads, groups, device = (arguments.pop(option, None) for option in self._options)
        if len(arguments) != len(self._bindings) or any(arguments.get(each.name) is None for each in self._bindings):
            self._require_bindings(arguments)
        if (threads is None) == (groups is None):
            raise KeywordError(f"{self.name} needs one of {self._options[0]} and {self._options[1]}")
        with Call(self.name, device, *(arguments[each.name] for each in self._bindings if each.pack is None)) as call:
            given: list[_core.View | bytes] = []
            for binding in self._bindings:
                value = arguments[binding.name]
                if binding.pack is None:
                    buffer = (call.changed if binding.is_written else call.read)(binding.name, value)
                    given.append(call.typed(binding.name, buffer, binding.element))
                else:
                    given.append(binding.pack(value))
            self._dispatch(call, given, threads, groups)

    def _dispatch(self, call: Call, given: list[_core.View | bytes], threads: Any, groups: Any) -> None:
        raw, is_main_thread = self._raw_for(call.device), threading.get_ident() == _main_thread[0]
        if isinstance(threads, Buffer):
            items = call.read("threads", threads)._view()
            _core.dispatch_by_view(call.raw, raw, given, items, self.workgroup_size[0], is_main_thread)
        elif isinstance(groups, Buffer):
            _core.dispatch_by_view(
                call.raw, raw, given, call.read("groups", groups, np.uint32)._view(), 0, is_main_thread
            )
        else:
            size = _grid(groups, "groups") if threads is None else _grid(threads, "threads")
            _core.dispatch(call.raw, raw, given, threads is not None, size, is_main_thread)

    @property
    def __signature__(self) -> inspect.Signature:
        keyword = inspect.Parameter.KEYWORD_ONLY
        options = [inspect.Parameter(option, keyword, default=None) for option in self._options]
        bindings = [inspect.Parameter(each.name, keyword, annotation=each.text) for each in self._bindings]
        return inspect.Signature(options + bindings)

    def __repr__(self) -> str:
        return f"<weft.Kernel {self.name}({', '.join(f'{each.name}: {each.text}' for each in self._bindings)})>"


class Kernels:
    """What `weft.compile` has found in a header, by name: its kernels, its operators, predicates and comparators, and
    the structs in their bindings as NumPy dtypes.

    If two namespaces have the same name in them, use the whole one, as in `kernels["fluid::step"]`.
    """

    __module__ = "weft"

    def __init__(self, described: dict[str, Any], load_library: Callable[[], HostLibrary]) -> None:
        types = KernelTypes(described["structs"])
        found: list[tuple[dict[str, Any], Any]] = [
            (each, Kernel(each, types, _loader(load_library, 0, i))) for i, each in enumerate(described["kernels"])
        ]
        for part, kind in enumerate((Operator, Predicate, Comparator), 1):
            for i, each in enumerate(one for one in described["primitives"] if one["kind"] == kind.__name__):
                item = types.of(each["type"])
                found.append((each, kind(each["name"], (item.dtype, item.padded), _loader(load_library, part, i))))
        self._graphics: list[str] = described["graphics"]
        names = [each["name"] for each, _ in found]
        self._members: dict[str, Any] = dict(types.structs)
        self._members.update((each["name"], member) for each, member in found if names.count(each["name"]) == 1)
        self._members.update((each["expression"].removeprefix("::"), member) for each, member in found)
        self.__dict__.update((name, member) for name, member in self._members.items() if name.isidentifier())

    def _absence(self, name: str) -> str:
        if name in self.__dict__.get("_graphics", ()):
            return f"{name!r} draws or has a texture, which Python cannot give it: call it from C++"
        return f"the header has no {name!r}. {choices(name, self.__dict__.get('_members', ()))}"

    def __getitem__(self, name: str) -> Any:
        if name not in self._members:
            raise UnknownNameError(self._absence(name))
        return self._members[name]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(self._absence(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __repr__(self) -> str:
        return f"<weft.Kernels: {', '.join(self._members)}>"


def _loader(load_library: Callable[[], HostLibrary], part: int, index: int) -> Callable[[], Any]:
    return lambda: load_library()[part][index]
