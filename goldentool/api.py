"""The Python API. Import these names from `goldentool`; every other module may change."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from goldentool.core.errors import GoldenError
from goldentool.core.findings import Finding
from goldentool.core.plain import Paint
from goldentool.core.report import Status
from goldentool.core.values import Json, parse_json
from goldentool.importers.run_shapes import to_trace
from goldentool.recording.mode import Mode
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.expansion import load_case, open_benches
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.saving import settle
from goldentool.runner.selection import select
from goldentool.runner.text import fixture_text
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
    """True only when it passed. `message` is what `goldentool run` prints for the fixture."""

    status: Status
    findings: tuple[Finding, ...]
    error: str | None
    message: str

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed


class Ruleset:
    """Made by `load_ruleset`."""

    def __init__(self, project: Project, bench: LoadedRuleset) -> None:
        self._project, self._bench = project, bench
        self.name: str = bench.name
        self.version: int = bench.ruleset.version

    def fixtures(self) -> list[Fixture]:
        """All of them, in the order of their ids."""
        return [self.fixture(name) for name in self._bench.suite.fixture_paths(self.name)]

    def fixture(self, id: str) -> Fixture:
        case, content = self._case(id), self._bench.content
        stored = case.fixture
        given = None if content.erased_run(stored) else content.unsealed(case.subject, stored).input
        return Fixture(id, _as_json(given), tuple(stored.tags), stored.description)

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
        case = self._case(fixture if isinstance(fixture, str) else fixture.id)
        if (output is msgspec.UNSET) == (failure is None):
            raise GoldenError(f"{case.label}: check takes either an output or failure=CODE")
        run = {"output": output} if failure is None else {"failure": failure}
        try:
            case = case._replace(given=to_trace(_as_json(run | {"tools": tools}), 0))
        except (TypeError, ValueError, RecursionError) as error:
            raise GoldenError(f"{case.label}: cannot check this run: {error}") from None
        with BatchRunner(self._project, self._bench.config, Mode.LIVE if live else Mode.REPLAY) as engine:
            summary, (finished,) = settle(case, [engine.run(case)])
        result = finished.result
        message = fixture_text(summary, [result], Paint())
        return Verdict(summary.status, tuple(result.findings), result.error, message)

    def _case(self, fixture_id: str) -> Job:
        known = self._bench.suite.fixture_paths(self.name)
        fixture_id = fixture_id if fixture_id in known else fixture_id.removeprefix(f"{self.name}/")
        if fixture_id not in known:
            raise GoldenError(f"there is no fixture {self.name}/{fixture_id}")
        return load_case(self._bench, fixture_id)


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
    return Ruleset(project, open_benches(project, groups)[0])


def _as_json(value: object) -> Json:
    """As with a target's result, dataclasses and Pydantic models become JSON."""

    def convert(item: Any) -> Json:
        if hasattr(item, "model_dump"):
            return item.model_dump(mode="json")
        if isinstance(item, Mapping):
            return dict(item)
        raise TypeError(f"JSON cannot hold a value of type {type(item).__name__}")

    return parse_json(json.dumps(msgspec.to_builtins(value, enc_hook=convert), allow_nan=False))
