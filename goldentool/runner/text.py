"""Verdicts and their findings, for a terminal."""

from collections import defaultdict

from goldentool.compare.transcript_text import transcript_lines
from goldentool.core.checks import SEVERITIES
from goldentool.core.findings import Finding
from goldentool.core.origins import UNMARKED, counted_apart
from goldentool.core.plain import Paint, count, indented, one_line, some_of
from goldentool.core.report import Cause, FixtureResult, OutputChange, Report, Result, Summary
from goldentool.core.values import brief
from goldentool.core.words import change_text

# The worst first.
HEADINGS = {
    "failed": ("FAIL", "red"),
    "error": ("ERROR", "red"),
    "known_failure": ("KNOWN", "yellow"),
    "erased": ("ERASED", "yellow"),
    "passed": ("PASS", "green"),
}
_COLOURS = {"critical": "red", "major": "yellow", "minor": "dim"}
_MOST_NAMES, _MOST_CHANGES = 5, 25
KINDS = {"violation": "Violations of checks", "change": "Changes from what was approved"}


def place_of(finding: Finding) -> str:
    return finding.path if finding.place == "output" else f"{finding.place} {finding.path}"


def sentence(finding: Finding) -> str:
    """A check with no name of its own has a requirement that only repeats its settings."""
    named = finding.kind == "violation" and not finding.requirement.startswith(finding.technique + " ")
    return f"{finding.requirement}: {finding.message}" if named else finding.message


def _quotation(finding: Finding) -> str | None:
    """The text that was judged, where the message does not hold it."""
    value = (finding.figures or {}).get("in", finding.actual)
    worth_it = isinstance(value, str) and finding.place == "output" and finding.technique != "critic"
    return brief(value, 200) if worth_it and brief(value)[:40] not in finding.message else None


def finding_lines(findings: list[Finding], paint: Paint) -> list[str]:
    """Violations and changes stand apart, each with the gravest first."""
    lines = []
    width = min(max((len(place_of(finding)) for finding in findings), default=0), 40)
    technique_width = max((len(finding.technique) for finding in findings), default=0)
    margin = 16 + width + technique_width
    for kind, title in KINDS.items():
        group = sorted((f for f in findings if f.kind == kind), key=lambda f: SEVERITIES.index(f.severity))
        lines += [paint(f"  {title.lower()}", "dim")] if group else []
        for finding, following in zip(group, [*group[1:], None], strict=False):
            severity = paint(finding.severity.ljust(8), _COLOURS[finding.severity])
            columns = f"{one_line(place_of(finding)):{width}}  {finding.technique:{technique_width}}"
            lines.append(f"  {severity}  {columns}  {indented(sentence(finding), margin)}")
            if (text := _quotation(finding)) and not (following and _quotation(following) == text):
                lines.append(" " * margin + one_line(text))
    return lines


def result_lines(result: Result, paint: Paint) -> list[str]:
    error = [f"  {indented(result.error, 4)}"] if result.error else []
    talk = transcript_lines(result.transcript, paint) if result.transcript else []
    changes = change_lines(result.changes, paint)
    title = [paint("  word by word", "dim")] if changes and result.findings else []
    return error + finding_lines(result.findings, paint) + [f"  {line}" for line in talk] + title + changes


def change_lines(changes: list[OutputChange], paint: Paint) -> list[str]:
    lines = [
        f"  {one_line(c.path)}  {change_text(c.approved, c.actual, paint)}" for c in changes[:_MOST_CHANGES]
    ]
    return lines + [f"  and {len(changes) - len(lines)} more"] * (len(changes) > len(lines))


def cause_title(cause: Cause) -> str:
    return f"{len(cause.fixtures)} fixtures: {some_of(cause.fixtures, _MOST_NAMES)}"


def cause_lines(cause: Cause, paint: Paint) -> list[str]:
    lines = result_lines(
        Result("", "", 0, cause.status, cause.findings, cause.error, changes=cause.changes), paint
    )
    return lines + (
        [f"  If that is intended, see what it changes: {one_line(cause.next)}"] if cause.next else []
    )


def cause_text(cause: Cause, paint: Paint) -> str:
    return "\n".join([heading(cause.status, cause_title(cause), paint), *cause_lines(cause, paint)])


def heading(status: str, label: str, paint: Paint) -> str:
    word, colour = HEADINGS[status]
    return f"{paint(word, colour)}  {one_line(label)}"


def fixture_text(fixture: FixtureResult, results: list[Result], paint: Paint) -> str:
    """One fixture with all its draws. Draws that went wrong in the same way are shown once."""
    lines = ["  ".join(filter(None, (heading(fixture.status, fixture.fixture, paint), rate_text(fixture))))]
    if fixture.status == "known_failure":
        lines.append(f"  known failure: {indented(fixture.known_failure or '', 4)}")
    if fixture.status == "erased":
        lines.append("  its content was erased, so it cannot run")
    draws: defaultdict[str, list[str]] = defaultdict(list)
    for result in results:
        if body := "\n".join(result_lines(result, paint)):
            draws[body].append(str(result.draw))
    for body, numbers in draws.items():
        lines += [paint(f" draw {', '.join(numbers)}", "bold"), body] if fixture.runs > 1 else [body]
    return "\n".join(lines)


def unsent_advice(fixtures: list[str]) -> str:
    """It names them, since without a selector every fixture's requests would be sent."""
    named = " ".join(fixtures) if len(fixtures) <= 5 else "FIXTURE"
    return (
        "If the request is right, send it for real, with the run's others: "
        f'goldentool record --again {named} -m "why this changed"\n'
        "If the difference does not matter, list it under requests.ignore in ruleset.yaml."
    )


def summary_text(summary: Summary) -> str:
    parts = [
        f"{summary.failed} failed" if summary.failed else "",
        count(summary.errors, "error") if summary.errors else "",
        count(summary.known_failures, "known failure") if summary.known_failures else "",
        f"{summary.erased} erased" if summary.erased else "",
        f"{summary.passed} passed",
    ]
    return ", ".join(filter(None, parts))


def origins_text(fixtures: list[FixtureResult]) -> str:
    """Empty where no expectation is marked."""
    failing = [fixture.origin or UNMARKED for fixture in fixtures if fixture.status == "failed"]
    parts = [
        f"{number} {origin}" + (f" ({failing.count(origin)} failing)" if origin in failing else "")
        for origin, number in counted_apart(fixture.origin for fixture in fixtures).items()
    ]
    return f"Expectations: {', '.join(parts)}." if parts else ""


def rate_text(fixture: FixtureResult) -> str:
    if not fixture.interval:
        return ""
    low, high = fixture.interval
    text = f"{round(fixture.pass_rate * fixture.runs)} of {fixture.runs} passed"
    text += f" ({fixture.pass_rate:.0%}; 95% interval {low:.0%} to {high:.0%})"
    known = len(fixture.pass_k)
    text += "".join(f", pass^{k} {fixture.pass_k[k - 1]:.2f}" for k in sorted({2, known}) if 1 < k <= known)
    return text + (f"; needs {fixture.min_pass_rate:.0%}" if fixture.min_pass_rate else "")


def next_step(report: Report) -> str:
    """For the end of `run`, whose batch is the one that `accept` reads."""
    failed = [result.findings for result in report.results if result.status == "failed"]
    has_changed = any(all(f.kind == "change" or not f.fails for f in findings) for findings in failed)
    if has_changed or (report.usage and report.usage.calls and report.summary.passed):
        return "To keep this batch as shown, with no new call: goldentool accept -m WHY"
    return ""
