"""The one client. A run has its own, which replays its recording or goes to the provider."""

import json
import logging
import mimetypes
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from goldentool.core.config import Config
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.recording import Call, Role
from goldentool.core.report import Usage
from goldentool.core.ruleset import Volatile
from goldentool.core.values import Json, map_text, to_json
from goldentool.providers import wire
from goldentool.providers.apis import Attachment, ModelReply, build_request
from goldentool.providers.credentials import credentials_in, public_path, without_echo
from goldentool.providers.endpoints import DUMMY_KEY, Upstream, default_endpoint, upstreams
from goldentool.providers.streams import rewrite_stream
from goldentool.providers.transport import Request, Response, Unreachable, refusal, send_patiently
from goldentool.recording.mode import Mode
from goldentool.recording.pinning import describe_miss, match
from goldentool.redaction.redactor import PLACEHOLDER, embedded

_LOG = logging.getLogger(__name__)


class Gateway:
    """A batch's way to the providers, and its count of what was spent."""

    def __init__(self, config: Config, mode: Mode, max_calls: int | None, secrets: set[str]) -> None:
        self.config, self.mode = config, mode
        self._max_calls = config.limits.max_calls if max_calls is None else max_calls
        self._secrets = secrets
        self._lock = threading.Lock()
        self.usage = Usage()

    @cached_property
    def upstreams(self) -> dict[str, Upstream]:
        return upstreams(self.config)

    def upstream(self, name: str) -> Upstream:
        if name not in self.upstreams:
            raise NoVerdict(
                f"there is no endpoint {name!r}; add it under endpoints in golden/goldentool.yaml"
            )
        return self.upstreams[name]

    def spend(self) -> None:
        with self._lock:
            if self._max_calls is not None and self.usage.calls >= self._max_calls:
                raise NoVerdict(f"the cap of {self._max_calls} live calls is reached (--max-calls)")
            self.usage = Usage(self.usage.calls + 1, self.usage.input_tokens, self.usage.output_tokens)

    def learn_credentials(self, request: Request) -> None:
        """Short ones are stand-ins such as "test", and common words."""
        self._secrets.update({key for key in credentials_in(request) if len(key) >= 12} - {DUMMY_KEY})

    def count(self, reply: ModelReply) -> None:
        with self._lock:
            used = self.usage
            self.usage = Usage(
                used.calls, used.input_tokens + reply.input_tokens, used.output_tokens + reply.output_tokens
            )


