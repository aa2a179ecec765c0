"""A conversation: one run of several turns."""

from msgspec import UNSET

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.values import as_text
from goldentool.targets.target import Site, Target, TargetCall


def converse(target: Target, site: Site, call: TargetCall) -> Outcome:
    """Call the target once for each turn, with the messages so far."""
    turns = call.input.get("turns") if isinstance(call.input, dict) else None
    if not turns or not isinstance(turns, list):
        raise NoVerdict("a conversation's input needs turns: a list of the user's messages")
    messages = []
    replies: list[str] = []
    tools: list[ToolCall] | None = None
    for turn in turns:
        messages.append({"role": "user", "content": turn})
        outcome = target.call(site, call._replace(input=messages, tools_so_far=tuple(tools or ())))
        if outcome.tools is not None:
            tools = (tools or []) + outcome.tools
        if outcome.output is UNSET:
            return Outcome(failure=outcome.failure, error=outcome.error, tools=tools)
        replies.append("" if outcome.output is None else as_text(outcome.output))
        messages.append({"role": "assistant", "content": replies[-1]})
    return Outcome(output="\n\n".join(filter(str.strip, replies)), tools=tools)
