"""Checking traces that have no golden answer, as they stream by."""

from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.checks import CheckEntry
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.report import Result, Usage
from goldentool.importers.reading import RunFile
from goldentool.recording.mode import Mode
from goldentool.runner.batch import BatchOptions
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import select
from goldentool.runner.settling import BatchRemarks
from goldentool.store.content import Content
from goldentool.store.project import Project


class TraceCheck:
    """No trace is stored or kept in memory. `usage` and `warnings` are whole after the last result."""

    def __init__(
        self, project: Project, selector: str, file: RunFile, options: BatchOptions, critic: str | None = None
    ) -> None:
        groups = select(project, [selector], allow_empty=True)
        if len(groups) != 1:
            raise GoldenError(f"{selector!r} names several rulesets; name one")
        self._project, self._file, self._options = project, file, options
        self._ruleset = LoadedRuleset(Content(project, groups[0].suite), groups[0].ruleset, groups[0].version)
        if critic:
            self._ruleset.keep_only(CheckEntry({"critic": critic}))
        ruleset = self._ruleset.file
        if not ruleset.contract.plain() and all(check.severity == "minor" for check in ruleset.checks):
            raise GoldenError(f"{self._ruleset.name} has no contract and no check, so no trace could fail it")
        self._remarks = BatchRemarks()
        self._of_the_file: list[str] = []
        self.usage: Usage | None = None

    @property
    def warnings(self) -> list[str]:
        return self._of_the_file + self._remarks.warnings()

    def results(self) -> Iterator[Result]:
        ruleset, options = self._ruleset, self._options
        jobs = (
            Job(ruleset, None, FixtureFile(input=None if trace.input is UNSET else trace.input), 0, trace)
            for trace in self._file.read(self._of_the_file)
        )
        threads = options.jobs or (1 if options.mode is Mode.REPLAY else 4)
        with BatchRunner(self._project, ruleset.config, options.mode, options.max_calls) as runner:
            early: dict[int, Result] = {}
            due = 0
            for position, job, finished in runner.run_all(jobs, threads):
                assert job.given
                self._remarks.add(ruleset.name, finished.remarks)
                name = finished.raw.trace_id or f"line {job.given.line}"
                label = f"{ruleset.name}/{name}"
                early[position] = replace(finished.result, fixture=label, line=job.given.line)
                while due in early:
                    yield early.pop(due)
                    due += 1
            self.usage = runner.usage
