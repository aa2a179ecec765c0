"""The last step: keeping a batch's results and raw runs as they come."""

import json
import time

from goldentool.core import clock
from goldentool.core.config import Config
from goldentool.core.report import Result
from goldentool.core.run import Finished, RawRun
from goldentool.git.vault import Vault, erased_in
from goldentool.store.content import recorded_erasures
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from goldentool.store.runs import Runs, packed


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
        self._lines: dict[str, bytes] = {}
        self._flushed = time.monotonic()

    def add(self, position: int, finished: Finished, fixture_status: str) -> None:
        self.note(position, finished.result, fixture_status, finished.raw.derives_from, packed(finished.raw))

    def note(
        self, position: int, result: Result, fixture_status: str, lineage: tuple[str, ...], raw: bytes
    ) -> None:
        """A run whose raw content is packed already."""
        ruleset, _, fixture = result.fixture.partition("/")
        kinds = [[finding.kind, finding.technique, finding.severity] for finding in result.findings]
        row = Row(
            result.run,
            self.batch.id,
            position,
            self.batch.time,
            ruleset,
            fixture,
            result.status,
            fixture_status,
            result.draw,
            result.seconds,
            json.dumps(kinds) if kinds else "[]",
            " ".join(lineage),
            "\n".join(result.models),
        )
        self._queue(row, raw)

    def keep(self, position: int, raw: RawRun, documents: dict[str, bytes] | None = None) -> None:
        """A run that no fixture judged."""
        self._runs.save_documents(raw.id, documents or {})
        status = "error" if raw.error else "completed"
        row = Row(raw.id, self.batch.id, position, self.batch.time, raw.ruleset, None, status, status)
        self._queue(row, packed(raw))

    def _queue(self, row: Row, raw: bytes) -> None:
        self._rows.append(row)
        if row.status != "erased":
            self._lines[row.id] = raw
        if len(self._rows) >= 500 or time.monotonic() - self._flushed > 1:
            self.flush()

    def flush(self) -> None:
        rows, lines, self._rows, self._lines = self._rows, self._lines, [], {}
        self._runs.save(lines)
        self._results.add(sorted(rows))  # In the order of its key, SQLite only appends.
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
        derived = Results(project).derived()
        Runs(project).remove(row.id for row in derived if erased & set(row.derives_from.split()))
