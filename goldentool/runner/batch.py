"""Running a selection of fixtures as one batch."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from goldentool.core import parallel
from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError
from goldentool.core.report import FixtureResult, Report, Result, Summary
from goldentool.core.run import Finished, Remarks
from goldentool.git.snapshot import WorkTree
from goldentool.importers.reading import RunFile
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import (
    draws_of,
    from_outputs,
    load_jobs,
    load_rulesets,
)
from goldentool.runner.jobs import Job
from goldentool.runner.live import forecast, model_changes, seal_notices
from goldentool.runner.progress import Progress
from goldentool.runner.saving import ResultWriter, sweep_runs
from goldentool.runner.selection import Selection
from goldentool.runner.settling import BatchRemarks, settle
from goldentool.runner.sharding import Share
from goldentool.store.misplaced import all_misplaced
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.runs import packed
from goldentool.targets.debugging import Debugging

if TYPE_CHECKING:
    from goldentool.providers.overrides import Overrides


@dataclass(frozen=True)
class BatchOptions:
    """`kind` is what the batch is stored as. `repeat` None means each ruleset's own."""

    outputs: RunFile | None = None
    mode: Mode = Mode.REPLAY
    repeat: int | None = None
    jobs: int | None = None
    shard: Share | None = None
    max_calls: int | None = None
    kind: str = "run"
    overrides: "Overrides | None" = None
    debugging: Debugging = field(default_factory=Debugging)


def failed_last(project: Project) -> set[tuple[str, str | None]]:
    """The fixtures that failed or errored in this worktree's last batch, each after its ruleset."""
    results = Results(project)
    rows = results.of_batch(results.batch().id)
    return {(row.ruleset, row.fixture) for row in rows if row.fixture_status in ("failed", "error")}


def only_failed(groups: list[Selection], failed: set[tuple[str, str | None]]) -> list[Selection]:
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
    rulesets = load_rulesets(project, groups)
    selected = [
        (ruleset, name) for ruleset, group in zip(rulesets, groups, strict=True) for name in group.ids
    ]
    shard = None
    if options.shard:
        shard, own = options.shard.take([f"{ruleset.name}/{name}" for ruleset, name in selected])
        selected = [selected[position] for position in own]
    is_live = options.mode is not Mode.REPLAY
    may_fork = (
        not is_live
        and not on_run
        and options.debugging.imports is None
        and all(isinstance(g.suite.snapshot, WorkTree) for g in groups)
    )
    processes = parallel.worth_it(len(selected), options.jobs) if may_fork else 1
    warnings: list[str] = []
    firsts = load_jobs(selected, warnings, processes)
    if working := next((group.suite for group in groups if not group.version), None):
        warnings += told_once(all_misplaced(working))
    if not firsts:
        warnings.append("this shard is empty: there are more shards than selected fixtures")
    if options.outputs:
        jobs = from_outputs(options.outputs, rulesets, firsts, warnings)
    else:
        jobs = draws_of(firsts, options.repeat)
    threads = _threads(jobs, options, warnings)
    processes = 1 if threads == 1 and not options.outputs else processes
    for notice in () if options.outputs else seal_notices(rulesets, options.mode):
        progress.announce(notice)
    if is_live:
        progress.announce(forecast(jobs, options.mode, options.max_calls))
    positions: dict[str, list[int]] = {job.label: [] for job in firsts}
    for position, job in enumerate(jobs):
        positions[job.label].append(position)
    draws, config = list(positions.values()), rulesets[0].config
    runner = BatchRunner(project, config, options.mode, options.max_calls, options.kind != "run", progress)
    runner.resources.gateway.overrides = options.overrides
    runner.resources.processes.debugging = options.debugging

    def run_span(span: range) -> Iterator[_Settled]:
        own = {position: jobs[position] for at in span for position in draws[at]}
        return _run_and_settle(runner, own, threads // processes or 1, on_run)

    fixtures: dict[str, FixtureResult] = {}
    results: dict[int, Result] = {}
    writer, remarks = ResultWriter(project, config, options.kind, is_live), BatchRemarks()
    interrupted = False
    try:
        with runner, closing(parallel.spread(run_span, len(draws), processes, runner.close)) as stream:
            progress.begin(len(jobs))
            for fixture, runs in stream:
                fixtures[fixture.fixture] = fixture
                for position, result, noticed, raw in runs:
                    results[position] = result
                    writer.note(position, result, fixture.status, jobs[position].fixture.lineage, raw)
                    remarks.add(jobs[position].ruleset.name, noticed)
                    progress.advance(result)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        writer.close(finished=len(results) == len(jobs))
        if any(job.fixture.lineage for job in firsts):
            sweep_runs(project)
    return Report(
        format=1,
        summary=Summary.of(result.status for result in results.values()),
        fixtures=[fixtures[label] for label in positions if label in fixtures],
        results=[results[position] for position in sorted(results)],
        batch=writer.batch.id,
        time=writer.batch.time,
        seconds=round(time.monotonic() - started, 3),
        live=is_live,
        interrupted=interrupted,
        warnings=warnings + remarks.warnings(),
        usage=runner.usage,
        model_changes=model_changes(jobs, results) if options.mode in (Mode.LIVE, Mode.RENEW) else [],
        shard=shard,
    )


# A fixture's verdict, and its runs by their positions in the batch, each with its raw content packed.
_Settled = tuple[FixtureResult, list[tuple[int, Result, Remarks, bytes]]]


def _run_and_settle(
    runner: BatchRunner,
    jobs: dict[int, Job],
    threads: int,
    on_run: Callable[[Finished], None] | None,
) -> Iterator[_Settled]:
    """On Ctrl-C, fixtures are settled on the draws that finished, and then it is raised again."""
    wanted, positions = Counter(job.label for job in jobs.values()), list(jobs)
    waiting: dict[str, dict[int, Finished]] = {}

    def settled(label: str) -> _Settled:
        draws = waiting.pop(label)
        summary, judged = settle(jobs[min(draws)], list(draws.values()))
        runs = zip(draws, judged, strict=True)
        return summary, [(at, done.result, done.remarks, packed(done.raw)) for at, done in runs]

    try:
        for index, _, finished in runner.run_all(jobs.values(), threads):
            label = finished.result.fixture
            waiting.setdefault(label, {})[positions[index]] = finished
            if on_run:
                on_run(finished)
            if len(waiting[label]) == wanted[label]:
                yield settled(label)
    except KeyboardInterrupt:
        runner.close(at_once=True)
        yield from map(settled, list(waiting))
        raise


def _threads(jobs: list[Job], options: BatchOptions, warnings: list[str]) -> int:
    if options.outputs and options.mode is Mode.REPLAY and not options.jobs:
        return 1
    if not options.outputs and any(job.touches_the_world for job in jobs):
        if (options.jobs or 1) > 1:
            warnings.append(
                "runs with effects, a set-up or a fixed port share one world, so they ran one at a time"
            )
        return 1
    default = min(os.cpu_count() or 1, 8) if options.mode is Mode.REPLAY else 4
    return max(1, min(options.jobs or default, len(jobs)))
