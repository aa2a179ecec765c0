"""What the commands that run a batch share: its file of outputs, its progress and its afterword."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from goldentool.cli import terminal
from goldentool.core.errors import GoldenError
from goldentool.core.plain import count
from goldentool.core.report import Report, Result, Usage
from goldentool.importers.reading import RunFile
from goldentool.runner.progress import Progress


class _Bar(Progress):
    def __init__(self, cleanup: ExitStack, yes: bool, is_drawn: bool) -> None:
        self._is_drawn = is_drawn
        self._cleanup, self._yes, self._bad = cleanup, yes, 0
        self._update: Callable[..., None] = lambda **_: None

    def begin(self, runs: int) -> None:
        if self._is_drawn and sys.stderr.isatty():
            from rich import console, progress

            columns = progress.BarColumn(), progress.MofNCompleteColumn(), "{task.description}"
            screen, clock = console.Console(stderr=True), progress.TimeElapsedColumn()
            bar = progress.Progress(*columns, clock, console=screen, transient=True, redirect_stdout=False)
            self._update = partial(bar.update, bar.add_task("", total=runs))
            self._cleanup.enter_context(bar)

    def end(self) -> None:
        self._cleanup.close()

    def announce(self, message: str) -> None:
        terminal.say(message)

    def permits(self, request: str) -> bool:
        if self._yes or not terminal.is_interactive():
            return True
        self._cleanup.close()
        terminal.say(f"To be recorded, this is sent for real, and may change something:\n{request}")
        with suppress(KeyboardInterrupt):
            return terminal.agrees("Send it, and any that follow?")
        return False

    def advance(self, result: Result) -> None:
        self._bad += result.status in ("failed", "error")
        self._update(advance=1, description=f"{self._bad} failing" if self._bad else "")


@contextmanager
def progress_bar(yes: bool = False, is_drawn: bool = True) -> Iterator[Progress]:
    with ExitStack() as cleanup:
        yield _Bar(cleanup, yes, is_drawn)


def say_usage(usage: Usage | None) -> None:
    if usage is None:
        return
    calls = count(usage.calls, "live call")
    if usage.input_tokens or usage.output_tokens:
        terminal.say(f"{calls} used {usage.input_tokens} input and {usage.output_tokens} output tokens")
    else:
        terminal.say(
            f"{calls}; the provider reported no token counts" if usage.calls else "no live model call"
        )


def say_afterword(report: Report) -> None:
    terminal.warn(*report.warnings)
    say_usage(report.usage)


def outputs_file(
    path: str | None, format: str | None, maps: list[str] | None, ignored: list[str] | None
) -> RunFile | None:
    if format and not path:
        raise GoldenError("--as names the format of the file that --outputs gives")
    if (maps or ignored) and not path:
        raise GoldenError("--map and --ignore-part say how to read the file that --outputs gives")
    return RunFile(path, format, maps or (), ignored or ()) if path else None
