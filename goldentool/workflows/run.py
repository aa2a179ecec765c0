"""Running a selection of fixtures as one batch."""

import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec import UNSET

from goldentool.model import digest
from goldentool.model.errors import GoldenError
from goldentool.model.fixture import Fixture
from goldentool.model.outcome import Outcome, Trace
from goldentool.model.recording import Call
from goldentool.model.report import FixtureResult, ModelChange, Report, Result, Shard, Summary
from goldentool.model.run import Finished
from goldentool.running.bench import Bench, Case
from goldentool.running.engine import Engine
from goldentool.running.mode import Mode
from goldentool.running.recorder import Recorder, settle
from goldentool.running.seat import no_target
from goldentool.store.content import Content
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.workflows.guard.validation import require_runnable
from goldentool.workflows.selection import Group


@dataclass(frozen=True)
class Options:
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


def only_failed(project: Project, groups: list[Group]) -> list[Group]:
    """Those of the selection that failed or errored in this worktree's last batch."""
    results = Results(project)
    rows = results.of_batch(results.batch().id)
    failed = {(row.ruleset, row.fixture) for row in rows if row.fixture_status in ("failed", "error")}
    groups = [group._replace(ids=[i for i in group.ids if (group.ruleset, i) in failed]) for group in groups]
    if not any(group.ids for group in groups):
        raise GoldenError("none of the selected fixtures failed in the last batch")
    return [group for group in groups if group.ids]


def load_case(bench: Bench, fixture_id: str) -> Case:
    """A fixture's first draw. Raises if its file cannot be used."""
    path = bench.suite.fixture_paths(bench.name)[fixture_id]
    fixture = bench.suite.load(path, Fixture)
    require_runnable(bench.ruleset, fixture, path)
    return Case(bench, fixture_id, fixture)


def open_benches(project: Project, groups: list[Group]) -> list[Bench]:
    contents = {id(group.suite): Content(project, group.suite) for group in groups}
    return [Bench(contents[id(group.suite)], group.ruleset, group.version) for group in groups]


def run_batch(
    project: Project,
    groups: list[Group],
    options: Options,
    progress: Progress | None = None,
    on_run: Callable[[Finished], None] | None = None,
) -> Report:
    """Every file is read before the first run, so a bad one costs no model call. Ctrl-C keeps what is done."""
    started, progress = time.monotonic(), progress or Progress()
    benches = open_benches(project, groups)
    selected = [(bench, name) for bench, group in zip(benches, groups, strict=True) for name in group.ids]
    shard = None
    if options.shard:
        index, count = options.shard
        shard = Shard(index, count, digest.of_value([f"{bench.name}/{name}" for bench, name in selected]))
        selected = selected[index - 1 :: count]
    firsts = [load_case(bench, name) for bench, name in selected]
    warnings = _drift(firsts)
    cases = (
        _from_outputs(options.outputs, benches, firsts, warnings)
        if options.outputs
        else _draws(firsts, options)
    )
    if options.outputs and options.repeat:
        raise GoldenError("--repeat does not go with --outputs: lines with the same id are the draws")
    jobs = _jobs(cases, options, warnings)
    if options.mode is not Mode.REPLAY:
        progress.announce(_forecast(cases, options))
    config = benches[0].config
    recorder = Recorder(project, config, options.kind, options.mode is not Mode.REPLAY)
    tally = _Tally(cases, recorder)
    interrupted = False
    progress.begin(len(cases))
    engine = Engine(project, config, options.mode, options.max_calls)
    try:
        with engine:
            run = partial(engine.run, keep_digest=options.kind != "run")
            for position, case, finished in engine.run_all(cases, jobs, run):
                tally.add(position, case, finished)
                progress.advance(finished.result)
                if on_run:
                    on_run(finished)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        tally.settle_the_rest()
        recorder.close(finished=len(tally.results) == len(cases))
        if any(case.fixture.lineage for case in firsts):
            from goldentool.workflows.runs.erasure import sweep_runs

            sweep_runs(project)
    results = [tally.results[position] for position in sorted(tally.results)]
    return Report(
        format=1,
        summary=Summary.of(result.status for result in results),
        fixtures=[tally.fixtures[case.label] for case in firsts if case.label in tally.fixtures],
        results=results,
        batch=recorder.batch.id,
        time=recorder.batch.time,
        seconds=round(time.monotonic() - started, 3),
        live=options.mode is not Mode.REPLAY,
        interrupted=interrupted,
        warnings=warnings + [warning for bench in benches for warning in bench.all_warnings()],
        usage=engine.usage,
        model_changes=_model_changes(cases, tally.results) if options.mode is Mode.LIVE else [],
        shard=shard,
    )


