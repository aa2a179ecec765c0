"""The one place where an exception becomes a message and an exit code."""

import os
import signal
import sys
from collections.abc import Callable

from goldentool.core.errors import GoldenError

BUG, INTERRUPTED = 3, 130


def _complain(message: str) -> None:
    from goldentool.core.plain import indented

    print(f"error: {indented(message, 7)}", file=sys.stderr)


def guarded(action: Callable[[], int]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = action()
        sys.stdout.flush()
        return code
    except GoldenError as error:
        _complain(str(error))
        return error.exit_code
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return GoldenError.exit_code
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        return GoldenError.exit_code
    except Exception:
        import traceback

        _complain(
            f"this is a bug in goldentool; please report it with the lines below.\n{traceback.format_exc()}"
        )
        return BUG
