"""What a run's model calls show of it, with no instrumentation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from goldentool.core.outcome import Outcome, Unread
from goldentool.core.recording import Call
from goldentool.providers.apis import ModelReply, requested_model, tool_calls
from goldentool.providers.wire import is_for_a_generation, reply_of


class _Answered(NamedTuple):
    call: Call
    reply: ModelReply


def _generations(calls: Sequence[Call]) -> Iterator[_Answered]:
    for call in calls:
        reply = reply_of(call) if call.role == "target" else None
        # A lenient server answers a request that lacks the usual keys, and then its reply tells.
        if reply and (
            is_for_a_generation(call) or (call.method == "POST" and reply.finish_reason and not reply.error)
        ):
            yield _Answered(call, reply)


def replies_in(calls: Sequence[Call]) -> list[_Answered]:
    """What is fetched later, however often, is the reply to the request that asked for it."""
    found: list[_Answered] = []
    places: dict[str, int] = {}
    for call, reply in _generations(calls):
        if call.method == "GET" and reply.id in places:
            asked, known = found[places[reply.id]]
            if known.pending or known.error:
                found[places[reply.id]] = _Answered(asked, reply)
        elif call.method != "GET" or call.status < 300:
            places |= {reply.id: len(found)} if reply.id else {}
            found.append(_Answered(call, reply))
    return found


def _why_unread(reply: ModelReply) -> str | None:
    """It holds nothing of the reply, since it is stored without being redacted."""
    if reply.pending:
        return "a model call ran in the background, and the target never fetched its result"
    if reply.unreadable:
        return "a model's reply is in a form that goldentool cannot read"
    return None


def _why_tools_unread(replies: list[_Answered]) -> str | None:
    for index, (call, reply) in enumerate(replies):
        if why := _why_unread(reply):
            return why
        retries = (later for later in replies[index + 1 :] if later.call.request == call.request)
        if reply.error and reply.tool_calls and not any(retries):
            return "a model's reply broke off after a tool call, which the target may have made"
    return None


def with_structure(outcome: Outcome, calls: Sequence[Call], as_recorded: Sequence[Call]) -> Outcome:
    """Tool calls that the target reports itself are kept as they are."""
    replies = replies_in(calls)
    if not replies:
        return outcome
    last = replies_in(as_recorded)[-1].reply
    unread = Unread(_why_tools_unread(replies) if outcome.tools is None else None, _why_unread(last))
    if outcome.tools is None and not unread.tools:
        outcome = replace(outcome, tools=tool_calls([(c.path, c.request, reply) for c, reply in replies]))
    reason = last.finish_reason or ("error" if last.error else None)
    structure = None if unread.reply else replace(last.structure, finish_reason=reason)
    return replace(outcome, reply=structure, unread=unread)


def served_models(calls: Sequence[Call]) -> tuple[str, ...]:
    return tuple(sorted({reply.model for _, reply in _generations(calls) if reply.model}))


def actor_models(calls: Sequence[Call]) -> set[str]:
    asked = (requested_model(call.path, call.request) for call in calls if call.role == "target")
    return {*filter(None, asked), *served_models(calls)}
