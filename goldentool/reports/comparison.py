"""Batches over time, and two of them side by side, as before and after a change of model."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

from msgspec import Struct

from goldentool.core.report import Report, Status, Summary, wilson
from goldentool.reports.scoreboard import Contender, Scoreboard, Spent, scoreboard
from goldentool.store.results import Batch

Movement: TypeAlias = Literal[
    "newly_failing", "newly_passing", "still_failing", "changed", "added", "not_run"
]
_FAILING = ("failed", "error")


class Point(Struct, frozen=True):
    """One batch. `passed` and `runs` count runs; `statuses` has each fixture's verdict."""

    batch: Batch
    passed: int
    runs: int
    statuses: dict[str, str]

    @property
    def rate(self) -> float:
        return self.passed / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.passed, self.runs)


class ComparedBatch(Struct, frozen=True):
    """`models` counts the runs that each model served, of those whose raw content is kept."""

    batch: str
    time: str
    summary: Summary
    models: dict[str, int]
    interrupted: bool


class FixtureStanding(Struct, frozen=True):
    status: Status
    pass_rate: float
    runs: int


class Move(Struct, frozen=True):
    fixture: str
    movement: Movement
    before: FixtureStanding | None
    after: FixtureStanding | None


class BatchComparison(Struct, frozen=True):
    """`moves` leaves out the fixtures that neither fail nor have changed."""

    before: ComparedBatch
    after: ComparedBatch
    moves: list[Move]
    scoreboard: Scoreboard | None = None

    def groups(self) -> dict[Movement, list[Move]]:
        return {name: [move for move in self.moves if move.movement == name] for name in get_args(Movement)}


def compare(before: Report, after: Report, spent: Mapping[str, Spent] | None = None) -> BatchComparison:
    """`spent` has the runs of both, by id."""
    old, new = (
        {f.fixture: FixtureStanding(f.status, f.pass_rate, f.runs) for f in report.fixtures}
        for report in (before, after)
    )
    moves = [
        Move(label, movement, old.get(label), new.get(label))
        for label in new | old
        if (movement := _movement(old.get(label), new.get(label)))
    ]
    board = scoreboard([Contender("before", before, spent or {}), Contender("after", after, spent or {})])
    return BatchComparison(_side(before), _side(after), moves, board)


def served(report: Report) -> dict[str, int]:
    return dict(Counter(model for result in report.results for model in result.models).most_common())


def _side(report: Report) -> ComparedBatch:
    return ComparedBatch(report.batch, report.time, report.summary, served(report), report.interrupted)


def _movement(before: FixtureStanding | None, after: FixtureStanding | None) -> Movement | None:
    if before is None or after is None:
        return "added" if after else "not_run"
    if after.status in _FAILING:
        return "newly_failing" if before.status == "passed" else "still_failing"
    if after.status == "passed" and before.status in (*_FAILING, "known_failure"):
        return "newly_passing"
    return None if (before.status, before.pass_rate) == (after.status, after.pass_rate) else "changed"
