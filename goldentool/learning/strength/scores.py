"""What became of each damaged run, and the shares that follow."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from goldentool.core.errors import GoldenError, Refused
from goldentool.core.plain import count
from goldentool.core.values import Json
from goldentool.learning.strength.damage import KINDS


class Tightening(NamedTuple):
    """Keys of one file: the items to take out of its lists, and what to add."""

    file: str
    add: dict[str, Json]
    remove: dict[str, Json]


class Fate(NamedTuple):
    """Of one damaged run. A survivor has the `rule` that let it by, and an undecided one its `doubts`."""

    fixture: str
    kind: str
    place: str
    path: str
    change: str
    status: Literal["caught", "survived", "undecided"]
    rule: str | None = None
    tightening: Tightening | None = None
    doubts: tuple[str, ...] = ()

    @property
    def damage(self) -> tuple[str, ...]:
        """The same under other rules."""
        return self.fixture, self.kind, self.place, self.path, self.change


class Tally(NamedTuple):
    caught: int
    survived: int
    undecided: int

    @classmethod
    def of(cls, fates: Iterable[Fate]) -> "Tally":
        statuses = Counter[str](fate.status for fate in fates)
        return cls(*(statuses[name] for name in cls._fields))

    @property
    def score(self) -> float | None:
        return self.caught / (self.caught + self.survived) if self.caught or self.survived else None


class LeftOut(NamedTuple):
    """A fixture that was not measured. It `is_fault` if it has an approved run that could not be used."""

    fixture: str
    why: str
    is_fault: bool = False


class Strength(NamedTuple):
    fates: list[Fate]
    left_out: list[LeftOut]
    seed: int

    @property
    def tally(self) -> Tally:
        return Tally.of(self.fates)

    @property
    def survivors(self) -> list[Fate]:
        return [fate for fate in self.fates if fate.status == "survived"]

    @property
    def unapplied(self) -> Counter[str]:
        """What could not be applied, with the number of damaged runs that it left undecided."""
        return Counter(doubt for fate in self.fates for doubt in fate.doubts)

    def by_fixture(self) -> dict[str, list[Fate]]:
        found: dict[str, list[Fate]] = {}
        for fate in self.fates:
            found.setdefault(fate.fixture, []).append(fate)
        return found

    def lost_since(self, base: "Strength") -> list[Fate]:
        """The damage that the base caught, and that is caught no longer."""
        caught = {fate.damage for fate in base.fates if fate.status == "caught"}
        return [fate for fate in self.fates if fate.status != "caught" and fate.damage in caught]

    def require(self, least: float | None) -> None:
        """A gate passes only if it would pass whatever became of the undecided runs."""
        tally = self.tally
        if tally.score is None:
            raise GoldenError("no damaged run could be judged, so there is no score")
        if least is None:
            return
        if (tally.caught + tally.undecided) / sum(tally) < least:
            raise Refused(f"the score is {tally.score:.4g}, which is below --min {least:g}")
        if faults := [left for left in self.left_out if left.is_fault]:
            raise GoldenError(f"--min cannot be checked, since {faults[0].fixture} could not be measured")
        if tally.caught / sum(tally) < least:
            undecided = count(tally.undecided, "undecided run")
            raise GoldenError(f"--min cannot be checked, since it depends on {undecided}")


def by_kind(fates: list[Fate]) -> dict[str, Tally]:
    kinds = {fate.kind for fate in fates}
    return {kind: Tally.of(fate for fate in fates if fate.kind == kind) for kind in KINDS if kind in kinds}
