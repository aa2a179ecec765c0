"""Past batches: their reports, rebuilt from the results and the raw runs, and their pass rates."""

import json
from collections import defaultdict
from typing import Literal, cast

from msgspec.structs import replace

from goldentool.core.errors import GoldenError
from goldentool.core.findings import Demand
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.report import FixtureResult, Report, Result, Status, Summary, summarize
from goldentool.core.run import RawRun
from goldentool.history.catalogue import Catalogue
from goldentool.reports.comparison import Point
from goldentool.reports.scoreboard import Spent
from goldentool.runner.settling import summary_of
from goldentool.store.project import Project
from goldentool.store.results import Batch, Row

PURGED = "no details: the run's raw content was purged"
_HISTORY = 20  # batches


class Archive:
    """Verdicts are those of the time. Tags, files and settings are read from the work tree as it is now."""

    def __init__(self, project: Project) -> None:
        self._catalogue = Catalogue(project)
        self.results, self._suite = self._catalogue.results, self._catalogue.content.suite

    def _up_to(self, batch: Batch) -> list[Batch]:
        """This batch, then the ones that this worktree ran before it, the newest first."""
        batches = self.results.batches(tuple({"run", batch.kind}), limit=-1)
        return batches[batches.index(batch) :] if batch in batches else [batch]

    def baseline(self, batch: Batch, name: str | None) -> Batch:
        """The named batch, or else the latest before this one that reached a verdict on a fixture of it."""
        own = {row.label for row in self._rows(batch)}
        judging = (
            earlier
            for earlier in self._up_to(batch)[1:]
            if any(row.label in own and row.status not in ("error", "erased") for row in self._rows(earlier))
        )
        found = self.results.batch(name) if name else next(judging, None)
        if found is None:
            raise GoldenError(
                f"this worktree has no batch before {batch.id} with a verdict on any of its fixtures"
            )
        if found == batch:
            raise GoldenError(f"{batch.id} is the batch of the report; name another one to compare it with")
        return found

    def spent(self, *reports: Report) -> dict[str, Spent]:
        """By run id, at today's prices."""
        runs = (result.run for report in reports for result in report.results if result.status != "erased")
        raws = filter(None, map(self._catalogue.runs.load, runs))
        return {raw.id: Spent.by(raw, self._suite.config) for raw in raws}

    def history(self, last: str) -> list[Point]:
        """The oldest first."""
        points = []
        for batch in reversed(self._up_to(self.results.batch(last))[:_HISTORY]):
            if rows := self._rows(batch):
                statuses: dict[str, str] = {row.label: row.fixture_status for row in rows}
                points.append(Point(batch, sum(row.status == "passed" for row in rows), len(rows), statuses))
        return points

    def _rows(self, batch: Batch) -> list[Row]:
        """The runs of fixtures. One that derives from an erased run counts as erased, whatever it was."""
        rows = [row for row in self.results.of_batch(batch.id) if row.fixture]
        erased = self._catalogue.content.erased_runs
        gone = {row.label for row in rows if erased and erased & {row.id, *row.derives_from.split()}}
        return [
            row._replace(status="erased", fixture_status="erased") if gone and row.label in gone else row
            for row in rows
        ]

    def report(self, batch: Batch) -> Report:
        rows = self._rows(batch)
        if not rows:
            raise GoldenError(f"the batch {batch.id} judged no fixture; make one with: goldentool run")
        draws: defaultdict[Subject, list[Row]] = defaultdict(list)
        for row in rows:
            draws[row.subject].append(row)
        fixtures, results, purged = [], {}, 0
        for subject, own in draws.items():
            summary, fixture = self._fixture(subject, own)
            fixtures.append(replace(summary, status=own[0].fixture_status))
            for row in own:
                raw = None if row.status == "erased" else self._catalogue.runs.load(row.id)
                purged += raw is None and row.status != "erased"
                results[row.id] = _result(row, raw, fixture)
        warning = f"the raw content of {purged} of {len(rows)} runs was purged"
        return Report(
            format=1,
            summary=Summary.of(row.status for row in rows),
            fixtures=fixtures,
            results=[results[row.id] for row in rows],
            batch=batch.id,
            time=batch.time,
            seconds=round(sum(row.seconds for row in rows), 3),
            live=batch.live,
            interrupted=not batch.finished,
            warnings=[f"{warning}; their status and techniques remain"] if purged else [],
        )

    def _fixture(self, subject: Subject, rows: list[Row]) -> tuple[FixtureResult, FixtureFile | None]:
        statuses = [cast(Status, row.status) for row in rows]
        try:
            fixture = self._suite.fixture(subject)
            return summary_of(self._suite, subject, fixture, statuses), fixture
        except GoldenError:  # A fixture that has since been deleted or broken still has its results.
            return summarize(subject.label, statuses), None


def _result(row: Row, raw: RawRun | None, fixture: FixtureFile | None) -> Result:
    status, models = cast(Status, row.status), tuple(row.models.splitlines())
    result = Result(row.label, row.id, row.draw, status, [], None, row.seconds, models)
    if raw:
        result = replace(result, critics=raw.critics, transcript=raw.transcript)
        return replace(result, findings=raw.findings, error=raw.error, private=_privacy(raw, fixture))
    findings = [
        Demand(kind, technique, "fixture", f"{technique} holds", severity).broken("$", PURGED)
        for kind, technique, severity in (json.loads(row.findings) if status != "erased" else ())
    ]
    return replace(result, findings=findings, error=PURGED if status == "error" else None)


def _privacy(raw: RawRun, fixture: FixtureFile | None) -> Literal["", "vault", "sealed"]:
    """Where today's fixture is not the one that ran, nothing shows that its content was public."""
    if not raw.derives_from:
        return ""
    if fixture is None or fixture.sealed or fixture.lineage != raw.derives_from or raw.frozen_version:
        return "sealed"
    return "vault" if fixture.vault or raw.documents or raw.recording else ""
