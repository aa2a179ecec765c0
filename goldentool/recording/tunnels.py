"""Connections that pass through the seal unread."""

import selectors
import socket
import ssl
from contextlib import suppress

_CONNECT_SECONDS = 30


def is_readable(connection: socket.socket, seconds: float | None) -> bool:
    if isinstance(connection, ssl.SSLSocket) and connection.pending():
        return True
    with selectors.PollSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        return bool(selector.select(seconds))


def connect_to(address: str) -> socket.socket | None:
    host, _, port = address.rpartition(":")
    try:
        real = socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS)
    except (OSError, ValueError):
        return None
    real.settimeout(None)
    real.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return real


def greeted_by(address: str, target: socket.socket) -> socket.socket | None:
    """The connection to the real server, if the target is silent and that server speaks first."""
    if is_readable(target, 0.3) or not (real := connect_to(address)):
        return None
    with selectors.PollSelector() as selector:
        for side in (target, real):
            selector.register(side, selectors.EVENT_READ)
        if all(key.fileobj is real for key, _ in selector.select()) and real.recv(1, socket.MSG_PEEK):
            return real
    real.close()
    return None


def pump(target: socket.socket, real: socket.socket) -> None:
    """Until the real server ends the connection. The target may end its own half sooner."""
    with real, selectors.PollSelector() as selector, suppress(OSError):
        selector.register(target, selectors.EVENT_READ, real)
        selector.register(real, selectors.EVENT_READ, target)
        while True:
            for key, _ in selector.select():
                source = target if key.data is real else real
                # TLS has records with no data in them, for which a blocking read would wait.
                source.setblocking(False)
                try:
                    data = source.recv(2**16)
                except (ssl.SSLWantReadError, BlockingIOError):
                    continue
                finally:
                    source.setblocking(True)
                if data:
                    key.data.sendall(data)
                elif source is real or isinstance(real, ssl.SSLSocket):
                    return
                else:
                    selector.unregister(target)
                    real.shutdown(socket.SHUT_WR)
