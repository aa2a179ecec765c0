"""Python values as JSON. The worker runs this too, in the project's interpreter (3.8 or later)."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

_SCALARS = (str, int, float, bool, type(None))


def json_value(value: Any) -> Any:
    """Raises TypeError or ValueError for what JSON cannot hold. A set is the same under every hash seed."""
    if type(value) in _SCALARS:
        if isinstance(value, float):
            json.dumps(value, allow_nan=False)
        return value
    if isinstance(value, (list, tuple)):
        return [json_value(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return _sorted(value, map(json_value, value), repr)
    if isinstance(value, dict):
        found = {
            key if type(key) is str else _key(key): item if type(item) is str else json_value(item)
            for key, item in value.items()
        }
        if len(found) < len(value):
            raise ValueError("two keys of a mapping are the same as text")
        return found
    return json_value(_simpler(value))


def _key(key: Any) -> str:
    plain = json_value(key)
    if isinstance(plain, (list, dict)):
        raise TypeError(f"a {type(key).__name__} cannot be a key")
    return plain if isinstance(plain, str) else json.dumps(plain)


def _is(value: Any, module: str, *names: str) -> bool:
    """Without importing the module: if nobody has, no value is of its classes."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], n) for n in names))


def _simpler(value: Any) -> Any:
    if isinstance(value, _SCALARS):
        return json.loads(json.dumps(value))
    if hasattr(value, "model_dump"):
        return _steadied(value, value.model_dump(mode="json"))
    if hasattr(value, "__fields__") and hasattr(value, "json"):
        return _steadied(value, json.loads(value.json()))
    if _is(value, "msgspec", "Struct"):
        return _steadied(value, sys.modules["msgspec"].to_builtins(value, enc_hook=json_value))
    if hasattr(type(value), "__dataclass_fields__") or hasattr(type(value), "__attrs_attrs__"):
        return _attributes(value)
    if _is(value, "enum", "Enum"):
        return value.value
    if _is(value, "datetime", "date", "time"):
        return value.isoformat()
    if _is(value, "datetime", "timedelta"):
        size = abs(value)
        seconds = f"{size.seconds}.{size.microseconds:06}".rstrip("0") if size.microseconds else size.seconds
        days = f"{size.days}D" if size.days or not seconds else ""
        return f"{'-' if value != size else ''}P{days}" + (f"T{seconds}S" if seconds else "")
    if _is(value, "decimal", "Decimal") or _is(value, "uuid", "UUID") or isinstance(value, os.PathLike):
        return str(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        import base64

        return base64.b64encode(value).decode()
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a value of type {type(value).__name__} is not a JSON value")


def _attributes(value: Any) -> dict[str, Any]:
    """The attributes of a model of any library, by the keys that its JSON may have for them."""
    cls = type(value)
    if hasattr(cls, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if hasattr(cls, "__attrs_attrs__"):
        return {field.name: getattr(value, field.name) for field in cls.__attrs_attrs__}
    if hasattr(cls, "__struct_fields__"):
        names = zip(cls.__struct_encode_fields__, cls.__struct_fields__)
        return {key: getattr(value, name) for key, name in names}
    found = {**getattr(value, "__dict__", {}), **(getattr(value, "__pydantic_extra__", None) or {})}
    serializers = getattr(getattr(cls, "__pydantic_decorators__", None), "field_serializers", {})
    custom = {name for serializer in serializers.values() for name in serializer.info.fields}
    fields = {**getattr(cls, "model_fields", {}), **getattr(cls, "model_computed_fields", {})}
    for name, field in fields.items():
        alias = getattr(field, "serialization_alias", None) or field.alias
        # The order of a list that the model's own serializer made is that serializer's choice.
        is_custom = name in custom or "Serializer(" in repr(getattr(field, "metadata", None))
        found[name] = found[alias or name] = None if is_custom else getattr(value, name, None)
    return found


def _steadied(value: Any, dumped: Any) -> Any:
    """A library's JSON for a value, with the lists sorted that it made of sets."""
    if not isinstance(dumped, (list, dict)):
        return dumped
    if getattr(value, "__pydantic_root_model__", False):
        return _steadied(value.root, dumped)
    if isinstance(dumped, dict):
        if isinstance(value, Mapping):
            parts = dict(zip(dumped, value.values())) if len(value) == len(dumped) else {}
        else:
            parts = _attributes(value)
        return {key: _steadied(parts.get(key), item) for key, item in dumped.items()}
    if not hasattr(value, "__len__") or len(value) != len(dumped):
        return dumped
    items = list(map(_steadied, value, dumped))
    if isinstance(value, (set, frozenset)) and not all(map(_hashes_alike, value)):
        return _sorted(items, items, lambda item: item if isinstance(item, str) else "")
    return items


def _hashes_alike(item: Any) -> bool:
    """Under every seed. Stored fixtures hold a model's sets of these in the library's order."""
    if isinstance(item, tuple):
        return all(map(_hashes_alike, item))
    return isinstance(item, (int, float)) or _is(item, "decimal", "Decimal") or _is(item, "uuid", "UUID")


def _sorted(values: Any, items: Any, name: Any) -> list[Any]:
    def rank(pair: tuple[Any, Any]) -> tuple[str, str]:
        text = name(pair[0])
        # Such a text is itself in hash order, or holds an address.
        varies = not isinstance(pair[0], str) and ("frozenset(" in text or " at 0x" in text)
        return "" if varies else text, json.dumps(pair[1], sort_keys=True)

    return [item for _, item in sorted(zip(values, items), key=rank)]
