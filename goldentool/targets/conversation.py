"""A conversation: one run of several turns."""

from itertools import pairwise

from msgspec import UNSET

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall, TurnTaken, user_turns
from goldentool.core.sessions import new_session_id
from goldentool.core.values import as_text
from goldentool.recording.cassette import Cassette
from goldentool.recording.observed import replies_in
from goldentool.targets.target import Site, Target, TargetCall


def converse(target: Target, site: Site, call: TargetCall) -> Outcome:
    """Call the target once for each turn, with the messages so far."""
    turns, cassette = user_turns(call.input), call.client.cassette
    if not turns:
        raise NoVerdict("a conversation's input needs turns: a list of the user's messages")
    context = {key: value for key, value in call.input.items() if key != "turns"}
    call = call._replace(context=context, session_id=as_text(context.get("session_id") or new_session_id()))
    messages, outcomes, marks = [], list[Outcome](), [-1]
    tools: list[ToolCall] | None = None
    for number, turn in enumerate(turns, 1):
        messages.append({"role": "user", "content": turn})
        try:
            outcome = target.call(site, call._replace(input=list(messages), tools_so_far=tuple(tools or ())))
        except NoVerdict as error:
            if number == 1:
                raise
            raise NoVerdict(f"{error}\nthat was in turn {number} of {len(turns)}") from error
        outcomes.append(outcome)
        marks.append(cassette.turn())
        if outcome.tools is not None:
            tools = (tools or []) + outcome.tools
        if outcome.output is UNSET:
            break
        messages.append(
            {"role": "assistant", "content": "" if outcome.output is None else as_text(outcome.output)}
        )
    counts = _calls_asked_for(cassette, marks) if tools is None else [len(o.tools or ()) for o in outcomes]
    taken = [TurnTaken(own.output, calls) for own, calls in zip(outcomes, counts, strict=True)]
    if outcome.output is UNSET:
        return Outcome(failure=outcome.failure, error=outcome.error, tools=tools, turns=taken)
    usage = [each for own in outcomes for each in own.usage] if all(own.usage for own in outcomes) else []
    said = "\n\n".join(turn.said for turn in taken if turn.said)
    joined = Outcome(said, tools=tools, reply=outcome.reply, turns=taken, usage=usage)
    return site.ruleset.shaped(joined, call.input)


def _calls_asked_for(cassette: Cassette, marks: list[int]) -> list[int]:
    """In each turn, by the model: a target that reports no tool calls has them read from there."""
    by_turn = (replies_in(cassette.calls_between(*span)) for span in pairwise(marks))
    return [sum(len(reply.tool_calls) for _, reply in own if not reply.error) for own in by_turn]
