"""Gemini's generateContent, from the Gemini API or from Vertex AI."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from msgspec import Struct, convert

from goldentool.core.values import Json
from goldentool.providers.apis.partial_args import with_whole_calls
from goldentool.providers.apis.reply import CUT_OFF, ModelReply, error_text
from goldentool.providers.apis.request import PDF, Attachment, Turn, merged
from goldentool.providers.finish_reasons import finish_reason
from goldentool.providers.messages import read_message

PATH = re.compile(r":(streamG|g)enerateContent$")
HISTORY = "contents"

# Google's older clients ask for enums as numbers, and the two services number them differently.
_FIRST = ("", "stop", "max_tokens", "safety", "recitation", "other")
_LATER = ("blocklist", "prohibited_content", "spii", "malformed_function_call")
_VERTEX_REASONS = dict(enumerate((*_FIRST, *_LATER, "model_armor", "image_safety")))
_GEMINI_REASONS = dict(enumerate((*_FIRST, "language", *_LATER, "image_safety")))
# Settings that other APIs take at the top of a request.
_GENERATION = {"temperature": "temperature", "top_p": "topP", "seed": "seed", "max_tokens": "maxOutputTokens"}


class _Content(Struct):
    parts: list[dict[str, object]] | None = None


class _Sources(Struct, rename="camel"):
    grounding_chunks: list[object] = []
    citation_sources: list[object] = []
    citations: list[object] = []


class _Candidate(Struct, rename="camel"):
    index: int = 0
    content: _Content | None = None
    finish_reason: str | int | None = None
    grounding_metadata: _Sources | None = None
    citation_metadata: _Sources | None = None


class _Feedback(Struct, rename="camel"):
    block_reason: str | int | None = None


class _UsageMetadata(Struct, rename="camel"):
    prompt_token_count: int = 0
    tool_use_prompt_token_count: int = 0
    candidates_token_count: int = 0
    thoughts_token_count: int = 0
    cached_content_token_count: int | None = None


class _Generation(Struct, rename="camel"):
    candidates: list[_Candidate] | None = None
    prompt_feedback: _Feedback | None = None
    model_version: str | None = None
    usage_metadata: _UsageMetadata | None = None
    error: object = None


def read_body(body: object, path: str) -> ModelReply:
    if isinstance(body, list):  # a stream that was asked for without alt=sse
        return read_stream(body, path, False)
    parsed = convert(body, _Generation)
    if not (parsed.candidates or parsed.error or _blocked(parsed)):
        raise ValueError("it has no candidates")
    return _reply([parsed], path, ended=True)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    return _reply(convert(events, list[_Generation]), path, ended=False)


def _blocked(chunk: _Generation) -> bool:
    return bool(chunk.prompt_feedback and chunk.prompt_feedback.block_reason)


def _reply(chunks: list[_Generation], path: str, *, ended: bool) -> ModelReply:
    firsts = [first for chunk in chunks for first in [c for c in chunk.candidates or () if not c.index][:1]]
    parts = [part for first in firsts if first.content for part in first.content.parts or ()]
    said = read_message({"parts": with_whole_calls(parts)}, "assistant")
    reason = next((first.finish_reason for first in reversed(firsts) if first.finish_reason), None)
    if isinstance(reason, int):
        vertex = "/publishers/" in path or "/locations/" in path
        reason = (_VERTEX_REASONS if vertex else _GEMINI_REASONS).get(reason, str(reason))
    if any(map(_blocked, chunks)):
        reason = "content_filter"
    grounded = [len(c.grounding_metadata.grounding_chunks) for c in firsts if c.grounding_metadata]
    quoted = [len(found.citation_sources + found.citations) for c in firsts if (found := c.citation_metadata)]
    usage = next((c.usage_metadata for c in reversed(chunks) if c.usage_metadata), _UsageMetadata())
    error = next((chunk.error for chunk in chunks if chunk.error), None if ended or reason else CUT_OFF)
    return ModelReply(
        text=said.text,
        tool_calls=said.calls,
        finish_reason=finish_reason(reason, called_tools=bool(said.calls)),
        citations=sum(grounded) + sum(quoted),
        model=next((chunk.model_version for chunk in chunks if chunk.model_version), None),
        input_tokens=usage.prompt_token_count + usage.tool_use_prompt_token_count,
        output_tokens=usage.candidates_token_count + usage.thoughts_token_count,
        cache_read_tokens=usage.cached_content_token_count or 0,
        error=error_text(error) if error else None,
    )


def build(model: str, turns: Sequence[Turn], schema: Json, settings: dict[str, Json]) -> tuple[str, object]:
    body: dict[str, object] = {"contents": [_content(turn) for turn in turns if turn.role != "system"]}
    if system := [{"text": turn.text} for turn in turns if turn.role == "system"]:
        body["systemInstruction"] = {"parts": system}
    config = {_GENERATION[key]: value for key, value in settings.items() if key in _GENERATION}
    if schema is not None:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": schema}
    if config:
        body["generationConfig"] = config
    path = f"/v1beta/models/{quote(model.removeprefix('models/'), safe='')}:generateContent"
    return path, merged(body, {key: value for key, value in settings.items() if key not in _GENERATION})


def _content(turn: Turn) -> dict[str, object]:
    parts = [*map(_attached, turn.attachments), {"text": turn.text}]
    return {"role": "model" if turn.role == "assistant" else "user", "parts": parts}


def _attached(file: Attachment) -> dict[str, object]:
    if file.is_image or file.media_type.startswith((PDF, "audio/", "video/")):
        return {"inlineData": {"mimeType": file.media_type, "data": file.base64()}}
    return {"text": file.text()}
