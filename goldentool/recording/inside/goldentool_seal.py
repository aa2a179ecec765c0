"""Sends every TCP connection of this process to the seal, which reads what is said on it.

It runs in the project's interpreter (3.8 or later). Working below the HTTP clients, it needs to know none.
"""

from __future__ import annotations

import _socket
import errno
import functools
import json
import os
import socket
import sys
import threading

TYPE_CHECKING = False  # Every Python process of a target starts with this module, and is spared `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Only goldentool's own threads set `outside`, where it shares a process with the target.
this_thread = threading.local()

_seal: dict[str, Any] = {}
_names: dict[str, str] = {}  # by the stand-in addresses that they were given
_numbers: dict[str, int] = {}
_counter = iter(range(1, sys.maxsize))
_direct: set[Any] = set()  # where this process listens, and the hosts that a driver may look up
_patched: set[str] = set()


def install(settings: str | None) -> None:
    """`settings` is JSON, with the seal's port, login and certificate. None lifts the seal."""
    _seal.clear()
    _direct.clear()
    _seal.update(json.loads(settings) if settings else {})
    if not _patched:
        sys.meta_path.insert(0, _Patcher())
        sys.addaudithook(_audit)
    for name in _PATCHES.keys() & sys.modules.keys():
        _patch(sys.modules[name])


def name_endpoints(urls: dict[str, str]) -> None:
    """For a process whose clients have the endpoints' real URLs. Its recordings hold these names instead."""
    _note("endpoints", json.dumps(urls))


def _is_sealed() -> bool:
    return bool(_seal) and not getattr(this_thread, "outside", False)


def _instead(owner: Any, name: str) -> Callable[[Any], None]:
    """Under the seal the decorated function is called, with the original as its first argument."""

    def replace(sealed: Any) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def either(*args: Any, **keywords: Any) -> Any:
            return sealed(original, *args, **keywords) if _is_sealed() else original(*args, **keywords)

        setattr(owner, name, either)

    return replace


def _ask(sock: Any, line: str, body: bytes = b"") -> bool:
    """The socket's own class is passed over: for TLS it would encrypt, and for asyncio not wait."""
    raw, timeout = _socket.socket, sock.gettimeout()
    head = f"{line} HTTP/1.1\r\nProxy-Authorization: {_seal['login']}\r\nContent-Length: {len(body)}\r\n\r\n"
    sock.settimeout(None)
    try:
        raw.connect(
            sock, ("::ffff:127.0.0.1" if sock.family == socket.AF_INET6 else "127.0.0.1", _seal["port"])
        )
        raw.sendall(sock, head.encode() + body)
        answer = b""
        while not answer.endswith(b"\r\n\r\n") and (byte := raw.recv(sock, 1)):
            answer += byte
    finally:
        sock.settimeout(timeout)
    return answer[9:12] == b"200"


def _note(subject: str, text: str) -> bool:
    sock = _socket.socket()
    try:
        return _ask(sock, f"NOTE /{subject}", text.encode(errors="replace"))
    finally:
        sock.close()


def _require(address: str) -> None:
    """For a connection that cannot go through the seal, and so needs its leave."""
    if not _note("connection", address):
        raise ConnectionRefusedError(errno.ECONNREFUSED, f"goldentool: {address} is outside the seal")


def _text(host: Any) -> str:
    return host.decode() if isinstance(host, bytes) else str(host or "localhost")


def _outside(sock: Any, address: Any) -> str | None:
    """HOST:PORT or a socket's path, where a connection is to neither this process nor the seal."""
    if sock.type != socket.SOCK_STREAM:
        return None
    if sock.family == socket.AF_UNIX:
        return None if _path(address) in (*_direct, "/dev/log") else _path(address)
    if sock.family not in (socket.AF_INET, socket.AF_INET6):
        return None
    host, port = _names.get(address[0]) or _text(address[0]), address[1]
    is_here = host in ("localhost", "127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0")
    if is_here and (port in _direct or port == _seal["port"]):
        return None
    name = "localhost" if host == "::1" else f"[{host}]" if ":" in host else host.encode("idna").decode()
    return f"{name}:{port}"


