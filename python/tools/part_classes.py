"""The classes that Python has for the parts of scenes, as the JSON Schema of the key tables gives them."""

import keyword
import re
from dataclasses import dataclass, field
from typing import Any

Schema = dict[str, Any]


@dataclass
class Key:
    name: str
    annotation: str
    meaning: str
    is_required: bool
    default: Any = None
    container: str = ""
    """It is `list` or `dict` for a key that holds parts, and for which empty means the same as absent."""
    group: str = ""
    """The table that holds a scene's key in a file."""

    @property
    def python_name(self) -> str:
        return self.name + "_" if keyword.iskeyword(self.name) else self.name


@dataclass
class Form:
    meaning: str
    keys: list[Key]


@dataclass
class PartClass:
    name: str
    title: str
    has_type: bool
    forms: list[Form] = field(default_factory=list)
    """There are two if two families have a `type` of this name, as FDTD's shapes and sources have `sheet`."""


@dataclass
class Module:
    name: str
    classes: dict[str, PartClass] = field(default_factory=dict)
    families: dict[str, list[str]] = field(default_factory=dict)
    borrowed: dict[str, set[str]] = field(default_factory=dict)
    """The classes of each other module that it names."""


def class_name(title: str) -> str:
    words = re.split(r"[ _-]", title.removeprefix("FDTD ").removesuffix(" of a body").removesuffix(" of a fluid"))
    return "".join(word.capitalize() for word in words)


def definition_name(schema: Schema) -> str | None:
    reference: str | None = schema.get("allOf", [{}])[0].get("$ref")
    return reference and reference.rpartition("/")[2]


class ClassFinder:
    """Each table belongs to the first module in which it is met."""

    def __init__(self, schema: Schema) -> None:
        self._definitions: dict[str, Schema] = schema["definitions"]
        self._annotations: dict[str, tuple[str, Module]] = {}
        fields, motion = (self._resolved(case["then"]) for case in schema["allOf"])
        self.modules = [Module("fdtd"), Module("effects"), Module("rigid"), Module("deformable")]
        self._add_scene(fields, self.modules[0], ("run", "fdtd"))
        self._annotation(motion["properties"]["effects"], self.modules[1])
        self._annotation(motion["properties"]["bodies"], self.modules[2])
        for key in ("cloths", "soft_bodies", "fluids"):
            self._annotation(motion["properties"][key], self.modules[3])
        self._add_scene(motion, self.modules[2], ("run", "world"))

    def _resolved(self, schema: Schema) -> Schema:
        name = definition_name(schema)
        return self._definitions[name] if name else schema

    def _add_scene(self, root: Schema, module: Module, groups: tuple[str, ...]) -> None:
        keys = []
        for group in (*groups, ""):
            table = self._resolved(root["properties"][group]) if group else root
            for key in self._keys(table, module, skipped=("format", *groups)):
                # A scene that is stepped by hand needs no end.
                key.group, key.is_required = group, key.is_required and group != "run"
                keys.append(key)
        if len({key.name for key in keys}) != len(keys):
            raise ValueError(f"two tables of a scene in {module.name} have a key of one name")
        module.classes["SceneKeys"] = PartClass("SceneKeys", root["title"], False, [Form("A scene", keys)])

    def _keys(self, table: Schema, module: Module, skipped: tuple[str, ...] = ()) -> list[Key]:
        keys = []
        for name, value in table.get("properties", {}).items():
            if name not in skipped:
                annotation = self._annotation(value, module) + (" | complex" if name == "index" else "")
                is_required = name in table.get("required", ())
                keys.append(
                    Key(
                        name,
                        annotation,
                        value["description"],
                        is_required,
                        value.get("default"),
                        self._container(value),
                    )
                )
        return keys

    def _container(self, value: Schema) -> str:
        if (
            value.get("type") == "array"
            and "minItems" not in value
            and self._resolved(value["items"]).get("type") == "object"
        ):
            return "list"
        return "dict" if isinstance(value.get("additionalProperties"), dict) else ""

    def _add_class(self, table: Schema, module: Module, has_type: bool) -> str:
        name = class_name(table["title"])
        found = module.classes.setdefault(name, PartClass(name, table["title"], has_type))
        if found.title != table["title"] or name in module.families:
            raise ValueError(f"two parts in {module.name} would have the name {name}")
        found.forms.append(Form(table["description"], self._keys(table, module, ("type",) if has_type else ())))
        return name

    def _table_annotation(self, name: str, module: Module) -> str:
        if name not in self._annotations:
            table = self._definitions[name]
            if "allOf" in table:
                annotation = class_name(table["title"])
                members = [self._add_class(self._resolved(case["then"]), module, True) for case in table["allOf"]]
                module.families[annotation] = members
            else:
                annotation = "{0} | {0}Dict".format(self._add_class(table, module, False))
            self._annotations[name] = (annotation, module)
        annotation, owner = self._annotations[name]
        if owner is not module:
            module.borrowed.setdefault(owner.name, set()).update(annotation.split(" | "))
        return annotation

    def _annotation(self, schema: Schema, module: Module) -> str:
        if name := definition_name(schema):
            return self._table_annotation(name, module) if "title" in self._definitions[name] else "Quantity"
        if "anyOf" in schema:
            return " | ".join(dict.fromkeys(self._annotation(each, module) for each in schema["anyOf"]))
        if "enum" in schema:
            return f"Literal[{', '.join(map(repr, schema['enum']))}]"
        if "title" in schema:
            return str(schema["title"])
        if schema["type"] == "array":
            item = self._annotation(schema["items"], module)
            return f"Sequence[{item}]" + (" | NumberArray" if re.search("Quantity|Whole", item) else "")
        if schema["type"] == "object":
            return f"Mapping[str, {self._annotation(schema['additionalProperties'], module)}]"
        return "Whole" if "integer" in schema["type"] else {"boolean": "Flag", "string": "str"}[schema["type"]]
