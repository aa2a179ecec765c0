import pytest

from goldentool.authoring.promptfoo.assertions import to_check
from goldentool.core.checks import CheckEntry
from goldentool.core.typed import Misfit, parse
from goldentool.diff.weakening.checks import weakened_checks
from tests.service import chat

TWICE = "import llm\ndef run(question):\n    return question and llm.ask(llm.ask(question))"
SEALED = {"mode": "sealed"}


def told(result):
    return [(finding["severity"], finding["message"]) for finding in result["findings"]]


def test_a_replay_is_held_to_what_its_recording_spent(lab):
    lab.config(prices={"m": {"input": 1000, "output": 500}})
    lab.app(TWICE, network=SEALED)
    exact = [{"tokens": 18}, {"tokens": {"max": 4, "of": "output"}}, {"cost": 0.016}, {"model_calls": 2}]
    less = [
        {"tokens": 17},
        {"tokens": {"max": 13, "of": "input"}},
        {"cost": 0.015},
        {"model_calls": {"max": 1}},
    ]
    lab.fixture("within", "a", checks=exact)
    lab.fixture("over", "a", checks=less)
    lab.fixture("no-call", "", checks=[{"model_calls": 0}, {"cost": 0}])
    lab.record("-j1", code=1)
    results = lab.run("-j1", code=1)
    assert told(results["within"]) == told(results["no-call"]) == [] and "error" not in results["no-call"]
    assert [message for _, message in told(results["over"])] == [
        "used 18 tokens, more than 17",
        "used 14 input tokens, more than 13",
        "cost $0.016, more than $0.015",
        "made 2 model calls, more than 1",
    ]


def test_latency_is_checked_live_and_said_to_be_unchecked_in_a_replay(lab):
    lab.beside("p.txt", "{{ input }}")
    lab.ruleset(target={"prompt": {"file": "p.txt", "model": "m"}})
    lab.fixture(
        "a", "a", "re: a", checks=[{"latency": 0.00001}, {"not": {"latency": 0.00001}}, {"latency": 600}]
    )
    [(severity, message)] = told(lab.run("--live", code=1)["a"])
    assert severity == "major" and message.startswith("took ")
    lab.record()
    assert told(lab.run()["a"]) == [("minor", "not checked: only a live run has a latency")] * 3
    assert "not checked" in lab("run").out and "budget" not in lab("strength").out


def test_a_budget_that_cannot_be_measured_is_an_error_even_under_not(lab, service):
    service.answer = lambda seen: chat("b", usage=seen.prompt != "silent")
    lab.app(TWICE)
    lab.fixture("uncounted", "silent", checks=[{"not": {"tokens": 1}}])
    lab.fixture("unpriced", "a", checks=[{"cost": 1}])
    lab.fixture("unseen", "", checks=[{"model_calls": 1}])
    errors = {name: result["error"] for name, result in lab.run("--live", "-j1", code=1).items()}
    assert "tokens budget cannot be checked: a model's reply gave no token counts" in errors["uncounted"]
    assert "no price is known for m-2025-01-01" in errors["unpriced"] and "sealed" in errors["unseen"]
    lab.checkout.lines("../outputs.jsonl", {"id": "unseen", "output": 1})
    assert (
        "made elsewhere" in lab.run("bot/unseen", "--outputs", "../outputs.jsonl", code=1)["unseen"]["error"]
    )


def test_a_call_that_may_have_gone_round_the_seal_is_not_taken_for_none(lab):
    lab.app(TWICE, network=SEALED | {"allow": ["db.example.com"]})
    lab.fixture("a", "", checks=[{"model_calls": 0}])
    [(severity, message)] = told(lab.run()["a"])
    assert severity == "minor" and message.startswith("not checked") and "network.allow" in message


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        ({"tokens": 10}, {"tokens": {"max": 11}}),
        ({"tokens": 10}, {"tokens": {"max": 10, "of": "output"}}),
        ({"cost": 0.01}, {"cost": 0.1}),
        ({"model_calls": 0}, {"model_calls": 1}),
        ({"latency": 1}, {"latency": 1.5}),
    ],
)
def test_a_raised_budget_is_a_weakening(strict, loose):
    strict, loose = ([parse(check, CheckEntry)] for check in (strict, loose))
    assert [weakening.kind for weakening in weakened_checks(strict, loose)] == ["check_loosened"]
    assert list(weakened_checks(loose, strict)) == []


def test_a_changed_price_is_a_weakening(lab):
    lab.config(prices={"m": {"input": 0, "output": 0}})
    assert "a cost budget may allow more" in lab("diff", code=None).out


@pytest.mark.parametrize(
    "check",
    [{"tokens": -1}, {"tokens": {}}, {"model_calls": 1.5}, {"cost": "$1"}, {"cost": True}, {"latency": 0}],
)
def test_a_budget_that_is_no_amount_is_refused(check):
    with pytest.raises(Misfit):
        parse(check, CheckEntry)


def test_promptfoos_milliseconds_become_seconds():
    assert to_check("latency", 1500, False) == {"latency": 1.5} and to_check("cost", 0.01, False) == {
        "cost": 0.01
    }
