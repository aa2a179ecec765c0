"""What becomes of each request and connection of a target during one run: replayed, sent, or refused."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.findings import Demand, Finding
from goldentool.core.network import Network
from goldentool.core.recording import Call
from goldentool.core.values import brief, json_or_text, to_json
from goldentool.providers import wire
from goldentool.providers.cloud_logins import dummy_token
from goldentool.providers.credentials import (
    credentials_in,
    credentials_in_reply,
    session_credentials,
    without_echo,
)
from goldentool.providers.transport import Request, Response, refusal
from goldentool.recording.canonical import asked_call, with_headers, without_model_key
from goldentool.recording.cassette import Cassette
from goldentool.recording.gateway import Gateway
from goldentool.recording.mode import Mode
from goldentool.recording.purposes import is_login, is_sign_in

_LOG = logging.getLogger(__name__)


class Outgoing(NamedTuple):
    """`send` makes the request for real. `is_awaited` tells whether the target still wants the reply."""

    asked: Call
    request: Request
    send: Callable[[], Response]
    only_reads: bool = False
    is_awaited: Callable[[], bool] = lambda: True


class Traffic:
    """`faults` and `findings` stand even if the target swallows the refusal that it got.

    `network` is None for a ruleset that is not sealed, all of whose calls go where a model's do.
    """

    def __init__(self, gateway: Gateway, cassette: Cassette, network: Network | None, seconds: float) -> None:
        self.gateway, self.cassette, self.network, self.seconds = gateway, cassette, network, seconds
        self.faults: list[str] = []
        self.findings: list[Finding] = []
        self.unrecorded: list[str] = []
        self._waited, self._waiting_since = 0.0, 0.0
        self._changed = threading.Condition()
        self._busy, self._last_heard = 0, time.monotonic()
        self._silent: dict[str, int] = {}
        self._unspoken: dict[str, None] = {}
        self._spoken = {call.host for call in cassette.recorded}
        self._given_up: list[int] = []
        # `live` may have come to list a request since it was recorded.
        if network and cassette.recorded:
            cassette.excuse(self._is_listed)
        for call in cassette.unused:
            if network and "://" in call.endpoint and not call.optional and network.allows(call.host):
                raise NoVerdict(
                    f"network.allow takes in {call.host}, so the recorded {call.line} would be sent again; "
                    "narrow that entry, or if every run is to send it: goldentool record --again"
                )

    def waited(self) -> float:
        """For the user's answer, which is no time of the target's."""
        return self._waited + (self._waiting_since and time.monotonic() - self._waiting_since)

    def asked_for(self, endpoint: str, host: str, request: Request) -> Call:
        self.gateway.learn(credentials_in(request))
        asked = asked_call("target", self.cassette.draw, endpoint, request, self.gateway.secrets)
        if wire.is_for_a_model(asked, host):
            return without_model_key(asked)
        if self.network is None:
            return (
                without_model_key(asked) if endpoint in ("openai", "anthropic", "gemini", "vertex") else asked
            )
        return with_headers(replace(asked, role="world"), request, self.gateway.secrets)

    @contextmanager
    def answering(self, where: str) -> Iterator[list[Response]]:
        """Whatever goes wrong inside, a dropped connection would be the target's to swallow."""
        refusals: list[Response] = []
        with self._changed:
            self._busy += 1
        try:
            yield refusals
        except Exception as error:
            is_known = isinstance(error, GoldenError)
            _LOG.debug("the proxy refused a request", exc_info=not is_known)
            fault = (
                str(error) if is_known else f"the proxy failed on a call to {where}: {type(error).__name__}"
            )
            if not isinstance(error, _Withheld):
                self.faults.append(fault)
            refusals.append(refusal(fault.partition("\n")[0]))
        finally:
            with self._changed:
                self._busy, self._last_heard = self._busy - 1, time.monotonic()
                self._changed.notify_all()

    def exchange(self, out: Outgoing) -> Response:
        """The reply's `rest` must be read to its end, which is what records it."""
        asked, mode = out.asked, self.cassette.mode
        is_world = asked.role == "world"
        # A live model needs a real token, and a recorded one is a placeholder.
        signs_in = is_world and is_sign_in(asked)
        is_harmless = is_world and (out.only_reads or signs_in or self._is_listed(asked))
        is_replayed = mode is not Mode.LIVE or (is_world and not signs_in)
        if is_replayed and (call := self.cassette.replay(asked, out.request, is_harmless and not mode.acts)):
            return wire.response_of(call)
        if mode is Mode.REPLAY and (token := dummy_token(asked.method, asked.host, asked.path)):
            return Response(200, {"content-type": "application/json"}, to_json(token).encode())
        self.cassette.require_new(asked, is_harmless)
        if mode.acts or is_harmless:
            self.cassette.require_real(asked, out.request)
        if not is_world:
            self.gateway.spend()
        elif not is_harmless:
            self._require_leave(out)
        response, turn = out.send(), self.cassette.turn()
        if not out.is_awaited():
            self._given_up.append(turn)
        is_optional = is_harmless or (is_world and is_login(asked))
        return self._recording(replace(asked, optional=is_optional), out.request, response, turn)

    def _is_listed(self, call: Call) -> bool:
        return self.network is not None and self.network.lets_out(call)

    def _require_leave(self, out: Outgoing) -> None:
        asked = out.asked
        if not self.cassette.mode.acts:
            self.findings.append(self._not_sent(asked))
            raise _Withheld(f"{asked.line} is not in the recording, and was not sent")
        if self.faults:
            raise _Withheld(f"{asked.line} was not sent, as this run can no longer be recorded")
        self._require_consent(_shown(self.cassette.concealed(asked)))
        if self._waited > 0.5 and not out.is_awaited():
            raise NoVerdict(f"the target stopped waiting for {asked.line}, so it was not sent; pass --yes")
        self.gateway.announce(f"sent {self.cassette.concealed(asked).line}")

    def _require_consent(self, what: str) -> None:
        self._waiting_since = self._waiting_since or time.monotonic()
        try:
            if not self.gateway.may_act(what):
                raise NoVerdict(f"{what} was not sent, as you chose")
        finally:
            self._waited, self._waiting_since = self.waited(), 0

    def _recording(self, asked: Call, request: Request, response: Response, turn: int) -> Response:
        def record(whole: Response) -> None:
            call = wire.answered(asked, whole)
            _LOG.debug("the target's call to %s: HTTP %d", call.host, call.status)
            if call.role == "world":
                said = json_or_text(call.text or "") or call.body
                self.gateway.learn(credentials_in_reply(whole.headers, call.request, said))
                self.gateway.learn(session_credentials(request, call.request, said))
            elif reply := wire.reply_of(call):
                self.gateway.count(reply, call.method == "GET")
            self.cassette.add(call, turn)

        def passed_on(rest: Iterator[bytes]) -> Iterator[bytes]:
            body = bytearray()
            for chunk in rest:
                body += chunk
                yield chunk
            record(response._replace(body=bytes(body)))

        if response.rest is not None:
            return response._replace(rest=passed_on(response.rest))
        record(response := without_echo(response, request))
        return response

    def _not_sent(self, asked: Call) -> Finding:
        message, nearest = f"not sent: {_shown(self.cassette.concealed(asked))}", self.cassette.nearest(asked)
        if nearest:
            message += f"\nrecorded: {_shown(nearest)}\n{self.cassette.differences(asked, [nearest])}"
        else:
            message += "\nthe recording has no request but the model's"
        return _finding(asked, message, nearest, asked)

    def opened(self, address: str) -> None:
        """A connection on which nothing has been said yet."""
        with self._changed:
            self._silent[address] = self._silent.get(address, 0) + 1
            self._unspoken[address] = None

    def heard(self, address: str, was_http: bool) -> None:
        with self._changed:
            self._silent[address] -= 1
            self._spoken.update([address] if was_http else [])
            self._changed.notify_all()

    def speaks_http(self, address: str) -> bool:
        return address in self._spoken

    def permits(self, address: str) -> bool:
        """For a connection that cannot be recorded, and that `allow` does not list."""
        self._unspoken.pop(address, None)
        with self.answering(address) as refusals:
            if not self.cassette.mode.acts:
                raise NoVerdict(
                    f"the target's connection to {address} cannot be recorded, and was refused; "
                    f"to let it through, list {address} under network.allow in ruleset.yaml"
                )
            self._require_consent(f"a connection to {address}")
            if address not in self.unrecorded:
                self.unrecorded.append(address)
        return not refusals

    def finish(self, quiet: float = 0, waits: bool = True) -> None:
        """For when the target has returned. What it set going has `quiet` seconds to show itself."""
        if self._silent or self._busy or quiet:
            self._wait(quiet, waits)
        for address in [address for address in self._unspoken if not self.speaks_http(address)]:
            self.permits(address)
        if self._given_up:
            self.cassette.mark_retried(self._given_up)
        if self.network and self.cassette.mode is Mode.LIVE:
            self._settle_live()

    def _wait(self, quiet: float, waits: bool) -> None:
        with self._changed:
            self._changed.wait_for(lambda: all(self.speaks_http(a) for a, n in self._silent.items() if n), 3)
            ended, deadline = time.monotonic(), time.monotonic() + (self.seconds if waits else 1)
            while (now := time.monotonic()) < deadline + self.waited():
                is_due = self.cassette.mode is not Mode.REPLAY or any(
                    not c.optional for c in self.cassette.unused
                )
                patience = max(ended, self._last_heard) + quiet * is_due - now
                if not self._busy and (patience <= 0 or self.faults):
                    return
                self._changed.wait(0.1 if self._busy else patience)
            if waits:
                self.faults.append(f"a reply to the target had not ended after {self.seconds:g} s")

    def _settle_live(self) -> None:
        """A recording made of this run must hold what a process that has just started asks for."""
        withheld = {finding.path for finding in self.findings}
        for call in self.cassette.unused:
            if call.optional:
                self.cassette.add(replace(call, draw=self.cassette.draw))
            elif call.role == "world" and _path(call) not in withheld:
                self.findings.append(_finding(call, f"no longer sent: {_shown(call)}", call, None))


class _Withheld(NoVerdict):
    """It is reported as a finding, or follows from an earlier fault."""


def _shown(call: Call) -> str:
    return call.line + ("" if call.request is None else f" {brief(call.request, 400)}")


def _path(call: Call) -> str:
    return f"{call.method} {call.tool or call.host + call.path}"


def _finding(about: Call, message: str, recorded: Call | None, made: Call | None) -> Finding:
    """A request that was not sent is no change to accept: the run that followed it was not a real one."""
    expected, actual = ({"request": c.line, "body": c.request} if c else UNSET for c in (recorded, made))
    demand = Demand(
        "violation" if made else "change", "network", "effects", "network requests are the recorded ones"
    )
    return demand.broken(_path(about), message, expected, actual)
