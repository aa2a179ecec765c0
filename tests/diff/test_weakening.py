import random

import pytest

from goldentool.compare.expectation import changes
from goldentool.core.errors import NoVerdict
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import parse
from goldentool.diff.weakening import fixtures
from goldentool.diff.weakening.schemas import loosened_schema

OUTPUT = {"text": "Order 4471 costs 20", "total": 200, "kind": "a", "items": [{"id": 1}, {"id": 2}]}
CALLS = [{"name": "find", "args": {"q": "x"}}, {"name": "refund", "args": {"amount": 5}}]


def under(ruleset, fixture):
    fixture = {"input": {}, "expect": {"output": OUTPUT, "tools": CALLS}} | fixture
    return fixtures.Test(parse({"version": 1} | ruleset, RulesetFile), parse(fixture, FixtureFile))


def kinds(old, new, old_ruleset=None, new_ruleset=None):
    tests = under(old_ruleset or {}, old), under(new_ruleset or old_ruleset or {}, new)
    return [weakening.kind for weakening in fixtures.weakened_test(*tests)]


def rule(path, value):
    return {"compare": {path: value}}


def check(**keys):
    return {"checks": [{"name": "n"} | keys]}


def known(until):
    return {"known_failure": {"reason": "open", "until": until}}


FACT = {"pattern": r"\d+", "equals": "4471"}
STRICT_THEN_LOOSE = [
    ({}, {"ignore": ["$.total"]}, "ignored"),
    ({}, {"ignore": ["$..not_there"]}, "ignored"),
    ({}, {"ignore": ["$.items[?@.id > 5]"]}, "ignored"),
    ({"ignore": ["$.items[0].id"]}, {"ignore": ["$.items[*].id"]}, "ignored"),
    (rule("$.text", "prose"), {"ignore": ["$.text"]}, "ignored"),
    ({}, rule("$.text", "normalized"), "rule_loosened"),
    ({}, rule("$.items", "unordered"), "rule_loosened"),
    (rule("$.text", "normalized"), rule("$.text", "prose"), "rule_loosened"),
    (rule("$.text", "prose"), rule("$.text", "shape"), "rule_loosened"),
    (rule("$.text", ["prose", {"judge": "j"}]), rule("$.text", "prose"), "rule_loosened"),
    (rule("$.text", "prose"), rule("$.text", {"prose": {"may_omit": [20]}}), "rule_loosened"),
    (rule("$.text", "prose"), rule("$.text", {"prose": {"may_add": True}}), "rule_loosened"),
    (rule("$.text", "prose"), rule("$.text", {"prose": {"keep": [20]}}), "rule_loosened"),
    (rule("$.total", {"within": 1}), rule("$.total", {"within": 2}), "rule_loosened"),
    (rule("$.total", {"within": 1.5}), rule("$.total", {"within": "1%"}), "rule_loosened"),
    (rule("$.kind", {"one_of": ["a", "b"]}), rule("$.kind", {"one_of": ["c", "b", "a"]}), "rule_loosened"),
    ({"compare": {"$": "shape", "$.kind": "exact"}}, rule("$", "shape"), "rule_loosened"),
    ({}, {"compare_tools": {"free": ["find"]}}, "tool_freed"),
    ({"compare_tools": {"free": ["find"]}}, {"compare_tools": {"free": ["f*"]}}, "tool_freed"),
    ({"compare_tools": {"order": "exact"}}, {}, "order_freed"),
    ({}, {"compare_tools": {"free_methods": ["GET"]}}, "tool_freed"),
    ({}, {"compare_tools": {"may_look_up": True}}, "tool_freed"),
    ({}, {"compare_tools": {"common_errors": True}}, "call_set_aside"),
    ({}, {"compare_tools": {"null_is_absent": True}}, "rule_loosened"),
    ({}, {"compare_tools": {"may_add": ["$.note"]}}, "rule_loosened"),
    ({}, {"expect": {"output": OUTPUT, "tools": CALLS, "or_tools": [[]]}}, "alternative_added"),
    (rule("$.text", "prose"), rule("$.text", {"prose": {"may_miss": 1}}), "rule_loosened"),
    (rule("$.text", {"prose": {"mention": ["Order"]}}), rule("$.text", "prose"), "rule_loosened"),
    ({}, {"compare_tools": {"ignore": ["$.amount"]}}, "ignored"),
    ({}, {"min_pass_rate": 0.9}, "pass_rate_lowered"),
    ({}, known("2030-01-01"), "known_failure"),
    (known("2030-01-01"), known("2031-01-01"), "known_failure"),
    ({}, {"expect": {"tools": CALLS}}, "expectation_removed"),
    ({}, {"expect": {"output": OUTPUT}}, "expectation_removed"),
    ({}, {"expect": {"output": OUTPUT, "tools": [CALLS[0], CALLS[1] | {"error": True}]}}, "call_set_aside"),
    (check(contains="a"), {}, "check_removed"),
    (check(contains="a", severity="critical"), check(contains="a"), "severity_lowered"),
    (check(contains=["a", "b"]), check(contains="a"), "check_loosened"),
    (check(contains={"all": ["a", "b"]}), check(contains={"any": ["a", "b"]}), "check_loosened"),
    (check(**{"not": {"contains": "oops"}}), check(**{"not": {"contains": "oops!!"}}), "check_loosened"),
    (check(fact=FACT | {"only": True}), check(fact=FACT), "check_loosened"),
    (check(length={"max": 5}), check(length={"max": 50}), "check_loosened"),
    (check(forbidden_fields=["a", "b"]), check(forbidden_fields=["b"]), "check_loosened"),
    (check(tool_called={"name": "find", "times": 1}), check(tool_called="find"), "check_loosened"),
    (check(tool_order=["a", "b", "c"]), check(tool_order=["a", "c"]), "check_loosened"),
    (check(schema={"required": ["a", "b"]}), check(schema={"required": ["a"]}), "check_loosened"),
]


