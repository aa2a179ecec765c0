"""The keywords of a JSON Schema that hold regular expressions, which are JavaScript's, with the flag u."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from goldentool.core.errors import NoVerdict
from goldentool.core.javascript_patterns import translate
from goldentool.core.patterns import is_found, require_pattern
from goldentool.core.values import Json, brief, nodes, to_json


@cache
def _meaning(source: str) -> str:
    try:
        return translate(source, unicode=True)
    except ValueError:
        # (?i), \A or (?P<name>…) show that it was written for Python, as pydantic's may be.
        require_pattern(source)
        return source


def _is_found(source: str, text: str) -> bool:
    try:
        return is_found(_meaning(source), text)
    except NoVerdict as error:
        raise NoVerdict(str(error).replace(repr(_meaning(source)), repr(source))) from None


def has_subtle_patterns(schema: Json) -> bool:
    """jsonschema-rs takes `.`, `\\b` and flags as Rust does, which shows in a value that `is_subtle`."""
    holders = [node for _, node in nodes(schema) if isinstance(node, dict)]
    sources = [holder.get("pattern") for holder in holders]
    sources += [
        key for h in holders if isinstance(keyed := h.get("patternProperties"), dict) for key in keyed
    ]
    return any(isinstance(source, str) and re.search(r"\.|\\[bB]|\(\?\w", source) for source in sources)


def is_subtle(value: Json) -> bool:
    return not (text := to_json(value)).isascii() or "\\r" in text


def pattern_checker() -> Any:
    """For checking the schema itself."""
    import jsonschema

    checker: Any = jsonschema.FormatChecker(())
    checker.checks("regex", ValueError)(lambda source: not isinstance(source, str) or [_meaning(source)])
    return checker


def with_patterns(dialect: Any) -> Any:
    """jsonschema's validator class for a dialect, with these patterns, and the time limit on them."""
    import jsonschema

    def pattern(validator: Any, source: str, value: Json, schema: Json) -> Iterator[Any]:
        if isinstance(value, str) and not _is_found(source, value):
            yield jsonschema.ValidationError(f"{brief(value)} does not match {source!r}")

    def by_pattern(validator: Any, schemas: Json, value: Json, schema: Json) -> Iterator[Any]:
        for source, inner in schemas.items() if isinstance(value, dict) else ():
            for key in value:
                if _is_found(source, key):
                    yield from validator.descend(value[key], inner, path=key, schema_path=source)

    def by_name(keyword: str) -> Any:
        """The library's own, shown the names that the patterns find in place of the patterns."""

        def check(validator: Any, inner: Json, value: Json, schema: Json) -> Any:
            if isinstance(value, dict) and (sources := schema.get("patternProperties")):
                found = {key: True for key in value if any(_is_found(source, key) for source in sources)}
                named = schema.get("properties", {}) | found
                schema = {key: item for key, item in schema.items() if key != "patternProperties"}
                schema["properties"] = named
            return dialect.VALIDATORS[keyword](validator, inner, value, schema)

        return check

    rest = {"additionalProperties", "unevaluatedProperties"} & dialect.VALIDATORS.keys()
    keywords = {"pattern": pattern, "patternProperties": by_pattern} | {key: by_name(key) for key in rest}
    return jsonschema.validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
