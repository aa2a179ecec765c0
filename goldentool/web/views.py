"""The review as the page's script gets it. Values are text, since JavaScript would round big numbers."""

import hashlib

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from goldentool.core.findings import Finding
from goldentool.core.plain import clipped
from goldentool.core.values import as_text
from goldentool.reports.formats.page.entries import PageFinding, page_finding
from goldentool.reports.formats.page.transcript import PageTranscript, page_transcript
from goldentool.review import decisions
from goldentool.review.agenda import Agenda, ReviewRuling
from goldentool.review.decisions import Failure, Relaxation
from goldentool.runner.text import KINDS, place_of
from goldentool.store.yaml.writing import flow, yaml_text
from goldentool.web.groups import ListedGroup, grouped

_SEARCHED = 2000


class ListedFailure(Struct, frozen=True):
    """`input` is only its start, for the search."""

    name: str
    ruleset: str
    input: str
    error: str | None
    findings: list[PageFinding]


class RulingView(Struct, frozen=True):
    action: str
    rules: list[str]
    left: list[str]
    rationale: str | None


class AgendaView(Struct, frozen=True):
    """`stamp` stands for the rulings, so that a tab cannot write any that it has not shown."""

    rulings: dict[int, RulingView]
    obstacles: dict[int, str]
    can_undo: bool
    unexplained: int
    stamp: str
    decided: list[int]


class Opening(Struct, frozen=True):
    failures: list[ListedFailure]
    groups: list[ListedGroup]
    kinds: dict[str, str]
    rationale: str


class FailureView(Struct, frozen=True):
    """`approved` is the fixture's expectation, and `proposed` what accepting would make it."""

    run: str
    input: str | None
    approved: str | None
    proposed: str | None
    with_recording: bool
    transcript: PageTranscript | None


class ChoiceView(Struct, frozen=True):
    path: str
    rule: str
    name: str


def _finding(finding: Finding) -> PageFinding:
    """The message of `exact` would only repeat the two sides."""
    shown = page_finding(finding)
    is_plain = finding.technique == "exact" and shown.expected and shown.actual
    return replace(shown, message="") if is_plain else shown


def _listed(failure: Failure) -> ListedFailure:
    subject, raw, _ = failure
    given = as_text(raw.input)[:_SEARCHED] if raw and raw.input is not UNSET else ""
    findings = sorted(raw.findings, key=lambda finding: not finding.fails) if raw else []
    error = raw.error if raw else None
    return ListedFailure(subject.label, subject.ruleset, given, error, list(map(_finding, findings)))


def opening(agenda: Agenda, rationale: str) -> Opening:
    return Opening(list(map(_listed, agenda.failures)), grouped(agenda.failures), KINDS, rationale)


def choice_view(choice: Relaxation) -> ChoiceView:
    return ChoiceView(choice.path, clipped(flow(choice.rule), 300), choice.kind[1])


def _ruling_view(ruling: ReviewRuling) -> RulingView:
    rules = [f"{view.path}: {view.rule}" for view in map(choice_view, ruling.relaxations)]
    return RulingView(ruling.action, rules, list(map(place_of, ruling.left)), ruling.rationale)


def agenda_view(agenda: Agenda) -> AgendaView:
    rulings = {at: _ruling_view(ruling) for at, ruling in sorted(agenda.rulings.items())}
    obstacles = {at: failure.obstacle for at, failure in enumerate(agenda.failures) if failure.obstacle}
    stamp = hashlib.sha256(msgspec.json.encode(rulings)).hexdigest()
    return AgendaView(
        rulings, obstacles, agenda.can_undo, len(agenda.unexplained), stamp, sorted(agenda.decided)
    )


def failure_view(agenda: Agenda, at: int) -> FailureView | None:
    failure = agenda.failures[at]
    if not (raw := failure.raw):
        return None
    given = None if raw.input is UNSET else raw.input if isinstance(raw.input, str) else yaml_text(raw.input)
    old, new = decisions.expectations(agenda.project, failure.subject, raw)
    approved, proposed = (yaml_text(side) if side else None for side in (old, new))
    transcript = page_transcript(raw.transcript) if raw.transcript else None
    return FailureView(raw.id, given, approved, proposed, raw.live and not raw.made_elsewhere, transcript)