class _Tally:
    """A fixture's draws are stored together, since a known failure is judged on all of them."""

    def __init__(self, cases: list[Case], recorder: Recorder) -> None:
        self._recorder = recorder
        self._draws = Counter(case.label for case in cases)
        self._waiting: dict[str, tuple[Case, dict[int, Finished]]] = {}
        self.fixtures: dict[str, FixtureResult] = {}
        self.results: dict[int, Result] = {}

    def add(self, position: int, case: Case, finished: Finished) -> None:
        label = finished.result.fixture
        _, draws = self._waiting.setdefault(label, (case, {}))
        draws[position] = finished
        if len(draws) == self._draws[label]:
            self._settle(label)

    def _settle(self, label: str) -> None:
        case, draws = self._waiting.pop(label)
        summary, settled = settle(case, list(draws.values()))
        self.fixtures[label] = summary
        for position, finished in zip(draws, settled, strict=True):
            self.results[position] = finished.result
            self._recorder.add(position, finished, summary.status)

    def settle_the_rest(self) -> None:
        for label in list(self._waiting):
            self._settle(label)


def _drift(cases: list[Case]) -> list[str]:
    return [
        f"{case.label} drifted from the {line}"
        for case in cases
        for line in case.bench.schemas.drift(case.fixture)
    ]


def _draws(firsts: list[Case], options: Options) -> list[Case]:
    for bench in {case.bench for case in firsts}:
        if bench.ruleset.target is None:
            raise GoldenError(no_target(bench.name))
    return [
        case._replace(draw=n) for case in firsts for n in range(options.repeat or case.bench.ruleset.repeat)
    ]


def _from_outputs(path: str, benches: list[Bench], firsts: list[Case], warnings: list[str]) -> list[Case]:
    from goldentool.store.inputs import read_traces

    selected = {case.label: case for case in firsts}
    draws: Counter[str] = Counter()
    cases, unknown = [], []
    for trace in read_traces(path):
        if trace.id is None:
            raise GoldenError(f"{path}:{trace.line}: this run has no id, and runs match fixtures by id")
        known = [f"{b.name}/{trace.id}" for b in benches if trace.id in b.suite.fixture_paths(b.name)]
        ruleset, _, rest = trace.id.partition("/")
        known = known or [
            trace.id for b in benches if b.name == ruleset and rest in b.suite.fixture_paths(ruleset)
        ]
        labels = [label for label in known if label in selected]
        if len(labels) > 1:
            raise GoldenError(
                f"{path}:{trace.line}: {trace.id!r} is both {' and '.join(labels)}; select one ruleset"
            )
        if labels:
            case = selected[labels[0]]
            cases.append(Case(case.bench, case.fixture_id, case.fixture, draws[labels[0]], trace))
            draws[labels[0]] += 1
        elif not known:
            unknown.append(trace.id)
    if unknown := list(dict.fromkeys(unknown)):
        more = f", and {len(unknown) - 50} more" if len(unknown) > 50 else ""
        warnings.append(f"{path} has ids that match no fixture: {', '.join(unknown[:50])}{more}")
    missing = Trace(0, None, UNSET, Outcome(error=f"{path} has no output for this fixture"))
    return cases + [case._replace(given=missing) for label, case in selected.items() if label not in draws]


def _jobs(cases: list[Case], options: Options, warnings: list[str]) -> int:
    if options.outputs and options.mode is Mode.REPLAY and not options.jobs:
        return 1
    if not options.outputs and any(case.bench.touches_the_world(case.fixture) for case in cases):
        if (options.jobs or 1) > 1:
            warnings.append("runs with effects or a set-up share one world, so they ran one at a time")
        return 1
    default = min(os.cpu_count() or 1, 8) if options.mode is Mode.REPLAY else 4
    return max(1, min(options.jobs or default, len(cases)))


def _recorded(case: Case) -> list[Call]:
    try:
        calls = case.bench.content.calls(case.subject, case.fixture)
    except GoldenError:
        return []  # The run itself reports why.
    return [call for call in calls if call.draw == case.draw] or [call for call in calls if call.draw == 0]


def _forecast(cases: list[Case], options: Options) -> str:
    counts = [_recorded(case) for case in cases]
    unknown = sum(not calls or calls[0].draw != case.draw for case, calls in zip(cases, counts, strict=True))
    if options.mode is Mode.FILL:
        expected = f"about {unknown} live calls, one or more for each run that has no recording"
    else:
        expected = f"about {sum(len(calls) or 1 for calls in counts)} live calls, going by the recordings"
    cap = cases[0].bench.config.limits.max_calls if cases and options.max_calls is None else options.max_calls
    return f"{len(cases)} runs; expecting {expected}" + ("" if cap is None else f"; at most {cap}")


def _model_changes(cases: list[Case], results: dict[int, Result]) -> list[ModelChange]:
    from goldentool.running.models.observed import served_models

    pairs = Counter((served_models(_recorded(cases[at])), result.models) for at, result in results.items())
    return [ModelChange(old, new, count) for (old, new), count in pairs.items() if old and new and old != new]
