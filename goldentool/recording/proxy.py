"""The loopback server that a target's connections come to. It speaks the protocols, and a Seal decides."""

import base64
import json
import os
import re
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

import msgspec

from goldentool.core.limits import FILE_BYTES
from goldentool.core.network import Network
from goldentool.providers.transport import Request, Response, refusal
from goldentool.recording import mcp_stdio
from goldentool.recording.authority import Authority
from goldentool.recording.gateway import Gateway
from goldentool.recording.http_connection import HttpConnection
from goldentool.recording.inside.goldentool_seal import this_thread
from goldentool.recording.peers import session_of
from goldentool.recording.seal import Seal
from goldentool.recording.traffic import Traffic
from goldentool.recording.tunnels import connect_to, greeted_by, is_readable, pump

_HTTP = re.compile(rb"(?!PRI )[A-Z]{3,12} (?:/|https?://|\* HTTP)|CONNECT ")
_TLS_HANDSHAKE = b"\x16"
# How long a connection may be silent before it is taken to be waiting for the server to speak first.
_SILENCE = 2.0


class Listener(ThreadingTCPServer):
    """With a `door`, every connection to it is for that seal and that address."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 512

    def __init__(self, proxy: "Proxy", door: tuple[Seal, str] | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy, self.door, self.port = proxy, door, self.server_address[1]
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        with self, suppress(OSError):
            while True:
                self.process_request(*self.get_request())

    def close(self) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A target that is killed drops its connections; its run reports that."""


class Proxy:
    """A token tells one seal from another, and keeps other programs out.

    It is in the path of an endpoint's URL, /TOKEN/ENDPOINT/PATH, or else is the proxy's password.
    """

    def __init__(self) -> None:
        self.seals: dict[str, Seal] = {}
        self._doors: dict[tuple[Seal, str] | None, Listener] = {None: Listener(self)}
        self.address = f"127.0.0.1:{self._doors[None].port}"
        self._lock = threading.Lock()
        self._authority: Authority | None = None

    @property
    def authority(self) -> Authority:
        with self._lock:
            self._authority = self._authority or Authority()
            return self._authority

    def open_seal(
        self, gateway: Gateway, network: Network | None, traffic: Callable[[], Traffic | None]
    ) -> tuple[Seal, str, str, str]:
        """With it come the base of the endpoints' URLs, the URL as a proxy, and the login for that."""
        seal = Seal(gateway, network, traffic)
        token = os.urandom(12).hex()
        login = "Basic " + base64.b64encode(f"seal:{token}".encode()).decode()
        self.seals |= {token: seal, login: seal}
        return seal, f"http://{self.address}/{token}", f"http://seal:{token}@{self.address}", login

    def door(self, seal: Seal, address: str) -> int:
        with self._lock:
            if (seal, address) not in self._doors:
                self._doors[seal, address] = Listener(self, (seal, address))
            return self._doors[seal, address].port

    def close(self) -> None:
        with self._lock:
            for listener in self._doors.values():
                listener.close()
            if self._authority:
                self._authority.close()


