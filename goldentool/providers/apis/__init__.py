"""The model APIs: reading what passes between a target and a provider, and writing a request."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from goldentool.core.accounting import NO_ACCOUNT
from goldentool.core.errors import GoldenError
from goldentool.core.outcome import ToolCall
from goldentool.core.values import Json, brief, json_or_text
from goldentool.providers.apis import (
    anthropic,
    bedrock,
    gemini,
    gemini_interactions,
    hosted,
    openai_chat,
    openai_responses,
)
from goldentool.providers.apis.reply import CUT_OFF, Api, ModelReply, error_text
from goldentool.providers.apis.request import Attachment, Turn
from goldentool.providers.apis.routes import bare, is_generation, is_model_call
from goldentool.providers.call_log import CallLog
from goldentool.providers.calls import label
from goldentool.providers.messages import Message, read_message
from goldentool.providers.streams import read_events

__all__ = [
    "Attachment",
    "ModelReply",
    "build_request",
    "is_generation",
    "is_model_call",
    "read_reply",
    "requested_model",
    "tool_calls",
]


APIS: tuple[Api, ...] = openai_chat, openai_responses, anthropic, gemini, gemini_interactions, bedrock, hosted
_DONE = "[DONE]"
_BUILDERS = {"openai": openai_chat.build, "anthropic": anthropic.build, "gemini": gemini.build}
_MODEL_IN_PATH = re.compile(r"/(?:models|tunedModels)/([^/]+):\w+$|/deployments/([^/]+)/")
_BEDROCK_MODEL = re.compile(r"/model/(.+)/(?:converse|invoke)[a-z-]*$")


def read_reply(path: str, status: int, body: object) -> ModelReply | None:
    """`body` is parsed JSON, or a stream's text. None where the path is no generation call."""
    if (api := _api(path)) is None:
        return None
    if isinstance(body, str):
        body = json_or_text(body)
    if not 200 <= status < 300:
        return ModelReply(error=f"HTTP {status}: {error_text(body)}")
    try:
        reply = _read_stream(api, body, path) if isinstance(body, str) else api.read_body(body, path)
    except ValueError as error:
        return ModelReply(error=f"the reply is malformed: {error}", unreadable=True)
    if reply == ModelReply(error=CUT_OFF):  # none of its events meant anything
        return replace(reply, unreadable=True)
    # Converse does not say which model answered.
    return replace(reply, model=reply.model or _bedrock_model(path))


def _read_stream(api: Api, text: str, path: str) -> ModelReply:
    events = [event for event in read_events(text) if event != ""]
    if not events:
        raise ValueError(f"it is neither JSON nor a stream of events: {brief(text, 80)}")
    is_whole = isinstance(events[-1], dict) or events[-1] == _DONE
    events = events if is_whole else events[:-1]
    reply = api.read_stream([event for event in events if event != _DONE], path, _DONE in events)
    return reply if is_whole else replace(reply, error=reply.error or CUT_OFF)


def requested_model(path: str, request: object) -> str | None:
    if isinstance(request, dict) and (model := label(request.get("model"))):
        return model
    found = _MODEL_IN_PATH.search(bare(path))
    return found[1] or found[2] if found else _bedrock_model(path)


def _bedrock_model(path: str) -> str | None:
    """Of an ARN, the last part, which leaves out the account."""
    found = _BEDROCK_MODEL.search(bare(path))
    return found[1].rpartition("/")[2] if found else None


def tool_calls(exchanges: Sequence[tuple[str, object, ModelReply]]) -> list[ToolCall]:
    """The calls that the model made in a run, each with the result that a later request sent back."""
    log = CallLog()
    for path, request, reply in exchanges:
        log.answer_from(_history(path, request))
        if not reply.error:
            log.add(Message("assistant", calls=reply.tool_calls, results=reply.results))
    return log.tool_calls()


def build_request(
    api: str,
    model: str,
    messages: Sequence[Mapping[str, str]],
    *,
    schema: Json = None,
    attachments: Sequence[Attachment] = (),
    settings: Mapping[str, Json] | None = None,
) -> tuple[str, object]:
    """The path below the base URL, and the body. Attachments go with the last user message."""
    turns = [Turn(message["role"], message["content"]) for message in messages]
    if attachments:
        last = max((index for index, turn in enumerate(turns) if turn.role == "user"), default=None)
        if last is None:
            raise GoldenError("documents need a user message to go with")
        turns[last] = replace(turns[last], attachments=tuple(attachments))
    return _BUILDERS[api](model, turns, schema, dict(settings or {}))


def _api(path: str) -> Api | None:
    return next((api for api in APIS if api.PATH.search(bare(path))), None)


def _history(path: str, request: object) -> Iterator[Message]:
    api = _api(path)
    items = request.get(api.HISTORY) if api and isinstance(request, dict) else None
    for item in items if isinstance(items, list) else [items]:
        # Whether a request is valid is for the provider to say. What cannot be read holds no result.
        with suppress(ValueError):
            yield read_message(item, account=NO_ACCOUNT)
