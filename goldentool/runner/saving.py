"""Settling each fixture's draws, and keeping the results as they come."""

import datetime
import json
import time
from collections.abc import Sequence

from msgspec.structs import replace

from goldentool.core import clock
from goldentool.core.config import Config
from goldentool.core.findings import Finding
from goldentool.core.fixture import KnownFailure
from goldentool.core.report import FixtureResult, Result, summarize
from goldentool.core.run import Finished, RawRun
from goldentool.git.vault import Vault, erased_in
from goldentool.runner.jobs import Job
from goldentool.store.content import recorded_erasures
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from goldentool.store.runs import Runs


def settle(case: Job, draws: Sequence[Finished]) -> tuple[FixtureResult, list[Finished]]:
    """A fixture's verdict from all of its draws, and those draws with any known failure applied."""
    fixture, known = case.fixture, case.fixture.known_failure
    if known:
        draws = _with_known_failure(known, draws)
    summary = summarize(
        case.label,
        [draw.result.status for draw in draws],
        fixture.min_pass_rate or case.bench.ruleset.min_pass_rate,
        f"{known.reason} (until {known.until})" if known else None,
        case.bench.suite.fixture_path(case.subject),
        tuple(fixture.tags),
    )
    return summary, list(draws)


def _with_known_failure(known: KnownFailure, draws: Sequence[Finished]) -> list[Finished]:
    if known.until < datetime.date.today():
        message = f"the known failure expired on {known.until}: {known.reason}"
    elif all(draw.result.status == "passed" for draw in draws):
        message = "this passes now; remove its known_failure"
    else:
        return [
            replace(draw, result=replace(draw.result, status="known_failure"))
            if draw.result.status == "failed"
            else draw
            for draw in draws
        ]
    finding = Finding(
        kind="violation",
        technique="known_failure",
        place="fixture",
        path="$.known_failure",
        severity="major",
        requirement="a known failure still fails, and has not expired",
        message=message,
    )
    return [
        Finished(
            replace(draw.result, status="failed", findings=[*draw.result.findings, finding]),
            replace(draw.raw, findings=[*draw.raw.findings, finding]),
        )
        if draw.result.status in ("passed", "failed")
        else draw
        for draw in draws
    ]


def expire(project: Project, config: Config) -> None:
    """Purge the raw content that has outlived the retention window."""
    results = Results(project)
    horizon = clock.timestamp(time.time() - config.retention.days * 86_400)
    if expired := results.expire(horizon):
        Runs(project).remove(expired)
        results.mark_purged(horizon)


class ResultWriter:
    """One batch's way into the results and the raw runs. Opening one applies the retention window."""

    def __init__(self, project: Project, config: Config, kind: str, live: bool = False) -> None:
        self._results, self._runs = Results(project), Runs(project)
        expire(project, config)
        self.batch = self._results.open_batch(kind, live)
        self._rows: list[Row] = []
        self._flushed = time.monotonic()

    def add(self, position: int, finished: Finished, fixture_status: str) -> None:
        if finished.result.status != "erased":
            self._runs.save(finished.raw)
        self.note(position, finished.result, fixture_status, finished.raw.derives_from)

    def note(self, position: int, result: Result, fixture_status: str, lineage: tuple[str, ...]) -> None:
        """A run whose raw content is saved already."""
        ruleset, _, fixture = result.fixture.partition("/")
        kinds = [[finding.kind, finding.technique, finding.severity] for finding in result.findings]
        self._queue(
            Row(
                id=result.run,
                batch=self.batch.id,
                position=position,
                time=self.batch.time,
                ruleset=ruleset,
                fixture=fixture,
                status=result.status,
                fixture_status=fixture_status,
                draw=result.draw,
                seconds=result.seconds,
                findings=json.dumps(kinds) if kinds else "[]",
                derives_from=" ".join(lineage),
                models="\n".join(result.models),
            )
        )

    def keep(self, position: int, raw: RawRun, documents: dict[str, bytes] | None = None) -> None:
        """A run that no fixture judged."""
        self._runs.save(raw, documents)
        status = "error" if raw.error else "completed"
        self._queue(Row(raw.id, self.batch.id, position, self.batch.time, raw.ruleset, None, status, status))

    def _queue(self, row: Row) -> None:
        self._rows.append(row)
        if time.monotonic() - self._flushed > 1:
            self.flush()

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        self._results.add(rows)
        self._flushed = time.monotonic()

    def discard(self) -> None:
        self._results.drop_batch(self.batch.id)

    def close(self, finished: bool = True) -> None:
        self.flush()
        if finished:
            self._results.finish_batch(self.batch.id)


def sweep_runs(project: Project) -> None:
    """For the end of a batch, during which a run may have been erased."""
    if erased := recorded_erasures(project) | erased_in(Vault(project.state).refs):
        Runs(project).remove(
            row.id for row in Results(project).derived() if erased & set(row.derives_from.split())
        )
