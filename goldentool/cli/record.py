"""`record`."""

from typing import Annotated

from typer import Exit, Option

from goldentool.cli import terminal
from goldentool.cli.boundary import INTERRUPTED
from goldentool.cli.options import Jobs, MaxCalls, Message, Outputs, Repeat, Selectors, Yes
from goldentool.cli.progress import progress_bar, say_afterword
from goldentool.cli.reporting import emit
from goldentool.model.errors import GoldenError
from goldentool.store.project import Project
from goldentool.workflows import recording
from goldentool.workflows.run import Options
from goldentool.workflows.selection import select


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
    repeat: Repeat = None,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Record the model calls that fixtures lack. It changes no expected output.

    \b
    Examples:
      goldentool record triage -m "first recordings"
      goldentool record triage --again -m "new system prompt"
      goldentool run --live && goldentool record --from-batch -m "new system prompt"
    """
    project, rationale = Project.open(), terminal.rationale(message)
    groups = select(project, selectors or [])
    if from_batch or batch:
        if outputs or repeat:
            raise GoldenError("--from-batch makes no run, so it takes no --outputs or --repeat")
        return terminal.report_written(recording.record_from_batch(project, groups, batch, rationale))
    options = Options(outputs, repeat=repeat, jobs=jobs, max_calls=max_calls)
    with progress_bar() as progress:
        written, report = recording.record(project, groups, options, again, rationale, progress)
    emit(project, report, "text", None)
    say_afterword(report)
    terminal.report_written(written)
    if not written.entries and not report.summary.errors:
        terminal.say("No call was missing." if not again else "No recording changed.")
    raise Exit(
        INTERRUPTED
        if report.interrupted
        else 1
        if report.summary.errors or (written.warnings and not written.entries)
        else 0
    )
