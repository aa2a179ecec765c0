"""Drawing several outputs of each fixture, to see how much they vary."""

from collections.abc import Iterator

from msgspec import UNSET, Struct
from msgspec.structs import replace

from goldentool.core.digest import of_value
from goldentool.core.outcome import Outcome
from goldentool.core.report import Report
from goldentool.core.run import Finished, RawRun
from goldentool.learning.proposal import Draw, identity, tally
from goldentool.learning.samples import FieldDraws, descend
from goldentool.learning.variation import Field, Variation
from goldentool.runner.batch import BatchOptions, run_batch
from goldentool.runner.progress import Progress
from goldentool.runner.selection import Selection
from goldentool.store.project import Project


class FieldStability(Struct, frozen=True):
    """`agreement` is the share of draws with the commonest value. To be absent is a value."""

    path: str
    agreement: float
    distinct: int
    variation: str


class ToolStability(Struct, frozen=True):
    """`draws` is how many called it. `variants` counts its distinct sets of calls, no call being one."""

    name: str
    draws: int
    fewest: int
    most: int
    variants: int


class Sample:
    """A draw that ended in an error has no digest, and is in none of the figures."""

    def __init__(self, fixture: str, draws: list[RawRun]) -> None:
        self.fixture, self.draws = fixture, sorted(draws, key=lambda raw: raw.draw)
        self.digests = [None if raw.error else _digest(raw.outcome) for raw in self.draws]
        self.distinct = len(set(self.digests) - {None})
        ended = [Draw(self.draws[0].input, raw.outcome) for raw in self.draws if not raw.error]
        answered = tuple(draw for draw in ended if draw.outcome.output is not UNSET)
        self.fields, self.tools = list(_fields(answered)), list(_tools([draw.outcome for draw in ended]))


def draw_samples(
    project: Project, groups: list[Selection], options: BatchOptions, progress: Progress
) -> tuple[list[Sample], Report]:
    draws: dict[str, list[RawRun]] = {}

    def collect(finished: Finished) -> None:
        if finished.result.status != "erased":
            raw = finished.raw
            if not raw.error and any(finding.is_unsent for finding in raw.findings):
                raw = replace(raw, error="a request was not sent")
            draws.setdefault(finished.result.fixture, []).append(raw)

    report = run_batch(project, groups, options, progress, collect)
    return [Sample(label, draws[label]) for label in sorted(draws)], report


def _digest(outcome: Outcome) -> str:
    return of_value({"failure": outcome.failure} if outcome.output is UNSET else outcome.output)


def _fields(draws: tuple[Draw, ...]) -> Iterator[FieldStability]:
    samples = list(descend(FieldDraws("", draws, [d.outcome.output for d in draws]), ())) if draws else []
    parents = {sample.location[:-1] for sample in samples if sample.location}
    for sample in samples:
        variation, counts = Field([sample]).variation(sample), [count for _, count in tally(sample.values)]
        if sample.location not in parents or variation is not Variation.NONE:
            yield FieldStability(sample.path, max(counts) / len(draws), len(counts), variation.value)


def _tools(outcomes: list[Outcome]) -> Iterator[ToolStability]:
    made = [outcome.tools or () for outcome in outcomes]
    for name in dict.fromkeys(call.name for calls in made for call in calls if not call.is_output):
        calls = [tuple(sorted(identity(call.args) for call in own if call.name == name)) for own in made]
        counts = list(map(len, calls))
        yield ToolStability(name, sum(map(bool, counts)), min(counts), max(counts), len(set(calls)))
