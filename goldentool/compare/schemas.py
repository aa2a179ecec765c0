"""A ruleset's contracts and other JSON Schemas, each compiled once."""

from functools import cached_property

from goldentool.compare.contracts import Schema
from goldentool.compare.drift import drift
from goldentool.core import layout
from goldentool.core.digest import canonical
from goldentool.core.fixture import FixtureFile
from goldentool.core.values import Json
from goldentool.store.suite import Suite


class Schemas:
    def __init__(self, suite: Suite, ruleset: str) -> None:
        self._suite, self._ruleset = suite, ruleset
        self._compiled: dict[str, Schema] = {}

    def get(self, source: str | dict[str, Json]) -> Schema:
        key = canonical(source)
        if key not in self._compiled:
            if isinstance(source, str):
                path = self._suite.beside(self._ruleset, source)
                self._compiled[key] = Schema(self._suite.value(path), path, self._load)
            else:
                self._compiled[key] = Schema(source, layout.ruleset_file(self._ruleset), self._load)
        return self._compiled[key]

    def warnings(self) -> list[str]:
        """About the schemas that were used so far."""
        return [warning for schema in tuple(self._compiled.values()) for warning in schema.warnings()]

    def _load(self, path: str) -> Json:
        return self._suite.value(self._suite.beside(self._ruleset, "/" + path))

    @cached_property
    def input(self) -> Schema | None:
        source = self._suite.ruleset(self._ruleset).contract.input
        return self.get(source) if source else None

    @cached_property
    def output(self) -> Schema | None:
        source = self._suite.ruleset(self._ruleset).contract.output
        return self.get(source) if source else None

    @property
    def contract_files(self) -> set[str]:
        return {path for schema in (self.input, self.output) if schema for path in schema.files}

    def drift(self, fixture: FixtureFile) -> list[str]:
        return drift(fixture, self.input, self.output)
