"""Waits for the work that a run has set going, so that its requests are not taken for the next run's.

It runs in the project's interpreter (3.8 or later).
"""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_PATIENCE, _STEP = 3, 0.01


@contextmanager
def finishing(loop: Any) -> Iterator[None]:
    """`loop()` gives the event loop in which targets run, or None if there is none yet."""
    earlier = _pending(loop())
    yield
    deadline = time.monotonic() + _PATIENCE
    while _pending(loop()) - earlier and time.monotonic() < deadline:
        if loop():
            loop().run_until_complete(sys.modules["asyncio"].sleep(_STEP))
        else:
            time.sleep(_STEP)


def _pending(loop: Any) -> set[object]:
    tasks = sys.modules["asyncio"].all_tasks(loop) if loop else ()
    return {*tasks, *filter(_is_at_work, threading.enumerate())}


def _is_at_work(thread: threading.Thread) -> bool:
    """A pool's thread never ends. It is idle while it waits for its queue."""
    queue = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", {}).get(thread)
    if queue is None:
        return not thread.daemon
    frame = sys._current_frames().get(thread.ident or 0)
    return not queue.empty() or (frame is not None and frame.f_code.co_name != "_worker")
