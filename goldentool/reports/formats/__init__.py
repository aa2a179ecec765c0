"""A batch's report in each format. A format is a module with `render(report, context)`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from goldentool.core.plain import Paint
from goldentool.core.report import Report

if TYPE_CHECKING:
    from goldentool.reports.comparison import BatchComparison, Point

# name: the suffix of its files
FORMATS = {"text": ".txt", "json": ".json", "junit": ".xml", "markdown": ".md", "html": ".html"}


@dataclass(frozen=True)
class Context:
    """`read` gives a tracked file's text, for line numbers. With `links`, JUnit cases name their file."""

    paint: Paint = field(default_factory=Paint)
    verbose: bool = False
    links: bool = False
    read: Callable[[str], str | None] = lambda path: None
    history: "Callable[[], Sequence[Point]]" = tuple
    comparison: "BatchComparison | None" = None


def render_report(report: Report, format: str, context: Context) -> str:
    text: str = import_module(f"{__name__}.{format}").render(report, context)
    return text
