"""Keywords of a JSON Schema that look misspelt. A validator passes over a keyword that it does not know."""

from collections.abc import Iterator

from goldentool.core.values import Json

_NAMED_SCHEMAS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]
_SCHEMAS = (
    "items prefixItems additionalItems additionalProperties unevaluatedItems unevaluatedProperties contains "
    "propertyNames allOf anyOf oneOf not if then else"
)
_VALUES = (
    "type enum const required dependentRequired dependencies minimum maximum exclusiveMinimum "
    "exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems minContains "
    "maxContains minProperties maxProperties $ref"
)
_KNOWN = [*_NAMED_SCHEMAS, *_SCHEMAS.split(), *_VALUES.split()]
_NOTES = ("$schema", "$id", "title", "description", "default", "examples", "format")


def typos(schema: Json) -> Iterator[tuple[str, str]]:
    """Each unknown keyword that is close to one that asserts something, with that one."""
    if isinstance(schema, list):
        for item in schema:
            yield from typos(item)
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if key in _NAMED_SCHEMAS and isinstance(value, dict):
            yield from typos(list(value.values()))
        elif key in _SCHEMAS.split():
            yield from typos(value)
        elif key not in _KNOWN and key not in _NOTES and not key.startswith("x-"):
            from difflib import get_close_matches

            yield from ((key, meant) for meant in get_close_matches(key, _KNOWN, 1, 0.75))
