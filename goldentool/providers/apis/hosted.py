"""Bedrock's InvokeModel and Vertex AI's rawPredict, which pass on the format of the model's own maker."""

import re

from msgspec.structs import replace

from goldentool.providers.apis import anthropic, bedrock, openai_chat
from goldentool.providers.apis.reply import Api, ModelReply

PATH = re.compile(
    r"/model/.+/invoke(-with-response-stream)?$"
    r"|/publishers/[^/]+/models/(?!count-tokens)[^/]+:(streamR|r)awPredict$"
)
HISTORY = "messages"

_MARKS: dict[Api, tuple[str, ...]] = {
    openai_chat: ("choices",),
    bedrock: ("output", "messageStart", "contentBlockDelta"),
    anthropic: ("content", "type"),
}


def read_body(body: object, path: str) -> ModelReply:
    return _format_of([body]).read_body(body, path)


def read_stream(events: list[object], path: str, done: bool) -> ModelReply:
    if error := bedrock.exception_in(events[:1]):
        return ModelReply(error=error)
    reply = _format_of(events).read_stream(events, path, done)
    return replace(reply, error=bedrock.exception_in(events) or reply.error)


def _format_of(values: list[object]) -> Api:
    for api, keys in _MARKS.items():
        if any(isinstance(value, dict) and value.keys() & keys for value in values):
            return api
    raise ValueError("it is not in Anthropic's, Nova's or OpenAI's format")
