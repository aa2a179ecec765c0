"""Giving a rationale to edits that were made by hand."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeAlias

from msgspec.structs import replace

from goldentool.audit.differences import differences, identity
from goldentool.audit.editor import Editor, Written, editing
from goldentool.audit.rationales import require_rationale, unmet_pattern
from goldentool.audit.records import is_rewritten
from goldentool.audit.rule import frozen_message, lock_on
from goldentool.audit.validation import Validator
from goldentool.core import layout
from goldentool.core.audit import Action, Lapse, Standing, is_blank, lapse
from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import Subject
from goldentool.core.values import Json
from goldentool.git.repo import Repo, split_paths
from goldentool.runner.selection import parse_selector
from goldentool.store.ledger import Ledger
from goldentool.store.misplaced import all_misplaced
from goldentool.store.project import Project
from goldentool.store.suite import Suite, main_branch
from goldentool.store.yaml.writing import dump

_Pending: TypeAlias = dict[Subject, tuple[Standing, Lapse]]
_HISTORY = 20  # commits searched for a subject's earlier content, or for a revert
_ACTIONS: dict[Lapse, Action] = {
    Lapse.CREATED: "create",
    Lapse.UNEXPLAINED: "edit",
    Lapse.DELETED: "delete",
    Lapse.DIVERGED: "reconcile",
}


def justify_edits(project: Project, texts: list[str], base: str | None, rationale: str) -> Written:
    repo, selectors = project.repo, [parse_selector(project, text) for text in texts]
    head = repo.commit("HEAD")
    since = repo.merge_base(repo.require_commit(base), head) if base and head else head

    def selected(subject: Subject | None) -> bool:
        return not selectors or (subject is not None and any(s.covers(subject) for s in selectors))

    with editing(project, rationale) as editor:
        editor.is_typed = True
        editor.written.warnings += told_once(all_misplaced(editor.suite))
        published = _published(editor, head, since if base else None)
        restored = _restore(editor, published, selected)
        now, then = Ledger(editor.pending()), Ledger(project.at(since))
        subjects = list(filter(selected, sorted({*now.survey(), *then.survey()})))
        if unmatched := [s.text for s in selectors if not any(map(s.covers, subjects))]:
            raise GoldenError(f"{unmatched[0]!r} matches nothing")
        changed = _changed_since(repo, since or repo.empty_tree())
        differing = layout.subjects_of([*changed, *repo.dirty_paths(layout.ROOT)])
        pending: _Pending = {}
        tips = [repo.require_commit(base)] if base else [head, *repo.branch_tips(main_branch([editor.suite]))]
        judges = [project.at(tip) for tip in tips]
        for subject in subjects:
            standing, earlier = now.standing(subject), None
            if subject in differing:
                with suppress(GoldenError):
                    earlier = then.standing(subject)
            _reword(editor, subject, standing, judges)
            if subject.needs_entry(bool(standing.entries)) and (fault := lapse(standing, earlier)):
                pending[subject] = standing, fault
        _require_unfrozen(now, then, {subject.ruleset for subject in pending})
        _explain(editor, now, then, pending, head)
        # An entry that was written but left unstaged, as by `git commit -a`, is mended here too.
        roles = layout.roles_of(repo.dirty_paths(layout.ROOT))
        editor.stage([path for path, role in roles.items() if selected(role.subject)])
        editor.written.notes += [f"restored {path}, which is permanent" for path in restored]
    return editor.written


def _lapses(editor: Editor, then: Ledger, subjects: list[Subject]) -> _Pending:
    editor.ledger.cover(subjects)
    then.cover(subjects)
    pending: _Pending = {}
    for subject in subjects:
        standing, earlier = editor.ledger.standing(subject), None
        with suppress(GoldenError):
            earlier = then.standing(subject)
        if fault := lapse(standing, earlier):
            pending[subject] = standing, fault
    return pending


def unexplained(editor: Editor, subjects: list[Subject]) -> list[Subject]:
    """Those of these that were changed by hand, and have no rationale yet."""
    return list(_lapses(editor, Ledger(editor.project.head()), subjects))


def explain_edits(editor: Editor, subjects: list[Subject]) -> None:
    """Gives them the editor's rationale."""
    then = Ledger(editor.project.head())
    _require_unfrozen(editor.ledger, then, {subject.ruleset for subject in subjects})
    _explain(editor, editor.ledger, then, _lapses(editor, then, subjects), editor.project.repo.commit("HEAD"))


def _changed_since(repo: Repo, tree: str, *options: str) -> list[str]:
    return split_paths(repo.run("diff-index", "--name-only", *options, "-z", tree, "--", layout.ROOT))


