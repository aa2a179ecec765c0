"""Nothing passes on what was not seen."""

import pytest

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.targets.outputs import returned
from tests.importers.otel_samples import otlp, span
from tests.importers.peer_samples import CHAT_CALL

FORBIDS = [{"not": {"tool_called": "erase"}}]
CALL = {"name": "erase", "args": {"shelf": 7}}
ERASED = [ToolCall("erase", {"shelf": 7})]
REPORTED = "the target reported an error: reset"


def statuses(results):
    return {name: result["status"] for name, result in results.items()}


@pytest.mark.parametrize("check", [*FORBIDS, {"tool_order": ["find", "erase"]}])
def test_a_check_on_calls_has_no_verdict_where_none_were_reported(lab, check):
    lab.ruleset(checks=[check])
    results = lab.traces({"id": "none", "output": "x", "tools": []}, {"id": "unseen", "output": "x"}, code=1)
    assert statuses(results) == {"none": "passed", "unseen": "error"}
    assert "were not seen" in results["unseen"]["error"]


def test_a_given_run_must_show_its_calls_and_have_its_fixtures_input(lab):
    lab.ruleset(checks=[{"forbidden_fields": ["ssn"]}])
    lab.fixture("quiet", 1, expect={"output": "x", "tools": []})
    for name in ("same", "other"):
        lab.fixture(name, {"shelf": 7}, "x")
    lab.write("runs.csv", "id,input.shelf,output\nsame,7,x\nother,8,x\n")
    lab.checkout.lines("runs.jsonl", {"id": "quiet", "output": "x"})
    assert "were not seen" in lab.run("bot/quiet", "--outputs", "runs.jsonl", code=1)["quiet"]["error"]
    results = lab.run("bot/same", "bot/other", "--outputs", "runs.csv", code=1)
    assert statuses(results) == {"other": "error", "same": "passed"}
    assert "runs.csv:3: its input is not the fixture's" in results["other"]["error"]


def test_a_reply_that_was_cut_off_has_no_verdict(lab):
    lab.ruleset(checks=[{"not": {"contains": "sorry"}}])
    cut = span("1", "", 1, 2, {"prompt": "Hi", "completion": "I am s", "response.stop_reason": "max_tokens"})
    assert "cut off by its token limit" in lab.traces(otlp([cut]), code=1)["t"]["error"]


def test_a_target_shows_its_calls_or_has_no_verdict_on_them(lab):
    lab.app("def run(given): return given[0]", checks=FORBIDS)
    whole = {"output": "x", "tools": [], "usage": {"tokens": 3}}
    lab.fixture("envelope", [whole], "x")
    lab.fixture("approved-whole", [whole], whole)
    lab.fixture("calls", [whole | {"tools": [CALL]}], "x")
    lab.fixture("silent", ["x"], "x")
    assert statuses(lab.run(code=1)) == {
        "approved-whole": "passed",
        "calls": "failed",
        "envelope": "passed",
        "silent": "error",
    }
    lab.app("def run(given, tool_calls): return given[0]", checks=FORBIDS)
    assert statuses(lab.run("bot/silent")) == {"silent": "passed"}


def test_a_target_that_is_known_to_call_a_model_may_answer_without_one(lab, service):
    lab.config(endpoints={"openai": {"url": service.url}})
    lab.app("import llm\ndef run(text): return llm.ask(text) if text else 'Say something'", checks=FORBIDS)
    lab.fixture("asks", "Hi")
    lab.fixture("short-cut", "", "Say something")
    lab.record("bot/asks")
    assert statuses(lab.run()) == {"asks": "passed", "short-cut": "passed"}


@pytest.mark.parametrize(
    ("value", "outcome"),
    [
        ({"output": "x", "tools": [CALL], "usage": {}, "latencyMs": 3}, Outcome("x", tools=ERASED)),
        ({"final": "x", "tool_calls": [CHAT_CALL]}, Outcome("x", tools=ERASED)),
        ({"output": "x", "tools": [], "error": "reset"}, Outcome(error=REPORTED, tools=[])),
        (own := {"output": "x", "tools": [CALL], "confidence": 0.9}, Outcome(own, tools=ERASED)),
        (own := {"output": "a shelf", "tools": ["saw"], "time": 3}, Outcome(own)),
        (own := {"output": "a shelf", "tools": [{"name": "saw"}], "price": 3}, Outcome(own)),
        (own := {"output": "", "error": "SyntaxError"}, Outcome(own)),
    ],
)
def test_an_envelope_is_told_from_an_output(value, outcome):
    assert returned(value) == outcome


@pytest.mark.parametrize("more", [{"status": "failed"}, {"debug": {"tool_calls": [CHAT_CALL]}}])
def test_an_envelope_hides_nothing(more):
    with pytest.raises(NoVerdict, match="is not understood"):
        returned({"output": "x", "tools": []} | more)


def test_what_a_run_tells_of_its_tokens_and_its_ending_is_judged(lab):
    lab.config(prices={"m": {"input": 1000, "output": 2000}})
    lab.app("def run(input): return input['gives']")
    told = {"output": "ok", "tools": [], "model": "m", "usage": {"input_tokens": 9, "output_tokens": 2}}
    budgets = {"within": {"tokens": 11}, "over": {"tokens": 10}, "dear": {"cost": 0.012}}
    budgets |= {"cheap": {"cost": 0.013}, "calls": {"model_calls": 9}}
    runs = dict.fromkeys(budgets, told) | {"cut": told | {"finish_reason": "length"}}
    for name, run in runs.items():
        lab.fixture(name, {"gives": run}, "ok", checks=[budgets.get(name, {"tokens": 99})])
    lab.checkout.lines("../outputs.jsonl", *(run | {"id": name} for name, run in runs.items()))
    for flags in ([], ["--outputs", "../outputs.jsonl"]):
        assert statuses(lab.run(*flags, code=1)) == {
            **dict.fromkeys(("within", "cheap"), "passed"),
            **dict.fromkeys(("over", "dear"), "failed"),
            **dict.fromkeys(("calls", "cut"), "error"),
        }


def test_an_expected_reply_that_a_run_tells_nothing_of_is_warned_of(lab):
    lab.ruleset()
    for name in "ab":
        lab.fixture(name, 1, expect={"output": "ok", "reply": {"finish_reason": "stop", "citations": 2}})
    runs = {"id": "a", "output": "ok"}, {"id": "b", "output": "ok", "finish_reason": "stop"}
    lab.checkout.lines("../outputs.jsonl", *runs)
    heard = lab("run", "--outputs", "../outputs.jsonl").err
    assert "bot/a: expect.reply was not checked:" in heard
    assert "bot/b: expect.reply was not checked in full: the run tells no citations" in heard
