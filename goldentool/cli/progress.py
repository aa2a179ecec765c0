"""A batch's progress on the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from goldentool.cli import terminal
from goldentool.core.plain import count
from goldentool.core.report import Report, Result, Usage
from goldentool.runner.batch import Progress

if TYPE_CHECKING:
    import rich.progress


class _Bar(Progress):
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._bad = 0

    def begin(self, runs: int) -> None:
        if sys.stderr.isatty():
            from rich import console, progress

            columns = (
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                "{task.description}",
                progress.TimeElapsedColumn(),
            )
            self._bar = progress.Progress(
                *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._task = self._bar.add_task("", total=runs)
            self._bar.start()

    def announce(self, message: str) -> None:
        terminal.say(message)

    def advance(self, result: Result) -> None:
        if self._bar:
            self._bad += result.status in ("failed", "error")
            self._bar.update(self._task, advance=1, description=f"{self._bad} failing" if self._bad else "")

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = _Bar()
    try:
        yield bar
    finally:
        bar.stop()


def say_usage(usage: Usage | None) -> None:
    if usage is None:
        return
    calls = count(usage.calls, "live call")
    if usage.input_tokens or usage.output_tokens:
        terminal.say(f"{calls} used {usage.input_tokens} input and {usage.output_tokens} output tokens")
    else:
        terminal.say(f"{calls}; the provider reported no token counts" if usage.calls else "no live call")


def say_afterword(report: Report) -> None:
    terminal.warn(*report.warnings)
    say_usage(report.usage)
