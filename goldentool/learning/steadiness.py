"""How much the draws of one fixture agree."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET, Struct

from goldentool.core.digest import of_value
from goldentool.core.outcome import Outcome
from goldentool.core.run import RawRun
from goldentool.core.values import Json
from goldentool.learning.proposal import Draw, identity, tally
from goldentool.learning.samples import FieldDraws, descend
from goldentool.learning.variation import Field, Variation


class FieldStability(Struct, frozen=True):
    """`values` has each value with its count of draws, commonest first; UNSET stands for absent."""

    path: str
    values: tuple[tuple[Json, int], ...]
    variation: str

    @property
    def agreement(self) -> float:
        return self.values[0][1] / sum(count for _, count in self.values)


class ToolStability(Struct, frozen=True):
    """`draws` is how many called it. `variants` counts its distinct sets of calls, no call being one."""

    name: str
    draws: int
    fewest: int
    most: int
    variants: int


class Stability(Struct, frozen=True):
    """A draw that ended in an error has no digest, and is in none of the figures."""

    digests: tuple[str | None, ...]
    distinct: int
    failures: tuple[tuple[str, int], ...]
    fields: tuple[FieldStability, ...]
    tools: tuple[ToolStability, ...]


class Sample(NamedTuple):
    fixture: str
    draws: list[RawRun]
    stability: Stability


def stability(outcomes: Sequence[Outcome], input: Json = UNSET) -> Stability:
    digests = tuple(map(_digest, outcomes))
    ended = [outcome for outcome in outcomes if not outcome.error]
    failures = tally(outcome.failure for outcome in ended if outcome.failure)
    return Stability(digests, len(set(digests) - {None}), failures, _fields(ended, input), _tools(ended))


def _digest(outcome: Outcome) -> str | None:
    if outcome.error:
        return None
    return of_value({"failure": outcome.failure} if outcome.output is UNSET else outcome.output)


def _fields(outcomes: Sequence[Outcome], input: Json) -> tuple[FieldStability, ...]:
    draws = tuple(Draw(input, outcome) for outcome in outcomes if outcome.output is not UNSET)
    if not draws:
        return ()
    samples = list(descend(FieldDraws("", "output", draws, [draw.outcome.output for draw in draws]), ()))
    parents = {sample.location[:-1] for sample in samples if sample.location}
    found = []
    for sample in samples:
        variation = Field([sample]).variation(sample)
        if sample.location not in parents or variation is not Variation.NONE:
            values = sorted(tally(sample.values), key=lambda entry: -entry[1])
            found.append(FieldStability(sample.path, tuple(values), variation.value))
    return tuple(found)


def _tools(outcomes: Sequence[Outcome]) -> tuple[ToolStability, ...]:
    found = []
    made = (call for outcome in outcomes for call in outcome.tools or () if not call.is_output)
    for name in dict.fromkeys(call.name for call in made):
        calls = [
            tuple(sorted(identity(call.args) for call in outcome.tools or () if call.name == name))
            for outcome in outcomes
        ]
        counts = list(map(len, calls))
        found.append(ToolStability(name, sum(map(bool, counts)), min(counts), max(counts), len(set(calls))))
    return tuple(found)
