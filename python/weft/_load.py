"""Files as scenes."""

import os
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from weft import _core, _deformable_parts, _effects_parts, _fdtd_parts, _rigid_parts, fdtd, rigid
from weft._parts import Part
from weft._threads import interruptibly


def _classes_in(*modules: ModuleType) -> dict[str, type[Part]]:
    members = (member for module in modules for member in vars(module).values())
    return {
        each._title: each for each in members if isinstance(each, type) and issubclass(each, Part) and each is not Part
    }


_FIELDS = _classes_in(_fdtd_parts)
_BODIES = _classes_in(_effects_parts, _rigid_parts, _deformable_parts)
_EFFECTS = _classes_in(_effects_parts)


def _part(kind: type[Part], place: str, keys: dict[str, Any], classes: dict[str, type[Part]]) -> Part:
    part = object.__new__(kind)
    part.__dict__.update(_keys={}, _place=place)
    for name, key in kind._known.items():
        table = keys.get(key.group, ("", "", {}))[2] if key.group else keys
        if key.name in table:
            part._keys[name] = _value(table[key.name], _EFFECTS if key.name == "effects" else classes)
    return part


def _value(plain: Any, classes: dict[str, type[Part]]) -> Any:
    if isinstance(plain, tuple):
        title, place, keys = plain
        if title:
            return _part(classes[title], place, keys, classes)
        return {name: _value(member, classes) for name, member in keys.items()}
    if isinstance(plain, list):
        return [_value(item, classes) for item in plain]
    is_whole = isinstance(plain, float) and plain.is_integer() and abs(plain) < 2**32 and str(plain) != "-0.0"
    return int(plain) if is_whole else plain


def load(path: str | os.PathLike[str], overrides: Iterable[str] = ()) -> Any:
    """Reads any file that the `weft` command runs, and refuses what that does.

    Args:
        path: A scene (`.toml`), a gprMax model (`.in`), or glTF with physics (`.gltf`, `.glb`).
        overrides: Each is `KEY=VALUE`, as after the command's `--set`.

    Returns:
        An `fdtd.Scene`, a `rigid.Scene`, which may also have effects, or an `fdtd.GprMaxModel`.
    """
    settings = [overrides] if isinstance(overrides, str) else list(overrides)
    if Path(path).suffix.lower() == ".in":
        return fdtd.GprMaxModel(path, settings)
    _, place, keys = interruptibly(lambda: _core.read_scene(path, settings))
    return _part(fdtd.Scene, place, keys, _FIELDS) if "fdtd" in keys else _part(rigid.Scene, place, keys, _BODIES)