@pytest.mark.parametrize(("strict", "loose", "kind"), STRICT_THEN_LOOSE)
def test_loosening_is_reported_and_its_reverse_is_not(strict, loose, kind):
    assert kinds(strict, loose) == [kind]
    assert kinds(loose, strict) == []


def test_what_cannot_be_ordered_is_reported_both_ways():
    one, other = check(matches="a+"), check(matches="a*")
    assert kinds(one, other) == kinds(other, one) == ["check_rewritten"]


def test_a_fixture_that_overrides_its_ruleset_is_weakened_and_so_is_a_new_one():
    ruleset = rule("$.total", {"within": 1}) | check(contains="a", severity="critical")
    own = {"compare": {"$.total": {"within": 9}}} | check(contains="a", severity="minor")
    assert kinds({}, own, ruleset) == ["rule_loosened", "severity_lowered"]
    own["compare"]["$.text"] = "prose"
    assert [w.path for w in fixtures.overrides(under(ruleset, own))] == ["$.total", 'check "n"']


def test_saying_the_same_in_another_way_weakens_nothing():
    setting = {"ignore": ["$.total"], "min_pass_rate": 0.5} | check(contains="a")
    assert kinds(setting, {}, {}, setting) == []
    assert kinds({"ignore": ["$.total"]}, {"ignore": ["$['total']"]}) == []
    assert kinds({"ignore": ["$.items"]}, {"ignore": ["$.items", "$.items[*].id"]}) == []
    assert kinds(check(contains="a"), check(name="renamed", contains={"text": "a"})) == []
    assert kinds({}, {"expect": {"failure": "EMPTY", "tools": []}}) == []


@pytest.mark.parametrize(
    ("strict", "loose", "path"),
    [
        ({"required": ["a"]}, {}, "required"),
        ({"properties": {"a": {"enum": [1]}}}, {"properties": {"a": {"enum": [1, 2]}}}, "properties.a.enum"),
        ({"type": "integer"}, {"type": ["number", "null"]}, "type"),
        ({"items": {"maxLength": 3}}, {"items": {"maxLength": 4, "title": "t"}}, "items.maxLength"),
        ({"additionalProperties": False}, {}, "additionalProperties"),
        ({"anyOf": [{"const": 1}]}, {"anyOf": [{"const": 2}, {"const": 1}]}, "anyOf"),
    ],
)
def test_a_schema_that_demands_less_is_reported(strict, loose, path):
    assert [weakening.path for weakening in loosened_schema(strict, loose)] == [path]
    assert not list(loosened_schema(loose, strict))


def test_rules_that_pass_an_output_which_failed_before_are_always_reported():
    draw = random.Random(7)
    paths = [
        "$",
        "$.*",
        "$.text",
        "$.total",
        "$.kind",
        "$.items",
        "$.items[*]",
        "$.items[0].id",
        "$..id",
        "$.x",
    ]
    rules = ["exact", "normalized", "unordered", "shape", {"within": 1}, {"within": "2%"}, None]
    outputs = [OUTPUT | {"total": total} for total in (201, 203, 900, "x")] + [
        OUTPUT | edit
        for edit in (
            *({"text": OUTPUT["text"].upper()}, {"text": "other"}, {"kind": "b"}, {"x": 1}),
            *({"items": [{"id": a}, {"id": b}]} for a, b in ((2, 1), (2, 2), (1, 3), (9, 2))),
        )
    ]

    def layer():
        chosen = {path: draw.choice(rules) for path in draw.sample(paths, draw.randint(0, 2))}
        compare = {path: value for path, value in chosen.items() if value}
        return {"ignore": sorted(chosen.keys() - compare), "compare": compare}

    def passing(test):
        tools = test.fixture.expected.tools
        found = (changes(*test, Outcome(output=output, tools=tools), {}) for output in outputs)
        return {at for at, result in enumerate(found) if not any(f.fails for f in result.findings)}

    loosened = 0
    for _ in range(600):
        ruleset = layer()
        old, new = under(ruleset, layer()), under(draw.choice([ruleset, layer()]), layer())
        try:
            newly_passing = passing(new) - passing(old)
        except NoVerdict:
            continue
        loosened += bool(newly_passing)
        assert not newly_passing or list(fixtures.weakened_test(old, new)), (old, new, newly_passing)
    assert loosened > 100
