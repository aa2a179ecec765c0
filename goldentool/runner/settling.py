"""Running cases, and settling each fixture once all of its draws are in."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from goldentool.core.report import FixtureResult, Result
from goldentool.core.run import Finished
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.jobs import Job, Notes
from goldentool.runner.saving import settle
from goldentool.store.runs import Runs


class Settled(Struct, frozen=True, tag=True):
    """A fixture's verdict, and its runs by their positions in the batch. Their raw content is saved."""

    fixture: FixtureResult
    results: list[tuple[int, Result]]


def run_and_settle(
    engine: BatchRunner,
    runs: Runs,
    cases: list[tuple[int, Job]],
    jobs: int,
    keep_digests: bool,
    on_run: Callable[[Finished], None] | None,
) -> Iterator[Settled | Notes]:
    """On Ctrl-C, fixtures are settled on the draws that finished, and then it is raised again."""
    wanted = Counter(case.label for _, case in cases)
    waiting: dict[str, tuple[Job, dict[int, Finished]]] = {}

    def settled(label: str) -> Settled:
        case, draws = waiting.pop(label)
        summary, judged = settle(case, list(draws.values()))
        for finished in judged:
            if finished.result.status != "erased":
                runs.save(finished.raw)
        return Settled(summary, [(at, finished.result) for at, finished in zip(draws, judged, strict=True)])

    try:
        with engine:
            run = partial(engine.run, keep_digest=keep_digests)
            for index, case, finished in engine.run_all((case for _, case in cases), jobs, run):
                label = finished.result.fixture
                waiting.setdefault(label, (case, {}))[1][cases[index][0]] = finished
                if on_run:
                    on_run(finished)
                if len(waiting[label][1]) == wanted[label]:
                    yield settled(label)
    except KeyboardInterrupt:
        yield from map(settled, list(waiting))
        raise
    yield from (bench.notes() for bench in {case.bench for _, case in cases})
