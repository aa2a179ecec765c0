"""Reading fixtures and their audit trail."""

from collections.abc import Iterator

from msgspec import UNSET, Struct

from goldentool.compare.transcripts import transcript_of
from goldentool.core import layout
from goldentool.core.audit import Entry, parents_first
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.transcript import Transcript
from goldentool.core.values import Json
from goldentool.runner.selection import parse_selector, select
from goldentool.store.content import Content
from goldentool.store.ledger import Ledger
from goldentool.store.project import Project
from goldentool.store.yaml.writing import dump


class ListedFixture(Struct, frozen=True):
    fixture: str
    file: str
    expects: str
    tags: list[str]
    notes: list[str]


class Shown(Struct, frozen=True, omit_defaults=True):
    name: str
    path: str
    value: Json
    text: str
    remarks: list[str]
    transcript: Transcript | None = None


def list_fixtures(project: Project, selectors: list[str]) -> list[ListedFixture]:
    listed = []
    for group in select(project, selectors, allow_empty=True):
        content = Content(project, group.suite)
        for subject in group.subjects:
            fixture = group.suite.fixture(subject)
            notes = {
                "erased": content.erased_run(fixture),
                "known failure": fixture.known_failure,
                "drifted": fixture.drift,
                "tools": fixture.expected.tools,
                "documents": fixture.documents,
                "recorded": subject.recording in content.attached(subject) or "recording" in fixture.vault,
                "vault": fixture.vault,
            }
            file = group.suite.fixture_path(subject)
            shown_notes = [note for note, holds in notes.items() if holds]
            listed.append(ListedFixture(subject.label, file, _expects(fixture), fixture.tags, shown_notes))
    return listed


def _expects(fixture: FixtureFile) -> str:
    if fixture.sealed:
        return "sealed"
    expect = fixture.expected
    return f"failure {expect.failure}" if expect.failure else "checks" if expect.output is UNSET else "output"


def show(project: Project, text: str, open_vault: bool) -> list[Shown]:
    selector = parse_selector(project, text)
    if selector.subject:
        suite, path = project.work_tree(), selector.subject.path
        return [Shown(path, path, None, suite.text(path), [])]
    shown = []
    for group in select(project, [text], allow_empty=True):
        suite, content = group.suite, Content(project, group.suite)
        if selector.fixture is None:
            path = layout.ruleset_file(group.ruleset)
            remarks = [f"fixture: {subject.label}" for subject in group.subjects]
            shown.append(Shown(group.ruleset, path, suite.value(path), suite.text(path), remarks))
            continue
        ruleset = suite.ruleset(group.ruleset)
        may_converse = ruleset.is_conversation or ruleset.target is None
        for subject in group.subjects:
            path, fixture = suite.fixture_path(subject), suite.fixture(subject)
            body, remarks, whole = suite.text(path), [], fixture
            try:
                if fixture.sealed and open_vault:
                    sealed = dump(content.sealed_part(fixture)).decode()
                    body = body.rstrip("\n") + "\n# From the vault:\n" + sealed
                    whole = content.unsealed(subject, fixture)
                remarks += _remarks(content, subject, fixture)
            except GoldenError as error:
                remarks.append(str(error))
            talk = transcript_of(whole.input, whole.expected) if may_converse else None
            shown.append(Shown(subject.label, path, suite.value(path), body, remarks, talk))
    return shown


def _remarks(content: Content, subject: Subject, fixture: FixtureFile) -> Iterator[str]:
    if run := content.erased_run(fixture):
        yield f"erased with the run {run}"
        return
    for name, data in content.documents(subject, fixture).items():
        yield f"document: {name}, {len(data)} bytes"
    for call in content.calls(subject, fixture):
        if call.role == "world":
            yield f"recorded request: draw {call.draw}, {call.line}, HTTP {call.status}"
            continue
        from goldentool.providers.wire import reply_of  # `list` and `log` need no model API.

        reply = reply_of(call)
        served = f", {reply.model}, {reply.finish_reason}" if reply and not reply.error else ""
        answer = f"HTTP {call.status}{served}"
        yield f"recorded call: {call.role}, draw {call.draw}, {call.endpoint}{call.path}, {answer}"


def audit_trail(project: Project, texts: list[str]) -> list[Entry]:
    suite = project.work_tree(hide_ignored=False)
    suite.require_config()
    selectors = [parse_selector(project, text) for text in texts]
    if frozen := [selector for selector in selectors if selector.version]:
        suite = select(project, [frozen[0].text], allow_empty=True)[0].suite
    ledger = Ledger(suite)
    everything = ledger.survey()
    for selector in selectors:
        if not any(map(selector.covers, everything)):
            raise GoldenError(f"{selector.text!r} matches nothing in the audit trail")
    waiting = [each for each in everything if not selectors or any(s.covers(each) for s in selectors)]
    seen, ranked = set(waiting), []
    for index, subject in enumerate(waiting):
        for depth, entry in enumerate(parents_first(ledger.entries(subject))):
            # Times have whole seconds. Within one, the parents decide, and an earlier name comes earlier.
            ranked.append(((entry.time, -index, depth), entry))
            if (earlier := Subject.of(entry.renamed_from or "")).name and earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
    return [entry for _, entry in sorted(ranked, key=lambda item: item[0], reverse=True)]
