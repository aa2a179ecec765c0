"""Reading a request from one of a target's connections, and writing the reply."""

from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from goldentool.core.limits import FILE_BYTES
from goldentool.providers.transport import HOP_HEADERS, Response
from goldentool.recording.tunnels import is_readable

_IDLE = 60


class HttpConnection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _has_more(self) -> bool:
        """An idle connection is closed in the end, as by any server: a client may wait for that to exit."""
        self.connection.settimeout(_IDLE)
        try:
            return bool(self.rfile.peek(1))  # type: ignore[attr-defined]
        finally:
            self.connection.settimeout(None)

    def _headers(self) -> dict[str, str]:
        """Those that are sent on. A signature may cover the host."""
        names = dict.fromkeys(name.lower() for name in self.headers)
        return {
            name: ("; " if name == "cookie" else ", ").join(self.headers.get_all(name, []))
            for name in names
            if name not in HOP_HEADERS or name == "host"
        }

    def _body(self) -> bytes:
        if "chunked" not in self.headers.get("transfer-encoding", "").lower():
            return self._read(int(self.headers.get("content-length", 0)))
        body = bytearray()
        while size := int(self.rfile.readline().split(b";")[0], 16):
            body += self._read(size + 2, len(body))[:-2]
        while self.rfile.readline().strip():
            pass
        return bytes(body)

    def _read(self, size: int, so_far: int = 0) -> bytes:
        """A part of a body is never sent on for the whole."""
        if size + so_far > FILE_BYTES:
            self._note_oversize()
        elif len(data := self.rfile.read(size)) == size:
            return data
        raise ConnectionAbortedError

    def _note_oversize(self) -> None:
        raise NotImplementedError

    def _is_awaited(self) -> bool:
        """A client that waits for a reply sends nothing, so anything to read is its leaving."""
        return not is_readable(self.connection, 0)

    def _reply(self, response: Response) -> None:
        """A stream is read to its end even if the target has left, so that all of it is recorded."""
        lines = [f"HTTP/1.1 {response.status} {self.responses.get(response.status, ('',))[0]}"]
        for name, values in response.headers.items():
            lines += [f"{name}: {value}" for value in values.split("\n") if name not in HOP_HEADERS]
        has_body = self.command != "HEAD" and response.status not in (204, 304)
        if response.rest and has_body:
            lines.append("transfer-encoding: chunked")
        elif has_body or "content-length" in response.headers:
            size = len(response.body) if has_body else response.headers["content-length"]
            lines.append(f"content-length: {size}")
        head = "\r\n".join([*lines, "", ""]).encode("latin-1", "replace")
        for data in _framed(head, response, has_body):
            with suppress(OSError):
                self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _framed(head: bytes, response: Response, has_body: bool) -> Iterator[bytes]:
    yield head + response.body * has_body
    if response.rest:
        yield from (b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in response.rest if has_body)
        yield b"0\r\n\r\n" * has_body
