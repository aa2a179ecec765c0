import json

import pytest

from goldentool.judges.judge import STARTER_PROMPT
from goldentool.learning.strength.damage import KINDS
from goldentool.learning.strength.scores import Tightening
from goldentool.learning.strength.tightening import tightened
from tests.checkout import FIXTURE, RULESET, TICKET

REFUND = "golden/rulesets/triage/fixtures/refund.yaml"
REPLY = "The refund of $38.50 was approved for Alice on 12 March. The parcel is ours to collect."
CALLS = [
    {"name": "get_order", "args": {"id": 8812}},
    {"name": "refund", "args": {"amount": 38.5, "note": "The parcel was late"}},
]
KEEPS_NOTHING = {"prose": {"keep": [], "may_add": True}}


@pytest.fixture
def agent(triage):
    """With a target, a set-up and a tear-down that would leave a trace."""
    output = {"summary": REPLY, "urgent": False, "total": 38.5, "items": [{"sku": "A1"}, {"sku": "B2"}]}
    triage.write(REFUND, json.dumps({"input": "refund", "expect": {"output": output, "tools": CALLS}}))
    touch = ["touch", "touched"]
    triage.set(RULESET, target={"command": touch}, setup=touch, teardown=touch)
    return triage


def measured(checkout, *args, code=0):
    return checkout("strength", *args, "--format", "json", code=code).json


def test_exact_rules_catch_every_kind_and_nothing_is_called_or_stored(agent):
    before = agent.files()
    found = measured(agent, "triage", "--min", "1")
    assert (found["score"], found["survivors"], tuple(found["kinds"])) == (1, [], KINDS)
    assert [(f["fixture"], f["score"]) for f in found["fixtures"]] == [
        ("triage/double-charge", 1),
        ("triage/refund", 1),
    ]
    assert agent.files() == before
    agent("report", code=2)


@pytest.mark.parametrize("rule", [KEEPS_NOTHING, {"prose": {"keep": []}}])
def test_prose_that_keeps_nothing_scores_low_and_fails_the_gate(triage, rule):
    triage.set(FIXTURE, expect={"output": REPLY}, compare={"$": rule})
    assert 0 < measured(triage)["score"] < 0.6
    done = triage("strength", "--min", "0.6", code=1)
    assert "below --min 0.6" in done.err
    assert '"Alice" → "Morgan"' in done.out and "let by   $: {prose: {keep: []" in done.out
    assert "in the fixture, add compare: {$: {prose: {keep: []" in done.out and "mention: [Alice]" in done.out
    assert measured(triage) == measured(triage, "--seed", "0")
    assert any(measured(triage, "--seed", n)["survivors"] != measured(triage)["survivors"] for n in (1, 2, 3))


@pytest.mark.parametrize(
    ("file", "rules", "culprit"),
    [
        (REFUND, {"compare": {"$.summary": KEEPS_NOTHING}}, "$.summary: {prose: {keep: [], may_add: true}}"),
        (RULESET, {"compare": {"$.total": {"within": 100}, "$.items": "shape"}}, "$.items: shape"),
        (REFUND, {"ignore": ["$.urgent", "$.items[*].sku"]}, "$.urgent: ignore"),
        (RULESET, {"compare_tools": {"free": ["refund"]}}, "free: refund"),
        (REFUND, {"compare_tools": {"free": ["*"]}}, "free: *"),
        (REFUND, {"compare_tools": {"ignore": ["$.amount"]}}, "$.amount: ignore"),
    ],
)
def test_each_survivor_has_its_rule_and_a_tightening_that_catches_it(agent, file, rules, culprit):
    agent.set(file, **rules)
    survivors = measured(agent, "triage/refund")["survivors"]
    assert culprit in [survivor["rule"] for survivor in survivors]
    for survivor in survivors:
        tightening = Tightening(**survivor["tightening"])
        loose = agent.read(tightening.file)
        agent.write(tightening.file, json.dumps(tightened(agent.load(tightening.file), tightening)))
        after = measured(agent, "triage/refund")
        assert (after["left_out"], after["undecided"]) == ([], 0)
        assert (survivor["path"], survivor["change"]) not in [
            (s["path"], s["change"]) for s in after["survivors"]
        ]
        agent.write(tightening.file, loose)


def test_another_approved_list_of_calls_is_no_damage(agent):
    agent.set(REFUND, expect={"tools": CALLS, "or_tools": [CALLS[:1]]})
    found = measured(agent, "triage/refund")
    assert (found["score"], list(found["kinds"])) == (1, ["repeat_call", "alter_call"])


