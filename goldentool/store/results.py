"""Results, kept for good in SQLite. They hold no value, path or message from a run."""

import errno
import fcntl
import logging
import os
import sqlite3
import weakref
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from goldentool.core import clock
from goldentool.core.audit import ResultSummary
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.report import Status
from goldentool.store.project import Project
from goldentool.store.transaction import locked

_log = logging.getLogger(__name__)

# The schema's version, kept in `user_version`, is the number of these that were applied. Only append, and
# leave the columns of `runs` alone: the first release reads them by position, whatever the version says.
_MIGRATIONS: list[tuple[str, ...]] = [
    (
        # The first release could be killed between two of these.
        """CREATE TABLE IF NOT EXISTS batches (
            seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, time TEXT NOT NULL, worktree TEXT NOT NULL,
            kind TEXT NOT NULL, live INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0,
            purged INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE IF NOT EXISTS runs (
            id TEXT PRIMARY KEY, batch TEXT NOT NULL, position INTEGER NOT NULL, time TEXT NOT NULL,
            ruleset TEXT NOT NULL, fixture TEXT, status TEXT NOT NULL, fixture_status TEXT NOT NULL,
            draw INTEGER NOT NULL, seconds REAL NOT NULL, findings TEXT NOT NULL,
            derives_from TEXT NOT NULL, models TEXT NOT NULL) WITHOUT ROWID""",
        "CREATE INDEX IF NOT EXISTS runs_of_batch ON runs (batch)",
        "CREATE INDEX IF NOT EXISTS runs_of_fixture ON runs (ruleset, fixture)",
    ),
]


class Batch(NamedTuple):
    """`kind` is the command: run, sample, compare, record, gate, call or import."""

    id: str
    time: str
    kind: str
    live: bool
    finished: bool


class Row(NamedTuple):
    """One run. One that no fixture judged has `fixture` None, and has "completed" or an "error".

    `findings` is JSON: a list of [kind, technique, severity]. `derives_from` is run ids and spaces.
    """

    id: str
    batch: str
    position: int
    time: str
    ruleset: str
    fixture: str | None
    status: Status | str
    fixture_status: Status | str
    draw: int = 0
    seconds: float = 0
    findings: str = "[]"
    derives_from: str = ""
    models: str = ""  # those served, one a line

    @property
    def label(self) -> str:
        return f"{self.ruleset}/{self.fixture}" if self.fixture else self.ruleset

    @property
    def subject(self) -> Subject:
        return Subject(self.ruleset, self.fixture or "")


