"""Long lists are paired in few comparisons, and as well as by trying every pair."""

import itertools
import random

import pytest

from goldentool.compare.expectation import changes
from goldentool.compare.rule import Pair
from goldentool.compare.rules.prose import Prose
from goldentool.compare.walk import Walk
from goldentool.core.errors import NoVerdict
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import parse

SIZE = 600
CLOSE = {"within": 0.5}


def findings(rules, approved, actual):
    expect, outcome = {"output": approved}, Outcome(actual)
    if "compare_tools" in rules:
        expect = {"tools": [{"name": "pay", "args": args} for args in approved]}
        outcome = Outcome("", tools=[ToolCall("pay", args) for args in actual])
    fixture = parse({"input": 0, "expect": expect}, FixtureFile)
    return changes(parse({"version": 1} | rules, RulesetFile), fixture, outcome, 0).findings


@pytest.fixture
def comparisons(monkeypatch):
    made, compare = [], Walk.compare
    monkeypatch.setattr(Walk, "compare", lambda *args: made.append(1) or compare(*args))
    return made


@pytest.mark.parametrize(
    ("rules", "item"),
    [
        ({"compare": {"$": "unordered", "$[*].price": CLOSE}}, lambda n, off: {"id": n, "price": off}),
        ({"compare_tools": {"compare": {"$.price": CLOSE}}}, lambda n, off: {"id": n, "price": off}),
        ({"compare": {"$": ["unordered", CLOSE]}}, lambda n, off: n * 2 + off),
        (
            {"compare": {"$": ["unordered", "normalized"]}},
            lambda n, off: f"{' ' * bool(off) * (n % 3)}Item {n} ",
        ),
    ],
)
def test_the_comparisons_grow_as_the_list_does(rules, item, comparisons):
    approved, actual = [item(n, 0) for n in range(SIZE)], [item(n, 0.25) for n in range(SIZE)]
    random.Random(0).shuffle(actual)
    assert findings(rules, approved, actual) == []
    assert len(comparisons) < 5 * SIZE
    assert len(findings(rules, approved, [item(SIZE, 0), *actual[1:]])) in (1, 2)
    comparisons.clear()
    assert len(findings(rules, approved, [item(SIZE + n, 0) for n in range(SIZE)])) >= SIZE
    assert len(comparisons) < 30 * SIZE


def test_a_list_of_another_shape_fails_without_trying_every_pair(comparisons):
    approved = [{"id": n} for n in range(SIZE)]
    assert len(findings({"compare": {"$": "shape"}}, approved, [{"id": "text"}] * SIZE)) == SIZE
    assert len(comparisons) < 30 * SIZE


def test_items_that_cannot_be_paired_within_the_limit_give_no_verdict(monkeypatch):
    """Only the number under the key `a` tells them apart, and the ignored one misleads every guess."""
    monkeypatch.setattr("goldentool.compare.matching.PAIRING_TRIES", 100)
    rules = {"compare": {"$": ["unordered", CLOSE]}, "ignore": ["$[*].noise"]}
    noise = random.Random(0).random
    approved, actual = ([{"noise": noise(), "a": n * 2 + off} for n in range(200)] for off in (0, -0.25))
    with pytest.raises(NoVerdict, match="200 items of a list could not be paired"):
        findings(rules, approved, actual[::-1])


@pytest.mark.parametrize("seed", range(40))
def test_the_verdict_is_that_of_trying_every_order(seed):
    draw = random.Random(seed)
    below = {
        "$[*].n": {"within": 1},
        "$[*].tags": "unordered",
        "$[*].s": "normalized",
        "$[*].k": {"one_of": [0, 1]},
    }
    below = dict(draw.sample(sorted(below.items()), draw.randint(1, 4)))

    def varied(item):
        key = draw.choice([*item, None, None])
        new = {"n": item["n"] + 1, "tags": item["tags"][::-1], "s": item["s"].upper(), "k": 1, "on": 1}
        return item | ({key: new[key]} if key and (f"$[*].{key}" in below or draw.random() < 0.1) else {})

    approved = [
        {"n": draw.randrange(3), "tags": draw.sample("abc", 2), "s": draw.choice("xy"), "k": 0, "on": True}
        for _ in range(6)
    ]
    actual = draw.sample(list(map(varied, approved)), 6)
    fits = [[not findings({"compare": below}, [old], [new]) for new in actual] for old in approved]
    can = any(all(map(list.__getitem__, fits, order)) for order in itertools.permutations(range(6)))
    assert (not findings({"compare": {"$": "unordered"} | below}, approved, actual)) == can


def test_prose_refuses_a_text_past_its_limit():
    with pytest.raises(NoVerdict, match="`prose` reads 2000000"):
        Prose().differences(Pair("Paid.", "Paid. " * 400_000))
