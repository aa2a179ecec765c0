"""The report for a terminal."""

from msgspec.structs import replace

from goldentool.core.plain import count, one_line
from goldentool.core.report import Report
from goldentool.recording.misses import is_targets_miss
from goldentool.reports.causes import live_command, told_apart
from goldentool.reports.formats import Context
from goldentool.reports.formats.verdicts import STATUSES, model_change_text, verdicts
from goldentool.runner.text import cause_text, origins_text, summary_text, unsent_advice


def _without_quiet_passes(report: Report) -> Report:
    """Most of a large batch, of which there is nothing to tell."""
    names = {r.fixture for r in report.results if r.status != "passed" or r.draw or r.findings or r.changes}
    fixtures = [fixture for fixture in report.fixtures if fixture.fixture in names]
    return replace(report, fixtures=fixtures, results=[r for r in report.results if r.fixture in names])


def render(report: Report, context: Context) -> str:
    causes, rest = ([], report) if context.verbose else told_apart(report)
    rest = rest if context.verbose else _without_quiet_passes(rest)
    listed = [verdict for verdict in verdicts(rest) if context.verbose or not verdict.is_plain_pass]
    # The failures come last, where a terminal leaves them in sight.
    told = [(verdict.fixture.status, verdict.text(context.paint)) for verdict in listed]
    told += [(cause.status, cause_text(cause, context.paint)) for cause in reversed(causes)]
    blocks = [text for _, text in sorted(told, key=lambda block: -list(STATUSES).index(block[0]))]
    for change in report.model_changes:
        blocks.append(f"{context.paint('MODEL', 'yellow')}  {one_line(model_change_text(change))}")
    if len({fixture.origin for fixture in report.fixtures}) > 1:
        blocks.append(origins_text(report.fixtures))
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
    missed = sorted({result.fixture for result in rest.results if is_targets_miss(result.error or "")})
    if missed and not any(cause.next for cause in causes):
        closing += f"\nTo see what a changed request changes: {one_line(live_command(missed, report))}"
    if unsent:
        closing += "\nA run whose request was not sent cannot be accepted.\n"
        closing += unsent_advice(list(map(one_line, unsent)))
    spaced = "".join(block + ("\n\n" if "\n" in block else "\n") for block in blocks)
    return (spaced.rstrip("\n") + "\n\n" if blocks else "") + closing
