"""One JSON Schema out of several, for a reader that can follow a $ref only into the root's $defs."""

import re
from collections.abc import Callable
from typing import Any

from goldentool.core.values import Json

_NAMED = ("properties", "patternProperties", "dependentSchemas")
_VALUES = ("const", "enum", "default", "examples")
_PLACES = ("$id", "$anchor", "$schema", "$defs", "definitions")


def bundled(schema: Json, uri: str, retrieve: Callable[[str], Json]) -> Json:
    """Raises referencing's Unresolvable."""
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    names: dict[int, str] = {}
    definitions: dict[str, Json] = {}

    def define(ref: str, resolver: Any) -> str:
        found = resolver.lookup(ref)
        if id(found.contents) not in names:
            stem = re.sub(r"\W", "_", re.split("[/#]", ref)[-1].removesuffix(".json")) or "root"
            name = names[id(found.contents)] = f"{stem}_{len(names)}" if stem in definitions else stem
            definitions[name] = None  # taken, and in order, before what it refers to
            definitions[name] = copy(found.contents, found.resolver)
        return f"#/$defs/{names[id(found.contents)]}"

    def copy(node: Json, resolver: Any) -> Json:
        if isinstance(node, list):
            return [copy(item, resolver) for item in node]
        if not isinstance(node, dict):
            return node
        if isinstance(node.get("$id"), str):
            resolver = resolver.in_subresource(DRAFT202012.create_resource(node))
        return {key: keyword(key, value, resolver) for key, value in node.items() if key not in _PLACES}

    def keyword(key: str, value: Json, resolver: Any) -> Json:
        if key == "$ref" and isinstance(value, str):
            return define(value, resolver)
        if key in _NAMED and isinstance(value, dict):
            return {name: copy(part, resolver) for name, part in value.items()}
        return value if key in _VALUES else copy(value, resolver)

    registry: Any = Registry(retrieve=lambda other: DRAFT202012.create_resource(retrieve(other)))  # type: ignore[call-arg]
    root = copy(schema, registry.with_resource(uri, DRAFT202012.create_resource(schema)).resolver(uri))
    return root | {"$defs": definitions} if definitions else root
