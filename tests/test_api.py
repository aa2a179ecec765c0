import dataclasses
import sys

import pytest

import goldentool
from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET


def test_importing_the_package_loads_nothing_else(empty):
    script = "import sys; before = set(sys.modules); import goldentool; print(*set(sys.modules) - before)"
    assert empty.sh(sys.executable, "-c", script).out.split() == ["goldentool"]


def test_the_promised_names():
    assert goldentool.__all__ == ["Finding", "Fixture", "GoldenError", "Ruleset", "Verdict", "load_ruleset"]
    assert all(getattr(goldentool, name).__name__ == name for name in goldentool.__all__)
    assert not hasattr(goldentool, "Engine")


def test_a_verdict_has_the_findings_and_the_message_of_the_command(triage):
    ruleset = goldentool.load_ruleset("triage", triage.root / "golden")
    (fixture,) = ruleset.fixtures()
    assert (ruleset.name, ruleset.version, fixture.id, fixture.input) == (
        "triage",
        1,
        "double-charge",
        TICKET,
    )
    assert ruleset.check(fixture, dataclasses.make_dataclass("Answer", ANSWER)(**ANSWER))
    wrong = ANSWER | {"next_action": "reply"}
    verdict = ruleset.check("double-charge", wrong)
    assert (bool(verdict), verdict.passed, verdict.status) == (False, False, "failed")
    assert [(f.path, f.expected, f.actual) for f in verdict.findings] == [
        ("$.next_action", "refund", "reply")
    ]
    assert "no last batch" in triage("run", "--failed", code=2).err
    triage.lines("outputs.jsonl", {"id": fixture.id, "output": wrong})
    assert triage("run", "--outputs", "outputs.jsonl", code=1).out.startswith(verdict.message + "\n\n")


def test_failures_and_tool_calls_are_checked(triage):
    triage.set(RULESET, failure_codes={"EMPTY_TICKET": "No text."})
    calls = [{"name": "find_order", "args": {"id": 4471}}]
    triage.set(FIXTURE, expect={"failure": "EMPTY_TICKET", "tools": calls})
    ruleset = goldentool.load_ruleset("triage", triage.root)
    assert ruleset.check("double-charge", failure="EMPTY_TICKET", tools=calls)
    assert ruleset.check("double-charge", failure="EMPTY_TICKET", tools=[]).status == "failed"
    assert ruleset.check("double-charge", None, tools=calls).status == "failed"
    unknown = ruleset.check("double-charge", failure="OTHER", tools=calls)
    assert (unknown.status, bool(unknown)) == ("error", False)
    assert "OTHER" in unknown.error


def test_bad_usage_raises_with_the_cause(triage):
    ruleset = goldentool.load_ruleset("triage", triage.root)
    for cause, call in {
        "no ruleset 'other'": lambda: goldentool.load_ruleset("other", triage.root),
        "not a ruleset's name": lambda: goldentool.load_ruleset("*", triage.root),
        "is not a folder": lambda: goldentool.load_ruleset("triage", triage.root / "gone"),
        "v1": lambda: goldentool.load_ruleset("triage@v1", triage.root),
        "no fixture triage/other": lambda: ruleset.check("other", ANSWER),
        "either an output or failure": lambda: ruleset.check("double-charge"),
        "value of type object": lambda: ruleset.check("double-charge", object()),
        "Out of range": lambda: ruleset.check("double-charge", float("nan")),
        "needs a name": lambda: ruleset.check("double-charge", ANSWER, tools=[{}]),
    }.items():
        with pytest.raises(goldentool.GoldenError, match=cause):
            call()
