"""Git's commands in the log."""

import time
from collections.abc import Sequence

from goldentool.core.log import debug


def log_command(arguments: Sequence[str], started: float, code: int | None) -> None:
    """`code` is None for a command that goes on running. What it reads and writes is never logged."""
    # A URL can hold a credential in its login, its path or its query.
    shown = " ".join("URL" if "://" in a or ("@" in a and ":" in a) else a for a in arguments)
    ended = "started" if code is None else f"exit {code}"
    debug(__name__, "git %.300s: %s in %.0f ms", shown, ended, (time.perf_counter() - started) * 1000)
