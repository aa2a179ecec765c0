import pytest

from goldentool.compare.rule import Pair
from goldentool.compare.rules.shape import Shape

REPORT = "# Summary\nIt broke [1].\n\n## Steps\n- stop\n- start [2]\n\n[1]: https://example.com/a\n"


def messages(approved, actual):
    return [difference.message for difference in Shape().differences(Pair(approved, actual))]


@pytest.mark.parametrize(
    "actual",
    [
        "SUMMARY\n=====\nOther words [1, 2].\n\n**Steps:**\n1. halt [1]\n2) go\n\n* * *",
        REPORT.replace("\n", "\r\n"),
        REPORT + "```sh\n# a comment\n- x[3]\n```\nUse `y[4]`.",
    ],
)
def test_other_words_and_markup_in_the_same_structure_pass(actual):
    assert messages(REPORT, actual) == []


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (REPORT.replace("Steps", "Plan"), ['lost the heading "Steps"', 'gained the heading "Plan"']),
        (REPORT.replace("- stop\n", ""), ["expected 2 list items, got 1"]),
        (REPORT.replace(" [2]", ""), ["expected 2 citations, got 1"]),
        ("# Steps\n- a [1]\n- b [2]\n# Summary", ['the headings are in another order: ["Steps", "Summary"]']),
        ("I'm unable to help with that request.", ["the text has become a refusal"]),
        ("", ["the text has become empty"]),
    ],
)
def test_a_changed_structure_is_named(actual, expected):
    assert messages(REPORT, actual) == expected


def test_a_refusal_that_becomes_an_answer_fails():
    assert messages("I must decline.", "Here you are.") == [
        "the approved text is a refusal, and this one is not"
    ]
