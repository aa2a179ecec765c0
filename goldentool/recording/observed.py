"""What a run's model calls show of it, with no instrumentation."""

from collections.abc import Sequence

from msgspec.structs import replace

from goldentool.core.outcome import Outcome
from goldentool.core.recording import Call
from goldentool.providers.apis import ModelReply, requested_model, tool_calls
from goldentool.providers.wire import reply_of


def _replies(calls: Sequence[Call]) -> list[tuple[Call, ModelReply]]:
    return [(call, reply) for call in calls if call.role == "target" and (reply := reply_of(call))]


def with_structure(outcome: Outcome, calls: Sequence[Call], as_recorded: Sequence[Call]) -> Outcome:
    """Tool calls that the target reports itself are kept as they are."""
    replies = _replies(calls)
    if not replies:
        return outcome
    last = next(reply for call in reversed(as_recorded) for _, reply in _replies([call]))
    structure = (
        replace(last.structure, finish_reason=last.finish_reason or "error") if last.error else last.structure
    )
    tools = tool_calls([(call.path, call.request, reply) for call, reply in replies])
    return replace(outcome, reply=structure, tools=tools if outcome.tools is None else outcome.tools)


def served_models(calls: Sequence[Call]) -> tuple[str, ...]:
    return tuple(sorted({reply.model for _, reply in _replies(calls) if reply.model}))


def actor_models(calls: Sequence[Call]) -> set[str]:
    asked = (requested_model(call.path, call.request) for call in calls if call.role == "target")
    return {*filter(None, asked), *served_models(calls)}
