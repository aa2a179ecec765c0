"""What many fixtures of a batch have in common, taken out of them to be told once."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.findings import Finding
from goldentool.core.plain import count
from goldentool.core.report import Cause, FixtureResult, OutputChange, Report, Result
from goldentool.core.words import EDIT_LINE, shared_text
from goldentool.recording.misses import is_targets_miss

# Fewer than this, and each fixture is easier to read whole.
MANY = 3
_MOST_LINES = 14
_PARTICULARS = re.compile(r"""\d+|(?<!\w)'[^'\n]*'|"(?:[^"\\\n]|\\.)*\"""")
_INDEX = re.compile(r"\[\d+\]")


class Told(NamedTuple):
    """`rest` lacks what the causes tell, and the fixtures of which nothing else is to be said."""

    causes: list[Cause]
    rest: Report


def error_key(error: str) -> str:
    return error.partition("\n")[0] if is_targets_miss(error) else _PARTICULARS.sub("", error)


def finding_key(finding: Finding) -> Hashable:
    place = finding.place, _INDEX.sub("[]", finding.path)
    # Their messages are only the two values, cut short.
    values = repr((finding.expected, finding.actual)) if finding.technique in ("exact", "normalized") else ""
    return finding.technique, finding.severity, finding.requirement, place, finding.message, values


def _draws(report: Report) -> Iterator[tuple[FixtureResult, list[Result]]]:
    """Two traces can have one name, so each fixture takes only as many results as it had runs."""
    waiting: dict[str, list[Result]] = {}
    for result in reversed(report.results):
        waiting.setdefault(result.fixture, []).append(result)
    return ((f, [waiting[f.fixture].pop() for _ in range(f.runs)]) for f in report.fixtures)


def told_apart(report: Report) -> Told:
    if not any(result.error or result.findings or result.changes for result in report.results):
        return Told([], report)
    fixtures = list(_draws(report))
    holders: dict[tuple[str, Hashable], dict[int, str | Finding | OutputChange]] = {}
    for at, (fixture, results) in enumerate(fixtures):
        # A known failure has a reason of its own.
        for result in results if fixture.status != "known_failure" else ():
            if result.error:
                holders.setdefault((fixture.status, error_key(result.error)), {}).setdefault(at, result.error)
            for finding in result.findings:
                holders.setdefault((fixture.status, finding_key(finding)), {}).setdefault(at, finding)
            for change in result.changes:
                holders.setdefault((fixture.status, repr(change)), {}).setdefault(at, change)
    shared = {key: own for key, own in holders.items() if len(own) >= MANY}
    if not shared:
        return Told([], report)
    causes: dict[Hashable, Cause] = {}
    for key, own in shared.items():
        first, members = next(iter(own.values())), [fixtures[at][0] for at in own]
        cause = Cause(members[0].status, [member.fixture for member in members])
        if isinstance(first, str):
            causes[key] = _of_errors(cause, list(map(str, own.values())), report)
        elif isinstance(first, OutputChange):
            cause = causes.setdefault(tuple(own), cause)
            causes[tuple(own)] = replace(cause, changes=[*cause.changes, first])
        else:
            if any(finding != first for finding in own.values()):
                first = replace(first, expected=UNSET, actual=UNSET, figures=None)
            cause = causes.setdefault(tuple(own), cause)
            causes[tuple(own)] = replace(cause, findings=[*cause.findings, first])

    rest: list[tuple[FixtureResult, list[Result]]] = []
    for fixture, results in fixtures:
        left = [
            replace(
                result,
                error=None if (fixture.status, error_key(result.error or "")) in shared else result.error,
                findings=[f for f in result.findings if (fixture.status, finding_key(f)) not in shared],
                changes=[c for c in result.changes if (fixture.status, repr(c)) not in shared],
            )
            for result in results
        ]
        has_a_rate = fixture.runs > 1 and fixture.pass_rate > 0
        if (
            left == results
            or has_a_rate
            or any(result.error or result.findings or result.changes for result in left)
        ):
            rest.append((fixture, left))
    kept = [result for _, results in rest for result in results]
    in_order = sorted(causes.values(), key=lambda cause: -len(cause.fixtures))
    return Told(in_order, replace(report, fixtures=[fixture for fixture, _ in rest], results=kept))


def live_command(fixtures: Sequence[str], report: Report) -> str:
    """One that pays for these fixtures, and for as few others as a short command can."""
    rulesets = Counter(label.partition("/")[0] for label in fixtures)
    in_all = sum(fixture.fixture.partition("/")[0] in rulesets for fixture in report.fixtures)
    if 2 * len(fixtures) > in_all and len(rulesets) <= 5:
        return f"goldentool run {' '.join(rulesets)} --live --changes"
    return "goldentool run --failed --live --changes"


def _of_errors(cause: Cause, errors: list[str], report: Report) -> Cause:
    if is_targets_miss(errors[0]):
        lines = [errors[0].partition(";")[0].partition("\n")[0], *_shared_edits(cause.fixtures, errors)]
        return replace(cause, error="\n".join(lines), next=live_command(cause.fixtures, report))
    others = len(set(errors)) - 1
    note = f"\nas in {cause.fixtures[0]}; there are {count(others, 'variant')} with other values" * bool(
        others
    )
    return replace(cause, error=errors[0] + note)


def _differences(error: str) -> Iterator[tuple[str, str, str, str]]:
    """Each with its place. An edit of a text has the words round it, which may be the fixture's own."""
    lines, place = error.split("\n")[1:], ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if edit := EDIT_LINE.fullmatch(line):
            yield place, edit["before"], edit["edit"], edit["after"]
        elif EDIT_LINE.fullmatch(following):
            place = line.partition(": recorded ")[0]
        else:
            yield place if line.startswith(" ") else "", "", line.strip(), ""


def _shared_edits(fixtures: list[str], errors: list[str]) -> list[str]:
    """Every difference once, the most common first."""
    found: dict[tuple[str, str], dict[str, tuple[str, str, str]]] = {}
    for fixture, error in zip(fixtures, errors, strict=True):
        for place, before, edit, after in _differences(error):
            found.setdefault((_INDEX.sub("[]", place), edit), {}).setdefault(fixture, (place, before, after))
    lines: list[str] = []
    last = ""
    ranked = sorted(found.items(), key=lambda item: -len(item[1]))
    for number, ((_, edit), own) in enumerate(ranked):
        # What only single fixtures have is shown by example.
        if len(lines) >= _MOST_LINES - 2 or (len(own) == 1 and number >= MANY):
            return [*lines, f"and {count(len(ranked) - number, 'more difference')}; -v lists each fixture's"]
        places, befores, afters = zip(*own.values(), strict=True)
        lines += [f"{places[0]}:"] if places[0] not in ("", last) else []
        last = places[0]
        text = shared_text(befores, from_the_end=True) + edit + shared_text(afters)
        part = next(iter(own)) if len(own) == 1 else f"{len(own)} of them"
        lines.append("  " * bool(last) + text + f"  (in {part})" * (len(own) < len(set(fixtures))))
    return lines
