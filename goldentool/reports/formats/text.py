"""The report for a terminal."""

from collections import defaultdict

from goldentool.core.plain import count, one_line
from goldentool.core.report import Report
from goldentool.reports.formats import Context
from goldentool.runner.text import (
    HEADINGS,
    fixture_text,
    summary_text,
)


def render(report: Report, context: Context) -> str:
    results = defaultdict(list)
    for result in report.results:
        results[result.fixture].append(result)
    blocks = []
    # The failures come last, where a terminal leaves them in sight.
    for fixture in sorted(report.fixtures, key=lambda fixture: -list(HEADINGS).index(fixture.status)):
        own = results[fixture.fixture]
        if context.verbose or fixture.status != "passed" or fixture.runs > 1 or own[0].findings:
            blocks.append(fixture_text(fixture, own, context.paint))
    for change in report.model_changes:
        models = f"recorded with {', '.join(change.recorded)}, now served by {', '.join(change.served)}"
        blocks.append(f"{context.paint('MODEL', 'yellow')}  {one_line(models)} ({count(change.runs, 'run')})")
    closing = f"{summary_text(report.summary)} in {report.seconds:.1f} s."
    if len(report.results) > len(report.fixtures):
        closing = f"{len(report.results)} runs of {count(len(report.fixtures), 'fixture')}: {closing}"
    if report.interrupted:
        closing = f"Interrupted: {closing}"
    elif any(
        f.kind == "change" and f.fails for r in report.results if r.status == "failed" for f in r.findings
    ):
        closing += " If the change is intended: goldentool review"
    spaced = "".join(block + ("\n\n" if "\n" in block else "\n") for block in blocks)
    return (spaced.rstrip("\n") + "\n\n" if blocks else "") + closing
