"""Making fixtures from a file of inputs, by calling the target on each."""

from contextlib import suppress
from typing import NamedTuple

from msgspec import UNSET

from goldentool.audit.editor import Editor, Written, editing
from goldentool.authoring.called import Answered, answered, put_answered
from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile, GoldenError, Refused, faults_of
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.names import require_id
from goldentool.core.plain import count
from goldentool.core.report import Result, Usage
from goldentool.core.values import Json, equal
from goldentool.importers.naming import id_for
from goldentool.importers.questions import read_questions
from goldentool.importers.reading import RunFile
from goldentool.learning.teaching import Teacher
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.endings import no_target
from goldentool.runner.progress import Progress
from goldentool.store.lines import name_of
from goldentool.store.project import Project
from goldentool.store.yaml.typed import convert

_ERRORS_AT_THE_START = 3  # after which the fault is taken to be the target's or the key's


class Questionnaire(NamedTuple):
    """The fixtures to make, as yet with no answer. `present` inputs are fixtures already."""

    ruleset: str
    values: dict[str, dict[str, Json]]
    present: int
    warnings: list[str]


class Harvest(NamedTuple):
    """`errors` say why an input that was tried became no fixture."""

    written: Written
    answers: dict[str, Answered]
    errors: dict[str, str]
    usage: Usage | None
    interrupted: bool


def questionnaire(project: Project, ruleset: str, file: RunFile, replace: bool) -> Questionnaire:
    """Whatever would refuse the fixtures is found here, before any call is paid for."""
    editor, path = Editor(project), name_of(file.path)
    rules, _ = editor.suite.ruleset(ruleset), editor.author
    if not rules.target:
        raise no_target(ruleset)
    is_conversation = rules.conversation or rules.target.written.conversation
    account, values = Account(file.ignored, wants_expectations=True), dict[str, dict[str, Json]]()
    for trace in read_questions(file, account):
        with faults_of(path, trace.line):
            require_id(name := str(id_for(trace)))
        given = {"turns": [trace.input]} if is_conversation and isinstance(trace.input, str) else trace.input
        if name in values and not equal(values[name]["input"], given):
            raise BadFile(path, f"the id {name} is given to two inputs", trace.line)
        if name in values:
            account.note("", "an input that is there twice is asked once")
        if trace.outcome.output is not UNSET:
            account.note("", "its outputs are not used, since --call expects what the target gives now")
        own = {"description": trace.description, "tags": list(trace.tags)}
        values[name] = {key: item for key, item in own.items() if item} | trace.stated | {"input": given}
        convert(values[name], FixtureFile, f"{path}: {name}")
    present = values.keys() & editor.suite.fixture_paths(ruleset).keys()
    editor.require_new([Subject(ruleset, name) for name in values if name not in present])
    for name in present:
        old = editor.fixture_value(Subject(ruleset, name))
        if replace:
            values[name] = {key: item for key, item in old.items() if key != "expect"} | values[name]
        elif not equal(old["input"], values.pop(name)["input"]):
            raise BadFile(path, f"{ruleset}/{name} exists with another input; --replace replaces it")
    for name in values:
        editor.require_editable(Subject(ruleset, name))
    return Questionnaire(ruleset, values, 0 if replace else len(present), account.warnings(path))


def ask_and_keep(
    project: Project,
    asked: Questionnaire,
    rationale: str,
    max_calls: int | None,
    progress: Progress,
    teacher: Teacher | None,
) -> Harvest:
    """An error, the cap or Ctrl-C loses no answer that is in already."""
    suite, answers, errors = project.work_tree(), dict[str, Answered](), dict[str, str]()
    cap = suite.config.limits.max_calls if max_calls is None else max_calls
    limit = "" if cap is None else f"; at most {count(cap, 'live call')}"
    progress.announce(f"calling the target on {count(len(asked.values), 'input')}{limit}")
    runner, interrupted = BatchRunner(project, suite.config, Mode.RENEW, cap, progress=progress), True
    with suppress(KeyboardInterrupt), runner:
        progress.begin(len(asked.values))
        for name, value in asked.values.items():
            subject = Subject(asked.ruleset, name)
            is_capped = cap is not None and runner.usage is not None and runner.usage.calls >= max(cap, 1)
            if is_capped or (not answers and len(errors) == _ERRORS_AT_THE_START):
                break
            try:
                answers[name] = answered(runner, subject, value, _documents(project, subject, value))
            except Refused as error:
                errors[name] = str(error).removeprefix("there is nothing to expect: ")
            progress.advance(Result(subject.label, "", 0, "error" if name in errors else "passed", []))
        interrupted = False
    progress.end()
    written = _write(project, asked.ruleset, answers, rationale, None if interrupted else teacher, errors)
    kept = {name: answer for name, answer in answers.items() if name not in errors}
    return Harvest(written, kept, errors, runner.usage, interrupted)


def _documents(project: Project, subject: Subject, value: dict[str, Json]) -> dict[str, bytes]:
    """Those of a fixture that is being replaced."""
    if not value.get("documents"):
        return {}
    editor = Editor(project)
    return editor.content.documents(subject, editor.suite.fixture(subject))


def _write(
    project: Project,
    ruleset: str,
    answers: dict[str, Answered],
    rationale: str,
    teacher: Teacher | None,
    errors: dict[str, str],
) -> Written:
    """If they cannot be written together, each half is tried, so that one that is refused costs no other."""
    try:
        with editing(project, rationale) as editor:
            put_answered(editor, ruleset, answers, teacher)
        return editor.written
    except (GoldenError, KeyboardInterrupt) as error:
        if teacher or isinstance(error, KeyboardInterrupt):
            return _write(project, ruleset, answers, rationale, None, errors)
        if len(answers) <= 1:
            errors |= dict.fromkeys(answers, str(error))
            return Written()
    items, middle = list(answers.items()), len(answers) // 2
    first, second = (
        _write(project, ruleset, dict(half), rationale, None, errors)
        for half in (items[:middle], items[middle:])
    )
    return Written(
        first.entries + second.entries, first.warnings + second.warnings, first.notes or second.notes
    )
