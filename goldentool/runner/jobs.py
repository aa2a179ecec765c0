"""One ruleset, made ready for many runs, and one run to be made on it."""

from typing import NamedTuple

from msgspec import Struct

from goldentool.compare.check import Layer, Prepared
from goldentool.compare.precedence import Claim, describe
from goldentool.compare.schemas import Schemas
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.outcome import Trace
from goldentool.store.content import Content


class Notes(Struct, frozen=True, tag=True):
    """What one process learned of a ruleset. `never_matched` is None if it compared no output."""

    ruleset: str
    warnings: list[str]
    never_matched: list[str] | None


class LoadedRuleset:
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

    def checks(self, fixture: FixtureFile) -> list[Prepared]:
        return [self._shared.get(id(check)) or Prepared(check) for check in self.ruleset.checks_for(fixture)]

    def touches_the_world(self, fixture: FixtureFile) -> bool:
        if fixture.setup or fixture.teardown or self.ruleset.setup or self.ruleset.teardown:
            return True
        return any(check.layer is Layer.EFFECTS for check in self.checks(fixture))

    def note_unmatched(self, claims: list[Claim]) -> None:
        if self._never_matched != set():
            self.absorb(Notes(self.name, [], list(map(describe, claims))))

    def notes(self) -> Notes:
        never = self._never_matched
        return Notes(
            self.name, [*self.warnings, *self.schemas.warnings()], None if never is None else sorted(never)
        )

    def absorb(self, notes: Notes) -> None:
        self.warnings |= dict.fromkeys(notes.warnings)
        if notes.never_matched is not None:
            names = set(notes.never_matched)
            self._never_matched = names if self._never_matched is None else self._never_matched & names

    def all_warnings(self) -> list[str]:
        unused = sorted(self._never_matched or ())
        return [
            *dict.fromkeys([*self.warnings, *self.schemas.warnings()]),
            *(f"{self.name}: the rule {rule} matches no approved value" for rule in unused),
        ]


class Job(NamedTuple):
    """`fixture_id` is None for a run with no fixture. `given` is an outcome made elsewhere."""

    bench: LoadedRuleset
    fixture_id: str | None
    fixture: FixtureFile
    draw: int = 0
    given: Trace | None = None

    @property
    def subject(self) -> Subject:
        return Subject(self.bench.name, self.fixture_id or "")

    @property
    def label(self) -> str:
        return f"{self.bench.name}/{self.fixture_id}" if self.fixture_id else self.bench.name
