"""Changing a subject through a copy in the user's editor."""

from typing import NamedTuple

from goldentool.audit.editor import Editor, Written, editing, ruleset_subject
from goldentool.audit.rule import Guard
from goldentool.core.errors import BadFile, Refused
from goldentool.core.layout import Subject
from goldentool.runner.selection import one_fixture, parse_selector
from goldentool.store.project import Project
from goldentool.store.yaml.reading import parse_file
from goldentool.store.yaml.writing import dump


class Draft(NamedTuple):
    subject: Subject
    text: bytes
    digest: str | None
    sealed: bool = False


def open_draft(project: Project, text: str) -> Draft:
    selector, editor = parse_selector(project, text), Editor(project)
    if selector.subject:
        subject = selector.subject
        if subject.is_dataset:
            raise Refused("a dataset's version never changes; add another with: goldentool dataset add")
    elif selector.fixture is None and not selector.is_glob and not selector.version:
        editor.suite.ruleset(selector.ruleset)
        subject = ruleset_subject(selector.ruleset)
    else:
        subject = one_fixture(project, text)
    digest = editor.require_editable(subject).digest
    if subject.is_fixture and editor.suite.fixture(subject).sealed:
        return Draft(subject, dump(editor.fixture_value(subject)), digest, sealed=True)
    path = editor.suite.fixture_path(subject) if subject.is_fixture else subject.path
    return Draft(subject, editor.suite.read(path), digest)


def save_draft(project: Project, draft: Draft, text: bytes, rationale: str) -> Written:
    subject = draft.subject
    with editing(project, rationale) as editor:
        editor.is_typed = True
        if editor.ledger.digest(subject) != draft.digest:
            raise Refused(f"{subject.label} changed while you were editing it")
        if subject.is_fixture:
            value = parse_file(text, subject.path)
            if not isinstance(value, dict):
                raise BadFile(subject.path, "a fixture is a mapping with an input")
            editor.put_fixture(subject, value, seal=draft.sealed, text=None if draft.sealed else text)
        else:
            editor.change(subject, {subject.path: text})
            if subject == ruleset_subject(subject.ruleset):
                old, new = (suite.ruleset(subject.ruleset) for suite in (editor.suite, editor.pending()))
                if old.number != new.number:
                    raise Refused(f"the version is changed by: goldentool version new {subject.ruleset}")
            for notice in Guard(editor.pending(), editor.suite).dependents([subject.path]):
                if notice.level == "rejected":
                    raise Refused(notice.message)
                editor.written.warnings.append(notice.message)
    return editor.written
