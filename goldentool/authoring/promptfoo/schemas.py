"""The schema of an `is-json` assertion, which Ajv reads, as one that any validator reads alike."""

from copy import deepcopy

from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.core.values import Json, brief

_FORMATS = (
    "date",
    "time",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
    "uri",
    "uri-template",
    "json-pointer",
    "relative-json-pointer",
)
# What Ajv asks of a value beyond the standard's format, or in place of one.
_BEYOND: dict[str, Json] = {
    **{name: {} for name in ("float", "double", "password", "binary")},
    "int32": {"multipleOf": 1, "minimum": -(2**31), "maximum": 2**31 - 1},
    "int64": {"multipleOf": 1},
    "email": {"pattern": r"^[!#-?A-~]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$"},
}


def standard_schema(written: Json) -> Json:
    from jsonschema import Draft7Validator, FormatChecker, SchemaError
    from referencing.jsonschema import DRAFT7

    try:
        Draft7Validator.check_schema(written, format_checker=FormatChecker(()))
    except SchemaError as error:
        raise Unconvertible(f"its value is not a JSON Schema: {error.message}") from None
    waiting = [schema := deepcopy(written)]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            waiting += [*DRAFT7.subresources_of(node), *node.get("$defs", {}).values()]
            _rewrite(node)
    return schema


def _rewrite(node: dict[str, Json]) -> None:
    if key := next((key for key in node if key.startswith(("formatM", "formatExclusive"))), None):
        raise Unconvertible(f"its schema has {key}, which only Ajv knows")
    if node.pop("nullable", False):
        if "type" not in node:
            raise Unconvertible("its schema has nullable without a type")
        types = [node["type"]] if isinstance(node["type"], str) else node["type"]
        node["type"] = list(dict.fromkeys([*types, "null"]))
    # Draft 7 passes over what stands beside a $ref, and Ajv does not.
    more = [{"$ref": node.pop("$ref")}] if "$ref" in node and len(node) > 1 else []
    if "format" in node and (name := node["format"]) not in _FORMATS:
        if name not in _BEYOND:
            raise Unconvertible(f"its schema has the format {brief(name)}, which cannot be checked here")
        more += [_BEYOND[node.pop("format")]]
    elif node.get("format") in _BEYOND:
        more += [_BEYOND[node["format"]]]
    if any(more):
        node["allOf"] = [*node.get("allOf", ()), *map(dict, filter(None, more))]
