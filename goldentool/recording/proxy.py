"""The loopback server that a target's model calls come to. It knows nothing of recordings or upstreams."""

import gzip
import os
import socket
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, TypeAlias

from goldentool.core.limits import FILE_BYTES
from goldentool.providers.transport import Request, Response, refusal

Answer: TypeAlias = Callable[[str, Request], Response]

HOP_HEADERS = frozenset(
    [
        "accept-encoding",
        "connection",
        "content-encoding",
        "content-length",
        "expect",
        "host",
        "keep-alive",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ]
)


class Proxy(ThreadingTCPServer):
    """URLs are /TOKEN/ENDPOINT/PATH. The token tells one worker from another, and keeps others out."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers: dict[str, Answer] = {}
        self._open = True
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while self._open:
            self.handle_request()
        self.server_close()

    def register(self, answer: Answer) -> str:
        token = os.urandom(12).hex()
        self.answers[token] = answer
        return f"http://127.0.0.1:{self.server_address[1]}/{token}"

    def close(self) -> None:
        address = ("127.0.0.1", self.server_address[1])
        with socket.socket() as wake:
            self._open = False
            wake.connect_ex(address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A target that is killed drops its connections; its run reports that."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def _body(self) -> bytes:
        if "chunked" in self.headers.get("transfer-encoding", "").lower():
            body = b""
            while (size := int(self.rfile.readline().split(b";")[0], 16)) and len(body) + size <= FILE_BYTES:
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            body = self.rfile.read(min(int(self.headers.get("content-length", 0)), FILE_BYTES))
        return gzip.decompress(body) if self.headers.get("content-encoding") == "gzip" else body

    def _handle(self) -> None:
        body = self._body()
        _, token, endpoint, rest = [*self.path.split("/", 3), "", "", ""][:4]
        if answer := self.server.answers.get(token):
            headers = {k.lower(): value for k, value in self.headers.items() if k.lower() not in HOP_HEADERS}
            response = answer(endpoint, Request(self.command, "/" + rest.lstrip("/"), headers, body))
        else:
            response = refusal("this is not the URL of a running target")
        self.send_response_only(response.status)
        for name, value in response.headers.items():
            if name not in HOP_HEADERS:
                self.send_header(name, value)
        self.send_header("content-length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _handle

    def log_message(self, format: str, *args: Any) -> None:
        pass
