"""Closing the connections that HTTP clients keep alive, so that none leads into a seal or round it."""

import gc
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any


def _shut(sock: Any) -> None:
    """Its pool finds it dropped, as if by the server, and makes another. TLS is not told."""
    if sock is not None and sock.fileno() >= 0:
        socket.socket.shutdown(getattr(sock, "_sock", sock), socket.SHUT_RDWR)


def _http_client(connection: Any) -> None:
    """urllib3, and so requests and botocore, build on it. Closed, it connects again when it is used."""
    if connection.sock is not None:
        connection.close()


def _httpcore(connection: Any) -> None:
    _shut(connection._network_stream.get_extra_info("socket"))
    if hasattr(connection, "_h2_state"):
        connection._expire_at = 0.0  # No pool looks at the socket of an HTTP/2 connection.


def _aiohttp(protocol: Any) -> None:
    if protocol.transport is not None:
        protocol.abort() if hasattr(protocol, "abort") else protocol.close()


_HOLDERS: dict[tuple[str, str], Callable[[Any], None]] = {
    ("http.client", "HTTPConnection"): _http_client,
    ("aiohttp.client_proto", "ResponseHandler"): _aiohttp,
    **{
        (module, f"{prefix}HTTP{version}Connection"): _httpcore
        for module in ("httpcore", "httpcore2")
        for prefix in ("", "Async")
        for version in ("11", "2")
    },
}


def _family(kind: type) -> list[type]:
    children: list[type] = kind.__subclasses__()
    return [kind, *(member for child in children for member in _family(child))]


def hang_up() -> None:
    """Only HTTP clients' own are closed: any other connection may be a database's, or the debugger's."""
    closers = {
        member: close
        for (module, name), close in _HOLDERS.items()
        if isinstance(kind := getattr(sys.modules.get(module), name, None), type)
        for member in _family(kind)
    }
    was_frozen = gc.get_freeze_count() > 0
    gc.unfreeze()
    holders = gc.get_referrers(*closers)
    if was_frozen:
        gc.freeze()
    for holder in holders:
        if close := closers.get(type(holder)):
            # One that is half made, or whose event loop is closed, has nothing to send on.
            with suppress(OSError, AttributeError, RuntimeError):
                close(holder)
