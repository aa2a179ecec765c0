"""Changing subjects through copies in the user's editor."""

from typing import NamedTuple

from goldentool.audit.editor import Editor, Written, editing, ruleset_subject
from goldentool.audit.rule import Guard
from goldentool.core.errors import BadFile, Refused
from goldentool.core.layout import Subject
from goldentool.runner.selection import parse_selector, select, working
from goldentool.store.project import Project
from goldentool.store.yaml.reading import parse_file
from goldentool.store.yaml.writing import dump


class Draft(NamedTuple):
    subject: Subject
    text: bytes
    digest: str | None
    sealed: bool = False


def _subjects(project: Project, text: str) -> list[Subject]:
    selector = parse_selector(project, text)
    if selector.subject and selector.subject.is_dataset:
        raise Refused("a dataset's version never changes; add another with: goldentool dataset add")
    if selector.subject:
        return [selector.subject]
    if selector.is_ruleset and not selector.version:
        project.work_tree().ruleset(selector.ruleset)
        return [ruleset_subject(selector.ruleset)]
    return working(select(project, [text]))


def open_drafts(project: Project, texts: list[str]) -> tuple[list[Draft], list[str]]:
    """The drafts, and where they have drifted from a contract."""
    subjects = list(dict.fromkeys(subject for text in texts for subject in _subjects(project, text)))
    editor, drafts = Editor(project), []
    editor.ledger.cover(subjects)
    for subject in subjects:
        digest = editor.require_editable(subject).digest
        fixture = editor.suite.fixture(subject) if subject.is_fixture else None
        if fixture:
            editor.drift_of(subject, editor.content.unsealed(subject, fixture))
        if fixture and fixture.sealed:
            drafts.append(Draft(subject, dump(editor.fixture_value(subject)), digest, sealed=True))
        else:
            path = editor.suite.fixture_path(subject) if fixture else subject.path
            drafts.append(Draft(subject, editor.suite.read(path), digest))
    return drafts, editor.written.warnings


def save_drafts(project: Project, texts: dict[Draft, bytes], rationale: str) -> Written:
    with editing(project, rationale) as editor:
        editor.is_typed = True
        editor.ledger.cover(draft.subject for draft in texts)
        # Rules go first, as the fixtures are held to them.
        for draft in sorted(texts, key=lambda draft: draft.subject.is_fixture):
            _save(editor, draft, texts[draft])
        files = [draft.subject.path for draft in texts if not draft.subject.is_fixture]
        for notice in Guard(editor.pending(), editor.suite).dependents(files):
            if notice.level == "rejected":
                raise Refused(notice.message)
            editor.written.warnings.append(notice.message)
    return editor.written


def _save(editor: Editor, draft: Draft, text: bytes) -> None:
    subject = draft.subject
    if editor.ledger.digest(subject) != draft.digest:
        raise Refused(f"{subject.label} changed while you were editing it")
    if subject.is_fixture:
        value = parse_file(text, subject.path)
        if not isinstance(value, dict):
            raise BadFile(subject.path, "a fixture is a mapping with an input")
        editor.put_fixture(subject, value, seal=draft.sealed, text=None if draft.sealed else text)
        return
    editor.change(subject, {subject.path: text})
    if subject == ruleset_subject(subject.ruleset):
        old, new = (suite.ruleset(subject.ruleset) for suite in (editor.suite, editor.pending()))
        if old.number != new.number:
            raise Refused(f"the version is changed by: goldentool version new {subject.ruleset}")
    editor.reread_rules()
