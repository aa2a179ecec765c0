"""A command's `main()` run in the test's own process as though it had one to itself.

That saves starting Python. What the command starts (git, hooks, targets) are still real processes.
"""

import gc
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, chdir, contextmanager
from unittest import mock

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE, signal.SIGALRM, signal.SIGCHLD


def run_in_process(main, argv, cwd, env, input):
    """What `subprocess.run` would give."""
    with ExitStack() as undo:
        files = [undo.enter_context(tempfile.TemporaryFile("w+", errors="replace")) for _ in range(3)]
        files[0].write(input)
        files[0].seek(0)
        with _own_settings(argv, cwd, env), _own_logging(), _own_streams(files):
            try:
                main()
                status = 0
            except SystemExit as leaving:
                status = leaving.code or 0
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(argv, status, files[1].read(), files[2].read())


def set_environment(env):
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update(env.items() - os.environ.items())


@contextmanager
def _own_settings(argv, cwd, env):
    with ExitStack() as undo:
        undo.callback(set_environment, dict(os.environ))
        set_environment(env)
        undo.enter_context(chdir(cwd))
        # pytest's own hooks would keep a traceback in a thread off standard error.
        undo.enter_context(mock.patch.object(threading, "excepthook", threading.__excepthook__))
        undo.enter_context(
            mock.patch.multiple(sys, argv=argv, path=list(sys.path), unraisablehook=sys.__unraisablehook__)
        )
        undo.callback(gc.set_threshold, *gc.get_threshold())
        for number in SIGNALS:
            undo.callback(signal.signal, number, signal.getsignal(number))
        yield


@contextmanager
def _own_logging():
    with ExitStack() as undo:
        for logger in (logging.getLogger(), logging.getLogger("goldentool")):
            undo.enter_context(mock.patch.multiple(logger, handlers=[], propagate=True))
            undo.callback(logger.setLevel, logger.level)
        yield


@contextmanager
def _own_streams(files):
    """The descriptors are replaced too, so that what a child process prints is seen."""
    with ExitStack() as undo:
        for number, (name, file) in enumerate(zip(("stdin", "stdout", "stderr"), files, strict=True)):
            saved = os.dup(number)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, number)
            os.dup2(file.fileno(), number)
            stream = undo.enter_context(open(number, "w" if number else "r", encoding="utf-8", closefd=False))
            stream.reconfigure(line_buffering=name == "stderr")
            undo.enter_context(mock.patch.object(sys, name, stream))
        yield
