import json

import pytest

import goldentool
from goldentool.judges.judge import STARTER_PROMPT
from tests.checkout import ANSWER, FIXTURE, RULESET

JUDGE_FILE = "golden/rulesets/triage/judges/same.yaml"
REWORDED = ANSWER | {"summary": "Order 4471 was charged twice"}
ORDER = {"path": "$.summary", "extract": {"judge": "same", "question": "Which order?"}, "equals": "4471"}


@pytest.fixture(params=["gpt-4o-2024-11-20", "claude-haiku-4-5-20251001"])
def judged(request, triage, provider):
    triage.write(JUDGE_FILE, json.dumps({"model": request.param, "prompt": STARTER_PROMPT}))
    triage.set(RULESET, compare={"$.summary": {"judge": "same"}})
    return triage


def check(checkout, output):
    return goldentool.load_ruleset("triage", checkout.root).check("double-charge", output, live=True)


def test_the_judge_is_asked_only_when_it_decides(judged, provider):
    assert check(judged, ANSWER)
    assert check(judged, REWORDED | {"next_action": "reply"}).status == "failed"
    assert provider.requests == []
    assert check(judged, REWORDED)
    model = judged.load(JUDGE_FILE)["model"]
    assert provider.requests[0][0] == ("/v1/messages" if "claude" in model else "/v1/chat/completions")
    (finding,) = check(judged, ANSWER | {"summary": "WRONG"}).findings
    assert (finding.kind, finding.technique, finding.figures["model"]) == ("change", "judge", model)
    provider.reply = lambda _: '```json\n{"reason": "alike", "pass": true}\n```'
    assert check(judged, REWORDED)


def test_a_reply_that_is_no_verdict_is_an_error_with_that_reply(judged, provider):
    for text in (
        '{"reason": "unsure"}',
        "They look alike.",
        "",
        '{"pass": "false"}',
        '{"pass": 1}',
        "[true]",
    ):
        provider.reply = lambda _, text=text: text
        verdict = check(judged, REWORDED)
        assert verdict.status == "error"
        assert json.dumps(text) in verdict.error
    provider.reply, provider.cut_off = lambda _: '{"pass": true}', True
    assert "cut off" in check(judged, REWORDED).error
    provider.status = 500
    assert check(judged, REWORDED).status == "error"


def test_an_extraction_gives_a_verdict_or_an_error_that_not_does_not_invert(judged, provider):
    for checks, found, other in (
        ([{"fact": ORDER}], "passed", "failed"),
        ([{"not": {"fact": ORDER}}], "failed", "passed"),
    ):
        judged.set(FIXTURE, checks=checks)
        provider.cut_off = False
        for text, status in {
            '{"values": ["4471"]}': found,
            '```json\n{"values": ["4471"]}\n```': found,
            '{"values": ["9920"]}': other,
            '{"values": []}': other,
            '{"values": [4471]}': "error",
            '{"reason": "unsure"}': "error",
            "It is 4471.": "error",
            "": "error",
        }.items():
            provider.reply = lambda _, text=text: text
            verdict = check(judged, ANSWER)
            assert verdict.status == status
            assert status != "error" or json.dumps(text) in verdict.error
        provider.reply, provider.cut_off = lambda _: '{"values": []}', True
        assert "cut off" in check(judged, ANSWER).error
    provider.requests.clear()
    assert check(judged, ANSWER | {"next_action": "reply"}).status == "failed"
    assert provider.requests == []


def test_a_prompt_needs_its_values_and_takes_text_as_text(judged, provider):
    assert check(judged, ANSWER | {"summary": "x {# y {{z}}"})
    assert "x {# y {{z}}" in json.dumps(provider.requests.pop()[1])
    judged.set(JUDGE_FILE, prompt="Is {{ actual }} about {{city}}?")
    assert "'city' is undefined" in check(judged, REWORDED).error
    assert provider.requests == []


def test_a_recorded_judge_is_replayed_and_an_alias_is_warned_about(triage, provider):
    triage.write(JUDGE_FILE, json.dumps({"model": "gpt-4o", "prompt": STARTER_PROMPT}))
    triage.set(
        FIXTURE,
        expect={"output": REWORDED},
        compare={"$.summary": {"judge": "same"}},
        checks=[{"fact": ORDER}],
    )
    triage("justify", "-m", "judge the summary")
    provider.reply = lambda _: '{"pass": true, "values": ["4471"]}'
    assert "has no recording" in triage("run", code=1).out
    assert provider.requests == []
    live = triage.sh("pytest", "golden", "--golden-live")
    assert "2 live calls" in live.out and "floating alias" in live.out
    triage("record", "triage", "-m", "keep the rulings")
    assert len(provider.requests) == 4
    assert "gpt-4o, which looks like a floating alias" in triage("run").err
    triage.set(JUDGE_FILE, prompt="Are {{ approved }} and {{ actual }} alike?")
    assert "differs from its recording" in triage("run", code=1).out
    assert len(provider.requests) == 4


def test_a_real_model_rules_and_is_replayed(triage, local_model):
    triage.set("golden/goldentool.yaml", endpoints={"local": {"url": f"{local_model}/v1"}})
    judge = {
        "model": "smollm2-360m-instruct-q8",
        "endpoint": "local",
        "prompt": STARTER_PROMPT,
        "timeout": 500,
    }
    triage.write(JUDGE_FILE, json.dumps(judge | {"settings": {"temperature": 0}}))
    triage.set(FIXTURE, expect={"output": REWORDED}, compare={"$.summary": {"judge": "same"}})
    triage("justify", "-m", "judge the summary")
    triage("record", "triage", "-m", "keep the ruling", code=None)
    assert "role: judge" in triage.read("golden/rulesets/triage/recordings/double-charge.yaml")
    # The model is too weak for its ruling to be asserted; that it gave one is the point.
    assert triage.report(code=None)["results"][0]["status"] in ("passed", "failed")
