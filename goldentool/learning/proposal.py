"""What learning is given, what it asks, and what it proposes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from msgspec import UNSET

from goldentool.core.digest import canonical
from goldentool.core.findings import Place
from goldentool.core.fixture import Expect, FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.values import Json


class Draw(NamedTuple):
    input: Json
    outcome: Outcome

    @property
    def results(self) -> list[Json]:
        return [call.result for call in self.outcome.tools or () if call.result is not UNSET]


class Approved(NamedTuple):
    """The fixture's own `expect` is the first approved draw, and `draws` are the others."""

    fixture: FixtureFile
    draws: tuple[Draw, ...] = ()

    @property
    def expect(self) -> Expect:
        return self.fixture.expect or Expect()

    @property
    def comparable(self) -> tuple[Draw, ...]:
        """The fixture's own draw, then those that ended as it did."""
        expect = self.expect
        own = Outcome(output=expect.output, failure=expect.failure, tools=expect.tools)
        alike = (draw for draw in self.draws if draw.outcome.failure == expect.failure)
        return Draw(self.fixture.input, own), *alike


class Choice(Enum):
    KEEP = "keep"
    ALLOW = "allow"


@dataclass(frozen=True, slots=True)
class Disagreement:
    """Approved draws that disagree on more than wording.

    `values` has each value with its count of draws, the fixture's own first; UNSET stands for absent.
    `allow` is the rule that Choice.ALLOW writes. Where it is None no rule could, and nobody is asked.
    """

    fixture: str
    place: Place
    path: str
    values: tuple[tuple[Json, int], ...]
    reason: str
    allow: Json = None


@dataclass(frozen=True, slots=True)
class Grounds:
    """Why a rule is proposed. `scope` is a fixture's id, or None for the ruleset."""

    scope: str | None
    place: Place
    subject: str
    rule: Json
    reason: str


@dataclass(frozen=True, slots=True)
class Proposal:
    """The whole new value of each top-level key that changes: ignore, compare and compare_tools."""

    ruleset: dict[str, Json]
    fixtures: dict[str, dict[str, Json]]
    evidence: tuple[Grounds, ...]
    undecided: tuple[Disagreement, ...]


def identity(value: Json) -> str:
    return "" if value is UNSET else canonical(value)


def tally(values: Iterable[Json]) -> tuple[tuple[Json, int], ...]:
    """Each distinct value with its count, in order of first appearance."""
    first: dict[str, Json] = {}
    counts: Counter[str] = Counter()
    for value in values:
        key = identity(value)
        first.setdefault(key, value)
        counts[key] += 1
    return tuple((first[key], count) for key, count in counts.items())
