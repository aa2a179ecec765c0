"""Work that a sealed test hands to threads. It is waited for, and what outlives the seal is kept in."""

import errno
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import thread as pools
from contextlib import contextmanager, suppress
from functools import wraps
from socketserver import BaseServer
from typing import Any, NamedTuple

from goldentool.recording.inside.goldentool_seal import this_thread

PATIENCE = 5.0
DAEMON_PATIENCE = 1.0  # Such a thread may be a worker, which never ends.
# The audit events by which something leaves. The first is the only one on a connection that is kept alive.
_WAYS_OUT = frozenset(
    ("http.client.send", "socket.connect", "subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")
)


class LateWorkWarning(UserWarning):
    pass


class _Task(NamedTuple):
    """A thread, or a job in a pool. One that `may_serve` may be given work by later tests."""

    origin: "_Starter"
    is_running: Callable[[], bool]
    may_serve: bool


class _Starter:
    def __init__(self, test: str) -> None:
        self.test, self.has_ended = test, False
        self.tasks: list[_Task] = []

    def wait(self) -> None:
        """A task may start another as it ends, so the list is read as it grows."""
        began = time.monotonic()
        for task in self.tasks:
            deadline = began + (DAEMON_PATIENCE if task.may_serve else PATIENCE)
            while task.is_running() and time.monotonic() < deadline:
                time.sleep(0.005)


class _Follower:
    """Its patches stay for good, since work that is late may start more, up to the interpreter's exit."""

    def __init__(self) -> None:
        self.is_in_open_test = False
        self._sealed: _Starter | None = None
        self._in_pool = threading.local()
        self._is_installed = False

    @contextmanager
    def following(self, test: str) -> Iterator[None]:
        if not self._is_installed:
            self._install()
        origin = self._sealed = _Starter(test)
        try:
            yield
            origin.wait()
        finally:
            origin.has_ended, self._sealed = True, None
        tasks, origin.tasks = origin.tasks, []
        if any(task.is_running() and not task.may_serve for task in tasks):
            _warn(
                f"{test} left work running in a thread {PATIENCE:g} s after its end. That work is not in "
                "its golden, and its connections are refused; wait for it in the test"
            )

    def _late(self) -> _Task | None:
        """What this thread is doing for a test that has ended."""
        # `current_thread` would register a thread that Python did not start.
        thread = threading._active.get(threading.get_ident())  # type: ignore[attr-defined]
        task: _Task | None = getattr(self._in_pool, "task", None) or getattr(thread, "_goldentool", None)
        return task if task and task.origin.has_ended else None

    def _is_kept_in(self, late: _Task) -> bool:
        return not (late.may_serve and (self._sealed or self.is_in_open_test))

    def _task(self, is_running: Callable[[], bool], may_serve: bool) -> _Task | None:
        if (late := self._late()) and self._is_kept_in(late):
            return late
        if (origin := self._sealed) is None or getattr(this_thread, "outside", False):
            return None
        origin.tasks.append(task := _Task(origin, is_running, may_serve))
        return task

    def _audit(self, event: str, args: Any) -> None:
        if event not in _WAYS_OUT or not (late := self._late()):
            return
        what = f"a connection to {args[1]}" if event == "socket.connect" else "a request or a program"
        whose = f"a thread of {late.origin.test} outlived its seal, and {what}"
        if self._is_kept_in(late):
            with suppress(LateWorkWarning):
                _warn(f"{whose} was refused")
            raise ConnectionRefusedError(errno.ECONNREFUSED, f"goldentool: {whose} was refused")
        if not self._sealed:
            _warn(f"{whose} goes out in this test, which has no seal, unless warnings are errors")

    def _install(self) -> None:
        self._is_installed = True
        job: Any = pools._WorkItem  # Unlike the function that is submitted, it runs the callbacks too.
        start, make, run = threading.Thread.start, job.__init__, job.run

        @wraps(start)
        def start_followed(thread: Any) -> None:
            target = getattr(thread, "_target", None)
            # A pool's thread is followed job by job. A server's, as the seal's own are, only answers.
            if not (target is pools._worker or isinstance(getattr(target, "__self__", None), BaseServer)):
                may_serve = thread.daemon and not isinstance(thread, threading.Timer)
                thread._goldentool = self._task(thread.is_alive, may_serve)
            start(thread)

        def make_followed(item: Any, future: Any, *args: Any, **keywords: Any) -> None:
            make(item, future, *args, **keywords)
            done = item._goldentool_done = threading.Event()
            item._goldentool = self._task(lambda: not (done.is_set() or future.cancelled()), False)

        def run_followed(item: Any, *args: Any) -> None:
            self._in_pool.task = task = getattr(item, "_goldentool", None)
            try:
                run(item, *args)
            finally:
                self._in_pool.task = None
                if task:
                    item._goldentool_done.set()

        threading.Thread.start = start_followed  # type: ignore[method-assign, assignment]
        job.__init__, job.run = make_followed, run_followed
        sys.addaudithook(self._audit)


def _warn(text: str) -> None:
    warnings.warn(LateWorkWarning(f"goldentool: {text}"), stacklevel=1)


follower = _Follower()
