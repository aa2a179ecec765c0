"""Asking each provider for structured output in a form that it does not refuse."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from goldentool.core.values import Json, to_json
from goldentool.providers.apis.schemas import BOUNDS, closed, describe, is_strict, parts

_OPENAI_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_ANTHROPIC_FORMATS = (*_OPENAI_FORMATS, "uri")
_NOTES = ("title", "description", "$defs")
_ANTHROPIC_KEYS = (
    *(*_NOTES, *BOUNDS, "type", "enum", "const", "anyOf", "$ref", "default"),
    *("properties", "required", "additionalProperties", "items", "format", "pattern"),
)
_KINDS = {"type", "enum", "const", "anyOf", "$ref"}
_LOOKS_AROUND = re.compile(r"\(\?<?[=!]|\\[bB1-9]")


def fit(
    api: str, messages: Sequence[Mapping[str, str]], schema: Json
) -> tuple[Sequence[Mapping[str, str]], Json]:
    """Each $ref must point into the root's $defs. What cannot be enforced is said to the model instead."""
    if not isinstance(schema, dict):
        return messages, schema
    fitted = {"openai": _for_openai, "anthropic": _for_anthropic, "gemini": _with_lone_refs}[api](schema)
    if fitted is None:
        wish = f"Answer with JSON alone, which fits this JSON Schema: {to_json(schema)}"
        return [*messages, {"role": "system", "content": wish}], None
    return messages, fitted


def _with_lone_refs(schema: Json) -> Json:
    """No provider takes a keyword beside a $ref, and each takes a description beside an anyOf."""
    schema = copy.deepcopy(schema)
    if isinstance(root := _target(schema, schema), dict):
        del schema["$ref"]
        describe(schema, [key for key in schema if key in root and key not in _NOTES])
        schema = copy.deepcopy(root) | schema
    for part in list(parts(schema)):
        if "$ref" in part and len(part) > 1:
            describe(part, [key for key in part if key not in ("$ref", *_NOTES)])
            part["anyOf"] = [{"$ref": part.pop("$ref")}]
    return schema


def _target(part: dict[str, Json], root: dict[str, Json]) -> Json:
    return root.get("$defs", {}).get(str(part.get("$ref", "")).removeprefix("#/$defs/"))


def _simplified(schema: Json, formats: tuple[str, ...]) -> Json:
    schema = _with_lone_refs(schema)
    for part in parts(schema):
        if "anyOf" not in part and "oneOf" in part:
            part["anyOf"] = part.pop("oneOf")
        elif "anyOf" not in part and isinstance(only := part.get("allOf"), list) and len(only) == 1:
            part["anyOf"] = part.pop("allOf")
        describe(part, ["discriminator", *(() if part.get("format") in formats else ["format"])])
    return schema


def _for_openai(schema: Json) -> Json:
    """Outside strict mode nearly anything goes, and a local server enforces more of it than OpenAI."""
    if "anyOf" not in (simple := _simplified(schema, _OPENAI_FORMATS)) and is_strict(closed(simple)):
        return simple
    schema = _with_lone_refs(schema)
    for part in parts(schema):
        if _is(part, "object") and "properties" not in part:
            part |= {"properties": {}, "additionalProperties": part.get("additionalProperties", True)}
        if _is(part, "array"):
            part.setdefault("items", {})
    return schema


def _for_anthropic(schema: Json) -> Json:
    """None where it would have to forbid what the schema is for, such as an object's unlisted keys."""
    schema = _simplified(schema, _ANTHROPIC_FORMATS)
    for part in parts(schema):
        for key in ("$schema", "$id", "$comment"):
            part.pop(key, None)
        if part.keys() & {"allOf", "prefixItems", "patternProperties"}:
            return None
        unknown = [key for key in part if key not in _ANTHROPIC_KEYS]
        unknown += ["pattern"] if _LOOKS_AROUND.search(str(part.get("pattern"))) else []
        unknown += ["anyOf"] if part.keys() & _KINDS - {"anyOf"} else []
        describe(part, unknown)
        if part.get("properties") and part.get("additionalProperties") is True:
            del part["additionalProperties"]
    schema = closed(schema)
    return schema if all(map(_anthropic_takes, parts(schema))) and not _is_recursive(schema) else None


def _anthropic_takes(part: dict[str, Json]) -> bool:
    literals = [*part.get("enum", ()), part.get("const")]
    is_open = _is(part, "object") and part.get("additionalProperties") is not False
    return (
        bool(part.keys() & _KINDS) and not is_open and not any(isinstance(v, dict | list) for v in literals)
    )


def _is(part: dict[str, Json], kind: str) -> bool:
    given = part.get("type")
    return kind in given if isinstance(given, list) else given == kind


def _is_recursive(root: dict[str, Json]) -> bool:
    def refs(schemas: Iterable[Json]) -> Iterator[str]:
        return (part["$ref"] for schema in schemas for part in parts(schema) if "$ref" in part)

    # Only a circle lets a chain of references be longer than the list of definitions.
    reached = set(refs([root]))
    for _ in root.get("$defs", ()):
        reached = set(refs(_target({"$ref": ref}, root) for ref in reached))
    return bool(reached)
