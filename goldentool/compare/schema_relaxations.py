"""JSON Schemas: the keywords that came to demand less."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.audit import Edit
from goldentool.core.values import Json, Location, equal

_LOWER_BOUNDS = {"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains"}
_UPPER_BOUNDS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains"}
NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_ONE_SCHEMA = {
    *("items", "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties"),
    *("contains", "propertyNames", "then", "else"),
}
SUBSCHEMAS = _ONE_SCHEMA | {"prefixItems", "allOf", "anyOf", "oneOf", "not", "if"}
_OTHERS = {"type", "enum", "const", "required", "pattern", "multipleOf", "uniqueItems", "$ref"}
_DEPENDENCIES = {"dependentRequired", "dependencies"}
KEYWORDS = _LOWER_BOUNDS | _UPPER_BOUNDS | NAMED_SCHEMAS | SUBSCHEMAS | _OTHERS | _DEPENDENCIES


def is_schema(value: Json) -> bool:
    return isinstance(value, dict) and not KEYWORDS.isdisjoint(value)


def relaxations(old: Json, new: Json, at: Location = ()) -> Iterator[Edit]:
    if old is True or new is False or equal(old, new):
        return
    if not isinstance(old, dict) or not (new is UNSET or isinstance(new, dict | bool)):
        yield Edit(at, old, new)
        return
    now = new if isinstance(new, dict) else {}
    for key, was in old.items():
        value = now.get(key, UNSET)
        if key in NAMED_SCHEMAS and isinstance(was, dict):
            named = value if isinstance(value, dict) else {}
            for name, schema in was.items():
                # A definition acts only through a $ref, and a closed object forbids a dropped property.
                is_moot = key in ("$defs", "definitions") or now.get("additionalProperties") is False
                if name in named or not is_moot:
                    yield from relaxations(schema, named.get(name, UNSET), (*at, key, name))
        elif key in _ONE_SCHEMA:
            yield from relaxations(was, value, (*at, key))
        elif key in KEYWORDS and not _holds(key, was, value):
            yield Edit((*at, key), was, value)
    if old.get("additionalProperties") is False and isinstance(properties := now.get("properties"), dict):
        for name, schema in properties.items():
            if name not in (old.get("properties") or ()) and name not in (now.get("required") or ()):
                yield Edit((*at, "properties", name), UNSET, schema)


def _holds(key: str, old: Json, new: Json) -> bool:
    def among(part: Json, whole: Json) -> bool:
        return all(any(equal(item, other) for other in whole) for item in part)

    def meets(now: Json, was: Json) -> bool:
        return not any(relaxations(was, now))

    if equal(old, new) or (key in ("required", "uniqueItems") and not old):
        return True
    if key in _LOWER_BOUNDS | _UPPER_BOUNDS and isinstance(old, int | float) and isinstance(new, int | float):
        return new >= old if key in _LOWER_BOUNDS else new <= old
    if key == "type" and new is not UNSET:
        was, now = (value if isinstance(value, list) else [value] for value in (old, new))
        return among(now, [*was, "integer"] if "number" in was else was)
    if not isinstance(old, list) or not isinstance(new, list):
        return False
    if key == "allOf":
        return all(any(meets(now, was) for now in new) for was in old)
    if key in ("anyOf", "oneOf"):
        return all(any(meets(now, was) for was in old) for now in new)
    if key == "prefixItems":
        return len(new) >= len(old) and all(map(meets, new, old))
    return among(old, new) if key == "required" else key == "enum" and among(new, old)
