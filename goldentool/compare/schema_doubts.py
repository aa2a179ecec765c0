"""The parts of a JSON Schema that check nothing. A validator passes over what it does not know."""

import re
from collections.abc import Iterator

from goldentool.compare.near_misses import meant_key
from goldentool.compare.schema_relaxations import KEYWORDS, NAMED_SCHEMAS, SUBSCHEMAS, is_schema
from goldentool.core.doubts import Doubt
from goldentool.core.values import Json, includes, kind

_NOTES = ("$schema", "$id", "title", "description", "default", "examples", "example", "format")
_ASSERTING = KEYWORDS - {"$defs", "definitions"} | {"$dynamicRef", "$recursiveRef"}
# Where providers and MCP keep the schema, in a response format or in a tool's declaration.
_WRAPPING = (
    *("schema", "json_schema", "response_format", "format", "function", "parameters", "input_schema"),
    *("inputSchema", "outputSchema", "responseSchema", "response_schema"),
)
_OF_TYPE = {
    "string": ("minLength", "maxLength", "pattern"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "array": ("minItems", "maxItems", "items", "prefixItems", "uniqueItems", "contains"),
    "object": ("minProperties", "maxProperties", "properties", "required", "additionalProperties"),
}
_TYPE_OF = {keyword: name for name, keywords in _OF_TYPE.items() for keyword in keywords}
_SINCE_DRAFT = {
    **dict.fromkeys(("const", "contains", "propertyNames"), 6),
    "if": 7,
    **dict.fromkeys(("dependentRequired", "dependentSchemas", "minContains", "maxContains"), 2019),
    **dict.fromkeys(("unevaluatedItems", "unevaluatedProperties"), 2019),
    "prefixItems": 2020,
}
_NEEDS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}


def unwrapped(value: Json) -> tuple[str, Json] | None:
    """The schema inside a wrapper that asserts nothing itself, and the keys that lead to it."""
    if not isinstance(value, dict) or not _ASSERTING.isdisjoint(value.keys() - {"type"}):
        return None
    if value.get("type", "function") not in ("function", "json_schema"):
        return None
    for key in _WRAPPING:
        if inner := unwrapped(value.get(key)):
            return f"{key}.{inner[0]}", inner[1]
        if is_schema(value.get(key)):
            return key, value[key]
    return None


def schema_doubts(schema: Json) -> Iterator[Doubt]:
    if inside := unwrapped(schema):
        meant = f"only what is under {inside[0]!r}"
        yield Doubt("is a provider's wrapper round a schema, and no schema itself", meant, is_certain=True)
        schema = inside[1]
    named = re.search(r"draft[-/](\d+)", str(schema.get("$schema"))) if isinstance(schema, dict) else None
    found = [doubt for part in subschemas(schema) for doubt in _idle(part, int(named[1]) if named else 2020)]
    yield from found
    if isinstance(schema, dict) and _ASSERTING.isdisjoint(schema) and not found:
        defined = schema.get("$defs") or schema.get("definitions")
        home = "$defs" if "$defs" in schema else "definitions"
        meant = f"$ref: '#/{home}/{next(iter(defined))}'" if defined and isinstance(defined, dict) else ""
        yield Doubt("has no keyword that asserts anything, so every value fits it", meant)


def subschemas(schema: Json) -> Iterator[dict[str, Json]]:
    if isinstance(schema, list):
        for item in schema:
            yield from subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        for key, value in schema.items():
            if key in NAMED_SCHEMAS and isinstance(value, dict):
                yield from subschemas(list(value.values()))
            elif key in SUBSCHEMAS:
                yield from subschemas(value)


def _idle(schema: dict[str, Json], draft: int) -> Iterator[Doubt]:
    declared = "number" if schema.get("type") == "integer" else schema.get("type")
    own = _OF_TYPE.get(declared, ()) if isinstance(declared, str) else ()
    for key, value in schema.items():
        idle = f"keyword {key!r} checks nothing"
        if key in KEYWORDS:
            if own and _TYPE_OF.get(key, declared) != declared:
                bound = [repr(other) for other in own[:2] if other[:3] == key[:3]]
                inside = "to put it under 'items'" if declared == "array" else ""
                yield Doubt(f"{idle} where the type is {schema['type']}", bound[0] if bound else inside)
            elif _SINCE_DRAFT.get(key, 0) > draft:
                yield Doubt(f"{idle} in the draft that $schema names", "a later draft")
            elif draft <= 7 and "$ref" in schema and key in _ASSERTING - {"$ref", "type"}:
                yield Doubt(f"{idle} beside $ref, in the draft that $schema names", "both under 'allOf'")
            elif _NEEDS.get(key, key) not in schema:
                yield Doubt(f"{idle} without {_NEEDS[key]!r}")
            elif key == "properties" and includes(value, {"additionalProperties": False}):
                cause = "keyword 'additionalProperties' is taken for the name of a property"
                yield Doubt(cause, "to put it beside 'properties'")
        elif key not in _NOTES and not key.startswith(("x-", "$comment", "$anchor", "$dynamic")):
            bounds = [other for other in own[:2] if other[:3] == key]
            from difflib import get_close_matches

            if isinstance(value, dict) and "type" in value and "properties" not in schema:
                yield Doubt(idle, "to put it under 'properties'")
            elif near := bounds or get_close_matches(key, KEYWORDS, 1, 0.75):
                yield Doubt(idle, repr(near[0]))


def _only_type(schema: dict[str, Json]) -> str | None:
    """The one type that its keywords are for, where it does not ask for that type."""
    if "type" in schema:
        return None
    types = {_TYPE_OF.get(key) for key in _ASSERTING.intersection(schema)}
    return types.pop() if len(types) == 1 else None


def unapplied(schema: Json, value: Json) -> Iterator[Doubt]:
    """Where the schema lets this value through without a look at it."""
    if not isinstance(schema, dict):
        return
    if (wanted := _only_type(schema)) and value is not None and wanted != kind(value):
        yield Doubt(f"has keywords only for the type {wanted}, so any {kind(value)} fits", f"type: {wanted}")
    properties = schema.get("properties")
    if isinstance(value, dict) and isinstance(properties, dict):
        for name, inner in properties.items():
            if name in value:
                if type(inner) is dict and ("type" not in inner or type(value[name]) in (dict, list)):
                    yield from unapplied(inner, value[name])
            elif (others := value.keys() - properties.keys()) and (meant := meant_key(name, others)):
                yield Doubt(f"property {name!r} is not in the output, and so checks nothing", repr(meant))
    elif isinstance(value, list) and value:
        yield from unapplied(schema.get("items"), value[0])
