"""Timing a run without the start of its target."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def paused(self) -> "_Pause":
        return _Pause(self)


class _Pause:
    def __init__(self, watch: Stopwatch) -> None:
        self._watch = watch

    def __enter__(self) -> None:
        self._so_far = self._watch.seconds

    def __exit__(self, *_: object) -> None:
        self._watch._started = time.monotonic() - self._so_far
