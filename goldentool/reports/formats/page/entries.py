"""The fixtures as the page's script gets them. Values are text, since JavaScript would round big numbers."""

import json
from collections.abc import Sequence

from msgspec import UNSET, Struct

from goldentool.core.findings import Demand, Finding
from goldentool.core.plain import clipped, one_line
from goldentool.core.report import Report
from goldentool.core.values import Json, as_text
from goldentool.reports.comparison import BatchComparison, Move, Point
from goldentool.reports.formats.comparing import move_text
from goldentool.reports.formats.page.transcript import PageTranscript, page_transcript
from goldentool.reports.formats.verdicts import JudgedFixture, figures_text, worst_first
from goldentool.runner.text import place_of, rate_text, sentence

_LONGEST = 20_000
# One letter a batch keeps the history of 10,000 fixtures small.
_LETTERS = {"failed": "f", "error": "e", "known_failure": "k", "erased": "x", "passed": "p", None: "-"}


class PageFinding(Struct, frozen=True, omit_defaults=True):
    kind: str
    severity: str
    technique: str
    where: str
    message: str
    figures: str = ""
    expected: str | None = None
    actual: str | None = None
    searched: str | None = None


class DrawGroup(Struct, frozen=True, omit_defaults=True):
    draws: list[int]
    error: str | None
    findings: list[PageFinding]
    transcript: PageTranscript | None = None


class PageEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    status: str
    headline: str = ""
    rate: str = ""
    tags: tuple[str, ...] = ()
    file: str | None = None
    runs: list[str] = []
    groups: list[DrawGroup] = []
    history: str = ""
    movement: str = ""
    move: str = ""


def page_finding(finding: Finding) -> PageFinding:
    # Quotes are left off only where they could not be the difference, as between "1" and 1.
    is_text = all(value is UNSET or isinstance(value, str) for value in (finding.expected, finding.actual))

    def spelled(value: Json) -> str | None:
        if value is UNSET:
            return None
        text = value if is_text and value else json.dumps(value, indent=2, ensure_ascii=False)
        return clipped(text, _LONGEST)

    searched = (finding.figures or {}).get("in")
    return PageFinding(
        finding.kind,
        finding.severity,
        finding.technique,
        place_of(finding),
        clipped(sentence(finding), _LONGEST),
        figures_text(finding),
        spelled(finding.expected),
        spelled(finding.actual),
        None if searched is None else clipped(as_text(searched), _LONGEST),
    )


def _entry(verdict: JudgedFixture, points: Sequence[Point], move: Move | None) -> PageEntry:
    fixture = verdict.fixture
    groups = [
        DrawGroup(
            numbers,
            error and clipped(error, _LONGEST),
            list(map(page_finding, findings)),
            page_transcript(talk) if talk else None,
        )
        for numbers, error, findings, talk in verdict.draws()
    ]
    if changes := verdict.changes:
        demand = Demand("change", "wording", "output", "", "minor")
        shown = [
            page_finding(demand.broken(c.path, "differs from what was approved", c.approved, c.actual))
            for c in changes
        ]
        groups.append(DrawGroup([result.draw for result in verdict.results if result.changes], None, shown))
    return PageEntry(
        fixture.fixture,
        fixture.status,
        clipped(verdict.headline, 300),
        rate_text(fixture),
        tuple(map(one_line, fixture.tags)),
        fixture.file,
        [result.run for result in verdict.results],
        groups,
        "".join([_LETTERS[point.statuses.get(fixture.fixture)] for point in points]),
        move.movement if move else "",
        move_text(move) if move else "",
    )


def entries(report: Report, points: Sequence[Point], comparison: BatchComparison | None) -> list[PageEntry]:
    moves = {move.fixture: move for move in comparison.moves} if comparison else {}
    ran = [_entry(verdict, points, moves.get(verdict.fixture.fixture)) for verdict in worst_first(report)]
    return ran + [
        PageEntry(move.fixture, "not_run", movement=move.movement, move=move_text(move))
        for move in moves.values()
        if move.after is None
    ]
