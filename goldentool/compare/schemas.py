"""A ruleset's contracts and other JSON Schemas, each compiled once."""

from functools import cached_property

from msgspec import UNSET

from goldentool.compare.contracts import Schema
from goldentool.core import layout
from goldentool.core.digest import canonical
from goldentool.core.fixture import FixtureFile
from goldentool.core.paths import format_path
from goldentool.core.values import Json
from goldentool.store.suite import RulesetFolder, Suite


class Schemas(RulesetFolder):
    """`files` are those of the schemas that were used so far."""

    def __init__(self, suite: Suite, ruleset: str) -> None:
        super().__init__(suite, ruleset)
        self._compiled: dict[str, Schema] = {}

    def get(self, source: str | dict[str, Json]) -> Schema:
        key = canonical(source)
        if key not in self._compiled:
            if isinstance(source, str):
                schema = Schema(self.value(source), self.path(source), self._load)
            else:
                schema = Schema(source, layout.ruleset_file(self.ruleset), self._load)
            self._compiled[key] = schema
        return self._compiled[key]

    @property
    def files(self) -> set[str]:
        return {path for schema in self._compiled.values() for path in schema.files}

    def _load(self, path: str) -> Json:
        return self.value("/" + path)

    @cached_property
    def input(self) -> Schema | None:
        source = self.suite.ruleset(self.ruleset).contract.input
        return self.get(source) if source else None

    @cached_property
    def output(self) -> Schema | None:
        source = self.suite.ruleset(self.ruleset).contract.output
        return self.get(source) if source else None

    @property
    def contract_files(self) -> set[str]:
        return {path for schema in (self.input, self.output) if schema for path in schema.files}

    def drift(self, fixture: FixtureFile) -> list[str]:
        """Where a fixture's input or expected output no longer fits the contract."""
        expect = fixture.expected
        # A fixture that expects a failure may well hold an input that the contract forbids.
        input = UNSET if expect.failure else fixture.input
        return [
            f"{side} contract: {format_path(breach.location)} "
            + ("is now required" if breach.keyword == "required" else f"does not fit: {breach.message}")
            for side, schema, value in (("input", self.input, input), ("output", self.output, expect.output))
            if schema and value is not UNSET
            for breach in schema.breaches(value)
        ]
