"""GitHub Actions' workflow commands, which pin a failure to its line in a pull request."""

from goldentool.core.plain import clipped, count, safe
from goldentool.core.report import Report
from goldentool.reports.formats import Context
from goldentool.reports.formats.verdicts import STATUSES, JudgedFixture, worst_first

# GitHub shows no more than this of each level for one step.
_MOST = 10
_LEVELS = {"error": ("failed", "error"), "warning": ("known_failure", "erased")}


def _data(text: str) -> str:
    return safe(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _command(level: str, verdict: JudgedFixture, context: Context) -> str:
    fixture = verdict.fixture
    properties = {
        "file": fixture.file,
        "line": fixture.file and str(verdict.line(context) or 1),
        "title": f"{fixture.fixture} ({STATUSES[fixture.status]})",
    }
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items() if value)
    return f"::{level} {listed}::{_data(clipped(verdict.plain_text(), 3000))}"


def annotations(report: Report, context: Context) -> str:
    """One for each fixture that did not pass, the gravest first."""
    ranked = worst_first(report)
    lines, left_out = [], 0
    for level, statuses in _LEVELS.items():
        own = [verdict for verdict in ranked if verdict.fixture.status in statuses]
        lines += [_command(level, verdict, context) for verdict in own[:_MOST]]
        left_out += len(own[_MOST:])
    if left_out:
        more = count(left_out, "more fixture")
        lines.append(f"::notice title=goldentool::{more} did not pass; the report lists them all")
    return "\n".join(lines)
