"""Variants or batches side by side: how often each passed, what it spent, and which differences are real.

An error is no verdict. It never counts as a pass, no figure is taken from a fixture that had one, and a side
is only called better if it would be so whatever the errors had turned out to be.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from statistics import fmean, median
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from goldentool.core.config import Config
from goldentool.core.findings import Finding
from goldentool.core.plain import clipped, count
from goldentool.core.report import Report, Result, wilson
from goldentool.core.run import RawRun
from goldentool.core.spending import Unmeasured
from goldentool.recording.metering import CallMeter
from goldentool.reports import paired
from goldentool.runner.text import place_of, sentence

Figure: TypeAlias = float | Unmeasured
Conclusion: TypeAlias = Literal["better", "worse", "too_few", "errors", "chance"]
_PURGED = Unmeasured("the raw content of its runs was purged")


class Spent(NamedTuple):
    """By one run."""

    latency: Figure = _PURGED
    calls: Figure = _PURGED
    input_tokens: Figure = _PURGED
    output_tokens: Figure = _PURGED
    cost: Figure = _PURGED

    @classmethod
    def by(cls, raw: RawRun, config: Config) -> "Spent":
        meter = CallMeter(raw.recording.unfold() if raw.recording else (), config, raw.latency)
        return cls(meter.latency(), meter.calls(), meter.input_tokens(), meter.output_tokens(), meter.cost())


class Contender(NamedTuple):
    """`spent` is by run id."""

    name: str
    report: Report
    spent: Mapping[str, Spent]


class DrawTally(Struct, frozen=True, omit_defaults=True):
    """One side's draws of one fixture. `why` is of one that did not pass."""

    passed: int
    errors: int
    runs: int
    why: str | None = None


class Score(Struct, frozen=True):
    """`pass_rate` is the mean of the fixtures' own. Latency is in seconds, and the rest are means a run.

    A figure that is not known is None. `broke_a_check` counts the runs that did more than change.
    """

    name: str
    batch: str
    models: list[str]
    runs: int
    passed: int
    broke_a_check: int
    errors: int
    pass_rate: float
    interval: tuple[float, float]
    latency_median: float | None
    latency_p95: float | None
    calls: float | None
    input_tokens: float | None
    output_tokens: float | None
    cost: float | None


class Contrast(Struct, frozen=True):
    """The pass rate of `variant`, less that of `against`. `p` allows for the number of contrasts."""

    variant: str
    against: str
    difference: float
    interval: tuple[float, float]
    p: float
    wins: int
    losses: int
    conclusion: Conclusion


class SplitVerdict(Struct, frozen=True):
    """`tallies` are in the order of the variants."""

    fixture: str
    tallies: list[DrawTally]


class Scoreboard(Struct, frozen=True):
    """`fixtures` counts those that all sides ran, and `measured` those that the figures are of."""

    fixtures: int
    measured: int
    variants: list[Score]
    contrasts: list[Contrast]
    differing: list[SplitVerdict]
    notes: list[str]


_Draws: TypeAlias = dict[str, list[Result]]


def scoreboard(contenders: Sequence[Contender]) -> Scoreboard | None:
    """None where the sides have no fixture in common."""
    sides = [_by_fixture(contender.report) for contender in contenders]
    shared = [label for label in sides[0] if all(label in side for side in sides)] if sides else []
    if not shared:
        return None
    notes = []
    if left_out := len(set[str]().union(*sides)) - len(shared):
        notes.append(f"{count(left_out, 'fixture')} left out, which not every side ran")
    whole = [{label for label in shared if all(map(_ran_to_its_end, side[label]))} for side in sides]
    # A side that never came to an end has no figures, and does not cost the others theirs.
    measured = [label for label in shared if any(whole) and all(label in own for own in whole if own)]
    if len(measured) < len(shared):
        notes.append(
            f"latency, tokens and cost are of {len(measured)} of the {count(len(shared), 'fixture')}: "
            "those with no error and no request held back"
        )
    tallies = [[_tally(side[label]) for label in shared] for side in sides]
    scores, remarks = [], dict[str, list[str]]()
    for contender, side, own, ended in zip(contenders, sides, tallies, whole, strict=True):
        results = [result for label in shared for result in side[label]]
        spent = [[contender.spent.get(run.run, Spent()) for run in side[at]] for at in measured if ended]
        unknown: dict[str, None] = {}
        scores.append(_score(contender, results, own, spent, unknown))
        for why in (*_commonest_error(results), *unknown):
            remarks.setdefault(why, []).append(contender.name)
    notes += [
        why if len(names) == len(sides) else f"{', '.join(names)}: {why}" for why, names in remarks.items()
    ]
    rows = [SplitVerdict(label, list(row)) for label, *row in zip(shared, *tallies, strict=True)]
    differing = [row for row in rows if len({(_rate(t), bool(t.errors)) for t in row.tallies}) > 1]
    differing.sort(key=lambda row: min(map(_rate, row.tallies)) - max(map(_rate, row.tallies)))
    contrasts = _contrasts([contender.name for contender in contenders], tallies)
    return Scoreboard(len(shared), len(measured), scores, contrasts, differing, notes)


def _by_fixture(report: Report) -> _Draws:
    draws: _Draws = {}
    for result in report.results:
        if result.status != "erased":
            draws.setdefault(result.fixture, []).append(result)
    return draws


