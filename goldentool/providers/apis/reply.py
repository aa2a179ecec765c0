"""A model's reply, in the same form for every API."""

import re
from typing import Protocol

from msgspec import Struct

from goldentool.core.outcome import Reply
from goldentool.core.values import excerpt, to_json
from goldentool.providers.calls import CallResult, RequestedCall

CUT_OFF = "the stream was cut off before its end"
UNFINISHED = ("queued", "in_progress")


class ModelReply(Struct, frozen=True, kw_only=True):
    """Of several choices, the first. `results` are those of calls that the provider ran itself.

    One with an `id` can be fetched again, and has to be if it is `pending`.
    One that is `unreadable` came as a success, and its `error` says what is odd about it.
    """

    id: str | None = None
    pending: bool = False
    unreadable: bool = False
    text: str = ""
    tool_calls: tuple[RequestedCall, ...] = ()
    results: tuple[CallResult, ...] = ()
    finish_reason: str | None = None
    refusal: bool = False
    citations: int = 0
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0  # these two are among the input tokens
    cache_write_tokens: int = 0
    error: str | None = None

    @property
    def structure(self) -> Reply:
        return Reply(self.finish_reason, self.refusal, self.citations)


class InputDetails(Struct):
    """Of the usage in both of OpenAI's APIs."""

    cached_tokens: int | None = None


class Api(Protocol):
    """The readers raise ValueError for what does not have the API's form."""

    PATH: re.Pattern[str]
    HISTORY: str  # the request's key for the messages so far

    def read_body(self, body: object, path: str) -> ModelReply: ...
    def read_stream(self, events: list[object], path: str, done: bool) -> ModelReply:
        """`done` says that the stream had the closing mark, which is not among the events."""


def error_text(body: object) -> str:
    """The message in an error, however it is wrapped."""
    if isinstance(body, list) and body:
        return error_text(body[0])
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        return error_text(inner)
    return excerpt(body if isinstance(body, str) and body.strip() else to_json(body), 500)