class _Handler(HttpConnection):
    """Once a connection is a tunnel, `seal` and `origin` say whose it is and where it was meant to go."""

    server: Listener
    seal: Seal | None = None
    origin = ""
    _session: int | None = None

    def handle(self) -> None:
        this_thread.outside = True
        self.close_connection = False
        if self.server.door:
            self._enter(*self.server.door, greets=False)
        while not self.close_connection and self._has_more():
            self.handle_one_request()

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._request

    def _seal(self) -> Seal | None:
        return self.seal or self._seal_of(self.headers.get("proxy-authorization", ""))

    def _seal_of(self, token: str) -> Seal | None:
        """A client that was made at import has the template's token in every fork."""
        seal = self.server.proxy.seals.get(token)
        if seal is None or not seal.forks:
            return seal
        self._session = self._session or session_of(self.client_address[1], self.server.port, seal.forks)
        return seal.forks.get(self._session or 0, seal)

    def _note_oversize(self) -> None:
        if (seal := self._seal()) and seal.traffic:
            seal.traffic.faults.append(f"a request of the target is over the limit of {FILE_BYTES >> 20} MiB")

    def do_CONNECT(self) -> None:
        self.close_connection = True
        if seal := self._seal():
            self._enter(seal, self.path.lower(), greets=True)
        else:
            self._demand_login()

    def do_NOTE(self) -> None:
        """What only the code inside the target can know."""
        text, seal = self._body().decode(), self._seal()
        is_granted, answer = seal is not None, ""
        if seal and self.path == "/connection":
            is_granted = seal.permits(text)
        elif seal and self.path == "/listening":
            seal.listening.add(text)
        elif seal and self.path == "/door":
            answer = str(self.server.proxy.door(seal, text.lower()))
        elif seal and self.path == "/endpoints":
            seal.endpoints = json.loads(text)
        elif seal and seal.trusted and self.path == "/trust":
            seal.trusted.add(*json.loads(text))
        elif seal and seal.trusted:
            seal.trusted.unverified.add(text.lower())
        self._reply(Response(200 if is_granted else 403, {}, answer.encode()))

    def do_MCP(self) -> None:
        self.close_connection = True
        if seal := self._seal():
            launch = msgspec.json.decode(self._body(), type=mcp_stdio.Launch)
            mcp_stdio.relay(seal, launch, self.rfile, self.connection)  # type: ignore[arg-type]

    def _demand_login(self) -> None:
        self._reply(Response(407, {"proxy-authenticate": 'Basic realm="goldentool"'}, b""))

    def _enter(self, seal: Seal, address: str, greets: bool) -> None:
        """Find out what the connection carries: HTTP goes on to be read, and the rest needs leave."""
        self.close_connection = True
        greeting, traffic = b"HTTP/1.1 200 OK\r\n\r\n" * greets, seal.traffic
        if seal.allows(address):
            if real := connect_to(address):
                self.wfile.write(greeting)
                pump(self.connection, real)
            elif greets:
                self._reply(Response(502, {}, b""))
            return
        if traffic:
            traffic.opened(address)
        is_known = traffic is None or traffic.speaks_http(address)
        patience = None if is_known else _SILENCE
        first, is_tls, greeter = None, False, None
        try:
            self.wfile.write(greeting)
            if seal.gateway.mode.acts and not is_known:
                # Silence proves nothing, and a slow HTTP client must not get its server listed in `allow`.
                greeter = greeted_by(address, self.connection)
            first = None if greeter else self._first_bytes(patience)
            if first and first.startswith(_TLS_HANDSHAKE):
                is_tls = True
                first = self._first_bytes(patience) if self._start_tls(seal, address) else b""
        finally:
            if traffic:
                # A TLS client that left without a word gave up a request, and has said nothing to refuse.
                traffic.heard(address, bool(_HTTP.match(first)) if first else is_tls and first == b"")
        if first and _HTTP.match(first):
            default = ":443" if is_tls else ":80"
            self.seal, self.close_connection = seal, False
            self.origin = f"http{'s' * is_tls}://{address.removesuffix(default)}"
        elif greeter:
            pump(self.connection, greeter) if seal.permits(address) else greeter.close()
        elif first != b"" and seal.permits(address):
            self._pass_on(seal, address, is_tls, self.rfile.read1() if is_tls and first else b"")

    def _first_bytes(self, patience: float | None) -> bytes | None:
        """None for silence, and nothing where the target hung up."""
        if not is_readable(self.connection, patience):
            return None
        if isinstance(self.connection, ssl.SSLSocket):
            return bytes(self.rfile.peek(16))  # type: ignore[attr-defined]
        return bytes(self.connection.recv(16, socket.MSG_PEEK))

    def _start_tls(self, seal: Seal, address: str) -> bool:
        context = self.server.proxy.authority.serving(address.rpartition(":")[0].strip("[]"))
        try:
            self.request = context.wrap_socket(self.connection.dup(), server_side=True)
        except OSError as error:
            why = str(getattr(error, "reason", ""))
            if (traffic := seal.traffic) and isinstance(error, ssl.SSLError) and "EOF" not in why:
                traffic.faults.append(
                    f"the target's TLS client for {address} refused the seal ({why}); "
                    f"let it trust SSL_CERT_FILE, or list {address} under network.allow in ruleset.yaml"
                )
            return False
        self.setup()
        return True

    def _pass_on(self, seal: Seal, address: str, is_tls: bool, first: bytes) -> None:
        host = address.rpartition(":")[0].strip("[]")
        if real := connect_to(address):
            if is_tls and seal.trusted:
                real = seal.trusted.context_for(host).wrap_socket(real, server_hostname=host)
            real.sendall(first)
            pump(self.connection, real)

    def _request(self) -> None:
        proxy, origin, path = self.server.proxy, self.origin, self.path
        if not path.startswith(("/", "*")):
            parts = urlsplit(path)
            path = path.partition(parts.netloc)[2] or "/"
            netloc = parts.netloc.rpartition("@")[2].lower()
            origin = f"{parts.scheme}://{netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"
        elif origin:
            # http.server makes one slash of several.
            path = self.requestline.split()[1]
            named = self.headers.get("host", "").lower()
            if named.startswith("localhost:") and origin.endswith(f"//127.0.0.1{named[9:]}"):
                origin = origin.replace("127.0.0.1", "localhost")
        seal = self._seal()
        if origin in ("", f"http://{proxy.address}"):
            token, origin, rest = re.findall(r"^/*([^/?]*)/?([^/?]*)/*(.*)", path)[0]
            seal, path = self._seal_of(token), rest if rest.startswith("?") else f"/{rest}"
            if seal is None:
                self._body()
                return self._reply(refusal("this is not the URL of a running target"))
        elif seal is None:
            self._body()
            return self._demand_login()
        elif self._passes_through(seal, origin, path):
            return None
        request = Request(self.command, path, self._headers(), self._body())
        return seal.answer(origin, request, self._reply, self._is_awaited)

    def _passes_through(self, seal: Seal, origin: str, path: str) -> bool:
        """For a plain request to what `allow` lists, and for a WebSocket, which cannot be recorded."""
        parts = urlsplit(origin)
        address = parts.netloc if parts.port else f"{parts.netloc}:{443 if parts.scheme == 'https' else 80}"
        upgrades = self.headers.get("upgrade", "h2c").lower() != "h2c"
        if not (upgrades or seal.allows(address)):
            return False
        self.close_connection = True
        if seal.permits(address):
            dropped = ("proxy-authorization", "proxy-connection", *([] if upgrades else ["connection"]))
            lines = [f"{k}: {v}" for k, v in self.headers.items() if k.lower() not in dropped]
            lines = [f"{self.command} {path} HTTP/1.1", *lines, *([] if upgrades else ["connection: close"])]
            self.connection.setblocking(False)
            with suppress(BlockingIOError, ssl.SSLWantReadError):
                lines += ["", (self.rfile.read1() or b"").decode("latin-1")]
            self.connection.setblocking(True)
            head = "\r\n".join(lines if "" in lines else [*lines, "", ""]).encode("latin-1")
            self._pass_on(seal, address, parts.scheme == "https", head)
        return True
