import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.rules import CompareTools
from goldentool.core.values import require_json
from goldentool.learning.strength.damage import damages
from goldentool.learning.strength.misstatements import misstatements


@pytest.mark.parametrize(
    ("text", "kind", "damaged"),
    [
        ("It costs $38.50", "number", ["It costs $48.50"]),
        ("1. Pack two bags [3]", "number", ["1. Pack three bags [3]"]),
        ("Due on 12 March 2024", "date", ["Due on 11 March 2024"]),
        ("2024-03-01", "date", ["2024-03-02"]),
        ("Due on Friday", "date", ["Due on Saturday"]),
        ("Due on Friday", "name", []),
        ("Send 3 of 12", "number", ["Send 4 of 12", "Send 3 of 22", "Send 12 of 12"]),
        ("Meet at 12:00 on 3 May", "reverse", []),
        ("Total Amount: paid to Alice", "name", ["Total Amount: paid to Morgan"]),
        ("alice@example.com", "name", ["morgan@example.com"]),
        ("It is late. Let me know if it is not.", "negate", ["It is not late. Let me know if it is not."]),
        ("We can't ship it", "negate", ["We can ship it"]),
        ("The claim was approved", "reverse", ["The claim was rejected"]),
        ("Fly from Oslo to Rome", "reverse", ["Fly from Rome to Oslo"]),
        ("Fly to Oslo and Rome", "reverse", []),
        ("It is late. It is lost.", "drop", [" It is lost.", "It is", "It is late. ", "It is late. It is"]),
        ("I can't help with that.", "refuse", []),
    ],
)
def test_a_text_is_damaged_only_where_that_changes_what_it_says(text, kind, damaged):
    assert [m.text for m in misstatements(text, True) if m.kind == kind] == damaged


def test_only_calls_that_may_have_changed_something_are_damaged():
    def is_damaged(name, **args):
        return bool(damages(Outcome(tools=[ToolCall(name, args)]), {}, CompareTools(), ""))

    assert not any(map(is_damaged, ["get_order", "listFiles", "mcp__shop__search_orders"]))
    assert all(map(is_damaged, ["refund", "get_or_create", "add_to_list", "check_in", "退款"]))
    assert is_damaged("fetch", method="POST") and not is_damaged("request", method="get")
    calls = [
        ToolCall("get_order", {"id": 1}),
        ToolCall("pay", {"sum": 5}, error=True),
        ToolCall("pay", {"sum": 9}),
    ]
    found = damages(Outcome(tools=calls), {}, CompareTools(), "")
    assert {damage.kind: [call.args for call in damage.outcome.tools[2:]] for damage in found} == {
        "drop_call": [],
        "repeat_call": [{"sum": 9}, {"sum": 9}],
        "alter_call": [{"sum": 7}],
    }


PIECES = [*"0129٣²,.-:/[]*\n ", " is ", " not", "May ", "Alice", " to ", "two", "a@b", "2024-03-01", "TBD"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS
VALUES = st.recursive(
    LEAVES, lambda v: st.lists(v, max_size=3) | st.dictionaries(TEXTS, v, max_size=3), max_leaves=4
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(VALUES, VALUES)
def test_all_damage_is_json_and_differs_from_the_approved_run(value, other):
    approved = Outcome(value, tools=[ToolCall("send", value)])
    for damage in damages(approved, {"other": other}, CompareTools(), ""):
        require_json([damage.outcome.output, damage.outcome.plain()])
        assert repr(damage.outcome) != repr(approved)
