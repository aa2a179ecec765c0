import re
import signal
import sqlite3
import subprocess
import time

import pytest

from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET

FIXTURES = "golden/rulesets/triage/fixtures"


def line(name="double-charge", **changed):
    return {"id": name, "output": ANSWER | changed}


def test_the_json_report_has_the_promised_form(triage):
    fact = {"path": "$.summary", "pattern": r"\b\d{4}\b", "equals": "4471", "only": True}
    triage.set(
        RULESET,
        checks=[
            {"name": "order", "contains": "never"},
            {"name": "short", "length": {"max": 1}, "severity": "minor"},
        ],
    )
    triage.set(
        FIXTURE,
        compare={"$.summary": "prose"},
        checks=[{"name": "order", "severity": "critical", "fact": fact}],
    )
    triage.lines(
        "out.jsonl", line(summary="Charged twice", next_action="reply"), line(summary="Charged twice: #4471")
    )
    before = triage.files()
    report = triage.report("--outputs", "../out.jsonl", code=1, cwd="golden", env={"CI": "true"})
    assert triage.files() == before
    assert (report["format"], report["summary"]) == (1, {"passed": 1, "failed": 1, "errors": 0, "erased": 0})
    assert (
        report["fixtures"][0].items()
        >= {"fixture": "triage/double-charge", "status": "failed", "pass_rate": 0.5}.items()
    )
    assert [(result["draw"], result["status"]) for result in report["results"]] == [
        (0, "failed"),
        (1, "passed"),
    ]
    assert {
        (f["kind"], f["technique"], f["path"], f["severity"]) for f in report["results"][0]["findings"]
    } == {
        ("change", "prose", "$.summary", "major"),
        ("change", "exact", "$.next_action", "major"),
        ("violation", "fact", "$.summary", "critical"),
        ("violation", "length", "$", "minor"),
    }
    database = sqlite3.connect(triage.root / ".git/goldentool/results.sqlite")
    assert "Charged" not in "".join(database.iterdump())
    assert "Charged twice" in triage("runs", "show", report["results"][0]["run"]).out


def test_nothing_to_run_is_exit_2_with_the_cause(triage):
    triage("new", "bare")
    for arguments, cause in (
        (["triage/double-chrage"], "did you mean triage/double-charge?"),
        (["triage", "nope"], "there is no ruleset 'nope'"),
        (["bare"], "has no fixtures"),
        (["--repeat", "0"], "--repeat"),
        (["--failed"], "no last batch"),
        (["--outputs", "gone.jsonl"], "gone.jsonl"),
    ):
        assert cause in triage("run", *arguments, code=2).err
    triage.write(f"{FIXTURES}/idle.yml", "input: x\n")
    assert (
        "idle.yml: nothing can fail this fixture" in triage("run", "triage", code=2, env={"CI": "true"}).err
    )


def test_a_missing_output_is_an_error_and_an_unknown_id_is_named(triage):
    triage.lines("out.jsonl", line("stranger"))
    done = triage("run", "--outputs", "out.jsonl", "--format", "json", code=1)
    assert done.json["summary"]["errors"] == 1
    assert "stranger" in done.err


def test_one_fixture_that_never_passes_fails_the_batch_and_can_be_run_alone(triage):
    names = [f"case-{n}" for n in range(10)]
    for name in names:
        triage.write(f"{FIXTURES}/many/{name}.yaml", f"input: {TICKET}\nexpect: {{output: {ANSWER}}}\n")
    triage.replace(f"{FIXTURES}/many/case-7.yaml", "refund", "reply")
    done = triage("run", "triage/many", "--repeat", 5, "--jobs", 3, code=1)
    assert "FAIL  triage/many/case-7  0 of 5 passed" in done.out
    assert "5 failed, 45 passed" in done.out
    assert [fixture["fixture"] for fixture in triage.report("--failed", code=1)["fixtures"]] == [
        "triage/many/case-7"
    ]
    assert len(triage.report("triage/many/case-[12]", FIXTURE)["results"]) == 3


def test_a_pass_rate_has_its_interval_and_never_covers_an_error(triage):
    triage.set(FIXTURE, min_pass_rate=0.75)
    triage.lines("out.jsonl", line(), line(), line(), line(next_action="reply"))
    [fixture] = triage.report("--outputs", "out.jsonl")["fixtures"]
    assert (fixture["status"], fixture["interval"], fixture["pass_k"]) == (
        "passed",
        [0.3006, 0.9544],
        [0.75, 0.5, 0.25, 0],
    )
    triage.lines("out.jsonl", line(), line(), line(), {"id": "double-charge", "error": "crashed"})
    assert triage.report("--outputs", "out.jsonl", code=1)["fixtures"][0]["status"] == "error"


@pytest.mark.parametrize(
    ("until", "action", "status", "code"),
    [
        ("2999-01-01", "reply", "known_failure", 0),
        ("2999-01-01", "refund", "failed", 1),
        ("2001-01-01", "reply", "failed", 1),
    ],
)
def test_a_known_failure_fails_once_it_passes_or_expires(triage, until, action, status, code):
    triage.set(FIXTURE, known_failure={"reason": "incident 12", "until": until})
    triage.lines("out.jsonl", line(next_action=action))
    report = triage.report("--outputs", "out.jsonl", code=code)
    assert (report["results"][0]["status"], report["summary"]["passed"]) == (status, 0)


