import json

from goldentool.core.report import Result
from goldentool.reports.comparison import compare
from tests.checkout import ANSWER, FIXTURE, RULESET, TICKET
from tests.reports.formats.reports import fixture, report_of


def test_a_batch_is_rebuilt_compared_and_outlives_its_raw_content(triage):
    assert "no last batch" in triage("report", code=2).err
    wrong = ANSWER | {"next_action": "reply"}
    second = {"tags": ["billing"], "input": TICKET, "expect": {"output": wrong}}
    triage.write(FIXTURE.replace("double-charge", "other"), json.dumps(second))
    first = triage.report("-j1", code=1)
    assert "no batch before" in triage("report", "--compare", code=2).err
    triage.replace("app.py", "refund", "reply")
    last = triage.report("-j1", "--repeat", 2, code=1)

    rebuilt = triage("report", "--compare", first["batch"], "--format", "json").json
    for key in ("summary", "fixtures", "results", "batch"):
        assert rebuilt[key] == last[key]
    assert {move["fixture"]: move["movement"] for move in rebuilt["comparison"]["moves"]} == {
        "triage/double-charge": "newly_failing",
        "triage/other": "newly_passing",
    }
    assert "goldentool-report.html" in triage("report", "--compare").err
    assert "2 batches" in triage.read("goldentool-report.html")

    triage("runs", "purge", "--yes")
    (triage.root / FIXTURE.replace("double-charge", "other")).unlink()
    purged = triage("report", "--batch", "previous", "--format", "json").json
    assert purged["summary"] == first["summary"] and "2 of 2 runs was purged" in purged["warnings"][0]
    [finding] = purged["results"][1]["findings"]
    assert finding["technique"] == "exact" and "purged" in finding["message"] and "actual" not in finding


def test_a_comparison_names_each_kind_of_movement_and_the_models():
    def batch(model, **statuses):
        report = report_of(*(fixture(name, status) for name, status in statuses.items()))
        report.results.append(Result("triage/same", "r", 1, "passed", [], models=(model,)))
        return report

    before = batch("old", same="passed", a="passed", b="known_failure", c="error", d="failed", e="passed")
    after = batch("new", same="passed", a="error", b="passed", c="failed", d="erased", f="failed")
    comparison = compare(before, after)
    assert {move.fixture[-1]: move.movement for move in comparison.moves} == {
        "a": "newly_failing",
        "b": "newly_passing",
        "c": "still_failing",
        "d": "changed",
        "e": "not_run",
        "f": "added",
    }
    assert (comparison.before.models, comparison.after.models) == ({"old": 1}, {"new": 1})


def test_the_model_that_served_a_stored_batch_is_read_from_its_raw_runs(triage, local_model):
    model = "smollm2-360m-instruct-q8"
    triage.set("golden/goldentool.yaml", endpoints={"local": {"url": f"{local_model}/v1", "api": "openai"}})
    prompt = {"file": "prompt.txt", "model": model, "endpoint": "local", "settings": {"max_tokens": 2}}
    triage.set(RULESET, target={"prompt": prompt})
    triage.write("golden/rulesets/triage/prompt.txt", "{{ ticket }}")
    [live] = triage.report("--live", code=1)["results"]
    assert f"Served by {live['models'][0]} (1 run)" in triage("report", "--format", "html").out
