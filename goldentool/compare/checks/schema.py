"""`schema`: the output fits a JSON Schema, given inline, as a file, or as {path, schema}."""

from collections.abc import Iterator
from typing import Self

from msgspec import UNSET

from goldentool.compare.check import Check, Violation, each_node_doubts, nothing_at, path_doubts
from goldentool.compare.contracts import Schema
from goldentool.compare.evidence import Evidence
from goldentool.compare.schema_doubts import subschemas
from goldentool.compare.schema_relaxations import relaxations
from goldentool.compare.schemas import Schemas
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.paths import find, format_path, require_path
from goldentool.core.record import Text
from goldentool.core.values import Json


class SchemaCheck(Check, frozen=True):
    written: Text | dict[str, Json]

    def __post_init__(self) -> None:
        if not self._parts()[1]:
            raise ValueError("an empty schema cannot fail")

    def _parts(self) -> tuple[str, str | dict[str, Json]]:
        """A file name or a schema applies to the whole output; {path, schema} or {path, file} to a part."""
        if isinstance(self.written, str) or not self.written.keys() & {"path", "schema", "file"}:
            return "$", self.written
        rest = {key: value for key, value in self.written.items() if key != "path"}
        source = next(iter(rest.values())) if rest.keys() in ({"schema"}, {"file"}) else rest
        has_more = rest.keys() > {"schema"} or rest.keys() > {"file"}
        if not isinstance(source, str | dict) or not source or has_more:
            raise ValueError("schema takes a JSON Schema, a file name, or {path, schema}")
        path = str(self.written.get("path", "$"))
        require_path(path)
        return path, source

    def violations(self, evidence: Evidence) -> list[Violation]:
        path, source = self._parts()
        found = evidence.at(path)
        if not found:
            return nothing_at(path)
        schema = evidence.world.folder.get(source)
        return [violation for where, value in found for violation in breaches(schema, value, where)]

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        path, source = self._parts()
        yield from path_doubts(path, scope)
        yield from each_node_doubts(path, scope, "to put `not` inside the schema")
        values = (value for output in scope.outputs for _, value in find(path, output))
        yield from scope.folder.get(source).doubts(values)
        # A file is often generated, with formats that were never meant as demands.
        if any(isinstance(part.get("format"), str) and "pattern" not in part for part in subschemas(source)):
            yield Doubt("has a format, which is a note and is not checked", "a pattern")

    def implies(self, other: Self) -> bool:
        (path, source), (other_path, other_source) = self._parts(), other._parts()
        return path == other_path and not any(relaxations(other_source, source))

    def validate(self, folder: Schemas) -> None:
        folder.get(self._parts()[1])


def breaches(schema: Schema, value: Json, root: str = "$") -> list[Violation]:
    found = []
    for location, message, keyword in schema.breaches(value):
        actual: Json = UNSET if keyword == "required" else value
        for step in location if actual is not UNSET else ():
            actual = actual[step]
        found.append(Violation(root + format_path(location)[1:], message, actual=actual))
    return found