def test_the_base_shows_what_a_change_of_rules_lost(triage):
    triage.set(RULESET, ignore=["$.next_action"])
    found = measured(triage, "--base", "main")
    assert found["score"] < found["base"]["score"] == 1
    assert [fate["rule"] for fate in found["base"]["no_longer_caught"]] == ["$.next_action: ignore"]
    assert "caught at the base" in triage("strength", "--base", "main").out
    assert "(none at the base)" in triage("strength", "--base", "HEAD~1").out
    assert "nowhere" in triage.refuses("strength", "--base", "nowhere")
    assert "--base takes a commit" in triage.refuses("strength", "--base", "triage")


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"compare": {"$.summary": ["prose", {"judge": "same"}]}}, "judge's call"),
        ({"compare": {"$.summary": ["prose", {"use": "absent"}]}}, "the plug-in absent is not installed"),
        ({"checks": [{"use": "absent"}]}, "the plug-in absent is not installed"),
    ],
)
def test_what_cannot_be_applied_is_named_and_neither_catches_nor_lets_by(agent, service, rules, named):
    agent.set("golden/goldentool.yaml", endpoints={"openai": {"url": service.url}})
    judge = {"model": "gpt-4o-2024-11-20", "prompt": STARTER_PROMPT}
    agent.write("golden/rulesets/triage/judges/same.yaml", json.dumps(judge))
    agent.set(RULESET, compare={"$.summary": "prose"})
    plain = measured(agent)
    agent.set(RULESET, **rules)
    found = measured(agent)
    assert (found["caught"], found["survived"], found["undecided"]) == (plain["caught"], 0, plain["survived"])
    assert named in found["not_applied"][0]["what"] and not service.connections
    assert "undecided" in agent("strength", "--min", "0.99", code=2).err
    agent("strength", "--min", "0.5")


def test_an_effect_is_never_observed_and_puts_only_damaged_calls_in_doubt(agent):
    effect = {"name": "paid", "effect": {"command": ["touch", "touched"], "after": {"exit": 0}}}
    agent.set(REFUND, ignore=["$.urgent"], compare_tools={"ignore": ["$.amount"]}, checks=[effect])
    found = measured(agent)
    assert [survivor["path"] for survivor in found["survivors"]] == ["$.urgent"]
    assert found["not_applied"] == [
        {"what": "the check paid: a made-up run has no effect to observe", "runs": 1}
    ]
    assert not (agent.root / "touched").exists()


def test_a_python_check_catches_unless_no_code_may_run(triage):
    source = "open('imported', 'w')\ndef refunds(output): return output.get('next_action') == 'refund'\n"
    triage.write("own.py", source)
    triage.set(RULESET, ignore=["$.next_action"], checks=[{"python": "own:refunds"}])
    assert measured(triage, "--no-code")["undecided"] == 1 and not (triage.root / "imported").exists()
    assert measured(triage, "--min", "1")["undecided"] == 0


def test_a_fixture_that_cannot_be_measured_is_named_and_is_no_catch(agent):
    agent.set(REFUND, checks=[{"contains": "voucher"}])
    done = agent("strength", "--min", "0.5", code=2)
    assert "left out triage/refund: its approved run fails" in done.err and "1 fixture left out" in done.out
    assert measured(agent, "triage/refund", code=2)["score"] is None
    agent.set(REFUND, expect=None)
    assert "no approved output or call" in agent("strength", "--min", "1").err
    agent.set(REFUND, expect={"tools": CALLS})
    assert list(measured(agent, "triage/refund")["kinds"]) == ["drop_call", "repeat_call", "alter_call"]


def test_sealed_content_is_measured_and_never_shown(triage):
    run = triage("call", "triage", "--input", TICKET).out.strip()
    triage("add", "triage/real", "--from-run", run, "--sealed", "--yes", "-m", "an incident")
    triage.set(RULESET, compare={"$.summary": KEEPS_NOTHING})
    done = triage("strength", "triage/real", "--format", "json")
    assert done.json["survivors"] and "4471" not in done.text and "Duplicate" not in done.text


def test_learn_ends_with_the_strength_of_what_it_wrote(triage):
    summaries = ["Order 4471 was billed twice by mistake", "The customer paid two times for order #4471"]
    draws = ({"id": "double-charge", "output": {"summary": s, "next_action": "refund"}} for s in summaries)
    triage.lines("draws.jsonl", *draws)
    triage("sample", "--outputs", "draws.jsonl")
    learned = triage("learn", "-m", "wording varies", "--yes").out
    assert triage("strength").out.splitlines()[-1] in learned