def _path(address: Any) -> str:
    path = os.fsdecode(address)
    return "@" + path[1:] if path.startswith("\0") else os.path.abspath(path)


def _audit(event: str, args: Any) -> None:
    """For a socket that is not of the patched class, such as gevent's, and for one that has a path."""
    if event == "socket.connect" and _is_sealed() and (address := _outside(*args)):
        _require(address)


def _socket_module(module: Any) -> None:
    @_instead(module, "getaddrinfo")
    def _(original: Any, host: Any, port: Any, family: int = 0, *args: Any, **keywords: Any) -> Any:
        name = _text(host)
        is_address = ":" in name or name.replace(".", "").isdigit()
        if is_address or name in _direct or name in ("localhost", socket.gethostname()):
            return original(host, port, family, *args, **keywords)
        # No name is looked up. Should a stand-in escape the seal, it leads no further than this machine.
        number = _numbers.setdefault(name, next(_counter))
        stand_in = f"127.254.{number >> 8 & 255}.{number & 255}"
        _names[stand_in] = name
        return original(stand_in, port, socket.AF_INET, *args, **keywords)

    @_instead(module.socket, "listen")
    def _(original: Any, sock: Any, *args: Any) -> None:
        original(sock, *args)
        # The target's other processes may connect to it too.
        place = sock.getsockname()
        _direct.add(place[1] if isinstance(place, tuple) else _path(place))
        _note("listening", f"localhost:{place[1]}" if isinstance(place, tuple) else _path(place))

    @_instead(module.socket, "connect")
    def _(original: Any, sock: Any, address: Any) -> None:
        name = None if sock.family == socket.AF_UNIX else _outside(sock, address)
        if name is None:
            original(sock, address)
        elif not _ask(sock, f"CONNECT {name}"):
            raise ConnectionRefusedError(errno.ECONNREFUSED, f"cannot connect to {name}")

    @_instead(module.socket, "connect_ex")
    def _(original: Any, sock: Any, address: Any) -> int:
        try:
            module.socket.connect(sock, address)
        except OSError as error:
            return error.errno or errno.ETIMEDOUT
        return 0


