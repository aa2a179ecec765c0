"""Fitting a JSON Schema to the part of the standard that a provider can enforce.

Format 1 recordings hold what these functions make of a schema as it was written, so their results must stay.
"""

import copy
from collections.abc import Iterable, Iterator

from goldentool.core.values import Json, to_json

_NOT_STRICT = (
    *("allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas"),
    *("uniqueItems", "contains", "prefixItems"),
    *("patternProperties", "propertyNames", "minProperties", "maxProperties"),
)
BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)


def closed(schema: Json) -> Json:
    """Objects that list their properties get no others. What fits the result fits the original."""
    schema = copy.deepcopy(schema)
    every = list(parts(schema))
    if not any("allOf" in part for part in every):
        for part in every:
            if (listed := part.get("properties")) and all(key in listed for key in part.get("required", ())):
                part.setdefault("additionalProperties", False)
    return schema


def is_strict(schema: Json) -> bool:
    """Whether OpenAI's strict mode takes it: every object closed, with every property required."""
    for part in parts(schema):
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
    for part in parts(schema):
        describe(part, [key for key in BOUNDS if (key, part.get(key)) != ("minItems", 1)])
    return schema


def describe(part: dict[str, Json], keys: Iterable[str]) -> None:
    """Move these keywords into the description."""
    if moved := {key: part.pop(key) for key in keys if key in part}:
        part["description"] = f"{part.get('description', '')} {to_json(moved)}".lstrip()


def parts(schema: Json) -> Iterator[dict[str, Json]]:
    if not isinstance(schema, dict):
        return
    yield schema
    yield from parts(schema.get("items"))
    for key in ("properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"):
        below = schema.get(key)
        for part in below.values() if isinstance(below, dict) else below if isinstance(below, list) else ():
            yield from parts(part)
