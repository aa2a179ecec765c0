"""A worker that has imported the application forks the others. It runs in the project's interpreter."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
import warnings
from contextlib import suppress
from typing import Any

# What the SDKs import only at their first call, which every fork would do again.
_DEFERRED = (
    "encodings.idna",
    "openai.resources.chat.completions",
    "openai.resources.responses.responses",
    "anthropic.resources.messages",
)


def _open_files() -> list[Any]:
    return [each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter)]


class Forker:
    """Made before the import, so that it can tell what the import has left behind."""

    def __init__(self) -> None:
        self._before, self._env, self._made_files = self._holdings(), dict(os.environ), False
        self._files: list[Any] = []
        sys.addaudithook(self._audit)

    def _audit(self, event: str, _: Any) -> None:
        if event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self._made_files = True

    @staticmethod
    def _holdings() -> set[str]:
        """Its threads, children and open files. Forks can share a log that they only append to."""
        import fcntl

        found = {f"thread {name}" for name in os.listdir("/proc/self/task")}
        for descriptor in os.listdir("/proc/self/fd"):
            path = f"/proc/self/fd/{descriptor}"
            if os.path.lexists(path) and not fcntl.fcntl(int(descriptor), fcntl.F_GETFL) & os.O_APPEND:
                found.add(os.readlink(path))
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return found
        return found | {"a child"}

    def is_fit(self) -> bool:
        """Whether a fork is as good as a process that has imported the application itself."""
        for module in _DEFERRED:
            with suppress(Exception):
                importlib.import_module(module) if module.partition(".")[0] in sys.modules else None
        gc.unfreeze()
        gc.collect()  # A file that is garbage is not held.
        self._files = _open_files()
        gc.freeze()
        return not self._made_files and self._holdings() <= self._before and "gevent" not in sys.modules

    def fork(self, order: dict[str, Any], questions: int, answers: int) -> int:
        """The new worker's id once it is ready, or 0 in that worker, which has taken over the pipes."""
        for pid in order["reap"]:
            os.waitpid(pid, os.WNOHANG)
        sys.stdout.flush()
        sys.stderr.flush()
        pipes = [os.open(path, mode) for path, mode in zip(order["pipes"], (os.O_RDONLY, *[os.O_WRONLY] * 2))]
        ready, tell = os.pipe()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Its only other thread sleeps.
            pid = os.fork()
        if pid == 0:
            os.setsid()
            for own, new in ((questions, pipes[0]), (answers, pipes[1]), (1, pipes[2]), (2, pipes[2])):
                os.dup2(new, own, inheritable=own <= 2)
            self._take(order["env"])
        for descriptor in (*pipes, tell):
            os.close(descriptor)
        if pid:
            os.read(ready, 1)
        os.close(ready)
        return pid

    def leave(self) -> None:
        """As Python ends, less the freeing of every object, for which a fork would copy all its memory."""
        if "threading" in sys.modules:
            sys.modules["threading"]._shutdown()
        atexit._run_exitfuncs()
        for file in (*self._files, *_open_files(), sys.stdout, sys.stderr):
            with suppress(Exception):
                file.flush()
        os._exit(0)

    def _take(self, env: dict[str, str]) -> None:
        """What the application has set for itself stays."""
        os.environ.update(
            {name: value for name, value in env.items() if os.getenv(name) == self._env.get(name)}
        )
        if "goldentool_seal" in sys.modules and "GOLDENTOOL_SEAL" in env:
            sys.modules["goldentool_seal"].install(env["GOLDENTOOL_SEAL"])
