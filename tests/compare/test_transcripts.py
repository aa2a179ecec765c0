from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import UNSET

from goldentool.compare.transcript_text import transcript_lines
from goldentool.compare.transcripts import transcript_of
from goldentool.core.findings import Demand
from goldentool.core.fixture import Expect, PerTurn, expectation_of
from goldentool.core.outcome import Outcome, ToolCall, TurnTaken
from goldentool.core.plain import Paint
from goldentool.core.typed import parse

ASKED = {"turns": ["Where is 4471?", "Refund it"]}
FIND, REFUND = ToolCall("find", {"id": 4471}, "late"), ToolCall("refund", {"amount": 20}, "ok")


def run(*turns):
    """Each turn is its reply and its calls."""
    taken = [TurnTaken(reply, len(calls)) for reply, *calls in turns]
    output = "\n\n".join(turn.said for turn in taken if turn.said)
    return Outcome(output, tools=[call for _, *calls in turns for call in calls], turns=taken)


def changed(place, path="$", tool=None):
    return Demand("change", "exact", place, "as approved", tool=tool).broken(path, "differs")


def steps(transcript, side="approved"):
    def word(step):
        value = getattr(step, side)
        return None if value is UNSET else value["name"] if step.kind == "call" else value

    return [[word(step) for step in turn.steps] for turn in transcript.turns]


def marks(transcript):
    return [[step.mark for step in turn.steps] for turn in transcript.turns]


def test_it_parts_where_a_finding_is_and_not_at_a_change_that_is_allowed():
    expect = Expect("It is late.\n\nRefunded.", tools=[FIND, REFUND], per_turn=PerTurn(calls=[1, 1]))
    actual = run(("It's late.", FIND), ("Refunded.", ToolCall("refund", {"amount": 200}, "ok")))
    transcript = transcript_of(ASKED, expect, actual, [changed("tools", "$[1].args.amount", "refund")])
    assert transcript_lines(transcript, Paint()) == [
        "conversation of 2 turns, which goes wrong in turn 2",
        "  1  user    Where is 4471?",
        '     call    find {"id": 4471} → "late"',
        "             approved                                     │ this run",
        "  ~  reply   It is late.                                  │ It's late.",
        "  2  user    Refund it",
        '  !  call    refund {"amount": 20} → "ok"                 │ refund {"amount": 200} → "ok"',
        "     reply   Refunded.",
    ]


def test_a_fixture_with_no_layout_is_placed_by_the_run_or_else_not_at_all():
    expect = Expect("It is late.\n\nSorry about that.\n\nRefunded 20.", tools=[FIND, REFUND])
    actual = run(("It is late, sorry.", FIND), ("Refunded 200.", ToolCall("ask"), REFUND))
    assert steps(transcript_of(ASKED, expect, actual)) == [
        ["find", "It is late.\n\nSorry about that."],
        [None, "refund", "Refunded 20."],
    ]
    stale = Expect(expect.output, tools=expect.tools, per_turn=PerTurn([1, 1], [3, 0]))
    assert steps(transcript_of(ASKED, stale)) == [[], [], ["find", "refund", expect.output]]


def test_a_list_of_replies_fails_only_in_the_turn_that_the_path_names():
    transcript = transcript_of(
        ASKED, Expect(["a", "b"]), run(("A", FIND), ("B",)), [changed("output", "$[1]")]
    )
    assert marks(transcript) == [["same", "differs"], ["fails"]] and transcript.parts_at == 1


def test_a_failure_is_in_its_turn_and_the_later_ones_have_only_what_was_approved():
    failed = Outcome(failure="NO_ORDER", turns=[TurnTaken()])
    transcript = transcript_of(ASKED, Expect("a\n\nb"), failed, [changed("output")])
    assert steps(transcript, "actual") == [[None, "NO_ORDER"], [None]] and transcript.parts_at == 0


def test_the_closest_approved_way_is_shown():
    expect = Expect(["a", "b"], tools=[FIND], or_tools=[[REFUND]])
    assert marks(transcript_of(ASKED, expect, run(("a",), ("b", REFUND)))) == [["same"], ["same", "same"]]


def test_a_long_reply_is_shown_from_its_difference_and_stays_text():
    start = "word " * 200 + "\n::error::\x1b[2J "
    lines = transcript_lines(
        transcript_of({"turns": ["hi"]}, Expect(start + "yes"), run((start + "no",))), Paint()
    )
    assert len(lines) < 10 and "yes" in lines[-1] and lines[-1].endswith("no")
    assert not any(line.lstrip().startswith("::") or "\x1b" in line for line in lines)


REPLIES = st.sampled_from(["", None, "a", "a b\n\nc", "a\n", "\nb", {"k": 1}])
RUNS = st.lists(
    st.tuples(REPLIES, st.lists(st.sampled_from([FIND, REFUND]), max_size=2)), min_size=1, max_size=3
)


@settings(max_examples=100, deadline=None)
@given(RUNS)
def test_a_run_does_not_part_from_its_own_expectation(turns):
    outcome = run(*((reply, *calls) for reply, calls in turns))
    expect, asked = parse(expectation_of(outcome), Expect), {"turns": ["hi"] * len(turns)}
    assert transcript_of(asked, expect, outcome).parts_at is None
    assert [row[:-1] for row in steps(transcript_of(asked, expect))] == [
        [c.name for c in calls] for _, calls in turns
    ]
