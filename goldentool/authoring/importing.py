"""Making fixtures from a file of approved runs."""

from typing import TYPE_CHECKING

from msgspec import UNSET

from goldentool.audit.editor import Editor, Written, editing
from goldentool.authoring.fixtures import starting_rules_note
from goldentool.core.errors import BadFile, faults_of
from goldentool.core.fixture import expectation_of
from goldentool.core.layout import Subject
from goldentool.core.names import require_id
from goldentool.core.outcome import Trace
from goldentool.core.values import Json
from goldentool.importers.reading import read_traces
from goldentool.store.project import Project

if TYPE_CHECKING:
    from goldentool.learning.teaching import Teacher


def import_runs(
    project: Project,
    ruleset: str,
    path: str,
    shape: str | None,
    replace: bool,
    rationale: str,
    teacher: "Teacher | None",
    offer: "Teacher | None" = None,
) -> Written:
    """With a `teacher`, lines with one id are draws: the first is stored, and rules are learned from all.

    With no teacher, `offer` is asked whether an agent's runs should get starting rules.
    """
    with editing(project, rationale) as editor:
        draws = _read(editor, ruleset, path, shape, learning=teacher is not None)
        subjects = {name: Subject(ruleset, name) for name in draws}
        existing = editor.suite.fixture_paths(ruleset)
        if not replace and (taken := next((name for name in draws if name in existing), None)):
            cause = f"{ruleset}/{taken} exists already; --replace replaces it"
            raise BadFile(path, cause, draws[taken][0].line)
        editor.require_new([subject for name, subject in subjects.items() if name not in existing])
        editor.ledger.cover(subjects.values())
        values = {
            name: (editor.fixture_value(subjects[name]) if name in existing else {}) | _value(traces[0])
            for name, traces in draws.items()
        }
        is_agent = any(traces[0].outcome.tools for traces in draws.values())
        if teacher := teacher or (offer if is_agent else None):
            from goldentool.learning.proposal import Draw
            from goldentool.learning.teaching import teach

            further = {
                name: [Draw(t.input, t.outcome, t.answer) for t in traces[1:]]
                for name, traces in draws.items()
            }
            answers = {name: traces[0].answer for name, traces in draws.items()}
            values = teach(editor, ruleset, values, further, teacher, answers)
        elif is_agent:
            editor.written.notes.append(starting_rules_note(ruleset))
        for name, value in values.items():
            try:
                editor.put_fixture(Subject(ruleset, name), value)
            except BadFile as error:
                line = draws[name][0].line if name in draws else None
                raise (BadFile(path, f"{name}: {error.cause}", line) if line else error) from None
    return editor.written


def _read(
    editor: Editor, ruleset: str, path: str, shape: str | None, learning: bool
) -> dict[str, list[Trace]]:
    editor.suite.ruleset(ruleset)
    editor.require_open(ruleset)
    draws: dict[str, list[Trace]] = {}
    for trace in read_traces(path, shape):
        with faults_of(path, trace.line):
            if trace.id is None:
                raise ValueError("this run has no id, and a fixture needs one")
            require_id(trace.id)
            if trace.input is UNSET and trace.id not in draws:
                raise ValueError(f"{trace.id} has no input")
            if trace.outcome.error:
                raise ValueError(f"{trace.id} ended in an error, which cannot be an expectation")
            if trace.id in draws and not learning:
                first = draws[trace.id][0].line
                raise ValueError(
                    f"the id {trace.id} is on line {first} too; to learn rules from such draws, use --learn"
                )
        draws.setdefault(trace.id, []).append(trace)
    return draws


def _value(trace: Trace) -> dict[str, Json]:
    expect = expectation_of(trace.outcome)
    optional = {"description": trace.description, "tags": list(trace.tags), "expect": expect}
    return {"input": trace.input} | {key: item for key, item in optional.items() if item}
