"""HTTP exchanges that another tool recorded, as runs with their calls."""

import io
import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.accounting import Account
from goldentool.core.digest import canonical
from goldentool.core.limits import FILE_BYTES
from goldentool.core.outcome import Outcome, ToolCall, Trace
from goldentool.core.recording import Call
from goldentool.core.values import Json, as_text, brief, json_or_text
from goldentool.importers.conversations import conversation, joined
from goldentool.importers.payloads import model_messages
from goldentool.providers import wire
from goldentool.providers.apis import ModelReply
from goldentool.providers.credentials import (
    credentials_in,
    credentials_in_reply,
    session_credentials,
    without_echo,
)
from goldentool.providers.messages import Message
from goldentool.providers.prompts import unfenced
from goldentool.providers.transport import Request, Response
from goldentool.recording.canonical import asked_call, with_headers, without_model_key
from goldentool.recording.gateway import keys_among
from goldentool.recording.observed import replies_in, served_models, with_structure
from goldentool.recording.purposes import is_login, is_sign_in

_HISTORIES = ("messages", "contents", "input", "prompt")
_BESIDE_A_REPLY = ("usage", "usageMetadata", "tool_choice", "tool_usage")
_WORD = re.compile(r"\w+")
_TELLING = 12  # A shorter text may be part of another by chance.


class Exchange(NamedTuple):
    """`fault` says why its reply is not there, or not whole."""

    place: str
    origin: str
    request: Request
    response: Response
    fault: str | None

    @classmethod
    def of(
        cls, place: str, url: Json, request: Request, response: Response, fault: str | None = None
    ) -> Self:
        if not isinstance(url, str) or not isinstance(response.status, int):
            raise ValueError(
                f"{place} needs a URL and a status such as 200: {brief([response.status, url], 80)}"
            )
        if not (request.method.isascii() and request.method.replace("-", "").isalpha()):
            raise ValueError(f"{place} has {brief(request.method)} for its method")
        parts = urlsplit(url)
        host = (
            parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        )
        request = request._replace(path=(parts.path or "/") + "?" * bool(parts.query) + parts.query)
        fault = fault or ("it got no reply" if response.status < 100 else None)
        return cls(place, f"{parts.scheme}://{host}", request, response, fault)

    @property
    def host(self) -> str:
        return urlsplit(self.origin).hostname or ""


def headers_of(pairs: Iterable[tuple[str, Json]]) -> dict[str, str]:
    """Without those of HTTP/2 that stand for the method and the URL."""
    found: dict[str, list[str]] = {}
    for name, value in pairs:
        found.setdefault(name.lower(), []).append(as_text(value))
    return {name: "\n".join(values) for name, values in found.items() if not name.startswith(":")}


class Unzipper:
    """Of one file, whose bodies share a limit."""

    def __init__(self) -> None:
        self._left = 2 * FILE_BYTES

    def plain(self, headers: dict[str, str], body: bytes, place: str) -> tuple[dict[str, str], bytes]:
        """Many recorders unzip a body and leave its header as it was."""
        encoding = headers.pop("content-encoding", "identity").lower()
        with suppress(UnicodeDecodeError):
            body.decode()
            return headers, body
        if encoding == "identity":
            return headers, body
        from urllib3 import HTTPResponse
        from urllib3.exceptions import HTTPError

        if encoding not in HTTPResponse.CONTENT_DECODERS:
            advice = {"br": "; pip install brotli", "zstd": "; pip install 'urllib3[zstd]'"}.get(encoding, "")
            raise ValueError(f"{place} is encoded as {brief(encoding)}, which cannot be read here{advice}")
        try:
            zipped = HTTPResponse(io.BytesIO(body), {"content-encoding": encoding}, preload_content=False)
            data = zipped.read(self._left + 1)
        except HTTPError:
            return headers, body  # A picture, say, that was unzipped already. A model's reply is unreadable.
        self._left -= len(data)
        if self._left < 0:
            raise ValueError(f"its bodies unzip to over {2 * FILE_BYTES >> 20} MiB")
        return headers, data


class _Step(NamedTuple):
    """`history` and `reply` are those of a call that asks a model to generate."""

    exchange: Exchange
    call: Call
    history: list[Message]
    reply: ModelReply | None

    @property
    def turns(self) -> list[str]:
        return [message.text for message in self.history if message.is_user_turn]


def traces_of(exchanges: list[Exchange], line: int, account: Account) -> Iterator[Trace]:
    """Any other request goes with the next model call's run, or else with the last."""
    exchanges = [e for e in exchanges if e.origin.startswith("http")]
    secrets = keys_among(secret for exchange in exchanges for secret in _credentials(exchange))
    runs: list[list[_Step]] = []
    run: list[_Step] = []
    waiting: list[_Step] = []
    known: dict[Hashable, set[int]] = {}
    for exchange in exchanges:
        step = _step(exchange, secrets, account)
        waiting += [] if step.call.role == "world" and exchange.host in account.ignored else [step]
        if step.reply:
            near = {len(runs) - 1, *(at for key in _sought(step) for at in known.get(key, ()))} - {-1}
            fitting = (
                at for at in sorted(near, reverse=True) if _continues(step, runs[at], at == len(runs) - 1)
            )
            if (at := next(fitting, len(runs))) == len(runs):
                runs.append([])
            for key in _left_open(step):
                known.setdefault(key, set()).add(at)
            run = runs[at]
            run += waiting
            waiting = []
        elif step.call.role == "world":
            advice = f"only a sealed ruleset keeps them; --ignore-part {exchange.host} leaves them out"
            account.note(
                exchange.host, f"requests to {exchange.host} are no model's, and are not judged: {advice}"
            )
    if not runs:
        raise ValueError(f"none of its {len(exchanges)} requests asks a model to generate")
    run += waiting
    traces = [_trace(run, line, secrets) for run in runs]
    account.settle(Outcome(), [call for trace in traces for call in trace.outcome.tools or ()])
    return iter(traces)


