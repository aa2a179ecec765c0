"""The report as Markdown that fits one GitHub comment."""

from collections import Counter
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.transcript_text import transcript_lines
from goldentool.core.findings import Finding
from goldentool.core.markdown import COMMENT_LIMIT, code, text
from goldentool.core.plain import Paint, clipped, count, some_of
from goldentool.core.report import Cause, OutputChange, Report
from goldentool.core.transcript import Transcript
from goldentool.core.values import brief
from goldentool.core.words import change_text
from goldentool.reports.causes import told_apart
from goldentool.reports.comparison import BatchComparison
from goldentool.reports.formats import Context, verdicts
from goldentool.reports.formats.comparing import TITLES, models_text, move_text, side_text
from goldentool.reports.formats.scores import scores_markdown
from goldentool.reports.formats.verdicts import STATUSES, JudgedFixture
from goldentool.runner.text import KINDS, origins_text, place_of, rate_text, sentence, summary_text

_HEADINGS = {
    "failed": "Failed",
    "error": "Errors",
    "known_failure": "Known failures",
    "erased": "Erased",
    "passed": "Passed, with several draws, minor findings or other words",
}
# What each part may take, in bytes, so that no single fixture, warning or list crowds out the rest.
_FIXTURE, _NOTICES, _MOVES, _CLOSING, _QUIET_STATUS = 8000, 4000, 2500, 600, 3000
_TALK = 30  # lines of a transcript
_CAUSES = 24_000


def _size(part: str) -> int:
    """Bytes, since a comment's characters are never more, however they are counted."""
    return len(part.encode()) + 2


def _fitting(parts: Iterator[str], room: int) -> list[str]:
    kept = []
    for part in parts:
        room -= _size(part)
        if room < 0:
            break
        kept.append(part)
    return kept


def _list(items: Iterator[str], total: int, room: int) -> str:
    kept = _fitting((f"- {item}" for item in items), room)
    return "\n".join(kept + ([f"- and {total - len(kept)} more, left out"] if len(kept) < total else []))


def _row(finding: Finding) -> str:
    said = [text(clipped(sentence(finding), 500))]
    if finding.kind == "change" and finding.expected is not UNSET and finding.actual is not UNSET:
        old, new = brief(finding.expected), brief(finding.actual)
        said = [] if finding.message == f"expected {old}, got {new}" else said
        said.append(f"{code(old)} → {code(new)}")
    if finding.figures and "in" in finding.figures:
        said.append(f"in {code(brief(finding.figures['in'], 200))}")
    if figures := verdicts.figures_text(finding):
        said.append(text(clipped(figures, 300)))
    severity = f"**{finding.severity}**" if finding.severity == "critical" else finding.severity
    cells = severity, code(clipped(place_of(finding), 200)), text(finding.technique), "<br>".join(said)
    return f"| {' | '.join(cells)} |"


def _tables(findings: list[Finding]) -> Iterator[tuple[str, int]]:
    for kind, title in KINDS.items():
        head = f"\n| {title} | Where | Technique | Finding |\n| --- | --- | --- | --- |\n"
        for finding in findings:
            if finding.kind == kind:
                yield head + _row(finding), 1
                head = ""


def _details(verdict: JudgedFixture) -> Iterator[tuple[str, int]]:
    """Each piece, and how many findings it holds."""
    for draws in verdict.draws():
        if verdict.fixture.runs > 1:
            yield f"\n*Draw {clipped(', '.join(map(str, draws.numbers)), 200)}*", 0
        if draws.error:
            yield f"\n{text(clipped(draws.error, 1000))}", 0
        yield from _tables(draws.findings)
        if draws.transcript:
            yield _transcript(draws.transcript), 0
    yield from _changes(verdict.changes)


def _changes(changes: list[OutputChange]) -> Iterator[tuple[str, int]]:
    for change in changes:
        words = clipped(change_text(change.approved, change.actual, Paint()), 1000)
        yield f"\n- {code(clipped(change.path, 200))} {text(words)}", 1


def _cause(cause: Cause) -> str:
    names = some_of([code(clipped(name, 200)) for name in cause.fixtures], 10)
    lines = [f"#### {len(cause.fixtures)} fixtures ({STATUSES[cause.status]}): {names}"]
    if cause.error:
        first, *details = clipped(cause.error, 2000).split("\n")
        lines += [f"\n{text(first)}\n", *(f"- {code(line.strip())}" for line in details if line.strip())]
    pieces = (piece for piece, _ in (*_tables(cause.findings), *_changes(cause.changes)))
    lines += _fitting(pieces, _FIXTURE)
    lines += [f"\nIf that is intended, see what it changes: {code(cause.next)}"] if cause.next else []
    return "\n".join(lines)


