"""Reduces a tool's input schema to what both model APIs accept. Arguments are checked against the original."""

from typing import Any

_CHOICES = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_ROOT = {*_CHOICES, "$ref", "$schema", "not", "enum", "const", "required"}
_MAX_DEPTH = 50
_DATA = ("default", "const", "enum", "examples")
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")


def acceptable(schema: dict[str, Any]) -> dict[str, Any]:
    """A plain object at the root, with the properties of all its alternatives, and `items` in every array."""
    root = _followed(schema, schema) | schema
    properties, required = dict(_part(root, "properties", dict)), list(_part(root, "required", list))
    for choice in _CHOICES:
        for branch in (_followed(each, schema) for each in _part(root, choice, list) if isinstance(each, dict)):
            for name, inner in _part(branch, "properties", dict).items():
                known = properties.setdefault(name, inner)
                options = _part(known, "anyOf", list) or [known]
                if choice != "allOf" and inner != known and inner not in options:
                    properties[name] = {"anyOf": [*options, inner]}
            required += _part(branch, "required", list) if choice == "allOf" else []
    plain = {key: value for key, value in root.items() if key not in _NOT_AT_THE_ROOT}
    plain |= {"type": "object", "properties": properties}
    if names := list(dict.fromkeys(name for name in required if isinstance(name, str))):
        plain["required"] = names
    return dict(_with_items(plain, 0))


def _part(schema: object, key: str, kind: type) -> Any:
    return value if isinstance(schema, dict) and isinstance(value := schema.get(key), kind) else kind()


def _followed(schema: dict[str, Any], root: dict[str, Any]) -> dict[str, Any]:
    section, _, name = _part(schema, "$ref", str).removeprefix("#/").partition("/")
    return _part(_part(root, section, dict), name, dict) or schema


def _with_items(schema: Any, depth: int) -> Any:
    if depth > _MAX_DEPTH or not isinstance(schema, dict | list):
        return schema
    if isinstance(schema, list):
        return [_with_items(each, depth + 1) for each in schema]
    copy = dict(schema)
    for key, value in schema.items():
        if key in _BY_NAME and isinstance(value, dict):
            copy[key] = {name: _with_items(inner, depth + 1) for name, inner in value.items()}
        elif key not in _DATA:
            copy[key] = _with_items(value, depth + 1)
    if schema.get("type") == "array" or "array" in _part(schema, "type", list):
        copy.setdefault("items", {})
    return copy
