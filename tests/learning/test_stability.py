from msgspec import UNSET

from goldentool.core.digest import of_value
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.learning.steadiness import ToolStability, stability


def test_each_field_shows_how_far_its_draws_agree():
    a, b = {"action": "refund", "who": "Ada"}, {"action": "refund", "who": "ADA", "n": 1}
    found = stability([Outcome(output=b), Outcome(output=a), Outcome(output=a)])
    assert (found.digests, found.distinct) == ((of_value(b), of_value(a), of_value(a)), 2)
    assert [(field.path, field.agreement, field.values[0][0], field.variation) for field in found.fields] == [
        ("$.action", 1, "refund", "is the same"),
        ("$.who", 2 / 3, "Ada", "differs only in case or spacing"),
        ("$.n", 2 / 3, UNSET, "flips between values"),
    ]


def test_an_error_is_no_output_and_a_failure_is_one():
    found = stability([Outcome(error="timeout"), Outcome(failure="EMPTY")])
    assert (found.digests[0], found.distinct, found.failures, found.fields) == (None, 1, (("EMPTY", 1),), ())


def test_each_tool_shows_how_its_calls_vary():
    call = ToolCall("find", {"id": 1})
    found = stability([Outcome(output=1, tools=tools) for tools in ([call], [call], [call, call], [])])
    assert found.tools == (ToolStability("find", draws=3, fewest=0, most=2, variants=3),)
