"""What learning is given, what it asks, and what it proposes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from msgspec import UNSET, Struct

from goldentool.core.digest import canonical
from goldentool.core.findings import Place
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.values import Json

# A rule as a file spells it: what goes under compare, the list that it joins, or "on" for a setting.
WrittenRule: TypeAlias = str | dict[str, Json] | list[Json]


class Draw(NamedTuple):
    """`answer` is the part of a text output that was addressed to the user, where that is known."""

    input: Json
    outcome: Outcome
    answer: str | None = None
    number: int = 0

    @property
    def results(self) -> list[Json]:
        return [call.result for call in self.outcome.tools or () if call.result is not UNSET]

    def sources(self) -> list[Json]:
        """Where the run could have taken a fact from: its input, and then its tool results."""
        return [None if self.input is UNSET else self.input, *self.results]


class Approved(NamedTuple):
    """The fixture's own `expect` is the first approved draw, and `draws` are the others."""

    fixture: FixtureFile
    draws: tuple[Draw, ...] = ()
    answer: str | None = None
    # One that is not selected gets no starting rules for an agent.
    selected: bool = True

    @property
    def comparable(self) -> tuple[Draw, ...]:
        """The fixture's own draw, then those that ended as it did."""
        expect = self.fixture.expected
        own = Outcome(output=expect.output, failure=expect.failure, tools=expect.tools)
        alike = (draw for draw in self.draws if draw.outcome.failure == expect.failure)
        draws = Draw(self.fixture.input, own, self.answer), *alike
        return tuple(draw._replace(number=number) for number, draw in enumerate(draws))


class Disagreement(Struct, frozen=True):
    """Approved draws that disagree on more than wording.

    `values` has each value with its count of draws, the fixture's own first; UNSET stands for absent.
    `allow` is the rule that a yes writes. Where it is None no rule could, and nobody is asked.
    """

    fixture: str
    place: Place
    path: str
    values: tuple[tuple[Json, int], ...]
    reason: str
    allow: WrittenRule | None = None


Resolver: TypeAlias = Callable[[Disagreement], bool]  # whether the user allows it


class Grounds(Struct, frozen=True):
    """Why a rule is proposed. `scope` is a fixture's id, or None for the ruleset."""

    scope: str | None
    place: Place
    subject: str
    rule: WrittenRule
    reason: str


class Proposal(Struct, frozen=True):
    """The whole new value of each key that changes: ignore, compare, compare_tools and or_tools."""

    ruleset: dict[str, Json]
    fixtures: dict[str, dict[str, Json]]
    evidence: tuple[Grounds, ...]
    undecided: tuple[Disagreement, ...]


def identity(value: Json) -> str:
    return "" if value is UNSET else canonical(value)


def tally(values: Iterable[Json]) -> tuple[tuple[Json, int], ...]:
    """Each distinct value with its count, in order of first appearance."""
    alike: dict[str, list[Json]] = {}
    for value in values:
        alike.setdefault(identity(value), []).append(value)
    return tuple((group[0], len(group)) for group in alike.values())
