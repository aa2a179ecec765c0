"""A change that `git restore` or `git stash` has parted from its audit entry."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from goldentool.core.audit import Entry, Standing, lapse
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.store.ledger import Ledger
from goldentool.store.project import Project
from goldentool.store.suite import Suite

_STASHES = 5


class Half(NamedTuple):
    """`files` make the subject whole; None takes one away.

    With `waits`, those leave only the index: the work tree has their one copy, and the change will be back.
    """

    cause: str
    files: dict[str, bytes | None]
    waits: bool = False
    stash: str | None = None


class Halves:
    """`now` is the index or the work tree."""

    def __init__(self, project: Project, now: Ledger, subjects: list[Subject]) -> None:
        self._project, self._now, self._subjects = project, now, subjects
        self._head, self._work_tree = self._ledger(project.head()), self._ledger(project.work_tree())
        self._is_merging = bool(project.repo.commit("MERGE_HEAD"))

    def _ledger(self, suite: Suite) -> Ledger:
        ledger = Ledger(suite)
        with suppress(GoldenError):  # A subject that cannot be listed has no half, and the others may.
            ledger.cover(self._subjects)
        return ledger

    @cached_property
    def _stashes(self) -> list[tuple[str, Ledger]]:
        """A stash's third parent has its untracked files."""
        form = f"-{_STASHES}", "--format=%gd %H %P"
        listing = self._project.repo.maybe("log", "--walk-reflogs", *form, "refs/stash", "--") or ""
        rows = map(str.split, listing.splitlines())
        return [(row[0], self._ledger(self._project.at(oid))) for row in rows for oid in (row[1], *row[4:])]

    def of(self, subject: Subject) -> Half | None:
        with suppress(GoldenError):
            # The entries that a merge brings are not this commit's to drop.
            entry = None if self._is_merging else self._lone_entry(subject)
            return entry or next(self._lone_edit(subject), None)
        return None

    def _lone_entry(self, subject: Subject) -> Half | None:
        head = self._head.standing(subject)
        surplus = _surplus(self._now.standing(subject), head, head.entries)
        if not surplus:
            return None
        files: dict[str, bytes | None] = dict.fromkeys(_records(self._now, subject, {e.id for e in surplus}))
        lead, newest = "has an audit entry for a change that", surplus[0]
        waits = self._work_tree.digest(subject) in {entry.after for entry in surplus}
        for name, stash in () if waits else self._stashes:
            if stash.digest(subject) == newest.after and (newest.after or stash.holding(subject).entries):
                waits = not stash.suite.has(subject.entry_file(newest.id))
                return Half(f"{lead} is in {name}", files, waits, name)
        return Half(f"{lead} was restored or unstaged", files, waits)

    def _lone_edit(self, subject: Subject) -> Iterator[Half]:
        now, head = self._now.standing(subject), self._head.standing(subject)
        for name, other in (("", self._work_tree), *self._stashes):
            entries = other.entries(subject) | dict(now.entries)
            surplus = _surplus(now._replace(entries=entries, buried=True), head, now.entries)
            records = _records(other, subject, entries.keys() - {entry.id for entry in surplus or ()})
            missing = [path for path in records if not self._now.suite.has(path)]
            if missing and surplus is not None:
                cause = f"its audit entry is {f'in {name}' if name else 'not part of this commit'}"
                files: dict[str, bytes | None] = {path: other.suite.read(path) for path in missing}
                yield Half(f"changed without a rationale: {cause}", files, stash=name or None)


def _surplus(now: Standing, head: Standing, kept: Container[str]) -> list[Entry] | None:
    """The newest entries, none of them `kept`, without which the subject has no lapse."""
    surplus: list[Entry] = []
    while lapse(now, head):
        stale = [tip for tip in now.tips if tip.id not in kept and tip.after != now.digest]
        if not stale:
            return None
        surplus += stale
        now = now._replace(entries={key: e for key, e in now.entries.items() if e not in stale})
    return surplus


def _records(ledger: Ledger, subject: Subject, ids: Container[str]) -> list[str]:
    """Those entries, and their tombstones."""
    holding = ledger.holding(subject)
    paths = holding.entries + holding.tombstones
    return [path for path in paths if path.rpartition("/")[2].removesuffix(".yaml") in ids]
