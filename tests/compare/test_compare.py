import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.compare.expectation import can_fail, changes
from goldentool.core.errors import NoVerdict
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome, Reply, ToolCall
from goldentool.core.paths import find, format_path
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import parse
from goldentool.core.values import equal, nodes
from tests.strategies import json_values

SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def load(expect, ruleset=None, **own):
    rules = parse({"version": 1, **(ruleset or {})}, RulesetFile)
    return rules, parse({"input": "x", "expect": expect, **own}, FixtureFile)


def compare(approved, actual, ruleset=None, **own):
    return changes(*load({"output": approved}, ruleset, **own), Outcome(output=actual), "x")


def failing(*args, **own):
    return [finding.path for finding in compare(*args, **own).findings if finding.fails]


def tool_findings(approved, actual, ruleset=None, **rules):
    rules, fixture = load({"tools": approved}, ruleset and {"compare_tools": ruleset}, compare_tools=rules)
    return changes(rules, fixture, Outcome(output="", tools=[ToolCall(**c) for c in actual]), "x").findings


def call(name, result=None, **args):
    return {"name": name, "args": args, "result": result}


@pytest.mark.parametrize(
    ("approved", "actual", "paths"),
    [
        ({"a": 1}, {"a": 1.0}, []),
        ({"a": True}, {"a": 1}, ["$.a"]),
        ({"a": [0]}, {"a": [False]}, ["$.a[0]"]),
        ({"a": None}, {}, ["$.a"]),
        ({}, {"a b": None}, ["$['a b']"]),
        ({"__x": 1, "y": 1}, {"__x": 2, "y": 2}, ["$.__x", "$.y"]),
        (2**63, 2**63 + 1, ["$"]),
        ([1, 2], [1], ["$[1]"]),
    ],
)
def test_a_field_with_no_rule_is_compared_exactly(approved, actual, paths):
    assert failing(approved, actual) == paths


@pytest.mark.parametrize(
    ("rule", "approved", "actual", "passes"),
    [
        ("normalized", "Café  Straße", " cafe\u0301 STRASSE\n", True),
        ("normalized", "cafe", "café", False),
        ({"within": 0.01}, 1.499, 1.501, True),
        ({"within": 0.01}, 1.0, 1.01, True),
        ({"within": 0.01}, 1.0, 1.011, False),
        ({"within": 1}, 1, True, False),
        ({"within": "2%"}, -100, -98, True),
        ({"within": "2%"}, 100, 102.5, False),
        ("unordered", [1, 2, 2], [2, 1, 2], True),
        ("unordered", [1, 2, 2], [1, 1, 2], False),
        ("unordered", [[1, 2]], [[2, 1]], False),
        (["unordered", {"within": 0.01}], [1.0, 2.0], [2.001, 1.001], True),
        (["unordered", {"within": 0.01}], [1.01, 1.0], [1.01, 1.02], True),
        ({"one_of": ["a", "b"]}, "a", "b", True),
        ({"one_of": [1, 2]}, 1, True, False),
        ({"one_of": ["a"]}, "c", "c", False),
        ("shape", {"a": [1], "b": "x"}, {"a": [5, 6], "b": "other"}, True),
        ("shape", {"a": [1]}, {"a": ["1"]}, False),
        ("shape", {"a": [1]}, {"a": []}, False),
        ("shape", {"a": 1}, {"b": 1}, False),
        (["prose", "normalized"], "Order 1 is late", "Late: order 1", False),
        ("prose", {"text": "Order 4471", "n": 1}, {"text": "#4471", "n": 2}, False),
    ],
)
def test_each_rule_passes_what_it_says(rule, approved, actual, passes):
    assert (not failing({"v": approved}, {"v": actual}, compare={"$.v": rule})) is passes


def test_an_ignored_path_hides_nothing_beside_it():
    assert failing({"d": {"id": 1, "x": 1}}, {"d": {"id": 2, "x": 9}}, ignore=["$.d.id"]) == ["$.d.x"]
    assert failing({"a": 1}, {"a": 1, "id": 7}, ignore=["$.id"]) == []


def test_rules_below_an_unordered_list_still_apply():
    rules = {"compare": {"$": "unordered", "$[*].p": {"within": 0.01}}, "ignore": ["$[*].id"]}
    approved = [{"p": 1.0, "id": 1}, {"p": 2.0, "id": 2}]
    assert failing(approved, [{"p": 2.001, "id": 8}, {"p": 1.001, "id": 9}], **rules) == []
    assert failing(approved, [{"p": 2.5, "id": 8}, {"p": 1.001, "id": 9}], **rules) == ["$[0].p"]


def test_deeper_then_the_fixtures_then_fewer_wildcards_wins():
    approved, actual = {"d": {"x": "A", "y": "A"}}, {"d": {"x": "a", "y": "a"}}
    assert failing(approved, actual, {"compare": {"$.d.x": "exact"}}, ignore=["$.d"]) == ["$.d.x"]
    assert failing(approved, actual, {"compare": {"$.d.x": "exact"}}, compare={"$.d.*": "normalized"}) == []
    for order in (1, -1):
        rules = dict([("$.d.*", "normalized"), ("$.d.y", "exact")][::order])
        assert failing(approved, actual, compare=rules) == ["$.d.y"]


