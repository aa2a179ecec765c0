"""The report as JSON."""

import msgspec
from msgspec.structs import replace

from goldentool.core.json_text import json_text
from goldentool.core.origins import counted_apart
from goldentool.core.report import Report
from goldentool.reports.causes import told_apart
from goldentool.reports.formats import Context


def render(report: Report, context: Context) -> str:
    origins = counted_apart(fixture.origin for fixture in report.fixtures)
    report = replace(report, causes=told_apart(report).causes, expectations=origins)
    if context.comparison:
        return json_text(msgspec.to_builtins(report) | {"comparison": context.comparison})
    return json_text(report)
