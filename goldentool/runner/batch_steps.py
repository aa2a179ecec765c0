"""The two steps that a batch takes with its fixtures, in this process or in each of its forks."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from goldentool.core.report import FixtureResult, Result
from goldentool.core.run import Finished, Remarks
from goldentool.importers.reading import RunFile
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import Planned, drift_warnings, jobs_of, load_job
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.settling import settle
from goldentool.store.runs import packed

# A fixture's verdict and lineage. Each of its runs has its position, any new remarks, and its raw content.
_Settled = tuple[FixtureResult, tuple[str, ...], list[tuple[int, Result, Remarks | None, bytes]]]


class Perusal(NamedTuple):
    """What the files of some fixtures show."""

    warnings: list[str]
    touches_the_world: bool
    is_erasable: bool


class BatchSteps:
    """`draws` has those of each fixture in `selected`, and a span is of these two lists."""

    def __init__(
        self,
        runner: BatchRunner,
        selected: list[tuple[LoadedRuleset, str]],
        draws: list[list[Planned]],
        outputs: RunFile | None,
        on_run: Callable[[Finished], None] | None,
    ) -> None:
        self._runner, self._selected, self._draws = runner, selected, draws
        self._outputs, self._on_run = outputs, on_run
        self._read: dict[int, Job] = {}
        self._told: tuple[LoadedRuleset, Remarks] | None = None

    def read(self, span: range) -> Iterator[Perusal]:
        jobs = [self._read.setdefault(at, load_job(*self._selected[at])) for at in span]
        warnings = [warning for job in jobs for warning in drift_warnings(job)]
        touches = not self._outputs and any(job.touches_the_world for job in jobs)
        yield Perusal(warnings, touches, any(job.fixture.lineage for job in jobs))

    def jobs(self, span: range) -> dict[int, Job]:
        jobs: dict[int, Job] = {}
        for at in span:
            jobs |= jobs_of(
                self._read.get(at) or load_job(*self._selected[at]), self._draws[at], self._outputs
            )
        return jobs

    def run(self, span: range, threads: int) -> Iterator[_Settled]:
        """On Ctrl-C, fixtures are settled on the draws that finished, and then it is raised again."""
        jobs = self.jobs(span)
        for at in span:
            self._read.pop(at, None)
        positions, owners = list(jobs), [at for at in span for _ in self._draws[at]]
        waiting: dict[int, dict[int, Finished]] = {}

        def settled(at: int) -> _Settled:
            draws = waiting.pop(at)
            summary, judged = settle(job := jobs[min(draws)], list(draws.values()))
            runs = zip(draws, judged, strict=True)
            return (
                summary,
                job.fixture.lineage,
                [(position, d.result, self._news(job, d.remarks), packed(d.raw)) for position, d in runs],
            )

        try:
            for index, _, finished in self._runner.run_all(jobs.values(), threads):
                draws = waiting.setdefault(at := owners[index], {})
                draws[positions[index]] = finished
                if self._on_run:
                    self._on_run(finished)
                if len(draws) == len(self._draws[at]):
                    yield settled(at)
        except KeyboardInterrupt:
            self._runner.close(at_once=True)
            yield from map(settled, list(waiting))
            raise

    def _news(self, job: Job, remarks: Remarks) -> Remarks | None:
        """Most runs have the remarks of the one before."""
        told, self._told = self._told, (job.ruleset, remarks)
        return None if told == self._told else remarks
