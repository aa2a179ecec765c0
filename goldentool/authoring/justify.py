"""Giving a rationale to edits that were made by hand, and carrying one through a merge or a revert."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from goldentool.audit.differences import differences, identity
from goldentool.audit.editor import Editor, Written, editing
from goldentool.audit.halves import Half
from goldentool.audit.mending import Mending
from goldentool.audit.rationales import require_rationale, unmet_pattern
from goldentool.audit.rule import frozen_message, lock_on
from goldentool.audit.validation import Validator
from goldentool.authoring.leftovers import find_leftovers
from goldentool.core import layout
from goldentool.core.audit import Action, Entry, Lapse, is_blank, lapse
from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import Subject
from goldentool.core.values import Json
from goldentool.runner.selection import parse_selector
from goldentool.store.ledger import Ledger
from goldentool.store.misplaced import all_misplaced
from goldentool.store.project import Project
from goldentool.store.yaml.writing import dump

_ACTIONS: dict[Lapse, Action] = {
    Lapse.CREATED: "create",
    Lapse.UNEXPLAINED: "edit",
    Lapse.DELETED: "delete",
    Lapse.DIVERGED: "reconcile",
}


class Justified(NamedTuple):
    """`unexplained` are left as they were, for want of a rationale."""

    written: Written
    unexplained: list[Subject]


def justify_edits(
    project: Project, texts: list[str], base: str | None, rationale: str | None, staged: bool = False
) -> Justified:
    """With no rationale, it settles what has its reasons already. With `staged`, the index is the subject."""
    with editing(project, rationale, staged) as editor:
        editor.is_typed = True
        editor.written.warnings += told_once(all_misplaced(editor.suite))
        rest = _Justifier(editor, texts, base).run()
    return Justified(editor.written, rest)


def unexplained(editor: Editor, subjects: list[Subject]) -> list[Subject]:
    """Those of these that were changed by hand, and have no rationale yet."""
    then, found = Ledger(editor.project.head()), []
    for ledger in (editor.ledger, then):
        ledger.cover(subjects)
    for subject in subjects:
        earlier = None
        with suppress(GoldenError):
            earlier = then.standing(subject)
        found += [subject] if lapse(editor.ledger.standing(subject), earlier) else []
    return found


def explain_edits(editor: Editor, subjects: list[Subject]) -> None:
    """Gives them the editor's rationale."""
    justifier, reasons = _Justifier(editor, [], None), dict.fromkeys(subjects, editor.rationale)
    justifier.explain(reasons)
    justifier.store_drift([subject for subject in subjects if subject.is_fixture], reasons)


