"""One import of the application for many workers, on Linux."""

import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from goldentool.core.errors import NoVerdict
from goldentool.core.log import debug
from goldentool.targets.interpreter import Worker
from goldentool.targets.processes import Bounds, Child
from goldentool.targets.target import Site


class Template:
    """A worker that runs nothing itself. Where it cannot serve, each job starts a process of its own.

    `was_heard` tells whether it has made a request, which would be missing from its forks' recordings.
    """

    def __init__(self, site: Site, function: str, bounds: Bounds, was_heard: Callable[[], bool]) -> None:
        self._site, self._function, self._bounds, self._was_heard = site, function, bounds, was_heard
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._is_tried = False
        self._ended: list[int] = []

    def _load(self) -> None:
        self._is_tried, worker = True, Worker(self._site, self._site.env)
        with suppress(NoVerdict):  # Each run reports it.
            answer = worker.ask({"function": self._function, "template": True}, self._bounds)
            self._worker = worker if answer["is_fit"] and not self._was_heard() else None
        debug(__name__, "%s is imported %s", self._function, "once" if self._worker else "by each worker")
        if not self._worker:
            worker.close()

    def fork(self, env: dict[str, str]) -> Child | None:
        with self._lock:
            if not self._is_tried:
                self._load()
            try:
                return (
                    self._site.processes.adopt(lambda more: self._fork(env | more)) if self._worker else None
                )
            except NoVerdict:
                self._worker = None
                return None

    def _fork(self, env: dict[str, str]) -> "_Offspring":
        if not (self._worker and self._worker.is_running):
            raise NoVerdict("the template has ended")
        (theirs_in, stdin), (stdout, theirs_out), (stderr, theirs_err) = os.pipe(), os.pipe(), os.pipe()
        theirs, reap = (
            (theirs_in, theirs_out, theirs_err),
            [self._ended.pop() for _ in range(len(self._ended))],
        )
        fork = _Offspring(stdin, stdout, stderr, self._ended.append)
        try:
            order = {"pipes": [f"/proc/{os.getpid()}/fd/{end}" for end in theirs], "env": env, "reap": reap}
            fork.pid = self._worker.ask({"function": self._function, "fork": order}, self._bounds)["pid"]
        finally:
            list(map(os.close, theirs))
        return fork

    def close(self) -> None:
        if self._worker:
            self._worker.close(patience=0)


class _Offspring:
    """It is the template's child, which leaves it a zombie until its exit status has been read here."""

    def __init__(self, stdin: int, stdout: int, stderr: int, on_end: Callable[[int], None]) -> None:
        self.pid, self._on_end = 0, on_end
        self.stdin: IO[bytes] | None = os.fdopen(stdin, "wb", 0)
        self.stdout: IO[bytes] | None = os.fdopen(stdout, "rb", 0)
        self.stderr: IO[bytes] | None = os.fdopen(stderr, "rb", 0)
        self._code: int | None = None

    def poll(self) -> int | None:
        if self._code is None:
            try:
                with open(f"/proc/{self.pid}/stat", "rb") as stat:
                    state, *_, status = stat.read().rpartition(b")")[2].split()
            except OSError:
                state, status = b"Z", b"9"  # The template was killed, and then its forks leave too.
            if state == b"Z":
                self._code = os.waitstatus_to_exitcode(int(status))
                self._on_end(self.pid)
        return self._code

    def wait(self, timeout: float | None = None) -> int:
        started = time.monotonic()
        while (code := self.poll()) is None:
            if timeout is not None and time.monotonic() - started > timeout:
                raise subprocess.TimeoutExpired("the worker", timeout)
            time.sleep(0.005)
        return code