def _faults(result: Result) -> list[Finding]:
    """A known failure is a failure here, and a side that mends one has passed it."""
    return [finding for finding in result.findings if finding.fails and finding.technique != "known_failure"]


def _ran_to_its_end(result: Result) -> bool:
    return result.status != "error" and not any(finding.is_unsent for finding in result.findings)


def _first_line(text: str) -> str:
    return clipped(text.partition("\n")[0], 200)


def _tally(draws: list[Result]) -> DrawTally:
    errors = [draw.error or "" for draw in draws if draw.status == "error"]
    failed = [faults[0] for draw in draws if draw.status != "error" and (faults := _faults(draw))]
    why = errors[0] if errors else f"{place_of(failed[0])}: {sentence(failed[0])}" if failed else None
    return DrawTally(
        len(draws) - len(errors) - len(failed), len(errors), len(draws), why and _first_line(why)
    )


def _rate(tally: DrawTally) -> Fraction:
    return Fraction(tally.passed, tally.runs)


def _commonest_error(results: list[Result]) -> list[str]:
    errors = Counter(_first_line(result.error or "") for result in results if result.status == "error")
    such_as = ", such as" if len(errors) > 1 else ""
    return [f"{count(errors.total(), 'error')}{such_as}: {text}" for text, _ in errors.most_common(1)]


def _score(
    contender: Contender,
    results: list[Result],
    tallies: list[DrawTally],
    spent: list[list[Spent]],
    unknown: dict[str, None],
) -> Score:
    """The reasons for the figures that it lacks go in `unknown`."""

    def known(pick: Callable[[Spent], Figure]) -> list[list[float]]:
        figures = [list(map(pick, draws)) for draws in spent]
        gaps = [figure for draws in figures for figure in draws if isinstance(figure, Unmeasured)]
        unknown.update({gap.why: None for gap in gaps[:1]})
        return [] if gaps else [[f for f in draws if not isinstance(f, Unmeasured)] for draws in figures]

    def mean(pick: Callable[[Spent], Figure]) -> float | None:
        if spent and not any(run.calls for draws in spent for run in draws):
            unknown["it made no model call that goldentool could see"] = None
            return None
        return round(fmean(map(fmean, figures)), 12) if (figures := known(pick)) else None

    seconds = sorted(figure for draws in known(lambda run: run.latency) for figure in draws)
    passes = float(sum(map(_rate, tallies)))
    judged = (result for result in results if result.status != "error")
    return Score(
        name=contender.name,
        batch=contender.report.batch,
        models=sorted({model for result in results for model in result.models}),
        runs=len(results),
        passed=sum(tally.passed for tally in tallies),
        broke_a_check=sum(any(f.kind == "violation" for f in _faults(result)) for result in judged),
        errors=sum(tally.errors for tally in tallies),
        pass_rate=passes / len(tallies),
        interval=wilson(passes, len(tallies)),
        latency_median=round(median(seconds), 4) if seconds else None,
        latency_p95=seconds[math.ceil(len(seconds) * 95 / 100) - 1] if seconds else None,
        calls=mean(lambda run: run.calls),
        input_tokens=mean(lambda run: run.input_tokens),
        output_tokens=mean(lambda run: run.output_tokens),
        cost=mean(lambda run: run.cost),
    )


def _contrasts(names: list[str], tallies: list[list[DrawTally]]) -> list[Contrast]:
    pairs = list(combinations(range(len(names)), 2))
    alone = [_contrast(names[new], names[old], tallies[new], tallies[old], len(pairs)) for old, new in pairs]
    settled = []
    for contrast, p in zip(alone, paired.holm([contrast.p for contrast in alone]), strict=True):
        low, high = contrast.interval
        if p < paired.LEVEL:
            contrast = replace(contrast, conclusion="better" if contrast.difference > 0 else "worse")
        else:
            # The interval is approximate, and must not claim what the exact test does not.
            contrast = replace(contrast, interval=(min(low, 0.0), max(high, 0.0)))
        settled.append(replace(contrast, p=p))
    return settled


def _contrast(name: str, against: str, new: list[DrawTally], old: list[DrawTally], pairs: int) -> Contrast:
    """Its conclusion is the one that holds if `p` turns out too high."""
    both = list(zip(new, old, strict=True))
    seen = [_rate(own) - _rate(other) for own, other in both]
    least = [gap - Fraction(other.errors, other.runs) for gap, (_, other) in zip(seen, both, strict=True)]
    most = [gap + Fraction(own.errors, own.runs) for gap, (own, _) in zip(seen, both, strict=True)]
    p = paired.sign_flip_p(least) if sum(least) > 0 else paired.sign_flip_p(most) if sum(most) < 0 else 1.0
    wins, losses = sum(gap > 0 for gap in least), sum(gap < 0 for gap in most)
    has_too_few = wins + losses < paired.fewest_to_tell(pairs)
    difference = float(sum(seen) / len(seen))
    low, high = paired.mean_interval(least)[0], paired.mean_interval(most)[1]
    return Contrast(
        variant=name,
        against=against,
        difference=difference,
        interval=(round(min(low, difference), 4), round(max(high, difference), 4)),
        p=p,
        wins=wins,
        losses=losses,
        conclusion="errors" if least != most else "too_few" if has_too_few else "chance",
    )
