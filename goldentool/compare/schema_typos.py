"""Keywords of a JSON Schema that look misspelt. A validator passes over a keyword that it does not know."""

from collections.abc import Iterator
from difflib import get_close_matches

from goldentool.compare.schema_relaxations import KEYWORDS, NAMED_SCHEMAS, SUBSCHEMAS
from goldentool.core.values import Json

_NOTES = ("$schema", "$id", "title", "description", "default", "examples", "format")


def typos(schema: Json) -> Iterator[tuple[str, str]]:
    """Each unknown keyword that is close to one that asserts something, with that one."""
    if isinstance(schema, list):
        for item in schema:
            yield from typos(item)
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if key in NAMED_SCHEMAS and isinstance(value, dict):
            yield from typos(list(value.values()))
        elif key in SUBSCHEMAS:
            yield from typos(value)
        elif key not in KEYWORDS and key not in _NOTES and not key.startswith("x-"):
            yield from ((key, meant) for meant in get_close_matches(key, KEYWORDS, 1, 0.75))
