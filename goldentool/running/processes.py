"""Child processes that cannot outlast their deadline, flood memory, or leave others behind."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from goldentool.git.repo import outside_environment
from goldentool.model.errors import NoVerdict

_MARK = "GOLDENTOOL_CHILD"
_LOG_TAIL = 2000


class Bounds(NamedTuple):
    """`grace` gives the seconds spent waiting out rate limits, which do not count."""

    seconds: float
    output_bytes: int
    grace: Callable[[], float] = float


class Ended(NamedTuple):
    code: int
    output: bytes
    log: str


class Processes:
    """All children of one batch."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._env = outside_environment()
        self._mark = os.urandom(8).hex()
        self._children: set[Child] = set()
        self._started = 0
        self._closed = False
        self._lock = threading.Lock()

    def start(self, argv: Sequence[str], env: Mapping[str, str]) -> "Child":
        with self._lock:
            if self._closed:
                raise NoVerdict("the batch was stopped")
            self._started += 1
            mark = f"{self._mark}-{self._started}."
        try:
            process = subprocess.Popen(
                argv,
                cwd=self.root,
                env={**self._env, **env, _MARK: mark},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise NoVerdict(f"cannot start {argv[0]}: {getattr(error, 'strerror', error)}") from None
        child = Child(process, mark, self._children.discard)
        self._children.add(child)
        if self._closed:
            child.kill()
        return child

    def run(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        input: bytes,
        bounds: Bounds,
        keep_children: bool = False,
    ) -> Ended:
        """With `keep_children`, what the command started lives on until the batch ends."""
        child = self.start(argv, env)
        try:
            output = child.exchange(input, bounds, until_exit=True)
        finally:
            code = child.stop(keep_children)
        return Ended(code, output, child.log)

    def close(self) -> None:
        self._closed = True
        for child in list(self._children):
            child.kill()
        if self._started:
            _kill_marked(self._mark)


def _kill_marked(mark: str) -> None:
    """A process that left its group still carries our variable, and Linux shows that."""
    needle = f"{_MARK}={mark}".encode()
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as environ:
            if needle in environ.read():
                os.kill(int(pid), signal.SIGKILL)


class Child:
    def __init__(
        self, process: "subprocess.Popen[bytes]", mark: str, forget: Callable[["Child"], None]
    ) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._mark, self._forget = process, mark, forget
        self._pipes = process.stdin, process.stdout, process.stderr
        self._log = b""
        self._selector = selectors.PollSelector()
        for pipe in self._pipes:
            os.set_blocking(pipe.fileno(), False)
        for pipe in self._pipes[1:]:
            self._selector.register(pipe, selectors.EVENT_READ)

    @property
    def log(self) -> str:
        """The last whole lines on its stderr. A part of a line could be a part of a secret."""
        tail = self._log if len(self._log) < _LOG_TAIL else self._log.partition(b"\n")[2]
        return tail.decode(errors="replace").strip()

    def exchange(self, input: bytes, bounds: Bounds, until_exit: bool = False) -> bytes:
        """Send the input, and read one line or, with `until_exit`, all. Less comes back if it ends early."""
        stdin, stdout, _ = self._pipes
        deadline = time.monotonic() + bounds.seconds
        unsent, output, self._log = memoryview(input), bytearray(), b""
        pause = 0.0005
        while until_exit or not output.endswith(b"\n"):
            if unsent:
                try:
                    unsent = unsent[stdin.write(unsent) or 0 :]
                except BrokenPipeError:
                    unsent = unsent[:0]
            if until_exit and not unsent:
                stdin.close()
            # Its pipes may stay open in a process that it forked, so their end is not what is waited for.
            ended = self._process.poll() is not None
            ready = self._selector.select(0 if ended else 0.0005 if unsent else pause)
            pause = min(pause * 4, 0.05) if self._selector.get_map() else min(pause, 0.001)
            for key, _ in ready:
                data = os.read(key.fd, 2**16)
                if not data:
                    self._selector.unregister(key.fileobj)
                elif key.fileobj is stdout:
                    output += data
                else:
                    self._log = (self._log + data)[-_LOG_TAIL:]
            if ended and not ready:
                break
            flooded = len(output) > bounds.output_bytes
            if flooded or time.monotonic() > deadline + bounds.grace():
                self.kill()
                _kill_marked(self._mark)
                limit = f"put out more than {bounds.output_bytes} bytes (limits.output_bytes)"
                raise NoVerdict(limit if flooded else f"timed out after {bounds.seconds:g} s")
        return bytes(output)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def stop(self, keep_children: bool = False, patience: float = 0) -> int:
        """`patience` is how long it may take to leave by itself once its input ends."""
        self._pipes[0].close()
        if patience:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        if not keep_children or self._process.poll() is None:
            self.kill()
        self._forget(self)
        for pipe in self._pipes:
            pipe.close()
        return self._process.wait()


def how_it_ended(code: int, log: str) -> str:
    how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
    return how + (f": {log}" if log else "")
