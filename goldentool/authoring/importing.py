"""Making fixtures from a file of approved runs."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import UNSET, structs

from goldentool.audit.editor import Editor, Written, editing
from goldentool.audit.validation import require_runnable
from goldentool.authoring.cassettes import record_namesake, recording_of
from goldentool.authoring.fixtures import starting_rules_note
from goldentool.authoring.import_preview import SHOWN, ImportPreview
from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile, faults_of
from goldentool.core.fixture import KEY_ORDER, FixtureFile, expectation_of
from goldentool.core.layout import Subject
from goldentool.core.names import require_id
from goldentool.core.origins import expecting
from goldentool.core.outcome import Trace
from goldentool.core.values import Json, equal
from goldentool.importers.naming import id_for
from goldentool.importers.reading import RunFile, read_traces
from goldentool.store.lines import name_of
from goldentool.store.project import Project
from goldentool.store.yaml.typed import convert

if TYPE_CHECKING:
    from goldentool.learning.teaching import Teacher


def import_runs(
    project: Project,
    ruleset: str,
    file: RunFile,
    replace: bool,
    rationale: str,
    teacher: "Teacher | None",
    offer: "Teacher | None" = None,
) -> Written:
    """With a `teacher`, lines with one id are draws: the first is stored, and rules are learned from all.

    With no teacher, `offer` is asked whether an agent's runs should get starting rules.
    """
    if recorded := record_namesake(project, ruleset, file, replace, rationale):
        return recorded
    with editing(project, rationale) as editor:
        account, path = Account(file.ignored, wants_expectations=True), name_of(file.path)
        draws: dict[str, list[Trace]] = {}
        _read(editor, ruleset, file, account, teacher is not None, draws)
        values = _values(editor, ruleset, path, draws, replace)
        editor.written.warnings += account.warnings(path)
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
                subject = Subject(ruleset, name)
                calls = recording_of(editor, subject, value, draws.get(name, [])[:1])
                editor.put_fixture(subject, value, calls=calls)
            except BadFile as error:
                line = draws[name][0].line if name in draws else None
                raise (BadFile(path, f"{name}: {error.cause}", line) if line else error) from None
    return editor.written


def preview_import(
    project: Project, ruleset: str, file: RunFile, replace: bool, learning: bool
) -> ImportPreview:
    """Nothing is written, and no rule is learned."""
    editor, path = Editor(project), name_of(file.path)
    account = Account(file.ignored, wants_expectations=True)
    draws: dict[str, list[Trace]] = {}
    refusal = None
    try:
        _read(editor, ruleset, file, account, learning, draws)
        for name, value in _values(editor, ruleset, path, draws, replace).items():
            place = f"{path}:{draws[name][0].line}: {name}"
            require_runnable(editor.suite.ruleset(ruleset), convert(value, FixtureFile, place), place)
    except BadFile as error:
        if not draws:
            raise
        refusal = error
    first = [(f"{ruleset}/{name}", ts[0].line, _value(ts[0])) for name, ts in islice(draws.items(), SHOWN)]
    left_out = list(account.unknown_names), list(account.passed_over)
    runs = sum(map(len, draws.values()))
    return ImportPreview(account.format, runs, len(draws), first, *left_out, account.warnings(path), refusal)


def _read(
    editor: Editor,
    ruleset: str,
    file: RunFile,
    account: Account,
    learning: bool,
    draws: dict[str, list[Trace]],
) -> None:
    editor.suite.ruleset(ruleset)
    editor.require_open(ruleset)
    for trace in read_traces(file.path, file.format, file.maps, account):
        name = id_for(trace)
        with faults_of(name_of(file.path), trace.line):
            if trace.outcome.error:
                raise ValueError(f"{name or 'this run'} ended in an error, which cannot be an expectation")
            if name is None:
                raise ValueError("this run has neither an id nor an input, and a fixture needs both")
            require_id(name)
            if trace.input is UNSET and name not in draws and "input" not in trace.stated:
                raise ValueError(f"{name} has no input")
            if name in draws and not learning:
                same = f"the id {name}" if trace.id else "the same input"
                first = draws[name][0].line
                raise ValueError(
                    f"{same} is on line {first} too; to learn rules from such draws, use --learn"
                )
        for note in _notes(trace):
            account.note("", note)
        draws.setdefault(name, []).append(trace)


def _notes(trace: Trace) -> Iterator[str]:
    outcome, stated = trace.outcome, trace.stated.get("expect", {})
    if outcome.unread.tools:
        yield f"no tool calls are expected of a run in which {outcome.unread.tools}"
    if outcome.reply and outcome.reply.finish_reason == "length" and "output" not in stated:
        yield "a model's reply was cut off by its token limit, and that is now expected"
    if "output" in stated and outcome.output is not UNSET and not equal(stated["output"], outcome.output):
        yield "where a run's output is not the one that the file expects, the expected one is used"
    if trace.input is UNSET and "input" in trace.stated:
        yield "results do not repeat their inputs; import the requests with --replace to fill those in"


def _values(
    editor: Editor, ruleset: str, path: str, draws: dict[str, list[Trace]], replace: bool
) -> dict[str, dict[str, Json]]:
    subjects = {name: Subject(ruleset, name) for name in draws}
    existing = editor.suite.fixture_paths(ruleset)
    if not replace and (taken := next((name for name in draws if name in existing), None)):
        cause = f"{ruleset}/{taken} exists already; --replace replaces it"
        raise BadFile(path, cause, draws[taken][0].line)
    editor.require_new([subject for name, subject in subjects.items() if name not in existing])
    editor.ledger.cover(subjects.values())
    values = {}
    for name, (trace, *_) in draws.items():
        old = editor.fixture_value(subjects[name]) if name in existing else {}
        kept = {"input": old["input"]} if trace.input is UNSET and "input" in old else {}
        trace = structs.replace(
            trace, outcome=editor.suite.ruleset(ruleset).shaped(trace.outcome, trace.input)
        )
        new = _value(trace)
        if "expect" in new:
            old = expecting(old, new["expect"], "decided" if trace.stated.get("expect") else "recorded")
        values[name] = old | new | kept
    return values


def _value(trace: Trace) -> dict[str, Json]:
    """What the file expects goes before what its run did."""
    expect, stated = expectation_of(trace.outcome), trace.stated.get("expect", {})
    if trace.outcome.unread.tools:
        expect.pop("tools", None)
    if stated.keys() & {"output", "failure"}:
        expect = {"tools": expect["tools"]} if "tools" in expect else {}
    given = {} if trace.input is UNSET else {"input": trace.input}
    value = {"description": trace.description, "tags": list(trace.tags)} | trace.stated | given
    value["expect"] = expect | stated
    return {key: value[key] for key in KEY_ORDER if key in value and (value[key] or key == "input")}
