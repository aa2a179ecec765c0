"""One thread's way out for one ruleset's target. It lives as long as the target's process, over many runs."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from goldentool.core.network import Network
from goldentool.core.values import Json, json_or_text, to_json
from goldentool.providers.aws_signing import signed_again
from goldentool.providers.streams import named_events
from goldentool.providers.transport import Request, Response, open_reply, refusal
from goldentool.providers.wire import is_for_a_generation
from goldentool.recording import mcp
from goldentool.recording.authority import BUNDLES, EXTRA, Authority, Trusted
from goldentool.recording.canonical import asked_call
from goldentool.recording.client import url_for
from goldentool.recording.gateway import Gateway
from goldentool.recording.purposes import is_telemetry
from goldentool.recording.traffic import Outgoing, Traffic

INSIDE = Path(__file__).with_name("inside")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
_NO_PROXY_VARIABLES = ("no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY")


class Seal:
    """`traffic` is that of the run under way. Without a `network`, only the endpoints' URLs lead here."""

    VARIABLES = (
        *_PROXY_VARIABLES,
        *_NO_PROXY_VARIABLES,
        *BUNDLES,
        EXTRA,
        "GOLDENTOOL_SEAL",
        "PYTHONPATH",
        "NODE_OPTIONS",
    )

    def __init__(
        self, gateway: Gateway, network: Network | None, traffic: Callable[[], Traffic | None]
    ) -> None:
        self.gateway, self.network = gateway, network
        self._traffic = traffic
        self.trusted: Trusted | None = None
        self.listening: set[str] = set()
        self.forks: dict[int, Seal] = {}  # a template's, by their sessions
        self._opened: set[str] = set()
        self.endpoints: dict[str, str] = {}  # the real URLs that the target has, by name
        self._sessions: dict[str, mcp.Session] = {}
        self._read_only: dict[str, dict[str, bool]] = {}

    @property
    def traffic(self) -> Traffic | None:
        return self._traffic()

    def environment(
        self, env: Mapping[str, str], root: str, url: str, login: str, authority: Authority
    ) -> dict[str, str]:
        """What brings all the requests of a process here. `env` is what it would have had."""
        self.trusted = self.trusted or Trusted(env, root)
        settings = {"port": urlsplit(url).port, "login": login, "certificate": authority.certificate}
        return {
            **dict.fromkeys(_PROXY_VARIABLES, url),
            **dict.fromkeys(_NO_PROXY_VARIABLES, ""),
            **authority.environment(env, root),
            "GOLDENTOOL_SEAL": json.dumps(settings | {"python": sys.executable, "folder": str(INSIDE)}),
            "npm_config_update_notifier": "false",
            "PYTHONPATH": os.pathsep.join(filter(None, [str(INSIDE), env.get("PYTHONPATH")])),
            "NODE_OPTIONS": f"--require {to_json(str(INSIDE / 'seal.cjs'))} {env.get('NODE_OPTIONS', '')}",
        }

    def allows(self, address: str) -> bool:
        """What a recording could not hold is let through for the rest of its batch, and then listed."""
        is_own = address.replace("127.0.0.1:", "localhost:") in self.listening
        is_listed = is_own or (self.network is not None and self.network.allows(address))
        if address in self._opened and not is_listed and (traffic := self.traffic):
            return traffic.permits(address)
        return is_listed

    def permits(self, address: str) -> bool:
        if not self.allows(address) and not ((traffic := self.traffic) and traffic.permits(address)):
            return False
        self._opened.add(address)
        return True

    def session(self, endpoint: str) -> mcp.Session:
        return mcp.Session(endpoint, self._read_only.setdefault(endpoint, {}))

    def answer(
        self,
        endpoint: str,
        request: Request,
        reply: Callable[[Response], None],
        is_awaited: Callable[[], bool],
    ) -> None:
        """`endpoint` is an upstream's name, or the origin that the target itself asked for."""
        host = urlsplit(endpoint).hostname or ""
        if self.network and is_telemetry(host, request):
            return reply(Response(200, {"content-type": "application/json"}, b"{}"))
        if (traffic := self.traffic) is None:
            return reply(refusal("no run is under way"))
        began = False
        with traffic.answering(endpoint) as refusals:
            response = self._response(traffic, endpoint, request, is_awaited)
            began = True
            reply(response)
        if refusals and began:
            raise ConnectionAbortedError
        return reply(refusals[0]) if refusals else None

    def _response(
        self, traffic: Traffic, endpoint: str, request: Request, is_awaited: Callable[[], bool]
    ) -> Response:
        upstream = None if "://" in endpoint else self.gateway.upstream(endpoint)
        if upstream:
            headers = {name: value for name, value in request.headers.items() if name != "host"}
            request = request._replace(path=upstream.normal_path(request.path), headers=headers)

        def url_of(request: Request) -> str:
            return url_for(endpoint, upstream, request.path) if upstream else endpoint + request.path

        if (overrides := self.gateway.overrides) and _generates(request):
            request = overrides.applied(request)
            request = signed_again(request, url_of(request))
        url = url_of(request)
        host = urlsplit(url).hostname or ""

        def send(request: Request = request) -> Response:
            context = self.trusted.context_for(host) if self.trusted and url.startswith("https") else None
            return open_reply(url, request._replace(path=""), traffic.seconds, context=context)

        if self.network and (response := self._mcp(traffic, endpoint, request, send, is_awaited)):
            return response
        vouching = {"openai": "api.openai.com", "anthropic": "api.anthropic.com"}.get(endpoint, host)
        asked = traffic.asked_for(endpoint, vouching, request)
        for name, base in self.endpoints.items() if asked.role == "target" else ():
            if url.startswith(base + "/"):
                asked = traffic.asked_for(name, vouching, request._replace(path=url.removeprefix(base)))
                break
        return traffic.exchange(Outgoing(asked, request, send, request.method in ("GET", "HEAD"), is_awaited))

    def _mcp(
        self,
        traffic: Traffic,
        endpoint: str,
        request: Request,
        send: Callable[[Request], Response],
        is_awaited: Callable[[], bool],
    ) -> Response | None:
        """None for a request that is not MCP's. The client gets the seal's session id, not the server's."""
        message = (
            json_or_text(request.body.decode(errors="replace")) if b'"jsonrpc"' in request.body else None
        )
        known = self._sessions.get(request.headers.get(mcp.SESSION, ""))
        if not (known or mcp.is_message(message)):
            return None
        session = known or self.session(endpoint)

        def real(method: str, body: bytes, version: bool = True) -> Response:
            dropped = (mcp.SESSION, *([] if version else ["mcp-protocol-version", "mcp-method", "mcp-name"]))
            headers = {name: value for name, value in request.headers.items() if name not in dropped}
            headers |= {mcp.SESSION: session.real_id} if session.real_id else {}
            return send(Request(method, request.path, headers, body))

        def server(sent: dict[str, Json]) -> Response:
            response = real("POST", json.dumps(sent).encode(), sent is message)
            session.real_id = response.headers.get(mcp.SESSION, session.real_id)
            if response.status != 200 or "id" not in sent or "method" not in sent:
                return response.whole()
            return mcp.reply_among(sent, _messages(response))

        if not isinstance(message, dict):
            # The stream for a server's own messages is optional, and would never end.
            if request.method == "DELETE" and session.real_id:
                real("DELETE", b"").whole()
            return Response(200 if request.method == "DELETE" else 405, {}, b"")
        response = session.answer(traffic, request.path, message, server, is_awaited)
        if message.get("method") != "initialize" or response.status != 200:
            return response
        self._sessions[name := f"goldentool-{os.urandom(4).hex()}"] = session
        return response._replace(headers={**response.headers, mcp.SESSION: name})


def _generates(request: Request) -> bool:
    return request.method == "POST" and is_for_a_generation(asked_call("target", 0, "", request))


def _messages(response: Response) -> Iterator[Json]:
    """Each as it comes: a server that asks its client something waits for the answer."""
    if "event-stream" not in response.headers.get("content-type", ""):
        yield json_or_text(response.whole().body.decode(errors="replace"))
        return
    waiting = b""
    for chunk in response.rest or [response.body]:
        events, _, waiting = (waiting + chunk).replace(b"\r\n", b"\n").rpartition(b"\n\n")
        yield from (json_or_text(data) for _, data in named_events(events.decode(errors="replace") + "\n\n"))
