"""Gemini's Interactions API."""

import re

from msgspec import Struct, convert
from msgspec.structs import replace

from goldentool.providers.apis.reply import CUT_OFF, UNFINISHED, ModelReply, error_text
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import read_messages

PATH = re.compile(r"/interactions(/[^/]+)?$")
HISTORY = "input"

_REASONS = dict.fromkeys(("incomplete", "budget_exceeded", "requires_continuation"), "length") | {
    "requires_action": "stop"
}


class _InteractionUsage(Struct):
    total_input_tokens: int | None = None
    total_tool_use_tokens: int | None = None
    total_output_tokens: int | None = None
    total_thought_tokens: int | None = None
    total_cached_tokens: int | None = None


class _Interaction(Struct):
    id: str | None = None
    status: str | None = None
    model: str | None = None
    steps: list[dict[str, object]] | None = None
    usage: _InteractionUsage | None = None
    errors: object = None
    error: object = None


class _InteractionEvent(Struct):
    event_type: str = ""
    interaction: _Interaction | None = None
    status: str | None = None
    index: int = 0
    step: dict[str, object] | None = None
    delta: dict[str, object] | None = None
    error: object = None


class _Annotated(Struct):
    annotations: list[object] | None = None


def read_body(body: object, path: str) -> ModelReply:
    interaction = convert(body, _Interaction)
    if interaction.steps is None and interaction.status not in (*UNFINISHED, "failed", "cancelled"):
        raise ValueError("it has no steps")
    return _reply(interaction)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    whole, error, ended = _Interaction(), None, False
    steps: dict[int, tuple[dict[str, object], list[dict[str, object]]]] = {}
    for event in convert(events, list[_InteractionEvent]):
        if new := event.interaction:
            whole = replace(new, model=new.model or whole.model)
        elif event.step:
            steps[event.index] = (event.step, [])
        elif event.delta:
            if event.index not in steps:
                raise ValueError("a step has no start")
            steps[event.index][1].append(event.delta)
        whole.status = event.status or whole.status
        ended |= event.event_type == "interaction.completed"
        error = error or event.error
    if not whole.steps and "last_event_id=" in path:
        raise ValueError("it is only the rest of an earlier stream")
    whole.steps = whole.steps or [_step(*pair) for pair in steps.values()]
    if error or not (ended or whole.status == "requires_action"):
        whole = replace(whole, status=None, error=error or CUT_OFF)
    return _reply(whole)


def _step(start: dict[str, object], deltas: list[dict[str, object]]) -> dict[str, object]:
    if start.get("type") == "model_output":
        return start | {"content": [*convert(start.get("content") or [], list[object]), *deltas]}
    pieces = [convert(d.get("arguments") or "", str) for d in deltas if d.get("type") == "arguments_delta"]
    for delta in deltas:
        start = start | delta if delta.get("type") == start.get("type") else start
    return start | {"arguments": "".join(pieces) or start.get("arguments")}


def _reply(interaction: _Interaction) -> ModelReply:
    steps, usage = interaction.steps or [], interaction.usage or _InteractionUsage()
    # One that is fetched later starts with its input, which may hold the calls of earlier turns.
    given = [i for i, step in enumerate(steps) if step.get("type") in ("user_input", "function_result")]
    steps = steps[given[-1] + 1 :] if given else steps
    outputs = [step for step in steps if step.get("type") == "model_output"]
    messages = read_messages([{"role": "assistant"} | step if step in outputs else step for step in steps])
    parts = convert([step.get("content") or [] for step in outputs], list[list[_Annotated]])
    calls = tuple(call for message in messages for call in message.calls)
    results = tuple(result for message in messages for result in message.results)
    status = interaction.status
    failed = interaction.error or (status == "failed" and (interaction.errors or "the interaction failed"))
    return ModelReply(
        id=interaction.id or None,
        pending=status in UNFINISHED,
        text="\n\n".join(message.text for message in messages if message.text),
        tool_calls=calls,
        results=results,
        finish_reason=finish_reason(
            _REASONS.get(status or "", status), called_tools=len(calls) > len(results)
        ),
        citations=sum(len(part.annotations or ()) for content in parts for part in content),
        model=interaction.model,
        input_tokens=(usage.total_input_tokens or 0) + (usage.total_tool_use_tokens or 0),
        output_tokens=(usage.total_output_tokens or 0) + (usage.total_thought_tokens or 0),
        cache_read_tokens=usage.total_cached_tokens or 0,
        error=error_text(failed) if failed else None,
    )
