"""`sample`."""

from typing import Annotated

from typer import Exit, Option

from goldentool.cli import terminal
from goldentool.cli.boundary import INTERRUPTED
from goldentool.cli.listing import TextOrJson
from goldentool.cli.options import IgnoredParts, Jobs, Live, Maps, MaxCalls, Outputs, Reader, Selectors
from goldentool.cli.progress import outputs_file, progress_bar, say_afterword
from goldentool.core.plain import Paint, one_line
from goldentool.learning.sampling import draw_samples
from goldentool.learning.text import sample_text, samples_json
from goldentool.recording.mode import Mode
from goldentool.runner.batch import BatchOptions
from goldentool.runner.selection import select
from goldentool.runner.text import finding_lines
from goldentool.store.project import Project


def sample(
    selectors: Selectors = None,
    draws: Annotated[
        int, Option("-n", "--draws", "--repeat", min=1, help="How many draws of each fixture.")
    ] = 5,
    live: Live = False,
    outputs: Outputs = None,
    reader: Reader = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    jobs: Jobs = None,
    max_calls: MaxCalls = None,
    format: TextOrJson = "text",
) -> None:
    """Draw several outputs, and show how much each field varies. It changes no file.

    \b
    Example:
      goldentool sample triage/double-charge -n 10 --live
    """
    project = Project.open()
    mode, repeat = Mode.LIVE if live else Mode.REPLAY, None if outputs else draws
    options = BatchOptions(
        outputs_file(outputs, reader, maps, ignored), mode, repeat, jobs, max_calls=max_calls, kind="sample"
    )
    with progress_bar() as progress:
        samples, report = draw_samples(project, select(project, selectors or []), options, progress)
    terminal.out(samples_json(samples) if format == "json" else "\n\n".join(map(sample_text, samples)))
    unsent = [result for result in report.results if any(finding.is_unsent for finding in result.findings)]
    for result in unsent:
        lines = finding_lines([finding for finding in result.findings if finding.is_unsent], Paint())
        terminal.show("\n".join([one_line(f"{result.fixture}, draw {result.draw}"), *lines]))
    say_afterword(report)
    if not (report.summary.errors or unsent):
        terminal.say("`goldentool learn` takes each of these draws as right; --without DRAW leaves one out.")
    raise Exit(INTERRUPTED if report.interrupted else 1 if report.summary.errors or unsent else 0)