def test_an_output_that_breaks_the_contract_fails_and_a_drifted_input_only_warns(triage):
    triage.set(
        RULESET, ignore=["$.summary"], contract={"input": {"required": ["lang"]}, "output": "/out.json"}
    )
    triage.write("out.json", '{"properties": {"summary": {"type": "string"}}}')
    assert "input contract: $.lang is now required" in triage("run").err
    triage.lines("out.jsonl", line(summary=5))
    [finding] = triage.report("--outputs", "out.jsonl", code=1)["results"][0]["findings"]
    assert (finding["technique"], finding["path"], finding["actual"]) == ("contract", "$.summary", 5)


def test_a_python_check_passes_fails_or_errs(triage):
    triage.write(
        "golden/rulesets/triage/mine.py",
        """
        def good(output, input): return "4471" in input["ticket"]
        def bad(output, most): return len(output) <= most, "too many keys"
        def asserts(output): assert False, "no"
        def vague(output): return "yes"
        """,
    )
    checks = [
        {"python": "mine:good"},
        {"python": {"function": "mine:bad", "args": {"most": 1}}},
        {"python": "mine:asserts"},
    ]
    triage.set(FIXTURE, checks=[*checks, *({"not": c} for c in checks), {"not": {"python": "mine:vague"}}])
    [result] = triage.report(code=1)["results"]
    assert [finding["message"] for finding in result["findings"]] == [
        "too many keys",
        "no",
        'holds, and must not: python "mine:good"',
    ]
    assert (result["status"], "return True, False" in result["error"]) == ("error", True)


def test_results_outlive_their_fixture(triage):
    run = triage.report()["results"][0]["run"]
    triage("rm", "triage/double-charge", "-m", "retired")
    assert [
        (r["run"], r["status"])
        for r in triage("runs", "list", "triage/double-charge", "--format", "json").json["runs"]
    ] == [(run, "passed")]


def many(checkout, count=900):
    for n in range(count):
        checkout.write(f"{FIXTURES}/n{n:03}.yaml", f"input: {{ticket: t{n}}}\nexpect: {{output: {ANSWER}}}\n")


def test_a_batch_that_is_spread_over_processes_gives_the_verdicts_of_one(triage):
    many(triage)
    triage.replace(f"{FIXTURES}/n007.yaml", "refund", "reply")
    triage.replace(f"{FIXTURES}/n008.yaml", "t8", "''")
    triage.set(RULESET, ignore=["$.typo"])

    def verdicts(*args):
        report = triage.report(*args, code=1, warm=True)
        results = [(r["fixture"], r["status"], r["findings"], r.get("error")) for r in report["results"]]
        return report["summary"], report["fixtures"], report["warnings"], results

    spread = verdicts("--jobs", 2)
    assert len(triage("runs", "list", "--limit", 0).out.splitlines()) == 901
    assert spread == verdicts("--jobs", 1)
    assert spread[0] == {"passed": 899, "failed": 1, "errors": 1, "erased": 0}
    assert "$.typo" in spread[2][0]
    triage.write(f"{FIXTURES}/n500.yaml", "input: 1\nexpct: 2\n")
    assert "n500.yaml:2: unknown key 'expct'" in triage("run", code=2, warm=True).err


@pytest.mark.parametrize(("others", "jobs"), [(0, "1"), (900, "2")])
def test_ctrl_c_keeps_the_finished_results(triage, others, jobs):
    many(triage, others)
    triage.write(f"{FIXTURES}/slow.yaml", "input: {ticket: slow}\nexpect: {output: 1}\n")
    triage.replace(
        "app.py",
        "    if not ticket:",
        "    if ticket == 'slow': open('begun', 'w'); __import__('time').sleep(600)\n    if not ticket:",
    )
    command = ["goldentool", "run", "--jobs", jobs]
    with subprocess.Popen(
        command,
        cwd=triage.root,
        env=triage.env,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as batch:
        while not (triage.root / "begun").exists() and batch.poll() is None:
            time.sleep(0.05)
        batch.send_signal(signal.SIGINT)
        passed = int(re.search(r"Interrupted: (\d+) passed", batch.communicate(timeout=120)[0])[1])
    assert batch.returncode == 130
    assert passed > others // 3
    assert triage("runs", "list", "--format", "json").json["total"] == passed


def test_a_verify_that_is_spread_over_processes_misses_nothing(triage):
    many(triage)
    notices = triage("verify", "--format", "json", code=1, warm=True).json["notices"]
    rejected = [notice["path"] for notice in notices if notice["level"] == "rejected"]
    assert rejected == [f"{FIXTURES}/n{n:03}.yaml" for n in range(900)]


def test_a_misspelt_schema_keyword_is_warned_of(triage):
    schema = {"requried": ["a"], "properties": {"maximun": {"maximun": 1, "nullable": True}}}
    triage.set(RULESET, contract={"output": schema})
    warnings = triage.report()["warnings"]
    assert [warning.rpartition(" ")[2] for warning in warnings] == ["'required'?", "'maximum'?"]


def test_a_ruleset_with_no_target_is_an_error_and_the_others_run(triage):
    triage("new", "bare")
    triage("add", "bare/a", "--input", "1", "--output", "1", "-m", "why")
    triage.write(f"{FIXTURE}.orig", "left by a merge tool")
    assert triage.report(code=1)["summary"] == {"passed": 1, "failed": 0, "errors": 1, "erased": 0}
    assert "has no target" in triage("run", "bare", code=2).err
    triage.write(FIXTURE.replace("fixtures/", "fixture/"), triage.read(FIXTURE))
    assert "would never read this file" in triage("verify", code=1).out
