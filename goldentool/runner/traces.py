"""Checking traces that have no golden answer, as they stream by."""

from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.report import Result, Usage
from goldentool.importers.reading import read_traces
from goldentool.recording.mode import Mode
from goldentool.runner.batch import BatchOptions
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import select
from goldentool.store.content import Content
from goldentool.store.project import Project


class TraceCheck:
    """No trace is stored or kept in memory. `usage` and `warnings` are whole after the last result."""

    def __init__(self, project: Project, selector: str, path: str, options: BatchOptions) -> None:
        groups = select(project, [selector], allow_empty=True)
        if len(groups) != 1:
            raise GoldenError(f"{selector!r} names several rulesets; name one")
        self._project, self._path, self._options = project, path, options
        self._bench = LoadedRuleset(Content(project, groups[0].suite), groups[0].ruleset, groups[0].version)
        ruleset = self._bench.ruleset
        if not ruleset.contract.plain() and all(check.severity == "minor" for check in ruleset.checks):
            raise GoldenError(f"{self._bench.name} has no contract and no check, so no trace could fail it")
        self.usage: Usage | None = None

    @property
    def warnings(self) -> list[str]:
        return self._bench.all_warnings()

    def results(self) -> Iterator[Result]:
        bench, options = self._bench, self._options
        cases = (
            Job(bench, None, FixtureFile(input=None if trace.input is UNSET else trace.input), 0, trace)
            for trace in read_traces(self._path)
        )
        jobs = options.jobs or (1 if options.mode is Mode.REPLAY else 4)
        with BatchRunner(self._project, bench.config, options.mode, options.max_calls) as engine:
            early: dict[int, Result] = {}
            due = 0
            for position, case, finished in engine.run_all(cases, jobs):
                assert case.given
                name = finished.raw.trace_id or f"line {case.given.line}"
                early[position] = replace(
                    finished.result, fixture=f"{bench.name}/{name}", line=case.given.line
                )
                while due in early:
                    yield early.pop(due)
                    due += 1
            self.usage = engine.usage
