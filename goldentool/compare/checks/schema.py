"""`schema`: the output fits a JSON Schema, given inline, as a file, or as {path, schema}."""

from msgspec import UNSET

from goldentool.compare.contracts import Schema
from goldentool.compare.evidence import Evidence, Violation, nothing_at
from goldentool.core.checks import SchemaAt
from goldentool.core.paths import format_path
from goldentool.core.values import Json


def violations(settings: str | dict[str, Json], evidence: Evidence) -> list[Violation]:
    path, source = SchemaAt.of(settings)
    found = evidence.at(path)
    if not found:
        return nothing_at(path)
    schema = evidence.world.schema(source)
    return [violation for where, value in found for violation in breaches(schema, value, where)]


def breaches(schema: Schema, value: Json, root: str = "$") -> list[Violation]:
    found = []
    for location, message, keyword in schema.breaches(value):
        actual: Json = UNSET if keyword == "required" else value
        for step in location if actual is not UNSET else ():
            actual = actual[step]
        found.append(Violation(root + format_path(location)[1:], message, actual=actual))
    return found
