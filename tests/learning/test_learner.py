import random
import uuid

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.compare.expectation import can_fail, changes
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import Expect, FixtureFile, Source
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.ruleset import RulesetFile
from goldentool.learning.learner import learn
from goldentool.learning.proposal import Approved, Draw
from goldentool.learning.rulebook import with_rules


def approve(*outcomes, input="a ticket", **keys):
    first, *rest = (o if isinstance(o, Outcome) else Outcome(output=o) for o in outcomes)
    fixture = FixtureFile(input=input, expect=Expect(first.output, first.failure, first.tools))
    return Approved(with_rules(fixture, keys), tuple(Draw(input, outcome) for outcome in rest))


class Learned:
    def __init__(self, *items, allows=False, **keys):
        self.approved = {f"f{n}": item for n, item in enumerate(items)}
        self.asked = []
        ruleset = with_rules(RulesetFile(version=1), keys)
        self.proposal = learn(ruleset, self.approved, lambda d: self.asked.append(d) or allows)
        self.ruleset = with_rules(ruleset, self.proposal.ruleset)

    def fixture(self, n):
        return with_rules(self.approved[f"f{n}"].fixture, self.proposal.fixtures.get(f"f{n}", {}))

    def failing(self, outcome, n=0):
        outcome = outcome if isinstance(outcome, Outcome) else Outcome(output=outcome)
        fixture = self.fixture(n)
        return [f.path for f in changes(self.ruleset, fixture, outcome, fixture.input).findings if f.fails]


def ticket(n):
    return f"Ada Byron was charged twice for order {4000 + n} on 12 March, GBP 38.50 each time."


def triage(n, rng):
    order = 4000 + n
    output = {
        "action": "refund",
        "order": order,
        "customer": rng.choice(["Ada Byron", "ADA BYRON", "ada  byron"]),
        "summary": rng.choice(
            [
                f"Duplicate charge of £38.50 on order {order}",
                f"The customer paid twice for order #{order} on March 12th",
                f"Order {order} was billed two times",
            ]
        ),
        "request_id": str(uuid.UUID(int=rng.getrandbits(128))),
        "at": f"2025-01-01T10:{rng.randrange(60):02}:{rng.randrange(1, 60):02}Z",
        "confidence": round(rng.uniform(0.85, 0.93), 3),
        "tags": rng.sample(["billing", "card", "duplicate"], 3),
    }
    return output | ({"note": "Seen this before"} if rng.random() < 0.5 else {})


@pytest.fixture(scope="module")
def learned():
    rng = random.Random(1)
    draws = [5] * 8 + [1]
    return Learned(
        *(approve(*(triage(n, rng) for _ in range(k)), input=ticket(n)) for n, k in enumerate(draws))
    )


def test_each_field_gets_the_strictest_rule_that_holds(learned):
    assert learned.proposal.ruleset == {
        "ignore": ["$.request_id", "$.at", "$.note"],
        "compare": {
            "$.customer": "normalized",
            "$.summary": "prose",
            "$.confidence": {"within": 0.2},
            "$.tags": "unordered",
        },
    }
    assert learned.proposal.undecided == ()
    assert "8 of 8 fixtures" in next(e.reason for e in learned.proposal.evidence if e.subject == "$.summary")


@pytest.mark.parametrize("n", [0, 8])
def test_new_draws_pass_even_where_the_fixture_had_only_one(learned, n):
    rng = random.Random(2)
    assert [learned.failing(triage(n, rng), n) for _ in range(30)] == [[]] * 30


@pytest.mark.parametrize("n", [0, 8])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("action", "reply"),
        ("order", 1),
        ("customer", "Bob Byron"),
        ("summary", "The customer was charged twice"),
        ("summary", "Duplicate charge on orders 4000, 4008 and 9920"),
        ("confidence", 0.4),
        ("tags", ["billing", "card"]),
        ("extra", 1),
    ],
)
def test_a_planted_regression_is_still_caught(learned, n, key, value):
    assert set(learned.failing(triage(n, random.Random(3)) | {key: value}, n)) == {f"$.{key}"}


def test_learning_again_changes_nothing(learned):
    again = {
        i: item._replace(fixture=learned.fixture(n)) for n, (i, item) in enumerate(learned.approved.items())
    }
    proposal = learn(learned.ruleset, again, lambda _: False)
    assert (proposal.ruleset, proposal.fixtures, proposal.undecided) == ({}, {}, ())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({"action": "refund"}, {"action": "reply"}),
        ({"why": "no longer wanted"}, {"why": "bought in error"}),
        ({"queue": "tier_1_support"}, {"queue": "tier_2_support"}),
        ({"urgent": True}, {"urgent": False}),
        ({"total": 120.5}, {"total": 125.5}),
        ({"updated_count": 120}, {"updated_count": 125}),
        ({"product_id": "SKU-1001"}, {"product_id": "SKU-1002"}),
        ({"starts": "2025-01-01T09:00:00"}, {"starts": "2025-01-01T11:00:00"}),
        ({"name": "Ada"}, {"name": None}),
        ({"x": 1}, {"x": 1, "refund": 20}),
        ({"x": 1}, {"x": 1, "hand_to": "legal"}),
        ({"tags": ["a"]}, {"tags": ["a", "b"]}),
        ("Your claim for the parcel was approved.", "Your claim for the parcel was denied."),
        ("We will pay you $50 for this.", "We will pay you $80 for this."),
    ],
)
def test_a_flip_is_put_to_the_user_and_loosened_only_if_allowed(a, b):
    kept = Learned(approve(a, b))
    assert len(kept.asked) == 1
    assert kept.proposal.undecided == tuple(kept.asked)
    assert kept.failing(b)
    allowed = Learned(approve(a, b), allows=True)
    assert (allowed.failing(b), allowed.proposal.undecided) == ([], ())


