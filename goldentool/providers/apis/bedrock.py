"""Bedrock's Converse. Amazon's Nova models speak it through InvokeModel too."""

import re

from msgspec import Struct, convert

from goldentool.providers.apis.reply import CUT_OFF, ModelReply, error_text
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import read_message

PATH = re.compile(r"/model/.+/converse(-stream)?$")
HISTORY = "messages"


class _TokenUsage(Struct, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None


class _Said(Struct):
    content: list[dict[str, object]]


class _ConverseOutput(Struct):
    message: _Said


class _Conversed(Struct, rename="camel"):
    """The whole reply, or the part of it that one of a stream's last events has."""

    output: _ConverseOutput | None = None
    stop_reason: str | None = None
    usage: _TokenUsage | None = None


class _BlockPiece(Struct, rename="camel"):
    text: str = ""
    tool_use: dict[str, object] | None = None
    tool_result: dict[str, object] | list[object] | None = None
    citation: object = None


class _BlockEvent(Struct, rename="camel"):
    content_block_index: int = 0
    start: _BlockPiece | None = None
    delta: _BlockPiece | None = None


class _ConverseEvent(Struct, rename="camel"):
    content_block_start: _BlockEvent | None = None
    content_block_delta: _BlockEvent | None = None
    message_stop: _Conversed | None = None
    metadata: _Conversed | None = None


class _Cited(Struct):
    citations: list[object] = []


def read_body(body: object, path: str) -> ModelReply:
    whole = convert(body, _Conversed)
    if whole.output is None:
        raise ValueError("it has no output")
    return _reply(whole.output.message.content, whole, None)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    blocks: dict[int, list[_BlockPiece]] = {}
    ending = _Conversed()
    for event in convert(events, list[_ConverseEvent]):
        if (part := event.content_block_start or event.content_block_delta) and (
            piece := part.start or part.delta
        ):
            blocks.setdefault(part.content_block_index, []).append(piece)
        if event.message_stop:
            ending.stop_reason = event.message_stop.stop_reason
        if event.metadata:
            ending.usage = event.metadata.usage
    error = exception_in(events) or (None if ending.stop_reason else CUT_OFF)
    return _reply(list(map(_block, blocks.values())), ending, error)


def exception_in(events: list[object]) -> str | None:
    pairs = (pair for event in events if isinstance(event, dict) for pair in event.items())
    found = (body for name, body in pairs if name.endswith("Exception") or (name == "error" and body))
    return next(map(error_text, found), None)


def _block(pieces: list[_BlockPiece]) -> dict[str, object]:
    if uses := [piece.tool_use for piece in pieces if piece.tool_use]:
        return {"toolUse": uses[0] | {"input": "".join(convert(use.get("input", ""), str) for use in uses)}}
    if isinstance(result := pieces[0].tool_result, dict):
        content = [item for p in pieces if isinstance(p.tool_result, list) for item in p.tool_result]
        return {"toolResult": result | {"content": content}}
    text = {"text": "".join(piece.text for piece in pieces)}
    return {"citationsContent": {"content": [text], "citations": [p.citation for p in pieces if p.citation]}}


def _reply(content: list[dict[str, object]], ending: _Conversed, error: str | None) -> ModelReply:
    said, usage = read_message({"content": content}, "assistant"), ending.usage or _TokenUsage()
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_write_input_tokens or 0)
    return ModelReply(
        text=said.text,
        tool_calls=said.calls,
        results=said.results,
        finish_reason=finish_reason(ending.stop_reason, called_tools=len(said.calls) > len(said.results)),
        refusal=ending.stop_reason == "refusal",
        citations=sum(len(convert(block.get("citationsContent", {}), _Cited).citations) for block in content),
        input_tokens=usage.input_tokens + cached,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_input_tokens or 0,
        cache_write_tokens=usage.cache_write_input_tokens or 0,
        error=error,
    )
