"""An MCP server on stdio. The target talks to a relay, and the real server starts only if it is needed."""

import json
import os
import queue
import signal
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec

from goldentool.core.errors import NoVerdict
from goldentool.core.values import Json, json_or_text
from goldentool.providers.transport import Response, refusal
from goldentool.recording import mcp
from goldentool.recording.seal import Seal


class Launch(msgspec.Struct, frozen=True):
    argv: list[str]
    env: dict[str, str]
    cwd: str


class StdioServer:
    """It is a part of the world, so it runs outside the seal."""

    def __init__(self, launch: Launch, seconds: float) -> None:
        self._launch, self._seconds = launch, seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._lines: queue.Queue[bytes] = queue.Queue()

    def start(self) -> "subprocess.Popen[bytes]":
        argv, env, cwd = msgspec.structs.astuple(self._launch)
        if "GOLDENTOOL_SEAL" in env:
            env = {k: v for k, v in env.items() if k not in Seal.VARIABLES}
            env |= {name: os.environ[name] for name in Seal.VARIABLES if name in os.environ}
            env.pop("GOLDENTOOL_SEAL", None)
        try:
            self._process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=-1,
                start_new_session=True,
            )
        except OSError as error:
            raise NoVerdict(f"cannot start the MCP server {argv[0]}: {error.strerror}") from None
        return self._process

    def _read(self, output: BinaryIO) -> None:
        for line in output:
            self._lines.put(line)
        self._lines.put(b"")

    def _messages(self) -> Iterator[Json]:
        with suppress(queue.Empty):
            while line := self._lines.get(timeout=self._seconds):
                yield json_or_text(line.decode(errors="replace"))
            self._lines.put(b"")

    def __call__(self, message: dict[str, Json]) -> Response:
        if self._process is None:
            threading.Thread(target=self._read, args=(self.start().stdout,), daemon=True).start()
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        is_request = "id" in message and "method" in message
        return mcp.reply_among(message, self._messages()) if is_request else Response(202, {}, b"")

    def close(self) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._process.stdin.close()
                self._process.wait(2)
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def relay(seal: Seal, launch: Launch, lines: BinaryIO, target: socket.socket) -> None:
    """Messages are answered one at a time, in the order in which they came."""
    name = mcp.server_name(launch.argv)
    server = StdioServer(launch, seal.traffic.seconds if seal.traffic else 120)
    session = seal.session(name)
    try:
        if seal.allows(name):
            return _pass_through(server.start(), lines, target)
        for line in lines:
            if not isinstance(message := json_or_text(line.decode(errors="replace")), dict):
                continue
            response = refusal("no run is under way")
            if traffic := seal.traffic:
                with traffic.answering(name) as refusals:
                    response = session.answer(traffic, "", message, server, lambda: True)
                response = refusals[0] if refusals else response
            if "id" in message and "method" in message:
                cause = None if response.status == 200 else json.loads(response.body)["error"]["message"]
                target.sendall((mcp.failure(message, cause) if cause else response.body) + b"\n")
    finally:
        server.close()
    return None


def _pass_through(process: "subprocess.Popen[bytes]", lines: BinaryIO, target: socket.socket) -> None:
    assert process.stdin and process.stdout

    def back(output: BinaryIO) -> None:
        with suppress(OSError):
            for line in output:
                target.sendall(line)
            target.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=back, args=(process.stdout,), daemon=True).start()
    for line in lines:
        process.stdin.write(line)
        process.stdin.flush()
