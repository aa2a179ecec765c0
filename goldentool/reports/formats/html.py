"""The report as one HTML page that needs no network. Its script draws the fixtures from JSON."""

import base64
import hashlib
from collections import Counter

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from goldentool.core.checks import SEVERITIES
from goldentool.core.json_text import json_text
from goldentool.core.plain import Paint, count, one_line
from goldentool.core.report import Report
from goldentool.reports.causes import told_apart
from goldentool.reports.comparison import served
from goldentool.reports.formats import Context
from goldentool.reports.formats.comparing import TITLES, models_text, side_text
from goldentool.reports.formats.page.assets import asset, script_with, style_with
from goldentool.reports.formats.page.chart import chart
from goldentool.reports.formats.page.entries import entries
from goldentool.reports.formats.scores import scores_html
from goldentool.reports.formats.verdicts import STATUSES, notices
from goldentool.reports.scoreboard import Scoreboard
from goldentool.runner.text import KINDS, cause_lines, cause_title, origins_text, summary_text


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _inert(value: object) -> object:
    """The page may be printed to a terminal or a CI log, where escaping for HTML is not enough."""
    return one_line(value) if type(value) is str else value


def scores_page(board: Scoreboard) -> str:
    """For `compare`. It needs no script."""
    style = style_with(asset("report.css"))
    return asset("scores.html").format(style=style, style_hash=_hash(style), scores=scores_html(board))


def render(report: Report, context: Context) -> str:
    style, script = style_with(asset("report.css")), script_with(asset("fixture.js"), asset("list.js"))
    points, board = context.history(), context.comparison and context.comparison.scoreboard
    data = {
        "fixtures": entries(report, points, context.comparison),
        "batches": [point.batch.time for point in points],
        "statuses": STATUSES,
        "kinds": KINDS,
        "movements": TITLES,
    }
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, finalize=_inert, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": count, "models": models_text, "outcome": side_text}
    return environment.from_string(asset("report.html")).render(
        report=report,
        summary=summary_text(report.summary),
        origins=origins_text(report.fixtures),
        notices=notices(report),
        causes=[
            (cause.status, cause_title(cause), "\n".join(cause_lines(cause, Paint())).split("\n"))
            for cause in told_apart(report).causes
        ],
        models=served(report),
        statuses=STATUSES,
        counts=Counter(fixture.status for fixture in report.fixtures),
        severities=SEVERITIES,
        techniques=sorted({finding.technique for result in report.results for finding in result.findings}),
        tags=sorted({tag for fixture in report.fixtures for tag in fixture.tags}),
        chart=chart(points),
        comparison=context.comparison,
        scores=Markup(scores_html(board, with_fixtures=False) if board else ""),
        movements=TITLES,
        style=Markup(style),
        script=Markup(script),
        style_hash=Markup(_hash(style)),
        script_hash=Markup(_hash(script)),
        data=Markup(json_text(data, -1).replace("<", "\\u003c")),
    )
