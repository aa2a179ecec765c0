"""Two batches side by side, as before and after a change of model."""

from collections import Counter
from typing import Literal, TypeAlias, get_args

from msgspec import Struct

from goldentool.core.errors import GoldenError
from goldentool.core.report import FixtureResult, Report, Status, Summary
from goldentool.reports.stored import Archive
from goldentool.store.results import Batch

Movement: TypeAlias = Literal[
    "newly_failing", "newly_passing", "still_failing", "changed", "added", "not_run"
]
MOVEMENTS: tuple[Movement, ...] = get_args(Movement)
_FAILING = ("failed", "error")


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

    def groups(self) -> dict[Movement, list[Move]]:
        return {name: [move for move in self.moves if move.movement == name] for name in MOVEMENTS}


def baseline(archive: Archive, batch: Batch, name: str | None) -> Batch:
    """The named batch, or else the one that ran before this one."""
    found = [archive.results.batch(name)] if name else archive.up_to(batch)[1:]
    if not found:
        raise GoldenError(f"this worktree has no batch before {batch.id} to compare it with")
    if found[0] == batch:
        raise GoldenError(f"{batch.id} is the batch of the report; name another one to compare it with")
    return found[0]


def compare(before: Report, after: Report) -> BatchComparison:
    old, new = ({f.fixture: _standing(f) for f in report.fixtures} for report in (before, after))
    moves = [
        Move(label, movement, old.get(label), new.get(label))
        for label in new | old
        if (movement := _movement(old.get(label), new.get(label)))
    ]
    return BatchComparison(_side(before), _side(after), moves)


def served(report: Report) -> dict[str, int]:
    return dict(Counter(model for result in report.results for model in result.models).most_common())


def _side(report: Report) -> ComparedBatch:
    return ComparedBatch(report.batch, report.time, report.summary, served(report), report.interrupted)


def _standing(fixture: FixtureResult) -> FixtureStanding:
    return FixtureStanding(fixture.status, fixture.pass_rate, fixture.runs)


def _movement(before: FixtureStanding | None, after: FixtureStanding | None) -> Movement | None:
    if before is None or after is None:
        return "added" if after else "not_run"
    if after.status in _FAILING:
        return "newly_failing" if before.status == "passed" else "still_failing"
    if after.status == "passed" and before.status in (*_FAILING, "known_failure"):
        return "newly_passing"
    return None if (before.status, before.pass_rate) == (after.status, after.pass_rate) else "changed"
