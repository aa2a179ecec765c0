"""The report as JSON."""

import msgspec

from goldentool.core.json_text import json_text
from goldentool.core.report import Report
from goldentool.reports.formats import Context


def render(report: Report, context: Context) -> str:
    if context.comparison:
        return json_text(msgspec.to_builtins(report) | {"comparison": context.comparison})
    return json_text(report)
