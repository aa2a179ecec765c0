"""Fitting a JSON Schema to the part of the standard that a provider can enforce."""

import copy
from collections.abc import Iterator

from goldentool.core.values import Json, to_json

_NOT_STRICT = (
    *("allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas"),
    *("uniqueItems", "contains", "prefixItems"),
    *("patternProperties", "propertyNames", "minProperties", "maxProperties"),
)
_BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)


def closed(schema: Json) -> Json:
    """Objects that list their properties get no others. What fits the result fits the original."""
    schema = copy.deepcopy(schema)
    parts = list(_parts(schema))
    if not any("allOf" in part for part in parts):
        for part in parts:
            if (listed := part.get("properties")) and all(key in listed for key in part.get("required", ())):
                part.setdefault("additionalProperties", False)
    return schema


def is_strict(schema: Json) -> bool:
    """Whether OpenAI's strict mode takes it: every object closed, with every property required."""
    for part in _parts(schema):
        if any(key in part for key in _NOT_STRICT) or not {"type", "$ref", "anyOf"} & part.keys():
            return False
        if "object" in str(part.get("type")) and (
            part.get("additionalProperties") is not False
            or any(key not in part.get("required", ()) for key in part.get("properties", ()))
        ):
            return False
    return isinstance(schema, dict) and schema.get("type") == "object"


def with_bounds_described(schema: Json) -> Json:
    """Anthropic refuses bounds, so the model reads them in the description instead."""
    schema = copy.deepcopy(schema)
    for part in _parts(schema):
        moved = {key: part.pop(key) for key in _BOUNDS if key in part and (key, part[key]) != ("minItems", 1)}
        if moved:
            part["description"] = f"{part.get('description', '')} {to_json(moved)}".lstrip()
    return schema


def _parts(schema: Json) -> Iterator[dict[str, Json]]:
    if not isinstance(schema, dict):
        return
    yield schema
    yield from _parts(schema.get("items"))
    for key in ("properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"):
        below = schema.get(key)
        for part in below.values() if isinstance(below, dict) else below if isinstance(below, list) else ():
            yield from _parts(part)
