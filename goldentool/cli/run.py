"""`run`."""

import re
from typing import Annotated

from typer import Exit, Option

from goldentool.cli import terminal
from goldentool.cli.options import (
    IgnoredParts,
    Jobs,
    Live,
    Maps,
    MaxCalls,
    Outputs,
    Reader,
    Repeat,
    Selectors,
)
from goldentool.cli.progress import outputs_file, progress_bar, say_afterword
from goldentool.cli.reporting import ReportFile, ReportFormat, emit
from goldentool.core.errors import GoldenError
from goldentool.recording.mode import Mode
from goldentool.review.text import next_step
from goldentool.review.wording import with_changes
from goldentool.runner.batch import BatchOptions, only_failed, run_batch
from goldentool.runner.selection import select, with_tags
from goldentool.store.project import Project


def _shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise GoldenError(f"--shard takes I/N, with I from 1 to N, not {text!r}")
    return int(parts[1]), int(parts[2])


def run(
    selectors: Selectors = None,
    outputs: Outputs = None,
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    live: Live = False,
    repeat: Repeat = None,
    failed: Annotated[bool, Option("--failed", help="Only what failed in the last batch.")] = False,
    changes: Annotated[
        bool, Option("--changes", help="Show word by word what changed, also in the outputs that passed.")
    ] = False,
    tag: Annotated[list[str] | None, Option(help="Only fixtures with one of these tags.")] = None,
    jobs: Jobs = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Run one of N equal parts.")] = None,
    max_calls: MaxCalls = None,
    format: ReportFormat = None,
    output: ReportFile = None,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="List every fixture in full, those that pass too.")
    ] = False,
) -> None:
    """Run fixtures and judge them. It replays model calls, and changes no file.

    \b
    Examples:
      goldentool run
      goldentool run 'triage/refund-*' --live --repeat 5
      goldentool run triage --live --changes
      goldentool run triage --outputs outputs.jsonl --format json
      goldentool run triage@active
    """
    project = Project.open()
    groups = select(project, selectors or [])
    groups = with_tags(groups, tag) if tag else groups
    groups = only_failed(project, groups) if failed else groups
    file, mode = outputs_file(outputs, reader, maps, ignored), Mode.LIVE if live else Mode.REPLAY
    options = BatchOptions(file, mode, repeat, jobs, _shard(shard) if shard else None, max_calls)
    with progress_bar() as progress:
        report = run_batch(project, groups, options, progress)
    say_afterword(report)
    shown = with_changes(project, groups, report) if changes else report
    code = emit(project, shown, format, output, verbose)
    if not any(group.version for group in groups):
        terminal.say(next_step(report))
    raise Exit(code)
