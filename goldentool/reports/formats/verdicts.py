"""Each fixture with its draws, in the order and the words that the formats share."""

from collections import defaultdict, deque
from typing import NamedTuple

from goldentool.core.checks import SEVERITIES
from goldentool.core.findings import Finding
from goldentool.core.plain import Paint, count, one_line, said_once
from goldentool.core.report import FixtureResult, ModelChange, OutputChange, Report, Result
from goldentool.core.transcript import Transcript
from goldentool.core.values import brief
from goldentool.reports.formats import Context
from goldentool.runner.text import HEADINGS, fixture_text, place_of, sentence

STATUSES = {status: status.replace("_", " ") for status in HEADINGS}


class Draws(NamedTuple):
    """The draws that went the same way. `findings` has the gravest first."""

    numbers: list[int]
    error: str | None
    findings: list[Finding]
    transcript: Transcript | None = None


class JudgedFixture(NamedTuple):
    fixture: FixtureResult
    results: list[Result]

    @property
    def gravest(self) -> Finding | None:
        return min((f for result in self.results for f in result.findings), key=_gravity, default=None)

    @property
    def is_plain_pass(self) -> bool:
        is_quiet = self.fixture.runs == 1 and not self.results[0].changes
        return self.fixture.status == "passed" and is_quiet and not self.gravest

    @property
    def headline(self) -> str:
        if self.fixture.status == "known_failure":
            return f"known failure: {self.fixture.known_failure or 'its reason is no longer in the file'}"
        if self.fixture.status == "erased":
            return "erased: its content was erased, so it cannot run"
        if error := next((result.error for result in self.results if result.error), None):
            return error
        return f"{place_of(self.gravest)}: {sentence(self.gravest)}" if self.gravest else ""

    @property
    def changes(self) -> list[OutputChange]:
        """Of all its draws, each once."""
        return list({repr(change): change for result in self.results for change in result.changes}.values())

    def draws(self) -> list[Draws]:
        groups: dict[str, Draws] = {}
        for result in self.results:
            if result.error or result.findings:
                group = Draws([], result.error, sorted(result.findings, key=_gravity), result.transcript)
                groups.setdefault(repr(group), group).numbers.append(result.draw)
        return list(groups.values())

    def line(self, context: Context) -> int | None:
        """Slow: it parses the fixture's file."""
        from goldentool.reports.lines import line_for

        finding = self.gravest
        text = context.read(self.fixture.file) if finding and self.fixture.file else None
        return line_for(text, finding) if text and finding else None

    def text(self, paint: Paint) -> str:
        return fixture_text(self.fixture, self.results, paint)

    def plain_text(self) -> str:
        """The terminal's words, and the figures that it leaves out."""
        figures = (
            f"  {one_line(place_of(finding))}  {finding.technique}: {one_line(text)}"
            for group in self.draws()
            for finding in group.findings
            if (text := figures_text(finding))
        )
        return "\n".join([self.text(Paint()), *figures])


def _gravity(finding: Finding) -> tuple[int, bool]:
    return SEVERITIES.index(finding.severity), finding.kind == "change"


def verdicts(report: Report) -> list[JudgedFixture]:
    """Two traces can have one name, so each fixture takes only as many results as it had runs."""
    waiting: defaultdict[str, deque[Result]] = defaultdict(deque)
    for result in report.results:
        waiting[result.fixture].append(result)
    return [JudgedFixture(f, [waiting[f.fixture].popleft() for _ in range(f.runs)]) for f in report.fixtures]


def rank(verdict: JudgedFixture) -> tuple[int, int, float]:
    finding = verdict.gravest
    severity = SEVERITIES.index(finding.severity) if finding else len(SEVERITIES)
    return list(STATUSES).index(verdict.fixture.status), severity, verdict.fixture.pass_rate


def worst_first(report: Report) -> list[JudgedFixture]:
    return sorted(verdicts(report), key=rank)


def figures_text(finding: Finding) -> str:
    """Leaves out `in`, which is the text that was searched, and words that the message has."""
    return ", ".join(
        f"{key} {brief(value)}"
        for key, value in (finding.figures or {}).items()
        if key != "in" and not (isinstance(value, str) and value in finding.message)
    )


def model_change_text(change: ModelChange) -> str:
    models = f"recorded with {', '.join(change.recorded)}, now served by {', '.join(change.served)}"
    return f"{models} ({count(change.runs, 'run')})"


def notices(report: Report) -> list[str]:
    stopped = ["the batch was interrupted, so some fixtures have no result"] if report.interrupted else []
    part = [f"this is shard {report.shard.index} of {report.shard.count}"] if report.shard else []
    return [*stopped, *part, *map(model_change_text, report.model_changes), *said_once(report.warnings)]
