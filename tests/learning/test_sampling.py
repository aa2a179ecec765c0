import json

from goldentool.core.digest import of_value
from tests.checkout import RULESET


def sampled(triage, *lines, code=0):
    triage.lines("draws.jsonl", *({"id": "double-charge"} | line for line in lines))
    done = triage("sample", "--outputs", "draws.jsonl", "--format", "json", code=code)
    [sample] = json.loads(done.out)["samples"]
    return sample


def test_each_field_shows_how_far_its_draws_agree(triage):
    a, b = {"action": "refund", "who": "Ada"}, {"action": "refund", "who": "ADA", "n": 1}
    found = sampled(triage, {"output": b}, {"output": a}, {"output": a})
    assert [draw["digest"] for draw in found["draws"]] == [of_value(b), of_value(a), of_value(a)]
    assert found["distinct_at_least"] == 2
    assert found["fields"] == [
        {"path": "$.action", "agreement": 1, "distinct": 1, "variation": "is the same"},
        {"path": "$.who", "agreement": 2 / 3, "distinct": 2, "variation": "differs only in case or spacing"},
        {"path": "$.n", "agreement": 2 / 3, "distinct": 2, "variation": "flips between values"},
    ]


def test_an_error_is_no_output_and_a_failure_is_one(triage):
    triage.set(RULESET, failure_codes={"EMPTY": "no ticket"})
    found = sampled(triage, {"error": "timeout"}, {"failure": "EMPTY"}, code=1)
    assert [draw["digest"] for draw in found["draws"]] == [None, of_value({"failure": "EMPTY"})]
    assert (found["distinct_at_least"], found["fields"]) == (1, [])


def test_each_tool_shows_how_its_calls_vary(triage):
    call = {"name": "find", "args": {"id": 1}}
    found = sampled(triage, *({"output": 1, "tools": tools} for tools in ([call], [call], [call, call], [])))
    assert found["tools"] == [{"name": "find", "draws": 3, "fewest": 0, "most": 2, "variants": 3}]
