"""Running a selection of fixtures as one batch."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from goldentool.core import parallel
from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError
from goldentool.core.report import FixtureResult, Report, Result, Summary
from goldentool.core.run import Finished
from goldentool.git.snapshot import WorkTree
from goldentool.importers.reading import RunFile
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.batch_steps import BatchSteps
from goldentool.runner.expansion import draws_in, draws_of, load_rulesets
from goldentool.runner.live import forecast, model_changes, seal_notices
from goldentool.runner.progress import Progress
from goldentool.runner.saving import ResultWriter, sweep_runs
from goldentool.runner.selection import Selection
from goldentool.runner.settling import BatchRemarks
from goldentool.runner.sharding import Share
from goldentool.store.misplaced import all_misplaced
from goldentool.store.project import Project
from goldentool.store.results import Results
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
    labels, shard = [f"{ruleset.name}/{name}" for ruleset, name in selected], None
    if options.shard:
        shard, own = options.shard.take(labels)
        selected, labels = [selected[at] for at in own], [labels[at] for at in own]
    is_live, config, of_outputs = options.mode is not Mode.REPLAY, rulesets[0].config, list[str]()
    runner = BatchRunner(project, config, options.mode, options.max_calls, options.kind != "run", progress)
    runner.resources.gateway.overrides = options.overrides
    runner.resources.processes.debugging = options.debugging
    if options.outputs:
        draws = draws_in(options.outputs, rulesets, labels, of_outputs)
    else:
        draws = draws_of([ruleset for ruleset, _ in selected], options.repeat)
    steps = BatchSteps(runner, selected, draws, options.outputs, on_run)
    may_fork = (
        not is_live
        and not on_run
        and options.debugging.imports is None
        and all(isinstance(g.suite.snapshot, WorkTree) for g in groups)
    )
    processes = parallel.worth_it(len(selected), options.jobs) if may_fork else 1
    with runner, parallel.Forks([steps.read, steps.run], len(selected), processes, runner.close) as forks:
        read = list(forks.do(steps.read))
        warnings = [warning for part in read for warning in part.warnings]
        if working := next((group.suite for group in groups if not group.version), None):
            warnings += told_once(all_misplaced(working))
        if not selected:
            warnings.append("this shard is empty: there are more shards than selected fixtures")
        warnings += of_outputs
        total = sum(map(len, draws))
        threads = _threads(total, any(part.touches_the_world for part in read), options, warnings)
        if threads == 1 and not options.outputs:
            forks.close()
            processes = 1
        for notice in () if options.outputs else seal_notices(rulesets, options.mode):
            progress.announce(notice)
        jobs = steps.jobs(range(len(selected))) if is_live else {}
        if is_live:
            progress.announce(forecast(list(jobs.values()), options.mode, options.max_calls))
        fixtures: dict[str, FixtureResult] = {}
        results: dict[int, Result] = {}
        writer, remarks = ResultWriter(project, config, options.kind, is_live), BatchRemarks()
        interrupted = False
        try:
            with closing(forks.do(steps.run, threads // processes or 1)) as stream:
                progress.begin(total)
                for fixture, lineage, runs in stream:
                    fixtures[fixture.fixture] = fixture
                    for position, result, noticed, raw in runs:
                        results[position] = result
                        writer.note(position, result, fixture.status, lineage, raw)
                        if noticed:
                            remarks.add(result.fixture.partition("/")[0], noticed)
                        progress.advance(result)
            forks.close()
            runner.close()
        except KeyboardInterrupt:
            interrupted = True
            runner.close(at_once=True)
        finally:
            writer.close(finished=len(results) == total)
            if any(part.is_erasable for part in read):
                sweep_runs(project)
    return Report(
        format=1,
        summary=Summary.of([result.status for result in results.values()]),
        fixtures=[fixtures[label] for label in labels if label in fixtures],
        results=[results[position] for position in sorted(results)],
        batch=writer.batch.id,
        time=writer.batch.time,
        seconds=round(time.monotonic() - started, 3),
        live=is_live,
        interrupted=interrupted,
        warnings=warnings + remarks.warnings(),
        usage=runner.usage,
        model_changes=model_changes(jobs, results) if options.mode.is_all_live else [],
        shard=shard,
    )


def _threads(runs: int, touches_the_world: bool, options: BatchOptions, warnings: list[str]) -> int:
    if options.outputs and options.mode is Mode.REPLAY and not options.jobs:
        return 1
    if not options.outputs and touches_the_world:
        if (options.jobs or 1) > 1:
            warnings.append(
                "runs with effects, a set-up or a fixed port share one world, so they ran one at a time"
            )
        return 1
    default = min(os.cpu_count() or 1, 8) if options.mode is Mode.REPLAY else 4
    return max(1, min(options.jobs or default, runs))
