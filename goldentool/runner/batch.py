"""Running a selection of fixtures as one batch."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from goldentool.core import digest, parallel
from goldentool.core.errors import GoldenError
from goldentool.core.report import FixtureResult, Report, Result, Shard, Summary
from goldentool.core.run import Finished
from goldentool.git.snapshot import WorkTree
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import draws_of, drift_warnings, from_outputs, load_cases, open_benches
from goldentool.runner.jobs import Job, Notes
from goldentool.runner.live import forecast, model_changes
from goldentool.runner.saving import ResultWriter
from goldentool.runner.selection import Selection
from goldentool.runner.settling import Settled, run_and_settle
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.runs import Runs


@dataclass(frozen=True)
class BatchOptions:
    """`kind` is what the batch is stored as. `repeat` None means each ruleset's own."""

    outputs: str | None = None
    mode: Mode = Mode.REPLAY
    repeat: int | None = None
    jobs: int | None = None
    shard: tuple[int, int] | None = None
    max_calls: int | None = None
    kind: str = "run"


class Progress:
    """What a batch tells its caller as it goes. This one listens to nothing."""

    def begin(self, runs: int) -> None: ...

    def announce(self, message: str) -> None: ...

    def advance(self, result: Result) -> None: ...


def only_failed(project: Project, groups: list[Selection]) -> list[Selection]:
    """Those of the selection that failed or errored in this worktree's last batch."""
    results = Results(project)
    rows = results.of_batch(results.batch().id)
    failed = {(row.ruleset, row.fixture) for row in rows if row.fixture_status in ("failed", "error")}
    groups = [group._replace(ids=[i for i in group.ids if (group.ruleset, i) in failed]) for group in groups]
    if not any(group.ids for group in groups):
        raise GoldenError("none of the selected fixtures failed in the last batch")
    return [group for group in groups if group.ids]


def run_batch(
    project: Project,
    groups: list[Selection],
    options: BatchOptions,
    progress: Progress | None = None,
    on_run: Callable[[Finished], None] | None = None,
) -> Report:
    """All files are read before the first run, so a bad one costs no call. Ctrl-C keeps what is done."""
    if options.outputs and options.repeat:
        raise GoldenError("--repeat does not go with --outputs: lines with the same id are the draws")
    started, progress = time.monotonic(), progress or Progress()
    benches = open_benches(project, groups)
    selected = [(bench, name) for bench, group in zip(benches, groups, strict=True) for name in group.ids]
    shard = None
    if options.shard:
        index, count = options.shard
        shard = Shard(index, count, digest.of_value([f"{bench.name}/{name}" for bench, name in selected]))
        selected = selected[index - 1 :: count]
    is_live = options.mode is not Mode.REPLAY
    may_fork = not is_live and not on_run and all(isinstance(g.suite.snapshot, WorkTree) for g in groups)
    processes = parallel.worth_it(len(selected), options.jobs) if may_fork else 1
    firsts = load_cases(selected, processes)
    warnings = drift_warnings(firsts)
    if not firsts:
        warnings.append("this shard is empty: there are more shards than selected fixtures")
    if options.outputs:
        cases = from_outputs(options.outputs, benches, firsts, warnings)
    else:
        cases = draws_of(firsts, options.repeat)
    jobs = _jobs(cases, options, warnings)
    processes = 1 if jobs == 1 and not options.outputs else processes
    if is_live:
        progress.announce(forecast(cases, options.mode, options.max_calls))
    config = benches[0].config
    engines = [BatchRunner(project, config, options.mode, options.max_calls) for _ in range(processes)]
    share_of = {case.label: at % processes for at, case in enumerate(firsts)}

    def run_share(share: int) -> Iterator[Settled | Notes]:
        own = [(position, case) for position, case in enumerate(cases) if share_of[case.label] == share]
        threads = len(range(share, jobs, processes)) or 1
        return run_and_settle(engines[share], Runs(project), own, threads, options.kind != "run", on_run)

    fixtures: dict[str, FixtureResult] = {}
    results: dict[int, Result] = {}
    recorder = ResultWriter(project, config, options.kind, is_live)
    interrupted = False
    try:
        with closing(parallel.spread(run_share, processes, Settled | Notes)) as stream:
            progress.begin(len(cases))
            for item in stream:
                if isinstance(item, Notes):
                    next(bench for bench in benches if bench.name == item.ruleset).absorb(item)
                    continue
                fixtures[item.fixture.fixture] = item.fixture
                for position, result in item.results:
                    results[position] = result
                    recorder.note(position, result, item.fixture.status, cases[position].fixture.lineage)
                    progress.advance(result)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        recorder.close(finished=len(results) == len(cases))
        if any(case.fixture.lineage for case in firsts):
            from goldentool.runner.saving import sweep_runs

            sweep_runs(project)
    return Report(
        format=1,
        summary=Summary.of(result.status for result in results.values()),
        fixtures=[fixtures[label] for label in share_of if label in fixtures],
        results=[results[position] for position in sorted(results)],
        batch=recorder.batch.id,
        time=recorder.batch.time,
        seconds=round(time.monotonic() - started, 3),
        live=is_live,
        interrupted=interrupted,
        warnings=warnings + [warning for bench in benches for warning in bench.all_warnings()],
        usage=engines[0].usage,
        model_changes=model_changes(cases, results) if options.mode is Mode.LIVE else [],
        shard=shard,
    )


def _jobs(cases: list[Job], options: BatchOptions, warnings: list[str]) -> int:
    if options.outputs and options.mode is Mode.REPLAY and not options.jobs:
        return 1
    if not options.outputs and any(case.bench.touches_the_world(case.fixture) for case in cases):
        if (options.jobs or 1) > 1:
            warnings.append("runs with effects or a set-up share one world, so they ran one at a time")
        return 1
    default = min(os.cpu_count() or 1, 8) if options.mode is Mode.REPLAY else 4
    return max(1, min(options.jobs or default, len(cases)))