def _credentials(exchange: Exchange) -> set[str]:
    request, response = exchange.request, exchange.response
    found = credentials_in(request) | credentials_in_reply(response.headers)
    if not wire.is_for_a_model(asked := asked_call("target", 0, "", request), exchange.host):
        bodies = asked.request, json_or_text(response.body.decode(errors="replace"))
        found |= credentials_in_reply({}, *bodies) | session_credentials(request, *bodies)
    return found


def _step(exchange: Exchange, secrets: set[str], account: Account) -> _Step:
    """The call is the one that the proxy would have recorded."""
    place, origin, request, response, fault = exchange
    asked = asked_call("target", 0, origin, request, secrets)
    if wire.is_for_a_model(asked, exchange.host):
        asked = without_model_key(asked)
    else:
        asked = with_headers(replace(asked, role="world"), request, secrets)
        only_reads = request.method in ("GET", "HEAD", "OPTIONS")
        asked = replace(asked, optional=only_reads or is_sign_in(asked) or is_login(asked))
    call = wire.answered(asked, without_echo(response, request))
    if not (replies := replies_in([call])):
        return _Step(exchange, call, [], None)
    reply, sent = replies[0].reply, call.request if isinstance(call.request, dict) else {}
    key = next((key for key in _HISTORIES if key in sent), "")
    history = model_messages(sent.get(key), "user", account, f"{place}.request.{key}")
    was_stopped = reply.finish_reason in ("length", "content_filter") and not reply.text
    if isinstance(call.response, dict) and not (reply.error or was_stopped):
        said = {key: part for key, part in call.response.items() if key not in _BESIDE_A_REPLY}
        model_messages(said, "assistant", account, f"{place}.response")  # for its unknown parts
    # A client hangs up on a stream that it has read to the end, and a browser calls that a failure.
    return _Step(exchange, call, history, replace(reply, error=fault) if fault and reply.error else reply)


def _left_open(step: _Step) -> Iterator[Hashable]:
    """By what a later step can carry this one's run on, once that is no longer the latest."""
    assert step.reply
    yield tuple(step.turns)
    yield from _WORD.findall(step.reply.id or "")[-1:]
    if step.reply.error or step.reply.pending:
        yield "again", canonical(step.call.request)


def _sought(step: _Step) -> Iterator[Hashable]:
    turns = tuple(step.turns)
    if len(step.history) > 1:
        yield from (turns[:size] for size in range(1, len(turns) + 1))
    yield from set(_WORD.findall(f"{step.call.path} {as_text(step.call.request)}"))
    yield "again", canonical(step.call.request)


def _continues(step: _Step, run: list[_Step], is_latest: bool) -> bool:
    """It repeats a failed call, carries the conversation on, or quotes what the run was asked or told."""
    first, *_ = earlier = [other for other in run if other.reply]
    last, reply = earlier[-1], earlier[-1].reply
    assert reply and step.reply
    if step.call.request == last.call.request:
        return bool(reply.error or reply.pending)
    if reply.id and reply.id in f"{step.call.path} {as_text(step.call.request)}":
        return True
    if len(step.history) > len(last.history) and last.turns and step.turns[: len(last.turns)] == last.turns:
        ids = {call.id for message in step.history for call in message.calls}
        said = [message.text.strip() for message in step.history if message.role == "assistant"]
        return reply.tool_calls[0].id in ids if reply.tool_calls else reply.text.strip() in said
    told = "\n".join(message.text for message in step.history)
    quotes = (text.strip() for text in (*first.turns[-1:], reply.text))
    is_quoted = any(len(text) >= _TELLING and text in told for text in quotes)
    return is_latest and is_quoted and step.call.request != first.call.request


def _output(reply: ModelReply) -> Json:
    """JSON is parsed, as by a prompt target and by nearly every application that asks for it."""
    handed_in = [call.args for call in reply.tool_calls if ToolCall(call.name).is_output]
    value = handed_in[0] if handed_in else json_or_text(unfenced(reply.text))
    return value if isinstance(value, dict | list) else reply.text


def _trace(run: list[_Step], line: int, secrets: set[str]) -> Trace:
    calls, asked = [step.call for step in run], [step for step in run if step.reply]
    last, reply = asked[-1], asked[-1].reply
    assert reply
    # An example that a prompt gives as a turn is in the first request already, and is not the input.
    turns = asked[0].turns[-1:]
    for before, step in pairwise(asked):
        is_chained = isinstance(step.call.request, dict) and "previous_response_id" in step.call.request
        is_longer = step.turns[: len(before.turns)] == before.turns
        turns += step.turns if is_chained else step.turns[len(before.turns) :] if is_longer else []
    outcome = with_structure(Outcome(output=_output(reply)), calls, calls)
    if why := reply.error or outcome.unread.reply:
        outcome = replace(
            outcome, output=UNSET, error=f"the model call at {last.exchange.place} failed: {why}"
        )
    elif len(turns) > 1:
        said = (step.reply.text for step in asked if step.reply and not step.reply.error)
        outcome = replace(outcome, output="\n\n".join(text for text in said if text.strip()))
    if outcome.tools is not None:
        told = conversation(last.history).outcome.tools or []
        outcome = replace(outcome, tools=joined(outcome.tools, told))
    given = {"turns": turns} if len(turns) > 1 else turns[0] if turns else UNSET
    models = served_models(calls)
    return Trace(line, None, given, outcome, True, models, calls=calls, secrets=list(secrets))
