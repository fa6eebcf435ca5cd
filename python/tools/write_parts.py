"""Writes the classes of scenes' parts, and their stubs. Usage: write_parts.py WEFT_COMMAND PACKAGE_FOLDER"""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from part_classes import ClassFinder, Form, Key, Module, PartClass

HEADING = "# Generated from the key tables in src/scenes. Do not edit.\n"

STUB_IMPORTS = """
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Required, Self, TypeAlias, TypedDict, overload

from weft._parts import Array, Expression, File, Flag, NumberArray, Part, Quantity, Whole
"""


def sentence(markdown: str) -> str:
    return re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", markdown) + "."


def key_lines(key: Key) -> list[str]:
    remark = " It is required." if key.is_required else "" if key.default is None else f" By default {key.default!r}."
    return textwrap.wrap(f"{key.python_name}: {sentence(key.meaning)}{remark}", 112, subsequent_indent="    ")


def docstring(part: PartClass) -> str:
    lines: list[str] = []
    for form in part.forms:
        lines += [sentence(form.meaning), ""]
        if form.keys:
            lines += ["Args:", *("    " + line for key in form.keys for line in key_lines(key)), ""]
    text = "\n".join(lines).replace("\\", "\\\\").replace('"""', "'''")
    return textwrap.indent(f'"""{text}"""', "    ")


def all_keys(part: PartClass) -> dict[str, Key]:
    return {key.python_name: key for form in part.forms for key in form.keys}


def is_always_required(part: PartClass, name: str) -> bool:
    return all(any(key.python_name == name and key.is_required for key in form.keys) for form in part.forms)


def public_names(module: Module) -> list[str]:
    return sorted({*module.classes, *module.families} - {"SceneKeys"})


def runtime_lines(module: Module) -> Iterator[str]:
    yield HEADING + "from weft._parts import KeyInfo, Part\n"
    for part in module.classes.values():
        yield f"\nclass {part.name}(Part):\n{docstring(part)}\n"
        yield f'    __module__ = "weft.{module.name}"\n    _title = {part.title!r}\n    _has_type = {part.has_type}'
        yield "    _known = {"
        for name, key in all_keys(part).items():
            facts = (key.name, is_always_required(part, name), key.default, key.container, key.group)
            yield f"        {name!r}: KeyInfo{facts!r},"
        yield "    }\n"
    for family, members in module.families.items():
        yield f"{family} = {' | '.join(members)}"
    yield f"\n__all__ = {public_names(module)}"


def parameters(form: Form) -> str:
    each = (f"{key.python_name}: {key.annotation}" + ("" if key.is_required else " | None = None") for key in form.keys)
    return ", ".join(["self", *(["*"] if form.keys else []), *each])


def any_forms(part: PartClass) -> dict[str, str]:
    """Returns for each key what it may be in any of the part's forms."""
    keys = [key for form in part.forms for key in form.keys]
    return {name: " | ".join(key.annotation for key in keys if key.python_name == name) for name in all_keys(part)}


def attribute_type(key: Key) -> str:
    """A scene's lists and tables can be changed in place. A value that is read may have any of its forms."""
    if key.container == "list":
        return key.annotation.replace("Sequence[", "list[", 1)
    return key.annotation.replace("Mapping[", "dict[", 1) if key.container else "Any"


def stub_lines(module: Module) -> Iterator[str]:
    yield HEADING + STUB_IMPORTS
    for owner, names in sorted(module.borrowed.items()):
        yield f"from weft._{owner}_parts import {', '.join(sorted(names))}\n"
    yield f"__all__ = {public_names(module)}\n"
    for part in module.classes.values():
        yield f"class {part.name}(Part):\n{docstring(part)}\n"
        yield from (f"    {name}: {attribute_type(key)}" for name, key in all_keys(part).items())
        for form in part.forms:
            yield "    @overload\n" * (len(part.forms) > 1) + f"    def __init__({parameters(form)}) -> None: ..."
        changes = ", ".join(f"{name}: {annotation} | None = ..." for name, annotation in any_forms(part).items())
        if changes:
            yield f"    def replace(self, *, {changes}) -> Self: ...  # type: ignore[override]"
        if not part.has_type and part.name != "SceneKeys":
            keys = {
                key.name: f"Required[{key.annotation}]" if key.is_required else key.annotation
                for key in part.forms[0].keys
            }
            members = ", ".join(f"{name!r}: {annotation}" for name, annotation in keys.items())
            yield f"\n{part.name}Dict = TypedDict('{part.name}Dict', {{{members}}}, total=False)"
        yield ""
    for family, members_of_family in module.families.items():
        yield f"{family}: TypeAlias = {' | '.join(members_of_family)}"


def main(command: str, folder: str) -> None:
    schema = json.loads(subprocess.run([command, "schema"], check=True, stdout=subprocess.PIPE).stdout)
    for module in ClassFinder(schema).modules:
        for extension, lines in (("py", runtime_lines(module)), ("pyi", stub_lines(module))):
            Path(folder, f"_{module.name}_parts.{extension}").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