def _transcript(transcript: Transcript) -> str:
    """Indented, it is code whatever it holds. Of a long one, only the lines around the parting."""
    title, *lines = transcript_lines(transcript, Paint())
    parting = next((at for at, line in enumerate(lines) if line[2:3] in ("!", "~")), 0)
    start = max(0, parting - 10) if len(lines) > _TALK else 0
    kept = ["…"] * bool(start) + lines[start : start + _TALK] + ["…"] * (len(lines) > start + _TALK)
    return f"\nA {title}:\n\n" + "\n".join(f"    {line}" for line in kept)


def _fixture(verdict: JudgedFixture) -> str:
    fixture = verdict.fixture
    lines = [f"#### {code(clipped(fixture.fixture, 200))}"]
    lines += [f"\n{text(rate)}"] if (rate := rate_text(fixture)) else []
    if fixture.status in ("known_failure", "erased"):
        lines.append(f"\n{text(clipped(verdict.headline, 300))}")
    pieces = list(_details(verdict))
    kept = _fitting((piece for piece, _ in pieces), _FIXTURE)
    if rest := pieces[len(kept) :]:
        findings = sum(number for _, number in rest)
        kept.append(f"\n*Left out: {count(findings, 'more finding') if findings else 'more errors'}.*")
    return "\n".join(lines + kept)


def _comparison(comparison: BatchComparison) -> Iterator[str]:
    yield "### Compared with another batch"
    rows = ["| | Batch | Runs | Models served |", "| --- | --- | --- | --- |"]
    for name, side in (("before", comparison.before), ("after", comparison.after)):
        models = text(clipped(models_text(side.models), 300))
        rows.append(f"| {name} | {code(side.batch)} | {side_text(side)} | {models} |")
    yield "\n".join(rows)
    yield from scores_markdown(comparison.scoreboard, with_fixtures=False) if comparison.scoreboard else ()
    for movement, moves in comparison.groups().items():
        if moves:
            yield f"**{len(moves)} {TITLES[movement]}**"
            yield _list((f"{code(move.fixture)}: {move_text(move)}" for move in moves), len(moves), _MOVES)
    if not comparison.moves:
        yield "No verdict changed."


def render(report: Report, context: Context) -> str:
    blocks = [f"## goldentool: {summary_text(report.summary)}"]
    how = f"{count(len(report.fixtures), 'fixture')}, {count(len(report.results), 'run')}"
    blocks.append(f"{how}, {'live' if report.live else 'no live model calls'}, {report.seconds:.1f} s.")
    blocks += filter(None, [origins_text(report.fixtures)])
    if lines := verdicts.notices(report):
        blocks.append(_list((text(clipped(line, 400)) for line in lines), len(lines), _NOTICES))
    blocks += _comparison(context.comparison) if context.comparison else ()
    causes, rest = told_apart(report)
    if len(shared := _fitting(map(_cause, causes), _CAUSES)) < len(causes):
        # What a cause tells is taken out of its fixtures, so none may be left out.
        shared, rest = [], report
    blocks += ["### Shared by several fixtures", *shared] if shared else []
    listed = [verdict for verdict in verdicts.worst_first(rest) if not verdict.is_plain_pass]
    groups = {status: [v for v in listed if v.fixture.status == status] for status in _HEADINGS}
    left_out: Counter[str] = Counter()
    for status in _HEADINGS:
        if own := groups.pop(status):
            blocks.append(f"### {_HEADINGS[status]} ({len(own)})")
            reserved = _CLOSING + _QUIET_STATUS * sum(map(bool, groups.values()))
            kept = _fitting(map(_fixture, own), COMMENT_LIMIT - reserved - sum(map(_size, blocks)))
            blocks += kept
            left_out[status] = len(own) - len(kept)
    if +left_out:
        which = ", ".join(f"{number} {STATUSES[status]}" for status, number in (+left_out).items())
        blocks.append(
            f"**Left out to fit a comment: {count(left_out.total(), 'fixture')} ({which}).**"
            " `goldentool report` has them all."
        )
    return "\n\n".join(blocks)
