"""`run`."""

import re
from functools import cache, partial
from typing import Annotated

from typer import Exit, Option

from goldentool.cli import terminal
from goldentool.cli.inspecting import inspected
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
from goldentool.cli.reporting import ReportFile, ReportFormat, emit, exit_code
from goldentool.core.errors import GoldenError
from goldentool.core.report import Report
from goldentool.recording.mode import Mode
from goldentool.runner.batch import BatchOptions, failed_last, only_failed, run_batch
from goldentool.runner.selection import Selection, select, with_tags
from goldentool.runner.sharding import Share
from goldentool.runner.text import next_step
from goldentool.store.project import Project


def _share(text: str | None, durations: str | None) -> Share | None:
    if text is None:
        if durations:
            raise GoldenError("--durations balances the parts of --shard")
        return None
    parts = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise GoldenError(f"--shard takes I/N, with I from 1 to N, not {text!r}")
    return Share(int(parts[1]), int(parts[2]), durations)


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
    durations: Annotated[
        str | None, Option(metavar="FILE", help="Make the parts equal in time, by this earlier JSON report.")
    ] = None,
    max_calls: MaxCalls = None,
    format: ReportFormat = None,
    output: ReportFile = None,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="List every fixture in full, with a crash's traceback.")
    ] = False,
    prints: Annotated[bool, Option("--show-prints", "-s", help="Show what the target prints.")] = False,
    pdb: Annotated[bool, Option("--pdb", help="Stop in a Python target's crash, or breakpoint().")] = False,
    watch: Annotated[bool, Option("--watch", help="Replay what each saved file affects.")] = False,
) -> None:
    """Run fixtures and judge them. It replays model calls, and changes no file.

    \b
    Examples:
      goldentool run
      goldentool run 'triage/refund-*' --live --repeat 5
      goldentool run triage --live --changes
      goldentool run triage --outputs outputs.jsonl --format json
      goldentool run triage@active
      goldentool run --failed --pdb
    """
    project = Project.open()
    last_failed = cache(partial(failed_last, project))

    def choose() -> list[Selection]:
        groups = select(project, selectors or [])
        groups = with_tags(groups, tag) if tag else groups
        return only_failed(groups, last_failed()) if failed else groups

    def run_and_show(groups: list[Selection], options: BatchOptions) -> Report:
        options = inspected(options, groups, verbose, prints, pdb)
        with progress_bar(is_drawn=not (prints or pdb)) as progress:
            report = run_batch(project, groups, options, progress)
        say_afterword(report)
        shown = report
        if changes:
            from goldentool.review.wording import with_changes

            shown = with_changes(project, groups, report)
        emit(project, shown, format, output, verbose)
        if not any(group.version for group in groups):
            terminal.say(next_step(report))
        return report

    file, mode = outputs_file(outputs, reader, maps, ignored), Mode.LIVE if live else Mode.REPLAY
    options = BatchOptions(file, mode, repeat, jobs, _share(shard or None, durations), max_calls)
    if watch:
        from goldentool.cli.watch import watch_fixtures

        watch_fixtures(project, choose, options, run_and_show)
    raise Exit(exit_code(run_and_show(choose(), options)))
