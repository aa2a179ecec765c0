"""A list of messages as a run."""

import re
from itertools import pairwise
from typing import NamedTuple

from msgspec import UNSET

from goldentool.core.outcome import Outcome, ToolCall, TurnTaken, Unread
from goldentool.core.signs import holds_other_calls
from goldentool.core.values import Json, equal
from goldentool.providers.call_log import CallLog
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import Message

UNSHOWN_CALL = "a model stopped to call a tool, and the call is not there"
SPELT_OUT = "a reply spells out a tool call in its text"
# How chat templates and ReAct prompts write a call.
_CALL_MARKUP = re.compile(
    r"<(tool_call|function_calls)>|<function=\w|<invoke name=|\[TOOL_CALLS\]|\nAction Input:"
)


class Conversation(NamedTuple):
    """`answer` is what was not said on the way to a tool call."""

    input: Json
    outcome: Outcome
    answer: str
    turns: list[TurnTaken]


def conversation(messages: list[Message]) -> Conversation:
    turns = {"turns": [message.text for message in messages if message.is_user_turn]}
    replies = [message for message in messages if message.role == "assistant"]
    log, unread = CallLog(messages), None
    if log.has_stray_results:
        unread = "a tool gave a result to a call that no message holds"
    elif any(finish_reason(reply.finish) == "tool_calls" and not reply.calls for reply in replies):
        unread = UNSHOWN_CALL
    elif spells_out_calls(messages, log.tool_calls()):
        unread = SPELT_OUT
    error = next((message.error for message in messages if message.error), None)
    output = "\n\n".join(reply.text for reply in replies if reply.text.strip())
    outcome = Outcome(
        output=UNSET if error or not (replies or log.calls or unread) else output,
        error=error,
        tools=log.tool_calls(),
        reply=replies[-1].structure() if replies and not error else None,
        unread=Unread(unread),
    )
    answer = "\n\n".join(reply.text for reply in replies if not reply.calls)
    return Conversation(turns, outcome, answer, _turns_taken(messages))


def _turns_taken(messages: list[Message]) -> list[TurnTaken]:
    """A greeting goes with the first turn. A turn that nobody answered has no reply."""
    starts = [at for at, message in enumerate(messages) if message.is_user_turn]
    taken = []
    for start, end in pairwise([0, *starts[1:], len(messages)]) if starts else ():
        own = messages[start:end]
        texts = [message.text for message in own if message.role == "assistant"]
        reply = "\n\n".join(filter(str.strip, texts)) if texts else UNSET
        taken.append(TurnTaken(reply, sum(len(message.calls) for message in own)))
    return taken


def spells_out_calls(messages: list[Message], tools: list[ToolCall]) -> bool:
    """Markup that ends a run, or stands beside proper calls, is a model's slip, which nothing carried out."""
    return any(
        holds_other_calls(message.text, tools)
        or (not tools and number < len(messages) and _CALL_MARKUP.search(message.text))
        for number, message in enumerate(messages, 1)
        if message.role == "assistant"
    )


def joined(calls: list[ToolCall], again: list[ToolCall]) -> list[ToolCall]:
    """Two accounts of one run's calls. What both tell of counts once."""
    found, unmatched = list(calls), list(range(len(calls)))
    for call in again:
        named = (index for index in unmatched if calls[index].name == call.name)
        same = (i for i in named if not (call.args and calls[i].args) or equal(call.args, calls[i].args))
        if (index := next(same, None)) is None:
            found.append(call)
        else:
            unmatched.remove(index)
            known = calls[index]
            result = call.result if known.result is UNSET else known.result
            found[index] = ToolCall(call.name, known.args or call.args, result, known.error or call.error)
    return found
