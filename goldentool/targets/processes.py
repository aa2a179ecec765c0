"""Child processes that cannot outlast their deadline, flood memory, or leave others behind."""

import math
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple, Protocol

from goldentool.core.errors import NoVerdict, TargetCrash
from goldentool.git.repo import outside_environment
from goldentool.targets.debugging import Debugging

_MARK = "GOLDENTOOL_CHILD"
_LOG_TAIL, _LONG_LOG_TAIL = 2000, 50_000


class Bounds(NamedTuple):
    """`grace` gives the seconds spent waiting out rate limits, which do not count."""

    seconds: float
    output_bytes: int
    grace: Callable[[], float] = float


class Ended(NamedTuple):
    code: int
    output: bytes
    log: str


class Process(Protocol):
    """As `subprocess.Popen` has it."""

    pid: int
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None

    def poll(self) -> int | None: ...
    def wait(self, timeout: float | None = None) -> int: ...


class Processes:
    """All children of one batch."""

    def __init__(self, root: str) -> None:
        self.root, self.debugging = root, Debugging()
        self._env = outside_environment()
        self._batch, self._owner = os.urandom(8).hex(), os.getpid()
        self._children: set[Child] = set()
        self._started = 0
        self._closed = False
        self._lock = threading.Lock()

    @property
    def _mark(self) -> str:
        """Each fork of a batch ends only its own children."""
        return f"{self._batch}-{os.getpid()}-"

    def start(self, argv: Sequence[str], env: Mapping[str, str], lent: Sequence[int] = ()) -> "Child":
        """`lent` are file descriptors that it keeps. It may then wait for a person, so it has no deadline."""
        mark = self._next_mark()
        try:
            process = subprocess.Popen(
                argv,
                cwd=self.root,
                env={**self._env, **self.debugging.environment, **env, _MARK: mark},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=lent,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise NoVerdict(f"cannot start {argv[0]}: {getattr(error, 'strerror', error)}") from None
        return self._minded(process, mark, bool(lent))

    def adopt(self, make: "Callable[[dict[str, str]], Process]") -> "Child":
        """A process that `make` has another start, with these further variables."""
        mark = self._next_mark()
        return self._minded(make({_MARK: mark}), mark, False)

    def _next_mark(self) -> str:
        with self._lock:
            if self._closed:
                raise NoVerdict("the batch was stopped")
            self._started += 1
            return f"{self._mark}{self._started}."

    def _minded(self, process: Process, mark: str, is_attended: bool) -> "Child":
        child = Child(process, mark, self._children.discard, self.debugging, is_attended)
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

    def close(self, at_once: bool = False) -> None:
        """`at_once` also ends the children of the batch's forks, which may have been killed."""
        self._closed = True
        for child in list(self._children):
            child.kill()
        if at_once and os.getpid() == self._owner:
            _kill_marked(f"{self._batch}-")
        elif self._started:
            _kill_marked(self._mark)


def _kill_marked(mark: str) -> None:
    """A process that left its group still carries our variable, and Linux shows that."""
    needle = f"{_MARK}={mark}".encode()
    killed: set[str] = set()
    # One of them may fork while the list is read, so the search goes on until it finds nothing new.
    while found := {pid for pid in _pids() if pid not in killed and _carries(pid, needle)}:
        for pid in found:
            with suppress(OSError):
                os.kill(int(pid), signal.SIGKILL)
        killed |= found


def _pids() -> list[str]:
    return [name for name in os.listdir("/proc") if name.isdigit()] if os.path.isdir("/proc") else []


def _carries(pid: str, needle: bytes) -> bool:
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as environ:
        return needle in environ.read()
    return False


class Child:
    def __init__(
        self,
        process: Process,
        mark: str,
        forget: Callable[["Child"], None],
        debugging: Debugging,
        is_attended: bool,
    ) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._mark, self._forget = process, mark, forget
        self._pipes = process.stdin, process.stdout, process.stderr
        self._log, self._tail = b"", _LONG_LOG_TAIL if debugging.tracebacks else _LOG_TAIL
        self._echo, self._is_attended = debugging.echo, is_attended
        self._poll, self._open = select.poll(), {pipe.fileno() for pipe in self._pipes[1:]}
        for pipe in self._pipes:
            os.set_blocking(pipe.fileno(), False)
        for descriptor in self._open:
            self._poll.register(descriptor, select.POLLIN)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def log(self) -> str:
        """The last whole lines on its stderr. A part of a line could be a part of a secret."""
        tail = self._log if len(self._log) < self._tail else self._log.partition(b"\n")[2]
        return tail.decode(errors="replace").strip()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def exchange(self, input: bytes, bounds: Bounds, until_exit: bool = False) -> bytes:
        """Send the input, and read one line or, with `until_exit`, all. Less comes back if it ends early."""
        stdin, stdout, _ = self._pipes
        deadline = math.inf if self._is_attended else time.monotonic() + bounds.seconds
        unsent, output, self._log = memoryview(input), bytearray(), b""
        pause, has_waited = 1, False  # in milliseconds
        while until_exit or not output.endswith(b"\n"):
            if unsent:
                try:
                    unsent = unsent[stdin.write(unsent) or 0 :]
                except BrokenPipeError:
                    unsent = unsent[:0]
            if until_exit and not unsent:
                stdin.close()
            # Its pipes may stay open in a process that it forked, so their end is not what is waited for.
            ended = has_waited and self.has_ended
            ready, has_waited = self._poll.poll(0 if ended else 1 if unsent else pause), True
            pause = min(pause * 4, 50) if self._open else 1
            for descriptor, _ in ready:
                data = self._read(descriptor)
                if descriptor == stdout.fileno():
                    output += data
                elif data:
                    self._heard(data)
            if ended and not ready:
                break
            flooded = len(output) > bounds.output_bytes
            if flooded or time.monotonic() > deadline + bounds.grace():
                self.kill_all()
                limit = f"put out more than {bounds.output_bytes} bytes (limits.output_bytes)"
                raise NoVerdict(limit if flooded else f"timed out after {bounds.seconds:g} s")
        return bytes(output)

    def _read(self, descriptor: int) -> bytes:
        if not (data := os.read(descriptor, 2**16)):
            self._poll.unregister(descriptor)
            self._open.remove(descriptor)
        return data

    def _heard(self, data: bytes) -> None:
        self._log = (self._log + data)[-self._tail :]
        if self._echo:
            self._echo(data)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def kill_all(self) -> None:
        """Also what left its process group, which takes a search."""
        self.kill()
        _kill_marked(self._mark)

    def stop(self, keep_children: bool = False, patience: float = 0) -> int:
        """`patience` is how long it may take to leave by itself once its input ends."""
        self._pipes[0].close()
        if patience:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        if not keep_children or not self.has_ended:
            self.kill()
        if keep_children and self._open:
            self.keep_reading()
        else:
            self._release()
        return self._process.wait()

    def keep_reading(self) -> None:
        """For a server, which would stall on a full pipe. All that it prints goes to its log."""
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()

    def terminate(self) -> int:
        """For one that `keep_reading` was called on. It has a moment to shut down by itself."""
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(self._process.pid, signal.SIGTERM)
            self._process.wait(5)
        self.kill_all()
        self._reader.join(1)
        return self._process.wait()

    def _drain(self) -> None:
        """A server that a set-up started still logs to these pipes, and would die of a closed one."""
        while self._open:
            for descriptor, _ in self._poll.poll():
                if data := self._read(descriptor):
                    self._heard(data)
        self._release()

    def _release(self) -> None:
        self._forget(self)
        for pipe in self._pipes:
            pipe.close()


def how_it_ended(code: int, log: str) -> str:
    how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
    return how + (f": {log}" if log else "")


def crash_of(who: str, code: int, log: str) -> TargetCrash:
    return TargetCrash(f"{who} {how_it_ended(code, log)}", f"signal {-code}" if code < 0 else f"exit {code}")
