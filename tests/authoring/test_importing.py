import re

import pytest

from tests.checkout import FIXTURE
from tests.importers.otel_samples import otlp, span
from tests.importers.peer_samples import DONE, USER, batch_result
from tests.lab import HOME

GOOD = {"id": "Hello", "input": 1, "output": 2}


def test_each_shape_becomes_a_fixture_that_its_own_line_passes(triage):
    call = {"name": "find", "args": {"id": 7}, "result": "found"}
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    triage("new", "agent")
    triage.lines(
        "runs.jsonl",
        {"id": "a/b", "input": {"q": 1}, "output": {"a": None}},
        {"id": "trace", "goal": "Find 7", "tools": [call], "final": "Done"},
        {"id": "chat", "messages": chat},
    )
    triage.write("rows.csv", "id,input,output\nrow,ask,answer\n")
    triage("import", "agent", "runs.jsonl", "-m", "approved runs")
    assert triage.report("agent", "--outputs", "runs.jsonl")["summary"]["passed"] == 3
    triage("import", "agent", "rows.csv", "-m", "agreed cases")
    assert triage.load("golden/rulesets/agent/fixtures/chat.yaml") == {
        "origin": "recorded",
        "input": {"turns": ["Hi"]},
        "expect": {"output": "Hello", "tools": []},
    }
    assert triage.load("golden/rulesets/agent/fixtures/row.yaml")["expect"] == {"output": "answer"}
    triage.git("commit", "-qm", "import")
    assert triage.notices("--base", "HEAD~1") == ""


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ({"id": "a:b"}, "runs.jsonl:2: 'a:b' is not a portable file name"),
        ({"id": "../x"}, "runs.jsonl:2: '..' is not a portable file name"),
        ({"id": "CON"}, "runs.jsonl:2: 'CON' is not a portable file name"),
        ({"id": "hello"}, "'Hello' and 'hello' differ only in letter case"),
        ({"id": "Hello/x"}, "one is the other's folder"),
        ({"id": "Hello"}, "runs.jsonl:2: the id Hello is on line 1 too"),
        ({"id": "double-charge"}, "runs.jsonl:2: triage/double-charge exists already"),
        ({"id": "x", "output": None, "failure": "UNKNOWN"}, "runs.jsonl:2: x: the failure code UNKNOWN"),
    ],
)
def test_one_bad_line_imports_nothing(triage, last, cause):
    triage.lines("runs.jsonl", GOOD, {key: item for key, item in (GOOD | last).items() if item})
    assert cause in triage.refuses("import", "triage", "runs.jsonl", "-m", "approved runs")


def test_replace_keeps_the_rest_of_a_fixture(triage):
    triage("edit", FIXTURE, "--tag", "billing", "-m", "group")
    triage.lines("runs.jsonl", GOOD | {"id": "double-charge"})
    triage("import", "triage", "runs.jsonl", "--replace", "-m", "newer runs")
    assert triage.load(FIXTURE) == {
        "tags": ["billing"],
        "input": 1,
        "expect": {"output": 2},
        "origin": "recorded",
    }


def test_what_a_file_expects_goes_before_what_its_run_did(lab):
    lab.ruleset()
    checks = [{"contains": "21"}]
    lab.checkout.lines(
        "runs.jsonl",
        {"id": "a", "input": "How long?", "output": "400", "expected": "21", "checks": checks},
        {"id": "b", "input": "How long?", "expectedOutput": "21"},
    )
    assert "the expected one is used" in lab("import", "bot", "runs.jsonl", "-m", "agreed cases").err
    fixture = {"input": "How long?", "expect": {"output": "21"}, "origin": "decided"}
    assert lab.load(f"{HOME}/fixtures/a.yaml") == fixture | {"checks": checks}
    assert lab.load(f"{HOME}/fixtures/b.yaml") == fixture


def test_a_run_with_no_usable_id_gets_one_by_which_it_is_found_again(lab):
    lab.ruleset()
    spans = [span("1", "", 1, 2, {"prompt": "Hi", "completion": "Ho"}, trace="/AECAwQFBgcICQoLDA0ODw==")]
    lab.checkout.lines("spans.jsonl", otlp(spans))
    lab.checkout.lines(
        "log.jsonl", {"q": "What's a loan?", "a": "A book."}, {"q": "What's a loan", "a": "Hm"}
    )
    for flags in (["spans.jsonl"], ["log.jsonl", "--map", "input=$.q", "--map", "output=$.a"]):
        lab("import", "bot", *flags, "-m", "approved runs")
        results = lab.run("--outputs", *flags, code=None)
    assert [
        (re.sub("-[0-9a-f]{6}$", "", id), result["status"]) for id, result in sorted(results.items())
    ] == [
        ("fc0102030405060708090a0b0c0d0e0f", "error"),
        *[("whats-a-loan", "passed")] * 2,
    ]
    assert len(lab.run("bot/fc*", "--outputs", "spans.jsonl")) == 1


def test_a_dry_run_shows_what_is_understood_and_writes_nothing(lab):
    lab.ruleset()
    lab.checkout.lines("runs.jsonl", *({"id": n, "input": "Hi", "output": "Ho", "ms": 3} for n in range(5)))
    shown = lab("import", "bot", "runs.jsonl", "--dry-run").out
    assert "5 runs" in shown and "# bot/2, from line 3\ninput: Hi\nexpect:\n  output: Ho\n" in shown
    assert "and 2 more" in shown and "Left out, not understood: ms" in shown
    lab.checkout.lines("runs.jsonl", GOOD, GOOD | {"id": "b", "error": "reset"})
    done = lab("import", "bot", "runs.jsonl", "--dry-run", code=2)
    assert "bot/Hello" in done.out and "runs.jsonl:2: b ended in an error" in done.err
    assert not (lab.root / HOME / "fixtures").exists()


def test_a_batchs_results_and_requests_make_one_fixture(lab):
    lab.ruleset()
    lab.checkout.lines("results.jsonl", batch_result(DONE))
    lab.checkout.lines("requests.jsonl", {"custom_id": "t", "body": {"messages": [USER]}})
    assert "do not repeat their inputs" in lab("import", "bot", "results.jsonl", "-m", "approved results").err
    for name in ("requests.jsonl", "results.jsonl"):
        lab("import", "bot", name, "--replace", "-m", "approved batch", code=None)
        fixture = lab.load(f"{HOME}/fixtures/t.yaml")
        assert fixture == {
            "input": {"turns": [USER["content"]]},
            "expect": {"output": "Done.", "tools": [], "reply": {"finish_reason": "stop", "refusal": False}},
            "origin": "recorded",
        }
