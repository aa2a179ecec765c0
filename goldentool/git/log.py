"""Git's commands in the log."""

import sys
import time
from collections.abc import Sequence


def log_command(arguments: Sequence[str], started: float, code: int | None) -> None:
    """`code` is None for a command that goes on running. What it reads and writes is never logged."""
    # The hook's quick path cannot afford `logging`, and until someone imports it nobody is listening.
    if logging := sys.modules.get("logging"):
        # A URL can hold a credential in its login, its path or its query.
        shown = " ".join("URL" if "://" in a or ("@" in a and ":" in a) else a for a in arguments)
        ended = "started" if code is None else f"exit {code}"
        milliseconds = (time.perf_counter() - started) * 1000
        logging.getLogger(__name__).debug("git %.300s: %s in %.0f ms", shown, ended, milliseconds)
