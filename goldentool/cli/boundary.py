"""The one place where an exception becomes a message and an exit code."""

import os
import signal
import stat
import sys
from collections.abc import Callable
from contextlib import suppress

from goldentool.core.errors import GoldenError

BUG, INTERRUPTED = 3, 130


def guarded(action: Callable[[], int]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, _hang_up)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = action()
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return GoldenError.exit_code
    except (Exception, KeyboardInterrupt) as error:
        return _complain(error)


def _hang_up(*_: object) -> None:
    """The terminal and then its shell each send one. The second must not cut the tidying short."""
    signal.signal(signal.SIGHUP, lambda *_: None)
    for descriptor in (1, 2):
        with suppress(OSError):
            if stat.S_ISCHR(os.fstat(descriptor).st_mode):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    signal.raise_signal(signal.SIGTERM)


def _complain(error: BaseException) -> int:
    # The hook's quick path pays for these only if it fails.
    from traceback import format_exc

    from goldentool.cli.debug import log_traceback
    from goldentool.core.plain import indented

    log_traceback(error)
    if isinstance(error, KeyboardInterrupt):
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    if isinstance(error, GoldenError):
        message, code = str(error), error.exit_code
    elif isinstance(error, OSError):
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
        code = GoldenError.exit_code
    else:
        message = f"this is a bug in goldentool; please report it with the lines below.\n{format_exc()}"
        code = BUG
    print(f"error: {indented(message, 7)}", file=sys.stderr)
    return code
