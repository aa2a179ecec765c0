"""Printing or saving a batch's report."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from goldentool.cli import terminal
from goldentool.cli.boundary import INTERRUPTED
from goldentool.core.errors import GoldenError
from goldentool.core.report import Report
from goldentool.reports.formats import FORMATS, Context, render_report
from goldentool.reports.publishing import published
from goldentool.store.project import Project

if TYPE_CHECKING:
    from goldentool.reports.comparison import Point


def known_format(name: str | None) -> str | None:
    if name is not None and name not in FORMATS:
        raise GoldenError(f"there is no format {name!r}; there are {', '.join(FORMATS)}")
    return name


def format_for(name: str | None, file: Path | None, default: str = "text") -> str:
    by_suffix = {suffix: name for name, suffix in FORMATS.items()} | {".htm": "html", ".markdown": "markdown"}
    return name or by_suffix.get(file.suffix.lower() if file else "", default)


_FORM = "The form of the report."
ReportFormat = Annotated[
    str | None, Option("--format", metavar="|".join(FORMATS), callback=known_format, help=_FORM)
]
_TO_FILE = "Write the report here, by default in the format of its suffix, and print the text one."
ReportFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", dir_okay=False, help=_TO_FILE)]


def host_links_cases() -> bool:
    """These two read a JUnit case's `file`. Jenkins holds the report to an XSD that forbids it."""
    return "true" in (os.environ.get("GITHUB_ACTIONS"), os.environ.get("GITLAB_CI"))


def context_for(project: Project, report: Report, verbose: bool = False) -> Context:
    def read(path: str) -> str | None:
        try:
            return project.work_tree(hide_ignored=False).text(path)
        except GoldenError:
            return None

    def points() -> "list[Point]":
        # Only the HTML page asks for the history, so only that format loads the archive.
        from goldentool.reports.stored import Archive

        return Archive(project).history(report.batch)

    return Context(
        verbose=verbose, links=host_links_cases(), read=read, history=points if report.batch else tuple
    )


def save(text: str, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def is_for_the_eye(format: str) -> bool:
    """Only text on a terminal may show vault content. A CI job can have a terminal, and keeps its log."""
    return format == "text" and sys.stdout.isatty() and not os.environ.get("CI")


def annotate(report: Report, context: Context) -> None:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from goldentool.reports.formats.annotations import annotations

        terminal.show(annotations(report, context))


def exit_code(report: Report) -> int:
    return INTERRUPTED if report.interrupted else 0 if report.holds else 1


def emit(
    project: Project, report: Report, format: str | None, file: Path | None, verbose: bool = False
) -> int:
    """Returns the batch's exit code."""
    context, public = context_for(project, report, verbose), published(project, report)
    format = format_for(format, file)
    printed = "text" if file else format
    shown = report if is_for_the_eye(printed) else public
    try:
        if file:
            save(render_report(public, format, context), file)
    finally:
        # A file that cannot be written does not cost the verdicts.
        terminal.out(render_report(shown, printed, replace(context, paint=terminal.paint())))
    annotate(public, context)
    return exit_code(report)
