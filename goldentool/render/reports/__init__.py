"""A batch's report in each format. A format is a module with `render(report, context)`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module

from goldentool.model.report import Report
from goldentool.render.plain import Paint

FORMATS = {
    "text": "text",
    "json": "json",
}


@dataclass(frozen=True)
class Context:
    """`read` gives a tracked file's text, for line numbers."""

    paint: Paint = field(default_factory=Paint)
    verbose: bool = False
    read: Callable[[str], str | None] = lambda path: None


def render_report(report: Report, format: str, context: Context) -> str:
    text: str = import_module(f"{__name__}.{FORMATS[format]}").render(report, context)
    return text
