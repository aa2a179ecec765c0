"""One ruleset, made ready for many runs, and one run to be made on it."""

from typing import NamedTuple

from goldentool.checks.assertions import Layer, Prepared
from goldentool.checks.precedence import Claim, describe
from goldentool.model.fixture import Fixture
from goldentool.model.layout import Subject
from goldentool.model.outcome import Trace
from goldentool.running.schemas import Schemas
from goldentool.store.content import Content


class Bench:
    """`version` is set where the ruleset is read from a tag."""

    def __init__(self, content: Content, name: str, version: int | None = None) -> None:
        self.content, self.suite, self.name, self.version = content, content.suite, name, version
        self.config = self.suite.config
        self.ruleset = self.suite.ruleset(name)
        self.schemas = Schemas(self.suite, name)
        _ = self.schemas.contract_files
        self._shared = {id(check): Prepared(check) for check in self.ruleset.checks}
        self._never_matched: set[str] | None = None
        self.warnings: dict[str, None] = {}

    @property
    def timeout(self) -> float:
        target = self.ruleset.target
        return (target and target.timeout) or self.ruleset.timeout or self.config.limits.timeout

    def checks(self, fixture: Fixture) -> list[Prepared]:
        return [self._shared.get(id(check)) or Prepared(check) for check in self.ruleset.checks_for(fixture)]

    def touches_the_world(self, fixture: Fixture) -> bool:
        if fixture.setup or fixture.teardown or self.ruleset.setup or self.ruleset.teardown:
            return True
        return any(check.layer is Layer.EFFECTS for check in self.checks(fixture))

    def note_unmatched(self, claims: list[Claim]) -> None:
        names = set(map(describe, claims))
        self._never_matched = names if self._never_matched is None else self._never_matched & names

    def all_warnings(self) -> list[str]:
        unused = sorted(self._never_matched or ())
        return [
            *self.warnings,
            *(f"{self.name}: the rule {rule} matches nothing in any approved output" for rule in unused),
        ]


class Case(NamedTuple):
    """`fixture_id` is None for a run with no fixture. `given` is an outcome from elsewhere, or why none came."""

    bench: Bench
    fixture_id: str | None
    fixture: Fixture
    draw: int = 0
    given: Trace | None = None

    @property
    def subject(self) -> Subject:
        return Subject(self.bench.name, self.fixture_id or "")

    @property
    def label(self) -> str:
        return self.subject.label if self.fixture_id else self.bench.name
