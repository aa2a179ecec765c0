"""Pairs with known verdicts, and how often a rule gets them wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import UNSET

from goldentool.core import digest
from goldentool.core.report import wilson
from goldentool.core.ruleset import Calibration
from goldentool.core.values import Json


class LabelledPair(NamedTuple):
    line: int
    approved: str
    actual: str
    acceptable: bool
    input: Json = UNSET
    question: str = ""

    @property
    def is_equal(self) -> bool:
        """A run passes equal values without asking a model, and so does a calibration."""
        return self.approved == self.actual


class Rate(NamedTuple):
    wrong: int
    total: int

    @property
    def value(self) -> float:
        return self.wrong / self.total

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.wrong, self.total)


class Rates(NamedTuple):
    """A false alarm is an acceptable pair that did not pass; a miss is a regressed one that did not fail."""

    false_alarms: Rate
    misses: Rate

    @classmethod
    def of(cls, verdicts: Iterable[tuple[LabelledPair, bool | None]]) -> "Rates":
        """None is no verdict, which is wrong for either kind of pair."""
        count = Counter((pair.acceptable, passed == pair.acceptable) for pair, passed in verdicts)
        wrong_and_right = ((count[kind, False], count[kind, True]) for kind in (True, False))
        return cls(*(Rate(wrong, wrong + right) for wrong, right in wrong_and_right))

    @classmethod
    def stored(cls, stored: Calibration) -> "Rates":
        return cls(
            Rate(round(stored.false_alarm_rate * stored.acceptable), stored.acceptable),
            Rate(round(stored.miss_rate * stored.regressed), stored.regressed),
        )

    def record(
        self, model: str, pairs: Sequence[LabelledPair], threshold: float | None = None, errors: int = 0
    ) -> Calibration:
        alarms, misses = self
        rates = round(alarms.value, 6), round(misses.value, 6)
        return Calibration(model, digest_of(pairs), alarms.total, misses.total, *rates, threshold, errors)


def digest_of(pairs: Sequence[LabelledPair]) -> str:
    """The same for any order of the pairs, and any form of their file."""
    return digest.of_value(sorted([pair.approved, pair.actual, pair.acceptable] for pair in pairs))


def has_both_kinds(pairs: Sequence[LabelledPair]) -> bool:
    return len({pair.acceptable for pair in pairs}) == 2


def split(pairs: Sequence[LabelledPair]) -> tuple[list[LabelledPair], list[LabelledPair]]:
    """Two halves, each with its share of both kinds. Pairs with one approved text stay together."""
    groups: defaultdict[str, list[LabelledPair]] = defaultdict(list)
    for pair in pairs:
        groups[digest.of_value(" ".join(pair.approved.casefold().split()))].append(pair)
    halves: tuple[list[LabelledPair], list[LabelledPair]] = ([], [])
    held: Counter[tuple[int, bool]] = Counter()
    for key in sorted(groups, key=lambda key: (not has_both_kinds(groups[key]), key)):
        kinds = [pair.acceptable for pair in groups[key]]
        side = int(sum(held[1, kind] - held[0, kind] for kind in kinds) < 0)
        halves[side].extend(groups[key])
        held.update((side, kind) for kind in kinds)
    return halves


def best_cut(scored: Sequence[tuple[LabelledPair, float]]) -> float:
    """The threshold with the lowest sum of the two rates, half-way between two scores. A tie goes up."""
    count = Counter((score, pair.acceptable) for pair, score in scored)
    kinds = Counter(pair.acceptable for pair, _ in scored)
    scores = sorted({score for _, score in scored})
    best, lowest, cost = scores[0], 0, 0
    for below, above in pairwise(scores):
        cost += count[below, True] * kinds[False] - count[below, False] * kinds[True]
        # Passing everything is no cut, so the first real one is taken even if it does worse.
        if cost <= lowest or below == scores[0]:
            best, lowest = round((below + above) / 2, 5), cost
    return best
