"""Keeping the calls in another tool's cassette or archive as a fixture's recording."""

from pathlib import PurePath

from goldentool.audit.editor import Editor, Written, editing
from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile
from goldentool.core.layout import Subject
from goldentool.core.outcome import Trace
from goldentool.core.recording import Call
from goldentool.core.values import Json, to_json
from goldentool.importers.reading import RunFile, read_traces
from goldentool.recording.pinning import unpinned
from goldentool.redaction.runs import call_values, redacted_calls, redactor_for, require_no_secret
from goldentool.store.project import Project


def recording_of(editor: Editor, subject: Subject, value: Json, traces: list[Trace]) -> list[Call] | None:
    """Redacted as any recording is. `value` is the fixture. None where the runs came with no calls."""
    ruleset = editor.suite.ruleset(subject.ruleset)
    calls = [call for trace in traces for call in trace.calls if ruleset.seal or call.role != "world"]
    if not calls:
        return None
    redactor, own = redactor_for(editor.project, editor.suite.config), to_json(value)
    redactor.secrets.update(secret for trace in traces for secret in trace.secrets)
    found = redactor.scan([value, *call_values(calls)], lambda text: to_json(text)[1:-1] in own)
    require_no_secret(value, found)
    calls = redacted_calls(calls, found)
    editor.written.warnings += unpinned(calls, ruleset.volatile)
    return calls


def record_namesake(
    project: Project, ruleset: str, file: RunFile, replace: bool, rationale: str
) -> Written | None:
    """A file that is named for a fixture is its whole recording. None for any other file."""
    subject = Subject(ruleset, PurePath(file.path.removesuffix(".gz")).stem)
    if subject.name not in project.work_tree().fixture_paths(ruleset):
        return None
    traces = list(read_traces(file.path, file.format, file.maps, account := Account(file.ignored)))
    if not any(trace.calls for trace in traces):
        return None
    with editing(project, rationale) as editor:
        if not replace and editor.content.calls(subject, editor.suite.fixture(subject)):
            raise BadFile(file.path, f"{subject.label} has a recording already; --replace replaces it")
        value = editor.fixture_value(subject)
        editor.put_fixture(subject, value, "record", calls=recording_of(editor, subject, value, traces))
        editor.written.warnings += account.warnings(file.path)
        editor.written.notes.append(
            f"It is the recording of {subject.label}, whose input and expectation stay."
        )
    return editor.written
