"""One turn of a conversation, as a check with `turn` sees it."""

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.evidence import Evidence
from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, TurnTaken, user_turns
from goldentool.core.plain import count

_UNPLACED = "the run does not tell in which turn it made each"


def turn_number(turn: int | str, evidence: Evidence) -> int:
    turns = user_turns(evidence.input)
    if not turns:
        raise NoVerdict("a check has a turn, and the input is no conversation: it has no turns")
    if isinstance(turn, int) and turn > len(turns):
        raise NoVerdict(f"a check is for turn {turn}, and the conversation has {count(len(turns), 'turn')}")
    answered = (at for at, taken in enumerate(evidence.outcome.turns, 1) if taken.reply is not UNSET)
    last = len(turns) if evidence.outcome.failure else max(answered, default=len(turns))
    return turn if isinstance(turn, int) else last


def narrowed(evidence: Evidence, number: int) -> Evidence:
    """The output is that turn's reply, and the calls are those on the way to it."""
    total, outcome, expected = len(user_turns(evidence.input)), evidence.outcome, evidence.expected
    turns = (outcome if outcome.turns else _with_evident_turns(outcome, total)).by_turn()
    # After a coded failure, the later turns were never taken.
    own = turns[number - 1] if number <= len(turns) else Outcome(failure=outcome.failure, tools=[])
    if own.output is UNSET and outcome.output is not UNSET:
        raise NoVerdict(f"a check is for turn {number}, which has no reply in this run")
    if not outcome.turns and total > 1 and outcome.tools:
        own = replace(own, tools=None, unread=replace(own.unread, tools=_UNPLACED))
    if total > 1 or isinstance(expected, list):
        expected = expected[number - 1] if isinstance(expected, list) and len(expected) == total else UNSET
    return evidence._replace(outcome=own, expected=expected)


def _with_evident_turns(outcome: Outcome, total: int) -> Outcome:
    """For a run that was made elsewhere."""
    is_listed = isinstance(outcome.output, list) and len(outcome.output) == total
    if not is_listed and total > 1:
        raise NoVerdict(
            "a check has a turn, and the run does not tell its replies apart; "
            "give its output as a list, with one reply for each turn"
        )
    return replace(outcome, turns=list(map(TurnTaken, outcome.output if is_listed else [outcome.output])))
