"""`record`."""

import sys
from typing import Annotated

from typer import Exit, Option

from goldentool.authoring import recording
from goldentool.cli import terminal, writing
from goldentool.cli.boundary import INTERRUPTED
from goldentool.cli.options import (
    IgnoredParts,
    Jobs,
    Maps,
    MaxCalls,
    Message,
    Outputs,
    Reader,
    Repeat,
    Selectors,
    Yes,
)
from goldentool.cli.progress import outputs_file, progress_bar, say_afterword
from goldentool.core.errors import GoldenError
from goldentool.core.report import Report
from goldentool.recording.mode import Mode
from goldentool.reports.causes import told_apart
from goldentool.reports.formats.verdicts import verdicts
from goldentool.reports.publishing import published
from goldentool.runner.batch import BatchOptions
from goldentool.runner.selection import select
from goldentool.runner.text import cause_text, summary_text
from goldentool.store.project import Project


def record(
    selectors: Selectors = None,
    again: Annotated[bool, Option("--again", help="Replace the recordings that exist.")] = False,
    from_batch: Annotated[
        bool, Option("--from-batch", help="Keep the last live batch's calls, and make none.")
    ] = False,
    batch: Annotated[
        str | None, Option(metavar="ID", help="With --from-batch: this batch, and not the last.")
    ] = None,
    outputs: Outputs = None,
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    repeat: Repeat = None,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Record the requests that fixtures lack. It changes no expected output.

    \b
    Examples:
      goldentool record triage -m "first recordings"
      goldentool record triage --again -m "new system prompt"
      goldentool run --live && goldentool record --from-batch -m "new system prompt"
    """
    project = Project.open()
    rationale = writing.rationale(project, message)
    groups = select(project, selectors or [])
    if from_batch or batch:
        if outputs or repeat:
            raise GoldenError("--from-batch makes no run, so it takes no --outputs or --repeat")
        return writing.report_written(recording.record_from_batch(project, groups, batch, rationale))
    mode = Mode.RENEW if again else Mode.FILL
    options = BatchOptions(
        outputs_file(outputs, reader, maps, ignored), mode, repeat, jobs, max_calls=max_calls
    )
    with progress_bar(yes) as progress:
        written, report = recording.record(project, groups, options, rationale, progress)
    _show(report if sys.stdout.isatty() else published(project, report))
    say_afterword(report)
    writing.report_written(written)
    left_out = report.summary.errors or (written.warnings and not written.entries)
    if not written.entries and not left_out and not report.interrupted:
        terminal.say("No recording changed." if again else "No call was missing.")
    if report.summary.failed:
        terminal.say(
            "No expected output changed. To look at what fails: goldentool run, then goldentool review"
        )
    raise Exit(INTERRUPTED if report.interrupted else 1 if left_out or not report.holds else 0)


def _show(report: Report) -> None:
    """Not the text report, whose closing hint is `review`: that reads only the batches of `run`."""
    causes, rest = told_apart(report)
    for verdict in verdicts(rest):
        if verdict.fixture.status != "passed":
            terminal.out(verdict.text(terminal.paint()) + "\n")
    for cause in causes:
        if cause.status != "passed":
            terminal.out(cause_text(cause, terminal.paint()) + "\n")
    stopped = "Interrupted: " if report.interrupted else ""
    terminal.out(f"{stopped}{summary_text(report.summary)} in {report.seconds:.1f} s.")
