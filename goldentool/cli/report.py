"""`report`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from goldentool.cli import terminal
from goldentool.cli.reporting import (
    annotate,
    context_for,
    exit_code,
    format_for,
    host_links_cases,
    is_for_the_eye,
    known_format,
    save,
)
from goldentool.core.errors import GoldenError
from goldentool.core.report import Report
from goldentool.reports import comparison, shards
from goldentool.reports.formats import FORMATS, Context, render_report
from goldentool.reports.formats.comparing import comparison_text
from goldentool.reports.publishing import published
from goldentool.reports.stored import Archive
from goldentool.runner.text import summary_text
from goldentool.store.project import Project

DEFAULT_FILE = Path("goldentool-report.html")
_AS = "By default that of FILE's suffix, or html. Without -o, the report is printed."


def report(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[ID | FILE...]", help="The batch for --compare, or the files for --merge."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", dir_okay=False, help=f"By default {DEFAULT_FILE}."),
    ] = None,
    batch: Annotated[
        str | None, Option(metavar="ID", help="A batch's id, or previous. By default the last one.")
    ] = None,
    compare: Annotated[
        bool, Option("--compare", help="Compare with the batch ID, or with the last one that has verdicts.")
    ] = False,
    merge: Annotated[
        bool, Option("--merge", help="Join the JSON reports of all shards, and exit as their batch would.")
    ] = False,
    format: Annotated[str | None, Option(metavar="|".join(FORMATS), callback=known_format, help=_AS)] = None,
) -> None:
    """Write a batch's report, compare two batches, or join shards.

    \b
    Examples:
      goldentool report
      goldentool report --compare -o model-change.html
      goldentool report --batch previous --format markdown
      goldentool report --merge shard-*.json -o junit.xml
    """
    names, file = names or [], output or (None if format else DEFAULT_FILE)
    format = format_for(format, file, "html")
    if merge:
        if batch or compare or not names:
            raise GoldenError("--merge takes the shards' JSON reports, and neither --batch nor --compare")
        raise Exit(_merged(names, format, file))
    if len(names) > compare:
        raise GoldenError(f"{names[-1]!r} needs an option: --batch ID, --compare ID, --merge FILE or -o FILE")
    if compare and format == "junit":
        raise GoldenError("JUnit XML cannot hold a comparison; use html, markdown, json or text")
    project = Project.open()
    archive = Archive(project)
    chosen = archive.results.batch(batch)
    made = archive.report(chosen)
    context = context_for(project, made)
    if compare:
        before = archive.report(archive.baseline(chosen, names[0] if names else None))
        sides = published(project, before), published(project, made)
        context = replace(context, comparison=comparison.compare(*sides, archive.spent(*sides)))
    _deliver(made if is_for_the_eye(format) and not file else published(project, made), format, file, context)


def _merged(paths: list[str], format: str, file: Path | None) -> int:
    """The shards' reports were made for publishing. A checkout only adds line numbers, and may be absent."""
    made = shards.merge(paths)
    try:
        context = context_for(Project.open(), made)
    except GoldenError:
        context = Context(links=host_links_cases())
    _deliver(made, format, file, context)
    annotate(made, context)
    return exit_code(made)


def _deliver(made: Report, format: str, file: Path | None, context: Context) -> None:
    context = context if file else replace(context, paint=terminal.paint())
    text = render_report(made, format, context)
    if format == "text" and context.comparison:
        text += "\n\n" + comparison_text(context.comparison, context.paint)
    terminal.warn(*made.warnings)
    if file:
        save(text, file)
        terminal.say(f"Wrote {file}: {summary_text(made.summary)}.")
    else:
        terminal.out(text)
