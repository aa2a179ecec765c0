"""Adding a fixture that expects what its target gives now."""

from collections.abc import Callable

from goldentool.audit.editor import Editor, Written, editing
from goldentool.authoring.fixtures import FixtureFields, starting_rules_note
from goldentool.authoring.rulesets import allow
from goldentool.core.errors import Refused
from goldentool.core.fixture import FixtureFile, expectation_of
from goldentool.core.layout import Subject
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


def add_by_calling(
    project: Project,
    subject: Subject,
    fields: FixtureFields,
    max_calls: int | None,
    approve: Callable[[Json], str],
    progress: Progress,
    teacher: Teacher | None = None,
) -> tuple[Written, Usage | None]:
    """`approve` is shown the expectation, and gives the rationale or raises.

    `teacher` is asked about starting rules, if the target called a tool.
    """
    trial_run = Editor(project)
    trial_run.require_new([subject])
    trial_run.require_editable(subject)
    value = fields.applied_to({}, trial_run, subject.ruleset)
    documents = {name: data for name, data in fields.documents.items() if data is not None}
    with BatchRunner(project, trial_run.suite.config, Mode.RENEW, max_calls, progress=progress) as runner:
        fixture = convert(value, FixtureFile, subject.path)
        content, execution = runner.call(subject.ruleset, fixture, documents)
    redactor = runner.resources.redactor
    if error := execution.error and str(execution.error):
        raise Refused(f"there is nothing to expect: {redactor.scan([error]).message(error)}")
    expect = expectation_of(execution.outcome, empty_tools=False) | value.get("expect", {})
    expected = to_json(expect)
    values = [content.job.input, *outcome_values(execution.outcome), *call_values(execution.calls)]
    found = redactor.scan(values, lambda text: content.owns(text) or to_json(text)[1:-1] in expected)
    require_no_secret(expect, found)
    rationale = approve(expect)
    with editing(project, rationale) as editor:
        editor.require_new([subject])
        calls = redacted_calls(execution.calls, found)
        editor.written.warnings += unpinned(calls, content.job.ruleset.file.requests)
        taught = {subject.name: value | {"expect": expect}}
        if expect.get("tools") and teacher:
            taught = teach(editor, subject.ruleset, taught, {}, teacher, recorded=calls)
        elif expect.get("tools"):
            editor.written.notes.append(starting_rules_note(subject.label))
        editor.put_fixture(subject, taught.pop(subject.name), documents=documents, calls=calls)
        for name, other in taught.items():
            editor.put_fixture(Subject(subject.ruleset, name), other)
        allow(editor, subject.ruleset, execution.unrecorded)
        if why := execution.outcome.unread.tools:
            editor.written.warnings.append(f"no tool calls are expected, because {why}")
        if (reply := execution.outcome.reply) and reply.finish_reason not in ("stop", "tool_calls"):
            editor.written.warnings.append(
                f"the model's reply ended with {reply.finish_reason}, and that is now expected"
            )
    return editor.written, runner.usage
