"""GitHub Actions' workflow commands, which pin a failure to its line in a pull request."""

from goldentool.core.plain import Paint, clipped, count, safe
from goldentool.core.report import Cause, Report
from goldentool.reports.causes import told_apart
from goldentool.reports.formats import Context
from goldentool.reports.formats.verdicts import STATUSES, JudgedFixture, rank, verdicts
from goldentool.runner.text import cause_text

# GitHub shows no more than this of each level for one step.
_MOST = 10
_LEVELS = {"error": ("failed", "error"), "warning": ("known_failure", "erased")}


def _data(text: str) -> str:
    return safe(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _command(level: str, verdict: JudgedFixture, context: Context, cause: Cause | None = None) -> str:
    """A cause is pinned to its first fixture."""
    fixture = verdict.fixture
    name = f"{len(cause.fixtures)} fixtures" if cause else fixture.fixture
    body = cause_text(cause, Paint()) if cause else verdict.plain_text()
    properties = {
        "file": fixture.file,
        "line": fixture.file and str(verdict.line(context) or 1),
        "title": f"{name} ({STATUSES[fixture.status]})",
    }
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items() if value)
    return f"::{level} {listed}::{_data(clipped(body, 3000))}"


def annotations(report: Report, context: Context) -> str:
    """One for each shared cause, and for each fixture that has another, the gravest first."""
    causes, rest = told_apart(report)
    whole = {verdict.fixture.fixture: verdict for verdict in verdicts(report)}
    ranked: list[tuple[JudgedFixture, Cause | None]] = [(whole[cause.fixtures[0]], cause) for cause in causes]
    ranked += [(verdict, None) for verdict in verdicts(rest)]
    ranked.sort(key=lambda pair: rank(pair[0]))
    lines, left_out = [], 0
    for level, statuses in _LEVELS.items():
        own = [(verdict, cause) for verdict, cause in ranked if verdict.fixture.status in statuses]
        lines += [_command(level, verdict, context, cause) for verdict, cause in own[:_MOST]]
        left_out += sum(len(cause.fixtures) if cause else 1 for _, cause in own[_MOST:])
    if left_out:
        more = count(left_out, "more fixture")
        lines.append(f"::notice title=goldentool::{more} did not pass; the report lists them all")
    return "\n".join(lines)