def _published(editor: Editor, head: str | None, base: str | None) -> list[str]:
    """The commits behind HEAD whose records must still be here."""
    if base or head is None:
        return [base] if base else []
    repo = editor.project.repo
    tips = repo.branch_tips(main_branch([editor.project.head(), editor.suite]), newest_only=False) or [head]
    shared = [commit for tip in tips if (commit := repo.maybe("merge-base", tip, head))]
    if head in shared:
        # `git revert` runs no hook, and takes the reverted entry with it.
        recent = repo.text("log", "--first-parent", f"-{_HISTORY}", "--format=%P %x00%s", head).splitlines()
        shared += [line.split()[0] for line in recent if "\0Revert " in line and line[0] != " "]
    return list(dict.fromkeys(shared))


def _restore(editor: Editor, published: list[str], selected: Callable[[Subject | None], bool]) -> list[str]:
    restored: dict[str, bytes] = {}
    for commit in published:
        old = editor.project.at(commit)
        changed = _changed_since(editor.project.repo, commit, "--diff-filter=DMT")
        for path, role in layout.roles_of(changed).items():
            is_permanent = role.kind in layout.PERMANENT
            if is_permanent and selected(role.subject) and is_rewritten(old, editor.suite, path, role):
                restored[path] = old.read(path)
    for path, data in restored.items():
        editor.write(path, data)
    return list(restored)


def _reword(editor: Editor, subject: Subject, standing: Standing, bases: list[Suite]) -> None:
    """A blank rationale is replaced. A new one that lacks what the first base asks for is added to."""
    for entry in standing.entries.values():
        path, old = subject.entry_file(entry.id), entry.rationale
        if is_blank(old) or (unmet_pattern(old, bases[0]) and not any(base.has(path) for base in bases)):
            new = require_rationale(editor.rationale, bases[0])
            if not is_blank(old) and not unmet_pattern(f"{new}\n{old}", bases[0]):
                new = f"{new}\n{old}"
            editor.write(path, dump(replace(entry, rationale=new).plain()))
            editor.written.notes.append(f"gave {path} its rationale")


def _require_unfrozen(now: Ledger, then: Ledger, rulesets: set[str]) -> None:
    """Putting a frozen version back as it was requested is a change that may be explained."""
    for ruleset in sorted(rulesets - {""}):
        request = lock_on(ruleset, now.suite, then.suite)
        if request and now.ruleset_digest(ruleset) != request.digest:
            advice = f"open the next version with: goldentool version new {ruleset}"
            raise Refused(f"{frozen_message(ruleset, request.number)}; {advice}")


def _explain(editor: Editor, now: Ledger, then: Ledger, pending: _Pending, head: str | None) -> None:
    validator = Validator(now.suite)
    old: dict[Subject, tuple[str | None, dict[str, Json] | None]] = {}
    new = {subject: now.parts(subject) for subject in pending}
    editor.ledger.cover(pending)
    for subject, (standing, _) in pending.items():
        editor.validate(subject, now.holding(subject).content, validator)
        stale = [tip.after for tip in standing.tips if tip.after != standing.digest]
        before = stale[0] if stale else then.digest(subject)
        old[subject] = before, _content_with(editor.project, subject, before, then, head)

    deleted = [s for s, (_, fault) in pending.items() if fault is Lapse.DELETED and s.is_fixture]
    gone = {identity(old[subject][1] or {}): subject for subject in deleted}
    renamed_from = {
        subject: gone.pop(identity(new[subject]))
        for subject, (_, fault) in pending.items()
        if fault is Lapse.CREATED and subject.is_fixture and gone and identity(new[subject]) in gone
    }
    renamed_to = {source: subject for subject, source in renamed_from.items()}
    for subject, (standing, fault) in pending.items():
        before, content = old[subject]
        if subject in renamed_from or subject in renamed_to:
            ends = {"renamed_from": renamed_from.get(subject), "renamed_to": renamed_to.get(subject)}
            labels = {key: end.label for key, end in ends.items() if end}
            editor.explain(subject, standing, standing.digest, "rename", [], before, **labels)
        else:
            found = [("$", None)] if content is None else differences(subject, content, new[subject])
            changed = [name for name, _ in found]
            editor.explain(subject, standing, standing.digest, _ACTIONS[fault], changed, before)
        if subject.is_fixture and standing.digest:
            editor.refresh_drift(subject)


def _content_with(
    project: Project, subject: Subject, wanted: str | None, then: Ledger, head: str | None
) -> dict[str, Json] | None:
    """The subject as it was when it had this digest, if a recent commit holds that."""
    if wanted is None:
        return {}

    def ledgers() -> Iterator[Ledger]:
        yield then
        with suppress(GoldenError):  # An index with conflicts is no tree.
            yield Ledger(project.index())
        if head:
            sides = filter(None, (head, project.repo.commit("MERGE_HEAD")))
            history = "rev-list", "--full-history", f"-{_HISTORY}", *sides
            commits = project.repo.text(*history, "--", *subject.places)
            yield from (Ledger(project.at(commit)) for commit in commits.split())

    with suppress(GoldenError):
        for ledger in ledgers():
            if ledger.digest(subject) == wanted:
                return ledger.parts(subject)
    return None
