"""The report for a terminal."""

from goldentool.core.plain import count, one_line
from goldentool.core.report import Report
from goldentool.reports.formats import Context
from goldentool.reports.formats.verdicts import STATUSES, model_change_text, verdicts
from goldentool.runner.text import summary_text, unsent_advice


def render(report: Report, context: Context) -> str:
    listed = [verdict for verdict in verdicts(report) if context.verbose or not verdict.is_plain_pass]
    # The failures come last, where a terminal leaves them in sight.
    listed.sort(key=lambda verdict: -list(STATUSES).index(verdict.fixture.status))
    blocks = [verdict.text(context.paint) for verdict in listed]
    for change in report.model_changes:
        blocks.append(f"{context.paint('MODEL', 'yellow')}  {one_line(model_change_text(change))}")
    failed = [result for result in report.results if result.status == "failed"]
    unsent = sorted({result.fixture for result in failed if any(f.is_unsent for f in result.findings)})
    reviewable = [result for result in failed if result.fixture not in unsent]
    closing = f"{summary_text(report.summary)} in {report.seconds:.1f} s."
    if len(report.results) > len(report.fixtures):
        closing = f"{len(report.results)} runs of {count(len(report.fixtures), 'fixture')}: {closing}"
    if report.interrupted:
        closing = f"Interrupted: {closing}"
    elif any(f.kind == "change" and f.fails for result in reviewable for f in result.findings):
        closing += " If the change is intended: goldentool review"
    if unsent:
        closing += "\nA run whose request was not sent cannot be accepted.\n"
        closing += unsent_advice(list(map(one_line, unsent)))
    spaced = "".join(block + ("\n\n" if "\n" in block else "\n") for block in blocks)
    return (spaced.rstrip("\n") + "\n\n" if blocks else "") + closing
