"""Printing or saving a batch's report."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from goldentool.cli import terminal
from goldentool.cli.boundary import INTERRUPTED
from goldentool.model.errors import GoldenError
from goldentool.model.report import Report
from goldentool.render.plain import Paint
from goldentool.render.reports import FORMATS, Context, render_report
from goldentool.store.project import Project
from goldentool.workflows.publishing import published


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise GoldenError(f"there is no format {name!r}; there are {', '.join(FORMATS)}")
    return name


ReportFormat = Annotated[
    str, Option("--format", metavar="|".join(FORMATS), callback=_known_format, help="The form of the report.")
]
ReportFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the report here, and print the text one."),
]


def emit(project: Project, report: Report, format: str, file: Path | None, verbose: bool = False) -> int:
    """Returns the batch's exit code."""

    def read(path: str) -> str | None:
        data = project.work_tree().snapshot.read(path)
        return None if data is None else data.decode("utf-8-sig", errors="replace")

    if file:
        text = render_report(published(project, report), format, Context(Paint(), verbose, read))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text + "\n", encoding="utf-8")
        format = "text"
    shown = report if format == "text" and sys.stdout.isatty() else published(project, report)
    terminal.out(render_report(shown, format, Context(terminal.paint_for(sys.stdout), verbose, read)))
    return INTERRUPTED if report.interrupted else 0 if report.holds else 1
