import gzip
import json
from collections import Counter

import pytest

from tests.service import Reply

LOOKUP, REFUND = ({"name": name, "args": {"order": 1}, "result": "ok"} for name in ("lookup", "refund"))


def trace(id, *tools, goal="Refund order 1", final="Done"):
    return {"id": id, "goal": goal, "tools": tools, "final": final}


def test_contracts_name_each_fault(lab):
    checks = [
        {"tool_called": "lookup"},
        {"not": {"tool_called": "delete_*"}},
        {"tool_order": {"before": "lookup", "after": "refund", "same": ["order"]}},
        {"forbidden_fields": ["ssn"]},
    ]
    lab.ruleset(contract={"output": {"type": "string"}}, checks=checks)
    results = lab.traces(
        trace("good", LOOKUP, REFUND),
        trace("shape", LOOKUP, final=1),
        trace("goal", LOOKUP, goal=" "),
        trace("required"),
        trace("forbidden", LOOKUP, {"name": "delete_all"}),
        trace("order", REFUND, LOOKUP),
        trace("field", LOOKUP | {"result": '{"ssn": 1}'}),
        {"id": "crashed", "goal": "x", "error": "timeout"},
        flags=["--jobs", 3],
        code=1,
    )
    assert [(name, r["line"], [f["technique"] for f in r["findings"]]) for name, r in results.items()] == [
        ("good", 1, []),
        ("shape", 2, ["contract"]),
        ("goal", 3, ["contract"]),
        ("required", 4, ["tool_called"]),
        ("forbidden", 5, ["not tool_called"]),
        ("order", 6, ["tool_order"]),
        ("field", 7, ["forbidden_fields"]),
        ("crashed", 8, []),
    ]
    assert results["crashed"]["status"] == "error"
    text = lab("traces", "check", "bot", "../traces.jsonl", code=1).out
    assert "FAIL  bot/order  (line 6)" in text and "6 failed, 1 error, 1 passed" in text
    assert 'failures="6"' in lab("traces", "check", "bot", "../traces.jsonl", "--format", "junit", code=1).out


def test_layers_run_in_order_and_a_trace_stops_at_the_one_that_it_fails(lab, service, monkeypatch):
    monkeypatch.setenv("CRITIC_ENDPOINT", f"{service.url}/critic")
    effect = {"http": service.url + "/{state}", "params": {"state": "$.output"}, "after": 200}
    lab.ruleset(checks=[{"critic": "c"}, {"effect": effect}, {"tool_called": "lookup"}])
    lab.beside(
        "critics/c.yaml", {"model": "c-2025-01-01", "owner": "Support", "prompt": "?", "service": True}
    )
    service.answer = lambda seen: Reply({"risk": "low", "reasons": []}, 404 if seen.path == "/lost" else 200)
    traces = trace("contract", final="never"), trace("effect", LOOKUP, final="lost"), trace("good", LOOKUP)
    results = lab.traces(*traces, flags=["--live", "--jobs", 1], code=1)
    assert [result["status"] for result in results.values()] == ["failed", "failed", "passed"]
    assert [seen.path for seen in service.seen] == ["/lost", "/Done", "/critic"]
    page = lab("traces", "check", "bot", "../traces.jsonl", "--live", "--format", "markdown", code=1).out
    assert "3 runs, live" in page
    assert "needs --live" in lab.traces(traces[2], code=1)["good"]["error"]


def test_a_report_shows_no_sensitive_value_and_no_trace_is_stored(lab):
    lab.ruleset(checks=[{"not": {"matches": "@"}}])
    row = trace(
        "ann@corp.example", {"name": "find", "result": {"surname": "Quill"}}, final="Quill: ann@corp.example"
    )
    results = lab.traces(row, code=1)
    assert "ann@" not in str(results) and "Quill" not in str(results) and "[EMAIL:" in str(results)
    assert not lab.files_holding("Quill", "Refund order")


@pytest.mark.parametrize(
    ("checks", "content", "cause"),
    [
        ([{"contains": "x"}], "\n", "holds no run"),
        ([{"contains": "x"}], "[]", "holds no run"),
        ([{"contains": "x"}], json.dumps(trace("a")) + "\n{oops\n", "t.json:2"),
        ([{"contains": "x", "severity": "minor"}], json.dumps(trace("a")), "no trace could fail"),
    ],
)
def test_being_unable_to_check_gives_no_report(lab, checks, content, cause):
    lab.ruleset(checks=checks)
    lab.write("t.json", content)
    done = lab("traces", "check", "bot", "t.json", "--format", "json", "--jobs", 2, code=2)
    assert cause in done.err and not done.out


def test_real_opentelemetry_exports(lab, shared_data):
    lab.ruleset(contract={"output": {"type": "string", "minLength": 1}}, checks=[{"tool_called": "*"}])
    statuses = []
    for path in sorted((shared_data / "otel-traces").glob("*.json")):
        [result] = lab("traces", "check", "bot", path, "--format", "json", code=None).json["results"]
        statuses.append((result["status"], [finding["technique"] for finding in result["findings"]]))
    assert statuses == [("failed", ["tool_called"]), ("passed", [])]


def test_real_conversations_get_the_verdicts_of_a_plain_count(lab, shared_data):
    path = shared_data / "airline-agent" / "runs.jsonl.gz"
    with gzip.open(path) as file:
        runs = [json.loads(line)["messages"] for line in file]
    names = [[call["function"]["name"] for m in run for call in m.get("tool_calls") or ()] for run in runs]
    common = Counter(name for run in names for name in run).most_common(1)[0][0]
    lab.ruleset(checks=[{"tool_called": {"name": common, "max": 3}}, {"length": {"min": 1}}])
    done = lab("traces", "check", "bot", path, "--format", "json", code=1)
    statuses = [result["status"] for result in done.json["results"]]
    assert (
        statuses == ["failed" if run.count(common) > 3 else "passed" for run in names] and len(names) == 200
    )