class _Justifier:
    def __init__(self, editor: Editor, texts: list[str], base: str | None) -> None:
        project, repo = editor.project, editor.project.repo
        self._editor, self._repo, self._rationale = editor, repo, editor.rationale
        self._selectors = [parse_selector(project, text) for text in texts]
        self._mending = Mending(
            project, editor.suite, repo.commit("HEAD"), base and repo.require_commit(base)
        )
        self._dirty = layout.roles_of(repo.dirty_paths(layout.ROOT))
        self._also: set[Subject | None] = set()

    def _is_selected(self, subject: Subject | None) -> bool:
        if not self._selectors or subject in self._also:
            return True
        return subject is not None and any(selector.covers(subject) for selector in self._selectors)

    def run(self) -> list[Subject]:
        editor, mending = self._editor, self._mending
        restored = mending.restored(self._is_selected)
        for path, data in restored.items():
            editor.write(path, data)
        now = Ledger(editor.pending())
        everything = sorted({*now.survey(), *mending.then.survey()})
        if unmatched := [s.text for s in self._selectors if not any(map(s.covers, everything))]:
            raise GoldenError(f"{unmatched[0]!r} matches nothing")
        if self._rationale:
            now = self._clear_leftovers(now, everything)
        changed = mending.changed(mending.since or self._repo.empty_tree)
        differing = layout.subjects_of([*changed, *self._dirty])
        reasons: dict[Subject, str] = {}
        rest, halved, unsettled = [], [], []
        for subject in filter(self._is_selected, everything):
            standing = now.standing(subject)
            earlier = mending.earlier(subject) if subject in differing else None
            has_lapse = subject.needs_entry(bool(standing.entries)) and lapse(standing, earlier)
            unworded = list(mending.unworded(subject, standing))
            if self._rationale:
                self._reword(subject, unworded)
                reasons |= {subject: self._rationale} if has_lapse else {}
            elif has_lapse or unworded:
                unsettled.append(subject)
        for subject, settlement in mending.settlements(unsettled, now).items():
            if settlement is None:
                rest.append(subject)
            elif settlement.half:
                self._rejoin(subject, settlement.half)
                halved.append(subject)
            elif settlement.reason:
                reasons[subject] = settlement.reason
                restored |= settlement.records
        for path, data in restored.items():
            if layout.subjects_of([path]).isdisjoint(rest):
                editor.write(path, data)
                editor.written.notes.append(f"restored {path}, which is permanent")
            else:
                editor.forget(path)
        self.explain(reasons)
        if not editor.is_staged:
            # An entry that was written but left unstaged, as by `git commit -a`, is mended here too.
            left = {*rest, *halved}
            ours = ((path, role.subject) for path, role in self._dirty.items() if role.subject not in left)
            editor.stage([path for path, subject in ours if self._is_selected(subject)])
        if not rest:
            self.store_drift([s for s in everything if s.is_fixture and now.holding(s).content], reasons)
        return rest

    def _clear_leftovers(self, now: Ledger, subjects: list[Subject]) -> Ledger:
        editor = self._editor
        for subject, heir, files in find_leftovers(now, subjects, self._mending.precedents):
            if self._is_selected(subject) or (heir and self._is_selected(heir)):
                self._also |= {subject, heir or subject}
                # After `git rm --cached` the work tree still has the fixture, and keeps what goes with it.
                is_kept = editor.is_staged and any(map(editor.project.work_tree().has, subject.spellings))
                for path, data in files.items():
                    editor.unstage(path) if is_kept and data is None else editor.write(path, data)
                fate = f"moved to {heir.label}" if heir else "deleted"
                editor.written.notes.append(f"what was attached to {subject.label} is {fate}")
        if self._also:
            now = Ledger(editor.pending())
            now.cover(subjects)
        return now

    def _reword(self, subject: Subject, entries: list[Entry]) -> None:
        """A reason that only lacks the team's pattern is kept, after the new one."""
        for entry in entries:
            judge, path = self._mending.judges[0], subject.entry_file(entry.id)
            new = require_rationale(self._rationale, judge)
            if not is_blank(entry.rationale) and not unmet_pattern(f"{new}\n{entry.rationale}", judge):
                new = f"{new}\n{entry.rationale}"
            self._editor.write(path, dump(replace(entry, rationale=new).plain()))
            self._editor.written.notes.append(f"gave {path} its rationale")

    def _rejoin(self, subject: Subject, half: Half) -> None:
        for path, data in half.files.items():
            self._editor.unstage(path) if half.waits else self._editor.write(path, data)
        done = "staged" if all(half.files.values()) else "unstaged" if half.waits else "dropped"
        self._editor.written.notes.append(f"{subject.label} {half.cause}; the entry is {done}")

    def _require_unfrozen(self, now: Ledger, rulesets: set[str]) -> None:
        """Putting a frozen version back as it was requested is a change that may be explained."""
        for ruleset in sorted(rulesets - {""}):
            request = lock_on(ruleset, now.suite, self._mending.then.suite)
            if request and now.ruleset_digest(ruleset) != request.digest:
                advice = f"open the next version with: goldentool version new {ruleset}"
                raise Refused(f"{frozen_message(ruleset, request.number)}; {advice}")

    def explain(self, reasons: dict[Subject, str]) -> None:
        editor, now = self._editor, Ledger(self._editor.pending())
        for ledger in (now, editor.ledger):
            ledger.cover(reasons)
        self._require_unfrozen(now, {subject.ruleset for subject in reasons})
        validator = Validator(now.suite)
        standings = {subject: now.standing(subject) for subject in reasons}
        faults = {s: fault for s in reasons if (fault := lapse(standings[s], self._mending.earlier(s)))}
        old: dict[Subject, tuple[str | None, dict[str, Json] | None]] = {}
        new = {subject: now.parts(subject) for subject in faults}
        for subject in faults:
            editor.validate(subject, now.holding(subject).content, validator)
            stale = [tip.after for tip in standings[subject].tips if tip.after != standings[subject].digest]
            before = stale[0] if stale else self._mending.then.digest(subject)
            then = self._mending.precedents.with_digest(subject, before) if before else None
            old[subject] = before, then.parts(subject) if then else None if before else {}

        deleted = [s for s, fault in faults.items() if fault is Lapse.DELETED and s.is_fixture]
        gone = {identity(old[subject][1] or {}): subject for subject in deleted}
        renamed_from = {
            subject: gone.pop(identity(new[subject]))
            for subject, fault in faults.items()
            if fault is Lapse.CREATED and subject.is_fixture and gone and identity(new[subject]) in gone
        }
        renamed_to = {source: subject for subject, source in renamed_from.items()}
        for subject, fault in faults.items():
            (before, content), standing = old[subject], standings[subject]
            editor.rationale = require_rationale(reasons[subject], self._mending.judges[0])
            if subject in renamed_from or subject in renamed_to:
                ends = {"renamed_from": renamed_from.get(subject), "renamed_to": renamed_to.get(subject)}
                labels = {key: end.label for key, end in ends.items() if end}
                editor.explain(subject, standing, standing.digest, "rename", [], before, **labels)
            else:
                found = [("$", None)] if content is None else differences(subject, content, new[subject])
                changed = [name for name, _ in found]
                editor.explain(subject, standing, standing.digest, _ACTIONS[fault], changed, before)

    def store_drift(self, fixtures: list[Subject], explained: dict[Subject, str]) -> None:
        """In the selected fixtures, and in all those of a ruleset whose own files were just explained."""
        editor, suite = self._editor, self._editor.pending()
        ruled = {subject.ruleset for subject in explained if not subject.is_fixture}
        # Staging such a file would take along edits that this command leaves out.
        unstaged = layout.subjects_of(self._repo.unstaged_paths(layout.ROOT))
        for subject in fixtures:
            is_selected = self._is_selected(subject)
            if subject in unstaged and (editor.is_staged or not is_selected):
                continue
            with suppress(GoldenError):
                is_wanted = (is_selected or subject.ruleset in ruled) and not suite.lock(subject.ruleset)
                if is_wanted and editor.may_drift(subject) and editor.refresh_drift(subject):
                    editor.written.notes.append(
                        f"the drift that {subject.label} stores is brought up to date"
                    )
