"""What can be put right with no new reason. `justify` does it, and a rejection asks it which fix to print."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from goldentool.audit.halves import Half, Halves
from goldentool.audit.precedents import Precedents, reasons_of
from goldentool.audit.rationales import unmet_pattern
from goldentool.audit.records import is_rewritten
from goldentool.core import layout
from goldentool.core.audit import Entry, Standing, is_blank, lapse, parents_first
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.git.snapshot import Overlay, Tree
from goldentool.store.ledger import Ledger
from goldentool.store.project import Project
from goldentool.store.suite import Suite, main_branch


class Settlement(NamedTuple):
    """Records to put back, the rationale of a new entry if one is needed, or the other half of a change."""

    records: Mapping[str, bytes] = {}
    reason: str | None = None
    half: Half | None = None


class Mending:
    """`suite` is what follows the commit `head`. With a `base`, all since their fork is one change."""

    def __init__(self, project: Project, suite: Suite, head: str | None, base: str | None = None) -> None:
        repo = project.repo
        self._project, self._suite, self._head, self._base = project, suite, head, base
        self.since = repo.merge_base(base, head) if base and head else head
        self.then, self._left = Ledger(project.at(self.since)), Ledger(suite)
        sides = [side for side in (head, base, repo.commit("MERGE_HEAD")) if side]
        near = [self.then]
        for uncommitted in (project.index, project.work_tree):
            with suppress(GoldenError):  # An index with conflicts is no tree.
                near += [] if project.is_bare else [Ledger(uncommitted())]
        self.precedents = Precedents(project, sides, near)

    @cached_property
    def _main_tips(self) -> list[str]:
        return self._project.repo.branch_tips(main_branch([self.then.suite, self._suite]), newest_only=False)

    @cached_property
    def judges(self) -> list[Suite]:
        """The first says what a new rationale needs. An entry that any of them has is not new."""
        return [
            self._project.at(tip) for tip in ([self._base] if self._base else [self._head, *self._main_tips])
        ]

    def changed(self, commit: str, *options: str) -> list[str]:
        snapshot = self._suite.snapshot
        tree = snapshot.name if isinstance(snapshot, Tree) else None
        return self._project.repo.changed_paths(commit, tree, *options, places=[layout.ROOT])

    def _published(self) -> Iterator[tuple[str, str]]:
        """Pairs of commits: a record that both have must still be here, as the second has it."""
        if self._base or self._head is None:
            yield from [(self.since, self.since)] if self.since else []
            return
        tips = self._main_tips or [self._head]
        shared = [
            commit for tip in tips if (commit := self._project.repo.maybe("merge-base", tip, self._head))
        ]
        if self._head in shared:
            shared += [parent for parent, _ in self.precedents.reverts("--first-parent")]
        yield from ((commit, commit) for commit in shared)
        yield from ((self._head, tip) for tip in tips)

    def restored(self, is_wanted: Callable[[Subject | None], bool]) -> dict[str, bytes]:
        """The permanent records that were deleted or rewritten, as they were."""
        restored = {}
        for commit, source in dict.fromkeys(self._published()):
            old = self._project.at(source)
            for path, role in layout.roles_of(self.changed(commit, "--diff-filter=DMT")).items():
                is_permanent = role.kind in layout.PERMANENT and is_wanted(role.subject)
                if is_permanent and old.snapshot.files(path) and is_rewritten(old, self._suite, path, role):
                    restored[path] = old.read(path)
        return restored

    def earlier(self, subject: Subject) -> Standing | None:
        with suppress(GoldenError):
            return self.then.standing(subject)
        return None

    def unworded(self, subject: Subject, standing: Standing) -> Iterator[Entry]:
        """The entries whose rationale is blank, or is new and lacks the team's pattern."""
        for entry in standing.entries.values():
            published = (judge.has(subject.entry_file(entry.id)) for judge in self.judges)
            if is_blank(entry.rationale) or (
                unmet_pattern(entry.rationale, self.judges[0]) and not any(published)
            ):
                yield entry

    def settlements(self, subjects: list[Subject], now: Ledger) -> dict[Subject, Settlement | None]:
        """None where only a person can say why. `now` is the suite with its permanent records restored."""
        if not subjects:
            return {}
        for ledger in (now, self._left, self.then):
            ledger.cover(subjects)
        halves = None if self._base else Halves(self._project, self._left, subjects)
        return {subject: self._settlement(subject, now, halves) for subject in subjects}

    def _settlement(self, subject: Subject, now: Ledger, halves: Halves | None) -> Settlement | None:
        standing = now.standing(subject)
        if any(self.unworded(subject, standing)):
            return None
        if not (subject.needs_entry(bool(standing.entries)) and lapse(standing, self.earlier(subject))):
            return Settlement()
        if halves and (half := halves.of(subject)):
            return Settlement(half=half)
        found = self._revert(subject, now) or Settlement(reason=self.precedents.merge_reason(now, subject))
        return (
            found if found.reason and not unmet_pattern(found.reason, self.judges[0], self._suite) else None
        )

    def _revert(self, subject: Subject, now: Ledger) -> Settlement | None:
        reverted = self.precedents.reverted.get(subject, {})
        lost = {path: data for path, data in reverted.items() if not self._suite.has(path)}
        if not lost:
            return None
        whole, left = Ledger(Suite(Overlay(now.suite.snapshot, lost))), self._left.standing(subject)
        undone = parents_first(
            {key: e for key, e in whole.entries(subject).items() if key not in left.entries}
        )
        if not undone or any(subject.entry_file(entry.id) not in lost for entry in undone):
            return None
        if lapse(left) and not self.precedents.is_undone(whole, subject, undone):
            return None
        return Settlement(lost, reasons_of(undone) + " (reverted)")
