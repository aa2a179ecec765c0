"""Anthropic's messages."""

import re
from collections.abc import Sequence

from msgspec import Struct, convert
from msgspec.structs import asdict, replace

from goldentool.core.values import Json
from goldentool.providers.apis.reply import CUT_OFF, ModelReply, error_text
from goldentool.providers.apis.request import PDF, Attachment, Turn, merged
from goldentool.providers.apis.schemas import closed, with_bounds_described
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import read_message

# OpenAI's threads and stored completions have messages too.
PATH = re.compile(r"^(?!.*/(threads|completions)/[^/]+/messages$)(.*/)?messages$")
HISTORY = "messages"
MAX_TOKENS = 4096


class _MessageUsage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _Message(Struct):
    content: list[dict[str, object]] | None = None
    stop_reason: str | None = None
    model: str | None = None
    usage: _MessageUsage | None = None
    error: object = None


class _Delta(Struct):
    text: str = ""
    partial_json: str = ""
    citation: object = None
    stop_reason: str | None = None


class _MessageEvent(Struct):
    type: str = ""
    index: int = 0
    message: _Message | None = None
    content_block: dict[str, object] | None = None
    delta: _Delta | None = None
    usage: _MessageUsage | None = None
    error: object = None


def read_body(body: object, path: str) -> ModelReply:
    message = convert(body, _Message)
    if message.content is None and not message.error:
        raise ValueError("it has no content")
    return _reply(message)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    parsed = convert(events, list[_MessageEvent])
    message = next((event.message for event in parsed if event.message), _Message())
    usage = message.usage or _MessageUsage()
    blocks: dict[int, tuple[dict[str, object], list[_Delta]]] = {}
    for event in parsed:
        if event.content_block:
            blocks[event.index] = (event.content_block, [])
        elif event.delta and event.type == "content_block_delta":
            blocks.setdefault(event.index, ({"type": "text"}, []))[1].append(event.delta)
        elif event.delta:
            message.stop_reason = event.delta.stop_reason or message.stop_reason
        if event.usage:
            usage = replace(usage, **{key: count for key, count in asdict(event.usage).items() if count})
    ended = any(event.type == "message_stop" for event in parsed)
    error = next((event.error for event in parsed if event.error), None if ended else CUT_OFF)
    content = [*(message.content or ()), *(_block(*pair) for pair in blocks.values())]
    return _reply(replace(message, content=content, usage=usage, error=error))


def _block(start: dict[str, object], deltas: list[_Delta]) -> dict[str, object]:
    return start | {
        "text": convert(start.get("text", ""), str) + "".join(delta.text for delta in deltas),
        "input": "".join(delta.partial_json for delta in deltas) or start.get("input"),
        "citations": _citations(start) + [delta.citation for delta in deltas if delta.citation],
    }


def _citations(block: dict[str, object]) -> list[object]:
    citations = block.get("citations")
    return citations if isinstance(citations, list) else []


def _reply(message: _Message) -> ModelReply:
    said, usage = read_message({"content": message.content}, "assistant"), message.usage or _MessageUsage()
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return ModelReply(
        text=said.text,
        tool_calls=said.calls,
        results=said.results,
        finish_reason=finish_reason(message.stop_reason, called_tools=len(said.calls) > len(said.results)),
        refusal=message.stop_reason == "refusal",
        citations=sum(len(_citations(block)) for block in message.content or ()),
        model=message.model,
        input_tokens=(usage.input_tokens or 0) + cached,
        output_tokens=usage.output_tokens or 0,
        cache_read_tokens=usage.cache_read_input_tokens or 0,
        cache_write_tokens=usage.cache_creation_input_tokens or 0,
        error=error_text(message.error) if message.error else None,
    )


def build(model: str, turns: Sequence[Turn], schema: Json, settings: dict[str, Json]) -> tuple[str, object]:
    body: dict[str, object] = {"model": model, "max_tokens": MAX_TOKENS}
    if system := "\n\n".join(turn.text for turn in turns if turn.role == "system"):
        body["system"] = system
    body["messages"] = [_message(turn) for turn in turns if turn.role != "system"]
    if schema is not None:
        fitted = with_bounds_described(closed(schema))
        body["output_config"] = {"format": {"type": "json_schema", "schema": fitted}}
    return "/v1/messages", merged(body, settings)


def _message(turn: Turn) -> dict[str, object]:
    text = [{"type": "text", "text": turn.text}] if turn.text else []
    blocks = [*map(_attached, turn.attachments), *text]
    return {"role": turn.role, "content": blocks if turn.attachments else turn.text}


def _attached(file: Attachment) -> dict[str, object]:
    source = {"type": "base64", "media_type": file.media_type, "data": file.base64()}
    if file.is_image:
        return {"type": "image", "source": source}
    if file.media_type == PDF:
        return {"type": "document", "source": source, "title": file.name}
    return {"type": "text", "text": file.text()}