class ModelClient:
    """`calls` are this run's, not yet redacted. `faults` stand even if the target swallows the error."""

    def __init__(
        self,
        gateway: Gateway,
        recorded: Sequence[Call],
        draw: int,
        volatile: Volatile,
        timeout: float,
        conceal: Callable[[Json], Json] = lambda value: value,
    ) -> None:
        self.gateway = gateway
        self._draw, self._volatile, self._timeout = draw, volatile, timeout
        replayable = [] if gateway.mode is Mode.LIVE else recorded
        self.unused = [call for call in replayable if call.role == "target" and call.draw == draw]
        self._recorded = list(self.unused)
        self._ranks: dict[int, int] = {}
        # A judge's answer to a question is as good in one draw as in another.
        self._answers = sorted((c for c in replayable if c.role != "target"), key=lambda c: c.draw != draw)
        self._conceal = conceal
        self._values: dict[str, str] = {}
        self._lock = threading.Lock()
        self.calls: list[Call] = []
        self.faults: list[str] = []
        self.waited = 0.0

    def in_recorded_order(self) -> list[Call]:
        """Concurrent calls finish in any order, and a replay must always have the same last reply."""
        return sorted(self.calls, key=lambda call: self._ranks.get(id(call), len(self._recorded)))

    def require_replayed(self) -> None:
        """For when the target has returned."""
        if self.faults:
            raise NoVerdict(self.faults[0])
        if self.unused:
            raise NoVerdict(
                f"the target never made {len(self.unused)} of its recorded model calls, the first to "
                f"{self.unused[0].endpoint}{self.unused[0].path}; "
                "if that is intended: goldentool record --again"
            )

    def for_target(self, endpoint: str, request: Request) -> Response:
        try:
            return self._exchange(
                "target", endpoint, self.gateway.upstream(endpoint), request, self._timeout
            )[1]
        except Exception as error:
            # Whatever went wrong, a dropped connection would be the target's to swallow.
            known = isinstance(error, GoldenError)
            fault = (
                str(error) if known else f"the proxy failed on a call to {endpoint}: {type(error).__name__}"
            )
            self.faults.append(fault)
            return refusal(fault.partition("\n")[0])

    def post(
        self,
        role: Role,
        endpoint: str,
        upstream: Upstream,
        path: str,
        body: Json,
        timeout: float,
        remote: bool = True,
    ) -> Call:
        """One of goldentool's own calls, tried once more if the service is down or slow."""
        request = Request("POST", path, upstream.headers(), json.dumps(body).encode())
        for last in (role == "target", True):
            try:
                call = self._exchange(role, endpoint, upstream, request, timeout, remote)[0]
            except Unreachable as error:
                if last:
                    raise NoVerdict(f"the {role} did not answer: {error}") from None
            else:
                if last or call.status < 500:
                    break
        return call

    def ask(
        self,
        role: Role,
        endpoint: str | None,
        model: str,
        messages: list[dict[str, str]],
        timeout: float,
        schema: Json = None,
        settings: Mapping[str, Json] | None = None,
        documents: Mapping[str, bytes] | None = None,
        remote: bool = True,
    ) -> ModelReply:
        endpoint = endpoint or default_endpoint(model)
        upstream = self.gateway.upstream(endpoint)
        attachments = [
            Attachment(name, mimetypes.guess_type(name)[0] or "text/plain", data)
            for name, data in (documents or {}).items()
        ]
        path, body = build_request(
            upstream.api, model, messages, schema=schema, attachments=attachments, settings=settings
        )
        reply = wire.reply_of(self.post(role, endpoint, upstream, path, body, timeout, remote))
        if reply is None or reply.error:
            raise NoVerdict(f"the {role}'s model {model} failed: {reply.error if reply else 'no reply'}")
        return reply

    def _exchange(
        self,
        role: Role,
        endpoint: str,
        upstream: Upstream,
        request: Request,
        timeout: float,
        remote: bool = True,
    ) -> tuple[Call, Response]:
        request = request._replace(path=upstream.normal_path(request.path))
        self.gateway.learn_credentials(request)
        asked = Call(
            role=role,
            draw=self._draw,
            endpoint=endpoint,
            method=request.method,
            path=public_path(request.path),
            request=wire.request_value(request),
            status=0,
            text="",
        )
        if call := self._replay(asked):
            response = wire.response_of(call)
        else:
            if not upstream.url:
                raise NoVerdict("set CRITIC_ENDPOINT to the critic's URL, and CRITIC_TOKEN to its token")
            if not upstream.url.startswith(("http://", "https://")):
                raise NoVerdict(f"the URL of the endpoint {endpoint} must start with http:// or https://")
            if not remote and not upstream.is_local:
                raise NoVerdict(
                    f"the {role} is not on this machine, and sending it a trace is opt-in: "
                    "set redaction.allow_remote in golden/goldentool.yaml"
                )
            self.gateway.spend()
            patience = self.gateway.config.limits.rate_limit_wait
            response = send_patiently(
                upstream.url_of(request.path), request._replace(path=""), timeout, patience, self._wait
            )
            response = without_echo(response, request)
            call = wire.answered(asked, response)
            if reply := wire.reply_of(call):
                self.gateway.count(reply)
        _LOG.debug("the %s's call to %s: HTTP %d", role, endpoint, call.status)
        if role == "target" or call.status < 300:
            self.calls.append(call)
        return call, response

    def _wait(self, seconds: float) -> None:
        self.waited += seconds

    def _replay(self, asked: Call) -> Call | None:
        """The recorded reply, or None where the call may go to the provider."""
        is_target = asked.role == "target"
        with self._lock:
            candidates = (
                self.unused if is_target else [call for call in self._answers if call.role == asked.role]
            )
            for index, recorded in enumerate(candidates):
                if (values := match(recorded, asked, self._volatile)) is not None:
                    del candidates[index]
                    if is_target:
                        # A later reply may speak of a value that only an earlier request held.
                        values = self._values = self._values | values
                    call = _rebound(recorded, asked, values)
                    if is_target:
                        self._ranks[id(call)] = next(i for i, c in enumerate(self._recorded) if c is recorded)
                    return call
        mode = self.gateway.mode
        if mode is Mode.LIVE or (mode is Mode.FILL and not (is_target and candidates)):
            return None
        if not candidates:
            raise NoVerdict(
                f"the {asked.role}'s call to {asked.endpoint}{asked.path} has no recording "
                f"(draw {self._draw}); make one with `goldentool record`, or call the model with --live"
            )
        again = " --again" if is_target else ""
        raise NoVerdict(
            f"the {asked.role}'s request differs from its recording; "
            f"if that is intended: goldentool record{again}\n"
            + describe_miss(replace(asked, request=self._conceal(asked.request)), candidates, self._volatile)
        )


def _rebound(recorded: Call, asked: Call, values: dict[str, str]) -> Call:
    """The reply speaks of the values that the request has this time, not of their placeholders."""
    call = replace(recorded, draw=asked.draw, path=asked.path, request=asked.request)
    if not values:
        return call

    def restore(value: Json) -> Json:
        return map_text(value, in_text)

    def in_text(text: str) -> str:
        is_json = "[" in text and isinstance(embedded(text), dict | list)
        spelled = {hole: to_json(value)[1:-1] for hole, value in values.items()} if is_json else values
        return PLACEHOLDER.sub(lambda hole: spelled.get(hole[0], hole[0]), text)

    return wire.with_body(call, rewrite_stream(call.body, restore) if call.stream else restore(call.body))
