"""OpenAI's chat completions, which most other servers speak too."""

import re
from collections.abc import Sequence

from msgspec import Struct, convert

from goldentool.core.values import Json
from goldentool.providers.apis.reply import CUT_OFF, InputDetails, ModelReply, error_text
from goldentool.providers.apis.request import PDF, Attachment, Turn, merged
from goldentool.providers.apis.schemas import closed, is_strict
from goldentool.providers.calls import RequestedCall, arguments
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import read_message

PATH = re.compile(r"(^|/)completions$")
HISTORY = "messages"


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, object] | None = None
    input: str | None = None


class _Call(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    custom: _Function | None = None


class _ChatMessage(Struct):
    content: str | list[object] | None = None
    refusal: str | None = None
    annotations: list[object] | None = None
    tool_calls: list[_Call] | None = None
    function_call: _Function | None = None


class _Choice(Struct):
    index: int | None = None
    message: _ChatMessage | None = None
    delta: _ChatMessage | None = None
    text: str | None = None
    finish_reason: str | None = None
    error: object = None


class _ChatUsage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: InputDetails | None = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    model: str | None = None
    usage: _ChatUsage | None = None
    citations: list[object] | None = None
    error: object = None


def read_body(body: object, path: str) -> ModelReply:
    parsed = convert(body, _Completion)
    if not parsed.error and not any(c.message or c.error or c.text is not None for c in parsed.choices or ()):
        raise ValueError("it has no choice with a message")
    return _reply([parsed], streamed=False, ended=True)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    chunks = convert(events, list[_Completion])
    return _reply(chunks, streamed=True, ended=done and any(c.choices for c in chunks))


def _reply(chunks: list[_Completion], *, streamed: bool, ended: bool) -> ModelReply:
    choices = [choice for chunk in chunks for choice in chunk.choices or () if not choice.index]
    choices = choices if streamed else choices[:1]
    parts = [c.delta or c.message or _ChatMessage(c.text) for c in choices]
    text = "".join(read_message({"content": part.content}, "assistant").text for part in parts)
    refusal = "".join(part.refusal or "" for part in parts)
    reason = next((choice.finish_reason for choice in reversed(choices) if choice.finish_reason), None)
    usage = next((chunk.usage for chunk in reversed(chunks) if chunk.usage), _ChatUsage())
    errors = [error for error in [c.error for c in chunks] + [c.error for c in choices] if error]
    calls = _calls(parts, streamed)
    return ModelReply(
        text=text or refusal,
        tool_calls=calls,
        finish_reason=finish_reason(reason, called_tools=bool(calls)),
        refusal=bool(refusal),
        citations=sum(len(part.annotations or ()) for part in parts)
        or max((len(chunk.citations or ()) for chunk in chunks), default=0),
        model=next((chunk.model for chunk in chunks if chunk.model), None),
        input_tokens=usage.prompt_tokens or 0,
        output_tokens=usage.completion_tokens or 0,
        cache_read_tokens=(usage.prompt_tokens_details or InputDetails()).cached_tokens or 0,
        error=error_text(errors[0]) if errors else None if ended or reason else CUT_OFF,
    )


def _calls(parts: list[_ChatMessage], streamed: bool) -> tuple[RequestedCall, ...]:
    groups: list[list[_Call]] = []
    latest: dict[int | None, list[_Call]] = {}
    for part in parts:
        legacy = [_Call(0, function=part.function_call)] if part.function_call else []
        for piece in part.tool_calls or legacy:
            group = latest.get(piece.index)
            if not streamed or group is None or _starts_another(piece, group[0]):
                group = latest[piece.index] = []
                groups.append(group)
            group.append(piece)
    return tuple(map(_joined, groups))


def _starts_another(piece: _Call, first: _Call) -> bool:
    """Some servers give parallel calls one index, or none."""
    named = bool(piece.function and piece.function.name)
    return named and (piece.id != first.id if piece.id else piece.index is None)


def _joined(pieces: list[_Call]) -> RequestedCall:
    functions = [piece.function or piece.custom or _Function() for piece in pieces]
    name = next((function.name for function in functions if function.name), None)
    if name is None:
        raise ValueError("a tool call has no name")
    given = [function.arguments or function.input or "" for function in functions]
    whole = next((item for item in given if isinstance(item, dict)), None)
    return RequestedCall(pieces[0].id or None, name, whole or arguments("".join(map(str, given))))


def build(model: str, turns: Sequence[Turn], schema: Json, settings: dict[str, Json]) -> tuple[str, object]:
    body: dict[str, object] = {"model": model, "messages": [_message(turn) for turn in turns]}
    if schema is not None:
        strict = is_strict(fitted := closed(schema))
        form = {"name": "reply", "strict": strict, "schema": fitted if strict else schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    return "/chat/completions", merged(body, settings)


def _message(turn: Turn) -> dict[str, object]:
    parts = [*map(_attached, turn.attachments), {"type": "text", "text": turn.text}]
    return {"role": turn.role, "content": parts if turn.attachments else turn.text}


def _attached(file: Attachment) -> dict[str, object]:
    url = f"data:{file.media_type};base64,{file.base64()}"
    if file.is_image:
        return {"type": "image_url", "image_url": {"url": url}}
    if file.media_type == PDF:
        return {"type": "file", "file": {"filename": file.name, "file_data": url}}
    return {"type": "text", "text": file.text()}
