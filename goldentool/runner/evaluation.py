"""Judging an outcome in layers, cheapest first."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.check import Layer
from goldentool.compare.checks.schema import breaches
from goldentool.compare.evidence import Evidence
from goldentool.compare.expectation import changes
from goldentool.compare.tools import settings_for
from goldentool.compare.walk import Comparison
from goldentool.core.findings import Finding, Place
from goldentool.core.values import Json
from goldentool.runner.execution import Trial
from goldentool.runner.world import TrialWorld


def judge(trial: Trial, findings: list[Finding]) -> None:
    """Findings go into the caller's list, so that those before an error are not lost."""
    bench, fixture, outcome = trial.case.bench, trial.fixture, trial.outcome
    is_trace = trial.case.fixture_id is None
    world = TrialWorld(trial)
    findings += _contract(trial, is_trace)
    comparison = Comparison() if is_trace else changes(bench.ruleset, fixture, outcome, trial.input)
    findings += comparison.findings
    if fixture.expect and not fixture.expect.failure and not outcome.failure:
        bench.note_unmatched(comparison.unmatched)
    tool_rules = bench.ruleset.compare_tools, fixture.compare_tools
    error_pattern = settings_for(*tool_rules).error_pattern if any(tool_rules) else None
    evidence = Evidence(trial.input, outcome, world, error_pattern)
    checks = [
        check for check in bench.checks(fixture) if outcome.output is not UNSET or not check.needs_output
    ]

    def failed() -> bool:
        return any(finding.fails for finding in findings)

    for check in checks:
        if check.layer is Layer.DETERMINISTIC:
            findings += check.findings(evidence)
    if is_trace and failed():
        return
    for check in checks:
        if check.layer is Layer.EFFECTS:
            findings += check.findings(evidence)
    for question in sorted(comparison.questions, key=lambda question: question.rule.technique == "judge"):
        if not failed() and (difference := world.answer(question)):
            findings.append(question.finding(difference))
    for check in checks:
        if check.layer is Layer.MODELS and not failed():
            findings += check.findings(evidence)


def _contract(trial: Trial, is_trace: bool) -> Iterator[Finding]:
    """A fixture's input is not judged: where it does not fit, that is drift."""
    schemas, given = trial.case.bench.schemas, trial.case.given
    if is_trace and given and given.has_goal and _is_empty(given.input):
        yield _violation("input", "$", "has a goal", "the goal is missing or empty")
    for place, schema, value in (
        ("input", schemas.input, trial.input if is_trace else UNSET),
        ("output", schemas.output, trial.outcome.output),
    ):
        for breach in breaches(schema, value) if schema and value is not UNSET else ():
            side: Place = "input" if place == "input" else "output"
            yield _violation(side, breach.path, f"fits the {side} contract", breach.message, breach.actual)


def _is_empty(goal: Json) -> bool:
    if isinstance(goal, dict) and "turns" in goal:
        return all(map(_is_empty, goal["turns"]))
    return goal is UNSET or not goal or (isinstance(goal, str) and not goal.strip())


def _violation(place: Place, path: str, requirement: str, message: str, actual: Json = UNSET) -> Finding:
    return Finding(
        kind="violation",
        technique="contract",
        place=place,
        path=path,
        severity="major",
        requirement=requirement,
        actual=actual,
        message=message,
    )
