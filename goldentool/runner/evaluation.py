"""The fourth step: from an execution to its findings, in layers, the cheapest first."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import UNSET

from goldentool.compare.check import Layer, check_of, findings_of
from goldentool.compare.checks.schema import breaches
from goldentool.compare.checks.use import PluginCheck
from goldentool.compare.contracts import Schema
from goldentool.compare.evidence import Evidence
from goldentool.compare.expectation import changes
from goldentool.compare.precedence import describe
from goldentool.compare.tools import settings_for
from goldentool.compare.walk import Question
from goldentool.core.checks import CheckEntry
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.findings import Demand, Finding, Place
from goldentool.core.outcome import Outcome
from goldentool.core.paths import format_path
from goldentool.core.recording import Call
from goldentool.core.run import Remarks
from goldentool.core.spending import Meter
from goldentool.core.values import Json
from goldentool.runner.endings import Execution
from goldentool.runner.jobs import Job, JobContent, plugins_of
from goldentool.runner.lookalikes import Noticed
from goldentool.runner.slot import JobSlot
from goldentool.runner.world import JobWorld


class Evaluation(NamedTuple):
    """The findings that came before an `error` are kept. `calls` are those of judges and critics."""

    findings: Sequence[Finding] = ()
    error: str | None = None
    calls: Sequence[Call] = ()
    remarks: Remarks = Remarks()


def load_plugins(job: Job) -> None:
    """One that is missing is an error even where equal values would not need it, and costs no call."""
    for plugin in job.ruleset.plugins + plugins_of(job.fixture):
        plugin.loaded()
    for entry in job.fixture.checks if job.fixture.expected.failure else ():
        if _needs_output(entry):
            raise NoVerdict(
                f"it expects a failure, so its check {entry.requirement!r} has no output to check"
            )


def _needs_output(entry: CheckEntry) -> bool:
    check = check_of(entry)
    return (check.loaded() if isinstance(check, PluginCheck) else check).needs_output


def evaluate(content: JobContent, execution: Execution, slot: JobSlot) -> Evaluation:
    job, outcome = content.job, execution.outcome
    world = JobWorld(content, slot, outcome, execution.calls)
    findings = list(execution.findings)
    error, idle, lookalikes = execution.error, None, job.ruleset.lookalikes
    key = lookalikes.key(job.fixture, outcome) if job.misread == () and not error else None
    noticed = lookalikes.get(key)
    try:
        if not error and (outcome.output is not UNSET or outcome.failure):
            findings += _contract(job, outcome)
            questions: list[Question] = []
            if job.fixture_id and not noticed:
                comparison = changes(job.ruleset.file, job.fixture, outcome, job.input)
                findings += comparison.findings
                questions = comparison.questions
                if job.fixture.expect and not job.fixture.expect.failure and not outcome.failure:
                    idle = tuple(map(describe, comparison.unmatched))
            _layers(job, execution, questions, world, findings)
    except GoldenError as fault:
        error = fault
    if not noticed:
        doubts = job.ruleset.sceptic.of_fixture(job.fixture_id, job.fixture, outcome, job.misread)
        noticed = Noticed(idle, tuple(doubts))
        lookalikes.note(None if idle is None else key, noticed)
    unread = outcome.unread.tools or outcome.unread.reply
    warnings = (*execution.warnings, *([unread] if unread else ()), *world.warnings)
    remarks = Remarks(
        warnings, noticed.idle_rules, execution.unrecorded, noticed.doubts, tuple(world.critics)
    )
    calls = world.client.cassette.calls if world.client else ()
    return Evaluation(findings, str(error) if error else None, calls, remarks)


def _layers(
    job: Job, execution: Execution, questions: list[Question], world: JobWorld, findings: list[Finding]
) -> None:
    outcome, expected = execution.outcome, job.fixture.expected.output
    tool_rules = job.ruleset.file.compare_tools or job.fixture.compare_tools
    tools = settings_for(job.ruleset.file, job.fixture) if tool_rules else None
    pattern, common = (tools.error_pattern, tools.common_errors) if tools else (None, None)
    meter = partial(_meter, job, execution)
    evidence = Evidence(job.input, outcome, world, expected, pattern, execution.before, common, meter)
    later: list[CheckEntry] = []
    for entry in job.checks:
        if outcome.output is not UNSET or not _needs_output(entry):
            if check_of(entry).layer is Layer.DETERMINISTIC:
                findings += findings_of(entry, evidence)
            else:
                later.append(entry)
    if not (later or questions):
        return

    def failed() -> bool:
        return any(finding.fails for finding in findings)

    def apply(layer: Layer) -> None:
        for entry in later:
            if check_of(entry).layer is layer and not (layer is Layer.MODELS and failed()):
                findings.extend(findings_of(entry, evidence))

    if job.fixture_id is None and failed():
        return
    apply(Layer.EFFECTS)
    for question in sorted(questions, key=lambda question: question.rule.cost):
        path = format_path(question.spot.there)
        if not failed() and (difference := question.rule.ask(question.pair, path, world)):
            findings.append(question.finding(difference))
    apply(Layer.MODELS)


def _meter(job: Job, execution: Execution) -> Meter:
    from goldentool.runner.measuring import meter_of

    return meter_of(job, execution)


def _contract(job: Job, outcome: Outcome) -> Iterator[Finding]:
    """A fixture's input is not judged: where it does not fit, that is drift."""
    schemas, given, is_trace = job.ruleset.schemas, job.given, job.fixture_id is None
    if is_trace and given and given.has_goal and _is_empty(given.input):
        yield Demand("violation", "contract", "input", "has a goal").broken(
            "$", "the goal is missing or empty"
        )
    if is_trace and schemas.input and job.input is not UNSET:
        yield from _breaches("input", schemas.input, job.input)
    if schemas.output and outcome.output is not UNSET:
        yield from _breaches("output", schemas.output, outcome.output)


def _breaches(side: Place, schema: Schema, value: Json) -> Iterator[Finding]:
    for breach in breaches(schema, value):
        demand = Demand("violation", "contract", side, f"fits the {side} contract")
        yield demand.broken(breach.path, breach.message, actual=breach.actual)


def _is_empty(goal: Json) -> bool:
    if isinstance(goal, dict) and "turns" in goal:
        return all(map(_is_empty, goal["turns"]))
    return goal is UNSET or not goal or (isinstance(goal, str) and not goal.strip())
