"""Adding a fixture that expects what its target gives now."""

from collections.abc import Callable
from typing import NamedTuple

from goldentool.audit.editor import Editor, Written, editing
from goldentool.authoring.fixtures import FixtureFields, starting_rules_note
from goldentool.authoring.rulesets import allow
from goldentool.core.errors import Refused
from goldentool.core.fixture import FixtureFile, expectation_of
from goldentool.core.layout import Subject
from goldentool.core.recording import Call
from goldentool.core.report import Usage
from goldentool.core.values import Json, to_json
from goldentool.learning.teaching import Teacher, teach
from goldentool.recording.mode import Mode
from goldentool.recording.pinning import unpinned
from goldentool.redaction.runs import call_values, outcome_values, redacted_calls, require_no_secret
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.progress import Progress
from goldentool.store.project import Project
from goldentool.store.yaml.typed import convert


class Answered(NamedTuple):
    """A fixture that expects what its target gave, with its redacted recording."""

    value: dict[str, Json]
    documents: dict[str, bytes]
    calls: list[Call]
    warnings: list[str]
    unrecorded: tuple[str, ...]


def answered(
    runner: BatchRunner, subject: Subject, value: dict[str, Json], documents: dict[str, bytes]
) -> Answered:
    """What `value` expects already stays. Raises Refused if the target gave nothing to expect."""
    content, execution = runner.call(subject.ruleset, convert(value, FixtureFile, subject.path), documents)
    redactor, outcome = runner.resources.redactor, execution.outcome
    if error := execution.error and str(execution.error):
        raise Refused(f"there is nothing to expect: {redactor.scan([error]).message(error)}")
    expect, stated = expectation_of(outcome, empty_tools=False), value.get("expect", {})
    if stated.keys() & {"output", "failure"}:
        expect = {key: item for key, item in expect.items() if key not in ("output", "failure")}
    expected = to_json(expect := expect | stated)
    values = [content.job.input, *outcome_values(outcome), *call_values(execution.calls)]
    found = redactor.scan(values, lambda text: content.owns(text) or to_json(text)[1:-1] in expected)
    require_no_secret(expect, found)
    calls = redacted_calls(execution.calls, found)
    warnings = list(unpinned(calls, content.job.ruleset.file.requests))
    if why := outcome.unread.tools:
        warnings.append(f"no tool calls are expected, because {why}")
    if (reply := outcome.reply) and reply.finish_reason not in ("stop", "tool_calls"):
        warnings.append(f"the model's reply ended with {reply.finish_reason}, and that is now expected")
    marked = {"origin": "decided" if stated else "recorded"} | value
    return Answered(marked | {"expect": expect}, documents, calls, warnings, execution.unrecorded)


def put_answered(editor: Editor, ruleset: str, answers: dict[str, Answered], teacher: Teacher | None) -> None:
    """`teacher` is asked about starting rules, if the target called a tool."""
    values = {name: answer.value for name, answer in answers.items()}
    if any(value["expect"].get("tools") for value in values.values()):
        if teacher:
            calls = [call for answer in answers.values() for call in answer.calls]
            values = teach(editor, ruleset, values, {}, teacher, recorded=calls)
        else:
            selector = ruleset if len(answers) > 1 else f"{ruleset}/{min(answers)}"
            editor.written.notes.append(starting_rules_note(selector))
    for name, value in values.items():
        if answer := answers.get(name):
            editor.put_fixture(Subject(ruleset, name), value, documents=answer.documents, calls=answer.calls)
            editor.written.warnings += answer.warnings
        else:
            editor.put_fixture(Subject(ruleset, name), value)
    allow(editor, ruleset, list(dict.fromkeys(at for answer in answers.values() for at in answer.unrecorded)))


def add_by_calling(
    project: Project,
    subject: Subject,
    fields: FixtureFields,
    max_calls: int | None,
    approve: Callable[[Json], str],
    progress: Progress,
    teacher: Teacher | None = None,
) -> tuple[Written, Usage | None]:
    """`approve` is shown the expectation, and gives the rationale or raises."""
    trial_run = Editor(project)
    trial_run.require_new([subject])
    trial_run.require_editable(subject)
    value = fields.applied_to({}, trial_run, subject.ruleset)
    documents = {name: data for name, data in fields.documents.items() if data is not None}
    with BatchRunner(project, trial_run.suite.config, Mode.RENEW, max_calls, progress=progress) as runner:
        answer = answered(runner, subject, value, documents)
    with editing(project, approve(answer.value["expect"])) as editor:
        editor.require_new([subject])
        put_answered(editor, subject.ruleset, {subject.name: answer}, teacher)
    return editor.written, runner.usage