class Results:
    def __init__(self, project: Project) -> None:
        self._worktree = project.git_dir.removeprefix(project.common_dir)
        self._path = os.path.join(project.state_folder(), "results.sqlite")
        self._db = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
        weakref.finalize(self, self._db.close)
        with self._using() as db:
            db.execute("PRAGMA synchronous = NORMAL")
            if self._version() < len(_MIGRATIONS):
                # SQLite does not always wait for its turn to change the journal's mode.
                with locked(project.state):
                    db.execute("PRAGMA journal_mode = WAL")
                self._migrate()

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if not 0 <= version <= len(_MIGRATIONS):
            raise GoldenError(
                f"the results in {self._path} are from a newer goldentool (schema version {version}, not "
                f"{len(_MIGRATIONS)}); upgrade goldentool, or move that file away to start afresh"
            )
        return version

    def _migrate(self) -> None:
        """One transaction, in which the version is read again: another opener may have come first."""
        self._db.execute("BEGIN IMMEDIATE")
        for version in range(self._version(), len(_MIGRATIONS)):
            _log.debug("migrating the results to schema version %d", version + 1)
            for statement in (*_MIGRATIONS[version], f"PRAGMA user_version = {version + 1}"):
                self._db.execute(statement)

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                yield self._db
        except sqlite3.DatabaseError as error:
            raise GoldenError(f"cannot use the results in {self._path}: {error}") from None

    def _query(self, sql: str, *values: str | int) -> list[tuple[Any, ...]]:
        with self._using() as db:
            return db.execute(sql, values).fetchall()

    def open_batch(self, kind: str, live: bool = False) -> Batch:
        batch = Batch(clock.new_id(), clock.now(), kind, live, False)
        self._claim(batch)
        values = batch.id, batch.time, self._worktree, kind, live
        self._query("INSERT INTO batches (id, time, worktree, kind, live) VALUES (?, ?, ?, ?, ?)", *values)
        return batch

    def _claim(self, batch: Batch) -> bool:
        """The batch's own byte of a file. The system frees it when its holder dies."""
        file = open(os.path.join(os.path.dirname(self._path), "running"), "ab")  # noqa: SIM115
        weakref.finalize(self, file.close)
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, zlib.crc32(batch.id.encode()))
        except OSError as error:
            return error.errno not in (errno.EACCES, errno.EAGAIN)
        return True

    def is_running(self, batch: Batch) -> bool:
        return not batch.finished and not self._claim(batch)

    def finish_batch(self, batch: str) -> None:
        self._query("UPDATE batches SET finished = 1 WHERE id = ?", batch)

    def drop_batch(self, batch: str) -> None:
        with self._using() as db:
            db.execute("DELETE FROM runs WHERE batch = ?", (batch,))
            db.execute("DELETE FROM batches WHERE id = ?", (batch,))

    def add(self, rows: Iterable[Row]) -> None:
        with self._using() as db:
            db.executemany(f"INSERT INTO runs VALUES ({', '.join('?' * len(Row._fields))})", rows)

    def _batches(self, where: str, *values: str | int) -> list[Batch]:
        rows = self._query(f"SELECT id, time, kind, live, finished FROM batches WHERE {where}", *values)
        return [Batch(id, time, kind, bool(live), bool(finished)) for id, time, kind, live, finished in rows]

    def batches(self, kinds: tuple[str, ...] = ("run",), limit: int = 1) -> list[Batch]:
        """This worktree's batches, the newest first."""
        where = f"worktree = ? AND kind IN ({', '.join('?' * len(kinds))}) ORDER BY seq DESC LIMIT ?"
        return self._batches(where, self._worktree, *kinds, limit)

    def batch(self, name: str | None = None, kinds: tuple[str, ...] = ("run",)) -> Batch:
        """A batch by its id, or "last" or "previous" in this worktree."""
        if name in (None, "last", "previous"):
            found = self.batches(kinds, 2)[name == "previous" :]
            missing = f"this worktree has no {name or 'last'} batch; make one with: goldentool run"
        else:
            found, missing = self._batches("id = ?", str(name)), f"there is no batch {name}"
        if not found:
            raise GoldenError(missing)
        return found[0]

    def expire(self, before: str) -> list[str]:
        """The runs of batches that are older than this and have not been purged."""
        old = "SELECT id FROM batches WHERE time <= ? AND NOT purged"
        return [run for (run,) in self._query(f"SELECT id FROM runs WHERE batch IN ({old})", before)]

    def mark_purged(self, before: str) -> None:
        self._query("UPDATE batches SET purged = 1 WHERE time <= ? AND NOT purged", before)

    def _rows(self, where: str, *values: str) -> list[Row]:
        return list(map(Row._make, self._query(f"SELECT runs.* FROM runs {where}", *values)))

    def run(self, run: str) -> Row | None:
        return next(iter(self._rows("WHERE id = ?", run)), None)

    def of_batch(self, batch: str) -> list[Row]:
        return self._rows("WHERE batch = ? ORDER BY position", batch)

    def derived(self) -> list[Row]:
        return self._rows("WHERE derives_from != ''")

    def history(self, ruleset: str | None = None, fixture: str | None = None) -> list[Row]:
        """The oldest first."""
        terms = {"ruleset = ?": ruleset, "fixture = ?": fixture}
        given = {term: value for term, value in terms.items() if value is not None}
        where = f"JOIN batches ON batches.id = batch WHERE {' AND '.join(given) or 1} ORDER BY seq, position"
        return self._rows(where, *given.values())

    def status_counts(self, batch: str) -> dict[str, int]:
        return dict(self._query("SELECT status, count(*) FROM runs WHERE batch = ? GROUP BY 1", batch))

    def summary(self, ruleset: str, fixture: str) -> ResultSummary:
        rows = self.history(ruleset, fixture)
        counts = dict(Counter(sorted(row.status for row in rows)))
        return ResultSummary(len(rows), counts, *((rows[-1].status, rows[-1].time) if rows else ()))