def _ssl(module: Any) -> None:
    context, load = module.SSLContext, module.SSLContext.load_verify_locations

    @_instead(context, "load_verify_locations")
    def _(original: Any, self: Any, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
        original(self, cafile, capath, cadata)
        # The seal reaches the real server, so it has to trust whom the target trusts.
        self._goldentool_trusts = [*getattr(self, "_goldentool_trusts", ()), (cafile, capath, cadata)]

    def wrap(original: Any, self: Any, *args: Any, **keywords: Any) -> Any:
        if not keywords.get("server_side") and getattr(self, "_goldentool_seal", "") != _seal["login"]:
            self._goldentool_seal = _seal["login"]
            if __name__ != "goldentool_seal":  # The context may be older than the seal.
                known = "".join(map(module.DER_cert_to_PEM_cert, self.get_ca_certs(True)))
                _note("trust", json.dumps([None, None, known])) if known else None
            for cafile, capath, cadata in getattr(self, "_goldentool_trusts", ()):
                pem = module.DER_cert_to_PEM_cert(cadata) if isinstance(cadata, bytes) else cadata
                places = [place and os.path.abspath(os.fsdecode(place)) for place in (cafile, capath)]
                _note("trust", json.dumps([*places, pem]))
            load(self, cadata=_seal["certificate"])
        if self.verify_mode == module.CERT_NONE and keywords.get("server_hostname"):
            _note("unverified", _text(keywords["server_hostname"]))
        return original(self, *args, **keywords)

    _instead(context, "wrap_socket")(wrap)
    _instead(context, "wrap_bio")(wrap)


def _urllib(module: Any) -> None:
    """The proxy variables are for other programs, and for gevent, whose sockets are its own."""
    _instead(module, "getproxies")(lambda original: original() if "gevent" in sys.modules else {})


def _aiohttp(module: Any) -> None:
    """With aiodns installed, names would be looked up for real."""
    module.DefaultResolver = module.ThreadedResolver


def _uvloop(module: Any) -> None:
    """Its connections are made in C."""
    _instead(module, "new_event_loop")(lambda original: sys.modules["asyncio"].SelectorEventLoop())
    if __name__ == "goldentool_seal":  # The process is sealed for good, and not for one test.
        module.Loop = sys.modules["asyncio"].SelectorEventLoop


def _anyio(module: Any) -> None:
    @_instead(module, "open_process")
    def _(original: Any, command: Any, *args: Any, **keywords: Any) -> Any:
        # The MCP SDK's stdio client gets a relay to the seal in place of its server.
        if sys._getframe(2).f_globals.get("__name__", "").startswith("mcp."):
            relay = os.path.join(os.path.dirname(__file__), "goldentool_relay.py")
            command = [sys.executable, "-I", relay, str(_seal["port"]), _seal["login"], *command]
        return original(command, *args, **keywords)


def _database(settings: dict[str, Any], port: int, *variables: str) -> None:
    host, own_port = (os.environ.get(name) for name in variables)
    host = settings.get("host") or settings.get("hostaddr") or host or "localhost"
    for name, number in zip(
        str(host).split(","), str(settings.get("port") or own_port or port).split(",") * 99
    ):
        _require(f"{name}:{number}")
        _direct.add(name)


def _psycopg2(module: Any) -> None:
    @_instead(module, "_connect")
    def _(original: Any, dsn: str, *args: Any, **keywords: Any) -> Any:
        _database(module.extensions.parse_dsn(dsn), 5432, "PGHOST", "PGPORT")
        return original(dsn, *args, **keywords)


def _psycopg(module: Any) -> None:
    def connect(original: Any, cls: type, conninfo: str = "", *args: Any, **keywords: Any) -> Any:
        _database({**module.conninfo.conninfo_to_dict(conninfo), **keywords}, 5432, "PGHOST", "PGPORT")
        return original(cls, conninfo, *args, **keywords)

    for kind in (module.Connection, module.AsyncConnection):
        kind.connect = kind.connect.__func__
        _instead(kind, "connect")(connect)
        kind.connect = classmethod(kind.connect)
    module.connect = module.Connection.connect


def _mysqlclient(module: Any) -> None:
    @_instead(module.Connection, "__init__")
    def _(original: Any, self: Any, *args: Any, **keywords: Any) -> None:
        _database({**dict(zip(["host"], args)), **keywords}, 3306, "MYSQL_HOST", "MYSQL_TCP_PORT")
        original(self, *args, **keywords)


_PATCHES: dict[str, Callable[[Any], None]] = {
    "socket": _socket_module,
    "ssl": _ssl,
    "urllib.request": _urllib,
    "aiohttp.resolver": _aiohttp,
    "uvloop": _uvloop,
    "anyio": _anyio,
    "psycopg2": _psycopg2,
    "psycopg": _psycopg,
    "MySQLdb.connections": _mysqlclient,
}


def _patch(module: Any) -> None:
    if module.__name__ not in _patched:
        _patched.add(module.__name__)
        _PATCHES[module.__name__](module)


class _Patcher:
    """A module is patched when the target imports it, so none is imported for the seal's sake."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _PATCHES:
            return None
        finders = (finder for finder in sys.meta_path if not isinstance(finder, _Patcher))
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: Any) -> None:
                execute(module)
                if module.__name__ == name:
                    _patch(module)

            spec.loader.exec_module = execute_and_patch
        return spec
