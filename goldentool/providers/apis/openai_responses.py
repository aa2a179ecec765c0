"""OpenAI's Responses API."""

import re

from msgspec import Struct, convert
from msgspec.structs import replace

from goldentool.providers.apis.reply import CUT_OFF, UNFINISHED, InputDetails, ModelReply, error_text
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import read_messages

PATH = re.compile(r"(^|/)responses(/resp_[^/]+)?$")
HISTORY = "input"

_ENDS = ("response.completed", "response.incomplete", "response.failed")


class _Part(Struct):
    type: str = ""
    annotations: list[object] | None = None


class _Incomplete(Struct):
    reason: str | None = None


class _ResponseUsage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: InputDetails | None = None


class _Response(Struct):
    id: str | None = None
    output: list[dict[str, object]] | None = None
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    model: str | None = None
    usage: _ResponseUsage | None = None
    error: object = None


class _ResponseEvent(Struct):
    type: str = ""
    response: _Response | None = None
    item: dict[str, object] | None = None
    delta: object = None
    error: object = None
    message: object = None


def read_body(body: object, path: str) -> ModelReply:
    response = convert(body, _Response)
    if response.output is None and not response.error and response.status not in UNFINISHED:
        raise ValueError("it has no output")
    return _reply(response)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    parsed = convert(events, list[_ResponseEvent])
    response = next((event.response for event in reversed(parsed) if event.response), _Response())
    # Some servers leave the output out of the last event.
    items = [event.item for event in parsed if event.type == "response.output_item.done" and event.item]
    reply = _reply(replace(response, output=response.output or items))
    errors = [error_text(e.error or e.message) for e in parsed if e.type == "error" or e.error]
    if any(event.type in _ENDS and event.response for event in parsed):
        return replace(reply, error=errors[0]) if errors else reply
    text = "".join(str(event.delta) for event in parsed if event.type == "response.output_text.delta")
    return replace(
        reply, text=text, finish_reason=None, pending=False, error=errors[0] if errors else CUT_OFF
    )


def _reply(response: _Response) -> ModelReply:
    items, usage = response.output or [], response.usage or _ResponseUsage()
    messages = read_messages([{"role": "assistant"} | i if i.get("type") == "message" else i for i in items])
    contents = [item.get("content") or [] for item in items if item.get("type") == "message"]
    parts = [part for content in convert(contents, list[list[_Part]]) for part in content]
    calls = tuple(call for message in messages for call in message.calls)
    results = tuple(result for message in messages for result in message.results)
    reason = (response.incomplete_details and response.incomplete_details.reason) or response.status
    failed = response.error or (response.status == "failed" and "the response failed")
    return ModelReply(
        id=response.id or None,
        pending=response.status in UNFINISHED,
        text="\n\n".join(message.text for message in messages if message.text),
        tool_calls=calls,
        results=results,
        finish_reason=finish_reason(reason, called_tools=len(calls) > len(results)),
        refusal=any(part.type == "refusal" for part in parts),
        citations=sum(len(part.annotations or ()) for part in parts),
        model=response.model,
        input_tokens=usage.input_tokens or 0,
        output_tokens=usage.output_tokens or 0,
        cache_read_tokens=(usage.input_tokens_details or InputDetails()).cached_tokens or 0,
        error=error_text(failed) if failed else None,
    )