def test_a_tie_is_an_error_even_when_the_values_are_equal():
    with pytest.raises(NoVerdict, match=r"two rules tie on \$.a.b"):
        compare({"a": {"b": 1}}, {"a": {"b": 1}}, compare={"$.*.b": "exact", "$.a.*": "shape"})


def test_an_output_cannot_slip_into_an_ignore_filter():
    assert failing([{"kind": "real"}], [{"kind": "ad"}], ignore=["$[?@.kind=='ad']"]) == ["$[0].kind"]


def test_a_rule_that_matches_nothing_is_said_so():
    [finding] = compare({"a": 1}, {"a": 1}, compare={"$.typo": "prose"}).findings
    assert (finding.severity, finding.path) == ("minor", "$.typo")
    assert [claim.path for claim in compare({"a": 1}, {"a": 1}, {"ignore": ["$.typo"]}).unmatched] == [
        "$.typo"
    ]


@pytest.mark.parametrize(("written", "actual"), [(123, "0123"), (1.1, "1.10"), (True, "true")])
def test_a_bare_number_against_its_text_suggests_quoting(written, actual):
    assert f"quote it in the fixture: '{actual}'" in compare(written, actual).findings[0].message


def test_another_ending_fails():
    def techniques(expect, outcome):
        return [finding.technique for finding in changes(*load(expect), outcome, "x").findings]

    assert techniques({"failure": "A"}, Outcome(failure="A")) == []
    assert techniques({"failure": "A"}, Outcome(failure="B")) == ["failure"]
    assert techniques({"failure": "A"}, Outcome(output="A")) == ["failure"]
    assert techniques({"output": 1}, Outcome(failure="A")) == ["failure"]
    cut = Outcome(output=1, reply=Reply("length", False, 0))
    assert techniques({"output": 1, "reply": {"finish_reason": "stop"}}, cut) == ["reply"]


def test_calls_are_matched_one_to_one_in_any_order():
    [missing] = tool_findings([call("find"), call("find")], [call("find")])
    assert missing.message == "missing call: find({})"
    both = [call("a", n=1), call("b")]
    assert tool_findings(both, both[::-1]) == []
    assert "out of order" in tool_findings(both, both[::-1], order="exact")[0].message
    assert tool_findings([], [call("a")])[0].message.startswith("unexpected call: a")


def test_the_argument_that_differs_is_named():
    [finding] = tool_findings(
        [call("pay", to="a", n=1), call("pay", to="b", n=2)],
        [call("pay", to="b", n=3), call("pay", to="a", n=1)],
    )
    assert (finding.tool, finding.path, finding.expected, finding.actual) == ("pay", "$[0].args.n", 2, 3)


def test_free_and_failed_calls_are_set_aside():
    actual = [call("get_x"), call("pay", "Error: no", n=9), call("pay", n=1)]
    [finding] = tool_findings([call("pay", n=1), call("get_y")], actual, {"free": ["get_*"]})
    assert finding.severity == "minor"
    assert any(f.fails for f in tool_findings([call("pay", n=1)], actual[1:], error_pattern="^Denied"))
    assert any(f.fails for f in tool_findings([call("pay", n=1)], [call("pay", n=1) | {"error": True}]))


@pytest.mark.parametrize(
    "path", ["$[*].args.note", "$.args.note", "$.note", "$..note", "$[?@.name=='pay'].args.note"]
)
def test_an_argument_can_be_ignored(path):
    assert tool_findings([call("pay", note="a", n=1)], [call("pay", note="b", n=1)], ignore=[path]) == []
    assert tool_findings([call("pay", note="a", n=1)], [call("pay", note="b", n=2)], ignore=[path])


def test_a_fixture_that_asserts_nothing_cannot_fail():
    assert can_fail(*load({"output": {"a": 1, "b": 2}}, ignore=["$.a"]))
    assert can_fail(*load({"output": "x", "tools": []}, ignore=["$"]))
    assert not can_fail(*load({"output": {"a": 1}}, ignore=["$.a"]))
    assert not can_fail(*load({"tools": []}, compare_tools={"free": ["*"]}))
    assert not can_fail(*load({}, checks=[{"contains": "x", "severity": "minor"}]))


@SEEDED
@given(json_values)
def test_a_value_equals_itself_under_every_rule(value):
    rules = ["exact", "normalized", "unordered", "shape", "prose", {"within": 0}, {"one_of": [value]}]
    for rule in [*rules, {"similar": "s"}, {"judge": "j"}]:
        # Beside one_of, the shortcut for equal values is off, and the whole walk runs.
        result = compare(value, value, compare={"$": [rule, {"one_of": [value]}]})
        assert (result.findings, result.questions) == ([], [])


@SEEDED
@given(json_values, json_values, st.data())
def test_a_change_is_found_unless_it_is_ignored(value, other, data):
    document = {"v": value}
    places = [location for location, _ in nodes(document) if location]
    changed, ignored = data.draw(st.sampled_from(places)), data.draw(st.sampled_from(places))
    assert [location for location, _ in find(format_path(ignored), document)] == [ignored]
    actual = msgspec.json.decode(msgspec.json.encode(document))
    holder = actual
    for step in changed[:-1]:
        holder = holder[step]
    old, holder[changed[-1]] = holder[changed[-1]], other
    found = failing(document, actual, ignore=[format_path(ignored)])
    if changed[: len(ignored)] == ignored or equal(old, other):
        assert found == []
    elif ignored[: len(changed)] != changed:
        assert found and all(path.startswith(format_path(changed)) for path in found)
