"""Timing a run without the start of its target."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @contextmanager
    def paused(self) -> Iterator[None]:
        so_far = self.seconds
        try:
            yield
        finally:
            self._started = time.monotonic() - so_far
