"""What history knows of a subject: its earlier content, and whether a merge or a revert led here."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from goldentool.core import digest, layout
from goldentool.core.audit import Entry, parents_first
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Kind, Subject
from goldentool.git.merging import Files, merged
from goldentool.git.snapshot import Overlay
from goldentool.store.ledger import Ledger, manifest
from goldentool.store.project import Project
from goldentool.store.suite import Suite

_HISTORY = 20  # commits searched on each side
_MERGED = " (merged)"


class Precedents:
    """`sides` are the commits whose history counts, HEAD's first. `near` are searched before them."""

    def __init__(self, project: Project, sides: Sequence[str], near: Sequence[Ledger]) -> None:
        self._project, self._repo, self._sides, self._near = project, project.repo, sides, near
        self._found: dict[tuple[Subject, str], Ledger | None] = {}

    def _ledgers(self, subject: Subject) -> Iterator[Ledger]:
        yield from self._near
        for side in self._sides:
            for commit in self._repo.commits(side, subject.places, "--full-history", f"-{_HISTORY}"):
                yield Ledger(self._project.at(commit))

    def with_digest(self, subject: Subject, wanted: str) -> Ledger | None:
        def has_it(ledger: Ledger) -> bool:
            with suppress(GoldenError):
                return ledger.digest(subject) == wanted
            return False

        if (subject, wanted) not in self._found:
            self._found[subject, wanted] = next(filter(has_it, self._ledgers(subject)), None)
        return self._found[subject, wanted]

    def reverts(self, *options: str) -> list[tuple[str, str]]:
        """Recent commits of `git revert`, each after its parent. It runs no hook."""
        form = f"-{_HISTORY}", "--format=%P %H%x00%s"
        lines = self._repo.text("log", *options, *form, self._sides[0]).split("\n") if self._sides else []
        heads = (line.partition("\0") for line in lines if line[0] != " ")
        return [(ids.split()[0], ids.split()[-1]) for ids, _, title in heads if _is_revert(title)]

    @cached_property
    def reverted(self) -> dict[Subject, dict[str, bytes]]:
        """The entries and tombstones that those reverts took away, and one that is under way."""
        steps = self.reverts()
        if (undone := self._repo.commit("REVERT_HEAD")) and (before := self._repo.commit(f"{undone}^")):
            steps.append((undone, before))
        found: dict[Subject, dict[str, bytes]] = {}
        for old, new in steps:
            for path, role in layout.roles_of(self._repo.changed_paths(old, new, "--diff-filter=D")).items():
                if role.subject and role.kind in (Kind.ENTRY, Kind.TOMBSTONE):
                    found.setdefault(role.subject, {})[path] = self._project.at(old).read(path)
        return found

    def _files(self, subject: Subject, wanted: str | None) -> Files | None:
        ledger = self.with_digest(subject, wanted) if wanted else None
        return _content(ledger, subject) if ledger else None if wanted else {}

    def _digest(self, subject: Subject, files: Files) -> str | None:
        suite = Suite(Overlay(self._near[0].suite.snapshot, files))
        return digest.of_manifest(manifest(suite, subject, files))

    def _moved(self, subject: Subject, files: Files | None, old: str | None, new: str | None) -> Files | None:
        """The files, with the change from one digest to another."""
        base, theirs = self._files(subject, old), self._files(subject, new)
        if files is None or base is None or theirs is None:
            return None
        return merged(self._repo, files, base, theirs)

    def is_undone(self, now: Ledger, subject: Subject, undone: list[Entry]) -> bool:
        """Whether the subject is as its tip left it, less these changes and with no other."""
        standing = now.standing(subject)
        files = self._files(subject, standing.tips[0].after) if len(standing.tips) == 1 else None
        for entry in reversed(undone):
            files = self._moved(subject, files, entry.after, entry.before)
        return files is not None and self._digest(subject, files) == standing.digest

    def merge_reason(self, now: Ledger, subject: Subject) -> str | None:
        """The sides' own rationales, if the subject is the clean merge of its tips and no more."""
        standing = now.standing(subject)
        entries, tips = standing.entries, standing.tips
        if len(tips) < 2 or not self._is_merge(subject, _content(now, subject), tips, entries):
            return None
        shared = set.intersection(*(_line(entries, [tip]) for tip in tips))
        return (
            reasons_of([entry for entry in parents_first(dict(entries)) if entry.id not in shared]) + _MERGED
        )

    def _is_merge(
        self, subject: Subject, files: Files, tips: list[Entry], entries: Mapping[str, Entry]
    ) -> bool:
        if len(tips) == 1:
            return self._digest(subject, files) == tips[0].after
        for tip in tips:
            rest = [other for other in tips if other is not tip]
            shared = _line(entries, [tip]) & _line(entries, rest)
            fork = next((e for e in reversed(parents_first(dict(entries))) if e.id in shared), None)
            if fork is None:
                continue
            # After a rebase no commit has the other side's content. Taking this side's change out gives it.
            without = self._moved(subject, files, tip.after, fork.after)
            for other in (self._files(subject, rest[0].after), without, files):
                whole = self._moved(subject, other, fork.after, tip.after)
                if (
                    other is None
                    or whole is None
                    or self._digest(subject, whole) != self._digest(subject, files)
                ):
                    continue
                if self._is_merge(subject, other, rest, entries):
                    return True
        return False


def reasons_of(entries: list[Entry]) -> str:
    """Each once. A merge's entry only repeats those that it follows."""
    texts = [entry.rationale for entry in entries]
    return "; ".join(dict.fromkeys([text for text in texts if not text.endswith(_MERGED)] or texts))


def _is_revert(title: str) -> bool:
    return title.startswith(("Revert ", "Reapply "))


def _content(ledger: Ledger, subject: Subject) -> Files:
    """A work tree may have other line endings than the commits."""
    files = {path: ledger.suite.read(path) for path in ledger.holding(subject).content}
    parsed = (
        path for path in files if path.endswith(layout.PARSED) and not path.startswith(subject.documents)
    )
    return files | {path: files[path].replace(b"\r\n", b"\n") for path in parsed}


def _line(entries: Mapping[str, Entry], tips: list[Entry]) -> set[str]:
    """The ids of the tips, and of all that they follow."""
    found: set[str] = set()
    waiting = [tip.id for tip in tips]
    while waiting:
        if (entry_id := waiting.pop()) in entries and entry_id not in found:
            found.add(entry_id)
            waiting += entries[entry_id].parents
    return found