def test_an_allowed_flip_admits_only_the_values_seen():
    learned = Learned(approve("refund", "reply", "refund"), allows=True)
    assert learned.asked[0].values == (("refund", 2), ("reply", 1))
    assert learned.failing("escalate") == ["$"]


def test_a_rule_for_the_ruleset_does_not_swallow_one_fixtures_flip():
    scores = [approve({"score": 0.81}, {"score": 0.95}) for _ in range(3)]
    learned = Learned(approve({"score": 0}, {"score": 1}), *scores)
    assert learned.proposal.fixtures == {"f0": {"compare": {"$.score": "exact"}}}


def test_success_or_failure_stays_undecided():
    learned = Learned(approve("ok", Outcome(failure="EMPTY")), allows=True)
    assert [d.values for d in learned.proposal.undecided] == [(("an output", 1), ("the failure EMPTY", 1))]


def test_fixtures_that_expect_a_failure_or_nothing_need_no_rules():
    failure = Outcome(failure="EMPTY")
    bare = Approved(FixtureFile(input=1), (Draw(1, Outcome(output="a")), Draw(1, Outcome(output="b"))))
    proposal = Learned(approve(failure, failure), bare).proposal
    assert (proposal.ruleset, proposal.fixtures, proposal.undecided) == ({}, {}, ())


def test_a_crash_is_not_learned_from():
    with pytest.raises(GoldenError, match="f0 ended in an error"):
        Learned(approve("ok", Outcome(error="timeout")))


def test_no_fixture_is_left_unable_to_fail():
    learned = Learned(
        approve({"run_id": "a"}, {"run_id": "b"}), approve({"run_id": "c", "n": 1}, {"run_id": "d", "n": 1})
    )
    assert learned.proposal.ruleset == {}
    assert learned.proposal.fixtures == {
        "f0": {"compare": {"$.run_id": "shape"}},
        "f1": {"ignore": ["$.run_id"]},
    }


def test_what_the_user_wrote_is_kept_and_a_draw_that_breaks_it_is_reported():
    item = approve({"a": "x", "b": "y", "c": 1}, {"a": "X", "b": "Y", "c": 2})
    learned = Learned(item, compare={"$.a": "exact"}, ignore=["$.c"])
    assert learned.proposal.ruleset == {"compare": {"$.a": "exact", "$.b": "normalized"}}
    assert [d.path for d in learned.proposal.undecided] == ["$.a"]


def test_the_rulesets_own_prose_rule_gains_the_facts_that_may_go():
    item = approve("Order 4471 cost £38.50", "It is order 4471")
    assert Learned(item, compare={"$": "prose"}).proposal.fixtures == {
        "f0": {"compare": {"$": {"prose": {"may_omit": ["£38.50"]}}}}
    }


def test_prose_for_text_outputs_does_not_loosen_another_fixtures_object():
    learned = Learned(
        approve({"action": "refund"}), approve("It will be there soon", "It is on its way to you")
    )
    assert learned.failing({"action": "reply"}) == ["$.action"]


def test_a_sealed_fixtures_values_are_not_written_into_its_rules():
    item = approve("Order 4471 is for ada@example.com, I see", "It is order 4471, I see")
    sealed = msgspec.structs.replace(
        item.fixture, source=Source(vault={"sealed": "salted-sha256:" + "0" * 64})
    )
    proposal = Learned(item._replace(fixture=sealed)).proposal
    assert (proposal.fixtures, len(proposal.undecided)) == ({}, 1)


def test_reordered_objects_are_matched_before_their_fields_are_compared():
    a = [
        {"sku": "A", "why": "It came with a cracked lid"},
        {"sku": "B", "why": "It was the wrong size for us"},
    ]
    b = [{"sku": "B", "why": "The size did not suit them"}, {"sku": "A", "why": "The lid had a crack in it"}]
    learned = Learned(approve(a, b))
    assert learned.proposal.ruleset == {"compare": {"$": "unordered", "$[*].why": "prose"}}
    assert learned.failing([a[0], a[1] | {"sku": "C"}]) == ["$[1].sku"]


def calls(*pairs):
    return Outcome(output="done", tools=[ToolCall(name, args) for name, args in pairs])


def test_a_conversation_is_held_to_the_answer_that_every_draw_worked_out():
    first = approve("Room 12 is free. For 3 nights that is $450.", input={"turns": ["3 nights in room 12?"]})
    second = Draw({"turns": ["How much?"]}, Outcome(output="We open at 9am. Your stay comes to 450 dollars."))
    learned = Learned(first._replace(draws=(second,)))
    assert learned.failing("It is $450, and breakfast is $15.") == []
    assert learned.failing("Room 12 for 3 nights is $540.") == ["$"]


LEAVES = st.sampled_from(
    [None, True, 1, 2, 0.5, 0.55, "", "a", "A", "b", "it is 5 of them now", "it is 6 or so, then"]
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["note", "run_id", "a b"]), inner)
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.lists(VALUES, min_size=1, max_size=3), min_size=1, max_size=3),
    st.booleans(),
    st.booleans(),
)
def test_every_draw_passes_unless_undecided_and_every_fixture_can_fail(fixtures, allows, as_arguments):
    draws = [[calls(("zap", value)) if as_arguments else value for value in values] for values in fixtures]
    learned = Learned(*(approve(*values) for values in draws), allows=allows)
    undecided = {decision.fixture for decision in learned.proposal.undecided}
    for n, values in enumerate(draws):
        assert can_fail(learned.ruleset, learned.fixture(n))
        assert f"f{n}" in undecided or not any(learned.failing(value, n) for value in values)
