"""Pass rates over time."""

from msgspec import Struct

from goldentool.core.report import wilson
from goldentool.reports.stored import Archive
from goldentool.store.results import Batch

BATCHES = 20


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


def history(archive: Archive, last: Batch) -> list[Point]:
    """The oldest first."""
    return [
        Point(
            batch,
            sum(row.status == "passed" for row in rows),
            len(rows),
            {row.label: row.fixture_status for row in rows},
        )
        for batch in reversed(archive.up_to(last)[:BATCHES])
        if (rows := archive.rows(batch))
    ]
