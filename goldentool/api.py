"""The Python API. Import these names from `goldentool`; every other module may change."""

import os
import warnings as python_warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import msgspec

from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError
from goldentool.core.findings import Finding
from goldentool.core.plain import Paint
from goldentool.core.report import Status
from goldentool.core.values import as_json
from goldentool.importers.run_shapes import to_trace
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import load_job, load_rulesets
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import select
from goldentool.runner.settling import settle
from goldentool.runner.text import fixture_text
from goldentool.store.misplaced import all_misplaced
from goldentool.store.project import Project

__all__ = ["Finding", "Fixture", "GoldenError", "Ruleset", "Verdict", "load_ruleset"]


@dataclass(frozen=True)
class Fixture:
    """`input` is None where the fixture's content was erased."""

    id: str
    input: Any
    tags: tuple[str, ...]
    description: str | None


@dataclass(frozen=True)
class Verdict:
    """True only when it passed. `message` is what `goldentool run` prints for the fixture.

    `warnings` name the rules and checks that may not be doing their job.
    """

    status: Status
    findings: tuple[Finding, ...]
    error: str | None
    message: str
    warnings: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed


class Ruleset:
    """Made by `load_ruleset`."""

    def __init__(self, project: Project, ruleset: LoadedRuleset) -> None:
        self._project, self._ruleset = project, ruleset
        self.name: str = ruleset.name
        self.version: int = ruleset.file.version
        self.patch: int = ruleset.file.patch

    def fixtures(self) -> list[Fixture]:
        """All of them, in the order of their ids."""
        _warned(told_once(all_misplaced(self._ruleset.suite)))
        return [self.fixture(name) for name in self._ruleset.suite.fixture_paths(self.name)]

    def fixture(self, id: str) -> Fixture:
        job, content = self._job(id), self._ruleset.content
        stored = job.fixture
        given = None if content.erased_run(stored) else content.unsealed(job.subject, stored).input
        return Fixture(id, deepcopy(given), tuple(stored.tags), stored.description)

    def check(
        self,
        fixture: Fixture | str,
        output: object = msgspec.UNSET,
        *,
        failure: str | None = None,
        tools: Sequence[Mapping[str, object]] | None = None,
        live: bool = False,
    ) -> Verdict:
        """Judge an output, or a failure's code, as `run --outputs` would. No target runs, and no run is kept.

        `tools` are the calls that were made, as {name, args, result}. With `live`, judges and critics are
        called instead of replayed.
        """
        job = self._job(fixture if isinstance(fixture, str) else fixture.id)
        if (output is msgspec.UNSET) == (failure is None):
            raise GoldenError(f"{job.label}: check takes either an output or failure=CODE")
        run = {"output": output} if failure is None else {"failure": failure}
        try:
            job = job._replace(given=to_trace(as_json(run | {"tools": tools}), 0))
        except ValueError as error:
            raise GoldenError(f"{job.label}: cannot check this run: {error}") from None
        with BatchRunner(self._project, self._ruleset.config, Mode.LIVE if live else Mode.REPLAY) as runner:
            summary, (finished,) = settle(job, [runner.run(job)])
        result = finished.result
        message = fixture_text(summary, [result], Paint())
        doubts = (*finished.remarks.warnings, *_warned(told_once(finished.remarks.doubts)))
        return Verdict(summary.status, tuple(result.findings), result.error, message, doubts)

    def _job(self, fixture_id: str) -> Job:
        known = self._ruleset.suite.fixture_paths(self.name)
        fixture_id = fixture_id if fixture_id in known else fixture_id.removeprefix(f"{self.name}/")
        if fixture_id not in known:
            raise GoldenError(f"there is no fixture {self.name}/{fixture_id}")
        return load_job(self._ruleset, fixture_id)


def _warned(lines: list[str]) -> list[str]:
    """A caller who only asserts the verdict hears of them too."""
    for line in lines:
        python_warnings.warn(f"goldentool: {line}", stacklevel=3)
    return lines


def load_ruleset(name: str, repo: str | os.PathLike[str] = ".") -> Ruleset:
    """`name` may end in @vN or @active. `repo` is any folder of the repository."""
    if not os.path.isdir(repo):
        raise GoldenError(f"{os.fspath(repo)} is not a folder")
    project = Project.open(os.fspath(repo))
    suite = project.work_tree(hide_ignored=False)
    suite.require_config()
    if not name or set(name) & set("/*?["):
        raise GoldenError(f"{name!r} is not a ruleset's name; there are: {', '.join(suite.ruleset_names())}")
    groups = select(project, [name], suite, allow_empty=True)
    return Ruleset(project, load_rulesets(project, groups)[0])
